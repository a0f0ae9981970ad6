/* The real servers that LOADREWIND_TEST_SQLSERVER and LOADREWIND_TEST_POSTGRESQL name. */
#pragma once

#include "config/address.h"

typedef struct {
    const char *url;         /* without a password; NULL when there is no such server */
    const char *password;    /* from SQL Server's URL, else LOADREWIND_PASSWORD, else NULL */
    const char *skip_reason; /* NULL when there is a server */
} Server;

/* For ENGINE_SQLSERVER or ENGINE_POSTGRESQL. The result lasts as long as the program. */
const Server *servers_get(Engine engine);
