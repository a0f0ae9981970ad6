#include "tui/screen.h"

#include "base/i18n.h"
#include "tui/bars.h"

enum { LEAST_WIDTH = 60, LEAST_HEIGHT = 15, BAR_ROWS = 3 };
enum { NARROW_WIDTH = 100, WIDEST_TABLES = 90 };

static bool usable = true;

Arrangement screen_neighbours(const Console *console)
{
    if (console->focus == PANE_HELP)
        return (Arrangement){1, {PANE_HELP}};
    if (pane_is_history(console->focus))
        return (Arrangement){3, {PANE_ACTIONS, PANE_RECORD, PANE_JOBS}};
    const bool shows_plan = console->draft != NULL && console->focus != PANE_DETAILS;
    return (Arrangement){3, {PANE_TABLES, PANE_LOADS, shows_plan ? console->tab : PANE_DETAILS}};
}

Arrangement screen_panes(const Console *console)
{
    return console->maximised ? (Arrangement){1, {console->focus}} : screen_neighbours(console);
}

/* Neighbours share a border, so their frames overlap by one cell. */
static Rect cut_top(Rect *rest, int height)
{
    const Rect top = {rest->y, rest->x, height, rest->width};
    rest->y += height - 1;
    rest->height -= height - 1;
    return top;
}

static void place_history(Rect body, Rect *frames)
{
    const int height = body.height;
    frames[0] = cut_top(&body, MAX(height / 3, 4));
    frames[1] = cut_top(&body, height / 2);
    frames[2] = body;
}

static void place_browser(const Console *console, Rect body, Rect *frames)
{
    const bool reading_below = console->draft != NULL || console->focus == PANE_DETAILS;
    const int lists =
        reading_below ? MAX(body.height * 2 / 5, 5) : body.height - CLAMP(body.height / 4, 4, 9);
    const Rect top = cut_top(&body, lists);
    /* A narrow screen cannot show both lists in full, so the tables get more while they have the
     * focus. */
    const bool favoured = top.width < NARROW_WIDTH && console->focus == PANE_TABLES;
    const int left = MIN(top.width * (favoured ? 58 : 48) / 100, WIDEST_TABLES);
    frames[0] = (Rect){top.y, top.x, top.height, left};
    frames[1] = (Rect){top.y, top.x + left - 1, top.height, top.width - left + 1};
    frames[2] = body;
}

static void draw_tabs(const Console *console, Pen pen, Style style)
{
    pen_printf(&pen, style, " %s", _("Plan:"));
    for (PaneId id = PANE_SCRIPT; id <= PANE_LOG; id++) {
        g_autofree char *title = pane_get(id)->title(console);
        pen_put(&pen, STYLE_PLAIN, " ");
        if (id == console->tab)
            pen_printf(&pen, console->focus == id ? STYLE_SELECTED : STYLE_STRONG, "[%s]", title);
        else
            pen_put(&pen, STYLE_PLAIN, title);
    }
    pen_put(&pen, STYLE_PLAIN, " ");
}

static void draw_title(const Console *console, PaneId id, Rect frame)
{
    Pen pen = {frame.y, frame.x + 2, frame.x + frame.width - 1};
    const Style style = console->focus == id ? STYLE_FOCUS : STYLE_STRONG;
    if (pane_is_tab(id)) {
        draw_tabs(console, pen, style);
        return;
    }
    g_autofree char *title = pane_get(id)->title(console);
    pen_printf(&pen, style, " %s ", title);
}

/* A thumb on the right border says that there is more, and where the view is. */
static void draw_scrollbar(Rect frame, int top, int shown, int count)
{
    const int track = frame.height - 2;
    if (count <= shown || track < 2)
        return;
    const int thumb = CLAMP(track * shown / count, 1, track - 1);
    const int start = (int)((gint64)(track - thumb) * top / (count - shown));
    for (int row = start; row < start + thumb; row++) {
        Pen pen = {frame.y + 1 + row, frame.x + frame.width - 1, frame.x + frame.width};
        pen_put(&pen, STYLE_ACCENT, draw_glyph("┃", "#"));
    }
}

static void draw_position(const Console *console, PaneId id, Rect frame)
{
    const List *const lists[PANE_COUNT] = {[PANE_TABLES] = &console->browser.tables,
                                           [PANE_LOADS] = &console->browser.loads,
                                           [PANE_ACTIONS] = &console->action_list};
    const Page *page = &console->pages[id];
    if (lists[id] != NULL)
        draw_scrollbar(frame, lists[id]->top, lists[id]->height, lists[id]->count);
    else
        draw_scrollbar(frame, page->top, page->height, page_length(page));
}

static void draw_panes(Console *console, Rect body)
{
    const Arrangement arrangement = screen_panes(console);
    Rect frames[MOST_PANES] = {body};
    if (arrangement.count > 1 && pane_is_history(console->focus))
        place_history(body, frames);
    else if (arrangement.count > 1)
        place_browser(console, body, frames);

    for (int i = 0; i < arrangement.count; i++)
        draw_frame(frames[i], STYLE_DIM);
    for (int i = 0; i < arrangement.count; i++) {
        if (arrangement.panes[i] == console->focus)
            draw_frame(frames[i], STYLE_ACCENT);
    }
    for (int i = 0; i < arrangement.count; i++) {
        pane_draw(console, arrangement.panes[i], rect_inside(frames[i]));
        draw_title(console, arrangement.panes[i], frames[i]);
        draw_position(console, arrangement.panes[i], frames[i]);
    }
}

static void draw_too_small(Rect screen)
{
    g_autofree char *text =
        g_strdup_printf(_("The terminal is too small: %dx%d. The console needs %dx%d."),
                        screen.width, screen.height, LEAST_WIDTH, LEAST_HEIGHT);
    pane_draw_note(screen, STYLE_WARNING, text);
}

void screen_draw(Console *console)
{
    const Rect screen = draw_begin();
    usable = screen.width >= LEAST_WIDTH && screen.height >= LEAST_HEIGHT;
    if (usable) {
        bars_draw_banner(console, screen);
        const int extra = bars_draw_status(console, screen) - 1;
        draw_panes(console, (Rect){1, 0, screen.height - BAR_ROWS - extra, screen.width});
        bars_draw_keys(console, screen);
        if (console->prompt != NULL)
            prompt_draw(console->prompt, screen);
    } else {
        draw_too_small(screen);
    }
    draw_end();
}

bool screen_is_usable(void)
{
    return usable;
}
