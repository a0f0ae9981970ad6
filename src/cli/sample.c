#include "cli/sample.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "base/i18n.h"
#include "cli/sample_stock.h"
#include "cli/signals.h"
#include "db/open.h"
#include "sql/quote.h"

enum {
    APPLICATION_ID = 0x4c525744, /* "LRWD" */
    SEED = 1999,
    NIGHTS = 28,
    NIGHTS_WITH_RUNS = 6,
    FIRST_RUN = 101,
    CYCLES = 3,
    LOADS_DONE_HOUR = 3,
    NIGHTS_AWAY = 2,
    CRAWL_SECONDS = 41 * 60,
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
static const Merge nothing_new = {"DELTA", "none", "insert", NULL};
static const Merge hangs = {"DELTA", "none", "hang", NULL};
static const Merge crawls = {"DELTA", "newer", "compare close_changed insert move_watermark", NULL};
static const Merge stays_away = {0};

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

/* A job of their own loads these, into the schema FIN. */
static const Feed finance_feeds[] = {
    {"BankStatement", &delta, &nothing_new, "'ModifiedDate'", false, 100, 24, 0, 0},
    {"Budget", &delta, &stays_away, "'ModifiedDate'", false, 60, 12, 10, 0},
    {"Ledger", &delta, &crawls, "'ModifiedDate'", false, 150, 30, 5, 0},
    {"Payroll", &delta, &hangs, "'ModifiedDate'", false, 40, 9, 20, 0},
};

typedef struct {
    GString *script;
    bool finance;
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

static const char *table_of(const Builder *builder, const Feed *feed)
{
    return spell(builder, "%s.%s", builder->finance ? "FIN" : "ODS", feed->name);
}

static char *part_of(const Builder *builder, const Feed *feed, const char *part)
{
    return sql_fill(&sample_sql,
                    spell(builder, "%s.%s", builder->finance ? "finance" : feed->name, part), NULL);
}

static void create_table(const Builder *builder, const Feed *feed)
{
    g_autofree char *columns = part_of(builder, feed, "columns");
    sql_append(builder->script, &sample_sql, "create", "name", feed->name, "table",
               table_of(builder, feed), "columns", columns, "type", feed->merge->type, "delta",
               feed->delta, NULL);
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
    const int bad_nights = feed->last_night == &stays_away ? NIGHTS_AWAY : 1;
    const bool goes_wrong = builder->night >= NIGHTS - bad_nights && feed->last_night != NULL;
    const Merge *merge = goes_wrong ? feed->last_night : feed->merge;
    if (merge == &stays_away)
        return;
    const char *started = tick(builder, 2);
    const char *stamp = tick(builder, 3);
    const char *finished = tick(
        builder, merge == &crawls ? CRAWL_SECONDS : about(builder, 12 + feed->first_rows / 40));
    const char *pipeline = spell(builder, "%08x", g_rand_int(builder->random));
    g_autofree char *values = part_of(builder, feed, "values");
    g_autofree char *fetched = sql_fill(&sample_sql, spell(builder, "fetched.%s", merge->fetched),
                                        "name", feed->name, NULL);
    g_auto(GStrv) steps =
        g_strsplit(spell(builder, "fetch %s%s%s", merge->steps,
                         feed->has_surrogates ? " add_keys" : "", merge == &hangs ? "" : " log"),
                   " ", -1);
    for (guint i = 0; steps[i] != NULL; i++)
        sql_append(builder->script, &sample_sql, steps[i], "name", feed->name, "table",
                   table_of(builder, feed), "job", builder->finance ? "finance" : "nightly", "type",
                   merge->type, "fetched", fetched, "values", values, "day", builder->day,
                   "started", started, "stamp", stamp, "finished", finished, "pipeline", pipeline,
                   "error", merge->error != NULL ? merge->error : "NULL", NULL);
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
    builder->clock = builder->finance ? 3600 : 2 * 3600 + 10 * 60;
    const Feed *loaded = builder->finance ? finance_feeds : feeds;
    const size_t count = builder->finance ? G_N_ELEMENTS(finance_feeds) : G_N_ELEMENTS(feeds);
    for (size_t i = 0; i < count; i++) {
        change_source(builder, &loaded[i], &builder->last_ids[i]);
        run_load(builder, &loaded[i]);
    }
    if (builder->finance)
        return;
    run_sales_job(builder);
    if (builder->night >= NIGHTS - NIGHTS_WITH_RUNS)
        run_payment_cycles(builder, builder->night - (NIGHTS - NIGHTS_WITH_RUNS));
}

static bool sample_build(Db *db, GError **error)
{
    g_autoptr(GString) script = g_string_new(NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    g_autoptr(GStringChunk) text = g_string_chunk_new(4096);
    g_autoptr(GRand) finance_random = g_rand_new_with_seed(SEED);
    Builder builder = {.script = script, .random = random, .text = text};
    Builder finance = {.script = script, .finance = true, .random = finance_random, .text = text};

    sql_append(script, &sample_sql, "begin", "application_id",
               spell(&builder, "%d", APPLICATION_ID), NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(feeds); i++)
        create_table(&builder, &feeds[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(finance_feeds); i++)
        create_table(&finance, &finance_feeds[i]);
    sql_append(script, &sample_sql, "create_batches", NULL);

    /* No load may lie in the future. */
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autoptr(GDateTime) last_night = g_date_time_add_hours(now, -LOADS_DONE_HOUR);
    for (; builder.night < NIGHTS; builder.night++, finance.night++) {
        run_night(&finance, last_night);
        run_night(&builder, last_night);
    }
    sql_append(script, &sample_sql, "star", "day", builder.day, "rows", "60", NULL);
    sql_append(script, &sample_sql, "end", NULL);
    return db_execute(db, script->str, error);
}

static bool sample_is_ours(Db *db)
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

#define CONFIG_HEADING "# Written by loadrewind demo.\n"

enum { LOCK_TIMEOUT_MS = 10000 };

/* A dangling link counts: writing through it would create a file elsewhere. */
static bool is_taken(const char *path)
{
    GStatBuf status;
    return g_lstat(path, &status) == 0;
}

static bool refuse_taken(const char *path, GError **error)
{
    return error_set(error, ERROR_USAGE,
                     _("%s exists, and the demo did not make it. It was left alone: name another "
                       "file."),
                     path);
}

static bool fail_to_create(const char *path, GError **error)
{
    return error_set(error, ERROR_FAILED, _("Cannot create %s: %s."), path, g_strerror(errno));
}

static Db *open_file(const char *path, bool read_only, GError **error)
{
    const Address address = {.engine = ENGINE_SQLITE, .location = (char *)path};
    const DbOptions options = {.address = &address,
                               .read_only = read_only,
                               .lock_timeout_ms = LOCK_TIMEOUT_MS,
                               .cancel = signals_cancel_flag()};
    return db_open(&options, error);
}

Db *sample_files_open(const char *path, bool read_only, GError **error)
{
    g_autoptr(GError) problem = NULL;
    g_autoptr(Db) db = open_file(path, read_only, &problem);
    if (db != NULL && sample_is_ours(db))
        return g_steal_pointer(&db);
    if (db != NULL || (error_code(problem) == ERROR_CONNECTION && is_taken(path)))
        refuse_taken(path, error);
    else
        g_propagate_error(error, g_steal_pointer(&problem));
    return NULL;
}

static bool fill(const char *path, GError **error)
{
    g_autoptr(Db) db = open_file(path, false, error);
    return db != NULL && sample_build(db, error) && sample_stock_add(path, error);
}

/* link() refuses a name that was taken meanwhile. Some file systems have only rename(). */
static bool publish(const char *draft, const char *path, GError **error)
{
    return link(draft, path) == 0 || (!is_taken(path) && g_rename(draft, path) == 0) ||
           fail_to_create(path, error);
}

/* Under another name until it is whole, so that an interrupted demo leaves nothing to trip on. */
static bool create_database(const char *path, GError **error)
{
    g_autofree char *draft = g_strconcat(path, ".XXXXXX", NULL);
    const int descriptor = g_mkstemp_full(draft, O_RDWR, 0666);
    if (descriptor < 0)
        return fail_to_create(path, error);
    close(descriptor);
    const bool created = fill(draft, error) && publish(draft, path, error);
    g_unlink(draft);
    return created;
}

/* The bare name where it finds this very program: that survives an upgrade. */
static char *own_program(void)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *found = g_find_program_in_path(PACKAGE_NAME);
    return g_strdup(self == NULL || g_strcmp0(self, found) == 0 ? PACKAGE_NAME : self);
}

/* libconfig reads \" and \\, and any other byte as it stands. */
static char *escape(const char *text)
{
    GString *out = g_string_new(text);
    g_string_replace(out, "\\", "\\\\", 0);
    g_string_replace(out, "\"", "\\\"", 0);
    return g_string_free(out, FALSE);
}

static char *config_text(const char *path)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *program = own_program();
    g_autofree char *quoted_path = escape(absolute);
    g_autofree char *quoted_program = escape(program);
    return g_strdup_printf(
        CONFIG_HEADING
        "profiles = { demo = { url = \"%s\"; }; };\n"
        "\n"
        "# The ODS tables are recognised by their columns. Batch tables need a rule.\n"
        "tables = (\n"
        "  { match = \"fact.Sales\"; load = \"id_job\"; pending = \"0\"; },\n"
        "  { match = \"fact.Payment*\"; load = \"LoadID\"; run = \"RunID\"; "
        "cycle = \"Cycle\";\n"
        "    reload = [\"%s\", \"demo\", \"--reload\", \"%s\"]; },\n"
        "  { match = \"star.dim_shop\"; valid_from = \"known_since\"; valid_to = \"known_until\";\n"
        "    key = \"shop_id\"; },\n"
        "  { match = \"star.dim_article\"; valid_from = \"known_since\"; valid_to = "
        "\"known_until\";\n"
        "    key = \"article_id\"; run = \"run_id\"; },\n"
        "  { match = \"star.fact_receipt\"; load = \"run_id\"; }\n"
        ");\n"
        "\n"
        "# The star has a run log of its own, and no foreign keys.\n"
        "runs = { table = \"star.run_log\"; id = \"run_id\"; target = \"table_name\";\n"
        "  started = \"started_at\"; finished = \"finished_at\";\n"
        "  status = \"status\"; succeeded = [\"OK\"]; rolled_back = \"ROLLED BACK\"; };\n"
        "relations = (\n"
        "  { table = \"star.fact_*\"; column = \"shop_key\";\n"
        "    parent = \"star.dim_shop\"; parent_column = \"shop_key\"; },\n"
        "  { table = \"star.fact_*\"; column = \"article_key\";\n"
        "    parent = \"star.dim_article\"; parent_column = \"article_key\"; }\n"
        ");\n",
        quoted_path, quoted_program, quoted_path);
}

static bool check_config(const char *config, GError **error)
{
    g_autofree char *text = NULL;
    return !is_taken(config) ||
           (g_file_get_contents(config, &text, NULL, NULL) &&
            g_str_has_prefix(text, CONFIG_HEADING)) ||
           refuse_taken(config, error);
}

bool sample_files_ensure(const char *path, const char *config, bool *created, GError **error)
{
    *created = !is_taken(path);
    if (!check_config(config, error) || (*created && !create_database(path, error)))
        return false;
    g_autoptr(Db) db = sample_files_open(path, true, error);
    g_autofree char *text = config_text(path);
    return db != NULL && (is_taken(config) || g_file_set_contents(config, text, -1, error));
}
