#include "tui/words.h"

#include "base/i18n.h"
#include "base/text.h"

const char *words_status(Status status)
{
    if (status == STATUS_SUCCEEDED)
        return _("ok");
    if (status == STATUS_FAILED)
        return _("FAILED");
    return status == STATUS_UNKNOWN ? "-" : _(status_name(status));
}

Style words_status_style(Status status)
{
    if (status == STATUS_SUCCEEDED)
        return STYLE_GOOD;
    if (status == STATUS_FAILED)
        return STYLE_BAD;
    return status == STATUS_UNKNOWN || status == STATUS_SKIPPED ? STYLE_DIM : STYLE_WARNING;
}

char *words_finding(FindingKind kind, const char *name)
{
    return finding_is_critical(kind) ? g_utf8_strup(gettext(name), -1) : g_strdup(gettext(name));
}

Style words_finding_style(FindingKind kind)
{
    return finding_is_critical(kind) ? STYLE_BAD : STYLE_WARNING;
}

Style words_outcome_style(const char *status)
{
    if (text_matches("succe*", status))
        return STYLE_GOOD;
    if (text_matches("fail*", status) || text_matches("*error", status) ||
        text_same(status, "abandoned"))
        return STYLE_BAD;
    return text_same(status, "running") || text_same(status, "warning") ? STYLE_WARNING : STYLE_DIM;
}

void words_write_check(Page *page, const Check *check)
{
    page_line(page, check_blocks(check) ? STYLE_BAD : STYLE_WARNING, check_level_shown(check));
    page_printf(page, STYLE_STRONG, " %s", check->name);
    page_line(page, STYLE_PLAIN, "  ");
    page_flow(page, STYLE_PLAIN, check->shown);
}

void words_write_evidence(Page *page, const Table *table, const GPtrArray *assumes)
{
    page_line(page, STYLE_STRONG, table->label);
    page_printf(page, STYLE_PLAIN, _("  Evidence: %s"), gettext(layout_evidence(table->layout)));
    FOR_EACH (const Phrase, assumption, assumes) {
        page_line(page, STYLE_DIM, "- ");
        page_flow(page, STYLE_DIM, assumption->shown);
    }
}

/* gettext() answers "" with its catalogue's header. */
static const char *translated(const char *text)
{
    return text != NULL && *text != '\0' ? _(text) : "";
}

static char *event_rows(const Event *event)
{
    return event->rows >= 0 ? text_rows(event->rows) : g_strdup("");
}

typedef struct {
    int step, status, rows;
} EventWidths;

static void widen_to(int *width, const char *text)
{
    enum { GAP = 2, WIDEST_ALIGNED = 32 };
    const int wanted = *text != '\0' ? draw_width(text) + GAP : 0;
    if (wanted > *width && wanted <= WIDEST_ALIGNED)
        *width = wanted;
}

static void write_event(Page *page, const Event *event, const EventWidths *widths)
{
    enum { TIME_WIDTH = 19 };
    g_autofree char *rows = event_rows(event);
    page_line(page, STYLE_DIM, "");
    page_printf(page, STYLE_DIM, "%-*.*s", TIME_WIDTH, TIME_WIDTH,
                event->time != NULL ? event->time : "");
    page_printf(page, STYLE_PLAIN, "  %s", translated(event->step));
    page_pad(page, TIME_WIDTH + widths->step);
    if (*translated(event->status) != '\0')
        page_printf(page, words_outcome_style(event->status), "  %s", translated(event->status));
    page_pad(page,
             TIME_WIDTH + widths->step + widths->status + widths->rows - draw_width(rows) - 2);
    if (*rows != '\0')
        page_printf(page, STYLE_STRONG, "  %s", rows);
    page_pad(page, TIME_WIDTH + widths->step + widths->status + widths->rows);
    if (event->table != NULL)
        page_printf(page, STYLE_ACCENT, "  %s", event->table);
    if (event->detail != NULL && *event->detail != '\0') {
        page_line(page, STYLE_PLAIN, "    ");
        page_flow(page, STYLE_PLAIN, event->detail);
    }
}

void words_write_events(Page *page, const Answer *answer, const char *if_none)
{
    if (answer->error != NULL) {
        page_paragraph(page, STYLE_BAD, answer->error->message);
        return;
    }
    const GPtrArray *events = answer->items;
    if (events->len == 0)
        page_paragraph(page, STYLE_DIM, if_none);
    EventWidths widths = {0};
    FOR_EACH (const Event, event, events) {
        g_autofree char *rows = event_rows(event);
        if (event->rows >= 0 || event->table != NULL || *translated(event->status) != '\0')
            widen_to(&widths.step, translated(event->step));
        widen_to(&widths.status, translated(event->status));
        widen_to(&widths.rows, rows);
    }
    for (guint i = 0; i < events->len; i++)
        write_event(page, events->pdata[i], &widths);
}
