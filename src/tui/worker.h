/*
 * The thread that talks to the warehouse. It is handed one job at a time, so the console's thread
 * alone decides what runs next, and can clear the cancel flag while nothing runs.
 */
#pragma once

#include "actions/apply.h"
#include "tui/draft.h"

typedef struct Console Console;
typedef struct Job Job;
typedef struct Worker Worker;

typedef enum {
    URGENCY_IDLE,  /* nobody waits for it */
    URGENCY_SHOWN, /* a pane is empty without it */
    URGENCY_ASKED, /* the user pressed a key for it */
} Urgency;

/* Only `run` is called on the worker's thread. The last two may be NULL. */
typedef struct {
    bool (*run)(Job *job, Warehouse *warehouse, GError **error);
    void (*finish)(Job *job, Console *console);
    void (*progress)(Job *job, Console *console, const Progress *progress);
    void (*clear)(Job *job);
} JobType;

/* A job that needs more has a struct of its own, which starts with a Job. */
struct Job {
    const JobType *type;
    Urgency urgency;
    char *doing;  /* for the status line; it also tells jobs apart */
    Draft *draft; /* the plan that it works on, or NULL; job_free() unrefs it */
    Worker *worker;
    gint64 started;
    char *waiting; /* takes the place of `doing` in the status line, or NULL */
    bool cancelled;
    bool displaced; /* cancelled in favour of a more urgent job, and to be asked for again */

    /* Set once it has run. */
    GError *error;
    Catalog *catalog;
    bool lost;
};

/* From the worker: a job's progress or, with `done`, its end. */
typedef struct {
    bool done;
    bool waiting; /* for the database to come back, as `text` says */
    Progress progress;
    char *text;
} Reply;

/* Returns `size` zeroed bytes that start with the Job. It takes `doing`. */
void *job_new(const JobType *type, gsize size, Urgency urgency, char *doing);
void job_free(Job *job);

/* A ProgressFunc whose data is the Job. */
void job_report(const Progress *progress, void *data);

/* Takes the warehouse. worker_free(), for a worker without a job, closes it. */
Worker *worker_new(Warehouse *warehouse);
void worker_free(Worker *worker);

/* The job stays the caller's, who leaves it alone until the reply that says `done`. */
void worker_start(Worker *worker, Job *job);
void worker_cancel(Worker *worker);

/* Who holds the lock that the running job waits for, or NULL. The caller frees it. */
char *worker_holders(Worker *worker);

/* NULL when there is none yet. */
Reply *worker_reply(Worker *worker);
void reply_free(Reply *reply);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reply, reply_free)
