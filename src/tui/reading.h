/* The jobs that keep the panes up to date. Each function returns one, or NULL if none is due. */
#pragma once

#include "tui/browser.h"

/* A list that a pane shows, read when it is first needed. Start with all zero. */
typedef struct {
    char *subject;    /* what the items are about; NULL until something was read */
    GPtrArray *items; /* NULL after an error */
    GError *error;
    bool stale;
} Answer;

typedef GPtrArray *(*Question)(Warehouse *warehouse, const Table *table, const char *id,
                               GError **error);

void answer_clear(Answer *answer);

/* `table` and `id` may be NULL. */
bool answer_is_about(const Answer *answer, const Table *table, const char *id);
Job *reading_answer(Answer *answer, Question question, const Table *table, const char *id,
                    const char *doing);

Job *reading_selected_table(const Browser *browser);
Job *reading_visible_table(const Browser *browser);
Job *reading_periodic_refresh(const Console *console);

/* Reconnects if need be, and has everything on the screen read again. */
Job *reading_refresh(const Console *console);
