/* The plan's review, or unfolded its whole script, highlighted. */
#include "base/i18n.h"
#include "base/text.h"
#include "script/review.h"
#include "sql/fold.h"
#include "tui/panes/panes.h"

/* No table has this label. */
#define START_MARK "\n"

static bool is_among(const char *words, const char *word, size_t length)
{
    g_autofree char *upper = g_ascii_strup(word, (gssize)length);
    g_autofree char *spaced = g_strconcat(" ", upper, " ", NULL);
    return strstr(words, spaced) != NULL;
}

/* The verbs that take rows away stand out from the other keywords. */
static Style word_style(const char *word, size_t length)
{
    static const char destructive[] = " DELETE DROP TRUNCATE UPDATE ";
    static const char keywords[] =
        " ABORT ACCESS ALL ALTER AND AS BEGIN BETWEEN BY CASE CAST CATCH CHECK COMMIT CONSTRAINT"
        " CREATE DECLARE DEFAULT DESC DIAGNOSTICS DISTINCT DO ELSE END EXCEPT EXCEPTION EXCLUSIVE"
        " EXEC EXISTS FROM GET GO GRANT GROUP HAVING IF IN INDEX INSERT INTO IS JOIN KEY LEFT LIKE"
        " LIMIT LOCAL LOCK MODE NOT NOTICE NULL OFF ON OR ORDER OVER PARTITION PRAGMA PRIMARY PRINT"
        " PROCEDURE RAISE RAISERROR RESTART RETURN REVOKE ROLLBACK SCHEMA SELECT SEQUENCE SET TABLE"
        " TEMP THEN THROW TOP TRANSACTION TRIGGER TRY UNION USING VALUES WHEN WHERE WITH ";
    if (g_ascii_isdigit(*word))
        return STYLE_LITERAL;
    if (is_among(destructive, word, length))
        return STYLE_BAD;
    return is_among(keywords, word, length) ? STYLE_KEYWORD : STYLE_PLAIN;
}

static size_t word_length(const char *text)
{
    size_t length = 0;
    while (g_ascii_isalnum(text[length]) || text[length] == '_' || text[length] == '@' ||
           (guchar)text[length] > 127)
        length++;
    return length;
}

/* A doubled quote reads as two neighbouring tokens, which look the same. */
static size_t quoted_length(const char *text)
{
    const char *end = strchr(text + 1, *text == '[' ? ']' : *text);
    return end != NULL ? (size_t)(end + 1 - text) : strlen(text);
}

static size_t next_token(const char *text, Style *style)
{
    *style = STYLE_PLAIN;
    if (g_str_has_prefix(text, "--")) {
        *style = STYLE_COMMENT;
        return strlen(text);
    }
    if (*text == '\'' || *text == '"' || *text == '[') {
        *style = *text == '\'' ? STYLE_LITERAL : STYLE_PLAIN;
        return quoted_length(text);
    }
    const size_t length = word_length(text);
    if (length > 0)
        *style = word_style(text, length);
    return MAX(length, 1);
}

/* Words have a style already. */
static void paint_sql(const char *text, guint8 *styles)
{
    for (size_t at = 0; text[at] != '\0' && styles[at] == STYLE_PLAIN;) {
        Style style = STYLE_PLAIN;
        const size_t length = next_token(text + at, &style);
        memset(styles + at, (int)style, length);
        at += length;
    }
}

static Style style_of(const OutlineLine *line)
{
    if (line->kind == OUTLINE_TABLE || line->kind == OUTLINE_BATCH)
        return STYLE_ACCENT;
    if (line->kind == OUTLINE_SUMMARY && g_str_has_prefix(line->words, "BLOCKED"))
        return STYLE_BAD;
    if (line->kind == OUTLINE_SUMMARY &&
        (g_str_has_prefix(line->words, "Warning") || g_str_has_prefix(line->words, "Accepted")))
        return STYLE_WARNING;
    return line->kind == OUTLINE_STEP ? STYLE_STRONG : STYLE_COMMENT;
}

/* The script has wrapped its comments for a wider page. Returns the last line's index. */
static guint write_words(Page *page, const GArray *lines, guint index, const char *start,
                         const char *mark)
{
    const OutlineLine *line = &g_array_index(lines, OutlineLine, index);
    g_autoptr(GString) words = g_string_new(line->words);
    for (const OutlineLine *next = line + 1;
         index + 1 < lines->len && next->words != NULL && g_str_has_prefix(next->words, "  ");
         next++, index++)
        g_string_append(words, next->words + 1);
    g_autoptr(GPtrArray) wrapped = text_wrap(words->str, page->width - (int)strlen(start),
                                             page->width - (int)strlen(start) - 2, WRAP_TO_FIT);
    FOR_EACH (const char, part, wrapped) {
        page_line(page, style_of(line), start);
        page_printf(page, style_of(line), "%s%s", part_at > 0 ? "  " : "", part);
        if (mark != NULL && part_at == 0)
            page_mark(page, mark);
    }
    if (wrapped->len == 0)
        page_line(page, STYLE_PLAIN, "");
    return index;
}

/* Nobody should sign a statement whose end is off the screen. */
static void write_statement(Page *page, const OutlineLine *line)
{
    g_autofree char *text = g_strndup(line->start, line->length);
    g_autofree char *folded = sql_fold_to(text, page->width);
    g_auto(GStrv) parts = g_strsplit(folded, "\n", -1);
    for (GStrv part = parts; *part != NULL; part++)
        page_line(page, STYLE_PLAIN, *part);
}

static void write_review(Page *page, const Plan *plan)
{
    g_autoptr(GArray) lines = review_lines(plan);
    /* A lone table has no heading, so its first step takes the mark. */
    const Target *lone = plan->targets->len == 1 ? plan->targets->pdata[0] : NULL;
    for (guint i = 0; i < lines->len; i++) {
        const OutlineLine *line = &g_array_index(lines, OutlineLine, i);
        const char *mark = i == 0 ? START_MARK : line->kind == OUTLINE_TABLE ? line->words : NULL;
        if (line->kind == OUTLINE_STEP && lone != NULL) {
            mark = lone->table->label;
            lone = NULL;
        }
        if (line->words != NULL)
            i = write_words(page, lines, i, "", mark);
        else
            write_statement(page, line);
    }
}

/* It opens below the summary, which the review has shown already. */
static void write_whole(Page *page, const Plan *plan)
{
    g_autoptr(GArray) lines = outline_read(plan->script);
    const char *start = START_MARK;
    for (guint i = 0; i < lines->len; i++) {
        const OutlineLine *line = &g_array_index(lines, OutlineLine, i);
        if (line->kind == OUTLINE_SUMMARY && line->words != NULL) {
            i = write_words(page, lines, i, "-- ", NULL);
            continue;
        }
        if (line->words == NULL && line->length > 0) {
            write_statement(page, line);
            continue;
        }
        const bool is_heading = line->kind == OUTLINE_BATCH || line->kind == OUTLINE_TABLE ||
                                line->kind == OUTLINE_STEP;
        g_autofree char *text = g_strndup(line->start, line->length);
        page_line(page, is_heading ? style_of(line) : STYLE_PLAIN, text);
        if (line->kind == OUTLINE_TABLE)
            page_mark(page, line->words);
        else if (line->kind == OUTLINE_REMARK && start != NULL)
            page_mark(page, g_steal_pointer(&start));
    }
}

static void fill(const Console *console, Page *page)
{
    page->painter = paint_sql;
    (console->draft->unfolded ? write_whole : write_review)(page, console->draft->plan);
}

static void toggle_fold(Console *console)
{
    console->draft->unfolded = !console->draft->unfolded;
    page_refill_at_mark(&console->pages[PANE_SCRIPT]);
}

const Pane pane_script = {
    .name = N_("Script"), .fill = fill, .filling = FILL_ONCE, .open = toggle_fold};
