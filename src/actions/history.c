#include "actions/history.h"

#include "actions/survey.h"
#include "journal/journal.h"

GPtrArray *history_read(Warehouse *warehouse, GError **error)
{
    if (!survey_refresh(warehouse, error))
        return NULL;
    g_autoptr(GPtrArray) actions = journal_read(warehouse, warehouse->catalog, error);
    for (guint i = 0; actions != NULL && i < actions->len; i++) {
        Action *action = actions->pdata[i];
        if (g_str_equal(action->status, "running") &&
            !journal_mark_if_abandoned(warehouse, action, error))
            return NULL;
    }
    return g_steal_pointer(&actions);
}
