/* The SQL Server drivers against a scripted peer, so that every run exercises them. */
#include "tds/suites.h"

int main(void)
{
    return runner_run(login_suite(), request_suite(), azure_suite(), NULL);
}
