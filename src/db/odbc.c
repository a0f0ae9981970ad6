/* The SQL Server driver on unixODBC, for Microsoft's ODBC driver or FreeTDS's. */
#include "db/odbc_login.h"
#include "db/watch.h"

enum {
    CHUNK_UNITS = 8192,
    MESSAGE_UNITS = 16384, /* twice the longest PRINT */
    NAME_UNITS = 256,
    SEVERITY_ERROR = 16,
    MICROSOFT_SEVERITY_FIELD = -1151, /* SQL_DIAG_SS_SEVERITY */
    FREETDS_FIRST_OWN_ERROR = 20000,
    FREETDS_LAST_OWN_ERROR = 20299,
    TYPE_CLR = -151, /* SQL_SS_UDT */
};

typedef struct {
    Sqlserver tds;
    bool is_freetds;
    SQLHENV environment;
    SQLHDBC connection;
    bool connected;
    OdbcToken *token;

    /* While a request runs. */
    SQLHSTMT statement;
    Watch *watch;
    gint64 cancel_again;
} Odbc;

/* One diagnostic record. */
typedef struct {
    SQLWCHAR state[SQL_SQLSTATE_SIZE + 1];
    SQLINTEGER number;
    SQLINTEGER severity;
    SQLSMALLINT length;
    SQLWCHAR text[MESSAGE_UNITS];
} Record;

static bool has_class(const Record *record, const char *digits)
{
    return record->state[0] == digits[0] && record->state[1] == digits[1];
}

/* A message may end inside a character. */
static char *narrow(const SQLWCHAR *text)
{
    glong valid = 0;
    char *whole = g_utf16_to_utf8(text, -1, &valid, NULL, NULL);
    return whole != NULL ? whole : g_utf16_to_utf8(text, valid, NULL, NULL, NULL);
}

/* Whoever passes a message on puts a name in front: [Microsoft][ODBC Driver 18...][SQL Server]. */
static void take_record(Odbc *self, const Record *record)
{
    static const char server_mark[] = "[SQL Server]";
    g_autofree char *text = narrow(record->text);
    const char *words = text;
    bool from_server = false;
    while (!from_server && *words == '[' && strchr(words, ']') != NULL) {
        from_server = g_str_has_prefix(words, server_mark);
        words = strchr(words, ']') + 1;
    }
    const bool is_warning = has_class(record, "01");
    /* FreeTDS signs its own errors as the server's. */
    if (self->is_freetds && (!is_warning || !self->connected) &&
        (record->number == 0 ||
         (record->number >= FREETDS_FIRST_OWN_ERROR && record->number <= FREETDS_LAST_OWN_ERROR)))
        from_server = false;
    if (from_server)
        sqlserver_server_message(&self->tds, record->number,
                                 MAX(record->severity, is_warning ? 0 : SEVERITY_ERROR), words,
                                 record->length >= MESSAGE_UNITS - 1);
    else if (!is_warning || !self->connected)
        sqlserver_client_message(&self->tds, record->number, words);
    self->tds.db.lost |= has_class(record, "08");
    self->tds.failed |= !is_warning;
}

static void take_records(Odbc *self, SQLSMALLINT type, SQLHANDLE handle)
{
    g_autofree Record *record = g_new0(Record, 1);
    for (SQLSMALLINT i = 1;
         i < G_MAXINT16 &&
         SQL_SUCCEEDED(SQLGetDiagRecW(type, handle, i, record->state, &record->number, record->text,
                                      MESSAGE_UNITS, &record->length));
         i++) {
        record->severity = 0;
        if (type == SQL_HANDLE_STMT && !self->is_freetds)
            SQLGetDiagFieldW(type, handle, i, MICROSOFT_SEVERITY_FIELD, &record->severity,
                             SQL_IS_INTEGER, NULL);
        take_record(self, record);
    }
}

static bool is_alive(const Odbc *self)
{
    SQLUINTEGER dead = SQL_CD_FALSE;
    SQLGetConnectAttrW(self->connection, SQL_ATTR_CONNECTION_DEAD, &dead, SQL_IS_UINTEGER, NULL);
    return dead == SQL_CD_FALSE && !self->tds.db.lost;
}

/* On the watch's thread. It is repeated, as one that comes before the batch has left is lost. */
static void cancel_waiting_call(void *data)
{
    Odbc *self = data;
    if (!db_cancel_requested(&self->tds.db) || g_get_monotonic_time() < self->cancel_again)
        return;
    self->cancel_again = g_get_monotonic_time() + G_TIME_SPAN_SECOND;
    SQLCancel(self->statement);
}

/* Follows each call that may wait for the server, before which the watch is resumed. */
static SQLRETURN end_call(Odbc *self, SQLRETURN result)
{
    watch_pause(self->watch);
    if (result != SQL_SUCCESS)
        take_records(self, SQL_HANDLE_STMT, self->statement);
    self->tds.failed |= !SQL_SUCCEEDED(result) && result != SQL_NO_DATA;
    if (!sqlserver_take_cancel(&self->tds))
        self->tds.cancelled |= self->cancel_again != 0;
    return result;
}

static SQLRETURN call(Odbc *self, SQLRETURN (*function)(SQLHSTMT statement))
{
    watch_resume(self->watch);
    return end_call(self, function(self->statement));
}

/* Leaves value empty and sets *is_null for NULL. Text comes as UTF-16. */
static bool stream_value(Odbc *self, SQLUSMALLINT item, bool binary, GByteArray *value,
                         bool *is_null)
{
    SQLWCHAR chunk[CHUNK_UNITS];
    const SQLLEN room = (SQLLEN)(sizeof chunk - (binary ? 0 : sizeof *chunk));
    for (;;) {
        SQLLEN left = 0;
        watch_resume(self->watch);
        const SQLRETURN result = SQLGetData(
            self->statement, item, binary ? SQL_C_BINARY : SQL_C_WCHAR, chunk, sizeof chunk, &left);
        /* The warning is that there is more. */
        end_call(self, result == SQL_SUCCESS_WITH_INFO ? SQL_SUCCESS : result);
        *is_null = left == SQL_NULL_DATA;
        if (!SQL_SUCCEEDED(result) || *is_null)
            return SQL_SUCCEEDED(result) || result == SQL_NO_DATA;
        const SQLLEN size = left == SQL_NO_TOTAL ? room : MIN(left, room);
        g_byte_array_append(value, (const guint8 *)chunk, (guint)size);
        /* FreeTDS warns of more after a whole sql_variant, and would give it again and again. */
        if (result == SQL_SUCCESS || size == left)
            return true;
    }
}

static bool read_cell(Odbc *self, SQLUSMALLINT item, SQLSMALLINT type, Rows *rows)
{
    const bool binary = type == SQL_BINARY || type == SQL_VARBINARY || type == SQL_LONGVARBINARY ||
                        type == TYPE_CLR;
    g_autoptr(GByteArray) value = g_byte_array_sized_new(NAME_UNITS);
    bool is_null = false;
    if (!stream_value(self, item, binary, value, &is_null))
        return false;
    if (is_null) {
        rows_add(rows, NULL, 0);
        return true;
    }
    if (binary) {
        rows_add_binary(rows, value->data, value->len);
        return true;
    }
    g_autofree char *utf8 =
        g_utf16_to_utf8((const gunichar2 *)(void *)value->data,
                        (glong)(value->len / sizeof(SQLWCHAR)), NULL, NULL, NULL);
    if (utf8 == NULL)
        return false;
    g_autoptr(GString) text = g_string_new(utf8);
    /* Microsoft's driver writes a half as ".5". */
    const gssize point = *utf8 == '-';
    if ((type == SQL_DECIMAL || type == SQL_NUMERIC) && utf8[point] == '.')
        g_string_insert_c(text, point, '0');
    rows_add(rows, text->str, (gssize)text->len);
    return true;
}

static Rows *read_rows(Odbc *self, SQLUSMALLINT columns)
{
    Rows *rows = rows_new(columns);
    g_autofree SQLSMALLINT *types = g_new0(SQLSMALLINT, columns);
    bool readable = true;
    for (SQLUSMALLINT item = 1; item <= columns; item++) {
        SQLWCHAR name[NAME_UNITS] = {0};
        readable &= SQL_SUCCEEDED(SQLDescribeColW(self->statement, item, name, NAME_UNITS, NULL,
                                                  &types[item - 1], NULL, NULL, NULL));
        g_ptr_array_add(rows->names, narrow(name));
    }
    /* After a bad row it reads on, to leave the link usable. */
    while (!self->tds.cancelled && SQL_SUCCEEDED(call(self, SQLFetch))) {
        for (SQLUSMALLINT item = 1; readable && item <= columns; item++)
            readable = read_cell(self, item, types[item - 1], rows);
        if (readable)
            db_turn_page(&self->tds.db, rows);
    }
    if (!readable)
        sqlserver_unreadable_value(&self->tds);
    if (!self->tds.failed && !self->tds.cancelled)
        db_end_result(&self->tds.db, rows);
    return rows;
}

/* A batch goes on after an error. A driver's own error would come again and again. */
static bool may_go_on(const Odbc *self, SQLRETURN result)
{
    return !self->tds.cancelled &&
           (SQL_SUCCEEDED(result) || result == SQL_NO_DATA ||
            (self->tds.client_text->len == 0 && self->tds.server_text->len > 0 && is_alive(self)));
}

static void run_batch(Odbc *self, const char *sql, Rows **last)
{
    g_autofree SQLWCHAR *wide = g_utf8_to_utf16(sql, -1, NULL, NULL, NULL);
    /* Or the driver would take braces for its own. */
    SQLSetStmtAttrW(self->statement, SQL_ATTR_NOSCAN, GINT_TO_POINTER(SQL_NOSCAN_ON),
                    SQL_IS_UINTEGER);
    watch_resume(self->watch);
    SQLRETURN result = end_call(self, SQLExecDirectW(self->statement, wide, SQL_NTS));
    while (may_go_on(self, result)) {
        SQLSMALLINT columns = 0;
        if (SQL_SUCCEEDED(result)) {
            watch_resume(self->watch);
            end_call(self, SQLNumResultCols(self->statement, &columns));
        }
        if (columns > 0) {
            rows_free(*last);
            *last = read_rows(self, (SQLUSMALLINT)columns);
        }
        if (self->tds.cancelled || (result = call(self, SQLMoreResults)) == SQL_NO_DATA)
            break;
    }
    /* Merely closing the statement would read the batch to its end. */
    if (self->tds.cancelled)
        SQLCancel(self->statement);
}

/* FreeTDS keeps an error's severity to itself, so only another request shows if it was fatal. */
static void test_link_after_error(Odbc *self, Rows **last)
{
    if (self->is_freetds && self->tds.server_text->len > 0 && may_go_on(self, SQL_ERROR))
        run_batch(self, "SET TEXTSIZE 2147483647", last);
}

static Rows *odbc_query(Db *db, const char *sql, GError **error)
{
    Odbc *self = (Odbc *)db;
    sqlserver_begin_request(&self->tds);
    Rows *rows = rows_new(0);
    const bool begun =
        SQL_SUCCEEDED(SQLAllocHandle(SQL_HANDLE_STMT, self->connection, &self->statement));
    if (begun) {
        self->cancel_again = 0;
        self->watch = watch_new(cancel_waiting_call, self);
        if (*sql != '\0') /* which ODBC takes for a mistake */
            run_batch(self, sql, &rows);
        test_link_after_error(self, &rows);
        g_clear_pointer(&self->watch, watch_free);
        SQLFreeHandle(SQL_HANDLE_STMT, self->statement);
    }
    return sqlserver_end_request(&self->tds, rows, begun && is_alive(self), error);
}

static void odbc_close(Db *db)
{
    Odbc *self = (Odbc *)db;
    /* A driver may refuse to leave an open transaction, whose locks would then stay. */
    if (self->connected && !SQL_SUCCEEDED(SQLDisconnect(self->connection))) {
        *db = (Db){.driver = db->driver};
        rows_free(odbc_query(db, "IF @@TRANCOUNT > 0 ROLLBACK", NULL));
        SQLDisconnect(self->connection);
    }
    if (self->connection != NULL)
        SQLFreeHandle(SQL_HANDLE_DBC, self->connection);
    if (self->environment != NULL)
        SQLFreeHandle(SQL_HANDLE_ENV, self->environment);
    odbc_token_free(self->token);
    sqlserver_clear(&self->tds);
    g_free(self);
}

static bool attempt_login(Sqlserver *tds, const SqlserverLogin *login)
{
    Odbc *self = (Odbc *)tds;
    self->is_freetds = login->source != NULL;
    tds->db.parting = "";
    self->environment = odbc_environment_new();
    if (!SQL_SUCCEEDED(SQLAllocHandle(SQL_HANDLE_DBC, self->environment, &self->connection)))
        return false;
    self->connected = SQL_SUCCEEDED(odbc_log_in(self->connection, login, &self->token));
    if (!self->connected)
        take_records(self, SQL_HANDLE_DBC, self->connection);
    return self->connected;
}

Db *odbc_open(const DbOptions *options, GError **error)
{
    static const SqlserverLibrary microsoft = {
        {odbc_query, odbc_close}, sizeof(Odbc), .is_freetds = false, .connect = attempt_login};
    static const SqlserverLibrary freetds = {
        {odbc_query, odbc_close}, sizeof(Odbc), .is_freetds = true, .connect = attempt_login};
    OdbcDriver driver = {0};
    const bool found = odbc_find_driver(options->address, &driver, error);
    g_autofree char *name = driver.name;
    Address address = *options->address;
    address.odbc_driver = name;
    DbOptions exact = *options;
    exact.address = &address;
    return found ? sqlserver_open(driver.is_freetds ? &freetds : &microsoft, &exact, error) : NULL;
}
