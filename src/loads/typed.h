/* Loads and times as people type them. */
#pragma once

#include "loads/timeline.h"

typedef struct {
    const Load *load; /* NULL for a time that names no load */
    bool is_time;     /* it is no load's id, letter for letter */
    Stamp time;       /* as typed */
} Typed;

/* Fails with ERROR_USAGE, and lists the candidates, when the text could mean several things. */
bool typed_resolve(const Timeline *timeline, const char *text, Typed *typed,
                   GError **error) MUST_CHECK;

/*
 * A typed time on the table's clock. One without a zone is on it already, as loads are listed. What
 * this assumes, or cannot tell, goes into `checks` unless that is NULL.
 */
Stamp typed_on_clock(const Timeline *timeline, const Stamp *time, GPtrArray *checks);

bool typed_parse_time(const Timeline *timeline, const char *text, Stamp *time,
                      GError **error) MUST_CHECK;
