/* Faults that are real: signals, a full disk, a dead server, a cut link, other sessions. */
#include "faults/suites.h"

int main(void)
{
    Suite *suite = suite_create("faults");
    deaths_add(suite);
    disk_add(suite);
    link_add(suite);
    rivals_add(suite);
    return fixture_run(suite);
}
