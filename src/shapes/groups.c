#include "shapes/groups.h"

#include <sys/resource.h>

#include "base/i18n.h"
#include "base/text.h"
#include "sql/quote.h"

static bool is_comparable(const Dialect *dialect, const Column *column)
{
    return !dialect->has_time_types || column->type == TYPE_INTEGER || column->type == TYPE_DATE ||
           column->type == TYPE_TIME || column->type == TYPE_ZONED;
}

void grouping_add_peaks(Grouping *grouping, const Dialect *dialect, const Table *table)
{
    const Column *identity = table_identity(table);
    const GPtrArray *delta = table->layout->delta;
    if (identity != NULL && identity->type == TYPE_INTEGER)
        grouping->columns[GROUP_IDENTITY] = identity;
    for (guint i = 0; i < MIN(delta->len, GROUPS_DELTAS); i++) {
        if (is_comparable(dialect, delta->pdata[i]))
            grouping->columns[GROUP_DELTA + i] = delta->pdata[i];
    }
}

static const Column *column_at(const Grouping *grouping, int place)
{
    return grouping->columns[place == GROUP_GREATEST ? GROUP_LEAST : place];
}

/* GLib aborts when memory runs out, so a limit on it lowers the limit on groups. */
static int most_groups(const Warehouse *warehouse)
{
    enum { BYTES_EACH = 900, BYTES_BESIDE = 160 << 20, FEWEST = 10000 };
    static const int resources[] = {RLIMIT_AS, RLIMIT_DATA};
    rlim_t most = GROUPS_MOST;
    for (size_t i = 0; i < G_N_ELEMENTS(resources); i++) {
        struct rlimit limit;
        if (getrlimit(resources[i], &limit) == 0)
            most = MIN(most, (limit.rlim_cur - MIN(limit.rlim_cur, BYTES_BESIDE)) / BYTES_EACH);
    }
    most = MAX(most, FEWEST);
    return (int)(warehouse->most_groups > 0 ? MIN(most, warehouse->most_groups) : most);
}

static Rows *within_limit(const Warehouse *warehouse, Rows *rows, const Table *table,
                          GError **error)
{
    if (rows == NULL || rows->count <= (guint)most_groups(warehouse))
        return rows;
    rows_free(rows);
    g_autofree char *most = text_count_shown(most_groups(warehouse));
    if (most_groups(warehouse) < GROUPS_MOST)
        return error_null(error, ERROR_USAGE,
                          _("%s has more than %s different stamps, too many for the memory that "
                            "this process may use. Raise its limit (ulimit), or describe the table "
                            "with a rule whose columns hold one value for each load."),
                          table->label, most);
    return error_null(
        error, ERROR_USAGE,
        _("%s has more than %s different stamps, too many to be its loads. Describe it with "
          "a rule whose columns hold one value for each load."),
        table->label, most);
}

/* For an engine that has an aggregate of ours: see db/sqlite_tally.h. */
static char *tally_call(const Warehouse *warehouse, const Grouping *grouping, bool ends)
{
    const Dialect *dialect = warehouse->dialect;
    char roles[] = "===<>^^^v1";
    g_autoptr(GPtrArray) values = text_list_new();
    for (int place = GROUP_STAMP; place < GROUP_FIRST_ID; place++) {
        if (column_at(grouping, place) == NULL)
            roles[place - GROUP_STAMP] = '-';
        const Column *column = grouping->columns[place];
        /* The aggregate prints numbers itself, once for each group and not for each row. */
        if (column != NULL)
            g_ptr_array_add(values, column->type == TYPE_OTHER || column->type == TYPE_BINARY
                                        ? sql_shown(dialect, "t", column)
                                        : sql_column("t", column));
    }
    if (grouping->id != NULL)
        g_ptr_array_add(values, g_strdup(grouping->id));
    else
        roles[GROUP_FIRST_ID - GROUP_STAMP] = '-';
    roles[GROUP_IS_END - GROUP_STAMP] = ends ? '1' : '-';
    g_autofree char *list = sql_list(values);
    return g_strdup_printf("tally(%d, '%s', %s)", most_groups(warehouse) + 1, roles, list);
}

/* `ends` may be NULL. */
static Rows *ask_for_tally(Warehouse *warehouse, const Table *table, const Grouping *starts,
                           const Grouping *ends, const char *where, GError **error)
{
    g_autofree char *first = tally_call(warehouse, starts, false);
    g_autofree char *second = ends != NULL ? tally_call(warehouse, ends, true) : NULL;
    g_autofree char *calls = g_strjoin(", ", first, second, NULL);
    return warehouse_ask(warehouse, error, "tally", "calls", calls, "source", table->sql, "where",
                         where, NULL);
}

static char *shown_at(const Dialect *dialect, const Grouping *grouping, int place)
{
    const Column *column = column_at(grouping, place);
    if (column == NULL)
        return g_strdup("NULL");
    if (place < GROUP_LEAST)
        return sql_shown(dialect, "t", column);
    return sql_shown_of(dialect, place == GROUP_LEAST ? "MIN" : "MAX", "t", column);
}

static Rows *ask_for_groups(Warehouse *warehouse, const Table *table, const Grouping *grouping,
                            const char *where, GError **error)
{
    g_autoptr(GPtrArray) shown = text_list_new();
    g_autoptr(GPtrArray) grouped = g_ptr_array_new();
    for (int place = GROUP_STAMP; place < GROUP_FIRST_ID; place++) {
        g_ptr_array_add(shown, shown_at(warehouse->dialect, grouping, place));
        if (place < GROUP_LEAST && grouping->columns[place] != NULL)
            g_ptr_array_add(grouped, (gpointer)grouping->columns[place]);
    }
    if (grouping->id != NULL)
        text_list_add(shown, "MIN(%s)", grouping->id);
    g_autofree char *columns = sql_list(shown);
    g_autofree char *groups = sql_columns("t", grouped);
    g_autofree char *limit = g_strdup_printf("%d", most_groups(warehouse) + 1);
    return warehouse_ask(warehouse, error, "first_groups", "columns", columns, "source", table->sql,
                         "where", where, "groups", groups, "limit", limit, NULL);
}

Rows *groups_read(Warehouse *warehouse, const Table *table, const Grouping *grouping,
                  const char *where, GError **error)
{
    Rows *rows = sql_has(warehouse->dialect, "tally")
                     ? ask_for_tally(warehouse, table, grouping, NULL, where, error)
                     : ask_for_groups(warehouse, table, grouping, where, error);
    return within_limit(warehouse, rows, table, error);
}

static void add_peak(GString *inner, GString *outer, const Dialect *dialect, const Column *column,
                     int place)
{
    if (column == NULL) {
        g_string_append(outer, ", NULL");
        return;
    }
    g_autofree char *name = sql_column("t", column);
    g_autofree char *peak = g_strdup_printf("MAX(t.peak%d)", place);
    g_autofree char *shown = sql_by_type(dialect, "shown", column, peak);
    g_string_append_printf(inner, ", MAX(%s) AS peak%d", name, place);
    g_string_append_printf(outer, ", %s", shown);
}

static Rows *ask_for_two_sets(Warehouse *warehouse, const Table *table, const Grouping *starts,
                              const char *where, GError **error)
{
    const Dialect *dialect = warehouse->dialect;
    const Layout *layout = table->layout;
    const Column *stamp = starts->columns[GROUP_STAMP];
    g_autofree char *start = sql_column("t", stamp);
    g_autofree char *end = sql_column("t", layout->valid_to);
    g_autofree char *flag = layout->current != NULL ? sql_column("t", layout->current) : NULL;
    g_autofree char *groups = g_strjoin(", ", start, end, flag, NULL);
    g_autofree char *shown_start = sql_by_type(dialect, "shown", stamp, "t.began");
    g_autofree char *shown_end = sql_by_type(dialect, "shown", layout->valid_to, "t.ended");
    g_autofree char *shown_flag =
        flag != NULL ? sql_by_type(dialect, "shown", layout->current, "t.flag") : g_strdup("NULL");
    g_autofree char *least = sql_by_type(dialect, "shown", stamp, "MIN(t.began)");
    g_autofree char *greatest = sql_by_type(dialect, "shown", stamp, "MAX(t.began)");
    g_autoptr(GString) peaks = g_string_new(NULL);
    g_autoptr(GString) shown_peaks = g_string_new(NULL);
    for (int place = GROUP_IDENTITY; place < GROUP_FIRST_ID; place++)
        add_peak(peaks, shown_peaks, dialect, starts->columns[place], place);
    if (starts->id != NULL)
        g_string_append_printf(peaks, ", MIN(%s) AS first_id", starts->id);
    g_string_append(shown_peaks, starts->id != NULL ? ", MIN(t.first_id)" : ", NULL");
    g_autofree char *limit = g_strdup_printf("%d", most_groups(warehouse) + 1);
    return warehouse_ask(
        warehouse, error, "two_sets", "start", start, "end", end, "flag", flag != NULL ? flag : "0",
        "groups", groups, "peaks", peaks->str, "shown_start", shown_start, "shown_end", shown_end,
        "shown_flag", shown_flag, "least", least, "greatest", greatest, "shown_peaks",
        shown_peaks->str, "source", table->sql, "where", where, "limit", limit, NULL);
}

Rows *groups_read_starts_and_ends(Warehouse *warehouse, const Table *table, const char *id,
                                  const char *where, GError **error)
{
    Grouping starts = {.columns = {[GROUP_STAMP] = layout_stamp_column(table->layout)}, .id = id};
    grouping_add_peaks(&starts, warehouse->dialect, table);
    const Grouping ends = {.columns = {[GROUP_STAMP] = table->layout->valid_to,
                                       [GROUP_FLAG] = table->layout->current,
                                       [GROUP_LEAST] = starts.columns[GROUP_STAMP],
                                       [GROUP_IDENTITY] = starts.columns[GROUP_IDENTITY]},
                           .id = id};
    Rows *rows = sql_has(warehouse->dialect, "tally")
                     ? ask_for_tally(warehouse, table, &starts, &ends, where, error)
                     : ask_for_two_sets(warehouse, table, &starts, where, error);
    return within_limit(warehouse, rows, table, error);
}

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
    walk.sure &= column != NULL && walk.timeline->recent == NULL;
    *greatest = NULL;
    for (guint row = 0; walk.sure && row < walk.groups->count; row++) {
        if (!is_end(&walk, row) && (all || !is_removed(&walk, cell(&walk, row, GROUP_STAMP))))
            keep_greatest(&walk, column, greatest, cell(&walk, row, GROUP_DELTA + nth));
    }
    return walk.sure;
}
