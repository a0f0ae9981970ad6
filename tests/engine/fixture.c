/* Registering tests by engine, and making and dropping their databases. */
#include "engine/fixture.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/text.h"
#include "db/open.h"
#include "loaders/loaders.h"
#include "support/servers.h"

/* A Babelfish session takes seconds to warm up, and several programs may share a machine. */
enum { ENGINES = 3, LOCK_TIMEOUT_MS = 5000, TIMEOUT_SECONDS = 300 };

#define LOGIN_PASSWORD "Limited-test1"

static const char *const engine_names[ENGINES] = {[ENGINE_SQLITE] = "sqlite",
                                                  [ENGINE_SQLSERVER] = "sqlserver",
                                                  [ENGINE_POSTGRESQL] = "postgresql"};

static Engine current_engine;
static int skipped[ENGINES];
static bool used[ENGINES];
static char run_prefix[sizeof "loadrewind_test_01234567"];

static void choose_sqlite(void)
{
    current_engine = ENGINE_SQLITE;
}

/*
 * Babelfish's catalog views fail while any database is being dropped. So test programs take turns:
 * a test shares this lock, a clean-up holds it alone, and each keeps it until its process ends.
 */
static void take_turn(int operation)
{
    static int folder = -1;
    if (folder < 0)
        folder = open(".", O_RDONLY | O_CLOEXEC);
    flock(folder, operation);
}

static void choose_sqlserver(void)
{
    take_turn(LOCK_SH);
    current_engine = ENGINE_SQLSERVER;
}

static void choose_postgresql(void)
{
    current_engine = ENGINE_POSTGRESQL;
}

Engine fixture_engine(void)
{
    return current_engine;
}

const char *fixture_pick(const char *sqlite, const char *postgresql, const char *sqlserver)
{
    if (current_engine == ENGINE_SQLITE)
        return sqlite;
    return current_engine == ENGINE_POSTGRESQL ? postgresql : sqlserver;
}

void fixture_add(Suite *suite, const TTest *test, int repeats, EngineSet engines)
{
    static const SFun choosers[ENGINES] = {[ENGINE_SQLITE] = choose_sqlite,
                                           [ENGINE_SQLSERVER] = choose_sqlserver,
                                           [ENGINE_POSTGRESQL] = choose_postgresql};
    for (int engine = 0; engine < ENGINES; engine++) {
        if ((engines & (1U << engine)) == 0)
            continue;
        if (engine != ENGINE_SQLITE && servers_get((Engine)engine)->url == NULL) {
            skipped[engine] += repeats;
            continue;
        }
        TCase *group = runner_case(suite, engine_names[engine]);
        tcase_set_timeout(group, TIMEOUT_SECONDS);
        tcase_set_tags(group, test->name);
        tcase_add_checked_fixture(group, choosers[engine], NULL);
        runner_add(group, test, repeats, NULL);
        used[engine] = true;
    }
}

/* It asserts nothing, as it also runs outside any test. */
static Db *open_server(Engine engine, GError **error)
{
    const Server *server = servers_get(engine);
    g_autoptr(Address) address = address_parse(server->url, error);
    return address != NULL
               ? db_open(&(DbOptions){.address = address, .password = server->password}, error)
               : NULL;
}

static bool is_babelfish(Db *db)
{
    g_autoptr(Rows) rows = db_query(db, "SELECT 1 WHERE @@VERSION LIKE 'Babelfish%'", NULL);
    return rows != NULL && rows->count > 0;
}

void fixture_add_for_microsoft(Suite *suite, const TTest *test, const char *reason)
{
    g_autoptr(Db) db =
        servers_get(ENGINE_SQLSERVER)->url != NULL ? open_server(ENGINE_SQLSERVER, NULL) : NULL;
    if (db != NULL && is_babelfish(db))
        runner_skip(1, reason);
    else
        fixture_add(suite, test, 1, ON_SQLSERVER);
}

void fixture_add_for_babelfish(Suite *suite, const TTest *test, int repeats)
{
    g_autoptr(Db) db =
        servers_get(ENGINE_SQLSERVER)->url != NULL ? open_server(ENGINE_SQLSERVER, NULL) : NULL;
    if (db != NULL && !is_babelfish(db))
        runner_skip(repeats, "the test's SQL is in Babelfish's dialect");
    else
        fixture_add(suite, test, repeats, ON_SQLSERVER);
}

void fixture_add_for_postgresql_18(Suite *suite, const TTest *test, int repeats)
{
    g_autoptr(Db) db =
        servers_get(ENGINE_POSTGRESQL)->url != NULL ? open_server(ENGINE_POSTGRESQL, NULL) : NULL;
    gint64 version = 0;
    if (db != NULL && db_number(db, "SHOW server_version_num", &version, NULL) && version < 180000)
        runner_skip(repeats, "the server is older than PostgreSQL 18");
    else
        fixture_add(suite, test, repeats, ON_POSTGRESQL);
}

static void drop_each(Db *server, const char *names, const char *statement)
{
    g_autofree char *query =
        g_strdup_printf("SELECT n.name FROM %s AS n WHERE n.name LIKE '%s%%'", names, run_prefix);
    g_autoptr(GError) error = NULL;
    g_autoptr(Rows) rows = db_query(server, query, &error);
    for (guint i = 0; rows != NULL && i < rows->count; i++) {
        g_autoptr(GString) sql = g_string_new(statement);
        g_string_replace(sql, "{}", rows_text(rows, i, 0), 0);
        g_clear_error(&error);
        if (!db_execute(server, sql->str, &error))
            g_printerr("%s: %s\n", sql->str, error->message);
    }
}

/* A test that fails never reaches its own clean-up, so the parent process does it for all. */
static void drop_leftovers(Engine engine)
{
    g_autoptr(Db) server = open_server(engine, NULL);
    if (server != NULL && engine == ENGINE_POSTGRESQL) {
        drop_each(server, "(SELECT datname AS name FROM pg_database)", "DROP DATABASE {} (FORCE)");
        drop_each(server, "(SELECT rolname AS name FROM pg_roles)", "DROP ROLE {}");
    } else if (server != NULL) {
        take_turn(LOCK_EX);
        drop_each(server, "sys.databases", "DROP DATABASE {}");
        drop_each(server, "sys.server_principals", "DROP LOGIN {}");
    }
}

int fixture_run(Suite *suite)
{
    g_autofree char *unique = g_uuid_string_random();
    g_snprintf(run_prefix, sizeof run_prefix, "loadrewind_test_%.8s", unique);
    for (int engine = 0; engine < ENGINES; engine++) {
        if (skipped[engine] > 0)
            runner_skip(skipped[engine], servers_get((Engine)engine)->skip_reason);
    }
    const int status = runner_run(suite, NULL);
    for (int engine = 0; engine < ENGINES; engine++) {
        if (used[engine] && engine != ENGINE_SQLITE)
            drop_leftovers((Engine)engine);
    }
    return status;
}

static char *replaced(const char *text, const char *pattern, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_DEFAULT, G_REGEX_MATCH_DEFAULT, NULL);
    return g_regex_replace(regex, text, -1, 0, replacement, G_REGEX_MATCH_DEFAULT, NULL);
}

static void create_database(Fixture *fixture)
{
    const Server *server = servers_get(fixture->engine);
    g_autoptr(GError) error = NULL;
    g_autoptr(Db) db = open_server(fixture->engine, &error);
    g_autofree char *sql = g_strconcat("CREATE DATABASE ", fixture->name,
                                       fixture_pick("", " STRATEGY FILE_COPY", ""), NULL);
    ck_assert_msg(db != NULL, "%s", error->message);
    /* Babelfish fails one of two test programs that make a database at the same moment. */
    for (int tries = 1; !db_execute(db, sql, &error); tries++) {
        ck_assert_msg(tries < 5 && strstr(error->message, "concurrently updated") != NULL, "%s",
                      error->message);
        g_clear_error(&error);
    }
    g_autofree char *path = g_strconcat("\\1/", fixture->name, NULL);
    fixture->url = replaced(server->url, "^(\\w+://[^/?]*)[^?]*", path);
    fixture->password = server->password;
}

Db *fixture_connect(const Fixture *fixture)
{
    Db *db = expect_open(fixture->url, (DbOptions){.password = fixture->password,
                                                   .lock_timeout_ms = LOCK_TIMEOUT_MS});
    expect_rows(db,
                fixture_pick("PRAGMA synchronous = OFF",
                             "SET TimeZone = 'UTC'; SET DateStyle = ISO",
                             "SET QUOTED_IDENTIFIER, ANSI_NULLS, ANSI_PADDING, ANSI_WARNINGS ON;"
                             "SET ARITHABORT, CONCAT_NULL_YIELDS_NULL ON; SET TEXTSIZE 2147483647"),
                "");
    return db;
}

Fixture *fixture_new(void)
{
    static int made;
    Fixture *fixture = g_new0(Fixture, 1);
    fixture->engine = current_engine;
    fixture->name = g_strdup_printf("%s_%ld_%d", run_prefix, (long)getpid(), ++made);
    fixture->schemas = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (fixture->engine == ENGINE_SQLITE)
        fixture->url = runner_write(fixture->name, "", 0);
    else
        create_database(fixture);
    fixture->db = fixture_connect(fixture);
    fixture->babelfish = fixture->engine == ENGINE_SQLSERVER && is_babelfish(fixture->db);
    fixture->options = (WarehouseOptions){
        .password = fixture->password, .loaders = loaders_all, .lock_timeout_ms = LOCK_TIMEOUT_MS};
    return fixture;
}

char *fixture_use_new_login(Fixture *fixture)
{
    const char *login = fixture->name;
    if (fixture->engine == ENGINE_POSTGRESQL) {
        fixture_sqlf(fixture, "CREATE ROLE %s LOGIN PASSWORD '" LOGIN_PASSWORD "'", login);
    } else {
        fixture_sqlf(fixture, "CREATE LOGIN %s WITH PASSWORD = '" LOGIN_PASSWORD "'", login);
        fixture_sqlf(fixture, "CREATE USER %s FOR LOGIN %s", login, login);
    }
    g_autofree char *user = g_strconcat("://", login, "@", NULL);
    text_take(&fixture->url, replaced(fixture->url, "://([^/@]*@)?", user));
    fixture->password = fixture->options.password = LOGIN_PASSWORD;
    fixture_close(fixture);
    return g_strdup(login);
}

/* Dropped at once, its files never reach the disk. If that fails, drop_leftovers() says why. */
static void drop_postgresql(const Fixture *fixture)
{
    g_autoptr(Db) server = open_server(ENGINE_POSTGRESQL, NULL);
    g_autofree char *sql = g_strdup_printf("DROP DATABASE %s (FORCE)", fixture->name);
    rows_free(server != NULL ? db_query(server, sql, NULL) : NULL);
}

/* A T-SQL database stays until the run ends: the server may still be closing its sessions. */
void fixture_free(Fixture *fixture)
{
    if (fixture == NULL)
        return;
    fixture_close(fixture);
    g_clear_pointer(&fixture->db, db_close);
    if (fixture->engine == ENGINE_POSTGRESQL)
        drop_postgresql(fixture);
    g_clear_pointer(&fixture->config, config_free);
    g_hash_table_unref(fixture->schemas);
    g_free(fixture->config_path);
    g_free(fixture->name);
    g_free(fixture->url);
    g_free(fixture);
}
