/* `runs`: the warehouse's runs, or the tables of one. */
#include "actions/runs.h"
#include "base/i18n.h"
#include "base/text.h"
#include "cli/context.h"
#include "cli/listing.h"
#include "cli/output.h"
#include "cli/report.h"

enum { MOST_NAMED = 3 };

static void report_run(json_t *item, const RunReport *report)
{
    const Run *run = report->run;
    g_autofree char *started = run_report_time(report, false);
    g_autofree char *finished = run_report_time(report, true);
    report_text(item, "id", run->id);
    report_text(item, "status", status_name(run->status));
    report_text(item, "started", started);
    report_text(item, "finished", finished);
    report_flag(item, "undone", run->undone);
    report_text(item, "error", run->error);
    json_t *tables = report_array(item, "tables");
    FOR_EACH (const RunTable, part, report->tables) {
        json_t *table = report_item(tables);
        report_text(table, "name", part->table->label);
        report_count(table, "inserted", part->inserted);
        report_count(table, "closed", part->closed);
        report_flag(table, "undone", part->undone);
        report_flag(table, "shared", part->shared);
    }
}

static char *name_tables(const RunReport *report)
{
    g_autoptr(GPtrArray) names = text_list_new();
    for (guint i = 0; i < MIN(report->tables->len, MOST_NAMED); i++)
        text_list_add(names, "%s", ((const RunTable *)report->tables->pdata[i])->table->label);
    if (report->tables->len > MOST_NAMED)
        text_list_add(names, "+%u", report->tables->len - MOST_NAMED);
    return text_join(names, ", ");
}

static void print_runs(const GPtrArray *reports)
{
    static const ListingColumn columns[] = {
        {N_("Run"), LISTING_LEFT},    {N_("Status"), LISTING_LEFT}, {N_("Started"), LISTING_LEFT},
        {N_("Took"), LISTING_RIGHT},  {N_("New"), LISTING_RIGHT},   {N_("Closed"), LISTING_RIGHT},
        {N_("Tables"), LISTING_LEFT}, {N_("Note"), LISTING_LEFT},   {0},
    };
    g_autoptr(Listing) listing = listing_new(columns);
    FOR_EACH (const RunReport, report, reports) {
        const gint64 took = run_duration_ms(report->run);
        listing_add(listing, report->run->id);
        listing_add(listing, run_report_status(report));
        listing_take(listing, run_report_time(report, false));
        listing_take(listing, took >= 0 ? text_duration(took) : NULL);
        listing_add_count(listing, report->inserted);
        listing_add_count(listing, report->closed);
        listing_take(listing, name_tables(report));
        listing_add(listing, report->run->error);
    }
    listing_print(listing, 0);
}

static void print_tables(const RunReport *report)
{
    static const ListingColumn columns[] = {{N_("Table"), LISTING_LEFT},
                                            {N_("New"), LISTING_RIGHT},
                                            {N_("Closed"), LISTING_RIGHT},
                                            {N_("Note"), LISTING_LEFT},
                                            {0}};
    g_autoptr(Listing) listing = listing_new(columns);
    FOR_EACH (const RunTable, part, report->tables) {
        listing_add(listing, part->table->label);
        listing_add_count(listing, part->inserted);
        listing_add_count(listing, part->closed);
        listing_add(listing, run_table_note(part));
    }
    output_gap();
    listing_print(listing, 2);
}

static bool run(Context *context, GError **error)
{
    const char *id = context->arguments->operands[0];
    g_autoptr(RunList) list =
        context_connect(context, error) ? runs_read(context->warehouse, error) : NULL;
    if (list == NULL)
        return false;
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    FOR_EACH (RunReport, report, list->runs) {
        if (id == NULL || text_same(report->run->id, id))
            g_ptr_array_add(chosen, report);
    }
    if (id != NULL && chosen->len == 0)
        return error_set(error, ERROR_USAGE, _("There is no run %s. `loadrewind runs` lists them."),
                         id);
    if (context->report != NULL) {
        json_t *runs = report_array(context->report, "runs");
        FOR_EACH (const RunReport, report, chosen)
            report_run(report_item(runs), report);
        report_checks(context->report, list->checks);
        return true;
    }
    print_runs(chosen);
    if (id != NULL)
        print_tables(chosen->pdata[0]);
    if (chosen->len == 0)
        output_note("%s", runs_none(list));
    output_checks(list->checks, output_note, "");
    return true;
}

const Command cmd_runs = {
    .name = "runs",
    .synopsis = "[RUN]",
    .summary = N_("list the warehouse's runs, newest first"),
    .details = N_("Lists each run with its status, its times and the rows that it added and "
                  "closed. With a RUN, it lists that run's tables too. The first column is what "
                  "--run and --to-run take."),
    .max_operands = 1,
    .options = OPTIONS_READ,
    .run = run,
};
