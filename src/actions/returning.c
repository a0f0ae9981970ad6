#include "actions/returning.h"

#include "actions/references.h"
#include "actions/safety.h"
#include "base/i18n.h"
#include "base/text.h"
#include "catalog/layout.h"
#include "journal/copies.h"
#include "plan/executor.h"
#include "plan/work.h"
#include "script/guard.h"
#include "script/replay.h"
#include "sql/quote.h"

static bool puts_back(const Change *change)
{
    return change->backwards && !change_is_update(change);
}

/* The parent table, and the copies from which the plan puts rows back there. */
static GPtrArray *parent_sources(const Plan *plan, const Table *parent, bool is_patch)
{
    GPtrArray *sources = text_list_new();
    g_autofree char *stays = references_survivors(plan, NULL, parent, "1 = 1");
    g_ptr_array_add(
        sources, is_patch ? g_strdup_printf("(SELECT * FROM %s AS t WHERE %s)", parent->sql, stays)
                          : g_strdup(parent->sql));
    FOR_EACH (const Change, change, plan->work->changes) {
        if (change->table == parent && (puts_back(change) || change->rewrites))
            g_ptr_array_add(sources, copies_rows(change, plan->catalog->dialect, 1, true));
    }
    return sources;
}

/* On alias t: the parents' periods together hold all of its own. */
static char *is_covered(const Dialect *dialect, const Reference *reference,
                        const GPtrArray *sources, const char *join)
{
    guint place = 0;
    g_ptr_array_find(reference->columns, reference->period, &place);
    g_autofree char *columns = sql_columns("p", reference->other_columns);
    g_autoptr(GPtrArray) selects = text_list_new();
    FOR_EACH (const char, source, sources)
        text_list_add(selects, "SELECT %s FROM %s AS p", columns, source);
    g_autofree char *parents = text_join(selects, " UNION ALL ");
    g_autofree char *parent = sql_column("p", reference->other_columns->pdata[place]);
    g_autofree char *child = sql_column("t", reference->period);
    return sql_fill(dialect, "is_covered", "child", child, "parent", parent, "parents", parents,
                    "join", join, NULL);
}

/* On alias t: it points at no row of the parent, nor at one that the plan puts back there. */
static char *is_orphan(const Plan *plan, const Reference *reference, bool is_patch)
{
    g_autofree char *join = references_join(plan->catalog->dialect, reference, false);
    g_autoptr(GPtrArray) sources = parent_sources(plan, reference->other, is_patch);
    g_autoptr(GPtrArray) terms = text_list_new();
    FOR_EACH (const Column, column, reference->columns) {
        g_autofree char *name = sql_column("t", column);
        text_list_add(terms, "%s IS NOT NULL", name);
    }
    if (reference->period != NULL) {
        g_autofree char *covered = is_covered(plan->catalog->dialect, reference, sources, join);
        text_list_add(terms, "NOT %s", covered);
    } else {
        FOR_EACH (const char, source, sources)
            text_list_add(terms, "NOT EXISTS (SELECT 1 FROM %s AS p WHERE %s)", source, join);
    }
    return text_join(terms, " AND ");
}

/* Each constraint that a loader may have got round: what it is called, and the rows that break it.
 */
static bool list_constraints(Warehouse *warehouse, const Plan *plan, const Change *change,
                             bool is_undone, GPtrArray *names, GPtrArray *breaches, GError **error)
{
    const Facts *facts = facts_get(warehouse, change->table, error);
    if (facts == NULL)
        return false;
    for (guint row = 0; row < facts->traits->count; row++) {
        if (g_str_equal(rows_text(facts->traits, row, 0), "unchecked")) {
            text_list_add(names, "CHECK %s", rows_text(facts->traits, row, 1));
            text_list_add(breaches, "NOT (%s)", rows_text(facts->traits, row, 1));
        }
    }
    /* The rows of a patch may be older than their parents' last change, or than the key itself. */
    const bool is_patch = change->source != NULL && !is_undone;
    if (strstr(way_verbs(change), "INSERT") == NULL && !is_patch)
        return true;
    g_autoptr(GPtrArray) parents =
        (is_patch ? facts_parents : facts_loose_parents)(warehouse, change->table, error);
    if (parents == NULL)
        return false;
    FOR_EACH (const Reference, parent, parents) {
        if (parent->other != NULL) {
            text_list_add(names, "REFERENCES %s", parent->other->label);
            g_ptr_array_add(breaches, is_orphan(plan, parent, is_patch));
        }
    }
    return true;
}

/* The rows that `change` writes are now in source. One scan tests them against every constraint. */
static bool check_constraints(Warehouse *warehouse, const Plan *plan, GPtrArray *checks,
                              const Change *change, const char *source, const char *where,
                              GError **error)
{
    g_autoptr(GPtrArray) names = text_list_new();
    g_autoptr(GPtrArray) breaches = text_list_new();
    if (!list_constraints(warehouse, plan, change, checks != plan->checks, names, breaches, error))
        return false;
    if (breaches->len == 0)
        return true;
    g_autoptr(GString) which = g_string_new("CASE");
    for (guint i = 0; i < breaches->len; i++)
        g_string_append_printf(which, " WHEN %s THEN %u", (const char *)breaches->pdata[i], i);
    g_string_append(which, " END");
    g_autofree char *broken = g_strdup_printf("%s AND %s IS NOT NULL", where, which->str);
    g_autoptr(GError) failure = NULL;
    g_autoptr(Rows) rows = warehouse_ask(warehouse, &failure, "first_rows", "columns", which->str,
                                         "source", source, "where", broken, "limit", "1", NULL);
    if (rows != NULL && rows->count > 0)
        checks_add(checks, CHECK_BLOCKER, "references",
                   change->backwards
                       ? N_("Rows cannot return to %s while they break its constraint %s.")
                       : N_("Rows of %s cannot be changed while they break its constraint %s."),
                   change->table->label, (const char *)names->pdata[rows_number(rows, 0, 0)]);
    return rows != NULL || warehouse_tolerates(failure, error);
}

/* A generated column is left out, as its new value is not known. */
static char *rows_after_update(const Dialect *dialect, const Change *change)
{
    g_autoptr(GPtrArray) values = text_list_new();
    FOR_EACH (const Column, column, change->table->columns) {
        if (!column->generated && !change_sets(change, column))
            g_ptr_array_add(values, sql_column("t", column));
    }
    for (guint i = 0; i < change->assignments->len; i++) {
        const Assignment *assignment = &g_array_index(change->assignments, Assignment, i);
        g_autofree char *literal = sql_value(dialect, assignment->column, assignment->value);
        g_autofree char *value = sql_by_type(dialect, "typed", assignment->column, literal);
        g_autofree char *name = sql_column(NULL, assignment->column);
        text_list_add(values, "%s AS %s", value, name);
    }
    g_autofree char *list = sql_list(values);
    return g_strdup_printf("(SELECT %s FROM %s AS t WHERE %s)", list, change->table->sql,
                           change->where);
}

/* Old rows may break a constraint that came after them, which shows once they are updated. */
static bool check_update(Warehouse *warehouse, Plan *plan, const Change *change, GError **error)
{
    if (!change_is_update(change) || change->rewrites || change->backwards || change->stage != 0 ||
        change->rows == 0 || change->where == NULL)
        return true;
    const Facts *facts = facts_get(warehouse, change->table, error);
    if (facts == NULL || !facts_have(facts, "retested", NULL) ||
        !facts_have(facts, "unchecked", NULL))
        return facts != NULL;
    g_autofree char *source = rows_after_update(warehouse->dialect, change);
    return check_constraints(warehouse, plan, plan->checks, change, source, "1 = 1", error);
}

static bool rehearse(Warehouse *warehouse, Plan *plan, const Change *change, GError **error)
{
    if (change->rows == 0 || g_str_equal(way_verbs(change), "UPDATE"))
        return true;
    g_autoptr(GError) failure = NULL;
    g_autoptr(Rows) rows = warehouse_ask_about(warehouse, change->table, "rehearse", &failure);
    if (rows != NULL || !warehouse_tolerates(failure, error))
        return rows != NULL;
    checks_add(plan->checks, CHECK_FINAL, "references",
               N_("The database lets no rows be removed from %s or added to it: %s. Mend that "
                  "foreign key, index or trigger first."),
               change->table->label, failure->message);
    return true;
}

static const Column *child_column(const GPtrArray *children, const Table *table)
{
    FOR_EACH (const Child, child, children) {
        const Column *column =
            child->table == table ? child->column : child_column(child->children, table);
        if (column != NULL)
            return column;
    }
    return NULL;
}

/* On alias t: rows of a kind that the change had removed to the last. NULL where nothing tells. */
static char *newcomers(const Change *change, const char *copy)
{
    const Layout *layout = change->owner->layout;
    if (layout == NULL)
        return NULL;
    const bool keys = change->role == ROLE_SURROGATES && layout->surrogates.table == change->table;
    const Column *id =
        keys ? layout->surrogate_hash : child_column(layout->children, change->table);
    const Column *column = id == NULL && keys ? layout->surrogates.column : id;
    if (column == NULL || column->generated)
        return NULL;
    g_autofree char *name = sql_column(NULL, column);
    return g_strdup_printf(id != NULL ? "%s AND t.%s IN (SELECT c.%s FROM %s AS c)"
                                      : "%s AND t.%s >= (SELECT MIN(c.%s) FROM %s AS c)",
                           keys ? layout->surrogates.where : "1 = 1", name, name, copy);
}

/* A load that failed may have written children and keys, and no row of the table itself. */
static bool check_newcomers(Warehouse *warehouse, Plan *plan, const Change *change,
                            const char *copy, GError **error)
{
    g_autofree char *alike = change->role != ROLE_ROWS ? newcomers(change, copy) : NULL;
    if (alike == NULL)
        return true;
    g_autofree char *where = references_survivors(plan, change, change->table, alike);
    gint64 rows = 0;
    if (!warehouse_count(warehouse, change->table->sql, where, &rows, error))
        return false;
    g_autofree char *count = text_count(rows);
    if (rows == 0)
        guard_add(plan, GUARD_BEFORE,
                  &(Guard){.stops_if = "rows have come that those which return would double",
                           change->table->label,
                           "rows that would be doubled",
                           change->table->sql,
                           where});
    else
        checks_add(plan->checks, change->role == ROLE_CHILDREN ? CHECK_FINAL : CHECK_BLOCKER,
                   change->role == ROLE_CHILDREN ? "changed-since" : "loader-state",
                   N_("Since that action a load has added rows to %s (rows: %s), which those that "
                      "return would double. Delete them first: they are the rows t where %s."),
                   change->table->label, count, alike);
    return true;
}

/* An undo sets the counter back exactly. Any other plan only ever moves it on. */
static bool note_counter(Warehouse *warehouse, const Plan *plan, Change *change, GError **error)
{
    if (change->counter_after == NULL)
        return true;
    if (!facts_counter(warehouse, change->table, &change->counter, error))
        return false;
    if (change->counter == NULL ||
        (plan->undoes == NULL && llabs(g_ascii_strtoll(change->counter, NULL, 10)) >
                                     llabs(g_ascii_strtoll(change->counter_after, NULL, 10))))
        g_clear_pointer(&change->counter_after, g_free);
    return true;
}

/* The journal records the counter as it is now, and a load that fails may yet use up ids. */
static bool guard_counter(Warehouse *warehouse, Plan *plan, const Change *change, GError **error)
{
    const Facts *facts = facts_get(warehouse, change->table, error);
    if (facts == NULL || !change->restarts || change->counter == NULL ||
        !sql_is_number(change->counter) || plan->request->no_undo || !plan->work->executor->ours ||
        !sql_name_is_safe(facts_detail(facts, "autoincrement")))
        return facts != NULL;
    g_autofree char *query = facts_counter_query(warehouse->dialect, change->table, facts);
    g_autofree char *found = g_strdup_printf("(%s)", query);
    guard_add(plan, GUARD_BEFORE,
              &(Guard){.stops_if = "an identity counter has moved",
                       change->table->label,
                       "identity counter",
                       .found = found,
                       .equals = change->counter});
    return true;
}

static bool check_change(Warehouse *warehouse, Plan *plan, Change *change, GError **error)
{
    g_autofree char *copy = copies_rows(change, warehouse->dialect, 1, true);
    if ((change->replay && !note_counter(warehouse, plan, change, error)) ||
        !guard_counter(warehouse, plan, change, error) ||
        !rehearse(warehouse, plan, change, error) || !check_update(warehouse, plan, change, error))
        return false;
    if ((change->backwards || (change->rewrites && change->where != NULL)) &&
        !check_constraints(warehouse, plan, plan->checks, change, copy, "1 = 1", error))
        return false;
    return !puts_back(change) || change->patches ||
           check_newcomers(warehouse, plan, change, copy, error);
}

bool returning_check(Warehouse *warehouse, Plan *plan, GError **error)
{
    FOR_EACH (Change, change, plan->work->changes) {
        const guint first = plan->checks->len;
        if (!check_change(warehouse, plan, change, error) && !warehouse_goes_on(warehouse, error))
            return false;
        plan_tag_checks(plan, first, change->owner);
    }
    return true;
}

bool returning_check_undo(Warehouse *warehouse, Plan *plan, GError **error)
{
    g_autoptr(GPtrArray) obstacles = checks_new();
    /* A login without rights hands its script to another, who would also be the one to undo it. */
    const bool ours_to_undo = checks_find(plan->checks, "permission") == NULL;
    for (guint i = 0; plan->undoable && i < plan->work->changes->len; i++) {
        const Change *change = plan->work->changes->pdata[i];
        if (change_is_idle(change))
            continue;
        const Facts *facts = facts_get(warehouse, change->table, error);
        Change back = replay_reversed(change);
        back.counter_after = change->counter;
        if (facts == NULL || (!change->backwards && change->stage == 0 && change->where != NULL &&
                              !check_constraints(warehouse, plan, obstacles, &back,
                                                 change->table->sql, change->where, error))) {
            if (warehouse_goes_on(warehouse, error))
                continue;
            return false;
        }
        references_check_triggers(obstacles, &back, facts);
        if (ours_to_undo)
            safety_check_rights(obstacles, plan, &back, facts);
    }
    FOR_EACH (const Check, obstacle, obstacles)
        checks_add_caused(plan->checks, &(Phrase){obstacle->message, obstacle->shown},
                          CHECK_WARNING, "undo-blocked", N_("An undo of this would be blocked. %s"),
                          obstacle->message);
    plan->undoable &= obstacles->len == 0 && checks_find(plan->checks, "references") == NULL;
    return true;
}
