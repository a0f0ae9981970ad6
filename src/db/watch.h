/* A thread that looks after a library call which would wait for ever. */
#pragma once

#include <glib.h>

typedef struct Watch Watch;

/* Calls look every DB_CANCEL_POLL_MS, but only between watch_resume() and watch_pause(). */
Watch *watch_new(void (*look)(void *data), void *data);
void watch_resume(Watch *watch);

/* Returns once no look is under way. */
void watch_pause(Watch *watch);

/* For a paused watch. */
void watch_free(Watch *watch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Watch, watch_free)
