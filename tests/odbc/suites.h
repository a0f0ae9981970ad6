#pragma once

#include "support/runner.h"

Suite *login_suite(void);
Suite *tokens_suite(void);
