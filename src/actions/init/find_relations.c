#include "actions/init/find_relations.h"

#include "base/text.h"
#include "catalog/facts.h"
#include "sql/quote.h"

/* Letters and digits alone, in lower case. */
static char *plain(const char *name)
{
    GString *kept = g_string_new(NULL);
    for (; *name != '\0'; name++) {
        if (g_ascii_isalnum(*name) || (guchar)*name > 127)
            g_string_append_c(kept, g_ascii_tolower(*name));
    }
    return g_string_free(kept, FALSE);
}

/* The name that a column has, or ends in, if it points at this key: "customersk". */
static char *pointer_name(const Table *parent, const Column *key)
{
    const bool is_bare = text_is_named(key->name, "^(id|key|sk|tk)$");
    g_autofree char *name = g_strconcat(is_bare ? table_subject(parent) : "", key->name, NULL);
    return plain(name);
}

static bool is_declared(const Facts *facts, const Link *link)
{
    FOR_EACH (const Reference, reference, facts->references) {
        if (reference->other == link->table && reference->other_columns->pdata[0] == link->column)
            return true;
    }
    return false;
}

/* Some rows may point at an unknown member that has no row. */
static bool holds(Warehouse *warehouse, const Link *link, bool *does, GError **error)
{
    g_autofree char *column = sql_column("t", link->column);
    g_autofree char *key = sql_column("p", link->parent_column);
    g_autofree char *value = g_strconcat(column, " AS pointer", NULL);
    g_autofree char *filled = g_strconcat(column, " IS NOT NULL", NULL);
    g_autofree char *first =
        sql_first_rows(warehouse->dialect, value, link->table->sql, filled, 1000);
    g_autoptr(Rows) rows = warehouse_query(
        warehouse, error,
        "SELECT COUNT(*), COUNT(%s) FROM %s AS t LEFT JOIN %s AS p ON %s = t.pointer", key, first,
        link->parent->sql, key);
    *does = rows != NULL && rows_number(rows, 0, 1) * 4 >= rows_number(rows, 0, 0) * 3;
    return rows != NULL;
}

static bool add_children(Warehouse *warehouse, const GPtrArray *tables, GHashTable *names,
                         const Table *parent, GArray *links, GError **error)
{
    const Facts *facts = facts_get(warehouse, parent, error);
    if (facts == NULL || facts->key->len != 1)
        return facts != NULL;
    const Column *key = facts->key->pdata[0];
    g_autofree char *wanted = pointer_name(parent, key);
    FOR_EACH (const Table, table, tables) {
        FOR_EACH (const Column, column, table->columns) {
            if (table == parent || column->type != key->type ||
                !g_str_has_suffix(g_hash_table_lookup(names, column), wanted))
                continue;
            const Link link = {table, column, parent, key};
            const Facts *own = facts_get(warehouse, table, error);
            bool does = false;
            if (own == NULL)
                return false;
            /* Of two tables with one key, nothing says which is the parent. */
            if ((own->key->len == 1 && own->key->pdata[0] == column) || is_declared(facts, &link) ||
                !sql_name_is_safe(column->name) || !sql_name_is_safe(key->name))
                continue;
            if (!holds(warehouse, &link, &does, error))
                return false;
            if (does)
                g_array_append_val(links, link);
        }
    }
    return true;
}

bool find_relations(Warehouse *warehouse, const GPtrArray *tables, GArray *links, GError **error)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    FOR_EACH (const Table, table, tables) {
        FOR_EACH (Column, column, table->columns)
            g_hash_table_insert(names, column, plain(column->name));
    }
    FOR_EACH (const Table, parent, tables) {
        g_autoptr(GError) failure = NULL;
        if (parent->columns->len > 0 &&
            !add_children(warehouse, tables, names, parent, links, &failure) &&
            !warehouse_tolerates(failure, error))
            return false;
    }
    return true;
}
