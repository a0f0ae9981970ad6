#include "catalog/facts.h"

#include "base/text.h"
#include "catalog/relations.h"
#include "sql/quote.h"

static bool starts_group(const Rows *rows, guint row)
{
    return row == 0 || g_strcmp0(rows_text(rows, row, 0), rows_text(rows, row - 1, 0)) != 0;
}

static void index_free(gpointer data)
{
    g_ptr_array_unref(((Index *)data)->columns);
    g_free(data);
}

GPtrArray *facts_indexes(Warehouse *warehouse, const Table *table, GError **error)
{
    g_autoptr(Rows) rows = warehouse_ask_about(warehouse, table, "indexes", error);
    if (rows == NULL)
        return NULL;
    GPtrArray *indexes = g_ptr_array_new_with_free_func(index_free);
    for (guint row = 0; row < rows->count; row++) {
        if (starts_group(rows, row)) {
            const Index index = {g_ptr_array_new(), rows_number(rows, row, 2) != 0,
                                 rows_number(rows, row, 3) != 0, rows_number(rows, row, 4) != 0};
            g_ptr_array_add(indexes, g_memdup2(&index, sizeof index));
        }
        const Index *index = indexes->pdata[indexes->len - 1];
        g_ptr_array_add(index->columns, (gpointer)table_column(table, rows_text(rows, row, 1)));
    }
    return indexes;
}

bool indexes_lead_with(const GPtrArray *indexes, const Column *column)
{
    FOR_EACH (const Index, index, indexes) {
        if (!index->filtered && index->columns->pdata[0] == column)
            return true;
    }
    return false;
}

/* A unique index over columns that may be NULL is a key only while none is. */
static bool is_key(Warehouse *warehouse, const Table *table, const Index *index, bool *key,
                   GError **error)
{
    g_autoptr(GPtrArray) nulls = text_list_new();
    *key = index->unique && !index->filtered;
    for (guint i = 0; *key && i < index->columns->len; i++) {
        const Column *column = index->columns->pdata[i];
        *key = column != NULL && !column->generated;
        if (*key && column->nullable)
            g_ptr_array_add(nulls, sql_equals(warehouse->dialect, "t", column, NULL));
    }
    bool any_null = false;
    g_autofree char *where = text_join(nulls, " OR ");
    if (*key && nulls->len > 0 && !warehouse_any(warehouse, table->sql, where, &any_null, error))
        return false;
    *key = *key && !any_null;
    return true;
}

static GPtrArray *read_key(Warehouse *warehouse, const Table *table, const GPtrArray *indexes,
                           GError **error)
{
    FOR_EACH (const Index, index, indexes) {
        bool key = false;
        if (!is_key(warehouse, table, index, &key, error))
            return NULL;
        if (key)
            return g_ptr_array_ref(index->columns);
    }
    return g_ptr_array_new();
}

static void reference_free(gpointer data)
{
    Reference *reference = data;
    FREE_EACH(g_ptr_array_unref, reference->other_columns, reference->columns);
    g_free(reference);
}

/* Takes the answer, which may be NULL. */
static GPtrArray *references_from(const Warehouse *warehouse, const Table *table, Rows *answer)
{
    g_autoptr(Rows) rows = answer;
    if (rows == NULL)
        return NULL;
    GPtrArray *references = g_ptr_array_new_with_free_func(reference_free);
    for (guint row = 0; row < rows->count; row++) {
        const char *name = rows_text(rows, row, 2);
        g_autofree char *schema = catalog_split(warehouse->dialect, rows_text(rows, row, 1), &name);
        if (starts_group(rows, row)) {
            const Reference reference = {catalog_table(warehouse->catalog, schema, name),
                                         g_ptr_array_new(), g_ptr_array_new(),
                                         .cascades = rows_number(rows, row, 5) != 0,
                                         .defers = rows_number(rows, row, 7) != 0};
            g_ptr_array_add(references, g_memdup2(&reference, sizeof reference));
        }
        Reference *reference = references->pdata[references->len - 1];
        const Column *other = table_column(reference->other, rows_text(rows, row, 3));
        const Column *own = table_column(table, rows_text(rows, row, 4));
        g_ptr_array_add(reference->other_columns, (gpointer)other);
        g_ptr_array_add(reference->columns, (gpointer)own);
        if (rows_number(rows, row, 6) != 0)
            reference->period = own;
        if (other == NULL || own == NULL)
            reference->other = NULL;
    }
    return references;
}

GPtrArray *facts_loose_parents(Warehouse *warehouse, const Table *table, GError **error)
{
    return references_from(warehouse, table,
                           warehouse_ask_about(warehouse, table, "loose_parents", error));
}

GPtrArray *facts_parents(Warehouse *warehouse, const Table *table, GError **error)
{
    return references_from(warehouse, table,
                           warehouse_ask_about(warehouse, table, "parents", error));
}

static GPtrArray *columns_named(const Table *table, GStrv names)
{
    GPtrArray *columns = g_ptr_array_new();
    for (; *names != NULL; names++)
        g_ptr_array_add(columns, (gpointer)table_column(table, *names));
    return columns;
}

static void add_relations(const Warehouse *warehouse, const Table *table, GPtrArray *references)
{
    const Profile *profile = warehouse->options.profile;
    for (guint i = 0; profile->relations != NULL && i < profile->relations->len; i++) {
        const Relation *relation = profile->relations->pdata[i];
        g_autoptr(GPtrArray) children =
            relations_children(warehouse->catalog, profile, relation, table);
        FOR_EACH (const Table, child, children) {
            const Reference reference = {child, columns_named(child, relation->columns),
                                         columns_named(table, relation->parent_columns),
                                         .defers = true, .stated = true};
            g_ptr_array_add(references, g_memdup2(&reference, sizeof reference));
        }
    }
}

static void facts_free(gpointer data)
{
    Facts *facts = data;
    FREE_EACH(g_ptr_array_unref, facts->indexes, facts->key, facts->references);
    FREE_EACH(rows_free, facts->triggers, facts->traits);
    g_free(facts);
}

const Facts *facts_get(Warehouse *warehouse, const Table *table, GError **error)
{
    if (warehouse->facts == NULL)
        warehouse->facts = g_hash_table_new_full(NULL, NULL, NULL, facts_free);
    Facts *facts = g_hash_table_lookup(warehouse->facts, table);
    if (facts != NULL)
        return facts;
    facts = g_new0(Facts, 1);
    facts->indexes = facts_indexes(warehouse, table, error);
    if (facts->indexes != NULL)
        facts->key = read_key(warehouse, table, facts->indexes, error);
    if (facts->key != NULL || warehouse_goes_on(warehouse, error))
        facts->references = references_from(
            warehouse, table, warehouse_ask_about(warehouse, table, "references", error));
    if (facts->references != NULL || warehouse_goes_on(warehouse, error))
        facts->triggers = warehouse_ask_about(warehouse, table, "triggers", error);
    if (facts->triggers != NULL || warehouse_goes_on(warehouse, error))
        facts->traits = warehouse_ask_about(warehouse, table, "traits", error);
    const bool is_whole =
        facts->key != NULL && facts->references != NULL && facts->triggers != NULL;
    if (facts->traits == NULL || (!is_whole && !warehouse_is_answered(warehouse, error))) {
        facts_free(facts);
        return NULL;
    }
    add_relations(warehouse, table, facts->references);
    g_hash_table_insert(warehouse->facts, (gpointer)table, facts);
    return facts;
}

bool facts_have(const Facts *facts, const char *trait, const char *detail)
{
    for (guint row = 0; row < facts->traits->count; row++) {
        if (text_same(rows_text(facts->traits, row, 0), trait) &&
            (detail == NULL || text_same(rows_text(facts->traits, row, 1), detail)))
            return true;
    }
    return false;
}

const char *facts_detail(const Facts *facts, const char *trait)
{
    for (guint row = 0; row < facts->traits->count; row++) {
        if (text_same(rows_text(facts->traits, row, 0), trait))
            return rows_text(facts->traits, row, 1);
    }
    return NULL;
}

char *facts_counter_query(const Dialect *dialect, const Table *table, const Facts *facts)
{
    return table_fill(dialect, table, "read_counter", "counter_name",
                      facts_detail(facts, "autoincrement"));
}

bool facts_counter(Warehouse *warehouse, const Table *table, char **counter, GError **error)
{
    const Facts *facts = facts_get(warehouse, table, error);
    if (facts == NULL || !facts_have(facts, "autoincrement", NULL))
        return facts != NULL;
    g_autofree char *question = facts_counter_query(warehouse->dialect, table, facts);
    g_autoptr(Rows) rows = warehouse_query(warehouse, error, "%s", question);
    *counter = rows != NULL ? g_strdup(rows_text(rows, 0, 0)) : NULL;
    return rows != NULL;
}
