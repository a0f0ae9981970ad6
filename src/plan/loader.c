#include "plan/loader.h"

#include "catalog/layout.h"

static bool answers_for(const Loader *loader, const Table *table)
{
    if (table->layout->loader != NULL)
        return g_str_equal(loader->name, table->layout->loader);
    return loader->recogniser.adopts != NULL && loader->recogniser.adopts(table);
}

const Loader *loader_of(const Warehouse *warehouse, const Table *table)
{
    static const Loader none = {0};
    for (const Loader *const *each = warehouse->options.loaders; *each != NULL; each++) {
        if (table->layout != NULL && answers_for(*each, table))
            return *each;
    }
    return &none;
}

bool loaders_ban_drop(Warehouse *warehouse, const char **ban, GError **error)
{
    *ban = NULL;
    for (const Loader *const *each = warehouse->options.loaders; *each != NULL; each++) {
        if (*ban == NULL && (*each)->bans_drop != NULL &&
            !(*each)->bans_drop(warehouse, ban, error))
            return false;
    }
    return true;
}
