/* The parts of the Yres loader. */
#pragma once

#include "plan/loader.h"

/* yres_log.c */
bool yres_read_latest(Warehouse *warehouse, Catalog *catalog, GError **error);
bool yres_read_runs(Warehouse *warehouse, Timeline *timeline, GError **error);
bool yres_read_steps(Warehouse *warehouse, const char *run_id, GPtrArray *events, GError **error);
bool yres_read_jobs(Warehouse *warehouse, GPtrArray *events, GError **error);

/* yres_checks.c */
bool yres_inspect(Warehouse *warehouse, Timeline *timeline, GError **error);
bool yres_check(Warehouse *warehouse, Plan *plan, Target *target, GError **error);

/* yres_audit.c */
bool yres_check_audit(Warehouse *warehouse, Plan *plan, GError **error);
void yres_audit(const Plan *plan, AuditEvent event, const char *reason, GString *sql);

/* yres_procedures.c and yres_install.c */
bool yres_delegate(Warehouse *warehouse, Plan *plan, GError **error);
bool yres_install(Warehouse *warehouse, Plan *plan, GError **error);
