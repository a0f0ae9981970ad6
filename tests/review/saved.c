/* `apply` of a saved script does what --execute does, and refuses any file but the original. */
#include "actions/saved.h"

#include "actions/history.h"
#include "actions/survey.h"
#include "base/text.h"
#include "commands/shop.h"
#include "engine/client.h"
#include "journal/journal.h"
#include "review/file.h"
#include "review/proof.h"
#include "review/suites.h"
#include "script/review.h"
#include "trips/mart.h"

#define YRES_ROLLBACK REQUEST(ACTION_ROLLBACK, .tables = LIST("ODS.*"), .last = 1)

static const Action *newest_action(Fixture *fixture)
{
    ck_assert(survey_refresh(fixture_warehouse(fixture), NULL));
    return fixture->warehouse->actions->pdata[0];
}

static char *newest_log(Fixture *fixture)
{
    const Action *action = newest_action(fixture);
    g_autoptr(GPtrArray) log = journal_log(fixture->warehouse, action->id, NULL);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s %s %d\n", action->kind, action->status, action->undoable);
    FOR_EACH (const Event, event, log)
        g_string_append_printf(text, "%s %" G_GINT64_FORMAT "\n", event->step, event->rows);
    return g_string_free(text, FALSE);
}

static void expect_same_steps(const Plan *saved, const Plan *plan)
{
    ck_assert_uint_eq(saved->steps->len, plan->steps->len);
    FOR_EACH (const Step, step, plan->steps) {
        const Step *read = saved->steps->pdata[step_at];
        ck_assert_str_eq(read->title, step->title);
        ck_assert_pstr_eq(read->table, step->table);
        ck_assert_int_eq(read->rows, step->rows);
    }
}

/* Plans, and applies the file in a session that has not seen the plan. */
static void do_by_file(Fixture *fixture, const Request *request)
{
    g_autoptr(Plan) plan = fixture_plan(fixture, request);
    fixture_close(fixture);
    g_autoptr(Plan) saved = file_plan(fixture, plan->script);
    g_autofree char *review = review_text(plan);
    g_autofree char *again = review_text(saved);
    fixture_expect_same("the file's review", again, review);
    proof_expect(saved);
    expect_same_steps(saved, plan);
    ck_assert_int_eq(saved->undoable, plan->undoable);
    ck_assert_uint_eq(saved->targets->len, plan->targets->len);
    fixture_apply(fixture, saved);
    const Action *action = newest_action(fixture);
    ck_assert_str_eq(action->id, plan->id);
    ck_assert_str_eq(action->status, "succeeded");
    ck_assert_pstr_eq(action->sha256, plan->sha256);
}

static const struct {
    const Request *request;
    const char *first; /* SQL */
} day[] = {
    {.request = LAST_CUSTOMER_LOAD},
    {.request = REQUEST(ACTION_UNDO)},
    {.request = REQUEST(ACTION_RESET, .tables = LIST("dim.customer", "fact.*"))},
    {.request = REQUEST(ACTION_UNDO)},
    {.request = REQUEST(ACTION_BACKOUT, .tables = FACTS, .load = TEXT("2"))},
    {.request = REQUEST(ACTION_RESNAPSHOT, .tables = CUSTOMER)},
    {.request = REQUEST(ACTION_CHECKPOINT, .tables = SALE)},
    {REQUEST(ACTION_ROLLBACK, .tables = SALE, .to = TEXT("c1")),
     "UPDATE {fact.sale} SET amount = 0 WHERE job = 1; DELETE FROM {fact.sale} WHERE job = 3"},
    {.request = REQUEST(ACTION_CHECKPOINT, .tables = SALE, .drops = true)},
    {.request = REQUEST(ACTION_ROLLBACK, .tables = SALE, .last = 1, .no_undo = true)},
    {.request = REQUEST(ACTION_PURGE)},
};

START_TEST(a_file_does_what_its_command_does)
{
    g_autoptr(Fixture) direct = shop_new();
    g_autoptr(Fixture) by_file = shop_new();
    for (size_t i = 0; i < G_N_ELEMENTS(day); i++) {
        if (day[i].first != NULL) {
            fixture_sql(direct, day[i].first);
            fixture_sql(by_file, day[i].first);
        }
        fixture_do(direct, day[i].request);
        do_by_file(by_file, day[i].request);
        g_autofree char *rows = shop_rows(direct);
        shop_expect_rows(by_file, action_kind_name(day[i].request->kind), rows);
        g_autofree char *log = newest_log(direct);
        g_autofree char *other = newest_log(by_file);
        fixture_expect_same("the log", other, log);
    }
}
END_TEST

START_TEST(a_file_installs_the_procedures)
{
    g_autoptr(Fixture) fixture = fixture_new();
    do_by_file(fixture, REQUEST(ACTION_INSTALL));
    g_autoptr(Plan) again = fixture_plan(fixture, REQUEST(ACTION_INSTALL));
    ck_assert(again->idle);
}
END_TEST

/* Past 50 changes PostgreSQL's script comes in parts, and past 500 steps the log does. */
START_TEST(a_long_file_logs_every_step)
{
    const int tables = _i == 0 ? 14 : 63;
    g_autoptr(Fixture) fixture = mart_new(MART_YRES, tables);
    do_by_file(fixture, YRES_ROLLBACK);
    ck_assert_int_eq(
        fixture_number(fixture, "SELECT COUNT(*) FROM {loadrewind.log} WHERE line > 0"),
        1 + 8 * tables);
    ck_assert_int_eq(fixture_number(fixture, "SELECT COUNT(*) FROM {LoadManagement.SurrogateKeys}"),
                     (gint64)2 * tables);
    fixture_expect_rows(fixture, "SELECT COUNT(*) FROM {ODS.t13}", "3");
}
END_TEST

static void expect_refused(Fixture *fixture, const char *bytes, gssize length, ErrorCode code,
                           const char *words)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Plan) plan = file_read(fixture, bytes, length, &error);
    ck_assert_msg(plan == NULL, "%zd bytes were taken, where \"%s\" was expected", length, words);
    expect_error(error, code, words);
}

static void expect_edit_refused(Fixture *fixture, const char *script, const char *from,
                                const char *to)
{
    g_autoptr(GString) text = g_string_new(script);
    ck_assert_uint_eq(g_string_replace(text, from, to, 1), 1);
    expect_refused(fixture, text->str, -1, ERROR_USAGE, "was edited");
}

START_TEST(a_file_that_is_not_the_whole_original_is_refused)
{
    g_autoptr(Fixture) fixture = shop_new();
    g_autofree char *rows = shop_rows(fixture);
    g_autoptr(Plan) plan = fixture_plan(fixture, LAST_CUSTOMER_LOAD);
    expect_refused(fixture, "", 0, ERROR_USAGE, "is not a script");
    expect_refused(fixture, "DELETE FROM x;\n", -1, ERROR_USAGE, "is not a script");
    expect_refused(fixture, "\xff\xfe\x01", 3, ERROR_USAGE, "is not a script");
    expect_refused(fixture, "SQLite format 3\0\1", 17, ERROR_USAGE, "is not a script");
    g_autofree char *review = review_text(plan);
    expect_refused(fixture, review, -1, ERROR_USAGE, "is not a script");

    expect_edit_refused(fixture, plan->script, "\"valid_from\" > ", "\"valid_from\" >= ");
    expect_edit_refused(fixture, plan->script, "Remove 1 load", "Remove 0 loads");
    expect_edit_refused(fixture, plan->script, "\"undoable\":true", "\"undoable\":false");
    expect_edit_refused(fixture, plan->script, "-- loadrewind", "SELECT 1;\n-- loadrewind");
    g_autofree char *longer = g_strconcat(plan->script, "SELECT 1;\n", NULL);
    expect_refused(fixture, longer, -1, ERROR_USAGE, "was edited");
    g_autofree char *twice = g_strconcat(plan->script, plan->script, NULL);
    expect_refused(fixture, twice, -1, ERROR_USAGE, "was edited");

    const gssize whole = (gssize)strlen(plan->script);
    for (gssize length = whole - 1; length > 200; length -= whole - length < 100 ? 1 : 211)
        expect_refused(fixture, plan->script, length, ERROR_USAGE, "is cut short");
    shop_expect_rows(fixture, "after the refusals", rows);
    ck_assert(!fixture_has_table(fixture, "loadrewind.actions"));
}
END_TEST

START_TEST(a_file_runs_once_whoever_ran_it)
{
    g_autoptr(Fixture) fixture = shop_new();
    g_autoptr(Plan) plan = fixture_plan(fixture, LAST_CUSTOMER_LOAD);
    g_autoptr(Plan) rival = file_plan(fixture, plan->script);
    if (_i == 0)
        fixture_apply(fixture, plan);
    else
        client_run(fixture, plan->script);
    ck_assert_pstr_eq(newest_action(fixture)->sha256, _i == 0 ? plan->sha256 : NULL);
    fixture_do(fixture, REQUEST(ACTION_UNDO));
    g_autofree char *rows = shop_rows(fixture);
    g_autofree char *log = fixture_dump(fixture, "loadrewind.log");
    g_autofree char *actions = fixture_dump(fixture, "loadrewind.actions");

    expect_refused(fixture, plan->script, -1, ERROR_STALE, "has run already");
    fixture_expect_no_apply(fixture, rival, ERROR_STALE, "expected none, found Succeeded");
    client_expect_refusal(fixture, CLIENT_STOPS, plan->script,
                          "already run: loadrewind.actions: status of this action: expected none, "
                          "found Succeeded");
    shop_expect_rows(fixture, "after the refusals", rows);
    fixture_expect_table(fixture, "loadrewind.log", log);
    fixture_expect_table(fixture, "loadrewind.actions", actions);
}
END_TEST

START_TEST(a_file_of_another_database_is_refused)
{
    g_autoptr(Fixture) planned = shop_new();
    g_autoptr(Fixture) other = shop_new();
    g_autoptr(Plan) plan = fixture_plan(planned, LAST_CUSTOMER_LOAD);
    expect_refused(other, plan->script, -1, ERROR_USAGE, "belongs to another database");
    g_autofree char *words = g_strdup_printf("expected %s, found %s", planned->warehouse->database,
                                             other->warehouse->database);
    client_expect_refusal(other, CLIENT_STOPS, plan->script, words);

    g_autofree char *path = runner_write("ticket.sql", plan->script, -1);
    g_autoptr(Seal) seal = seal_read(path, NULL);
    g_autoptr(GError) error = NULL;
    seal->engine = fixture_pick("PostgreSQL", "SQL Server", "SQLite");
    ck_assert_ptr_null(saved_plan(planned->warehouse, seal, NULL, &error));
    expect_error(error, ERROR_USAGE, seal->engine);
    ck_assert(!fixture_has_table(other, "loadrewind.actions"));
    ck_assert(!fixture_has_table(planned, "loadrewind.actions"));
}
END_TEST

static const struct {
    const char *line_end, *mark, *encoding;
} copies[] = {
    {"\r\n", "", "UTF-8"},          {"\n", "\ufeff", "UTF-8"},    {"\r\n", "\ufeff", "UTF-8"},
    {"\r\n", "\ufeff", "UTF-16LE"}, {"\n", "\ufeff", "UTF-16BE"},
};

START_TEST(a_copy_from_windows_runs_with_the_hash_of_the_original)
{
    g_autoptr(Fixture) fixture = shop_new();
    g_autofree char *rows = shop_rows(fixture);
    for (size_t i = 0; i < G_N_ELEMENTS(copies); i++) {
        g_autoptr(Plan) plan =
            fixture_plan(fixture, REQUEST(ACTION_ROLLBACK, .tables = SALE, .last = 1,
                                          .reason = TEXT("Größe\r\nzu groß")));
        g_autoptr(GString) text = g_string_new(plan->script);
        g_string_replace(g_string_prepend(text, copies[i].mark), "\n", copies[i].line_end, 0);
        gsize length = 0;
        g_autofree char *bytes =
            g_convert(text->str, -1, copies[i].encoding, "UTF-8", NULL, &length, NULL);
        g_autoptr(Plan) saved = file_read(fixture, bytes, (gssize)length, NULL);
        ck_assert_ptr_nonnull(saved);
        fixture_apply(fixture, saved);
        ck_assert_pstr_eq(newest_action(fixture)->sha256, plan->sha256);
        ck_assert_pstr_eq(newest_action(fixture)->reason, plan->request->reason);
        fixture_expect_rows(fixture, "SELECT MAX(job) FROM {fact.sale}", "3");
        shop_expect_undo(fixture, rows);
    }
}
END_TEST

START_TEST(a_file_that_fails_is_recorded_and_not_tried_again)
{
    g_autoptr(Fixture) fixture = mart_new(MART_YRES, 2);
    g_autoptr(Plan) plan = fixture_plan(fixture, YRES_ROLLBACK);
    fixture_sql(fixture, "UPDATE {LoadManagement.UsedTables} SET LatestRecord = '2026-03-09'"
                         " WHERE ActualTableName = 't1'");
    g_autoptr(Plan) saved = file_plan(fixture, plan->script);
    fixture_expect_no_apply(fixture, saved, ERROR_STALE,
                            "ODS.t1: watermark: expected 2026-03-02T14:00:00, found 2026-03-09");
    fixture_expect_rows(fixture, "SELECT COUNT(*) FROM {ODS.Customer}", "5");
    const Action *action = newest_action(fixture);
    ck_assert_str_eq(action->status, "failed");
    ck_assert_pstr_eq(action->sha256, plan->sha256);
    ck_assert_pstr_eq(action->applied_by, "approver");
    fixture_expect_rows(fixture,
                        "SELECT TableName, Status FROM {LoadManagement.DeletedLoads} ORDER BY 1",
                        "Customer|Failed: Stale plan\nt1|Failed: Stale plan");
    fixture_expect_rows(
        fixture, "SELECT errorMessage FROM {Config.ProcessLog} WHERE returnCode = 8", "Stale plan");
    fixture_expect_rows(fixture, "SELECT detail FROM {loadrewind.log} WHERE step = 'Failed'",
                        "Stale plan: ODS.t1: watermark: expected 2026-03-02T14:00:00, "
                        "found 2026-03-09");
    expect_refused(fixture, plan->script, -1, ERROR_STALE, "(failed)");
}
END_TEST

START_TEST(a_blocked_plan_makes_a_file_that_is_blocked)
{
    g_autoptr(Fixture) fixture = shop_new();
    g_autoptr(Plan) plan =
        fixture_plan(fixture, REQUEST(ACTION_ROLLBACK, .tables = SALE, .last = 4));
    g_autoptr(Plan) saved = file_plan(fixture, plan->script);
    fixture_expect_no_apply(fixture, saved, ERROR_BLOCKED, "empties-table");
    client_expect_refusal(fixture, CLIENT_STOPS, plan->script,
                          "fact.sale: blockers: expected none, found empties-table");
    ck_assert(!fixture_has_table(fixture, "loadrewind.actions"));
}
END_TEST

START_TEST(the_file_of_a_repeat_is_refused)
{
    g_autoptr(Fixture) fixture = shop_new();
    fixture_do(fixture,
               REQUEST(ACTION_BACKOUT, .tables = SALE, .load = TEXT("3"), .keep_set = true));
    g_autoptr(Plan) plan = fixture_plan(fixture, REQUEST(ACTION_REPEAT, .tables = SALE));
    expect_refused(fixture, plan->script, -1, ERROR_USAGE, "Run its command with --execute");
}
END_TEST

/* Returns the login's name, or NULL on SQLite, where a connection is read-only by itself. */
static char *become_reader(Fixture *fixture)
{
    static const char *const tables[] = {"dim.customer", "etl.marks", "etl.surrogates"};
    if (fixture->engine == ENGINE_SQLITE) {
        fixture->options.read_only = true;
        return NULL;
    }
    char *login = fixture_use_new_login(fixture);
    if (fixture->engine == ENGINE_POSTGRESQL)
        fixture_sqlf(fixture, "GRANT USAGE ON SCHEMA dim, etl TO %s", login);
    else if (!fixture->babelfish)
        fixture_sqlf(fixture, "GRANT VIEW DEFINITION TO %s", login);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        fixture_sqlf(fixture, "GRANT SELECT ON {%s} TO %s", tables[i], login);
    return login;
}

START_TEST(a_reader_plans_and_another_login_applies)
{
    g_autoptr(Fixture) fixture = shop_new();
    g_autofree char *rows = shop_rows(fixture);
    g_autofree char *url = g_strdup(fixture->url);
    const WarehouseOptions options = fixture->options;
    g_autofree char *reader = become_reader(fixture);
    g_autoptr(Plan) plan = fixture_plan(
        fixture, REQUEST(ACTION_ROLLBACK, .tables = CUSTOMER, .last = 1, .user = TEXT("planner")));
    ck_assert_ptr_null(plan_script_blocker(plan));
    ck_assert_msg(plan->undoable, "%.1500s", plan->script);
    fixture_expect_no_apply(fixture, plan, ERROR_BLOCKED, "");
    ck_assert(!fixture_has_table(fixture, "loadrewind.actions"));

    fixture_close(fixture);
    text_take(&fixture->url, g_steal_pointer(&url));
    fixture->options = options;
    fixture->password = options.password;
    g_autoptr(Plan) saved = file_plan(fixture, plan->script);
    fixture_apply(fixture, saved);
    const Action *action = newest_action(fixture);
    ck_assert_str_eq(action->user, "planner");
    ck_assert_pstr_eq(action->planned_as, reader);
    ck_assert_pstr_eq(action->applied_by, "approver");
    ck_assert_pstr_eq(action->login, fixture->warehouse->login);
    fixture_expect_rows(fixture, "SELECT COUNT(*) FROM {dim.customer}", "4");
    shop_expect_undo(fixture, rows);
}
END_TEST

void saved_add(Suite *suite)
{
    const EngineSet with_client = client_engines(ON_ALL, 4);
    fixture_add(suite, a_file_does_what_its_command_does, 1, ON_ALL);
    fixture_add(suite, a_file_installs_the_procedures, 1, ON_SQLSERVER);
    fixture_add(suite, a_long_file_logs_every_step, 2, ON_ALL);
    fixture_add(suite, a_file_that_is_not_the_whole_original_is_refused, 1, ON_ALL);
    fixture_add(suite, a_file_runs_once_whoever_ran_it, 2, with_client);
    fixture_add(suite, a_file_of_another_database_is_refused, 1, with_client);
    fixture_add(suite, a_copy_from_windows_runs_with_the_hash_of_the_original, 1, ON_ALL);
    fixture_add(suite, a_file_that_fails_is_recorded_and_not_tried_again, 1, ON_ALL);
    fixture_add(suite, a_blocked_plan_makes_a_file_that_is_blocked, 1, with_client);
    fixture_add(suite, the_file_of_a_repeat_is_refused, 1, ON_ALL);
    fixture_add(suite, a_reader_plans_and_another_login_applies, 1, ON_ALL);
}
