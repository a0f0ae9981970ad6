/* `diff`: the rows that a rollback would change. */
#include "actions/actions.h"
#include "actions/diff.h"
#include "actions/verdict.h"
#include "base/i18n.h"
#include "cli/grid.h"
#include "cli/intent.h"
#include "cli/listing.h"
#include "cli/output.h"
#include "cli/perform.h"
#include "cli/report.h"

enum { DEFAULT_LIMIT = 100, PAGE_ROWS = 1000 };

static const char *column_name(const DiffPage *page, guint column)
{
    return ((const Column *)page->columns->pdata[column])->name;
}

static json_t *report_values(const DiffPage *page, const GPtrArray *values)
{
    if (values == NULL)
        return json_null();
    json_t *object = json_object();
    for (guint i = 0; i < page->columns->len; i++) {
        g_autofree char *name = g_utf8_make_valid(column_name(page, i), -1);
        report_text(object, name, values->pdata[i]);
    }
    return object;
}

static void report_row(json_t *item, const DiffPage *page, const DiffRow *row)
{
    report_text(item, "kind", diff_kind_name(row->kind));
    report_text(item, "key", row->key);
    json_object_set_new(item, "now", report_values(page, row->now));
    json_object_set_new(item, "after", report_values(page, row->after));
    json_t *changed = report_array(item, "changed");
    for (guint i = 0; row->kind == DIFF_CHANGES && i < page->columns->len; i++) {
        if (diff_column_changes(row, i))
            json_array_append_new(changed, report_string(column_name(page, i)));
    }
}

static const char *shown(const GPtrArray *values, guint column)
{
    if (values == NULL)
        return NULL;
    return values->pdata[column] != NULL ? values->pdata[column] : "NULL";
}

/* A line for each column: all of a row that comes or goes, and what differs of one that changes. */
static void add_lines(Listing *listing, const DiffPage *page, const DiffRow *row)
{
    listing_add(listing, gettext(diff_kind_name(row->kind)));
    listing_add(listing, row->key);
    guint lines = 0;
    for (guint i = 0; i < page->columns->len; i++) {
        if (row->kind == DIFF_CHANGES && !diff_column_changes(row, i))
            continue;
        if (lines++ > 0) {
            listing_add(listing, NULL);
            listing_add(listing, NULL);
        }
        listing_add(listing, column_name(page, i));
        listing_add(listing, shown(row->now, i));
        listing_add(listing, shown(row->after, i));
    }
    if (lines == 0) {
        listing_add(listing, _("(same values)"));
        listing_add(listing, NULL);
        listing_add(listing, NULL);
    }
}

static void show_page(const DiffPage *page, guint count, json_t *rows)
{
    static const ListingColumn columns[] = {
        {N_("Row"), LISTING_LEFT}, {N_("Key"), LISTING_LEFT},   {N_("Column"), LISTING_LEFT},
        {N_("Now"), LISTING_LEFT}, {N_("After"), LISTING_LEFT}, {0},
    };
    g_autoptr(Listing) listing = listing_new(columns);
    for (guint i = 0; i < count; i++) {
        if (rows != NULL)
            report_row(report_item(rows), page, page->rows->pdata[i]);
        else
            add_lines(listing, page, page->rows->pdata[i]);
    }
    listing_print(listing, 2);
}

/* item is the table's JSON object, or NULL for text. */
static bool show_target(Warehouse *warehouse, const Target *target, guint limit, json_t *item,
                        GError **error)
{
    json_t *rows = item != NULL ? report_array(item, "rows") : NULL;
    if (item == NULL)
        output_line("%s", target->table->label);
    DiffCursor cursor = {0};
    guint left = limit;
    bool more = false;
    while (!cursor.done && !more && !output_is_unwanted()) {
        /* One row beyond the limit tells whether there are more. */
        g_autoptr(DiffPage) page =
            diff_read(warehouse, target, &cursor, MIN(left + 1, PAGE_ROWS), error);
        if (page == NULL)
            return false;
        const guint count = MIN(left, page->rows->len);
        more = page->rows->len > left;
        left -= count;
        show_page(page, count, rows);
        if (!output_flush(error))
            return false;
    }
    if (item != NULL)
        report_flag(item, "more", more);
    else if (more)
        output_line("  %s", _("There are more: raise --limit, or give 0 for all."));
    else if (left == limit)
        output_line("  %s", _("No current row changes."));
    return true;
}

static bool show_load(Context *context, GError **error)
{
    const Arguments *arguments = context->arguments;
    bool has_target = false;
    for (OptionId id = 0; id < OPTION_COUNT; id++)
        has_target |= option_in(OPTIONS_TARGET, id) && arguments_has(arguments, id);
    if (has_target || g_strv_length(arguments->operands) != 1 ||
        !arguments_has(arguments, OPTION_LOAD))
        return error_set(error, ERROR_USAGE,
                         _("To see what one load changed, give one table and --load, without the "
                           "target of a rollback. --csv goes with that alone."));
    return grid_show(context, &(ShowRequest){.load = arguments_text(arguments, OPTION_LOAD)},
                     error);
}

static bool run(Context *context, GError **error)
{
    if (arguments_has(context->arguments, OPTION_LOAD) ||
        arguments_has(context->arguments, OPTION_CSV))
        return show_load(context, error);
    int limit = DEFAULT_LIMIT;
    g_autoptr(Request) request = intent_read_rollback(context->arguments, error);
    if (request == NULL || !arguments_number(context->arguments, OPTION_LIMIT, 0, &limit, error) ||
        !context_connect(context, error))
        return false;
    g_autoptr(Plan) plan = actions_plan_surveyed(context->warehouse, request, error);
    if (plan == NULL)
        return false;
    if (context->report != NULL)
        report_plan(context->report, plan);
    const json_t *items = json_object_get(context->report, "tables");
    for (guint i = 0; i < plan->targets->len; i++) {
        if (!show_target(context->warehouse, plan->targets->pdata[i],
                         limit > 0 ? (guint)limit : G_MAXINT, json_array_get(items, i), error))
            return false;
    }
    if (!output_is_unwanted() || plan_is_blocked(plan))
        perform_describe(context, plan);
    return verdict_refusal(plan, error);
}

const Command cmd_diff = {
    .name = "diff",
    .synopsis = "TABLE... --to X | --before X | --last N | --run ID | --load X",
    .summary = N_("show the rows that a rollback would change, or that a load did"),
    .details = N_("Shows the current rows that would vanish, return or change in a rollback to the "
                  "same target, with their values now and after. With --load, it shows what that "
                  "one load changed instead. It changes nothing."),
    .example = "ODS.Customer --last 1 --limit 20",
    .max_operands = OPERANDS_ANY,
    .options =
        OPTIONS_READ | OPTIONS_TARGET | OPTION(LIMIT) | OPTION(ACCEPT) | OPTION(LOAD) | OPTION(CSV),
    .run = run,
};
