#include "actions/init/find_log.h"

#include "base/text.h"
#include "catalog/layout.h"
#include "catalog/lookup.h"
#include "loads/run.h"
#include "sql/quote.h"

#define RUN "(run|batch|lineage|audit|execution|exec|job|load|etl|pipeline|process|workflow)"
#define NUMBER "(id|key|no|nr|number|guid|uuid)"

typedef struct {
    RunsSetting *setting;
    int score;
} Candidate;

/* The first column that matches the first pattern that any does. The list ends in NULL. */
static const Column *column_named(const Table *table, bool time, const char *const *patterns)
{
    for (; *patterns != NULL; patterns++) {
        FOR_EACH (const Column, column, table->columns) {
            const bool may_be_time = column->type == TYPE_TIME || column->type == TYPE_ZONED ||
                                     column->type == TYPE_TEXT || column->type == TYPE_OTHER;
            if ((!time || may_be_time) && sql_name_is_safe(column->name) &&
                text_is_named(column->name, *patterns))
                return column;
        }
    }
    return NULL;
}

#define COLUMN(table, time, ...) column_named(table, time, (const char *const[]){__VA_ARGS__, NULL})

static Status meaning_of(const Column *column, const char *value)
{
    const bool is_verdict = text_is_named(column->name, "succe|^isok$|^ok$|completed");
    if (text_is_named(value, "^(succe|ok$|done$|complete|finish|pass|loaded$)") &&
        !text_is_named(value, "err|fail|partial"))
        return STATUS_SUCCEEDED;
    if (text_is_named(value,
                      "^(running|start|inprogress|busy|executing|active|loading|processing)"))
        return STATUS_RUNNING;
    if (is_verdict ? text_is_named(value, "^(1|true|y|yes)$") : text_is_named(value, "^s$"))
        return STATUS_SUCCEEDED;
    return !is_verdict && text_is_named(value, "^r$") ? STATUS_RUNNING : STATUS_FAILED;
}

static GStrv take_list(GStrvBuilder *builder)
{
    GStrv list = g_strv_builder_end(builder);
    if (list[0] == NULL)
        g_clear_pointer(&list, g_strfreev);
    return list;
}

/* A status whose values say nothing, as 0 and 1 may, is left out: no guess would be safe. */
static bool read_statuses(Warehouse *warehouse, const Table *table, const Column *status,
                          RunsSetting *setting, GError **error)
{
    g_autofree char *shown = sql_shown(warehouse->dialect, "t", status);
    g_autofree char *name = sql_column("t", status);
    g_autoptr(Rows) rows =
        warehouse_ask(warehouse, error, "first_groups", "columns", shown, "source", table->sql,
                      "where", "1 = 1", "groups", name, "limit", "50", NULL);
    g_autoptr(GStrvBuilder) succeeded = g_strv_builder_new();
    g_autoptr(GStrvBuilder) running = g_strv_builder_new();
    g_autoptr(GPtrArray) failed = text_list_new();
    for (guint row = 0; rows != NULL && row < rows->count; row++) {
        g_autofree char *value = rows_text(rows, row, 1) != NULL
                                     ? g_strstrip(text_printable(rows_text(rows, row, 1)))
                                     : NULL;
        const Status meaning = value != NULL ? meaning_of(status, value) : STATUS_UNKNOWN;
        if (meaning == STATUS_FAILED && text_is_named(value, "^rolledback$"))
            text_take(&setting->rolled_back, g_strdup(value));
        else if (meaning == STATUS_FAILED)
            g_ptr_array_add(failed, layout_quote(value));
        else if (meaning != STATUS_UNKNOWN)
            g_strv_builder_add(meaning == STATUS_SUCCEEDED ? succeeded : running, value);
    }
    setting->succeeded = take_list(succeeded);
    if (setting->succeeded != NULL) {
        setting->status = g_strdup(status->name);
        setting->running = take_list(running);
        setting->origin = failed->len > 0 ? text_join(failed, ", ") : NULL;
    }
    return rows != NULL;
}

/* The column is a target if the log's first rows name tables with it. */
static bool names_tables(Warehouse *warehouse, const Table *table, const Column *column, bool *does,
                         GError **error)
{
    g_autofree char *shown = sql_shown(warehouse->dialect, "t", column);
    g_autoptr(Rows) rows = warehouse_ask(warehouse, error, "first_rows", "columns", shown, "source",
                                         table->sql, "where", "1 = 1", "limit", "200", NULL);
    guint named = 0;
    for (guint row = 0; rows != NULL && row < rows->count; row++) {
        const char *text = rows_text(rows, row, 0);
        g_autofree char *schema = NULL;
        g_autofree char *name = NULL;
        lookup_split(text != NULL ? text : "", &schema, &name);
        g_autoptr(GPtrArray) tables = catalog_candidates(warehouse->catalog, schema, name);
        named += tables->len > 0;
    }
    *does = rows != NULL && named * 2 > rows->count;
    return rows != NULL;
}

static char *name_of(const Column *column)
{
    return column != NULL ? g_strdup(column->name) : NULL;
}

static int count_bearers(const Catalog *catalog, const Column *id)
{
    int bearers = 0;
    FOR_EACH (const Table, table, catalog->tables)
        bearers +=
            !text_is_named(id->name, "^" NUMBER "$") && table_column(table, id->name) != NULL;
    return bearers;
}

static bool consider(Warehouse *warehouse, const Table *table, GArray *found, GError **error)
{
    const Column *started = COLUMN(table, true, "start|begin|began");
    const Column *finished = COLUMN(table, true, "finish|complet",
                                    "^end|end(ed)?(at|on|time|date|datetime|ts|dt|utc)*$|stop");
    const Column *id = COLUMN(table, false, "^(etl)?(run|batch)" NUMBER "$",
                              "^(etl)?" RUN "(run|log)?" NUMBER "$", "^" NUMBER "$");
    const Column *status = COLUMN(table, false, "status|succe", "state$|result|outcome");
    if (started == NULL || id == NULL || finished == started ||
        (finished == NULL && status == NULL))
        return true;
    const Column *target = COLUMN(
        table, false, "^(target|dest|destination)?(table|object|entity)(name)?$|^target(name)?$");
    bool has_rows = false;
    bool by_table = false;
    g_autoptr(RunsSetting) setting = g_new0(RunsSetting, 1);
    if (!warehouse_any(warehouse, table->sql, "1 = 1", &has_rows, error) ||
        (target != NULL && !names_tables(warehouse, table, target, &by_table, error)) ||
        (status != NULL && !read_statuses(warehouse, table, status, setting, error)))
        return false;
    if (!has_rows || (finished == NULL && setting->status == NULL))
        return true;
    /* Without a finish, only the status can show a run that is under way. */
    if (finished == NULL && setting->running == NULL)
        setting->running = g_strsplit("RUNNING,STARTED,IN PROGRESS", ",", -1);
    if (setting->status == NULL)
        g_clear_pointer(&setting->rolled_back, g_free);
    setting->table = g_strdup(table->label);
    setting->id = name_of(id);
    setting->started = name_of(started);
    setting->finished = name_of(finished);
    setting->target = by_table ? name_of(target) : NULL;
    setting->error = name_of(COLUMN(table, false, "^err(or)?(message|msg|text|description)?$"));
    /* The log of whole runs comes before that of their steps. */
    const Candidate candidate = {
        setting, 4 * MIN(count_bearers(warehouse->catalog, id), 3) + 2 * (setting->status != NULL) +
                     2 * (finished != NULL) + (target == NULL) +
                     !text_is_named(table->name, "step|task|detail|error")};
    g_array_append_val(found, candidate);
    setting = NULL;
    return true;
}

static int best_first(gconstpointer left, gconstpointer right)
{
    return ((const Candidate *)right)->score - ((const Candidate *)left)->score;
}

bool find_logs(Warehouse *warehouse, GPtrArray *logs, GError **error)
{
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(Candidate));
    bool sound = true;
    FOR_EACH (const Table, table, warehouse->catalog->tables) {
        g_autoptr(GError) failure = NULL;
        const bool is_known = table->internal || (table->layout != NULL && !table->layout->guessed);
        if (sound && !is_known && sql_name_is_safe(table->label) &&
            !text_is_named(table->label, "^(fact|fct)") &&
            text_is_named(table->label, RUN "|log|control") &&
            !consider(warehouse, table, found, &failure))
            sound = warehouse_tolerates(failure, error);
    }
    g_array_sort(found, best_first);
    for (guint i = 0; i < found->len; i++)
        g_ptr_array_add(logs, g_array_index(found, Candidate, i).setting);
    return sound;
}
