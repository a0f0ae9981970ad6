#include "journal/journal.h"

#include "base/i18n.h"
#include "base/text.h"
#include "journal/copies.h"
#include "journal/manifest.h"
#include "sql/quote.h"

static void action_free(gpointer data)
{
    Action *action = data;
    FREE_EACH(g_free, action->id, action->kind, action->user, action->login, action->started,
              action->finished, action->reason, action->accepted, action->error, action->undoes,
              action->manifest, action->sha256, action->planned_as, action->applied_by);
    g_strfreev(action->tables);
    manifest_free(action->parsed);
    g_free(action);
}

bool journal_exists(const Catalog *catalog)
{
    return catalog_table(catalog, JOURNAL_SCHEMA, "actions") != NULL;
}

static char *shown_time(const Dialect *dialect, const char *value)
{
    static const Column time = {.declared = "", .type = TYPE_TIME};
    return sql_by_type(dialect, "shown", &time, value);
}

static char *to_the_second(const char *text)
{
    Moment moment;
    return moment_parse(text, &moment) ? moment_format(moment) : g_strdup(text);
}

static const char *status_of(const char *stored)
{
    if (text_same(stored, "Succeeded"))
        return N_("succeeded");
    return text_same(stored, "Running") ? N_("running") : N_("failed");
}

char *journal_write_signature(const Plan *plan)
{
    return manifest_dump(json_pack("{s:s,s:s*,s:s}", "sha256", plan->sha256, "planned_as",
                                   plan->planned_as, "applied_by", plan->applied_by));
}

static void read_signature(Action *action, const char *text)
{
    json_t *root = text != NULL ? json_loads(text, 0, NULL) : NULL;
    action->sha256 = g_strdup(json_string_value(json_object_get(root, "sha256")));
    action->planned_as = g_strdup(json_string_value(json_object_get(root, "planned_as")));
    action->applied_by = g_strdup(json_string_value(json_object_get(root, "applied_by")));
    json_decref(root);
}

static Action *action_from(const Rows *rows, guint row)
{
    Action *action = g_new0(Action, 1);
    action->id = g_strdup(rows_text(rows, row, 0));
    action->kind = g_strdup(rows_text(rows, row, 1));
    action->tables = manifest_parse_names(rows_text(rows, row, 2));
    action->user = g_strdup(rows_text(rows, row, 3));
    action->login = g_strdup(rows_text(rows, row, 4));
    action->status = status_of(rows_text(rows, row, 5));
    action->started = to_the_second(rows_text(rows, row, 6));
    action->finished = to_the_second(rows_text(rows, row, 7));
    action->reason = g_strdup(rows_text(rows, row, 8));
    action->accepted = g_strdup(rows_text(rows, row, 9));
    action->error = g_strdup(rows_text(rows, row, 10));
    action->undoes = g_strdup(rows_text(rows, row, 11));
    action->purged = rows_number(rows, row, 12) != 0;
    action->manifest = g_strdup(rows_text(rows, row, 13));
    action->parsed = manifest_parse(action->manifest);
    read_signature(action, rows_text(rows, row, 14));
    return action;
}

bool action_stands(const Action *action)
{
    return g_str_equal(action->status, "succeeded");
}

/* Newest first, so that an undo that was itself undone no longer counts. */
static void mark_undone(const GPtrArray *actions, const Catalog *catalog)
{
    g_autoptr(GHashTable) undone = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (Action, action, actions) {
        if (action_stands(action) && g_hash_table_contains(undone, action->id))
            action->status = N_("undone");
        if (action_stands(action) && action->undoes != NULL)
            g_hash_table_add(undone, action->undoes);
        action->undoable = action_stands(action) && action->parsed != NULL &&
                           manifest_has_copies(action->parsed, catalog);
    }
}

static bool check_format(Warehouse *warehouse, GError **error)
{
    g_autofree char *format = sql_fill(warehouse->dialect, "format", NULL);
    g_autoptr(Rows) rows =
        warehouse_query(warehouse, error, "SELECT MAX(f.version) FROM %s AS f", format);
    if (rows == NULL || rows_number(rows, 0, 0) <= JOURNAL_FORMAT)
        return rows != NULL;
    return error_set(error, ERROR_USAGE,
                     _("This warehouse's journal has format %s, and this loadrewind knows formats "
                       "up to %d. Nothing was changed. Use a newer loadrewind."),
                     rows_text(rows, 0, 0), JOURNAL_FORMAT);
}

GPtrArray *journal_read(Warehouse *warehouse, const Catalog *catalog, GError **error)
{
    g_autoptr(GPtrArray) actions = g_ptr_array_new_with_free_func(action_free);
    if (catalog_table(catalog, JOURNAL_SCHEMA, "format") != NULL && !check_format(warehouse, error))
        return NULL;
    if (!journal_exists(catalog))
        return g_steal_pointer(&actions);
    g_autofree char *started = shown_time(warehouse->dialect, "a.started_at");
    g_autofree char *finished = shown_time(warehouse->dialect, "a.finished_at");
    g_autoptr(Rows) rows = warehouse_ask(warehouse, error, "read_actions", "started", started,
                                         "finished", finished, NULL);
    if (rows == NULL)
        return NULL;
    for (guint row = 0; row < rows->count; row++)
        g_ptr_array_add(actions, action_from(rows, row));
    mark_undone(actions, catalog);
    return g_steal_pointer(&actions);
}

/* The status is read again after the lock, since the action may have ended in between. */
bool journal_mark_if_abandoned(Warehouse *warehouse, Action *action, GError **error)
{
    g_autofree char *id = sql_text(warehouse->dialect, action->id);
    g_autoptr(GError) failure = NULL;
    g_autoptr(Rows) free_lock =
        warehouse_ask(warehouse, &failure, "is_abandoned", "action", id, NULL);
    if (free_lock == NULL)
        return error_code(failure) == ERROR_LOCK_TIMEOUT || warehouse_tolerates(failure, error);
    if (rows_number(free_lock, 0, 0) == 0)
        return true;
    g_autoptr(Rows) status = warehouse_ask(warehouse, error, "read_status", "action", id, NULL);
    if (status == NULL)
        return false;
    action->status = status_of(rows_text(status, 0, 0));
    if (g_str_equal(action->status, "running"))
        action->status = N_("abandoned");
    return true;
}

const Action *journal_find(const GPtrArray *actions, const char *id, GError **error)
{
    const Action *found = NULL;
    g_autofree char *wanted = g_strstrip(g_ascii_strdown(id, -1));
    for (guint i = 0; *wanted != '\0' && i < actions->len; i++) {
        const Action *action = actions->pdata[i];
        if (!g_str_has_prefix(action->id, wanted))
            continue;
        if (found != NULL)
            return error_null(error, ERROR_USAGE,
                              _("Several actions start with %s. Type more of the id."), id);
        found = action;
    }
    if (found == NULL)
        error_set(error, ERROR_USAGE, _("There is no action %s. `loadrewind history` lists them."),
                  id);
    return found;
}

GPtrArray *journal_log(Warehouse *warehouse, const char *action_id, GError **error)
{
    g_autofree char *id = sql_text(warehouse->dialect, action_id);
    g_autofree char *logged = shown_time(warehouse->dialect, "t.logged_at");
    g_autoptr(Rows) rows =
        warehouse_ask(warehouse, error, "read_log", "action", id, "logged", logged, NULL);
    if (rows == NULL)
        return NULL;
    GPtrArray *events = events_new();
    for (guint row = 0; row < rows->count; row++) {
        Event *event = events_add(events, rows_text(rows, row, 0), rows_text(rows, row, 1), NULL);
        event->table = g_strdup(rows_text(rows, row, 2));
        event->rows = rows_text(rows, row, 3) != NULL ? rows_number(rows, row, 3) : -1;
        event->detail = g_strdup(rows_text(rows, row, 4));
    }
    return events;
}
