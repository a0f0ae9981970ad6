/* Looks for the table in which a warehouse logs its runs. */
#pragma once

#include "catalog/warehouse.h"

/*
 * Appends a RunsSetting for each table that looks like one, the likeliest first. Its `origin` holds
 * the statuses that count as failures, or is NULL.
 */
bool find_logs(Warehouse *warehouse, GPtrArray *logs, GError **error) MUST_CHECK;
