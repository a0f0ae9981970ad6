/* A list with a cursor and columns. Only the rows in view are ever asked for. */
#pragma once

#include "tui/draw.h"

enum { GRID_MAX_COLUMNS = 10 };

typedef enum {
    MOVE_UP,
    MOVE_DOWN,
    MOVE_LEFT,
    MOVE_RIGHT,
    MOVE_PAGE_UP,
    MOVE_PAGE_DOWN,
    MOVE_FIRST,
    MOVE_LAST,
} Move;

typedef struct {
    int count;
    int cursor;
    int top;
    int height;                   /* rows in view when it was last drawn */
    int width;                    /* of the pane then */
    int widest[GRID_MAX_COLUMNS]; /* so far, so that columns stay put while scrolling */
} Grid;

typedef struct {
    const char *heading;
    int spare;   /* where room is short the highest goes first; 0 always stays */
    int squeeze; /* if not 0, cells may be cut to this width */
    bool right;
    bool is_name; /* cut in the middle, since names tend to start alike */
    bool sorted;
} GridColumn;

typedef struct {
    char *cells[GRID_MAX_COLUMNS]; /* the grid frees them; a column of NULLs is left out */
    Style styles[GRID_MAX_COLUMNS];
    const char *mark; /* one cell, or NULL */
    Style mark_style;
    bool crossed_out;
} GridRow;

typedef struct {
    const GridColumn *columns;
    int column_count;
    void (*fill)(const void *data, int index, GridRow *row);
    const void *data;
} GridSource;

/* How far a move goes in a view of this height. */
int move_distance(Move move, int height);

void grid_set_count(Grid *grid, int count);
void grid_move(Grid *grid, Move move);
void grid_draw(Grid *grid, Rect area, const GridSource *source, bool focused);
