#include "screen/tmux.h"

#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>

#include "support/runner.h"

#define PATIENCE (20 * G_TIME_SPAN_SECOND)
enum { POLL_US = 5000, LONGEST_REPORT = 3500 };

/* The shell outlives the terminal, to tell how the program ended. */
static const char wrapper[] = "trap : HUP; ulimit -c 0; stty -g >modes\n"
                              "sh -c 'echo $$ >pid; exec \"$@\" 2>errors' sh \"$@\"\n"
                              "status=$?; stty -g >modes-after; echo ended; echo $status >status\n"
                              "read -r line\n";

static GPid server;
static bool ended;

static GStrvBuilder *command_new(const char *mode)
{
    g_autofree char *socket = runner_path("tmux");
    GStrvBuilder *command = g_strv_builder_new();
    g_strv_builder_add_many(command, "tmux", "-u", "-f", "/dev/null", "-S", socket, mode, NULL);
    return command;
}

/* Returns what the client printed, or NULL if it failed. */
static char *try_client(const char *const *words)
{
    g_autoptr(GStrvBuilder) command = command_new("-N");
    g_strv_builder_addv(command, (const char **)words);
    g_auto(GStrv) argv = g_strv_builder_end(command);
    g_autofree char *output = NULL;
    int status = 0;
    const GSpawnFlags flags =
        G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL | G_SPAWN_LEAVE_DESCRIPTORS_OPEN;
    ck_assert(g_spawn_sync(NULL, argv, NULL, flags, NULL, NULL, &output, NULL, &status, NULL));
    return status == 0 ? g_steal_pointer(&output) : NULL;
}

static char *ask(const char *const *words)
{
    char *output = try_client(words);
    ck_assert_msg(output != NULL, "tmux %s failed", words[0]);
    return output;
}

static void tell(const char *const *words)
{
    g_free(ask(words));
}

static bool is_patient(gint64 since)
{
    g_usleep(POLL_US);
    return g_get_monotonic_time() - since < PATIENCE;
}

/* In the foreground, so that it dies with the process group of a test that fails. */
static void start_server(void)
{
    g_autoptr(GStrvBuilder) command = command_new("-D");
    g_auto(GStrv) argv = g_strv_builder_end(command);
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LANG", "C.UTF-8", TRUE);
    static const char *const unwanted[] = {"LC_ALL",   "LC_CTYPE", "LC_MESSAGES", "LANGUAGE",
                                           "NO_COLOR", "LINES",    "COLUMNS",     "TMUX"};
    for (size_t i = 0; i < G_N_ELEMENTS(unwanted); i++)
        environment = g_environ_unsetenv(environment, unwanted[i]);
    g_autoptr(GError) error = NULL;
    ck_assert_msg(g_spawn_async(NULL, argv, environment,
                                G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL,
                                &server, &error),
                  "%s", error->message);
    const gint64 since = g_get_monotonic_time();
    g_autofree char *answer = NULL;
    while ((answer = try_client((const char *[]){"set", "-g", "status", "off", NULL})) == NULL)
        ck_assert_msg(is_patient(since), "tmux did not start");
}

void tmux_start(TmuxOptions options)
{
    const char *build = g_getenv("LOADREWIND_TEST_BUILD");
    g_autofree char *program = g_canonicalize_filename("loadrewind", build);
    g_autofree char *folder = runner_path("");
    g_autofree char *cache = g_strconcat("XDG_CACHE_HOME=", folder, NULL);
    g_autofree char *script = runner_write("wrapper", wrapper, -1);
    g_autofree char *width = g_strdup_printf("%d", options.width > 0 ? options.width : 80);
    g_autofree char *height = g_strdup_printf("%d", options.height > 0 ? options.height : 24);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "new-session", "-d", "-x", width, "-y", height, "-c", folder,
                            "sh", script, "env", cache, NULL);
    if (options.variable != NULL)
        g_strv_builder_add(words, options.variable);
    g_strv_builder_add_many(words, program, "--config", "config", "--user", "ada", NULL);
    g_strv_builder_addv(words, options.arguments);
    g_auto(GStrv) argv = g_strv_builder_end(words);
    start_server();
    ended = false;
    tell((const char *const *)argv);
    tmux_expect(" UTC$");
}

void tmux_keys(const char *keys)
{
    g_autofree char *line = g_strconcat("send-keys ", keys, NULL);
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    tell((const char *const *)words);
}

void tmux_enter(const char *text)
{
    tell((const char *[]){"send-keys", "-l", text, ";", "send-keys", "Enter", NULL});
}

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_MULTILINE, G_REGEX_MATCH_DEFAULT);
}

static char *read_file(const char *name)
{
    g_autofree char *path = runner_path(name);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

static void await_screen(const char *pattern, bool wanted)
{
    const gint64 since = g_get_monotonic_time();
    for (;;) {
        g_autofree char *screen = ask((const char *[]){"capture-pane", "-p", NULL});
        if (matches(pattern, screen) == wanted)
            return;
        if (!is_patient(since)) {
            g_autofree char *errors = read_file("errors");
            (void)fprintf(stderr, "%s%s", screen, errors);
            ck_abort_msg("the screen above should %smatch %s", wanted ? "" : "not ", pattern);
        }
    }
}

void tmux_expect(const char *pattern)
{
    await_screen(pattern, true);
}

void tmux_expect_gone(const char *pattern)
{
    await_screen(pattern, false);
}

void tmux_keys_expect(const char *keys, const char *pattern)
{
    tmux_keys(keys);
    tmux_expect(pattern);
}

bool tmux_styled_matches(const char *pattern)
{
    g_autofree char *screen = ask((const char *[]){"capture-pane", "-p", "-e", NULL});
    return matches(pattern, screen);
}

void tmux_resize(int width, int height)
{
    g_autofree char *x = g_strdup_printf("%d", width);
    g_autofree char *y = g_strdup_printf("%d", height);
    tell((const char *[]){"resize-window", "-x", x, "-y", y, NULL});
}

char *tmux_await_file(const char *name)
{
    const gint64 since = g_get_monotonic_time();
    for (;;) {
        g_autofree char *text = read_file(name);
        if (g_str_has_suffix(text, "\n"))
            return g_steal_pointer(&text);
        ck_assert_msg(is_patient(since), "the file %s was not written", name);
    }
}

static int await_number(const char *name)
{
    g_autofree char *text = tmux_await_file(name);
    return (int)g_ascii_strtoll(text, NULL, 10);
}

void tmux_signal(int number)
{
    const pid_t program = await_number("pid");
    ck_assert_int_gt(program, 1);
    ck_assert_int_eq(kill(program, number), 0);
}

void tmux_close_terminal(void)
{
    if (server == 0)
        return;
    kill(server, SIGKILL);
    waitpid(server, NULL, 0);
    server = 0;
}

int tmux_exit_status(void)
{
    ended = true;
    return await_number("status");
}

void tmux_expect_restored(void)
{
    tmux_expect("^ended$");
    g_autofree char *before = read_file("modes");
    g_autofree char *after = read_file("modes-after");
    ck_assert_str_eq(after, before);
    g_autofree char *flags = ask((const char *[]){
        "display", "-p", "#{alternate_on} #{cursor_flag} #{keypad_cursor_flag}", NULL});
    ck_assert_str_eq(flags, "0 1 0\n");
}

void tmux_finish(void)
{
    if (!ended) {
        tmux_signal(SIGTERM);
        const int status = tmux_exit_status();
        g_autofree char *errors = read_file("errors");
        ck_assert_msg(status == 130 && !matches("Sanitizer|runtime error|CRITICAL", errors),
                      "exit status %d: %.*s", status, LONGEST_REPORT, errors);
    }
    tmux_close_terminal();
}
