#include "engine/client.h"

static bool is_installed(const char *program)
{
    g_autofree char *path = g_find_program_in_path(program);
    return path != NULL;
}

static bool uses_sqlcmd;

void client_use_sqlcmd(void)
{
    uses_sqlcmd = true;
}

bool client_has_sqlcmd(void)
{
    return is_installed("sqlcmd");
}

EngineSet client_engines(EngineSet engines, int tests)
{
    const bool found[] = {[ENGINE_SQLITE] = is_installed("sqlite3"),
                          [ENGINE_SQLSERVER] = is_installed("bsqldb") && is_installed("tsql"),
                          [ENGINE_POSTGRESQL] = is_installed("psql")};
    for (guint engine = 0; engine < G_N_ELEMENTS(found); engine++) {
        if (!found[engine] && (engines & (1U << engine)) != 0) {
            runner_skip(tests, "sqlite3, psql or FreeTDS's clients are not installed");
            engines &= ~(1U << engine);
        }
    }
    return engines;
}

static char *write_freetds_config(const Address *address)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text,
                    "[server]\nhost = %s\ntds version = 7.4\nclient charset = UTF-8\n"
                    "encryption = %s\n",
                    address->host, address->encrypt == ENCRYPT_OFF ? "off" : "require");
    if (address->instance != NULL)
        g_string_append_printf(text, "instance = %s\n", address->instance);
    else if (address->port != 0)
        g_string_append_printf(text, "port = %u\n", address->port);
    return runner_write("freetds.conf", text->str, -1);
}

/* Each test is a process of its own, so it may set the client's environment for good. */
static void add_command(GStrvBuilder *command, const Fixture *fixture, ClientKind kind)
{
    g_autoptr(Address) address = address_parse(fixture->url, NULL);
    g_setenv("LC_ALL", "C.UTF-8", TRUE);
    if (fixture->engine == ENGINE_SQLITE) {
        g_strv_builder_add_many(command, "sqlite3", "-init", "/dev/null", fixture->url, NULL);
    } else if (fixture->engine == ENGINE_POSTGRESQL) {
        if (fixture->password != NULL)
            g_setenv("PGPASSWORD", fixture->password, TRUE);
        g_strv_builder_add_many(command, "psql", "-X", "-w", "-d", fixture->url, NULL);
    } else if (uses_sqlcmd && kind == CLIENT_STOPS) {
        g_autofree char *server = address->port != 0
                                      ? g_strdup_printf("%s,%u", address->host, address->port)
                                      : g_strdup(address->host);
        g_autofree char *path = runner_path("saved.sql");
        g_setenv("SQLCMDPASSWORD", fixture->password, TRUE);
        g_strv_builder_add_many(command, "sqlcmd", "-b", "-C", "-S", server, "-d",
                                address->database, "-U", address->user, "-i", path, NULL);
    } else {
        g_autofree char *config = write_freetds_config(address);
        g_setenv("FREETDSCONF", config, TRUE);
        g_strv_builder_add_many(command, kind == CLIENT_STOPS ? "bsqldb" : "tsql", "-S", "server",
                                "-D", address->database, NULL);
        if (address->user != NULL && fixture->password != NULL)
            g_strv_builder_add_many(command, "-U", address->user, "-P", fixture->password, NULL);
    }
}

/* Returns all that the client printed. */
static char *run(const Fixture *fixture, ClientKind kind, const char *script, bool *succeeded)
{
    g_autoptr(GString) text = g_string_new(script);
    if (kind == CLIENT_CARRIES_ON && fixture->engine == ENGINE_POSTGRESQL)
        ck_assert_uint_eq(g_string_replace(text, "\\set ON_ERROR_STOP on\n", "", 0), 1);
    g_autofree char *path = runner_write("saved.sql", text->str, -1);
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add_many(command, "sh", "-c", "exec \"$@\" <\"$0\" 2>&1", path, NULL);
    add_command(command, fixture, kind);
    g_auto(GStrv) arguments = g_strv_builder_end(command);
    char *output = NULL;
    int status = 0;
    ck_assert(g_spawn_sync(NULL, arguments, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output, NULL,
                           &status, NULL));
    *succeeded = g_spawn_check_wait_status(status, NULL);
    return output;
}

void client_run(const Fixture *fixture, const char *script)
{
    bool succeeded = false;
    g_autofree char *output = run(fixture, CLIENT_STOPS, script, &succeeded);
    ck_assert_msg(succeeded, "the script failed: %.1500s", output);
}

void client_expect_refusal(const Fixture *fixture, ClientKind kind, const char *script,
                           const char *words)
{
    bool succeeded = false;
    g_autofree char *output = run(fixture, kind, script, &succeeded);
    ck_assert_msg(strstr(output, words) != NULL && (!succeeded || kind == CLIENT_CARRIES_ON),
                  "expected the refusal \"%s\", got: %.1500s", words, output);
}
