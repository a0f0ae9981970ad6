#include "cli/report.h"

#include "catalog/layout.h"
#include "script/review.h"

json_t *report_string(const char *text)
{
    if (text == NULL)
        return json_null();
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

void report_text(json_t *object, const char *key, const char *text)
{
    json_object_set_new(object, key, report_string(text));
}

void report_flag(json_t *object, const char *key, bool flag)
{
    json_object_set_new(object, key, json_boolean(flag));
}

void report_count(json_t *object, const char *key, gint64 count)
{
    json_object_set_new(object, key, count >= 0 ? json_integer(count) : json_null());
}

json_t *report_array(json_t *object, const char *key)
{
    json_t *array = json_array();
    json_object_set_new(object, key, array);
    return array;
}

json_t *report_item(json_t *array)
{
    json_t *item = json_object();
    json_array_append_new(array, item);
    return item;
}

void report_words(json_t *object, const char *key, char *const *words)
{
    json_t *array = report_array(object, key);
    for (; words != NULL && *words != NULL; words++)
        json_array_append_new(array, report_string(*words));
}

void report_checks(json_t *object, const GPtrArray *checks)
{
    json_t *array = report_array(object, "checks");
    FOR_EACH (const Check, check, checks) {
        json_t *item = report_item(array);
        report_text(item, "name", check->name);
        report_text(item, "level", check_level_name(check));
        report_text(item, "message", check->message);
        report_text(item, "table", check->table);
        report_flag(item, "accepted", check->accepted);
        report_flag(item, "acceptable", check->level == CHECK_BLOCKER);
    }
}

void report_table(json_t *object, const Table *table)
{
    const Layout *layout = table->layout;
    report_text(object, "name", table->label);
    report_text(object, "layout", layout != NULL ? layout_name(layout) : NULL);
    report_text(object, "shape", layout != NULL ? layout_shape_name(layout) : NULL);
    report_text(object, "evidence", layout_evidence(layout));
}

void report_shape(json_t *object, const Timeline *timeline)
{
    if (timeline->by_checkpoints)
        report_text(object, "shape", layout_shape_name(&(Layout){.shape = SHAPE_CHECKPOINTED}));
}

void report_assumes(json_t *object, const GPtrArray *assumes)
{
    json_t *array = report_array(object, "assumes");
    FOR_EACH (const Phrase, assumption, assumes)
        json_array_append_new(array, report_string(assumption->english));
}

static void report_load_ids(json_t *object, const char *key, const GPtrArray *loads)
{
    json_t *array = report_array(object, key);
    for (guint i = 0; i < loads->len; i++)
        json_array_append_new(array, report_string(((const Load *)loads->pdata[i])->id));
}

static void report_dependents(json_t *object, const GPtrArray *dependents)
{
    json_t *array = report_array(object, "dependents");
    FOR_EACH (const Dependent, dependent, dependents) {
        json_t *item = report_item(array);
        report_text(item, "name", dependent->name);
        report_text(item, "kind", dependent->kind);
        report_count(item, "depth", dependent->depth);
        report_flag(item, "rebuild", dependent->rebuild);
    }
}

static void report_target(json_t *object, const Target *target)
{
    report_table(object, target->table);
    if (target->timeline != NULL)
        report_shape(object, target->timeline);
    report_text(object, "evidence", target->evidence);
    report_assumes(object, target->assumes);
    report_text(object, "keeps", target->keeps != NULL ? target->keeps->id : NULL);
    report_count(object, "delete", target->deleted);
    report_count(object, "reopen", target->reopened);
    report_count(object, "close", target->closed);
    report_count(object, "restore", target->restored);
    report_count(object, "change", target->changed);
    report_load_ids(object, "removes", target->removes);
    report_load_ids(object, "returns", target->returns);
    report_dependents(object, target->dependents);
}

void report_plan(json_t *object, const Plan *plan)
{
    report_text(object, "kind", action_kind_name(plan->request->kind));
    report_flag(object, "executed", false);
    report_text(object, "action", NULL);
    report_flag(object, "blocked", plan_is_blocked(plan));
    report_flag(object, "idle", plan->idle);
    report_flag(object, "undoable", plan->undoable);
    report_count(object, "copy_bytes", plan->is_saved ? -1 : plan->copy_bytes);
    if (plan->request->kind == ACTION_PURGE && !plan->is_saved)
        report_count(object, "freed_bytes", plan->freed_bytes);
    report_text(object, "undoes", plan->undoes);
    if (plan->request->kind == ACTION_CHECKPOINT && !plan->is_saved)
        report_text(object, "label", plan->request->label);
    json_t *tables = report_array(object, "tables");
    FOR_EACH (const Target, target, plan->targets) {
        if (plan->is_saved)
            report_text(report_item(tables), "name", target->table->label);
        else
            report_target(report_item(tables), target);
    }
    report_checks(object, plan->checks);
    report_text(object, "script", plan->script);
    g_autofree char *review = review_text(plan);
    report_text(object, "review", review);
    report_text(object, "sha256", plan->sha256);
}
