#include "cli/listing.h"

#include <stdio.h>

#include "base/i18n.h"
#include "base/text.h"

/* One very long cell pushes its own row aside, not every row. */
enum { GAP = 2, WIDEST_PADDED = 64 };

struct Listing {
    const ListingColumn *columns;
    guint count;
    GPtrArray *cells; /* printable; the headings come first */
};

Listing *listing_new(const ListingColumn *columns)
{
    Listing *listing = g_new0(Listing, 1);
    listing->columns = columns;
    listing->cells = text_list_new();
    for (; columns->heading != NULL; columns++, listing->count++)
        listing_add(listing, *columns->heading != '\0' ? gettext(columns->heading) : NULL);
    return listing;
}

void listing_free(Listing *listing)
{
    g_ptr_array_unref(listing->cells);
    g_free(listing);
}

void listing_add(Listing *listing, const char *text)
{
    g_ptr_array_add(listing->cells, text_printable(text != NULL ? text : ""));
}

void listing_take(Listing *listing, char *text)
{
    listing_add(listing, text);
    g_free(text);
}

void listing_add_count(Listing *listing, gint64 count)
{
    listing_take(listing, count >= 0 ? text_count_shown(count) : NULL);
}

/* 0 when no row has anything there. */
static int column_width(const Listing *listing, guint column)
{
    int width = 0;
    for (guint i = listing->count + column; i < listing->cells->len; i += listing->count)
        width = MAX(width, text_width(listing->cells->pdata[i]));
    const int heading = text_width(listing->cells->pdata[column]);
    return width == 0 ? 0 : MIN(MAX(width, heading), WIDEST_PADDED);
}

static void print_row(const Listing *listing, guint first, const int *widths, int indent)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (guint column = 0; column < listing->count; column++) {
        const char *cell = listing->cells->pdata[first + column];
        const int padding = MAX(0, widths[column] - text_width(cell));
        const int before = listing->columns[column].align == LISTING_RIGHT ? padding : 0;
        if (widths[column] > 0)
            g_string_append_printf(line, "%*s%s%*s", before, "", cell, padding - before + GAP, "");
    }
    if (*g_strchomp(line->str) != '\0')
        printf("%*s%s\n", indent, "", line->str);
}

void listing_print(const Listing *listing, int indent)
{
    g_autofree int *widths = g_new0(int, listing->count);
    for (guint column = 0; column < listing->count; column++)
        widths[column] = column_width(listing, column);
    for (guint first = 0; first < listing->cells->len; first += listing->count)
        print_row(listing, first, widths, indent);
}
