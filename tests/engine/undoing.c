/* What undo puts back, when it refuses, and purge. */
#include "engine/sample.h"
#include "engine/suites.h"

#define KEYLESS_RULE "{ match = \"dim.*\"; valid_from = \"born\"; valid_to = \"died\"; }"

enum { LONG_TEXT_BYTES = 70000 };

static void create_rich_table(Fixture *fixture, bool keyed)
{
    fixture_sqlf(fixture,
                 "CREATE TABLE {dim.rich} (%s code int, twice %s, bytes {binary}, document %s, "
                 "essay {long}, ratio float, amount decimal(18, 4), born {time}, died {time})",
                 keyed ? "id {identity}," : "",
                 fixture_pick("int GENERATED ALWAYS AS (code * 2) VIRTUAL",
                              "int GENERATED ALWAYS AS (code * 2) STORED", "AS code * 2"),
                 fixture_pick("JSON", "json", "{long}"));
}

static void add_rich_row(Fixture *fixture, const char *born, const char *died, char last)
{
    g_autofree char *essay = g_strnfill(LONG_TEXT_BYTES, 'x');
    fixture_sqlf(fixture,
                 "INSERT INTO {dim.rich} (code, bytes, document, essay, ratio, amount, born, died) "
                 "VALUES (1, {x:00ff0027}, '{\"b\": [1,  2], \"a\": null}', {N}'顧%s%c', "
                 "0.30000000000000004, 1234567890.1234, '%s', %s)",
                 essay, last, born, died);
}

START_TEST(every_kind_of_column_comes_back)
{
    g_autoptr(Fixture) fixture = fixture_new();
    create_rich_table(fixture, _i == 0);
    /* The first two differ only in their last byte, and once the first is reopened, in no other. */
    add_rich_row(fixture, LOAD_1, "'" LOAD_2 "'", 'a');
    add_rich_row(fixture, LOAD_1, "NULL", 'b');
    add_rich_row(fixture, LOAD_2, "NULL", 'c');
    fixture_rules(fixture, KEYLESS_RULE);
    g_autofree char *before = fixture_dump(fixture, "dim.rich");
    fixture_do(fixture, ROLLBACK_OF("dim.rich", .last = 1));
    fixture_expect_rows(fixture, "SELECT twice FROM {dim.rich} WHERE died IS NULL", "2\n2");
    fixture_do(fixture, UNDO);
    fixture_expect_table(fixture, "dim.rich", before);
    expect_round_trip(fixture, RESET_OF("dim.rich"), "dim.rich", "");
}
END_TEST

START_TEST(a_rowversion_is_left_to_the_server)
{
    g_autoptr(Fixture) fixture = sample_new();
    fixture_sql(fixture, "ALTER TABLE {dim.customer} ADD stamp rowversion");
    fixture_do(fixture, ROLLBACK(.last = 2));
    fixture_do(fixture, UNDO);
    fixture_sql(fixture, "ALTER TABLE {dim.customer} DROP COLUMN stamp");
    fixture_expect_table(fixture, CUSTOMER, sample_after_3);
}
END_TEST

START_TEST(duplicates_come_back_in_their_numbers)
{
    static const char *const rows[][2] = {
        {"'a'", "'" LOAD_2 "'"}, {"'a'", "'" LOAD_2 "'"},  {"'a'", "'" LOAD_3 "'"}, {"'a'", "NULL"},
        {"'A'", "NULL"},         {"'a '", "NULL"},         {"'B'", "'" LOAD_2 "'"}, {"'b'", "NULL"},
        {"''", "NULL"},          {"NULL", "'" LOAD_2 "'"}, {"'NULL'", "NULL"}};
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_sqlf(fixture, "CREATE TABLE {dim.twins} (name {text} %s, born {time}, died {time})",
                 fixture_pick("COLLATE NOCASE", "", ""));
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        fixture_sqlf(fixture, "INSERT INTO {dim.twins} VALUES (%s, '" LOAD_1 "', %s)", rows[i][0],
                     rows[i][1]);
    fixture_rules(fixture, KEYLESS_RULE);
    g_autofree char *before = fixture_dump(fixture, "dim.twins");
    fixture_do(fixture, ROLLBACK_OF("dim.twins", .last = 2));
    ck_assert_int_eq(fixture_number(fixture, "SELECT COUNT(*) FROM {dim.twins} WHERE died IS NULL"),
                     G_N_ELEMENTS(rows));
    if (fixture->engine != ENGINE_SQLSERVER)
        fixture_sql(fixture, "VACUUM");
    fixture_do(fixture, UNDO);
    fixture_expect_table(fixture, "dim.twins", before);
}
END_TEST

START_TEST(undo_refuses_what_has_changed_since)
{
    static const char *const changes[][2] = {
        {"UPDATE {dim.customer} SET name = 'BO' WHERE id = 2",
         "UPDATE {dim.customer} SET name = 'Bo' WHERE id = 2"},
        {"UPDATE {dim.customer} SET code = 9 WHERE id = 2",
         "UPDATE {dim.customer} SET code = 2 WHERE id = 2"},
        {"INSERT INTO {dim.customer} (code, born) VALUES (9, '" LOAD_4 "')",
         "DELETE FROM {dim.customer} WHERE code = 9"},
        {"UPDATE {dim.customer} SET died = '" LOAD_4 "' WHERE id = 3",
         "UPDATE {dim.customer} SET died = NULL WHERE id = 3"},
        {"ALTER TABLE {dim.customer} ADD city int", "ALTER TABLE {dim.customer} DROP COLUMN city"},
    };
    g_autoptr(Fixture) fixture = sample_new();
    fixture_expect_no_plan(fixture, UNDO, ERROR_USAGE, "no action");
    fixture_do(fixture, ROLLBACK(.last = 1));
    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
        g_autoptr(Plan) earlier = fixture_plan(fixture, UNDO);
        fixture_sql(fixture, changes[i][0]);
        fixture_expect_blocked(fixture, UNDO, "changed-since", "customer");
        fixture_expect_no_apply(fixture, earlier, ERROR_STALE, "stale");
        fixture_sql(fixture, changes[i][1]);
    }
    fixture_do(fixture, UNDO);
    fixture_expect_table(fixture, CUSTOMER, sample_after_3);
}
END_TEST

START_TEST(undo_goes_newest_first)
{
    g_autoptr(Fixture) fixture = sample_new();
    g_autoptr(Plan) first = fixture_plan(fixture, ROLLBACK(.last = 1));
    fixture_apply(fixture, first);
    fixture_do(fixture, ROLLBACK(.last = 1));
    const Request *undo_first = REQUEST(ACTION_UNDO, .action = first->id);
    fixture_expect_blocked(fixture, undo_first, "changed-since", "later action");
    fixture_do(fixture, UNDO);
    fixture_do(fixture, undo_first);
    fixture_expect_table(fixture, CUSTOMER, sample_after_3);
    fixture_expect_no_plan(fixture, undo_first, ERROR_USAGE, "undone already");
}
END_TEST

static guint count_copies(Fixture *fixture)
{
    fixture_table(fixture, CUSTOMER);
    const GPtrArray *tables = fixture->warehouse->catalog->tables;
    guint copies = 0;
    for (guint i = 0; i < tables->len; i++)
        copies += g_str_has_prefix(((const Table *)tables->pdata[i])->name, "undo_") ? 1 : 0;
    return copies;
}

START_TEST(purge_drops_old_copies_and_keeps_the_record)
{
    g_autoptr(Fixture) fixture = sample_new();
    fixture_do(fixture, ROLLBACK(.last = 1));
    const guint copies = count_copies(fixture);
    fixture_sql(fixture, "UPDATE {loadrewind.actions} SET started_at = '2025-01-01 00:00:00'");
    fixture_do(fixture, ROLLBACK(.last = 1));
    ck_assert_uint_eq(count_copies(fixture), 2 * copies);
    fixture_do(fixture, REQUEST(ACTION_PURGE, .older_than = 30));
    ck_assert_uint_eq(count_copies(fixture), copies);
    fixture_expect_journal(fixture, "purge succeeded, rollback succeeded, rollback succeeded");

    fixture_do(fixture, UNDO);
    fixture_expect_table(fixture, CUSTOMER, sample_after_2);
    fixture_expect_blocked(fixture, UNDO, "history-gone", "purged");
    fixture_expect_blocked(fixture, ROLLBACK(.to = TEXT(LOAD_3)), "history-gone", "no undo copy");

    fixture_do(fixture, ROLLBACK(.last = 1, .no_undo = true));
    ck_assert_uint_eq(count_copies(fixture), copies);
    fixture_expect_blocked(fixture, UNDO, "history-gone", "--no-undo");
}
END_TEST

/* Babelfish's sys.identity_columns gave a table the counter of a namesake in another database. */
START_TEST(a_counter_is_the_tables_own)
{
    g_autoptr(Fixture) other = fixture_new();
    g_autoptr(Fixture) fixture = fixture_new();
    const char *create = "CREATE TABLE {fact.sale} (id {identity}, job int)";
    fixture_sql(other, create);
    fixture_sql(fixture, create);
    for (int job = 1; job <= 9; job++)
        fixture_sqlf(job <= 2 ? fixture : other, "INSERT INTO {fact.sale} (job) VALUES (%d)", job);
    fixture_rules(fixture, "{ match = \"fact.*\"; load = \"job\"; }");
    fixture_do(fixture, RESET_OF("fact.sale"));
    fixture_do(fixture, UNDO);
    fixture_sql(fixture, "INSERT INTO {fact.sale} (job) VALUES (3)");
    fixture_expect_table(fixture, "fact.sale", "1|1\n2|2\n3|3\n");
}
END_TEST

void undoing_add(Suite *suite)
{
    fixture_add(suite, every_kind_of_column_comes_back, 2, ON_ALL);
    fixture_add_for_microsoft(suite, a_rowversion_is_left_to_the_server,
                              "Babelfish has no rowversion by default");
    fixture_add(suite, duplicates_come_back_in_their_numbers, 1, ON_ALL);
    fixture_add(suite, undo_refuses_what_has_changed_since, 1, ON_ALL);
    fixture_add(suite, a_counter_is_the_tables_own, 1, ON_ALL);
    fixture_add(suite, undo_goes_newest_first, 1, ON_ALL);
    fixture_add(suite, purge_drops_old_copies_and_keeps_the_record, 1, ON_ALL);
}
