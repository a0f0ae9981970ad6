/* Keeps a script's lines short enough to read, whatever the names and lists in them. */
#pragma once

enum { SQL_LONGEST_LINE = 200 };

/* Breaks each longer line at blanks, though never in a name or a literal. The caller frees it. */
char *sql_fold(const char *sql);

/* The same for a narrow page: each line that is longer than `width`. */
char *sql_fold_to(const char *sql, int width);
