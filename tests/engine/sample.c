#include "engine/sample.h"

const char sample_after_1[] = "1|1|Ann|" LOAD_1 "|NULL\n"
                              "2|2|Bo|" LOAD_1 "|NULL\n"
                              "3|3|Cy|" LOAD_1 "|NULL\n";

const char sample_after_2[] = "1|1|Ann|" LOAD_1 "|" LOAD_2 "\n"
                              "2|2|Bo|" LOAD_1 "|NULL\n"
                              "3|3|Cy|" LOAD_1 "|NULL\n"
                              "4|1|Anne|" LOAD_2 "|NULL\n";

const char sample_after_3[] = "1|1|Ann|" LOAD_1 "|" LOAD_2 "\n"
                              "2|2|Bo|" LOAD_1 "|" LOAD_3 "\n"
                              "3|3|Cy|" LOAD_1 "|NULL\n"
                              "4|1|Anne|" LOAD_2 "|NULL\n"
                              "5|2|Bob|" LOAD_3 "|NULL\n"
                              "6|4|Di|" LOAD_3 "|NULL\n";

void sample_change(Fixture *fixture, const char *stamp, int code, const char *name)
{
    fixture_sqlf(fixture, "UPDATE {dim.customer} SET died = '%s' WHERE code = %d AND died IS NULL",
                 stamp, code);
    if (name != NULL)
        fixture_sqlf(fixture,
                     "INSERT INTO {dim.customer} (code, name, born) VALUES (%d, '%s', '%s')", code,
                     name, stamp);
}

Fixture *sample_new(void)
{
    Fixture *fixture = fixture_new();
    fixture_sql(fixture, "CREATE TABLE {dim.customer} "
                         "(id {identity}, code int, name {text}, born {time}, died {time})");
    sample_change(fixture, LOAD_1, 1, "Ann");
    sample_change(fixture, LOAD_1, 2, "Bo");
    sample_change(fixture, LOAD_1, 3, "Cy");
    sample_change(fixture, LOAD_2, 1, "Anne");
    sample_change(fixture, LOAD_3, 2, "Bob");
    sample_change(fixture, LOAD_3, 4, "Di");
    fixture_rules(fixture, CUSTOMER_RULE(""));
    return fixture;
}

void expect_round_trip(Fixture *fixture, const Request *request, const char *table,
                       const char *dump)
{
    g_autofree char *before = fixture_dump(fixture, table);
    fixture_do(fixture, request);
    fixture_expect_table(fixture, table, dump);
    fixture_do(fixture, UNDO);
    fixture_expect_table(fixture, table, before);
}
