#include "tui/widgets/list.h"

enum { MARGIN = 2, WIDEST_GAP = 2 };

typedef struct {
    int widths[LIST_MAX_COLUMNS]; /* 0 for a column that is left out */
    int gap;
} Fit;

int move_distance(Move move, int height)
{
    const int page = MAX(height - 1, 1);
    const int distances[] = {
        [MOVE_UP] = -1,
        [MOVE_DOWN] = 1,
        [MOVE_PAGE_UP] = -page,
        [MOVE_PAGE_DOWN] = page,
        [MOVE_FIRST] = -G_MAXINT / 2,
        [MOVE_LAST] = G_MAXINT / 2,
    };
    return distances[move];
}

void list_set_count(List *list, int count)
{
    list->count = count;
    list->cursor = MAX(MIN(list->cursor, count - 1), 0);
}

void list_move(List *list, Move move)
{
    list->cursor += move_distance(move, list->height);
    list_set_count(list, list->count);
}

static void follow_cursor(List *list, Rect area)
{
    if (list->width != area.width)
        memset(list->widest, 0, sizeof list->widest);
    list->width = area.width;
    list->height = MAX(area.height - 1, 1);
    list->top = CLAMP(list->top, list->cursor - list->height + 1, list->cursor);
    list->top = MAX(MIN(list->top, list->count - list->height), 0);
}

static int fit_excess(const Fit *fit, int room)
{
    int used = MARGIN - fit->gap;
    for (int i = 0; i < LIST_MAX_COLUMNS; i++)
        used += fit->widths[i] > 0 ? fit->widths[i] + fit->gap : 0;
    return used - room;
}

static bool drop_spare_column(Fit *fit, const ListSource *source, int sparer_than)
{
    int chosen = -1;
    for (int i = 0; i < source->column_count; i++) {
        const int to_beat = chosen < 0 ? sparer_than : source->columns[chosen].spare;
        if (fit->widths[i] > 0 && source->columns[i].spare > to_beat)
            chosen = i;
    }
    if (chosen >= 0)
        fit->widths[chosen] = 0;
    return chosen >= 0;
}

static void widen(Fit *fit, int column, int wanted, int room)
{
    const int unused = -fit_excess(fit, room);
    if (fit->widths[column] > 0 && unused > 0 && wanted > fit->widths[column])
        fit->widths[column] = MIN(wanted, fit->widths[column] + unused);
}

/*
 * Whole headings come before spare columns, but for the last to go: a long translation must not
 * push a count off the screen.
 */
static Fit fit_columns(const List *list, const ListSource *source)
{
    enum { SHORTEST_HEADING = 4 };
    Fit fit = {.gap = 1};
    int headings[LIST_MAX_COLUMNS] = {0};
    int narrowest[LIST_MAX_COLUMNS] = {0};
    for (int i = 0; i < source->column_count; i++) {
        const ListColumn *column = &source->columns[i];
        const int least = MIN(list->widest[i], column->squeeze > 0 ? column->squeeze : G_MAXINT);
        headings[i] = draw_width(column->heading) + column->sorted;
        narrowest[i] = MAX(least, MIN(headings[i], SHORTEST_HEADING));
        fit.widths[i] = least > 0 ? MAX(least, headings[i]) : 0;
    }
    while (fit_excess(&fit, list->width) > 0 && drop_spare_column(&fit, source, 1))
        continue;
    for (int i = 0; i < source->column_count; i++)
        fit.widths[i] = MIN(fit.widths[i], narrowest[i]);
    while (fit_excess(&fit, list->width) > 0 && drop_spare_column(&fit, source, 0))
        continue;
    for (int i = 0; i < source->column_count; i++)
        widen(&fit, i, headings[i], list->width);
    for (int i = 0; i < source->column_count; i++)
        widen(&fit, i, list->widest[i], list->width);
    fit.gap = WIDEST_GAP;
    if (fit_excess(&fit, list->width) > 0)
        fit.gap = 1;
    return fit;
}

static void draw_cell(Pen pen, const ListColumn *column, Style style, const char *text)
{
    const int width = pen.end - pen.x;
    g_autofree char *shortened = column->is_name ? draw_shorten(text, width) : NULL;
    if (column->right)
        pen.x += MAX(width - draw_width(text), 0);
    pen_put(&pen, style, shortened != NULL ? shortened : text);
}

/* Curses has no strike-through, so the line runs between the cells. */
static void cross_out(Pen pen)
{
    while (pen.x < pen.end)
        pen_put(&pen, STYLE_DIM, draw_glyph("─", "-"));
}

static void draw_cells(Pen pen, const ListSource *source, const Fit *fit, const ListRow *row)
{
    pen.x += MARGIN;
    if (row->crossed_out)
        cross_out(pen);
    for (int i = 0; i < source->column_count; i++) {
        if (fit->widths[i] == 0)
            continue;
        const Pen cell = {pen.y, pen.x, MIN(pen.x + fit->widths[i], pen.end)};
        if (row->cells[i] != NULL && cell.x < cell.end)
            draw_cell(cell, &source->columns[i], row->crossed_out ? STYLE_DIM : row->styles[i],
                      row->cells[i]);
        pen.x += fit->widths[i] + fit->gap;
    }
}

static void clear_row(ListRow *row)
{
    for (int i = 0; i < LIST_MAX_COLUMNS; i++)
        g_free(row->cells[i]);
}

static void draw_headings(Rect area, const ListSource *source, const Fit *fit)
{
    ListRow row = {0};
    for (int i = 0; i < source->column_count; i++) {
        const ListColumn *column = &source->columns[i];
        row.cells[i] =
            g_strconcat(column->heading, column->sorted ? draw_glyph("▾", "v") : "", NULL);
        row.styles[i] = STYLE_STRONG;
    }
    draw_cells(pen_at(area, 0), source, fit, &row);
    clear_row(&row);
}

static void draw_margin(Pen pen, const ListRow *row, bool selected)
{
    pen_put(&pen, STYLE_FOCUS, selected ? ">" : " ");
    if (row->mark != NULL)
        pen_put(&pen, row->mark_style, row->mark);
}

static void measure_row(List *list, const ListRow *row)
{
    for (int i = 0; i < LIST_MAX_COLUMNS; i++) {
        const int width = row->cells[i] != NULL ? draw_width(row->cells[i]) : 0;
        list->widest[i] = MAX(list->widest[i], width);
    }
}

void list_draw(List *list, Rect area, const ListSource *source, bool focused)
{
    follow_cursor(list, area);
    const int shown = MIN(list->height, list->count - list->top);
    g_autofree ListRow *rows = g_new0(ListRow, (gsize)list->height);
    for (int i = 0; i < shown; i++) {
        source->fill(source->data, list->top + i, &rows[i]);
        measure_row(list, &rows[i]);
    }
    const Fit fit = fit_columns(list, source);
    draw_headings(area, source, &fit);
    for (int i = 0; i < shown; i++) {
        const bool selected = list->top + i == list->cursor;
        draw_margin(pen_at(area, i + 1), &rows[i], selected);
        draw_cells(pen_at(area, i + 1), source, &fit, &rows[i]);
        if (selected && focused)
            draw_restyle((Rect){area.y + i + 1, area.x, 1, area.width}, STYLE_SELECTED);
        clear_row(&rows[i]);
    }
}
