/* `show` and `diff --load`: a table's past, read without a rollback. */
#pragma once

#include "plan/plan.h"

/* With nothing given, the table as it is. */
typedef struct {
    const char *at;         /* a load, a label or a time: the table after it */
    const char *load;       /* or: what this load changed */
    const char *const *key; /* a value for each column of the key; without `at`, its history */
    GStrv accept;           /* as a request's */
    gint64 limit;           /* 0 for all rows */
} ShowRequest;

typedef struct {
    Plan *plan;         /* it holds the timeline, and the checks that speak against the answer */
    GPtrArray *columns; /* of Column; those that say how a row changed come first */
    char *title;        /* in the user's language */
    char *query;        /* NULL where a blocker rules an answer out */
} View;

View *show_prepare(Warehouse *warehouse, const char *table, const ShowRequest *question,
                   GError **error) MUST_CHECK;
void view_free(View *view);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(View, view_free)

/* Passes the rows on as text, a page at a time. */
bool show_read(Warehouse *warehouse, const View *view, DbPage page, void *data,
               GError **error) MUST_CHECK;
