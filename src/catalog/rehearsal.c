#include "catalog/rehearsal.h"

#include "db/batch.h"

enum {
    BATCH_QUESTIONS = 1000,
    MOST_TRIES = 60,
    MOST_FAILURES = 8,
    /* Every try reads the answers again, which for large ones costs more than a round trip. */
    CELLS_A_QUESTION = 20000,
    MOST_CELLS = 3000000,
};

/* It has neither rows nor a failure while it is only noted. */
typedef struct {
    Rows *rows;
    GError *failure;
    bool is_used;
} Answer;

struct Rehearsal {
    Rehearsal **place;
    Db *db;
    GHashTable *answers; /* by the question's text */
    GPtrArray *noted;    /* those texts, in this try */
    guint misses;        /* in this try; a noted question may be asked again */
    bool advanced;       /* this try has used an answer that no earlier one did */
    bool singly;         /* nothing is noted any more */
    int tries;
    int failures;
    gsize cells;
    gsize most_cells;
};

static void answer_free(gpointer data)
{
    Answer *answer = data;
    rows_free(answer->rows);
    g_clear_error(&answer->failure);
    g_free(answer);
}

Rehearsal *rehearsal_begin(Rehearsal **place, Db *db)
{
    if (*place != NULL || db->parting == NULL)
        return NULL;
    const Rehearsal rehearsal = {
        .place = place,
        .db = db,
        .answers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, answer_free),
        .noted = g_ptr_array_new(),
        .advanced = true,
    };
    *place = g_memdup2(&rehearsal, sizeof rehearsal);
    return *place;
}

void rehearsal_end(Rehearsal *rehearsal)
{
    if (rehearsal == NULL)
        return;
    *rehearsal->place = NULL;
    g_hash_table_unref(rehearsal->answers);
    g_ptr_array_unref(rehearsal->noted);
    g_free(rehearsal);
}

Rows *rehearsal_query(Rehearsal *rehearsal, const char *sql, GError **error)
{
    Answer *answer = g_hash_table_lookup(rehearsal->answers, sql);
    const bool is_known = answer != NULL && (answer->rows != NULL || answer->failure != NULL);
    if (db_cancel_requested(rehearsal->db) || (rehearsal->singly && !is_known))
        return db_query(rehearsal->db, sql, error);
    if (is_known) {
        rehearsal->advanced |= !answer->is_used;
        answer->is_used = true;
        if (answer->rows == NULL)
            g_propagate_error(error, g_error_copy(answer->failure));
        return answer->rows != NULL ? rows_ref(answer->rows) : NULL;
    }
    if (answer == NULL) {
        char *question = g_strdup(sql);
        g_hash_table_insert(rehearsal->answers, question, g_new0(Answer, 1));
        g_ptr_array_add(rehearsal->noted, question);
    }
    rehearsal->misses++;
    db_fail_interrupted(error);
    return NULL;
}

bool rehearsal_is_void(const Rehearsal *rehearsal)
{
    return rehearsal != NULL && rehearsal->misses > 0;
}

static Answer *noted_answer(const Rehearsal *rehearsal, guint nth)
{
    return g_hash_table_lookup(rehearsal->answers, rehearsal->noted->pdata[nth]);
}

/* After a lock timeout, the work decides whether to wait for the next one. */
static void ask_alone(Rehearsal *rehearsal, guint nth)
{
    Answer *answer = noted_answer(rehearsal, nth);
    answer->rows = db_query(rehearsal->db, rehearsal->noted->pdata[nth], &answer->failure);
    rehearsal->cells += answer->rows != NULL ? answer->rows->cells->len : 0;
    rehearsal->singly |= answer->rows == NULL && error_code(answer->failure) != ERROR_FAILED;
}

/* Asked alone, the question gets an error that is surely its own. A lock is not waited for twice.
 */
static void settle_stop(Rehearsal *rehearsal, guint nth, Batch *batch)
{
    const ErrorCode code = error_code(batch->failure);
    if (code == ERROR_CONNECTION || (code == ERROR_LOCK_TIMEOUT && batch->is_next))
        noted_answer(rehearsal, nth)->failure = g_steal_pointer(&batch->failure);
    else if (code == ERROR_FAILED)
        ask_alone(rehearsal, nth);
    rehearsal->singly |= code != ERROR_FAILED || ++rehearsal->failures == MOST_FAILURES;
}

/* Returns how many of the noted questions are settled then. */
static guint ask_from(Rehearsal *rehearsal, guint first)
{
    const guint count = MIN(rehearsal->noted->len - first, BATCH_QUESTIONS);
    if (count == 1) {
        ask_alone(rehearsal, first);
        return first + 1;
    }
    rehearsal->most_cells =
        CLAMP((gsize)count * CELLS_A_QUESTION, rehearsal->most_cells, MOST_CELLS);
    g_auto(Batch) batch =
        batch_ask(rehearsal->db, (const char *const *)rehearsal->noted->pdata + first, count,
                  rehearsal->most_cells - MIN(rehearsal->cells, rehearsal->most_cells));
    guint next = first;
    FOR_EACH (Rows, rows, batch.answers) {
        noted_answer(rehearsal, next++)->rows = rows_ref(rows);
        rehearsal->cells += rows->cells->len;
    }
    rehearsal->singly |= rehearsal->cells > rehearsal->most_cells;
    if (next == first + count)
        return next;
    if (batch.failure != NULL)
        settle_stop(rehearsal, next, &batch);
    else
        rehearsal->singly = true;
    return next + 1;
}

bool rehearsal_again(Rehearsal *rehearsal)
{
    if (!rehearsal_is_void(rehearsal))
        return false;
    /* A question whose text differs from try to try would never be answered. */
    rehearsal->singly |= !rehearsal->advanced || ++rehearsal->tries == MOST_TRIES;
    for (guint next = 0; !rehearsal->singly && next < rehearsal->noted->len;)
        next = ask_from(rehearsal, next);
    g_ptr_array_set_size(rehearsal->noted, 0);
    rehearsal->misses = 0;
    rehearsal->advanced = false;
    return true;
}

void rehearsal_each(Rehearsal *rehearsal, const GPtrArray *items, Rehearsed work, gpointer data)
{
    if (rehearsal == NULL)
        return;
    g_autofree bool *is_done = g_new0(bool, items->len);
    do {
        for (guint i = 0; items->len > 1 && !rehearsal->singly && i < items->len; i++) {
            const guint before = rehearsal->misses;
            if (!is_done[i])
                work(items->pdata[i], data);
            is_done[i] = rehearsal->misses == before;
        }
    } while (rehearsal_again(rehearsal));
    rehearsal->singly = true;
}
