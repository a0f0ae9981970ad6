/*
 * The two ways in which a plan leaves the console: applied, only ever after a typed confirmation,
 * or saved as a script.
 */
#pragma once

#include "tui/console.h"

void applying_confirm(Console *console, int unused);
const char *applying_why_not(const Console *console);

void applying_ask_path(Console *console, int unused);
const char *applying_why_no_save(const Console *console);

/* For the config that the pane of init shows. */
void applying_ask_config_path(Console *console, int unused);
const char *applying_why_no_config(const Console *console);
