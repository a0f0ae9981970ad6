#include "tui/draft.h"

enum { MOST_LOG_LINES = 1000 };

static char *fate_key(const Table *table, const Load *load)
{
    return g_strconcat(table->sql, " ", load->id, NULL);
}

static void note_fate(Draft *draft, const Target *target, const Load *load, Fate fate)
{
    g_hash_table_insert(draft->fates, fate_key(target->table, load), GINT_TO_POINTER(fate));
}

static void note_fates(Draft *draft, const Target *target)
{
    if (target->keeps != NULL)
        note_fate(draft, target, target->keeps, FATE_KEPT);
    for (guint i = 0; i < target->removes->len; i++)
        note_fate(draft, target, target->removes->pdata[i], FATE_REMOVED);
    for (guint i = 0; i < target->returns->len; i++)
        note_fate(draft, target, target->returns->pdata[i], FATE_RETURNS);
}

static void clear_preview(void *data)
{
    const Preview *preview = data;
    diff_page_free(preview->page);
}

Draft *draft_new(Plan *plan)
{
    Draft *draft = g_rc_box_new0(Draft);
    draft->plan = plan;
    draft->fates = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    draft->previews = g_array_new(FALSE, FALSE, sizeof(Preview));
    g_array_set_clear_func(draft->previews, clear_preview);
    for (guint i = 0; i < plan->targets->len; i++)
        note_fates(draft, plan->targets->pdata[i]);
    return draft;
}

Draft *draft_ref(Draft *draft)
{
    return g_rc_box_acquire(draft);
}

static void log_line_free(void *data)
{
    LogLine *line = data;
    g_free(line->text);
    g_free(line);
}

static void draft_clear(void *data)
{
    Draft *draft = data;
    g_queue_clear_full(&draft->log, log_line_free);
    g_clear_error(&draft->preview_error);
    g_array_unref(draft->previews);
    g_free(draft->preview_search);
    g_hash_table_unref(draft->fates);
    plan_free(draft->plan);
}

void draft_unref(Draft *draft)
{
    g_rc_box_release_full(draft, draft_clear);
}

bool draft_is_open(const Draft *draft)
{
    return draft != NULL && draft->state != DRAFT_APPLIED && draft->state != DRAFT_FAILED;
}

bool draft_is_running(const Draft *draft)
{
    return draft_is_open(draft) && draft->state != DRAFT_READY;
}

Fate draft_fate(const Draft *draft, const Table *table, const Load *load)
{
    if (!draft_is_open(draft))
        return FATE_NONE;
    g_autofree char *key = fate_key(table, load);
    return (Fate)GPOINTER_TO_INT(g_hash_table_lookup(draft->fates, key));
}

static void append_to_log(Draft *draft, LogLine line)
{
    g_queue_push_tail(&draft->log, g_memdup2(&line, sizeof line));
    if (draft->log.length > MOST_LOG_LINES) {
        log_line_free(g_queue_pop_head(&draft->log));
        draft->lines_dropped++;
    }
}

void draft_log_text(Draft *draft, Style style, const char *text)
{
    append_to_log(draft, (LogLine){.text = g_strdup(text), .style = style});
}

void draft_log_step(Draft *draft, guint step, gint64 rows)
{
    if (step >= draft->plan->steps->len)
        return;
    append_to_log(draft, (LogLine){.step = draft->plan->steps->pdata[step], .rows = rows});
    draft->next_step = step + 1;
}

const Check *draft_finding(const Draft *draft)
{
    guint passed = 0;
    FOR_EACH (const Check, check, draft->plan->checks) {
        if (check_blocks(check) && passed++ == draft->finding)
            return check;
    }
    return NULL;
}
