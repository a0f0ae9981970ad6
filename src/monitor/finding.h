/* What can be wrong with a table's loads, and the totals of a warehouse. */
#pragma once

#include "base/error.h"

/* The worst first. */
typedef enum {
    FINDING_UNREACHABLE, /* of a warehouse */
    FINDING_FAILED,
    FINDING_DAMAGED,
    FINDING_STUCK,
    FINDING_UNREADABLE,
    FINDING_VOLUME,
    FINDING_EMPTY,
    FINDING_LATE,
    FINDING_SLOW,
    FINDING_NONE,
} FindingKind;

typedef struct {
    FindingKind kind;
    char *message; /* in the user's language */
} Finding;

/* An array that owns its Findings, and keeps the worst first. */
GPtrArray *findings_new(void);
void findings_add(GPtrArray *findings, FindingKind kind, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
FindingKind findings_worst(const GPtrArray *findings);
bool findings_have(const GPtrArray *findings, FindingKind kind);

/* The untranslated word, as in JSON: "late", and "ok" for none. gettext() knows it. */
const char *finding_name(FindingKind kind);

bool finding_is_critical(FindingKind kind);

/* "critical", "warning" or "ok". */
const char *finding_level(FindingKind kind);

/* "40 s", "5 min", "9 h", "2 d": a time to one unit. The caller frees it. */
char *finding_span(gint64 seconds);

/* How many tables have each kind as their worst. Start with all zero. */
typedef struct {
    int tables[FINDING_NONE + 1];
    int unread;
} Totals;

/* "148 tables: 143 ok, 1 failed, 4 late"; or `brief`, "5 of 148 not ok". The caller frees it. */
char *totals_describe(const Totals *totals, bool brief);
