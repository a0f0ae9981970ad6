/* The SQLite driver. */
#include <sqlite3.h>

#include "base/i18n.h"
#include "db/drivers.h"
#include "db/sqlite_claims.h"
#include "db/sqlite_revision.h"
#include "db/sqlite_sha3.h"
#include "db/sqlite_tally.h"

enum { INSTRUCTIONS_BETWEEN_CANCEL_CHECKS = 10000, BUSY_PAUSE_MS = 10 };

typedef struct {
    Db db;
    sqlite3 *handle;
    int lock_timeout_ms;
    gint64 busy_until;
    Rows *tallied; /* by the statement that is running */
} Sqlite;

static int on_progress(void *data)
{
    return db_cancel_requested(data);
}

/* SQLite's own busy timeout could not be cancelled. */
static int on_busy(void *data, int earlier_calls)
{
    Sqlite *self = data;
    const gint64 now = g_get_monotonic_time();
    if (earlier_calls == 0)
        self->busy_until = now + self->lock_timeout_ms * G_TIME_SPAN_MILLISECOND;
    if (now >= self->busy_until || db_cancel_requested(&self->db))
        return 0;
    sqlite3_sleep(BUSY_PAUSE_MS);
    return 1;
}

/* A guard's message comes on lines of its own, quoted in an error of SQLite's: see sqlite.sql. */
static bool fail_refused(const char *quoted, GError **error)
{
    g_autoptr(GString) words = g_string_new(quoted);
    g_string_truncate(words, words->len - strlen("\n'"));
    g_string_replace(words, "''", "'", 0);
    int refusal = REFUSAL_END - 1;
    while (refusal > 0 &&
           !g_str_has_prefix(quoted + strlen(DB_REFUSAL_START), db_refusal_name((Refusal)refusal)))
        refusal--;
    return db_fail(refusal, false, words->str, error);
}

static bool fail(const Sqlite *self, GError **error)
{
    const int code = sqlite3_errcode(self->handle);
    if (code == SQLITE_INTERRUPT || (code == SQLITE_BUSY && db_cancel_requested(&self->db)))
        return db_fail_interrupted(error);
    const char *words = sqlite3_errmsg(self->handle);
    const char *quoted = strstr(words, "'\n" DB_REFUSAL_START);
    return quoted != NULL ? fail_refused(quoted + 2, error)
                          : db_fail(0, code == SQLITE_BUSY, words, error);
}

static bool is_notice(sqlite3_stmt *statement, int column)
{
    return g_strcmp0(sqlite3_column_name(statement, column), "notice") == 0;
}

static void read_cell(const Sqlite *self, sqlite3_stmt *statement, int column, Rows *rows)
{
    if (sqlite3_column_type(statement, column) == SQLITE_BLOB) {
        const guint8 *bytes = sqlite3_column_blob(statement, column);
        rows_add_binary(rows, bytes, (gsize)sqlite3_column_bytes(statement, column));
        return;
    }
    const char *text = (const char *)sqlite3_column_text(statement, column);
    rows_add(rows, text, sqlite3_column_bytes(statement, column));
    if (text != NULL && is_notice(statement, column))
        db_notify(&self->db, text, false);
}

/* Replaces *last when the statement has a result. A bare notice is none, as on the servers. */
static bool run_statement(const Sqlite *self, sqlite3_stmt *statement, Rows **last, GError **error)
{
    const int columns = sqlite3_column_count(statement);
    g_autoptr(Rows) rows = rows_new((guint)columns);
    int status = SQLITE_OK;
    while ((status = sqlite3_step(statement)) == SQLITE_ROW) {
        for (int column = 0; column < columns; column++)
            read_cell(self, statement, column, rows);
        db_turn_page(&self->db, rows);
    }
    if (status != SQLITE_DONE)
        return fail(self, error);
    if (columns > 1 || (columns == 1 && !is_notice(statement, 0))) {
        rows_free(*last);
        *last = g_steal_pointer(&rows);
    }
    return true;
}

static bool run_next(Sqlite *self, const char **sql, Rows **last, GError **error)
{
    sqlite3_stmt *statement = NULL;
    if (sqlite3_prepare_v2(self->handle, *sql, -1, &statement, sql) != SQLITE_OK)
        return fail(self, error);
    if (statement == NULL) /* only comments were left */
        return true;
    /* A short statement ends before the progress handler is ever called. */
    const bool done = db_cancel_requested(&self->db) ? db_fail_interrupted(error)
                                                     : run_statement(self, statement, last, error);
    sqlite3_finalize(statement);
    if (self->tallied != NULL) {
        rows_free(*last);
        *last = g_steal_pointer(&self->tallied);
    }
    return done;
}

static Rows *sqlite_query(Db *db, const char *sql, GError **error)
{
    g_autoptr(Rows) last = rows_new(0);
    while (*sql != '\0') {
        if (!run_next((Sqlite *)db, &sql, &last, error))
            return NULL;
    }
    return g_steal_pointer(&last);
}

static void sqlite_close(Db *db)
{
    sqlite3_close(((Sqlite *)db)->handle);
    g_free(db);
}

static bool fail_to_open(const Sqlite *self, const char *path, GError **error)
{
    const int code = sqlite3_errcode(self->handle);
    const int cause = sqlite3_system_errno(self->handle);
    if (code == SQLITE_BUSY || code == SQLITE_INTERRUPT)
        return fail(self, error);
    if (code == SQLITE_NOTADB)
        return error_set(error, ERROR_CONNECTION, _("%s is not a SQLite database. Check the path."),
                         path);
    return error_set(error, ERROR_CONNECTION,
                     _("Cannot open the SQLite file %s: %s. Check the path; a server's address "
                       "starts with sqlserver:// or postgresql://."),
                     path,
                     code == SQLITE_CANTOPEN && cause != 0 ? g_strerror(cause)
                                                           : sqlite3_errmsg(self->handle));
}

static bool open_file(Sqlite *self, const DbOptions *options)
{
    /* With a folder in front, "file:..." and ":memory:" are names like any other. */
    const char *location = options->address->location;
    g_autofree char *path = g_strconcat(g_path_is_absolute(location) ? "" : "./", location, NULL);
    const int flags = options->read_only ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE;
    if (sqlite3_open_v2(path, &self->handle, flags, NULL) != SQLITE_OK)
        return false;

    /* Otherwise a misspelt "column" is a string, and a condition on it can match every row. */
    sqlite3_db_config(self->handle, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    sqlite3_db_config(self->handle, SQLITE_DBCONFIG_DQS_DDL, 0, NULL);
    sqlite_add_tally(self->handle, &self->tallied);
    sqlite3_busy_handler(self->handle, on_busy, self);
    sqlite3_progress_handler(self->handle, INSTRUCTIONS_BETWEEN_CANCEL_CHECKS, on_progress, self);
    sqlite_claims_add(self->handle);
    sqlite_add_sha3(self->handle);
    sqlite_add_revision(self->handle);

    /* Opening reads nothing, so it takes a query to learn whether this is a database. */
    return sqlite3_exec(self->handle, "PRAGMA schema_version", NULL, NULL, NULL) == SQLITE_OK;
}

Db *sqlite_open(const DbOptions *options, GError **error)
{
    static const DbDriver driver = {sqlite_query, sqlite_close};
    Sqlite *self = g_new0(Sqlite, 1);
    self->db = (Db){.driver = &driver, .cancel = options->cancel};
    self->lock_timeout_ms = options->lock_timeout_ms;
    if (open_file(self, options))
        return &self->db;
    fail_to_open(self, options->address->location, error);
    sqlite_close(&self->db);
    return NULL;
}
