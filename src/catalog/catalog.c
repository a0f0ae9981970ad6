#include "catalog/catalog.h"

#include "base/text.h"
#include "catalog/layout.h"
#include "sql/quote.h"

static void table_free(gpointer data)
{
    Table *table = data;
    FREE_EACH(g_ptr_array_unref, table->columns, table->states);
    layout_free(table->layout);
    g_free(table);
}

static void catalog_clear(gpointer data)
{
    Catalog *catalog = data;
    g_ptr_array_unref(catalog->listed);
    g_hash_table_unref(catalog->index);
    g_ptr_array_unref(catalog->tables);
    g_string_chunk_free(catalog->text);
    g_clear_pointer(&catalog->latest, g_ptr_array_unref);
    g_clear_pointer(&catalog->runs, g_ptr_array_unref);
    g_clear_pointer(&catalog->run_view, table_free);
    phrase_free(catalog->runs_doubt);
    FREE_EACH(g_free, catalog->revision, catalog->moment);
}

Catalog *catalog_ref(Catalog *catalog)
{
    return g_atomic_rc_box_acquire(catalog);
}

void catalog_unref(Catalog *catalog)
{
    if (catalog != NULL)
        g_atomic_rc_box_release_full(catalog, catalog_clear);
}

static char *index_key(const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    return g_utf8_casefold(valid, -1);
}

/* The tables of this name, in any schema and letter case; or NULL. */
static const GPtrArray *namesakes(const Catalog *catalog, const char *name)
{
    g_autofree char *key = index_key(name);
    return g_hash_table_lookup(catalog->index, key);
}

Table *catalog_add(Catalog *catalog, const char *schema, const char *name)
{
    Table *table = g_new0(Table, 1);
    g_autofree char *label = g_strconcat(schema, *schema != '\0' ? "." : "", name, NULL);
    g_autofree char *sql = sql_table(catalog->dialect, schema, name);
    table->schema = g_string_chunk_insert_const(catalog->text, schema);
    table->name = g_string_chunk_insert(catalog->text, name);
    table->label = g_string_chunk_insert(catalog->text, label);
    table->sql = g_string_chunk_insert(catalog->text, sql);
    table->columns = g_ptr_array_new_with_free_func(g_free);
    table->estimate = -1;
    table->revision = "";
    g_ptr_array_add(catalog->tables, table);
    if (namesakes(catalog, name) == NULL)
        g_hash_table_insert(catalog->index, index_key(name), g_ptr_array_new());
    g_ptr_array_add((GPtrArray *)namesakes(catalog, name), table);
    return table;
}

char *catalog_split(const Dialect *dialect, const char *schema, const char **name)
{
    const char *dot = dialect->has_schemas ? NULL : strchr(*name, '.');
    if (dot == NULL || dot == *name || dot[1] == '\0')
        return g_strdup(schema);
    char *prefix = g_strndup(*name, (gsize)(dot - *name));
    *name = dot + 1;
    return prefix;
}

static void add_column(Catalog *catalog, Table *table, const Rows *rows, guint row)
{
    Column *column = g_new0(Column, 1);
    column->name = g_string_chunk_insert_const(catalog->text, rows_text(rows, row, 2));
    column->declared = g_string_chunk_insert_const(catalog->text, rows_text(rows, row, 3));
    column->type = catalog->dialect->classify(column->declared);
    column->length = (int)rows_number(rows, row, 4);
    column->nullable = rows_number(rows, row, 5) != 0;
    column->has_default = rows_number(rows, row, 6) != 0;
    column->identity = rows_number(rows, row, 7) != 0;
    column->generated = rows_number(rows, row, 8) != 0;
    column->ignores_case = rows_number(rows, row, 9) != 0;
    g_ptr_array_add(table->columns, column);
}

static bool same_table(const Rows *rows, guint row, guint other)
{
    return g_str_equal(rows_text(rows, row, 1), rows_text(rows, other, 1)) &&
           g_str_equal(rows_text(rows, row, 0), rows_text(rows, other, 0));
}

static Rows *ask(const Catalog *catalog, Db *db, const char *template, GError **error)
{
    g_autofree char *sql = sql_fill(catalog->dialect, template, NULL);
    return *sql != '\0' ? db_query(db, sql, error) : rows_new(0);
}

static bool read_columns(Catalog *catalog, Db *db, GError **error)
{
    g_autoptr(Rows) rows = ask(catalog, db, "columns", error);
    if (rows == NULL)
        return false;
    Table *table = NULL;
    for (guint row = 0; row < rows->count; row++) {
        if (table == NULL || !same_table(rows, row, row - 1)) {
            const char *name = rows_text(rows, row, 1);
            g_autofree char *schema =
                catalog_split(catalog->dialect, rows_text(rows, row, 0), &name);
            table = catalog_add(catalog, schema, name);
        }
        add_column(catalog, table, rows, row);
    }
    return true;
}

static bool read_estimates(Catalog *catalog, Db *db, GError **error)
{
    g_autoptr(Rows) rows = ask(catalog, db, "estimates", error);
    if (rows == NULL)
        return false;
    for (guint row = 0; row < rows->count; row++) {
        Table *table = catalog_table(catalog, rows_text(rows, row, 0), rows_text(rows, row, 1));
        if (table == NULL || rows_text(rows, row, 2) == NULL)
            continue;
        table->estimate = MAX(rows_number(rows, row, 2), -1);
        table->temporal = rows_number(rows, row, 3) != 0;
    }
    return true;
}

/* The sessions come first: one that ends in between has had its writes counted. */
bool catalog_read_revisions(Catalog *catalog, Db *db, GError **error)
{
    g_autoptr(Rows) activity = ask(catalog, db, "activity", error);
    g_autoptr(Rows) rows = activity != NULL ? ask(catalog, db, "revisions", error) : NULL;
    if (rows == NULL)
        return false;
    catalog->moment = g_strdup(rows_text(activity, 0, 0));
    catalog->writers = (Writers)rows_number(activity, 0, 1);
    for (guint row = 0; row < rows->count; row++) {
        const char *name = rows_text(rows, row, 1);
        g_autofree char *schema = catalog_split(catalog->dialect, rows_text(rows, row, 0), &name);
        Table *table = catalog_table(catalog, schema, name);
        if (table == NULL || rows_text(rows, row, 2) == NULL)
            continue;
        table->revision = g_string_chunk_insert_const(catalog->text, rows_text(rows, row, 2));
        table->has_sure_revision = rows_number(rows, row, 3) != 0;
    }
    return true;
}

Catalog *catalog_read(Db *db, const Dialect *dialect, GError **error)
{
    g_autoptr(Catalog) catalog = g_atomic_rc_box_new0(Catalog);
    catalog->dialect = dialect;
    catalog->tables = g_ptr_array_new_with_free_func(table_free);
    catalog->listed = g_ptr_array_new();
    catalog->index =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    catalog->text = g_string_chunk_new(4096);
    catalog->revision = g_strdup("");
    if (!read_columns(catalog, db, error) || !read_estimates(catalog, db, error))
        return NULL;
    return g_steal_pointer(&catalog);
}

GPtrArray *catalog_candidates(const Catalog *catalog, const char *schema, const char *name)
{
    const GPtrArray *tables = namesakes(catalog, name);
    GPtrArray *found = g_ptr_array_new();
    for (guint i = 0; tables != NULL && i < tables->len; i++) {
        Table *table = tables->pdata[i];
        if (schema != NULL && g_str_equal(table->schema, schema) &&
            g_str_equal(table->name, name)) {
            g_ptr_array_set_size(found, 0);
            g_ptr_array_add(found, table);
            break;
        }
        if (schema == NULL || text_same(table->schema, schema))
            g_ptr_array_add(found, table);
    }
    return found;
}

Table *catalog_table(const Catalog *catalog, const char *schema, const char *name)
{
    g_autoptr(GPtrArray) found = catalog_candidates(catalog, schema, name);
    return found->len == 1 ? found->pdata[0] : NULL;
}

Table *catalog_named(const Catalog *catalog, const char *label, const char *home_schema)
{
    const char *dot = strchr(label, '.');
    g_autofree char *schema = dot != NULL ? g_strndup(label, (gsize)(dot - label)) : NULL;
    Table *table = dot != NULL ? catalog_table(catalog, schema, dot + 1) : NULL;
    if (table == NULL)
        table = catalog_table(catalog, home_schema, label);
    return table != NULL ? table : catalog_table(catalog, NULL, label);
}
