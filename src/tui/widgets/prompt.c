#include "tui/widgets/prompt.h"

#include "base/text.h"

enum { DIALOG_WIDTH = 76, DIALOG_PADDING = 2, LONGEST_INPUT = 4000 };

struct Prompt {
    char *title;
    char *explanation;
    char *label;
    bool grave;
    GString *text;
    gsize caret; /* in bytes */
};

Prompt *prompt_new(const PromptSpec *spec)
{
    Prompt *prompt = g_new(Prompt, 1);
    *prompt = (Prompt){
        .title = g_strdup(spec->title),
        .explanation = g_strdup(spec->explanation != NULL ? spec->explanation : ""),
        .label = g_strdup(spec->label),
        .grave = spec->grave,
    };
    g_autofree char *initial = g_utf8_make_valid(spec->initial != NULL ? spec->initial : "", -1);
    prompt->text = g_string_new(initial);
    prompt->caret = prompt->text->len;
    return prompt;
}

void prompt_free(Prompt *prompt)
{
    g_string_free(prompt->text, TRUE);
    FREE_EACH(g_free, prompt->title, prompt->explanation, prompt->label, prompt);
}

static gsize before_caret(const Prompt *prompt)
{
    const char *text = prompt->text->str;
    return prompt->caret > 0 ? (gsize)(g_utf8_prev_char(text + prompt->caret) - text) : 0;
}

static gsize after_caret(const Prompt *prompt)
{
    const char *at = prompt->text->str + prompt->caret;
    return prompt->caret + (*at != '\0' ? (gsize)(g_utf8_next_char(at) - at) : 0);
}

static void erase_between(Prompt *prompt, gsize start, gsize end)
{
    g_string_erase(prompt->text, (gssize)start, (gssize)(end - start));
    prompt->caret = start;
}

static void insert(Prompt *prompt, Press press)
{
    if (press >= PRESS_UP || g_unichar_iscntrl(press) || prompt->text->len >= LONGEST_INPUT)
        return;
    g_string_insert_unichar(prompt->text, (gssize)prompt->caret, press);
    prompt->caret = after_caret(prompt);
}

void prompt_edit(Prompt *prompt, Press press)
{
    if (press == PRESS_LEFT)
        prompt->caret = before_caret(prompt);
    else if (press == PRESS_RIGHT)
        prompt->caret = after_caret(prompt);
    else if (press == PRESS_HOME || press == PRESS_CTRL_A)
        prompt->caret = 0;
    else if (press == PRESS_END || press == PRESS_CTRL_E)
        prompt->caret = prompt->text->len;
    else if (press == PRESS_BACKSPACE)
        erase_between(prompt, before_caret(prompt), prompt->caret);
    else if (press == PRESS_DELETE)
        erase_between(prompt, prompt->caret, after_caret(prompt));
    else if (press == PRESS_CTRL_U)
        erase_between(prompt, 0, prompt->text->len);
    else
        insert(prompt, press);
}

const char *prompt_text(const Prompt *prompt)
{
    return prompt->text->str;
}

/* Long text slides to the left, so that the caret stays in view. */
static void draw_input(const Prompt *prompt, Pen pen)
{
    g_autofree char *head = g_strndup(prompt->text->str, prompt->caret);
    const char *start = head;
    while (*start != '\0' && text_width(start) >= pen.end - pen.x - 1)
        start = g_utf8_next_char(start);
    pen_put(&pen, STYLE_STRONG, start);
    draw_cursor(pen.y, MIN(pen.x, pen.end - 1));
    pen_put(&pen, STYLE_STRONG, prompt->text->str + prompt->caret);
}

static void draw_lines(Rect area, int *row, const GPtrArray *lines, int most, Style style)
{
    for (int i = 0; i < MIN((int)lines->len, most); i++) {
        Pen pen = pen_at(area, (*row)++);
        const bool cut = i == most - 1 && (int)lines->len > most;
        pen_put(&pen, style, cut ? draw_glyph("…", "...") : lines->pdata[i]);
    }
}

static void draw_dialog(const Prompt *prompt, Rect screen)
{
    const int width = MIN(DIALOG_WIDTH, screen.width - 2);
    const int text_cells = width - 2 * DIALOG_PADDING;
    g_autoptr(GPtrArray) explanation =
        text_wrap(prompt->explanation, text_cells, text_cells, WRAP_TO_FIT);
    g_autoptr(GPtrArray) label = text_wrap(prompt->label, text_cells, text_cells, WRAP_TO_FIT);
    const int fixed = (int)label->len + 3; /* the frame and the input */
    const int explained = MAX(MIN((int)explanation->len, screen.height - 4 - fixed), 0);
    const int height = fixed + explained + (explained > 0);

    const Rect frame = {MAX(screen.height - height, 0) / 2, (screen.width - width) / 2, height,
                        width};
    const Rect area = {frame.y + 1, frame.x + DIALOG_PADDING, height - 2, text_cells};
    draw_blank((Rect){frame.y, frame.x - 1, height, width + 2}, STYLE_PLAIN);
    draw_frame(frame, prompt->grave ? STYLE_BAD : STYLE_FOCUS);
    Pen title = pen_at(area, -1);
    pen_printf(&title, prompt->grave ? STYLE_ALARM : STYLE_SELECTED, " %s ", prompt->title);

    int row = 0;
    draw_lines(area, &row, explanation, explained, STYLE_PLAIN);
    row += explained > 0;
    draw_lines(area, &row, label, G_MAXINT, STYLE_STRONG);
    Pen input = pen_at(area, row);
    pen_put(&input, STYLE_FOCUS, "> ");
    draw_input(prompt, input);
}

void prompt_draw(const Prompt *prompt, Rect screen)
{
    if (prompt->title != NULL) {
        draw_dialog(prompt, screen);
        return;
    }
    const Rect line = {screen.height - 2, 0, 1, screen.width};
    Pen pen = pen_at(line, 0);
    draw_blank(line, STYLE_PLAIN);
    pen_printf(&pen, STYLE_FOCUS, " %s ", prompt->label);
    draw_input(prompt, pen);
}
