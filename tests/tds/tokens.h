/* Appends the tokens that a TDS 7.4 server answers with. Their layouts are in [MS-TDS] 2.2.7. */
#pragma once

#include <glib.h>

typedef enum { DONE_FINAL = 0, DONE_MORE = 1, DONE_ERROR = 2, DONE_ATTENTION = 0x20 } DoneStatus;

void token_login_accepted(GByteArray *out);

/* Sends the client on to another server. It goes before token_login_accepted(). */
void token_redirect(GByteArray *out, const char *host, guint16 port);

/* An ERROR above severity 10, else an INFO. */
void token_message(GByteArray *out, guint32 number, guint8 severity, const char *text);

/* Starts a result of one nvarchar(max) column. */
void token_column(GByteArray *out);
void token_row(GByteArray *out, const char *text_or_null);

void token_done(GByteArray *out, DoneStatus status);

/* The end of a procedure that reports success, with more to come. */
void token_procedure_end(GByteArray *out);
