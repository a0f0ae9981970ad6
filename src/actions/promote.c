/* The plan that gives pending rows their batch number. */
#include "actions/planner.h"
#include "base/i18n.h"
#include "base/text.h"
#include "sql/quote.h"

char *promote_next_value(const Plan *plan, const Target *target, GError **error)
{
    const Layout *layout = target->table->layout;
    if (layout->rule->promote_to != NULL)
        return g_strdup(layout->rule->promote_to);
    /* The tables of one job share its number, and a removed load's is not given out again. */
    gint64 greatest = 0;
    int width = 0;
    for (guint i = 0; i < plan->targets->len; i++) {
        const Target *other = plan->targets->pdata[i];
        const Layout *its = other->table->layout;
        for (guint j = 0; its->pending != NULL && its->rule->promote_to == NULL &&
                          j < other->timeline->loads->len;
             j++) {
            const Load *load = other->timeline->loads->pdata[j];
            Moment number;
            if (load->status == STATUS_PENDING)
                continue;
            if (!moment_parse_number(load->id, &number) || number.seconds >= G_MAXINT64 - 2) {
                error_set(error, ERROR_USAGE,
                          _("The loads of %s are not numbered. Set promote_to in its rule."),
                          other->table->label);
                return NULL;
            }
            greatest = MAX(greatest, number.seconds);
            width = *load->id == '0' ? (int)strlen(load->id) : width;
        }
    }
    Moment marker;
    const bool taken =
        moment_parse_number(layout->pending, &marker) && marker.seconds == greatest + 1;
    return g_strdup_printf("%0*" G_GINT64_FORMAT, width, greatest + 1 + taken);
}

static bool promote_target(Warehouse *warehouse, Plan *plan, Target *target, GError **error)
{
    const Layout *layout = target->table->layout;
    g_autofree char *value = promote_next_value(plan, target, error);
    g_autofree char *where =
        sql_equals(warehouse->dialect, "t", layout->load, layout_value(layout->pending));
    Change *change = value != NULL ? plan_add_change(warehouse, plan, target, target->table,
                                                     ROLE_ROWS, where, error)
                                   : NULL;
    if (change == NULL)
        return false;
    change_set(change, layout->load, value);
    g_autofree char *count = text_count(change->rows);
    plan_add_note(plan, "%s: promote %s pending rows to %s.", target->table->label, count, value);
    Moment number;
    if (target->keeps == NULL || !moment_parse_number(value, &number) ||
        moment_compare(number, target->keeps->order) > 0)
        text_take(&target->newest_after, g_strdup(value));
    return true;
}

bool promote_build(Warehouse *warehouse, Plan *plan, gconstpointer data G_GNUC_UNUSED,
                   GError **error)
{
    if (!plan_add_named_targets(warehouse, plan, error))
        return false;
    for (guint i = 0; i < plan->targets->len; i++) {
        Target *target = plan->targets->pdata[i];
        if (timeline_pending(target->timeline) != NULL &&
            !promote_target(warehouse, plan, target, error))
            return false;
    }
    return true;
}
