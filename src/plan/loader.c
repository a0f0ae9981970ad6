#include "plan/loader.h"

#include "catalog/layout.h"

const Loader *loader_of(const Warehouse *warehouse, const Table *table)
{
    static const Loader none = {0};
    for (const Loader *const *each = warehouse->options.loaders; *each != NULL; each++) {
        if (table->layout != NULL && g_strcmp0((*each)->name, table->layout->loader) == 0)
            return *each;
    }
    return &none;
}
