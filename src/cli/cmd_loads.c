/* `loads`: the loads of one table. */
#include "actions/loads.h"
#include "base/i18n.h"
#include "base/text.h"
#include "catalog/lookup.h"
#include "cli/context.h"
#include "cli/listing.h"
#include "cli/output.h"
#include "cli/report.h"

enum { CHART_WIDTH = 12, EIGHTHS = 8 };

static const ListingColumn columns[] = {
    {N_("Load"), LISTING_LEFT},
    {N_("Checkpoint"), LISTING_LEFT},
    {N_("Time"), LISTING_LEFT},
    {N_("Run"), LISTING_LEFT},
    {N_("Cycle"), LISTING_RIGHT},
    {N_("Status"), LISTING_LEFT},
    {N_("Type"), LISTING_LEFT},
    {N_("Took"), LISTING_RIGHT},
    {N_("New"), LISTING_RIGHT},
    {N_("Closed"), LISTING_RIGHT},
    {N_("Changed"), LISTING_RIGHT},
    {N_("Deleted"), LISTING_RIGHT},
    {"", LISTING_LEFT},
    {N_("Note"), LISTING_LEFT},
    {0},
};

static void report_run(json_t *item, const Run *run)
{
    static const Run none = {.copied = -1, .added = -1, .changed = -1, .closed = -1};
    const Run *logged = run != NULL ? run : &none;
    report_text(item, "logged_as", logged->id);
    report_text(item, "type", logged->type);
    report_count(item, "duration_ms", run != NULL ? run_duration_ms(run) : -1);
    report_text(item, "error", logged->error);
    json_t *counts = json_object();
    report_count(counts, "copied", logged->copied);
    report_count(counts, "new", logged->added);
    report_count(counts, "changed", logged->changed);
    report_count(counts, "closed", logged->closed);
    json_object_set_new(item, "counts", counts);
}

static void report_load(json_t *item, const Load *load)
{
    report_text(item, "id", load->id);
    report_text(item, "time", load->time);
    report_text(item, "status", status_name(load->status));
    report_count(item, "inserted", load->inserted);
    report_count(item, "closed", load->closed);
    report_count(item, "changed", load->changed);
    report_count(item, "deleted", load->deleted);
    report_text(item, "label", load->label);
    report_flag(item, "undone", load->undone);
    report_flag(item, "unusual", load->unusual);
    report_text(item, "run", load_run_name(load));
    report_text(item, "cycle", load->cycle);
    report_run(item, load->run);
    report_text(item, "removed_by", load->removed_by);
    report_text(item, "removed_at", load->removed_at);
    report_text(item, "removed_in", load->removed_in);
}

static void report_timeline(json_t *report, const Timeline *timeline)
{
    report_table(report, timeline->table);
    report_shape(report, timeline);
    report_count(report, "rows", timeline->rows);
    report_text(report, "status", status_name(timeline->status));
    json_t *array = report_array(report, "loads");
    for (guint i = 0; i < timeline->loads->len; i++)
        report_load(report_item(array), timeline->loads->pdata[i]);
    report_checks(report, timeline->checks);
}

/* Any rows at all get a sliver, so that an empty load stands out too. */
static char *bar(gint64 rows, gint64 most)
{
    static const char *const parts[EIGHTHS] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    if (rows == 0)
        return NULL;
    const int length =
        MAX(1, (int)((double)MIN(rows, most) / (double)most * CHART_WIDTH * EIGHTHS));
    if (!g_get_charset(NULL))
        return g_strnfill((gsize)(length + EIGHTHS - 1) / EIGHTHS, '#');
    GString *out = g_string_new(NULL);
    for (int i = 0; i < length / EIGHTHS; i++)
        g_string_append(out, "█");
    return g_string_free(g_string_append(out, parts[length % EIGHTHS]), FALSE);
}

static char *note(const Load *load)
{
    if (load->undone && load->removed_by != NULL && load->removed_at != NULL)
        return g_strdup_printf(_("by %s at %s"), load->removed_by, load->removed_at);
    if (load->run != NULL && load->run->error != NULL)
        return g_strdup(load->run->error);
    if (load->is_difference && load->label == NULL && !load->unusual)
        return g_strdup(_("no checkpoint after it"));
    return g_strdup(load->unusual ? _("unusual") : NULL);
}

static void add_row(Listing *listing, const Timeline *timeline, const Load *load, gint64 most)
{
    const gint64 took = load->run != NULL ? run_duration_ms(load->run) : -1;
    listing_add(listing, load->id);
    if (load->time == NULL && load->run != NULL)
        listing_take(listing, moment_format(load->run->started));
    else
        listing_add(listing, g_strcmp0(load->label, load->id) != 0 ? load->label : NULL);
    listing_add(listing, timeline->timed && !timeline->by_checkpoints ? NULL : load->time);
    listing_add(listing, load_run_name(load));
    listing_add(listing, load->cycle);
    listing_add(listing, load->undone ? _("removed") : gettext(status_name(load->status)));
    listing_add(listing, load->run != NULL ? load->run->type : NULL);
    listing_take(listing, took >= 0 ? text_duration(took) : NULL);
    listing_add_count(listing, load->inserted);
    listing_add_count(listing, timeline->closes ? load->closed : -1);
    const bool has_counts = load->is_difference && load->beyond_stamps;
    listing_add_count(listing, has_counts ? load->changed : -1);
    listing_add_count(listing, has_counts ? load->deleted : -1);
    listing_take(listing, bar(load_size(load), most));
    listing_take(listing, note(load));
}

static void print_timeline(const Timeline *timeline)
{
    const GPtrArray *loads = timeline->loads;
    const gint64 most = loads_peak(loads);
    g_autoptr(Listing) listing = listing_new(columns);
    for (guint i = 0; i < loads->len; i++)
        add_row(listing, timeline, loads->pdata[i], most);
    listing_print(listing, 0);
    if (loads->len == 0)
        output_note(_("%s has no loads."), timeline->table->label);
    output_checks(timeline->checks, output_note, "");
}

static bool run(Context *context, GError **error)
{
    if (!context_connect(context, error))
        return false;
    const Table *table = lookup_table(context->warehouse, context->arguments->operands[0], error);
    g_autoptr(Timeline) timeline =
        table != NULL ? loads_read(context->warehouse, table, error) : NULL;
    if (timeline == NULL)
        return false;
    if (context->report != NULL)
        report_timeline(context->report, timeline);
    else
        print_timeline(timeline);
    return true;
}

const Command cmd_loads = {
    .name = "loads",
    .synopsis = "TABLE",
    .summary = N_("list a table's loads, newest first"),
    .details = N_(
        "Lists a table's loads, newest first, with the versions that each added and closed and a "
        "bar for the greater of the two. The first column is what --to, --before and --load take."),
    .example = "ODS.Customer",
    .min_operands = 1,
    .max_operands = 1,
    .options = OPTIONS_READ,
    .run = run,
};
