#include "loaders/yres/log.h"

#include "actions/runlog.h"
#include "base/i18n.h"
#include "base/text.h"
#include "catalog/lookup.h"
#include "loaders/book.h"
#include "loaders/yres/books.h"
#include "sql/quote.h"

#define PIPELINE_COLUMNS                                                                           \
    NAMES("PipelineID", "WorkflowID", "Process", "DateTime", "LoadType", "CopiedRows", "ETLDate")
enum {
    PIPELINE_ID,
    PIPELINE_WORKFLOW,
    PIPELINE_PROCESS,
    PIPELINE_TIME,
    PIPELINE_TYPE,
    PIPELINE_COPIED,
    PIPELINE_STAMP
};

#define STEP_COLUMNS NAMES("PipelineID", "Step", "Rows", "DateTime", "Status", "log")
enum { STEP_PIPELINE, STEP_NAME, STEP_ROWS, STEP_TIME, STEP_STATUS, STEP_LOG };

enum { MOST_FAILURES_SHOWN = 50 };

static void fill(char **slot, const char *text)
{
    if (*slot == NULL && text != NULL && *text != '\0')
        *slot = g_strdup(text);
}

static LogFormat format_of(const Table *log)
{
    return (LogFormat){log,
                       {[LOG_TARGET] = "TargetTable",
                        [LOG_TYPE] = "LoadType",
                        [LOG_GROUP] = "WorkFlow",
                        [LOG_ID] = "Pipeline",
                        [LOG_PLANNED] = "PlannedAt",
                        [LOG_STARTED] = "StartedAt",
                        [LOG_FINISHED] = "FinishedAt",
                        [LOG_STATUS] = "LoadStatus",
                        [LOG_ERROR] = "Error"},
                       NULL};
}

/* A skipped run leaves a table as the run before it did, so it counts only where it is alone. */
static bool supersedes(const Run *run, const Run *other)
{
    if ((run->status == STATUS_SKIPPED) != (other->status == STATUS_SKIPPED))
        return other->status == STATUS_SKIPPED;
    return moment_compare(run->started, other->started) > 0;
}

/* The log may spell one table in several ways. */
static void keep_later(Catalog *catalog, Table *table, Run *run)
{
    g_ptr_array_add(catalog->latest, run);
    if (table->latest == NULL || supersedes(run, table->latest))
        table->latest = run;
}

static bool read_latest(Warehouse *warehouse, Catalog *catalog, GError **error)
{
    const Table *log = yres_books(catalog).load_log;
    const Column *id = table_column(log, "RowId");
    const Column *target = table_column(log, "TargetTable");
    if (id == NULL || id->type != TYPE_INTEGER || target == NULL)
        return true;
    g_autofree char *id_name = sql_column(NULL, id);
    g_autofree char *target_name = sql_column("s", target);
    const Column *status = table_column(log, "LoadStatus");
    g_autofree char *skipped =
        status != NULL ? sql_names_one_of(warehouse->dialect, "s", status, NAMES("SKIPPED")) : NULL;
    g_autofree char *groups =
        skipped != NULL
            ? g_strdup_printf("%s, CASE WHEN %s THEN 1 ELSE 0 END", target_name, skipped)
            : g_strdup(target_name);
    g_autofree char *where = g_strdup_printf("t.%s IN (SELECT MAX(s.%s) FROM %s AS s GROUP BY %s)",
                                             id_name, id_name, log->sql, groups);
    const LogFormat format = format_of(log);
    g_autoptr(GPtrArray) runs = runs_new();
    if (!runlog_read(warehouse, &format, where, runs, NULL, error))
        return false;
    FOR_EACH (const Run, run, runs) {
        g_autofree char *schema = NULL;
        g_autofree char *name = NULL;
        lookup_split(run->target != NULL ? run->target : "", &schema, &name);
        g_autoptr(GPtrArray) tables = catalog_candidates(catalog, schema, name);
        FOR_EACH (Table, table, tables) {
            if (table->layout != NULL &&
                (yres_table(table) == NULL || !yres_table(table)->namesake))
                keep_later(catalog, table, run_copy(run));
        }
    }
    return true;
}

/* LoadLog may name a pipeline by its id or by its name, so the time is the other way to its row. */
static Run *logged_run(const Timeline *timeline, GHashTable *by_id, const Rows *rows, guint row)
{
    Run *run = g_hash_table_lookup(by_id, rows_text(rows, row, PIPELINE_ID));
    Moment at;
    if (run == NULL && moment_parse(rows_text(rows, row, PIPELINE_STAMP), &at))
        run = (Run *)timeline_run_at(timeline, at, NULL);
    if (run == NULL && moment_parse(rows_text(rows, row, PIPELINE_TIME), &at))
        run = (Run *)timeline_run_at(timeline, at, NULL);
    return run;
}

static void add_pipeline(const Timeline *timeline, GHashTable *by_id, GPtrArray *unlogged,
                         const Rows *rows, guint row)
{
    const char *id = rows_text(rows, row, PIPELINE_ID);
    Moment at;
    if (id == NULL || text_same(rows_text(rows, row, PIPELINE_PROCESS), "Maintenance"))
        return;
    Run *run = logged_run(timeline, by_id, rows, row);
    if (run == NULL) {
        if (!moment_parse(rows_text(rows, row, PIPELINE_TIME), &at) &&
            !moment_parse(rows_text(rows, row, PIPELINE_STAMP), &at))
            return;
        run = run_new();
        run->started = at;
        g_ptr_array_add(unlogged, run);
    }
    text_take(&run->id, g_strdup(id));
    g_hash_table_insert(by_id, g_strdup(id), run);
    fill(&run->group, rows_text(rows, row, PIPELINE_WORKFLOW));
    if (text_same(rows_text(rows, row, PIPELINE_PROCESS), "Archiving"))
        fill(&run->type, "ARCHIVING");
    fill(&run->type, rows_text(rows, row, PIPELINE_TYPE));
    fill(&run->stamp, rows_text(rows, row, PIPELINE_STAMP));
    if (rows_text(rows, row, PIPELINE_COPIED) != NULL)
        run->copied = MAX(run->copied, rows_number(rows, row, PIPELINE_COPIED));
}

static void add_step(Run *run, bool decides, const Rows *rows, guint row)
{
    const char *name = rows_text(rows, row, STEP_NAME);
    gint64 *count = text_same(name, "New rows")      ? &run->added
                    : text_same(name, "Delta rows")  ? &run->changed
                    : text_same(name, "Closed rows") ? &run->closed
                                                     : NULL;
    if (count != NULL && rows_text(rows, row, STEP_ROWS) != NULL)
        *count = MAX(*count, 0) + rows_number(rows, row, STEP_ROWS);
    const Status status = status_parse(rows_text(rows, row, STEP_STATUS));
    if (status == STATUS_FAILED)
        fill(&run->error, rows_text(rows, row, STEP_LOG));
    Moment at = run->started;
    const bool timed = moment_parse(rows_text(rows, row, STEP_TIME), &at);
    const int order = run->has_finished ? moment_compare(at, run->finished) : 1;
    /* Without LoadLog, a failed step decides, and else the last one. */
    if (decides && run->status != STATUS_FAILED && status != STATUS_UNKNOWN &&
        (order > 0 || status == STATUS_FAILED || (order == 0 && status == STATUS_SUCCEEDED)))
        run->status = status;
    if (decides && timed && order > 0) {
        run->has_finished = true;
        run->finished = at;
    }
}

/* The steps of the pipelines that some rows of another book name. */
static char *is_step_of(const Dialect *dialect, const YresBooks *books, const Table *book,
                        const char *column, const char *rows)
{
    const Column *own = table_column(books->steps, "PipelineID");
    const Column *other = table_column(book, column);
    if (own == NULL || other == NULL || rows == NULL)
        return NULL;
    const bool alike = own->type == other->type;
    g_autofree char *step = alike ? sql_column("t", own) : sql_shown(dialect, "t", own);
    g_autofree char *pipeline = alike ? sql_column("t", other) : sql_shown(dialect, "t", other);
    return g_strdup_printf("%s IN (SELECT %s FROM %s AS t WHERE %s)", step, pipeline, book->sql,
                           rows);
}

/* Without LS_Pipeline, only LoadLog's own ids lead to the steps. */
static char *is_step_of_table(const Dialect *dialect, const YresBooks *books, const Table *table)
{
    g_autofree char *monitored = yres_names_table(dialect, books->pipelines, "Target", table);
    g_autofree char *logged = yres_names_table(dialect, books->load_log, "TargetTable", table);
    return monitored != NULL ? is_step_of(dialect, books, books->pipelines, "PipelineID", monitored)
                             : is_step_of(dialect, books, books->load_log, "Pipeline", logged);
}

static bool read_monitor(Warehouse *warehouse, Timeline *timeline, const YresBooks *books,
                         GError **error)
{
    const Dialect *dialect = warehouse->dialect;
    g_autofree char *ours = yres_names_table(dialect, books->pipelines, "Target", timeline->table);
    g_autofree char *theirs = is_step_of_table(dialect, books, timeline->table);
    g_autoptr(Rows) pipelines =
        book_read(warehouse, books->pipelines, PIPELINE_COLUMNS, ours, NULL, error);
    g_autoptr(Rows) steps =
        pipelines != NULL ? book_read(warehouse, books->steps, STEP_COLUMNS, theirs, NULL, error)
                          : NULL;
    if (steps == NULL)
        return false;
    g_autoptr(GHashTable) by_id = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) undecided = g_hash_table_new(NULL, NULL);
    GPtrArray *unlogged = g_ptr_array_new();
    FOR_EACH (Run, run, timeline->runs) {
        if (run->id != NULL)
            g_hash_table_insert(by_id, g_strdup(run->id),
                                g_hash_table_contains(by_id, run->id) ? NULL : run);
    }
    for (guint row = 0; row < pipelines->count; row++)
        add_pipeline(timeline, by_id, unlogged, pipelines, row);
    for (guint i = 0; i < unlogged->len; i++)
        g_hash_table_add(undecided, unlogged->pdata[i]);
    for (guint row = 0; row < steps->count; row++) {
        Run *run = g_hash_table_lookup(by_id, rows_text(steps, row, STEP_PIPELINE));
        if (run != NULL)
            add_step(run, g_hash_table_contains(undecided, run), steps, row);
    }
    g_ptr_array_extend_and_steal(timeline->runs, unlogged);
    return true;
}

/* LS_Trans names no table. A step that no pipeline accounts for may be any archived table's. */
static char *is_archiving_of(const Dialect *dialect, const YresBooks *books, const Table *table)
{
    g_autofree char *archiving = book_filter(dialect, books->steps, "Process", NAMES("Archiving"));
    g_autofree char *ours = is_step_of_table(dialect, books, table);
    if (archiving == NULL)
        return NULL;
    if (!yres_table(table)->archive.on)
        return ours != NULL ? g_strdup_printf("%s AND %s", archiving, ours) : NULL;
    g_autofree char *target = table_column(books->pipelines, "Target") != NULL
                                  ? sql_column("t", table_column(books->pipelines, "Target"))
                                  : NULL;
    g_autofree char *named = target != NULL ? g_strconcat(target, " <> ''", NULL) : NULL;
    g_autofree char *known = is_step_of(dialect, books, books->pipelines, "PipelineID", named);
    if (ours == NULL || known == NULL)
        return g_steal_pointer(&archiving);
    g_autofree char *unknown = sql_unless(known);
    return g_strdup_printf("%s AND (%s OR %s)", archiving, ours, unknown);
}

static void keep_latest(Moment at, bool *any, Moment *latest)
{
    if (!*any || moment_compare(at, *latest) > 0)
        *latest = at;
    *any = true;
}

bool yres_last_archiving(Warehouse *warehouse, const Timeline *timeline, bool *logged, Moment *last,
                         GError **error)
{
    const YresBooks books = yres_books(timeline->catalog);
    g_autofree char *where = is_archiving_of(warehouse->dialect, &books, timeline->table);
    g_autoptr(Rows) steps =
        book_read(warehouse, books.steps, NAMES("DateTime"), where, NULL, error);
    Moment at;
    *logged = false;
    for (guint row = 0; steps != NULL && row < steps->count; row++) {
        if (moment_parse(rows_text(steps, row, 0), &at))
            keep_latest(at, logged, last);
    }
    FOR_EACH (const Run, run, timeline->runs) {
        if (text_same(run->type, "ARCHIVING") && run->status != STATUS_PLANNED &&
            run->status != STATUS_SKIPPED)
            keep_latest(run->has_finished ? run->finished : run->started, logged, last);
    }
    return steps != NULL;
}

static void note_lack(Timeline *timeline, const Table *log, Phrase **lack)
{
    const char *lacking = table_column(log, "TargetTable") == NULL  ? "TargetTable"
                          : table_column(log, "LoadStatus") == NULL ? "LoadStatus"
                          : table_column(log, "StartedAt") == NULL  ? "StartedAt"
                                                                    : NULL;
    if (log != NULL && lacking != NULL)
        phrase_set(lack, N_("%s has no column %s"), log->label, lacking);
    if (*lack != NULL)
        checks_add_caused(timeline->checks, *lack, CHECK_WARNING, "log-incomplete",
                          N_("Running and failed loads may go unnoticed: %s."), (*lack)->english);
}

static bool read_runs(Warehouse *warehouse, Timeline *timeline, GError **error)
{
    const YresBooks books = yres_books(timeline->catalog);
    g_autofree char *logged =
        yres_names_table(warehouse->dialect, books.load_log, "TargetTable", timeline->table);
    g_autoptr(Phrase) unreadable = NULL;
    const LogFormat format = format_of(books.load_log);
    if (!runlog_read(warehouse, &format, logged, timeline->runs, &unreadable, error))
        return false;
    note_lack(timeline, books.load_log, &unreadable);
    timeline_sort_runs(timeline);
    return read_monitor(warehouse, timeline, &books, error);
}

static int by_time(gconstpointer left, gconstpointer right)
{
    return g_strcmp0((*(const Event *const *)left)->time, (*(const Event *const *)right)->time);
}

static GPtrArray *read_step_events(Warehouse *warehouse, const char *where, GError **error)
{
    const Table *steps = yres_books(warehouse->catalog).steps;
    g_autoptr(Rows) rows = book_read(warehouse, steps, STEP_COLUMNS, where, NULL, error);
    if (rows == NULL)
        return NULL;
    GPtrArray *events = events_new();
    for (guint row = 0; row < rows->count; row++) {
        Event *event =
            events_add(events, rows_text(rows, row, STEP_TIME), rows_text(rows, row, STEP_NAME),
                       rows_text(rows, row, STEP_STATUS));
        event->detail = g_strdup(rows_text(rows, row, STEP_LOG));
        event->rows =
            rows_text(rows, row, STEP_ROWS) != NULL ? rows_number(rows, row, STEP_ROWS) : -1;
    }
    g_ptr_array_sort(events, by_time);
    return events;
}

static bool read_steps(Warehouse *warehouse, const char *run_id, GPtrArray *events, GError **error)
{
    g_autofree char *where = book_filter(warehouse->dialect, yres_books(warehouse->catalog).steps,
                                         "PipelineID", NAMES(run_id));
    GPtrArray *steps = read_step_events(warehouse, where, error);
    if (steps != NULL)
        g_ptr_array_extend_and_steal(events, steps);
    return steps != NULL;
}

static bool read_failed_maintenance(Warehouse *warehouse, GPtrArray *events, GError **error)
{
    const Table *steps = yres_books(warehouse->catalog).steps;
    g_autofree char *maintenance =
        book_filter(warehouse->dialect, steps, "Process", NAMES("Maintenance"));
    g_autofree char *failed = book_filter(warehouse->dialect, steps, "Status", NAMES("FAILED"));
    g_autofree char *where = maintenance != NULL && failed != NULL
                                 ? g_strconcat(maintenance, " AND ", failed, NULL)
                                 : NULL;
    g_autoptr(GPtrArray) failures = read_step_events(warehouse, where, error);
    for (guint i = 0; failures != NULL && failures->len > 0 && i < MOST_FAILURES_SHOWN; i++) {
        Event *event = g_ptr_array_steal_index(failures, failures->len - 1);
        text_take(&event->step, g_strjoin(": ", "Maintenance", event->step, NULL));
        g_ptr_array_add(events, event);
    }
    return failures != NULL;
}

static bool read_jobs(Warehouse *warehouse, GPtrArray *events, GError **error)
{
    const Table *log = yres_books(warehouse->catalog).load_log;
    g_autofree char *active =
        book_filter(warehouse->dialect, log, "LoadStatus", NAMES("RUNNING", "PLANNED"));
    const LogFormat format = format_of(log);
    g_autoptr(GPtrArray) runs = runs_new();
    if (!runlog_read(warehouse, &format, active, runs, NULL, error))
        return false;
    FOR_EACH (const Run, run, runs) {
        g_autofree char *started = moment_format(run->started);
        g_autofree char *status = g_ascii_strup(status_name(run->status), -1);
        events_add(events, started, run->type, status)->table = g_strdup(run->target);
    }
    return read_failed_maintenance(warehouse, events, error);
}

const RunLog yres_log = {read_runs, read_latest, read_steps, read_jobs};
