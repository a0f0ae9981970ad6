#include "tui/lookout.h"

#include "actions/holders.h"
#include "base/text.h"

#define FIRST_LOOK G_TIME_SPAN_SECOND
#define NEXT_LOOK (3 * G_TIME_SPAN_SECOND)

struct Lookout {
    WarehouseOptions options;
    atomic_bool leaving;
    GThread *thread;

    GMutex mutex; /* guards the rest */
    GCond changed;
    guint job;      /* counts them */
    gint64 look_at; /* on the monotonic clock; 0 between jobs */
    gint64 session;
    char *holders;
};

/* Talks to the server without the mutex, so the job may have ended meanwhile. */
static void look(Lookout *lookout, Warehouse **other)
{
    const guint job = lookout->job;
    const gint64 session = lookout->session;
    g_mutex_unlock(&lookout->mutex);
    if (*other == NULL) {
        *other = g_new0(Warehouse, 1);
        (*other)->options = lookout->options;
    }
    g_autofree char *holders = holders_blocking(*other, session);
    g_mutex_lock(&lookout->mutex);
    if (job != lookout->job || lookout->look_at == 0)
        return;
    text_take(&lookout->holders, g_steal_pointer(&holders));
    lookout->look_at = g_get_monotonic_time() + NEXT_LOOK;
}

static void *keep_watch(void *data)
{
    Lookout *lookout = data;
    g_autoptr(Warehouse) other = NULL;
    g_mutex_lock(&lookout->mutex);
    while (!atomic_load(&lookout->leaving)) {
        if (lookout->look_at == 0 && other != NULL) {
            g_mutex_unlock(&lookout->mutex);
            g_clear_pointer(&other, warehouse_close);
            g_mutex_lock(&lookout->mutex);
        } else if (lookout->look_at == 0) {
            g_cond_wait(&lookout->changed, &lookout->mutex);
        } else if (g_get_monotonic_time() < lookout->look_at) {
            g_cond_wait_until(&lookout->changed, &lookout->mutex, lookout->look_at);
        } else {
            look(lookout, &other);
        }
    }
    g_mutex_unlock(&lookout->mutex);
    return NULL;
}

Lookout *lookout_new(const WarehouseOptions *options)
{
    Lookout *lookout = g_new0(Lookout, 1);
    lookout->options = *options;
    lookout->options.read_only = true;
    lookout->options.cancel = &lookout->leaving;
    lookout->options.wants_password = NULL;
    lookout->options.waiting = (DbWaiting){0};
    g_mutex_init(&lookout->mutex);
    g_cond_init(&lookout->changed);
    lookout->thread = g_thread_new("lookout", keep_watch, lookout);
    return lookout;
}

static void set_watch(Lookout *lookout, gint64 look_at, gint64 session)
{
    g_mutex_lock(&lookout->mutex);
    lookout->job++;
    lookout->look_at = look_at;
    lookout->session = session;
    g_clear_pointer(&lookout->holders, g_free);
    g_cond_signal(&lookout->changed);
    g_mutex_unlock(&lookout->mutex);
}

void lookout_watch(Lookout *lookout, gint64 session)
{
    set_watch(lookout, g_get_monotonic_time() + FIRST_LOOK, session);
}

void lookout_rest(Lookout *lookout)
{
    set_watch(lookout, 0, 0);
}

void lookout_free(Lookout *lookout)
{
    atomic_store(&lookout->leaving, true);
    lookout_rest(lookout);
    g_thread_join(lookout->thread);
    g_mutex_clear(&lookout->mutex);
    g_cond_clear(&lookout->changed);
    g_free(lookout);
}

char *lookout_holders(Lookout *lookout)
{
    g_mutex_lock(&lookout->mutex);
    char *holders = g_strdup(lookout->holders);
    g_mutex_unlock(&lookout->mutex);
    return holders;
}
