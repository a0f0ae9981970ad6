/*
 * The comments that give a script its outline, for a DBA and for us: the review is read from the
 * script by them, and so are the batches and steps of a saved one. No user's text can pass for one,
 * as it never starts a comment below the summary.
 */
#pragma once

#include "plan/plan.h"

typedef enum {
    OUTLINE_SUMMARY, /* the comments up to the first empty line */
    OUTLINE_BATCH,   /* the heading of what is sent in one request */
    OUTLINE_TABLE,   /* the heading of the work on one table */
    OUTLINE_STEP,
    OUTLINE_REMARK, /* any other comment */
    OUTLINE_CHANGE, /* a line of a statement that changes the warehouse's own tables */
    OUTLINE_OTHER,
} OutlineKind;

typedef struct {
    OutlineKind kind;
    const char *start; /* in the script */
    gsize length;      /* without the line's end */
    char *words;       /* of a comment, without its dashes; else NULL */
} OutlineLine;

/* An array of OutlineLine that owns their words. */
GArray *outline_lines_new(void);

/* Of OutlineLine. They point into the script. */
GArray *outline_read(const char *script);

/* Adds the step that a line of OUTLINE_STEP heads. */
void outline_read_step(const OutlineLine *line, Plan *plan);

void outline_append_legend(GString *script);
void outline_append_batch(GString *script, const char *title);
void outline_append_section(GString *sql, const char *title);
void outline_append_table(GString *sql, const char *label);
void outline_append_step(GString *sql, guint number, const Step *step);

/* `which`, if not NULL, says in words which rows it touches. */
void outline_append_change(GString *sql, const char *which, const char *statement);
