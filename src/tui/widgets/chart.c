#include "tui/widgets/chart.h"

#include "base/i18n.h"
#include "base/text.h"

enum { EIGHTHS = 8 };

static Style style_of(const Load *load, Fate fate, bool off_scale)
{
    if (load->undone || (off_scale && fate != FATE_REMOVED))
        return STYLE_DIM;
    if (load->status == STATUS_FAILED || fate == FATE_REMOVED)
        return STYLE_BAD;
    return load->unusual ? STYLE_WARNING : STYLE_ACCENT;
}

static void draw_bar(Rect bar, const Load *load, gint64 peak, Style style)
{
    static const char *const blocks[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const letters[] = {" ", "_", "_", ".", ".", ":", ":", "#", "#"};
    /* Rounded up, so that only a load without rows has no bar. */
    const gint64 eighths = (MIN(load_size(load), peak) * bar.height * EIGHTHS + peak - 1) / peak;
    for (int level = 0; level < bar.height; level++) {
        const gint64 part = CLAMP(eighths - (gint64)level * EIGHTHS, 0, EIGHTHS);
        Pen pen = pen_at(bar, bar.height - 1 - level);
        pen_put(&pen, style, draw_glyph(blocks[part], letters[part]));
    }
}

static const char *sign_of(const Load *load, bool selected)
{
    if (selected)
        return "^";
    if (load->undone)
        return "x";
    return load->unusual || load->status == STATUS_FAILED ? "!" : " ";
}

void chart_draw(Rect area, const Timeline *timeline, gint64 peak, int selected, const Draft *draft)
{
    g_autofree char *top = text_count_shown(peak);
    Pen caption = pen_at(area, 0);
    pen_printf(&caption, STYLE_DIM, _("Rows per load, up to %s"), top);

    const int count = (int)timeline->loads->len;
    const int pitch = count * 2 <= area.width ? 2 : 1;
    const int shown = MIN(count, area.width / pitch);
    const int newest = CLAMP(selected - shown / 2, 0, count - shown);
    for (int i = 0; i < shown; i++) {
        const int index = newest + shown - 1 - i;
        const Load *load = timeline->loads->pdata[index];
        const Style style =
            style_of(load, draft_fate(draft, timeline->table, load), load_size(load) > peak);
        const Rect bar = {area.y + 1, area.x + i * pitch, area.height - 2, 1};
        draw_bar(bar, load, peak, style);
        Pen sign = pen_at(bar, bar.height);
        pen_put(&sign, index == selected ? STYLE_STRONG : style, sign_of(load, index == selected));
    }
}

char *chart_sparkline(const gint64 *counts, int count, int width)
{
    static const char *const blocks[] = {"_", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const letters[] = {"_", ".", ".", ":", ":", "o", "o", "O", "#"};
    gint64 peak = 1;
    for (int i = 0; i < count; i++)
        peak = MAX(peak, counts[i]);
    GString *line = g_string_new(NULL);
    g_string_printf(line, "%*s", width - count, "");
    for (int i = 0; i < count; i++) {
        const gint64 part = (MAX(counts[i], 0) * EIGHTHS + peak - 1) / peak;
        g_string_append(line, counts[i] < 0 ? draw_glyph("·", "?")
                                            : draw_glyph(blocks[part], letters[part]));
    }
    return g_string_free(line, FALSE);
}
