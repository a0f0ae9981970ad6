/* What `loadrewind apply` does with a file, on a fixture. */
#pragma once

#include "engine/fixture.h"

/* Saves the bytes, and reads their plan as the user "approver". length is -1 for text. */
Plan *file_read(Fixture *fixture, const char *bytes, gssize length, GError **error);

/* The same for a script that must be taken. */
Plan *file_plan(Fixture *fixture, const char *script);
