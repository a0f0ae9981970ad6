/* A rule to start from, guessed from the names and types of a table's columns. */
#include "actions/check.h"

static const char *likely_column(const Table *table, const char *pattern, bool time,
                                 const char *other)
{
    const char *typed_alone = NULL;
    for (guint i = 0; i < table->columns->len; i++) {
        const Column *column = table->columns->pdata[i];
        const bool is_time =
            column->type == TYPE_TIME || column->type == TYPE_ZONED || column->type == TYPE_DATE;
        if (column->name == other || !g_utf8_validate(column->name, -1, NULL))
            continue;
        if (g_regex_match_simple(pattern, column->name, G_REGEX_CASELESS, 0))
            return column->name;
        if (time && is_time && typed_alone == NULL)
            typed_alone = column->name;
    }
    return typed_alone;
}

static void append_setting(GString *rule, const char *name, const char *column)
{
    g_autofree char *quoted = layout_quote(column != NULL ? column : "COLUMN");
    g_string_append_printf(rule, "\n    %s = %s;", name, quoted);
}

char *check_suggest_rule(const Table *table)
{
    const char *start = likely_column(table, "from|start|begin|since|eff", true, NULL);
    const char *end = likely_column(table, "to$|end|until|thru|exp", true, start);
    const char *flag = likely_column(table, "curr|active|latest", false, NULL);
    const char *load = likely_column(table, "batch|load|job|run", true, NULL);
    g_autofree char *match = layout_quote(table->label);
    GString *rule = g_string_new(NULL);
    g_string_printf(rule, "tables = (\n  { match = %s;", match);
    if (start != NULL && end != NULL) {
        append_setting(rule, "valid_from", start);
        append_setting(rule, "valid_to", end);
        if (flag != NULL)
            append_setting(rule, "current", flag);
    } else {
        append_setting(rule, "load", load);
    }
    return g_string_free(g_string_append(rule, " }\n);\n"), FALSE);
}
