/* The tables as the console lists them, and what has been read of each. */
#pragma once

#include "actions/verdict.h"
#include "monitor/health.h"
#include "tui/widgets/list.h"
#include "tui/worker.h"

typedef enum {
    ORDER_NAME,
    ORDER_STATE,
    ORDER_LAST_LOAD,
    ORDER_NEW,
    ORDER_CLOSED,
    ORDER_ROWS,
    ORDER_WAY_BACK,
    ORDER_COUNT
} Order;

typedef struct {
    const Table *table; /* in the browser's catalog */
    bool marked;

    Health *health; /* NULL until the table has been read */

    /* From the catalog at first, and then from the table itself. */
    Verdict verdict;
    const char *way_back; /* or NULL */

    Timeline *timeline; /* NULL until it is read, and again when the entry is far out of view */
    char *revision;     /* the table's, when it was last read; NULL: to be read again */
    GError *error;      /* why that failed */
    gint64 rests_until; /* on the monotonic clock: no refresh has it read again before */
    gint64 peak;        /* the rows that fill the chart */
    guint pages;        /* of older loads, that were asked for */
} Entry;

typedef struct {
    Catalog *catalog;
    GHashTable *entries; /* a table's quoted name -> Entry */
    GPtrArray *shown;    /* of Entry: filtered and sorted */
    char *filter;        /* or NULL */
    Order order;
    int marks;
    bool paused;        /* the user has cancelled the counting */
    bool at_worst;      /* until the first key, the cursor stays on top while the tables are read */
    gint64 rests_until; /* no table out of view is read a second time before this */
    List tables;
    List loads; /* of the selected entry */
} Browser;

void browser_init(Browser *browser, Catalog *catalog);
void browser_clear(Browser *browser);

/* Keeps marks, the selection, and what was read of tables that have not changed. */
void browser_adopt(Browser *browser, Catalog *catalog);

/* Filters and sorts anew. */
void browser_arrange(Browser *browser);
void browser_move(Browser *browser, Move move);

/* NULL when there is none. */
Entry *browser_find(const Browser *browser, const Table *table);
Entry *browser_entry(const Browser *browser);
const Load *browser_load(const Browser *browser);

void browser_mark(Browser *browser, Entry *entry, bool marked);
void browser_unmark_all(Browser *browser);

/* The marked tables, else the selected one, as const Table. The caller unrefs the array. */
GPtrArray *browser_chosen(const Browser *browser);

/* Takes both. The timeline is NULL where it could not be read. The selected load stays selected. */
void browser_store(Browser *browser, Entry *entry, Timeline *timeline, Health *health);

Totals browser_totals(const Browser *browser);

/* The health with the newest logged run, or NULL. */
const Health *browser_newest_run(const Browser *browser);

/* Until the table has been read, these go by the catalog. Its rows are -1 where unknown. */
FindingKind entry_finding(const Entry *entry);
gint64 entry_rows(const Entry *entry);

/* What was read stays on the screen until it has been read again. */
void entry_expire(Entry *entry);
void browser_expire_all(Browser *browser);
