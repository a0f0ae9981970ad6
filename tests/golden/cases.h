/* The plans that are frozen. They follow one another in one database, which some of them change. */
#pragma once

#include "engine/fixture.h"

typedef enum { GUARD_NONE, GUARD_SUCCEEDS, GUARD_FAILS } Ending;

typedef struct {
    const char *name;       /* of its file */
    const Request *request; /* NULL where there is only `sql`, and no file */
    const char *sql;        /* runs before the plan is made */
    Ending guard;           /* `sql` is a loader's run, and the plan is the one that follows it */
    EngineSet except;
    bool gather;
    bool rebuild;
    bool apply;
} Case;

extern const char cases_rules[];

/* Ends with a case that has no name. */
extern const Case cases_all[];
