/* The jobs that keep the panes up to date. Each function returns one, or NULL if none is due. */
#pragma once

#include "tui/console.h"

typedef GPtrArray *(*Question)(Warehouse *warehouse, const Table *table, const char *id,
                               GError **error);

/* `table` and `id` may be NULL. */
Job *reading_answer(Answer *answer, Question question, const Table *table, const char *id,
                    const char *doing);

Job *reading_selected_table(Console *console);
Job *reading_next_table(Console *console);
Job *reading_periodic_refresh(const Console *console);

/* Reconnects if need be, and has everything on the screen read again. */
Job *reading_refresh(const Console *console);
