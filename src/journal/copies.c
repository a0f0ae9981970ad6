#include "journal/copies.h"

#include "sql/quote.h"

char *copies_table(const Dialect *dialect, const char *name)
{
    return sql_table(dialect, JOURNAL_SCHEMA, name);
}

char *copies_of(const Change *change, const Dialect *dialect)
{
    return copies_table(dialect, change->copy);
}

char *copies_prefix(const char *action_id)
{
    return g_strdup_printf("undo_%.8s%.4s_", action_id, action_id + MIN(strlen(action_id), 9));
}
