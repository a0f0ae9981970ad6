#include "boundaries/suites.h"

Fixture *edges_table(const char *columns, const char *values, const char *settings)
{
    Fixture *fixture = fixture_new();
    fixture_sqlf(fixture, "CREATE TABLE {dim.t} (%s); INSERT INTO {dim.t} %s", columns, values);
    g_autofree char *rule = g_strdup_printf("{ match = \"dim.t\"; %s }", settings);
    fixture_rules(fixture, rule);
    return fixture;
}

int main(void)
{
    fixture_compares_with_recent = true;
    Suite *suite = suite_create("boundaries");
    limits_add(suite);
    recent_add(suite);
    reports_add(suite);
    stamps_add(suite);
    state_add(suite);
    return fixture_run(suite);
}
