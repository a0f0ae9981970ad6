#include "tui/searching.h"

#include "base/i18n.h"
#include "base/text.h"

void searching_set_filter(Console *console, const char *text)
{
    text_take(&console->browser.filter, *text != '\0' ? g_strdup(text) : NULL);
    browser_arrange(&console->browser);
}

void searching_filter(Console *console, int unused G_GNUC_UNUSED)
{
    prompt_open(console, &(PromptSpec){.label = _("Filter:"),
                                       .initial = console->browser.filter,
                                       .accept = searching_set_filter,
                                       .change = searching_set_filter});
}

static void search_as_typed(Console *console, const char *text)
{
    text_take(&console->search, *text != '\0' ? g_strdup(text) : NULL);
    if (console->search != NULL)
        pane_find(console, console->focus, text, 0);
}

void searching_next(Console *console, int step)
{
    if (!pane_find(console, console->focus, console->search, step))
        console_say(console, STYLE_WARNING, _("\"%s\" is not in this pane."), console->search);
}

static void search_entered(Console *console, const char *text G_GNUC_UNUSED)
{
    if (console->search != NULL)
        searching_next(console, 0);
}

void searching_ask(Console *console, int unused G_GNUC_UNUSED)
{
    g_clear_pointer(&console->search, g_free);
    prompt_open(
        console,
        &(PromptSpec){.label = _("Search:"), .accept = search_entered, .change = search_as_typed});
}

const char *searching_why_no_next(const Console *console)
{
    return console->search == NULL ? _("Press / to search first.") : NULL;
}

const char *searching_why_not_in_tables(const Console *console)
{
    if (console->focus != PANE_TABLES)
        return _("That key works in the list of tables.");
    return browser_entry(&console->browser) == NULL ? _("No table is listed.") : NULL;
}

void searching_sort(Console *console, int step)
{
    static const char *const told[ORDER_COUNT] = {
        [ORDER_NAME] = N_("Sorted by name."),
        [ORDER_LAST_LOAD] = N_("Sorted by last load, newest first."),
        [ORDER_STATUS] = N_("Sorted by status, failures first."),
        [ORDER_ROWS] = N_("Sorted by rows, most first."),
    };
    Browser *browser = &console->browser;
    browser->order = (Order)(((int)browser->order + step + ORDER_COUNT) % ORDER_COUNT);
    browser_arrange(browser);
    browser_move(browser, MOVE_FIRST);
    console_say(console, STYLE_PLAIN, "%s", _(told[browser->order]));
}

void searching_mark(Console *console, int unused G_GNUC_UNUSED)
{
    Entry *entry = browser_entry(&console->browser);
    browser_mark(&console->browser, entry, !entry->marked);
    browser_move(&console->browser, MOVE_DOWN);
}

void searching_mark_all(Console *console, int unused G_GNUC_UNUSED)
{
    Browser *browser = &console->browser;
    if (browser->marks > 0) {
        browser_unmark_all(browser);
        return;
    }
    for (guint i = 0; i < browser->shown->len; i++)
        browser_mark(browser, browser->shown->pdata[i], true);
}
