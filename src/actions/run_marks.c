#include "actions/run_marks.h"

#include "actions/runlog.h"
#include "base/i18n.h"
#include "base/text.h"
#include "plan/executor.h"
#include "plan/work.h"
#include "script/guard.h"
#include "shapes/changes.h"
#include "sql/quote.h"

typedef struct {
    const Dialect *dialect;
    const RunsSetting *setting;
    const Table *table;
} Log;

/* On alias t: the column is one of these texts, as the reader compares them. NULL is none. */
static char *is_among(const Log *log, const char *name, const GPtrArray *texts)
{
    g_autofree char *shown = sql_shown(log->dialect, "t", table_column(log->table, name));
    g_autofree char *value = g_strdup_printf("LOWER(LTRIM(RTRIM(COALESCE(%s, ''))))", shown);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) literals = text_list_new();
    FOR_EACH (char, text, texts) {
        g_autofree char *trimmed = g_strstrip(g_strdup(text));
        g_autofree char *literal = sql_text(log->dialect, trimmed);
        if (g_hash_table_add(seen, text))
            text_list_add(literals, "LOWER(%s)", literal);
    }
    return literals->len > 0 ? sql_one_of(log->dialect, value, literals) : g_strdup("1 = 0");
}

static char *has_status(const Log *log, GStrv values)
{
    static const char *const flags[] = {"1", "true", "0", "false"};
    g_autoptr(GPtrArray) texts = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++) {
        if (runs_status_in(flags[i], values))
            g_ptr_array_add(texts, (gpointer)flags[i]);
    }
    for (; values != NULL && *values != NULL; values++)
        g_ptr_array_add(texts, *values);
    return log->setting->status != NULL ? is_among(log, log->setting->status, texts)
                                        : g_strdup("1 = 0");
}

/* On alias t; NULL where the log cannot show that. It takes in every row that the reader would. */
static char *is_running(const Log *log)
{
    const RunsSetting *setting = log->setting;
    if (setting->running != NULL)
        return has_status(log, setting->running);
    g_autofree char *says_so = has_status(log, runlog_running_words());
    if (setting->finished == NULL)
        return setting->status != NULL ? g_steal_pointer(&says_so) : NULL;
    g_autofree char *shown =
        sql_shown(log->dialect, "t", table_column(log->table, setting->finished));
    g_autofree char *succeeded = has_status(log, setting->succeeded);
    /* A finish that is no time of this century, nor a count since 1970, stands in for none. */
    return g_strdup_printf("(COALESCE(%s, '') NOT LIKE '20%%'\n    AND (COALESCE(%s, '') NOT LIKE "
                           "'1%%' OR %s LIKE '%%-%%')\n    OR %s)\n    AND NOT (%s)",
                           shown, shown, shown, says_so, succeeded);
}

static bool is_for_plan(const Plan *plan, const Run *run)
{
    FOR_EACH (const Target, target, plan->targets) {
        if (target->table == run->table)
            return true;
    }
    return run->target == NULL;
}

/* On alias t: the rows that are about one of the plan's tables, or about all tables. */
static char *is_about_plan(const Log *log, const Plan *plan)
{
    if (log->setting->target == NULL)
        return g_strdup("1 = 1");
    g_autoptr(GPtrArray) names = text_list_new();
    text_list_add(names, "%s", "");
    FOR_EACH (const Target, target, plan->targets) {
        const Table *table = target->table;
        text_list_add(names, "%s", table->label);
        text_list_add(names, "[%s].[%s]", table->schema, table->name);
        text_list_add(names, "%s", table->name);
    }
    FOR_EACH (const Run, run, plan->catalog->runs) {
        if (run->target != NULL && is_for_plan(plan, run))
            text_list_add(names, "%s", run->target);
    }
    return is_among(log, log->setting->target, names);
}

/* The plan is blocked for each running one that it knows of, unless that is accepted. */
static void guard_running(const Log *log, Plan *plan, const char *ours)
{
    g_autofree char *running = is_running(log);
    if (running == NULL)
        return;
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    FOR_EACH (const Run, run, plan->catalog->runs) {
        if (is_for_plan(plan, run) && (run->status == STATUS_RUNNING ||
                                       (log->setting->running == NULL && !run->has_finished &&
                                        run->status != STATUS_SUCCEEDED)))
            g_ptr_array_add(known, run->id);
    }
    g_autofree char *is_known = is_among(log, log->setting->id, known);
    g_autofree char *where =
        g_strdup_printf("%s\n    AND %s\n    AND NOT (%s)", ours, running, is_known);
    guard_add(plan, GUARD_BEFORE,
              &(Guard){.why = REFUSAL_RUNNING,
                       "a run has started",
                       log->table->label,
                       "runs that have started since",
                       log->table->sql,
                       where});
}

static bool guard_count(Warehouse *warehouse, const Log *log, Plan *plan, const char *where,
                        bool of_failures, GError **error)
{
    gint64 rows = 0;
    if (!warehouse_count(warehouse, log->table->sql, where, &rows, error))
        return false;
    guard_add(plan, GUARD_BEFORE,
              &(Guard){.stops_if = of_failures ? "a run has failed since" : "a run has been logged",
                       log->table->label,
                       of_failures ? "runs that did not succeed" : "runs",
                       log->table->sql,
                       where,
                       rows,
                       .at_most = true});
    return true;
}

bool run_marks_guard(Warehouse *warehouse, Plan *plan, GError **error)
{
    const Catalog *catalog = plan->catalog;
    const Request *request = plan->request;
    const Log log = {warehouse->dialect, warehouse->options.profile->runs, catalog->run_log};
    if (log.setting == NULL || plan->targets->len == 0 || request->kind == ACTION_PROMOTE)
        return true;
    if (catalog->runs_doubt != NULL) {
        checks_add_caused(plan->checks, catalog->runs_doubt, CHECK_BLOCKER, "running-load",
                          N_("A running load would go unnoticed, as the setting runs at %s does "
                             "not fit: %s."),
                          log.setting->origin, catalog->runs_doubt->english);
        return true;
    }
    g_autofree char *ours = is_about_plan(&log, plan);
    guard_running(&log, plan, ours);
    if (request->to_run != NULL && request->tables == NULL)
        return guard_count(warehouse, &log, plan, "1 = 1", false, error);
    if (request->kind != ACTION_ROLLBACK || log.setting->status == NULL)
        return true;
    g_autofree char *succeeded = has_status(&log, log.setting->succeeded);
    g_autofree char *failed = g_strdup_printf("%s\n    AND NOT (%s)", ours, succeeded);
    return guard_count(warehouse, &log, plan, failed, true, error);
}

/* On alias t: the rows of these runs. */
static char *is_row_of(const Log *log, const GPtrArray *runs)
{
    const RunsSetting *setting = log->setting;
    g_autoptr(GHashTable) done = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) terms = text_list_new();
    FOR_EACH (const Run, first, runs) {
        const char *name = first->target != NULL ? first->target : "";
        if (!g_hash_table_add(done, (gpointer)name))
            continue;
        g_autoptr(GPtrArray) ids = text_list_new();
        const Column *id = table_column(log->table, setting->id);
        FOR_EACH (const Run, run, runs) {
            if (g_strcmp0(run->target, first->target) == 0)
                g_ptr_array_add(ids, sql_value(log->dialect, id, run->id));
        }
        g_autofree char *column = sql_column("t", id);
        g_autofree char *of_runs = sql_one_of(log->dialect, column, ids);
        g_autoptr(GPtrArray) names = g_ptr_array_new();
        g_ptr_array_add(names, (gpointer)name);
        g_autofree char *of_table =
            setting->target != NULL ? is_among(log, setting->target, names) : NULL;
        g_ptr_array_add(terms, g_strjoin(" AND ", of_runs, of_table, NULL));
    }
    g_autofree char *any = text_join(terms, "\n    OR ");
    return g_strdup_printf(terms->len > 1 ? "(%s)" : "%s", any);
}

static bool can_mark(const Log *log, Plan *plan)
{
    const char *value = log->setting->rolled_back;
    const Column *status = table_column(log->table, log->setting->status);
    const bool is_flag = runs_status_is(value, "1") || runs_status_is(value, "0");
    if (plan->catalog->run_view != NULL)
        checks_add(plan->checks, CHECK_FINAL, "loader-state",
                   N_("rolled_back at %s needs a table to write to, and %s is none."),
                   log->setting->origin, log->table->label);
    else if (status->generated || (status->type == TYPE_BOOLEAN && !is_flag) ||
             ((status->type == TYPE_INTEGER || status->type == TYPE_NUMBER) &&
              !sql_is_number(value)) ||
             (status->length > 0 && g_utf8_strlen(value, -1) > status->length))
        checks_add(plan->checks, CHECK_FINAL, "loader-state",
                   N_("rolled_back at %s is \"%s\", which %s in %s cannot hold."),
                   log->setting->origin, value, status->name, log->table->label);
    else
        return true;
    return false;
}

bool run_marks_add(Warehouse *warehouse, Plan *plan, const GPtrArray *runs, GError **error)
{
    const Log log = {warehouse->dialect, warehouse->options.profile->runs, plan->catalog->run_log};
    g_autoptr(GPtrArray) standing = g_ptr_array_new();
    FOR_EACH (Run, run, runs) {
        if (!run->undone)
            g_ptr_array_add(standing, run);
    }
    if (standing->len == 0 || log.setting->rolled_back == NULL || plan->targets->len == 0 ||
        plan->request->keep_set || !plan->work->executor->ours || !can_mark(&log, plan))
        return true;
    g_autofree char *where = is_row_of(&log, standing);
    Target first = *(const Target *)plan->targets->pdata[0];
    first.work = &(TargetWork){0};
    Change *change = changes_add(warehouse, plan, &first, log.table, ROLE_LOG, where, error);
    if (change == NULL)
        return false;
    /* It is no single table's: a load that one of them gets back leaves the mark. */
    change->owner = log.table;
    change_set(change, table_column(log.table, log.setting->status), log.setting->rolled_back);
    return true;
}

static bool keeps_part(const Target *target, const Run *run)
{
    FOR_EACH (const Load, load, target->timeline->loads) {
        if (load_is_live(load) && (load->run == run || load->rival == run) &&
            !g_ptr_array_find(target->removes, load, NULL))
            return true;
    }
    return false;
}

bool run_marks_of_targets(Warehouse *warehouse, Plan *plan, GError **error)
{
    const RunsSetting *setting = warehouse->options.profile->runs;
    g_autoptr(GPtrArray) runs = g_ptr_array_new();
    bool partly = false;
    FOR_EACH (const Target, target, plan->targets) {
        FOR_EACH (const Load, load, target->removes) {
            const Run *run = target->timeline->own_log ? load->run : NULL;
            partly |= run != NULL && run->target == NULL;
            if (run != NULL && run->target != NULL && !load->several_runs &&
                !g_ptr_array_find(runs, run, NULL) && !keeps_part(target, run))
                g_ptr_array_add(runs, (gpointer)run);
        }
    }
    if (partly && setting->rolled_back != NULL)
        plan_add_note(plan,
                      "%s keeps its statuses: only --run or --to-run without a table takes a whole "
                      "run back.",
                      plan->catalog->run_log->label);
    return run_marks_add(warehouse, plan, runs, error);
}
