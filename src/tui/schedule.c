#include "tui/schedule.h"

#include "base/i18n.h"
#include "base/text.h"
#include "tui/reading.h"

#define NOTICEABLE_AFTER (300 * G_TIME_SPAN_MILLISECOND)

/* Cancelling costs the server a round trip or a login, so a brief read is left to end. */
#define DISPLACE_AFTER (100 * G_TIME_SPAN_MILLISECOND)

/* So that a flood of output leaves time for keys. */
enum { REPLIES_PER_TURN = 2000 };

static gint64 age_of(const Job *job)
{
    return g_get_monotonic_time() - job->started;
}

void schedule_ask(Console *console, Job *job)
{
    g_queue_push_tail(&console->asked, job);
}

static void finish_running(Console *console)
{
    Job *job = g_steal_pointer(&console->running);
    browser_adopt(&console->browser, job->catalog);
    if (job->lost && job->error != NULL)
        console_complain(console, job);
    if (!job->displaced || job->error == NULL)
        job->type->finish(job, console);
    console->lost = job->lost;
    job_free(job);
}

void schedule_collect(Console *console)
{
    for (int i = 0; i < REPLIES_PER_TURN; i++) {
        g_autoptr(Reply) reply = worker_reply(console->worker);
        if (reply == NULL)
            return;
        text_take(&console->running->waiting, reply->waiting ? g_strdup(reply->text) : NULL);
        if (reply->done)
            finish_running(console);
        else if (!reply->waiting)
            console->running->type->progress(console->running, console, &reply->progress);
    }
    terminal_wake();
}

static Job *most_wanted(Console *console)
{
    if (console->lost || console->quitting)
        return NULL;
    const Arrangement arrangement = console_in_view(console);
    Job *best = reading_periodic_refresh(console);
    for (int i = 0; i < arrangement.count; i++) {
        const Pane *pane = console->panes[arrangement.panes[i]];
        Job *job = pane->wants != NULL ? pane->wants(console) : NULL;
        if (job != NULL && (best == NULL || job->urgency > best->urgency)) {
            job_free(best);
            best = job;
        } else {
            job_free(job);
        }
    }
    return best;
}

static bool should_give_way(Console *console, const Job *running)
{
    if (running->urgency == URGENCY_ASKED || running->cancelled || running->displaced ||
        age_of(running) < DISPLACE_AFTER)
        return false;
    if (console->asked.length > 0)
        return true;
    Job *wanted = most_wanted(console);
    const bool displaces = wanted != NULL && wanted->urgency == URGENCY_SHOWN &&
                           !g_str_equal(wanted->doing, running->doing);
    job_free(wanted);
    return displaces;
}

void schedule_next(Console *console)
{
    if (console->running == NULL) {
        console->running =
            console->asked.length > 0 ? g_queue_pop_head(&console->asked) : most_wanted(console);
        if (console->running != NULL)
            worker_start(console->worker, console->running);
    } else if (should_give_way(console, console->running)) {
        console->running->displaced = true;
        worker_cancel(console->worker);
    }
}

const char *schedule_why_busy(const Console *console)
{
    const bool busy = console->asked.length > 0 ||
                      (console->running != NULL && console->running->urgency == URGENCY_ASKED);
    return busy ? _("Wait for what is running, or cancel it with Esc.") : NULL;
}

const Job *schedule_noticeable(const Console *console)
{
    const Job *job = console->running;
    if (job != NULL && job->urgency == URGENCY_ASKED)
        return job;
    if (console->asked.head != NULL)
        return console->asked.head->data;
    return job != NULL && age_of(job) >= NOTICEABLE_AFTER ? job : NULL;
}

/* A job that never ran ends as a cancelled one does, so that its owner can tidy up. */
static void withdraw(Console *console, Job *job)
{
    job->cancelled = true;
    error_set(&job->error, ERROR_INTERRUPTED, "%s", _("Cancelled. Nothing was changed."));
    job->type->finish(job, console);
    job_free(job);
}

void schedule_cancel(Console *console)
{
    while (console->asked.length > 0)
        withdraw(console, g_queue_pop_head(&console->asked));
    if (console->running != NULL) {
        console->running->cancelled = true;
        worker_cancel(console->worker);
    }
}
