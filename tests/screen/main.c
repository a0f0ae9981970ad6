#include "screen/suites.h"

int main(void)
{
    return runner_run(overview_suite(), browsing_suite(), plans_suite(), batches_suite(),
                      checkpoints_suite(), runs_suite(), terminal_suite(), faults_suite(),
                      languages_suite(), NULL);
}
