/* Fails each database call of something that only reads. The injector must be installed. */
#pragma once

#include "faults/injector.h"

/* Builds `model`'s request again under each fault. It may fail or be blocked, but never differ. */
void reading_sweep_plan(Fixture *fixture, const Plan *model, FaultKind kind);

/* Any other read. It may put up with a refused query, but with no other fault. */
typedef bool (*Reader)(Warehouse *warehouse, gconstpointer data, GError **error);
void reading_sweep(Fixture *fixture, Reader read, gconstpointer data, FaultKind kind);

/* A Reader of all that the console shows beside a plan, which is its `data`. */
bool reading_all_panes(Warehouse *warehouse, gconstpointer data, GError **error);
