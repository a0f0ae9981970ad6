#include "catalog/warehouse.h"

#include "base/text.h"
#include "db/open.h"
#include "sql/quote.h"

static Db *open_db(const WarehouseOptions *options, bool whole_messages, GError **error)
{
    const DbOptions db_options = {
        .address = options->profile->address,
        .password = options->password,
        .token_command = options->profile->token_command,
        .read_only = options->read_only,
        .whole_messages = whole_messages,
        .lock_timeout_ms = options->lock_timeout_ms,
        .cancel = options->cancel,
        .wants_password = options->wants_password,
        .waiting = options->waiting,
    };
    return (options->open != NULL ? options->open : db_open)(&db_options, error);
}

static void zone_free(gpointer data)
{
    FREE_EACH(g_free, ((SessionZone *)data)->name, data);
}

static void add_zone(GPtrArray *zones, const char *name, bool is_default)
{
    const SessionZone zone = {g_strdup(name), is_default};
    g_ptr_array_add(zones, g_memdup2(&zone, sizeof zone));
}

/* A server that will not tell leaves the list empty, and the zone to the data or the config. */
static bool read_zones(Warehouse *warehouse, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(Rows) rows = warehouse_ask(warehouse, &failure, "session_zones", NULL);
    if (rows == NULL && !warehouse_tolerates(failure, error))
        return false;
    warehouse->zones = g_ptr_array_new_with_free_func(zone_free);
    for (guint row = 0; rows != NULL && row < rows->count; row++)
        add_zone(warehouse->zones, rows_text(rows, row, 0), rows_number(rows, row, 1) != 0);
    if (!sql_has(warehouse->dialect, "session_zones"))
        add_zone(warehouse->zones, NULL, true);
    /* Where times are text, the engine's functions turn them to UTC, and a loader may cut them. */
    if (!warehouse->dialect->has_time_types)
        add_zone(warehouse->zones, "UTC", true);
    return true;
}

bool warehouse_reconnect(Warehouse *warehouse, GError **error)
{
    const WarehouseOptions *options = &warehouse->options;
    /* The old connection goes first: it may still hold locks. */
    g_clear_pointer(&warehouse->db, db_close);
    warehouse->db = db_new_lost();
    g_autoptr(Db) db = open_db(options, false, error);
    const Dialect *dialect = db != NULL ? dialect_start(db, options->profile->address->engine,
                                                        options->lock_timeout_ms, error)
                                        : NULL;
    if (dialect == NULL)
        return false;
    g_autofree char *question = sql_fill(dialect, "whoami", NULL);
    g_autoptr(Rows) whoami = db_query(db, question, error);
    if (whoami == NULL)
        return false;
    g_clear_pointer(&warehouse->db, db_close);
    warehouse->db = g_steal_pointer(&db);
    warehouse->dialect = dialect;
    text_take(&warehouse->database, g_strdup(rows_text(whoami, 0, 0)));
    /* Other threads may show the login, so it is set once. */
    if (warehouse->login == NULL)
        warehouse->login = g_strdup(rows_text(whoami, 0, 1));
    warehouse->database_read_only =
        rows_number(whoami, 0, 2) != 0 ||
        (dialect->is_read_only != NULL && dialect->is_read_only(warehouse->database));
    return warehouse->zones != NULL || read_zones(warehouse, error);
}

void warehouse_close(Warehouse *warehouse)
{
    if (warehouse == NULL)
        return;
    g_clear_pointer(&warehouse->db, db_close);
    g_clear_pointer(&warehouse->cache, cache_free);
    g_clear_pointer(&warehouse->facts, g_hash_table_unref);
    g_clear_pointer(&warehouse->actions, g_ptr_array_unref);
    g_clear_pointer(&warehouse->zones, g_ptr_array_unref);
    g_clear_error(&warehouse->journal_error);
    catalog_unref(warehouse->catalog);
    FREE_EACH(g_free, warehouse->database, warehouse->login, warehouse);
}

bool warehouse_tolerates(const GError *failure, GError **error)
{
    if (error_code(failure) == ERROR_FAILED)
        return true;
    g_propagate_error(error, g_error_copy(failure));
    return false;
}

bool warehouse_is_lost(const Warehouse *warehouse)
{
    return warehouse->db->lost;
}

Db *warehouse_open_for_messages(const Warehouse *warehouse, GError **error)
{
    return open_db(&warehouse->options, true, error);
}

Rehearsal *warehouse_rehearse(Warehouse *warehouse)
{
    return rehearsal_begin(&warehouse->rehearsal, warehouse->db);
}

bool warehouse_goes_on(const Warehouse *warehouse, GError **error)
{
    if (rehearsal_is_void(warehouse->rehearsal))
        g_clear_error(error);
    return rehearsal_is_void(warehouse->rehearsal);
}

bool warehouse_is_answered(const Warehouse *warehouse, GError **error)
{
    return !rehearsal_is_void(warehouse->rehearsal) || db_fail_interrupted(error);
}

Rows *warehouse_query(Warehouse *warehouse, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *sql = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (*sql == '\0')
        return rows_new(0);
    Rows *rows = cache_recall(warehouse->cache, warehouse->catalog, sql);
    if (rows != NULL)
        return rows;
    rows = warehouse->rehearsal != NULL ? rehearsal_query(warehouse->rehearsal, sql, error)
                                        : db_query(warehouse->db, sql, error);
    if (rows != NULL)
        cache_keep(warehouse->cache, warehouse->catalog, sql, rows);
    return rows;
}

char *warehouse_conclude(Warehouse *warehouse, const Table *table, const char *topic,
                         Concluder conclude, const void *data, GError **error)
{
    g_autofree char *question = g_strdup_printf("%s\nFROM %s", topic, table->sql);
    g_autoptr(Rows) known = cache_recall(warehouse->cache, warehouse->catalog, question);
    if (known != NULL)
        return g_strdup(rows_text(known, 0, 0));
    const bool was_open = cache_set_open(warehouse->cache, false);
    char *conclusion = conclude(warehouse, data, error);
    cache_set_open(warehouse->cache, was_open);
    g_autoptr(Rows) rows = rows_new(1);
    rows_add(rows, conclusion, -1);
    if (conclusion != NULL)
        cache_keep(warehouse->cache, warehouse->catalog, question, rows);
    return conclusion;
}

Rows *warehouse_ask(Warehouse *warehouse, GError **error, const char *template, ...)
{
    va_list pairs;
    va_start(pairs, template);
    g_autofree char *sql = sql_fill_list(warehouse->dialect, template, pairs);
    va_end(pairs);
    return warehouse_query(warehouse, error, "%s", sql);
}

Rows *warehouse_ask_about(Warehouse *warehouse, const Table *table, const char *template,
                          GError **error)
{
    g_autofree char *sql = table_fill(warehouse->dialect, table, template, NULL, NULL);
    return warehouse_query(warehouse, error, "%s", sql);
}

bool warehouse_count(Warehouse *warehouse, const char *source, const char *where, gint64 *count,
                     GError **error)
{
    g_autoptr(Rows) rows =
        warehouse_ask(warehouse, error, "count_rows", "source", source, "where", where, NULL);
    *count = rows != NULL ? rows_number(rows, 0, 0) : 0;
    return rows != NULL;
}

bool warehouse_count_first(Warehouse *warehouse, const char *source, const char *where, gint64 most,
                           gint64 *count, GError **error)
{
    g_autofree char *first = sql_first_rows(warehouse->dialect, "1 AS one", source, where, most);
    return warehouse_count(warehouse, first, "1 = 1", count, error);
}

bool warehouse_any(Warehouse *warehouse, const char *source, const char *where, bool *any,
                   GError **error)
{
    g_autoptr(Rows) rows = warehouse_ask(warehouse, error, "first_rows", "columns", "1", "source",
                                         source, "where", where, "limit", "1", NULL);
    *any = rows != NULL && rows->count > 0;
    return rows != NULL;
}
