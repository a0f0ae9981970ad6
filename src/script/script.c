#include "script/script.h"

#include "base/checks.h"
#include "base/i18n.h"
#include "base/text.h"
#include "journal/journal.h"
#include "journal/manifest.h"
#include "journal/states.h"
#include "plan/work.h"
#include "script/steps.h"
#include "script/summary.h"
#include "sql/quote.h"

static void append_audit(GString *sql, const Plan *plan, AuditEvent event, const char *reason)
{
    for (const Loader *const *loader = plan->work->loaders; *loader != NULL; loader++) {
        if ((*loader)->audit != NULL)
            (*loader)->audit->append(plan, event, reason, sql);
    }
}

static void refuse_if(GString *sql, const Dialect *dialect, Refusal why, const char *template,
                      const char *place, const char *value)
{
    g_autofree char *when = sql_fill(dialect, template, place, value, NULL);
    sql_refuse(sql, dialect, why, when);
}

/* A login without rights may hand the script to one that has them. Other blockers travel along. */
static bool blocks_script(const Plan *plan)
{
    FOR_EACH (const Check, check, plan->checks) {
        if (check_blocks(check) && !g_str_equal(check->name, "read-only") &&
            !(g_str_equal(check->name, "permission") && !plan->work->misses_rows))
            return true;
    }
    return false;
}

static void append_refusals(GString *sql, const Warehouse *warehouse, const Plan *plan)
{
    g_autofree char *database = sql_text(warehouse->dialect, warehouse->database);
    refuse_if(sql, warehouse->dialect, REFUSAL_DATABASE, "is_other_database", "database", database);
    if (blocks_script(plan)) {
        sql_comment(sql, "This plan is blocked: see the top.");
        sql_refuse(sql, warehouse->dialect, REFUSAL_BLOCKED, "1 = 1");
    }
}

static char *accepted_names(const Plan *plan)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    FOR_EACH (const Check, check, plan->checks) {
        if (check->accepted &&
            !g_ptr_array_find_with_equal_func(names, check->name, g_str_equal, NULL))
            g_ptr_array_add(names, (gpointer)check->name);
    }
    return names->len > 0 ? text_join(names, ",") : NULL;
}

static void append_action(GString *sql, const Plan *plan, const char *action)
{
    const Dialect *dialect = plan->catalog->dialect;
    g_autofree char *names = manifest_write_names(plan);
    g_autofree char *accepted_text = accepted_names(plan);
    g_autofree char *kind = sql_text(dialect, action_kind_name(plan->request->kind));
    g_autofree char *tables = sql_text(dialect, names);
    g_autofree char *user = sql_text(dialect, plan->request->user);
    g_autofree char *reason = sql_text(dialect, plan->request->reason);
    g_autofree char *accepted = sql_text(dialect, accepted_text);
    g_autofree char *undoes = sql_text(dialect, plan->undoes);
    sql_append(sql, dialect, "add_action", "action", action, "kind", kind, "tables", tables, "user",
               user, "reason", reason, "accepted", accepted, "undoes", undoes, NULL);
}

static char *wrap(const Dialect *dialect, const char *template, const char *heading, GString *body)
{
    g_autofree char *tag = sql_dollar_tag("$script", body->str);
    GString *batch = g_string_new(NULL);
    sql_comment(batch, "%s", heading);
    sql_append(batch, dialect, template, "tag", tag, "body", g_strchomp(body->str), NULL);
    return g_string_free(batch, FALSE);
}

static char *write_record(const Warehouse *warehouse, const Plan *plan, const char *action)
{
    const Dialect *dialect = warehouse->dialect;
    g_autofree char *version = g_strdup_printf("%d", JOURNAL_FORMAT);
    g_autoptr(GString) body = g_string_new(NULL);
    append_refusals(body, warehouse, plan);
    const bool starts_states = plan->work->recorded->len > 0 && !states_exist(plan->catalog);
    if (!journal_exists(plan->catalog) || starts_states) {
        g_autofree char *timeout = g_strdup_printf("%d", warehouse->options.lock_timeout_ms);
        sql_append(body, dialect, "create_journal", "timeout", timeout, NULL);
        sql_append(body, dialect, "add_format", "version", version, NULL);
    }
    if (starts_states)
        sql_append(body, dialect, "create_states", NULL);
    refuse_if(body, dialect, REFUSAL_STALE, "is_other_format", "version", version);
    refuse_if(body, dialect, REFUSAL_HAS_RUN, "has_run", "action", action);
    /* A command runs before the work does, and cannot be taken back. */
    if (plan->work->command != NULL)
        steps_append_guards(body, plan);
    sql_append(body, dialect, "hold_action", "action", action, NULL);
    append_action(body, plan, action);
    append_audit(body, plan, AUDIT_STARTED, NULL);
    return wrap(dialect, "record", "Record the action. This is committed on its own.", body);
}

static char *write_work(const Warehouse *warehouse, Plan *plan, const char *action)
{
    const Dialect *dialect = warehouse->dialect;
    g_autoptr(GString) body = g_string_new(NULL);
    refuse_if(body, dialect, REFUSAL_HAS_RUN, "is_not_running", "action", action);
    steps_append(body, plan, warehouse->options.lock_timeout_ms);
    g_autofree char *json = manifest_write(plan);
    g_autofree char *manifest = sql_text(dialect, json);
    g_string_append_c(body, '\n');
    sql_comment(body, "Mark the action as succeeded, with what an undo needs to know.");
    append_audit(body, plan, AUDIT_SUCCEEDED, NULL);
    sql_append(body, dialect, "succeed", "action", action, "manifest", manifest, NULL);
    if (!plan->work->reads_snapshot)
        return wrap(dialect, "work", "The work, all in one transaction.", body);
    g_autofree char *locks = steps_locks_before_snapshot(plan, warehouse->options.lock_timeout_ms);
    g_autofree char *tag = sql_dollar_tag("$script", body->str);
    GString *batch = g_string_new(NULL);
    sql_comment(batch, "The work, all in one transaction and on one snapshot.");
    sql_append(batch, dialect, "snapshot_work", "locks", locks, "tag", tag, "body",
               g_strchomp(body->str), NULL);
    return g_string_free(batch, FALSE);
}

static void append_batch(GString *script, const Dialect *dialect, const char *batch)
{
    g_string_append_printf(script, "\n%s", batch);
    sql_append(script, dialect, "batch_end", NULL);
}

void script_write_ours(const Warehouse *warehouse, Plan *plan)
{
    const Dialect *dialect = warehouse->dialect;
    g_autofree char *action = sql_text(dialect, plan->id);

    g_ptr_array_add(plan->work->before, write_record(warehouse, plan, action));
    plan->work->transaction = write_work(warehouse, plan, action);
    g_autofree char *commit = sql_fill(dialect, "commit", "action", action, NULL);
    plan->work->commit = g_strconcat(commit, "\n", NULL);
}

void script_write_guards(const Warehouse *warehouse, Plan *plan)
{
    GString *batch = g_string_new(NULL);
    append_refusals(batch, warehouse, plan);
    steps_append_guards(batch, plan);
    g_string_append(batch, plan->work->transaction);
    text_take(&plan->work->transaction, g_string_free(batch, FALSE));
}

void script_write(const Warehouse *warehouse, Plan *plan)
{
    const Dialect *dialect = warehouse->dialect;
    g_autofree char *timeout = g_strdup_printf("%d", warehouse->options.lock_timeout_ms);
    GString *script = g_string_new(NULL);
    summary_append(script, warehouse, plan);
    if (!plan->idle) {
        GString *settings = g_string_new(NULL);
        sql_append(settings, dialect, "settings", "timeout", timeout, NULL);
        sql_append(settings, dialect, "before_script", NULL);
        g_ptr_array_add(plan->work->before, g_string_free(settings, FALSE));
        plan->work->executor->write(warehouse, plan);
        sql_append(script, dialect, "directives", "timeout", timeout, NULL);
        for (guint i = 0; i < plan->work->before->len; i++)
            append_batch(script, dialect, plan->work->before->pdata[i]);
        append_batch(script, dialect, plan->work->transaction);
        if (plan->work->commit != NULL)
            append_batch(script, dialect, plan->work->commit);
    }
    plan->script = g_string_free(script, FALSE);
}

char *script_failure(const Plan *plan, guint done, const char *reason)
{
    const Dialect *dialect = plan->catalog->dialect;
    g_autofree char *valid = g_utf8_make_valid(reason, -1);
    g_autofree char *action = sql_text(dialect, plan->id);
    g_autofree char *error = sql_text(dialect, valid);
    g_autoptr(GString) body = g_string_new(NULL);
    refuse_if(body, dialect, REFUSAL_HAS_RUN, "is_not_running", "action", action);
    for (guint i = 0; i < done; i++) {
        const Step *step = plan->steps->pdata[i];
        g_autofree char *rows =
            step->rows >= 0 ? g_strdup_printf("%" G_GINT64_FORMAT, step->rows) : g_strdup("NULL");
        steps_append_log(body, plan, i + 1, step->title, step->table, rows, "rolled back");
    }
    steps_append_log(body, plan, done + 1, N_("Failed"), NULL, "NULL", valid);
    sql_append(body, dialect, "fail", "action", action, "error", error, NULL);
    return wrap(dialect, "record", "Record the failure.", body);
}

char *script_audit(const Plan *plan, AuditEvent event, const char *reason)
{
    g_autofree char *valid = reason != NULL ? g_utf8_make_valid(reason, -1) : NULL;
    g_autoptr(GString) body = g_string_new(NULL);
    append_audit(body, plan, event, valid);
    return body->len > 0 ? wrap(plan->catalog->dialect, "record", "Audit.", body) : NULL;
}
