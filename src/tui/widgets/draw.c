#include "tui/widgets/draw.h"

#include <curses.h>
#include <wchar.h>

#include "base/text.h"

enum { DEFAULT_COLOUR = -1 };
enum { ARM_UP = 1, ARM_DOWN = 2, ARM_LEFT = 4, ARM_RIGHT = 8, ARM_SETS = 16 };

/* No meaning rests on colour alone: each has a word or a mark beside it. */
static const struct {
    short ink, paper;
    attr_t with_colour, without;
} looks[STYLE_COUNT] = {
    [STYLE_PLAIN] = {DEFAULT_COLOUR, DEFAULT_COLOUR, A_NORMAL, A_NORMAL},
    [STYLE_DIM] = {DEFAULT_COLOUR, DEFAULT_COLOUR, A_DIM, A_DIM},
    [STYLE_STRONG] = {DEFAULT_COLOUR, DEFAULT_COLOUR, A_BOLD, A_BOLD},
    [STYLE_ACCENT] = {COLOR_CYAN, DEFAULT_COLOUR, A_NORMAL, A_NORMAL},
    [STYLE_FOCUS] = {COLOR_CYAN, DEFAULT_COLOUR, A_BOLD, A_BOLD},
    [STYLE_GOOD] = {COLOR_GREEN, DEFAULT_COLOUR, A_NORMAL, A_NORMAL},
    [STYLE_WARNING] = {COLOR_YELLOW, DEFAULT_COLOUR, A_BOLD, A_BOLD},
    [STYLE_BAD] = {COLOR_RED, DEFAULT_COLOUR, A_BOLD, A_BOLD},
    [STYLE_BANNER] = {COLOR_WHITE, COLOR_BLUE, A_BOLD, A_REVERSE},
    [STYLE_ALARM] = {COLOR_WHITE, COLOR_RED, A_BOLD, A_REVERSE | A_BOLD},
    [STYLE_SELECTED] = {COLOR_BLACK, COLOR_CYAN, A_NORMAL, A_REVERSE},
    [STYLE_MATCH] = {COLOR_BLACK, COLOR_YELLOW, A_NORMAL, A_REVERSE},
    [STYLE_KEYWORD] = {COLOR_MAGENTA, DEFAULT_COLOUR, A_BOLD, A_BOLD},
    [STYLE_LITERAL] = {COLOR_GREEN, DEFAULT_COLOUR, A_NORMAL, A_NORMAL},
    [STYLE_COMMENT] = {COLOR_CYAN, DEFAULT_COLOUR, A_NORMAL, A_NORMAL},
};

static bool coloured;
static Pen cursor;

void draw_choose_styles(void)
{
    const char *refusal = g_getenv("NO_COLOR");
    coloured = (refusal == NULL || *refusal == '\0') && has_colors() && start_color() == OK &&
               use_default_colors() == OK;
    for (int style = 1; coloured && style < STYLE_COUNT; style++)
        init_pair((short)style, looks[style].ink, looks[style].paper);
}

static attr_t attributes_of(Style style)
{
    return coloured ? looks[style].with_colour : looks[style].without;
}

static short pair_of(Style style)
{
    return (short)(coloured ? style : 0);
}

static void use_style(Style style)
{
    (attr_set)(attributes_of(style), pair_of(style), NULL);
}

Rect draw_begin(void)
{
    use_style(STYLE_PLAIN);
    erase();
    cursor.y = -1;
    return (Rect){0, 0, LINES, COLS};
}

void draw_cursor(int y, int x)
{
    cursor = (Pen){.y = y, .x = x};
}

void draw_end(void)
{
    curs_set(cursor.y >= 0);
    move(MAX(cursor.y, 0), cursor.y >= 0 ? cursor.x : 0);
    refresh();
}

const char *draw_glyph(const char *fancy, const char *plain)
{
    return g_get_charset(NULL) ? fancy : plain;
}

int draw_width(const char *text)
{
    g_autofree char *printable = text_printable(text);
    return text_width(printable);
}

char *draw_shorten(const char *text, int width)
{
    g_autofree char *printable = text_printable(text);
    const int whole = text_width(printable);
    if (whole <= width)
        return g_steal_pointer(&printable);
    const int head = width / 3;
    const char *tail = text_fitting_end(printable, whole - (width - head - 1));
    if (text_width(tail) > width - head - 1 && *tail != '\0')
        tail = g_utf8_next_char(tail);
    return g_strdup_printf("%.*s%s%s", (int)(text_fitting_end(printable, head) - printable),
                           printable, draw_glyph("…", "~"), tail);
}

void draw_blank(Rect area, Style style)
{
    use_style(style);
    for (int row = 0; row < area.height; row++)
        mvprintw(area.y + row, area.x, "%*s", area.width, "");
}

void draw_restyle(Rect area, Style style)
{
    for (int row = 0; row < area.height; row++)
        mvchgat(area.y + row, area.x, area.width, attributes_of(style), pair_of(style), NULL);
}

static const cchar_t *line_with(int arms)
{
    const cchar_t *const pieces[ARM_SETS] = {
        [ARM_UP | ARM_DOWN] = WACS_VLINE,
        [ARM_LEFT | ARM_RIGHT] = WACS_HLINE,
        [ARM_DOWN | ARM_RIGHT] = WACS_ULCORNER,
        [ARM_DOWN | ARM_LEFT] = WACS_URCORNER,
        [ARM_UP | ARM_RIGHT] = WACS_LLCORNER,
        [ARM_UP | ARM_LEFT] = WACS_LRCORNER,
        [ARM_UP | ARM_DOWN | ARM_RIGHT] = WACS_LTEE,
        [ARM_UP | ARM_DOWN | ARM_LEFT] = WACS_RTEE,
        [ARM_LEFT | ARM_RIGHT | ARM_DOWN] = WACS_TTEE,
        [ARM_LEFT | ARM_RIGHT | ARM_UP] = WACS_BTEE,
        [ARM_UP | ARM_DOWN | ARM_LEFT | ARM_RIGHT] = WACS_PLUS,
    };
    return pieces[arms];
}

static void join_line(int y, int x, int arms)
{
    cchar_t there = {0};
    mvin_wch(y, x, &there);
    for (int old = 0; old < ARM_SETS; old++) {
        if (line_with(old) != NULL && line_with(old)->chars[0] == there.chars[0]) {
            arms |= old;
            break;
        }
    }
    mvadd_wch(y, x, line_with(arms));
}

void draw_frame(Rect frame, Style style)
{
    const int bottom = frame.y + frame.height - 1;
    const int right = frame.x + frame.width - 1;
    use_style(style);
    for (int x = frame.x + 1; x < right; x++) {
        join_line(frame.y, x, ARM_LEFT | ARM_RIGHT);
        join_line(bottom, x, ARM_LEFT | ARM_RIGHT);
    }
    for (int y = frame.y + 1; y < bottom; y++) {
        join_line(y, frame.x, ARM_UP | ARM_DOWN);
        join_line(y, right, ARM_UP | ARM_DOWN);
    }
    join_line(frame.y, frame.x, ARM_DOWN | ARM_RIGHT);
    join_line(frame.y, right, ARM_DOWN | ARM_LEFT);
    join_line(bottom, frame.x, ARM_UP | ARM_RIGHT);
    join_line(bottom, right, ARM_UP | ARM_LEFT);
}

Rect rect_inside(Rect frame)
{
    return (Rect){frame.y + 1, frame.x + 1, frame.height - 2, frame.width - 2};
}

Rect rect_with_margins(Rect area)
{
    return (Rect){area.y, area.x + 1, area.height, area.width - 2};
}

Pen pen_at(Rect area, int row)
{
    return (Pen){area.y + row, area.x, area.x + area.width};
}

static void put_character(Pen *pen, gunichar character)
{
    const int cells = text_cells(character);
    /* What the C library measures otherwise would push the rest of the line out of place. */
    const wchar_t shown = wcwidth((wchar_t)character) == cells ? (wchar_t)character : L'?';
    if (cells > 0 || shown != L'?')
        mvaddnwstr(pen->y, pen->x, &shown, 1);
    pen->x += cells;
}

/* With NULL styles, in the style that is in use. */
static void put_printable(Pen *pen, const char *text, const guint8 *styles)
{
    const int room = pen->end - pen->x;
    if (room <= 0)
        return;
    const bool cut = *text_fitting_end(text, room) != '\0';
    const char *end = text_fitting_end(text, cut ? room - 1 : room);
    for (const char *at = text; at < end; at = g_utf8_next_char(at)) {
        if (styles != NULL)
            use_style((Style)styles[at - text]);
        put_character(pen, g_utf8_get_char(at));
    }
    if (cut) {
        put_character(pen, g_utf8_get_char(draw_glyph("…", "~")));
        pen->x = pen->end;
    }
}

void pen_put(Pen *pen, Style style, const char *text)
{
    g_autofree char *printable = text_printable(text);
    use_style(style);
    put_printable(pen, printable, NULL);
}

void pen_printf(Pen *pen, Style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    pen_put(pen, style, text);
}

void pen_put_styled(Pen *pen, const char *text, const guint8 *styles, int skip)
{
    const char *start = text;
    for (; *start != '\0' && skip > 0; start = g_utf8_next_char(start))
        skip -= text_cells(g_utf8_get_char(start));
    pen->x -= MIN(skip, 0); /* half of a wide character */
    put_printable(pen, start, styles + (start - text));
}
