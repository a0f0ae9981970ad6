#include "tui/navigation.h"

#include "base/i18n.h"
#include "tui/schedule.h"
#include "tui/screen.h"
#include "tui/searching.h"

void navigation_move(Console *console, int move)
{
    pane_move(console, console->focus, (Move)move);
}

const char *navigation_why_no_open(const Console *console)
{
    return pane_get(console->focus)->open == NULL ? _("There is nothing to open in this pane.")
                                                  : NULL;
}

void navigation_open(Console *console, int unused G_GNUC_UNUSED)
{
    pane_get(console->focus)->open(console);
}

void navigation_step_pane(Console *console, int step)
{
    const Arrangement around = screen_neighbours(console);
    int index = 0;
    while (index < around.count - 1 && around.panes[index] != console->focus)
        index++;
    console_focus(console, around.panes[(index + step + around.count) % around.count]);
}

const char *navigation_why_no_plan(const Console *console)
{
    return console->draft == NULL ? _("There is no plan yet. Select a load and press b.") : NULL;
}

void navigation_show_tab(Console *console, int tab)
{
    console_focus(console, (PaneId)tab);
}

void navigation_step_tab(Console *console, int step)
{
    enum { TABS = PANE_LOG - PANE_SCRIPT + 1 };
    navigation_show_tab(console,
                        PANE_SCRIPT + ((int)console->tab - PANE_SCRIPT + step + TABS) % TABS);
}

void navigation_maximise(Console *console, int unused G_GNUC_UNUSED)
{
    console->maximised = !console->maximised;
}

/* The plan may have been closed since the user left it. */
static void return_to(Console *console, PaneId id)
{
    console_focus(console, pane_is_tab(id) && console->draft == NULL ? PANE_LOADS : id);
}

void navigation_history(Console *console, int unused G_GNUC_UNUSED)
{
    console->maximised = false;
    if (pane_is_history(console->focus)) {
        return_to(console, console->under_history);
        return;
    }
    const PaneId from = console->focus == PANE_HELP ? console->under_help : console->focus;
    if (!pane_is_history(from))
        console->under_history = from;
    console->action_list = (List){0};
    answer_clear(&console->actions);
    console_expire_answers(console);
    console_focus(console, PANE_ACTIONS);
}

void navigation_help(Console *console, int unused G_GNUC_UNUSED)
{
    if (console->focus == PANE_HELP) {
        return_to(console, console->under_help);
        return;
    }
    console->under_help = console->focus;
    console_focus(console, PANE_HELP);
}

const char *navigation_why_no_refresh(const Console *console)
{
    return schedule_is_busy(console) ? _("Wait for what is running, or cancel it with Esc.") : NULL;
}

void navigation_refresh(Console *console, int unused G_GNUC_UNUSED)
{
    schedule_ask(console, reading_refresh(console));
}

void navigation_repaint(Console *console G_GNUC_UNUSED, int unused G_GNUC_UNUSED)
{
    terminal_repaint();
}

const char *navigation_why_no_suspend(const Console *console)
{
    if (draft_is_running(console->draft))
        return _("Not while a plan is being applied: its tables would stay locked.");
    return NULL;
}

void navigation_suspend(Console *console G_GNUC_UNUSED, int unused G_GNUC_UNUSED)
{
    terminal_suspend();
}

bool navigation_is_at_top(const Console *console)
{
    return console->focus == PANE_TABLES && console->draft == NULL && !console->maximised;
}

bool navigation_back_closes_plan(const Console *console)
{
    return console->draft != NULL && !console->maximised &&
           (console->focus <= PANE_LOADS || pane_is_tab(console->focus));
}

const char *navigation_why_no_back(const Console *console)
{
    if (draft_is_running(console->draft))
        return _("The plan is being applied. Esc cancels it.");
    return NULL;
}

void navigation_back(Console *console, int unused G_GNUC_UNUSED)
{
    if (console->focus == PANE_HELP)
        navigation_help(console, 0);
    else if (console->maximised)
        console->maximised = false;
    else if (navigation_back_closes_plan(console))
        console_set_draft(console, NULL);
    else if (console->focus == PANE_ACTIONS)
        navigation_history(console, 0);
    else if (pane_is_history(console->focus))
        console_focus(console, PANE_ACTIONS);
    else
        console_focus(console, console->focus == PANE_DETAILS ? PANE_LOADS : PANE_TABLES);
}

void navigation_escape(Console *console, int unused G_GNUC_UNUSED)
{
    if (schedule_noticeable(console) != NULL)
        schedule_cancel(console);
    else if (console->search != NULL)
        g_clear_pointer(&console->search, g_free);
    else if (!navigation_is_at_top(console))
        navigation_back(console, 0);
    else if (console->browser.filter != NULL)
        searching_set_filter(console, "");
    else
        browser_unmark_all(&console->browser);
}

void navigation_interrupt(Console *console, int unused G_GNUC_UNUSED)
{
    if (schedule_noticeable(console) != NULL)
        schedule_cancel(console);
    else
        navigation_quit(console, 0);
}

void navigation_quit(Console *console, int unused G_GNUC_UNUSED)
{
    console->quitting = true;
}
