/* These tests run the real program, as a user or a script would. */
#include "cli/suites.h"

int main(void)
{
    return runner_run(usage_suite(), reading_suite(), changing_suite(), signing_suite(),
                      guard_suite(), checkpoints_suite(), demo_suite(), status_suite(),
                      installed_suite(), translations_suite(), unclosed_suite(), NULL);
}
