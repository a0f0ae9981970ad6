/* Stamps that look like loads and are none, or that do not sort as their loads did. */
#include "boundaries/suites.h"

#define COLUMNS "k int, vf {time}, vt {time}"
#define VALIDITY "valid_from = \"vf\"; valid_to = \"vt\";"

START_TEST(a_load_that_asks_the_clock_twice_is_not_cut_in_half)
{
    g_autoptr(Fixture) fixture = edges_table(COLUMNS,
                                             "VALUES (1, '2026-02-01 02:00:00', '2026-02-02 "
                                             "02:00:00.12'), (1, '2026-02-02 02:00:02.87', NULL)",
                                             VALIDITY);
    fixture_expect_blocked(fixture, ROLLBACK(.last = 1), "ambiguous-boundary",
                           "look like one load");
    fixture_do(fixture, ROLLBACK(.last = 2));
    fixture_expect_table(fixture, TABLE, "1|2026-02-01 02:00:00|NULL\n");
}
END_TEST

START_TEST(an_end_one_datetime_tick_early_belongs_to_the_next_start)
{
    g_autoptr(Fixture) fixture = edges_table(COLUMNS,
                                             "VALUES (1, '2026-02-01 02:00:00', '2026-02-02 "
                                             "02:00:00.003'), (1, '2026-02-02 02:00:00.007', NULL)",
                                             VALIDITY "end_offset = \"-3 ms\"; key = \"k\";");
    fixture_do(fixture, ROLLBACK(.last = 1));
    fixture_expect_table(fixture, TABLE, "1|2026-02-01 02:00:00|NULL\n");
}
END_TEST

START_TEST(an_end_next_year_is_no_load)
{
    g_autofree char *end = moment_format(moment_add(moment_now(), 400 * NANOS_PER_DAY));
    g_autofree char *values = g_strdup_printf(
        "VALUES (1, '2026-02-01 02:00:00', '%s'), (2, '2026-02-02 02:00:00', NULL)", end);
    g_autoptr(Fixture) fixture = edges_table(COLUMNS, values, VALIDITY);
    fixture_expect_blocked(fixture, ROLLBACK(.to = TEXT("2026-02-01 02:00:00")), "source-time",
                           "future");
}
END_TEST

START_TEST(a_null_in_the_key_hides_the_successor)
{
    g_autoptr(Fixture) fixture = edges_table(
        COLUMNS ", seen {time}",
        "VALUES (NULL, '2026-01-01 00:00:00', '2026-01-05 00:00:00', '2026-02-01 02:00:00'),"
        " (NULL, '2026-01-05 00:00:00', NULL, '2026-02-02 02:00:00')",
        VALIDITY "loaded_at = \"seen\"; key = \"k\";");
    fixture_expect_blocked(fixture, ROLLBACK(.last = 1), "ambiguous-boundary", "NULL in the key");
}
END_TEST

START_TEST(an_offset_of_a_day_is_not_outvoted)
{
    g_autoptr(Fixture) fixture = edges_table("k int, vf {date}, vt {date}",
                                             "VALUES (1, '2026-02-01', '2026-02-02'), (2, "
                                             "'2026-02-01', '2026-02-02'), (3, '2026-02-02', NULL),"
                                             " (4, '2026-02-02', NULL), (1, '2026-02-03', NULL)",
                                             VALIDITY);
    fixture_expect_blocked(fixture, ROLLBACK(.to = TEXT("2026-02-02")), "ambiguous-boundary",
                           "-1 day");
}
END_TEST

START_TEST(named_loads_go_by_their_spelling_only_where_it_sorts)
{
    static const struct {
        const char *values;
        const char *left;
    } cases[] = {
        {"VALUES ('30-01-2026'), ('31-01-2026'), ('01-02-2026')", NULL},
        {"VALUES ('alpha'), ('bravo')", NULL},
        {"VALUES ('B0009'), ('B0010')", "B0009\n"},
        {"VALUES ('d2026_12_31'), ('d2027_01_01')", "d2026_12_31\n"},
        {"VALUES ('9'), ('10')", "9\n"},
    };
    g_autoptr(Fixture) fixture = edges_table("job {text}", cases[_i].values, "load = \"job\";");
    if (cases[_i].left == NULL) {
        fixture_expect_blocked(fixture, ROLLBACK(.last = 1), "ambiguous-boundary",
                               "which load came first");
        return;
    }
    fixture_do(fixture, ROLLBACK(.last = 1));
    fixture_expect_table(fixture, TABLE, cases[_i].left);
}
END_TEST

START_TEST(load_values_with_quotes_and_control_characters_are_tallied)
{
    g_autoptr(Fixture) fixture = edges_table("job TEXT",
                                             "VALUES ('a\"\\' || char(10) || 'é1'), ('a\"\\' || "
                                             "char(10) || 'é2'), ('a\"\\' || char(10) || 'é2')",
                                             "load = \"job\";");
    fixture_do(fixture, ROLLBACK(.last = 1));
    fixture_expect_rows(fixture, "SELECT job FROM {dim.t}", "a\"\\\né1");
}
END_TEST

void stamps_add(Suite *suite)
{
    fixture_add(suite, a_load_that_asks_the_clock_twice_is_not_cut_in_half, 1, ON_ALL);
    fixture_add(suite, an_end_one_datetime_tick_early_belongs_to_the_next_start, 1, ON_ALL);
    fixture_add(suite, an_end_next_year_is_no_load, 1, ON_ALL);
    fixture_add(suite, a_null_in_the_key_hides_the_successor, 1, ON_ALL);
    fixture_add(suite, an_offset_of_a_day_is_not_outvoted, 1, ON_ALL);
    fixture_add(suite, named_loads_go_by_their_spelling_only_where_it_sorts, 5, ON_ALL);
    fixture_add(suite, load_values_with_quotes_and_control_characters_are_tallied, 1, ON_SQLITE);
}
