/* --help, written from the tables of commands and options. */
#pragma once

#include "cli/command.h"

/* The general help for the console, which has no name; else the command's own. */
char *help_text(const Command *command);
