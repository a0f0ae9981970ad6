#include "actions/repeat.h"

#include "actions/loads.h"
#include "actions/planner.h"
#include "base/i18n.h"
#include "base/text.h"
#include "catalog/layout.h"
#include "journal/journal.h"
#include "journal/manifest.h"
#include "plan/boundary.h"
#include "plan/work.h"
#include "script/guard.h"
#include "sql/quote.h"

static const Load *choose_load(const Target *target, const char *typed, GError **error)
{
    if (typed != NULL)
        return boundary_find_load(target->timeline, typed, error);
    for (guint i = target->timeline->loads->len; i-- > 0;) {
        const Load *load = target->timeline->loads->pdata[i];
        if (load->status == STATUS_INCOMPLETE)
            return load;
    }
    return error_null(error, ERROR_USAGE,
                      _("%s has no incomplete load. Empty one first, with backout --keep-set."),
                      target->table->label);
}

static void describe(Plan *plan, const Target *target, const Load *load)
{
    const char *const gains[][2] = {{"LOADREWIND_TABLE", target->table->label},
                                    {"LOADREWIND_LOAD", load->id},
                                    {"LOADREWIND_RUN", load_run_name(load)},
                                    {"LOADREWIND_CYCLE", load->cycle}};
    GStrv environment = g_environ_unsetenv(g_get_environ(), "LOADREWIND_PASSWORD");
    g_autoptr(GString) variables = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(gains); i++) {
        const char *value = gains[i][1] != NULL ? gains[i][1] : "";
        environment = g_environ_setenv(environment, gains[i][0], value, TRUE);
        g_string_append_printf(variables, " %s=%s", gains[i][0], value);
    }
    work_add_reload(plan->work, target->table->layout->rule->reload, environment);
    g_autofree char *command = g_strjoinv(" ", target->table->layout->rule->reload);
    plan_add_note(plan, "%s: refill the load %s by running: %s", target->table->label, load->id,
                  command);
    plan_add_note(plan, "Its environment gains:%s", variables->str);
}

static void guard_emptiness(Plan *plan, const Table *table, const Load *load)
{
    g_autofree char *of_load =
        sql_equals(plan->catalog->dialect, "t", layout_stamp_column(table->layout), load->id);
    g_autofree char *what = g_strconcat("rows of the load ", load->id, NULL);
    guard_add(
        plan, GUARD_BEFORE,
        &(Guard){
            .stops_if = "the load has been refilled", table->label, what, table->sql, of_load});
}

/* Until its command has committed, a running repeat leaves the load looking empty. */
static bool exclude_other_repeats(Warehouse *warehouse, Plan *plan, const Table *table,
                                  GError **error)
{
    g_autoptr(GString) known = g_string_new("''");
    for (guint i = 0; i < warehouse->actions->len; i++) {
        Action action = *(const Action *)warehouse->actions->pdata[i];
        if (!g_str_equal(action.kind, "repeat") || !g_str_equal(action.status, "running") ||
            !g_strv_contains((const char *const *)action.tables, table->label))
            continue;
        if (!journal_mark_if_abandoned(warehouse, &action, error))
            return false;
        if (g_str_equal(action.status, "running"))
            checks_add(plan->checks, CHECK_BLOCKER, "running-load",
                       N_("Another repeat of %s is running (action %s). Let it end."), table->label,
                       action.id);
        g_autofree char *id = sql_text(warehouse->dialect, action.id);
        g_string_append_printf(known, ", %s", id);
    }
    g_autofree char *names = manifest_write_names(plan);
    g_autofree char *tables = sql_long_text(warehouse->dialect, names);
    g_autofree char *actions = sql_fill(warehouse->dialect, "actions", NULL);
    g_autofree char *where =
        sql_fill(warehouse->dialect, "is_repeating", "tables", tables, "known", known->str, NULL);
    guard_add(plan, GUARD_BEFORE,
              &(Guard){.stops_if = "another repeat has started",
                       table->label,
                       "other repeats that are running",
                       actions,
                       where});
    return true;
}

typedef struct {
    const Target *target;
    const Load *load;
} Refill;

static bool is_wanted(const Request *request, const Load *load)
{
    return load->status == STATUS_INCOMPLETE &&
           (request->run == NULL || load_is_of_run(load, request->run)) &&
           (request->cycle == NULL || text_same(load->cycle, request->cycle));
}

/* Only a table that an action has emptied a load of can have one to refill. */
static bool add_emptied_tables(Warehouse *warehouse, Plan *plan, GError **error)
{
    FOR_EACH (const Table, table, plan->catalog->listed) {
        bool emptied = false;
        FOR_EACH (const Action, action, warehouse->actions) {
            const ManifestTarget *record = manifest_target(action->parsed, table);
            emptied |= record != NULL && record->keeps_set;
        }
        g_autoptr(Timeline) timeline = emptied ? loads_read(warehouse, table, error) : NULL;
        if (emptied && timeline == NULL)
            return false;
        bool wanted = false;
        for (guint i = 0; emptied && i < timeline->loads->len; i++)
            wanted |= is_wanted(plan->request, timeline->loads->pdata[i]);
        if (wanted)
            plan_add_target(plan, table, g_steal_pointer(&timeline));
    }
    return true;
}

/* Several tables go cycle by cycle, as they were loaded. */
static int earlier_cycle_first(gconstpointer left, gconstpointer right)
{
    const char *cycles[] = {((const Refill *)left)->load->cycle,
                            ((const Refill *)right)->load->cycle};
    Moment numbers[2] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(cycles); i++)
        moment_parse_number(cycles[i], &numbers[i]);
    return moment_compare(numbers[0], numbers[1]);
}

static bool choose_refills(const Plan *plan, GArray *refills, GError **error)
{
    const Request *request = plan->request;
    if (request->run == NULL && request->cycle == NULL) {
        const Refill refill = {plan->targets->pdata[0],
                               choose_load(plan->targets->pdata[0], request->load, error)};
        g_array_append_val(refills, refill);
        return refill.load != NULL;
    }
    FOR_EACH (const Target, target, plan->targets) {
        for (guint i = target->timeline->loads->len; i-- > 0;) {
            const Refill refill = {target, target->timeline->loads->pdata[i]};
            if (is_wanted(request, refill.load))
                g_array_append_val(refills, refill);
        }
    }
    if (request->run != NULL)
        g_array_sort(refills, earlier_cycle_first);
    return refills->len > 0 ||
           error_set(error, ERROR_USAGE,
                     _("That run or cycle has no incomplete load. Empty its loads first, with "
                       "rollback --run --keep-set."));
}

bool repeat_build(Warehouse *warehouse, Plan *plan, GError **error)
{
    const Request *request = plan->request;
    const bool of_run = request->run != NULL || request->cycle != NULL;
    /* Only the journal knows which loads are incomplete. */
    if (warehouse->journal_error != NULL)
        return error_set(error, ERROR_FAILED, "%s", warehouse->journal_error->message);
    if (of_run && request->load != NULL)
        return error_set(error, ERROR_USAGE, _("Give either --load, or --run and --cycle."));
    if (!(of_run && request->tables == NULL ? add_emptied_tables
                                            : planner_add_named_targets)(warehouse, plan, error))
        return false;
    if (!of_run && plan->targets->len > 1)
        return error_set(error, ERROR_USAGE, _("repeat takes one table."));
    FOR_EACH (const Target, target, plan->targets) {
        const Rule *rule = target->table->layout->rule;
        if (rule == NULL || rule->reload == NULL)
            return error_set(error, ERROR_USAGE, _("The rule of %s sets no reload command."),
                             target->table->label);
    }
    g_autoptr(GArray) refills = g_array_new(FALSE, FALSE, sizeof(Refill));
    if (!choose_refills(plan, refills, error))
        return false;
    for (guint i = 0; i < refills->len; i++) {
        const Refill *refill = &g_array_index(refills, Refill, i);
        if (refill->load->stamped)
            return error_set(error, ERROR_USAGE,
                             _("The load %s still has rows, which a reload would double. Empty it "
                               "first, with backout --keep-set."),
                             refill->load->id);
        describe(plan, refill->target, refill->load);
        guard_emptiness(plan, refill->target->table, refill->load);
    }
    plan_add_note(plan, "loadrewind runs %s. The script below only records it.",
                  refills->len > 1 ? "those commands in turn" : "that command");
    FOR_EACH (const Target, target, plan->targets) {
        if (!exclude_other_repeats(warehouse, plan, target->table, error))
            return false;
    }
    return true;
}
