#include "shapes/totals.h"

#include "shapes/groups.h"

/* A walk through the groups, which ends at the first value that cannot be placed. */
typedef struct {
    const Timeline *timeline;
    const Rows *groups;
    const char *kept; /* the greatest start that stays */
    bool sure;
} Walk;

static Walk walk_for(const Cut *cut)
{
    const Timeline *timeline = cut->timeline;
    const Layout *layout = timeline->table->layout;
    const char *kept = cut->kept != NULL ? cut->kept->last_start : NULL;
    const bool plain = !timeline->unsorted && !timeline->unreadable && !timeline->has_ghosts &&
                       !timeline->has_undated && timeline_pending(timeline) == NULL &&
                       (!timeline->closes || (cut_opens_far(layout) && !cut_follows_keys(layout)));
    return (Walk){timeline, timeline->groups, kept,
                  plain && kept != NULL && !cut->listed && !cut->unseen && !cut->everything};
}

/* The engine's own order, for whole numbers and for times. */
static int compare(Walk *walk, const Column *column, const char *left, const char *right)
{
    gint64 numbers[2];
    Moment times[2];
    if (column->type == TYPE_INTEGER &&
        g_ascii_string_to_signed(left, 10, G_MININT64, G_MAXINT64, &numbers[0], NULL) &&
        g_ascii_string_to_signed(right, 10, G_MININT64, G_MAXINT64, &numbers[1], NULL))
        return (numbers[0] > numbers[1]) - (numbers[0] < numbers[1]);
    const bool are_times = column->type != TYPE_INTEGER && strchr(left, '-') != NULL &&
                           strchr(right, '-') != NULL && moment_parse(left, &times[0]) &&
                           moment_parse(right, &times[1]);
    walk->sure &= are_times;
    if (!are_times)
        return 0;
    const bool as_text =
        !walk->timeline->catalog->dialect->has_time_types || column->type == TYPE_TEXT;
    return as_text ? strcmp(left, right) : moment_compare(times[0], times[1]);
}

/* The first value is compared with itself, which tells whether it can be placed. */
static void keep_greatest(Walk *walk, const Column *column, const char **greatest, const char *text)
{
    if (text != NULL && compare(walk, column, text, *greatest != NULL ? *greatest : text) >= 0)
        *greatest = text;
}

static const char *cell(const Walk *walk, guint row, guint column)
{
    return rows_text(walk->groups, row, column);
}

static bool is_end(const Walk *walk, guint row)
{
    return rows_number(walk->groups, row, GROUP_IS_END) != 0;
}

static bool is_removed(Walk *walk, const char *start)
{
    return compare(walk, layout_stamp_column(walk->timeline->table->layout), start, walk->kept) > 0;
}

static bool is_closed(Walk *walk, guint row)
{
    const char *end = is_end(walk, row) ? cell(walk, row, GROUP_STAMP) : NULL;
    const Timeline *timeline = walk->timeline;
    return end != NULL &&
           compare(walk, timeline->table->layout->valid_to, end, timeline->far_end) < 0;
}

static void add_group(Walk *walk, guint row, const char *start, Totals *totals)
{
    const Table *table = walk->timeline->table;
    totals->rows += rows_number(walk->groups, row, GROUP_ROWS);
    keep_greatest(walk, layout_stamp_column(table->layout), &totals->start, start);
    keep_greatest(walk, table_identity(table), &totals->identity, cell(walk, row, GROUP_IDENTITY));
}

bool totals_removed(const Cut *cut, Totals *totals)
{
    Walk walk = walk_for(cut);
    *totals = (Totals){0};
    for (guint row = 0; walk.sure && row < walk.groups->count; row++) {
        const char *stamp = cell(&walk, row, GROUP_STAMP);
        if (!is_end(&walk, row) && is_removed(&walk, stamp))
            add_group(&walk, row, stamp, totals);
        else if (is_closed(&walk, row) && is_removed(&walk, cell(&walk, row, GROUP_GREATEST)))
            keep_greatest(&walk, walk.timeline->table->layout->valid_to, &totals->end, stamp);
    }
    return walk.sure;
}

bool totals_reopened(const Cut *cut, Totals *totals)
{
    Walk walk = walk_for(cut);
    const Column *column = walk.timeline->table->layout->valid_to;
    const char *first = cut_first_removed(cut, true);
    *totals = (Totals){0};
    for (guint row = 0; walk.sure && first != NULL && row < walk.groups->count; row++) {
        const char *end = cell(&walk, row, GROUP_STAMP);
        if (!is_closed(&walk, row) || compare(&walk, column, end, first) < 0 ||
            is_removed(&walk, cell(&walk, row, GROUP_LEAST)))
            continue;
        /* A group with both kept and removed starts does not show how many are which. */
        if (is_removed(&walk, cell(&walk, row, GROUP_GREATEST)))
            return false;
        add_group(&walk, row, cell(&walk, row, GROUP_GREATEST), totals);
        keep_greatest(&walk, column, &totals->end, end);
    }
    return walk.sure;
}

bool totals_delta(const Cut *cut, guint nth, bool all, const char **greatest)
{
    Walk walk = walk_for(cut);
    Grouping asked = {0};
    grouping_add_peaks(&asked, walk.timeline->catalog->dialect, walk.timeline->table);
    const Column *column = nth < GROUPS_DELTAS ? asked.columns[GROUP_DELTA + nth] : NULL;
    walk.sure &= column != NULL;
    *greatest = NULL;
    for (guint row = 0; walk.sure && row < walk.groups->count; row++) {
        if (!is_end(&walk, row) && (all || !is_removed(&walk, cell(&walk, row, GROUP_STAMP))))
            keep_greatest(&walk, column, greatest, cell(&walk, row, GROUP_DELTA + nth));
    }
    return walk.sure;
}
