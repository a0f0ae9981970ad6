/* The one error domain. A code is also the program's exit status. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "base/each.h"

#define MUST_CHECK G_GNUC_WARN_UNUSED_RESULT
#define ERROR_DOMAIN (error_domain())

typedef enum {
    ERROR_FAILED = 1,
    ERROR_USAGE = 2,
    ERROR_CONNECTION = 3,
    ERROR_BLOCKED = 4,
    ERROR_STALE = 5,
    ERROR_LOCK_TIMEOUT = 6,
    ERROR_OUTCOME_UNKNOWN = 7,
    ERROR_FINDINGS = 8, /* of `status` */
    ERROR_INTERRUPTED = 130,
} ErrorCode;

GQuark error_domain(void);

/* Sets *error and returns false, so that a caller can `return error_set(...)`. */
bool error_set(GError **error, ErrorCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The same for a caller that returns a pointer: it returns NULL. */
void *error_null(GError **error, ErrorCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* ERROR_FAILED for an error of another domain. */
ErrorCode error_code(const GError *error);

/* Adds a sentence to *error: the state of the data, or what to do next. */
void error_append(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
