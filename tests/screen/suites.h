#pragma once

#include "screen/fixture.h"
#include "screen/tmux.h"
#include "support/runner.h"

Suite *checkpoints_suite(void);
Suite *batches_suite(void);
Suite *browsing_suite(void);
Suite *faults_suite(void);
Suite *languages_suite(void);
Suite *overview_suite(void);
Suite *plans_suite(void);
Suite *runs_suite(void);
Suite *terminal_suite(void);
