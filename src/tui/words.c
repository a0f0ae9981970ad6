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

Style words_outcome_style(const char *status)
{
    if (text_matches("succe*", status))
        return STYLE_GOOD;
    if (text_matches("fail*", status) || text_matches("*error", status) ||
        text_same(status, "abandoned"))
        return STYLE_BAD;
    return text_same(status, "running") || text_same(status, "warning") ? STYLE_WARNING : STYLE_DIM;
}

char *words_rows(gint64 count)
{
    g_autofree char *number = text_count(count);
    return g_strdup_printf(ngettext("%s row", "%s rows", (unsigned long)count), number);
}

const char *words_load(const Load *load)
{
    return load->time != NULL ? load->time : load->id;
}

char *words_removal(const Load *load)
{
    g_autofree char *who = load->removed_by != NULL
                               ? g_strdup_printf(_("removed by %s"), load->removed_by)
                               : g_strdup(_("removed"));
    return g_strjoin(", ", who, load->removed_at, NULL);
}

static void add_count(GPtrArray *parts, const char *verb, gint64 count)
{
    g_autofree char *number = text_count(count);
    if (count > 0)
        text_list_add(parts, "%s %s", verb, number);
}

char *words_effect(const Plan *plan)
{
    if (plan->idle)
        return g_strdup(_("There is nothing to do."));
    gint64 deleted = 0;
    gint64 reopened = 0;
    gint64 restored = 0;
    for (guint i = 0; i < plan->targets->len; i++) {
        const Target *target = plan->targets->pdata[i];
        deleted += target->deleted;
        reopened += target->reopened;
        restored += target->restored;
    }
    g_autoptr(GPtrArray) parts = text_list_new();
    add_count(parts, _("delete"), deleted);
    add_count(parts, _("reopen"), reopened);
    add_count(parts, _("restore"), restored);
    g_autofree char *counts = text_join(parts, ", ");
    const bool is_undo = plan->request->kind == ACTION_UNDO;
    const char *undo = plan->undoable ? _("Can be undone.") : _("Cannot be undone.");
    if (parts->len == 0)
        return g_strdup(undo);
    return g_strdup_printf(_("Rows: %s. %s"), counts, is_undo && !plan->undoable ? "" : undo);
}

void words_write_check(Page *page, const Check *check)
{
    const bool blocks = check_blocks(check);
    const char *level = blocks ? _("blocker") : _("warning");
    page_line(page, blocks ? STYLE_BAD : STYLE_WARNING, check->accepted ? _("accepted") : level);
    page_printf(page, STYLE_STRONG, " %s", check->name);
    page_line(page, STYLE_PLAIN, "  ");
    page_flow(page, STYLE_PLAIN, check->shown);
}

static char *event_subject(const Event *event)
{
    const char *step = event->step != NULL && *event->step != '\0' ? _(event->step) : "";
    return event->table != NULL ? g_strconcat(event->table, "  ", step, NULL) : g_strdup(step);
}

static void write_event(Page *page, const Event *event, int subject_width)
{
    g_autofree char *subject = event_subject(event);
    g_autofree char *time = g_strdup_printf("%-19.19s  ", event->time != NULL ? event->time : "");
    page_line(page, STYLE_DIM, time);
    page_put(page, STYLE_PLAIN, subject);
    page_pad(page, draw_width(time) + subject_width);
    if (event->status != NULL && *event->status != '\0')
        page_printf(page, words_outcome_style(event->status), "  %s", _(event->status));
    if (event->rows >= 0) {
        g_autofree char *rows = words_rows(event->rows);
        page_printf(page, STYLE_STRONG, "  %s", rows);
    }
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
    int subject_width = 0;
    for (guint i = 0; i < events->len; i++) {
        g_autofree char *subject = event_subject(events->pdata[i]);
        const int width = draw_width(subject);
        subject_width = MAX(subject_width, width);
    }
    for (guint i = 0; i < events->len; i++)
        write_event(page, events->pdata[i], MIN(subject_width, page->width / 2));
}
