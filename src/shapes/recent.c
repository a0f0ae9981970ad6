#include "shapes/recent.h"

#include "base/text.h"
#include "catalog/layout.h"
#include "shapes/cut.h"
#include "shapes/sieve.h"
#include "sql/quote.h"

enum { FIRST_TAIL = 1 << 17, FURTHER = 4, MOST_STAMPS = 300000 };

/* The columns of a look. */
enum { LOOK_ROWS, LOOK_STAMP, LOOK_TOP_ID, LOOK_END };

typedef struct {
    Warehouse *warehouse;
    const Table *table;
    const Facts *facts;
    const Column *stamp;
    char *id;          /* SQL for a whole number that the rows are indexed by, or NULL */
    char *ordinal;     /* the one that they are stored by, or else that */
    const char *order; /* the ordinal, or the stamp where it has an index; or NULL */
    bool numbered;
} Search;

static bool sorts_as_loads(const Dialect *dialect, const Column *column)
{
    return column->type == TYPE_INTEGER || column->type == TYPE_NUMBER ||
           column->type == TYPE_DATE || column->type == TYPE_TIME || column->type == TYPE_ZONED ||
           (column->type == TYPE_TEXT && !dialect->has_time_types);
}

/* The others tell a load by more than one range of stamps, or learn from every row. */
bool recent_is_possible(const Dialect *dialect, const Table *table)
{
    const Layout *layout = table->layout;
    const Column *stamp = layout != NULL ? layout_stamp_column(layout) : NULL;
    if (stamp == NULL || table->excluded || table->states != NULL || !layout_has_loads(layout) ||
        !sorts_as_loads(dialect, stamp))
        return false;
    if (layout->shape == SHAPE_BATCH)
        return layout->pending == NULL && !layout->epoch;
    return stamp == layout->valid_from && !layout->doubts_current && cut_opens_far(layout) &&
           text_same(stamp->declared, layout->valid_to->declared);
}

static bool is_large(Warehouse *warehouse, const Table *table, bool *large, GError **error)
{
    gint64 rows = table->estimate;
    if (rows <= 0 &&
        !warehouse_count_first(warehouse, table->sql, "1 = 1", RECENT_LARGE_ROWS, &rows, error))
        return false;
    *large = rows >= RECENT_LARGE_ROWS || warehouse->options.always_recent;
    return true;
}

static char *key_as_id(const Facts *facts)
{
    return sql_is_one_integer(facts->key) ? sql_columns("t", facts->key) : NULL;
}

static char *ordinal_of(const Facts *facts)
{
    const char *rowid = facts_detail(facts, "rowid");
    return rowid != NULL ? g_strconcat("t.", rowid, NULL) : key_as_id(facts);
}

char *recent_id(const Facts *facts)
{
    char *key = key_as_id(facts);
    return key != NULL ? key : ordinal_of(facts);
}

static char *greatest(const Search *search, const char *value)
{
    return g_strdup_printf("(SELECT MAX(%s) FROM %s AS t)", value, search->table->sql);
}

/* The newest stamps among the table's last rows, newest first. */
static Rows *look(const Search *search, gint64 rows, guint stamps, GError **error)
{
    const Dialect *dialect = search->warehouse->dialect;
    const Column *ends = search->table->layout->valid_to;
    const bool end_is_indexed = ends != NULL && indexes_lead_with(search->facts->indexes, ends);
    g_autofree char *stamp = sql_column("t", search->stamp);
    g_autofree char *end = ends != NULL ? sql_column("t", ends) : NULL;
    g_autofree char *cells = g_strdup_printf("%s AS stamp, %s AS ends", stamp,
                                             end != NULL && !end_is_indexed ? end : "0");
    g_autofree char *dated = g_strconcat(stamp, " IS NOT NULL", NULL);
    g_autofree char *backwards = g_strconcat(search->order, " DESC", NULL);
    g_autofree char *most_rows = g_strdup_printf("%" G_GINT64_FORMAT, rows);
    g_autofree char *tail = sql_fill(dialect, search->order != NULL ? "page" : "all_rows",
                                     "columns", cells, "source", search->table->sql, "where", dated,
                                     "order", backwards, "limit", most_rows, "offset", "0", NULL);
    g_autofree char *groups = sql_fill(dialect, "stamps_of_tail", "tail", tail, NULL);
    g_autofree char *top = search->id != NULL ? greatest(search, search->id) : g_strdup("NULL");
    g_autofree char *last_end = end_is_indexed ? greatest(search, end) : g_strdup("t.ends");
    g_autofree char *shown_stamp = sql_by_type(dialect, "shown", search->stamp, "t.stamp");
    g_autofree char *shown_end =
        ends != NULL ? sql_by_type(dialect, "shown", ends, last_end) : g_strdup("NULL");
    g_autofree char *columns = g_strdup_printf("t.size, %s, %s, %s", shown_stamp, top, shown_end);
    g_autofree char *most_stamps = g_strdup_printf("%u", stamps);
    return warehouse_ask(search->warehouse, error, "page", "columns", columns, "source", groups,
                         "where", "1 = 1", "order", "t.stamp DESC", "limit", most_stamps, "offset",
                         "0", NULL);
}

static bool parse(const Search *search, const char *text, Moment *at)
{
    return search->numbered ? moment_parse_number(text, at) : moment_parse(text, at);
}

typedef enum { PICK_FOUND, PICK_FURTHER, PICK_NONE } Pick;

/* Stamps that follow each other within a second, or the rule's load_gap, count as one load. */
static Pick pick(const Search *search, const Rows *seen, const Depth *depth, guint *row)
{
    const Layout *layout = search->table->layout;
    const gint64 gap = search->numbered       ? 0
                       : layout->has_load_gap ? layout->load_gap
                                              : NANOS_PER_SECOND;
    Moment from = search->numbered ? (Moment){G_MAXINT64, 0} : moment_far_future();
    if (depth->from != NULL && !parse(search, depth->from, &from))
        return PICK_NONE;
    Moment newer = from;
    Moment until = from;
    guint loads = 0;
    for (*row = 0; *row < seen->count; ++*row) {
        Moment at;
        if (!parse(search, rows_text(seen, *row, LOOK_STAMP), &at) ||
            (!search->numbered && at.seconds < SIEVE_EARLIEST))
            return PICK_NONE;
        if (moment_compare(at, from) > (depth->skips_from ? -1 : 0))
            continue;
        const bool begins = loads == 0 || moment_compare(moment_add(at, gap), newer) < 0;
        loads += begins;
        if (begins && loads > depth->loads + depth->more && moment_compare(at, until) <= 0)
            return PICK_FOUND;
        if (loads <= depth->loads)
            until = search->numbered ? at : moment_add(at, -depth->nanos);
        newer = at;
    }
    return PICK_FURTHER;
}

static Recent *recent_new(const Search *search, const Rows *seen, guint row)
{
    const Dialect *dialect = search->warehouse->dialect;
    const Layout *layout = search->table->layout;
    const GPtrArray *indexes = search->facts->indexes;
    Recent *recent = g_new0(Recent, 1);
    const char *since = rows_text(seen, row, LOOK_STAMP);
    Stamp stamp;
    parse(search, since, &recent->at);
    recent->has_times = !search->numbered && stamp_parse(since, &stamp) && !stamp.compact;
    recent->starts =
        (RecentStamps){g_strdup(since), .is_indexed = indexes_lead_with(indexes, search->stamp)};
    recent->ends.is_indexed =
        layout->valid_to == NULL || indexes_lead_with(indexes, layout->valid_to);
    recent->is_indexed = recent->starts.is_indexed && recent->ends.is_indexed;
    if (layout->valid_to != NULL)
        recent->ends.since =
            stamp_spell(layout->valid_to, since, moment_add(recent->at, layout->end_offset));
    for (guint each = 0; recent->marker == NULL && each < seen->count; each++) {
        Moment at;
        if (moment_parse(rows_text(seen, each, LOOK_END), &at) &&
            moment_compare(at, moment_far_future()) >= 0)
            recent->marker = g_strdup(rows_text(seen, each, LOOK_END));
    }
    recent->order = g_strdup(search->order);
    recent->added = sql_compare(dialect, "t", search->stamp, ">", since);
    if (search->id == NULL)
        return recent;
    recent->id = g_strdup(search->id);
    recent->ordinal = g_strdup(search->ordinal);
    recent->may_renumber = indexes->len == 0;
    recent->above =
        g_strdup_printf("%s > %" G_GINT64_FORMAT, search->id, rows_number(seen, 0, LOOK_TOP_ID));
    return recent;
}

/* A scan can test the flag of every open row, against that of the newest. */
static bool read_flag(const Search *search, Recent *recent, GError **error)
{
    const Dialect *dialect = search->warehouse->dialect;
    const Layout *layout = search->table->layout;
    if (layout->valid_to == NULL || layout->current == NULL || recent->is_indexed)
        return true;
    g_autofree char *flag = sql_shown(dialect, "t", layout->current);
    g_autofree char *open = sql_equals(dialect, "t", layout->valid_to, recent->marker);
    g_autofree char *backwards = g_strconcat(search->order, " DESC", NULL);
    g_autoptr(Rows) newest =
        warehouse_ask(search->warehouse, error, search->order != NULL ? "page" : "first_rows",
                      "columns", flag, "source", search->table->sql, "where", open, "order",
                      backwards, "limit", "1", "offset", "0", NULL);
    recent->flag = newest != NULL ? g_strdup(rows_text(newest, 0, 0)) : NULL;
    return newest != NULL;
}

static gint64 rows_before(const Rows *seen, guint end)
{
    gint64 rows = 0;
    for (guint row = 0; row < end; row++)
        rows += rows_number(seen, row, LOOK_ROWS);
    return rows;
}

/* It looks further back until it has found a stamp, or would have to read much of the table. */
static bool search_tail(Search *search, const Depth *depth, Recent **recent, GError **error)
{
    const Table *table = search->table;
    gint64 rows = FIRST_TAIL;
    for (guint stamps = MIN(depth->loads, MOST_STAMPS) + 1000; stamps <= MOST_STAMPS;) {
        g_autoptr(Rows) seen = look(search, rows, stamps, error);
        if (seen == NULL)
            return false;
        search->numbered = table->layout->shape == SHAPE_BATCH &&
                           moment_parse_number(rows_text(seen, 0, LOOK_STAMP), &(Moment){0});
        guint row = 0;
        const Pick found = search->numbered && search->stamp->type == TYPE_TEXT
                               ? PICK_NONE
                               : pick(search, seen, depth, &row);
        const gint64 counted = rows_before(seen, seen->count);
        const bool saw_all = seen->count < stamps && (search->order == NULL || counted < rows);
        const gint64 top = rows_number(seen, 0, LOOK_TOP_ID);
        const gint64 size = saw_all                                ? counted
                            : table->estimate > 0 || top < counted ? table->estimate
                                                                   : top;
        if (found == PICK_FOUND && (size <= 0 || rows_before(seen, row) * 2 <= size ||
                                    search->warehouse->options.always_recent))
            *recent = recent_new(search, seen, row);
        if (found != PICK_FURTHER || depth->looks_once || saw_all ||
            (depth->is_listing && seen->count == stamps))
            break;
        if (seen->count == stamps)
            stamps *= FURTHER;
        else if (size > 0 && rows * FURTHER * 2 > size)
            break;
        else
            rows *= FURTHER;
    }
    return true;
}

bool recent_find(Warehouse *warehouse, const Table *table, const Depth *depth, Recent **recent,
                 GError **error)
{
    bool large = depth->is_listing;
    *recent = NULL;
    if (!recent_is_possible(warehouse->dialect, table))
        return true;
    if (!large && !is_large(warehouse, table, &large, error))
        return false;
    const Facts *facts = large ? facts_get(warehouse, table, error) : NULL;
    if (facts == NULL)
        return !large;
    const Column *stamp = layout_stamp_column(table->layout);
    g_autofree char *id = recent_id(facts);
    g_autofree char *by_stamp = sql_column("t", stamp);
    g_autofree char *ordinal = ordinal_of(facts);
    Search search = {warehouse,
                     table,
                     facts,
                     stamp,
                     id,
                     ordinal,
                     .order = indexes_lead_with(facts->indexes, stamp) ? by_stamp : ordinal};
    g_autoptr(Recent) found = NULL;
    if (search.order == NULL && depth->looks_once)
        return true;
    if (!search_tail(&search, depth, &found, error) ||
        (found != NULL && !read_flag(&search, found, error)))
        return false;
    if (found != NULL)
        found->where = sieve_recent(warehouse->dialect, table, found, search.numbered);
    *recent = g_steal_pointer(&found);
    return true;
}

const char *recent_rows(const Timeline *timeline)
{
    return timeline->recent != NULL ? timeline->recent->where : "1 = 1";
}

const char *recent_ordinal(const Timeline *timeline)
{
    return timeline->recent != NULL ? timeline->recent->ordinal : NULL;
}

static void narrow(const Recent *recent, RecentStamps *stamps, gint64 first_id)
{
    if (recent->ordinal != NULL && !stamps->is_indexed)
        stamps->near = g_strdup_printf("%s >= %" G_GINT64_FORMAT, recent->ordinal, first_id);
}

void recent_trim_tallies(Timeline *timeline, Scan *scan)
{
    Recent *recent = timeline->recent;
    if (recent == NULL)
        return;
    guint kept = 0;
    gint64 first_ids[] = {G_MAXINT64, G_MAXINT64};
    for (guint i = 0; i < scan->tallies->len; i++) {
        const Tally tally = g_array_index(scan->tallies, Tally, i);
        const gint64 offset = tally.is_end ? timeline->table->layout->end_offset : 0;
        if (moment_compare(moment_add(tally.at, -offset), recent->at) <= 0)
            continue;
        g_array_index(scan->tallies, Tally, kept++) = tally;
        recent->rows += tally.inserted;
        first_ids[tally.is_end] = MIN(first_ids[tally.is_end], tally.first_id);
    }
    narrow(recent, &recent->starts, first_ids[false]);
    narrow(recent, &recent->ends, first_ids[true]);
    g_array_set_size(scan->tallies, kept);
    Tally *older = scan_add(scan, recent->starts.since, recent->at);
    older->inserted = 1;
    older->earliest = older->latest = recent->at;
    g_array_sort(scan->tallies, scan_compare);
}

void recent_trim_loads(Timeline *timeline)
{
    const Recent *recent = timeline->recent;
    if (recent == NULL)
        return;
    timeline->rows = -1;
    FOR_EACH (Load, load, timeline->loads) {
        if (load->starts->len > 0 && g_str_equal(load->starts->pdata[0], recent->starts.since)) {
            g_ptr_array_remove_range(timeline->loads, load_at, timeline->loads->len - load_at);
            break;
        }
        if (load->stamped && load->last_end == NULL)
            load->last_end = g_strdup(recent->ends.since);
    }
    if (!g_ptr_array_find(timeline->loads, timeline->last, NULL))
        timeline->last = NULL;
}

char *recent_narrow(const Timeline *timeline, const char *where, bool closed)
{
    const Recent *recent = timeline->recent;
    return g_strjoin(" AND ", where,
                     recent == NULL ? NULL : (closed ? recent->ends : recent->starts).near, NULL);
}
