/* Many questions in one round trip. A marker before each shows which result, or failure, is whose.
 */
#pragma once

#include "db/db.h"

typedef struct {
    GPtrArray *answers; /* of Rows: to the first questions, in their order */
    GError *failure;    /* why the others have none, or NULL where the answers took too much room */
    bool is_next;       /* the failure came while the server was at the next question */
} Batch;

/*
 * Each question must be one statement that only reads. Once the results hold more than `room`
 * cells, the rest is cancelled. The driver must have a `parting`.
 */
Batch batch_ask(Db *db, const char *const *questions, guint count, gsize room);
void batch_clear(Batch *batch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Batch, batch_clear)
