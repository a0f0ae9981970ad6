/* What every command that changes a warehouse does with its plan: show, confirm, apply. */
#pragma once

#include "cli/context.h"
#include "plan/plan.h"

/* Connects and plans; then a dry run, or with --execute the real one. */
bool perform_request(Context *context, const Request *request, GError **error) MUST_CHECK;

/* Its two halves, for a plan that comes from elsewhere. */
bool perform_connect(Context *context, GError **error) MUST_CHECK;
bool perform_plan(Context *context, const Plan *plan, GError **error) MUST_CHECK;

/* The same, for the command's own action, with the arguments as they stand. */
bool perform_action(Context *context, GError **error) MUST_CHECK;

/* The plan's summary and checks, on stderr. */
void perform_describe(const Context *context, const Plan *plan);

/* Applies without asking, and shows progress and the outcome. */
bool perform_apply(Context *context, const Plan *plan, GError **error) MUST_CHECK;
