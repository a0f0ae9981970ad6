#include "loaders/book.h"

#include "base/i18n.h"
#include "base/text.h"
#include "sql/quote.h"

static char *pick(const Dialect *dialect, const Table *table, const char *const *names)
{
    g_autoptr(GPtrArray) shown = text_list_new();
    for (; *names != NULL; names++) {
        const Column *column = table_column(table, *names);
        g_ptr_array_add(shown, column != NULL ? sql_shown(dialect, "t", column) : g_strdup("NULL"));
    }
    return sql_list(shown);
}

Rows *book_read(Warehouse *warehouse, const Table *table, const char *const *names,
                const char *where, Phrase **unreadable, GError **error)
{
    if (table == NULL || where == NULL)
        return rows_new(0);
    g_autofree char *columns = pick(warehouse->dialect, table, names);
    g_autoptr(GError) failure = NULL;
    Rows *rows = warehouse_query(warehouse, &failure, "SELECT %s FROM %s AS t WHERE %s", columns,
                                 table->sql, where);
    if (rows != NULL || !warehouse_tolerates(failure, error))
        return rows;
    if (unreadable != NULL)
        phrase_set(unreadable, N_("%s cannot be read (%s)"), table->label, failure->message);
    return rows_new(0);
}

char *book_filter(const Dialect *dialect, const Table *table, const char *column,
                  const char *const *values)
{
    const Column *found = table_column(table, column);
    return found != NULL ? sql_names_one_of(dialect, "t", found, values) : NULL;
}
