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

GPtrArray *phrases_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)phrase_free);
}

void phrases_add(GPtrArray *phrases, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(phrases, phrase_vnew(format, arguments));
    va_end(arguments);
}

static void check_free(gpointer data)
{
    Check *check = data;
    g_clear_pointer(&check->settings, g_ptr_array_unref);
    FREE_EACH(g_free, check->message, check->shown, check);
}

GPtrArray *checks_new(void)
{
    return g_ptr_array_new_with_free_func(check_free);
}

Check *checks_copy(GPtrArray *checks, const Check *check)
{
    FOR_EACH (Check, other, checks) {
        if (g_str_equal(other->name, check->name) && g_str_equal(other->message, check->message))
            return other;
    }
    Check *copy = g_memdup2(check, sizeof *check);
    copy->message = g_strdup(check->message);
    copy->shown = g_strdup(check->shown);
    copy->settings = check->settings != NULL ? text_list_new() : NULL;
    for (guint i = 0; copy->settings != NULL && i < check->settings->len; i++)
        g_ptr_array_add(copy->settings, g_strdup(check->settings->pdata[i]));
    g_ptr_array_add(checks, copy);
    return copy;
}

Check *checks_add(GPtrArray *checks, CheckLevel level, const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autoptr(Phrase) words = phrase_vnew(format, arguments);
    va_end(arguments);
    return checks_copy(checks,
                       &(Check){name, level, .message = words->english, .shown = words->shown});
}

void check_suggest(Check *check, const char *name, const char *value)
{
    if (check->settings == NULL)
        check->settings = text_list_new();
    if (name != NULL) {
        g_ptr_array_add(check->settings, g_strdup(name));
        g_ptr_array_add(check->settings, g_strdup(value));
    }
}

void check_append(Check *check, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autoptr(Phrase) words = phrase_vnew(format, arguments);
    va_end(arguments);
    text_take(&check->message, g_strconcat(check->message, " ", words->english, NULL));
    text_take(&check->shown, g_strconcat(check->shown, " ", words->shown, NULL));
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
    checks_copy(checks, &(Check){name, level, .message = words->english, .shown = shown->str});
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

const Check *checks_find(const GPtrArray *checks, const char *name)
{
    FOR_EACH (const Check, check, checks) {
        if (g_str_equal(check->name, name))
            return check;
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
        "running-load",       "failed-load",     "empties-table", "history-gone",  "source-time",
        "ambiguous-boundary", "not-history",     "references",    "loader-state",  "broken-result",
        "snapshot-queued",    "fallback-branch", "stale-column",  "later-changes", NULL,
    };
    return names;
}

bool check_names_valid(const char *const *names, GError **error)
{
    static const char *const final[] = {"read-only", "permission", "changed-since", NULL};
    for (; names != NULL && *names != NULL; names++) {
        g_autofree char *name = g_strchomp(g_ascii_strdown(*names, (gssize)strcspn(*names, ":\n")));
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
