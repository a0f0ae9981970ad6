/* Where a warehouse is: a URL or a SQLite path, taken apart. */
#pragma once

#include "base/error.h"

typedef enum { ENGINE_SQLITE, ENGINE_SQLSERVER, ENGINE_POSTGRESQL } Engine;

typedef enum { ENCRYPT_VERIFY, ENCRYPT_TRUST, ENCRYPT_OFF } Encrypt;

typedef struct {
    Engine engine;
    char *location; /* SQLite: the path. PostgreSQL: the URL, which libpq reads itself. */
    char *label;    /* for people: "sql01/DWH", "warehouse.db" */

    /* SQL Server only. */
    char *host;
    guint16 port;   /* 0 when not given */
    char *instance; /* or NULL */
    char *user;     /* NULL for Kerberos */
    char *database; /* NULL for the login's default */
    Encrypt encrypt;
    char *ca_file;       /* NULL for the system's certificates */
    bool check_hostname; /* false after ?hostname=ignore */
    bool freetds_entry;  /* ?freetds=yes: host names an entry of the user's freetds.conf */
} Address;

/* Refuses a URL that holds a password or another secret, and never repeats it. */
Address *address_parse(const char *text, GError **error) MUST_CHECK;
void address_free(Address *address);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Address, address_free)

bool address_takes_password(const Address *address);
