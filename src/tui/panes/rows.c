/*
 * What the plan does to the current rows, read a page ahead of the view. A search reads on through
 * all of them, and lists those that match.
 */
#include "base/i18n.h"
#include "base/text.h"
#include "tui/panes/panes.h"

enum { ROWS_PER_READ = 100, ROWS_PER_SEARCH = 20000, NAME_START = 4 };

typedef struct {
    Job job;
    const Target *target;
    DiffCursor cursor;
    char *wanted; /* or NULL */
    DiffPage *page;
} Fetch;

static int now_start(const Page *page)
{
    return MIN(page->width / 4 + NAME_START, 32);
}

static int after_start(const Page *page)
{
    return (now_start(page) + page->width) / 2 + 1;
}

static void write_value(Page *page, int start, int end, Style style, const char *value)
{
    g_autofree char *shown = draw_shorten(value != NULL ? value : "NULL", end - start);
    page_pad(page, start);
    page_put(page, value != NULL ? style : STYLE_DIM, shown);
}

static void write_column(Page *page, const Column *column, const DiffRow *row, guint index)
{
    const bool changes = row->kind == DIFF_CHANGES && diff_column_changes(row, index);
    page_line(page, STYLE_WARNING, changes ? "  *" : "");
    write_value(page, NAME_START, now_start(page) - 1, changes ? STYLE_STRONG : STYLE_DIM,
                column->name);
    if (row->now != NULL)
        write_value(page, now_start(page), after_start(page) - 2, changes ? STYLE_BAD : STYLE_PLAIN,
                    row->now->pdata[index]);
    if (row->after != NULL)
        write_value(page, after_start(page), page->width, changes ? STYLE_GOOD : STYLE_PLAIN,
                    row->after->pdata[index]);
}

/* These differ between any two versions, and would bury the columns that a DBA looks for. */
static bool is_bookkeeping(const Layout *layout, const Column *column)
{
    return layout->valid_from != NULL &&
           (column->identity || column == layout->valid_from || column == layout->loaded_at ||
            column == layout->key_hash ||
            (column->type == TYPE_BINARY && text_matches("*hash", column->name)));
}

/* A version that the plan reopens is read while it is still closed, so these would mislead. */
static bool is_shown(const Draft *draft, const Preview *preview, guint index)
{
    const Layout *layout = preview->target->table->layout;
    const Column *column = preview->page->columns->pdata[index];
    return preview->page->is_whole || (column != layout->valid_to && column != layout->current &&
                                       (draft->all_columns || !is_bookkeeping(layout, column)));
}

/* The values that do not change, on the row's heading. */
static void write_in_brief(Page *page, const Draft *draft, const Preview *preview,
                           const DiffRow *row)
{
    const GPtrArray *values = row->now != NULL ? row->now : row->after;
    const char *separator = "  ";
    for (guint i = 0; i < values->len; i++) {
        if (!is_shown(draft, preview, i) || diff_column_changes(row, i))
            continue;
        page_printf(page, STYLE_PLAIN, "%s%s", separator,
                    values->pdata[i] != NULL ? (const char *)values->pdata[i] : "NULL");
        separator = ", ";
    }
}

/* A hash tells nobody which row this is. */
static bool has_readable_key(const Layout *layout)
{
    return layout->key->len == 0 || ((const Column *)layout->key->pdata[0])->type != TYPE_BINARY;
}

static void write_row(Page *page, const Draft *draft, const Preview *preview, const DiffRow *row)
{
    static const Style styles[] = {
        [DIFF_VANISHES] = STYLE_BAD, [DIFF_RETURNS] = STYLE_GOOD, [DIFF_CHANGES] = STYLE_WARNING};
    const Table *table = preview->target->table;
    page_line(page, styles[row->kind], _(diff_kind_name(row->kind)));
    if (draft->plan->targets->len > 1)
        page_printf(page, STYLE_ACCENT, " %s", table->label);
    if (row->key != NULL && has_readable_key(table->layout))
        page_printf(page, STYLE_STRONG, " %s", row->key);
    if (!draft->all_columns)
        write_in_brief(page, draft, preview, row);
    const GPtrArray *columns = preview->page->columns;
    for (guint i = 0; i < columns->len; i++) {
        if (is_shown(draft, preview, i) && (draft->all_columns || diff_column_changes(row, i)))
            write_column(page, columns->pdata[i], row, i);
    }
}

static void write_heading(Page *page)
{
    page->heading = true;
    page_line(page, STYLE_STRONG, "");
    write_value(page, NAME_START, now_start(page) - 1, STYLE_STRONG, _("Column"));
    write_value(page, now_start(page), after_start(page) - 2, STYLE_STRONG, _("Now"));
    write_value(page, after_start(page), page->width, STYLE_STRONG, _("After the plan"));
}

static bool has_more(const Draft *draft)
{
    return draft->state == DRAFT_READY && draft->preview_error == NULL &&
           draft->preview_target < draft->plan->targets->len;
}

static void write_ending(Page *page, const Draft *draft)
{
    if (draft->preview_error != NULL)
        page_paragraph(page, STYLE_BAD, draft->preview_error->message);
    else if (draft->preview_target < draft->plan->targets->len)
        page_paragraph(page, STYLE_DIM, _("Rows can be read only before the plan is applied."));
    else if (page_length(page) == 1)
        page_paragraph(page, STYLE_DIM,
                       draft->preview_search != NULL ? _("No row matches.")
                                                     : _("No current row changes."));
}

static void fill(const Console *console, Page *page)
{
    const Draft *draft = console->draft;
    if (page_length(page) == 0)
        write_heading(page);
    for (; page->filled < draft->previews->len; page->filled++) {
        const Preview *preview = &g_array_index(draft->previews, Preview, page->filled);
        for (guint i = 0; i < preview->page->rows->len; i++)
            write_row(page, draft, preview, preview->page->rows->pdata[i]);
    }
    if (page->filled == draft->previews->len && !has_more(draft)) {
        write_ending(page, draft);
        page->filled++;
    }
}

static void toggle_columns(Console *console)
{
    console->draft->all_columns = !console->draft->all_columns;
    page_reset(&console->pages[PANE_ROWS]);
}

/* As the pane shows them, so that what was read off the screen is found. */
static bool holds(const GPtrArray *values, const char *text)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (guint i = 0; values != NULL && i < values->len; i++)
        g_string_append_printf(line, "%s%s", i > 0 ? ", " : "",
                               values->pdata[i] != NULL ? (const char *)values->pdata[i] : "NULL");
    return pane_fields_match((const char *[]){line->str}, 1, text);
}

static bool run_fetch(Job *job, Warehouse *warehouse, GError **error)
{
    Fetch *fetch = (Fetch *)job;
    const char *wanted = fetch->wanted;
    fetch->page = diff_read(warehouse, fetch->target, &fetch->cursor,
                            wanted != NULL ? ROWS_PER_SEARCH : ROWS_PER_READ, error);
    GPtrArray *rows = fetch->page != NULL ? fetch->page->rows : NULL;
    for (guint i = rows != NULL && wanted != NULL ? rows->len : 0; i-- > 0;) {
        const DiffRow *row = rows->pdata[i];
        const char *const heading[] = {row->key, _(diff_kind_name(row->kind))};
        if (!holds(row->now, wanted) && !holds(row->after, wanted) &&
            !pane_fields_match(heading, G_N_ELEMENTS(heading), wanted))
            g_ptr_array_remove_index(rows, i);
    }
    return rows != NULL;
}

static void finish_fetch(Job *job, Console *console G_GNUC_UNUSED)
{
    Fetch *fetch = (Fetch *)job;
    Draft *draft = job->draft;
    if (g_strcmp0(fetch->wanted, draft->preview_search) != 0)
        return;
    if (job->error != NULL) {
        draft->preview_error = g_steal_pointer(&job->error);
        error_append(&draft->preview_error, _("Press r to build the plan again."));
        return;
    }
    const Preview preview = {fetch->target, g_steal_pointer(&fetch->page)};
    g_array_append_val(draft->previews, preview);
    draft->preview_target += fetch->cursor.done;
    draft->preview_cursor = fetch->cursor.done ? (DiffCursor){0} : fetch->cursor;
}

static void clear_fetch(Job *job)
{
    g_clear_pointer(&((Fetch *)job)->page, diff_page_free);
    g_free(((Fetch *)job)->wanted);
}

static void follow_search(Console *console)
{
    Draft *draft = console->draft;
    const char *wanted = console->focus == PANE_ROWS ? console->search : NULL;
    if (console->prompt != NULL || draft->state != DRAFT_READY ||
        g_strcmp0(wanted, draft->preview_search) == 0)
        return;
    text_take(&draft->preview_search, g_strdup(wanted));
    g_array_set_size(draft->previews, 0);
    g_clear_error(&draft->preview_error);
    draft->preview_target = 0;
    draft->preview_cursor = (DiffCursor){0};
    page_reset(&console->pages[PANE_ROWS]);
}

/* What is not among the rows in view may still be among the rest. */
static bool find(Console *console, const char *text, int step)
{
    return page_find(&console->pages[PANE_ROWS], text, step) ||
           (step == 0 && console->draft->state == DRAFT_READY);
}

static Job *wants(Console *console)
{
    static const JobType type = {.run = run_fetch, .finish = finish_fetch, .clear = clear_fetch};
    const Page *page = &console->pages[PANE_ROWS];
    Draft *draft = console->draft;
    follow_search(console);
    if (!has_more(draft) || page_length(page) > page->top + 2 * page->height)
        return NULL;
    Fetch *fetch = job_new(&type, sizeof *fetch, URGENCY_SHOWN, g_strdup(_("Reading the rows")));
    fetch->job.draft = draft_ref(draft);
    fetch->target = draft->plan->targets->pdata[draft->preview_target];
    fetch->cursor = draft->preview_cursor;
    fetch->wanted = g_strdup(draft->preview_search);
    return &fetch->job;
}

const Pane pane_rows = {.name = N_("Rows"),
                        .fill = fill,
                        .filling = FILL_BIT_BY_BIT,
                        .find = find,
                        .open = toggle_columns,
                        .wants = wants};
