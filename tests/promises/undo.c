/* Tables on which an undo once failed, or gave back something else. */
#include "promises/suites.h"

#define SALE "fact.sale"
#define SALE_RULE "{ match = \"fact.sale\"; load = \"job\"; }"

static void expect_no_promise(Fixture *fixture, const Request *request, const char *words)
{
    g_autoptr(Plan) plan = fixture_plan(fixture, request);
    expect_unblocked(plan->checks);
    expect_warning(plan->checks, "undo-blocked", words);
    ck_assert(!plan->undoable);
    ck_assert_ptr_null(strstr(plan->script, "Can be undone"));
    fixture_apply(fixture, plan);
}

START_TEST(a_counter_that_was_never_called_comes_back)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_sqlf(fixture,
                 "CREATE TABLE {fact.sale} (id serial, job int);"
                 "INSERT INTO {fact.sale} (job) VALUES (1);"
                 "ALTER SEQUENCE fact.sale_id_seq %s",
                 _i == 0 ? "RESTART WITH 101" : "MINVALUE -999 INCREMENT -5 RESTART WITH -101");
    fixture_rules(fixture, SALE_RULE);
    for (int round = 0; round < 2; round++)
        expect_round_trip(fixture, RESET_OF(SALE), SALE, "");
    fixture_expect_rows(fixture, "SELECT nextval('fact.sale_id_seq')", _i == 0 ? "101" : "-101");
}
END_TEST

START_TEST(a_shared_sequence_carries_on)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_sql(fixture, "CREATE TABLE {fact.sale} (id serial, job int);"
                         "INSERT INTO {fact.sale} (job) VALUES (1)");
    fixture_rules(fixture, SALE_RULE);
    g_autoptr(Plan) earlier = fixture_plan(fixture, RESET_OF(SALE));
    fixture_sqlf(fixture, "CREATE TABLE twin (%s); INSERT INTO twin (job) VALUES (1)",
                 _i == 0 ? "LIKE {fact.sale} INCLUDING DEFAULTS"
                         : "id int DEFAULT nextval('fact.Sale_id_seq'::text), job int");
    fixture_expect_no_apply(fixture, earlier, ERROR_STALE, "stale");
    g_autoptr(Plan) plan = fixture_plan(fixture, RESET_OF(SALE));
    expect_warning(plan->checks, "identity-continues", SALE);
    fixture_apply(fixture, plan);
    fixture_expect_rows(fixture, "INSERT INTO twin (job) VALUES (2) RETURNING id", "3");
}
END_TEST

START_TEST(a_broken_foreign_key_takes_the_promise_back)
{
    g_autoptr(Fixture) fixture = sample_new();
    fixture_sql(
        fixture,
        "CREATE TABLE {fact.sale} (job int, customer bigint REFERENCES {dim.customer} (id))");
    fixture_sql(fixture, fixture_pick("PRAGMA foreign_keys = OFF",
                                      "SET session_replication_role = replica", ""));
    fixture_sql(fixture, "INSERT INTO {fact.sale} VALUES (1, 1), (2, 7), (3, NULL), (3, 2)");
    fixture_rules(fixture, SALE_RULE);
    g_autofree char *before = fixture_dump(fixture, SALE);
    g_autoptr(Plan) sound = fixture_plan(fixture, ROLLBACK_OF(SALE, .last = 1));
    ck_assert(sound->undoable);
    expect_no_promise(fixture, ROLLBACK_OF(SALE, .last = 2), "REFERENCES dim.customer");
    fixture_expect_blocked(fixture, UNDO, "references", "REFERENCES dim.customer");

    /* The copy was kept all the same. */
    sample_change(fixture, LOAD_4, 5, "Ed");
    fixture_do(fixture, UNDO);
    fixture_expect_table(fixture, SALE, before);
}
END_TEST

START_TEST(a_check_that_is_not_valid_takes_the_promise_back)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_sqlf(fixture,
                 "CREATE TABLE {fact.sale} (job int, amount int) PARTITION BY LIST (job);"
                 "CREATE TABLE two PARTITION OF {fact.sale} FOR VALUES IN (2);"
                 "CREATE TABLE rest PARTITION OF {fact.sale} DEFAULT;"
                 "INSERT INTO {fact.sale} VALUES (1, 1), (2, -1), (3, NULL);"
                 "ALTER TABLE %s ADD CONSTRAINT positive CHECK (amount > 0) NOT VALID",
                 _i == 0 ? "{fact.sale}" : "two");
    fixture_rules(fixture, SALE_RULE);
    g_autoptr(Plan) sound = fixture_plan(fixture, ROLLBACK_OF(SALE, .last = 1));
    ck_assert(sound->undoable);
    expect_no_promise(fixture, ROLLBACK_OF(SALE, .last = 2), "amount > 0");
    fixture_expect_blocked(fixture, UNDO, "references", "amount > 0");
}
END_TEST

START_TEST(an_insert_trigger_takes_the_promise_back)
{
    g_autoptr(Fixture) fixture = sample_new();
    fixture_sql(
        fixture,
        fixture_pick(
            "CREATE TRIGGER watcher AFTER INSERT ON {dim.customer} BEGIN SELECT 1; END",
            "CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';"
            "CREATE TRIGGER watcher AFTER INSERT ON {dim.customer} EXECUTE FUNCTION note()",
            "CREATE TRIGGER watcher ON {dim.customer} AFTER INSERT AS PRINT 'fired'"));
    expect_no_promise(fixture, ROLLBACK(.last = 1), "watcher");
    fixture_expect_blocked(fixture, UNDO, "references", "watcher");
}
END_TEST

START_TEST(a_login_that_cannot_insert_is_promised_nothing)
{
    g_autoptr(Fixture) fixture = sample_new();
    g_autofree char *login = fixture_use_new_login(fixture);
    fixture_sqlf(fixture,
                 "GRANT CREATE ON DATABASE \"%s\" TO \"%s\"; GRANT USAGE ON SCHEMA dim TO \"%s\";"
                 "GRANT SELECT, UPDATE, DELETE ON {dim.customer} TO \"%s\"",
                 fixture->name, login, login, login);
    expect_no_promise(fixture, ROLLBACK(.last = 1), "INSERT");
}
END_TEST

START_TEST(a_key_that_reopening_sets_to_null_is_no_obstacle)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_sql(
        fixture,
        "CREATE TABLE {dim.customer} (code int, born {time}, died {time}, UNIQUE (code, died));"
        "INSERT INTO {dim.customer} VALUES (1, '" LOAD_1 "', '" LOAD_2 "')");
    fixture_rules(fixture, CUSTOMER_RULE("open = \"NULL\";"));
    expect_round_trip(fixture, ROLLBACK(.last = 1), CUSTOMER, "1|" LOAD_1 "|NULL\n");
}
END_TEST

START_TEST(taken_rowids_do_not_stop_an_undo)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_sql(fixture,
                "CREATE TABLE {fact.sale} (job int); INSERT INTO {fact.sale} VALUES (2), (2), (1)");
    fixture_rules(fixture, SALE_RULE);
    fixture_do(fixture, ROLLBACK_OF(SALE, .last = 1));
    fixture_sql(fixture, "VACUUM");
    fixture_expect_rows(fixture, "SELECT rowid FROM {fact.sale}", "1");
    fixture_do(fixture, UNDO);
    fixture_expect_table(fixture, SALE, "1\n2\n2\n");
}
END_TEST

START_TEST(what_a_failed_load_left_is_not_doubled)
{
    static const char *const leftovers[][3] = {
        {"INSERT INTO {dim.phone} VALUES (6)", "changed-since",
         "DELETE FROM {dim.phone} WHERE customer = 6"},
        {"INSERT INTO {etl.keys} VALUES (4, '" LOAD_4 "')", "loader-state",
         "DELETE FROM {etl.keys} WHERE code = 4"},
    };
    g_autoptr(Fixture) fixture = sample_new();
    fixture_sql(fixture,
                "CREATE TABLE {dim.phone} (customer int); INSERT INTO {dim.phone} VALUES (1), (6);"
                "CREATE TABLE {etl.keys} (code int, added {time});"
                "INSERT INTO {etl.keys} VALUES (1, '" LOAD_1 "'), (4, '" LOAD_3 "')");
    fixture_rules(fixture, CUSTOMER_RULE("surrogates = { table = \"etl.keys\"; time = \"added\"; };"
                                         "children = ({ table = \"dim.phone\"; column = "
                                         "\"customer\"; parent_column = \"id\"; });"));
    fixture_do(fixture, ROLLBACK(.last = 1));
    g_autoptr(Plan) earlier = fixture_plan(fixture, UNDO);
    fixture_sql(fixture, leftovers[_i][0]);
    fixture_expect_blocked(fixture, UNDO, leftovers[_i][1], "double");
    fixture_expect_no_apply(fixture, earlier, ERROR_STALE, "stale");
    if (_i == 0)
        fixture_expect_blocked(fixture, ROLLBACK(.to = TEXT(LOAD_3)), leftovers[_i][1], "double");
    fixture_sql(fixture, leftovers[_i][2]);
    fixture_do(fixture, UNDO);
    fixture_expect_table(fixture, "dim.phone", "1\n6\n");
    fixture_expect_table(fixture, "etl.keys", "1|" LOAD_1 "\n4|" LOAD_3 "\n");
}
END_TEST

/* Text ids are named one by one, and T-SQL has limits for lists and for its log. */
START_TEST(many_named_loads_go_and_come_back)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_sql(fixture,
                "CREATE TABLE digit (n int); CREATE TABLE {fact.sale} (job varchar(9));"
                "INSERT INTO digit VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);"
                "INSERT INTO {fact.sale} SELECT CAST(100 + a.n * 10 + b.n AS varchar(9)) "
                "FROM digit AS a, digit AS b, digit AS c, digit AS d, digit AS e WHERE e.n < 2");
    fixture_rules(fixture, SALE_RULE);
    g_autoptr(Plan) plan = fixture_plan(fixture, ROLLBACK_OF(SALE, .last = 99));
    ck_assert_int_eq(strstr(plan->script, "AS v(item)") != NULL,
                     fixture->engine == ENGINE_SQLSERVER);
    ck_assert_int_eq(strstr(plan->script, "transaction log") != NULL,
                     fixture->engine == ENGINE_SQLSERVER);
    fixture_apply(fixture, plan);
    fixture_expect_rows(fixture, "SELECT job, COUNT(*) FROM {fact.sale} GROUP BY job", "100|200");
    fixture_do(fixture, UNDO);
    fixture_expect_rows(fixture, "SELECT COUNT(*), COUNT(DISTINCT job) FROM {fact.sale}",
                        "20000|100");
}
END_TEST

START_TEST(a_reset_notices_ids_that_were_used_up_since)
{
    g_autoptr(Fixture) fixture = sample_new();
    g_autoptr(Plan) plan = fixture_plan(fixture, RESET_OF(CUSTOMER));
    fixture_sql(
        fixture,
        "INSERT INTO {dim.customer} (code) VALUES (9); DELETE FROM {dim.customer} WHERE code = 9");
    fixture_expect_no_apply(fixture, plan, ERROR_STALE, "stale");
}
END_TEST

START_TEST(constraints_are_read_as_the_engine_does)
{
    static const char *const tables[][2] = {
        {"CREATE TABLE p (k TEXT PRIMARY KEY); INSERT INTO p VALUES ('a');"
         "CREATE TABLE {fact.sale} (job int, k TEXT COLLATE NOCASE REFERENCES p);"
         "INSERT INTO {fact.sale} VALUES (1, 'a'), (2, 'A')",
         "CREATE TABLE p (k int PRIMARY KEY); CREATE TABLE {fact.sale} (job int, k int) PARTITION "
         "BY LIST (job);"
         "CREATE TABLE part PARTITION OF {fact.sale} DEFAULT; INSERT INTO part VALUES (1, NULL), "
         "(2, 5);"
         "ALTER TABLE part ADD FOREIGN KEY (k) REFERENCES p NOT VALID"},
        {"CREATE TABLE p (k TEXT PRIMARY KEY); INSERT INTO p VALUES ('01');"
         "CREATE TABLE {fact.sale} (job int, k int REFERENCES p); INSERT INTO {fact.sale} VALUES "
         "(1, NULL), (2, 1)",
         "CREATE TABLE p (a int, b int, PRIMARY KEY (a, b)); CREATE TABLE {fact.sale} (job int, a "
         "int, b int);"
         "INSERT INTO {fact.sale} VALUES (1, NULL, NULL), (2, 1, NULL);"
         "ALTER TABLE {fact.sale} ADD FOREIGN KEY (a, b) REFERENCES p MATCH FULL NOT VALID"},
    };
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_sql(fixture, fixture_pick("PRAGMA foreign_keys = OFF", "SELECT 1", ""));
    fixture_sql(fixture, fixture_pick(tables[_i][0], tables[_i][1], ""));
    fixture_rules(fixture, SALE_RULE);
    expect_no_promise(fixture, ROLLBACK_OF(SALE, .last = 1), "constraint");
}
END_TEST

#define PRICES                                                                                     \
    "CREATE TABLE {dim.price} (job int, item int4range, during int4range, PRIMARY KEY (item, "     \
    "during WITHOUT OVERLAPS));"                                                                   \
    "INSERT INTO {dim.price} VALUES (1, '[1,1]', '[1,5)'), (2, '[1,1]', '[5,9)');"                 \
    "CREATE TABLE {fact.sale} (job int, item int4range, during int4range);"
#define PERIOD_KEY                                                                                 \
    "ALTER TABLE {fact.sale} ADD FOREIGN KEY (item, PERIOD during) REFERENCES {dim.price} %s"
#define PRICE_RULES SALE_RULE ", { match = \"dim.price\"; load = \"job\"; }"

START_TEST(a_period_that_no_parents_cover_takes_the_promise_back)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_sqlf(fixture,
                 PRICES "INSERT INTO {fact.sale} VALUES (1, NULL, NULL), (2, '[1,1]', '[7,12)'), "
                        "(3, '[1,1]', '[3,7)');" PERIOD_KEY,
                 _i == 0 ? "NOT VALID" : "NOT ENFORCED");
    fixture_rules(fixture, PRICE_RULES);
    g_autofree char *before = fixture_dump(fixture, SALE);
    g_autoptr(Plan) sound = fixture_plan(fixture, ROLLBACK_OF(SALE, .last = 1));
    ck_assert(sound->undoable);
    if (_i == 0) {
        expect_no_promise(fixture, ROLLBACK_OF(SALE, .last = 2), "REFERENCES dim.price");
        fixture_expect_blocked(fixture, UNDO, "references", "REFERENCES dim.price");
        fixture_sql(fixture, "INSERT INTO {dim.price} VALUES (3, '[1,1]', '[9,20)')");
    } else {
        fixture_do(fixture, ROLLBACK_OF(SALE, .last = 2));
    }
    fixture_do(fixture, UNDO);
    fixture_expect_table(fixture, SALE, before);
}
END_TEST

START_TEST(a_parent_is_needed_for_any_part_of_a_period)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_sqlf(
        fixture,
        PRICES
        "INSERT INTO {fact.sale} VALUES (1, '[1,1]', '[2,4)'), (2, '[1,1]', '[3,7)');" PERIOD_KEY,
        _i == 0 ? "" : "NOT ENFORCED");
    fixture_rules(fixture, PRICE_RULES);
    fixture_expect_blocked(fixture, ROLLBACK_OF("dim.price", .last = 1), "references",
                           "fact.sale (rows: 1)");
    expect_round_trip(fixture,
                      REQUEST(ACTION_ROLLBACK, .tables = LIST("dim.price", SALE), .last = 1), SALE,
                      "1|[1,2)|[2,4)\n");
}
END_TEST

static void expect_reopening_blocked(const char *constraint, const char *words)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_sqlf(fixture,
                 "CREATE TABLE {dim.customer} (code int, name text, born {time}, died {time});"
                 "INSERT INTO {dim.customer} VALUES (1, NULL, '" LOAD_1 "', '" LOAD_2
                 "'), (1, 'a', '" LOAD_2 "', '" LOAD_3 "'), (1, 'b', '" LOAD_3 "', NULL);"
                 "ALTER TABLE {dim.customer} ADD %s NOT VALID",
                 constraint);
    fixture_rules(fixture, CUSTOMER_RULE(""));
    fixture_expect_blocked(fixture, ROLLBACK(.last = 2), "references", words);
    fixture_do(fixture, ROLLBACK(.last = 1));
}

START_TEST(a_version_that_breaks_a_later_check_cannot_reopen)
{
    expect_reopening_blocked(_i == 0 ? "CHECK (name IS NOT NULL)"
                                     : "CHECK (name IS NOT NULL OR died IS NOT NULL)",
                             "cannot be changed");
}
END_TEST

START_TEST(a_version_that_breaks_a_later_not_null_cannot_reopen)
{
    expect_reopening_blocked("NOT NULL name", "name IS NOT NULL");
}
END_TEST

START_TEST(the_right_to_maintain_is_enough_to_lock)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_sql(fixture,
                "CREATE TABLE {fact.sale} (job int); INSERT INTO {fact.sale} VALUES (1), (2)");
    fixture_rules(fixture, SALE_RULE);
    fixture_do(fixture, ROLLBACK_OF(SALE, .last = 1));
    g_autofree char *login = fixture_use_new_login(fixture);
    fixture_sqlf(fixture,
                 "GRANT ALL ON SCHEMA fact, loadrewind TO %1$s; GRANT ALL ON ALL TABLES IN SCHEMA "
                 "loadrewind TO %1$s;"
                 "GRANT SELECT, INSERT ON {fact.sale} TO %1$s",
                 login);
    fixture_expect_blocked(fixture, UNDO, "permission", "LOCK TABLE");
    fixture_sqlf(fixture, "GRANT MAINTAIN ON {fact.sale} TO %s", login);
    fixture_do(fixture, UNDO);
    fixture_expect_table(fixture, SALE, "1\n2\n");
}
END_TEST

START_TEST(rows_that_stay_may_break_a_constraint)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_sqlf(fixture,
                 "CREATE TABLE p (k int PRIMARY KEY); CREATE TABLE {fact.sale} (job int, k int);"
                 "INSERT INTO {fact.sale} VALUES (1, -1), (2, NULL), (2, NULL), (2, NULL);"
                 "ALTER TABLE {fact.sale} ADD %s NOT VALID",
                 _i == 0 ? "CHECK (k > 0)" : "FOREIGN KEY (k) REFERENCES p");
    fixture_rules(fixture, SALE_RULE);
    fixture_do(fixture, ROLLBACK_OF(SALE, .last = 1, .no_undo = true));
    fixture_expect_table(fixture, SALE, "1|-1\n");
}
END_TEST

START_TEST(a_foreign_key_without_its_parent_key_blocks)
{
    static const char *const tables[][2] = {
        {"CREATE TABLE {fact.sale} (job int REFERENCES gone)", "no such table"},
        {"CREATE TABLE p (k int); CREATE TABLE {fact.sale} (job int REFERENCES p (k))", "mismatch"},
        {"CREATE TABLE {fact.sale} (job int); CREATE TABLE c (k int REFERENCES {fact.sale} (job))",
         "mismatch"},
    };
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_sqlf(fixture, "PRAGMA foreign_keys = OFF; %s; INSERT INTO {fact.sale} VALUES (1), (2)",
                 tables[_i][0]);
    fixture_rules(fixture, SALE_RULE);
    fixture_expect_blocked(fixture, ROLLBACK_OF(SALE, .last = 1), "references", tables[_i][1]);
    fixture_expect_blocked(fixture, RESET_OF(SALE), "references", tables[_i][1]);
}
END_TEST

START_TEST(an_end_that_broke_a_check_comes_back)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_sql(fixture,
                "CREATE TABLE {dim.customer} (id int PRIMARY KEY, code int, born {time}, died "
                "{time} CHECK (died <> '" LOAD_2 "'));"
                "PRAGMA ignore_check_constraints = ON;"
                "INSERT INTO {dim.customer} VALUES (1, 1, '" LOAD_1 "', '" LOAD_2
                "'), (2, 1, '" LOAD_2 "', NULL)");
    fixture_rules(fixture, CUSTOMER_RULE(""));
    expect_round_trip(fixture, ROLLBACK(.last = 1), CUSTOMER, "1|1|" LOAD_1 "|NULL\n");
}
END_TEST

/* The second load put the watermark there, in UTC, and the third failed before it could. */
START_TEST(a_lagging_watermark_shows_the_loaders_zone)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_sqlf(
        fixture,
        "ALTER DATABASE \"%s\" SET TimeZone = 'Europe/Amsterdam';"
        "CREATE TABLE {fact.sale} (job int, seen {zoned}); CREATE TABLE {etl.mark} (mark {time});"
        "INSERT INTO {fact.sale} VALUES (1, '2026-07-01 10:00Z'), (2, '2026-07-01 16:00Z'), (3, "
        "'2026-07-01 19:17Z');"
        "INSERT INTO {etl.mark} VALUES ('2026-07-01 16:00')",
        fixture->name);
    fixture_rules(fixture,
                  "{ match = \"fact.sale\"; load = \"job\"; "
                  "watermark = { delta = [\"seen\"]; table = \"etl.mark\"; value = \"mark\"; }; }");
    expect_round_trip(fixture, ROLLBACK_OF(SALE, .last = 2), "etl.mark", "2026-07-01 10:00:00\n");
}
END_TEST

void undo_add(Suite *suite)
{
    fixture_add(suite, a_counter_that_was_never_called_comes_back, 2, ON_POSTGRESQL);
    fixture_add(suite, a_shared_sequence_carries_on, 2, ON_POSTGRESQL);
    fixture_add(suite, a_broken_foreign_key_takes_the_promise_back, 1, ON_SQLITE | ON_POSTGRESQL);
    fixture_add(suite, a_check_that_is_not_valid_takes_the_promise_back, 2, ON_POSTGRESQL);
    fixture_add(suite, an_insert_trigger_takes_the_promise_back, 1, ON_ALL);
    fixture_add(suite, a_login_that_cannot_insert_is_promised_nothing, 1, ON_POSTGRESQL);
    fixture_add(suite, a_key_that_reopening_sets_to_null_is_no_obstacle, 1,
                ON_SQLITE | ON_POSTGRESQL);
    fixture_add(suite, many_named_loads_go_and_come_back, 1, ON_ALL);
    fixture_add(suite, a_reset_notices_ids_that_were_used_up_since, 1, ON_ALL);
    fixture_add(suite, constraints_are_read_as_the_engine_does, 2, ON_SQLITE | ON_POSTGRESQL);
    fixture_add_for_postgresql_18(suite, a_period_that_no_parents_cover_takes_the_promise_back, 2);
    fixture_add_for_postgresql_18(suite, a_parent_is_needed_for_any_part_of_a_period, 2);
    fixture_add_for_postgresql_18(suite, a_version_that_breaks_a_later_not_null_cannot_reopen, 1);
    fixture_add(suite, a_version_that_breaks_a_later_check_cannot_reopen, 2, ON_POSTGRESQL);
    fixture_add_for_postgresql_18(suite, the_right_to_maintain_is_enough_to_lock, 1);
    fixture_add(suite, rows_that_stay_may_break_a_constraint, 2, ON_POSTGRESQL);
    fixture_add(suite, a_foreign_key_without_its_parent_key_blocks, 3, ON_SQLITE);
    fixture_add(suite, an_end_that_broke_a_check_comes_back, 1, ON_SQLITE);
    fixture_add(suite, a_lagging_watermark_shows_the_loaders_zone, 1, ON_POSTGRESQL);
    fixture_add(suite, taken_rowids_do_not_stop_an_undo, 1, ON_SQLITE);
    fixture_add(suite, what_a_failed_load_left_is_not_doubled, 2, ON_ALL);
}
