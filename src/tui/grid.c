#include "tui/grid.h"

enum { MARGIN = 2, WIDEST_GAP = 2 };

typedef struct {
    int widths[GRID_MAX_COLUMNS]; /* 0 for a column that is left out */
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

void grid_set_count(Grid *grid, int count)
{
    grid->count = count;
    grid->cursor = MAX(MIN(grid->cursor, count - 1), 0);
}

void grid_move(Grid *grid, Move move)
{
    grid->cursor += move_distance(move, grid->height);
    grid_set_count(grid, grid->count);
}

static void follow_cursor(Grid *grid, Rect area)
{
    if (grid->width != area.width)
        memset(grid->widest, 0, sizeof grid->widest);
    grid->width = area.width;
    grid->height = MAX(area.height - 1, 1);
    grid->top = CLAMP(grid->top, grid->cursor - grid->height + 1, grid->cursor);
    grid->top = MAX(MIN(grid->top, grid->count - grid->height), 0);
}

static int fit_excess(const Fit *fit, int room)
{
    int used = MARGIN - fit->gap;
    for (int i = 0; i < GRID_MAX_COLUMNS; i++)
        used += fit->widths[i] > 0 ? fit->widths[i] + fit->gap : 0;
    return used - room;
}

static bool drop_spare_column(Fit *fit, const GridSource *source)
{
    int chosen = -1;
    for (int i = 0; i < source->column_count; i++) {
        const int to_beat = chosen < 0 ? 0 : source->columns[chosen].spare;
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

/* Values come before headings: a long translation must not push a count off the screen. */
static Fit fit_columns(const Grid *grid, const GridSource *source)
{
    enum { SHORTEST_HEADING = 4 };
    Fit fit = {.gap = 1};
    int headings[GRID_MAX_COLUMNS] = {0};
    for (int i = 0; i < source->column_count; i++) {
        const GridColumn *column = &source->columns[i];
        const int least = MIN(grid->widest[i], column->squeeze > 0 ? column->squeeze : G_MAXINT);
        headings[i] = draw_width(column->heading) + column->sorted;
        fit.widths[i] = least > 0 ? MAX(least, MIN(headings[i], SHORTEST_HEADING)) : 0;
    }
    while (fit_excess(&fit, grid->width) > 0 && drop_spare_column(&fit, source))
        continue;
    for (int i = 0; i < source->column_count; i++)
        widen(&fit, i, headings[i], grid->width);
    for (int i = 0; i < source->column_count; i++)
        widen(&fit, i, grid->widest[i], grid->width);
    fit.gap = WIDEST_GAP;
    if (fit_excess(&fit, grid->width) > 0)
        fit.gap = 1;
    return fit;
}

static void draw_cell(Pen pen, const GridColumn *column, Style style, const char *text)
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

static void draw_cells(Pen pen, const GridSource *source, const Fit *fit, const GridRow *row)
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

static void clear_row(GridRow *row)
{
    for (int i = 0; i < GRID_MAX_COLUMNS; i++)
        g_free(row->cells[i]);
}

static void draw_headings(Rect area, const GridSource *source, const Fit *fit)
{
    GridRow row = {0};
    for (int i = 0; i < source->column_count; i++) {
        const GridColumn *column = &source->columns[i];
        row.cells[i] =
            g_strconcat(column->heading, column->sorted ? draw_glyph("▾", "v") : "", NULL);
        row.styles[i] = STYLE_STRONG;
    }
    draw_cells(pen_at(area, 0), source, fit, &row);
    clear_row(&row);
}

static void draw_margin(Pen pen, const GridRow *row, bool selected)
{
    pen_put(&pen, STYLE_FOCUS, selected ? ">" : " ");
    if (row->mark != NULL)
        pen_put(&pen, row->mark_style, row->mark);
}

static void measure_row(Grid *grid, const GridRow *row)
{
    for (int i = 0; i < GRID_MAX_COLUMNS; i++) {
        const int width = row->cells[i] != NULL ? draw_width(row->cells[i]) : 0;
        grid->widest[i] = MAX(grid->widest[i], width);
    }
}

void grid_draw(Grid *grid, Rect area, const GridSource *source, bool focused)
{
    follow_cursor(grid, area);
    const int shown = MIN(grid->height, grid->count - grid->top);
    g_autofree GridRow *rows = g_new0(GridRow, (gsize)grid->height);
    for (int i = 0; i < shown; i++) {
        source->fill(source->data, grid->top + i, &rows[i]);
        measure_row(grid, &rows[i]);
    }
    const Fit fit = fit_columns(grid, source);
    draw_headings(area, source, &fit);
    for (int i = 0; i < shown; i++) {
        const bool selected = grid->top + i == grid->cursor;
        draw_margin(pen_at(area, i + 1), &rows[i], selected);
        draw_cells(pen_at(area, i + 1), source, &fit, &rows[i]);
        if (selected && focused)
            draw_restyle((Rect){area.y + i + 1, area.x, 1, area.width}, STYLE_SELECTED);
        clear_row(&rows[i]);
    }
}
