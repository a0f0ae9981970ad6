#include "tui/pane.h"

#include "base/text.h"
#include "tui/console.h"

const Pane *pane_get(PaneId id)
{
    static const Pane *const panes[PANE_COUNT] = {
        [PANE_TABLES] = &pane_tables,   [PANE_LOADS] = &pane_loads, [PANE_DETAILS] = &pane_details,
        [PANE_SCRIPT] = &pane_script,   [PANE_ROWS] = &pane_rows,   [PANE_CHECKS] = &pane_checks,
        [PANE_DEPENDS] = &pane_depends, [PANE_LOG] = &pane_log,     [PANE_ACTIONS] = &pane_actions,
        [PANE_RECORD] = &pane_record,   [PANE_JOBS] = &pane_jobs,   [PANE_HELP] = &pane_help,
    };
    return panes[id];
}

bool pane_is_tab(PaneId id)
{
    return id >= PANE_SCRIPT && id <= PANE_LOG;
}

bool pane_is_history(PaneId id)
{
    return id >= PANE_ACTIONS && id <= PANE_JOBS;
}

static Rect with_margins(Rect area)
{
    return (Rect){area.y, area.x + 1, area.height, area.width - 2};
}

void pane_draw(Console *console, PaneId id, Rect area)
{
    const Pane *pane = pane_get(id);
    const bool focused = console->focus == id;
    if (pane->draw != NULL) {
        pane->draw(console, area, focused);
        return;
    }
    Page *page = &console->pages[id];
    area = with_margins(area);
    if (!pane->keeps_page || page->width != area.width)
        page_clear(page);
    page->width = area.width;
    pane->fill(console, page);
    page_draw(page, area, focused ? console->search : NULL);
}

void pane_move(Console *console, PaneId id, Move move)
{
    const Pane *pane = pane_get(id);
    if (pane->move != NULL)
        pane->move(console, move);
    else
        page_move(&console->pages[id], move);
}

bool pane_find(Console *console, PaneId id, const char *text, int step)
{
    const Pane *pane = pane_get(id);
    if (pane->find != NULL)
        return pane->find(console, text, step);
    return page_find(&console->pages[id], text, step);
}

void pane_draw_note(Rect area, Style style, const char *text)
{
    area = with_margins(area);
    g_autoptr(GPtrArray) lines = text_wrap(text, area.width, area.width, WRAP_TO_FIT);
    for (int row = 0; row < MIN((int)lines->len, area.height); row++) {
        Pen pen = pen_at(area, row);
        pen_put(&pen, style, lines->pdata[row]);
    }
}

bool pane_find_item(List *list, const GPtrArray *items, const char *text, int step,
                    bool (*matches)(const void *item, const char *text))
{
    const int count = (int)items->len;
    for (int tried = 0; tried < count; tried++) {
        const int index = (list->cursor + step + (step < 0 ? -tried : tried) + count) % count;
        if (matches(items->pdata[index], text)) {
            list->cursor = index;
            return true;
        }
    }
    return false;
}

bool pane_fields_match(const char *const *fields, size_t count, const char *text)
{
    for (size_t i = 0; i < count; i++) {
        if (fields[i] != NULL && strcasestr(fields[i], text) != NULL)
            return true;
    }
    return false;
}
