/* What Microsoft's ODBC driver would be told, as a stub in its place hears it through unixODBC. */
#include "odbc/suites.h"

int main(void)
{
    return runner_run(login_suite(), tokens_suite(), NULL);
}
