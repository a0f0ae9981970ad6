/* What ten times the rows, columns or tables cost: a rollback, its undo, and the undo of that. */
#include "bench/bench.h"
#include "journal/journal.h"

enum { ROUNDS = 3, GOAL = 12, TABLES_A_BATCH = 100 };
enum { ROLLBACK, UNDO, UNDO_OF_UNDO, STAGES };

#define FIRST_LOAD "'2024-03-01 02:00:00'"
#define SECOND_LOAD "'2024-03-02 02:00:00'"

/* Versioned tables, in which the second load replaces each row of the first. */
typedef struct {
    int tables;
    int rows; /* of each load */
    int columns;
    bool keyed;
} Extent;

static const struct {
    const char *name;
    Extent small;
    Extent large;
} growths[] = {
    {"10,000 to 100,000 rows, primary key", {1, 10000, 3, true}, {1, 100000, 3, true}},
    {"10,000 to 100,000 rows, no key", {1, 10000, 3, false}, {1, 100000, 3, false}},
    {"50 to 500 columns, primary key", {1, 2000, 50, true}, {1, 2000, 500, true}},
    {"50 to 500 columns, no key", {1, 2000, 50, false}, {1, 2000, 500, false}},
    {"100 to 1,000 tables", {100, 10, 3, true}, {1000, 10, 3, true}},
};

static void append_table(GString *sql, Extent extent, int table)
{
    g_string_append_printf(sql,
                           "CREATE TABLE {grow.t%d} (sk %s, id int, since {time}, until {time}",
                           table, extent.keyed ? "int PRIMARY KEY" : "int");
    for (int i = 0; i < extent.columns; i++)
        g_string_append_printf(sql, ", c%d %s", i, i % 2 == 0 ? "int" : "varchar(10)");
    g_string_append_printf(sql,
                           ");INSERT INTO {grow.t%d} SELECT l.n * %d + u.k, u.k, l.since, l.until",
                           table, extent.rows);
    for (int i = 0; i < extent.columns; i++)
        g_string_append(sql, i % 2 == 0 ? ", u.k + l.n" : ", 'text'");
    g_string_append(sql, " FROM two_loads AS l CROSS JOIN numbers AS u;");
}

static void create_tables(Fixture *fixture, Extent extent)
{
    table_create_numbers(fixture, extent.rows);
    fixture_sql(fixture, "CREATE TABLE two_loads (n int, since {time}, until {time});"
                         "INSERT INTO two_loads VALUES (0, " FIRST_LOAD ", " SECOND_LOAD "),"
                         " (1, " SECOND_LOAD ", NULL)");
    for (int first = 0; first < extent.tables; first += TABLES_A_BATCH) {
        g_autoptr(GString) sql = g_string_new("BEGIN TRANSACTION;");
        for (int i = first; i < first + TABLES_A_BATCH && i < extent.tables; i++)
            append_table(sql, extent, i);
        fixture_sqlf(fixture, "%s COMMIT TRANSACTION", sql->str);
    }
    if (fixture->engine == ENGINE_POSTGRESQL)
        fixture_sql(fixture, "ANALYZE");
    fixture_rules(fixture, "{ match = \"grow.*\"; valid_from = \"since\"; valid_to = \"until\";"
                           " key = \"id\"; }");
}

/* In the last table: the rows, the open ones, and a sum that differs between the two loads. */
static void expect_loads(Fixture *fixture, Extent extent, int loads)
{
    g_autofree char *sql = g_strdup_printf(
        "SELECT COUNT(*), COUNT(*) - COUNT(until), SUM(CASE WHEN until IS NULL THEN c0 - id END)"
        " FROM {grow.t%d}",
        extent.tables - 1);
    g_autofree char *expected =
        g_strdup_printf("%d|%d|%d", loads * extent.rows, extent.rows, (loads - 1) * extent.rows);
    fixture_expect_rows(fixture, sql, expected);
}

static char *newest_action(Fixture *fixture)
{
    fixture_close(fixture);
    const GPtrArray *actions = fixture_warehouse(fixture)->actions;
    return g_strdup(((const Action *)actions->pdata[0])->id);
}

/* Lowers each of `best`. Every round has a new database, as copies and dead rows would pile up. */
static void measure(Extent extent, double *best)
{
    g_autoptr(Fixture) fixture = fixture_new();
    create_tables(fixture, extent);
    for (int stage = ROLLBACK; stage < STAGES; stage++) {
        g_autofree char *action = stage != ROLLBACK ? newest_action(fixture) : NULL;
        const Usage usage = bench_program(
            fixture,
            stage == ROLLBACK
                ? (const char *[]){"rollback", "grow.*", "--last", "1", "--execute", "--yes", NULL}
                : (const char *[]){"undo", action, "--execute", "--yes", NULL});
        best[stage] = MIN(best[stage], usage.seconds);
        expect_loads(fixture, extent, stage == UNDO ? 2 : 1);
    }
}

START_TEST(ten_times_as_much)
{
    static const char *const stages[STAGES] = {"rollback", "undo", "undo of undo"};
    double small[STAGES] = {G_MAXDOUBLE, G_MAXDOUBLE, G_MAXDOUBLE};
    double large[STAGES] = {G_MAXDOUBLE, G_MAXDOUBLE, G_MAXDOUBLE};
    for (int round = 0; round < ROUNDS; round++) {
        measure(growths[_i].small, small);
        measure(growths[_i].large, large);
    }
    g_autoptr(Fixture) fixture = fixture_new();
    for (int stage = ROLLBACK; stage < STAGES; stage++) {
        const double ratio = large[stage] / small[stage];
        bench_report(fixture, "%-36s %-13s %6.2f s, %6.2f s (%.1fx)%s", growths[_i].name,
                     stages[stage], small[stage], large[stage], ratio,
                     ratio > GOAL ? "  over the goal" : "");
    }
}
END_TEST

void growth_add(Suite *suite)
{
    fixture_add(suite, ten_times_as_much, G_N_ELEMENTS(growths), ON_ALL);
}
