/* A table's past: as of a load, what one load changed, or one key's history. */
#include "actions/show.h"
#include "base/i18n.h"
#include "base/text.h"
#include "tui/panes/panes.h"
#include "tui/reading.h"

enum { MOST_ROWS = 1000, WIDEST_CELL = 40, GAP = 2 };

/* The first rows, or the first that match. A search reads them all. */
typedef struct {
    View *view;
    const char *wanted; /* while it is read; "" for any row */
    GPtrArray *cells;
    gint64 found;
    bool is_search;
} Sheet;

static void sheet_free(gpointer data)
{
    Sheet *sheet = data;
    view_free(sheet->view);
    g_ptr_array_unref(sheet->cells);
    g_free(sheet);
}

static void take_page(const Rows *rows, void *data)
{
    Sheet *sheet = data;
    for (guint row = 0; row < rows->count; row++) {
        const char *const *cells =
            (const char *const *)rows->cells->pdata + (gsize)row * rows->columns;
        if ((sheet->is_search && !pane_fields_match(cells, rows->columns, sheet->wanted)) ||
            sheet->found++ >= MOST_ROWS)
            continue;
        for (guint i = 0; i < rows->columns; i++)
            g_ptr_array_add(sheet->cells,
                            cells[i] != NULL ? draw_shorten(cells[i], WIDEST_CELL) : NULL);
    }
}

/* The id has three lines: a PastKind, its load or its key, and the search. */
static GPtrArray *read_sheet(Warehouse *warehouse, const Table *table, const char *id,
                             GError **error)
{
    g_auto(GStrv) lines = g_strsplit(id, "\n", 3);
    g_auto(GStrv) key = NULL;
    const PastKind kind = (PastKind)*lines[0];
    if (kind == PAST_KEY && !g_shell_parse_argv(lines[1], NULL, &key, NULL))
        key = g_strsplit(lines[1], "\n", -1);
    const ShowRequest request = {kind == PAST_AT ? lines[1] : NULL,
                                 kind == PAST_LOAD ? lines[1] : NULL, (const char *const *)key,
                                 .limit = *lines[2] != '\0' ? 0 : MOST_ROWS + 1};
    g_autoptr(GPtrArray) one = g_ptr_array_new_with_free_func(sheet_free);
    Sheet *sheet = g_new0(Sheet, 1);
    *sheet = (Sheet){show_prepare(warehouse, table->sql, &request, error), lines[2],
                     text_list_new(), .is_search = *lines[2] != '\0'};
    g_ptr_array_add(one, sheet);
    const bool read = sheet->view != NULL && plan_refuse_blocked(sheet->view->plan, error) &&
                      show_read(warehouse, sheet->view, take_page, sheet, error);
    return read ? g_steal_pointer(&one) : NULL;
}

static const Sheet *sheet_of(const Console *console)
{
    const GPtrArray *one = console->answers[PANE_PAST].items;
    return one != NULL ? one->pdata[0] : NULL;
}

static char *title(const Console *console)
{
    const Sheet *sheet = sheet_of(console);
    if (sheet == NULL)
        return g_strdup(_("Rows"));
    g_autofree char *rows = text_rows(MIN(sheet->found, sheet->is_search ? G_MAXINT64 : MOST_ROWS));
    return g_strdup_printf(sheet->is_search           ? _("%s: %s found")
                           : sheet->found > MOST_ROWS ? _("%s: the first %s; / searches them all")
                                                      : "%s: %s",
                           sheet->view->title, rows);
}

static Style style_of(const Sheet *sheet, guint cell)
{
    const GPtrArray *columns = sheet->view->columns;
    const char *text = sheet->cells->pdata[cell];
    if (text == NULL)
        return STYLE_DIM;
    if (cell % columns->len > 1 ||
        *((const Column *)columns->pdata[cell % columns->len])->declared != '\0' ||
        !g_str_equal(((const Column *)columns->pdata[cell % columns->len])->name, "change"))
        return STYLE_PLAIN;
    return g_str_equal(text, "inserted")  ? STYLE_GOOD
           : g_str_equal(text, "deleted") ? STYLE_BAD
                                          : STYLE_WARNING;
}

static void write_sheet(Page *page, const Sheet *sheet)
{
    const GPtrArray *columns = sheet->view->columns;
    g_autofree int *starts = g_new0(int, columns->len + 1);
    page->heading = true;
    page_line(page, STYLE_STRONG, "");
    FOR_EACH (const Column, column, columns) {
        int width = MAX(draw_width(column->name), (int)strlen("NULL"));
        for (guint i = column_at; i < sheet->cells->len; i += columns->len)
            width =
                MAX(width, sheet->cells->pdata[i] != NULL ? draw_width(sheet->cells->pdata[i]) : 0);
        starts[column_at + 1] = starts[column_at] + width + GAP;
        page_pad(page, starts[column_at]);
        page_put(page, STYLE_STRONG, column->name);
    }
    FOR_EACH (const char, cell, sheet->cells) {
        if (cell_at % columns->len == 0)
            page_line(page, STYLE_PLAIN, "");
        page_pad(page, starts[cell_at % columns->len]);
        page_put(page, style_of(sheet, cell_at), cell != NULL ? cell : "NULL");
    }
    if (sheet->is_search && sheet->found > MOST_ROWS)
        page_paragraph(page, STYLE_DIM, _("More rows match. Search for something longer."));
}

static void fill(const Console *console, Page *page)
{
    const GError *error = console->answers[PANE_PAST].error;
    if (sheet_of(console) != NULL)
        write_sheet(page, sheet_of(console));
    else
        page_paragraph(page, error != NULL ? STYLE_BAD : STYLE_DIM,
                       error != NULL ? error->message : _("Reading..."));
}

/* What is not among the rows in view may still be among the rest. */
static bool find(Console *console, const char *text, int step)
{
    return page_find(&console->pages[PANE_PAST], text, step) || step == 0;
}

/* The past does not change, so no refresh has it read again. */
static Job *wants(Console *console)
{
    Answer *answer = &console->answers[PANE_PAST];
    const Entry *entry = browser_entry(&console->browser);
    if (entry == NULL || console->prompt != NULL)
        return NULL;
    answer->stale = false;
    g_autofree char *id = g_strconcat(console->past, "\n", console->search, NULL);
    return reading_answer(answer, read_sheet, entry->table, id,
                          console->search != NULL ? _("Searching every row")
                                                  : _("Reading the rows"));
}

const Pane pane_past = {.title = title, .fill = fill, .find = find, .wants = wants};
