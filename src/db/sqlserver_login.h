/*
 * The login of every SQL Server driver. It gives what the address asks for or refuses, ends in
 * time, waits for a database that is coming back, and says what to do about a failure.
 */
#pragma once

#include "db/sqlserver.h"

typedef struct {
    const Address *address;
    const char *password; /* or NULL */
    const char *token;    /* or NULL */
    const char *source;   /* FreeTDS under ODBC: the data source that leads to the server */
} SqlserverLogin;

typedef struct {
    DbDriver driver;
    size_t size;     /* of the driver's own struct */
    bool is_freetds; /* then it names the server as address->host, or as the source */
    bool (*connect)(Sqlserver *self, const SqlserverLogin *login);
} SqlserverLibrary;

Db *sqlserver_open(const SqlserverLibrary *library, const DbOptions *options,
                   GError **error) MUST_CHECK;
