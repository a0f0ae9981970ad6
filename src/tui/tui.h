/* The console's loop: draw, start the next job, wait, then take the replies and one key. */
#pragma once

#include "catalog/warehouse.h"
#include "plan/request.h"

/*
 * Runs until the user quits. It takes the open warehouse, and closes it. While it runs it owns
 * the warehouse's cancel flag and the handlers of SIGINT, SIGTERM and SIGHUP. Every plan starts
 * from `defaults` (user, reason, accept, no_undo, procedures).
 */
bool tui_run(Warehouse *warehouse, const Request *defaults, GError **error) MUST_CHECK;
