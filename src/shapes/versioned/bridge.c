#include "shapes/versioned/bridge.h"

#include "base/i18n.h"
#include "base/text.h"
#include "loads/marker.h"
#include "shapes/patch.h"
#include "shapes/versioned/by_run.h"
#include "sql/quote.h"

/* Each column of a predecessor t as it becomes. s is the last removed version of its key, if any.
 */
static char *new_values(const Cut *cut, const GPtrArray *columns)
{
    const Timeline *timeline = cut->timeline;
    const Dialect *dialect = timeline->catalog->dialect;
    const Marker *marker = marker_at(timeline, timeline_newest(timeline));
    g_autoptr(GPtrArray) values = text_list_new();
    FOR_EACH (const Column, column, columns) {
        g_autofree char *name = sql_column(NULL, column);
        const bool is_end = column == timeline->table->layout->valid_to;
        if (!is_end && column != timeline->flag) {
            text_list_add(values, "t.%s", name);
            continue;
        }
        g_autofree char *literal = sql_value(dialect, column,
                                             marker == NULL ? NULL
                                             : is_end       ? marker->end
                                                            : marker->flag);
        g_autofree char *open = sql_by_type(dialect, "typed", column, literal);
        text_list_add(values, "CASE WHEN s.loadrewind_last = 1 THEN s.%s ELSE %s END", name, open);
    }
    return sql_list(values);
}

/* The source of the closed versions, each beside its key's last removed version: see the template.
 */
static char *predecessors(const Cut *cut, const char *columns, const char *where)
{
    const Timeline *timeline = cut->timeline;
    const Layout *layout = timeline->table->layout;
    g_autofree char *key = sql_columns("t", layout->key);
    g_autofree char *start = sql_column("t", layout->valid_from);
    g_autofree char *end = sql_column("t", layout->valid_to);
    g_autofree char *open = cut_is_open(timeline, "t");
    g_autofree char *removes = cut_removes(cut, "t");
    g_autofree char *keeps = cut_keeps(cut, "t");
    g_autofree char *closed = cut_reopens(cut, NULL);
    g_autofree char *same_key = sql_join("s", "t", layout->key);
    g_autofree char *same_kept = sql_join("k", "t", layout->key);
    return sql_fill(timeline->catalog->dialect, "predecessors", "columns", columns, "where", where,
                    "table", timeline->table->sql, "key", key, "start", start, "end", end, "open",
                    open, "removes", removes, "keeps", keeps, "closed", closed, "same_key",
                    same_key, "same_kept", same_kept, NULL);
}

static bool count_predecessors(Warehouse *warehouse, const Cut *cut, const char *where,
                               gint64 *rows, GError **error)
{
    g_autofree char *select = predecessors(cut, "1 AS one", where);
    g_autofree char *source = g_strdup_printf("(%s)", select);
    return warehouse_count(warehouse, source, "1 = 1", rows, error);
}

bool bridge_add(Warehouse *warehouse, Plan *plan, Target *target, const Cut *cut, GError **error)
{
    const Table *table = target->table;
    const Load *oldest = loads_oldest(cut->removed);
    g_autofree char *start = sql_column("t", table->layout->valid_from);
    /* The load deleted the key, and a later one brought it back. */
    g_autofree char *has_returned =
        g_strdup_printf("s.loadrewind_last IS NULL AND k.loadrewind_newest > %s", start);
    gint64 unclear = table->layout->key->len == 0 || cut->timeline->many_current;
    gint64 returned = 0;
    if (unclear == 0 &&
        (!count_predecessors(warehouse, cut, "t.loadrewind_closed > 1", &unclear, error) ||
         !count_predecessors(warehouse, cut, has_returned, &returned, error)))
        return false;
    if (unclear > 0) {
        checks_add(plan->checks, CHECK_FINAL, "ambiguous-boundary",
                   N_("Nothing shows which version of %s came before each of the load %s, so it "
                      "cannot be removed alone. Set key in the table's rule, or roll back: "
                      "loadrewind rollback %s --before \"%s\""),
                   table->label, oldest->id, table->label, oldest->id);
        return true;
    }
    by_run_check_cuts(plan, target);
    g_autofree char *count = text_count(returned);
    if (returned > 0)
        checks_add(plan->checks, CHECK_BLOCKER, "later-changes",
                   N_("The load %s closed keys of %s that a later load brought back (keys: %s). "
                      "Accept this to leave their old versions closed, or roll back instead."),
                   oldest->id, table->label, count);
    g_autoptr(GPtrArray) stored = table_stored_columns(table);
    g_autofree char *old = sql_columns("t", stored);
    g_autofree char *new = new_values(cut, stored);
    text_take(&old, g_strconcat("-1 AS " DIFFERENCE_SIGN ", ", old, NULL));
    text_take(&new, g_strconcat("1, ", new, NULL));
    g_autofree char *where = sql_unless(has_returned);
    g_autofree char *go = predecessors(cut, old, where);
    g_autofree char *come = predecessors(cut, new, where);
    g_autofree char *source = g_strdup_printf("(%s\nUNION ALL %s)", go, come);
    g_autofree char *goal = g_strconcat("the history without the load ", oldest->id, NULL);
    const Patch patch = {table, ROLE_ROWS, source, source, .goal = goal};
    return patch_add(warehouse, plan, target, &patch, error);
}
