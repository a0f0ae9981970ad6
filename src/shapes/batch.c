/* Batch tables: rows are only added, and the values of one column are the loads. */
#include "base/i18n.h"
#include "shapes/groups.h"
#include "shapes/recent.h"
#include "shapes/shape.h"

static bool is_pending(const Layout *layout, const char *value)
{
    Moment marker;
    Moment number;
    if (layout->pending == NULL)
        return false;
    if (value == NULL)
        return layout_value(layout->pending) == NULL;
    if (layout->load->type != TYPE_TEXT && moment_parse_number(layout->pending, &marker) &&
        moment_parse_number(value, &number))
        return moment_compare(marker, number) == 0;
    return g_str_equal(layout->pending, value);
}

static bool parse_all(const Scan *scan, bool (*parse)(const char *, Moment *))
{
    for (guint i = 0; i < scan->tallies->len; i++) {
        Tally *tally = &g_array_index(scan->tallies, Tally, i);
        if (!parse(tally->text, &tally->at))
            return false;
    }
    return true;
}

/*
 * "B0009" and "B0010" differ in one number only, so they sort as they were numbered. Several
 * numbers may be in any order, as in "31-01-2026", unless the first is a year or longer.
 */
static bool same_pattern(const char *one, const char *other)
{
    const char *digits = "0123456789";
    const bool year_first = strspn(one + strcspn(one, digits), digits) >= strlen("yyyy");
    int numbers_changed = 0;
    if (strlen(one) != strlen(other))
        return false;
    for (size_t at = 0; one[at] != '\0';) {
        const size_t length = strspn(one + at, digits);
        if (strspn(other + at, digits) != length || (length == 0 && one[at] != other[at]))
            return false;
        numbers_changed += strncmp(one + at, other + at, length) != 0;
        at += MAX(length, 1);
    }
    return numbers_changed <= 1 || year_first;
}

/* Values that are neither numbers nor times go by loaded_at, else by their spelling. */
static void order_names(Timeline *timeline, const Scan *scan)
{
    const Tally *first = &g_array_index(scan->tallies, Tally, 0);
    for (guint i = 0; i < scan->tallies->len; i++) {
        Tally *tally = &g_array_index(scan->tallies, Tally, i);
        tally->at = tally->earliest;
        if (!tally->timed && !(same_pattern(first->text, tally->text) &&
                               (i == 0 || same_pattern(tally[-1].text, tally->text))))
            timeline->unordered = true;
    }
    if (timeline->unordered)
        checks_add(timeline->checks, CHECK_BLOCKER, "ambiguous-boundary",
                   N_("The values of %s in %s do not show which load came first. Set loaded_at in "
                      "the table's rule, or remove one load with backout."),
                   timeline->table->layout->load->name, timeline->table->label);
}

static bool shows_zones(const Timeline *timeline, GroupColumn place)
{
    const Layout *layout = timeline->table->layout;
    const Column *column = place == GROUP_STAMP ? layout->load : layout->loaded_at;
    Stamp stamp;
    for (guint row = 0; row < timeline->groups->count; row++) {
        const char *text = rows_text(timeline->groups, row, place);
        if (text != NULL && g_ascii_isdigit(*text) && stamp_parse(text, &stamp))
            return stamp_is_zoned(&stamp);
    }
    return column != NULL && column->type == TYPE_ZONED;
}

/* Ghost rows and unknown members are dated at an end of time, and are no load. */
static void set_members_aside(Timeline *timeline, Scan *scan)
{
    guint kept = 0;
    for (guint i = 0; i < scan->tallies->len; i++) {
        const Tally tally = g_array_index(scan->tallies, Tally, i);
        if (!timeline_add_members(timeline, tally.text, tally.at, tally.inserted))
            g_array_index(scan->tallies, Tally, kept++) = tally;
    }
    g_array_set_size(scan->tallies, kept);
    timeline->far_start =
        stamp_far_bound(timeline->table->layout->load,
                        kept > 0 ? g_array_index(scan->tallies, Tally, 0).text : NULL);
}

static void order_tallies(Timeline *timeline, Scan *scan)
{
    const Layout *layout = timeline->table->layout;
    const bool numbers = parse_all(scan, moment_parse_number);
    const bool times = !numbers && parse_all(scan, moment_parse);
    if (!numbers && !times)
        order_names(timeline, scan);
    if (times)
        set_members_aside(timeline, scan);
    timeline->numbered = !times && !layout->epoch;
    timeline->unsorted = layout->load->type == TYPE_TEXT || (!numbers && !times);
    timeline->timed = times || layout->epoch || layout->loaded_at != NULL;
    timeline->by_day = times;
    timeline->zoned = layout->epoch || shows_zones(timeline, times ? GROUP_STAMP : GROUP_LEAST);
    for (guint i = 0; (times || layout->epoch) && i < scan->tallies->len; i++) {
        Tally *tally = &g_array_index(scan->tallies, Tally, i);
        Stamp stamp;
        timeline->by_day &= stamp_parse(tally->text, &stamp) && stamp.grain == GRAIN_DAY;
        tally->timed = true;
        tally->earliest = tally->latest = tally->at;
    }
    g_array_sort(scan->tallies, scan_compare);
    recent_trim_tallies(timeline, scan);
    if (times && (!timeline->unsorted || timeline->recent != NULL))
        scan_check_spelling(timeline, scan, layout->load, false);
}

static void add_tally(Scan *scan, const Rows *rows, guint row)
{
    Tally *tally = scan_add(scan, rows_text(rows, row, GROUP_STAMP), (Moment){0});
    tally->inserted = rows_number(rows, row, GROUP_ROWS);
    tally->first_id = rows_number(rows, row, GROUP_FIRST_ID);
    tally->run = rows_text(rows, row, GROUP_RUN);
    tally->cycle = rows_text(rows, row, GROUP_CYCLE);
    tally->timed = moment_parse(rows_text(rows, row, GROUP_LEAST), &tally->earliest) &&
                   moment_parse(rows_text(rows, row, GROUP_GREATEST), &tally->latest);
}

static bool scan_values(Warehouse *warehouse, Timeline *timeline, Scan *scan, GError **error)
{
    const Layout *layout = timeline->table->layout;
    Grouping grouping = {.columns = {[GROUP_STAMP] = layout->load,
                                     [GROUP_RUN] = layout->run,
                                     [GROUP_CYCLE] = layout->cycle,
                                     [GROUP_LEAST] = layout->loaded_at},
                         .id = recent_ordinal(timeline)};
    timeline->by_value = true;
    timeline->zones = g_ptr_array_ref(warehouse->zones);
    grouping_add_peaks(&grouping, warehouse->dialect, timeline->table);
    timeline->groups =
        groups_read(warehouse, timeline->table, &grouping, recent_rows(timeline), error);
    const Rows *rows = timeline->groups;
    if (rows == NULL)
        return false;
    for (guint row = 0; row < rows->count; row++) {
        timeline->rows += rows_number(rows, row, GROUP_ROWS);
        if (is_pending(layout, rows_text(rows, row, GROUP_STAMP)))
            scan->pending += rows_number(rows, row, GROUP_ROWS);
        else if (rows_text(rows, row, GROUP_STAMP) == NULL)
            timeline->has_undated = true;
        else
            add_tally(scan, rows, row);
    }
    if (timeline->has_undated)
        checks_add(timeline->checks, CHECK_BLOCKER, "ambiguous-boundary",
                   N_("Some rows of %s have no %s, so no load can be named for them. Accept this "
                      "to leave them, or set pending = \"NULL\" if they await promotion."),
                   timeline->table->label, layout->load->name);
    order_tallies(timeline, scan);
    return true;
}

static char *current(const Timeline *timeline G_GNUC_UNUSED)
{
    return g_strdup("1 = 1");
}

static char *current_after(const Cut *cut)
{
    return cut_keeps(cut, "t");
}

const Shape shape_batch = {
    .noun = "row", .scan = scan_values, .current = current, .current_after = current_after};
