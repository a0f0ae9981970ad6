/*
 * What a state covers: its owner's rows, their children and their surrogate keys. This gives the
 * SQL for each of them as it is now and as it was. See script/difference.h for sources.
 */
#pragma once

#include "plan/change.h"
#include "script/difference.h"

typedef struct {
    const Table *owner;
    const Table *table;
    ChangeRole role;
    const char *filter; /* on alias t, or NULL for all of the table */
    char *rows;         /* the source of them, as they are now */
    GPtrArray *columns;
    RowType type;
    const Holding *newest; /* in the newest state, or NULL */
    RowType shared;        /* the columns that the table and that one's shadow have alike */
    bool damaged;          /* that shadow is gone, or has other rows than it should */
    bool continues;        /* it is whole, and still fits the table */
} Part;

/* Of Part, children before their parents. It counts each shadow's rows. */
GPtrArray *parts_read(Warehouse *warehouse, const Table *owner, GError **error) MUST_CHECK;

const Part *parts_find(const GPtrArray *parts, const Table *table);

void part_refuse_damaged(const Part *part, GPtrArray *checks);

/* Whether its shadow goes on, and holds just the rows of that state. NULL is no state. */
bool part_shadow_is_at(const Part *part, const State *state);

/* The source of what has changed since the newest state, in the shared type; or NULL. */
char *part_pending(const Part *part);

/* The source of one state's difference. */
char *part_difference(const Dialect *dialect, const Shadow *shadow, int state);

/*
 * A SELECT that takes back the stored differences after a state. `only` is "", or AND and a
 * condition on t.loadrewind_state.
 */
char *part_reverted(const Dialect *dialect, const Shadow *shadow, int state, const char *only);

/* The source of the rows at a state, in the shadow's own columns. */
char *part_rows_at(const Dialect *dialect, const Shadow *shadow, int state, const char *only);

/*
 * Counts the shadow's rows, and into *differences those of the differences after a state. Where
 * that contradicts their records, it is -1, and the blocker history-gone is added.
 */
bool part_verify(Warehouse *warehouse, const Table *owner, const Shadow *shadow, int state,
                 GPtrArray *checks, gint64 *differences, GError **error) MUST_CHECK;

/* The newest holding in a shadow: what the shadow itself holds. */
const Holding *part_last_in(const Table *owner, const Shadow *shadow);

/* For the guards that count what the journal has stored. */
#define STOPS_IF_DAMAGED "a checkpoint has lost or gained rows"
