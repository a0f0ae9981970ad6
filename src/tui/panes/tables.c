/* The overview: each table, with its state and its last load. */
#include "base/i18n.h"
#include "base/text.h"
#include "tui/panes/panes.h"
#include "tui/reading.h"
#include "tui/widgets/chart.h"
#include "tui/words.h"

/* The columns before it are those of the first Orders. */
enum { COLUMN_RECENT = ORDER_WAY_BACK, COLUMN_WAY_BACK };
enum { WIDTH_FOR_ALL_LOADS = 96, NAME_WIDTH = 19 };

typedef struct {
    const Browser *browser;
    int recent; /* loads in a sparkline */
    gint64 now;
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
    if (browser->filter == NULL && browser->marks == 0 && console_shows_overview(console))
        g_string_append_printf(text, "  (v %s)", _("Runs"));
    return g_string_free(text, FALSE);
}

static char *count_cell(gint64 count)
{
    return count >= 0 ? text_count_shown(count) : NULL;
}

static void fill_state(const Entry *entry, ListRow *row)
{
    const FindingKind kind = entry_finding(entry);
    const char *state = entry->health != NULL ? health_state(entry->health) : finding_name(kind);
    const bool is_ok = g_str_equal(state, finding_name(FINDING_NONE));
    if (is_ok && entry->health == NULL) {
        row->cells[ORDER_STATE] = g_strdup("?");
        row->styles[ORDER_STATE] = STYLE_DIM;
        return;
    }
    row->cells[ORDER_STATE] = words_finding(kind, state);
    row->styles[ORDER_STATE] = is_ok ? STYLE_GOOD : words_finding_style(kind);
}

static void fill_last_load(const Listing *listing, const Health *health, ListRow *row)
{
    const bool is_odd = findings_have(health->findings, FINDING_VOLUME) ||
                        findings_have(health->findings, FINDING_EMPTY);
    row->cells[ORDER_LAST_LOAD] = health_last_load(health, listing->now - health->last_at);
    row->cells[ORDER_NEW] = count_cell(health->added);
    row->cells[ORDER_CLOSED] = count_cell(health->closed);
    row->styles[ORDER_NEW] = row->styles[ORDER_CLOSED] = is_odd ? STYLE_WARNING : STYLE_PLAIN;
    const int shown = MIN(health->recent_count, listing->recent);
    row->cells[COLUMN_RECENT] =
        chart_sparkline(health->recent + health->recent_count - shown, shown, listing->recent);
    row->styles[COLUMN_RECENT] = STYLE_ACCENT;
}

static void fill_row(const void *data, int index, ListRow *row)
{
    const Listing *listing = data;
    const Entry *entry = listing->browser->shown->pdata[index];
    row->mark = entry->marked ? "*" : NULL;
    row->mark_style = STYLE_WARNING;
    row->cells[ORDER_NAME] = g_strdup(entry->table->label);
    row->styles[ORDER_NAME] = entry->marked ? STYLE_WARNING : STYLE_PLAIN;
    fill_state(entry, row);
    row->cells[ORDER_ROWS] = count_cell(entry_rows(entry));
    if (entry->health != NULL) {
        fill_last_load(listing, entry->health, row);
    } else if (row->cells[ORDER_ROWS] != NULL) {
        text_take(&row->cells[ORDER_ROWS], g_strconcat("~", row->cells[ORDER_ROWS], NULL));
        row->styles[ORDER_ROWS] = STYLE_DIM;
    }
    if (entry->way_back != NULL && (entry->health != NULL || !entry->verdict.good)) {
        row->cells[COLUMN_WAY_BACK] = g_strdup(gettext(entry->way_back));
        row->styles[COLUMN_WAY_BACK] = entry->verdict.good ? STYLE_DIM : STYLE_WARNING;
    }
}

static const char *why_empty(const Browser *browser)
{
    if (browser->filter != NULL)
        return _("No table matches the filter. Esc clears it.");
    return _(
        "No history table was recognised here. Press I for a config that describes the tables.");
}

static void draw(Console *console, Rect area, bool focused)
{
    Browser *browser = &console->browser;
    if (browser->shown->len == 0) {
        pane_draw_note(area, STYLE_DIM, why_empty(browser));
        return;
    }
    const Listing listing = {browser,
                             area.width >= WIDTH_FOR_ALL_LOADS ? HEALTH_RECENT : HEALTH_RECENT / 2,
                             moment_now().seconds};
    ListColumn columns[] = {
        [ORDER_NAME] = {_("Table"), .squeeze = NAME_WIDTH, .is_name = true},
        [ORDER_STATE] = {_("State")},
        [ORDER_LAST_LOAD] = {_("Last load"), .spare = 2, .squeeze = 12},
        [ORDER_NEW] = {_("New"), .spare = 3, .right = true},
        [ORDER_CLOSED] = {_("Closed"), .spare = 7, .right = true},
        [ORDER_ROWS] = {_("Rows"), .spare = 4, .right = true},
        [COLUMN_RECENT] = {listing.recent == HEALTH_RECENT ? _("Last 14 loads") : _("Last 7"),
                           .spare = 6},
        [COLUMN_WAY_BACK] = {_("Way back"), .spare = 5, .squeeze = 10},
    };
    ListColumn *sorted =
        &columns[browser->order == ORDER_WAY_BACK ? COLUMN_WAY_BACK : (int)browser->order];
    sorted->sorted = true;
    sorted->spare = 0;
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
    .title = title, .draw = draw, .move = move, .open = open_loads, .wants = reading_next_table};
