#pragma once

#include "support/runner.h"

Suite *changing_suite(void);
Suite *demo_suite(void);
Suite *checkpoints_suite(void);
Suite *guard_suite(void);
Suite *installed_suite(void);
Suite *reading_suite(void);
Suite *signing_suite(void);
Suite *status_suite(void);
Suite *translations_suite(void);
Suite *unclosed_suite(void);
Suite *usage_suite(void);
