/* The history: the journal's actions. */
#include "actions/history.h"
#include "base/i18n.h"
#include "tui/panes/panes.h"
#include "tui/reading.h"
#include "tui/words.h"

enum { COLUMN_STARTED, COLUMN_KIND, COLUMN_TABLES, COLUMN_STATUS, COLUMN_USER, COLUMN_REASON };

static void fill_row(const void *data, int index, ListRow *row)
{
    const GPtrArray *actions = data;
    const Action *action = actions->pdata[index];
    row->cells[COLUMN_STARTED] = g_strdup(action->started);
    row->cells[COLUMN_KIND] = g_strdup(action->kind);
    row->cells[COLUMN_TABLES] = action->tables != NULL ? g_strjoinv(", ", action->tables) : NULL;
    row->cells[COLUMN_STATUS] = g_strdup(_(action->status));
    row->styles[COLUMN_STATUS] = words_outcome_style(action->status);
    row->cells[COLUMN_USER] = g_strdup(action->user);
    row->cells[COLUMN_REASON] = g_strdup(action->reason);
}

static void draw(Console *console, Rect area, bool focused)
{
    const Answer *answer = &console->answers[PANE_ACTIONS];
    list_set_count(&console->action_list, answer->items != NULL ? (int)answer->items->len : 0);
    if (answer->error != NULL) {
        pane_draw_note(area, STYLE_BAD, answer->error->message);
    } else if (answer->items == NULL) {
        pane_draw_note(area, STYLE_DIM, _("Reading..."));
    } else if (answer->items->len == 0) {
        pane_draw_note(area, STYLE_DIM, _("No action has been applied to this warehouse."));
    } else {
        const ListColumn columns[] = {
            [COLUMN_STARTED] = {.heading = _("Started (UTC)")},
            [COLUMN_KIND] = {.heading = _("Action")},
            [COLUMN_TABLES] = {_("Tables"), .squeeze = 20},
            [COLUMN_STATUS] = {.heading = _("Status")},
            [COLUMN_USER] = {_("User"), .spare = 1, .squeeze = 12},
            [COLUMN_REASON] = {_("Reason"), .spare = 2, .squeeze = 12},
        };
        const ListSource source = {columns, G_N_ELEMENTS(columns), fill_row, answer->items};
        list_draw(&console->action_list, area, &source, focused);
    }
}

static void move(Console *console, Move direction)
{
    list_move(&console->action_list, direction);
    page_reset(&console->pages[PANE_RECORD]);
}

static bool action_matches(const void *item, const char *text)
{
    const Action *action = item;
    g_autofree char *tables = action->tables != NULL ? g_strjoinv(" ", action->tables) : NULL;
    const char *const fields[] = {action->id,   action->started, action->kind,     tables,
                                  action->user, action->reason,  _(action->status)};
    return pane_fields_match(fields, G_N_ELEMENTS(fields), text);
}

static bool find(Console *console, const char *text, int step)
{
    const GPtrArray *actions = console->answers[PANE_ACTIONS].items;
    return actions != NULL &&
           pane_find_item(&console->action_list, actions, text, step, action_matches);
}

static void open_record(Console *console)
{
    console_focus(console, PANE_RECORD);
}

static GPtrArray *read_actions(Warehouse *warehouse, const Table *table G_GNUC_UNUSED,
                               const char *id G_GNUC_UNUSED, GError **error)
{
    return history_read(warehouse, error);
}

static Job *wants(Console *console)
{
    return reading_answer(&console->answers[PANE_ACTIONS], read_actions, NULL, NULL,
                          _("Reading the journal"));
}

const Pane pane_actions = {.name = N_("History: actions"),
                           .draw = draw,
                           .move = move,
                           .find = find,
                           .open = open_record,
                           .wants = wants};
