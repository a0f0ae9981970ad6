#pragma once

#include "support/runner.h"

/* Each test runs on ct-lib (_i is 0) and on db-lib. */
enum { LIBRARIES = 2 };

Suite *login_suite(void);
Suite *request_suite(void);
