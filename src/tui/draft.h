/*
 * A plan in the console, with what has become of it. Only the console's thread counts references.
 */
#pragma once

#include "actions/diff.h"
#include "tui/widgets/draw.h"

typedef enum {
    DRAFT_READY,
    DRAFT_APPLYING,
    DRAFT_COMMITTING,
    DRAFT_ROLLING_BACK,
    DRAFT_RECONNECTING,
    DRAFT_APPLIED,
    DRAFT_FAILED,
} DraftState;

typedef enum { FATE_NONE, FATE_KEPT, FATE_REMOVED, FATE_RETURNS } Fate;

/* A line of the Log tab: a step that is done, or text. */
typedef struct {
    const Step *step;
    gint64 rows;
    char *text;
    Style style;
} LogLine;

/* A page of the Rows tab. */
typedef struct {
    const Target *target;
    DiffPage *page;
} Preview;

typedef struct {
    Plan *plan;
    DraftState state;
    guint finding; /* the selected one of the plan's blockers */
    bool noted;    /* as a dry run, in the warehouse's audit table */
    GHashTable *fates;

    GQueue log; /* of LogLine */
    guint next_step;
    guint lines_dropped;

    GArray *previews;     /* of Preview */
    guint preview_target; /* the next to be read; past the last when all are */
    DiffCursor preview_cursor;
    char *preview_search; /* what the previews were filtered by, or NULL */
    GError *preview_error;
    bool all_columns;
    bool unfolded; /* the Script tab shows all of the script, not its review */
} Draft;

/* Takes the plan. */
Draft *draft_new(Plan *plan);
Draft *draft_ref(Draft *draft);
void draft_unref(Draft *draft);

/* These two take NULL. An open plan has yet to finish. */
bool draft_is_open(const Draft *draft);
bool draft_is_running(const Draft *draft);

/* The selected blocker, or NULL when nothing blocks the plan. */
const Check *draft_finding(const Draft *draft);

/* What an open plan does to a load. */
Fate draft_fate(const Draft *draft, const Table *table, const Load *load);

void draft_log_text(Draft *draft, Style style, const char *text);
void draft_log_step(Draft *draft, guint step, gint64 rows);
