/*
 * While a job lasts, a thread with a connection of its own asks who holds the job up. A brief job
 * costs the server nothing.
 */
#pragma once

#include "catalog/warehouse.h"

typedef struct Lookout Lookout;

Lookout *lookout_new(const WarehouseOptions *options);
void lookout_free(Lookout *lookout);

/* Around each job. `session` is the number of the job's connection. */
void lookout_watch(Lookout *lookout, gint64 session);
void lookout_rest(Lookout *lookout);

/* Who holds the lock that the job waits for, or NULL. The caller frees it. */
char *lookout_holders(Lookout *lookout);
