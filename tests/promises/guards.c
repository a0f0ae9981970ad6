/* Whatever arises after a script was saved, and would block a live plan, stops that script too. */
#include "engine/client.h"
#include "promises/suites.h"
#include "sql/dialect.h"

#define NOTE "CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';"
#define TRIGGER(verb)                                                                              \
    {                                                                                              \
        "CREATE TRIGGER watcher AFTER " verb " ON {dim.customer} BEGIN SELECT 1; END",             \
            NOTE "CREATE TRIGGER watcher AFTER " verb                                              \
                 " ON {dim.customer} EXECUTE FUNCTION note()",                                     \
            "CREATE TRIGGER watcher ON {dim.customer} AFTER " verb " AS PRINT 'fired'"             \
    }
#define EVERYWHERE(sql)                                                                            \
    {                                                                                              \
        sql, sql, sql                                                                              \
    }
#define SALE(action)                                                                               \
    "CREATE TABLE {fact.sale} (customer bigint REFERENCES {dim.customer} (id) " action ");"
#define SOLD "INSERT INTO {fact.sale} VALUES (6)"

static const struct {
    const char *blocker;
    bool of_undo;
    const char *before; /* the script is saved */
    const char *after[3];
} arrivals[] = {
    {"references", false, NULL, EVERYWHERE(SALE("ON DELETE CASCADE") SOLD)},
    {"references", false, NULL, EVERYWHERE(SALE("ON DELETE SET NULL") SOLD)},
    {"references", false, SALE("ON DELETE CASCADE"), EVERYWHERE(SOLD)},
    {"references", false, SALE(""), EVERYWHERE(SOLD)},
    {"references", false, SALE(""),
     EVERYWHERE("DROP TABLE {fact.sale};" SALE("ON DELETE CASCADE") SOLD)},
    {"references", false, NULL, TRIGGER("DELETE")},
    {"references", false, NULL, TRIGGER("UPDATE")},
    {"references", true, NULL, TRIGGER("INSERT")},
    {"broken-result", false, NULL, EVERYWHERE("UPDATE {dim.customer} SET code = 3 WHERE id = 4")},
    {"changed-since",
     true,
     NULL,
     {"ALTER TABLE {dim.customer} DROP COLUMN name; ALTER TABLE {dim.customer} ADD name int",
      "ALTER TABLE {dim.customer} ALTER born TYPE timestamp(1)",
      "ALTER TABLE {dim.customer} ALTER COLUMN name nvarchar(100)"}},
    {"changed-since",
     true,
     NULL,
     {NULL, "ALTER TABLE {dim.customer} ALTER name TYPE varchar(100)"}},
    {"references", false, NULL, {NULL, "CREATE TABLE heir () INHERITS ({dim.customer})"}},
    {"references", false, NULL, {NULL, "CREATE RULE r AS ON DELETE TO {dim.customer} DO NOTIFY x"}},
};

enum { ONLY_POSTGRESQL = 3 }; /* of them, at the end */

START_TEST(what_blocks_a_plan_stops_its_saved_script)
{
    g_autoptr(Fixture) fixture = sample_new();
    const char *const *after = arrivals[_i].after;
    const char *arrival = fixture_pick(after[0], after[1], after[2]);
    if (arrivals[_i].before != NULL)
        fixture_sql(fixture, arrivals[_i].before);
    if (arrivals[_i].of_undo)
        fixture_do(fixture, ROLLBACK(.last = 1));
    const Request *request = arrivals[_i].of_undo ? UNDO : ROLLBACK(.last = 1);
    g_autoptr(Plan) saved = fixture_plan(fixture, request);
    expect_unblocked(saved->checks);

    fixture_sql(fixture, arrival);
    g_autofree char *before = fixture_dump(fixture, CUSTOMER);
    fixture_expect_blocked(fixture, request, arrivals[_i].blocker, "");
    client_expect_refusal(fixture, CLIENT_STOPS, saved->script, "stale plan");
    fixture_expect_table(fixture, CUSTOMER, before);
}
END_TEST

START_TEST(an_index_or_an_unrelated_table_stops_nothing)
{
    g_autoptr(Fixture) fixture = sample_new();
    g_autoptr(Plan) saved = fixture_plan(fixture, ROLLBACK(.last = 1));
    fixture_sql(fixture, "CREATE INDEX by_birth ON {dim.customer} (born);"
                         "CREATE TABLE {dim.other} (id int PRIMARY KEY, "
                         "parent int REFERENCES {dim.other} (id))");
    client_run(fixture, saved->script);
    fixture_expect_table(fixture, CUSTOMER, sample_after_2);
}
END_TEST

START_TEST(a_row_that_changes_partition_fires_its_insert_trigger)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_sqlf(
        fixture,
        "CREATE TABLE {dim.customer} (code int, born {time}, died {time}) PARTITION BY LIST (%s);"
        "CREATE TABLE one PARTITION OF {dim.customer} FOR VALUES IN (%s);"
        "CREATE TABLE other PARTITION OF {dim.customer} DEFAULT;"
        "INSERT INTO {dim.customer} VALUES (1, '" LOAD_1 "', '" LOAD_2 "'), (1, '" LOAD_2
        "', NULL);" NOTE
        "CREATE TRIGGER watcher BEFORE INSERT ON one FOR EACH ROW EXECUTE FUNCTION note()",
        _i == 0 ? "(died IS NULL)" : "code", _i == 0 ? "true" : "1");
    fixture_rules(fixture, CUSTOMER_RULE(""));
    g_autoptr(Plan) plan = fixture_plan(fixture, ROLLBACK(.last = 1));
    if (_i == 0)
        expect_blocker(plan->checks, "references", "watcher");
    else
        expect_unblocked(plan->checks);
}
END_TEST

static const struct {
    const char *head;
    bool fires;
} heads[] = {
    {"t -- an insert gets no say on this\nAFTER UPDATE", true},
    {"/* on insert */ \"on insert\" AFTER/**/UPDATE OF died", true},
    {"[t ON x]\r\n\tupdate", true},
    {"insert_log BEFORE DELETE", true},
    {"e AFTER DELETE", true},
    {"'delete' /* delete */ -- update\nAFTER INSERT", false},
    {"éupdate INSERT", false},
};

START_TEST(a_triggers_verb_is_found_however_it_is_written)
{
    g_autoptr(Fixture) fixture = sample_new();
    fixture_sqlf(fixture, "CREATE TRIGGER %s ON {dim.customer} BEGIN SELECT 1; END",
                 heads[_i].head);
    g_autoptr(Plan) plan = fixture_plan(fixture, ROLLBACK(.last = 1));
    ck_assert_int_eq(plan_is_blocked(plan), heads[_i].fires);
}
END_TEST

START_TEST(a_saved_purge_spares_a_copy_that_was_used_since)
{
    g_autoptr(Fixture) fixture = sample_new();
    fixture_do(fixture, ROLLBACK(.last = 1));
    fixture_sql(fixture, "UPDATE {loadrewind.actions} SET started_at = '2025-01-01 00:00:00'");
    g_autoptr(Plan) saved = fixture_plan(fixture, REQUEST(ACTION_PURGE, .older_than = 30));
    fixture_do(fixture, UNDO);
    client_expect_refusal(fixture, CLIENT_STOPS, saved->script, "stale plan");
    g_autoptr(Plan) live = fixture_plan(fixture, REQUEST(ACTION_PURGE, .older_than = 30));
    ck_assert(live->idle);
}
END_TEST

/* Babelfish has none of these, so SQL Server's guard reads tables in the shape of its catalogs. */
START_TEST(a_script_sees_masks_and_policies_in_mock_catalogs)
{
    static const char *const states[][2] = {
        {"SELECT 1", "0"},
        {"INSERT INTO mock.masked_columns VALUES (OBJECT_ID('dim.customer'), 1)", "0"},
        {"DELETE FROM mock.rights WHERE name = 'UNMASK'", "1"},
        {"UPDATE mock.masked_columns SET object_id = 1", "0"},
        {"INSERT INTO mock.security_policies VALUES (7, 0);"
         "INSERT INTO mock.security_predicates VALUES (7, OBJECT_ID('dim.customer'), 0)",
         "0"},
        {"UPDATE mock.security_policies SET is_enabled = 1", "1"},
        {"UPDATE mock.security_predicates SET predicate_type = 1", "0"},
        {"INSERT INTO mock.tables VALUES (OBJECT_ID('dim.customer'), 1)", "1"},
        {"DELETE FROM mock.tables; DELETE FROM mock.rights", "1"},
    };
    g_autoptr(Fixture) fixture = sample_new();
    fixture_sql(fixture, "CREATE TABLE {mock.masked_columns} (object_id int, is_masked bit);"
                         "CREATE TABLE mock.security_policies (object_id int, is_enabled bit);"
                         "CREATE TABLE mock.security_predicates (object_id int, target_object_id "
                         "int, predicate_type int);"
                         "CREATE TABLE mock.tables (object_id int, is_memory_optimized bit);"
                         "CREATE TABLE mock.rights (name varchar(20));"
                         "INSERT INTO mock.rights VALUES ('UNMASK'), ('VIEW DEFINITION')");
    fixture_sql(
        fixture,
        "CREATE FUNCTION mock.has(@on nvarchar(300), @class varchar(20), @name varchar(20))"
        " RETURNS int AS BEGIN RETURN (SELECT COUNT(*) FROM mock.rights WHERE name = @name) END");
    g_autofree char *guard = sql_fill(&dialect_sqlserver, "blind_spot", "objects",
                                      "(N'dim.customer', NULL)", "object", "v.name", NULL);
    g_autoptr(GString) question = g_string_new(NULL);
    g_string_printf(question, "SELECT CASE WHEN %s IS NOT NULL THEN 1 ELSE 0 END", guard);
    g_string_replace(question, "sys.", "mock.", 0);
    g_string_replace(question, "HAS_PERMS_BY_NAME", "mock.has", 0);
    for (size_t i = 0; i < G_N_ELEMENTS(states); i++) {
        fixture_sql(fixture, states[i][0]);
        fixture_expect_rows(fixture, question->str, states[i][1]);
    }
}
END_TEST

void guards_add(Suite *suite)
{
    const int count = G_N_ELEMENTS(arrivals);
    fixture_add(suite, what_blocks_a_plan_stops_its_saved_script, count,
                client_engines(ON_POSTGRESQL, count));
    fixture_add(suite, what_blocks_a_plan_stops_its_saved_script, count - ONLY_POSTGRESQL,
                client_engines(ON_SQLITE | ON_SQLSERVER, count - ONLY_POSTGRESQL));
    const EngineSet engines = client_engines(ON_ALL, 2);
    fixture_add(suite, an_index_or_an_unrelated_table_stops_nothing, 1, engines);
    fixture_add(suite, a_saved_purge_spares_a_copy_that_was_used_since, 1, engines);
    fixture_add(suite, a_script_sees_masks_and_policies_in_mock_catalogs, 1, ON_SQLSERVER);
    fixture_add(suite, a_row_that_changes_partition_fires_its_insert_trigger, 2, ON_POSTGRESQL);
    fixture_add(suite, a_triggers_verb_is_found_however_it_is_written, G_N_ELEMENTS(heads),
                ON_SQLITE);
}
