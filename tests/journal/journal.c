/*
 * Warehouses as the first release left them, which every later one must work from. The files
 * version1-ENGINE.sql are frozen: change the program to fit them, and never the other way round.
 */
#include "journal/journal.h"

#include "actions/history.h"
#include "engine/fixture.h"

static const char rules[] =
    "{ match = \"dim.customer\"; valid_from = \"valid_from\"; valid_to = \"valid_to\";"
    "  key = \"id\"; surrogates = { table = \"etl.surrogates\"; time = \"added_at\"; };"
    "  watermark = { delta = [\"changed\"]; table = \"etl.marks\"; value = \"mark_value\";"
    "                name = \"table_name\"; }; },"
    "{ match = \"fact.*\"; load = \"job\"; }";

/* Oldest first: dim.customer lost two loads, fact.sale was reset, keyless fact.refund lost one. */
static Fixture *version_1(void)
{
    Fixture *fixture = fixture_new();
    g_autofree char *path =
        g_strdup_printf("%s/tests/journal/version1-%s.sql", g_getenv("LOADREWIND_TEST_SOURCE"),
                        fixture_pick("sqlite", "postgresql", "sqlserver"));
    g_autofree char *sql = NULL;
    ck_assert_msg(g_file_get_contents(path, &sql, NULL, NULL), "cannot read %s", path);
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) batches = g_strsplit(sql, "\nGO\n", -1);
    for (GStrv batch = batches; *batch != NULL; batch++)
        ck_assert_msg(db_execute(fixture->db, *batch, &error), "%s", error->message);
    fixture_rules(fixture, rules);
    return fixture;
}

START_TEST(its_actions_and_their_logs_are_read)
{
    g_autoptr(Fixture) fixture = version_1();
    fixture_expect_journal(fixture, "rollback succeeded, reset succeeded, rollback succeeded");
    const Action *oldest = fixture->warehouse->actions->pdata[2];
    ck_assert_str_eq(oldest->tables[0], "dim.customer");
    ck_assert_str_eq(oldest->user, "dba");
    ck_assert_str_eq(oldest->reason, "bad extract");
    ck_assert(oldest->undoable);
    g_autoptr(GPtrArray) log = journal_log(fixture->warehouse, oldest->id, NULL);
    ck_assert_str_eq(((const Event *)log->pdata[log->len - 1])->step, "Set the watermark");
}

START_TEST(each_of_its_actions_is_undone)
{
    g_autoptr(Fixture) fixture = version_1();
    fixture_do(fixture, REQUEST(ACTION_UNDO));
    fixture_expect_table(fixture, "fact.refund", "1|1\n1|1\n2|2\n2|2\n");

    fixture_do(fixture, REQUEST(ACTION_UNDO));
    fixture_sql(fixture, "INSERT INTO {fact.sale} (amount, job) VALUES (40, 3)");
    fixture_expect_table(fixture, "fact.sale", "1|10|1\n2|20|2\n4|40|3\n");

    fixture_do(fixture, REQUEST(ACTION_UNDO));
    fixture_expect_table(fixture, "dim.customer",
                         "1|1|Gent|10|2024-03-01 02:00:00|2024-03-02 02:00:00\n"
                         "2|2|Köln|11|2024-03-01 02:00:00|NULL\n"
                         "3|1|Bern|20|2024-03-02 02:00:00|2024-03-03 02:00:00\n"
                         "4|3|Riga|21|2024-03-02 02:00:00|NULL\n"
                         "5|1|Graz|30|2024-03-03 02:00:00|NULL\n"
                         "6|4|Pisa|31|2024-03-03 02:00:00|NULL\n");
    fixture_expect_table(fixture, "etl.marks", "dim.customer|31\nother|99\n");
    fixture_expect_rows(fixture, "SELECT id FROM {etl.surrogates} ORDER BY id", "1\n2\n3\n4");
}

START_TEST(its_crossed_out_loads_come_back)
{
    g_autoptr(Fixture) fixture = version_1();
    fixture_do(fixture, REQUEST(ACTION_ROLLBACK, .tables = LIST("dim.customer"),
                                .to = TEXT("2024-03-02 02:00:00")));
    fixture_expect_table(fixture, "dim.customer",
                         "1|1|Gent|10|2024-03-01 02:00:00|2024-03-02 02:00:00\n"
                         "2|2|Köln|11|2024-03-01 02:00:00|NULL\n"
                         "3|1|Bern|20|2024-03-02 02:00:00|NULL\n"
                         "4|3|Riga|21|2024-03-02 02:00:00|NULL\n");
    fixture_expect_table(fixture, "etl.marks", "dim.customer|21\nother|99\n");
    fixture_expect_rows(fixture, "SELECT id FROM {etl.surrogates} ORDER BY id", "1\n2\n3");
    fixture_do(fixture, REQUEST(ACTION_ROLLBACK, .tables = LIST("fact.sale"), .to = TEXT("1")));
    fixture_expect_table(fixture, "fact.sale", "1|10|1\n");
}

START_TEST(a_purge_drops_its_copies_and_keeps_its_records)
{
    g_autoptr(Fixture) fixture = version_1();
    fixture_do(fixture, REQUEST(ACTION_PURGE));
    fixture_expect_journal(
        fixture, "purge succeeded, rollback succeeded, reset succeeded, rollback succeeded");
    const GPtrArray *tables = fixture->warehouse->catalog->tables;
    for (guint i = 0; i < tables->len; i++)
        ck_assert(!g_str_has_prefix(((const Table *)tables->pdata[i])->name, "undo_"));
    fixture_expect_blocked(fixture, REQUEST(ACTION_UNDO), "history-gone", "purged");
}

START_TEST(a_newer_format_stops_plans_and_not_browsing)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_sql(fixture, "CREATE TABLE {fact.sale} (job int);"
                         "INSERT INTO {fact.sale} VALUES (1), (2), (3)");
    fixture_rules(fixture, "{ match = \"fact.*\"; load = \"job\"; }");
    const Request *request = REQUEST(ACTION_ROLLBACK, .tables = LIST("fact.sale"), .last = 1);
    fixture_do(fixture, request);
    g_autoptr(Plan) earlier = fixture_plan(fixture, request);
    fixture_sqlf(fixture, "UPDATE {loadrewind.format} SET version = %d", JOURNAL_FORMAT + 1);

    fixture_expect_no_apply(fixture, earlier, ERROR_STALE, "Nothing was changed.");
    fixture_expect_no_plan(fixture, request, ERROR_USAGE, "Use a newer loadrewind.");
    fixture_expect_no_plan(fixture, REQUEST(ACTION_UNDO), ERROR_USAGE, "Use a newer loadrewind.");
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(history_read(fixture->warehouse, &error));
    expect_error(error, ERROR_USAGE, "Use a newer loadrewind.");
    g_autoptr(Timeline) timeline = fixture_timeline(fixture, "fact.sale");
    ck_assert_int_eq(timeline->rows, 2);
    fixture_expect_rows(fixture, "SELECT COUNT(*) FROM {loadrewind.actions}", "1");
}

START_TEST(an_action_lists_a_thousand_loads_and_undo_brings_back_all)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_sql(fixture,
                "CREATE TABLE {fact.sale} (job int);"
                "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 1002)"
                " INSERT INTO {fact.sale} SELECT i FROM n");
    fixture_rules(fixture, "{ match = \"fact.*\"; load = \"job\"; }");
    fixture_do(fixture, REQUEST(ACTION_ROLLBACK, .tables = LIST("fact.sale"), .to = TEXT("1")));
    g_autoptr(Timeline) timeline = fixture_timeline(fixture, "fact.sale");
    ck_assert(timeline_find(timeline, "3")->undone);
    ck_assert_ptr_null(timeline_find(timeline, "2"));
    fixture_do(fixture, REQUEST(ACTION_UNDO));
    fixture_expect_rows(fixture, "SELECT COUNT(*) FROM {fact.sale}", "1002");
}

int main(void)
{
    Suite *suite = suite_create("journal");
    fixture_add(suite, its_actions_and_their_logs_are_read, 1, ON_ALL);
    fixture_add(suite, each_of_its_actions_is_undone, 1, ON_ALL);
    fixture_add(suite, its_crossed_out_loads_come_back, 1, ON_ALL);
    fixture_add(suite, a_purge_drops_its_copies_and_keeps_its_records, 1, ON_ALL);
    fixture_add(suite, a_newer_format_stops_plans_and_not_browsing, 1, ON_ALL);
    fixture_add(suite, an_action_lists_a_thousand_loads_and_undo_brings_back_all, 1, ON_SQLITE);
    return fixture_run(suite);
}
