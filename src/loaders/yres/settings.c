#include "loaders/yres/settings.h"

#include "loaders/book.h"
#include "loaders/yres/books.h"

static const char *first_column(const Table *table, const char *const *names)
{
    while (*names != NULL && table_column(table, *names) == NULL)
        names++;
    return *names != NULL ? *names : "";
}

/* The function that reads a setting is documented, and the table's columns are not. */
static Rows *read_setting(Warehouse *warehouse, const Table *table, const char *name,
                          GError **error)
{
    if (sql_has(warehouse->dialect, "call")) {
        g_autoptr(GError) failure = NULL;
        Rows *rows = warehouse_query(warehouse, &failure, "SELECT Config.fxGetSetting('%s')", name);
        if (rows != NULL || !warehouse_tolerates(failure, error))
            return rows;
    }
    g_autofree char *where =
        book_filter(warehouse->dialect, table,
                    first_column(table, NAMES("SettingName", "Setting", "Name")), NAMES(name));
    return book_read(warehouse, table, NAMES(first_column(table, NAMES("SettingValue", "Value"))),
                     where, NULL, error);
}

bool yres_setting(Warehouse *warehouse, const Catalog *catalog, const char *name, char **value,
                  GError **error)
{
    const YresBooks books = yres_books(catalog);
    *value = NULL;
    /* Other programs have a Config.Settings too. */
    if (books.settings == NULL || (books.used_tables == NULL && books.load_log == NULL))
        return true;
    g_autoptr(Rows) rows = read_setting(warehouse, books.settings, name, error);
    const char *text = rows != NULL && rows->count == 1 ? rows_text(rows, 0, 0) : NULL;
    if (text != NULL && text[strspn(text, " ")] != '\0')
        *value = g_strstrip(g_strdup(text));
    return rows != NULL;
}

bool yres_setting_is_off(Warehouse *warehouse, const char *name, bool *off, GError **error)
{
    g_autofree char *value = NULL;
    const bool read = yres_setting(warehouse, warehouse->catalog, name, &value, error);
    *off = value != NULL && yres_is_off(value);
    return read;
}

bool yres_is_off(const char *text)
{
    g_autofree char *lower = g_ascii_strdown(text != NULL ? text : "none", -1);
    return g_strv_contains(NAMES("0", "f", "false", "n", "no", "none"), lower);
}
