#include "actions/safety.h"

#include "actions/references.h"
#include "base/i18n.h"
#include "base/text.h"
#include "catalog/layout.h"
#include "plan/executor.h"
#include "plan/work.h"
#include "script/guard.h"
#include "script/way.h"
#include "sql/quote.h"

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
    if (target->table->on_fallback && plan->request->kind != ACTION_CHECKPOINT)
        checks_add(
            plan->checks, CHECK_BLOCKER, "fallback-branch",
            N_("%s is not on the chosen branch: this plan would change the fallback's table."),
            label);
    for (guint i = 0; target->timeline != NULL && i < target->timeline->runs->len; i++) {
        const Run *run = target->timeline->runs->pdata[i];
        g_autofree char *since = run->status == STATUS_RUNNING || run->status == STATUS_PLANNED
                                     ? moment_format(run->started)
                                     : NULL;
        const bool is_own_step =
            plan->request->kind == ACTION_CHECKPOINT && plan->request->run != NULL &&
            (text_same(run->id, plan->request->run) || text_same(run->group, plan->request->run));
        if (since == NULL || plan->request->kind == ACTION_PROMOTE || is_own_step)
            continue;
        if (target->timeline->own_log)
            checks_add(plan->checks, CHECK_BLOCKER, "running-load",
                       N_("By the log, the run %s started at %s and has not finished. Let it end. "
                          "If it is dead, record that in the log, or accept this."),
                       run->id, since);
        else
            checks_add(plan->checks, CHECK_BLOCKER, "running-load",
                       N_("The log shows a load of %s that is planned or running (%s). Let it end. "
                          "Accept this only if it is known to be dead."),
                       label, since);
    }
}

static void refuse_right(GPtrArray *checks, const Plan *plan, const Table *table, const char *need)
{
    g_autofree char *grant = sql_right(plan->catalog->dialect, need);
    checks_add(checks, CHECK_FINAL, "permission", N_("On %s, this login lacks: %s."), table->label,
               grant);
}

void safety_check_rights(GPtrArray *checks, const Plan *plan, const Change *change,
                         const Facts *facts)
{
    const bool writes_identity =
        strstr(way_verbs(change), "INSERT") != NULL && table_identity(change->table) != NULL;
    for (guint row = 0; row < facts->traits->count; row++) {
        const char *right = rows_text(facts->traits, row, 1);
        if (g_str_equal(rows_text(facts->traits, row, 0), "lacks") &&
            (strstr(way_verbs(change), right) != NULL ||
             (writes_identity && g_str_equal(right, "IDENTITY")) ||
             (change->counter_after != NULL && g_str_equal(right, "OWNER")) ||
             (change->role <= ROLE_CHILDREN && g_str_equal(right, "LOCK"))))
            refuse_right(checks, plan, change->table, right);
    }
}

/* Also where the plan found no rows to change: they may be the hidden ones. */
static void check_sight(Plan *plan, const Table *table, const Facts *facts)
{
    if (!plan->work->executor->ours)
        return;
    for (guint row = 0; row < facts->traits->count; row++) {
        if (g_str_equal(rows_text(facts->traits, row, 0), "hides"))
            refuse_right(plan->checks, plan, table, rows_text(facts->traits, row, 1));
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
    if (facts == NULL || !table_check_names(change->table, error))
        return false;
    check_sight(plan, change->table, facts);
    if (change->role != ROLE_WATERMARK)
        change->rowid = g_intern_string(facts_detail(facts, "rowid"));
    if (change->rows == 0 && change->way != &way_truncate)
        return true;
    if (plan->work->executor->ours)
        safety_check_rights(plan->checks, plan, change, facts);
    check_branch(plan, change);
    return references_check(warehouse, plan, change, facts, error);
}

/* The tables of which a script must know the structure. */
typedef struct {
    GPtrArray *tables;
    GHashTable *copied; /* each, to whether all of its columns must be known */
} Objects;

static void add_object(const Objects *objects, const Table *table, bool is_copied)
{
    gpointer was_copied = NULL;
    if (table == NULL)
        return;
    if (!g_hash_table_lookup_extended(objects->copied, table, NULL, &was_copied))
        g_ptr_array_add(objects->tables, (gpointer)table);
    g_hash_table_insert(objects->copied, (gpointer)table, is_copied ? (gpointer)table : was_copied);
}

/* `structures` has each table's by the name that the query gives it, or is NULL. */
static char *list_objects(const Dialect *dialect, const Objects *objects, GHashTable *structures)
{
    g_autoptr(GPtrArray) rows = text_list_new();
    FOR_EACH (const Table, table, objects->tables) {
        g_autofree char *number = g_strdup_printf("%u", table_at);
        g_autofree char *expected = sql_long_text(
            dialect, structures != NULL ? g_hash_table_lookup(structures, table) : number);
        g_ptr_array_add(rows, table_fill(dialect, table, "object_row", "expected", expected));
    }
    return sql_list(rows);
}

/* A structure starts with its number of columns. The plan's copies have those of the catalog. */
static bool read_structures(Warehouse *warehouse, const Objects *objects, GHashTable *structures,
                            GError **error)
{
    g_autofree char *list = list_objects(warehouse->dialect, objects, NULL);
    g_autoptr(Rows) found =
        warehouse_ask(warehouse, error, "structures", "objects", list, "object", "v.name", NULL);
    for (guint row = 0; found != NULL && row < found->count; row++) {
        const Table *table = objects->tables->pdata[rows_number(found, row, 1)];
        const char *structure = rows_text(found, row, 2);
        if (g_hash_table_lookup(objects->copied, table) != NULL &&
            g_ascii_strtoull(structure, NULL, 10) != table->columns->len)
            return error_set(error, ERROR_STALE,
                             _("The columns of %s changed while the plan was being made, or this "
                               "login does not see them all. Nothing was changed."),
                             table->label);
        g_hash_table_insert(structures, (gpointer)table, g_strdup(structure));
    }
    return found != NULL;
}

/* What the checks learnt from the catalog must still hold when the script runs, whoever runs it. */
static bool guard_structures(Warehouse *warehouse, Plan *plan, GError **error)
{
    const Dialect *dialect = warehouse->dialect;
    g_autoptr(GPtrArray) tables = g_ptr_array_new();
    g_autoptr(GHashTable) copied = g_hash_table_new(NULL, NULL);
    const Objects objects = {tables, copied};
    FOR_EACH (const Change, change, plan->work->changes) {
        add_object(&objects, change->table, change->role <= ROLE_CHILDREN);
        add_object(&objects, change->owner, true);
        if (change->role == ROLE_ROWS && !change->replay)
            add_object(&objects, change->table->layout->surrogates.table, false);
    }
    FOR_EACH (const Table, table, plan->work->recorded)
        add_object(&objects, table, true);
    if (tables->len == 0 || !plan->work->executor->ours)
        return true;
    g_autoptr(GHashTable) structures = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    if (!read_structures(warehouse, &objects, structures, error))
        return false;
    g_autofree char *names = list_objects(dialect, &objects, NULL);
    g_autofree char *blind =
        sql_fill(dialect, "blind_spot", "objects", names, "object", "v.name", NULL);
    if (*blind != '\0')
        guard_add(plan, GUARD_FIRST,
                  &(Guard){.why = REFUSAL_BLOCKED,
                           "this login cannot see or lock every row",
                           .found = blind});
    g_autofree char *list = list_objects(dialect, &objects, structures);
    g_autofree char *other =
        sql_fill(dialect, "other_structure", "objects", list, "object", "v.name", NULL);
    guard_add(
        plan, GUARD_FIRST,
        &(Guard){.stops_if = "columns, triggers or foreign keys have changed", .found = other});
    return true;
}

bool safety_check_login(Warehouse *warehouse, Plan *plan, GError **error)
{
    check_connection(warehouse, plan);
    return check_journal(warehouse, plan, error);
}

bool safety_check(Warehouse *warehouse, Plan *plan, GError **error)
{
    check_connection(warehouse, plan);
    FOR_EACH (const Target, target, plan->targets) {
        const guint first = plan->checks->len;
        if (!table_check_names(target->table, error) ||
            (!check_sight_of_keys(warehouse, plan, target, error) &&
             !warehouse_goes_on(warehouse, error)))
            return false;
        check_target(plan, target);
        plan_tag_checks(plan, first, target->table);
    }
    FOR_EACH (Change, change, plan->work->changes) {
        const guint first = plan->checks->len;
        if (!check_change(warehouse, plan, change, error) && !warehouse_goes_on(warehouse, error))
            return false;
        plan_tag_checks(plan, first, change->owner);
    }
    FOR_EACH (const Table, table, plan->work->recorded) {
        const Facts *facts = facts_get(warehouse, table, error);
        if (facts == NULL || !table_check_names(table, error))
            return false;
        check_sight(plan, table, facts);
    }
    return guard_structures(warehouse, plan, error) &&
           (!plan->work->executor->ours || check_journal(warehouse, plan, error));
}
