#include "script/summary.h"

#include "base/checks.h"
#include "base/text.h"
#include "catalog/layout.h"
#include "journal/copies.h"
#include "plan/loader.h"
#include "plan/work.h"
#include "script/seal.h"
#include "script/way.h"
#include "sql/quote.h"

enum { MANY_ROWS = 10000 };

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
    GString *line = g_string_new(target->table->label);
    if (target->keeps != NULL)
        g_string_append_printf(line, ": keep the load %s.", target->keeps->id);
    else
        g_string_append(line, kind == ACTION_UNDO ? ":" : ": keep no load.");
    if (target->removes->len > 0 || kind != ACTION_UNDO)
        add_count(line, "Remove", target->removes->len, "load");
    if (target->returns->len > 0)
        add_count(line, "Bring back", target->returns->len, "load");
    if (target->deleted > 0 || kind != ACTION_UNDO)
        add_count(line, "Delete", target->deleted, noun);
    if (target->reopened > 0 ||
        (target->timeline->closes && kind == ACTION_ROLLBACK && target->work->backouts == NULL))
        add_count(line, "Reopen", target->reopened, noun);
    if (target->closed > 0)
        add_count(line, "Close", target->closed, noun);
    if (target->changed > 0)
        add_count(line, "Change", target->changed, noun);
    if (target->restored > 0)
        add_count(line, "Put back", target->restored, noun);
    g_ptr_array_add(lines, g_string_free(line, FALSE));
}

/* Lines: what the evidence means, and each assumption. NULL where a plan rests on none. */
static char *evidence_of(const Plan *plan, const Target *target)
{
    const ActionKind kind = plan->request->kind;
    if (target->evidence == NULL ||
        (target->assumes->len == 0 && kind != ACTION_ROLLBACK && kind != ACTION_BACKOUT))
        return NULL;
    GString *text = g_string_new(target->evidence);
    if (target->assumes->len > 0)
        g_string_append(text, ". This plan takes for granted:");
    else if (g_str_equal(target->evidence, "loader"))
        g_string_append(text, ", whose own metadata says that it only adds and closes rows.");
    else
        g_string_append(text, g_str_equal(target->evidence, "checkpoint")
                                  ? ", a record of what the table really held."
                                  : ".");
    FOR_EACH (const Phrase, assumption, target->assumes) {
        g_autofree char *printable = text_printable(assumption->english);
        g_string_append_printf(text, "\n- %s", printable);
    }
    return g_string_free(text, FALSE);
}

/* Tables with the same evidence share its lines. */
static void describe_evidence(GPtrArray *lines, const Plan *plan)
{
    g_autoptr(GPtrArray) order = text_list_new();
    g_autoptr(GHashTable) tables =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    FOR_EACH (const Target, target, plan->targets) {
        char *evidence = evidence_of(plan, target);
        if (evidence == NULL)
            continue;
        g_ptr_array_add(order, evidence);
        if (!g_hash_table_contains(tables, evidence))
            g_hash_table_insert(tables, evidence, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(tables, evidence), (gpointer)target->table->label);
    }
    FOR_EACH (const char, evidence, order) {
        const GPtrArray *labels = g_hash_table_lookup(tables, evidence);
        if (labels == NULL)
            continue;
        g_autofree char *list = labels->len < plan->targets->len ? text_join(labels, ", ") : NULL;
        g_auto(GStrv) sentences = g_strsplit(evidence, "\n", -1);
        text_list_add(lines, "Evidence%s%s: %s", list != NULL ? " for " : "",
                      list != NULL ? list : "", sentences[0]);
        for (GStrv sentence = sentences + 1; *sentence != NULL; sentence++)
            g_ptr_array_add(lines, g_strdup(*sentence));
        g_hash_table_remove(tables, evidence);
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

/* Returns how many of them, at the start, are each about one table. */
static guint complete_notes(Plan *plan)
{
    GPtrArray *lines = text_list_new();
    FOR_EACH (const Target, target, plan->targets)
        describe_target(lines, plan, target);
    const guint tables = lines->len;
    describe_evidence(lines, plan);
    g_ptr_array_extend_and_steal(lines, plan->notes);
    plan->notes = lines;
    if (plan->idle || plan->work->changes->len > 0 || !plan->work->executor->ours)
        g_ptr_array_add(lines, describe_undo(plan));
    FOR_EACH (const Target, target, plan->targets)
        describe_dependents(lines, target);
    return tables;
}

static const char *level_of(const Check *check)
{
    if (check->accepted)
        return "Accepted";
    return check_blocks(check) ? "BLOCKED" : "Warning";
}

static void describe_bookkeeping(GString *summary, const Plan *plan)
{
    g_autoptr(GPtrArray) books = g_ptr_array_new();
    for (const Loader *const *loader = plan->work->loaders; *loader != NULL; loader++) {
        if ((*loader)->audit != NULL && plan->work->executor->ours && !plan->idle)
            (*loader)->audit->name_books(plan, books);
    }
    g_autofree char *labels = text_join(books, " and ");
    if (books->len > 0)
        sql_comment(summary, "It also writes audit rows to %s.", labels);
    g_autofree char *stops = text_join(plan->work->stops, "; ");
    if (!plan->idle)
        sql_comment(summary, "It stops, and changes nothing, if: %s.", stops);
}

char *summary_write(const Warehouse *warehouse, Plan *plan)
{
    GString *summary = g_string_new(NULL);
    const Branch *branch = warehouse->options.branch;
    const bool is_handed_on = plan_is_blocked(plan) && plan_script_blocker(plan) == NULL;
    sql_comment_line(summary, SEAL_FIRST_WORD "%s on %s%s%s" SEAL_PLANNED_BY "%s%s.",
                     action_kind_name(plan->request->kind),
                     warehouse->options.profile->address->label, branch != NULL ? ", branch " : "",
                     branch != NULL ? branch->name : "", plan->request->user,
                     is_handed_on ? " for another login to run" : "");
    const guint tables = complete_notes(plan);
    FOR_EACH (const char, note, plan->notes)
        (note_at < tables ? sql_comment_line : sql_comment)(summary, "%s", note);
    /* What the planner's login lacks says nothing about the script. */
    FOR_EACH (const Check, check, plan->checks) {
        if (!plan_hands_on(plan, check))
            sql_comment(summary, "%s (%s): %s", level_of(check), check->name, check->message);
    }
    if (plan->request->reason != NULL)
        sql_comment(summary, "Reason: %s", plan->request->reason);
    describe_bookkeeping(summary, plan);
    return g_string_free(summary, FALSE);
}
