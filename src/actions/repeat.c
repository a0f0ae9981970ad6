#include "actions/repeat.h"

#include "actions/planner.h"
#include "base/i18n.h"
#include "catalog/layout.h"
#include "journal/journal.h"
#include "journal/manifest.h"
#include "plan/boundary.h"
#include "plan/work.h"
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
                                    {"LOADREWIND_RUN", load->run_id},
                                    {"LOADREWIND_CYCLE", load->cycle}};
    GStrv environment = g_environ_unsetenv(g_get_environ(), "LOADREWIND_PASSWORD");
    g_autoptr(GString) variables = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(gains); i++) {
        const char *value = gains[i][1] != NULL ? gains[i][1] : "";
        environment = g_environ_setenv(environment, gains[i][0], value, TRUE);
        g_string_append_printf(variables, " %s=%s", gains[i][0], value);
    }
    plan->work->environment = environment;
    plan->work->command = g_strdupv(target->table->layout->rule->reload);
    g_autofree char *command = g_strjoinv(" ", plan->work->command);

    plan_add_note(plan, "%s: refill the load %s by running: %s", target->table->label, load->id,
                  command);
    plan_add_note(plan, "Its environment gains:%s", variables->str);
    plan_add_note(plan, "loadrewind runs that command. The script below only records it.");
}

static void guard_emptiness(Plan *plan, const Table *table, const Load *load)
{
    g_autofree char *of_load =
        sql_equals(plan->catalog->dialect, "t", layout_stamp_column(table->layout), load->id);
    g_autofree char *when =
        g_strdup_printf("EXISTS (SELECT 1 FROM %s AS t\n    WHERE %s)", table->sql, of_load);
    work_add_guard(plan->work, REFUSAL_STALE, "Stop if the load has been refilled since.", when);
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
    g_autofree char *tables = sql_text(warehouse->dialect, names);
    g_autofree char *when =
        sql_fill(warehouse->dialect, "is_repeating", "tables", tables, "known", known->str, NULL);
    work_add_guard(plan->work, REFUSAL_STALE, "Stop if another repeat has started since.", when);
    return true;
}

bool repeat_build(Warehouse *warehouse, Plan *plan, GError **error)
{
    /* Only the journal knows which loads are incomplete. */
    if (warehouse->journal_error != NULL)
        return error_set(error, ERROR_FAILED, "%s", warehouse->journal_error->message);
    if (!planner_add_named_targets(warehouse, plan, error))
        return false;
    const Target *target = plan->targets->pdata[0];
    const Rule *rule = target->table->layout->rule;
    if (plan->targets->len > 1)
        return error_set(error, ERROR_USAGE, _("repeat takes one table."));
    if (rule == NULL || rule->reload == NULL)
        return error_set(error, ERROR_USAGE, _("The rule of %s sets no reload command."),
                         target->table->label);
    const Load *load = choose_load(target, plan->request->load, error);
    if (load == NULL)
        return false;
    if (load->stamped)
        return error_set(error, ERROR_USAGE,
                         _("The load %s still has rows, which a reload would double. Empty it "
                           "first, with backout --keep-set."),
                         load->id);
    describe(plan, target, load);
    guard_emptiness(plan, target->table, load);
    return exclude_other_repeats(warehouse, plan, target->table, error);
}
