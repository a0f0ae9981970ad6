#pragma once

#include "support/runner.h"

Suite *azure_suite(void);
Suite *login_suite(void);
Suite *request_suite(void);
