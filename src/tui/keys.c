#include "tui/keys.h"

#include "base/i18n.h"
#include "tui/applying.h"
#include "tui/navigation.h"
#include "tui/planning.h"
#include "tui/saving.h"
#include "tui/searching.h"
#include "tui/selecting.h"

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

/* clang-format off */
static const Binding planning_keys[] = {
    {{'d'}, "d", planning_by_load, BY_BACKOUT, planning_why_no_load, on_pending_load,
     .label = N_("back out"), .offered = IN_LOADS | IN_DETAILS},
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
    {{'P'}, "P", planning_ask_purge, 0, planning_why_busy,
     .label = N_("purge"), .offered = IN_ACTIONS,
     .help = N_("purge old undo copies")},
    {.act = NULL},
};

static const Binding plan_keys[] = {
    {{'a'}, "a", applying_confirm, 0, applying_why_not,
     .label = N_("apply"), .offered = IN_PLAN | IN_BROWSER,
     .help = N_("apply the plan, after a typed confirmation")},
    {{'A'}, "A", planning_accept, 0, planning_why_no_accept,
     .label = N_("accept blocker"), .offered = IN_PLAN,
     .help = N_("accept the first blocker")},
    {{'w'}, "w", saving_ask, 0, saving_why_not,
     .label = N_("save"), .offered = IN_PLAN & ~IN_LOG,
     .help = N_("save the script to a file")},
    {{']'}, "[ ]", navigation_step_tab, 1, navigation_why_no_plan,
     .label = N_("tabs"), .offered = IN_PLAN,
     .help = N_("previous or next tab: Script, Rows, Checks, Depends, Log")},
    {{'['}, "[", navigation_step_tab, -1, .why_off = navigation_why_no_plan},
    {{'1'}, "1-5", navigation_show_tab, PANE_SCRIPT, navigation_why_no_plan,
     .help = N_("go straight to a tab")},
    {{'2'}, "2", navigation_show_tab, PANE_ROWS, .why_off = navigation_why_no_plan},
    {{'3'}, "3", navigation_show_tab, PANE_CHECKS, .why_off = navigation_why_no_plan},
    {{'4'}, "4", navigation_show_tab, PANE_DEPENDS, .why_off = navigation_why_no_plan},
    {{'5'}, "5", navigation_show_tab, PANE_LOG, .why_off = navigation_why_no_plan},
    {{PRESS_ENTER}, "Enter", navigation_open, .applies = in_rows,
     .label = N_("all columns"), .offered = IN_ROWS,
     .help = N_("in Rows: all columns, or only those that change")},
    {{'c'}, "c", planning_ask_reason, 0, planning_why_busy,
     .label = N_("reason"), .offered = IN_SCRIPT,
     .help = N_("give the reason that is recorded with the action")},
    {.act = NULL},
};

static const Binding looking_keys[] = {
    {{PRESS_UP, 'k'}, "Up Down k j", navigation_move, MOVE_UP, .help = N_("move or scroll")},
    {{PRESS_DOWN, 'j'}, "j", navigation_move, .argument = MOVE_DOWN},
    {{PRESS_LEFT, 'h'}, "Left Right h l", navigation_move, MOVE_LEFT,
     .help = N_("go between tables and loads, or scroll sideways")},
    {{PRESS_RIGHT, 'l'}, "l", navigation_move, .argument = MOVE_RIGHT},
    {{PRESS_PAGE_UP, PRESS_CTRL_B}, "PgUp PgDn", navigation_move, MOVE_PAGE_UP,
     .help = N_("move by a page")},
    {{PRESS_PAGE_DOWN, PRESS_CTRL_F}, "PgDn", navigation_move, MOVE_PAGE_DOWN,
     .label = N_("more"), .offered = IN_HELP},
    {{'g', PRESS_HOME}, "g G", navigation_move, MOVE_FIRST, .help = N_("go to the first or last")},
    {{'G', PRESS_END}, "G", navigation_move, .argument = MOVE_LAST},
    {{PRESS_ENTER}, "Enter", navigation_open, .applies = in_loads,
     .label = N_("steps"), .offered = IN_LOADS},
    {{PRESS_ENTER}, "Enter", navigation_open, 0, navigation_why_no_open,
     .label = N_("open"), .offered = IN_TABLES,
     .help = N_("open a table's loads, a load's steps, or an action's log")},
    {{PRESS_TAB}, "Tab", navigation_step_pane, 1,
     .label = N_("next pane"), .offered = IN_HISTORY, .help = N_("next pane")},
    {{PRESS_BACK_TAB}, "Shift-Tab", navigation_step_pane, .argument = -1},
    {{'/'}, "/", searching_filter, .applies = in_tables,
     .label = N_("filter"), .offered = IN_TABLES},
    {{'/'}, "/", searching_ask, 0,
     .label = N_("search"), .offered = IN_SCRIPT | IN_HELP | IN_ACTIONS,
     .help = N_("filter the tables (* and ? are wildcards), or search another pane")},
    {{'n'}, "n N", searching_next, 1, searching_why_no_next,
     .label = N_("next"), .offered = IN_ALL, .help = N_("next or previous match")},
    {{'N'}, "N", searching_next, -1, .why_off = searching_why_no_next},
    {{' '}, "Space", selecting_mark, 0, selecting_why_not_in_tables,
     .label = N_("mark"), .offered = IN_TABLES,
     .help = N_("mark a table; a plan covers all marked tables, in one transaction")},
    {{'*'}, "*", selecting_mark_all, 0, selecting_why_not_in_tables,
     .help = N_("mark all listed tables, or drop all marks")},
    {{'H'}, "H", navigation_history, 0,
     .label = N_("history"), .offered = IN_BROWSER | IN_LOG,
     .help = N_("history of actions, and the job monitor")},
    {{'>'}, "< >", selecting_sort, 1, selecting_why_not_in_tables,
     .label = N_("sort"), .offered = IN_TABLES,
     .help = N_("sort the tables by name, last load, status or rows")},
    {{'<'}, "<", selecting_sort, -1, .why_off = selecting_why_not_in_tables},
    {{'O'}, "O", navigation_maximise, 0,
     .label = N_("maximise"), .offered = IN_ALL & ~IN_HELP,
     .help = N_("maximise the pane, or restore it")},
    {.act = NULL},
};

static const Binding console_keys[] = {
    {{'r', PRESS_F5}, "r", navigation_refresh, 0, navigation_why_no_refresh, is_lost,
     .label = N_("reconnect"), .offered = IN_ALL, .pinned = true},
    {{'r', PRESS_F5}, "r", planning_rebuild, 0, planning_why_busy, has_unapplied_plan,
     .label = N_("plan again"), .offered = IN_PLAN},
    {{'r', PRESS_F5}, "r F5", navigation_refresh, 0, navigation_why_no_refresh,
     .help = N_("refresh; build an open plan again; reconnect")},
    {{PRESS_ESCAPE}, "Esc", navigation_escape, 0,
     .help = N_("cancel what is running; else clear the filter, or go back")},
    {{PRESS_CTRL_C}, "Ctrl-C", navigation_interrupt, 0,
     .help = N_("cancel what is running; else quit")},
    {{PRESS_CTRL_L}, "Ctrl-L", navigation_repaint, 0, .help = N_("repaint the screen")},
    {{PRESS_CTRL_Z}, "Ctrl-Z", navigation_suspend, 0, navigation_why_no_suspend,
     .help = N_("suspend")},
    {{'?', PRESS_F1}, "?", navigation_help, 0,
     .label = N_("help"), .offered = IN_ALL & ~IN_HELP, .pinned = true, .help = N_("this help")},
    {{'q'}, "q", navigation_quit, .applies = navigation_is_at_top,
     .label = N_("quit"), .offered = IN_ALL, .pinned = true},
    {{'q'}, "q", navigation_back, 0, navigation_why_no_back, navigation_back_closes_plan,
     .label = N_("close"), .offered = IN_ALL, .pinned = true},
    {{'q'}, "q", navigation_back, 0,
     .label = N_("back"), .offered = IN_ALL, .pinned = true,
     .help = N_("go back, or close the plan; in the list of tables, quit")},
    {.act = NULL},
};
/* clang-format on */

const KeyGroup *keys_groups(void)
{
    static const KeyGroup groups[] = {
        {N_("Build a plan (always a dry run)"), planning_keys},
        {N_("With a plan"), plan_keys},
        {N_("Look around"), looking_keys},
        {N_("The console"), console_keys},
        {NULL, NULL},
    };
    return groups;
}

static bool answers_to(const Binding *binding, Press press)
{
    for (size_t i = 0; i < G_N_ELEMENTS(binding->presses); i++) {
        if (binding->presses[i] == press)
            return true;
    }
    return false;
}

static const Binding *binding_for(const Console *console, Press press)
{
    for (const KeyGroup *group = keys_groups(); group->title != NULL; group++) {
        for (const Binding *binding = group->bindings; binding->act != NULL; binding++) {
            if (answers_to(binding, press) &&
                (binding->applies == NULL || binding->applies(console)))
                return binding;
        }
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

GPtrArray *keys_offered(const Console *console)
{
    GPtrArray *offered = g_ptr_array_new();
    for (const KeyGroup *group = keys_groups(); group->title != NULL; group++) {
        for (const Binding *binding = group->bindings; binding->act != NULL; binding++) {
            if ((binding->offered & (1U << console->focus)) != 0 &&
                binding_for(console, binding->presses[0]) == binding &&
                why_off(console, binding) == NULL)
                g_ptr_array_add(offered, (void *)binding);
        }
    }
    return offered;
}
