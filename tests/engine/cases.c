/*
 * Tables that dbt and dlt really wrote, if a folder of them is at hand. Each case has about.txt,
 * final.sql (the database after six loads), and after-N.csv or after-N.TABLE.csv for each load.
 */
#include "base/text.h"
#include "engine/sample.h"
#include "engine/suites.h"

enum { LOADS = 6 };

typedef struct {
    const char *name;
    const char *blocker;  /* or NULL */
    bool exact;           /* once any blocker is accepted */
    const char *settings; /* for its rule, or NULL */
    const char *warning;  /* or NULL */
} Case;

static const Case postgresql_cases[] = {
    {"dbt-check", .exact = true},
    {"dbt-check-invalidate", .exact = true},
    {"dbt-check-new-column", .exact = true},
    {"dbt-check-new-record", .exact = true},
    {"dbt-check-renamed", .exact = true,
     .settings = "valid_from = \"start_ts\"; valid_to = \"end_ts\";"},
    {"dbt-check-sentinel", .exact = true},
    {"dbt-check-sentinel-mixed", .exact = true, .warning = "mixed-markers"},
    {"dbt-check-timezone", .exact = true},
    {"dbt-check-updated-at", .blocker = "source-time"},
    {"dbt-timestamp", .blocker = "source-time"},
    {"dbt-timestamp-invalidate", .blocker = "source-time"},
    {"dbt-timestamp-late", .blocker = "source-time"},
    {"dbt-timestamp-new-record", .blocker = "source-time"},
    {"dbt-timestamp-loaded-at", .blocker = "source-time"},
    {"dbt-timestamp-loaded-at", .exact = true,
     .settings = "loaded_at = \"loaded_at\"; key = [\"customer_id\"];"},
    {"dlt-pg-append", .blocker = "loader-state", .exact = true},
    {"dlt-pg-append-shared", .blocker = "loader-state", .exact = true},
    {"dlt-pg-merge", .blocker = "not-history"},
    {"dlt-pg-scd2", .exact = true},
    {"dlt-pg-scd2-boundary", .blocker = "source-time"},
    {"dlt-pg-scd2-incremental", .blocker = "loader-state", .exact = true},
    {"dlt-pg-scd2-nested", .exact = true},
    {"dlt-pg-scd2-row-version", .exact = true, .warning = "orphans"},
    {"dlt-pg-scd2-sentinel", .exact = true},
};

static const Case sqlite_cases[] = {
    {"dlt-sqlite-append", .blocker = "loader-state", .exact = true},
    {"dlt-sqlite-scd2", .exact = true},
    {"dlt-sqlite-scd2-nested", .exact = true},
    {"dlt-sqlite-scd2-sentinel", .exact = true},
};

static const char *cases_folder(void)
{
    return g_getenv("LOADREWIND_TEST_CASES");
}

static char *read_file(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *text = NULL;
    ck_assert_msg(g_file_get_contents(path, &text, NULL, NULL), "cannot read %s", path);
    return text;
}

/* Appends one field as a dump shows it, and moves past it. */
static void take_field(const char **at, GString *line)
{
    if (**at != '"') {
        const size_t length = strcspn(*at, ",\n");
        g_string_append_len(line, length > 0 ? *at : "NULL", length > 0 ? (gssize)length : -1);
        *at += length;
        return;
    }
    for ((*at)++; **at != '\0' && (**at != '"' || *++(*at) == '"'); (*at)++)
        g_string_append_c(line, **at);
}

/* A column that a later load added stays after a rollback, all NULL. */
static char *dump_of_csv(const char *csv, guint columns)
{
    g_autoptr(GPtrArray) lines = text_list_new();
    for (const char *at = strchr(csv, '\n') + 1; *at != '\0'; at += *at == '\n') {
        GString *line = g_string_new(NULL);
        for (guint i = 0; i < columns; i++) {
            g_string_append(line, i > 0 ? "|" : "");
            at += i > 0 && *at == ',';
            take_field(&at, line);
        }
        g_ptr_array_add(lines, g_string_free(line, FALSE));
    }
    return fixture_sorted(lines);
}

static char *with_one_marker(const char *dump)
{
    g_auto(GStrv) parts = g_strsplit(dump, "9999-12-31 00:00:00", -1);
    return g_strjoinv("NULL", parts);
}

static void expect_file(Fixture *fixture, const Case *about, const char *folder, const char *file,
                        const char *table)
{
    g_autofree char *csv = read_file(folder, file);
    g_autofree char *expected = dump_of_csv(csv, fixture_table(fixture, table)->columns->len);
    g_autofree char *actual = fixture_dump(fixture, table);
    g_autofree char *what = g_build_filename(about->name, file, NULL);
    if (g_strcmp0(about->warning, "mixed-markers") == 0) {
        text_take(&expected, with_one_marker(expected));
        text_take(&actual, with_one_marker(actual));
    }
    fixture_expect_same(what, actual, expected);
}

/* The table's children are as after the load. Any other table of the case is left as it was. */
static void expect_load(Fixture *fixture, const Case *about, const char *folder, const char *table,
                        int load)
{
    g_autofree char *main_file = g_strdup_printf("after-%d.csv", load);
    expect_file(fixture, about, folder, main_file, table);
    const char *name = strchr(table, '.') != NULL ? strchr(table, '.') + 1 : table;
    const bool has_orphans = g_strcmp0(about->warning, "orphans") == 0;
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    for (const char *file = g_dir_read_name(files); file != NULL; file = g_dir_read_name(files)) {
        g_auto(GStrv) parts = g_strsplit(file, ".", -1);
        if (g_strv_length(parts) != 3 || !g_str_equal(parts[0], "after-1") ||
            (has_orphans && load < LOADS))
            continue;
        g_autofree char *other = g_strdup_printf("%.*s%s", (int)(name - table), table, parts[1]);
        g_autofree char *wanted = g_strdup_printf(
            "after-%d.%s.csv", g_str_has_prefix(parts[1], name) ? load : LOADS, parts[1]);
        expect_file(fixture, about, folder, wanted, other);
    }
}

static char *find(const char *text, const char *pattern)
{
    g_auto(GStrv) parts = g_regex_split_simple(pattern, text, G_REGEX_MULTILINE, 0);
    ck_assert_msg(g_strv_length(parts) > 1, "about.txt has no %s", pattern);
    return g_strdup(parts[1]);
}

/* A user names a load by the time at which its run ended; under a shifting zone, by its stamp. */
static char *time_of_load(const Case *about, const char *text, int load)
{
    const bool by_stamp = g_str_has_suffix(about->name, "timezone");
    g_autofree char *pattern =
        g_strdup_printf("^  %d .*%s=(\\S+ \\S+)", load, by_stamp ? "stamp" : "T");
    return find(text, pattern);
}

static void check_load(Fixture *fixture, const Case *about, const char *folder, const char *text,
                       int load)
{
    g_autofree char *table = find(text, "^Table: (.*)$");
    g_autofree char *time = time_of_load(about, text, load);
    if (about->blocker != NULL)
        fixture_expect_blocked(fixture, ROLLBACK_OF(table, .to = time), about->blocker, "");
    if (!about->exact)
        return;
    g_autoptr(Plan) plan =
        fixture_plan(fixture, ROLLBACK_OF(table, .to = time, .accept = LIST(about->blocker)));
    if (about->warning != NULL)
        expect_warning(plan->checks, about->warning, "");
    fixture_apply(fixture, plan);
    expect_load(fixture, about, folder, table, load);
    fixture_do(fixture, UNDO);
    expect_load(fixture, about, folder, table, LOADS);
}

static void expect_no_work_tables(Fixture *fixture)
{
    const GPtrArray *listed = fixture_warehouse(fixture)->catalog->listed;
    for (guint i = 0; i < listed->len; i++) {
        const char *label = ((const Table *)listed->pdata[i])->label;
        ck_assert_msg(strstr(label, "_staging") == NULL && strstr(label, "_dlt_") == NULL,
                      "%s is listed", label);
    }
}

START_TEST(a_real_loaders_table_gives_the_known_answer)
{
    g_autoptr(Fixture) fixture = fixture_new();
    const Case *about =
        fixture->engine == ENGINE_SQLITE ? &sqlite_cases[_i] : &postgresql_cases[_i];
    g_autofree char *folder = g_build_filename(cases_folder(), about->name, NULL);
    g_autofree char *text = read_file(folder, "about.txt");
    g_autofree char *sql = read_file(folder, "final.sql");
    expect_rows(fixture->db, sql, "");
    if (about->settings != NULL) {
        g_autofree char *rule = g_strdup_printf("{ match = \"*\"; %s }", about->settings);
        fixture_rules(fixture, rule);
    }
    expect_no_work_tables(fixture);
    for (int load = 1; load < LOADS; load++)
        check_load(fixture, about, folder, text, load);
}
END_TEST

void cases_add(Suite *suite)
{
    if (cases_folder() == NULL) {
        runner_skip(G_N_ELEMENTS(postgresql_cases) + G_N_ELEMENTS(sqlite_cases),
                    "LOADREWIND_TEST_CASES names no folder of real loaders' tables");
        return;
    }
    fixture_add(suite, a_real_loaders_table_gives_the_known_answer, G_N_ELEMENTS(postgresql_cases),
                ON_POSTGRESQL);
    fixture_add(suite, a_real_loaders_table_gives_the_known_answer, G_N_ELEMENTS(sqlite_cases),
                ON_SQLITE);
}
