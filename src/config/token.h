/* An Entra ID access token, from a profile's token_command. It is in no argument or message. */
#pragma once

#include <stdatomic.h>

#include "base/error.h"

/*
 * Runs the command for at most that many seconds, and without the terminal, which the console may
 * have. cancel may be NULL. password_free() frees the token.
 */
char *token_fetch(GStrv command, int seconds, atomic_bool *cancel, GError **error) MUST_CHECK;
