#include "db/batch.h"

#define MARKER "loadrewind question %u"

static bool is_marker(const GPtrArray *results, guint question)
{
    g_autofree char *marker = g_strdup_printf(MARKER, question);
    const guint place = 2 * question;
    const Rows *rows = place < results->len ? results->pdata[place] : NULL;
    return rows != NULL && rows->cells->len == 1 && g_strcmp0(rows_text(rows, 0, 0), marker) == 0;
}

Batch batch_ask(Db *db, const char *const *questions, guint count, gsize room)
{
    g_autoptr(GString) sql = g_string_new(NULL);
    for (guint i = 0; i < count; i++)
        g_string_append_printf(sql, "SELECT '" MARKER "';\n%s\n;%s\n", i, questions[i],
                               db->parting);
    g_string_append_printf(sql, "SELECT '" MARKER "'", count);

    g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func((GDestroyNotify)rows_free);
    Batch batch = {.answers = g_ptr_array_new_with_free_func((GDestroyNotify)rows_free)};
    db->results = results;
    db->room = (gssize)room;
    const bool sound = db_execute(db, sql->str, &batch.failure);
    const bool overflowed = db->room < 0;
    db->results = NULL;
    db->room = 0;

    /* An answer is whole once the next marker has come. */
    guint at = 0;
    for (; at < count && is_marker(results, at) && is_marker(results, at + 1); at++)
        g_ptr_array_add(batch.answers, rows_ref(results->pdata[2 * at + 1]));
    batch.is_next = !sound && is_marker(results, at) && results->len == 2 * at + 1;
    if (overflowed)
        g_clear_error(&batch.failure);
    else if (sound && at < count)
        error_set(&batch.failure, ERROR_FAILED, "a question has no result, or several");
    return batch;
}

void batch_clear(Batch *batch)
{
    g_ptr_array_unref(batch->answers);
    g_clear_error(&batch->failure);
}
