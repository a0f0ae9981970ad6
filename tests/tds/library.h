/* Each test runs once on each library, which _i names. */
#pragma once

#include "tds/peer.h"

enum {
    LIBRARY_CTLIB,
    LIBRARY_DBLIB,
#ifdef HAVE_ODBC
    LIBRARY_TDSODBC,
#endif
    LIBRARIES
};

/* The URL with what picks that library. It lasts until the next call. */
const char *library_url(const char *url, int library);
