/* The answer of `status`, and the four ways to print it. Whatever it quotes stays text in each. */
#pragma once

#include <jansson.h>

#include "monitor/health.h"

/* The exit statuses of a monitoring plugin. */
enum { PLUGIN_OK, PLUGIN_WARNING, PLUGIN_CRITICAL, PLUGIN_UNKNOWN };

typedef struct {
    GPtrArray *lines;
    GPtrArray *warehouses; /* their names */
    bool several;          /* a table's name needs its warehouse's beside it */
    bool named;            /* the user chose the tables */
} Board;

Board *board_new(void);
void board_free(Board *board);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Board, board_free)

/* The tables that are added from now on are this one's. */
void board_add_warehouse(Board *board, const char *name);

/* Takes the health. `table` is NULL for the warehouse itself. `way_back` lasts, or is NULL. */
void board_add(Board *board, const char *table, const char *way_back, Health *health);

/* Puts the worst first, and returns its kind. */
FindingKind board_sort(Board *board);

void board_print_text(const Board *board);
void board_report(const Board *board, json_t *report);
void board_print_prometheus(const Board *board);

/* Returns the plugin's exit status. */
int board_print_nagios(const Board *board);
void board_print_unknown(const GError *error);
