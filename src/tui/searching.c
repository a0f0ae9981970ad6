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
