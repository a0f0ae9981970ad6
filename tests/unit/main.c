/* Tests that need no server. CK_RUN_SUITE=NAME runs one suite. */
#include "unit/suites.h"

int main(void)
{
    return runner_run(address_suite(), config_suite(), password_suite(), quote_suite(),
                      rooms_suite(), rows_suite(), rule_suite(), sqlite_suite(), stamp_suite(),
                      templates_suite(), text_suite(), watermark_suite(), NULL);
}
