#include "faults/process.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PAUSE_US = 10000, LONG_LOCK_SECONDS = 200 };

/* With the signal ignored, a write past the limit fails as one to a full disk does. */
static void limit_files(gpointer data)
{
    const rlim_t bytes = (rlim_t)((const ProcessOptions *)data)->file_bytes;
    signal(SIGHUP, SIG_DFL);
    if (bytes == 0)
        return;
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, bytes});
}

static GStrv command_line(const Fixture *fixture, const char *command, ProcessOptions options)
{
    const char *build = g_getenv("LOADREWIND_TEST_BUILD");
    ck_assert_msg(build != NULL, "Run this through make check or ./dev test");
    g_autofree char *program = g_build_filename(build, "loadrewind", NULL);
    g_autofree char *seconds =
        g_strdup_printf("%d", options.lock_seconds > 0 ? options.lock_seconds : LONG_LOCK_SECONDS);
    g_auto(GStrv) words = g_strsplit(command, " ", -1);
    g_autoptr(GStrvBuilder) line = g_strv_builder_new();
    g_strv_builder_add_many(line, program, "--config", fixture->config_path, "-d",
                            options.url != NULL ? options.url : fixture->url, "--lock-timeout",
                            seconds, "--execute", "--yes", NULL);
    g_strv_builder_addv(line, (const char **)words);
    return g_strv_builder_end(line);
}

Process process_start(const Fixture *fixture, const char *command, ProcessOptions options)
{
    static int started;
    g_autofree char *name = g_strdup_printf("output-%d", ++started);
    Process process = {.log = runner_path(name)};
    g_auto(GStrv) line = command_line(fixture, command, options);
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LC_ALL", "C.UTF-8", TRUE);
    environment = g_environ_unsetenv(environment, "LANGUAGE");
    if (fixture->password != NULL)
        environment = g_environ_setenv(environment, "LOADREWIND_PASSWORD", fixture->password, TRUE);
    const int log = open(process.log, O_WRONLY | O_CREAT | O_APPEND, 0600);
    ck_assert(g_spawn_async_with_fds(NULL, line, environment, G_SPAWN_DO_NOT_REAP_CHILD,
                                     limit_files, &options, &process.pid, -1, log, log, NULL));
    close(log);
    return process;
}

void process_clear(Process *process)
{
    g_free(process->log);
}

static char *output_of(const Process *process)
{
    char *output = NULL;
    return g_file_get_contents(process->log, &output, NULL, NULL) ? output : g_strdup("");
}

bool process_has_said(const Process *process, const char *words)
{
    g_autofree char *output = output_of(process);
    return strstr(output, words) != NULL;
}

static bool has_ended(const Process *process)
{
    siginfo_t info = {0};
    ck_assert_int_eq(waitid(P_PID, (id_t)process->pid, &info, WEXITED | WNOHANG | WNOWAIT), 0);
    return info.si_pid != 0;
}

void process_pause(const Process *process)
{
    g_autofree char *output = has_ended(process) ? output_of(process) : NULL;
    ck_assert_msg(output == NULL, "it ended too soon:\n%.2000s", output);
    g_usleep(PAUSE_US);
}

void process_await_words(const Process *process, const char *words)
{
    while (!process_has_said(process, words))
        process_pause(process);
}

int process_wait(const Process *process)
{
    int status = 0;
    ck_assert_int_eq(waitpid(process->pid, &status, 0), process->pid);
    /* A sanitizer exits with 1, which some tests expect. */
    g_autofree char *output = output_of(process);
    ck_assert_msg(strstr(output, "Sanitizer") == NULL && strstr(output, "runtime error") == NULL,
                  "%.3000s", output);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

void process_expect_exit(const Process *process, int code, const char *words)
{
    const int actual = process_wait(process);
    g_autofree char *output = output_of(process);
    ck_assert_msg(actual == code && strstr(output, words) != NULL,
                  "exit %d, where %d and \"%s\" were expected:\n%.2000s", actual, code, words,
                  output);
}
