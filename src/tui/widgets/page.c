#include "tui/widgets/page.h"

#include "base/text.h"

enum { SIDEWAYS_STEP = 16, NARROWEST_FLOW = 20 };

typedef struct {
    GString *text;
    GByteArray *styles;
    int width;
    GQuark mark;
} Line;

static void line_free(void *data)
{
    Line *line = data;
    g_string_free(line->text, TRUE);
    g_byte_array_unref(line->styles);
    g_free(line);
}

void page_clear(Page *page)
{
    g_clear_pointer(&page->lines, g_ptr_array_unref);
    page->widest = 0;
    page->filled = 0;
}

void page_reset(Page *page)
{
    page_clear(page);
    *page = (Page){0};
}

int page_length(const Page *page)
{
    return page->lines != NULL ? (int)page->lines->len : 0;
}

static Line *last_line(const Page *page)
{
    return page->lines->pdata[page->lines->len - 1];
}

void page_line(Page *page, Style style, const char *text)
{
    if (page->lines == NULL)
        page->lines = g_ptr_array_new_with_free_func(line_free);
    Line *line = g_new(Line, 1);
    *line = (Line){g_string_new(NULL), g_byte_array_new(), 0, 0};
    g_ptr_array_add(page->lines, line);
    page_put(page, style, text);
}

void page_put(Page *page, Style style, const char *text)
{
    if (*text == '\0')
        return;
    Line *line = last_line(page);
    g_autofree char *printable = text_printable(text);
    const gsize start = line->text->len;
    g_string_append(line->text, printable);
    g_byte_array_set_size(line->styles, (guint)line->text->len);
    memset(line->styles->data + start, (int)style, line->text->len - start);
    line->width += text_width(printable);
    page->widest = MAX(page->widest, line->width);
}

void page_printf(Page *page, Style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    page_put(page, style, text);
}

void page_pad(Page *page, int column)
{
    page_printf(page, STYLE_PLAIN, "%*s", MAX(column - last_line(page)->width, 0), "");
}

void page_flow(Page *page, Style style, const char *text)
{
    const bool cramped = page->width - last_line(page)->width < NARROWEST_FLOW;
    const int indent = cramped ? 2 : last_line(page)->width;
    const int room = page->width - indent;
    g_autoptr(GPtrArray) wrapped = text_wrap(text, room, room, WRAP_TO_FIT);
    for (guint i = 0; i < wrapped->len; i++) {
        if (i > 0 || cramped)
            page_line(page, style, "");
        page_pad(page, indent);
        page_put(page, style, wrapped->pdata[i]);
    }
}

void page_paragraph(Page *page, Style style, const char *text)
{
    page_line(page, style, "");
    page_flow(page, style, text);
}

static int last_top(const Page *page)
{
    return MAX(page_length(page) - page->height, 0);
}

static void keep_in_bounds(Page *page)
{
    page->top = CLAMP(page->top, 0, last_top(page));
    page->left = MAX(MIN(page->left, page->widest - page->width), 0);
}

void page_move(Page *page, Move move)
{
    if (move == MOVE_LEFT || move == MOVE_RIGHT)
        page->left += move == MOVE_LEFT ? -SIDEWAYS_STEP : SIDEWAYS_STEP;
    if (move == MOVE_FIRST)
        page->left = 0;
    page->top += move_distance(move, page->height - page->heading);
    keep_in_bounds(page);
    page->follows = page->follows && page->top == last_top(page);
}

void page_mark(Page *page, const char *name)
{
    last_line(page)->mark = g_quark_from_string(name);
}

static GQuark mark_at(const Page *page, int index)
{
    return ((const Line *)page->lines->pdata[index])->mark;
}

bool page_jump(Page *page, int step)
{
    const int before = page->top;
    int index = before + step;
    while (index > 0 && index < page_length(page) && mark_at(page, index) == 0)
        index += step;
    page->top = index < page_length(page) ? index : before;
    page->left = 0;
    keep_in_bounds(page);
    return page->top != before;
}

void page_refill_at_mark(Page *page)
{
    GQuark anchor = 0;
    for (int index = MIN(page->top, page_length(page) - 1); index >= 0 && anchor == 0; index--)
        anchor = mark_at(page, index);
    page_reset(page);
    page->anchor = anchor;
}

/* Scrolls no more than it must, and leaves a line or two above the match. */
static void reveal(Page *page, int index, const char *match, const char *wanted)
{
    const Line *line = page->lines->pdata[index];
    const int start = line->width - text_width(match);
    if (index < page->top + page->heading || index >= page->top + page->height)
        page->top = index - page->height / 3 - page->heading;
    page->left = start + draw_width(wanted) < page->width ? 0 : start - page->width / 3;
    page->match = index;
    page->follows = false;
    keep_in_bounds(page);
}

bool page_find(Page *page, const char *text, int step)
{
    const int length = page_length(page);
    const bool in_view = page->match >= page->top && page->match < page->top + page->height;
    const int from = step != 0 && in_view ? page->match + step : page->top;
    for (int tried = 0; tried < length; tried++) {
        const int index = (from + (step < 0 ? -tried : tried) + 2 * length) % length;
        const Line *line = page->lines->pdata[index];
        const char *match = strcasestr(line->text->str, text);
        if (match != NULL) {
            reveal(page, index, match, text);
            return true;
        }
    }
    return false;
}

static void draw_line(const Page *page, int index, Pen pen, const char *wanted)
{
    const Line *line = page->lines->pdata[index];
    const char *text = line->text->str;
    if (*text == '\0')
        return;
    g_autofree guint8 *styles = g_memdup2(line->styles->data, line->styles->len);
    if (page->painter != NULL)
        page->painter(text, styles);
    const size_t length = wanted != NULL ? strlen(wanted) : 0;
    for (const char *at = text; length > 0 && (at = strcasestr(at, wanted)) != NULL; at += length)
        memset(styles + (at - text), index == page->match ? STYLE_SELECTED : STYLE_MATCH, length);
    pen_put_styled(&pen, text, styles, page->left);
}

void page_draw(Page *page, Rect area, const char *wanted)
{
    page->height = area.height;
    for (int index = 0; page->anchor != 0 && index < page_length(page); index++) {
        if (mark_at(page, index) == page->anchor) {
            page->top = index;
            break;
        }
    }
    page->anchor = 0;
    if (page->follows)
        page->top = last_top(page);
    keep_in_bounds(page);
    for (int row = 0; row < area.height && page->top + row < page_length(page); row++)
        draw_line(page, row == 0 && page->heading ? 0 : page->top + row, pen_at(area, row), wanted);
}
