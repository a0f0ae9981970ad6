/* Reading the journal of actions. A warehouse without one has an empty history. */
#pragma once

#include "plan/plan.h"

enum { JOURNAL_FORMAT = 1 };

typedef struct {
    char *id;
    char *kind;
    GStrv tables;
    char *user;
    char *login;
    /* "running", "succeeded", "failed", "abandoned" or "undone"; gettext() knows them. */
    const char *status;
    char *started;  /* UTC, to the second */
    char *finished; /* this and the texts below may be NULL */
    char *reason;
    char *accepted;
    char *error;
    char *undoes;
    char *sha256; /* of its script. These three are known only where loadrewind ran that. */
    char *planned_as;
    char *applied_by;
    bool undoable; /* it succeeded, kept copies, and they are not purged */
    const char
        *undo_blocker; /* the name of a check that would stop its undo, where that was asked */
    bool purged;
    char *manifest;
    struct Manifest *parsed;
} Action;

/* Of Action, newest first. It does not ask whether a running action is still alive. */
GPtrArray *journal_read(Warehouse *warehouse, const Catalog *catalog, GError **error) MUST_CHECK;

/* Asks that of one action, and corrects its status. */
bool journal_mark_if_abandoned(Warehouse *warehouse, Action *action, GError **error) MUST_CHECK;

/* It succeeded, and has not been undone. */
bool action_stands(const Action *action);

/* By id, or by a start of one that is unique. */
const Action *journal_find(const GPtrArray *actions, const char *id, GError **error) MUST_CHECK;

/* An action's log, as Events. Each step is a Step's title. */
GPtrArray *journal_log(Warehouse *warehouse, const char *action_id, GError **error) MUST_CHECK;

/* What line 0 of an action's log holds. The caller frees it. */
char *journal_write_signature(const Plan *plan);

bool journal_exists(const Catalog *catalog);
