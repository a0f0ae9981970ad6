#include "cli/program.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/expect.h"

static Outcome last;

static void forget(void)
{
    g_free(last.out);
    g_free(last.err);
    json_decref(last.json);
    last = (Outcome){0};
}

static void enter_home(void)
{
    static const char *const unset[] = {"XDG_CONFIG_HOME", "XDG_CACHE_HOME", "LANGUAGE",
                                        "LOADREWIND_PASSWORD"};
    g_autofree char *home = runner_path("");
    const char *build = g_getenv("LOADREWIND_TEST_BUILD");
    ck_assert_msg(build != NULL, "Run this through make check or ./dev test");
    g_autofree char *path = g_strconcat(build, ":", g_getenv("PATH"), NULL);
    ck_assert_int_eq(chdir(home), 0);
    g_setenv("HOME", home, TRUE);
    g_setenv("PATH", path, TRUE);
    g_setenv("LC_ALL", "C.UTF-8", TRUE);
    g_setenv("G_DEBUG", "fatal-warnings", TRUE);
    for (size_t i = 0; i < G_N_ELEMENTS(unset); i++)
        g_unsetenv(unset[i]);
}

TCase *program_case(Suite *suite, const char *name)
{
    TCase *group = runner_case(suite, name);
    tcase_add_checked_fixture(group, enter_home, forget);
    return group;
}

void program_warehouse(void)
{
    ck_assert_int_eq(g_mkdir_with_parents(".config/loadrewind", 0700), 0);
    g_free(runner_write(".config/loadrewind/config",
                        "profiles = { w = { url = \"~/w.db\"; }; };\n"
                        "tables = (\n"
                        "  { match = \"dim.*\"; valid_from = \"since\"; valid_to = \"until\";\n"
                        "    key = \"id\"; },\n"
                        "  { match = \"fact.*\"; load = \"job\"; pending = \"0\"; });\n",
                        -1));
    ck_assert(g_file_set_contents("w.db", "", 0, NULL));
    g_autoptr(Db) db = expect_open("w.db", (DbOptions){0});
    expect_rows(db,
                "CREATE TABLE [dim.Customer] (id INTEGER, city TEXT, since TEXT, until TEXT);"
                "INSERT INTO [dim.Customer] VALUES"
                " (1, 'Gent', '2024-03-01 02:00:00', '2024-03-03 02:00:00'),"
                " (2, 'Köln', '2024-03-01 02:00:00', NULL),"
                " (3, 'Oslo', '2024-03-02 02:00:00', NULL),"
                " (1, 'Bern', '2024-03-03 02:00:00', NULL),"
                " (4, 'Riga', '2024-03-03 02:00:00', NULL);"
                "CREATE TABLE [fact.Orders] (amount INTEGER, job INTEGER);"
                "INSERT INTO [fact.Orders] VALUES (10, 1), (20, 1), (30, 2);"
                "CREATE TABLE notes (written TEXT, note TEXT);",
                "");
}

static const Outcome *conclude(const char *line, int wait_status, int status)
{
    /* A sanitizer exits with 1, which some tests expect. */
    const bool clean =
        strstr(last.err, "Sanitizer") == NULL && strstr(last.err, "runtime error") == NULL;
    ck_assert_msg(clean && WIFEXITED(wait_status) && WEXITSTATUS(wait_status) == status,
                  "%s: wait status %#x, not exit %d\n%.1500s\n%.1000s", line, wait_status, status,
                  last.err, last.out);
    last.json = json_loads(last.out, JSON_REJECT_DUPLICATES, NULL);
    return &last;
}

/* Leaves the terminal that the tests were started on, if any. */
static void detach(void *unused G_GNUC_UNUSED)
{
    setsid();
}

const Outcome *program_run(int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    forget();
    const char *argv[] = {"/bin/sh", "-c", line, NULL};
    int wait_status = 0;
    ck_assert(g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_DEFAULT, detach, NULL, &last.out,
                           &last.err, &wait_status, NULL));
    return conclude(line, wait_status, status);
}

void program_demo(void)
{
    g_autofree char *original = runner_shared_path("demo.db");
    program_run(0,
                "from='%s'; loadrewind demo \"$from\" && cp \"$from\" demo.db &&"
                " sed \"s|$from|$PWD/demo.db|\" \"$from.conf\" >demo.db.conf",
                original);
}

static void take_terminal(void *unused G_GNUC_UNUSED)
{
    setsid();
    ioctl(STDIN_FILENO, TIOCSCTTY, 0);
}

static GPid start_on_terminal(int master, const char *line)
{
    ck_assert(master >= 0 && grantpt(master) == 0 && unlockpt(master) == 0);
    const int terminal = open(ptsname(master), O_RDWR | O_NOCTTY);
    g_autofree char *command = g_strconcat("exec ", line, NULL);
    const char *argv[] = {"/bin/sh", "-c", command, NULL};
    GPid child = 0;
    ck_assert(g_spawn_async_with_fds(NULL, (char **)argv, NULL, G_SPAWN_DO_NOT_REAP_CHILD,
                                     take_terminal, NULL, &child, terminal, terminal, terminal,
                                     NULL));
    close(terminal);
    return child;
}

const Outcome *program_converse(int status, const char *line, const char *prompt, const char *keys)
{
    const int master = posix_openpt(O_RDWR | O_NOCTTY);
    const GPid child = start_on_terminal(master, line);
    GString *screen = g_string_new(NULL);
    bool typed = false;
    char bytes[4096];
    for (ssize_t length = 0; (length = read(master, bytes, sizeof bytes)) > 0;) {
        g_string_append_len(screen, bytes, length);
        if (!typed && strstr(screen->str, prompt) != NULL)
            typed = write(master, keys, strlen(keys)) > 0;
    }
    int wait_status = 0;
    ck_assert_int_eq(waitpid(child, &wait_status, 0), child);
    close(master);
    forget();
    last.out = g_string_free(screen, FALSE);
    last.err = g_strdup(last.out);
    expect_has(last.out, prompt);
    return conclude(line, wait_status, status);
}

char *program_source(const char *name)
{
    return g_build_filename(g_getenv("LOADREWIND_TEST_SOURCE"), name, NULL);
}

void expect_has(const char *text, const char *words)
{
    ck_assert_msg(text != NULL && strstr(text, words) != NULL, "\"%s\" is not in:\n%.3000s", words,
                  text);
}

void expect_lacks(const char *text, const char *words)
{
    ck_assert_msg(strstr(text, words) == NULL, "\"%s\" is in:\n%.3000s", words, text);
}

const json_t *outcome_value(const Outcome *outcome, const char *path)
{
    ck_assert_msg(json_is_object(outcome->json), "Not one JSON object:\n%.3000s", outcome->out);
    const json_t *value = outcome->json;
    g_auto(GStrv) steps = g_strsplit(path, ".", -1);
    for (guint i = 0; steps[i] != NULL; i++)
        value = json_is_array(value) ? json_array_get(value, g_ascii_strtoull(steps[i], NULL, 10))
                                     : json_object_get(value, steps[i]);
    ck_assert_msg(value != NULL, "No %s in:\n%.3000s", path, outcome->out);
    return value;
}

void expect_json(const Outcome *outcome, const char *path, const char *expected)
{
    char *found = json_dumps(outcome_value(outcome, path), JSON_ENCODE_ANY | JSON_COMPACT);
    ck_assert_msg(g_str_equal(g_strdelimit(found, "\"", '\''), expected),
                  "%s is %.2000s, and not %s", path, found, expected);
    free(found);
}

void expect_sql(const char *file, const char *sql, const char *expected)
{
    g_autoptr(Db) db = expect_open(file, (DbOptions){0});
    expect_rows(db, sql, expected);
}
