#include "actions/reload.h"

#include <glib-unix.h>
#include <sys/wait.h>

#include "base/i18n.h"
#include "plan/work.h"

enum { POLL_MS = 100, LONGEST_LINE = 4096 };

static GStrv child_environment(const Plan *plan)
{
    GStrv environment = g_environ_unsetenv(g_get_environ(), "LOADREWIND_PASSWORD");
    for (GStrv variable = plan->work->environment; *variable != NULL; variable++) {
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
static void prepare_child(gpointer data G_GNUC_UNUSED)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setpgid(0, 0);
    dup2(STDOUT_FILENO, STDERR_FILENO);
}

bool reload_run(const Plan *plan, atomic_bool *cancel, ProgressFunc report, void *data,
                char **reason, GError **error)
{
    g_auto(GStrv) environment = child_environment(plan);
    GPid child = 0;
    int output = -1;
    if (!g_spawn_async_with_pipes(NULL, plan->work->command, environment,
                                  G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, prepare_child,
                                  NULL, &child, NULL, &output, NULL, error)) {
        *reason =
            g_strdup_printf("The reload command %s could not be started", plan->work->command[0]);
        return false;
    }
    const bool stopped = relay(output, child, cancel, report, data);
    close(output);
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    g_autoptr(GError) failure = NULL;
    if (g_spawn_check_wait_status(status, &failure))
        return true;
    *reason = WIFEXITED(status)
                  ? g_strdup_printf("The reload command failed with status %d", WEXITSTATUS(status))
                  : g_strdup_printf("The reload command was killed by signal %d", WTERMSIG(status));
    return error_set(error, stopped ? ERROR_INTERRUPTED : ERROR_FAILED,
                     _("The reload command failed: %s"), failure->message);
}
