/* Reading the journal of actions. A warehouse without one has an empty history. */
#pragma once

#include "loads/timeline.h"

#define JOURNAL_SCHEMA "loadrewind"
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
    bool undoable; /* it succeeded, kept copies, and they are not purged */
    bool purged;
    char *manifest;
    struct Manifest *parsed;
} Action;

/* Of Action, newest first. Fails on a journal of a newer format. The caller unrefs the array. */
GPtrArray *history_read(Warehouse *warehouse, GError **error) MUST_CHECK;

/* The same, without asking whether a running action is still alive. */
GPtrArray *journal_read(Warehouse *warehouse, const Catalog *catalog, GError **error) MUST_CHECK;

/* Asks that of one action, and corrects its status. */
bool journal_mark_if_abandoned(Warehouse *warehouse, Action *action, GError **error) MUST_CHECK;

/* It succeeded, and has not been undone. */
bool action_stands(const Action *action);

/* Whether a later action removed this load, so that one with its id now is another load. */
bool journal_removed_since(const GPtrArray *actions, const Action *since, const Timeline *timeline,
                           const char *load_id);

/* By id, or by a start of one that is unique. */
const Action *journal_find(const GPtrArray *actions, const char *id, GError **error) MUST_CHECK;

/* An action's log, as Events. Each step is a Step's title. */
GPtrArray *journal_log(Warehouse *warehouse, const char *action_id, GError **error) MUST_CHECK;

bool journal_exists(const Catalog *catalog);

/* A journal table or undo copy, quoted. The caller frees it. */
char *journal_table(const Dialect *dialect, const char *name);
