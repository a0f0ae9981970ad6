/* A result set, all of it text. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    guint columns;
    guint count;
    GPtrArray *cells; /* row after row; NULL for SQL's NULL */
    GPtrArray *names; /* of the columns; only a procedure's result has need of them, so only
                         ct-lib's and ODBC's have any */
    GStringChunk *text;
} Rows;

Rows *rows_new(guint columns);
/* For one more owner, who frees them too. None may change them then. */
Rows *rows_ref(Rows *rows);
void rows_free(Rows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rows, rows_free)

/* Copies the next cell. length is -1 for text that ends in NUL. */
void rows_add(Rows *rows, const char *text, gssize length);

/* Adds binary data as the next cell, in lower-case hexadecimal. */
void rows_add_binary(Rows *rows, const guint8 *bytes, gsize length);

/* NULL for SQL's NULL, and outside the result. */
const char *rows_text(const Rows *rows, guint row, guint column);

/* 0 where rows_text() is NULL. */
gint64 rows_number(const Rows *rows, guint row, guint column);

/* By name, in any letter case. */
bool rows_find_column(const Rows *rows, const char *name, guint *column);
