#include "base/child.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

/* A longer line comes in pieces. An answer may be a token; progress is for a screen. */
enum { POLL_MS = 100, LONGEST_ANSWER = 65536, LONGEST_PROGRESS = 4096 };

typedef struct {
    const ChildOptions *options;
    struct sigaction hangup;
} Start;

/* GLib gives the child the default action for SIGHUP, which would undo nohup. */
static void prepare(void *data)
{
    const Start *start = data;
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    if (start->hangup.sa_handler == SIG_IGN)
        (void)signal(SIGHUP, SIG_IGN);
    if (start->options->own_group)
        setpgid(0, 0);
    if (start->options->streams == CHILD_IS_CAPTURED)
        dup2(STDOUT_FILENO, STDERR_FILENO);
}

static bool must_stop(const ChildOptions *options)
{
    return (options->cancel != NULL && atomic_load(options->cancel)) ||
           (options->deadline != 0 && g_get_monotonic_time() > options->deadline);
}

/* The buffer may have held a password, so it is wiped. */
static void relay(int output, pid_t target, const ChildOptions *options)
{
    const size_t longest =
        options->streams == CHILD_IS_CAPTURED ? LONGEST_PROGRESS : LONGEST_ANSWER;
    g_autofree char *buffer = g_malloc(longest + 1);
    size_t held = 0;
    bool stopped = false;
    for (ssize_t length = 1; length > 0;) {
        if (!stopped && must_stop(options))
            stopped = kill(target, SIGTERM) == 0;
        if (g_poll(&(GPollFD){.fd = output, .events = G_IO_IN}, 1, POLL_MS) <= 0)
            continue;
        length = read(output, buffer + held, longest - held);
        held += (size_t)MAX(length, 0);
        while (held > 0) {
            const char *newline = memchr(buffer, '\n', held);
            if (newline == NULL && length > 0 && held < longest)
                break;
            const size_t end = newline != NULL ? (size_t)(newline - buffer) : held;
            buffer[end - (end > 0 && buffer[end - 1] == '\r')] = '\0';
            options->line(buffer, options->data);
            held -= MIN(end + 1, held);
            memmove(buffer, buffer + end + 1, held);
        }
    }
    explicit_bzero(buffer, longest);
    close(output);
}

bool child_run(GStrv program, const ChildOptions *options, int *status, GError **error)
{
    const ChildStreams streams = options->streams;
    const GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                              (streams < CHILD_IS_CAPTURED ? G_SPAWN_CHILD_INHERITS_STDIN : 0);
    Start start = {.options = options};
    sigaction(SIGHUP, NULL, &start.hangup);
    /* Were SIGCHLD ignored, as a scheduler may leave it, the status would be lost. */
    (void)signal(SIGCHLD, SIG_DFL);
    GPid child = 0;
    int output = -1;
    if (!g_spawn_async_with_pipes_and_fds(
            NULL, (const char *const *)program, (const char *const *)options->environment, flags,
            prepare, &start, -1, streams == CHILD_SPARES_STDOUT ? STDERR_FILENO : -1,
            streams == CHILD_IS_UNSEEN ? options->complaints : -1, NULL, NULL, 0, &child, NULL,
            streams >= CHILD_IS_READ ? &output : NULL, NULL, error))
        return false;
    const pid_t target = options->own_group ? -child : child;
    if (options->started != NULL)
        options->started(target, options->data);
    if (output >= 0)
        relay(output, target, options);
    while (waitpid(child, status, 0) < 0 && errno == EINTR)
        continue;
    return true;
}
