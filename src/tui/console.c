#include "tui/console.h"

#include "base/i18n.h"
#include "base/text.h"

void console_init(Console *console, const Pane *const *panes, Warehouse *warehouse,
                  const Request *defaults)
{
    const WarehouseOptions *options = &warehouse->options;
    *console = (Console){
        .panes = panes,
        .profile = options->profile,
        .branch = options->branch,
        .login = g_strdup(warehouse->login),
        .read_only = options->read_only || warehouse->database_read_only,
        .defaults = request_copy(defaults),
        .refresh_at = g_get_monotonic_time() + REFRESH_INTERVAL,
        .tab = PANE_SCRIPT,
    };
    browser_init(&console->browser, warehouse->catalog);
    console->worker = worker_new(warehouse);
}

void console_clear(Console *console)
{
    worker_free(console->worker);
    g_clear_pointer(&console->draft, draft_unref);
    g_clear_pointer(&console->prompt, prompt_free);
    g_clear_error(&console->outcome);
    browser_clear(&console->browser);
    for (int id = 0; id < PANE_COUNT; id++) {
        answer_clear(&console->answers[id]);
        page_clear(&console->pages[id]);
    }
    request_free(console->defaults);
    FREE_EACH(g_free, console->login, console->past, console->search, console->save_path,
              console->message);
}

void console_say(Console *console, Style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_take(&console->message, g_strdup_vprintf(format, arguments));
    va_end(arguments);
    console->message_style = style;
}

void console_complain(Console *console, const Job *job)
{
    if (error_code(job->error) == ERROR_INTERRUPTED)
        console_say(console, STYLE_WARNING, _("Cancelled."));
    else
        console_say(console, STYLE_BAD, "%s", job->error->message);
}

void console_ask(Console *console, const PromptSpec *spec, TextFunc accept, TextFunc change)
{
    g_clear_pointer(&console->prompt, prompt_free);
    console->prompt = prompt_new(spec);
    console->accept = accept;
    console->change = change;
}

void console_focus(Console *console, PaneId id)
{
    if (id != console->focus)
        g_clear_pointer(&console->search, g_free);
    if (pane_is_tab(id))
        console->tab = id;
    if (id <= PANE_DETAILS || id == PANE_RUNS || id == PANE_RUN)
        console->in_runs = id > PANE_DETAILS;
    console->focus = id;
}

Arrangement console_neighbours(const Console *console)
{
    if (console->focus == PANE_HELP || console->focus == PANE_INIT || console->focus == PANE_PAST)
        return (Arrangement){1, {console->focus}};
    if (pane_is_history(console->focus))
        return (Arrangement){3, {PANE_ACTIONS, PANE_RECORD, PANE_JOBS}};
    if (console->in_runs)
        return (Arrangement){2,
                             {PANE_RUNS, console->draft != NULL && console->focus != PANE_RUN
                                             ? console->tab
                                             : PANE_RUN}};
    const bool shows_plan = console->draft != NULL && console->focus != PANE_DETAILS;
    return (Arrangement){3, {PANE_TABLES, PANE_LOADS, shows_plan ? console->tab : PANE_DETAILS}};
}

bool console_shows_overview(const Console *console)
{
    return console->focus == PANE_TABLES && console->draft == NULL;
}

Arrangement console_in_view(const Console *console)
{
    if (console_shows_overview(console) && !console->maximised)
        return (Arrangement){2, {console->focus, PANE_DETAILS}};
    return console->maximised ? (Arrangement){1, {console->focus}} : console_neighbours(console);
}

void console_set_draft(Console *console, Draft *draft)
{
    g_clear_pointer(&console->draft, draft_unref);
    console->draft = draft;
    for (int id = PANE_SCRIPT; id <= PANE_LOG; id++)
        page_reset(&console->pages[id]);
    if (draft == NULL) {
        console->maximised = false;
        if (pane_is_tab(console->focus))
            console_focus(console, console->under_plan);
        return;
    }
    if (!pane_is_tab(console->focus)) {
        console->under_plan = console->in_runs                ? PANE_RUNS
                              : console->focus == PANE_TABLES ? PANE_TABLES
                                                              : PANE_LOADS;
        console->maximised = false;
    }
    console_focus(console, plan_is_blocked(draft->plan) ? PANE_CHECKS : PANE_SCRIPT);
}

const char *console_why_no_plan(const Console *console)
{
    return console->draft == NULL ? _("There is no plan yet. Select a load and press b.") : NULL;
}

void console_expire_answers(Console *console)
{
    for (int id = 0; id < PANE_COUNT; id++)
        console->answers[id].stale = true;
}

const Action *console_action(const Console *console)
{
    const GPtrArray *actions = console->answers[PANE_ACTIONS].items;
    const guint index = (guint)console->action_list.cursor;
    return actions != NULL && index < actions->len ? actions->pdata[index] : NULL;
}

const RunList *console_runs(const Console *console)
{
    const GPtrArray *one = console->answers[PANE_RUNS].items;
    return one != NULL ? one->pdata[0] : NULL;
}

const RunReport *console_run(const Console *console)
{
    const RunList *list = console_runs(console);
    const guint index = (guint)console->run_list.cursor;
    return list != NULL && index < list->runs->len ? list->runs->pdata[index] : NULL;
}

bool console_shows_runs(const Console *console)
{
    return console_neighbours(console).panes[0] == PANE_RUNS;
}

char *console_offer_init(const Console *console)
{
    const Catalog *catalog = console->browser.catalog;
    guint all = 0;
    FOR_EACH (const Table, table, catalog->tables)
        all += !table->internal;
    if (console->profile->rules->len > 0 || catalog->listed->len * 2 >= all)
        return NULL;
    return g_strdup_printf(_("Listed: %u of %u tables. Press I for a config that describes more."),
                           catalog->listed->len, all);
}

void answer_clear(Answer *answer)
{
    g_clear_pointer(&answer->subject, g_free);
    g_clear_pointer(&answer->items, g_ptr_array_unref);
    g_clear_error(&answer->error);
    answer->stale = false;
}

char *answer_subject(const Table *table, const char *id)
{
    return g_strconcat(table != NULL ? table->sql : "", " ", id, NULL);
}

bool answer_is_about(const Answer *answer, const Table *table, const char *id)
{
    g_autofree char *subject = answer_subject(table, id);
    return g_strcmp0(subject, answer->subject) == 0;
}
