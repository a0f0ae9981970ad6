#include "actions/checkpoint.h"

#include "actions/loads.h"
#include "actions/planner.h"
#include "base/i18n.h"
#include "base/text.h"
#include "catalog/layout.h"
#include "catalog/lookup.h"
#include "catalog/rules.h"
#include "journal/copies.h"
#include "plan/work.h"
#include "script/summary.h"
#include "shapes/checkpointed/record.h"
#include "sql/quote.h"

enum { LONGEST_LABEL = 100 };

static bool check_table(const Table *table, GError **error)
{
    if (g_str_equal(table->schema, JOURNAL_SCHEMA))
        return error_set(error, ERROR_USAGE, _("%s is part of the journal."), table->label);
    if (table->columns->len == 0)
        return error_set(error, ERROR_USAGE, _("There is no table %s."), table->label);
    FOR_EACH (const Column, column, table->columns) {
        if (text_matches("loadrewind_*", column->name))
            return error_set(
                error, ERROR_USAGE,
                _("The column %s of %s has a name that a checkpoint needs for itself."),
                column->name, table->label);
    }
    return true;
}

static bool add_targets(Warehouse *warehouse, Plan *plan, GError **error)
{
    const Request *request = plan->request;
    g_autoptr(GPtrArray) tables = (request->drops ? lookup_tables : lookup_any_tables)(
        warehouse, (const char *const *)request->tables, error);
    if (tables == NULL || !planner_check_size(tables->len, error))
        return false;
    FOR_EACH (Table, table, tables) {
        if (request->drops && table->states == NULL)
            continue;
        if (!request->drops && !check_table(table, error))
            return false;
        rules_cover(plan->catalog, warehouse->options.profile, table);
        Timeline *timeline = loads_read_runs(warehouse, table, error);
        if (timeline == NULL)
            return false;
        if (request->drops)
            g_ptr_array_set_size(timeline->runs, 0);
        plan_add_target(plan, table, timeline)->evidence = N_("checkpoint");
    }
    return plan->targets->len > 0 ||
           error_set(error, ERROR_USAGE, _("There are no checkpoints of %s."), request->tables[0]);
}

/* All the tables of one command get the same label, so that one --to names it for them all. */
static char *next_label(const Plan *plan)
{
    guint64 greatest = 0;
    FOR_EACH (const Target, target, plan->targets) {
        for (guint i = 0; target->table->states != NULL && i < target->table->states->len; i++) {
            const char *id = ((const State *)target->table->states->pdata[i])->id;
            guint64 number = 0;
            if (g_ascii_tolower(*id) == 'c' &&
                g_ascii_string_to_unsigned(id + 1, 10, 0, G_MAXINT64, &number, NULL))
                greatest = MAX(greatest, number);
        }
    }
    return g_strdup_printf("c%" G_GUINT64_FORMAT, greatest + 1);
}

static bool check_label_text(const char *label, GError **error)
{
    Stamp time;
    if (!sql_name_is_safe(label) || *label == '\0' || g_utf8_strlen(label, -1) > LONGEST_LABEL)
        return error_set(error, ERROR_USAGE,
                         _("A label is UTF-8 text of 1 to %d characters, without control "
                           "characters or $(."),
                         LONGEST_LABEL);
    if (stamp_parse(label, &time) ||
        g_regex_match_simple("^\\d{1,2}[-/.]\\d{1,2}[-/.]\\d{4}", label, 0, 0))
        return error_set(error, ERROR_USAGE,
                         _("The label \"%s\" reads as a time, which --to takes too. Put a word "
                           "before it, as in \"night %s\"."),
                         label, label);
    if (text_same(label, "pending") || g_regex_match_simple("\\+\\d+$", label, 0, 0))
        return error_set(error, ERROR_USAGE,
                         _("The label \"%s\" reads as the id of a load. Choose another."), label);
    return true;
}

/* Only a label that is given needs the table's stamps read, and only where they could be it. */
static bool check_label_against(Warehouse *warehouse, const Table *table, const char *label,
                                GError **error)
{
    if (states_labelled(table, label) != NULL)
        return error_set(error, ERROR_USAGE, _("%s has a checkpoint \"%s\" already."), table->label,
                         label);
    const Column *load = table->layout->load;
    Moment number;
    bool is_id = load != NULL && moment_parse_number(label, &number);
    if (!is_id && load != NULL && load->type == TYPE_TEXT) {
        g_autofree char *where =
            sql_names_one_of(warehouse->dialect, "t", load, (const char *const[]){label, NULL});
        if (!warehouse_any(warehouse, table->sql, where, &is_id, error))
            return false;
    }
    return !is_id || error_set(error, ERROR_USAGE,
                               _("The label \"%s\" reads as a load id of %s. Put a word before "
                                 "it, as in \"after %s\"."),
                               label, table->label, label);
}

static bool choose_label(Warehouse *warehouse, Plan *plan, GError **error)
{
    Request *request = plan->request;
    if (request->run != NULL && !sql_name_is_safe(request->run))
        return error_set(error, ERROR_USAGE,
                         _("A run's id is UTF-8 text without control characters or $(."));
    if (request->label == NULL) {
        request->label = next_label(plan);
        return true;
    }
    if (!check_label_text(g_strstrip(request->label), error))
        return false;
    FOR_EACH (const Target, target, plan->targets) {
        if (!check_label_against(warehouse, target->table, request->label, error))
            return false;
    }
    return true;
}

/* A checkpoint that is taken at once compares once, so only a dry run counts what has changed. */
static bool measure_part(Warehouse *warehouse, Plan *plan, const Part *part, GError **error)
{
    const char *label = part->table->label;
    if (plan->request->runs_at_once) {
        plan_add_note(plan, part->continues ? "%s: store what has changed." : "%s: copy it.",
                      label);
        return true;
    }
    g_autofree char *pending = part->continues ? part_pending(part) : NULL;
    Digest digest = {0};
    gint64 bytes = 0;
    if (!(pending != NULL
              ? difference_digest(warehouse, &part->type, pending, &digest, error)
              : warehouse_count(warehouse, part->rows, "1 = 1", &digest.counts.inserted, error)))
        return false;
    const Counts counts = digest.counts;
    /* The shadow grows by the new rows too. */
    const gint64 rows =
        counts_rows(counts) + (pending != NULL ? counts.inserted - counts.deleted : 0);
    if (!summary_measure_rows(warehouse, part->rows, part->columns, rows, &bytes, error))
        return false;
    plan->copy_bytes += bytes;
    g_autofree char *inserted = text_count(counts.inserted);
    g_autofree char *changed = text_count(counts.changed);
    g_autofree char *deleted = text_count(counts.deleted);
    if (pending != NULL)
        plan_add_note(plan, "%s: store what has changed: %s inserted, %s changed, %s deleted.",
                      label, inserted, changed, deleted);
    else
        plan_add_note(plan, "%s: copy it to a new shadow (rows: %s)%s.", label, inserted,
                      part->newest != NULL ? ". The old one stays, for the earlier checkpoints"
                                           : "");
    return true;
}

/* The state that is the oldest checkpoint to keep, once the plan has added one. */
static int first_kept(const Table *table, int keep)
{
    int first = states_newest(table)->number + 1;
    for (guint i = table->states->len; keep > 1 && i-- > 0;) {
        const State *state = table->states->pdata[i];
        keep -= state->kind == STATE_CHECKPOINT;
        first = state->number;
    }
    return first;
}

static bool take(Warehouse *warehouse, Plan *plan, Target *target, GError **error)
{
    const Table *table = target->table;
    g_autoptr(GPtrArray) parts = parts_read(warehouse, table, error);
    if (parts == NULL)
        return false;
    FOR_EACH (const Part, part, parts) {
        if (!measure_part(warehouse, plan, part, error))
            return false;
        plan->work->builds_shadows |= !part->continues;
        if (part->damaged)
            part_refuse_damaged(part, plan->checks);
    }
    record_checkpoint(plan, target, parts, plan->request->label);
    if (plan->request->keep > 0 && table->states != NULL)
        record_forget(plan, table, parts, first_kept(table, plan->request->keep));
    return true;
}

static bool say_who_waits(Warehouse *warehouse, Plan *plan, GError **error)
{
    g_autoptr(Rows) rows = warehouse_ask(warehouse, error, "has_snapshots", NULL);
    if (rows == NULL)
        return false;
    plan->work->reads_snapshot = rows_number(rows, 0, plan->work->builds_shadows) != 0;
    plan_add_note(plan,
                  plan->work->reads_snapshot
                      ? "All of its tables are read at one moment, and loaders go on meanwhile."
                      : "Loaders wait until it is done.");
    return true;
}

bool checkpoint_build(Warehouse *warehouse, Plan *plan, GError **error)
{
    if (warehouse->journal_error != NULL)
        return error_set(error, ERROR_FAILED, "%s", warehouse->journal_error->message);
    if (!add_targets(warehouse, plan, error))
        return false;
    if (plan->request->drops) {
        FOR_EACH (const Target, target, plan->targets) {
            plan_add_note(plan, "%s: drop all of its checkpoints. There is NO UNDO for this.",
                          target->table->label);
            record_forget(plan, target->table, NULL, G_MAXINT);
        }
        return true;
    }
    if (!choose_label(warehouse, plan, error))
        return false;
    plan_add_note(plan, "Take the checkpoint %s.", plan->request->label);
    if (!planner_for_each(warehouse, plan, take, error) || !say_who_waits(warehouse, plan, error))
        return false;
    g_autofree char *size = summary_size(plan->copy_bytes);
    if (!plan->request->runs_at_once)
        plan_add_note(plan, "It takes about %s more in the journal.", size);
    if (plan->request->keep > 0)
        plan_add_note(plan, "Keep the newest %d checkpoints of each table, and drop older ones.",
                      plan->request->keep);
    return true;
}
