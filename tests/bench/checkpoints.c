/* Checkpoints against a nightly copy of the table, with 1% of the rows changed each night. */
#include "base/text.h"
#include "bench/bench.h"
#include "catalog/table.h"

enum { NIGHTS = 10, ROUNDS = 3, MOST_NUMBERS = 1000000 };

#define STOCK "mart.stock"
#define COLUMNS                                                                                    \
    "id %s PRIMARY KEY, depot int, name {text}, amount decimal(12, 2), modified {time}, hash "     \
    "{text}"

static void create_stock(Fixture *fixture, int rows)
{
    table_create_numbers(fixture, MIN(rows, MOST_NUMBERS));
    fixture_sqlf(fixture, "CREATE TABLE {mart.stock} (" COLUMNS ")",
                 fixture_pick("INTEGER", "bigint", "bigint"));
    for (int first = 0; first < rows; first += MOST_NUMBERS)
        fixture_sqlf(fixture,
                     "INSERT INTO {mart.stock} SELECT k + %d, k %% 41,"
                     " 'an article with a name of some length',"
                     " k %% 1000 + 0.25, '2020-01-01 02:00:00', '0123456789abcdef0123456789abcdef'"
                     " FROM numbers WHERE k + %d < %d ORDER BY k",
                     first, first, rows);
    fixture_sql(fixture, "DROP TABLE numbers");
}

/* Of the rows that a night touches, one in ten is deleted and one in ten is new. */
static void load_night(Fixture *fixture, int rows, int night)
{
    fixture_sqlf(
        fixture,
        "INSERT INTO {mart.stock} SELECT id + %1$d * %2$d, depot, name, amount, modified, hash"
        " FROM {mart.stock} WHERE id < %1$d AND id %% 1000 = 900 + %2$d;"
        "DELETE FROM {mart.stock} WHERE id %% 1000 = 800 + %2$d;"
        "UPDATE {mart.stock} SET amount = amount + 1, modified = '2020-02-%2$02d 02:00:00'"
        " WHERE id %% 100 = 20 + %2$d AND id %% 1000 < 800",
        rows, night);
    if (fixture->engine == ENGINE_POSTGRESQL)
        fixture_sql(fixture, "VACUUM ANALYZE");
}

static double copy_plainly(Fixture *fixture)
{
    fixture_sql(fixture, "DROP TABLE IF EXISTS {mart.copy}");
    return bench_sql(fixture, fixture->engine == ENGINE_SQLSERVER
                                  ? "SELECT * INTO {mart.copy} FROM {mart.stock}"
                                  : "CREATE TABLE {mart.copy} AS SELECT * FROM {mart.stock}");
}

static Usage run(Fixture *fixture, const char *command, const char *option, const char *value)
{
    return bench_program(
        fixture, (const char *[]){command, STOCK, "--execute", "--yes", option, value, NULL});
}

/* With its indexes. */
static double bytes_of(Fixture *fixture, const char *schema, const char *pattern)
{
    Warehouse *warehouse = fixture_warehouse(fixture);
    double bytes = 0;
    fixture_table(fixture, STOCK);
    FOR_EACH (const Table, table, warehouse->catalog->tables) {
        if (!g_str_equal(table->schema, schema) || !text_matches(pattern, table->name))
            continue;
        g_autoptr(Rows) rows = warehouse_ask_about(warehouse, table, "table_bytes", NULL);
        bytes += (double)rows_number(rows, 0, 0);
    }
    return bytes;
}

static char *checksum(Fixture *fixture)
{
    g_autofree char *sql = fixture_expand(
        fixture, "SELECT COUNT(*), SUM(id), SUM(amount), MAX(modified) FROM {mart.stock}");
    g_autoptr(Rows) rows = db_query(fixture->db, sql, NULL);
    ck_assert_ptr_nonnull(rows);
    return text_join(rows->cells, " ");
}

static int by_size(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

static double median_of(double *values, size_t count)
{
    qsort(values, count, sizeof *values, by_size);
    return values[count / 2];
}

static double time_rollbacks(Fixture *fixture, int rows, double *megabytes)
{
    double ratios[ROUNDS];
    g_autofree char *right = checksum(fixture);
    copy_plainly(fixture);
    for (int round = 0; round < ROUNDS; round++) {
        load_night(fixture, rows, NIGHTS + 1);
        const Usage usage = run(fixture, "rollback", "--last", "1");
        *megabytes = MAX(*megabytes, usage.megabytes);
        g_autofree char *result = checksum(fixture);
        ck_assert_str_eq(result, right);
        g_autofree char *refill = g_strconcat(
            "BEGIN TRANSACTION;",
            fixture->engine == ENGINE_SQLITE ? "DELETE FROM" : "TRUNCATE TABLE",
            " {mart.stock}; INSERT INTO {mart.stock} SELECT * FROM {mart.copy}; COMMIT TRANSACTION",
            NULL);
        ratios[round] = usage.seconds / bench_sql(fixture, refill);
    }
    return median_of(ratios, ROUNDS);
}

START_TEST(checkpoints_against_copies)
{
    const int rows = g_array_index(bench_rows, int, _i);
    g_autoptr(Fixture) fixture = fixture_new();
    create_stock(fixture, rows);
    const double copy = copy_plainly(fixture);
    const Usage first = run(fixture, "checkpoint", NULL, NULL);
    double ratios[NIGHTS];
    double megabytes = first.megabytes;
    for (int night = 1; night <= NIGHTS; night++) {
        load_night(fixture, rows, night);
        const Usage usage = run(fixture, "checkpoint", NULL, NULL);
        megabytes = MAX(megabytes, usage.megabytes);
        ratios[night - 1] = usage.seconds / copy_plainly(fixture);
    }
    const double space = bytes_of(fixture, "loadrewind", "*") / bytes_of(fixture, "mart", "stock");
    const double rollback = time_rollbacks(fixture, rows, &megabytes);
    bench_report(
        fixture,
        "checkpoints, %d rows: the first %.2fx a copy (%.2f s), a later one %.2fx; 11 states "
        "%.2fx the table; a rollback %.2fx a refill; %.0f MB",
        rows, first.seconds / copy, copy, median_of(ratios, NIGHTS), space, rollback, megabytes);
}
END_TEST

void checkpoints_add(Suite *suite)
{
    fixture_add(suite, checkpoints_against_copies, (int)bench_rows->len, ON_SQLITE | ON_POSTGRESQL);
}
