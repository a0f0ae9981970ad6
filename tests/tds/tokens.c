#include "tds/tokens.h"

enum {
    TOKEN_RETURN_STATUS = 0x79,
    TOKEN_COLUMNS = 0x81,
    TOKEN_ERROR = 0xaa,
    TOKEN_INFO = 0xab,
    TOKEN_LOGIN_ACK = 0xad,
    TOKEN_ROW = 0xd1,
    TOKEN_ENVIRONMENT = 0xe3,
    TOKEN_DONE = 0xfd,
    TOKEN_DONE_PROCEDURE = 0xfe,
    TYPE_NVARCHAR = 0xe7,
    ENVIRONMENT_ROUTING = 20,
};

/* Little-endian. */
static void put(GByteArray *out, guint64 number, int bytes)
{
    for (int i = 0; i < bytes; i++)
        g_byte_array_append(out, &(guint8){(guint8)(number >> (8 * i))}, 1);
}

static GBytes *utf16(const char *text)
{
    gsize size = 0;
    char *bytes = g_convert(text, -1, "UTF-16LE", "UTF-8", NULL, &size, NULL);
    return g_bytes_new_take(bytes, size);
}

static void put_bytes(GByteArray *out, GBytes *bytes)
{
    g_byte_array_append(out, g_bytes_get_data(bytes, NULL), (guint)g_bytes_get_size(bytes));
}

static void put_text(GByteArray *out, const char *text, int length_bytes)
{
    g_autoptr(GBytes) bytes = utf16(text);
    put(out, g_bytes_get_size(bytes) / 2, length_bytes);
    put_bytes(out, bytes);
}

static void put_sized(GByteArray *out, guint8 token, const GByteArray *body)
{
    put(out, token, 1);
    put(out, body->len, 2);
    g_byte_array_append(out, body->data, body->len);
}

void token_login_accepted(GByteArray *out)
{
    static const guint8 language_and_version[] = {1, 0x74, 0, 0, 4};
    static const guint8 product_version[] = {16, 0, 0, 0};
    g_autoptr(GByteArray) body = g_byte_array_new();
    g_byte_array_append(body, language_and_version, sizeof language_and_version);
    put_text(body, "Microsoft SQL Server", 1);
    g_byte_array_append(body, product_version, sizeof product_version);
    put_sized(out, TOKEN_LOGIN_ACK, body);
    token_done(out, DONE_FINAL);
}

void token_redirect(GByteArray *out, const char *host, guint16 port)
{
    g_autoptr(GByteArray) route = g_byte_array_new();
    put(route, 0, 1); /* TCP */
    put(route, port, 2);
    put_text(route, host, 2);
    g_autoptr(GByteArray) body = g_byte_array_new();
    put_sized(body, ENVIRONMENT_ROUTING, route);
    put(body, 0, 2); /* no old value */
    put_sized(out, TOKEN_ENVIRONMENT, body);
}

void token_message(GByteArray *out, guint32 number, guint8 severity, const char *text)
{
    g_autoptr(GByteArray) body = g_byte_array_new();
    put(body, number, 4);
    put(body, 1, 1); /* state */
    put(body, severity, 1);
    put_text(body, text, 2);
    put_text(body, "peer", 1);
    put_text(body, "", 1); /* procedure */
    put(body, 1, 4);       /* line */
    put_sized(out, severity > 10 ? TOKEN_ERROR : TOKEN_INFO, body);
}

void token_column(GByteArray *out)
{
    static const guint8 collation[] = {0x09, 0x04, 0xd0, 0x00, 0x34};
    put(out, TOKEN_COLUMNS, 1);
    put(out, 1, 2); /* columns */
    put(out, 0, 4); /* user type */
    put(out, 1, 2); /* nullable */
    put(out, TYPE_NVARCHAR, 1);
    put(out, G_MAXUINT16, 2); /* (max) */
    g_byte_array_append(out, collation, sizeof collation);
    put_text(out, "value", 1);
}

void token_row(GByteArray *out, const char *text_or_null)
{
    put(out, TOKEN_ROW, 1);
    if (text_or_null == NULL) {
        put(out, G_MAXUINT64, 8);
        return;
    }
    g_autoptr(GBytes) bytes = utf16(text_or_null);
    put(out, g_bytes_get_size(bytes), 8);
    if (g_bytes_get_size(bytes) > 0) {
        put(out, g_bytes_get_size(bytes), 4);
        put_bytes(out, bytes);
    }
    put(out, 0, 4); /* no more chunks */
}

static void put_done(GByteArray *out, guint8 token, DoneStatus status)
{
    put(out, token, 1);
    put(out, status, 2);
    put(out, 0, 2); /* command */
    put(out, 0, 8); /* rows */
}

void token_done(GByteArray *out, DoneStatus status)
{
    put_done(out, TOKEN_DONE, status);
}

void token_procedure_end(GByteArray *out)
{
    put(out, TOKEN_RETURN_STATUS, 1);
    put(out, 0, 4);
    put_done(out, TOKEN_DONE_PROCEDURE, DONE_MORE);
}
