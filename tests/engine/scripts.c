/* A saved script has the same effect, and the same guards, in the engine's own client. */
#include "engine/client.h"
#include "engine/sample.h"
#include "journal/journal.h"

#define HOSTILE                                                                                    \
    "x\nDELETE FROM canary; --\rDELETE FROM canary;\nGO\n.quit\n\\q\n$(HOME) $$ $script$ ''' \" "  \
    "] "                                                                                           \
    "*/ :name {table} \\ é顧'"

static char *script_of(Fixture *fixture, const Request *request)
{
    g_autoptr(Plan) plan = fixture_plan(fixture, request);
    return g_strdup(plan->script);
}

START_TEST(a_fresh_script_works_once)
{
    g_autoptr(Fixture) fixture = sample_new();
    g_autofree char *rollback = script_of(fixture, ROLLBACK(.last = 2));
    ck_assert(!fixture_has_table(fixture, "loadrewind.actions"));
    client_run(fixture, rollback);
    fixture_expect_table(fixture, CUSTOMER, sample_after_1);
    fixture_expect_journal(fixture, "rollback succeeded");

    g_autofree char *undo = script_of(fixture, UNDO);
    client_run(fixture, undo);
    fixture_expect_table(fixture, CUSTOMER, sample_after_3);

    /* The table is just as the first script expects it, so only the action's id can stop it. */
    client_expect_refusal(fixture, CLIENT_STOPS, rollback, "already run");
    if (fixture->engine != ENGINE_SQLITE)
        client_expect_refusal(fixture, CLIENT_CARRIES_ON, rollback, "already run");
    fixture_expect_table(fixture, CUSTOMER, sample_after_3);
    fixture_expect_journal(fixture, "undo succeeded, rollback undone");
}
END_TEST

static void load_again(Fixture *fixture)
{
    sample_change(fixture, LOAD_4, 3, "Cyd");
}

static void correct_the_last_load(Fixture *fixture)
{
    fixture_sql(fixture, "UPDATE {dim.customer} SET born = '" LOAD_4 "' WHERE born = '" LOAD_3 "';"
                         "UPDATE {dim.customer} SET died = '" LOAD_4 "' WHERE died = '" LOAD_3 "'");
}

static void close_a_kept_row(Fixture *fixture)
{
    sample_change(fixture, "2025-03-05 02:00:00", 1, NULL);
}

static void close_a_removed_row(Fixture *fixture)
{
    sample_change(fixture, "2025-03-06 02:00:00", 4, NULL);
}

static void add_a_column(Fixture *fixture)
{
    fixture_sql(fixture, "ALTER TABLE {dim.customer} ADD city {text}");
}

static void (*const loaders_at_work[])(Fixture *fixture) = {
    correct_the_last_load, close_a_kept_row, close_a_removed_row, load_again, add_a_column};

START_TEST(a_stale_script_changes_nothing)
{
    g_autoptr(Fixture) fixture = sample_new();
    for (size_t i = 0; i < G_N_ELEMENTS(loaders_at_work); i++) {
        const Request *request = ROLLBACK(.to = TEXT(LOAD_2), .no_undo = i % 2 == 1);
        g_autofree char *script = script_of(fixture, request);
        g_autoptr(Plan) plan = fixture_plan(fixture, request);
        loaders_at_work[i](fixture);
        g_autofree char *before = fixture_dump(fixture, CUSTOMER);
        const bool carries_on = i % 2 == 0 && fixture->engine != ENGINE_SQLITE;
        client_expect_refusal(fixture, carries_on ? CLIENT_CARRIES_ON : CLIENT_STOPS, script,
                              "stale plan");
        fixture_expect_no_apply(fixture, plan, ERROR_STALE, "Nothing was changed");
        fixture_expect_table(fixture, CUSTOMER, before);
    }
    fixture_expect_rows(
        fixture, "SELECT COUNT(*) FROM {loadrewind.actions} WHERE status = 'Succeeded'", "0");
}
END_TEST

static void expect_no_trace(Fixture *fixture, const char *script, const char *words)
{
    client_expect_refusal(fixture, CLIENT_STOPS, script, words);
    if (fixture->engine != ENGINE_SQLITE)
        client_expect_refusal(fixture, CLIENT_CARRIES_ON, script, words);
    fixture_expect_table(fixture, CUSTOMER, sample_after_3);
    ck_assert(!fixture_has_table(fixture, "loadrewind.actions"));
}

START_TEST(a_script_refuses_another_database)
{
    g_autoptr(Fixture) fixture = sample_new();
    g_autoptr(Fixture) twin = sample_new();
    g_autofree char *script = script_of(fixture, ROLLBACK(.last = 1));
    expect_no_trace(twin, script, "other database");
}
END_TEST

START_TEST(a_blocked_script_refuses_to_run)
{
    g_autoptr(Fixture) fixture = sample_new();
    g_autofree char *script = script_of(fixture, ROLLBACK(.last = 3));
    ck_assert_ptr_nonnull(strstr(script, "empties-table"));
    expect_no_trace(fixture, script, "loadrewind: blocked");
}
END_TEST

/* The DELETE has run when the UPDATE fails, so a client that went on to commit would show. */
START_TEST(an_error_halfway_commits_nothing)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_sql(fixture, "CREATE TABLE {dim.customer} (code int, born {time}, died {time}, "
                         "CONSTRAINT stays_closed CHECK (born > '" LOAD_2 "' OR died IS NOT NULL));"
                         "INSERT INTO {dim.customer} VALUES (1, '" LOAD_1 "', '" LOAD_3 "'), "
                         "(1, '" LOAD_3 "', NULL)");
    fixture_rules(fixture, CUSTOMER_RULE(""));
    g_autofree char *before = fixture_dump(fixture, CUSTOMER);
    g_autofree char *script = script_of(fixture, ROLLBACK(.last = 1));
    client_expect_refusal(fixture,
                          fixture->engine == ENGINE_SQLITE ? CLIENT_STOPS : CLIENT_CARRIES_ON,
                          script, "stays_closed");
    fixture_expect_table(fixture, CUSTOMER, before);
    fixture_expect_journal(fixture, "rollback abandoned");
}
END_TEST

static void expect_hostile_record(Fixture *fixture)
{
    g_autoptr(Plan) refreshing = fixture_plan(fixture, REQUEST(ACTION_PURGE));
    const Action *action = fixture->warehouse->actions->pdata[0];
    ck_assert_str_eq(action->reason, HOSTILE);
    ck_assert_str_eq(action->user, HOSTILE);
    fixture_expect_rows(fixture, "SELECT COUNT(*) FROM canary", "1");
}

START_TEST(a_users_text_stays_text)
{
    g_autoptr(Fixture) fixture = sample_new();
    fixture_sql(fixture, "CREATE TABLE canary (alive int); INSERT INTO canary VALUES (1)");
    g_autofree char *script =
        script_of(fixture, ROLLBACK(.last = 1, .reason = TEXT(HOSTILE), .user = TEXT(HOSTILE)));
    /* sqlcmd would replace a variable anywhere. */
    ck_assert_ptr_null(strstr(script, "$("));
    ck_assert_ptr_null(strchr(script, '\r'));
    client_run(fixture, script);
    fixture_expect_table(fixture, CUSTOMER, sample_after_2);
    expect_hostile_record(fixture);

    /* The undo's summary quotes the user of the action that it takes back. */
    g_autofree char *undo =
        script_of(fixture, REQUEST(ACTION_UNDO, .reason = TEXT(HOSTILE), .user = TEXT(HOSTILE)));
    client_run(fixture, undo);
    fixture_expect_table(fixture, CUSTOMER, sample_after_3);
    fixture_do(fixture, ROLLBACK(.last = 2, .reason = TEXT(HOSTILE), .user = TEXT(HOSTILE)));
    expect_hostile_record(fixture);
    fixture_expect_no_plan(fixture, RESET_OF(CUSTOMER, "dim.none"), ERROR_USAGE, "no table");
    fixture_expect_no_plan(fixture, ROLLBACK(.last = 1, .reason = TEXT("caf\xe9")), ERROR_USAGE,
                           "UTF-8");
}
END_TEST

START_TEST(odd_names_stay_names)
{
    g_autoptr(Fixture) fixture = fixture_new();
    /* Babelfish itself cannot create a name that holds a double quote. */
    const char *table = fixture->babelfish ? "dim.l'été ] $$ -- x" : "dim.l'été \"]\" $$ -- x";
    fixture_sqlf(fixture,
                 "CREATE TABLE {%s} (\"rowid\" int, \"é 'x' ]\" {text}, \"né $script$ le\" {time}, "
                 "\"to; --\" {time});"
                 "INSERT INTO {%s} VALUES (7, 'a', '" LOAD_1 "', '" LOAD_2 "'), "
                 "(7, 'b', '" LOAD_2 "', NULL)",
                 table, table);
    fixture_rules(fixture, "{ match = \"dim.*\"; valid_from = \"né $script$ le\"; "
                           "valid_to = \"to; --\"; key = [\"rowid\"]; }");
    g_autofree char *before = fixture_dump(fixture, table);
    g_autofree char *script = script_of(fixture, ROLLBACK_OF(table, .last = 1));
    client_run(fixture, script);
    fixture_expect_table(fixture, table, "7|a|" LOAD_1 "|NULL\n");
    g_autofree char *undo = script_of(fixture, UNDO);
    client_run(fixture, undo);
    fixture_expect_table(fixture, table, before);
}
END_TEST

START_TEST(names_that_no_script_can_hold_are_refused)
{
    static const char *const names[] = {"a\nGO\nb", "a\rb", "$(x)"};
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_rules(fixture, "{ match = \"fact.*\"; load = \"job\"; }");
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *table = g_strdup_printf("fact.t%zu", i);
        fixture_sqlf(fixture, "CREATE TABLE {%s} (job int, \"%s\" int)", table, names[i]);
        fixture_expect_no_plan(fixture, RESET_OF(table), ERROR_USAGE, "Rename it");
    }
}
END_TEST

START_TEST(sqlcmd_runs_a_script_and_reports_a_refusal)
{
    client_use_sqlcmd();
    g_autoptr(Fixture) fixture = sample_new();
    fixture_sql(fixture, "CREATE TABLE canary (alive int); INSERT INTO canary VALUES (1)");
    g_autofree char *stale = script_of(fixture, ROLLBACK(.last = 2));
    g_autofree char *script =
        script_of(fixture, ROLLBACK(.last = 1, .reason = TEXT(HOSTILE), .user = TEXT(HOSTILE)));
    ck_assert_ptr_nonnull(strstr(script, "sqlcmd -b"));
    client_run(fixture, script);
    expect_hostile_record(fixture);
    client_expect_refusal(fixture, CLIENT_STOPS, stale, "stale plan");
    fixture_expect_table(fixture, CUSTOMER, sample_after_2);
    g_autofree char *undo = script_of(fixture, UNDO);
    client_run(fixture, undo);
    fixture_expect_table(fixture, CUSTOMER, sample_after_3);
}
END_TEST

int main(void)
{
    const TTest *const tests[] = {a_fresh_script_works_once,
                                  a_stale_script_changes_nothing,
                                  a_script_refuses_another_database,
                                  a_blocked_script_refuses_to_run,
                                  an_error_halfway_commits_nothing,
                                  a_users_text_stays_text,
                                  odd_names_stay_names};
    Suite *suite = suite_create("scripts");
    const EngineSet engines = client_engines(ON_ALL, G_N_ELEMENTS(tests));
    for (size_t i = 0; i < G_N_ELEMENTS(tests); i++)
        fixture_add(suite, tests[i], 1, engines);
    fixture_add(suite, names_that_no_script_can_hold_are_refused, 1, ON_ALL);
    if (client_has_sqlcmd())
        fixture_add(suite, sqlcmd_runs_a_script_and_reports_a_refusal, 1, ON_SQLSERVER);
    else
        runner_skip(1, "sqlcmd is not on the PATH");
    return fixture_run(suite);
}
