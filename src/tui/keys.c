#include "tui/keys.h"

#include "base/i18n.h"
#include "base/text.h"
#include "tui/applying.h"
#include "tui/planning.h"
#include "tui/reading.h"
#include "tui/schedule.h"

enum {
    IN_TABLES = 1U << PANE_TABLES,
    IN_LOADS = 1U << PANE_LOADS,
    IN_DETAILS = 1U << PANE_DETAILS,
    IN_SCRIPT = 1U << PANE_SCRIPT,
    IN_ROWS = 1U << PANE_ROWS,
    IN_PLAN = (1U << (PANE_LOG + 1)) - IN_SCRIPT,
    IN_LOG = 1U << PANE_LOG,
    IN_ACTIONS = 1U << PANE_ACTIONS,
    IN_HELP = 1U << PANE_HELP,
    IN_HISTORY = IN_HELP - IN_ACTIONS,
    IN_RUNS = 1U << PANE_RUNS | 1U << PANE_RUN,
    IN_INIT = 1U << PANE_INIT,
    IN_PAST = 1U << PANE_PAST,
    IN_BROWSER = IN_TABLES | IN_LOADS,
    IN_ALL = (1U << PANE_COUNT) - 1,
};

static bool in_tables(const Console *console)
{
    return console->focus == PANE_TABLES;
}

static bool in_loads(const Console *console)
{
    return console->focus == PANE_LOADS;
}

static bool in_rows(const Console *console)
{
    return console->focus == PANE_ROWS;
}

static bool in_script(const Console *console)
{
    return console->focus == PANE_SCRIPT;
}

static bool in_whole_script(const Console *console)
{
    return in_script(console) && console->draft != NULL && console->draft->unfolded;
}

static bool in_init(const Console *console)
{
    return console->focus == PANE_INIT;
}

static bool on_pending_load(const Console *console)
{
    const Load *load = browser_load(&console->browser);
    return load != NULL && load->status == STATUS_PENDING;
}

static bool is_lost(const Console *console)
{
    return console->lost;
}

static bool has_unapplied_plan(const Console *console)
{
    return console->draft != NULL && console->draft->state != DRAFT_APPLIED;
}

static const char *why_not_in_tables(const Console *console)
{
    if (console->focus != PANE_TABLES)
        return _("That key works in the list of tables.");
    return browser_entry(&console->browser) == NULL ? _("No table is listed.") : NULL;
}

static void sort_tables(Console *console, int step)
{
    static const char *const told[ORDER_COUNT] = {
        [ORDER_NAME] = N_("Sorted by name."),
        [ORDER_STATE] = N_("Sorted by state, the worst first."),
        [ORDER_LAST_LOAD] = N_("Sorted by last load, newest first."),
        [ORDER_NEW] = N_("Sorted by new rows, most first."),
        [ORDER_CLOSED] = N_("Sorted by closed rows, most first."),
        [ORDER_ROWS] = N_("Sorted by rows, most first."),
        [ORDER_WAY_BACK] = N_("Sorted by the way back, blocked tables first."),
    };
    Browser *browser = &console->browser;
    browser->order = (Order)(((int)browser->order + step + ORDER_COUNT) % ORDER_COUNT);
    browser_arrange(browser);
    browser_move(browser, MOVE_FIRST);
    console_say(console, STYLE_PLAIN, "%s", _(told[browser->order]));
}

static void mark_table(Console *console, int unused G_GNUC_UNUSED)
{
    Entry *entry = browser_entry(&console->browser);
    browser_mark(&console->browser, entry, !entry->marked);
    browser_move(&console->browser, MOVE_DOWN);
}

static void mark_all(Console *console, int unused G_GNUC_UNUSED)
{
    Browser *browser = &console->browser;
    if (browser->marks > 0) {
        browser_unmark_all(browser);
        return;
    }
    for (guint i = 0; i < browser->shown->len; i++)
        browser_mark(browser, browser->shown->pdata[i], true);
}

/* "" lists every table. */
static void set_filter(Console *console, const char *text)
{
    text_take(&console->browser.filter, *text != '\0' ? g_strdup(text) : NULL);
    browser_arrange(&console->browser);
}

static void ask_filter(Console *console, int unused G_GNUC_UNUSED)
{
    const PromptSpec spec = {.label = _("Filter:"), .initial = console->browser.filter};
    console_ask(console, &spec, set_filter, set_filter);
}

static bool find_in_pane(Console *console, int step)
{
    const Pane *pane = console->panes[console->focus];
    if (pane->find != NULL)
        return pane->find(console, console->search, step);
    return page_find(&console->pages[console->focus], console->search, step);
}

static void search_as_typed(Console *console, const char *text)
{
    text_take(&console->search, *text != '\0' ? g_strdup(text) : NULL);
    if (console->search != NULL)
        find_in_pane(console, 0);
}

static void find_next(Console *console, int step)
{
    if (!find_in_pane(console, step))
        console_say(console, STYLE_WARNING, _("\"%s\" is not in this pane."), console->search);
}

static void search_entered(Console *console, const char *text G_GNUC_UNUSED)
{
    if (console->search != NULL)
        find_next(console, 0);
}

static void ask_search(Console *console, int unused G_GNUC_UNUSED)
{
    g_clear_pointer(&console->search, g_free);
    const PromptSpec spec = {.label = _("Search:")};
    console_ask(console, &spec, search_entered, search_as_typed);
}

static const char *why_no_next(const Console *console)
{
    return console->search == NULL ? _("Press / to search first.") : NULL;
}

static void move_in_pane(Console *console, int move)
{
    const Pane *pane = console->panes[console->focus];
    if (pane->move != NULL)
        pane->move(console, (Move)move);
    else
        page_move(&console->pages[console->focus], (Move)move);
}

static const char *why_no_open(const Console *console)
{
    return console->panes[console->focus]->open == NULL
               ? _("There is nothing to open in this pane.")
               : NULL;
}

static void open_in_pane(Console *console, int unused G_GNUC_UNUSED)
{
    console->panes[console->focus]->open(console);
}

static const char *why_no_jump(const Console *console)
{
    return in_script(console) && console->draft != NULL
               ? NULL
               : _("That key works in a plan's Script tab.");
}

static void jump_to_table(Console *console, int step)
{
    if (!page_jump(&console->pages[PANE_SCRIPT], step))
        console_say(console, STYLE_WARNING, _("No other table lies that way."));
}

static void step_pane(Console *console, int step)
{
    const Arrangement around = console_neighbours(console);
    int index = 0;
    while (index < around.count - 1 && around.panes[index] != console->focus)
        index++;
    console_focus(console, around.panes[(index + step + around.count) % around.count]);
}

static void show_tab(Console *console, int tab)
{
    console_focus(console, (PaneId)tab);
}

static void step_tab(Console *console, int step)
{
    enum { TABS = PANE_LOG - PANE_SCRIPT + 1 };
    show_tab(console, PANE_SCRIPT + ((int)console->tab - PANE_SCRIPT + step + TABS) % TABS);
}

static void toggle_maximised(Console *console, int unused G_GNUC_UNUSED)
{
    console->maximised = !console->maximised;
}

/* The plan may have been closed since the user left it. */
static void return_to(Console *console, PaneId id)
{
    console_focus(console, pane_is_tab(id) && console->draft == NULL ? console->under_plan : id);
}

static void toggle_history(Console *console, int unused G_GNUC_UNUSED)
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
    answer_clear(&console->answers[PANE_ACTIONS]);
    console_expire_answers(console);
    console_focus(console, PANE_ACTIONS);
}

static void toggle_help(Console *console, int unused G_GNUC_UNUSED)
{
    if (console->focus == PANE_HELP) {
        return_to(console, console->under_help);
        return;
    }
    console->under_help = console->focus;
    console_focus(console, PANE_HELP);
}

static void toggle_runs(Console *console, int unused G_GNUC_UNUSED)
{
    console->maximised = false;
    console->under_plan = console_shows_runs(console) ? PANE_TABLES : PANE_RUNS;
    console_focus(console, console->under_plan);
}

static void show_init(Console *console, int unused G_GNUC_UNUSED)
{
    if (console->answers[PANE_INIT].error != NULL)
        answer_clear(&console->answers[PANE_INIT]);
    console_focus(console, PANE_INIT);
}

static void show_past(Console *console, PastKind kind, const char *subject)
{
    text_take(&console->past, g_strdup_printf("%c\n%s", kind, subject));
    answer_clear(&console->answers[PANE_PAST]);
    page_reset(&console->pages[PANE_PAST]);
    console_focus(console, PANE_PAST);
}

static void show_load(Console *console, int kind)
{
    show_past(console, (PastKind)kind, browser_load(&console->browser)->id);
}

static void key_entered(Console *console, const char *text)
{
    if (text[strspn(text, " ")] != '\0')
        show_past(console, PAST_KEY, text);
}

static void ask_key(Console *console, int unused G_GNUC_UNUSED)
{
    const PromptSpec spec = {
        .title = _("The history of one key"),
        .label = _("A value for each column of the key, with blanks between them:")};
    console_ask(console, &spec, key_entered, NULL);
}

static void refresh(Console *console, int unused G_GNUC_UNUSED)
{
    /* No other refresh has these read again, as they scan every table. */
    g_clear_pointer(&console->answers[PANE_RUNS].subject, g_free);
    g_clear_pointer(&console->answers[PANE_INIT].subject, g_free);
    schedule_ask(console, reading_refresh(console));
}

static void repaint(Console *console G_GNUC_UNUSED, int unused G_GNUC_UNUSED)
{
    terminal_repaint();
}

static const char *why_no_suspend(const Console *console)
{
    if (draft_is_running(console->draft))
        return _("Not while a plan is being applied: its tables would stay locked.");
    return NULL;
}

static void suspend(Console *console G_GNUC_UNUSED, int unused G_GNUC_UNUSED)
{
    terminal_suspend();
}

/* Whether there is nothing left to go back from. */
static bool is_at_top(const Console *console)
{
    return console->focus == PANE_TABLES && console->draft == NULL && !console->maximised;
}

static bool back_closes_plan(const Console *console)
{
    return console->draft != NULL && !console->maximised &&
           (console->focus <= PANE_LOADS || console->focus == PANE_RUNS ||
            pane_is_tab(console->focus));
}

static const char *why_no_back(const Console *console)
{
    if (draft_is_running(console->draft))
        return _("The plan is being applied. Esc cancels it.");
    return NULL;
}

static void go_back(Console *console, int unused G_GNUC_UNUSED)
{
    if (console->focus == PANE_HELP)
        toggle_help(console, 0);
    else if (console->maximised)
        console->maximised = false;
    else if (back_closes_plan(console))
        console_set_draft(console, NULL);
    else if (console->focus == PANE_ACTIONS)
        toggle_history(console, 0);
    else if (pane_is_history(console->focus))
        console_focus(console, PANE_ACTIONS);
    else if (console->focus == PANE_RUN)
        console_focus(console, PANE_RUNS);
    else
        console_focus(console, console->focus == PANE_DETAILS || console->focus == PANE_PAST
                                   ? PANE_LOADS
                                   : PANE_TABLES);
}

static void escape(Console *console, int unused G_GNUC_UNUSED)
{
    if (schedule_noticeable(console) != NULL)
        schedule_cancel(console);
    else if (console->search != NULL)
        g_clear_pointer(&console->search, g_free);
    else if (!is_at_top(console))
        go_back(console, 0);
    else if (console->browser.filter != NULL)
        set_filter(console, "");
    else
        browser_unmark_all(&console->browser);
}

static void quit(Console *console, int unused G_GNUC_UNUSED)
{
    console->quitting = true;
}

static void profile_entered(Console *console, const char *text)
{
    const GPtrArray *profiles = console->profiles;
    g_autofree char *answer = g_strstrip(g_strdup(text));
    guint64 number = 0;
    (void)g_ascii_string_to_unsigned(answer, 10, 1, profiles->len, &number, NULL);
    for (guint i = 0; i < profiles->len; i++) {
        const Profile *profile = profiles->pdata[i];
        if (i + 1 == number || text_same(profile->name, answer))
            console->next_profile = profile;
    }
    if (console->next_profile != NULL)
        quit(console, 0);
    else if (*answer != '\0')
        console_say(console, STYLE_BAD, _("There is no profile %s."), answer);
}

static void ask_profile(Console *console, int unused G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) lines = text_list_new();
    FOR_EACH (const Profile, profile, console->profiles)
        text_list_add(lines, "%u  %s  %s  %s", lines->len + 1, profile->name,
                      profile->address->label, profile->production ? _("PRODUCTION") : "");
    g_autofree char *list = text_join(lines, "\n");
    const PromptSpec spec = {.title = _("Switch profile"),
                             .explanation = list,
                             .label = _("Which profile? Type its number or name:")};
    console_ask(console, &spec, profile_entered, NULL);
}

static const char *why_no_profile(const Console *console)
{
    const GPtrArray *profiles = console->profiles;
    if (profiles->len == 0 || (profiles->len == 1 && profiles->pdata[0] == console->profile))
        return _("The config has no other profile.");
    return schedule_why_busy(console);
}

static void interrupt(Console *console, int unused G_GNUC_UNUSED)
{
    if (schedule_noticeable(console) != NULL)
        schedule_cancel(console);
    else
        quit(console, 0);
}

/* clang-format off */
const Binding keys_table[] = {
    {.name = N_("Build a plan (always a dry run)")},
    {{'b'}, "b", planning_by_run, BY_KEEPING, planning_why_no_whole_run, console_shows_runs,
     .label = N_("roll back to here"), .offered = IN_RUNS},
    {{'B'}, "B", planning_by_run, BY_REMOVING, planning_why_no_whole_run, console_shows_runs,
     .label = N_("to before"), .offered = IN_RUNS},
    {{'R'}, "R", planning_by_run, BY_RUN, planning_why_no_whole_run, console_shows_runs,
     .label = N_("remove run"), .offered = IN_RUNS},
    {{'D'}, "D", planning_by_run, BY_BACKOUT_KEEPING_SET, planning_why_no_whole_run,
     .applies = console_shows_runs},
    {{'e'}, "e", planning_by_run, BY_REPEATING, planning_why_no_whole_run,
     .applies = console_shows_runs},
    {{'d'}, "d", planning_by_load, BY_BACKOUT, planning_why_no_load, on_pending_load,
     .label = N_("back out"), .offered = IN_LOADS | IN_DETAILS},
    {{'b'}, "b", planning_to_good_load, 0, planning_why_no_good_load, in_tables,
     .label = N_("roll back"), .offered = IN_TABLES,
     .help = N_("in the list of tables: roll back to the last good load")},
    {{'b'}, "b", planning_by_load, BY_KEEPING, planning_why_no_load,
     .label = N_("roll back to here"), .offered = IN_LOADS | IN_DETAILS,
     .help = N_("roll back to the selected load, and keep it")},
    {{'B'}, "B", planning_by_load, BY_REMOVING, planning_why_no_load,
     .label = N_("to before"), .offered = IN_LOADS | IN_DETAILS,
     .help = N_("roll back to before the selected load")},
    {{'t'}, "t", planning_ask_time, 0, planning_why_no_table,
     .help = N_("roll back to a time that you type")},
    {{'X'}, "X", planning_by_table, ACTION_RESET, planning_why_no_table,
     .label = N_("reset"), .offered = IN_LOADS,
     .help = N_("reset: empty the table and clear its watermark")},
    {{'u'}, "u", planning_undo, 0, planning_why_no_undo,
     .label = N_("undo"), .offered = IN_HISTORY,
     .help = N_("undo the newest action, or the one selected in the history")},
    {{'d'}, "d", planning_by_load, BY_BACKOUT, planning_why_no_load,
     .help = N_("back out the selected load alone, and keep the later ones")},
    {{'D'}, "D", planning_by_load, BY_BACKOUT_KEEPING_SET, planning_why_no_load,
     .help = N_("back it out, and keep it listed as incomplete")},
    {{'e'}, "e", planning_by_load, BY_REPEATING, planning_why_no_load,
     .help = N_("repeat the selected load with the table's reload command")},
    {{'R'}, "R", planning_by_load, BY_RUN, planning_why_no_run,
     .label = N_("remove run"), .offered = IN_LOADS,
     .help = N_("remove the selected load's run from every table")},
    {{'S'}, "S", planning_by_table, ACTION_RESNAPSHOT, planning_why_no_table,
     .help = N_("resnapshot: have the next load fetch everything")},
    {{'C'}, "C", planning_by_table, ACTION_CHECKPOINT, planning_why_no_table,
     .help = N_("take a checkpoint of the table, or of the marked ones")},
    {{'P'}, "P", planning_ask_purge, 0, planning_why_busy,
     .label = N_("purge"), .offered = IN_ACTIONS,
     .help = N_("purge old undo copies")},

    {.name = N_("With a plan")},
    {{'a'}, "a", applying_confirm, 0, applying_why_not,
     .label = N_("apply"), .offered = IN_PLAN | IN_BROWSER | IN_RUNS,
     .help = N_("apply the plan, after a typed confirmation")},
    {{'+'}, "+", planning_widen, 0, planning_why_no_widen,
     .label = N_("add tables"), .offered = IN_PLAN,
     .help = N_("add the tables that the blockers name to the plan")},
    {{'A'}, "A", planning_accept, 0, planning_why_no_accept,
     .label = N_("accept blocker"), .offered = IN_PLAN,
     .help = N_("accept the blocker that is selected in Checks")},
    {{PRESS_ENTER}, "Enter", open_in_pane, .applies = in_whole_script,
     .label = N_("review"), .offered = IN_SCRIPT},
    {{PRESS_ENTER}, "Enter", open_in_pane, .applies = in_script,
     .label = N_("whole script"), .offered = IN_SCRIPT,
     .help = N_("in Script: unfold the whole script, or go back to its review")},
    {{'w'}, "w", applying_ask_config_path, 0, applying_why_no_config, in_init,
     .label = N_("save"), .offered = IN_INIT},
    {{'w'}, "w", applying_ask_path, 0, applying_why_no_save,
     .label = N_("save"), .offered = IN_PLAN & ~IN_LOG,
     .help = N_("save the script to a file")},
    {{']'}, "[ ]", step_tab, 1, console_why_no_plan,
     .label = N_("tabs"), .offered = IN_PLAN,
     .help = N_("previous or next tab: Script, Rows, Checks, Depends, Log")},
    {{'['}, "[", step_tab, -1, .why_off = console_why_no_plan},
    {{'}'}, "{ }", jump_to_table, 1, why_no_jump,
     .label = N_("jump"), .offered = IN_SCRIPT,
     .help = N_("in Script: jump to the SQL of the previous or next table")},
    {{'{'}, "{", jump_to_table, -1, .why_off = why_no_jump},
    {{'1'}, "1-5", show_tab, PANE_SCRIPT, console_why_no_plan,
     .help = N_("go straight to a tab")},
    {{'2'}, "2", show_tab, PANE_ROWS, .why_off = console_why_no_plan},
    {{'3'}, "3", show_tab, PANE_CHECKS, .why_off = console_why_no_plan},
    {{'4'}, "4", show_tab, PANE_DEPENDS, .why_off = console_why_no_plan},
    {{'5'}, "5", show_tab, PANE_LOG, .why_off = console_why_no_plan},
    {{PRESS_ENTER}, "Enter", open_in_pane, .applies = in_rows,
     .label = N_("all columns"), .offered = IN_ROWS,
     .help = N_("in Rows: all columns, or only those that change")},
    {{'c'}, "c", planning_ask_reason, 0, planning_why_busy,
     .label = N_("reason"), .offered = IN_SCRIPT,
     .help = N_("give the reason that is recorded with the action")},

    {.name = N_("Look around")},
    {{PRESS_UP, 'k'}, "Up Down k j", move_in_pane, MOVE_UP, .help = N_("move or scroll")},
    {{PRESS_DOWN, 'j'}, "j", move_in_pane, .argument = MOVE_DOWN},
    {{PRESS_LEFT, 'h'}, "Left Right h l", move_in_pane, MOVE_LEFT,
     .help = N_("go between tables and loads, or scroll sideways")},
    {{PRESS_RIGHT, 'l'}, "l", move_in_pane, .argument = MOVE_RIGHT},
    {{PRESS_PAGE_UP, PRESS_CTRL_B}, "PgUp PgDn", move_in_pane, MOVE_PAGE_UP,
     .help = N_("move by a page")},
    {{PRESS_PAGE_DOWN, PRESS_CTRL_F}, "PgDn", move_in_pane, MOVE_PAGE_DOWN,
     .label = N_("more"), .offered = IN_HELP},
    {{'g', PRESS_HOME}, "g G", move_in_pane, MOVE_FIRST, .help = N_("go to the first or last")},
    {{'G', PRESS_END}, "G", move_in_pane, .argument = MOVE_LAST},
    {{PRESS_ENTER}, "Enter", open_in_pane, .applies = in_loads,
     .label = N_("steps"), .offered = IN_LOADS},
    {{PRESS_ENTER}, "Enter", open_in_pane, 0, why_no_open,
     .label = N_("open"), .offered = IN_TABLES,
     .help = N_("open a table's loads, a load's steps, or an action's log")},
    {{'s'}, "s", show_load, PAST_AT, planning_why_no_load,
     .label = N_("show"), .offered = IN_LOADS,
     .help = N_("show the table as it was after the selected load")},
    {{'f'}, "f", show_load, PAST_LOAD, planning_why_no_load,
     .label = N_("changes"), .offered = IN_LOADS,
     .help = N_("show what the selected load changed")},
    {{'K'}, "K", ask_key, 0, planning_why_no_table,
     .label = N_("key"), .offered = IN_PAST, .help = N_("show the history of one key")},
    {{PRESS_TAB}, "Tab", step_pane, 1,
     .label = N_("next pane"), .offered = IN_HISTORY, .help = N_("next pane")},
    {{PRESS_BACK_TAB}, "Shift-Tab", step_pane, .argument = -1},
    {{'/'}, "/", ask_filter, .applies = in_tables,
     .label = N_("filter"), .offered = IN_TABLES},
    {{'/'}, "/", ask_search, 0,
     .label = N_("search"), .offered = IN_SCRIPT | IN_PAST | IN_HELP | IN_ACTIONS,
     .help = N_("filter the tables by name (* and ? are wildcards) or state (! for any finding), or search another pane")},
    {{'n'}, "n N", find_next, 1, why_no_next,
     .label = N_("next"), .offered = IN_ALL, .help = N_("next or previous match")},
    {{'N'}, "N", find_next, -1, .why_off = why_no_next},
    {{' '}, "Space", mark_table, 0, why_not_in_tables,
     .label = N_("mark"), .offered = IN_TABLES,
     .help = N_("mark a table; a plan covers all marked tables, in one transaction")},
    {{'*'}, "*", mark_all, 0, why_not_in_tables,
     .help = N_("mark all listed tables, or drop all marks")},
    {{'v'}, "v", toggle_runs, 0,
     .help = N_("list the runs or the tables; among the runs, b, B and R plan a whole run")},
    {{'I'}, "I", show_init, 0,
     .help = N_("show a config for this warehouse, as init prints it")},
    {{'H'}, "H", toggle_history, 0,
     .label = N_("history"), .offered = IN_BROWSER | IN_RUNS | IN_LOG,
     .help = N_("history of actions, and the job monitor")},
    {{'>'}, "< >", sort_tables, 1, why_not_in_tables,
     .label = N_("sort"), .offered = IN_TABLES,
     .help = N_("sort the tables by the previous or next column")},
    {{'<'}, "<", sort_tables, -1, .why_off = why_not_in_tables},
    {{'O'}, "O", toggle_maximised, 0,
     .label = N_("maximise"), .offered = IN_ALL & ~(IN_HELP | IN_PAST),
     .help = N_("maximise the pane, or restore it")},

    {.name = N_("The console")},
    {{'r', PRESS_F5}, "r", refresh, 0, schedule_why_busy, is_lost,
     .label = N_("reconnect"), .offered = IN_ALL, .pinned = true},
    {{'r', PRESS_F5}, "r", planning_rebuild, 0, planning_why_busy, has_unapplied_plan,
     .label = N_("plan again"), .offered = IN_PLAN},
    {{'r', PRESS_F5}, "r F5", refresh, 0, schedule_why_busy,
     .help = N_("refresh; build an open plan again; reconnect")},
    {{'p'}, "p", ask_profile, 0, why_no_profile,
     .label = N_("profile"), .offered = IN_TABLES, .help = N_("switch to another profile")},
    {{PRESS_ESCAPE}, "Esc", escape, 0,
     .help = N_("cancel what is running; else clear the filter, or go back")},
    {{PRESS_CTRL_C}, "Ctrl-C", interrupt, 0,
     .help = N_("cancel what is running; else quit")},
    {{PRESS_CTRL_L}, "Ctrl-L", repaint, 0, .help = N_("repaint the screen")},
    {{PRESS_CTRL_Z}, "Ctrl-Z", suspend, 0, why_no_suspend,
     .help = N_("suspend")},
    {{'?', PRESS_F1}, "?", toggle_help, 0,
     .label = N_("help"), .offered = IN_ALL & ~IN_HELP, .pinned = true, .help = N_("this help")},
    {{'q'}, "q", quit, .applies = is_at_top,
     .label = N_("quit"), .offered = IN_ALL, .pinned = true},
    {{'q'}, "q", go_back, 0, why_no_back, back_closes_plan,
     .label = N_("close"), .offered = IN_ALL, .pinned = true},
    {{'q'}, "q", go_back, 0,
     .label = N_("back"), .offered = IN_ALL, .pinned = true,
     .help = N_("go back, or close the plan; in the list of tables, quit")},
    {.name = NULL},
};
/* clang-format on */

static const Binding *binding_for(const Console *console, Press press)
{
    for (const Binding *binding = keys_table; binding->name != NULL; binding++) {
        const bool answers = binding->presses[0] == press || binding->presses[1] == press;
        if (answers && (binding->applies == NULL || binding->applies(console)))
            return binding;
    }
    return NULL;
}

static const char *why_off(const Console *console, const Binding *binding)
{
    if (binding == NULL)
        return _("That key does nothing here. Press ? for the list of keys.");
    return binding->why_off != NULL ? binding->why_off(console) : NULL;
}

void keys_press(Console *console, Press press)
{
    const Binding *binding = binding_for(console, press);
    const char *reason = why_off(console, binding);
    /* What follows an early `a` is a confirmation typed blind: neither that, nor commands. */
    if (binding != NULL && binding->act == applying_confirm)
        terminal_drop_keys();
    if (reason != NULL)
        console_say(console, STYLE_WARNING, "%s", reason);
    else if (binding != NULL)
        binding->act(console, binding->argument);
}

bool keys_is_offered(const Console *console, const Binding *binding)
{
    return (binding->offered & (1U << console->focus)) != 0 &&
           binding_for(console, binding->presses[0]) == binding &&
           why_off(console, binding) == NULL;
}
