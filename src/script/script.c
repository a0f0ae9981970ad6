#include "script/script.h"

#include "base/checks.h"
#include "base/i18n.h"
#include "base/text.h"
#include "journal/copies.h"
#include "journal/journal.h"
#include "journal/manifest.h"
#include "journal/states.h"
#include "script/guard.h"
#include "script/outline.h"
#include "script/seal.h"
#include "script/steps.h"
#include "script/summary.h"
#include "sql/fold.h"
#include "sql/quote.h"

static void append_audit(GString *sql, const Plan *plan, AuditEvent event, const char *reason)
{
    for (const Loader *const *loader = plan->work->loaders; *loader != NULL; loader++) {
        if ((*loader)->audit != NULL)
            (*loader)->audit->append(plan, event, reason, sql);
    }
}

static void append_refusals(GString *sql, const Warehouse *warehouse, const Plan *plan)
{
    g_autofree char *planned = sql_text(warehouse->dialect, warehouse->database);
    g_autofree char *database = sql_fill(warehouse->dialect, "database_name", NULL);
    guard_append(sql, plan,
                 &(Guard){.why = REFUSAL_DATABASE,
                          "this is another database",
                          "this connection",
                          "database",
                          .found = database,
                          .equals = planned});
    const Check *blocker = plan_script_blocker(plan);
    g_autofree char *name = blocker != NULL ? sql_text(warehouse->dialect, blocker->name) : NULL;
    if (blocker != NULL)
        guard_append(sql, plan,
                     &(Guard){.why = REFUSAL_BLOCKED,
                              NULL,
                              blocker->table != NULL ? blocker->table : "this plan",
                              "blockers",
                              .found = name,
                              .expected = "none"});
}

/* `template` finds the action's status, unless that is as expected. */
static void guard_status(GString *sql, const Plan *plan, const char *template, const char *expected)
{
    g_autofree char *action = sql_text(plan->catalog->dialect, plan->id);
    g_autofree char *found = sql_fill(plan->catalog->dialect, template, "action", action, NULL);
    /* A finished plan is a value, so only a script that is being written notes what stops it. */
    guard_append(sql, plan,
                 &(Guard){.why = REFUSAL_HAS_RUN,
                          plan->script == NULL ? "it has run before" : NULL,
                          JOURNAL_SCHEMA ".actions",
                          "status of this action",
                          .found = found,
                          .expected = expected});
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
    g_autofree char *tables = sql_long_text(dialect, names);
    g_autofree char *user = sql_text(dialect, plan->request->user);
    g_autofree char *reason = sql_long_text(dialect, plan->request->reason);
    g_autofree char *accepted = sql_text(dialect, accepted_text);
    g_autofree char *undoes = sql_text(dialect, plan->undoes);
    sql_append(sql, dialect, "add_action", "action", action, "kind", kind, "tables", tables, "user",
               user, "reason", reason, "accepted", accepted, "undoes", undoes, NULL);
}

/* `locks` is for the one template that takes them before its body. */
static char *wrap(const Dialect *dialect, const char *template, const char *heading, GString *body,
                  const char *locks)
{
    g_autofree char *tag = sql_dollar_tag("$script", body->str);
    GString *batch = g_string_new(NULL);
    outline_append_batch(batch, heading);
    sql_append(batch, dialect, template, "tag", tag, "body", g_strchomp(body->str), "locks", locks,
               NULL);
    return g_string_free(batch, FALSE);
}

static void append_journal(GString *body, const Warehouse *warehouse, const Plan *plan)
{
    const Dialect *dialect = warehouse->dialect;
    g_autofree char *version = g_strdup_printf("%d", JOURNAL_FORMAT);
    const bool starts_states = plan->work->recorded->len > 0 && !states_exist(plan->catalog);
    if (!journal_exists(plan->catalog) || starts_states) {
        g_autofree char *timeout = g_strdup_printf("%d", warehouse->options.lock_timeout_ms);
        sql_append(body, dialect, "create_journal", "timeout", timeout, NULL);
        sql_append(body, dialect, "add_format", "version", version, NULL);
    }
    if (starts_states)
        sql_append(body, dialect, "create_states", NULL);
    g_autofree char *other = sql_fill(dialect, "other_format", "version", version, NULL);
    guard_append(body, plan,
                 &(Guard){.stops_if = "the journal has a newer format",
                          JOURNAL_SCHEMA ".format",
                          "version",
                          .found = other,
                          .expected = version});
}

static char *write_record(const Warehouse *warehouse, const Plan *plan, const char *action)
{
    g_autoptr(GString) body = g_string_new(NULL);
    append_refusals(body, warehouse, plan);
    append_journal(body, warehouse, plan);
    guard_status(body, plan, "status", "none");
    /* A command runs before the work does, and cannot be taken back. */
    if (plan->work->command != NULL)
        guard_append_all(body, plan, GUARD_BEFORE);
    sql_append(body, warehouse->dialect, "hold_action", "action", action, NULL);
    append_action(body, plan, action);
    append_audit(body, plan, AUDIT_STARTED, NULL);
    return wrap(warehouse->dialect, "record",
                "Bookkeeping: record the action, and commit that on its own", body, NULL);
}

static char *write_work(const Warehouse *warehouse, Plan *plan, const char *action)
{
    const Dialect *dialect = warehouse->dialect;
    g_autoptr(GString) body = g_string_new(NULL);
    guard_status(body, plan, "other_status", "Running");
    steps_append(body, plan, warehouse->options.lock_timeout_ms);
    g_autofree char *json = manifest_write(plan);
    g_autofree char *manifest = sql_long_text(dialect, json);
    append_audit(body, plan, AUDIT_SUCCEEDED, NULL);
    sql_comment(body, "The manifest is what an undo needs to know.");
    sql_append(body, dialect, "succeed", "action", action, "manifest", manifest, NULL);
    if (!plan->work->reads_snapshot)
        return wrap(dialect, "work", "The transaction", body, NULL);
    g_autofree char *locks = steps_locks_before_snapshot(plan, warehouse->options.lock_timeout_ms);
    return wrap(dialect, "snapshot_work", "The transaction, on one snapshot", body, locks);
}

void script_write_ours(const Warehouse *warehouse, Plan *plan)
{
    g_autofree char *action = sql_text(warehouse->dialect, plan->id);
    g_ptr_array_add(plan->work->before, write_record(warehouse, plan, action));
    plan->work->transaction = write_work(warehouse, plan, action);
    GString *commit = g_string_new(NULL);
    outline_append_batch(commit, "Commit");
    sql_append(commit, warehouse->dialect, "commit", "action", action, NULL);
    plan->work->commit = g_string_free(commit, FALSE);
}

void script_write_guards(const Warehouse *warehouse, Plan *plan)
{
    GString *batch = g_string_new(NULL);
    outline_append_batch(batch, "The guards, and the call");
    sql_append(batch, warehouse->dialect, "declare_refusal", NULL);
    append_refusals(batch, warehouse, plan);
    guard_append_all(batch, plan, GUARD_BEFORE);
    outline_append_change(batch, NULL, plan->work->transaction);
    text_take(&plan->work->transaction, g_string_free(batch, FALSE));
}

/* What is sent is what is read, so the batch itself is folded. */
static void append_batch(GString *script, const Dialect *dialect, char **batch)
{
    if (*batch == NULL)
        return;
    text_take(batch, sql_fold(*batch));
    g_string_append(script, *batch);
    sql_append(script, dialect, "batch_end", NULL);
}

static void append_batches(GString *script, const Warehouse *warehouse, Plan *plan)
{
    const Dialect *dialect = warehouse->dialect;
    g_autofree char *timeout = g_strdup_printf("%d", warehouse->options.lock_timeout_ms);
    GString *settings = g_string_new(NULL);
    outline_append_batch(settings, "Settings");
    sql_append(settings, dialect, "settings", "timeout", timeout, NULL);
    sql_append(settings, dialect, "before_script", NULL);
    g_ptr_array_add(plan->work->before, g_string_free(settings, FALSE));
    plan->work->executor->write(warehouse, plan);
    outline_append_legend(g_string_append_c(script, '\n'));
    sql_append(script, dialect, "directives", "timeout", timeout, "apply",
               plan->is_whole ? "loadrewind apply FILE, or " : "", NULL);
    for (guint i = 0; i < plan->work->before->len; i++)
        append_batch(script, dialect, (char **)&plan->work->before->pdata[i]);
    append_batch(script, dialect, &plan->work->transaction);
    append_batch(script, dialect, &plan->work->commit);
}

/* The summary is written last, as it tells of the guards. */
void script_write(const Warehouse *warehouse, Plan *plan)
{
    GString *script = g_string_new(NULL);
    if (!plan->idle)
        append_batches(script, warehouse, plan);
    g_autofree char *summary = summary_write(warehouse, plan);
    g_autofree char *folded = sql_fold(summary);
    seal_append(g_string_prepend(script, folded), warehouse, plan);
    plan->sha256 = g_compute_checksum_for_string(G_CHECKSUM_SHA256, script->str, -1);
    plan->script = g_string_free(script, FALSE);
}

char *script_signature(const Plan *plan)
{
    g_autofree char *signature = journal_write_signature(plan);
    GString *sql = g_string_new(NULL);
    steps_append_log(sql, plan, 0, &(Step){"Signature", NULL, -1}, signature);
    return g_string_free(sql, FALSE);
}

char *script_failure(const Plan *plan, guint done, const char *reason, const char *detail)
{
    const Dialect *dialect = plan->catalog->dialect;
    g_autofree char *valid = g_utf8_make_valid(reason, -1);
    g_autofree char *more = g_utf8_make_valid(detail != NULL ? detail : "", -1);
    g_autofree char *whole = g_strjoin(": ", valid, detail != NULL ? more : NULL, NULL);
    g_autofree char *action = sql_text(dialect, plan->id);
    g_autofree char *error = sql_text(dialect, valid);
    g_autoptr(GString) body = g_string_new(NULL);
    guard_status(body, plan, "other_status", "Running");
    for (guint i = 0; i < done; i++)
        steps_append_log(body, plan, i + 1, plan->steps->pdata[i], "rolled back");
    steps_append_log(body, plan, done + 1, &(Step){N_("Failed"), NULL, -1}, whole);
    sql_append(body, dialect, "fail", "action", action, "error", error, NULL);
    return wrap(dialect, "record", "Record the failure", body, NULL);
}

char *script_audit(const Plan *plan, AuditEvent event, const char *reason)
{
    g_autofree char *valid = reason != NULL ? g_utf8_make_valid(reason, -1) : NULL;
    g_autoptr(GString) body = g_string_new(NULL);
    append_audit(body, plan, event, valid);
    return body->len > 0 ? wrap(plan->catalog->dialect, "record", "Audit", body, NULL) : NULL;
}
