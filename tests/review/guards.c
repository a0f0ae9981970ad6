/* A guard that fails names its table, what it expected and what it found, whoever runs it. */
#include "commands/shop.h"
#include "engine/client.h"
#include "review/file.h"
#include "review/suites.h"
#include "trips/mart.h"

static Fixture *yres_new(void)
{
    return mart_new(MART_YRES, 1);
}

static Fixture *star_new(void)
{
    return mart_new(MART_STAR, 2);
}

#define LAST_OF(...) REQUEST(ACTION_ROLLBACK, .tables = LIST(__VA_ARGS__), .last = 1)
#define CHECKPOINT REQUEST(ACTION_CHECKPOINT, .tables = SALE)
#define BACK_TO_C1 REQUEST(ACTION_ROLLBACK, .tables = SALE, .to = TEXT("c1"))
#define UNDO REQUEST(ACTION_UNDO)
#define SPOIL_SALE "UPDATE {fact.sale} SET amount = 0 WHERE job = 1"
#define YRES_LOG(status)                                                                           \
    "INSERT INTO {LoadManagement.LoadLog} (TargetTable, LoadStatus) VALUES ('Customer', '" status  \
    "')"

/* In this order: an action, SQL, the plan, and what then happens to the warehouse. */
static const struct {
    Fixture *(*make)(void);
    const Request *earlier;
    const char *before;
    const Request *request;
    const char *then;
    const char *words;
} guards[] = {
    {shop_new, LAST_CUSTOMER_LOAD, .request = UNDO, "DELETE FROM {dim.customer} WHERE id = 2",
     "dim.customer: rows: expected 4, found 3"},
    {shop_new, .request = LAST_OF("fact.sale"), "UPDATE {fact.sale} SET job = 5 WHERE job = 4",
     "fact.sale: rows for \"Delete rows\": expected 1, newest stamp 4, highest id 5; found 1, "
     "newest stamp 5, highest id 5"},
    {shop_new, .request = LAST_CUSTOMER_LOAD,
     "UPDATE {dim.customer} SET valid_from = '" DAY_4 "' WHERE id = 4",
     "; found 2, newest stamp 2024-03-04 02:00:00"},
    {shop_new, .request = LAST_CUSTOMER_LOAD, "ALTER TABLE {dim.customer} ADD more int",
     "dim.customer: columns, triggers and foreign keys: expected 6 columns"},
    {shop_new, .request = LAST_CUSTOMER_LOAD, "ALTER TABLE {etl.marks} ADD more int",
     "; found 3 columns"},
    {shop_new, .request = LAST_CUSTOMER_LOAD, "UPDATE {etl.marks} SET mark_value = 32",
     "dim.customer: watermark: expected 31, found 32"},
    {shop_new, .request = LAST_CUSTOMER_LOAD, "DELETE FROM {etl.marks}",
     "dim.customer: watermark: expected 31, found no row"},
    {shop_new, NULL, "UPDATE {etl.marks} SET mark_value = 21", LAST_CUSTOMER_LOAD,
     "UPDATE {etl.marks} SET mark_value = 32", "dim.customer: watermark: expected 21, found 32"},
    {shop_new, .request = LAST_CUSTOMER_LOAD,
     "INSERT INTO {etl.surrogates} VALUES (5, '" DAY_4 "')",
     "etl.surrogates: rows for \"Delete surrogate keys\": expected 1, found 2"},
    {shop_new, .request = LAST_CUSTOMER_LOAD, "UPDATE {dim.customer} SET id = 1 WHERE sk = 4",
     "dim.customer: keys with a current row: expected 3, current rows 3; found 2, current rows 3"},
    {shop_new, NULL, "CREATE TABLE {etl.fan} (sk bigint REFERENCES {dim.customer} (sk))",
     LAST_CUSTOMER_LOAD, "INSERT INTO {etl.fan} VALUES (5), (6)",
     "dim.customer: rows of etl.fan that point at those that leave: expected 0, found 2"},
    {shop_new, LAST_CUSTOMER_LOAD, .request = UNDO,
     "UPDATE {dim.customer} SET city = 'Wien' WHERE sk = 3",
     "dim.customer: rows changed by \"Close versions again\": expected 1, found 0"},
    {shop_new, .request = REQUEST(ACTION_RESET, .tables = SALE),
     "INSERT INTO {fact.sale} (job) VALUES (9); DELETE FROM {fact.sale} WHERE job = 9",
     "fact.sale: identity counter: expected 5, found 6"},
    {shop_new, LAST_CUSTOMER_LOAD, .request = LAST_OF("fact.sale"),
     "UPDATE {loadrewind.format} SET version = 2",
     "loadrewind.format: version: expected 1, found 2"},
    {shop_new, CHECKPOINT, SPOIL_SALE, BACK_TO_C1, "UPDATE {fact.sale} SET amount = 0",
     "fact.sale: rows that differ: expected inserted 0, changed 1, deleted 0, fingerprint "},
    {shop_new, CHECKPOINT, SPOIL_SALE, BACK_TO_C1,
     "UPDATE {loadrewind.states} SET action_id = 'another'", ", found another"},
    {yres_new, .request = LAST_OF("ODS.Customer"), YRES_LOG("RUNNING"),
     "ODS.Customer: planned or running loads in LoadManagement.LoadLog: expected 0, found 1"},
    {yres_new, .request = LAST_OF("ODS.Customer"), YRES_LOG("FAILED"),
     "ODS.Customer: failed loads in LoadManagement.LoadLog: expected 0, found 1"},
    {star_new, .request = LAST_OF("mart.*"),
     "INSERT INTO {etl.runs} VALUES (4, '2026-03-04 02:00:00', NULL, 'BUSY')",
     "etl.runs: runs that have started since: expected 0, found 1"},
    {star_new, .request = LAST_OF("mart.*"), "UPDATE {etl.runs} SET status = 'BAD' WHERE id = 2",
     "etl.runs: runs that did not succeed: expected 0, found 1"},
};

/* A script is tried once, so the client gets a plan of its own. */
static void expect_stop(Fixture *fixture, const Request *request, const char *then,
                        const char *words)
{
    g_autoptr(Plan) ours = fixture_plan(fixture, request);
    g_autoptr(Plan) theirs = fixture_plan(fixture, request);
    expect_unblocked(ours->checks);
    g_autoptr(Plan) saved = file_plan(fixture, ours->script);
    fixture_sql(fixture, then);
    const char *table = ((const Target *)ours->targets->pdata[0])->table->label;
    g_autofree char *rows = fixture_dump(fixture, table);
    fixture_expect_no_apply(fixture, saved, ERROR_STALE, words);
    /* sqlite3 shows the message as a literal. */
    g_autoptr(GString) shown = g_string_new(words);
    g_string_replace(shown, "'", fixture_pick("''", "'", "'"), 0);
    client_expect_refusal(fixture, CLIENT_STOPS, theirs->script, shown->str);
    fixture_expect_table(fixture, table, rows);
}

START_TEST(a_guard_says_what_it_expected_and_found)
{
    g_autoptr(Fixture) fixture = guards[_i].make();
    if (guards[_i].earlier != NULL)
        fixture_do(fixture, guards[_i].earlier);
    if (guards[_i].before != NULL)
        fixture_sql(fixture, guards[_i].before);
    expect_stop(fixture, guards[_i].request, guards[_i].then, guards[_i].words);
}
END_TEST

START_TEST(a_byte_order_mark_does_not_make_the_client_pass_the_guards)
{
    g_autoptr(Fixture) fixture = shop_new();
    g_autoptr(Plan) plan = fixture_plan(fixture, LAST_OF("fact.sale"));
    fixture_sql(fixture, "INSERT INTO {fact.sale} (job) VALUES (9)");
    g_autofree char *rows = fixture_dump(fixture, "fact.sale");
    g_autofree char *marked = g_strconcat("\xef\xbb\xbf", plan->script, NULL);
    client_expect_refusal(fixture, CLIENT_STOPS, marked, "fact.sale: rows: expected 5, found 6");
    fixture_expect_table(fixture, "fact.sale", rows);
}
END_TEST

START_TEST(a_name_with_a_line_break_is_refused_for_that)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_sql(fixture, "CREATE TABLE \"a\nb\" (valid_from {time}, valid_to {time})");
    fixture_expect_no_plan(fixture, LAST_OF("*b"), ERROR_USAGE, "control character");
}
END_TEST

static const char *const names[] = {"fact.100% of %s and %d", "fact.it's Größe 大"};

START_TEST(a_guard_says_any_name_as_it_is)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_sqlf(fixture, "CREATE TABLE {%1$s} (job int); INSERT INTO {%1$s} VALUES (1), (2)",
                 names[_i]);
    fixture_rules(fixture, "{ match = \"fact.*\"; load = \"job\"; }");
    g_autofree char *then = g_strdup_printf("UPDATE {%s} SET job = 3 WHERE job = 2", names[_i]);
    g_autofree char *words = g_strconcat(
        names[_i],
        ": rows for \"Delete rows\": expected 1, newest stamp 2; found 1, newest stamp 3", NULL);
    expect_stop(fixture, LAST_OF("fact.*"), then, words);
    g_autofree char *alter = g_strdup_printf("ALTER TABLE {%s} ADD more int", names[_i]);
    g_autofree char *columns = g_strconcat(names[_i], ": columns, triggers and foreign keys", NULL);
    expect_stop(fixture, LAST_OF("fact.*"), alter, columns);
}
END_TEST

START_TEST(a_purge_counts_the_actions_that_came_between)
{
    g_autoptr(Fixture) fixture = shop_new();
    fixture_do(fixture, LAST_CUSTOMER_LOAD);
    g_autoptr(Plan) plan = fixture_plan(fixture, REQUEST(ACTION_PURGE));
    fixture_do(fixture, UNDO);
    g_autoptr(Plan) saved = file_plan(fixture, plan->script);
    fixture_expect_no_apply(
        fixture, saved, ERROR_STALE,
        "loadrewind.actions: newer actions that use these copies: expected 0, found 1");
}
END_TEST

START_TEST(a_reset_names_the_table_whose_sequence_is_now_shared)
{
    g_autoptr(Fixture) fixture = shop_new();
    expect_stop(fixture, REQUEST(ACTION_RESET, .tables = SALE),
                "CREATE TABLE other (id bigint DEFAULT nextval('fact.sale_id_seq'))",
                "fact.sale: other tables on its sequence: expected none, found one");
}
END_TEST

void guards_add(Suite *suite)
{
    fixture_add(suite, a_byte_order_mark_does_not_make_the_client_pass_the_guards, 1,
                client_engines(ON_SQLITE | ON_POSTGRESQL, 1));
    fixture_add(suite, a_name_with_a_line_break_is_refused_for_that, 1, ON_SQLITE | ON_POSTGRESQL);
    const int tests = G_N_ELEMENTS(guards) + G_N_ELEMENTS(names);
    const EngineSet with_client = client_engines(ON_ALL, tests);
    fixture_add(suite, a_guard_says_what_it_expected_and_found, G_N_ELEMENTS(guards), with_client);
    fixture_add(suite, a_guard_says_any_name_as_it_is, G_N_ELEMENTS(names), with_client);
    fixture_add(suite, a_purge_counts_the_actions_that_came_between, 1, ON_ALL);
    fixture_add(suite, a_reset_names_the_table_whose_sequence_is_now_shared, 1,
                with_client & ON_POSTGRESQL);
}
