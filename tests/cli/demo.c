/* The sample warehouse, and the way out of each of its incidents. */
#include "cli/program.h"

#define PLAIN "loadrewind -d demo.db"
#define RULES "loadrewind --config demo.db.conf"

START_TEST(it_is_made_once_in_the_cache)
{
    const Outcome *outcome = program_run(0, "loadrewind demo");
    expect_has(outcome->out, "loadrewind --config ");
    expect_has(outcome->out, "/.cache/loadrewind/demo.db.conf tables");
    program_run(0, "cp .cache/loadrewind/demo.db before.db");
    expect_json(program_run(0, "loadrewind demo --json"), "created", "false");
    ck_assert_str_eq(program_run(0, "cd .cache/loadrewind && cmp demo.db ~/before.db && ls")->out,
                     "demo.db\ndemo.db.conf\n");
}
END_TEST

START_TEST(it_leaves_other_files_alone)
{
    program_warehouse();
    program_run(0, "cp w.db before.db && echo mine >text && echo mine >new.db.conf");
    expect_has(program_run(2, "loadrewind demo w.db")->err, "left alone");
    expect_has(program_run(2, "loadrewind demo text")->err, "left alone");
    expect_has(program_run(2, "loadrewind demo new.db")->err, "new.db.conf exists");
    expect_has(program_run(1, "loadrewind demo no/such.db")->err, "Cannot create");
    ck_assert_str_eq(program_run(0, "cmp w.db before.db && cat text new.db.conf && ls")->out,
                     "mine\nmine\nbefore.db\nnew.db.conf\ntext\nw.db\n");
}
END_TEST

START_TEST(its_config_takes_any_file_name)
{
    program_run(0, "loadrewind demo 'a \"b\\c.db'");
    expect_has(program_run(0, "loadrewind --config 'a \"b\\c.db.conf' tables")->out, "fact.Sales");
}
END_TEST

START_TEST(its_tables_need_no_config)
{
    const Outcome *outcome = program_run(0, PLAIN " tables --json");
    ck_assert_uint_eq(json_array_size(outcome_value(outcome, "tables")), 18);
    expect_json(outcome, "tables.17.shape", "'none'");
    expect_json(outcome, "tables.5.name", "'ODS.Customer'");
    expect_json(outcome, "tables.5.layout", "'yres'");
    expect_json(outcome, "tables.5.status", "'succeeded'");
    expect_sql("demo.db",
               "SELECT max(FinishedAt) BETWEEN datetime('now', '-2 days') AND datetime('now') "
               "FROM [LoadManagement.LoadLog]",
               "1");
}
END_TEST

START_TEST(the_duplicates_can_be_removed)
{
    const char *sound =
        "SELECT count(*) = count(DISTINCT CustomerID) FROM [Report.CurrentCustomer]";
    expect_sql("demo.db", sound, "0");
    expect_json(program_run(0, PLAIN " loads Customer --json"), "loads.0.unusual", "true");
    expect_json(program_run(0, PLAIN " check Customer --json"), "tables.0.damage.0.kind",
                "'two-current-rows'");
    expect_has(program_run(0, PLAIN " check Customer")->out, "DAMAGED; can be rolled back");

    expect_json(program_run(0, PLAIN " rollback Customer --last 1 --execute --yes --json"),
                "tables.0.dependents.0.name", "'Report.CurrentCustomer'");
    expect_sql("demo.db", sound, "1");
    expect_sql("demo.db",
               "SELECT LatestRecord = (SELECT max(ModifiedDate) FROM [ODS.Customer]),"
               " (SELECT count(*) FROM [LoadManagement.SurrogateKeys] WHERE TableName = 'Customer')"
               " = (SELECT count(*) FROM [Report.CurrentCustomer]) "
               "FROM [LoadManagement.UsedTables] WHERE ActualTableName = 'Customer'",
               "1|1");
}
END_TEST

START_TEST(the_failed_load_can_be_removed)
{
    const char *partial =
        "SELECT count(*) > 0 FROM [ODS.SalesOrderLine] WHERE ETL_Date > "
        "(SELECT StartedAt FROM [LoadManagement.LoadLog] WHERE Error IS NOT NULL)";
    const Outcome *outcome = program_run(0, PLAIN " loads SalesOrderLine --json");
    expect_json(outcome, "loads.0.status", "'failed'");
    expect_json(outcome, "loads.0.type", "'DELTA'");
    expect_has(json_string_value(outcome_value(outcome, "loads.0.error")), "page 3 of 5");
    expect_sql("demo.db", partial, "1");
    program_run(0, PLAIN " rollback SalesOrderLine --last 1 --execute --yes");
    expect_sql("demo.db", partial, "0");
}
END_TEST

START_TEST(the_closed_rows_can_be_reopened)
{
    expect_sql("demo.db", "SELECT sum(IsCurrent) FROM [ODS.Product]", "0");
    program_run(0, PLAIN " rollback Product --last 1 --execute --yes");
    /* An IMAGE load leaves as many current rows as it copied. */
    expect_sql("demo.db",
               "SELECT sum(IsCurrent) = (SELECT CopiedRows FROM [Monitoring.LS_Pipeline]"
               " WHERE Target = 'Product' ORDER BY ETLDate DESC LIMIT 1 OFFSET 1) "
               "FROM [ODS.Product] WHERE ETL_EndDate = '2999-01-01 00:00:00.0000000'",
               "1");
}
END_TEST

START_TEST(the_pending_batch_can_be_backed_out)
{
    expect_json(program_run(0, RULES " loads fact.Sales --json"), "loads.0.status", "'pending'");
    program_run(0, RULES " backout fact.Sales --execute --yes");
    expect_sql("demo.db", "SELECT min(id_job), max(id_job) FROM [fact.Sales]", "1|27");
}
END_TEST

START_TEST(runs_and_cycles_can_be_removed)
{
    const char *newest = "SELECT max(LoadID), (SELECT max(LoadID) FROM [fact.PaymentFees]) "
                         "FROM [fact.Payments]";
    program_run(0, RULES " rollback --run 106 --execute --yes");
    expect_sql("demo.db", newest, "15|15");
    program_run(0, RULES " rollback fact.Payments --run 105 --last 2 --execute --yes");
    expect_sql("demo.db", newest, "13|15");
    program_run(0, RULES " rollback 'fact.Pay*' --to-run 102 --execute --yes");
    expect_sql("demo.db", newest, "6|6");
}
END_TEST

START_TEST(the_stars_run_can_be_removed)
{
    const char *spoilt = "SELECT count(*) > 0, (SELECT max(run_id) FROM [star.fact_receipt]), "
                         "(SELECT count(*) FROM [star.run_log] WHERE status = 'ROLLED BACK') "
                         "FROM [star.dim_shop] WHERE town = 'n/a'";
    expect_sql("demo.db", spoilt, "1|8812|0");
    expect_has(program_run(4, RULES " rollback dim_shop --last 1")->err, "star.fact_receipt");
    program_run(0, RULES " rollback --run 8812 --execute --yes");
    expect_sql("demo.db", spoilt, "0|8811|3");
    const Outcome *outcome = program_run(0, RULES " runs 8812 --json");
    expect_json(outcome, "runs.0.undone", "true");
    expect_json(outcome, "runs.0.tables.0.name", "'star.dim_shop'");
    expect_json(outcome, "runs.0.tables.0.closed", "7");
}
END_TEST

START_TEST(init_finds_the_star)
{
    expect_has(program_run(0, PLAIN " init >own.conf")->err, "Tables with a way back: ");
    expect_has(program_run(0, "cat own.conf")->out, "run = \"run_id\"; key = [\"article_id\"];");
    program_run(0, "cd / && loadrewind --config ~/own.conf rollback --run 8812 --execute --yes");
    expect_sql("demo.db", "SELECT count(*) FROM [star.dim_shop] WHERE town = 'n/a'", "0");
}
END_TEST

START_TEST(an_emptied_load_can_be_repeated)
{
    const char *whole = "SELECT count(*) = (SELECT count(*) FROM [inbox.Payments]) "
                        "FROM [fact.Payments]";
    program_run(0, RULES " backout fact.Payments --load 8 --keep-set --execute --yes");
    expect_sql("demo.db", whole, "0");
    expect_has(program_run(0, RULES " loads fact.Payments")->out, "incomplete");
    expect_has(program_run(0, RULES " repeat fact.Payments --execute --yes")->err,
               "of run 103, cycle 2");
    expect_sql("demo.db", whole, "1");
}
END_TEST

START_TEST(a_dry_run_is_audited_unless_read_only)
{
    const char *audit = "SELECT Status FROM [LoadManagement.DeletedLoads]";
    program_run(4, PLAIN " reset Stock --read-only");
    expect_sql("demo.db", audit, "");
    program_run(0, PLAIN " reset Stock");
    expect_sql("demo.db", audit, "Deletion script printed");

    expect_sql("demo.db",
               "CREATE TRIGGER refuse BEFORE INSERT ON [LoadManagement.DeletedLoads] "
               "BEGIN SELECT RAISE(ABORT, 'not now'); END",
               "");
    expect_has(program_run(0, PLAIN " reset Stock")->err, "was not recorded");
}
END_TEST

Suite *demo_suite(void)
{
    Suite *suite = suite_create("demo");
    TCase *files = program_case(suite, "files");
    tcase_add_test(files, it_is_made_once_in_the_cache);
    tcase_add_test(files, it_leaves_other_files_alone);
    tcase_add_test(files, its_config_takes_any_file_name);

    TCase *incidents = program_case(suite, "incidents");
    tcase_add_checked_fixture(incidents, program_demo, NULL);
    tcase_add_test(incidents, its_tables_need_no_config);
    tcase_add_test(incidents, the_duplicates_can_be_removed);
    tcase_add_test(incidents, the_failed_load_can_be_removed);
    tcase_add_test(incidents, the_closed_rows_can_be_reopened);
    tcase_add_test(incidents, the_pending_batch_can_be_backed_out);
    tcase_add_test(incidents, runs_and_cycles_can_be_removed);
    tcase_add_test(incidents, the_stars_run_can_be_removed);
    tcase_add_test(incidents, init_finds_the_star);
    tcase_add_test(incidents, an_emptied_load_can_be_repeated);
    tcase_add_test(incidents, a_dry_run_is_audited_unless_read_only);
    return suite;
}
