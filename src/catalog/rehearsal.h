/*
 * Keeps the round trips from growing with the tables. Work that only reads is tried against a
 * memory of answers. A question that is not there is noted and fails, the work goes on with the
 * next table, and the noted questions go to the server together. Then the work is tried again:
 *
 *     g_autoptr(Rehearsal) rehearsal = warehouse_rehearse(warehouse);
 *     do
 *         result = work(warehouse, &failure);
 *     while (rehearsal_again(rehearsal));
 *
 * Only the last try counts, in which every question had the server's answer. Where batches fail or
 * do not pay, questions are asked singly. The memory ends with the rehearsal.
 */
#pragma once

#include "db/db.h"

typedef struct Rehearsal Rehearsal;

/*
 * Stands in *place until it ends. NULL where the engine has no round trips to save, or another is
 * there; every function takes that.
 */
Rehearsal *rehearsal_begin(Rehearsal **place, Db *db);
void rehearsal_end(Rehearsal *rehearsal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rehearsal, rehearsal_end)

/* As db_query(). A noted question fails as a cancelled one does, which no caller tolerates. */
Rows *rehearsal_query(Rehearsal *rehearsal, const char *sql, GError **error) MUST_CHECK;

/* Whether a question was noted in this try, so that its result must not be used. */
bool rehearsal_is_void(const Rehearsal *rehearsal);

/* Ends a try. If it was void, asks what was noted and returns true. */
bool rehearsal_again(Rehearsal *rehearsal);

/*
 * For work that is separate for each item: tries it until all the answers are in memory. The real
 * work follows, and asks singly what is missing.
 */
typedef void (*Rehearsed)(gconstpointer item, gpointer data);
void rehearsal_each(Rehearsal *rehearsal, const GPtrArray *items, Rehearsed work, gpointer data);
