/* The recovery workflows beside rollback and reset, each with its undo. */
#include "commands/suites.h"

int main(void)
{
    Suite *suite = suite_create("commands");
    backout_add(suite);
    branches_add(suite);
    guard_add_tests(suite);
    rebuilds_add(suite);
    repeat_add(suite);
    runs_add(suite);
    return fixture_run(suite);
}
