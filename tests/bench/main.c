#include <pty.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/bench.h"

enum { USUAL_ROWS = 3000000 };

GArray *bench_rows;
static const char *program;

double bench_seconds_since(gint64 start)
{
    return (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
}

double bench_sql(Fixture *fixture, const char *sql)
{
    const bool is_sqlite = fixture->engine == ENGINE_SQLITE;
    if (is_sqlite)
        fixture_sql(fixture, "PRAGMA synchronous = FULL");
    sync();
    const gint64 start = g_get_monotonic_time();
    fixture_sql(fixture, sql);
    const double seconds = bench_seconds_since(start);
    if (is_sqlite)
        fixture_sql(fixture, "PRAGMA synchronous = OFF");
    return seconds;
}

void bench_report(const Fixture *fixture, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_print("%-10s  %s\n",
            fixture->babelfish ? "Babelfish" : fixture_pick("SQLite", "PostgreSQL", "SQL Server"),
            text);
}

static GStrv command_for(const Fixture *fixture, const char *const *arguments)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    const char *config = fixture->config_path != NULL ? fixture->config_path : "/dev/null";
    g_strv_builder_add_many(builder, program, "--config", config, "-d", fixture->url, NULL);
    g_strv_builder_addv(builder, (const char **)arguments);
    if (fixture->password != NULL)
        g_setenv("LOADREWIND_PASSWORD", fixture->password, TRUE);
    g_autofree char *cache = runner_path("");
    g_setenv("XDG_CACHE_HOME", cache, TRUE);
    return g_strv_builder_end(builder);
}

Usage bench_console(const Fixture *fixture, const char *awaited)
{
    g_auto(GStrv) command = command_for(fixture, (const char *[]){NULL});
    g_setenv("TERM", "xterm", TRUE);
    const gint64 start = g_get_monotonic_time();
    int terminal = -1;
    const pid_t child =
        forkpty(&terminal, NULL, NULL, &(struct winsize){.ws_row = 50, .ws_col = 160});
    if (child == 0)
        _exit(execv(command[0], command));
    g_autoptr(GString) shown = g_string_new(NULL);
    while (strstr(shown->str, awaited) == NULL) {
        char bytes[4096];
        ck_assert_msg(bench_seconds_since(start) < 60, "the console shows: %.3000s", shown->str);
        const ssize_t size = read(terminal, bytes, sizeof bytes);
        ck_assert_msg(size > 0, "the console ended");
        g_string_append_len(shown, bytes, size);
    }
    const double seconds = bench_seconds_since(start);
    struct rusage usage;
    close(terminal);
    ck_assert_int_eq(wait4(child, NULL, 0, &usage), child);
    return (Usage){seconds, (double)usage.ru_maxrss / 1024};
}

Usage bench_program_exiting(const Fixture *fixture, const char *const *arguments, int code)
{
    g_auto(GStrv) command = command_for(fixture, arguments);
    const GSpawnFlags flags =
        G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL;
    sync();
    const gint64 start = g_get_monotonic_time();
    GPid child = 0;
    int status = 0;
    struct rusage usage;
    ck_assert(g_spawn_async(NULL, command, NULL, flags, NULL, NULL, &child, NULL));
    ck_assert_int_eq(wait4(child, &status, 0, &usage), child);
    ck_assert_msg(WIFEXITED(status) && (code < 0 || WEXITSTATUS(status) == code), "wait status %#x",
                  status);
    return (Usage){bench_seconds_since(start), (double)usage.ru_maxrss / 1024};
}

Usage bench_program(const Fixture *fixture, const char *const *arguments)
{
    return bench_program_exiting(fixture, arguments, 0);
}

static const struct {
    const char *name;
    void (*add)(Suite *suite);
} parts[] = {{"rollback", rollback_add},
             {"browsing", browsing_add},
             {"trips", trips_add},
             {"checkpoints", checkpoints_add},
             {"growth", growth_add}};

/* bench PROGRAM [PART] ROWS..., where a PART runs alone */
int main(int argc, char **argv)
{
    bench_rows = g_array_new(FALSE, FALSE, sizeof(int));
    program = argv[1];
    const char *only = NULL;
    for (size_t i = 0; argc > 2 && i < G_N_ELEMENTS(parts); i++)
        only = g_str_equal(argv[2], parts[i].name) ? argv[2] : only;
    for (int i = 2 + (only != NULL); i < argc; i++) {
        gint64 number = 0;
        if (!g_ascii_string_to_signed(argv[i], 10, 1000, 100000000, &number, NULL) ||
            number % 1000 != 0) {
            g_printerr("%s is no number of rows in whole thousands, up to 100000000.\n", argv[i]);
            return 2;
        }
        const int rows = (int)number;
        g_array_append_val(bench_rows, rows);
    }
    if (bench_rows->len == 0)
        g_array_append_val(bench_rows, ((int){USUAL_ROWS}));
    Suite *suite = suite_create("bench");
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (only == NULL || g_str_equal(only, parts[i].name))
            parts[i].add(suite);
    }
    return fixture_run(suite);
}
