/* A manifest comes from a table that others can write to, and is bound whole or not at all. */
#include <stdio.h>

#include "db/open.h"
#include "fuzz/fuzz.h"
#include "journal/manifest.h"

static const Catalog *small_catalog(void)
{
    static Catalog *catalog;
    if (catalog != NULL)
        return catalog;
    g_autofree char *folder = g_dir_make_tmp("loadrewind-fuzz-XXXXXX", NULL);
    g_autofree char *path = g_build_filename(folder, "catalog.db", NULL);
    g_autoptr(Address) address = address_parse(path, NULL);
    g_assert_true(g_file_set_contents(path, "", 0, NULL));
    g_autoptr(Db) db = db_open(&(DbOptions){.address = address}, NULL);
    g_assert_true(db_execute(
        db, "CREATE TABLE [s.t] (a int, b text); CREATE TABLE [loadrewind.c] (a int)", NULL));
    catalog = catalog_read(db, &dialect_sqlite, NULL);
    g_assert_true(catalog != NULL && remove(path) == 0 && remove(folder) == 0);
    return catalog;
}

void fuzz_text(const char *text)
{
    g_strfreev(manifest_parse_names(text));
    Manifest *manifest = manifest_parse(text);
    if (manifest == NULL)
        return;
    for (guint i = 0; i < manifest->targets->len; i++) {
        g_autoptr(GPtrArray) loads =
            manifest_loads(&g_array_index(manifest->targets, ManifestTarget, i));
        for (guint j = 0; j < loads->len; j++)
            g_assert_nonnull(((const Load *)loads->pdata[j])->id);
    }
    g_autofree char *changed = NULL;
    g_autoptr(GPtrArray) changes = manifest_changes(manifest, small_catalog(), &changed);
    g_assert_true((changes == NULL) == (changed != NULL));
    const bool undoable = changes != NULL && manifest_has_copies(manifest, small_catalog());
    for (guint i = 0; undoable && i < changes->len; i++)
        g_assert_nonnull(((const Change *)changes->pdata[i])->copy);
    manifest_free(manifest);
}
