/* A server names who holds a lock, and that session lives on. For a file, see tests/cli. */
#include "actions/apply.h"
#include "actions/holders.h"
#include "base/text.h"
#include "monitor/suites.h"

static Fixture *make_tables(void)
{
    Fixture *fixture = fixture_new();
    fixture_sql(fixture, "CREATE TABLE {fact.Sale} (id int PRIMARY KEY, job int);"
                         "CREATE TABLE {fact.other} (id int PRIMARY KEY, job int);"
                         "INSERT INTO {fact.Sale} VALUES (1, 1), (2, 2)");
    fixture_rules(fixture, "{ match = \"fact.*\"; load = \"job\"; }");
    return fixture;
}

static Db *begin_with(Fixture *fixture, const char *statement)
{
    Db *db = fixture_connect(fixture);
    g_autofree char *sql = fixture_expand(fixture, statement);
    expect_rows(db, "BEGIN TRANSACTION", "");
    expect_rows(db, sql, "");
    return db;
}

static void expect_holder(const Fixture *fixture, const char *text, Db *holder)
{
    gint64 session = 0;
    ck_assert(db_number(holder, fixture_pick("", "SELECT pg_backend_pid()", "SELECT @@SPID"),
                        &session, NULL));
    /* Through FreeTDS's ODBC driver, the test's own session has no program name. */
    const bool is_nameless = text_matches("*odbc=freetds*", fixture->url);
    g_autofree char *pattern =
        g_strdup_printf("^Lock held by session %" G_GINT64_FORMAT ", login \\w+, %shost \\S+, "
                        "since 20\\d\\d-\\d\\d-\\d\\d \\d\\d:\\d\\d:\\d\\d "
                        "UTC, last statement: INSERT INTO .*\\(77, 3\\)\\z",
                        session, is_nameless ? "" : "program \\w+, ");
    ck_assert_msg(g_regex_match_simple(pattern, text, G_REGEX_MULTILINE, 0), "%s", text);
    ck_assert_ptr_eq(strstr(text, "Lock held"), g_strrstr(text, "Lock held"));
}

START_TEST(a_timeout_names_the_holder_and_no_bystander)
{
    g_autoptr(Fixture) fixture = make_tables();
    fixture->options.lock_timeout_ms = 300;
    g_autoptr(Plan) plan =
        fixture_plan(fixture, REQUEST(ACTION_ROLLBACK, .tables = LIST("fact.Sale"), .last = 1));
    g_autoptr(Db) bystander = begin_with(fixture, "INSERT INTO {fact.other} VALUES (5, 1)");
    g_autoptr(Db) holder = begin_with(fixture, "INSERT INTO {fact.Sale}\n  VALUES (77, 3)");
    g_autoptr(GError) error = NULL;
    Warehouse *warehouse = fixture_warehouse(fixture);
    ck_assert(!apply_plan(warehouse, plan, NULL, NULL, &error));
    holders_explain(warehouse, warehouse->options.profile, plan, &error);
    expect_error(error, ERROR_LOCK_TIMEOUT, "Nothing was changed");
    expect_holder(fixture, error->message, holder);
    expect_rows(holder, "COMMIT", "");
    ck_assert_int_eq(fixture_number(fixture, "SELECT COUNT(*) FROM {fact.Sale}"), 3);
}
END_TEST

typedef struct {
    Warehouse *warehouse;
    const Plan *plan;
} Waiter;

static void *apply_and_wait(void *data)
{
    const Waiter *waiter = data;
    return GINT_TO_POINTER(apply_plan(waiter->warehouse, waiter->plan, NULL, NULL, NULL));
}

START_TEST(a_second_connection_sees_who_is_waited_for)
{
    g_autoptr(Fixture) fixture = make_tables();
    fixture->options.lock_timeout_ms = 30000;
    g_autoptr(Plan) plan =
        fixture_plan(fixture, REQUEST(ACTION_ROLLBACK, .tables = LIST("fact.Sale"), .last = 1));
    Waiter waiter = {fixture_warehouse(fixture), plan};
    const gint64 session = holders_session(waiter.warehouse);
    g_autoptr(Warehouse) other = g_new0(Warehouse, 1);
    other->options = waiter.warehouse->options;
    g_autoptr(Db) holder = begin_with(fixture, "INSERT INTO {fact.Sale} VALUES (77, 3)");
    g_autofree char *text = holders_blocking(other, session);
    ck_assert_ptr_null(text);

    GThread *thread = g_thread_new("waiter", apply_and_wait, &waiter);
    for (int tries = 0; text == NULL && tries < 1000; tries++) {
        g_usleep(20000);
        text = holders_blocking(other, session);
    }
    ck_assert_ptr_nonnull(text);
    expect_holder(fixture, text, holder);
    expect_rows(holder, "ROLLBACK", "");
    ck_assert(GPOINTER_TO_INT(g_thread_join(thread)));
}
END_TEST

START_TEST(a_login_without_rights_is_not_shown_the_statement)
{
    g_autoptr(Fixture) fixture = make_tables();
    g_autoptr(Db) holder = begin_with(fixture, "LOCK TABLE {fact.Sale}");
    g_autofree char *login = fixture_use_new_login(fixture);
    Warehouse *warehouse = fixture_warehouse(fixture);
    g_autoptr(GError) error = NULL;
    error_set(&error, ERROR_LOCK_TIMEOUT, "Timed out.");
    holders_explain(warehouse, warehouse->options.profile, NULL, &error);
    expect_error(error, ERROR_LOCK_TIMEOUT, "Timed out.\nLock held by session ");
    ck_assert_msg(strstr(error->message, "statement") == NULL, "%s", error->message);
}
END_TEST

void locks_add(Suite *suite)
{
    fixture_add(suite, a_timeout_names_the_holder_and_no_bystander, 1, ON_SERVERS);
    fixture_add(suite, a_second_connection_sees_who_is_waited_for, 1, ON_SERVERS);
    fixture_add(suite, a_login_without_rights_is_not_shown_the_statement, 1, ON_POSTGRESQL);
}
