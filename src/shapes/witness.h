/*
 * Whether loads arrived in the order of their ids. A witness is a column that rises as rows arrive.
 * It counts only if each load holds a range of it that no other load reaches into, and it is heard
 * only where the ids have no sure order: text, and naive times in the hour that repeats.
 */
#pragma once

#include "plan/plan.h"

/* Blocks a cut that a witness puts elsewhere. */
bool witness_check(Warehouse *warehouse, Plan *plan, const Target *target,
                   GError **error) MUST_CHECK;
