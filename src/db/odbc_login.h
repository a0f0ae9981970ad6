/* Which ODBC drivers are installed, and how each kind is told where and how to log in. */
#pragma once

#include <sql.h>
#include <sqlext.h>

#include "db/sqlserver_login.h"

/* NULL if unixODBC fails. */
SQLHENV odbc_environment_new(void);

typedef struct {
    char *name; /* as it is installed */
    bool is_freetds;
} OdbcDriver;

/* Fails unless the address's driver is installed, and known to give the encryption asked for. */
bool odbc_find_driver(const Address *address, OdbcDriver *driver, GError **error) MUST_CHECK;

/* The driver may read *token for as long as the connection lasts; odbc_token_free() wipes it. */
typedef struct OdbcToken OdbcToken;
SQLRETURN odbc_log_in(SQLHDBC connection, const SqlserverLogin *login, OdbcToken **token);
void odbc_token_free(OdbcToken *token);
