#include "base/text.h"
#include "bench/bench.h"

/* A version lives for 10 to 50 loads, so the rows that one load closes lie all over the table. */
enum { SHORTEST_LIFE = 10, LIVES = 41, FIRST_STAMP = 1577844000, MOST_VALUES = 1000 };

char *table_stamp(int load)
{
    return moment_format((Moment){.seconds = FIRST_STAMP + load * (gint64)600});
}

static void create_stamps(Fixture *fixture, Size size)
{
    g_autoptr(GPtrArray) values = text_list_new();
    fixture_sql(fixture, "CREATE TABLE stamps (n int PRIMARY KEY, began {time})");
    for (int load = 0; load < size.loads; load++) {
        g_autofree char *start = table_stamp(load);
        text_list_add(values, "(%d, '%s')", load, start);
        if (values->len == MOST_VALUES || load == size.loads - 1) {
            g_autofree char *list = text_join(values, ", ");
            fixture_sqlf(fixture, "INSERT INTO stamps VALUES %s", list);
            g_ptr_array_set_size(values, 0);
        }
    }
}

void table_create_numbers(Fixture *fixture, int count)
{
    fixture_sqlf(
        fixture,
        "CREATE TABLE digits (d int);"
        "INSERT INTO digits VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);"
        "CREATE TABLE numbers (k bigint PRIMARY KEY, life int);"
        "INSERT INTO numbers SELECT k, %d + k %% %d FROM (SELECT a.d + 10 * b.d + 100 * c.d + 1000 "
        "* e.d"
        " + 10000 * f.d + 100000 * g.d AS k FROM digits a, digits b, digits c, digits e,"
        " digits f, digits g) AS every WHERE k < %d",
        SHORTEST_LIFE, LIVES, count);
}

void table_create(Fixture *fixture, Size size)
{
    create_stamps(fixture, size);
    table_create_numbers(fixture, size.per_load);
    fixture_sqlf(
        fixture,
        "CREATE TABLE {ODS.Bench} (Bench_RowID %s PRIMARY KEY, Id bigint, Name {text},"
        " Modified {time}, ETL_Date {time}, ETL_EndDate {time}, IsCurrent int, KeyHash bigint,"
        " RowHash {text});"
        "CREATE TABLE {LoadManagement.UsedTables} (ActualTableName {text}, LoadType {text},"
        " DeltaColumn {text}, LatestRecord {text});"
        "INSERT INTO {LoadManagement.UsedTables} VALUES ('Bench', 'DELTA', 'Modified', NULL)",
        fixture_pick("INTEGER", "bigint", "bigint"));
    table_reload(fixture, size, 0);
    if (size.indexed)
        fixture_sql(fixture, "CREATE INDEX by_start ON {ODS.Bench} (ETL_Date);"
                             "CREATE INDEX by_end ON {ODS.Bench} (ETL_EndDate);"
                             "CREATE INDEX by_delta ON {ODS.Bench} (Modified)");
}

void table_reload(Fixture *fixture, Size size, int kept)
{
    g_autofree char *newest = table_stamp(size.loads - 1);
    g_autofree char *ends_in =
        g_strdup_printf("Bench_RowID / %1$d + %2$d + Bench_RowID %% %1$d %% %3$d", size.per_load,
                        SHORTEST_LIFE, LIVES);
    fixture_sqlf(
        fixture,
        "UPDATE {ODS.Bench} SET IsCurrent = 0, ETL_EndDate = (SELECT s.began FROM stamps AS s"
        " WHERE s.n = %3$s) WHERE IsCurrent = 1 AND %3$s < %5$d;"
        "INSERT INTO {ODS.Bench} SELECT s.n * CAST(%2$d AS bigint) + u.k, s.n %% u.life * %2$d + "
        "u.k,"
        " 'a customer with a name of some length', s.began, s.began,"
        " COALESCE(e.began, '2999-01-01 00:00:00'), CASE WHEN e.n IS NULL THEN 1 ELSE 0 END,"
        " (s.n %% u.life * %2$d + u.k) * 2654435761 %% 4294967311, "
        "'0123456789abcdef0123456789abcdef'"
        " FROM stamps AS s CROSS JOIN numbers AS u LEFT JOIN stamps AS e ON e.n = s.n + u.life"
        " WHERE s.n >= %1$d ORDER BY s.n, u.k;"
        "UPDATE {LoadManagement.UsedTables} SET LatestRecord = '%4$s'",
        kept, size.per_load, ends_in, newest, size.loads);
    if (fixture->engine == ENGINE_POSTGRESQL)
        fixture_sql(fixture, "VACUUM ANALYZE {ODS.Bench}");
}

char *table_checksum(Fixture *fixture)
{
    g_autofree char *sql = fixture_expand(
        fixture, "SELECT COUNT(*), SUM(Bench_RowID), SUM(IsCurrent * Bench_RowID),"
                 " SUM(CASE WHEN ETL_EndDate >= '2999-01-01' THEN Bench_RowID END),"
                 " (SELECT LatestRecord FROM {LoadManagement.UsedTables}) FROM {ODS.Bench}");
    g_autoptr(Rows) rows = db_query(fixture->db, sql, NULL);
    ck_assert_ptr_nonnull(rows);
    return text_join(rows->cells, " ");
}
