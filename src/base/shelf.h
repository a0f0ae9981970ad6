/*
 * A private folder of small files that may be lost at any time. Nothing here fails: what is
 * missing, damaged, somebody else's or over a day old is simply not there. The folder is kept to
 * 64 MB, and several processes may use it at once.
 */
#pragma once

#include <glib.h>

typedef struct Shelf Shelf;

/* The folder is made when something is first put there. */
Shelf *shelf_new(const char *folder);
void shelf_free(Shelf *shelf);

/* A key is any text, of which only a hash is stored. NULL where there is nothing. */
GBytes *shelf_get(const Shelf *shelf, const char *key);
void shelf_put(Shelf *shelf, const char *key, const void *data, gsize size);
