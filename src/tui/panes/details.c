/* More about the selected table or load; once opened, the load's logged steps. */
#include "actions/loads.h"
#include "base/i18n.h"
#include "base/text.h"
#include "tui/panes/panes.h"
#include "tui/reading.h"
#include "tui/words.h"

static const Load *load_in_question(const Console *console)
{
    return console->focus == PANE_TABLES ? NULL : browser_load(&console->browser);
}

static char *title(const Console *console)
{
    const Entry *entry = browser_entry(&console->browser);
    const Load *load = load_in_question(console);
    if (load != NULL)
        return g_strdup_printf(_("Load %s"), load->id);
    return g_strdup(entry != NULL ? entry->table->label : _("Details"));
}

static void write_error(Page *page, const Run *run)
{
    if (run != NULL && run->error != NULL && *run->error != '\0')
        page_paragraph(page, STYLE_BAD, run->error);
}

static void write_findings(Page *page, const Health *health, bool offers_key)
{
    FOR_EACH (const Finding, finding, health->findings) {
        g_autofree char *name = words_finding(finding->kind, finding_name(finding->kind));
        page_line(page, words_finding_style(finding->kind), name);
        page_put(page, STYLE_PLAIN, " ");
        page_flow(page, STYLE_PLAIN, finding->message);
    }
    g_autofree char *way_back = health_way_back(health);
    const bool can_go = offers_key && health->has_bad && health->good_id != NULL;
    g_autofree char *text =
        g_strjoin(" ", way_back, can_go ? _("b plans the rollback to it.") : NULL, NULL);
    if (way_back != NULL)
        page_paragraph(page, STYLE_STRONG, text);
}

static void write_health(Page *page, const Health *health, bool offers_key)
{
    if (health->findings->len > 0) {
        write_findings(page, health, offers_key);
        return;
    }
    if (health->status == STATUS_PENDING)
        page_paragraph(page, STYLE_WARNING,
                       _("It has pending rows: their job is still running, or has died."));
    if (health->last_name == NULL)
        return;
    g_autofree char *rows = text_rows(health->added);
    g_autofree char *last =
        g_strdup_printf(_("The last load, %s, added %s."), health->last_name, rows);
    g_autofree char *text = g_strjoin(" ", last, health->habit, NULL);
    page_paragraph(page, STYLE_PLAIN, text);
}

static void write_table(Page *page, const Entry *entry, bool offers_key)
{
    const Layout *layout = entry->table->layout;
    const GPtrArray *checks = entry->timeline != NULL ? entry->timeline->checks : layout->checks;
    if (entry->health != NULL)
        write_health(page, entry->health, offers_key);
    else
        write_error(page, entry->table->latest);
    const char *words = entry->verdict.sentence;
    g_autofree char *sentence = g_strdup_printf("%c%s.", g_ascii_toupper(*words), words + 1);
    if (entry->health != NULL && entry->health->findings->len == 0 && entry->verdict.good)
        page_paragraph(page, STYLE_GOOD, sentence);
    for (guint i = 0; checks != NULL && i < checks->len; i++)
        words_write_check(page, checks->pdata[i]);
    g_autoptr(GPtrArray) assumes =
        entry->timeline != NULL ? verdict_assumes(entry->timeline) : NULL;
    if (assumes != NULL && assumes->len > 0 && entry->verdict.good)
        words_write_evidence(page, entry->table, assumes);

    g_autofree char *settings = layout_describe(layout);
    g_autofree char *text =
        g_strdup_printf(_("Layout %s: %s"), layout_name(layout), g_strdelimit(settings, "\n", ' '));
    if (*settings != '\0')
        page_paragraph(page, STYLE_DIM, text);
}

static void add_fact(GPtrArray *facts, const char *label, const char *value)
{
    if (value != NULL)
        text_list_add(facts, "%s %s", label, value);
}

static void add_count(GPtrArray *facts, const char *label, gint64 count)
{
    g_autofree char *number = count >= 0 ? text_count_shown(count) : NULL;
    add_fact(facts, label, number);
}

static void write_facts(Page *page, const char *heading, GPtrArray *facts)
{
    g_autofree char *text = text_join(facts, ", ");
    if (facts->len > 0) {
        page_line(page, STYLE_STRONG, heading);
        page_put(page, STYLE_PLAIN, " ");
        page_flow(page, STYLE_PLAIN, text);
    }
    g_ptr_array_set_size(facts, 0);
}

static void write_run(Page *page, const Run *run)
{
    g_autoptr(GPtrArray) facts = text_list_new();
    g_autofree char *started = moment_format(run->started);
    const gint64 milliseconds = run_duration_ms(run);
    g_autofree char *duration = milliseconds >= 0 ? text_duration(milliseconds) : NULL;
    text_list_add(facts, "%s", _(status_name(run->status)));
    add_fact(facts, _("type"), run->type);
    add_fact(facts, _("started"), started);
    add_fact(facts, _("took"), duration);
    write_facts(page, _("Run:"), facts);
    add_count(facts, _("copied"), run->copied);
    add_count(facts, _("new"), run->added);
    add_count(facts, _("changed"), run->changed);
    add_count(facts, _("closed"), run->closed);
    write_facts(page, _("Logged rows:"), facts);
}

static void write_load(Page *page, const Timeline *timeline, const Load *load)
{
    if (load->undone) {
        g_autofree char *who = load->removed_by != NULL
                                   ? g_strdup_printf(_("removed by %s"), load->removed_by)
                                   : g_strdup(_("removed"));
        g_autofree char *removal = g_strjoin(", ", who, load->removed_at, NULL);
        g_autofree char *text = g_strdup_printf(_("This load was %s."), removal);
        page_paragraph(page, STYLE_WARNING, text);
    } else if (load->status == STATUS_PENDING) {
        page_paragraph(
            page, STYLE_WARNING,
            _("Its job is still running, or has died. If it has died, d backs the rows out."));
    } else if (load->status == STATUS_INCOMPLETE) {
        page_paragraph(page, STYLE_WARNING, _("It was emptied, to be loaded again: e does that."));
    } else if (load->unusual) {
        page_paragraph(page, STYLE_WARNING, _("! Its counts are far off this table's usual."));
    }
    write_error(page, load->run);
    if (load->run != NULL)
        write_run(page, load->run);
    g_autoptr(GPtrArray) facts = text_list_new();
    add_count(facts, _("new"), load->inserted);
    if (timeline->closes)
        add_count(facts, _("closed"), load->closed);
    if (load->is_difference && load->beyond_stamps) {
        add_count(facts, _("changed"), load->changed);
        add_count(facts, _("deleted"), load->deleted);
    }
    add_fact(facts, _("checkpoint"), load->label);
    add_fact(facts, _("run"), load_run_name(load));
    add_fact(facts, _("cycle"), load->cycle);
    write_facts(page, load->undone ? _("It had:") : _("In the table:"), facts);
}

static const char *logged_run(const Load *load)
{
    return load != NULL && load->run != NULL ? load->run->id : NULL;
}

static void fill(const Console *console, Page *page)
{
    const Entry *entry = browser_entry(&console->browser);
    const Load *load = load_in_question(console);
    const bool opened = console->focus == PANE_DETAILS;
    if (!opened)
        page->top = 0;
    if (load == NULL) {
        if (entry != NULL)
            write_table(page, entry, console->focus == PANE_TABLES);
        return;
    }
    write_load(page, entry->timeline, load);
    if (!opened)
        return;
    const char *no_steps = _("No steps are logged for this load.");
    page_line(page, STYLE_PLAIN, "");
    if (logged_run(load) == NULL)
        page_paragraph(page, STYLE_DIM, no_steps);
    else if (answer_is_about(&console->answers[PANE_DETAILS], entry->table, logged_run(load)))
        words_write_events(page, &console->answers[PANE_DETAILS], no_steps);
    page_line(page, STYLE_PLAIN, "");
    page_line(page, STYLE_STRONG, entry->table->label);
    write_table(page, entry, false);
}

static Job *wants(Console *console)
{
    const char *run = logged_run(load_in_question(console));
    if (console->focus != PANE_DETAILS || run == NULL)
        return NULL;
    return reading_answer(&console->answers[PANE_DETAILS], loads_read_steps,
                          browser_entry(&console->browser)->table, run,
                          _("Reading the load's steps"));
}

const Pane pane_details = {.title = title, .fill = fill, .wants = wants};
