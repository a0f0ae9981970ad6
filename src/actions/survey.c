#include "actions/survey.h"

#include "actions/runlog.h"
#include "base/i18n.h"
#include "base/text.h"
#include "catalog/layout.h"
#include "catalog/lookup.h"
#include "catalog/rules.h"
#include "journal/copies.h"
#include "journal/journal.h"
#include "journal/states.h"
#include "plan/loader.h"

Warehouse *survey_open(const WarehouseOptions *options, GError **error)
{
    g_autoptr(Warehouse) warehouse = g_new0(Warehouse, 1);
    warehouse->options = *options;
    warehouse->options.read_only = options->read_only || options->profile->read_only;
    if (!warehouse_reconnect(warehouse, error))
        return NULL;
    g_autofree char *whose = g_strjoin("\n", options->profile->address->label, warehouse->database,
                                       warehouse->login, NULL);
    if (options->cache_folder != NULL)
        warehouse->cache = cache_new(options->cache_folder, whose);
    return survey_refresh(warehouse, error) ? g_steal_pointer(&warehouse) : NULL;
}

static void mark_journal_tables(Catalog *catalog)
{
    FOR_EACH (Table, table, catalog->tables)
        table->internal = g_str_equal(table->schema, JOURNAL_SCHEMA);
}

static void refuse_temporal_tables(const Catalog *catalog)
{
    FOR_EACH (const Table, table, catalog->tables) {
        if (table->temporal && table->layout != NULL)
            checks_add(table->layout->checks, CHECK_FINAL, "not-history",
                       N_("The server keeps the history of %s itself (a temporal table). Restore "
                          "its rows with a query FOR SYSTEM_TIME AS OF."),
                       table->label);
    }
}

/* Only those who watch the tables need them. A login that may not ask has its tables read. */
static bool read_revisions(Warehouse *warehouse, Catalog *catalog, GError **error)
{
    g_autoptr(GError) failure = NULL;
    return warehouse->cache == NULL || catalog_read_revisions(catalog, warehouse->db, &failure) ||
           warehouse_tolerates(failure, error);
}

static char *revision_of(const GPtrArray *actions)
{
    g_autoptr(GString) all = g_string_new(NULL);
    FOR_EACH (const Action, action, actions)
        g_string_append_printf(all, "%s %s\n", action->id, action->status);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA1, all->str, -1);
}

/* A journal that cannot be read stops plans, and not browsing. */
static bool read_journal(Warehouse *warehouse, Catalog *catalog, GError **error)
{
    g_autoptr(GError) failure = NULL;
    GPtrArray *actions = journal_read(warehouse, catalog, &failure);
    if (actions != NULL && !states_read(warehouse, catalog, &failure))
        g_clear_pointer(&actions, g_ptr_array_unref);
    if (actions == NULL && error_code(failure) != ERROR_USAGE &&
        !warehouse_tolerates(failure, error))
        return false;
    g_clear_pointer(&warehouse->actions, g_ptr_array_unref);
    g_clear_error(&warehouse->journal_error);
    warehouse->actions = actions != NULL ? actions : g_ptr_array_new();
    warehouse->journal_error = g_steal_pointer(&failure);
    text_take(&catalog->revision, revision_of(warehouse->actions));
    if (warehouse->journal_error != NULL && catalog->writers == WRITERS_OURS)
        catalog->writers = WRITERS_ANY;
    return true;
}

bool survey_refresh(Warehouse *warehouse, GError **error)
{
    const WarehouseOptions *options = &warehouse->options;
    g_autoptr(Catalog) catalog = catalog_read(warehouse->db, warehouse->dialect, error);
    if (catalog == NULL || !read_revisions(warehouse, catalog, error))
        return false;
    catalog->latest = g_ptr_array_new_with_free_func((GDestroyNotify)run_free);
    mark_journal_tables(catalog);
    rules_exclude(catalog, options->profile);
    runlog_claim(catalog, options->profile);
    for (const Loader *const *loader = options->loaders; *loader != NULL; loader++) {
        const RunLog *log = (*loader)->log;
        if (!(*loader)->recogniser.claim(warehouse, catalog, error) ||
            (log != NULL && log->read_latest != NULL &&
             !log->read_latest(warehouse, catalog, error)))
            return false;
    }
    if (!read_journal(warehouse, catalog, error))
        return false;
    rules_apply(catalog, options->profile);
    FOR_EACH (Table, table, catalog->tables) {
        if (table->states != NULL && !table->excluded)
            rules_cover(catalog, options->profile, table);
    }
    refuse_temporal_tables(catalog);
    lookup_list(catalog, options->profile, options->branch);
    if (!rules_read_keys(warehouse, catalog, error) || !runlog_survey(warehouse, catalog, error))
        return false;
    g_clear_pointer(&warehouse->facts, g_hash_table_unref);
    catalog_unref(warehouse->catalog);
    warehouse->catalog = g_steal_pointer(&catalog);
    return true;
}

char *survey_revision(const Catalog *catalog, const Table *table)
{
    const Run none = {0};
    const Run *latest = table->latest != NULL ? table->latest : &none;
    const gint64 rows = *table->revision == '\0' ? table->estimate : 0;
    return g_strdup_printf("%s|%s|%" G_GINT64_FORMAT "|%" G_GINT64_FORMAT "|%d", catalog->revision,
                           table->revision, rows, latest->started.seconds, latest->status);
}
