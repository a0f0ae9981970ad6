#include "core/reload.h"

#include <glib-unix.h>
#include <sys/wait.h>

#include "base/i18n.h"
#include "base/text.h"
#include "core/boundary.h"
#include "core/planner.h"
#include "sql/quote.h"

enum { POLL_MS = 100, LONGEST_LINE = 4096 };

static const Load *choose_load(const Target *target, const char *typed, GError **error)
{
    if (typed != NULL)
        return boundary_find_load(target->history, typed, error);
    for (guint i = target->history->loads->len; i-- > 0;) {
        const Load *load = target->history->loads->pdata[i];
        if (load->status == STATUS_INCOMPLETE)
            return load;
    }
    error_set(error, ERROR_USAGE,
              _("%s has no incomplete load. Empty one first, with backout --keep-set."),
              target->table->label);
    return NULL;
}

static void add_variable(GPtrArray *environment, const char *name, const char *value)
{
    text_list_add(environment, "LOADREWIND_%s=%s", name, value != NULL ? value : "");
}

static void describe(Plan *plan, const Target *target, const Load *load)
{
    GPtrArray *environment = g_ptr_array_new();
    add_variable(environment, "TABLE", target->table->label);
    add_variable(environment, "LOAD", load->id);
    add_variable(environment, "RUN", load->run_id);
    add_variable(environment, "CYCLE", load->cycle);
    g_ptr_array_add(environment, NULL);
    plan->environment = (GStrv)g_ptr_array_free(environment, FALSE);
    plan->command = g_strdupv(target->table->layout->rule->reload);
    g_autofree char *command = g_strjoinv(" ", plan->command);
    g_autofree char *variables = g_strjoinv(" ", plan->environment);
    plan_add_note(plan, "%s: refill the load %s by running: %s", target->table->label, load->id,
                  command);
    plan_add_note(plan, "Its environment gains: %s", variables);
    plan_add_note(plan, "loadrewind runs that command. The script below only records it.");
}

static void guard_emptiness(Plan *plan, const Table *table, const Load *load)
{
    g_autofree char *of_load =
        sql_equals(plan->catalog->dialect, "t", layout_stamp_column(table->layout), load->id);
    g_autofree char *when =
        g_strdup_printf("EXISTS (SELECT 1 FROM %s AS t\n    WHERE %s)", table->sql, of_load);
    plan_add_guard(plan, REFUSAL_STALE, "Stop if the load has been refilled since.", when);
}

bool repeat_build(Warehouse *warehouse, Plan *plan, gconstpointer data, GError **error)
{
    (void)data;
    /* Only the journal knows which loads are incomplete. */
    if (warehouse->journal_error != NULL)
        return error_set(error, ERROR_FAILED, "%s", warehouse->journal_error->message);
    if (!plan_add_named_targets(warehouse, plan, error))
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
    return true;
}

static GStrv child_environment(const Plan *plan)
{
    GStrv environment = g_environ_unsetenv(g_get_environ(), "LOADREWIND_PASSWORD");
    for (GStrv variable = plan->environment; *variable != NULL; variable++) {
        g_auto(GStrv) parts = g_strsplit(*variable, "=", 2);
        environment = g_environ_setenv(environment, parts[0], parts[1], TRUE);
    }
    return environment;
}

static void report_line(GString *line, ProgressFunc report, void *data)
{
    if (report != NULL)
        report(&(Progress){.kind = PROGRESS_OUTPUT, .text = line->str}, data);
    g_string_truncate(line, 0);
}

/* Returns whether the command was told to stop. */
static bool relay(int output, GPid child, atomic_bool *cancel, ProgressFunc report, void *data)
{
    g_autoptr(GString) line = g_string_new(NULL);
    bool stopped = false;
    for (ssize_t length = 1; length > 0;) {
        if (!stopped && cancel != NULL && atomic_load(cancel))
            stopped = kill(-child, SIGTERM) == 0;
        GPollFD wait = {.fd = output, .events = G_IO_IN};
        char buffer[LONGEST_LINE];
        if (g_poll(&wait, 1, POLL_MS) <= 0)
            continue;
        length = read(output, buffer, sizeof buffer);
        for (ssize_t i = 0; i < length; i++) {
            if (buffer[i] != '\n' && buffer[i] != '\r')
                g_string_append_c(line, buffer[i]);
            if (buffer[i] == '\n' || line->len >= LONGEST_LINE)
                report_line(line, report, data);
        }
    }
    if (line->len > 0)
        report_line(line, report, data);
    return stopped;
}

/* In a group of its own, a cancel reaches whatever the command has started. */
static void prepare_child(gpointer data)
{
    (void)data;
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setpgid(0, 0);
    dup2(STDOUT_FILENO, STDERR_FILENO);
}

bool reload_run(const Plan *plan, atomic_bool *cancel, ProgressFunc report, void *data,
                GError **error)
{
    g_auto(GStrv) environment = child_environment(plan);
    GPid child = 0;
    int output = -1;
    if (!g_spawn_async_with_pipes(NULL, plan->command, environment,
                                  G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, prepare_child,
                                  NULL, &child, NULL, &output, NULL, error))
        return false;
    const bool stopped = relay(output, child, cancel, report, data);
    close(output);
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    g_autoptr(GError) failure = NULL;
    if (g_spawn_check_wait_status(status, &failure))
        return true;
    return error_set(error, stopped ? ERROR_INTERRUPTED : ERROR_FAILED,
                     _("The reload command failed: %s"), failure->message);
}
