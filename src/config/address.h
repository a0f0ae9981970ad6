/* Where a warehouse is: a URL or a SQLite path, taken apart. */
#pragma once

#include "base/error.h"

typedef enum { ENGINE_SQLITE, ENGINE_SQLSERVER, ENGINE_POSTGRESQL } Engine;

typedef enum { ENCRYPT_VERIFY, ENCRYPT_TRUST, ENCRYPT_OFF, ENCRYPT_STRICT } Encrypt;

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
    char *ca_file;        /* NULL for the system's certificates */
    bool check_hostname;  /* false after ?hostname=ignore */
    bool freetds_entry;   /* ?freetds=yes: host names an entry of the user's freetds.conf */
    char *odbc_driver;    /* NULL for ct-lib */
    char *authentication; /* a mode of the ODBC driver's, or NULL */
    bool read_intent;     /* ?ApplicationIntent=ReadOnly */
    int connect_seconds;  /* how long one login may take */
    int retry_seconds;    /* how long a login is tried again while the database is unavailable */
} Address;

/* Refuses a URL that holds a password or another secret, and never repeats it. */
Address *address_parse(const char *text, GError **error) MUST_CHECK;
void address_free(Address *address);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Address, address_free)

bool address_takes_password(const Address *address);

/* SQL Server's TCP port, or 0 when the SQL Server Browser has to be asked. */
guint16 address_port(const Address *address);
