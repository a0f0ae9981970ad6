/* Times as source systems spell them, such as "1/5/2025 4:17 PM" and "05JAN2025:16:17:18". */
#pragma once

#include <glib.h>

/*
 * Each time that a text (or NULL) may stand for, in ISO form or as a count since 1970. The order of
 * day and month is open and a zone is dropped, so this can recognise a known time and not read one.
 */
GPtrArray *spelled_readings(const char *text);
