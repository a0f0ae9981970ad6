/* From the command line to a Request. */
#pragma once

#include "cli/arguments.h"

/* The operands are its tables, or for an undo the action. The caller frees it. */
Request *intent_read(const Arguments *arguments, ActionKind kind, GError **error) MUST_CHECK;

/* The same for a rollback, which needs exactly one target. */
Request *intent_read_rollback(const Arguments *arguments, GError **error) MUST_CHECK;

/* Without the operands: what the console's plans start from. */
Request *intent_read_defaults(const Arguments *arguments, GError **error) MUST_CHECK;
