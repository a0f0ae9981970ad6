#include "db/open.h"

#include "base/i18n.h"
#include "db/drivers.h"

Db *db_open(const DbOptions *options, GError **error)
{
    if (options->wants_password != NULL)
        *options->wants_password = false;
    if (options->address->engine == ENGINE_SQLITE)
        return sqlite_open(options, error);
    if (options->address->engine == ENGINE_SQLSERVER)
        return options->whole_messages ? dblib_open(options, error) : ctlib_open(options, error);
#ifdef HAVE_LIBPQ
    return postgresql_open(options, error);
#else
    error_set(error, ERROR_CONNECTION,
              _("This loadrewind was built without PostgreSQL. Install libpq and build it again."));
    return NULL;
#endif
}
