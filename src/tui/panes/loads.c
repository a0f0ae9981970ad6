/* The loads of the selected table. */
#include "base/i18n.h"
#include "base/text.h"
#include "tui/panes/panes.h"
#include "tui/reading.h"
#include "tui/widgets/chart.h"
#include "tui/words.h"

enum {
    COLUMN_TIME,
    COLUMN_STATUS,
    COLUMN_NEW,
    COLUMN_CLOSED,
    COLUMN_CHANGED,
    COLUMN_DELETED,
    COLUMN_LABEL,
    COLUMN_TYPE,
    COLUMN_DURATION,
    COLUMN_RUN,
    COLUMN_CYCLE,
    COLUMN_NOTE,
};
enum { ROOMY_WIDTH = 56, WIDTH_FOR_SECONDS = 80, LEAST_HEIGHT_FOR_CHART = 11 };
enum { TO_THE_MINUTE = 16, TO_THE_SECOND = 19 };

typedef struct {
    const Timeline *timeline;
    const Draft *draft;
    bool roomy;
    bool with_seconds;
} Listing;

static char *title(const Console *console)
{
    const Entry *entry = browser_entry(&console->browser);
    if (entry != NULL && entry->timeline != NULL && entry->timeline->recent != NULL)
        return g_strdup_printf(_("Loads: %s (newest)"), entry->table->label);
    return entry != NULL ? g_strdup_printf(_("Loads: %s"), entry->table->label)
                         : g_strdup(_("Loads"));
}

static bool shares_minute(const GPtrArray *loads, int index, int other)
{
    return other >= 0 && other < (int)loads->len &&
           strncmp(load_name(loads->pdata[index]), load_name(loads->pdata[other]), TO_THE_MINUTE) ==
               0;
}

/* Seconds are left out only where the loads can be told apart without them. */
static char *time_cell(const Listing *listing, int index)
{
    const GPtrArray *loads = listing->timeline->loads;
    const Load *load = loads->pdata[index];
    if (load->time == NULL)
        return g_strdup(load->id);
    /* Beside its label, the month and the day are enough. */
    if (load_is_stampless(load))
        return load->label != NULL
                   ? g_strdup_printf("%s %.*s", load->id,
                                     (int)strlen(listing->with_seconds ? "12-31 23:59" : "12-31"),
                                     load->time + strlen("2026-"))
                   : g_strdup(load->id);
    const bool precise = listing->with_seconds || shares_minute(loads, index, index - 1) ||
                         shares_minute(loads, index, index + 1);
    return g_strndup(load->time, precise ? TO_THE_SECOND : TO_THE_MINUTE);
}

static void fill_mark(const Listing *listing, const Load *load, ListRow *row)
{
    static const struct {
        const char *sign;
        Style style;
    } marks[] = {
        [FATE_NONE] = {NULL, STYLE_PLAIN},
        [FATE_KEPT] = {"=", STYLE_GOOD},
        [FATE_REMOVED] = {"-", STYLE_BAD},
        [FATE_RETURNS] = {"+", STYLE_GOOD},
    };
    const Fate fate = draft_fate(listing->draft, listing->timeline->table, load);
    row->crossed_out = load->undone;
    row->mark = fate == FATE_NONE && load->undone ? "x" : marks[fate].sign;
    row->mark_style = marks[fate].style;
    row->styles[COLUMN_TIME] = marks[fate].style;
}

static void fill_run(const Listing *listing, const Load *load, ListRow *row)
{
    row->cells[COLUMN_RUN] = g_strdup(load->run_id);
    row->cells[COLUMN_CYCLE] = g_strdup(load->cycle);
    if (load->run == NULL || !listing->roomy)
        return;
    const gint64 duration = run_duration_ms(load->run);
    row->cells[COLUMN_TYPE] = g_strdup(load->run->type);
    row->cells[COLUMN_DURATION] = duration >= 0 ? text_duration(duration) : NULL;
    row->cells[COLUMN_NOTE] = load->undone ? NULL : g_strdup(load->run->error);
    row->styles[COLUMN_NOTE] = STYLE_BAD;
}

static void fill_row(const void *data, int index, ListRow *row)
{
    const Listing *listing = data;
    const Load *load = listing->timeline->loads->pdata[index];
    const bool unusual = load->unusual && !load->undone;
    fill_mark(listing, load, row);
    row->cells[COLUMN_TIME] = time_cell(listing, index);
    row->cells[COLUMN_STATUS] = g_strconcat(
        load->undone ? _("removed") : words_status(load->status), unusual ? " !" : "", NULL);
    row->styles[COLUMN_STATUS] =
        unusual && load->status != STATUS_FAILED ? STYLE_WARNING : words_status_style(load->status);
    row->cells[COLUMN_NEW] = load->inserted >= 0 ? text_count_shown(load->inserted) : NULL;
    if (listing->timeline->closes && load->closed >= 0)
        row->cells[COLUMN_CLOSED] = text_count_shown(load->closed);
    if (load->is_difference && load->beyond_stamps) {
        row->cells[COLUMN_CHANGED] = text_count_shown(load->changed);
        row->cells[COLUMN_DELETED] = text_count_shown(load->deleted);
    }
    row->cells[COLUMN_LABEL] = load_is_stampless(load) ? NULL : g_strdup(load->label);
    row->styles[COLUMN_NEW] = row->styles[COLUMN_CLOSED] = row->styles[COLUMN_CHANGED] =
        row->styles[COLUMN_DELETED] = unusual ? STYLE_WARNING : STYLE_PLAIN;
    fill_run(listing, load, row);
    if (load->undone && (load->removed_by != NULL || load->removed_at != NULL))
        row->cells[COLUMN_NOTE] =
            g_strdup_printf("%s %.16s", load->removed_by != NULL ? load->removed_by : "?",
                            load->removed_at != NULL ? load->removed_at : "");
}

static void draw_list(Console *console, const Timeline *timeline, Rect area, bool focused)
{
    const Listing listing = {timeline, console->draft, area.width >= ROOMY_WIDTH,
                             area.width >= WIDTH_FOR_SECONDS};
    const ListColumn columns[] = {
        [COLUMN_TIME] = {timeline->by_checkpoints ? _("Checkpoint")
                         : timeline->timed        ? _("Loaded")
                                                  : _("Batch"),
                         .squeeze = timeline->by_checkpoints ? 10 : TO_THE_SECOND},
        [COLUMN_STATUS] = {_("Status"), .squeeze = 10},
        [COLUMN_NEW] = {_("New"), .right = true},
        [COLUMN_CLOSED] = {_("Closed"), .spare = 1, .right = true},
        [COLUMN_CHANGED] = {_("Changed"), .right = true},
        [COLUMN_DELETED] = {_("Deleted"), .spare = 1, .right = true},
        [COLUMN_LABEL] = {_("Checkpoint"), .spare = 2, .squeeze = 10, .is_name = true},
        [COLUMN_TYPE] = {_("Type"), .spare = 4},
        [COLUMN_DURATION] = {_("Took"), .spare = 5, .right = true},
        [COLUMN_RUN] = {_("Run"), .spare = 2, .squeeze = 12, .is_name = true},
        [COLUMN_CYCLE] = {_("Cycle"), .spare = 3, .squeeze = 8, .is_name = true},
        [COLUMN_NOTE] = {_("Note"), .spare = 6, .squeeze = 10},
    };
    const ListSource source = {columns, G_N_ELEMENTS(columns), fill_row, &listing};
    list_draw(&console->browser.loads, area, &source, focused);
}

static void draw_without_loads(const Entry *entry, Rect area)
{
    if (entry->error != NULL && error_code(entry->error) == ERROR_INTERRUPTED)
        pane_draw_note(area, STYLE_DIM, _("Not read. Press r to try again."));
    else if (entry->error != NULL)
        pane_draw_note(area, STYLE_BAD, entry->error->message);
    else
        pane_draw_note(area, STYLE_DIM,
                       entry->timeline != NULL ? _("This table has no loads.") : _("Reading..."));
}

static void draw(Console *console, Rect area, bool focused)
{
    const Browser *browser = &console->browser;
    const Entry *entry = browser_entry(browser);
    if (entry == NULL)
        return;
    if (browser->loads.count == 0) {
        draw_without_loads(entry, area);
        return;
    }
    if (area.height >= LEAST_HEIGHT_FOR_CHART && browser->loads.count > 1) {
        const int height = CLAMP(area.height / 3, 4, 7);
        area.height -= height;
        const int gap = height > 4;
        const Rect chart = {area.y + area.height + gap, area.x + 2, height - gap, area.width - 3};
        chart_draw(chart, entry->timeline, entry->peak, browser->loads.cursor, console->draft);
    }
    draw_list(console, entry->timeline, area, focused);
}

static void move(Console *console, Move direction)
{
    if (direction == MOVE_LEFT)
        console_focus(console, PANE_TABLES);
    else
        list_move(&console->browser.loads, direction);
}

static bool load_matches(const void *item, const char *text)
{
    const Load *load = item;
    const char *const fields[] = {load->id,
                                  load->label,
                                  load->time,
                                  load_run_name(load),
                                  words_status(load->status),
                                  load->unusual ? "!" : NULL};
    return pane_fields_match(fields, G_N_ELEMENTS(fields), text);
}

static bool find(Console *console, const char *text, int step)
{
    Browser *browser = &console->browser;
    return browser->loads.count > 0 &&
           pane_find_item(&browser->loads, browser_entry(browser)->timeline->loads, text, step,
                          load_matches);
}

static void open_details(Console *console)
{
    page_reset(&console->pages[PANE_DETAILS]);
    console_focus(console, PANE_DETAILS);
}

const Pane pane_loads = {.title = title,
                         .draw = draw,
                         .move = move,
                         .find = find,
                         .open = open_details,
                         .wants = reading_selected_table};
