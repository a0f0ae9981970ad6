/*
 * A T-SQL server that is only a recording of Babelfish.
 *
 * As Babelfish it looks each question up. As SQL Server it meets questions in other words, whose
 * answers have the same shape. The two dialects ask in step, so the cases are played as Babelfish
 * first, and each question of SQL Server's then gets the answer that its twin had.
 */
#pragma once

#include "engine/fixture.h"
#include "golden/recording.h"

/* These point the fixture's warehouse at the stand-in. The recording must outlast both plays. */
void stand_in_as_babelfish(Fixture *fixture, const Recording *recording);
void stand_in_as_sqlserver(Fixture *fixture);

/* The state to answer from, which must last. */
void stand_in_set_state(const char *state);

/* The distinct questions that were asked of it as SQL Server, sorted. The caller frees the text. */
char *stand_in_questions(void);
