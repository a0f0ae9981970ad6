/* `history`: the actions in the journal. */
#include "actions/history.h"
#include "actions/verdict.h"
#include "base/i18n.h"
#include "cli/context.h"
#include "cli/listing.h"
#include "cli/output.h"
#include "cli/report.h"

enum { SHORT_ID_LENGTH = 8 };

static void report_action(json_t *item, const Action *action)
{
    report_text(item, "id", action->id);
    report_text(item, "kind", action->kind);
    report_words(item, "tables", action->tables);
    report_text(item, "user", action->user);
    report_text(item, "login", action->login);
    report_text(item, "status", action->status);
    report_text(item, "started", action->started);
    report_text(item, "finished", action->finished);
    report_text(item, "reason", action->reason);
    g_auto(GStrv) accepted = g_strsplit(action->accepted != NULL ? action->accepted : "", ",", -1);
    for (guint i = 0; accepted[i] != NULL; i++)
        g_strstrip(accepted[i]);
    report_words(item, "accepted", accepted);
    report_text(item, "error", action->error);
    report_text(item, "undoes", action->undoes);
    report_flag(item, "undoable", action->undoable);
    report_text(item, "undo_blocker", action->undo_blocker);
    report_flag(item, "purged", action->purged);
}

static void report_log(json_t *item, const GPtrArray *log)
{
    json_t *array = report_array(item, "log");
    FOR_EACH (const Event, event, log) {
        json_t *line = report_item(array);
        report_text(line, "time", event->time);
        report_text(line, "table", event->table);
        report_text(line, "step", event->step);
        report_count(line, "rows", event->rows);
        report_text(line, "detail", event->detail);
    }
}

static char *table_names(const Action *action)
{
    return action->tables != NULL ? g_strjoinv(", ", action->tables) : NULL;
}

static void print_actions(const GPtrArray *actions)
{
    static const ListingColumn columns[] = {
        {N_("Action"), LISTING_LEFT},
        {N_("Started (UTC)"), LISTING_LEFT},
        {N_("Kind"), LISTING_LEFT},
        {N_("Status"), LISTING_LEFT},
        {N_("Undo"), LISTING_LEFT},
        {N_("User"), LISTING_LEFT},
        {N_("Tables"), LISTING_LEFT},
        {N_("Reason"), LISTING_LEFT},
        {0},
    };
    g_autoptr(Listing) listing = listing_new(columns);
    FOR_EACH (const Action, action, actions) {
        listing_take(listing, g_strndup(action->id, SHORT_ID_LENGTH));
        listing_add(listing, action->started);
        listing_add(listing, action->kind);
        listing_add(listing, gettext(action->status));
        listing_add(listing, verdict_of_action(action).word);
        listing_add(listing, action->user);
        listing_take(listing, table_names(action));
        listing_add(listing, action->reason);
    }
    listing_print(listing, 0);
    if (actions->len == 0)
        output_note(_("No action has been executed here yet."));
}

static void print_action(const Action *action)
{
    static const ListingColumn columns[] = {{"", LISTING_LEFT}, {"", LISTING_LEFT}, {0}};
    g_autofree char *tables = table_names(action);
    const char *const fields[][2] = {
        {_("Action"), action->id},
        {_("Kind"), action->kind},
        {_("Tables"), tables},
        {_("Status"), gettext(action->status)},
        {_("Error"), action->error},
        {_("Started (UTC)"), action->started},
        {_("Finished (UTC)"), action->finished},
        {_("User"), action->user},
        {_("Login"), action->login},
        {_("Reason"), action->reason},
        {_("Accepted"), action->accepted},
        {_("Undoes"), action->undoes},
        {_("Undo"), verdict_of_action(action).word},
    };
    g_autoptr(Listing) listing = listing_new(columns);
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        if (fields[i][1] == NULL || *fields[i][1] == '\0')
            continue;
        listing_add(listing, fields[i][0]);
        listing_add(listing, fields[i][1]);
    }
    listing_print(listing, 0);
}

static void print_log(const GPtrArray *log)
{
    static const ListingColumn columns[] = {
        {N_("Time"), LISTING_LEFT},  {N_("Table"), LISTING_LEFT}, {N_("Step"), LISTING_LEFT},
        {N_("Rows"), LISTING_RIGHT}, {N_("Note"), LISTING_LEFT},  {0},
    };
    g_autoptr(Listing) listing = listing_new(columns);
    FOR_EACH (const Event, event, log) {
        listing_add(listing, event->time);
        listing_add(listing, event->table);
        listing_add(listing,
                    event->step != NULL && *event->step != '\0' ? gettext(event->step) : NULL);
        listing_add_count(listing, event->rows);
        listing_add(listing, event->detail);
    }
    if (log->len > 0)
        output_gap();
    listing_print(listing, 0);
}

static bool show_one(Context *context, const Action *action, GError **error)
{
    g_autoptr(GPtrArray) log = journal_log(context->warehouse, action->id, error);
    if (log == NULL)
        return false;
    if (context->report != NULL) {
        json_t *item = report_item(report_array(context->report, "actions"));
        report_action(item, action);
        report_log(item, log);
    } else {
        print_action(action);
        print_log(log);
    }
    return true;
}

static bool run(Context *context, GError **error)
{
    if (!context_connect(context, error))
        return false;
    g_autoptr(GPtrArray) actions = history_read(context->warehouse, error);
    if (actions == NULL)
        return false;
    const char *id = context->arguments->operands[0];
    if (id != NULL) {
        const Action *action = journal_find(actions, id, error);
        return action != NULL && show_one(context, action, error);
    }
    if (context->report == NULL) {
        print_actions(actions);
        return true;
    }
    json_t *array = report_array(context->report, "actions");
    for (guint i = 0; i < actions->len; i++)
        report_action(report_item(array), actions->pdata[i]);
    return true;
}

const Command cmd_history = {
    .name = "history",
    .synopsis = "[ACTION]",
    .summary = N_("list past actions, or show the log of one"),
    .details = N_("Lists the actions in the warehouse's journal, newest first. With an action's "
                  "id, or the start of one, it shows that action and its log."),
    .max_operands = 1,
    .options = OPTIONS_READ,
    .run = run,
};
