/* Where a password comes from. It is never an argument, and never shown. */
#pragma once

#include "config/config.h"

/* From LOADREWIND_PASSWORD, else password_command. *password is NULL when neither is set. */
bool password_find(const Profile *profile, char **password, GError **error) MUST_CHECK;

/* Asks on the terminal without echo. NULL when there is no terminal. */
char *password_prompt(const Profile *profile);

/* Wipes and frees. */
void password_free(char *password);
