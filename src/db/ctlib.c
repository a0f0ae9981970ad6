/* The SQL Server driver, on FreeTDS ct-lib. */
#include <ctpublic.h>

#include "db/freetds.h"
#include "db/sqlserver_login.h"

enum {
    SHORT_VALUE_BYTES = 128,     /* any number, time or identifier as text */
    VARIANT_VALUE_BYTES = 24064, /* 8000 bytes of sql_variant, each three in UTF-8 */
    CHUNK_BYTES = 16384,
};

typedef struct {
    Sqlserver tds;
    CS_CONTEXT *context;
    CS_CONNECTION *connection;
    bool connected;
    bool receiving; /* until then ct-lib would ignore a cancel */
} Ctlib;

/* ct-lib converts a bound column to text. The others have no size to rely on, and are streamed. */
typedef struct {
    char *bound; /* or NULL */
    CS_INT length;
    CS_SMALLINT indicator;
    bool binary;
} Column;

static Ctlib *owner_of(CS_CONTEXT *context)
{
    void *self = NULL;
    cs_config(context, CS_GET, CS_USERDATA, &self, sizeof self, NULL);
    return self;
}

/* ct_cancel() races when another thread calls it, so this thread does, whenever it has control. */
static void poll_cancel(Ctlib *self)
{
    if (sqlserver_take_cancel(&self->tds))
        ct_cancel(self->connection, NULL, CS_CANCEL_ATTN);
}

static CS_RETCODE on_client_message(CS_CONTEXT *context, CS_CONNECTION *connection G_GNUC_UNUSED,
                                    CS_CLIENTMSG *message)
{
    Ctlib *self = owner_of(context);
    if (message->msgnumber != FREETDS_TIMEOUT) {
        sqlserver_client_message(&self->tds, (int)message->msgnumber, message->msgstring);
        return CS_SUCCEED;
    }
    if (sqlserver_login_expired(&self->tds))
        return CS_FAIL;
    if (self->receiving)
        poll_cancel(self);
    return CS_SUCCEED;
}

static CS_RETCODE on_server_message(CS_CONTEXT *context, CS_CONNECTION *connection G_GNUC_UNUSED,
                                    CS_SERVERMSG *message)
{
    Ctlib *self = owner_of(context);
    const bool cut = strlen(message->text) >= sizeof message->text - 1;
    sqlserver_server_message(&self->tds, (int)message->msgnumber, message->severity, message->text,
                             cut);
    poll_cancel(self);
    return CS_SUCCEED;
}

/* How many bytes to bind, or 0 to stream. */
static CS_INT bound_size(const CS_DATAFMT *format)
{
    switch (format->datatype) {
    case CS_CHAR_TYPE:
    case CS_VARCHAR_TYPE:
    case CS_LONGCHAR_TYPE:
    case CS_UNICHAR_TYPE:
        /* A sql_variant would stream raw bytes. Only its size tells it; such text fits too. */
        return format->maxlength > 8000 && format->maxlength <= 8016 ? VARIANT_VALUE_BYTES : 0;
    case CS_TEXT_TYPE:
    case CS_UNITEXT_TYPE:
    case CS_XML_TYPE:
        return 0;
    default:
        return SHORT_VALUE_BYTES;
    }
}

static bool prepare_column(CS_COMMAND *command, CS_INT item, Column *column)
{
    CS_DATAFMT format = {0};
    if (ct_describe(command, item, &format) != CS_SUCCEED)
        return false;
    column->binary = format.datatype == CS_BINARY_TYPE || format.datatype == CS_VARBINARY_TYPE ||
                     format.datatype == CS_LONGBINARY_TYPE || format.datatype == CS_IMAGE_TYPE;
    const CS_INT size = column->binary ? 0 : bound_size(&format);
    if (size == 0)
        return true;
    column->bound = g_malloc((gsize)size);
    CS_DATAFMT text = {
        .datatype = CS_CHAR_TYPE, .format = CS_FMT_UNUSED, .maxlength = size, .count = 1};
    return ct_bind(command, item, &text, column->bound, &column->length, &column->indicator) ==
           CS_SUCCEED;
}

static bool stream_cell(CS_COMMAND *command, CS_INT item, bool binary, Rows *rows)
{
    g_autoptr(GString) value = g_string_new(NULL);
    CS_RETCODE status = CS_SUCCEED;
    while (status == CS_SUCCEED) {
        char chunk[CHUNK_BYTES];
        CS_INT length = 0;
        status = ct_get_data(command, item, chunk, sizeof chunk, &length);
        g_string_append_len(value, chunk, length);
    }
    /* NULL and '' both give no bytes; the descriptor tells them apart. */
    CS_IODESC descriptor;
    if ((status != CS_END_ITEM && status != CS_END_DATA) ||
        ct_data_info(command, CS_GET, item, &descriptor) != CS_SUCCEED)
        return false;
    if (descriptor.total_txtlen < 0)
        rows_add(rows, NULL, 0);
    else if (binary)
        rows_add_binary(rows, (const guint8 *)value->str, value->len);
    else
        rows_add(rows, value->str, (gssize)value->len);
    return true;
}

static bool read_row(CS_COMMAND *command, const Column *columns, Rows *rows)
{
    for (guint i = 0; i < rows->columns; i++) {
        const Column *column = &columns[i];
        if (column->bound != NULL)
            rows_add(rows, column->indicator == -1 ? NULL : column->bound, column->length);
        else if (!stream_cell(command, (CS_INT)i + 1, column->binary, rows))
            return false;
    }
    return true;
}

/* Returns ct_fetch()'s last answer. After a bad row it reads on, to leave the link usable. */
static CS_RETCODE read_rows(Ctlib *self, CS_COMMAND *command, Rows *rows)
{
    g_autofree Column *columns = g_new0(Column, rows->columns);
    bool readable = true;
    for (guint i = 0; i < rows->columns; i++)
        readable = readable && prepare_column(command, (CS_INT)i + 1, &columns[i]);
    CS_RETCODE status = CS_SUCCEED;
    while ((status = ct_fetch(command, CS_UNUSED, CS_UNUSED, CS_UNUSED, NULL)) == CS_SUCCEED ||
           status == CS_ROW_FAIL) {
        readable = readable && status == CS_SUCCEED && read_row(command, columns, rows);
        if (readable)
            db_turn_page(&self->tds.db, rows);
        poll_cancel(self);
    }
    for (guint i = 0; i < rows->columns; i++)
        g_free(columns[i].bound);
    if (!readable)
        sqlserver_unreadable_value(&self->tds);
    return status;
}

static CS_RETCODE read_result_set(Ctlib *self, CS_COMMAND *command, bool resumed, Rows **last)
{
    CS_INT columns = 0;
    if (ct_res_info(command, CS_NUMDATA, &columns, CS_UNUSED, NULL) != CS_SUCCEED)
        return CS_FAIL;
    if (!resumed || (guint)columns != (*last)->columns) {
        rows_free(*last);
        *last = rows_new((guint)columns);
        CS_DATAFMT format = {0};
        for (CS_INT i = 1; i <= columns && ct_describe(command, i, &format) == CS_SUCCEED; i++)
            g_ptr_array_add((*last)->names, g_strndup(format.name, sizeof format.name));
    }
    const CS_RETCODE status = read_rows(self, command, *last);
    if (status == CS_END_DATA && !self->tds.failed)
        db_end_result(&self->tds.db, *last);
    return status == CS_END_DATA ? CS_SUCCEED : status;
}

static CS_RETCODE skip_rows(CS_COMMAND *command)
{
    CS_RETCODE status = CS_SUCCEED;
    while (status == CS_SUCCEED)
        status = ct_fetch(command, CS_UNUSED, CS_UNUSED, CS_UNUSED, NULL);
    return status == CS_END_DATA ? CS_SUCCEED : status;
}

/* Whether the answer's end came. A lost link can look like the end of the rows, but not like that.
 */
static bool read_results(Ctlib *self, CS_COMMAND *command, Rows **last)
{
    CS_RETCODE status = CS_SUCCEED;
    CS_INT type = 0;
    /* A message between two rows makes ct-lib announce the same result set again. */
    for (bool resumed = false; status == CS_SUCCEED; resumed = type == CS_ROW_RESULT) {
        status = ct_results(command, &type);
        if (status != CS_SUCCEED)
            break;
        if (type == CS_ROW_RESULT)
            status = read_result_set(self, command, resumed, last);
        else if (type == CS_STATUS_RESULT || type == CS_PARAM_RESULT || type == CS_COMPUTE_RESULT)
            status = skip_rows(command);
        else if (type == CS_CMD_FAIL)
            self->tds.failed = true;
        if (status == CS_SUCCEED)
            poll_cancel(self);
    }
    return status == CS_END_RESULTS || status == CS_CANCELED;
}

static bool is_alive(const Ctlib *self)
{
    CS_INT status = 0;
    ct_con_props(self->connection, CS_GET, CS_CON_STATUS, &status, CS_UNUSED, NULL);
    return (status & CS_CONSTAT_DEAD) == 0;
}

static bool send_batch(CS_COMMAND *command, const char *sql)
{
    return ct_command(command, CS_LANG_CMD, sql, CS_NULLTERM, CS_UNUSED) == CS_SUCCEED &&
           ct_send(command) == CS_SUCCEED;
}

static Rows *ctlib_query(Db *db, const char *sql, GError **error)
{
    Ctlib *self = (Ctlib *)db;
    sqlserver_begin_request(&self->tds);
    Rows *rows = rows_new(0);
    /* A command remembers a cancel and would swallow its next send, so none is used twice. */
    CS_COMMAND *command = NULL;
    const bool sent =
        ct_cmd_alloc(self->connection, &command) == CS_SUCCEED && send_batch(command, sql);
    self->receiving = sent;
    const bool complete = sent && read_results(self, command, &rows) && is_alive(self);
    self->receiving = false;
    ct_cmd_drop(command);
    return sqlserver_end_request(&self->tds, rows, complete, error);
}

static void ctlib_close(Db *db)
{
    Ctlib *self = (Ctlib *)db;
    if (self->connected)
        ct_close(self->connection, CS_FORCE_CLOSE);
    if (self->connection != NULL)
        ct_con_drop(self->connection);
    if (self->context != NULL) {
        ct_exit(self->context, CS_FORCE_EXIT);
        cs_ctx_drop(self->context);
    }
    sqlserver_clear(&self->tds);
    g_free(self);
}

static bool start_library(Ctlib *self)
{
    void *owner = self;
    CS_INT seconds = FREETDS_TIMEOUT_SECONDS;
    if (cs_ctx_alloc(CS_VERSION_100, &self->context) != CS_SUCCEED)
        return false;
    CS_CONTEXT *context = self->context;
    return ct_init(context, CS_VERSION_100) == CS_SUCCEED &&
           cs_config(context, CS_SET, CS_USERDATA, &owner, sizeof owner, NULL) == CS_SUCCEED &&
           ct_config(context, CS_SET, CS_TIMEOUT, &seconds, CS_UNUSED, NULL) == CS_SUCCEED &&
           ct_callback(context, NULL, CS_SET, CS_CLIENTMSG_CB, on_client_message) == CS_SUCCEED &&
           ct_callback(context, NULL, CS_SET, CS_SERVERMSG_CB, on_server_message) == CS_SUCCEED &&
           ct_con_alloc(context, &self->connection) == CS_SUCCEED;
}

static bool set_text(const Ctlib *self, CS_INT property, const char *text)
{
    return text == NULL || ct_con_props(self->connection, CS_SET, property, (char *)text,
                                        CS_NULLTERM, NULL) == CS_SUCCEED;
}

static bool attempt_login(Sqlserver *tds, const SqlserverLogin *login)
{
    Ctlib *self = (Ctlib *)tds;
    const Address *address = login->address;
    tds->db.parting = "";
    self->connected = start_library(self) && set_text(self, CS_USERNAME, address->user) &&
                      set_text(self, CS_PASSWORD, login->password) &&
                      set_text(self, CS_DATABASE, address->database) &&
                      set_text(self, CS_APPNAME, PACKAGE_NAME) &&
                      set_text(self, CS_CLIENTCHARSET, "UTF-8") &&
                      ct_connect(self->connection, address->host, CS_NULLTERM) == CS_SUCCEED;
    return self->connected;
}

Db *ctlib_open(const DbOptions *options, GError **error)
{
    static const SqlserverLibrary library = {
        {ctlib_query, ctlib_close}, sizeof(Ctlib), .is_freetds = true, .connect = attempt_login};
    return sqlserver_open(&library, options, error);
}
