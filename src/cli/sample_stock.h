/* The sample's upserted table, which only its checkpoints can bring back. */
#pragma once

#include "base/error.h"

/* Loads mart.Inventory for two weeks, with a checkpoint after each night. The last load is bad. */
bool sample_stock_add(const char *path, GError **error) MUST_CHECK;
