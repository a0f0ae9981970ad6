/* Exact or refused, on the tables of loaders that loadrewind does not know. */
#include "evidence/suites.h"

char *advised_rule(const Plan *plan)
{
    const char *message = checks_first_blocker(plan->checks)->message;
    const char *rule = strstr(message, "With the rule {");
    return rule != NULL
               ? g_strndup(strchr(rule, '{'), (gsize)(strrchr(rule, '}') - strchr(rule, '{') + 1))
               : NULL;
}

int main(void)
{
    fixture_compares_with_recent = true;
    Suite *suite = suite_create("evidence");
    findings_add(suite);
    loaders_add(suite);
    warehouses_add(suite);
    return fixture_run(suite);
}
