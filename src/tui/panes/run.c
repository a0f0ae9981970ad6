/* The selected run's tables, with what it did to each. */
#include "base/i18n.h"
#include "base/text.h"
#include "tui/panes/panes.h"
#include "tui/words.h"

static char *title(const Console *console)
{
    const RunReport *report = console_run(console);
    return report != NULL ? g_strdup_printf("%s %s", _("Run"), report->run->id)
                          : g_strdup(_("Run"));
}

static void put_right(Page *page, Style style, const char *text, int end)
{
    page_pad(page, end - draw_width(text));
    page_put(page, style, text);
}

static void write_tables(Page *page, const RunReport *report)
{
    enum { COUNT_WIDTH = 14 };
    int width = draw_width(_("Table"));
    FOR_EACH (const RunTable, part, report->tables)
        width = MAX(width, draw_width(part->table->label));
    page_line(page, STYLE_STRONG, _("Table"));
    put_right(page, STYLE_STRONG, _("New"), width + COUNT_WIDTH);
    put_right(page, STYLE_STRONG, _("Closed"), width + 2 * COUNT_WIDTH);
    FOR_EACH (const RunTable, part, report->tables) {
        g_autofree char *inserted = text_count_shown(part->inserted);
        g_autofree char *closed = text_count_shown(part->closed);
        page_line(page, STYLE_PLAIN, part->table->label);
        put_right(page, STYLE_PLAIN, inserted, width + COUNT_WIDTH);
        put_right(page, STYLE_PLAIN, closed, width + 2 * COUNT_WIDTH);
        if (run_table_note(part) != NULL)
            page_printf(page, STYLE_WARNING, "  %s", run_table_note(part));
    }
}

static void fill(const Console *console, Page *page)
{
    const RunReport *report = console_run(console);
    if (report == NULL)
        return;
    if (report->run->error != NULL)
        page_paragraph(page, STYLE_BAD, report->run->error);
    if (report->tables->len > 0)
        write_tables(page, report);
    else
        page_paragraph(page, STYLE_DIM, _("No listed table has a load of this run."));
    FOR_EACH (const Check, check, console_runs(console)->checks)
        words_write_check(page, check);
}

const Pane pane_run = {.title = title, .fill = fill};
