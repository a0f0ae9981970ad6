#include "db/rows.h"

enum { TEXT_BLOCK_BYTES = 512 };

Rows *rows_new(guint columns)
{
    Rows *rows = g_atomic_rc_box_new0(Rows);
    rows->columns = columns;
    rows->cells = g_ptr_array_new();
    rows->names = g_ptr_array_new_with_free_func(g_free);
    rows->text = g_string_chunk_new(TEXT_BLOCK_BYTES);
    return rows;
}

static void rows_clear(gpointer data)
{
    Rows *rows = data;
    g_ptr_array_unref(rows->cells);
    g_ptr_array_unref(rows->names);
    g_string_chunk_free(rows->text);
}

Rows *rows_ref(Rows *rows)
{
    return g_atomic_rc_box_acquire(rows);
}

void rows_free(Rows *rows)
{
    if (rows != NULL)
        g_atomic_rc_box_release_full(rows, rows_clear);
}

void rows_add(Rows *rows, const char *text, gssize length)
{
    g_return_if_fail(rows->columns > 0);
    char *copy = text == NULL ? NULL : g_string_chunk_insert_len(rows->text, text, length);
    g_ptr_array_add(rows->cells, copy);
    rows->count = rows->cells->len / rows->columns;
}

void rows_add_binary(Rows *rows, const guint8 *bytes, gsize length)
{
    static const char digits[] = "0123456789abcdef";
    g_autoptr(GString) hex = g_string_sized_new(2 * length);
    for (gsize i = 0; i < length; i++) {
        g_string_append_c(hex, digits[bytes[i] >> 4]);
        g_string_append_c(hex, digits[bytes[i] & 0xf]);
    }
    rows_add(rows, hex->str, (gssize)hex->len);
}

const char *rows_text(const Rows *rows, guint row, guint column)
{
    if (row >= rows->count || column >= rows->columns)
        return NULL;
    return rows->cells->pdata[row * rows->columns + column];
}

gint64 rows_number(const Rows *rows, guint row, guint column)
{
    const char *text = rows_text(rows, row, column);
    return text == NULL ? 0 : g_ascii_strtoll(text, NULL, 10);
}

bool rows_find_column(const Rows *rows, const char *name, guint *column)
{
    for (*column = 0; *column < rows->names->len; (*column)++) {
        if (g_ascii_strcasecmp(rows->names->pdata[*column], name) == 0)
            return true;
    }
    return false;
}
