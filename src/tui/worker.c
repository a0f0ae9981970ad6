#include "tui/worker.h"

#include "actions/holders.h"
#include "tui/lookout.h"
#include "tui/widgets/terminal.h"

/* A command that prints faster than the screen can show must wait, not fill the memory. */
enum { MOST_REPLIES = 10000, BACKLOG_PAUSE_US = 2000 };

struct Worker {
    Warehouse *warehouse;
    atomic_bool *cancel;
    Lookout *lookout;
    GThread *thread;
    GAsyncQueue *jobs;
    GAsyncQueue *replies;
    Job farewell;
};

void *job_new(const JobType *type, gsize size, Urgency urgency, char *doing)
{
    Job *job = g_malloc0(size);
    job->type = type;
    job->urgency = urgency;
    job->doing = doing;
    return job;
}

void job_free(Job *job)
{
    if (job == NULL)
        return;
    if (job->type->clear != NULL)
        job->type->clear(job);
    g_clear_pointer(&job->draft, draft_unref);
    g_clear_error(&job->error);
    g_clear_pointer(&job->catalog, catalog_unref);
    g_free(job->doing);
    g_free(job->waiting);
    g_free(job);
}

static void send_reply(Worker *worker, Reply reply)
{
    while (g_async_queue_length(worker->replies) > MOST_REPLIES)
        g_usleep(BACKLOG_PAUSE_US);
    g_async_queue_push(worker->replies, g_memdup2(&reply, sizeof reply));
    terminal_wake();
}

void job_report(const Progress *progress, void *data)
{
    const Job *job = data;
    Reply reply = {.progress = *progress, .text = g_strdup(progress->text)};
    reply.progress.text = reply.text;
    send_reply(job->worker, reply);
}

static void tell_waiting(const char *text, void *worker)
{
    send_reply(worker, (Reply){.waiting = true, .text = g_strdup(text)});
}

void reply_free(Reply *reply)
{
    g_free(reply->text);
    g_free(reply);
}

static void *work(void *data)
{
    Worker *worker = data;
    Warehouse *warehouse = worker->warehouse;
    gint64 session = holders_session(warehouse);
    for (Job *job = NULL; (job = g_async_queue_pop(worker->jobs)) != &worker->farewell;) {
        lookout_watch(worker->lookout, session);
        job->type->run(job, warehouse, &job->error);
        lookout_rest(worker->lookout);
        holders_explain(warehouse, warehouse->options.profile,
                        job->draft != NULL ? job->draft->plan : NULL, &job->error);
        /* Only what the user asked for may have connected anew. */
        if (job->urgency == URGENCY_ASKED)
            session = holders_session(warehouse);
        job->catalog = catalog_ref(warehouse->catalog);
        job->lost = warehouse_is_lost(warehouse);
        send_reply(worker, (Reply){.done = true});
    }
    warehouse_close(warehouse);
    return NULL;
}

Worker *worker_new(Warehouse *warehouse)
{
    Worker *worker = g_new0(Worker, 1);
    worker->warehouse = warehouse;
    warehouse->options.waiting = (DbWaiting){tell_waiting, worker};
    worker->cancel = warehouse->options.cancel;
    worker->lookout = lookout_new(&warehouse->options);
    worker->jobs = g_async_queue_new();
    worker->replies = g_async_queue_new();
    worker->thread = g_thread_new("warehouse", work, worker);
    return worker;
}

void worker_free(Worker *worker)
{
    g_async_queue_push(worker->jobs, &worker->farewell);
    g_thread_join(worker->thread);
    lookout_free(worker->lookout);
    g_async_queue_unref(worker->jobs);
    g_async_queue_unref(worker->replies);
    g_free(worker);
}

static void set_cancel(Worker *worker, bool cancel)
{
    if (worker->cancel != NULL)
        atomic_store(worker->cancel, cancel);
}

void worker_start(Worker *worker, Job *job)
{
    job->worker = worker;
    job->started = g_get_monotonic_time();
    g_async_queue_push(worker->jobs, job);
}

void worker_cancel(Worker *worker)
{
    set_cancel(worker, true);
}

char *worker_holders(Worker *worker)
{
    return lookout_holders(worker->lookout);
}

Reply *worker_reply(Worker *worker)
{
    Reply *reply = g_async_queue_try_pop(worker->replies);
    if (reply != NULL && reply->done)
        set_cancel(worker, false);
    return reply;
}
