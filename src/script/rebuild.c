#include "script/rebuild.h"

#include "catalog/facts.h"
#include "journal/copies.h"
#include "plan/work.h"
#include "script/replay.h"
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
    const gint64 kept = target->timeline->rows - deletion->rows;
    if (!plan->request->no_undo || plan->request->procedures ||
        !sql_has(warehouse->dialect, "truncate") || deletion->needs_copy || deletion->rows <= 0 ||
        (kept * KEPT_SHARE > target->timeline->rows && !warehouse->options.always_rebuild))
        return true;
    const Facts *facts = facts_get(warehouse, deletion->table, error);
    if (facts == NULL || !is_plain(facts, deletion))
        return facts != NULL;
    deletion->rebuilds = true;
    deletion->kept_rows = kept;
    Change *last = plan->work->changes->pdata[plan->work->changes->len - 1];
    if (last->table == deletion->table && change_is_update(last) && last->rows > 0) {
        deletion->partner = last;
        last->partner = deletion;
    }
    if (!facts_have(facts, "autoincrement", NULL) || sql_has(warehouse->dialect, "restart_counter"))
        return true;
    /* Here TRUNCATE restarts the identity, which a DELETE would not. */
    g_autoptr(Rows) counter = warehouse_ask_about(warehouse, deletion->table, "counter", error);
    deletion->counter = counter != NULL ? g_strdup(rows_text(counter, 0, 0)) : NULL;
    return counter != NULL;
}

/* A NULL condition takes all of the copy. */
static void put_back(GString *sql, const Dialect *dialect, const Change *change, const char *copy,
                     const char *where, gint64 rows)
{
    g_autofree char *expected = g_strdup_printf("%" G_GINT64_FORMAT, rows);
    g_autofree char *source =
        where != NULL ? g_strdup_printf("(SELECT * FROM %s AS t\n    WHERE %s)", copy, where)
                      : g_strdup(copy);
    replay_append_insert(sql, dialect, change, source, expected);
}

void rebuild_append_deletion(GString *sql, const Dialect *dialect, const Change *deletion)
{
    g_autofree char *copy = copies_of(deletion, dialect);
    g_autofree char *stays = sql_unless(deletion->where);
    sql_comment(sql, "Few rows stay, so they are set aside and the table is truncated.");
    replay_append_copy(sql, dialect, deletion, COPY_SPARE, copy, deletion->table->sql, stays);
    sql_append(sql, dialect, "truncate", "table", deletion->table->sql, NULL);
    if (deletion->partner != NULL)
        return;
    put_back(sql, dialect, deletion, copy, NULL, deletion->kept_rows);
    sql_append(sql, dialect, "drop", "copy", copy, NULL);
}

void rebuild_append_reopening(GString *sql, const Dialect *dialect, const Change *reopening)
{
    const Change *deletion = reopening->partner;
    g_autofree char *copy = copies_of(deletion, dialect);
    g_autofree char *others = sql_unless(reopening->where);
    sql_comment(sql, "Of the rows set aside, those that stay as they are come back first.");
    put_back(sql, dialect, deletion, copy, others, deletion->kept_rows - reopening->rows);
    sql_comment(sql, "The rest come back open.");
    put_back(sql, dialect, reopening, copy, reopening->where, reopening->rows);
    sql_append(sql, dialect, "drop", "copy", copy, NULL);
}
