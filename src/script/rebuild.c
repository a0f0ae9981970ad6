#include "script/rebuild.h"

#include "catalog/facts.h"
#include "journal/copies.h"
#include "plan/executor.h"
#include "plan/work.h"
#include "script/guard.h"
#include "script/replay.h"
#include "sql/quote.h"

/* It pays when at most one row in this many stays. */
enum { KEPT_SHARE = 4 };

static bool is_plain(const Facts *facts, const Change *deletion)
{
    return facts->references->len == 0 && facts->triggers->count == 0 &&
           !facts_have(facts, "untruncatable", NULL) && !facts_have(facts, "lacks", NULL) &&
           !facts_have(facts, "unchecked", NULL) &&
           deletion->columns->len == deletion->table->columns->len;
}

static bool choose(Warehouse *warehouse, const Plan *plan, Change *deletion, Change *reopening,
                   GError **error)
{
    const gint64 kept = deletion->table_rows - deletion->rows;
    if (!plan->request->no_undo || deletion->table_rows < 0 || !plan->work->executor->ours ||
        !sql_has(warehouse->dialect, "truncate") ||
        (kept * KEPT_SHARE > deletion->table_rows && !warehouse->options.always_rebuild))
        return true;
    const Facts *facts = facts_get(warehouse, deletion->table, error);
    if (facts == NULL || !is_plain(facts, deletion))
        return facts != NULL;
    /* The rows that stay are inserted again, so none may break a constraint. */
    g_autoptr(GPtrArray) parents = facts_loose_parents(warehouse, deletion->table, error);
    if (parents == NULL || parents->len > 0)
        return parents != NULL;
    way_share(&way_rebuild, deletion, reopening);
    /* Where the counter has no restart of its own, TRUNCATE is that, which a DELETE would not be.
     */
    return sql_has(warehouse->dialect, "restart_counter") ||
           facts_counter(warehouse, deletion->table, &deletion->counter_after, error);
}

/* A NULL condition takes all of the copy. */
static void put_back(const Writer *writer, const Change *change, const char *copy,
                     const char *where, gint64 rows)
{
    g_autofree char *expected = g_strdup_printf("%" G_GINT64_FORMAT, rows);
    g_autofree char *source =
        where != NULL ? g_strdup_printf("(SELECT * FROM %s AS t\n    WHERE %s)", copy, where)
                      : g_strdup(copy);
    replay_append_insert(writer, change, source, IMAGE_NEW, expected);
}

/* The rows that stay wait in the deletion's copy. Its reopening, if it has one, puts them back. */
static void rebuild(const Writer *writer, const Change *change)
{
    const Change *deletion = change_is_update(change) ? change->partner : change;
    const gint64 kept = deletion->table_rows - deletion->rows;
    g_autofree char *copy = copies_of(deletion, writer->dialect);
    g_autofree char *others = sql_unless(change->where);
    if (change == deletion) {
        way_append_copy(writer, change, COPY_SPARE, copy, change->table->sql, others);
        guard_append(writer->sql, writer->plan,
                     &(Guard){.stops_if = "rows have come or gone",
                              change->table->label,
                              "rows that stay",
                              copy,
                              .rows = kept});
        sql_comment(writer->sql,
                    "Few rows stay, so they were set aside in %s. Gone for good are the rows where",
                    deletion->copy);
        sql_comment_lines(writer->sql, change->where);
        way_truncate.change(writer, change);
        if (change->partner != NULL)
            return;
        put_back(writer, change, copy, NULL, kept);
    } else {
        sql_comment(writer->sql,
                    "Of the rows set aside, those that stay as they are come back first.");
        put_back(writer, deletion, copy, others, kept - change->rows);
        sql_comment(writer->sql, "The rest come back open.");
        put_back(writer, change, copy, change->where, change->rows);
    }
    way_append_drop(writer, copy);
}

static char *place(const Dialect *dialect, const Change *change)
{
    return change_is_update(change) ? copies_of(change->partner, dialect) : NULL;
}

const Way way_rebuild = {
    .verbs = "TRUNCATE INSERT", .change = rebuild, .choose = choose, .place = place};
