#include "db/batch.h"

/* With a token of its own for each batch, so that no value of a table passes for one. */
#define MARKER "loadrewind question %u %u"

static bool is_marker(const GPtrArray *results, guint place, guint question, guint32 token)
{
    g_autofree char *marker = g_strdup_printf(MARKER, question, token);
    const Rows *rows = place < results->len ? results->pdata[place] : NULL;
    return rows != NULL && rows->cells->len == 1 && g_strcmp0(rows_text(rows, 0, 0), marker) == 0;
}

Batch batch_ask(Db *db, const char *const *questions, guint count, gsize room)
{
    const guint32 token = g_random_int();
    g_autoptr(GString) sql = g_string_new(NULL);
    for (guint i = 0; i < count; i++)
        g_string_append_printf(sql, "SELECT '" MARKER "';\n%s\n;%s\n", i, token, questions[i],
                               db->parting);
    g_string_append_printf(sql, "SELECT '" MARKER "'", count, token);

    g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func((GDestroyNotify)rows_free);
    Batch batch = {.answers = g_ptr_array_new_with_free_func((GDestroyNotify)rows_free)};
    db->results = results;
    db->room = (gssize)room;
    const bool sound = db_execute(db, sql->str, &batch.failure);
    const bool overflowed = db->room < 0;
    db->results = NULL;
    db->room = 0;

    /* An answer is whole once the next marker has come. FreeTDS's ODBC driver omits an empty one.
     */
    guint at = 0;
    guint place = 0;
    for (; at < count && is_marker(results, place, at, token); at++) {
        const bool is_empty = is_marker(results, place + 1, at + 1, token);
        if (!is_empty && !is_marker(results, place + 2, at + 1, token))
            break;
        g_ptr_array_add(batch.answers,
                        is_empty ? rows_new(0) : rows_ref(results->pdata[place + 1]));
        place += is_empty ? 1 : 2;
    }
    batch.is_next = !sound && is_marker(results, place, at, token) && results->len == place + 1;
    if (overflowed)
        g_clear_error(&batch.failure);
    else if (sound && at < count)
        error_set(&batch.failure, ERROR_FAILED, "a question has several results");
    return batch;
}

void batch_clear(Batch *batch)
{
    g_ptr_array_unref(batch->answers);
    g_clear_error(&batch->failure);
}
