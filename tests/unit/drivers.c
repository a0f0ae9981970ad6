/* The drivers against real servers. */
#include "unit/suites.h"

int main(void)
{
    return runner_run(postgresql_suite(), sqlserver_suite(), NULL);
}
