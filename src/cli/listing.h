/* Aligned columns on stdout. */
#pragma once

#include <glib.h>

typedef enum { LISTING_LEFT, LISTING_RIGHT } ListingAlign;

/* A table of these ends with a NULL heading. */
typedef struct {
    const char *heading; /* gettext() knows it; "" for none */
    ListingAlign align;
} ListingColumn;

typedef struct Listing Listing;

Listing *listing_new(const ListingColumn *columns);
void listing_free(Listing *listing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Listing, listing_free)

/* These add the next cell, row after row. NULL and a negative count leave it empty. */
void listing_add(Listing *listing, const char *text);
void listing_take(Listing *listing, char *text);
void listing_add_count(Listing *listing, gint64 count);

/* Leaves out a column that is empty throughout, and the headings when all are empty. */
void listing_print(const Listing *listing, int indent);
