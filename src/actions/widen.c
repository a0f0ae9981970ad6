#include "actions/widen.h"

#include "base/text.h"
#include "catalog/layout.h"

static const Table *wanted_by(const Plan *plan, const Check *check)
{
    FOR_EACH (const Target, target, plan->targets) {
        if (target->table->label == check->wants)
            return NULL;
    }
    FOR_EACH (const Table, table, plan->catalog->listed) {
        if (check_blocks(check) && table->label == check->wants && layout_has_loads(table->layout))
            return table;
    }
    return NULL;
}

bool widen_is_possible(const Plan *plan)
{
    FOR_EACH (const Check, check, plan->checks) {
        if (plan->request->tables != NULL && wanted_by(plan, check) != NULL)
            return true;
    }
    return false;
}

/* The logged run before that of a load, unless the plan keeps a part of the latter. */
static const Run *run_before(const Target *target, const Load *load)
{
    const Run *before = NULL;
    if (!target->timeline->own_log || load->run == NULL || load->several_runs ||
        (target->keeps != NULL && target->keeps->run == load->run))
        return NULL;
    FOR_EACH (const Run, run, target->timeline->catalog->runs) {
        if (g_str_equal(run->id, load->run->id))
            break;
        before = run->undone ? before : run;
    }
    return before;
}

/* The kept load may be days older, and a load's id means nothing to a table of another kind. */
static void restate(const Target *target, Request *request)
{
    const Load *first = target->timeline != NULL ? loads_oldest(target->removes) : NULL;
    const Run *before = first != NULL ? run_before(target, first) : NULL;
    const bool by_time = first != NULL && first->time != NULL && !target->timeline->numbered &&
                         first->starts->len > 0;
    if (target->returns->len > 0 || (before == NULL && !by_time))
        return;
    char **const targets[] = {&request->to, &request->before, &request->since};
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++)
        text_take(targets[i], NULL);
    request->last = 0;
    if (before != NULL)
        request->to_run = g_strdup(before->id);
    else
        request->since = g_strdup(first->starts->pdata[0]);
}

Request *widen_request(const Plan *plan)
{
    Request *request = request_copy(plan->request);
    FOR_EACH (const Check, check, plan->checks) {
        const Table *table = wanted_by(plan, check);
        if (table != NULL)
            request_add_table(request, table->sql);
    }
    if (request->kind == ACTION_ROLLBACK && request->run == NULL && request->to_run == NULL &&
        plan->targets->len == 1 && !request->procedures)
        restate(plan->targets->pdata[0], request);
    return request;
}
