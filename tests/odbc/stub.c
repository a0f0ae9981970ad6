#include "odbc/stub.h"

#include <sql.h>
#include <sqlext.h>

/* The first two are SQL_COPT_SS_ACCESS_TOKEN and SQL_DIAG_SS_SEVERITY in msodbcsql.h. */
enum { ACCESS_TOKEN = 1256, SEVERITY_FIELD = -1151, COLUMNS = 8 };

Stub stub;

typedef struct {
    StubRecord record;
    const guint8 *token;
    bool fetched;
} Handle;

static SQLSMALLINT put_text(const char *text, SQLWCHAR *out, SQLLEN units)
{
    glong length = 0;
    g_autofree SQLWCHAR *wide = g_utf8_to_utf16(text, -1, NULL, &length, NULL);
    if (out != NULL && units > 0) {
        const size_t fitting = (size_t)MIN(length, units - 1);
        memcpy(out, wide, fitting * sizeof *wide);
        out[fitting] = 0;
    }
    return (SQLSMALLINT)length;
}

/* As in [MS-ODBCSTR]: a value ends at a semicolon, or is in braces, where }} stands for }. */
static const char *read_value(const char *at, GString *out)
{
    if (*at != '{') {
        const size_t length = strcspn(at, ";");
        g_string_append_len(out, at, (gssize)length);
        return at + length;
    }
    for (at++; *at != '}' || at[1] == '}'; at += *at == '}' ? 2 : 1) {
        if (*at == '\0')
            return NULL;
        g_string_append_c(out, *at);
    }
    return at + 1;
}

static bool read_settings(const char *at)
{
    g_autoptr(GString) out = g_string_new(NULL);
    while (*at != '\0') {
        const size_t length = strcspn(at, "=;");
        if (at[length] != '=')
            return false;
        g_string_append_printf(out, "%.*s: ", (int)length, at);
        at = read_value(at + length + 1, out);
        if (at == NULL || (*at != ';' && *at != '\0'))
            return false;
        at += *at == ';';
        g_string_append_c(out, '\n');
    }
    g_strlcpy(stub.settings, out->str, sizeof stub.settings);
    return true;
}

static SQLRETURN play(Handle *handle, StubRecord *record)
{
    handle->record = *record;
    *record = (StubRecord){0};
    if (handle->record.state == NULL)
        return SQL_SUCCESS;
    return g_str_has_prefix(handle->record.state, "01") ? SQL_SUCCESS_WITH_INFO : SQL_ERROR;
}

/* NOLINTBEGIN(readability-*): ODBC sets these names and signatures. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */
SQLRETURN SQLAllocHandle(SQLSMALLINT type, SQLHANDLE parent, SQLHANDLE *handle)
{
    *handle = g_new0(Handle, 1);
    return SQL_SUCCESS;
}

SQLRETURN SQLFreeHandle(SQLSMALLINT type, SQLHANDLE handle)
{
    g_free(handle);
    return SQL_SUCCESS;
}

SQLRETURN SQLSetEnvAttr(SQLHENV environment, SQLINTEGER name, SQLPOINTER value, SQLINTEGER size)
{
    return SQL_SUCCESS;
}

SQLRETURN SQLSetConnectAttrW(SQLHDBC connection, SQLINTEGER name, SQLPOINTER value, SQLINTEGER size)
{
    if (name == SQL_ATTR_LOGIN_TIMEOUT)
        stub.login_seconds = GPOINTER_TO_SIZE(value);
    if (name == ACCESS_TOKEN && size == SQL_IS_POINTER)
        ((Handle *)connection)->token = value;
    return SQL_SUCCESS;
}

SQLRETURN SQLDriverConnectW(SQLHDBC connection, SQLHWND window, SQLWCHAR *wide, SQLSMALLINT length,
                            SQLWCHAR *out, SQLSMALLINT room, SQLSMALLINT *out_length,
                            SQLUSMALLINT completion)
{
    Handle *handle = connection;
    g_autofree char *text = g_utf16_to_utf8(wide, MAX(length, -1), NULL, NULL, NULL);
    g_strlcpy(stub.string, text, sizeof stub.string);
    stub.logins++;
    stub.token_bytes = 0;
    if (handle->token != NULL) {
        guint32 size = 0;
        memcpy(&size, handle->token, sizeof size);
        stub.token_bytes = MIN(sizeof size + size, sizeof stub.token);
        memcpy(stub.token, handle->token, stub.token_bytes);
    }
    if (!read_settings(text) || completion != SQL_DRIVER_NOPROMPT)
        stub.refusal = (StubRecord){"08001", 0, 0, "Invalid connection string attribute"};
    return play(handle, &stub.refusal);
}

/* unixODBC takes a driver for a Unicode one if it has this. */
SQLRETURN SQLConnectW(SQLHDBC connection, SQLWCHAR *source, SQLSMALLINT source_length,
                      SQLWCHAR *user, SQLSMALLINT user_length, SQLWCHAR *password,
                      SQLSMALLINT password_length)
{
    return SQL_ERROR;
}

SQLRETURN SQLDisconnect(SQLHDBC connection)
{
    return SQL_SUCCESS;
}

SQLRETURN SQLGetDiagRecW(SQLSMALLINT type, SQLHANDLE handle, SQLSMALLINT place, SQLWCHAR *state,
                         SQLINTEGER *number, SQLWCHAR *text, SQLSMALLINT room, SQLSMALLINT *length)
{
    const StubRecord *record = &((Handle *)handle)->record;
    if (place != 1 || record->state == NULL)
        return SQL_NO_DATA;
    put_text(record->state, state, SQL_SQLSTATE_SIZE + 1);
    *number = record->number;
    *length = put_text(record->text, text, room);
    return SQL_SUCCESS;
}

SQLRETURN SQLGetDiagFieldW(SQLSMALLINT type, SQLHANDLE handle, SQLSMALLINT place, SQLSMALLINT field,
                           SQLPOINTER value, SQLSMALLINT room, SQLSMALLINT *length)
{
    if (field != SEVERITY_FIELD)
        return SQL_NO_DATA;
    *(SQLINTEGER *)value = ((Handle *)handle)->record.severity;
    return SQL_SUCCESS;
}

SQLRETURN SQLExecDirectW(SQLHSTMT statement, SQLWCHAR *sql, SQLINTEGER length)
{
    return play(statement, &stub.message);
}

SQLRETURN SQLNumResultCols(SQLHSTMT statement, SQLSMALLINT *columns)
{
    *columns = stub.value != NULL ? COLUMNS : 0;
    return SQL_SUCCESS;
}

SQLRETURN SQLDescribeColW(SQLHSTMT statement, SQLUSMALLINT column, SQLWCHAR *name, SQLSMALLINT room,
                          SQLSMALLINT *length, SQLSMALLINT *type, SQLULEN *size,
                          SQLSMALLINT *digits, SQLSMALLINT *nullable)
{
    put_text("value", name, room);
    *type = SQL_DECIMAL;
    return SQL_SUCCESS;
}

SQLRETURN SQLFetch(SQLHSTMT statement)
{
    Handle *handle = statement;
    const bool first = !handle->fetched;
    *handle = (Handle){.fetched = true};
    return first ? SQL_SUCCESS : SQL_NO_DATA;
}

SQLRETURN SQLGetData(SQLHSTMT statement, SQLUSMALLINT column, SQLSMALLINT type, SQLPOINTER value,
                     SQLLEN room, SQLLEN *length)
{
    const SQLLEN unit = sizeof(SQLWCHAR);
    *length = unit * put_text(stub.value, value, room / unit);
    return SQL_SUCCESS;
}

SQLRETURN SQLMoreResults(SQLHSTMT statement)
{
    *(Handle *)statement = (Handle){0};
    return SQL_NO_DATA;
}
/* NOLINTEND(misc-unused-parameters) */
/* NOLINTEND(readability-*) */
