#include "shapes/cut.h"

#include "base/text.h"
#include "sql/quote.h"

#define NOTHING "1 = 0"

static char *compare(const Timeline *timeline, const char *alias, const Column *column,
                     const char *relation, const char *value)
{
    const Dialect *dialect = timeline->catalog->dialect;
    const Recent *recent = timeline->recent;
    const bool is_end = column == timeline->table->layout->valid_to;
    g_autofree char *condition = sql_compare(dialect, alias, column, relation, value);
    return recent != NULL && recent->has_times &&
                   !(is_end ? recent->ends : recent->starts).is_indexed
               ? sql_fill(dialect, "scanned_time", "value", condition, NULL)
               : g_steal_pointer(&condition);
}

static const GPtrArray *stamps_of(const Load *load, bool ends)
{
    return ends ? load->ends : load->starts;
}

static char *one_of_removed(const Cut *cut, const char *alias, const Column *column, bool ends)
{
    g_autoptr(GPtrArray) values = text_list_new();
    for (guint i = cut->removed->len; i-- > 0;) {
        const GPtrArray *stamps = stamps_of(cut->removed->pdata[i], ends);
        for (guint j = 0; j < stamps->len; j++)
            g_ptr_array_add(values,
                            sql_value(cut->timeline->catalog->dialect, column, stamps->pdata[j]));
    }
    g_autofree char *name = sql_column(alias, column);
    return values->len > 0 ? sql_one_of(cut->timeline->catalog->dialect, name, values)
                           : g_strdup(NOTHING);
}

const char *cut_first_removed(const Cut *cut, bool ends)
{
    for (guint i = cut->removed->len; i-- > 0;) {
        const GPtrArray *stamps = stamps_of(cut->removed->pdata[i], ends);
        if (stamps->len > 0)
            return stamps->pdata[0];
    }
    return NULL;
}

static bool removes_pending(const Cut *cut)
{
    return cut->removed->len > 0 &&
           ((const Load *)cut->removed->pdata[0])->status == STATUS_PENDING;
}

static bool is_range(const Cut *cut)
{
    return !cut->listed && cut->kept != NULL && cut->kept->last_start != NULL;
}

static char *later_starts(const Cut *cut, const char *alias)
{
    const Timeline *timeline = cut->timeline;
    const Column *column = layout_stamp_column(timeline->table->layout);
    if (cut->listed)
        return one_of_removed(cut, alias, column, false);
    if (!is_range(cut) && cut_first_removed(cut, false) == NULL)
        return g_strdup(NOTHING);
    g_autofree char *later =
        is_range(cut) ? compare(timeline, alias, column, ">", cut->kept->last_start)
                      : compare(timeline, alias, column, ">=", cut_first_removed(cut, false));
    if (timeline->far_start == NULL || !(timeline->has_ghosts || cut->unseen))
        return g_steal_pointer(&later);
    g_autofree char *near = compare(timeline, alias, column, "<", timeline->far_start);
    return g_strconcat(later, "\n    AND ", near, NULL);
}

char *cut_removes(const Cut *cut, const char *alias)
{
    if (cut->everything)
        return g_strdup("1 = 1");
    const Layout *layout = cut->timeline->table->layout;
    g_autofree char *later = later_starts(cut, alias);
    if (!removes_pending(cut) && !(cut->unseen && layout->pending != NULL))
        return g_steal_pointer(&later);
    g_autofree char *pending = sql_equals(cut->timeline->catalog->dialect, alias, layout->load,
                                          layout_value(layout->pending));
    return g_str_equal(later, NOTHING) ? g_steal_pointer(&pending)
                                       : g_strdup_printf("(%s OR %s)", later, pending);
}

char *cut_keeps(const Cut *cut, const char *alias)
{
    const Layout *layout = cut->timeline->table->layout;
    const Column *column = layout_stamp_column(layout);
    if (cut->everything)
        return g_strdup(NOTHING);
    if (!is_range(cut) || layout->pending != NULL) {
        g_autofree char *removes = cut_removes(cut, alias);
        return sql_unless(removes);
    }
    g_autofree char *earlier = compare(cut->timeline, alias, column, "<=", cut->kept->last_start);
    if (!cut->timeline->has_undated && !cut->unseen)
        return g_steal_pointer(&earlier);
    g_autofree char *name = sql_column(alias, column);
    return g_strdup_printf("(%s OR %s IS NULL)", earlier, name);
}

/* A rule's marker that is not far in the future must be told from real ends by its value. */
static const char *near_marker(const Layout *layout)
{
    const char *open = layout_value(layout->open);
    Moment at;
    const bool is_far = moment_parse(open, &at) && moment_compare(at, moment_far_future()) >= 0;
    return is_far ? NULL : open;
}

bool cut_opens_far(const Layout *layout)
{
    return near_marker(layout) == NULL;
}

char *cut_is_closed(const Timeline *timeline, const char *alias)
{
    const Layout *layout = timeline->table->layout;
    g_autofree char *near = compare(timeline, alias, layout->valid_to, "<", timeline->far_end);
    if (cut_opens_far(layout))
        return g_steal_pointer(&near);
    const Marker *stored = timeline->markers->len > 0 ? timeline->markers->pdata[0] : NULL;
    const char *marker = stored != NULL && stored->end != NULL ? stored->end : layout->open;
    g_autofree char *other = compare(timeline, alias, layout->valid_to, "<>", marker);
    return g_strconcat(near, " AND ", other, NULL);
}

char *cut_is_open(const Timeline *timeline, const char *alias)
{
    g_autofree char *name = sql_column(alias, timeline->table->layout->valid_to);
    g_autofree char *closed = cut_is_closed(timeline, alias);
    return g_strdup_printf("(%s IS NULL OR NOT (%s))", name, closed);
}

char *cut_is_undated(const Timeline *timeline)
{
    const Column *column = layout_stamp_column(timeline->table->layout);
    g_autofree char *name = sql_column("t", column);
    g_autofree char *early = timeline->last_undated != NULL
                                 ? compare(timeline, "t", column, "<=", timeline->last_undated)
                                 : g_strdup(NOTHING);
    return g_strdup_printf("(%s IS NULL OR %s)", name, early);
}

char *cut_is_no_ghost(const Timeline *timeline, const char *alias)
{
    if (!timeline->has_ghosts)
        return g_strdup("1 = 1");
    const Column *column = layout_stamp_column(timeline->table->layout);
    g_autofree char *name = sql_column(alias, column);
    g_autofree char *near = compare(timeline, alias, column, "<", timeline->far_start);
    return g_strdup_printf("(%s OR %s IS NULL)", near, name);
}

bool cut_follows_keys(const Layout *layout)
{
    return (layout->loaded_at != NULL || (layout->load != NULL && layout->valid_to != NULL)) &&
           layout->key->len > 0;
}

static char *converted(const Timeline *timeline, const char *value)
{
    return conversion_sql(timeline->validity, timeline->catalog->dialect, timeline->with_zone,
                          value);
}

bool cut_can_compare(const Timeline *timeline)
{
    g_autofree char *sql = timeline->validity != NULL ? converted(timeline, "") : NULL;
    return timeline->validity == NULL || sql != NULL;
}

char *cut_comparable(const Timeline *timeline, const Column *column, const char *value)
{
    char *sql = column == timeline->with_zone ? converted(timeline, value) : NULL;
    return sql != NULL ? sql : g_strdup(value);
}

char *cut_neighbours(const Timeline *timeline, const GPtrArray *key, const Column *loaded)
{
    return cut_neighbours_in(timeline, timeline->table->sql, key, loaded);
}

char *cut_neighbours_in(const Timeline *timeline, const char *source, const GPtrArray *key,
                        const Column *loaded)
{
    const Layout *layout = timeline->table->layout;
    g_autofree char *columns = sql_columns("t", key);
    g_autofree char *start = sql_column("t", layout->valid_from);
    g_autofree char *end = sql_column("t", layout->valid_to);
    g_autofree char *other = sql_column("t", loaded);
    g_autofree char *open = cut_is_open(timeline, "t");
    return sql_fill(timeline->catalog->dialect, "neighbours", "table", source, "key", columns,
                    "start", start, "end", end, "loaded", other, "open", open, NULL);
}

char *cut_adjoins(const Timeline *timeline, const char *end, const char *start)
{
    const Layout *layout = timeline->table->layout;
    const Dialect *dialect = timeline->catalog->dialect;
    g_autofree char *ends = cut_comparable(timeline, layout->valid_to, end);
    g_autofree char *starts = cut_comparable(timeline, layout->valid_from, start);
    /* As text, a time with a zone equals none without. */
    if (layout->end_offset == 0 && (timeline->validity == NULL || dialect->has_time_types))
        return g_strdup_printf("%s = %s", starts, ends);
    g_autofree char *from = sql_by_type(dialect, "as_time", layout->valid_to, ends);
    g_autofree char *to = sql_by_type(dialect, "as_time", layout->valid_from, starts);
    g_autofree char *nanos = g_strdup_printf("%" G_GINT64_FORMAT, -layout->end_offset);
    return sql_fill(dialect, "follows", "start", to, "end", from, "nanoseconds", nanos, NULL);
}

char *cut_searched(const Timeline *timeline, const char *copy)
{
    const Dialect *dialect = timeline->catalog->dialect;
    const char *table = copy != NULL ? copy : timeline->table->sql;
    return sql_has(dialect, "searched") && (copy != NULL || !timeline->is_key_indexed)
               ? sql_fill(dialect, "searched", "table", table, NULL)
               : g_strdup(table);
}

char *cut_succeeds(const Timeline *timeline, const char *earlier, const char *later)
{
    const Layout *layout = timeline->table->layout;
    g_autofree char *same_key = sql_join(later, earlier, layout->key);
    g_autofree char *end = sql_column(earlier, layout->valid_to);
    g_autofree char *start = sql_column(NULL, layout->valid_from);
    g_autofree char *loaded = sql_column(NULL, layout_stamp_column(layout));
    g_autofree char *later_start = sql_column(later, layout->valid_from);
    g_autofree char *adjacent = cut_adjoins(timeline, end, later_start);
    return g_strdup_printf("%s\n        AND %s\n        AND (%s.%s > %s.%s OR %s > %s.%s)",
                           same_key, adjacent, later, loaded, earlier, loaded, later_start, earlier,
                           start);
}

static char *later_ends(const Cut *cut)
{
    const Column *column = cut->timeline->table->layout->valid_to;
    if (cut->listed)
        return one_of_removed(cut, "t", column, true);
    if (cut_first_removed(cut, true) != NULL)
        return compare(cut->timeline, "t", column, ">=", cut_first_removed(cut, true));
    if (cut->kept != NULL && cut->kept->last_end != NULL)
        return compare(cut->timeline, "t", column, ">", cut->kept->last_end);
    return g_strdup("1 = 1");
}

static char *lost_successor(const Cut *cut, const char *later, const char *removed_rows)
{
    g_autofree char *table = cut_searched(cut->timeline, NULL);
    g_autofree char *removed = cut_searched(cut->timeline, removed_rows);
    g_autofree char *succeeds = cut_succeeds(cut->timeline, "t", "s");
    g_autofree char *keeps = cut_keeps(cut, "s");
    g_autofree char *removes = cut_removes(cut, "s");
    return g_strdup_printf(
        "NOT EXISTS (SELECT 1 FROM %s AS s\n        WHERE %s\n        AND %s)\n"
        "    AND (%s\n        OR EXISTS (SELECT 1 FROM %s AS s\n        WHERE %s\n        AND %s))",
        table, succeeds, keeps, later, removed, succeeds, removes);
}

char *cut_reopens(const Cut *cut, const char *removed_rows)
{
    g_autofree char *later = later_ends(cut);
    g_autofree char *closed = cut_is_closed(cut->timeline, "t");
    g_autofree char *keeps = cut_keeps(cut, "t");
    if (cut_follows_keys(cut->timeline->table->layout))
        text_take(&later, lost_successor(cut, later, removed_rows));
    return g_strdup_printf("%s\n    AND %s\n    AND %s", later, closed, keeps);
}

char *cut_leaves_open(const Cut *cut)
{
    const Layout *layout = cut->timeline->table->layout;
    g_autofree char *keeps = cut_keeps(cut, "t");
    if (cut->listed || cut_follows_keys(layout) || !cut_opens_far(layout)) {
        g_autofree char *open = cut_is_open(cut->timeline, "t");
        g_autofree char *reopens = cut_reopens(cut, NULL);
        return g_strdup_printf("(%s AND %s OR %s)", keeps, open, reopens);
    }
    /* An open marker is a later end too, and an index can find these. */
    g_autofree char *later = later_ends(cut);
    g_autofree char *end = sql_column("t", layout->valid_to);
    return g_strdup_printf("((%s OR %s IS NULL) AND %s)", later, end, keeps);
}
