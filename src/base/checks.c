#include "base/checks.h"

#include "base/i18n.h"
#include "base/text.h"

G_GNUC_PRINTF(1, 0) static Phrase *phrase_vnew(const char *format, va_list arguments)
{
    Phrase *phrase = g_new(Phrase, 1);
    va_list again;
    va_copy(again, arguments);
    phrase->english = g_strdup_vprintf(format, arguments);
    phrase->shown = g_strdup_vprintf(_(format), again);
    va_end(again);
    return phrase;
}

void phrase_set(Phrase **slot, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    phrase_free(*slot);
    *slot = phrase_vnew(format, arguments);
    va_end(arguments);
}

Phrase *phrase_copy(const Phrase *phrase)
{
    const Phrase copy = {g_strdup(phrase->english), g_strdup(phrase->shown)};
    return g_memdup2(&copy, sizeof copy);
}

void phrase_free(Phrase *phrase)
{
    if (phrase == NULL)
        return;
    FREE_EACH(g_free, phrase->english, phrase->shown, phrase);
}

static void check_free(gpointer data)
{
    Check *check = data;
    FREE_EACH(g_free, check->message, check->shown, check);
}

GPtrArray *checks_new(void)
{
    return g_ptr_array_new_with_free_func(check_free);
}

void checks_copy(GPtrArray *checks, const Check *check)
{
    FOR_EACH (const Check, other, checks) {
        if (g_str_equal(other->name, check->name) && g_str_equal(other->message, check->message))
            return;
    }
    Check *copy = g_memdup2(check, sizeof *check);
    copy->message = g_strdup(check->message);
    copy->shown = g_strdup(check->shown);
    g_ptr_array_add(checks, copy);
}

void checks_add(GPtrArray *checks, CheckLevel level, const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autoptr(Phrase) words = phrase_vnew(format, arguments);
    va_end(arguments);
    checks_copy(checks, &(Check){name, level, false, words->english, words->shown});
}

void checks_add_caused(GPtrArray *checks, const Phrase *cause, CheckLevel level, const char *name,
                       const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autoptr(Phrase) words = phrase_vnew(format, arguments);
    va_end(arguments);
    g_autoptr(GString) shown = g_string_new(words->shown);
    g_string_replace(shown, cause->english, cause->shown, 1);
    checks_copy(checks, &(Check){name, level, false, words->english, shown->str});
}

bool check_blocks(const Check *check)
{
    return check->level != CHECK_WARNING && !check->accepted;
}

const Check *checks_first_blocker(const GPtrArray *checks)
{
    for (guint i = 0; i < checks->len; i++) {
        if (check_blocks(checks->pdata[i]))
            return checks->pdata[i];
    }
    return NULL;
}

const char *check_level_name(const Check *check)
{
    return check->level == CHECK_WARNING ? N_("warning") : N_("blocker");
}

const char *check_level_shown(const Check *check)
{
    return check->accepted ? _("accepted") : _(check_level_name(check));
}

const char *const *check_acceptable_names(void)
{
    static const char *const names[] = {
        "running-load", "failed-load",        "empties-table",   "history-gone",
        "source-time",  "ambiguous-boundary", "not-history",     "references",
        "loader-state", "broken-result",      "snapshot-queued", "fallback-branch",
        NULL,
    };
    return names;
}

bool check_names_valid(const char *const *names, GError **error)
{
    static const char *const final[] = {"read-only", "permission", "changed-since", NULL};
    for (; names != NULL && *names != NULL; names++) {
        g_autofree char *name = g_ascii_strdown(*names, -1);
        if (g_strv_contains(check_acceptable_names(), name))
            continue;
        if (g_strv_contains(final, name))
            return error_set(error, ERROR_USAGE, _("The check %s cannot be accepted."), name);
        g_autofree char *known = g_strjoinv(", ", (GStrv)check_acceptable_names());
        return error_set(error, ERROR_USAGE, _("No blocker is named \"%s\". The names are: %s."),
                         *names, known);
    }
    return true;
}
