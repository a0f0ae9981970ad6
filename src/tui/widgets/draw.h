/* Putting text on the screen. All of it is made printable here, whoever wrote it. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    STYLE_PLAIN,
    STYLE_DIM,
    STYLE_STRONG,
    STYLE_ACCENT,
    STYLE_FOCUS,
    STYLE_GOOD,
    STYLE_WARNING,
    STYLE_BAD,
    STYLE_BANNER,
    STYLE_ALARM,
    STYLE_SELECTED,
    STYLE_MATCH,
    STYLE_KEYWORD,
    STYLE_LITERAL,
    STYLE_COMMENT,
    STYLE_COUNT,
} Style;

typedef struct {
    int y, x, height, width;
} Rect;

/* Writes along one line, and never at or past `end`. */
typedef struct {
    int y, x, end;
} Pen;

void draw_choose_styles(void);

/* Blanks the screen and returns its size. Nothing shows until draw_end(). */
Rect draw_begin(void);
void draw_end(void);

/* `fancy` where the terminal takes UTF-8. */
const char *draw_glyph(const char *fancy, const char *plain);

/* The cells that text will take once it is printable. */
int draw_width(const char *text);

/* Printable text of at most this width, which keeps its start and its end. The caller frees it. */
char *draw_shorten(const char *text, int width);

void draw_blank(Rect area, Style style);
void draw_restyle(Rect area, Style style);

/* Joins with the frames that it touches. */
void draw_frame(Rect frame, Style style);
void draw_cursor(int y, int x);

Rect rect_inside(Rect frame);
Rect rect_with_margins(Rect area);
Pen pen_at(Rect area, int row);

/* Text that does not fit ends in an ellipsis. */
void pen_put(Pen *pen, Style style, const char *text);
void pen_printf(Pen *pen, Style style, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Text that is printable already, with a Style for each byte, less its first `skip` cells. */
void pen_put_styled(Pen *pen, const char *text, const guint8 *styles, int skip);
