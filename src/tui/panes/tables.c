/* The list of tables. */
#include "base/i18n.h"
#include "base/text.h"
#include "tui/panes/panes.h"
#include "tui/reading.h"
#include "tui/words.h"

enum { COLUMN_VERDICT = ORDER_COUNT, ROOMY_WIDTH = 60, NAME_WIDTH = 19 };

typedef struct {
    const Browser *browser;
    bool roomy;
    char *today;
} Listing;

static char *title(const Console *console)
{
    const Browser *browser = &console->browser;
    GString *text = g_string_new(_("Tables"));
    if (browser->filter != NULL)
        g_string_append_printf(text, " %u/%u /%s", browser->shown->len,
                               browser->catalog->listed->len, browser->filter);
    else
        g_string_append_printf(text, " %u", browser->shown->len);
    if (browser->marks > 0) {
        g_string_append(text, ", ");
        g_string_append_printf(text, ngettext("%d marked", "%d marked", (gulong)browser->marks),
                               browser->marks);
    }
    return g_string_free(text, FALSE);
}

/* With little room: the time for today, month and day for this year, and else the year. */
static char *last_load_cell(const Listing *listing, const char *time)
{
    enum { YEAR = 4, DATE = 10, MINUTES = 16 };
    if (time == NULL || strlen(time) < DATE || time[YEAR] != '-')
        return g_strdup(time != NULL ? time : "-");
    const bool this_year = strncmp(time, listing->today, YEAR) == 0;
    if (listing->roomy)
        return this_year ? g_strndup(time + YEAR + 1, MINUTES - YEAR - 1) : g_strndup(time, DATE);
    if (strlen(time) >= MINUTES && strncmp(time, listing->today, DATE) == 0)
        return g_strndup(time + DATE + 1, MINUTES - DATE - 1);
    if (this_year)
        return g_strndup(time + YEAR + 1, DATE - YEAR - 1);
    return g_strndup(time, YEAR);
}

static char *rows_cell(const Entry *entry)
{
    if (entry->rows < 0)
        return g_strdup("?");
    g_autofree char *count = text_count_shown(entry->rows);
    return g_strconcat(entry->exact ? "" : "~", count, NULL);
}

static void fill_status(const Listing *listing, const Entry *entry, ListRow *row)
{
    const bool quiet = entry->status == STATUS_SUCCEEDED || entry->status == STATUS_UNKNOWN;
    const char *word = words_status(entry->status);
    row->styles[ORDER_STATUS] = words_status_style(entry->status);
    if (entry->error != NULL && error_code(entry->error) != ERROR_INTERRUPTED) {
        word = _("error");
        row->styles[ORDER_STATUS] = STYLE_BAD;
    } else if (!entry->verdict.good && quiet && !listing->roomy) {
        word = _("blocked");
        row->styles[ORDER_STATUS] = STYLE_WARNING;
    } else if (quiet && entry->timeline != NULL && entry->timeline->last != NULL &&
               entry->timeline->last->unusual) {
        row->cells[ORDER_STATUS] = g_strconcat(word, " !", NULL);
        row->styles[ORDER_STATUS] = STYLE_WARNING;
        return;
    }
    row->cells[ORDER_STATUS] = g_strdup(word);
}

static void fill_row(const void *data, int index, ListRow *row)
{
    const Listing *listing = data;
    const Entry *entry = listing->browser->shown->pdata[index];
    row->mark = entry->marked ? "*" : NULL;
    row->mark_style = STYLE_WARNING;
    row->cells[ORDER_NAME] = g_strdup(entry->table->label);
    row->styles[ORDER_NAME] = entry->marked ? STYLE_WARNING : STYLE_PLAIN;
    row->cells[ORDER_LAST_LOAD] = last_load_cell(listing, entry->last_load);
    fill_status(listing, entry, row);
    row->cells[ORDER_ROWS] = rows_cell(entry);
    row->styles[ORDER_ROWS] = entry->exact ? STYLE_PLAIN : STYLE_DIM;
    if (listing->roomy && (entry->exact || !entry->verdict.good)) {
        row->cells[COLUMN_VERDICT] = g_strdup(entry->verdict.word);
        row->styles[COLUMN_VERDICT] = !entry->verdict.good ? STYLE_WARNING : STYLE_DIM;
    }
}

static const char *why_empty(const Browser *browser)
{
    if (browser->filter != NULL)
        return _("No table matches the filter. Esc clears it.");
    return _("No history table was recognised here. \"loadrewind check\" prints a rule to start "
             "from for each table.");
}

static void draw(Console *console, Rect area, bool focused)
{
    Browser *browser = &console->browser;
    if (browser->shown->len == 0) {
        pane_draw_note(area, STYLE_DIM, why_empty(browser));
        return;
    }
    g_autofree char *today = moment_format(moment_now());
    const Listing listing = {browser, area.width >= ROOMY_WIDTH, today};
    ListColumn columns[] = {
        [ORDER_NAME] = {_("Table"), .squeeze = NAME_WIDTH, .is_name = true},
        [ORDER_LAST_LOAD] = {listing.roomy ? _("Last load") : _("Last"), .spare = 2, .squeeze = 16},
        [ORDER_STATUS] = {_("Status"), .squeeze = 7},
        [ORDER_ROWS] = {_("Rows"), .spare = 1, .right = true},
        [COLUMN_VERDICT] = {_("Rollback"), .squeeze = 8},
    };
    if (browser->order != ORDER_NAME) {
        columns[browser->order].sorted = true;
        columns[browser->order].spare = 0;
    }
    const ListSource source = {columns, G_N_ELEMENTS(columns), fill_row, &listing};
    list_draw(&browser->tables, area, &source, focused);
}

static void open_loads(Console *console)
{
    console_focus(console, PANE_LOADS);
}

static void move(Console *console, Move direction)
{
    if (direction == MOVE_RIGHT)
        open_loads(console);
    else
        browser_move(&console->browser, direction);
}

const Pane pane_tables = {
    .title = title, .draw = draw, .move = move, .open = open_loads, .wants = reading_visible_table};
