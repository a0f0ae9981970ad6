#include "actions/references.h"

#include "base/checks.h"
#include "base/i18n.h"
#include "base/text.h"
#include "journal/copies.h"
#include "plan/work.h"
#include "script/guard.h"
#include "script/way.h"
#include "sql/quote.h"

static bool moves_rows(const Change *change, const Facts *facts)
{
    for (guint i = 0; i < change->assignments->len; i++) {
        const Column *column = g_array_index(change->assignments, Assignment, i).column;
        if (facts_have(facts, "partitioned by", column->name))
            return true;
    }
    return false;
}

void references_check_triggers(GPtrArray *checks, const Change *change, const Facts *facts)
{
    g_autofree char *all =
        g_strconcat(way_verbs(change), moves_rows(change, facts) ? " MOVE" : "", NULL);
    g_auto(GStrv) verbs = g_strsplit(all, " ", -1);
    for (guint row = 0; row < facts->triggers->count; row++) {
        for (GStrv verb = verbs; *verb != NULL; verb++) {
            if (strstr(rows_text(facts->triggers, row, 1), *verb) != NULL)
                checks_add(
                    checks, CHECK_BLOCKER, "references",
                    N_("The trigger %s on %s would fire, and what it does is not in the undo "
                       "copy. Disable it, or accept this."),
                    rows_text(facts->triggers, row, 0), change->table->label);
        }
    }
}

static bool takes_rows_away(const Change *change, const Reference *reference)
{
    FOR_EACH (const Column, column, reference->columns) {
        if (change_sets(change, column))
            return true;
    }
    return !g_str_equal(way_verbs(change), "INSERT") && !g_str_equal(way_verbs(change), "UPDATE");
}

char *references_join(const Dialect *dialect, const Reference *reference, bool is_parent)
{
    const GPtrArray *parents = is_parent ? reference->columns : reference->other_columns;
    const GPtrArray *children = is_parent ? reference->other_columns : reference->columns;
    g_autoptr(GPtrArray) terms = text_list_new();
    for (guint i = 0; i < parents->len; i++) {
        g_autofree char *parent = sql_column("p", parents->pdata[i]);
        g_autofree char *child = sql_column("t", children->pdata[i]);
        const bool is_period =
            reference->period != NULL && reference->columns->pdata[i] == reference->period;
        g_ptr_array_add(terms, sql_fill(dialect, is_period ? "overlaps" : "points_at", "parent",
                                        parent, "child", child, NULL));
    }
    return text_join(terms, " AND ");
}

/* The script reads a patch's rows from its copies, which a plan does not have yet. */
static const char *rows_of(const Change *change, bool planning)
{
    return change->source != NULL && !planning && change->where != NULL ? change->late_where
                                                                        : change->where;
}

static char *survivors(const Plan *plan, const Change *last, const Table *table, const char *where,
                       bool planning)
{
    GString *narrowed = g_string_new(where);
    FOR_EACH (const Change, change, plan->work->changes) {
        if (change->table == table && change->where != NULL &&
            (!change_is_update(change) || change->rewrites)) {
            g_autofree char *stays = sql_unless(rows_of(change, planning));
            g_string_append_printf(narrowed, "\n    AND %s", stays);
        }
        if (change == last)
            break;
    }
    return g_string_free(narrowed, FALSE);
}

char *references_survivors(const Plan *plan, const Change *last, const Table *table,
                           const char *where)
{
    return survivors(plan, last, table, where, true);
}

/* On alias t: the rows that point at the change's rows, and that the plan does not delete first. */
static char *pointing_rows(const Plan *plan, const Change *change, const Reference *reference,
                           bool planning)
{
    g_autofree char *join = references_join(plan->catalog->dialect, reference, true);
    g_autofree char *columns = sql_columns("t", reference->columns);
    g_autofree char *where =
        g_strdup_printf("EXISTS (SELECT 1 FROM (SELECT %s FROM %s AS t WHERE %s) AS p WHERE %s)",
                        columns, change->table->sql, rows_of(change, planning), join);
    /* A relation may point at a business key, of which an earlier version stays. */
    if (reference->stated && change->way != &way_truncate && !change_is_update(change)) {
        g_autofree char *stays = sql_unless(rows_of(change, planning));
        text_take(&where,
                  g_strdup_printf("%s\n    AND NOT EXISTS (SELECT 1 FROM (SELECT %s FROM %s "
                                  "AS t WHERE %s) AS p WHERE %s)",
                                  where, columns, change->table->sql, stays, join));
    }
    /* Under a key that waits for the commit, only what the whole plan leaves counts. */
    const bool waits = reference->defers && change->patches;
    FOR_EACH (const Change, other, plan->work->changes) {
        if (!waits || other->table != change->table || !other->backwards || change_is_update(other))
            continue;
        g_autofree char *returning = copies_rows(other, plan->catalog->dialect, 1, planning);
        text_take(&where, g_strdup_printf("%s\n    AND NOT EXISTS (SELECT 1 FROM %s AS p WHERE %s)",
                                          where, returning, join));
    }
    return survivors(plan, waits ? NULL : change, reference->other, where, planning);
}

static bool check_reference(Warehouse *warehouse, Plan *plan, const Change *change,
                            const Reference *reference, GError **error)
{
    const char *label = change->table->label;
    const Table *child = reference->other;
    gint64 rows = 0;
    g_autoptr(GError) failure = NULL;
    g_autofree char *where = child != NULL ? pointing_rows(plan, change, reference, true) : NULL;
    if (where == NULL || !warehouse_count(warehouse, child->sql, where, &rows, &failure)) {
        checks_add(plan->checks, CHECK_BLOCKER, "references",
                   N_("A table that this login cannot read has a foreign key to %s."), label);
        return failure == NULL || warehouse_tolerates(failure, error);
    }
    g_autofree char *count = text_count(rows);
    if (rows > 0 && reference->cascades) {
        checks_add(
            plan->checks, CHECK_BLOCKER, "references",
            N_("A foreign key would cascade from %s to %s (rows: %s), and those rows are not "
               "in the undo copy. Add that table to the plan, or as children to the rule."),
            label, child->label, count)
            ->wants = child->label;
    } else if (rows > 0) {
        checks_add(plan->checks, CHECK_BLOCKER, "references",
                   N_("Rows that would leave %s are still referenced from %s (rows: %s). Add that "
                      "table to the plan, or as children to the rule."),
                   label, child->label, count)
            ->wants = child->label;
    } else if (sql_name_is_safe(child->label)) {
        text_take(&where, pointing_rows(plan, change, reference, false));
        g_autofree char *what =
            g_strdup_printf("rows of %s that point at those that leave", child->label);
        guard_add(
            plan, GUARD_BEFORE,
            &(Guard){
                .stops_if = "rows that leave are now referenced", label, what, child->sql, where});
    }
    return true;
}

bool references_check(Warehouse *warehouse, Plan *plan, Change *change, const Facts *facts,
                      GError **error)
{
    references_check_triggers(plan->checks, change, facts);
    if (facts_have(facts, "inherited", NULL) && !plan->request->no_undo)
        checks_add(plan->checks, CHECK_BLOCKER, "references",
                   N_("Other tables inherit from %s. Their rows go too, and an undo would put them "
                      "all in the parent."),
                   change->table->label);
    /* Later stages take away only rows that this plan has just put back. */
    const bool on_old_rows = change->stage == 0 || change->replay;
    FOR_EACH (const Reference, reference, facts->references) {
        change->cascades_within |=
            !change_is_update(change) && reference->cascades && reference->other == change->table;
        if (on_old_rows && takes_rows_away(change, reference) &&
            !check_reference(warehouse, plan, change, reference, error) &&
            !warehouse_goes_on(warehouse, error))
            return false;
    }
    return true;
}
