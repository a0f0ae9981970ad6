#include "shapes/versioned/offset.h"

#include "base/checks.h"
#include "base/i18n.h"
#include "shapes/cut.h"
#include "sql/quote.h"

/* DATETIME's step is 3 ms. */
static const gint64 offsets[] = {
    0, -100, -1000, -1000000, -3000000, -NANOS_PER_SECOND, -60 * NANOS_PER_SECOND, -NANOS_PER_DAY,
};

/* Closed rows for which, at this offset, a load after the first inserted a successor. */
static gint64 explained(const Scan *scan, gint64 offset)
{
    const Tally *tallies = (const Tally *)(gconstpointer)scan->tallies->data;
    const guint count = scan->tallies->len;
    guint next = 0;
    while (next < count && tallies[next].inserted == 0)
        next++;
    next++;
    gint64 total = 0;
    gint64 used = 0;
    for (guint i = 0; i < count; i++) {
        if (!tallies[i].is_end)
            continue;
        const Moment wanted = moment_add(tallies[i].at, -offset);
        for (; next < count &&
               (tallies[next].inserted == 0 || moment_compare(tallies[next].at, wanted) < 0);
             next++)
            used = 0;
        if (next < count && moment_compare(tallies[next].at, wanted) == 0) {
            const gint64 rows = MIN(tallies[i].closed, tallies[next].inserted - used);
            used += rows;
            total += rows;
        }
    }
    return total;
}

/* With a key the versions themselves tell. *shown is left alone when they show nothing. */
static bool read_from_keys(Warehouse *warehouse, const Timeline *timeline, gint64 *shown,
                           bool *told, GError **error)
{
    const Layout *layout = timeline->table->layout;
    g_autofree char *key = sql_columns("t", layout->key);
    g_autofree char *start = sql_column("t", layout->valid_from);
    g_autofree char *end = sql_column("t", layout->valid_to);
    g_autofree char *open = cut_is_open(timeline, "t");
    g_autofree char *source =
        sql_fill(warehouse->dialect, "neighbours", "table", timeline->table->sql, "key", key,
                 "start", start, "end", end, "loaded", start, "open", open, NULL);
    g_autofree char *shown_end =
        sql_by_type(warehouse->dialect, "shown", layout->valid_to, "t.ends");
    g_autofree char *shown_next =
        sql_by_type(warehouse->dialect, "shown", layout->valid_from, "t.next_start");
    g_autofree char *columns = g_strconcat(shown_end, ", ", shown_next, NULL);
    g_autoptr(Rows) rows =
        warehouse_ask(warehouse, error, "first_rows", "columns", columns, "source", source, "where",
                      "t.next_start > t.starts", "limit", "2000", NULL);
    gint64 best = 0;
    for (size_t i = 0; rows != NULL && i < G_N_ELEMENTS(offsets); i++) {
        gint64 votes = 0;
        for (guint row = 0; row < rows->count; row++) {
            Moment ends;
            Moment next;
            votes += moment_parse(rows_text(rows, row, 0), &ends) &&
                     moment_parse(rows_text(rows, row, 1), &next) &&
                     moment_compare(moment_add(next, offsets[i]), ends) == 0;
        }
        if (votes > best || (votes > 0 && votes == best && offsets[i] == layout->end_offset)) {
            best = votes;
            *shown = offsets[i];
        }
    }
    *told = best > 0;
    return rows != NULL;
}

/* With an offset, the newest end would lie before the newest start. */
static bool ends_last(const Scan *scan)
{
    const Tally *newest = &g_array_index(scan->tallies, Tally, scan->tallies->len - 1);
    for (guint i = scan->tallies->len; i-- > 0;) {
        const Tally *tally = &g_array_index(scan->tallies, Tally, i);
        if (tally->is_end)
            return moment_compare(tally->at, newest->at) == 0;
    }
    return false;
}

static void refuse(Timeline *timeline, gint64 shown, bool certain)
{
    g_autofree char *text = rule_offset_text(shown);
    if (certain)
        checks_add(timeline->checks, CHECK_BLOCKER, "ambiguous-boundary",
                   N_("The data in %s shows an offset of %s between an end and the next start, "
                      "which no rule states. Set end_offset = \"%s\" in the table's rule."),
                   timeline->table->label, text, text);
    else
        checks_add(timeline->checks, CHECK_BLOCKER, "ambiguous-boundary",
                   N_("The stamps in %s do not show whether a version ends at the next start or "
                      "at an offset of %s. Set end_offset or key in the table's rule."),
                   timeline->table->label, text);
}

bool offset_check(Warehouse *warehouse, Timeline *timeline, const Scan *scan, GError **error)
{
    const Layout *layout = timeline->table->layout;
    if (layout->loader != NULL && !layout->guessed)
        return true;
    const gint64 stated = explained(scan, layout->end_offset);
    gint64 shown = layout->end_offset;
    gint64 best = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(offsets); i++) {
        const gint64 rows = offsets[i] != layout->end_offset ? explained(scan, offsets[i]) : 0;
        if (rows > best) {
            best = rows;
            shown = offsets[i];
        }
    }
    bool told = false;
    const bool by_keys = layout->key->len > 0 && (best > 0 || layout->loaded_at != NULL);
    if (by_keys && !read_from_keys(warehouse, timeline, &shown, &told, error))
        return false;
    /* Without the keys' word, a stated offset stands unless it explains nothing. */
    const bool doubted = layout->offset_known ? best > 0 && stated == 0 && !by_keys
                                              : best > 0 && (best >= stated || !ends_last(scan));
    if (told ? shown != layout->end_offset : doubted)
        refuse(timeline, shown, told || best > stated);
    return true;
}
