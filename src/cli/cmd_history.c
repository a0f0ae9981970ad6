/* `history`: the actions in the journal. */
#include <stdio.h>

#include "actions/history.h"
#include "actions/verdict.h"
#include "base/i18n.h"
#include "base/text.h"
#include "cli/context.h"
#include "cli/csv.h"
#include "cli/listing.h"
#include "cli/output.h"
#include "cli/report.h"
#include "journal/manifest.h"

enum { SHORT_ID_LENGTH = 8 };

static guint count_targets(const Action *action)
{
    return action->parsed != NULL ? action->parsed->targets->len : 0;
}

static const ManifestTarget *target_at(const Action *action, guint index)
{
    return &g_array_index(action->parsed->targets, ManifestTarget, index);
}

static char *label_of(const ManifestTarget *target)
{
    return g_strconcat(target->schema, *target->schema != '\0' ? "." : "", target->name, NULL);
}

/* The record of an action that failed says what it was to do. */
static bool took_effect(const Action *action)
{
    return action_stands(action) || g_str_equal(action->status, "undone");
}

static void report_effects(json_t *item, const Action *action)
{
    json_t *effects = report_array(item, "effects");
    for (guint i = 0; took_effect(action) && i < count_targets(action); i++) {
        const ManifestTarget *target = target_at(action, i);
        g_autofree char *label = label_of(target);
        g_autoptr(GPtrArray) loads = manifest_loads(target);
        json_t *effect = report_item(effects);
        report_text(effect, "table", label);
        report_count(effect, "rows_before", target->rows_before);
        report_count(effect, "rows_after", target->rows_after);
        report_text(effect, "last_load", target->newest_after);
        json_t *removed = report_array(effect, "removed");
        FOR_EACH (const Load, load, loads) {
            json_t *entry = report_item(removed);
            report_text(entry, "id", load->id);
            report_text(entry, "run", load->run_id);
            report_count(entry, "inserted", load->inserted);
            report_count(entry, "closed", load->closed);
        }
    }
}

static void report_action(json_t *item, const Action *action)
{
    report_text(item, "id", action->id);
    report_text(item, "kind", action->kind);
    report_words(item, "tables", action->tables);
    report_text(item, "user", action->user);
    report_text(item, "login", action->login);
    report_text(item, "planned_by", action->user);
    report_text(item, "planned_as", action->planned_as);
    report_text(item, "applied_by", action->applied_by);
    report_text(item, "sha256", action->sha256);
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
    report_effects(item, action);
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
}

static void print_csv_action(const Action *action)
{
    g_autoptr(GPtrArray) removed = text_list_new();
    gint64 before = 0;
    gint64 after = 0;
    const guint count = took_effect(action) ? count_targets(action) : 0;
    bool counted = count > 0;
    for (guint i = 0; i < count; i++) {
        const ManifestTarget *target = target_at(action, i);
        g_autofree char *label = label_of(target);
        g_autoptr(GPtrArray) loads = manifest_loads(target);
        FOR_EACH (const Load, load, loads)
            text_list_add(removed, "%s %s", label, load->id);
        before += target->rows_before;
        after += target->rows_after;
        counted &= target->rows_before >= 0;
    }
    g_autofree char *tables = table_names(action);
    g_autofree char *loads = text_join(removed, "; ");
    g_autofree char *rows_before = counted ? g_strdup_printf("%" G_GINT64_FORMAT, before) : NULL;
    g_autofree char *rows_after = counted ? g_strdup_printf("%" G_GINT64_FORMAT, after) : NULL;
    const char *const cells[] = {action->id,
                                 action->kind,
                                 action->status,
                                 action->started,
                                 action->finished,
                                 action->user,
                                 action->login,
                                 action->reason,
                                 action->accepted,
                                 tables,
                                 loads,
                                 rows_before,
                                 rows_after,
                                 action->undoable ? "true" : "false",
                                 action->purged ? "true" : "false",
                                 action->undoes,
                                 action->error,
                                 action->planned_as,
                                 action->applied_by,
                                 action->sha256};
    csv_print(cells, G_N_ELEMENTS(cells));
}

static void print_csv(const GPtrArray *actions)
{
    static const char *const headings[] = {
        "id",     "kind",     "status", "started",    "finished",    "user",       "login",
        "reason", "accepted", "tables", "removed",    "rows_before", "rows_after", "undoable",
        "purged", "undoes",   "error",  "planned_as", "applied_by",  "sha256"};
    csv_print(headings, G_N_ELEMENTS(headings));
    FOR_EACH (const Action, action, actions)
        print_csv_action(action);
}

static void print_action(const Action *action, const GPtrArray *actions)
{
    static const ListingColumn columns[] = {{"", LISTING_LEFT}, {"", LISTING_LEFT}, {0}};
    g_autofree char *tables = table_names(action);
    const Verdict verdict = verdict_of_action(action);
    g_autofree char *undo = verdict.word != NULL
                                ? g_strdup_printf("%s. %s", verdict.word, verdict.sentence)
                                : g_strdup(verdict.sentence);
    const char *undone_by = NULL;
    FOR_EACH (const Action, other, actions)
        undone_by =
            text_same(other->undoes, action->id) && took_effect(other) ? other->id : undone_by;
    const char *const fields[][2] = {
        {_("Action"), action->id},
        {_("Kind"), action->kind},
        {_("Tables"), tables},
        {_("Status"), gettext(action->status)},
        {_("Error"), action->error},
        {_("Started (UTC)"), action->started},
        {_("Finished (UTC)"), action->finished},
        {_("User"), action->user},
        {_("Planned with login"),
         g_strcmp0(action->planned_as, action->login) != 0 ? action->planned_as : NULL},
        {_("Applied by"), action->applied_by},
        {_("Login"), action->login},
        {"SHA-256", action->sha256},
        {_("Reason"), action->reason},
        {_("Accepted"), action->accepted},
        {_("Undoes"), action->undoes},
        {_("Undone by"), undone_by},
        {_("Undo"), undo},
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

static void print_effect(const ManifestTarget *target)
{
    static const ListingColumn columns[] = {{N_("Removed load"), LISTING_LEFT},
                                            {N_("Run"), LISTING_LEFT},
                                            {N_("New"), LISTING_RIGHT},
                                            {N_("Closed"), LISTING_RIGHT},
                                            {0}};
    g_autofree char *label = label_of(target);
    g_autofree char *before = text_rows(target->rows_before);
    g_autofree char *after = text_rows(target->rows_after);
    output_gap();
    g_autofree char *deleted = text_rows(target->deleted_rows);
    if (target->rows_before >= 0)
        output_line(_("%s went from %s to %s."), label, before, after);
    else
        output_line(_("%s lost %s."), label, deleted);
    g_autoptr(Listing) listing = listing_new(columns);
    g_autoptr(GPtrArray) loads = manifest_loads(target);
    FOR_EACH (const Load, load, loads) {
        listing_add(listing, load->id);
        listing_add(listing, load->run_id);
        listing_add_count(listing, load->inserted);
        listing_add_count(listing, load->closed > 0 ? load->closed : -1);
    }
    listing_print(listing, 2);
    if (loads->len == MANIFEST_MOST_LOADS)
        output_line("  %s", _("Older removed loads are not recorded one by one."));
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

static bool show_one(Context *context, const Action *action, const GPtrArray *actions,
                     GError **error)
{
    g_autoptr(GPtrArray) log = journal_log(context->warehouse, action->id, error);
    if (log == NULL)
        return false;
    if (context->report != NULL) {
        json_t *item = report_item(report_array(context->report, "actions"));
        report_action(item, action);
        report_log(item, log);
    } else {
        print_action(action, actions);
        for (guint i = 0; took_effect(action) && i < count_targets(action); i++)
            print_effect(target_at(action, i));
        print_log(log);
    }
    return true;
}

/* A time without a zone is in UTC, as the actions are listed. */
static bool read_since(const Context *context, Stamp *since, GError **error)
{
    const Arguments *arguments = context->arguments;
    if (context->report != NULL && arguments_has(arguments, OPTION_CSV))
        return error_set(error, ERROR_USAGE, _("Give %s or %s, not both."), "--csv", "--json");
    if (arguments->operands[0] != NULL && arguments_has(arguments, OPTION_SINCE))
        return error_set(error, ERROR_USAGE, _("Give %s or %s, not both."), "ACTION", "--since");
    return arguments_time(arguments, OPTION_SINCE, since, error);
}

static void show_list(Context *context, const GPtrArray *chosen, bool any)
{
    if (arguments_has(context->arguments, OPTION_CSV)) {
        print_csv(chosen);
    } else if (context->report != NULL) {
        json_t *array = report_array(context->report, "actions");
        FOR_EACH (const Action, action, chosen)
            report_action(report_item(array), action);
    } else if (chosen->len > 0) {
        print_actions(chosen);
    } else {
        output_note("%s", any ? _("No action has been executed since then.")
                              : _("No action has been executed here yet."));
    }
}

static bool run(Context *context, GError **error)
{
    Stamp since = {.at.seconds = G_MININT64};
    if (!read_since(context, &since, error) || !context_connect(context, error))
        return false;
    g_autoptr(GPtrArray) actions = history_read(context->warehouse, error);
    if (actions == NULL)
        return false;
    const char *id = context->arguments->operands[0];
    const Action *named = id != NULL ? journal_find(actions, id, error) : NULL;
    if (id != NULL && (named == NULL || !arguments_has(context->arguments, OPTION_CSV)))
        return named != NULL && show_one(context, named, actions, error);
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    FOR_EACH (Action, action, actions) {
        Moment started;
        const bool is_older =
            moment_parse(action->started, &started) && started.seconds < since.at.seconds;
        if (named != NULL ? action == named : !is_older)
            g_ptr_array_add(chosen, action);
    }
    show_list(context, chosen, actions->len > 0);
    return true;
}

const Command cmd_history = {
    .name = "history",
    .synopsis = "[ACTION]",
    .summary = N_("list past actions, or show the log of one"),
    .details = N_("Lists the actions in the warehouse's journal, newest first. With an action's "
                  "id, or the start of one, it shows who did it and why, what was accepted, which "
                  "loads and how many rows went, and whether it can still be undone."),
    .example = "--since 2026-01-01 --csv",
    .max_operands = 1,
    .options = OPTIONS_READ | OPTION(SINCE) | OPTION(CSV),
    .run = run,
};
