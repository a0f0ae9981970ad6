#include "tui/pane.h"

#include "base/text.h"

bool pane_is_tab(PaneId id)
{
    return id >= PANE_SCRIPT && id <= PANE_LOG;
}

bool pane_is_history(PaneId id)
{
    return id >= PANE_ACTIONS && id <= PANE_JOBS;
}

void pane_draw_note(Rect area, Style style, const char *text)
{
    area = rect_with_margins(area);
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
