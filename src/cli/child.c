#include "cli/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/i18n.h"
#include "cli/signals.h"

enum { STRAGGLER_POLLS = 250, STRAGGLER_PAUSE_US = 20000 };

static bool has_terminal(void)
{
    const int terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC);
    if (terminal >= 0)
        close(terminal);
    return terminal >= 0;
}

typedef struct {
    bool own_group;
    bool ignores_hangup;
} Start;

/* GLib gives the child the default action for SIGHUP, which would undo nohup. */
static void prepare_child(void *data)
{
    const Start *start = data;
    if (start->own_group)
        setpgid(0, 0);
    if (start->ignores_hangup)
        (void)signal(SIGHUP, SIG_IGN);
}

static int wait_for(pid_t child)
{
    int status = -1;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return status;
}

/* A wrapper script dies at once, while the loader under it may still be writing. */
static void wait_for_group(pid_t group)
{
    for (int i = 0; i < STRAGGLER_POLLS && kill(-group, 0) == 0; i++)
        g_usleep(STRAGGLER_PAUSE_US);
}

bool child_run(GStrv program, bool stdout_to_stderr, int *status, GError **error)
{
    /* In a group of its own a signal reaches its children too, but it could not use a terminal. */
    const bool own_group = !has_terminal();
    const GSpawnFlags flags =
        G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CHILD_INHERITS_STDIN;
    Start start = {own_group, signals_ignore_hangup()};
    GPid child = 0;
    g_autoptr(GError) problem = NULL;
    /* Were SIGCHLD ignored, as a scheduler may leave it, the status would be lost. */
    (void)signal(SIGCHLD, SIG_DFL);
    if (!g_spawn_async_with_fds(NULL, program, NULL, flags, prepare_child, &start, &child, -1,
                                stdout_to_stderr ? STDERR_FILENO : -1, -1, &problem))
        return error_set(error, ERROR_FAILED, _("%s. Nothing was changed."), problem->message);

    const pid_t target = own_group ? -child : child;
    const bool too_late = atomic_load(signals_cancel_flag());
    signals_forward_to(target);
    if (too_late)
        kill(target, SIGTERM);
    *status = wait_for(child);
    if (own_group && atomic_load(signals_cancel_flag()))
        wait_for_group(child);
    signals_forward_to(0);
    return true;
}
