#include "journal/copies.h"

#include "catalog/catalog.h"
#include "sql/quote.h"

char *copies_table(const Dialect *dialect, const char *name)
{
    return sql_table(dialect, JOURNAL_SCHEMA, name);
}

char *copies_of(const Change *change, const Dialect *dialect)
{
    return copies_table(dialect, change->copy);
}

char *copies_rows(const Change *change, const Dialect *dialect, int sign, bool planning)
{
    g_autofree char *all =
        planning && change->source != NULL ? g_strdup(change->source) : copies_of(change, dialect);
    if (!change->rewrites)
        return g_steal_pointer(&all);
    g_autofree char *columns = sql_columns("t", change->columns);
    return sql_fill(dialect, "side", "columns", columns, "source", all, "relation",
                    (sign > 0) != change->backwards ? ">" : "<", NULL);
}

char *copies_prefix(const char *action_id)
{
    return g_strdup_printf("undo_%.8s%.4s_", action_id, action_id + MIN(strlen(action_id), 9));
}

const char *copies_action(const Change *change)
{
    return change->copy + strcspn(change->copy, "_") + (strchr(change->copy, '_') != NULL);
}
