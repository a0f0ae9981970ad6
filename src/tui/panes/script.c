/* The plan's script, highlighted. */
#include "base/i18n.h"
#include "tui/panes/panes.h"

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

static void paint_sql(const char *text, guint8 *styles)
{
    for (size_t at = 0; text[at] != '\0';) {
        Style style = STYLE_PLAIN;
        const size_t length = next_token(text + at, &style);
        memset(styles + at, (int)style, length);
        at += length;
    }
}

static void fill(const Console *console, Page *page)
{
    const char *script = console->draft->plan->script;
    page->painter = paint_sql;
    while (*script != '\0') {
        const size_t length = strcspn(script, "\n");
        g_autofree char *line = g_strndup(script, length);
        page_line(page, STYLE_PLAIN, line);
        script += length + (script[length] == '\n');
    }
}

const Pane pane_script = {.name = N_("Script"), .fill = fill, .filling = FILL_ONCE};
