#include "catalog/table.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/text.h"
#include "sql/quote.h"

const Column *table_column(const Table *table, const char *name)
{
    const Column *similar = NULL;
    for (guint i = 0; table != NULL && name != NULL && i < table->columns->len; i++) {
        const Column *column = table->columns->pdata[i];
        if (!text_same(column->name, name))
            continue;
        if (g_str_equal(column->name, name))
            return column;
        similar = column;
    }
    return similar;
}

GPtrArray *table_stored_columns(const Table *table)
{
    GPtrArray *stored = g_ptr_array_new();
    for (guint i = 0; i < table->columns->len; i++) {
        if (!((const Column *)table->columns->pdata[i])->generated)
            g_ptr_array_add(stored, table->columns->pdata[i]);
    }
    return stored;
}

bool table_check_names(const Table *table, GError **error)
{
    const char *unsafe = sql_name_is_safe(table->label) ? NULL : table->label;
    for (guint i = 0; unsafe == NULL && i < table->columns->len; i++) {
        const char *name = ((const Column *)table->columns->pdata[i])->name;
        unsafe = sql_name_is_safe(name) ? NULL : name;
    }
    return unsafe == NULL ||
           error_set(error, ERROR_USAGE,
                     _("The name %s holds a control character, $( or bytes that are not UTF-8, "
                       "which cannot be made safe in a script. Rename it first."),
                     unsafe);
}

bool table_is_slow_to_scan(gint64 rows)
{
    enum { MANY_ROWS = 100000 };
    return rows < 0 || rows >= MANY_ROWS;
}

const Column *table_identity(const Table *table)
{
    FOR_EACH (const Column, column, table->columns) {
        if (column->identity)
            return column;
    }
    return NULL;
}

const char *table_subject(const Table *table)
{
    static const char *const prefixes[] = {"dimension_", "dim_", "dim", "fact_", "fact",
                                           "fct_",       "d_",   "f_",  "hub_",  "sat_"};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        const size_t length = strlen(prefixes[i]);
        if (g_ascii_strncasecmp(table->name, prefixes[i], length) == 0 &&
            table->name[length] != '\0')
            return table->name + length;
    }
    return table->name;
}

char *table_fill(const Dialect *dialect, const Table *table, const char *template,
                 const char *place, const char *value)
{
    const Column *identity = table_identity(table);
    g_autofree char *schema = sql_text(dialect, table->schema);
    g_autofree char *name = sql_text(dialect, table->name);
    g_autofree char *label = sql_text(dialect, table->label);
    g_autofree char *object = sql_text(dialect, table->sql);
    g_autofree char *counted = sql_text(dialect, identity != NULL ? identity->name : NULL);
    g_autofree char *in_brackets = g_strdup_printf("[%s].[%s]", table->schema, table->name);
    g_autofree char *bracketed = sql_text(dialect, in_brackets);
    return sql_fill(dialect, template, "table", table->sql, "schema", schema, "name", name, "label",
                    label, "object", object, "bracketed", bracketed + strspn(bracketed, "N"),
                    "identity", counted, place, value, NULL);
}

void table_append(GString *script, const Dialect *dialect, const Table *table, const char *template,
                  const char *place, const char *value)
{
    g_autofree char *sql = table_fill(dialect, table, template, place, value);
    if (*sql != '\0')
        g_string_append_printf(script, "%s\n", sql);
}
