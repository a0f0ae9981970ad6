#include "db/watch.h"

#include "db/db.h"

struct Watch {
    void (*look)(void *data);
    void *data;
    GThread *thread;
    GMutex mutex; /* the owner holds it while the watch is paused */
    GCond ending;
    bool ended;
};

static void *keep_watch(void *data)
{
    Watch *watch = data;
    g_mutex_lock(&watch->mutex);
    while (!watch->ended) {
        g_cond_wait_until(&watch->ending, &watch->mutex,
                          g_get_monotonic_time() + DB_CANCEL_POLL_MS * G_TIME_SPAN_MILLISECOND);
        if (!watch->ended)
            watch->look(watch->data);
    }
    g_mutex_unlock(&watch->mutex);
    return NULL;
}

Watch *watch_new(void (*look)(void *data), void *data)
{
    Watch *watch = g_new0(Watch, 1);
    watch->look = look;
    watch->data = data;
    g_mutex_init(&watch->mutex);
    g_cond_init(&watch->ending);
    watch_pause(watch);
    watch->thread = g_thread_new("watch", keep_watch, watch);
    return watch;
}

void watch_resume(Watch *watch)
{
    g_mutex_unlock(&watch->mutex);
}

void watch_pause(Watch *watch)
{
    g_mutex_lock(&watch->mutex);
}

void watch_free(Watch *watch)
{
    watch->ended = true;
    g_cond_signal(&watch->ending);
    watch_resume(watch);
    g_thread_join(watch->thread);
    g_mutex_clear(&watch->mutex);
    g_cond_clear(&watch->ending);
    g_free(watch);
}
