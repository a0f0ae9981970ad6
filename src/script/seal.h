/*
 * A script's last lines: what `apply` must know of its plan, and a hash of all that stands above.
 * The seal shows a slip, not a forgery, as anyone can make a new one. The hash that an approver
 * signs is that of the whole script.
 */
#pragma once

#include <jansson.h>

#include "plan/plan.h"

/* How every script starts, and the words in that line which those without a seal lack. */
#define SEAL_FIRST_WORD "loadrewind "
#define SEAL_PLANNED_BY ", planned by "

void seal_append(GString *script, const Warehouse *warehouse, const Plan *plan);

/* What a sealed script says of itself. The strings are its own, and those marked may be NULL. */
typedef struct {
    char *script; /* as it was written: without a BOM, and with LF */
    char *sha256;
    gsize body_length; /* of the script up to the seal */
    const char *action;
    ActionKind kind;
    const char *engine;
    const char *database;
    const char *user;
    const char *login;   /* may be NULL */
    const char *blocker; /* may be NULL */
    const char *undoes;  /* may be NULL */
    bool undoable;
    bool idle;
    bool is_whole;        /* it is all of its action, with no procedure or command beside it */
    const json_t *tables; /* a schema and a name for each */
    json_t *root;
} Seal;

/* Fails for a file that is no script, is cut short or was edited. */
Seal *seal_read(const char *path, GError **error) MUST_CHECK;
void seal_free(Seal *seal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Seal, seal_free)

/* Whether the file starts as a script does. */
bool seal_is_script(const char *path);
