/* What a pane is: a small table of functions. Each is a file in panes/. */
#pragma once

#include "tui/widgets/page.h"
#include "tui/worker.h"

typedef enum {
    PANE_TABLES,
    PANE_LOADS,
    PANE_DETAILS,
    PANE_SCRIPT, /* from here to PANE_LOG: the plan's tabs */
    PANE_ROWS,
    PANE_CHECKS,
    PANE_DEPENDS,
    PANE_LOG,
    PANE_ACTIONS, /* from here to PANE_JOBS: the history */
    PANE_RECORD,
    PANE_JOBS,
    PANE_HELP,
    PANE_RUNS, /* these two stand in for the tables and their details */
    PANE_RUN,
    PANE_INIT,
    PANE_PAST,
    PANE_COUNT,
} PaneId;

/* How long a page keeps its lines. A change of width always drops them. */
typedef enum { FILL_AFRESH, FILL_ONCE, FILL_BIT_BY_BIT } Filling;

/* A pane either draws itself or fills a page. What it has no use for is NULL. */
typedef struct {
    const char *name; /* untranslated: the title, where that never changes */
    char *(*title)(const Console *console);

    void (*draw)(Console *console, Rect area, bool focused);
    void (*move)(Console *console, Move move);
    bool (*find)(Console *console, const char *text, int step); /* as page_find() */

    void (*fill)(const Console *console, Page *page);
    Filling filling;

    void (*open)(Console *console);
    Job *(*wants)(Console *console); /* the next job that it needs, or NULL */
} Pane;

bool pane_is_tab(PaneId id);
bool pane_is_history(PaneId id);

/* In place of a list that has nothing to show. */
void pane_draw_note(Rect area, Style style, const char *text);

/* For `find`: moves the cursor to the next item that matches. */
bool pane_find_item(List *list, const GPtrArray *items, const char *text, int step,
                    bool (*matches)(const void *item, const char *text));

/* For `matches`: whether a field holds the text. Any may be NULL. */
bool pane_fields_match(const char *const *fields, size_t count, const char *text);
