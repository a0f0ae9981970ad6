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
    FREE_EACH(g_free, run->id, run->group, run->type, run->error, run->stamp, run->target, run);
}

Run *run_copy(const Run *run)
{
    Run *copy = g_memdup2(run, sizeof *run);
    char **const texts[] = {&copy->id,    &copy->group, &copy->type,
                            &copy->error, &copy->stamp, &copy->target};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = g_strdup(*texts[i]);
    return copy;
}

static int badness(Status status)
{
    static const Status order[] = {STATUS_SKIPPED, STATUS_SUCCEEDED, STATUS_FAILED, STATUS_PLANNED,
                                   STATUS_RUNNING};
    int rank = G_N_ELEMENTS(order);
    while (rank > 0 && order[rank - 1] != status)
        rank--;
    return rank;
}

void run_merge(Run *run, const Run *part)
{
    if (moment_compare(part->started, run->started) < 0)
        run->started = part->started;
    if (moment_compare(part->finished, run->finished) > 0)
        run->finished = part->finished;
    if (badness(part->status) > badness(run->status))
        run->status = part->status;
    if (run->error == NULL)
        run->error = g_strdup(part->error);
    run->has_finished &= part->has_finished;
    run->undone &= part->undone;
    run->unplaced |= part->unplaced;
}

GPtrArray *runs_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)run_free);
}

static int compare_runs(gconstpointer left, gconstpointer right)
{
    return moment_compare((*(const Run *const *)left)->started,
                          (*(const Run *const *)right)->started);
}

void runs_sort(GPtrArray *runs)
{
    g_ptr_array_sort(runs, compare_runs);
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
