/*
 * What the console and `status` remember of the tables, so that one with nothing new is not read
 * again. An answer is stored with the revisions of all the tables that its question names, and is
 * given back only while the engine vouches that none of them has been written to since. Loads and
 * findings are worked out anew from it each time, with the config, logs and journal of that time.
 *
 * The cache is closed except while a table is observed, so a plan never sees it.
 */
#pragma once

#include "catalog/catalog.h"

typedef struct Cache Cache;

/* Under XDG_CACHE_HOME. The caller frees it. */
char *cache_usual_folder(void);

/* `whose` tells this database and login from all others. */
Cache *cache_new(const char *folder, const char *whose);
void cache_free(Cache *cache);

/* Returns whether it was open. This and the next two take NULL for a cache that is always closed.
 */
bool cache_set_open(Cache *cache, bool open);

/*
 * A question counts only if it reads a table with a layout, or one of the journal's: a loader's
 * logs hold more than stamps and counts. NULL where no answer is known to hold still.
 */
Rows *cache_recall(Cache *cache, const Catalog *catalog, const char *question);
void cache_keep(Cache *cache, const Catalog *catalog, const char *question, const Rows *rows);
