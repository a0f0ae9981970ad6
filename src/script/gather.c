#include "script/gather.h"

#include "catalog/facts.h"
#include "journal/copies.h"
#include "script/replay.h"
#include "shapes/cut.h"
#include "sql/quote.h"

/* Below this a scan costs next to nothing, and the script is better off shorter. */
enum { LARGE_ROWS = 100000 };

bool gather_choose(Warehouse *warehouse, const Target *target, Change *deletion, Change *reopening,
                   GError **error)
{
    const Timeline *timeline = target->timeline;
    const Layout *layout = target->table->layout;
    const Facts *facts = facts_get(warehouse, target->table, error);
    if (facts == NULL)
        return false;
    const bool indexed = indexes_lead_with(facts->indexes, layout_stamp_column(layout)) &&
                         indexes_lead_with(facts->indexes, layout->valid_to);
    const bool pays = timeline->rows >= LARGE_ROWS && !indexed &&
                      change_is_small(deletion->rows + reopening->rows, timeline);
    if (!(pays || warehouse->options.always_gather) || deletion->rows == 0 ||
        reopening->rows == 0 || cut_follows_keys(layout))
        return true;
    g_autofree char *name = g_strconcat(deletion->copy, "_both", NULL);
    deletion->gathered = copies_table(warehouse->dialect, name);
    deletion->gathers = g_strdup_printf("%s\n    OR %s", deletion->where, reopening->where);
    reopening->gathered = g_strdup(deletion->gathered);
    deletion->needs_copy = reopening->needs_copy = true;
    return true;
}

void gather_append_copy(GString *sql, const Dialect *dialect, const Change *change,
                        const char *where)
{
    g_autofree char *copy = copies_of(change, dialect);
    const char *source = change->gathered != NULL ? change->gathered : change->table->sql;
    if (change->gathers != NULL) {
        sql_comment(sql, "One scan gathers the versions to delete and those to reopen.");
        replay_append_copy(sql, dialect, change, COPY_SPARE, source, change->table->sql,
                           change->gathers);
    }
    replay_append_copy(sql, dialect, change, COPY_KEPT, copy, source, where);
    if (change->gathered != NULL && change->gathers == NULL)
        sql_append(sql, dialect, "drop", "copy", source, NULL);
}
