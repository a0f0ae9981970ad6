/*
 * With `updated_at`, dbt stamps a version with an expression of the row's own columns, and not with
 * the time of the run. Nothing in the table records that setting, so the newest rows must tell.
 */
#include "loaders/dbt.h"

#include "base/i18n.h"
#include "base/text.h"
#include "catalog/layout.h"
#include "loaders/spelled.h"
#include "shapes/cut.h"
#include "sql/quote.h"

enum { SAMPLE_ROWS = 500, MD5_DIGITS = 32, QUARTER = 900, DAY = 86400, FEWEST_KEYS = 3 };

/* Some of the newest rows, with a cell for each of the table's columns. */
typedef struct {
    const Table *table;
    const Rows *rows;
    guint start; /* these two are places of columns */
    guint end;
    bool has_twin; /* the column before the start is dbt_updated_at, under any name */
} Sample;

static bool claim_all(Warehouse *warehouse G_GNUC_UNUSED, Catalog *catalog,
                      GError **error G_GNUC_UNUSED)
{
    FOR_EACH (Table, table, catalog->tables) {
        Layout *layout = layout_claim(table, "dbt", "dbt_valid_from", "dbt_valid_to");
        if (layout == NULL)
            continue;
        table->internal = strstr(table->name, "__dbt_tmp") != NULL;
        layout->usual_open = layout->valid_to->nullable ? g_strdup("NULL") : NULL;
    }
    return true;
}

static guint place_of(const Table *table, const Column *column)
{
    guint place = 0;
    g_ptr_array_find(table->columns, column, &place);
    return place;
}

static const Column *column_at(const Table *table, guint place)
{
    return table->columns->pdata[place];
}

static bool has_dbt_name(const Column *column)
{
    return text_matches("dbt_*", column->name);
}

static bool has_dbt_names(const Table *table)
{
    FOR_EACH (const Column, column, table->columns) {
        if (has_dbt_name(column))
            return true;
    }
    return false;
}

/* Whatever they are called, dbt adds its columns in one order: id, updated at, from, to. */
static bool has_dbt_order(const Table *table)
{
    const guint start = place_of(table, table->layout->valid_from);
    return start >= 2 && place_of(table, table->layout->valid_to) == start + 1 &&
           column_at(table, start - 2)->type == TYPE_TEXT &&
           column_at(table, start - 1)->type == table->layout->valid_from->type;
}

static bool may_be_snapshot(const Table *table)
{
    return table->layout->valid_from != NULL && table->layout->valid_to != NULL &&
           (has_dbt_names(table) || has_dbt_order(table));
}

static Rows *read_newest(Warehouse *warehouse, const Timeline *timeline, GError **error)
{
    const Dialect *dialect = warehouse->dialect;
    const Table *table = timeline->table;
    g_autoptr(GPtrArray) cells = text_list_new();
    FOR_EACH (const Column, column, table->columns) {
        const bool opaque =
            column->type == TYPE_BINARY || (column->type == TYPE_OTHER && dialect->has_time_types);
        g_autofree char *shown = sql_shown(dialect, "t", column);
        g_ptr_array_add(
            cells, opaque ? g_strdup("NULL")
                          : sql_fill(dialect, "cut_short", "value", shown, "length", "40", NULL));
    }
    const char *since = NULL;
    gint64 rows = 0;
    for (guint i = 0; rows < SAMPLE_ROWS && i < timeline->loads->len; i++) {
        const Load *load = timeline->loads->pdata[i];
        if (load->stamped && load->starts->len > 0) {
            since = load->starts->pdata[0];
            rows += load->inserted;
        }
    }
    g_autofree char *where =
        sql_compare(dialect, "t", table->layout->valid_from, since ? ">=" : "IS NOT", since);
    g_autofree char *columns = sql_list(cells);
    g_autofree char *limit = g_strdup_printf("%d", SAMPLE_ROWS);
    return warehouse_ask(warehouse, error, "first_rows", "columns", columns, "source", table->sql,
                         "where", where, "limit", limit, NULL);
}

/* The id is a hash, and dbt_updated_at repeats the start under every strategy. */
static bool shows_twin(const Sample *sample)
{
    if (!has_dbt_order(sample->table))
        return false;
    for (guint row = 0; row < sample->rows->count; row++) {
        const char *id = rows_text(sample->rows, row, sample->start - 2);
        if (id == NULL || strspn(id, "0123456789abcdefABCDEF") < MD5_DIGITS ||
            g_strcmp0(rows_text(sample->rows, row, sample->start - 1),
                      rows_text(sample->rows, row, sample->start)) != 0)
            return false;
    }
    return true;
}

/* A tombstone starts when the run noticed the deletion, whatever the strategy. */
static bool is_tombstone(const Sample *sample, guint row)
{
    const Column *named = table_column(sample->table, "dbt_is_deleted");
    if (named != NULL) {
        const char *flag = rows_text(sample->rows, row, place_of(sample->table, named));
        return text_same(flag, "true") || text_same(flag, "1");
    }
    for (guint place = sample->end + 1; place < sample->rows->columns; place++) {
        if (g_strcmp0(rows_text(sample->rows, row, place), "True") == 0)
            return true;
    }
    return false;
}

/* A time, or a count of seconds, milliseconds or microseconds since 1970. */
static bool parse_source(const char *text, Moment *at)
{
    const gint64 most_seconds = 100 * NANOS_PER_SECOND;
    if (moment_parse(text, at))
        return true;
    if (!moment_parse_number(text, at))
        return false;
    while (at->seconds >= most_seconds)
        *at =
            (Moment){at->seconds / 1000, (gint32)(at->seconds % 1000 * 1000000 + at->nanos / 1000)};
    return true;
}

/* The start is the value itself, or that value rounded, cut short or moved to another zone. */
static bool derives_from(Moment start, Moment value)
{
    const gint64 later = value.seconds - start.seconds;
    if (ABS(later) >= DAY)
        return false;
    if (start.nanos == value.nanos && later % QUARTER == 0)
        return later == 0 || start.seconds % QUARTER != 0 || start.nanos != 0;
    static const gint64 units[] = {DAY, 3600, 60, 1};
    const gint64 *unit = units;
    while (start.seconds % *unit != 0)
        unit++;
    return start.nanos == 0 && (later >= 0 ? later < *unit : later == -1 && value.nanos != 0);
}

static bool gives_start(const char *text, Moment start)
{
    Moment value;
    if (parse_source(text, &value) && derives_from(start, value))
        return true;
    g_autoptr(GPtrArray) readings = spelled_readings(text);
    FOR_EACH (const char, reading, readings) {
        if (parse_source(reading, &value) && derives_from(start, value))
            return true;
    }
    return false;
}

static const Column *source_of(const Sample *sample, guint row, Moment start)
{
    for (guint place = 0; place < sample->rows->columns; place++) {
        const Column *column = column_at(sample->table, place);
        const bool is_dbts = place == sample->start || place == sample->end ||
                             (sample->has_twin && place == sample->start - 1) ||
                             has_dbt_name(column);
        if (!is_dbts && gives_start(rows_text(sample->rows, row, place), start))
            return column;
    }
    return NULL;
}

/* The columns that between them give every row its start, as with COALESCE; else NULL. */
static char *find_sources(const Sample *sample)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint row = 0; row < sample->rows->count; row++) {
        Moment start;
        /* A date in 1900 is what such an expression falls back on. */
        if (is_tombstone(sample, row) ||
            !moment_parse(rows_text(sample->rows, row, sample->start), &start) ||
            moment_is_placeholder(start))
            continue;
        const Column *source = source_of(sample, row, start);
        if (source == NULL)
            return NULL;
        if (!g_ptr_array_find(names, source->name, NULL))
            g_ptr_array_add(names, (gpointer)source->name);
    }
    return names->len > 0 ? text_join(names, ", ") : NULL;
}

/*
 * For any other expression. A run gives all its rows one stamp, and the first run brings every key.
 * Here the first keys came one by one, and most rows since.
 */
static bool rows_come_singly(const Timeline *timeline)
{
    gint64 single = 0;
    gint64 seen = 0;
    for (guint i = timeline->loads->len; i-- > 0;) {
        const Load *load = timeline->loads->pdata[i];
        if (!load->stamped || load->inserted == 0)
            continue;
        if (seen++ < FEWEST_KEYS && (load->inserted > 1 || load->closed > 0))
            return false;
        single += load->inserted == 1;
    }
    return seen >= FEWEST_KEYS && single * 2 > timeline->rows;
}

/* With only the newest loads at hand: they are small, and the table began with a single row. */
static bool may_come_singly(Warehouse *warehouse, const Timeline *timeline, bool *may,
                            GError **error)
{
    enum { SMALL = 100 };
    if (timeline->recent->rows >= SMALL * (gint64)timeline->loads->len)
        return true;
    const Table *table = timeline->table;
    g_autofree char *start = sql_column("t", table->layout->valid_from);
    g_autofree char *undated = cut_is_undated(timeline);
    g_autofree char *first = g_strdup_printf("%s = (SELECT MIN(%s) FROM %s AS t WHERE NOT %s)",
                                             start, start, table->sql, undated);
    gint64 rows = 0;
    const bool counted = warehouse_count(warehouse, table->sql, first, &rows, error);
    *may = rows == 1;
    return counted;
}

/* "" for no snapshot, else a colon and the names of the start's sources, if it has any. */
static char *judge_newest(Warehouse *warehouse, const void *data, GError **error)
{
    const Timeline *timeline = data;
    const Table *table = timeline->table;
    g_autoptr(Rows) rows = read_newest(warehouse, timeline, error);
    if (rows == NULL)
        return NULL;
    Sample sample = {table, rows, place_of(table, table->layout->valid_from),
                     place_of(table, table->layout->valid_to), false};
    sample.has_twin = shows_twin(&sample);
    if (!sample.has_twin && !has_dbt_names(table))
        return g_strdup("");
    g_autofree char *sources = find_sources(&sample);
    return g_strconcat(":", sources, NULL);
}

bool dbt_inspect(Warehouse *warehouse, Timeline *timeline, GError **error)
{
    const Table *table = timeline->table;
    const Layout *layout = table->layout;
    if (!layout_has_loads(layout) || layout->loaded_at != NULL || timeline->rows == 0 ||
        !may_be_snapshot(table))
        return true;
    g_autofree char *settings = layout_describe(layout);
    g_autofree char *topic = g_strconcat("dbt's sources, by ", settings, NULL);
    g_autofree char *verdict =
        warehouse_conclude(warehouse, table, topic, judge_newest, timeline, error);
    if (verdict == NULL || *verdict == '\0')
        return verdict != NULL;
    const char *sources = verdict[1] != '\0' ? verdict + 1 : NULL;
    bool singly = timeline->recent == NULL && rows_come_singly(timeline);
    if (timeline->recent != NULL && !may_come_singly(warehouse, timeline, &singly, error))
        return false;
    if (sources != NULL)
        checks_add(timeline->checks, CHECK_BLOCKER, "source-time",
                   N_("In %s, %s is a copy of %s: it holds the source's time, so a late row "
                      "looks older than its load. Add a column with the run's time to the "
                      "snapshot (current_timestamp as loaded_at), and set loaded_at and key in "
                      "the table's rule."),
                   table->label, layout->valid_from->name, sources);
    else if (singly)
        checks_add(timeline->checks, CHECK_BLOCKER, "source-time",
                   N_("In %s, most rows have a %s of their own, while a dbt run gives all its rows "
                      "the same: it looks like the source's time. Accept this only if the snapshot "
                      "sets no updated_at."),
                   table->label, layout->valid_from->name);
    return true;
}

const Loader loader_dbt = {
    .name = "dbt",
    .recogniser = {.claim = claim_all, .adopts = may_be_snapshot, .inspect = dbt_inspect}};
