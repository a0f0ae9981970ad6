/* What a DBA does with a finding: accept it, set it aside in a rule, or follow its advice. */
#include "actions/advice.h"
#include "actions/history.h"
#include "evidence/suites.h"
#include "journal/journal.h"

#define BOTH(...) REQUEST(ACTION_ROLLBACK, .tables = LIST("fact.a", "fact.b"), __VA_ARGS__)

static guint count_blockers(Fixture *fixture, const Request *request)
{
    g_autoptr(Plan) plan = fixture_plan(fixture, request);
    guint blockers = 0;
    FOR_EACH (const Check, check, plan->checks)
        blockers += check_blocks(check);
    return blockers;
}

static Fixture *two_facts(void)
{
    Fixture *fixture = fixture_new();
    fixture_sql(fixture,
                "CREATE TABLE {fact.a} (job int); INSERT INTO {fact.a} VALUES (1), (2), (3);"
                "CREATE TABLE {fact.b} (job int); INSERT INTO {fact.b} VALUES (1), (2)");
    fixture_rules(fixture, "{ match = \"fact.*\"; load = \"job\"; }");
    return fixture;
}

START_TEST(a_blocker_is_accepted_for_one_table_or_for_all)
{
    g_autoptr(Fixture) fixture = two_facts();
    ck_assert_uint_eq(count_blockers(fixture, BOTH(.last = 3)), 2);
    ck_assert_uint_eq(
        count_blockers(fixture, BOTH(.last = 3, .accept = LIST("Empties-Table: [FACT].[A]"))), 1);
    ck_assert_uint_eq(count_blockers(fixture, BOTH(.last = 3, .accept = LIST("empties-table"))), 0);
    fixture_expect_no_plan(fixture, BOTH(.last = 3, .accept = LIST("empties-table:fact.c")),
                           ERROR_USAGE, "fact.c");

    g_autoptr(Plan) plan = fixture_plan(fixture, BOTH(.last = 3));
    g_autoptr(Request) request = request_copy(plan->request);
    request_accept_finding(request, plan->checks->pdata[1]);
    fixture_expect_blocked(fixture, request, "empties-table", "fact.a");
    ck_assert_uint_eq(count_blockers(fixture, request), 1);
}
END_TEST

START_TEST(numbered_loads_of_different_runs_are_noticed)
{
    g_autoptr(Fixture) fixture = two_facts();
    g_autoptr(Plan) apart = fixture_plan(fixture, BOTH(.last = 1));
    expect_warning(apart->checks, "different-runs", "fact.b --before '3'");
    fixture_sql(fixture, "INSERT INTO {fact.b} VALUES (3)");
    g_autoptr(Plan) together = fixture_plan(fixture, BOTH(.last = 1));
    ck_assert_ptr_null(checks_find(together->checks, "different-runs"));
}
END_TEST

START_TEST(only_ignore_silences_a_test)
{
    g_autoptr(Fixture) fixture = sample_new();
    fixture_sql(fixture, "ALTER TABLE {dim.customer} ADD live int");
    fixture_sql(fixture,
                "UPDATE {dim.customer} SET live = CASE WHEN died IS NULL THEN 1 ELSE 0 END");
    fixture_expect_blocked(fixture, ROLLBACK(.last = 1), "stale-column", "current = \"live\"");
    fixture_rules(fixture, CUSTOMER_RULE("ignore = [\"LIVE\"];"));
    fixture_do(fixture, ROLLBACK(.last = 1));
    fixture_expect_rows(fixture, "SELECT live FROM {dim.customer} WHERE id = 2", "0");
}
END_TEST

START_TEST(a_wider_cluster_is_named_and_load_gap_joins_it)
{
    g_autoptr(Fixture) fixture = sample_new();
    sample_change(fixture, "2025-03-03 02:00:40", 3, "Cyd");
    g_autoptr(Plan) plan = fixture_plan(fixture, ROLLBACK(.last = 1));
    ck_assert_ptr_nonnull(strstr(plan->script, "load_gap"));
    ck_assert_int_eq(((const Target *)plan->targets->pdata[0])->deleted, 1);
    fixture_rules(fixture, CUSTOMER_RULE("load_gap = \"2 Minutes\";"));
    expect_round_trip(fixture, ROLLBACK(.last = 1), CUSTOMER, sample_after_2);
}
END_TEST

START_TEST(a_suggested_rule_has_passed_the_tests)
{
    static const struct {
        const char *columns, *rows, *words;
    } tables[] = {
        {"code int, batch_no int", "(1, 1), (1, 2)", "load = \"batch_no\""},
        {"code varchar(9) NOT NULL PRIMARY KEY, batch_no int", "('a', 1), ('b', 2)", NULL},
        {"code int, current_flag int, batch_no int", "(1, 0, 1), (2, 1, 1), (1, 1, 2)", NULL},
        {"code int, sold {date}", "(1, '2025-01-01'), (2, '2025-01-02')", NULL},
        {"code int, live int, since {time}, until {time}",
         "(1, 0, '" LOAD_1 "', '" LOAD_2 "'), (2, 1, '" LOAD_1 "', NULL), (1, 1, '" LOAD_2
         "', NULL)",
         "current = \"live\""},
    };
    g_autoptr(Fixture) fixture = fixture_new();
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        g_autofree char *name = g_strdup_printf("dim.t%zu", i);
        fixture_sqlf(fixture, "CREATE TABLE {%s} (%s); INSERT INTO {%s} VALUES %s", name,
                     tables[i].columns, name, tables[i].rows);
        const Table *table = fixture_table(fixture, name);
        g_autofree char *rule = NULL;
        ck_assert(advice_rule(fixture->warehouse, table, &rule, NULL));
        ck_assert_msg(tables[i].words != NULL
                          ? rule != NULL && strstr(rule, tables[i].words) != NULL
                          : rule == NULL,
                      "%s: %s", name, rule);
    }
}
END_TEST

#define DAY(n) "'2025-03-0" #n " 02:00:00'"
#define PERIOD "valid_from {time}, valid_to {time}"

START_TEST(a_trace_in_another_column_is_found)
{
    static const struct {
        const char *columns, *rows, *load, *blocker, *words;
    } tables[] = {
        {"code int, run_id int, " PERIOD,
         "(1, 7, " DAY(1) ", NULL), (2, 8, " DAY(2) ", NULL), (3, 9, '2025-03-02 02:00:01', NULL)",
         NULL, "ambiguous-boundary", "load_gap = \"0\""},
        {"code int, run_id int, valid_from {date}, valid_to {date}",
         "(1, 7, '2025-03-01', NULL), (2, 8, '2025-03-05', NULL), (3, 9, '2025-03-05', NULL)", NULL,
         "ambiguous-boundary", "several runs"},
        {"code int, ins_run int, closed_run int, " PERIOD,
         "(1, 7, 8, " DAY(1) ", " DAY(3) "), (2, 7, NULL, " DAY(1) ", NULL), (1, 8, NULL, " DAY(
             3) ", NULL)",
         NULL, "stale-column", "closed_run"},
        {"batch_id int, upd_batch_id int", "(7, 8), (7, NULL), (8, NULL)", "batch_id",
         "stale-column", "upd_batch_id"},
        {"id int NOT NULL PRIMARY KEY, created {time}, seen {time}",
         "(1, " DAY(1) ", " DAY(3) "), (2, " DAY(1) ", " DAY(1) ")", "seen", "not-history",
         "overwrote"},
        {"job_id int, seen {time}", "(7, " DAY(1) "), (8, " DAY(2) "), (8, '2025-03-02 02:00:03')",
         "seen", "source-time", "load = \"job_id\""},
        {"code int, live {text}, " PERIOD,
         "(-1, 'N', '1900-01-01 00:00:00', NULL), (1, 'N', " DAY(1) ", " DAY(3) "), (2, 'Y', " DAY(
             1) ", NULL), (1, 'Y', " DAY(3) ", NULL)",
         NULL, "stale-column", "live"},
        {"code int, stage {text}, " PERIOD,
         "(1, 'placed', " DAY(1) ", " DAY(3) "), (2, 'placed', " DAY(1) ", " DAY(
             6) "), (3, 'placed', " DAY(1) ", " DAY(6) "), "
                                                       "(1, 'shipped', " DAY(
                                                           3) ", NULL), (2, "
                                                              "'shipped', " DAY(6) ", NULL), "
                                                                                   "(3, "
                                                                                   "'shipped',"
                                                                                   " " DAY(
                                                                                       6) ", NULL)",
         NULL, NULL, NULL},
    };
    g_autoptr(Fixture) fixture = fixture_new();
    g_autoptr(GString) rules = g_string_new("{ match = \"none\"; load = \"none\"; }");
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        fixture_sqlf(fixture, "CREATE TABLE {dim.t%zu} (%s); INSERT INTO {dim.t%zu} VALUES %s", i,
                     tables[i].columns, i, tables[i].rows);
        if (tables[i].load != NULL)
            g_string_append_printf(rules, ", { match = \"dim.t%zu\"; load = \"%s\"; }", i,
                                   tables[i].load);
    }
    fixture_rules(fixture, rules->str);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        g_autofree char *name = g_strdup_printf("dim.t%zu", i);
        g_autoptr(Plan) plan = fixture_plan(fixture, ROLLBACK_OF(name, .last = 1));
        if (tables[i].blocker != NULL)
            expect_blocker(plan->checks, tables[i].blocker, tables[i].words);
        else
            expect_unblocked(plan->checks);
    }
}
END_TEST

static void expect_undoable(Fixture *fixture, const char *expected)
{
    g_autoptr(GPtrArray) actions = history_read(fixture_warehouse(fixture), NULL);
    g_autoptr(GString) marks = g_string_new(NULL);
    FOR_EACH (const Action, action, actions)
        g_string_append_c(marks, action->undoable ? 'y' : 'n');
    ck_assert_str_eq(marks->str, expected);
}

START_TEST(history_knows_when_an_undo_is_blocked)
{
    g_autoptr(Fixture) fixture = sample_new();
    fixture_do(fixture, ROLLBACK(.last = 1));
    fixture_do(fixture, ROLLBACK(.last = 1));
    expect_undoable(fixture, "yn");
    fixture_do(fixture, UNDO);
    expect_undoable(fixture, "yny");
    sample_change(fixture, LOAD_4, 3, "Cyd");
    expect_undoable(fixture, "nnn");
}
END_TEST

/* A trigger that was accepted closes the row that the rollback has just reopened. */
START_TEST(a_result_without_a_current_row_is_not_committed)
{
    g_autoptr(Fixture) fixture = sample_new();
    fixture_sql(fixture, "CREATE TRIGGER closer AFTER UPDATE ON {dim.customer} BEGIN "
                         "UPDATE {dim.customer} SET died = '" LOAD_2 "' WHERE id = NEW.id; END");
    g_autoptr(Plan) plan = fixture_plan(fixture, ROLLBACK(.last = 1, .accept = LIST("references")));
    fixture_expect_no_apply(fixture, plan, ERROR_STALE, "Nothing was changed");
    fixture_expect_table(fixture, CUSTOMER, sample_after_3);
}
END_TEST

void findings_add(Suite *suite)
{
    fixture_add(suite, a_blocker_is_accepted_for_one_table_or_for_all, 1,
                ON_SQLITE | ON_POSTGRESQL);
    fixture_add(suite, numbered_loads_of_different_runs_are_noticed, 1, ON_SQLITE);
    fixture_add(suite, only_ignore_silences_a_test, 1, ON_ALL);
    fixture_add(suite, a_wider_cluster_is_named_and_load_gap_joins_it, 1, ON_ALL);
    fixture_add(suite, a_suggested_rule_has_passed_the_tests, 1, ON_ALL);
    fixture_add(suite, a_trace_in_another_column_is_found, 1, ON_ALL);
    fixture_add(suite, history_knows_when_an_undo_is_blocked, 1, ON_ALL);
    fixture_add(suite, a_result_without_a_current_row_is_not_committed, 1, ON_SQLITE);
}
