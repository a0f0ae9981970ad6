#include "script/review.h"

static void add_words(GArray *review, OutlineKind kind, const char *words)
{
    const OutlineLine line = {kind, .words = g_strdup(words)};
    g_array_append_val(review, line);
}

/* The headings that are passed, and are shown only once a change comes under them. */
typedef struct {
    const OutlineLine *table;
    const OutlineLine *step;
    bool is_spaced;
} Headings;

static void add_headings(GArray *review, Headings *headings)
{
    if (headings->table != NULL || !headings->is_spaced)
        add_words(review, OUTLINE_OTHER, "");
    if (headings->table != NULL)
        add_words(review, OUTLINE_TABLE, headings->table->words);
    if (headings->step != NULL)
        add_words(review, OUTLINE_STEP, headings->step->words);
    *headings = (Headings){.is_spaced = true};
}

/* The comments between a change's mark and the statement before it say which rows it touches. */
static void add_remarks(GArray *review, const OutlineLine *mark)
{
    const OutlineLine *first = mark;
    while (first[-1].kind == OUTLINE_REMARK)
        first--;
    for (; first < mark; first++)
        add_words(review, OUTLINE_REMARK, first->words);
}

GArray *review_lines(const Plan *plan)
{
    g_autoptr(GArray) lines = outline_read(plan->script);
    GArray *review = outline_lines_new();
    Headings headings = {0};
    for (guint i = 0; i < lines->len; i++) {
        const OutlineLine *line = &g_array_index(lines, OutlineLine, i);
        if (line->kind == OUTLINE_SUMMARY && line->words != NULL)
            add_words(review, OUTLINE_SUMMARY, line->words);
        if (line->kind == OUTLINE_TABLE && plan->targets->len > 1)
            headings.table = line;
        if (line->kind == OUTLINE_STEP)
            headings.step = line;
        if (line->kind != OUTLINE_CHANGE)
            continue;
        if (line[-1].kind != OUTLINE_CHANGE) {
            add_headings(review, &headings);
            add_remarks(review, line - 1);
        }
        const OutlineLine statement = {OUTLINE_CHANGE, line->start, line->length, NULL};
        g_array_append_val(review, statement);
    }
    g_autofree char *hash = g_strconcat("SHA-256 of the script: ", plan->sha256, NULL);
    add_words(review, OUTLINE_OTHER, "");
    add_words(review, OUTLINE_SUMMARY, hash);
    return review;
}

char *review_text(const Plan *plan)
{
    g_autoptr(GArray) lines = review_lines(plan);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < lines->len; i++) {
        const OutlineLine *line = &g_array_index(lines, OutlineLine, i);
        if (line->words == NULL)
            g_string_append_len(text, line->start, (gssize)line->length);
        else
            g_string_append_printf(text, line->kind == OUTLINE_TABLE ? "== %s ==" : "%s",
                                   line->words);
        g_string_append_c(text, '\n');
    }
    return g_string_free(text, FALSE);
}
