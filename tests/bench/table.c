#include "base/text.h"
#include "bench/bench.h"

enum { FIRST_STAMP = 1577844000, MOST_VALUES = 1000, MOST_NIGHTS = 2000 };

int table_loads(Size size)
{
    return 1 + (size.rows - size.rows / size.versions) / size.per_load;
}

char *table_stamp(Size size, int load)
{
    const gint64 step = table_loads(size) > MOST_NIGHTS ? 600 : 86400;
    return moment_format((Moment){.seconds = FIRST_STAMP + load * step});
}

static void create_stamps(Fixture *fixture, Size size)
{
    g_autoptr(GPtrArray) values = text_list_new();
    fixture_sql(fixture, "CREATE TABLE stamps (n int PRIMARY KEY, began {time})");
    for (int load = 0; load < table_loads(size); load++) {
        g_autofree char *start = table_stamp(size, load);
        text_list_add(values, "(%d, '%s')", load, start);
        if (values->len == MOST_VALUES || load == table_loads(size) - 1) {
            g_autofree char *list = text_join(values, ", ");
            fixture_sqlf(fixture, "INSERT INTO stamps VALUES %s", list);
            g_ptr_array_set_size(values, 0);
        }
    }
}

void table_create_numbers(Fixture *fixture, int count)
{
    fixture_sqlf(fixture,
                 "CREATE TABLE digits (d int);"
                 "INSERT INTO digits VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);"
                 "CREATE TABLE numbers (k bigint PRIMARY KEY);"
                 "INSERT INTO numbers SELECT k FROM (SELECT a.d + 10 * b.d + 100 * c.d + 1000 * e.d"
                 " + 10000 * f.d + 100000 * g.d AS k FROM digits a, digits b, digits c, digits e,"
                 " digits f, digits g) AS every WHERE k < %d",
                 count);
}

/* Where a key's nth version lies in the table. A prime of its own shuffles each round of keys. */
static char *place_of(int keys, int nth)
{
    static const int primes[] = {7919, 104729, 15485863, 32452843, 611953};
    return g_strdup_printf("(%d + v.id * %d %% %d)", nth * keys,
                           nth > 0 ? primes[nth % (int)G_N_ELEMENTS(primes)] : 1, keys);
}

static void add_versions(Fixture *fixture, Size size, int nth)
{
    const int keys = size.rows / size.versions;
    g_autofree char *place = place_of(keys, nth);
    g_autofree char *next = place_of(keys, nth + 1);
    fixture_sqlf(
        fixture,
        "INSERT INTO {dim.bench} SELECT %1$s + 1, v.id,"
        " 'a customer with a name of some length', %1$s * 31 %% 1000, s.began,"
        " COALESCE(e.began, '9999-12-31 00:00:00'), CASE WHEN e.n IS NULL THEN 1 ELSE 0 END"
        " FROM (SELECT p.n * %3$d + u.k AS id FROM stamps AS p CROSS JOIN numbers AS u"
        " WHERE p.n < %4$d / %3$d) AS v"
        " JOIN stamps AS s ON s.n = %5$d * (1 + (%1$s - %4$d) / %3$d)"
        " LEFT JOIN stamps AS e ON e.n = 1 + (%2$s - %4$d) / %3$d ORDER BY 1",
        place, next, size.per_load, keys, nth > 0);
}

/* As the server's own upkeep would have by the morning. */
static void analyse(Fixture *fixture)
{
    /* Babelfish takes no such statement, and is left to its autovacuum. */
    if (fixture->engine != ENGINE_SQLITE && !fixture->babelfish)
        fixture_sql(fixture, fixture_pick(NULL, "VACUUM ANALYZE {dim.bench}",
                                          "UPDATE STATISTICS {dim.bench}"));
}

void table_create(Fixture *fixture, Size size)
{
    create_stamps(fixture, size);
    table_create_numbers(fixture, size.per_load);
    fixture_sqlf(fixture,
                 "CREATE TABLE {dim.bench} (sk %s PRIMARY KEY, id bigint, name {text}, amount int,"
                 " valid_from {time}, valid_to {time}, is_current int)",
                 fixture_pick("INTEGER", "bigint", "bigint"));
    for (int nth = 0; nth < size.versions; nth++)
        add_versions(fixture, size, nth);
    if (size.indexed)
        fixture_sql(fixture, "CREATE INDEX by_start ON {dim.bench} (valid_from);"
                             "CREATE INDEX by_end ON {dim.bench} (valid_to);"
                             "CREATE INDEX by_key ON {dim.bench} (id)");
    analyse(fixture);
    fixture_rules(fixture, "{ match = \"dim.bench\"; valid_from = \"valid_from\"; key = [\"id\"];"
                           " valid_to = \"valid_to\"; current = \"is_current\"; }");
}

void table_note_loads(Fixture *fixture, const char *kept)
{
    fixture_sqlf(fixture,
                 "CREATE TABLE noted (n bigint, id bigint, name {text}, amount int, began {time},"
                 " ended {time}, flag int);"
                 "INSERT INTO noted SELECT * FROM {dim.bench}"
                 " WHERE valid_from > '%1$s' OR (valid_to > '%1$s' AND is_current = 0) ORDER BY sk",
                 kept);
}

void table_reload(Fixture *fixture, bool afresh)
{
    if (afresh)
        fixture_sql(fixture, "TRUNCATE TABLE {dim.bench}");
    fixture_sql(fixture,
                "UPDATE {dim.bench} SET is_current = 0, valid_to = ended FROM noted WHERE sk = n;"
                "INSERT INTO {dim.bench} SELECT * FROM noted"
                " WHERE n > (SELECT COALESCE(MAX(sk), 0) FROM {dim.bench}) ORDER BY n");
    analyse(fixture);
}

char *table_checksum(Fixture *fixture)
{
    g_autofree char *sql =
        fixture_expand(fixture, "SELECT COUNT(*), SUM(sk), SUM(is_current * sk),"
                                " SUM(CASE WHEN valid_to >= '9999-01-01' THEN sk END)"
                                " FROM {dim.bench}");
    g_autoptr(Rows) rows = db_query(fixture->db, sql, NULL);
    ck_assert_ptr_nonnull(rows);
    return text_join(rows->cells, " ");
}
