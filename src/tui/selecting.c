#include "tui/selecting.h"

#include "base/i18n.h"

const char *selecting_why_not_in_tables(const Console *console)
{
    if (console->focus != PANE_TABLES)
        return _("That key works in the list of tables.");
    return browser_entry(&console->browser) == NULL ? _("No table is listed.") : NULL;
}

void selecting_sort(Console *console, int step)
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

void selecting_mark(Console *console, int unused G_GNUC_UNUSED)
{
    Entry *entry = browser_entry(&console->browser);
    browser_mark(&console->browser, entry, !entry->marked);
    browser_move(&console->browser, MOVE_DOWN);
}

void selecting_mark_all(Console *console, int unused G_GNUC_UNUSED)
{
    Browser *browser = &console->browser;
    if (browser->marks > 0) {
        browser_unmark_all(browser);
        return;
    }
    for (guint i = 0; i < browser->shown->len; i++)
        browser_mark(browser, browser->shown->pdata[i], true);
}
