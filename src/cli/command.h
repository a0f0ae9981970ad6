/* The commands. Each is declared in its own cmd_*.c. */
#pragma once

#include "base/error.h"
#include "cli/option.h"
#include "plan/request.h"

typedef struct Context Context;

enum { OPERANDS_ANY = G_MAXINT };

typedef struct {
    const char *name;     /* NULL for the console */
    const char *synopsis; /* what follows the name */
    const char *summary;  /* one line; gettext() knows it and `details` */
    const char *details;
    const char *example; /* what follows the name, or NULL */
    guint min_operands;
    guint max_operands;
    bool takes_program; /* what follows -- is a program to run, not more operands */
    OptionSet options;
    bool (*run)(Context *context, GError **error);
    ActionKind action; /* for perform_action() */
} Command;

extern const Command cmd_apply, cmd_backout, cmd_check, cmd_checkpoint, cmd_show, cmd_console,
    cmd_demo, cmd_diff, cmd_guard, cmd_history, cmd_init, cmd_install, cmd_loads, cmd_purge,
    cmd_repeat, cmd_reset, cmd_resnapshot, cmd_rollback, cmd_runs, cmd_status, cmd_tables, cmd_undo;

/* The named commands in the order of --help, ending in NULL. */
extern const Command *const command_table[];

/* An error suggests the nearest name. */
const Command *command_find(const char *name, GError **error) MUST_CHECK;

bool command_takes(const Command *command, OptionId id);
