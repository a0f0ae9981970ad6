/* A table dim.t, a request, and what must come of it. Rules are written with ' for ". */
#pragma once

#include "engine/fixture.h"

typedef struct {
    const char *name;
    const char *sql;
    const char *rule;       /* the settings for dim.t */
    const Request *earlier; /* applied next, if given */
    const char *then;       /* SQL that runs after that */
    const Request *request; /* NULL to roll the last load back */

    const char *refusal; /* words of the usage error, when there is no plan */
    const char *blocker;
    const char *warning;
    const char *words; /* in that check's message */

    /* dim.t once the plan has run, with its blocker accepted. Undo must then reverse it. */
    const char *left;
    const char *other; /* the same for dim.other */
    EngineSet engines; /* 0 for all */
} Scenario;

/* Each list ends in a scenario without a name. */
extern const Scenario scenarios_typed[], scenarios_batches[], scenarios_versions[],
    scenarios_state[], scenarios_damage[];

#define ON(kind, ...) REQUEST(kind, .tables = LIST("dim.t"), __VA_ARGS__)
#define ALL_OF(kind) REQUEST(kind, .tables = LIST("dim.t"))
#define ROLLBACK(...) ON(ACTION_ROLLBACK, __VA_ARGS__)
#define TO(text) ROLLBACK(.to = TEXT(text))
#define LAST ROLLBACK(.last = 1)
#define UNDO REQUEST(ACTION_UNDO)

#define T(columns, values) "CREATE TABLE {dim.t} (" columns "); INSERT INTO {dim.t} " values ";"
#define OTHER(columns, values)                                                                     \
    "CREATE TABLE {dim.other} (" columns "); INSERT INTO {dim.other} " values ";"

#define D1 "2026-02-13 02:00:00"
#define D2 "2026-02-14 02:00:00"
#define D3 "2026-02-15 02:00:00"

/* One key that changed on each of those days, and what is left of it after the first two. */
#define VERSIONS                                                                                   \
    T("k int, vf {time}, vt {time}",                                                               \
      "VALUES (1, '" D1 "', '" D2 "'), (1, '" D2 "', '" D3 "'), (1, '" D3 "', NULL)")
#define VALIDITY "valid_from = 'vf'; valid_to = 'vt';"
#define AFTER_D1 "1|" D1 "|NULL\n"
#define AFTER_D2 "1|" D1 "|" D2 "\n1|" D2 "|NULL\n"

#define BATCHES T("job int, n int", "VALUES (1, 10), (2, 20), (3, 30)")
#define BY_JOB "load = 'job';"
#define AFTER_JOB_2 "1|10\n2|20\n"
