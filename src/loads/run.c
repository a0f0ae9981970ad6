#include "loads/run.h"

#include "base/each.h"
#include "base/i18n.h"

const char *status_name(Status status)
{
    static const char *const names[] = {
        [STATUS_UNKNOWN] = N_("unknown"), [STATUS_SUCCEEDED] = N_("succeeded"),
        [STATUS_FAILED] = N_("failed"),   [STATUS_RUNNING] = N_("running"),
        [STATUS_PLANNED] = N_("planned"), [STATUS_SKIPPED] = N_("skipped"),
        [STATUS_PENDING] = N_("pending"), [STATUS_INCOMPLETE] = N_("incomplete"),
        [STATUS_QUEUED] = N_("queued"),
    };
    return names[status];
}

Status status_parse(const char *text)
{
    static const struct {
        const char *start;
        Status status;
    } words[] = {
        {"succe", STATUS_SUCCEEDED}, {"fail", STATUS_FAILED}, {"error", STATUS_FAILED},
        {"cancel", STATUS_FAILED},   {"run", STATUS_RUNNING}, {"plan", STATUS_PLANNED},
        {"skip", STATUS_SKIPPED},
    };
    for (size_t i = 0; text != NULL && i < G_N_ELEMENTS(words); i++) {
        if (g_ascii_strncasecmp(text + strspn(text, " "), words[i].start, strlen(words[i].start)) ==
            0)
            return words[i].status;
    }
    return STATUS_UNKNOWN;
}

Run *run_new(void)
{
    Run *run = g_new0(Run, 1);
    run->copied = run->added = run->changed = run->closed = -1;
    return run;
}

void run_free(Run *run)
{
    if (run == NULL)
        return;
    FREE_EACH(g_free, run->id, run->group, run->type, run->error, run->stamp, run);
}

gint64 run_duration_ms(const Run *run)
{
    return run->has_finished ? MAX(moment_milliseconds_between(run->started, run->finished), 0)
                             : -1;
}

static void event_free(gpointer data)
{
    Event *event = data;
    FREE_EACH(g_free, event->time, event->table, event->step, event->status, event->detail, event);
}

GPtrArray *events_new(void)
{
    return g_ptr_array_new_with_free_func(event_free);
}

Event *events_add(GPtrArray *events, const char *time, const char *step, const char *status)
{
    Event *event = g_new0(Event, 1);
    Moment moment;
    event->time = moment_parse(time, &moment) ? moment_format(moment) : g_strdup(time);
    event->step = g_strdup(step);
    event->status = g_strdup(status);
    event->rows = -1;
    g_ptr_array_add(events, event);
    return event;
}
