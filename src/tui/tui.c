#include "tui/tui.h"

#include "base/i18n.h"
#include "tui/keys.h"
#include "tui/panes/panes.h"
#include "tui/schedule.h"
#include "tui/screen.h"

enum { BUSY_TICK_MS = 100 };

static const Pane *const panes[PANE_COUNT] = {
    [PANE_TABLES] = &pane_tables,   [PANE_LOADS] = &pane_loads, [PANE_DETAILS] = &pane_details,
    [PANE_SCRIPT] = &pane_script,   [PANE_ROWS] = &pane_rows,   [PANE_CHECKS] = &pane_checks,
    [PANE_DEPENDS] = &pane_depends, [PANE_LOG] = &pane_log,     [PANE_ACTIONS] = &pane_actions,
    [PANE_RECORD] = &pane_record,   [PANE_JOBS] = &pane_jobs,   [PANE_HELP] = &pane_help,
    [PANE_RUNS] = &pane_runs,       [PANE_RUN] = &pane_run,     [PANE_INIT] = &pane_init,
    [PANE_PAST] = &pane_past,
};

/* An idle console wakes once a second, just as the clock turns. */
static int time_to_next_tick(const Console *console)
{
    if (console->running != NULL)
        return BUSY_TICK_MS;
    return 1001 - (int)(g_get_real_time() / G_TIME_SPAN_MILLISECOND % 1000);
}

static void take_typing(Console *console, Press press)
{
    Prompt *prompt = console->prompt;
    const bool gives_up = press == PRESS_ESCAPE || press == PRESS_CTRL_C;
    if (press == PRESS_ENTER || gives_up)
        console->prompt = NULL;
    else
        prompt_edit(prompt, press);
    if (press == PRESS_ENTER)
        console->accept(console, prompt_text(prompt));
    else if (console->change != NULL)
        console->change(console, gives_up ? "" : prompt_text(prompt));
    if (console->prompt != prompt)
        prompt_free(prompt);
}

static void take_key(Console *console, Press press)
{
    if (press == PRESS_OTHER ||
        (console->too_small && press != 'q' && press != PRESS_ESCAPE && press != PRESS_CTRL_C))
        return;
    g_clear_pointer(&console->message, g_free);
    console->browser.at_worst = false;
    if (console->prompt != NULL)
        take_typing(console, press);
    else
        keys_press(console, press);
}

/* Returns whether there was one. Each key acts on what the one before it left on the screen. */
static bool take_input(Console *console)
{
    const Press press = console->quitting ? PRESS_NONE : terminal_key();
    if (press != PRESS_NONE)
        take_key(console, press);
    if (console->quitting)
        terminal_drop_keys();
    if (terminal_wants_stop() && !console->quitting)
        console->quitting = console->interrupted = true;
    if (console->quitting)
        schedule_cancel(console);
    return press != PRESS_NONE;
}

/* It ends only once the worker has answered, so that an apply's outcome is always known. */
static void run_until_quit(Console *console)
{
    bool typing = false;
    while (!console->quitting || console->running != NULL) {
        if (!terminal_is_gone())
            screen_draw(console);
        schedule_next(console);
        terminal_wait(typing ? 0 : time_to_next_tick(console));
        schedule_collect(console);
        typing = take_input(console);
    }
}

static bool report_outcome(Console *console, GError **error)
{
    if (console->outcome != NULL) {
        g_propagate_error(error, g_steal_pointer(&console->outcome));
        return false;
    }
    if (console->interrupted)
        return error_set(error, ERROR_INTERRUPTED, _("Interrupted."));
    return true;
}

bool tui_run(Warehouse *warehouse, const Request *defaults, ProfileChoice *choice, GError **error)
{
    if (!terminal_open(error)) {
        warehouse_close(warehouse);
        return false;
    }
    Console console;
    console_init(&console, panes, warehouse, defaults);
    console.profiles = choice->profiles;
    if (choice->complaint != NULL)
        console_say(&console, STYLE_BAD, "%s", choice->complaint);
    run_until_quit(&console);
    choice->chosen = console.next_profile;
    const bool ended_well = report_outcome(&console, error);
    console_clear(&console);
    terminal_close();
    return ended_well;
}
