#include "db/open.h"

#include "base/i18n.h"
#include "db/drivers.h"

static Db *open_sqlserver(const DbOptions *options, GError **error)
{
    if (options->address->odbc_driver == NULL)
        return options->whole_messages ? dblib_open(options, error) : ctlib_open(options, error);
#ifdef HAVE_ODBC
    return odbc_open(options, error);
#else
    return error_null(
        error, ERROR_CONNECTION,
        _("This loadrewind was built without ODBC. Install unixODBC and build it again."));
#endif
}

Db *db_open(const DbOptions *options, GError **error)
{
    if (options->wants_password != NULL)
        *options->wants_password = false;
    if (options->address->engine == ENGINE_SQLSERVER)
        return open_sqlserver(options, error);
    if (options->token_command != NULL)
        return error_null(error, ERROR_USAGE,
                          _("The profile's token_command only goes with a sqlserver:// URL."));
    if (options->address->engine == ENGINE_SQLITE)
        return sqlite_open(options, error);
#ifdef HAVE_LIBPQ
    return postgresql_open(options, error);
#else
    error_set(error, ERROR_CONNECTION,
              _("This loadrewind was built without PostgreSQL. Install libpq and build it again."));
    return NULL;
#endif
}
