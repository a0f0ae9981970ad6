/* `install`: what is missing of the bookkeeping tables and the procedures. */
#pragma once

#include "plan/plan.h"

bool yres_install(Warehouse *warehouse, Plan *plan, GError **error);

typedef enum {
    PROCEDURE_NONE,
    PROCEDURE_OLDER,
    PROCEDURE_CURRENT,
    PROCEDURE_FOREIGN, /* the vendor's, or one whose text this login may not read */
} ProcedureState;

/* Whose spRollback or spReset it is. It is older too if the procedure that does its work is. */
bool yres_find_procedure(Warehouse *warehouse, const char *name, ProcedureState *state,
                         GError **error) MUST_CHECK;
