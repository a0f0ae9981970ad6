#pragma once

#include "support/runner.h"

Suite *address_suite(void);
Suite *config_suite(void);
Suite *password_suite(void);
Suite *quote_suite(void);
Suite *rooms_suite(void);
Suite *rows_suite(void);
Suite *rule_suite(void);
Suite *sqlite_suite(void);
Suite *stamp_suite(void);
Suite *templates_suite(void);
Suite *text_suite(void);
Suite *watermark_suite(void);

/* These need a server. */
Suite *postgresql_suite(void);
Suite *sqlserver_suite(void);
