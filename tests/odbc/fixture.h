/* Installs the stub for one test, in an odbcinst.ini of its own. */
#pragma once

#include "odbc/stub.h"
#include "odbc/suites.h"
#include "support/expect.h"

#define MICROSOFT "odbc=ODBC Driver 18 for SQL Server"
#define FROM_DRIVER "[Microsoft][ODBC Driver 18 for SQL Server]"
#define FROM_SERVER FROM_DRIVER "[SQL Server]"

/* The stub is "ODBC Driver 18 for SQL Server", its version 17, and "Other". */
TCase *fixture_case(Suite *suite, const char *name);
Stub *fixture_stub(void);

/* Where loadrewind finds something listening before it calls the driver. */
int fixture_port(void);

/* user ends in @, or is empty. The URL lasts until the next call. */
const char *fixture_url(const char *user, const char *query);

/* The latest login had these lines among its settings. */
void fixture_expect_settings(const char *lines);
