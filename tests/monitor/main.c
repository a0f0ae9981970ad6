/* The monitor on written-out histories and on real engines, and who holds a lock. */
#include "monitor/suites.h"

int main(void)
{
    Suite *suite = suite_create("monitor");
    findings_tests_add(suite);
    engines_add(suite);
    locks_add(suite);
    return fixture_run(suite);
}
