#include "core/rebuild.h"

#include "core/facts.h"
#include "core/replay.h"
#include "sql/quote.h"

/* It pays when at most one row in this many stays. */
enum { KEPT_SHARE = 4 };

static bool is_plain(const Facts *facts, const Change *deletion)
{
    return facts->references->len == 0 && facts->triggers->count == 0 &&
           !facts_have(facts, "untruncatable", NULL) && !facts_have(facts, "lacks", NULL) &&
           deletion->columns->len == deletion->table->columns->len;
}

bool rebuild_choose(Warehouse *warehouse, Plan *plan, const Target *target, Change *deletion,
                    GError **error)
{
    const gint64 kept = target->history->rows - deletion->rows;
    if (!plan->request->no_undo || plan->request->procedures ||
        !sql_has(warehouse->dialect, "truncate") || deletion->needs_copy || deletion->rows <= 0 ||
        kept * KEPT_SHARE > target->history->rows)
        return true;
    const Facts *facts = facts_get(warehouse, plan, deletion->table, error);
    if (facts == NULL || !is_plain(facts, deletion))
        return facts != NULL;
    deletion->rebuilds = true;
    deletion->kept_rows = kept;
    if (!facts_have(facts, "autoincrement", NULL) || sql_has(warehouse->dialect, "restart_counter"))
        return true;
    /* Here TRUNCATE restarts the identity, which a DELETE would not. */
    g_autoptr(Rows) counter = warehouse_ask_about(warehouse, deletion->table, "counter", error);
    deletion->counter = counter != NULL ? g_strdup(rows_text(counter, 0, 0)) : NULL;
    return counter != NULL;
}

void rebuild_append(GString *sql, const Dialect *dialect, const Change *deletion)
{
    g_autofree char *copy = change_copy_table(deletion, dialect);
    g_autofree char *stays =
        g_strdup_printf("CASE WHEN %s\n    THEN 0 ELSE 1 END = 1", deletion->where);
    g_autofree char *kept = g_strdup_printf("%" G_GINT64_FORMAT, deletion->kept_rows);
    sql_comment(sql, "Few rows stay, so they are set aside and the table is truncated.");
    replay_append_copy(sql, dialect, deletion, COPY_SPARE, copy, deletion->table->sql, stays);
    sql_append(sql, dialect, "truncate", "table", deletion->table->sql, NULL);
    replay_append_insert(sql, dialect, deletion, copy, kept);
    sql_append(sql, dialect, "drop", "copy", copy, NULL);
}
