/* The fixture itself, on which every other engine test relies. */
#include "engine/fixture.h"

START_TEST(a_dump_is_the_same_on_every_engine)
{
    g_autoptr(Fixture) fixture = fixture_new();
    ck_assert(!fixture_has_table(fixture, "ODS.Every type"));
    fixture_sql(fixture, "CREATE TABLE {ODS.Every type} (id {identity}, at {time}, day {date}, "
                         "flag {bit}, name {text}, hash {binary})");
    fixture_sql(fixture, "INSERT INTO {ODS.Every type} (at, day, flag, name, hash) VALUES "
                         "('2026-01-02 03:04:50.12', '2026-01-02', {true}, {N}'é顧', {x:00ff}), "
                         "('2026-01-02 03:04:50', NULL, {false}, NULL, NULL)");
    fixture_expect_table(fixture, "ODS.Every type",
                         "1|2026-01-02 03:04:50.12|2026-01-02|1|é顧|00ff\n"
                         "2|2026-01-02 03:04:50|NULL|0|NULL|NULL\n");
}
END_TEST

START_TEST(a_reset_empties_the_table)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_sql(fixture, "CREATE TABLE {fact.sale} (id {identity}, job int);"
                         "INSERT INTO {fact.sale} (job) VALUES (1)");
    fixture_rules(fixture, "{ match = \"fact.*\"; load = \"job\"; }");
    fixture_do(fixture, REQUEST(ACTION_RESET, .tables = LIST("fact.sale")));
    fixture_expect_table(fixture, "fact.sale", "");
    fixture_expect_journal(fixture, "reset succeeded");
}
END_TEST

int main(void)
{
    Suite *suite = suite_create("fixture");
    fixture_add(suite, a_dump_is_the_same_on_every_engine, 1, ON_ALL);
    fixture_add(suite, a_reset_empties_the_table, 1, ON_ALL);
    return fixture_run(suite);
}
