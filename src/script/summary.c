#include "script/summary.h"

#include "base/checks.h"
#include "base/text.h"
#include "catalog/layout.h"
#include "journal/copies.h"
#include "plan/executor.h"
#include "plan/work.h"
#include "script/way.h"
#include "sql/quote.h"

enum { LONGEST_CONDITION = 400, MANY_ROWS = 10000 };

bool summary_measure_rows(Warehouse *warehouse, const char *source, const GPtrArray *measured,
                          gint64 rows, gint64 *bytes, GError **error)
{
    g_autoptr(GPtrArray) sizes = text_list_new();
    for (guint i = 0; i < measured->len; i++) {
        g_autofree char *column = sql_column("t", measured->pdata[i]);
        g_ptr_array_add(sizes, sql_fill(warehouse->dialect, "bytes", "value", column, NULL));
    }
    g_autofree char *columns = sql_list(sizes);
    g_autoptr(Rows) sample =
        warehouse_ask(warehouse, error, "first_rows", "columns", columns, "source", source, "where",
                      "1 = 1", "limit", "100", NULL);
    gint64 total = 0;
    for (guint row = 0; sample != NULL && row < sample->count; row++) {
        for (guint column = 0; column < sample->columns; column++)
            total += rows_number(sample, row, column) + 1;
    }
    *bytes += sample != NULL && sample->count > 0 ? total / sample->count * rows : 0;
    return sample != NULL;
}

static bool measure(Warehouse *warehouse, const Change *change, gint64 *bytes, GError **error)
{
    g_autofree char *copy = copies_of(change, warehouse->dialect);
    const bool is_there = change->replay && change->source == NULL;
    return summary_measure_rows(warehouse, is_there ? copy : change->table->sql, change->columns,
                                change->rows * (1 + change->rewrites), bytes, error);
}

char *summary_size(gint64 bytes)
{
    static const char *const units[] = {"bytes", "kB", "MB", "GB", "TB"};
    size_t unit = 0;
    for (; bytes >= 10000 && unit + 1 < G_N_ELEMENTS(units); unit++)
        bytes /= 1000;
    return g_strdup_printf("%" G_GINT64_FORMAT " %s", bytes, units[unit]);
}

bool summary_measure_copies(Warehouse *warehouse, Plan *plan, GError **error)
{
    gint64 logged = 0;
    FOR_EACH (const Change, change, plan->work->changes) {
        const bool is_copied = plan->work->keeps_copies &&
                               (!change->replay || change->source != NULL) && change->rows > 0;
        const bool is_logged =
            change->rows >= MANY_ROWS && strstr(way_verbs(change), "TRUNCATE") == NULL;
        gint64 bytes = 0;
        if ((is_copied || is_logged) && !measure(warehouse, change, &bytes, error) &&
            !warehouse_goes_on(warehouse, error))
            return false;
        plan->copy_bytes += is_copied ? bytes : 0;
        logged += change->rows >= MANY_ROWS ? bytes * (is_copied + is_logged) : 0;
    }
    g_autofree char *size = summary_size(logged);
    if (logged > 0 && sql_has(warehouse->dialect, "log_advice")) {
        g_autofree char *advice = sql_fill(warehouse->dialect, "log_advice", "size", size, NULL);
        plan_add_note(plan, "%s", advice);
    }
    return true;
}

static void add_count(GString *line, const char *verb, gint64 count, const char *noun)
{
    g_autofree char *number = text_count(count);
    g_string_append_printf(line, " %s %s %s%s.", verb, number, noun, count == 1 ? "" : "s");
}

static void describe_target(GPtrArray *lines, const Plan *plan, const Target *target)
{
    const ActionKind kind = plan->request->kind;
    if (target->timeline == NULL || (kind != ACTION_ROLLBACK && kind != ACTION_RESET &&
                                     kind != ACTION_UNDO && kind != ACTION_BACKOUT))
        return;
    const char *noun = target->timeline->noun;
    GString *loads = g_string_new(target->table->label);
    if (target->keeps != NULL)
        g_string_append_printf(loads, ": keep the load %s.", target->keeps->id);
    else
        g_string_append(loads, kind == ACTION_UNDO ? ":" : ": keep no load.");
    if (target->removes->len > 0 || kind != ACTION_UNDO)
        add_count(loads, "Remove", target->removes->len, "load");
    if (target->returns->len > 0)
        add_count(loads, "Bring back", target->returns->len, "load");
    g_ptr_array_add(lines, g_string_free(loads, FALSE));
    g_autoptr(GString) rows = g_string_new(NULL);
    if (target->deleted > 0 || kind != ACTION_UNDO)
        add_count(rows, "Delete", target->deleted, noun);
    if (target->reopened > 0 ||
        (target->timeline->closes && kind == ACTION_ROLLBACK && target->work->backouts == NULL))
        add_count(rows, "Reopen", target->reopened, noun);
    if (target->closed > 0)
        add_count(rows, "Close", target->closed, noun);
    if (target->changed > 0)
        add_count(rows, "Change", target->changed, noun);
    if (target->restored > 0)
        add_count(rows, "Put back", target->restored, noun);
    if (rows->len > 0)
        g_ptr_array_add(lines, g_strdup(rows->str + 1));
    if (target->assumes->len > 0)
        text_list_add(lines, "Evidence: %s. This plan takes for granted:", target->evidence);
    FOR_EACH (const Phrase, assumption, target->assumes)
        text_list_add(lines, "- %s", assumption->english);
}

/* The heart of the script, which lies some way down in it. */
static void describe_conditions(GString *script, const Plan *plan)
{
    for (guint i = 0;
         plan->targets->len == 1 && plan->work->executor->ours && i < plan->work->changes->len;
         i++) {
        const Change *change = plan->work->changes->pdata[i];
        if (change->role != ROLE_ROWS || change->replay || change->rows <= 0 ||
            strlen(change->where) > LONGEST_CONDITION || g_str_equal(change->where, "1 = 1"))
            continue;
        g_autofree char *text =
            g_strdup_printf("%s where\n    %s", way_title(change), change->where);
        sql_comment_lines(script, text);
    }
}

static void describe_dependents(GPtrArray *lines, const Target *target)
{
    g_autoptr(GPtrArray) names = text_list_new();
    FOR_EACH (const Dependent, dependent, target->dependents)
        text_list_add(names, "%s (%s%s)", dependent->name, dependent->kind,
                      dependent->rebuild ? ", rebuild it afterwards" : "");
    g_autofree char *list = text_join(names, ", ");
    if (names->len > 0)
        text_list_add(lines, "Depending on %s: %s.", target->table->label, list);
}

static char *describe_undo(const Plan *plan)
{
    if (plan->idle)
        return g_strdup("There is nothing to do.");
    if (!plan->work->keeps_copies)
        return g_strdup("There is NO UNDO for this.");
    if (!plan->undoable)
        return g_strdup("The rows are copied, but an UNDO IS NOT ASSURED: see below.");
    g_autofree char *size = summary_size(plan->copy_bytes);
    return plan->copy_bytes == 0 ? g_strdup("Can be undone.")
                                 : g_strdup_printf("Can be undone: the copy takes about %s.", size);
}

void summary_append(GString *script, const Warehouse *warehouse, Plan *plan)
{
    GPtrArray *lines = text_list_new();
    for (guint i = 0; i < plan->targets->len; i++)
        describe_target(lines, plan, plan->targets->pdata[i]);
    g_ptr_array_extend_and_steal(lines, plan->notes);
    plan->notes = lines;
    if (plan->idle || plan->work->changes->len > 0 || !plan->work->executor->ours)
        g_ptr_array_add(lines, describe_undo(plan));
    for (guint i = 0; i < plan->targets->len; i++)
        describe_dependents(lines, plan->targets->pdata[i]);
    for (guint i = 0; i < lines->len; i++)
        sql_comment(script, "%s", (const char *)lines->pdata[i]);
    FOR_EACH (const Check, check, plan->checks) {
        const char *level = check->accepted       ? "Accepted"
                            : check_blocks(check) ? "BLOCKED"
                                                  : "Warning";
        sql_comment(script, "%s (%s): %s", level, check->name, check->message);
    }
    describe_conditions(script, plan);
    const Branch *branch = warehouse->options.branch;
    g_string_append(script, "--\n");
    sql_comment(script, "loadrewind %s on %s%s%s, by %s.", action_kind_name(plan->request->kind),
                warehouse->options.profile->address->label, branch != NULL ? ", branch " : "",
                branch != NULL ? branch->name : "", plan->request->user);
    if (plan->request->reason != NULL)
        sql_comment(script, "Reason: %s", plan->request->reason);
}
