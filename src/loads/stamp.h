/* Stamps and batch numbers, compared without a float or the local zone. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "sql/column.h"

#define NANOS_PER_SECOND G_GINT64_CONSTANT(1000000000)
#define NANOS_PER_DAY (86400 * NANOS_PER_SECOND)

/* Seconds since 1970 on the table's clock (UTC where it has a zone), or a decimal number. */
typedef struct {
    gint64 seconds;
    gint32 nanos;
} Moment;

typedef enum { GRAIN_MONTH, GRAIN_DAY, GRAIN_HOUR, GRAIN_MINUTE, GRAIN_SECOND } Grain;

/* A time, and how it was spelled. */
typedef struct {
    Moment at;
    Grain grain;
    int digits;     /* of the second's fraction */
    bool compact;   /* yyyymmdd, or yyyymmddhhmmss */
    char separator; /* between date and time; 0 for none */
    char zone[12];  /* as written; empty for none */
    int zone_seconds;
} Stamp;

/* ISO 8601 with a space or T, yyyymmdd, and PostgreSQL's infinities. */
bool stamp_parse(const char *text, Stamp *stamp);

/* `at`, spelled like `model` but with `digits` of fraction, cut and never rounded. */
char *stamp_format(const Stamp *model, Moment at, int digits);

/* In full and with a space, as every engine reads it. Its zone and its digits stay. */
char *stamp_format_plain(Stamp stamp);

bool stamp_is_zoned(const Stamp *stamp);
bool stamp_is_midnight(const Stamp *stamp);

/* The first moment after everything that the stamp could be short for. */
Moment stamp_end(const Stamp *stamp);

bool moment_parse(const char *text, Moment *moment);

/* Also with an exponent, as engines print floats. Decimals past the ninth are dropped. */
bool moment_parse_number(const char *text, Moment *moment);
int moment_compare(Moment left, Moment right);
Moment moment_add(Moment moment, gint64 nanos);
gint64 moment_milliseconds_between(Moment from, Moment to);
Moment moment_now(void);

/* "2026-12-25 02:10:00". The caller frees it. */
char *moment_format(Moment moment);

/* How many digits the fraction needs. */
int moment_digits(Moment moment);

/* Twenty years from now: an end from here on is an open marker, and a start is a ghost row's. */
Moment moment_far_future(void);

/* Up to 1900, or the epoch in any zone: a placeholder for "always". */
bool moment_is_placeholder(Moment moment);

/* A moment, and the far future, spelled for a column like `model` (or NULL), a value of it. */
char *stamp_spell(const Column *column, const char *model, Moment at);

char *stamp_far_bound(const Column *column, const char *model);
