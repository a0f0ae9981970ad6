/* The console's loop: draw, start the next job, wait, then take the replies and one key. */
#pragma once

#include "catalog/warehouse.h"
#include "plan/request.h"

/* Lets the user leave for another profile. */
typedef struct {
    const GPtrArray *profiles;
    const char *complaint; /* to show at the start, or NULL */
    const Profile *chosen; /* set on return; NULL when the user quit */
} ProfileChoice;

/*
 * Runs until the user quits. It takes the open warehouse, and closes it. While it runs it owns
 * the warehouse's cancel flag and the handlers of SIGINT, SIGTERM and SIGHUP. Every plan starts
 * from `defaults` (user, reason, accept, no_undo, procedures).
 */
bool tui_run(Warehouse *warehouse, const Request *defaults, ProfileChoice *choice,
             GError **error) MUST_CHECK;
