/* Which load a typed time means, and the stamps that cannot separate loads. */
#include "engine/sample.h"
#include "engine/suites.h"

static void expect_keeps(Fixture *fixture, const Request *request, const char *time)
{
    g_autoptr(Plan) plan = fixture_plan(fixture, request);
    expect_unblocked(plan->checks);
    const Load *kept = ((const Target *)plan->targets->pdata[0])->keeps;
    ck_assert_msg(kept != NULL && g_str_has_prefix(kept->id, time), "%s keeps %s, and not %s",
                  request->to != NULL ? request->to : request->before,
                  kept != NULL ? kept->id : "nothing", time);
}

START_TEST(a_typed_time_names_a_load_or_cuts_right_there)
{
    static const struct {
        const char *typed, *to_keeps, *before_keeps;
    } times[] = {
        {LOAD_2, LOAD_2, LOAD_1},
        {"2025-03-02T02:00:00", LOAD_2, LOAD_1}, /* the stamp, cut short */
        {"2025-03-02 02:00:00.4", LOAD_1, LOAD_1},
        {"2025-03-02 02:01", LOAD_2, LOAD_2},
        {"2025-03-02T03:00:00+01:00", LOAD_2, LOAD_1},
        {"2025-03-04", LOAD_3, LOAD_3},
    };
    g_autoptr(Fixture) fixture = sample_new();
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++) {
        expect_keeps(fixture, ROLLBACK(.to = TEXT(times[i].typed)), times[i].to_keeps);
        expect_keeps(fixture, ROLLBACK(.before = TEXT(times[i].typed)), times[i].before_keeps);
    }
    fixture_expect_no_plan(fixture, ROLLBACK(.to = TEXT("2025-03-02")), ERROR_USAGE,
                           "Candidates: " LOAD_2);
    fixture_expect_no_plan(fixture, ROLLBACK(.to = TEXT("2025-03-02 02:00")), ERROR_USAGE,
                           "ambiguous");
    fixture_expect_no_plan(fixture, ROLLBACK(.to = TEXT("02/03/2025")), ERROR_USAGE,
                           "day and month");
    fixture_expect_no_plan(fixture, ROLLBACK(.to = TEXT("yesterday")), ERROR_USAGE, "neither");
    g_autoptr(Plan) nothing = fixture_plan(fixture, ROLLBACK(.to = TEXT(LOAD_3)));
    ck_assert(nothing->idle);

    /* Cut to milliseconds and taken as a boundary, this would delete the load that it names. */
    fixture_do(fixture, ROLLBACK(.to = TEXT("2025-03-01 02:00:00.123")));
    fixture_expect_table(fixture, CUSTOMER, sample_after_1);
}
END_TEST

START_TEST(a_day_cannot_be_cut_inside)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_sql(fixture, "CREATE TABLE {dim.customer} (code int, born {date}, died {date});"
                         "INSERT INTO {dim.customer} VALUES (1, '2025-03-01', NULL), "
                         "(2, '2025-03-02', NULL), (3, '2025-03-03', NULL)");
    fixture_rules(fixture, CUSTOMER_RULE(""));
    fixture_expect_blocked(fixture, ROLLBACK(.to = TEXT("2025-03-02 12:00")), "ambiguous-boundary",
                           "dates only");
    expect_keeps(fixture, ROLLBACK(.to = TEXT("2025-03-02")), "2025-03-02");
}
END_TEST

START_TEST(no_cut_falls_within_a_version_that_ends_before_it_starts)
{
    g_autoptr(Fixture) fixture = sample_new();
    /* A load under a clock that was set back. */
    sample_change(fixture, "2025-03-02 12:00:00", 4, "Dee");
    sample_change(fixture, LOAD_4, 3, "Cyd");
    sample_change(fixture, "2025-03-05 02:00:00", 3, "Cyril");
    fixture_expect_blocked(fixture, ROLLBACK(.to = TEXT(LOAD_3)), "ambiguous-boundary",
                           "load order");
    fixture_expect_blocked(fixture, ROLLBACK(.before = TEXT(LOAD_3)), "ambiguous-boundary",
                           "load order");
    expect_keeps(fixture, ROLLBACK(.last = 1), LOAD_4);
    fixture_do(fixture, ROLLBACK(.to = TEXT(LOAD_2)));
    fixture_expect_table(fixture, CUSTOMER, sample_after_2);
}
END_TEST

START_TEST(mixed_text_formats_block_until_accepted)
{
    g_autoptr(Fixture) fixture = sample_new();
    /* As text, this sorts after the next load. */
    sample_change(fixture, "2025-03-04T01:00:00", 3, "Cyd");
    g_autofree char *expected = fixture_dump(fixture, CUSTOMER);
    sample_change(fixture, LOAD_4, 4, "Dee");
    fixture_expect_blocked(fixture, ROLLBACK(.last = 1), "ambiguous-boundary", "mixed formats");
    expect_round_trip(fixture, ROLLBACK(.last = 1, .accept = LIST("ambiguous-boundary")), CUSTOMER,
                      expected);
}
END_TEST

START_TEST(batches_go_by_number_and_never_through_a_float)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_sql(fixture,
                "CREATE TABLE {fact.big} (job bigint); CREATE TABLE {fact.texts} (job {text});"
                "INSERT INTO {fact.big} VALUES (9007199254740992), (9007199254740993);"
                "INSERT INTO {fact.texts} VALUES ('9'), ('10'), ('11')");
    fixture_rules(fixture, "{ match = \"fact.*\"; load = \"job\"; }");
    fixture_do(fixture, ROLLBACK_OF("fact.*", .last = 1));
    fixture_expect_table(fixture, "fact.big", "9007199254740992\n");
    fixture_expect_table(fixture, "fact.texts", "10\n9\n");
}
END_TEST

void boundaries_add(Suite *suite)
{
    fixture_add(suite, a_typed_time_names_a_load_or_cuts_right_there, 1, ON_ALL);
    fixture_add(suite, a_day_cannot_be_cut_inside, 1, ON_ALL);
    fixture_add(suite, no_cut_falls_within_a_version_that_ends_before_it_starts, 1, ON_ALL);
    fixture_add(suite, mixed_text_formats_block_until_accepted, 1, ON_SQLITE);
    fixture_add(suite, batches_go_by_number_and_never_through_a_float, 1, ON_ALL);
}
