/* Who holds the lock that we wait for. It only looks: no other session is ever ended. */
#pragma once

#include "plan/plan.h"

/*
 * If *error is a lock timeout, adds who holds a lock on the plan's tables or, without a plan, one
 * that stops readers. `warehouse` is NULL where it could not be opened.
 */
void holders_explain(Warehouse *warehouse, const Profile *profile, const Plan *plan,
                     GError **error);

/* The connection's number on its server; 0 for a file, or if the server does not tell. */
gint64 holders_session(Warehouse *warehouse);

/*
 * Who holds up that session now, asked on `other`, a second connection that is opened if need be.
 * NULL for nobody. The caller frees the text.
 */
char *holders_blocking(Warehouse *other, gint64 session);
