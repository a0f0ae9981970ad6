/* `checkpoint`, `show` and `diff --load` as a nightly job and a DBA type them. */
#include "cli/program.h"

static void make_items(void)
{
    program_warehouse();
    expect_sql(
        "w.db",
        "CREATE TABLE item (id INTEGER PRIMARY KEY, name TEXT, price REAL);"
        "INSERT INTO item VALUES (1, '=1+2', -1.5), (2, 'a,\"b\"' || char(10), NULL), (3, '', 2)",
        "");
}

START_TEST(a_nightly_checkpoint_brings_any_table_back)
{
    make_items();
    expect_has(program_run(2, "loadrewind loads item")->err, "loadrewind checkpoint");
    const Outcome *outcome = program_run(0, "loadrewind checkpoint item");
    expect_has(outcome->out, "CREATE TABLE \"loadrewind.shadow_");
    expect_has(outcome->err, "It takes about");
    expect_json(program_run(0, "loadrewind checkpoint 'it*' --keep 3 --execute --yes --json"),
                "label", "'c1'");
    expect_sql("w.db", "UPDATE item SET price = 0 WHERE id = 1; DELETE FROM item WHERE id > 1", "");
    outcome = program_run(0, "loadrewind loads item --json");
    expect_json(outcome, "shape", "'checkpointed'");
    expect_json(outcome, "loads.0.changed", "1");
    expect_json(outcome, "loads.0.deleted", "2");
    expect_json(outcome, "loads.1.label", "'c1'");
    expect_json(program_run(0, "loadrewind check item --json"), "tables.0.exact", "true");
    outcome = program_run(0, "loadrewind rollback item --last 1 --execute --yes --json");
    expect_json(outcome, "tables.0.evidence", "'checkpoint'");
    expect_json(outcome, "tables.0.change", "1");
    expect_sql("w.db", "SELECT count(*), sum(price) FROM item", "3|0.5");
    expect_has(program_run(2, "loadrewind checkpoint item --drop --keep 1")->err, "--drop");
    program_run(0, "loadrewind checkpoint item --drop --execute --yes");
    program_run(2, "loadrewind loads item");
}
END_TEST

START_TEST(the_past_prints_as_text_json_and_csv)
{
    make_items();
    program_run(0, "loadrewind checkpoint item --label monday --execute --yes");
    expect_sql("w.db", "UPDATE item SET name = char(27) || '[2J' WHERE id = 3", "");
    ck_assert_str_eq(program_run(0, "loadrewind show item --at Monday --csv")->out,
                     "id,name,price\n1,'=1+2,-1.5\n2,\"a,\"\"b\"\"\n\",\n3,\"\",2.0\n");
    const Outcome *outcome = program_run(0, "loadrewind show item --at monday --limit 2 --json");
    expect_json(outcome, "columns", "['id','name','price']");
    expect_json(outcome, "rows.0", "['1','=1+2','-1.5']");
    expect_json(outcome, "rows.1.2", "null");
    expect_json(outcome, "more", "true");
    expect_has(program_run(0, "loadrewind show item --key 3")->out,
               "monday+1  changed   3  \\x1b[2J");
    expect_json(program_run(0, "loadrewind diff item --load monday+1 --json"), "rows.0",
                "['before','3','','2.0']");
    expect_json(program_run(0, "loadrewind show item --key 9 --json"), "rows", "[]");
    expect_has(program_run(2, "loadrewind show item --key 1 2")->err, "one value for each");
    expect_has(program_run(2, "loadrewind diff item --load monday --last 1")->err, "--load");
}
END_TEST

START_TEST(guard_takes_any_failed_job_back)
{
    make_items();
    const Outcome *outcome = program_run(
        1, "loadrewind guard item dim.Customer --checkpoint --json -- sh -c \"sqlite3 w.db "
           "'DELETE FROM item; DELETE FROM [dim.Customer]'; exit 3\"");
    expect_json(outcome, "checkpoint", "'c1'");
    expect_sql("w.db", "SELECT (SELECT count(*) FROM item), count(*) FROM [dim.Customer]", "3|5");
    program_run(0, "loadrewind guard item fact.Orders --checkpoint --keep 1 -- sqlite3 w.db "
                   "'DELETE FROM item WHERE id = 1; INSERT INTO [fact.Orders] VALUES (40, 0)'");
    expect_sql("w.db", "SELECT (SELECT count(*) FROM item), group_concat(job) FROM [fact.Orders]",
               "2|1,1,2,3");
    program_run(0, "loadrewind rollback item fact.Orders --last 1 --execute --yes");
    expect_sql("w.db", "SELECT (SELECT count(*) FROM item), group_concat(job) FROM [fact.Orders]",
               "3|1,1,2");
}
END_TEST

START_TEST(the_demo_has_an_upserted_table_with_a_bad_load)
{
    program_demo();
    expect_has(program_run(8, "loadrewind --config demo.db.conf status mart.Inventory")->out,
               "changed or deleted 439 rows");
    program_run(0, "loadrewind --config demo.db.conf checkpoint mart.Inventory --execute --yes");
    expect_sql(
        "demo.db",
        "SELECT count(*) FROM [LoadManagement.DeletedLoads] WHERE TableName LIKE '%Inventory'",
        "0");
    program_run(
        0, "loadrewind --config demo.db.conf rollback mart.Inventory --last 1 --execute --yes");
    expect_sql("demo.db", "SELECT count(*), min(OnHand) >= 12 FROM [mart.Inventory]", "439|1");
}
END_TEST

Suite *checkpoints_suite(void)
{
    Suite *suite = suite_create("checkpoints");
    TCase *group = program_case(suite, "checkpoints");
    tcase_add_test(group, a_nightly_checkpoint_brings_any_table_back);
    tcase_add_test(group, the_past_prints_as_text_json_and_csv);
    tcase_add_test(group, guard_takes_any_failed_job_back);
    tcase_add_test(group, the_demo_has_an_upserted_table_with_a_bad_load);
    return suite;
}
