/* Foreign keys, triggers, child tables, and plans of several tables. */
#include "engine/sample.h"
#include "engine/suites.h"

#define SALE_RULE "{ match = \"fact.sale\"; load = \"job\"; loaded_at = \"seen\"; }"
#define FIRST_SALE "1|1|2025-03-01 03:00:00\n"

/* One sale from the first night, and one from the third for a customer who came with it. */
static void add_sales(Fixture *fixture, const char *on_delete)
{
    fixture_sqlf(
        fixture,
        "CREATE TABLE {fact.sale} (job int, customer bigint REFERENCES {dim.customer} (id) "
        "%s, seen {time});"
        "INSERT INTO {fact.sale} VALUES (1, 1, '2025-03-01 03:00:00'), "
        "(2, 6, '2025-03-03 03:00:00')",
        on_delete);
}

START_TEST(tables_of_one_plan_go_in_the_order_of_their_keys)
{
    g_autoptr(Fixture) fixture = sample_new();
    add_sales(fixture, "");
    fixture_rules(fixture, CUSTOMER_RULE("") ", " SALE_RULE);
    g_autofree char *sales = fixture_dump(fixture, "fact.sale");
    fixture_expect_blocked(fixture, ROLLBACK(.last = 1), "references", "still referenced");
    fixture_expect_blocked(fixture, RESET_OF(CUSTOMER), "references", "fact.sale");

    /* Accepted, the key still holds: the server refuses, and all is rolled back. */
    g_autoptr(Plan) forced =
        fixture_plan(fixture, ROLLBACK(.last = 1, .accept = LIST("references")));
    fixture_expect_no_apply(fixture, forced, ERROR_FAILED, "Nothing was changed");
    fixture_expect_table(fixture, CUSTOMER, sample_after_3);

    fixture_do(fixture, REQUEST(ACTION_ROLLBACK, .tables = LIST(CUSTOMER, "fact.sale"),
                                .to = TEXT("2025-03-02 12:00")));
    fixture_expect_table(fixture, CUSTOMER, sample_after_2);
    fixture_expect_table(fixture, "fact.sale", FIRST_SALE);
    fixture_do(fixture, UNDO);
    fixture_expect_table(fixture, "fact.sale", sales);
    expect_round_trip(fixture, RESET_OF(CUSTOMER, "fact.sale"), CUSTOMER, "");
    fixture_expect_table(fixture, "fact.sale", sales);
}
END_TEST

START_TEST(a_cascade_blocks_unless_the_rule_names_the_children)
{
    g_autoptr(Fixture) fixture = sample_new();
    add_sales(fixture, "ON DELETE CASCADE");
    fixture_expect_blocked(fixture, ROLLBACK(.last = 1), "references", "would cascade");

    /* A reference that arrives after the plan was made must not be swept away either. */
    fixture_sql(fixture, "UPDATE {fact.sale} SET customer = 2 WHERE job = 2");
    g_autoptr(Plan) plan = fixture_plan(fixture, ROLLBACK(.last = 1));
    fixture_sql(fixture, "UPDATE {fact.sale} SET customer = 5 WHERE job = 2");
    fixture_expect_no_apply(fixture, plan, ERROR_STALE, "stale");

    fixture_rules(fixture, CUSTOMER_RULE("children = ({ table = \"fact.sale\"; "
                                         "column = \"customer\"; parent_column = \"id\"; });"));
    expect_round_trip(fixture, ROLLBACK(.last = 1), "fact.sale", FIRST_SALE);
}
END_TEST

START_TEST(a_trigger_that_would_fire_blocks)
{
    g_autoptr(Fixture) fixture = sample_new();
    fixture_sql(fixture, "CREATE TABLE fired (times int)");
    fixture_sql(fixture, fixture_pick("CREATE TRIGGER watcher AFTER DELETE ON {dim.customer} "
                                      "BEGIN INSERT INTO fired VALUES (1); END",
                                      "CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS "
                                      "'BEGIN INSERT INTO fired VALUES (1); RETURN NULL; END';"
                                      "CREATE TRIGGER watcher AFTER DELETE ON {dim.customer} "
                                      "EXECUTE FUNCTION note()",
                                      "CREATE TRIGGER watcher ON {dim.customer} AFTER DELETE AS "
                                      "INSERT INTO dbo.fired VALUES (1)"));
    fixture_expect_blocked(fixture, ROLLBACK(.last = 1), "references", "watcher");
    fixture_do(fixture, ROLLBACK(.last = 1, .accept = LIST("references")));
    fixture_expect_table(fixture, CUSTOMER, sample_after_2);
    ck_assert_int_gt(fixture_number(fixture, "SELECT COUNT(*) FROM fired"), 0);
}
END_TEST

/* REPLACE would settle the conflict by deleting the other row, and say nothing. */
START_TEST(a_tables_own_conflict_clause_deletes_nothing)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_sql(fixture, "CREATE TABLE {dim.customer} (code int, born {time}, died {time}, "
                         "UNIQUE (code, died) ON CONFLICT REPLACE);"
                         "INSERT INTO {dim.customer} VALUES (1, '" LOAD_1 "', '9999-12-31'), "
                         "(1, '" LOAD_1 "', '" LOAD_2 "')");
    fixture_rules(fixture, CUSTOMER_RULE(""));
    g_autofree char *before = fixture_dump(fixture, CUSTOMER);
    g_autoptr(Plan) plan =
        fixture_plan(fixture, ROLLBACK(.last = 1, .accept = LIST("broken-result")));
    fixture_expect_no_apply(fixture, plan, ERROR_FAILED, "UNIQUE");
    fixture_expect_table(fixture, CUSTOMER, before);
}
END_TEST

void references_add(Suite *suite)
{
    fixture_add(suite, tables_of_one_plan_go_in_the_order_of_their_keys, 1, ON_ALL);
    fixture_add(suite, a_cascade_blocks_unless_the_rule_names_the_children, 1, ON_ALL);
    fixture_add(suite, a_trigger_that_would_fire_blocks, 1, ON_ALL);
    fixture_add(suite, a_tables_own_conflict_clause_deletes_nothing, 1, ON_SQLITE);
}
