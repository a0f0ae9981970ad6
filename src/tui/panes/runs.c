/* The warehouse's runs, in place of its tables. */
#include "actions/survey.h"
#include "base/i18n.h"
#include "base/text.h"
#include "tui/panes/panes.h"
#include "tui/reading.h"
#include "tui/words.h"

enum {
    COLUMN_RUN,
    COLUMN_STATUS,
    COLUMN_STARTED,
    COLUMN_TOOK,
    COLUMN_TABLES,
    COLUMN_NEW,
    COLUMN_CLOSED
};

/* Listing the runs scans every table, which must not go on all the while that a run is loading. */
enum { REST_PER_READ = 20 };

static char *title(const Console *console)
{
    const RunList *list = console_runs(console);
    g_autofree char *count = list != NULL ? g_strdup_printf(" %u", list->runs->len) : NULL;
    return g_strdup_printf("%s%s  (v %s)", _("Runs"), count != NULL ? count : "", _("Tables"));
}

static void fill_row(const void *data, int index, ListRow *row)
{
    const RunReport *report = ((const GPtrArray *)data)->pdata[index];
    const Run *run = report->run;
    const gint64 took = run_duration_ms(run);
    row->cells[COLUMN_RUN] = g_strdup(run->id);
    row->cells[COLUMN_STATUS] =
        g_strdup(run->undone ? run_report_status(report) : words_status(run->status));
    row->styles[COLUMN_STATUS] = run->undone ? STYLE_DIM : words_status_style(run->status);
    row->cells[COLUMN_STARTED] = run_report_time(report, false);
    row->cells[COLUMN_TOOK] = took >= 0 ? text_duration(took) : NULL;
    row->cells[COLUMN_TABLES] = text_count_shown(report->tables->len);
    row->cells[COLUMN_NEW] = text_count_shown(report->inserted);
    row->cells[COLUMN_CLOSED] = text_count_shown(report->closed);
    row->crossed_out = run->undone;
    row->mark = run->undone ? "x" : NULL;
}

static void draw(Console *console, Rect area, bool focused)
{
    const Answer *answer = &console->answers[PANE_RUNS];
    const RunList *list = console_runs(console);
    list_set_count(&console->run_list, list != NULL ? (int)list->runs->len : 0);
    if (answer->error != NULL) {
        pane_draw_note(area, STYLE_BAD, answer->error->message);
    } else if (list == NULL || list->runs->len == 0) {
        pane_draw_note(area, STYLE_DIM, list == NULL ? _("Reading...") : runs_none(list));
    } else {
        const ListColumn columns[] = {
            [COLUMN_RUN] = {_("Run"), .squeeze = 14, .is_name = true},
            [COLUMN_STATUS] = {.heading = _("Status")},
            [COLUMN_STARTED] = {.heading = _("Started")},
            [COLUMN_TOOK] = {_("Took"), .spare = 3, .right = true},
            [COLUMN_TABLES] = {_("Tables"), .spare = 2, .right = true},
            [COLUMN_NEW] = {_("New"), .right = true},
            [COLUMN_CLOSED] = {_("Closed"), .spare = 1, .right = true},
        };
        const ListSource source = {columns, G_N_ELEMENTS(columns), fill_row, list->runs};
        list_draw(&console->run_list, area, &source, focused);
    }
}

static void move(Console *console, Move direction)
{
    list_move(&console->run_list, direction);
    page_reset(&console->pages[PANE_RUN]);
}

static bool run_matches(const void *item, const char *text)
{
    const RunReport *report = item;
    g_autofree char *started = run_report_time(report, false);
    const char *const fields[] = {report->run->id, started, run_report_status(report)};
    return pane_fields_match(fields, G_N_ELEMENTS(fields), text);
}

static bool find(Console *console, const char *text, int step)
{
    const RunList *list = console_runs(console);
    return list != NULL && pane_find_item(&console->run_list, list->runs, text, step, run_matches);
}

static void open_run(Console *console)
{
    console_focus(console, PANE_RUN);
}

static GPtrArray *read_runs(Warehouse *warehouse, const Table *table G_GNUC_UNUSED,
                            const char *id G_GNUC_UNUSED, GError **error)
{
    RunList *list = runs_read(warehouse, error);
    if (list == NULL)
        return NULL;
    GPtrArray *one = g_ptr_array_new_with_free_func((GDestroyNotify)run_list_free);
    g_ptr_array_add(one, list);
    return one;
}

/* Differs when a run or any table's loads may have changed. */
static char *revision_of(const Catalog *catalog)
{
    g_autoptr(GString) all = g_string_new(catalog->revision);
    FOR_EACH (const Table, table, catalog->listed) {
        g_autofree char *revision = survey_revision(catalog, table);
        g_string_append(all, revision);
    }
    FOR_EACH (const Run, run, catalog->runs)
        g_string_append_c(all, (char)('a' + run->status));
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, all->str, (gssize)all->len);
}

static Job *wants(Console *console)
{
    Answer *answer = &console->answers[PANE_RUNS];
    const RunList *list = console_runs(console);
    const bool applied = console->draft != NULL && console->draft->state == DRAFT_APPLIED;
    if (answer->subject != NULL && !answer->stale)
        return NULL;
    if (list != NULL && answer->subject != NULL && !applied &&
        g_get_monotonic_time() < list->read_at + list->read_in * REST_PER_READ)
        return NULL;
    g_autofree char *revision = revision_of(console->browser.catalog);
    answer->stale = !answer_is_about(answer, NULL, revision);
    return reading_answer(answer, read_runs, NULL, revision, _("Reading the runs"));
}

const Pane pane_runs = {
    .title = title, .draw = draw, .move = move, .find = find, .open = open_run, .wants = wants};
