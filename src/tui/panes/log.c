/* The plan's steps: those to come, and then each with its count as it is done. */
#include "base/i18n.h"
#include "base/text.h"
#include "tui/panes/panes.h"
#include "tui/words.h"

static int counts_end(const GPtrArray *steps)
{
    enum { SIGN_AND_GAPS = 4 };
    int titles = 0;
    int counts = 0;
    FOR_EACH (const Step, step, steps) {
        if (step->rows < 0)
            continue;
        g_autofree char *count = text_rows(step->rows);
        titles = MAX(titles, draw_width(_(step->title)));
        counts = MAX(counts, draw_width(count));
    }
    return titles + counts + SIGN_AND_GAPS;
}

/* Goes on after a sign. */
static void write_step(Page *page, const Step *step, gint64 rows, int column)
{
    g_autofree char *count = rows >= 0 ? text_rows(rows) : g_strdup("");
    page_printf(page, STYLE_PLAIN, " %s", _(step->title));
    page_pad(page, column - draw_width(count));
    page_put(page, STYLE_STRONG, count);
    if (step->table != NULL)
        page_printf(page, STYLE_DIM, "  %s", step->table);
}

static void write_steps_to_come(Page *page, const GPtrArray *steps, int column)
{
    page_paragraph(page, STYLE_DIM, _("Nothing has been applied. The plan has these steps:"));
    FOR_EACH (const Step, step, steps) {
        page_line(page, STYLE_DIM, draw_glyph("·", "."));
        write_step(page, step, step->rows, column);
    }
}

static void write_log(Page *page, const Draft *draft, int column)
{
    if (draft->lines_dropped > 0) {
        page_line(page, STYLE_DIM, "");
        page_printf(page, STYLE_DIM,
                    ngettext("%u earlier line is not shown.", "%u earlier lines are not shown.",
                             draft->lines_dropped),
                    draft->lines_dropped);
    }
    for (const GList *link = draft->log.head; link != NULL; link = link->next) {
        const LogLine *line = link->data;
        if (line->step != NULL) {
            page_line(page, STYLE_GOOD, draw_glyph("✓", "+"));
            write_step(page, line->step, line->rows, column);
        } else {
            page_paragraph(page, line->style, line->text);
        }
    }
}

static void fill(const Console *console, Page *page)
{
    const Draft *draft = console->draft;
    const GPtrArray *steps = draft->plan->steps;
    const int column = counts_end(steps);
    if (draft->state == DRAFT_READY) {
        write_steps_to_come(page, steps, column);
        return;
    }
    write_log(page, draft, column);
    if (draft->state == DRAFT_APPLYING && draft->next_step < steps->len) {
        page_line(page, STYLE_WARNING, ">");
        write_step(page, steps->pdata[draft->next_step], -1, column);
    }
}

const Pane pane_log = {.name = N_("Log"), .fill = fill};
