#include "cli/grid.h"

#include <stdio.h>

#include "actions/verdict.h"
#include "base/i18n.h"
#include "base/text.h"
#include "cli/csv.h"
#include "cli/intent.h"
#include "cli/listing.h"
#include "cli/output.h"
#include "cli/report.h"

enum { TEXT_LIMIT = 100 };

typedef struct Grid Grid;

struct Grid {
    const View *view;
    void (*print)(Grid *grid, const Rows *rows, guint count);
    gint64 limit; /* or 0 */
    gint64 printed;
    bool has_more;
};

static const Column *column_at(const Grid *grid, guint index)
{
    return grid->view->columns->pdata[index];
}

/* Each page is aligned on its own, under the names of the columns. */
static void print_text(Grid *grid, const Rows *rows, guint count)
{
    g_autofree ListingColumn *columns = g_new0(ListingColumn, rows->columns + 1);
    for (guint i = 0; i < rows->columns; i++) {
        const ColumnType type = column_at(grid, i)->type;
        columns[i] = (ListingColumn){
            "", type == TYPE_INTEGER || type == TYPE_NUMBER ? LISTING_RIGHT : LISTING_LEFT};
    }
    g_autoptr(Listing) listing = listing_new(columns);
    for (guint i = 0; i < rows->columns; i++)
        listing_add(listing, column_at(grid, i)->name);
    for (guint i = 0; i < count * rows->columns; i++)
        listing_add(listing, rows->cells->pdata[i] != NULL ? rows->cells->pdata[i] : "NULL");
    listing_print(listing, 0);
}

static void print_csv(Grid *grid G_GNUC_UNUSED, const Rows *rows, guint count)
{
    for (guint row = 0; row < count; row++)
        csv_print((const char *const *)rows->cells->pdata + (gsize)row * rows->columns,
                  rows->columns);
}

static void print_json(Grid *grid, const Rows *rows, guint count)
{
    for (guint row = 0; row < count; row++) {
        json_t *values = json_array();
        for (guint i = 0; i < rows->columns; i++)
            json_array_append_new(values, report_string(rows_text(rows, row, i)));
        (void)fputs(grid->printed + row > 0 ? ",\n    " : "\n    ", stdout);
        json_dumpf(values, stdout, 0);
        json_decref(values);
    }
}

static void take_page(const Rows *rows, void *data)
{
    Grid *grid = data;
    const guint count =
        grid->limit > 0 ? (guint)MIN(rows->count, grid->limit - grid->printed) : rows->count;
    grid->has_more |= count < rows->count;
    if (count > 0 && !output_is_unwanted())
        grid->print(grid, rows, count);
    grid->printed += count;
}

/* The rows go out before the rest of the report, so that they need not be held. */
static bool print_rows(Context *context, Grid *grid, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    FOR_EACH (const Column, column, grid->view->columns)
        g_ptr_array_add(names, (gpointer)column->name);
    if (grid->print == print_csv && names->len > 0)
        csv_print((const char *const *)names->pdata, names->len);
    if (grid->print == print_json)
        (void)fputs("{\n  \"rows\": [", stdout);
    const bool read = show_read(context->warehouse, grid->view, take_page, grid, error);
    if (grid->print != print_json)
        return read;
    (void)fputs("\n  ],", stdout);
    context->report_is_open = true;
    g_ptr_array_add(names, NULL);
    report_words(context->report, "columns", (char *const *)names->pdata);
    report_flag(context->report, "more", grid->has_more);
    report_checks(context->report, grid->view->plan->checks);
    return read;
}

bool grid_show(Context *context, ShowRequest *question, GError **error)
{
    const Arguments *arguments = context->arguments;
    const bool is_csv = arguments_has(arguments, OPTION_CSV);
    if (is_csv && context->report != NULL)
        return error_set(error, ERROR_USAGE, _("Give %s or %s, not both."), "--csv", "--json");
    int limit = is_csv || context->report != NULL ? 0 : TEXT_LIMIT;
    g_autoptr(Request) defaults = intent_read_defaults(arguments, error);
    if (defaults == NULL || !arguments_number(arguments, OPTION_LIMIT, 0, &limit, error) ||
        !context_connect(context, error))
        return false;
    question->accept = defaults->accept;
    /* One row beyond the limit tells whether there are more. */
    question->limit = limit > 0 ? limit + (gint64)1 : 0;
    g_autoptr(View) view =
        show_prepare(context->warehouse, arguments->operands[0], question, error);
    if (view == NULL)
        return false;
    Grid grid = {view,
                 is_csv                    ? print_csv
                 : context->report != NULL ? print_json
                                           : print_text,
                 limit, 0, false};
    if (plan_is_blocked(view->plan) && context->report != NULL)
        report_checks(context->report, view->plan->checks);
    if (!plan_is_blocked(view->plan) && !print_rows(context, &grid, error))
        return false;
    if (context->report == NULL) {
        output_checks(view->plan->checks, output_note, "");
        if (grid.has_more)
            output_note("%s", _("There are more: raise --limit, or give 0 for all."));
        else if (grid.printed == 0 && !plan_is_blocked(view->plan))
            output_note("%s", _("There are no rows."));
    }
    return verdict_refusal(view->plan, error);
}
