/* The ways that replay a change from its undo copy, in either direction. */
#pragma once

#include "script/way.h"

/* Counts the rows of the copy that the table no longer holds as the change left them. */
bool replay_count_missing(Warehouse *warehouse, const Change *change, gint64 *missing,
                          GError **error) MUST_CHECK;

/* A row as it is in the table, as the copy holds it, or as the change made it of that. */
typedef enum { IMAGE_TABLE, IMAGE_OLD, IMAGE_NEW } Image;

/* Inserts the rows of `copy`, of which there must be `expected`. */
void replay_append_insert(const Writer *writer, const Change *change, const char *copy, Image image,
                          const char *expected);

/* The change as an undo would make it. It borrows all that it points to. */
Change replay_reversed(const Change *change);

/* Gives a replay its way, and the conditions that find its rows. */
void replay_bind(const Dialect *dialect, Change *change);

/* Adds an earlier action's change again, in the other direction. The plan takes it. */
void replay_add_reversed(Plan *plan, Change *change, int stage);
