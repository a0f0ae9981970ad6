/* What the user asked for. A request owns its strings; what was not given is NULL or 0. */
#pragma once

#include "base/checks.h"

typedef enum {
    ACTION_ROLLBACK,
    ACTION_RESET,
    ACTION_UNDO,
    ACTION_PURGE,
    ACTION_BACKOUT,
    ACTION_PROMOTE,
    ACTION_REPEAT,
    ACTION_RESNAPSHOT,
    ACTION_INSTALL,
    ACTION_CHECKPOINT,
} ActionKind;

typedef struct {
    ActionKind kind;
    GStrv tables; /* names or patterns; with `run` alone, every table that the run loaded */

    /* A rollback takes one of these; or `run` alone, to remove it; or `run` with `last` cycles. */
    char *to;
    char *before;
    int last;
    char *to_run; /* keep this run */
    char *since;  /* remove every load from this date or time on */
    char *run;

    char *load;     /* backout and repeat: a load's id, or "pending" */
    char *cycle;    /* repeat: the loads of this cycle, of `run` if that is given */
    bool keep_set;  /* backout: the emptied load stays listed as incomplete */
    char *action;   /* undo: an id or the start of one; NULL for the newest not yet undone */
    int older_than; /* purge: days */

    char *label; /* checkpoint: NULL for the next of c1, c2...; `run` is the run whose step it is */
    int keep;    /* how many checkpoints stay; 0 for all */
    bool drops;  /* it drops them all, and takes none */

    GStrv accept; /* each NAME, NAME:TABLE, or for one finding its name and message on two lines */
    bool runs_at_once; /* nobody reads the plan, so it may leave counting to the script */
    bool no_undo;
    bool procedures; /* --method procedures */
    char *reason;
    char *user; /* NULL for the operating system's */
} Request;

Request *request_new(ActionKind kind);
Request *request_copy(const Request *request);
void request_free(Request *request);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Request, request_free)

void request_add_table(Request *request, const char *table);
void request_add_accept(Request *request, const char *check);
void request_accept_finding(Request *request, const Check *check);

/* `table` is the label of the table that the check is about, or NULL. */
bool request_accepts(const Request *request, const Check *check, const char *table);

/* The untranslated word, as in JSON and the journal: "rollback". */
const char *action_kind_name(ActionKind kind);
bool action_kind_named(const char *name, ActionKind *kind);
