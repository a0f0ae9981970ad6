#include "tui/planning.h"

#include "actions/actions.h"
#include "actions/purge.h"
#include "actions/widen.h"
#include "base/i18n.h"
#include "base/text.h"
#include "tui/schedule.h"

enum { MOST_DAYS = 36500 };

typedef struct {
    Job job;
    Request *request;
} Build;

static bool run_build(Job *job, Warehouse *warehouse, GError **error)
{
    g_autoptr(Plan) plan = actions_plan(warehouse, ((Build *)job)->request, error);
    if (plan == NULL || !purge_measure(warehouse, plan, error))
        return false;
    job->draft = draft_new(g_steal_pointer(&plan));
    return true;
}

/* The list of loads must show what the plan saw, even where no log announced a new load. */
static void expire_outdated(Browser *browser, const Target *target)
{
    Entry *entry = browser_find(browser, target->table);
    const Timeline *seen = target->timeline;
    if (entry == NULL || entry->timeline == NULL || seen == NULL)
        return;
    const Load *newest = timeline_newest(seen);
    const Load *listed = timeline_newest(entry->timeline);
    const bool are_whole = seen->recent == NULL && entry->timeline->recent == NULL;
    if (are_whole
            ? entry->timeline->rows != seen->rows || entry->timeline->loads->len != seen->loads->len
            : newest == NULL || listed == NULL || !g_str_equal(newest->id, listed->id) ||
                  newest->inserted != listed->inserted)
        entry_expire(entry);
}

static void finish_build(Job *job, Console *console)
{
    if (job->error != NULL) {
        console_complain(console, job);
        return;
    }
    const GPtrArray *targets = job->draft->plan->targets;
    for (guint i = 0; i < targets->len; i++)
        expire_outdated(&console->browser, targets->pdata[i]);
    g_clear_pointer(&console->message, g_free);
    console_set_draft(console, g_steal_pointer(&job->draft));
}

static void clear_build(Job *job)
{
    request_free(((Build *)job)->request);
}

/* Takes the request. The open plan stays in view meanwhile. */
static void build_again(Console *console, Request *request)
{
    static const JobType type = {.run = run_build, .finish = finish_build, .clear = clear_build};
    Build *build = job_new(&type, sizeof *build, URGENCY_ASKED, g_strdup(_("Building the plan")));
    build->request = request;
    schedule_ask(console, &build->job);
}

/* Closes the open plan first: should the new one fail, `a` must not apply the old. */
static void build_plan(Console *console, Request *request)
{
    console_set_draft(console, NULL);
    build_again(console, request);
}

static Request *plain_request(const Console *console, ActionKind kind)
{
    Request *request = request_copy(console->defaults);
    request->kind = kind;
    return request;
}

static Request *request_for_tables(const Console *console, ActionKind kind)
{
    Request *request = plain_request(console, kind);
    g_autoptr(GPtrArray) tables = browser_chosen(&console->browser);
    for (guint i = 0; i < tables->len; i++)
        request_add_table(request, ((const Table *)tables->pdata[i])->sql);
    return request;
}

static Request *request_for_load(const Console *console, const Load *load, LoadUse use)
{
    Request *request = NULL;
    if (use == BY_RUN) {
        request = plain_request(console, ACTION_ROLLBACK);
        request->run = g_strdup(load_run_name(load));
    } else if (use == BY_KEEPING || use == BY_REMOVING) {
        request = request_for_tables(console, ACTION_ROLLBACK);
        *(use == BY_KEEPING ? &request->to : &request->before) = g_strdup(load->id);
    } else {
        request = request_for_tables(console, use == BY_REPEATING ? ACTION_REPEAT : ACTION_BACKOUT);
        request->load = g_strdup(load->status == STATUS_PENDING ? "pending" : load->id);
        request->keep_set = use == BY_BACKOUT_KEEPING_SET;
    }
    return request;
}

void planning_by_load(Console *console, int use)
{
    build_plan(console, request_for_load(console, browser_load(&console->browser), (LoadUse)use));
}

/* For the selected table alone, as each has a good load of its own. */
void planning_to_good_load(Console *console, int unused G_GNUC_UNUSED)
{
    const Entry *entry = browser_entry(&console->browser);
    Request *request = plain_request(console, ACTION_ROLLBACK);
    request_add_table(request, entry->table->sql);
    request->to = g_strdup(entry->health->good_id);
    build_plan(console, request);
}

void planning_by_run(Console *console, int use)
{
    const RunReport *report = console_run(console);
    const RunReport *before =
        use == BY_REMOVING ? runs_kept_before(console_runs(console), report) : NULL;
    Request *request =
        plain_request(console, use == BY_REPEATING ? ACTION_REPEAT : ACTION_ROLLBACK);
    request->keep_set = use == BY_BACKOUT_KEEPING_SET;
    if (use == BY_KEEPING || before != NULL)
        request->to_run = g_strdup((before != NULL ? before : report)->run->id);
    else
        request->run = g_strdup(report->run->id);
    build_plan(console, request);
}

void planning_by_table(Console *console, int action_kind)
{
    build_plan(console, request_for_tables(console, (ActionKind)action_kind));
}

void planning_undo(Console *console, int unused G_GNUC_UNUSED)
{
    Request *request = plain_request(console, ACTION_UNDO);
    if (pane_is_history(console->focus))
        request->action = g_strdup(console_action(console)->id);
    build_plan(console, request);
}

static void time_entered(Console *console, const char *text)
{
    g_autofree char *time = g_strstrip(g_strdup(text));
    if (*time == '\0' || browser_entry(&console->browser) == NULL)
        return;
    Request *request = request_for_tables(console, ACTION_ROLLBACK);
    request->to = g_steal_pointer(&time);
    build_plan(console, request);
}

void planning_ask_time(Console *console, int unused G_GNUC_UNUSED)
{
    const PromptSpec spec = {.title = _("Roll back to a time"),
                             .explanation =
                                 _("Loads up to that time are kept. It is on the table's "
                                   "own clock, unless you add an offset such as +01:00."),
                             .label = _("A time such as 2026-12-23 18:00, or a load's id:")};
    console_ask(console, &spec, time_entered, NULL);
}

static void days_entered(Console *console, const char *text)
{
    g_autofree char *number = g_strstrip(g_strdup(text));
    guint64 days = 0;
    if (!g_ascii_string_to_unsigned(number, 10, 0, MOST_DAYS, &days, NULL)) {
        console_say(console, STYLE_BAD, _("\"%s\" is not a number of days."), text);
        return;
    }
    Request *request = plain_request(console, ACTION_PURGE);
    request->older_than = (int)days;
    build_plan(console, request);
}

void planning_ask_purge(Console *console, int unused G_GNUC_UNUSED)
{
    const PromptSpec spec = {.title = _("Purge undo copies"),
                             .explanation = _("Their actions stay in the history, but can no "
                                              "longer be undone."),
                             .label = _("Older than how many days?"),
                             .initial = "30"};
    console_ask(console, &spec, days_entered, NULL);
}

static Request *open_request(const Console *console)
{
    Request *request = request_copy(console->draft->plan->request);
    text_take(&request->reason, g_strdup(console->defaults->reason));
    return request;
}

void planning_rebuild(Console *console, int unused G_GNUC_UNUSED)
{
    build_again(console, open_request(console));
}

static void reason_entered(Console *console, const char *text)
{
    text_take(&console->defaults->reason, *text != '\0' ? g_strdup(text) : NULL);
    if (draft_is_open(console->draft))
        planning_rebuild(console, 0);
    else if (*text != '\0')
        console_say(console, STYLE_GOOD, _("The next plans will carry this reason."));
}

void planning_ask_reason(Console *console, int unused G_GNUC_UNUSED)
{
    const PromptSpec spec = {.title = _("Reason"),
                             .label = _("Why is this done? It is recorded with the action."),
                             .initial = console->defaults->reason};
    console_ask(console, &spec, reason_entered, NULL);
}

void planning_accept(Console *console, int unused G_GNUC_UNUSED)
{
    /* Nothing is accepted unread. */
    if (console->focus != PANE_CHECKS) {
        console_focus(console, PANE_CHECKS);
        return;
    }
    Request *request = open_request(console);
    request_accept_finding(request, draft_finding(console->draft));
    build_again(console, request);
}

void planning_widen(Console *console, int unused G_GNUC_UNUSED)
{
    build_again(console, widen_request(console->draft->plan));
}

const char *planning_why_no_widen(const Console *console)
{
    if (console->draft == NULL)
        return console_why_no_plan(console);
    return draft_is_open(console->draft) && widen_is_possible(console->draft->plan)
               ? planning_why_busy(console)
               : _("No blocker names a table that could join this plan.");
}

const char *planning_why_no_whole_run(const Console *console)
{
    return console_run(console) == NULL ? _("No run is listed.") : planning_why_busy(console);
}

const char *planning_why_busy(const Console *console)
{
    if (console->lost)
        return _("That needs the connection.");
    return schedule_why_busy(console);
}

const char *planning_why_no_table(const Console *console)
{
    if (console_neighbours(console).panes[0] != PANE_TABLES)
        return _("That key needs the tables in view. Press q to go back.");
    if (browser_entry(&console->browser) == NULL)
        return _("No table is listed.");
    return planning_why_busy(console);
}

const char *planning_why_no_load(const Console *console)
{
    const char *reason = planning_why_no_table(console);
    if (reason != NULL)
        return reason;
    if (console->focus == PANE_TABLES)
        return _("Select a load first: Enter opens the table's loads.");
    if (browser_load(&console->browser) != NULL)
        return NULL;
    return browser_entry(&console->browser)->timeline == NULL
               ? _("Press that key again once the table's loads are listed.")
               : _("This table has no loads.");
}

const char *planning_why_no_good_load(const Console *console)
{
    const Entry *entry = browser_entry(&console->browser);
    if (entry == NULL || entry->health == NULL || !entry->health->has_bad ||
        entry->health->good_id == NULL)
        return planning_why_no_load(console);
    if (console->browser.marks > (int)entry->marked)
        return _("Each table has its own last good load. Esc drops the marks.");
    return planning_why_no_table(console);
}

const char *planning_why_no_run(const Console *console)
{
    const char *reason = planning_why_no_load(console);
    if (reason == NULL && load_run_name(browser_load(&console->browser)) == NULL)
        return _("This load carries no run id. The settings runs and run say where to find it.");
    return reason;
}

const char *planning_why_no_undo(const Console *console)
{
    if (!pane_is_history(console->focus))
        return planning_why_busy(console);
    const Action *action = console_action(console);
    if (action == NULL)
        return _("There is no action to undo.");
    const Verdict verdict = verdict_of_action(action);
    return verdict.good || action->undo_blocker != NULL ? planning_why_busy(console)
                                                        : verdict.sentence;
}

const char *planning_why_no_accept(const Console *console)
{
    if (console->draft == NULL)
        return console_why_no_plan(console);
    const Check *blocker = draft_finding(console->draft);
    if (blocker == NULL)
        return _("Nothing blocks this plan.");
    if (blocker->level == CHECK_FINAL)
        return _("This blocker cannot be accepted.");
    return planning_why_busy(console);
}
