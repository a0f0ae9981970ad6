#include "plan/request.h"

#include "base/text.h"

static const size_t texts[] = {
    offsetof(Request, to),    offsetof(Request, before), offsetof(Request, to_run),
    offsetof(Request, since), offsetof(Request, run),    offsetof(Request, load),
    offsetof(Request, cycle), offsetof(Request, action), offsetof(Request, reason),
    offsetof(Request, user),  offsetof(Request, label),
};

Request *request_new(ActionKind kind)
{
    Request *request = g_new0(Request, 1);
    request->kind = kind;
    return request;
}

Request *request_copy(const Request *request)
{
    Request *copy = g_memdup2(request, sizeof *request);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        char **text = G_STRUCT_MEMBER_P(copy, texts[i]);
        *text = g_strdup(*text);
    }
    copy->tables = g_strdupv(request->tables);
    copy->accept = g_strdupv(request->accept);
    return copy;
}

void request_free(Request *request)
{
    if (request == NULL)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(G_STRUCT_MEMBER(char *, request, texts[i]));
    g_strfreev(request->tables);
    g_strfreev(request->accept);
    g_free(request);
}

static void append(GStrv *list, const char *text)
{
    const guint length = *list != NULL ? g_strv_length(*list) : 0;
    *list = g_renew(char *, *list, length + 2);
    (*list)[length] = g_strdup(text);
    (*list)[length + 1] = NULL;
}

void request_add_table(Request *request, const char *table)
{
    append(&request->tables, table);
}

void request_add_accept(Request *request, const char *check)
{
    append(&request->accept, check);
}

void request_accept_finding(Request *request, const Check *check)
{
    g_autofree char *finding = g_strconcat(check->name, "\n", check->message, NULL);
    append(&request->accept, finding);
}

bool request_accepts(const Request *request, const Check *check, const char *table)
{
    for (GStrv entry = request->accept; entry != NULL && *entry != NULL; entry++) {
        const char *rest = *entry + strcspn(*entry, ":\n");
        g_autofree char *name = g_strchomp(g_strndup(*entry, (gsize)(rest - *entry)));
        /* Its advice may not have been added to the message yet. */
        if (check->level == CHECK_BLOCKER && text_same(name, check->name) &&
            (*rest == '\0' || (*rest == ':' ? g_strcmp0(rest + 1, table) == 0
                                            : g_str_has_prefix(rest + 1, check->message))))
            return true;
    }
    return false;
}

static const char *const kind_names[] = {
    [ACTION_ROLLBACK] = "rollback", [ACTION_RESET] = "reset",
    [ACTION_UNDO] = "undo",         [ACTION_PURGE] = "purge",
    [ACTION_BACKOUT] = "backout",   [ACTION_PROMOTE] = "promote",
    [ACTION_REPEAT] = "repeat",     [ACTION_RESNAPSHOT] = "resnapshot",
    [ACTION_INSTALL] = "install",   [ACTION_CHECKPOINT] = "checkpoint",
};

const char *action_kind_name(ActionKind kind)
{
    return kind_names[kind];
}

bool action_kind_named(const char *name, ActionKind *kind)
{
    for (*kind = 0; *kind < G_N_ELEMENTS(kind_names); ++*kind) {
        if (g_str_equal(name, kind_names[*kind]))
            return true;
    }
    return false;
}
