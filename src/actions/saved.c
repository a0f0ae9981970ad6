#include "actions/saved.h"

#include "actions/planner.h"
#include "actions/safety.h"
#include "base/i18n.h"
#include "base/text.h"
#include "journal/journal.h"
#include "plan/work.h"
#include "script/outline.h"

bool saved_check_hash(const Seal *seal, const char *typed, GError **error)
{
    g_autofree char *hash = g_strstrip(g_ascii_strdown(typed, -1));
    if (strlen(hash) != strlen(seal->sha256) || strspn(hash, "0123456789abcdef") != strlen(hash))
        return error_set(
            error, ERROR_USAGE,
            _("--sha256 takes all 64 hexadecimal digits of the hash, and nothing else."));
    return g_str_equal(hash, seal->sha256) ||
           error_set(error, ERROR_USAGE,
                     _("This is not the script that was approved: its SHA-256 is %s, not %s. "
                       "Nothing was changed."),
                     seal->sha256, hash);
}

static bool check_place(const Warehouse *warehouse, const Seal *seal, GError **error)
{
    if (!seal->is_whole)
        return error_set(error, ERROR_USAGE,
                         _("This script calls a procedure, or only records a reload, so apply "
                           "could not tell how it ended. Run its command with --execute."));
    if (!g_str_equal(seal->engine, warehouse->dialect->title) ||
        g_strcmp0(seal->database, warehouse->database) != 0)
        return error_set(error, ERROR_USAGE,
                         _("This script belongs to another database: it was planned on %s (%s), "
                           "and this is %s (%s). Nothing was changed."),
                         seal->database, seal->engine, warehouse->database,
                         warehouse->dialect->title);
    return true;
}

static bool check_not_run(const Warehouse *warehouse, const Seal *seal, GError **error)
{
    FOR_EACH (const Action, action, warehouse->actions) {
        if (g_str_equal(action->id, seal->action))
            return error_set(error, ERROR_STALE,
                             _("This script has run already, at %s UTC, as the action %.8s (%s). "
                               "Nothing was changed. Make a new plan."),
                             action->started, action->id, gettext(action->status));
    }
    return true;
}

/* A table that has gone since is left to the script's own guards. */
static void add_targets(Plan *plan, const json_t *names)
{
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *schema = "";
        const char *name = "";
        json_unpack(json_array_get(names, i), "[s,s]", &schema, &name);
        const Table *table = catalog_table(plan->catalog, schema, name);
        plan_add_target(plan, table != NULL ? table : catalog_add(plan->catalog, schema, name),
                        NULL);
    }
}

/* What ends a batch is for the engine's own client. */
static void add_batch(Plan *plan, const char *start, const char *end)
{
    g_autofree char *ending = sql_fill(plan->catalog->dialect, "batch_end", NULL);
    char *batch = g_strchomp(g_strndup(start, (gsize)(end - start)));
    if (g_str_has_suffix(batch, ending))
        batch[strlen(batch) - strlen(ending)] = '\0';
    g_ptr_array_add(plan->work->before, batch);
}

/* The last two batches are the transaction and its commit. */
static bool read_batches(Plan *plan, const Seal *seal, GError **error)
{
    g_autoptr(GArray) lines = outline_read(plan->script);
    GPtrArray *batches = plan->work->before;
    const char *start = NULL;
    for (guint i = 0; i < lines->len; i++) {
        const OutlineLine *line = &g_array_index(lines, OutlineLine, i);
        if (line->kind == OUTLINE_STEP)
            outline_read_step(line, plan);
        if (line->kind == OUTLINE_BATCH && start != NULL)
            add_batch(plan, start, line->start);
        start = line->kind == OUTLINE_BATCH ? line->start : start;
    }
    if (batches->len < 2 || start > plan->script + seal->body_length)
        return plan->idle || error_set(error, ERROR_USAGE, _("This script holds no transaction."));
    add_batch(plan, start, plan->script + seal->body_length);
    plan->work->commit = g_ptr_array_steal_index(batches, batches->len - 1);
    plan->work->transaction = g_ptr_array_steal_index(batches, batches->len - 1);
    return true;
}

Plan *saved_plan(Warehouse *warehouse, const Seal *seal, const char *user, GError **error)
{
    g_autoptr(Request) request = request_new(seal->kind);
    request->user = g_strdup(user);
    g_autoptr(Plan) plan =
        check_place(warehouse, seal, error) ? planner_begin(warehouse, request, error) : NULL;
    if (plan == NULL || !check_not_run(warehouse, seal, error))
        return NULL;
    text_take(&plan->id, g_strdup(seal->action));
    text_take(&plan->request->user, g_strdup(seal->user));
    text_take(&plan->planned_as, g_strdup(seal->login));
    plan->script = g_strdup(seal->script);
    plan->sha256 = g_strdup(seal->sha256);
    plan->undoes = g_strdup(seal->undoes);
    plan->undoable = seal->undoable;
    plan->idle = seal->idle;
    plan->is_saved = plan->is_whole = true;
    add_targets(plan, seal->tables);
    if (seal->blocker != NULL)
        checks_add(plan->checks, CHECK_FINAL, g_intern_string(seal->blocker),
                   N_("This script was saved from a plan that was blocked. Make a new plan."));
    return read_batches(plan, seal, error) && safety_check_login(warehouse, plan, error)
               ? g_steal_pointer(&plan)
               : NULL;
}
