#include "shapes/versioned/stamps.h"

#include "base/i18n.h"
#include "loads/marker.h"
#include "shapes/groups.h"
#include "shapes/recent.h"
#include "shapes/versioned/clocks.h"
#include "sql/quote.h"

/* DATETIME's step is 3 ms. */
static const gint64 offsets[] = {
    0, -100, -1000, -1000000, -3000000, -NANOS_PER_SECOND, -60 * NANOS_PER_SECOND, -NANOS_PER_DAY,
};

/* Closed rows for which, at this offset, a load after the first inserted a successor. */
static gint64 explained(const Timeline *timeline, const Scan *scan, gint64 offset)
{
    const Tally *tallies = (const Tally *)(gconstpointer)scan->tallies->data;
    const guint count = scan->tallies->len;
    guint next = 0;
    while (next < count && tallies[next].inserted == 0)
        next++;
    next += timeline_began_undated(timeline) ? 0 : 1;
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
    g_autoptr(Rows) rows = clocks_read_successions(warehouse, timeline, error);
    gint64 best = 0;
    for (size_t i = 0; rows != NULL && i < G_N_ELEMENTS(offsets); i++) {
        gint64 votes = 0;
        for (guint row = 0; row < rows->count; row++) {
            Moment ends;
            Moment next;
            votes += clocks_parse(timeline, rows_text(rows, row, 0), &ends) &&
                     clocks_parse(timeline, rows_text(rows, row, 1), &next) &&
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
        check_suggest(
            checks_add(timeline->checks, CHECK_BLOCKER, "ambiguous-boundary",
                       N_("The data in %s shows an offset of %s between an end and the next start, "
                          "which no rule states."),
                       timeline->table->label, text),
            "end_offset", text);
    else
        checks_add(timeline->checks, CHECK_BLOCKER, "ambiguous-boundary",
                   N_("The stamps in %s do not show whether a version ends at the next start or "
                      "at an offset of %s. Set key in the table's rule, and the versions will."),
                   timeline->table->label, text);
}

/*
 * Finds ends that lie a fixed step before the next start, where no rule says so. The tallies are
 * sorted, and their ends still as stored.
 */
static bool offset_check(Warehouse *warehouse, Timeline *timeline, const Scan *scan, GError **error)
{
    const Layout *layout = timeline->table->layout;
    if (layout_is_loaders(layout))
        return true;
    const gint64 stated = explained(timeline, scan, layout->end_offset);
    gint64 shown = layout->end_offset;
    gint64 best = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(offsets); i++) {
        const gint64 rows =
            offsets[i] != layout->end_offset ? explained(timeline, scan, offsets[i]) : 0;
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
    /* Where the newest versions show nothing, older ones may. */
    if (told ? shown != layout->end_offset : doubted || (by_keys && timeline->recent != NULL))
        refuse(timeline, shown, told || best > stated);
    return true;
}

enum { MILLISECOND = 1000000, DATETIME_TICK = -3 * MILLISECOND };

static void refuse_value(Timeline *timeline, const Column *column, const char *text)
{
    if (timeline->unreadable)
        return;
    timeline->unreadable = true;
    Check *check =
        checks_add(timeline->checks, CHECK_FINAL, "ambiguous-boundary",
                   N_("%s holds \"%s\" in %s, which is neither an ISO time nor a yyyymmdd date."),
                   timeline->table->label, text, column->name);
    Moment number;
    if (moment_parse_number(text, &number) && scan_epoch_unit(number) > 0)
        check_append(
            check,
            N_("A count since 1970 is most often a source's commit time, which shows no load."));
    check_suggest(check, column == timeline->table->layout->valid_to ? "open" : NULL, text);
}

static void add_start(Timeline *timeline, Scan *scan, guint row)
{
    const char *text = rows_text(timeline->groups, row, GROUP_STAMP);
    const gint64 rows = rows_number(timeline->groups, row, GROUP_ROWS);
    const Layout *layout = timeline->table->layout;
    Stamp stamp = {0};
    timeline->rows += rows;
    if (text == NULL && layout->loaded_at != NULL)
        checks_add(timeline->checks, CHECK_BLOCKER, "ambiguous-boundary",
                   N_("Some rows of %s have no time in %s. Accept this if they are older than the "
                      "load to keep."),
                   timeline->table->label, layout->loaded_at->name);
    if (text != NULL && !stamp_parse(text, &stamp)) {
        refuse_value(timeline, layout_stamp_column(layout), text);
    } else if (!timeline_add_members(timeline, text, stamp.at, rows)) {
        Tally *tally = scan_add(scan, text, stamp.at);
        tally->inserted = rows;
        tally->first_id = rows_number(timeline->groups, row, GROUP_FIRST_ID);
        timeline->by_day &= stamp.grain == GRAIN_DAY;
        timeline->zoned |= stamp_is_zoned(&stamp);
    }
}

static void add_starts(Timeline *timeline, Scan *scan)
{
    const Layout *layout = timeline->table->layout;
    const Column *column = layout_stamp_column(layout);
    const Rows *rows = timeline->groups;
    timeline->by_day = true;
    timeline->zoned = column->type == TYPE_ZONED;
    for (guint row = 0; row < rows->count; row++) {
        if (rows_number(rows, row, GROUP_IS_END) == 0)
            add_start(timeline, scan, row);
    }
    timeline->by_day &= scan->tallies->len > 0;
    timeline->far_start = stamp_far_bound(
        column, scan->tallies->len > 0 ? g_array_index(scan->tallies, Tally, 0).text : NULL);
}

/* Until the ends are on the table's clock, `latest` holds the last start of the rows. */
static void add_end(Scan *scan, const Rows *rows, guint row, Moment at)
{
    Tally *tally = scan_add(scan, rows_text(rows, row, GROUP_STAMP), at);
    tally->is_end = true;
    tally->closed = rows_number(rows, row, GROUP_ROWS);
    tally->first_id = rows_number(rows, row, GROUP_FIRST_ID);
    tally->timed = moment_parse(rows_text(rows, row, GROUP_GREATEST), &tally->latest);
}

static void note_inversions(Timeline *timeline, const Scan *scan)
{
    for (guint i = 0; i < scan->tallies->len; i++) {
        const Tally *tally = &g_array_index(scan->tallies, Tally, i);
        const Inversion inversion = {
            .end = moment_add(tally->at, -timeline->table->layout->end_offset),
            .start = tally->latest};
        if (tally->is_end && tally->timed && moment_compare(inversion.end, inversion.start) < 0)
            g_array_append_val(timeline->inversions, inversion);
    }
}

static Rows *read_end_groups(Warehouse *warehouse, const Timeline *timeline, const char *also,
                             GError **error)
{
    const Layout *layout = timeline->table->layout;
    const Grouping grouping = {.columns = {[GROUP_STAMP] = layout->valid_to,
                                           [GROUP_FLAG] = layout->current,
                                           [GROUP_LEAST] = layout_stamp_column(layout)},
                               .id = recent_ordinal(timeline)};
    g_autofree char *real = cut_is_no_ghost(timeline, "t");
    g_autofree char *where = g_strdup_printf("%s AND %s", real, also);
    return groups_read(warehouse, timeline->table, &grouping, where, error);
}

static bool read_ends(Warehouse *warehouse, Timeline *timeline, Scan *scan, GError **error)
{
    const Layout *layout = timeline->table->layout;
    /* Only the starts have shown which rows are ghosts, whose ends must be left out. */
    g_autoptr(Rows) real = timeline->has_ghosts
                               ? read_end_groups(warehouse, timeline, recent_rows(timeline), error)
                               : NULL;
    if (timeline->has_ghosts && real == NULL)
        return false;
    const Rows *rows = real != NULL ? real : timeline->groups;
    const Moment far = moment_far_future();
    g_autoptr(GPtrArray) closed_flags = markers_new();
    const char *model = NULL;
    for (guint row = 0; row < rows->count; row++) {
        if (real == NULL && rows_number(rows, row, GROUP_IS_END) == 0)
            continue;
        const char *end = rows_text(rows, row, GROUP_STAMP);
        const char *flag = rows_text(rows, row, GROUP_FLAG);
        Moment at = {0};
        Moment since = {0};
        const bool dated = moment_parse(end, &at);
        moment_parse(rows_text(rows, row, GROUP_LEAST), &since);
        model = dated ? end : model;
        if (end == NULL || (dated && moment_compare(at, far) >= 0) ||
            marker_is_stated(layout, end)) {
            markers_add(timeline->markers, end, flag, rows_number(rows, row, GROUP_ROWS), since);
        } else if (dated) {
            markers_add(closed_flags, NULL, flag, rows_number(rows, row, GROUP_ROWS), since);
            if (!cut_follows_keys(layout))
                add_end(scan, rows, row, at);
        } else {
            refuse_value(timeline, layout->valid_to, end);
        }
    }
    timeline->far_end = stamp_far_bound(layout->valid_to, model);
    markers_note_closed(timeline, closed_flags);
    return true;
}

/*
 * With source times, a version was closed by the load that wrote its successor. Only the end of a
 * version without one is a load's own time.
 */
static bool read_successions(Warehouse *warehouse, Timeline *timeline, Scan *scan, GError **error)
{
    const Layout *layout = timeline->table->layout;
    g_autofree char *closed = cut_is_closed(timeline, "t");
    g_autofree char *others = cut_searched(timeline, NULL);
    g_autofree char *forwards = cut_succeeds(timeline, "t", "s");
    g_autofree char *backwards = cut_succeeds(timeline, "s", "t");
    g_autofree char *last = g_strdup_printf("%s AND NOT EXISTS (SELECT 1 FROM %s AS s WHERE %s)",
                                            closed, others, forwards);
    g_autofree char *successor =
        g_strdup_printf("EXISTS (SELECT 1 FROM %s AS s WHERE %s)", others, backwards);
    g_autoptr(Rows) ends = read_end_groups(warehouse, timeline, last, error);
    const Grouping by_load = {.columns = {[GROUP_STAMP] = layout->loaded_at}};
    g_autoptr(Rows) starts =
        ends != NULL ? groups_read(warehouse, timeline->table, &by_load, successor, error) : NULL;
    if (starts == NULL)
        return false;
    Moment at;
    for (guint row = 0; row < ends->count; row++) {
        if (moment_parse(rows_text(ends, row, GROUP_STAMP), &at))
            add_end(scan, ends, row, at);
    }
    for (guint row = 0; row < starts->count; row++) {
        if (moment_parse(rows_text(starts, row, GROUP_STAMP), &at) && !moment_is_placeholder(at))
            scan_add(scan, rows_text(starts, row, GROUP_STAMP), at)->closed =
                rows_number(starts, row, GROUP_ROWS);
    }
    return true;
}

/* Without a key the ends can only be trusted when the starts, too, are the loads' own times. */
static bool check_keyless_source_time(Warehouse *warehouse, Timeline *timeline, GError **error)
{
    const Layout *layout = timeline->table->layout;
    g_autofree char *epoch = stamp_spell(layout->valid_from, NULL, (Moment){.seconds = 86400});
    g_autofree char *dated = sql_compare(warehouse->dialect, "t", layout->valid_from, ">", epoch);
    g_autofree char *apart = clocks_start_differs(warehouse, timeline, error);
    if (apart == NULL)
        return false;
    g_autofree char *where = g_strdup_printf("%s AND %s", dated, apart);
    bool differs =
        layout->valid_from->type == TYPE_INTEGER && layout->loaded_at->type != TYPE_INTEGER;
    if (!differs && !warehouse_any(warehouse, timeline->table->sql, where, &differs, error))
        return false;
    if (differs)
        checks_add(timeline->checks, CHECK_BLOCKER, "source-time",
                   N_("%s in %s holds source time, so only a version's successor shows which load "
                      "closed it. Set key in the table's rule."),
                   layout->valid_from->name, timeline->table->label);
    return true;
}

static bool only_ends_are_by_day(const Timeline *timeline, const Scan *scan)
{
    bool any_end = false;
    bool any_time = false;
    for (guint i = 0; i < scan->tallies->len; i++) {
        const Tally *tally = &g_array_index(scan->tallies, Tally, i);
        Stamp stamp;
        if (!stamp_parse(tally->text, &stamp))
            continue;
        if (tally->is_end && stamp.grain != GRAIN_DAY)
            return false;
        any_end |= tally->is_end;
        any_time |= !tally->is_end && !clocks_is_midnight(timeline, &stamp);
    }
    return any_end && any_time;
}

static void check_grain(Timeline *timeline, const Scan *scan)
{
    const Layout *layout = timeline->table->layout;
    if (only_ends_are_by_day(timeline, scan))
        checks_add(timeline->checks, CHECK_BLOCKER, "ambiguous-boundary",
                   N_("In %s, %s holds dates and %s holds times, so an end does not show which of "
                      "a day's loads wrote it."),
                   timeline->table->label, layout->valid_to->name,
                   layout_stamp_column(layout)->name);
}

/* DATETIME counts in steps of 3.33 ms, so 3 ms before .007 is stored as .003. */
static void snap_to_ticks(Scan *scan)
{
    for (guint i = scan->tallies->len; i-- > 1;) {
        Tally *end = &g_array_index(scan->tallies, Tally, i - 1);
        const Tally *next = end + 1;
        if (end->is_end && moment_compare(moment_add(end->at, MILLISECOND), next->at) >= 0)
            end->at = end->earliest = end->latest = next->at;
    }
}

/* No load has run in the future, so such an end came with the row. */
static void check_future(Timeline *timeline, const Scan *scan)
{
    const Moment tomorrow = moment_add(moment_now(), NANOS_PER_DAY);
    const Tally *end = NULL;
    const Tally *start = NULL;
    for (guint i = scan->tallies->len; i-- > 0;) {
        const Tally *tally = &g_array_index(scan->tallies, Tally, i);
        if (moment_compare(tally->at, tomorrow) <= 0)
            break;
        *(tally->is_end ? &end : &start) = tally;
    }
    const Layout *layout = timeline->table->layout;
    if (end != NULL || start != NULL)
        checks_add(
            timeline->checks, start == NULL ? CHECK_BLOCKER : CHECK_WARNING, "source-time",
            N_("%s holds %s in %s, which lies in the future and so is no load's time. Accept "
               "this only if the loader's clock is ahead."),
            timeline->table->label, (start != NULL ? start : end)->text,
            (start != NULL ? layout_stamp_column(layout) : layout->valid_to)->name);
}

/* A version is tied to its successor by =, which no NULL meets. */
static bool check_null_keys(Warehouse *warehouse, Timeline *timeline, GError **error)
{
    const GPtrArray *key = timeline->table->layout->key;
    FOR_EACH (const Column, column, key) {
        g_autofree char *null = sql_equals(warehouse->dialect, "t", column, NULL);
        g_autofree char *closed = cut_is_closed(timeline, "t");
        g_autofree char *where = g_strconcat(null, " AND ", closed, NULL);
        bool any = false;
        if (column->nullable && !warehouse_any(warehouse, timeline->table->sql, where, &any, error))
            return false;
        if (any)
            checks_add(timeline->checks, CHECK_BLOCKER, "ambiguous-boundary",
                       N_("Closed versions in %s have NULL in the key column %s, so their "
                          "successors cannot be found. Set a key without NULLs."),
                       timeline->table->label, column->name);
    }
    return true;
}

bool stamps_scan(Warehouse *warehouse, Timeline *timeline, Scan *scan, GError **error)
{
    const Layout *layout = timeline->table->layout;
    timeline->timed = timeline->closes = true;
    timeline->zones = g_ptr_array_ref(warehouse->zones);
    timeline->groups = groups_read_starts_and_ends(
        warehouse, timeline->table, recent_ordinal(timeline), recent_rows(timeline), error);
    if (timeline->groups == NULL)
        return false;
    add_starts(timeline, scan);
    if (!read_ends(warehouse, timeline, scan, error))
        return false;
    if (timeline->unreadable)
        return true;
    if (cut_follows_keys(layout) && !(clocks_learn_validity(warehouse, timeline, error) &&
                                      read_successions(warehouse, timeline, scan, error) &&
                                      check_null_keys(warehouse, timeline, error)))
        return false;
    if (layout->loaded_at != NULL && layout->key->len == 0 &&
        !check_keyless_source_time(warehouse, timeline, error))
        return false;
    g_array_sort(scan->tallies, scan_compare);
    clocks_place_ends(timeline, scan);
    note_inversions(timeline, scan);
    scan_check_spelling(timeline, scan, layout_stamp_column(layout), false);
    scan_check_spelling(timeline, scan, layout->valid_to, true);
    check_grain(timeline, scan);
    recent_trim_tallies(timeline, scan);
    if (!offset_check(warehouse, timeline, scan, error))
        return false;
    for (guint i = 0; i < scan->tallies->len; i++) {
        Tally *tally = &g_array_index(scan->tallies, Tally, i);
        tally->at = moment_add(tally->at, tally->is_end ? -layout->end_offset : 0);
        tally->earliest = tally->latest = tally->at;
        tally->timed = true;
    }
    g_array_sort(scan->tallies, scan_compare);
    if (layout->end_offset == DATETIME_TICK)
        snap_to_ticks(scan);
    check_future(timeline, scan);
    return true;
}
