/* Tables of dlt pipelines, as the newest schema in each dataset's _dlt_version describes them. */
#include <jansson.h>

#include "actions/runlog.h"
#include "base/i18n.h"
#include "base/text.h"
#include "catalog/layout.h"
#include "loaders/book.h"
#include "plan/loader.h"
#include "sql/quote.h"

enum { DEEPEST_CHILD = 32 };

typedef struct {
    bool has_cursor; /* a column is marked as one; false proves nothing */
} DltTable;

static const char *text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static const char *column_with(const json_t *described, const char *hint, const char *otherwise)
{
    const char *name = NULL;
    const json_t *column = NULL;
    json_object_foreach(json_object_get(described, "columns"), name, column)
    {
        if (json_is_true(json_object_get(column, hint)))
            return name;
    }
    return otherwise;
}

static void add_children(const Catalog *catalog, json_t *tables, const char *parent_name,
                         const Table *parent, GPtrArray *children, int depth)
{
    const Column *id = table_column(
        parent, column_with(json_object_get(tables, parent_name), "row_key", "_dlt_id"));
    const char *name = NULL;
    const json_t *described = NULL;
    json_object_foreach(tables, name, described)
    {
        Table *table = g_strcmp0(text_at(described, "parent"), parent_name) == 0
                           ? catalog_table(catalog, parent->schema, name)
                           : NULL;
        const Column *column =
            table_column(table, column_with(described, "parent_key", "_dlt_parent_id"));
        if (table == NULL || column == NULL || id == NULL || depth > DEEPEST_CHILD)
            continue;
        table->internal = true;
        add_children(catalog, tables, name, table,
                     layout_add_child(children, table, column, id)->children, depth + 1);
    }
}

static Layout *claim_scd2(Table *table, const json_t *described)
{
    const char *end = column_with(described, "x-valid-to", "_dlt_valid_to");
    Layout *layout =
        layout_claim(table, "dlt", column_with(described, "x-valid-from", "_dlt_valid_from"), end);
    if (layout == NULL)
        return NULL;
    const char *open = text_at(json_object_get(json_object_get(described, "columns"), end),
                               "x-active-record-timestamp");
    layout->usual_open = g_strdup(open != NULL ? open : "NULL");
    return layout;
}

static Layout *claim_loads(Table *table, const json_t *described)
{
    const Column *load = table_column(table, "_dlt_load_id");
    const char *disposition = text_at(described, "write_disposition");
    if (load == NULL)
        return NULL;
    table->layout = layout_new(SHAPE_BATCH, "dlt");
    table->layout->load = load;
    table->layout->epoch = true;
    if (disposition != NULL && !g_str_equal(disposition, "append") &&
        !text_same(text_at(described, "x-merge-strategy"), "insert-only"))
        checks_add(table->layout->checks, CHECK_BLOCKER, "not-history",
                   N_("dlt writes %s with the disposition %s, which overwrites rows: the older "
                      "values are gone. Load it again from the source, or use the scd2 strategy."),
                   table->label, disposition);
    return table->layout;
}

static void claim_tables(const Catalog *catalog, const char *dataset, json_t *tables)
{
    const char *name = NULL;
    const json_t *described = NULL;
    json_object_foreach(tables, name, described)
    {
        Table *table = catalog_table(catalog, dataset, name);
        if (table == NULL || !layout_is_missing(table) || text_at(described, "parent") != NULL)
            continue;
        const bool scd2 = text_same(text_at(described, "x-merge-strategy"), "scd2");
        Layout *layout = scd2 ? claim_scd2(table, described) : claim_loads(table, described);
        if (layout == NULL)
            continue;
        layout->utc = true;
        const DltTable own = {column_with(described, "incremental", NULL) != NULL};
        layout->own = g_memdup2(&own, sizeof own);
        add_children(catalog, tables, name, table, layout->children, 1);
        if (scd2 && json_object_get(described, "x-boundary-timestamp") != NULL &&
            !json_is_null(json_object_get(described, "x-boundary-timestamp")))
            checks_add(layout->checks, CHECK_BLOCKER, "source-time",
                       N_("dlt stamps %s with a boundary_timestamp, which is not the load's time, "
                          "and loads may share one. Accept this only if each load had a later one "
                          "than the last."),
                       table->label);
    }
}

/* A dataset may hold several dlt schemas. Of each, the newest version counts. */
static char *is_newest_version(const Table *versions)
{
    const Column *name = table_column(versions, "schema_name");
    const Column *time = table_column(versions, "inserted_at");
    if (name == NULL || time == NULL)
        return NULL;
    g_autofree char *schema = sql_column(NULL, name);
    g_autofree char *inserted = sql_column(NULL, time);
    return g_strdup_printf("NOT EXISTS (SELECT 1 FROM %s AS s WHERE s.%s = t.%s AND s.%s > t.%s)",
                           versions->sql, schema, schema, inserted, inserted);
}

static bool survey_dataset(Warehouse *warehouse, Catalog *catalog, const Table *versions,
                           GError **error)
{
    g_autofree char *where = is_newest_version(versions);
    g_autoptr(Rows) rows = book_read(warehouse, versions, NAMES("schema"), where, NULL, error);
    for (guint row = 0; rows != NULL && row < rows->count; row++) {
        const char *text = rows_text(rows, row, 0);
        json_t *schema = text != NULL ? json_loads(text, JSON_DECODE_INT_AS_REAL, NULL) : NULL;
        claim_tables(catalog, versions->schema, json_object_get(schema, "tables"));
        json_decref(schema);
    }
    return rows != NULL;
}

static bool is_work_table(const Table *table)
{
    return g_ascii_strncasecmp(table->name, "_dlt_", strlen("_dlt_")) == 0 ||
           (g_str_has_suffix(table->schema, "_staging") && table_column(table, "_dlt_id") != NULL);
}

static bool claim_all(Warehouse *warehouse, Catalog *catalog, GError **error)
{
    FOR_EACH (Table, table, catalog->tables)
        table->internal |= is_work_table(table);
    g_autoptr(GPtrArray) datasets = catalog_candidates(catalog, NULL, "_dlt_version");
    for (guint i = 0; i < datasets->len; i++) {
        if (!survey_dataset(warehouse, catalog, datasets->pdata[i], error))
            return false;
    }
    return true;
}

/* A load's id is the time at which it began, and its versions are stamped with that. */
static bool read_runs(Warehouse *warehouse, Timeline *timeline, GError **error)
{
    const RunsSetting statuses = {.succeeded = (GStrv)NAMES("0")};
    const LogFormat format = {
        catalog_table(timeline->catalog, timeline->table->schema, "_dlt_loads"),
        {[LOG_GROUP] = "load_id",
         [LOG_ID] = "load_id",
         [LOG_STARTED] = "load_id",
         [LOG_FINISHED] = "inserted_at",
         [LOG_STATUS] = "status"},
        &statuses};
    if (!runlog_read(warehouse, &format, "1 = 1", timeline->runs, NULL, error))
        return false;
    FOR_EACH (Run, run, timeline->runs) {
        run->stamp = timeline->by_value ? g_strdup(run->id) : NULL;
        /* The stamp is the id rounded to a microsecond, up or down. */
        run->started = moment_add(run->started, timeline->by_value ? 0 : -1000);
    }
    return true;
}

/*
 * A run has a load for each of its sources, and one state for them all, which bears the id of the
 * pipeline's first source. That state is made after the last load has begun, and before any ends.
 */
static bool is_state_of(const Load *load, const Rows *states, guint row)
{
    const Run *run = load->run;
    Moment made;
    if (g_strcmp0(rows_text(states, row, 0), run != NULL ? run->id : load->id) == 0)
        return true;
    return moment_parse(rows_text(states, row, 1), &made) &&
           moment_compare(made, run != NULL ? run->started : load->first) >= 0 &&
           (run == NULL || !run->has_finished || moment_compare(made, run->finished) <= 0);
}

static const Load *removed_load_in(const Target *target, const Rows *states)
{
    FOR_EACH (const Load, load, target->removes) {
        for (guint row = 0; row < states->count; row++) {
            if (is_state_of(load, states, row))
                return load;
        }
    }
    return NULL;
}

static bool check(Warehouse *warehouse, Plan *plan, Target *target, GError **error)
{
    if (target->removes->len == 0 || plan->request->kind == ACTION_UNDO)
        return true;
    const Table *log = catalog_table(plan->catalog, target->table->schema, "_dlt_pipeline_state");
    g_autoptr(Phrase) unreadable = NULL;
    g_autoptr(Rows) states =
        book_read(warehouse, log, NAMES("_dlt_load_id", "created_at"), "1 = 1", &unreadable, error);
    const Load *load = states != NULL ? removed_load_in(target, states) : NULL;
    /* With restore_from_destination off, dlt keeps its cursors on the loader's machine alone. */
    const DltTable *own = target->table->layout->own;
    const bool kept_elsewhere = states != NULL && states->count == 0 && own->has_cursor;
    if (load != NULL || unreadable != NULL || kept_elsewhere)
        checks_add(plan->checks, CHECK_BLOCKER, "loader-state",
                   N_("The load %s of %s may have moved a cursor in _dlt_pipeline_state, so the "
                      "next run would skip the removed rows. Accept this, and run the pipeline "
                      "once from the kept load's cursor value (initial_value and end_value)."),
                   (load != NULL ? load : (const Load *)target->removes->pdata[0])->id,
                   target->table->label);
    return states != NULL;
}

const Loader loader_dlt = {.name = "dlt",
                           .recogniser = {.claim = claim_all, .check = check},
                           .log = &(const RunLog){.read_runs = read_runs}};
