/* A warehouse's own run log, whole runs, and the settings that describe many tables at once. */
#include "runs/suites.h"

int main(void)
{
    Suite *suite = suite_create("runs");
    doubts_add(suite);
    init_add(suite);
    large_add(suite);
    lineage_add(suite);
    log_add(suite);
    settings_add(suite);
    whole_add(suite);
    return fixture_run(suite);
}
