#include "actions/runlog.h"

#include "base/i18n.h"
#include "base/text.h"
#include "catalog/layout.h"
#include "catalog/lookup.h"
#include "loads/belonging.h"
#include "sql/quote.h"

/* Rows with one id that lie further apart are runs that share a name. */
enum { LONGEST_PAUSE_MS = 12 * 3600 * 1000 };

static char *cell(const Rows *rows, guint row, LogColumn column)
{
    const char *text = rows_text(rows, row, column);
    return text != NULL && *text != '\0' ? g_strchomp(g_strdup(text)) : NULL;
}

/* A time, or a count of seconds since 1970. */
static bool read_time(const char *text, Moment *at, Run *run)
{
    enum { YEAR_2001 = 1000000000 };
    Stamp stamp;
    Moment number;
    if (text != NULL && moment_parse_number(text, &number) && number.seconds >= YEAR_2001 &&
        number.seconds < 10L * YEAR_2001) {
        *at = number;
        run->zoned = true;
        return true;
    }
    if (text == NULL || !stamp_parse(text, &stamp))
        return false;
    *at = stamp.at;
    run->zoned = stamp_is_zoned(&stamp);
    return true;
}

GStrv runlog_running_words(void)
{
    static const char *const words[] = {"running",     "started",   "in progress",
                                        "in_progress", "executing", NULL};
    return (GStrv)words;
}

/*
 * Without a list of running statuses, a run is running until it has a finish or its status says
 * that it is over. A 0 does not say so: it is what a flag holds until the run succeeds.
 */
static void judge(Run *run, const RunsSetting *statuses, const char *status)
{
    const bool open = statuses->finished != NULL && !run->has_finished;
    const bool is_over =
        status_parse(status) == STATUS_FAILED ||
        (runs_status_is(status, statuses->rolled_back) && !runs_status_is(status, "0"));
    if (runs_status_in(status, statuses->succeeded) || (statuses->succeeded == NULL && !open)) {
        run->status = STATUS_SUCCEEDED;
    } else if (statuses->running != NULL
                   ? runs_status_in(status, statuses->running)
                   : (open && !is_over) || runs_status_in(status, runlog_running_words())) {
        run->status = STATUS_RUNNING;
    } else {
        run->undone = runs_status_is(status, statuses->rolled_back);
        run->status = run->undone ? STATUS_UNKNOWN : STATUS_FAILED;
    }
}

/* NULL for a run that has ended and has no time at all. */
static Run *read_run(const LogFormat *format, const Rows *rows, guint row)
{
    Run *run = run_new();
    run->has_finished = read_time(rows_text(rows, row, LOG_FINISHED), &run->finished, run);
    /* A log may fill in an end of time until the run ends. */
    run->has_finished &=
        format->statuses == NULL || (!moment_is_placeholder(run->finished) &&
                                     moment_compare(run->finished, moment_far_future()) < 0);
    const bool finish_is_zoned = run->zoned;
    run->started = run->has_finished ? run->finished : moment_now();
    const bool placed = read_time(rows_text(rows, row, LOG_STARTED), &run->started, run) ||
                        read_time(rows_text(rows, row, LOG_PLANNED), &run->started, run) ||
                        run->has_finished;
    run->unplaced = run->has_finished && finish_is_zoned != run->zoned;
    run->status = status_parse(rows_text(rows, row, LOG_STATUS));
    if (format->statuses != NULL)
        judge(run, format->statuses, rows_text(rows, row, LOG_STATUS));
    run->id = cell(rows, row, LOG_ID);
    run->group = cell(rows, row, LOG_GROUP);
    run->target = cell(rows, row, LOG_TARGET);
    run->type = cell(rows, row, LOG_TYPE);
    run->error = cell(rows, row, LOG_ERROR);
    if (!placed && run->status != STATUS_RUNNING && run->status != STATUS_PLANNED)
        g_clear_pointer(&run, run_free);
    return run;
}

static void check_times(const LogFormat *format, const Rows *rows, guint row, Phrase **doubt)
{
    for (LogColumn column = LOG_STARTED; column <= LOG_FINISHED; column++) {
        const char *text = rows_text(rows, row, column);
        Moment at;
        if (text != NULL && *text != '\0' && !read_time(text, &at, &(Run){0}))
            phrase_set(doubt, N_("%s holds \"%s\" in %s, which is no ISO time"),
                       format->table->label, text, format->columns[column]);
    }
}

bool runlog_read(Warehouse *warehouse, const LogFormat *format, const char *where, GPtrArray *runs,
                 Phrase **doubt, GError **error)
{
    if (format->table == NULL || where == NULL)
        return true;
    g_autoptr(GPtrArray) shown = text_list_new();
    for (LogColumn i = 0; i < LOG_COLUMNS; i++) {
        const Column *column = table_column(format->table, format->columns[i]);
        g_ptr_array_add(shown, column != NULL ? sql_shown(warehouse->dialect, "t", column)
                                              : g_strdup("NULL"));
    }
    g_autofree char *columns = sql_list(shown);
    g_autoptr(GError) failure = NULL;
    g_autoptr(Rows) rows = warehouse_query(warehouse, &failure, "SELECT %s FROM %s AS t WHERE %s",
                                           columns, format->table->sql, where);
    if (rows == NULL && doubt != NULL)
        phrase_set(doubt, N_("%s cannot be read (%s)"), format->table->label, failure->message);
    for (guint row = 0; rows != NULL && row < rows->count; row++) {
        Run *run = read_run(format, rows, row);
        if (run != NULL)
            g_ptr_array_add(runs, run);
        if (doubt != NULL && *doubt == NULL && format->statuses != NULL)
            check_times(format, rows, row, doubt);
    }
    return rows != NULL || warehouse_tolerates(failure, error);
}

static void add_column(Table *table, const char *name, ColumnType type)
{
    const Column column = {.name = name, .declared = "", .type = type, .nullable = true};
    if (name != NULL && table_column(table, name) == NULL)
        g_ptr_array_add(table->columns, g_memdup2(&column, sizeof column));
}

/* The catalog holds neither views nor queries, so their columns are taken as the setting has them.
 */
static Table *stand_in(Catalog *catalog, const RunsSetting *runs)
{
    g_autofree char *schema = NULL;
    g_autofree char *name = NULL;
    if (runs->table != NULL)
        lookup_split(runs->table, &schema, &name);
    g_autofree char *sql = runs->table != NULL
                               ? sql_table(catalog->dialect, schema != NULL ? schema : "", name)
                               : g_strdup_printf("(%s\n    )", runs->query);
    Table *table = catalog->run_view = g_new0(Table, 1);
    table->schema = "";
    table->name = table->label = runs->table != NULL ? runs->table : "query";
    table->sql = g_string_chunk_insert(catalog->text, sql);
    table->columns = g_ptr_array_new_with_free_func(g_free);
    add_column(table, runs->started, TYPE_TIME);
    add_column(table, runs->finished, TYPE_TIME);
    const char *const texts[] = {runs->id, runs->status, runs->target, runs->error};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        add_column(table, texts[i], TYPE_TEXT);
    return table;
}

void runlog_claim(Catalog *catalog, const Profile *profile)
{
    const RunsSetting *runs = profile->runs;
    if (runs == NULL)
        return;
    Table *table = runs->table != NULL ? lookup_written(catalog, runs->table) : NULL;
    if (table == NULL)
        table = stand_in(catalog, runs);
    table->internal = true;
    catalog->run_log = table;
}

/* A log may name a table without its schema, and then means those that have loads. */
static GPtrArray *tables_named(const Catalog *catalog, const char *target)
{
    g_autofree char *schema = NULL;
    g_autofree char *name = NULL;
    lookup_split(target, &schema, &name);
    GPtrArray *tables = catalog_candidates(catalog, schema, name);
    g_autoptr(GPtrArray) listed = g_ptr_array_new();
    FOR_EACH (Table, table, tables) {
        if (table->layout != NULL)
            g_ptr_array_add(listed, table);
    }
    if (listed->len > 0) {
        g_ptr_array_unref(tables);
        return g_steal_pointer(&listed);
    }
    /* Or with its database before that. */
    const char *dot = strchr(target, '.');
    if (tables->len == 0 && dot != NULL && strchr(dot + 1, '.') != NULL) {
        g_ptr_array_unref(tables);
        return tables_named(catalog, dot + 1);
    }
    return tables;
}

/* Several rows of one run and table are its steps, or with a target its attempts. */
static void add_row(Catalog *catalog, GHashTable *by_id, const Run *row, const Table *table)
{
    g_autofree char *key = g_strdup_printf("%s\n%p\n%s", row->id, (const void *)table,
                                           table == NULL && row->target != NULL ? row->target : "");
    Run *run = g_hash_table_lookup(by_id, key);
    if (run != NULL && moment_milliseconds_between(run->has_finished ? run->finished : run->started,
                                                   row->started) <= LONGEST_PAUSE_MS) {
        const bool retried = table != NULL && run->status == STATUS_FAILED;
        run_merge(run, row);
        run->status = retried ? row->status : run->status;
        return;
    }
    run = run_copy(row);
    run->table = table;
    g_ptr_array_add(catalog->runs, run);
    g_hash_table_insert(by_id, g_steal_pointer(&key), run);
}

static void add_rows(Catalog *catalog, const GPtrArray *rows)
{
    g_autoptr(GHashTable) by_id = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) named =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    FOR_EACH (const Run, row, rows) {
        if (row->id == NULL) {
            phrase_set(&catalog->runs_doubt, N_("a run in %s has no id"), catalog->run_log->label);
            return;
        }
        GPtrArray *tables = row->target != NULL ? g_hash_table_lookup(named, row->target) : NULL;
        if (row->target != NULL && tables == NULL) {
            tables = tables_named(catalog, row->target);
            g_hash_table_insert(named, row->target, tables);
        }
        if (tables == NULL || tables->len == 0)
            add_row(catalog, by_id, row, NULL);
        for (guint i = 0; tables != NULL && i < tables->len; i++)
            add_row(catalog, by_id, row, tables->pdata[i]);
    }
}

static void note_latest(Catalog *catalog)
{
    g_autoptr(GHashTable) own = g_hash_table_new(NULL, NULL);
    const Run *common = NULL;
    FOR_EACH (Run, run, catalog->runs) {
        if (!run->undone && run->target == NULL)
            common = run;
        else if (!run->undone)
            g_hash_table_insert(own, (gpointer)run->table, run);
    }
    FOR_EACH (Table, table, catalog->tables) {
        const Run *latest = g_hash_table_lookup(own, table);
        if (latest == NULL || (common != NULL && !g_str_equal(common->id, latest->id) &&
                               moment_compare(common->started, latest->started) > 0))
            latest = common;
        if (table->latest == NULL && !table->internal)
            table->latest = latest;
    }
}

bool runlog_survey(Warehouse *warehouse, Catalog *catalog, GError **error)
{
    const RunsSetting *runs = warehouse->options.profile->runs;
    catalog->runs = runs_new();
    if (runs == NULL)
        return true;
    const LogFormat format = {catalog->run_log,
                              {[LOG_TARGET] = runs->target,
                               [LOG_GROUP] = runs->id,
                               [LOG_ID] = runs->id,
                               [LOG_STARTED] = runs->started,
                               [LOG_FINISHED] = runs->finished,
                               [LOG_STATUS] = runs->status,
                               [LOG_ERROR] = runs->error},
                              runs};
    for (LogColumn i = 0; i < LOG_COLUMNS; i++) {
        if (format.columns[i] != NULL && table_column(format.table, format.columns[i]) == NULL)
            phrase_set(&catalog->runs_doubt, N_("%s has no column %s"), format.table->label,
                       format.columns[i]);
    }
    g_autoptr(GPtrArray) rows = runs_new();
    if (catalog->runs_doubt == NULL &&
        !runlog_read(warehouse, &format, "1 = 1", rows, &catalog->runs_doubt, error))
        return false;
    runs_sort(rows);
    if (catalog->runs_doubt == NULL)
        add_rows(catalog, rows);
    if (catalog->runs_doubt != NULL)
        g_ptr_array_set_size(catalog->runs, 0);
    note_latest(catalog);
    return true;
}

bool runlog_is_sound(const Catalog *catalog, GError **error)
{
    return catalog->runs_doubt == NULL ||
           error_set(error, ERROR_USAGE, _("The setting runs does not fit this warehouse: %s."),
                     catalog->runs_doubt->shown);
}

static Stamp stamp_of(Moment at, bool zoned)
{
    Stamp stamp = {.at = at, .grain = GRAIN_SECOND, .separator = ' '};
    g_strlcpy(stamp.zone, zoned ? "+00:00" : "", sizeof stamp.zone);
    return stamp;
}

/* The log's times may have a zone where the table's have none, or the other way round. */
static void put_on_clock(const Warehouse *warehouse, const Timeline *timeline, GPtrArray *runs,
                         GPtrArray *checks)
{
    const Layout *layout = timeline->table->layout;
    g_autoptr(Conversion) conversion = NULL;
    const Phrase *doubt = NULL;
    for (guint i = runs->len; timeline->timed && i-- > 0;) {
        Run *run = runs->pdata[i];
        if (run->zoned == timeline->zoned)
            continue;
        const Stamp started = stamp_of(run->started, run->zoned);
        const Stamp finished = stamp_of(run->finished, run->zoned);
        if (conversion == NULL) {
            conversion = conversion_new(warehouse->zones, layout, HABIT_ENGINE, 0);
            doubt = conversion_settle(conversion, &started, NULL, timeline->table->label);
        }
        run->unplaced |= doubt != NULL;
        run->started = conversion_apply(conversion, &started, timeline->zoned).at;
        run->finished = conversion_apply(conversion, &finished, timeline->zoned).at;
        run->zoned = timeline->zoned;
    }
    if (doubt != NULL && checks != NULL)
        checks_add_caused(checks, doubt, CHECK_WARNING, "log-incomplete",
                          N_("The run log's times cannot be compared with those of %s: %s."),
                          timeline->table->label, doubt->english);
}

void runlog_attach(const Warehouse *warehouse, Timeline *timeline)
{
    const Catalog *catalog = timeline->catalog;
    if (catalog->runs_doubt != NULL)
        checks_add_caused(timeline->checks, catalog->runs_doubt, CHECK_WARNING, "log-incomplete",
                          N_("Running and failed loads may go unnoticed: %s."),
                          catalog->runs_doubt->english);
    if (timeline->runs->len > 0 || catalog->runs->len == 0)
        return;
    /* A layout that is only being tried has a copy of the table. */
    const Table *table = catalog_table(catalog, timeline->table->schema, timeline->table->name);
    g_autoptr(GHashTable) own = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (const Run, run, catalog->runs) {
        if (run->table == table)
            g_hash_table_add(own, run->id);
    }
    FOR_EACH (const Run, run, catalog->runs) {
        if (run->target != NULL ? run->table == table : !g_hash_table_contains(own, run->id))
            g_ptr_array_add(timeline->runs, run_copy(run));
    }
    timeline->own_log = true;
    put_on_clock(warehouse, timeline, timeline->runs, timeline->checks);
    belonging_mark_unsure(timeline->runs);
}

Run *runlog_find(const Catalog *catalog, const char *id)
{
    Run *whole = NULL;
    FOR_EACH (const Run, run, catalog->runs) {
        if (!text_same(run->id, id))
            continue;
        if (whole == NULL)
            whole = run_copy(run);
        else
            run_merge(whole, run);
    }
    return whole;
}

Run *runlog_on_clock(const Warehouse *warehouse, const Timeline *timeline, const Run *run)
{
    if (run == NULL)
        return NULL;
    g_autoptr(GPtrArray) one = g_ptr_array_new();
    g_ptr_array_add(one, run_copy(run));
    put_on_clock(warehouse, timeline, one, NULL);
    return one->pdata[0];
}
