/* Running a saved script as a DBA would: with sqlite3, psql, bsqldb, tsql or sqlcmd. */
#pragma once

#include "engine/fixture.h"

typedef enum {
    CLIENT_STOPS,      /* at the first error */
    CLIENT_CARRIES_ON, /* tsql, or psql without ON_ERROR_STOP */
} ClientKind;

/* Those of the engines whose clients are installed. The rest count as `tests` skips each. */
EngineSet client_engines(EngineSet engines, int tests);

/* From now on, this test's client that stops is sqlcmd. */
void client_use_sqlcmd(void);
bool client_has_sqlcmd(void);

/* Fails the test unless the client exits with success. */
void client_run(const Fixture *fixture, const char *script);

/* The client prints `words`, and if it is one that stops, exits with failure. */
void client_expect_refusal(const Fixture *fixture, ClientKind kind, const char *script,
                           const char *words);
