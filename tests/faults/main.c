/* Faults that are real: signals, a full disk, a dead server, a cut link, a pooler, other sessions.
 */
#include "faults/suites.h"

int main(void)
{
    Suite *suite = suite_create("faults");
    checkpoints_add(suite);
    deaths_add(suite);
    disk_add(suite);
    hosts_add(suite);
    link_add(suite);
#ifdef HAVE_LIBPQ
    pooler_add(suite);
#endif
    rivals_add(suite);
    wide_add(suite);
    return fixture_run(suite);
}
