/* `tables`: the tables that have loads. */
#include "actions/holders.h"
#include "actions/loads.h"
#include "actions/verdict.h"
#include "base/i18n.h"
#include "catalog/lookup.h"
#include "cli/context.h"
#include "cli/listing.h"
#include "cli/output.h"
#include "cli/report.h"
#include "cli/signals.h"

static const ListingColumn columns[] = {
    {N_("Table"), LISTING_LEFT},
    {N_("Layout"), LISTING_LEFT},
    {N_("Last load"), LISTING_LEFT},
    {N_("Status"), LISTING_LEFT},
    {N_("Rows"), LISTING_RIGHT},
    {N_("Note"), LISTING_LEFT},
    {0},
};

/* Without a timeline, `problem` says why the table could not be read. */
static void add_item(json_t *array, const Table *table, const Timeline *timeline,
                     const GError *problem)
{
    const Load *last = timeline != NULL ? timeline->last : NULL;
    json_t *item = report_item(array);
    report_table(item, table);
    report_count(item, "rows", timeline != NULL ? timeline->rows : -1);
    report_text(item, "last_load", last != NULL ? last->id : NULL);
    report_text(item, "last_load_time", last != NULL ? last->time : NULL);
    report_text(item, "status", status_name(timeline != NULL ? timeline->status : STATUS_UNKNOWN));
    report_flag(item, "unusual", last != NULL && last->unusual);
    report_text(item, "error", problem != NULL ? problem->message : NULL);
    if (timeline != NULL)
        report_checks(item, timeline->checks);
}

static const char *note(const Timeline *timeline)
{
    const Verdict verdict = verdict_of_table(timeline->table->layout, timeline->checks);
    if (!verdict.good)
        return layout_has_loads(timeline->table->layout) ? verdict.word : verdict.sentence;
    return timeline->last != NULL && timeline->last->unusual ? _("unusual load") : NULL;
}

static void add_row(Listing *listing, const Table *table, const Timeline *timeline,
                    const GError *problem)
{
    const Load *last = timeline != NULL ? timeline->last : NULL;
    const char *when = last != NULL ? last->time : NULL;
    const bool has_rows = timeline != NULL && layout_has_loads(table->layout);
    listing_add(listing, table->label);
    listing_add(listing, table->layout != NULL ? layout_name(table->layout) : NULL);
    listing_add(listing, when == NULL && last != NULL ? last->id : when);
    listing_add(listing,
                timeline != NULL ? gettext(status_name(timeline->status)) : _("unreadable"));
    listing_add_count(listing, has_rows ? timeline->rows : -1);
    listing_add(listing, timeline != NULL ? note(timeline) : problem->message);
}

static bool list(Context *context, const GPtrArray *tables, GError **error)
{
    g_autoptr(Listing) listing = listing_new(columns);
    json_t *array = context->report != NULL ? report_array(context->report, "tables") : NULL;
    g_autoptr(Rehearsal) rehearsal = loads_rehearse(context->warehouse, tables);
    for (guint i = 0; i < tables->len; i++) {
        g_autoptr(GError) problem = NULL;
        g_autoptr(Timeline) timeline = loads_read(context->warehouse, tables->pdata[i], &problem);
        if (timeline == NULL && context_must_stop(problem)) {
            g_propagate_error(error, g_steal_pointer(&problem));
            return false;
        }
        holders_explain(context->warehouse, context->profile, NULL, &problem);
        if (array != NULL)
            add_item(array, tables->pdata[i], timeline, problem);
        else
            add_row(listing, tables->pdata[i], timeline, problem);
    }
    listing_print(listing, 0);
    if (array == NULL && tables->len == 0)
        output_note(_("No history table was recognised here. The command check lists the others, "
                      "and suggests a rule for one that you name."));
    return signals_check(error);
}

static bool run(Context *context, GError **error)
{
    if (!context_connect(context, error))
        return false;
    const char *const *names = (const char *const *)context->arguments->operands;
    g_autoptr(GPtrArray) tables = names[0] != NULL
                                      ? lookup_tables(context->warehouse, names, error)
                                      : g_ptr_array_ref(context->warehouse->catalog->listed);
    return tables != NULL && list(context, tables, error);
}

const Command cmd_tables = {
    .name = "tables",
    .synopsis = "[TABLE...]",
    .summary = N_("list the history tables, with their last load"),
    .details = N_(
        "Lists the tables that a loader or a rule describes, with their last load, its status and "
        "their exact row count. It reads each table; name some, or a pattern, to read fewer."),
    .example = "'ODS.Cust*'",
    .max_operands = OPERANDS_ANY,
    .options = OPTIONS_READ,
    .run = run,
};
