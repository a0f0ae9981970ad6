#include "cli/sample.h"

#include "base/i18n.h"
#include "sql/quote.h"

enum {
    APPLICATION_ID = 0x4c525744, /* "LRWD" */
    SEED = 1999,
    NIGHTS = 28,
    NIGHTS_WITH_RUNS = 6,
    FIRST_RUN = 101,
    CYCLES = 3,
    LOADS_DONE_HOUR = 3,
};

static const char templates[] =
#include "cli/sample.inc"
    ;
static const char *const template_files[] = {templates, NULL};
static const Dialect sample_sql = {.title = "The sample", .files = template_files};

/* How a load type merges: which rows it fetches, and the templates that then run. */
typedef struct {
    const char *type;
    const char *fetched;
    const char *steps;
    const char *error; /* as an SQL literal; NULL for a load that reports success */
} Merge;

static const Merge full = {"FULL", "all", "compare close_changed insert", NULL};
static const Merge image = {"IMAGE", "all", "compare close_changed close_missing insert", NULL};
static const Merge reload = {"RELOAD", "all", "close_all insert", NULL};
static const Merge overwrite = {"OVERWRITE", "all", "truncate insert", NULL};
static const Merge additional = {"ADDITIONAL", "newer", "insert move_watermark", NULL};
static const Merge delta = {"DELTA", "newer", "compare close_changed insert move_watermark", NULL};
static const Merge delta_image = {"DELTAIMAGE", "newer",
                                  "compare close_changed insert move_watermark", NULL};

/* The incidents. */
static const Merge duplicates = {"DELTA", "all", "insert move_watermark", NULL};
static const Merge empty_source = {"IMAGE", "none", "close_missing insert", NULL};
static const Merge cut_short = {"DELTA", "newer", "lose_later_pages compare close_changed insert",
                                "'The source closed the connection on page 3 of 5.'"};

typedef struct {
    const char *name;
    const Merge *merge;
    const Merge *last_night; /* NULL when nothing goes wrong */
    const char *delta;       /* as an SQL literal */
    bool has_surrogates;
    int first_rows;
    int new_rows; /* a day, roughly */
    int changes;  /* these two of every 1,000 rows, a day */
    int removes;
} Feed;

static const Feed feeds[] = {
    {"Customer", &delta, &duplicates, "'ModifiedDate'", true, 1200, 12, 25, 0},
    {"CustomerAddress", &delta, NULL, "'CreatedDate,ModifiedDate'", false, 1400, 14, 10, 0},
    {"Employee", &image, NULL, "NULL", true, 180, 2, 20, 6},
    {"ExchangeRate", &overwrite, NULL, "NULL", false, 10, 0, 1000, 0},
    {"Invoice", &delta_image, NULL, "'ModifiedDate'", false, 700, 40, 40, 0},
    {"Product", &image, &empty_source, "NULL", true, 400, 4, 20, 4},
    {"ProductPrice", &full, NULL, "NULL", false, 400, 4, 60, 0},
    {"SalesOrder", &delta, NULL, "'CreatedDate,ModifiedDate'", false, 600, 45, 40, 0},
    {"SalesOrderLine", &delta, &cut_short, "'ModifiedDate'", false, 1800, 135, 8, 0},
    {"Stock", &reload, NULL, "NULL", false, 150, 0, 600, 0},
    {"Supplier", &full, NULL, "NULL", true, 60, 2, 30, 0},
    {"WebEvent", &additional, NULL, "'EventTime'", false, 200, 160, 0, 0},
};

typedef struct {
    GString *script;
    GRand *random;
    GStringChunk *text; /* what the templates are filled with */
    int last_ids[G_N_ELEMENTS(feeds)];
    int night; /* from 0 */
    const char *day;
    int clock; /* seconds since midnight */
} Builder;

G_GNUC_PRINTF(2, 3) static const char *spell(const Builder *builder, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_string_chunk_insert(builder->text, text);
}

static int about(const Builder *builder, int usual)
{
    return g_rand_int_range(builder->random, usual - usual / 3, usual + usual / 3 + 1);
}

static const char *next_seed(const Builder *builder)
{
    return spell(builder, "%d", g_rand_int_range(builder->random, 1, 1000000));
}

/* Lets some seconds pass, and reads the clock to the seven digits of a datetime2. */
static const char *tick(Builder *builder, int seconds)
{
    builder->clock += seconds;
    return spell(builder, "%s %02d:%02d:%02d.%07d", builder->day, builder->clock / 3600,
                 builder->clock / 60 % 60, builder->clock % 60,
                 g_rand_int_range(builder->random, 0, 10000000));
}

static void create_table(const Builder *builder, const Feed *feed)
{
    g_autofree char *columns =
        sql_fill(&sample_sql, spell(builder, "%s.columns", feed->name), NULL);
    sql_append(builder->script, &sample_sql, "create", "name", feed->name, "columns", columns,
               "type", feed->merge->type, "delta", feed->delta, NULL);
}

static void change_source(const Builder *builder, const Feed *feed, int *last_id)
{
    const int added = builder->night == 0 ? feed->first_rows : about(builder, feed->new_rows);
    const char *template = added > 0 ? "revise_and_add" : "revise";
    sql_append(builder->script, &sample_sql, template, "name", feed->name, "day", builder->day,
               "seed", next_seed(builder), "changes", spell(builder, "%d", feed->changes),
               "removes", spell(builder, "%d", feed->removes), "first_id",
               spell(builder, "%d", *last_id + 1), "last_id",
               spell(builder, "%d", *last_id + added), NULL);
    *last_id += added;
}

static void run_load(Builder *builder, const Feed *feed)
{
    const bool goes_wrong = builder->night == NIGHTS - 1 && feed->last_night != NULL;
    const Merge *merge = goes_wrong ? feed->last_night : feed->merge;
    const char *started = tick(builder, 2);
    const char *stamp = tick(builder, 3);
    const char *finished = tick(builder, about(builder, 12 + feed->first_rows / 40));
    const char *pipeline = spell(builder, "%08x", g_rand_int(builder->random));
    g_autofree char *values = sql_fill(&sample_sql, spell(builder, "%s.values", feed->name), NULL);
    g_autofree char *fetched = sql_fill(&sample_sql, spell(builder, "fetched.%s", merge->fetched),
                                        "name", feed->name, NULL);
    g_auto(GStrv) steps = g_strsplit(
        spell(builder, "fetch %s %slog", merge->steps, feed->has_surrogates ? "add_keys " : ""),
        " ", -1);
    for (guint i = 0; steps[i] != NULL; i++)
        sql_append(builder->script, &sample_sql, steps[i], "name", feed->name, "type", merge->type,
                   "fetched", fetched, "values", values, "day", builder->day, "started", started,
                   "stamp", stamp, "finished", finished, "pipeline", pipeline, "error",
                   merge->error != NULL ? merge->error : "NULL", NULL);
}

/* Last night's job crashed before it could promote its rows. */
static void run_sales_job(const Builder *builder)
{
    const bool crashes = builder->night == NIGHTS - 1;
    const int rows = about(builder, crashes ? 50 : 120);
    sql_append(builder->script, &sample_sql, "insert_sales", "day", builder->day, "rows",
               spell(builder, "%d", rows), "seed", next_seed(builder), NULL);
    if (!crashes)
        sql_append(builder->script, &sample_sql, "promote_sales", NULL);
}

static void run_payment_cycles(const Builder *builder, int earlier_runs)
{
    static const char *const steps[] = {"receive_file", "load.fact.Payments",
                                        "load.fact.PaymentFees"};
    for (int cycle = 1; cycle <= CYCLES; cycle++) {
        const char *rows = spell(builder, "%d", about(builder, 30));
        const char *seed = next_seed(builder);
        for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
            sql_append(builder->script, &sample_sql, steps[i], "day", builder->day, "rows", rows,
                       "seed", seed, "load", spell(builder, "%d", earlier_runs * CYCLES + cycle),
                       "run", spell(builder, "%d", FIRST_RUN + earlier_runs), "cycle",
                       spell(builder, "%d", cycle), NULL);
    }
}

static void run_night(Builder *builder, GDateTime *last_night)
{
    g_autoptr(GDateTime) date = g_date_time_add_days(last_night, builder->night - (NIGHTS - 1));
    builder->day = spell(builder, "%04d-%02d-%02d", g_date_time_get_year(date),
                         g_date_time_get_month(date), g_date_time_get_day_of_month(date));
    builder->clock = 2 * 3600 + 10 * 60;
    for (size_t i = 0; i < G_N_ELEMENTS(feeds); i++) {
        change_source(builder, &feeds[i], &builder->last_ids[i]);
        run_load(builder, &feeds[i]);
    }
    run_sales_job(builder);
    if (builder->night >= NIGHTS - NIGHTS_WITH_RUNS)
        run_payment_cycles(builder, builder->night - (NIGHTS - NIGHTS_WITH_RUNS));
}

bool sample_build(Db *db, GError **error)
{
    g_autoptr(GString) script = g_string_new(NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    g_autoptr(GStringChunk) text = g_string_chunk_new(4096);
    Builder builder = {.script = script, .random = random, .text = text};

    sql_append(script, &sample_sql, "begin", "application_id",
               spell(&builder, "%d", APPLICATION_ID), NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(feeds); i++)
        create_table(&builder, &feeds[i]);
    sql_append(script, &sample_sql, "create_batches", NULL);

    /* No load may lie in the future. */
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autoptr(GDateTime) last_night = g_date_time_add_hours(now, -LOADS_DONE_HOUR);
    for (; builder.night < NIGHTS; builder.night++)
        run_night(&builder, last_night);
    sql_append(script, &sample_sql, "end", NULL);
    return db_execute(db, script->str, error);
}

bool sample_is_ours(Db *db)
{
    gint64 id = 0;
    return db_number(db, "PRAGMA application_id", &id, NULL) && id == APPLICATION_ID;
}

bool sample_load_cycle(Db *db, const char *table, const char *load, const char *run,
                       const char *cycle, gint64 *rows, GError **error)
{
    g_autofree char *template = g_strconcat("load.", table, NULL);
    if (!sql_has(&sample_sql, template) || !sql_is_number(load) || !sql_is_number(run) ||
        !sql_is_number(cycle))
        return error_set(error, ERROR_USAGE, _("The sample has no input file for that load of %s."),
                         table);
    g_autofree char *sql =
        sql_fill(&sample_sql, template, "load", load, "run", run, "cycle", cycle, NULL);
    return db_number(db, sql, rows, error);
}
