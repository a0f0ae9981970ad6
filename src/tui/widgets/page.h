/* Lines of styled text that scroll both ways and can be searched. Start with all zero. */
#pragma once

#include "tui/widgets/list.h"

/* Sets a Style for each byte of a line. */
typedef void (*Painter)(const char *text, guint8 *styles);

typedef struct {
    GPtrArray *lines;
    int top;
    int left;
    int height; /* of the view */
    int width;
    int widest;
    int match;       /* the line that the last search found */
    guint filled;    /* for a pane that fills its page bit by bit: how far it has come */
    bool heading;    /* the first line stays in view */
    bool follows;    /* the view moves on with new lines, until the user scrolls up */
    GQuark anchor;   /* the mark that the view goes to once the page is drawn, or 0 */
    Painter painter; /* applied to the lines in view only */
} Page;

/* Drops the lines. page_reset() also forgets the position. */
void page_clear(Page *page);
void page_reset(Page *page);

/* Starts a line. The functions below add to it, and make their text printable. */
void page_line(Page *page, Style style, const char *text);
void page_put(Page *page, Style style, const char *text);
void page_printf(Page *page, Style style, const char *format, ...) G_GNUC_PRINTF(3, 4);
void page_pad(Page *page, int column);

/* Wraps at the page's width, and goes on below the place where it began. */
void page_flow(Page *page, Style style, const char *text);
void page_paragraph(Page *page, Style style, const char *text);

/* Names the last line, as a place to jump to. */
void page_mark(Page *page, const char *name);

/* Scrolls the next mark to the top, or with a step of -1 the previous. False if there is none. */
bool page_jump(Page *page, int step);

/* Drops the lines. Once there are others, the view goes to the mark that it was under. */
void page_refill_at_mark(Page *page);

int page_length(const Page *page);
void page_move(Page *page, Move move);

/* Scrolls to a match, in any letter case: step 0 from the top of the view, 1 next, -1 previous. */
bool page_find(Page *page, const char *text, int step);

/* `wanted`, which may be NULL, is highlighted. */
void page_draw(Page *page, Rect area, const char *wanted);
