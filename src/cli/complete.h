/* What the shells' completion scripts ask for, with `loadrewind --complete WORD...`. */
#pragma once

/*
 * Prints a line "candidate<TAB>meaning" for each way to finish the last word, or the one line
 * ":files" or ":commands" where the shell knows better. It never connects to a warehouse.
 */
void complete_print(char *const *words);
