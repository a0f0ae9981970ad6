#include "actions/safety.h"

#include "base/i18n.h"
#include "base/text.h"
#include "catalog/facts.h"
#include "catalog/layout.h"
#include "plan/executor.h"
#include "plan/work.h"
#include "script/way.h"
#include "sql/quote.h"

static bool check_names(const Table *table, GError **error)
{
    const char *unsafe = sql_name_is_safe(table->label) ? NULL : table->label;
    for (guint i = 0; unsafe == NULL && i < table->columns->len; i++) {
        const char *name = ((const Column *)table->columns->pdata[i])->name;
        unsafe = sql_name_is_safe(name) ? NULL : name;
    }
    return unsafe == NULL ||
           error_set(error, ERROR_USAGE,
                     _("The name %s holds a control character, $( or bytes that are not UTF-8, "
                       "which cannot be made safe in a script. Rename it first."),
                     unsafe);
}

static void check_connection(const Warehouse *warehouse, Plan *plan)
{
    if (warehouse->options.read_only)
        checks_add(plan->checks, CHECK_FINAL, "read-only",
                   N_("This connection is read-only, by --read-only or by its profile."));
    else if (warehouse->database_read_only)
        checks_add(plan->checks, CHECK_FINAL, "read-only", N_("The database is read-only."));
}

static bool check_journal(Warehouse *warehouse, Plan *plan, GError **error)
{
    g_autoptr(Rows) lacks = warehouse_ask(warehouse, error, "journal_lacks", NULL);
    if (lacks == NULL)
        return false;
    g_autofree char *rights = text_join(lacks->cells, ", ");
    if (lacks->count > 0)
        checks_add(plan->checks, CHECK_FINAL, "permission",
                   N_("For the journal, this login lacks: %s."), rights);
    else if (warehouse->journal_error != NULL)
        checks_add(plan->checks, CHECK_FINAL, "permission", N_("The journal cannot be read: %s"),
                   warehouse->journal_error->message);
    return true;
}

static void check_target(Plan *plan, const Target *target)
{
    const char *label = target->table->label;
    if (target->table->on_fallback)
        checks_add(
            plan->checks, CHECK_BLOCKER, "fallback-branch",
            N_("%s is not on the chosen branch: this plan would change the fallback's table."),
            label);
    for (guint i = 0; target->timeline != NULL && i < target->timeline->runs->len; i++) {
        const Run *run = target->timeline->runs->pdata[i];
        g_autofree char *since = run->status == STATUS_RUNNING || run->status == STATUS_PLANNED
                                     ? moment_format(run->started)
                                     : NULL;
        if (since != NULL && plan->request->kind != ACTION_PROMOTE)
            checks_add(plan->checks, CHECK_BLOCKER, "running-load",
                       N_("The log shows a load of %s that is planned or running (%s). Let it end. "
                          "Accept this only if it is known to be dead."),
                       label, since);
    }
}

static void refuse_right(Plan *plan, const Table *table, const char *need)
{
    g_autofree char *grant = sql_right(plan->catalog->dialect, need);
    checks_add(plan->checks, CHECK_FINAL, "permission", N_("On %s, this login lacks: %s."),
               table->label, grant);
}

static void check_rights(Plan *plan, const Change *change, const Facts *facts)
{
    const bool writes_identity =
        strstr(way_verbs(change), "INSERT") != NULL && table_identity(change->table) != NULL;
    for (guint row = 0; row < facts->traits->count; row++) {
        const char *right = rows_text(facts->traits, row, 1);
        const bool needed =
            strstr(way_verbs(change), right) != NULL ||
            (writes_identity && g_str_equal(right, "IDENTITY")) ||
            (change->backwards && change->counter != NULL && g_str_equal(right, "OWNER")) ||
            (change->role <= ROLE_CHILDREN && g_str_equal(right, "LOCK"));
        if (g_str_equal(rows_text(facts->traits, row, 0), "lacks") && needed)
            refuse_right(plan, change->table, right);
    }
}

/* Also where the plan found no rows to change: they may be the hidden ones. */
static void check_sight(Plan *plan, const Table *table, const Facts *facts)
{
    if (!plan->work->executor->ours)
        return;
    for (guint row = 0; row < facts->traits->count; row++) {
        if (g_str_equal(rows_text(facts->traits, row, 0), "hides"))
            refuse_right(plan, table, rows_text(facts->traits, row, 1));
    }
    plan->work->misses_rows |= facts_have(facts, "hides", NULL) ||
                               facts_have(facts, "filtered", NULL) ||
                               facts_have(facts, "lockless", NULL);
    if (facts_have(facts, "filtered", NULL))
        checks_add(plan->checks, CHECK_FINAL, "permission",
                   N_("A row-level security policy filters %s, so rows could be missed without "
                      "notice. Turn the policy off first."),
                   table->label);
    if (facts_have(facts, "lockless", NULL))
        checks_add(plan->checks, CHECK_FINAL, "permission",
                   N_("%s is memory-optimized and cannot be locked. Use --method procedures."),
                   table->label);
}

static bool check_sight_of_keys(Warehouse *warehouse, Plan *plan, const Target *target,
                                GError **error)
{
    const Table *keys = target->work->rewinds ? target->table->layout->surrogates.table : NULL;
    g_autoptr(Rows) traits =
        keys != NULL ? warehouse_ask_about(warehouse, keys, "traits", error) : NULL;
    if (traits != NULL)
        check_sight(plan, keys, &(Facts){.traits = traits});
    return keys == NULL || traits != NULL;
}

static void check_triggers(Plan *plan, const Change *change, const Facts *facts)
{
    g_auto(GStrv) verbs = g_strsplit(way_verbs(change), " ", -1);
    for (guint row = 0; row < facts->triggers->count; row++) {
        for (GStrv verb = verbs; *verb != NULL; verb++) {
            if (strstr(rows_text(facts->triggers, row, 1), *verb) != NULL)
                checks_add(
                    plan->checks, CHECK_BLOCKER, "references",
                    N_("The trigger %s on %s would fire, and what it does is not in the undo "
                       "copy. Disable it, or accept this."),
                    rows_text(facts->triggers, row, 0), change->table->label);
        }
    }
}

static bool takes_rows_away(const Change *change, const Reference *reference)
{
    for (guint i = 0; i < reference->parent_columns->len; i++) {
        if (change_sets(change, reference->parent_columns->pdata[i]))
            return true;
    }
    return !g_str_equal(way_verbs(change), "INSERT") && !g_str_equal(way_verbs(change), "UPDATE");
}

/* On alias t: the rows that point at the change's rows, and that the plan does not delete first. */
static char *pointing_rows(const Plan *plan, const Change *change, const Reference *reference)
{
    g_autoptr(GPtrArray) terms = text_list_new();
    for (guint i = 0; i < reference->columns->len; i++) {
        g_autofree char *parent = sql_column("p", reference->parent_columns->pdata[i]);
        g_autofree char *child = sql_column("t", reference->columns->pdata[i]);
        text_list_add(terms, "%s = %s", parent, child);
    }
    g_autofree char *join = text_join(terms, " AND ");
    g_autofree char *columns = sql_columns("t", reference->parent_columns);
    GString *where = g_string_new(NULL);
    g_string_printf(where, "EXISTS (SELECT 1 FROM (SELECT %s FROM %s AS t WHERE %s) AS p WHERE %s)",
                    columns, change->table->sql, change->where, join);
    FOR_EACH (const Change, other, plan->work->changes) {
        if (other->table == reference->from && other->where != NULL && !change_is_update(other)) {
            g_autofree char *stays = sql_unless(other->where);
            g_string_append_printf(where, "\n    AND %s", stays);
        }
        if (other == change)
            break;
    }
    return g_string_free(where, FALSE);
}

static bool check_reference(Warehouse *warehouse, Plan *plan, const Change *change,
                            const Reference *reference, GError **error)
{
    const char *label = change->table->label;
    gint64 rows = 0;
    g_autoptr(GError) failure = NULL;
    g_autofree char *where =
        reference->from != NULL ? pointing_rows(plan, change, reference) : NULL;
    if (where == NULL ||
        !warehouse_count(warehouse, reference->from->sql, where, &rows, &failure)) {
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
            label, reference->from->label, count);
    } else if (rows > 0) {
        checks_add(plan->checks, CHECK_BLOCKER, "references",
                   N_("Rows that would leave %s are still referenced from %s (rows: %s). Add that "
                      "table to the plan, or as children to the rule."),
                   label, reference->from->label, count);
    } else if (reference->cascades && sql_name_is_safe(reference->from->label)) {
        g_autofree char *when = g_strdup_printf("EXISTS (SELECT 1 FROM %s AS t\n    WHERE %s)",
                                                reference->from->sql, where);
        work_add_guard(plan->work, REFUSAL_STALE, "Stop if a foreign key would now cascade.", when);
    }
    return true;
}

/* Branches can share a bookkeeping table in which each row bears its own table's name. */
static bool is_filed_by_name(const Change *change)
{
    const Layout *layout = change->owner->layout;
    const Rule *rule = layout != NULL ? layout->rule : NULL;
    if (rule == NULL || change->role <= ROLE_CHILDREN)
        return change->role > ROLE_CHILDREN;
    if (change->role == ROLE_WATERMARK)
        return rule->watermark.table == NULL ||
               (rule->watermark.name != NULL && rule->watermark.entry == NULL);
    return rule->surrogates.table == NULL ||
           (rule->surrogates.name != NULL && rule->surrogates.entry == NULL);
}

static void check_branch(Plan *plan, const Change *change)
{
    if (change->table->on_fallback && !change->owner->on_fallback && !is_filed_by_name(change))
        checks_add(
            plan->checks, CHECK_BLOCKER, "fallback-branch",
            N_("%s is not on the chosen branch: this plan would change the fallback's table."),
            change->table->label);
}

static bool check_change(Warehouse *warehouse, Plan *plan, Change *change, GError **error)
{
    const Facts *facts = facts_get(warehouse, change->table, error);
    if (facts == NULL || !check_names(change->table, error))
        return false;
    check_sight(plan, change->table, facts);
    if (change->rows == 0 && change->way != &way_truncate)
        return true;
    if (plan->work->executor->ours)
        check_rights(plan, change, facts);
    check_branch(plan, change);
    check_triggers(plan, change, facts);
    if (facts_have(facts, "inherited", NULL) && !plan->request->no_undo)
        checks_add(plan->checks, CHECK_BLOCKER, "references",
                   N_("Other tables inherit from %s. Their rows go too, and an undo would put them "
                      "all in the parent."),
                   change->table->label);
    for (guint i = 0; !change_is_update(change) && i < facts->references->len; i++) {
        const Reference *reference = facts->references->pdata[i];
        change->cascades_within |= reference->cascades && reference->from == change->table;
    }
    /* Later stages take away only rows that this plan has just put back. */
    const bool on_old_rows = change->stage == 0 || change->replay;
    for (guint i = 0; on_old_rows && i < facts->references->len; i++) {
        const Reference *reference = facts->references->pdata[i];
        if (takes_rows_away(change, reference) &&
            !check_reference(warehouse, plan, change, reference, error))
            return false;
    }
    return true;
}

bool safety_check(Warehouse *warehouse, Plan *plan, GError **error)
{
    check_connection(warehouse, plan);
    FOR_EACH (const Target, target, plan->targets) {
        if (!check_names(target->table, error) ||
            !check_sight_of_keys(warehouse, plan, target, error))
            return false;
        check_target(plan, target);
    }
    FOR_EACH (Change, change, plan->work->changes) {
        if (!check_change(warehouse, plan, change, error))
            return false;
    }
    return !plan->work->executor->ours || check_journal(warehouse, plan, error);
}
