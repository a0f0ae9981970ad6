#include "db/db.h"

#include "base/i18n.h"

static void close_lost(Db *db)
{
    g_free(db);
}

Db *db_new_lost(void)
{
    static const DbDriver driver = {.close = close_lost};
    Db *db = g_new0(Db, 1);
    *db = (Db){.driver = &driver, .lost = true};
    return db;
}

void db_close(Db *db)
{
    if (db != NULL)
        db->driver->close(db);
}

static bool may_send(Db *db, const char *sql, GError **error)
{
    /* FreeTDS cuts a batch at a bad byte and runs the first part, perhaps without its WHERE. */
    const char *end = NULL;
    if (!g_utf8_validate(sql, -1, &end))
        return error_set(error, ERROR_USAGE,
                         _("The SQL is not valid UTF-8 at byte %ld, so none of it was sent."),
                         (long)(end - sql) + 1);
    if (db->lost)
        return db_fail_lost(db, "", error);
    if (db_cancel_requested(db))
        return db_fail_interrupted(error);
    return true;
}

Rows *db_query(Db *db, const char *sql, GError **error)
{
    return may_send(db, sql, error) ? db->driver->query(db, sql, error) : NULL;
}

bool db_execute(Db *db, const char *sql, GError **error)
{
    g_autoptr(Rows) rows = db_query(db, sql, error);
    return rows != NULL;
}

bool db_stream(Db *db, const char *sql, DbPage page, void *data, GError **error)
{
    db->page = page;
    db->page_data = data;
    g_autoptr(Rows) rest = db_query(db, sql, error);
    db->page = NULL;
    if (rest != NULL && rest->count > 0)
        page(rest, data);
    return rest != NULL;
}

void db_turn_page(const Db *db, Rows *rows)
{
    enum { PAGE_ROWS = 500 };
    if (db->page == NULL || rows->count < PAGE_ROWS)
        return;
    db->page(rows, db->page_data);
    rows->count = 0;
    g_ptr_array_set_size(rows->cells, 0);
    g_string_chunk_free(rows->text);
    rows->text = g_string_chunk_new(PAGE_ROWS);
}

void db_end_result(Db *db, Rows *rows)
{
    GPtrArray *results = db->results;
    /* ct-lib may announce one result set twice. */
    if (results == NULL || (results->len > 0 && results->pdata[results->len - 1] == rows))
        return;
    g_ptr_array_add(results, rows_ref(rows));
    db->room -= rows->cells->len;
}

bool db_number(Db *db, const char *sql, gint64 *number, GError **error)
{
    g_autoptr(Rows) rows = db_query(db, sql, error);
    if (rows == NULL)
        return false;
    *number = rows_number(rows, 0, 0);
    return true;
}

bool db_cancel_requested(const Db *db)
{
    return db->room < 0 || (db->cancel != NULL && atomic_load(db->cancel));
}

void db_notify(const Db *db, const char *text, bool cut)
{
    if (db->notice != NULL)
        db->notice(text, cut, db->notice_data);
}

const char *db_refusal_name(Refusal refusal)
{
    return (const char *[]){NULL,          "stale plan",     "load running",
                            "already run", "other database", "blocked"}[refusal];
}

bool db_fail(int refusal, bool lock_timeout, const char *words, GError **error)
{
    if (refusal < REFUSAL_STALE || refusal >= REFUSAL_END)
        return error_set(error, lock_timeout ? ERROR_LOCK_TIMEOUT : ERROR_FAILED, "%s", words);
    g_set_error_literal(error, REFUSAL_DOMAIN, refusal, words);
    return false;
}

bool db_fail_interrupted(GError **error)
{
    return error_set(error, ERROR_INTERRUPTED, _("Cancelled."));
}

bool db_fail_lost(Db *db, const char *detail, GError **error)
{
    db->lost = true;
    if (*detail == '\0')
        return error_set(error, ERROR_CONNECTION, _("The connection to the server was lost."));
    return error_set(error, ERROR_CONNECTION, _("The connection to the server was lost: %s"),
                     detail);
}

bool db_fail_without_password(const DbOptions *options, GError **error)
{
    if (options->wants_password != NULL)
        *options->wants_password = true;
    return error_set(error, ERROR_CONNECTION,
                     _("%s needs a password. Set LOADREWIND_PASSWORD, give the profile a "
                       "password_command, or run on a terminal to be asked."),
                     options->address->label);
}
