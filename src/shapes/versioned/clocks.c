#include "shapes/versioned/clocks.h"

#include "base/i18n.h"
#include "base/text.h"
#include "shapes/cut.h"
#include "shapes/recent.h"
#include "shapes/sample.h"
#include "sql/quote.h"

#define MOST_PAIRS "2000"

/* An end may lie a second before the next start, where no rule says so yet. */
static Conversion *conversion_for(const Timeline *timeline)
{
    const Layout *layout = timeline->table->layout;
    return conversion_new(timeline->zones, layout, conversion_habit(layout), NANOS_PER_SECOND);
}

static void settle(Timeline *timeline, Conversion *conversion)
{
    const Phrase *doubt =
        conversion_settle(conversion, NULL, timeline->checks, timeline->table->label);
    if (doubt != NULL)
        timeline_refuse_zone(timeline, doubt);
}

static Tally *tally_at(const Scan *scan, guint index)
{
    return &g_array_index(scan->tallies, Tally, index);
}

/* The time of the load that wrote it, on its own column's clock. */
static Stamp written_at(const Timeline *timeline, const Tally *tally)
{
    Stamp stamp;
    stamp_parse(tally->text, &stamp);
    stamp.at = moment_add(stamp.at, tally->is_end ? -timeline->table->layout->end_offset : 0);
    return stamp;
}

static bool is_on_other_clock(const Timeline *timeline, const Tally *tally)
{
    Stamp stamp;
    return tally->is_end && stamp_parse(tally->text, &stamp) &&
           stamp_is_zoned(&stamp) != timeline->zoned;
}

static int compare_moments(gconstpointer left, gconstpointer right)
{
    return moment_compare(*(const Moment *)left, *(const Moment *)right);
}

static void note_repeated(Timeline *timeline, Moment from, Moment until)
{
    const Inversion stretch = {.end = from, .start = moment_add(until, -1), .repeated = true};
    g_array_append_val(timeline->inversions, stretch);
}

/* In the hour that repeats an end has two readings, of which a start may vouch for one. */
static Moment place_end(const Conversion *conversion, Timeline *timeline, GArray *starts,
                        const Stamp *end, GArray *unsure)
{
    const Moment early = conversion_earliest(conversion, end, timeline->zoned).at;
    const Moment late = conversion_apply(conversion, end, timeline->zoned).at;
    if (moment_compare(early, late) == 0)
        return early;
    const bool is_late = g_array_binary_search(starts, &late, compare_moments, NULL);
    if (is_late != (bool)g_array_binary_search(starts, &early, compare_moments, NULL))
        return is_late ? late : early;
    const Inversion readings = {.end = early, .start = late};
    g_array_append_val(unsure, readings);
    return early;
}

/* Two readings matter only where another load lies between them. */
static void note_unsure_ends(Timeline *timeline, const Scan *scan, const GArray *unsure)
{
    const gint64 offset = timeline->table->layout->end_offset;
    for (guint i = 0; i < unsure->len; i++) {
        const Inversion *readings = &g_array_index(unsure, Inversion, i);
        bool shared = false;
        for (guint j = 0; !shared && j < scan->tallies->len; j++) {
            const Tally *tally = tally_at(scan, j);
            const Moment at = moment_add(tally->at, tally->is_end ? -offset : 0);
            shared =
                moment_compare(readings->end, at) < 0 && moment_compare(at, readings->start) <= 0;
        }
        if (shared)
            note_repeated(timeline, readings->end, readings->start);
    }
}

/*
 * Where the clocks went back, the engine's order of the ends is another than the table's. If it is
 * the ends that have the zone, theirs is the true one, and the stamps mislead.
 */
static void note_disorder(Timeline *timeline, const Scan *scan)
{
    const gint64 offset = timeline->table->layout->end_offset;
    const Tally *highest = NULL;
    for (guint i = 0; i < scan->tallies->len; i++) {
        const Tally *tally = tally_at(scan, i);
        if (!tally->is_end)
            continue;
        if (highest == NULL ||
            moment_compare(written_at(timeline, tally).at, written_at(timeline, highest).at) >= 0) {
            highest = tally;
            continue;
        }
        timeline->unsorted = true;
        if (!timeline->zoned)
            note_repeated(timeline, moment_add(highest->at, -offset),
                          moment_add(tally->at, 1 - offset));
    }
}

void clocks_place_ends(Timeline *timeline, Scan *scan)
{
    const Layout *layout = timeline->table->layout;
    bool mixed = false;
    for (guint i = 0; !mixed && i < scan->tallies->len; i++)
        mixed = is_on_other_clock(timeline, tally_at(scan, i));
    if (!mixed)
        return;
    g_autoptr(Conversion) conversion = conversion_for(timeline);
    g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(Moment));
    for (guint i = 0; i < scan->tallies->len; i++) {
        const Tally *tally = tally_at(scan, i);
        const Stamp stamp = written_at(timeline, tally);
        if (!tally->is_end || is_on_other_clock(timeline, tally))
            conversion_see(conversion, &stamp);
        if (!tally->is_end)
            g_array_append_val(starts, stamp.at);
    }
    settle(timeline, conversion);
    g_autoptr(GArray) unsure = g_array_new(FALSE, FALSE, sizeof(Inversion));
    for (guint i = 0; i < scan->tallies->len; i++) {
        Tally *tally = tally_at(scan, i);
        const Stamp end = written_at(timeline, tally);
        tally->moved = is_on_other_clock(timeline, tally);
        if (tally->moved)
            tally->at = moment_add(place_end(conversion, timeline, starts, &end, unsure),
                                   layout->end_offset);
    }
    g_array_sort(scan->tallies, scan_compare);
    note_unsure_ends(timeline, scan, unsure);
    note_disorder(timeline, scan);
    const bool start_is_alike =
        layout->loaded_at == NULL || (layout->valid_from->type == TYPE_ZONED) == timeline->zoned;
    if (start_is_alike && timeline->validity == NULL && !cut_follows_keys(layout)) {
        timeline->validity = g_steal_pointer(&conversion);
        timeline->with_zone = timeline->zoned ? layout->valid_from : layout->valid_to;
    }
}

/* Some closed versions, and the next of their keys. */
static char *some_keys(const Timeline *timeline)
{
    const Dialect *dialect = timeline->catalog->dialect;
    const Table *table = timeline->table;
    const Recent *recent = timeline->recent;
    g_autofree char *closed = cut_is_closed(timeline, "t");
    g_autofree char *later =
        recent != NULL ? sql_compare(dialect, "t", table->layout->valid_to, ">", recent->ends.since)
                       : NULL;
    g_autofree char *both = g_strjoin(" AND ", closed, later, NULL);
    g_autofree char *near = recent_narrow(timeline, both, true);
    g_autofree char *keys = sql_first_rows(dialect, "t.*", table->sql, near, SAMPLE_ROWS);
    g_autofree char *same = sql_in_copy(dialect, table->layout->key, keys);
    if (recent != NULL) {
        g_autofree char *added = recent_narrow(timeline, recent->added, false);
        return g_strdup_printf(
            "(SELECT * FROM %s AS t UNION ALL SELECT * FROM %s AS t WHERE %s AND %s)", keys,
            table->sql, added, same);
    }
    const Column *first = table->layout->key->pdata[0];
    g_autofree char *name = sql_column("t", first);
    /* The first rows' keys mostly lie close together, and a range is quick to test. */
    if (first->type == TYPE_INTEGER || first->type == TYPE_TEXT)
        text_take(&same, sql_fill(dialect, "within_copy", "value", name, "copy", keys, "in_copy",
                                  same, NULL));
    return sql_first_rows(dialect, "t.*", table->sql, same, 2 * (gint64)SAMPLE_ROWS);
}

static Rows *read_successions(Warehouse *warehouse, const Timeline *timeline, const char *rows,
                              GError **error)
{
    const Layout *layout = timeline->table->layout;
    g_autofree char *source = cut_neighbours_in(timeline, rows, layout->key, layout->valid_from);
    g_autofree char *shown_end =
        sql_by_type(warehouse->dialect, "shown", layout->valid_to, "t.ends");
    g_autofree char *shown_next =
        sql_by_type(warehouse->dialect, "shown", layout->valid_from, "t.next_start");
    g_autofree char *columns = g_strconcat(shown_end, ", ", shown_next, NULL);
    return warehouse_ask(warehouse, error, "first_rows", "columns", columns, "source", source,
                         "where", "t.next_start > t.starts", "limit", MOST_PAIRS, NULL);
}

static bool most_adjoin(const Timeline *timeline, const Rows *pairs)
{
    const gint64 offset = timeline->table->layout->end_offset;
    guint adjoining = 0;
    for (guint row = 0; row < pairs->count; row++) {
        Moment end;
        Moment next;
        adjoining += clocks_parse(timeline, rows_text(pairs, row, 0), &end) &&
                     clocks_parse(timeline, rows_text(pairs, row, 1), &next) &&
                     moment_compare(moment_add(next, offset), end) == 0;
    }
    return adjoining * 2 > pairs->count;
}

/* Some keys may all be ones that left and returned, so they can only confirm the rule's offset. */
Rows *clocks_read_successions(Warehouse *warehouse, const Timeline *timeline, GError **error)
{
    if (timeline->recent != NULL || timeline->rows >= RECENT_LARGE_ROWS) {
        g_autofree char *some = some_keys(timeline);
        g_autoptr(Rows) rows = read_successions(warehouse, timeline, some, error);
        if (rows == NULL || timeline->recent != NULL || most_adjoin(timeline, rows))
            return g_steal_pointer(&rows);
    }
    return read_successions(warehouse, timeline, timeline->table->sql, error);
}

static bool may_differ(const Timeline *timeline, const Column *one, const Column *other)
{
    return !timeline->catalog->dialect->has_time_types ||
           (one->type == TYPE_ZONED) != (other->type == TYPE_ZONED);
}

/*
 * From rows of two times that should be the same, once `offset` is taken off the first. NULL when
 * they are of one kind; else *with_zone is 0 or 1.
 */
static Conversion *learn_from_pairs(Timeline *timeline, const Rows *pairs, gint64 offset,
                                    guint *with_zone)
{
    g_autoptr(Conversion) conversion = conversion_for(timeline);
    for (guint row = 0; row < pairs->count; row++) {
        Stamp stamps[2];
        const char *texts[] = {rows_text(pairs, row, 0), rows_text(pairs, row, 1)};
        if (texts[0] == NULL || texts[1] == NULL || !stamp_parse(texts[0], &stamps[0]) ||
            !stamp_parse(texts[1], &stamps[1]) ||
            stamp_is_zoned(&stamps[0]) == stamp_is_zoned(&stamps[1]) ||
            moment_is_placeholder(stamps[0].at) ||
            moment_compare(stamps[0].at, moment_far_future()) >= 0)
            continue;
        *with_zone = stamp_is_zoned(&stamps[1]);
        stamps[0].at = moment_add(stamps[0].at, -offset);
        conversion_see(conversion, &stamps[0]);
        conversion_see(conversion, &stamps[1]);
    }
    if (!conversion_is_needed(conversion))
        return NULL;
    settle(timeline, conversion);
    return g_steal_pointer(&conversion);
}

bool clocks_learn_validity(Warehouse *warehouse, Timeline *timeline, GError **error)
{
    const Layout *layout = timeline->table->layout;
    if (!may_differ(timeline, layout->valid_from, layout->valid_to))
        return true;
    g_autoptr(Rows) pairs = clocks_read_successions(warehouse, timeline, error);
    if (pairs == NULL)
        return false;
    guint with_zone = 0;
    timeline->validity = learn_from_pairs(timeline, pairs, layout->end_offset, &with_zone);
    if (timeline->validity != NULL)
        timeline->with_zone = with_zone == 0 ? layout->valid_to : layout->valid_from;
    if (!cut_can_compare(timeline))
        checks_add(timeline->checks, CHECK_FINAL, "ambiguous-boundary",
                   N_("In %s, only one of %s and %s has a zone, and this engine cannot convert it "
                      "to find a version's successor. Give both the same type."),
                   timeline->table->label, layout->valid_from->name, layout->valid_to->name);
    return true;
}

static Stamp comparable(const Timeline *timeline, const Stamp *stamp)
{
    return timeline->validity != NULL ? conversion_apply(timeline->validity, stamp, false) : *stamp;
}

bool clocks_parse(const Timeline *timeline, const char *text, Moment *at)
{
    Stamp stamp;
    if (text == NULL || !stamp_parse(text, &stamp))
        return false;
    *at = comparable(timeline, &stamp).at;
    return true;
}

bool clocks_is_midnight(const Timeline *timeline, const Stamp *start)
{
    const Stamp local = comparable(timeline, start);
    return stamp_is_midnight(&local);
}

char *clocks_start_differs(Warehouse *warehouse, Timeline *timeline, GError **error)
{
    const Layout *layout = timeline->table->layout;
    const Column *columns[] = {layout->valid_from, layout->loaded_at};
    g_autoptr(GPtrArray) sides = text_list_new();
    g_autoptr(GPtrArray) shown = text_list_new();
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
        g_ptr_array_add(sides, sql_column("t", columns[i]));
        g_ptr_array_add(shown, sql_shown(warehouse->dialect, "t", columns[i]));
    }
    if (!warehouse->dialect->has_time_types || !may_differ(timeline, columns[0], columns[1]))
        return text_join(sides, " <> ");
    g_autofree char *list = sql_list(shown);
    g_autoptr(Rows) pairs =
        warehouse_ask(warehouse, error, "first_rows", "columns", list, "source",
                      timeline->table->sql, "where", "1 = 1", "limit", MOST_PAIRS, NULL);
    if (pairs == NULL)
        return NULL;
    guint zoned = 0;
    g_autoptr(Conversion) conversion = learn_from_pairs(timeline, pairs, 0, &zoned);
    char *converted = conversion != NULL ? conversion_sql(conversion, warehouse->dialect,
                                                          columns[zoned], sides->pdata[zoned])
                                         : NULL;
    if (converted != NULL)
        text_take((char **)&sides->pdata[zoned], converted);
    if (conversion != NULL && may_differ(timeline, layout->valid_from, layout->valid_to)) {
        timeline->validity = g_steal_pointer(&conversion);
        timeline->with_zone = zoned == 0 ? layout->valid_from : layout->valid_to;
    }
    return text_join(sides, " <> ");
}
