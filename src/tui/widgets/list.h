/* A list with a cursor and columns. Only the rows in view are ever asked for. */
#pragma once

#include "tui/widgets/draw.h"

enum { LIST_MAX_COLUMNS = 12 };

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
    int widest[LIST_MAX_COLUMNS]; /* so far, so that columns stay put while scrolling */
} List;

typedef struct {
    const char *heading;
    int spare;   /* where room is short the highest goes first; 0 always stays */
    int squeeze; /* if not 0, cells may be cut to this width */
    bool right;
    bool is_name; /* cut in the middle, since names tend to start alike */
    bool sorted;
} ListColumn;

typedef struct {
    char *cells[LIST_MAX_COLUMNS]; /* the list frees them; a column of NULLs is left out */
    Style styles[LIST_MAX_COLUMNS];
    const char *mark; /* one cell, or NULL */
    Style mark_style;
    bool crossed_out;
} ListRow;

typedef struct {
    const ListColumn *columns;
    int column_count;
    void (*fill)(const void *data, int index, ListRow *row);
    const void *data;
} ListSource;

/* How far a move goes in a view of this height. */
int move_distance(Move move, int height);

void list_set_count(List *list, int count);
void list_move(List *list, Move move);
void list_draw(List *list, Rect area, const ListSource *source, bool focused);
