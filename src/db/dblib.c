/*
 * A second SQL Server driver, on FreeTDS db-lib, which unlike ct-lib passes long messages whole.
 * It cannot convert a sql_variant: CAST those.
 */
#include <sybfront.h>

#include <sybdb.h>

#include "db/freetds.h"
#include "db/sqlserver_login.h"

enum {
    SHORT_VALUE_BYTES = 128, /* any number, time or identifier as text */
    TYPE_XML = 241,          /* which sybdb.h does not name */
};

typedef struct {
    Sqlserver tds;
    DBPROCESS *process;
} Dblib;

/* db-lib's handlers are global, and during a login there is no handle yet to hang data on. */
static _Thread_local Sqlserver *caller;

/* NOLINTBEGIN(readability-non-const-parameter): db-lib sets these signatures. */
static int on_client_message(DBPROCESS *process G_GNUC_UNUSED, int severity G_GNUC_UNUSED,
                             int number, int cause G_GNUC_UNUSED, char *text,
                             char *cause_text G_GNUC_UNUSED)
{
    if (number == FREETDS_TIMEOUT) {
        if (sqlserver_login_expired(caller))
            return INT_CANCEL;
        return sqlserver_take_cancel(caller) ? INT_TIMEOUT : INT_CONTINUE;
    }
    if (number != SYBESMSG) /* which only says that the server sent an error */
        sqlserver_client_message(caller, number, text);
    return INT_CANCEL;
}

static int on_server_message(DBPROCESS *process G_GNUC_UNUSED, DBINT number,
                             int state G_GNUC_UNUSED, int severity, char *text,
                             char *server G_GNUC_UNUSED, char *procedure G_GNUC_UNUSED,
                             int line G_GNUC_UNUSED)
{
    sqlserver_server_message(caller, number, severity, text, false);
    return 0;
}
/* NOLINTEND(readability-non-const-parameter) */

static bool read_cell(DBPROCESS *process, int column, Rows *rows)
{
    const BYTE *data = dbdata(process, column);
    const DBINT length = dbdatlen(process, column);
    const int type = dbcoltype(process, column);
    if (data == NULL || type == SYBCHAR || type == SYBTEXT || type == TYPE_XML) {
        rows_add(rows, (const char *)data, length);
    } else if (type == SYBBINARY || type == SYBIMAGE) {
        rows_add_binary(rows, data, (gsize)length);
    } else {
        BYTE text[SHORT_VALUE_BYTES];
        const DBINT used = dbconvert(process, type, data, length, SYBCHAR, text, sizeof text);
        if (used < 0)
            return false;
        rows_add(rows, (const char *)text, used);
    }
    return true;
}

static bool poll_cancel(Dblib *self)
{
    if (sqlserver_take_cancel(&self->tds))
        dbcancel(self->process);
    return self->tds.cancelled;
}

static Rows *read_rows(Dblib *self)
{
    const int columns = dbnumcols(self->process);
    Rows *rows = rows_new((guint)columns);
    STATUS status = REG_ROW;
    while (!poll_cancel(self) && (status = dbnextrow(self->process)) == REG_ROW) {
        for (int column = 1; column <= columns; column++)
            self->tds.failed |= !read_cell(self->process, column, rows);
    }
    self->tds.failed |= status != NO_MORE_ROWS;
    return rows;
}

static void read_results(Dblib *self, Rows **last)
{
    self->tds.failed |= dbsqlok(self->process) == FAIL;
    while (!dbdead(self->process) && !poll_cancel(self)) {
        const RETCODE status = dbresults(self->process);
        if (status == NO_MORE_RESULTS)
            return;
        if (status == FAIL) {
            self->tds.failed = true;
        } else if (dbnumcols(self->process) > 0) {
            rows_free(*last);
            *last = read_rows(self);
        }
    }
    if (!dbdead(self->process)) /* reads up to the server's answer to the cancel */
        dbcancel(self->process);
}

static Rows *dblib_query(Db *db, const char *sql, GError **error)
{
    Dblib *self = (Dblib *)db;
    caller = &self->tds;
    sqlserver_begin_request(&self->tds);
    Rows *rows = rows_new(0);
    const bool sent = dbcmd(self->process, sql) == SUCCEED && dbsqlsend(self->process) == SUCCEED;
    if (sent)
        read_results(self, &rows);
    return sqlserver_end_request(&self->tds, rows, sent && !dbdead(self->process), error);
}

static void dblib_close(Db *db)
{
    Dblib *self = (Dblib *)db;
    caller = &self->tds;
    if (self->process != NULL)
        dbclose(self->process);
    caller = NULL;
    sqlserver_clear(&self->tds);
    g_free(self);
}

/* Never undone: dbexit() would close every other connection too. */
static gpointer start_library(gpointer unused G_GNUC_UNUSED)
{
    if (dbinit() == FAIL)
        return GINT_TO_POINTER(false);
    dberrhandle(on_client_message);
    dbmsghandle(on_server_message);
    dbsettime(FREETDS_TIMEOUT_SECONDS);
    dbsetlogintime(0); /* the login then reports each silent second too */
    return GINT_TO_POINTER(true);
}

static bool set_text(LOGINREC *login, int property, const char *text)
{
    return text == NULL || dbsetlname(login, text, property) == SUCCEED;
}

static bool attempt_login(Sqlserver *tds, const SqlserverLogin *wanted)
{
    static GOnce library = G_ONCE_INIT;
    Dblib *self = (Dblib *)tds;
    const Address *address = wanted->address;
    caller = tds;
    LOGINREC *login = g_once(&library, start_library, NULL) != NULL ? dblogin() : NULL;
    if (login == NULL)
        return false;
    if (set_text(login, DBSETUSER, address->user) && set_text(login, DBSETPWD, wanted->password) &&
        set_text(login, DBSETDBNAME, address->database) &&
        set_text(login, DBSETAPP, PACKAGE_NAME) && set_text(login, DBSETCHARSET, "UTF-8"))
        self->process = dbopen(login, address->host);
    dbloginfree(login);
    return self->process != NULL;
}

Db *dblib_open(const DbOptions *options, GError **error)
{
    static const SqlserverLibrary library = {
        {dblib_query, dblib_close}, sizeof(Dblib), .is_freetds = true, .connect = attempt_login};
    return sqlserver_open(&library, options, error);
}
