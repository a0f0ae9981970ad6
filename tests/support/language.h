/* Runs the program in another language, with nothing installed on the machine. */
#pragma once

/* Why language_prepare() cannot work here, for runner_add(); or NULL. */
const char *language_obstacle(void);

/*
 * Builds a locale such as "nl_NL" and its catalogue in the test's folder. Programs started from
 * then on speak that language under LC_ALL=nl_NL.UTF-8.
 */
void language_prepare(const char *locale);
