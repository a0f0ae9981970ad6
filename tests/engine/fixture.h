/*
 * An empty database for one test, on whichever engine the test was registered for. Every helper
 * fails the test when it cannot do its job, and the caller frees every string returned.
 *
 *     START_TEST(a_reset_empties_the_table)
 *     {
 *         g_autoptr(Fixture) fixture = fixture_new();
 *         fixture_sql(fixture, "CREATE TABLE {fact.sale} (id {identity}, job int);"
 *                              "INSERT INTO {fact.sale} (job) VALUES (1)");
 *         fixture_rules(fixture, "{ match = \"fact.*\"; load = \"job\"; }");
 *         fixture_do(fixture, REQUEST(ACTION_RESET, .tables = LIST("fact.sale")));
 *         fixture_expect_table(fixture, "fact.sale", "");
 *     }
 *
 * CK_RUN_CASE=sqlite, postgresql or sqlserver runs one engine, and CK_INCLUDE_TAGS=NAME one test.
 */
#pragma once

#include "base/checks.h"
#include "plan/plan.h"
#include "support/expect.h"
#include "support/runner.h"

typedef enum {
    ON_SQLITE = 1 << ENGINE_SQLITE,
    ON_SQLSERVER = 1 << ENGINE_SQLSERVER,
    ON_POSTGRESQL = 1 << ENGINE_POSTGRESQL,
    ON_SERVERS = ON_SQLSERVER | ON_POSTGRESQL,
    ON_ALL = ON_SQLITE | ON_SERVERS,
} EngineSet;

typedef struct {
    Engine engine;
    bool babelfish;
    char *name;           /* of the database */
    char *url;            /* for -d: without a password, and a path on SQLite */
    const char *password; /* or NULL */
    Db *db;               /* the test's own connection, in UTC */
    char *config_path;    /* NULL until fixture_config() */
    Config *config;
    WarehouseOptions options; /* may be changed; fixture_close() makes that count */
    Warehouse *warehouse;     /* NULL until fixture_warehouse() */
    GHashTable *schemas;
} Fixture;

/* A Request, and a list for one, that last until the end of the block. Plans copy them. */
#define REQUEST(...) (&(Request){.kind = __VA_ARGS__})
#define LIST(...) ((GStrv)(const char *[]){__VA_ARGS__, NULL})
#define TEXT(text) ((char *)(text))

/* Adds test for each _i below repeats on each engine, or counts it as skipped there. */
void fixture_add(Suite *suite, const TTest *test, int repeats, EngineSet engines);

/* Adds a T-SQL test that Babelfish cannot run, where it counts as skipped for this reason. */
void fixture_add_for_microsoft(Suite *suite, const TTest *test, const char *reason);

/* Adds a T-SQL test that only Babelfish can run. */
void fixture_add_for_babelfish(Suite *suite, const TTest *test, int repeats);

/* Adds a test that counts as skipped on an older server. */
void fixture_add_for_postgresql_18(Suite *suite, const TTest *test, int repeats);

/* As runner_run(). Afterwards it drops whatever databases and logins the tests have left. */
int fixture_run(Suite *suite);

/* The running test's engine, and whichever of three values goes with it. */
Engine fixture_engine(void);
const char *fixture_pick(const char *sqlite, const char *postgresql, const char *sqlserver);

Fixture *fixture_new(void);
void fixture_free(Fixture *fixture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Fixture, fixture_free)

/* Another connection like `db`. */
Db *fixture_connect(const Fixture *fixture);

/*
 * On a server: makes a login without rights, as which the warehouse is opened from now on.
 * Returns its name, for GRANT.
 */
char *fixture_use_new_login(Fixture *fixture);

/* dialect.c */

/*
 * Makes SQL portable. {schema.table} becomes the quoted name, and its schema is created. Types:
 * {identity} (a primary key), {time} (to the microsecond), {zoned}, {date}, {bit}, {text} (short
 * enough to index), {long}, {binary}. Also {N}'text', {true}, {false} and {x:00ff}. Any other
 * braces stay. Column names take double quotes everywhere.
 */
char *fixture_expand(Fixture *fixture, const char *sql);

/* These expand their SQL, and run it on `db`. expected is as for expect_rows(). */
void fixture_sql(Fixture *fixture, const char *sql);
void fixture_sqlf(Fixture *fixture, const char *format, ...) G_GNUC_PRINTF(2, 3);
gint64 fixture_number(Fixture *fixture, const char *sql);
void fixture_expect_rows(Fixture *fixture, const char *sql, const char *expected);

/* dump.c */

bool fixture_has_table(Fixture *fixture, const char *table);

/*
 * All of "schema.table" as sorted lines of "a|b|NULL\n", read without the product's SQL. Flags are
 * 1 and 0, binary data is hexadecimal, and a server's times lose the zeros that end a fraction.
 */
char *fixture_dump(Fixture *fixture, const char *table);
void fixture_expect_table(Fixture *fixture, const char *table, const char *dump);

/* Sorts lines, which it does not take, into the form of a dump. */
char *fixture_sorted(GPtrArray *lines);

/* Fails with the first line that differs. */
void fixture_expect_same(const char *what, const char *actual, const char *expected);

/* plans.c */

/* Sets the whole config, or just its list of table rules. Both close the warehouse. */
void fixture_config(Fixture *fixture, const char *text);
void fixture_rules(Fixture *fixture, const char *rules);

/* Opens it on first use. The fixture owns it. */
Warehouse *fixture_warehouse(Fixture *fixture);
void fixture_close(Fixture *fixture);

/* These refresh the catalog first. The table lasts until the next refresh. */
const Table *fixture_table(Fixture *fixture, const char *table);
Timeline *fixture_timeline(Fixture *fixture, const char *table);

/* If main() sets it, each rollback is also planned as if its tables were large, to the same end. */
extern bool fixture_compares_with_recent;

Plan *fixture_plan(Fixture *fixture, const Request *request);
void fixture_expect_no_plan(Fixture *fixture, const Request *request, ErrorCode code,
                            const char *words);
void fixture_apply(Fixture *fixture, const Plan *plan);
void fixture_expect_no_apply(Fixture *fixture, const Plan *plan, ErrorCode code, const char *words);

/* Plans and applies what must be neither blocked nor idle. */
void fixture_do(Fixture *fixture, const Request *request);

/* The request is blocked by this check, and apply refuses it. words may be "". */
void fixture_expect_blocked(Fixture *fixture, const Request *request, const char *name,
                            const char *words);

/* The journal, newest first, as "undo succeeded, rollback undone". */
void fixture_expect_journal(Fixture *fixture, const char *expected);

void expect_blocker(const GPtrArray *checks, const char *name, const char *words);
void expect_warning(const GPtrArray *checks, const char *name, const char *words);
void expect_unblocked(const GPtrArray *checks);
