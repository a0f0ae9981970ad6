#include "loaders/yres/books.h"

#include "catalog/layout.h"
#include "loaders/book.h"

YresBooks yres_books(const Catalog *catalog)
{
    return (YresBooks){
        .used_tables = catalog_table(catalog, YRES_SCHEMA, "UsedTables"),
        .surrogate_keys = catalog_table(catalog, YRES_SCHEMA, "SurrogateKeys"),
        .load_log = catalog_table(catalog, YRES_SCHEMA, "LoadLog"),
        .deleted_loads = catalog_table(catalog, YRES_SCHEMA, "DeletedLoads"),
        .pipelines = catalog_table(catalog, "Monitoring", "LS_Pipeline"),
        .steps = catalog_table(catalog, "Monitoring", "LS_Trans"),
        .process_log = catalog_table(catalog, "Config", "ProcessLog"),
        .settings = catalog_table(catalog, "Config", "Settings"),
    };
}

char *yres_names_table(const Dialect *dialect, const Table *book, const char *column,
                       const Table *table)
{
    g_autofree char *bracketed = g_strdup_printf("[%s].[%s]", table->schema, table->name);
    const bool owns_name = yres_table(table) == NULL || !yres_table(table)->namesake;
    return book_filter(dialect, book, column,
                       owns_name ? NAMES(table->name, table->label, bracketed)
                                 : NAMES(table->label, bracketed));
}

YresTable *yres_table(const Table *table)
{
    const Layout *layout = table->layout;
    return layout != NULL && g_strcmp0(layout->loader, "yres") == 0 ? layout->own : NULL;
}
