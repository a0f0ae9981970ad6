#include "script/gather.h"

#include "catalog/facts.h"
#include "catalog/layout.h"
#include "journal/copies.h"
#include "sql/quote.h"

static bool choose(Warehouse *warehouse, const Plan *plan G_GNUC_UNUSED, Change *deletion,
                   Change *reopening, GError **error)
{
    const Layout *layout = deletion->table->layout;
    const Facts *facts = facts_get(warehouse, deletion->table, error);
    if (facts == NULL || reopening == NULL)
        return facts != NULL;
    const bool indexed = indexes_lead_with(facts->indexes, layout_stamp_column(layout)) &&
                         indexes_lead_with(facts->indexes, layout->valid_to);
    const bool pays = table_is_slow_to_scan(deletion->table_rows) && !indexed &&
                      way_is_few(deletion->rows + reopening->rows, deletion);
    if (pays || warehouse->options.always_gather) {
        way_share(&way_gather, deletion, reopening);
        deletion->needs_copy = reopening->needs_copy = true;
    } else if (indexed && deletion->table_rows < 0) {
        deletion->way = reopening->way = &way_by_predicate;
    }
    return true;
}

/* The deletion comes first and makes the table of both. The reopening drops it. */
static void copy(const Writer *writer, const Change *change)
{
    const bool first = !change_is_update(change);
    g_autofree char *name = g_strconcat((first ? change : change->partner)->copy, "_both", NULL);
    g_autofree char *both = copies_table(writer->dialect, name);
    g_autofree char *own = copies_of(change, writer->dialect);
    if (first) {
        g_autofree char *either =
            g_strdup_printf("%s\n    OR %s", change->where, change->partner->where);
        sql_comment(writer->sql, "One scan gathers the versions to delete and those to reopen.");
        way_append_copy(writer, change, COPY_SPARE, both, change->table->sql, either);
    }
    way_append_copy(writer, change, COPY_KEPT, own, both, change->where);
    if (!first)
        way_append_drop(writer, both);
}

static void change_plainly(const Writer *writer, const Change *change)
{
    way_plain(change)->change(writer, change);
}

const Way way_gather = {.change = change_plainly, .choose = choose, .copy = copy};
