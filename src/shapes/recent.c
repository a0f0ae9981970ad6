#include "shapes/recent.h"

#include "base/text.h"
#include "catalog/layout.h"
#include "sql/quote.h"

enum { FIRST_TAIL = 1 << 17, FURTHER = 4, MOST_STAMPS = 300000, YEAR_2000 = 946684800 };

/* The columns of a look. */
enum { LOOK_ROWS, LOOK_STAMP, LOOK_LEAST_ID, LOOK_TOP_ID, LOOK_END };

typedef struct {
    Warehouse *warehouse;
    const Table *table;
    const Facts *facts;
    const Column *stamp;
    char *id;          /* SQL for a whole number that the rows are indexed by, or NULL */
    const char *order; /* that, or the stamp where it has an index; or NULL */
    bool numbered;
    bool is_scanned; /* the stamps are times, and one of their columns has no index */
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
    g_autofree char *limit = g_strdup_printf("%d", RECENT_LARGE_ROWS);
    g_autofree char *first = sql_fill(warehouse->dialect, "first_rows", "columns", "1 AS one",
                                      "source", table->sql, "where", "1 = 1", "limit", limit, NULL);
    g_autofree char *source = g_strdup_printf("(%s)", first);
    if (rows <= 0 && !warehouse_count(warehouse, source, "1 = 1", &rows, error))
        return false;
    *large = rows >= RECENT_LARGE_ROWS || warehouse->options.always_recent;
    return true;
}

char *recent_id(const Facts *facts)
{
    const Column *key = facts->key->len == 1 ? facts->key->pdata[0] : NULL;
    if (key != NULL && key->type == TYPE_INTEGER)
        return sql_column("t", key);
    const char *rowid = facts_detail(facts, "rowid");
    return rowid != NULL ? g_strconcat("t.", rowid, NULL) : NULL;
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
    g_autofree char *cells =
        g_strdup_printf("%s AS stamp, %s AS id, %s AS ends", stamp,
                        search->id != NULL && search->order == search->id ? search->id : "0",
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
    g_autofree char *columns =
        g_strdup_printf("t.size, %s, t.id, %s, %s", shown_stamp, top, shown_end);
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
            (!search->numbered && at.seconds < YEAR_2000))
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

/* An index serves each of these, once the engine knows that few rows meet it. */
static char *seldom(const Search *search, const Column *column, const char *relation,
                    const char *value)
{
    const Dialect *dialect = search->warehouse->dialect;
    g_autofree char *condition = sql_compare(dialect, "t", column, relation, value);
    return sql_fill(dialect, search->is_scanned ? "scanned_time" : "seldom", "value", condition,
                    NULL);
}

/* Where times are text, a later one may sort earlier if it is spelled in another way or zone. */
static char *later_than(const Search *search, const Column *column, const char *bound)
{
    const gint64 widest_zones = 27 * (3600 * NANOS_PER_SECOND);
    const Dialect *dialect = search->warehouse->dialect;
    Stamp stamp;
    if (search->numbered || dialect->has_time_types || !stamp_parse(bound, &stamp) || stamp.compact)
        return seldom(search, column, ">", bound);
    g_autofree char *pattern = g_strdup(bound);
    for (size_t i = 0; i + strlen(stamp.zone) < strlen(bound); i++)
        pattern[i] = (char)(g_ascii_isdigit(pattern[i]) ? '?' : pattern[i]);
    g_autofree char *day =
        stamp_spell(column, NULL, (Moment){.seconds = moment_add(stamp.at, -widest_zones).seconds});
    g_autofree char *near = seldom(search, column, ">=", day);
    g_autofree char *later = sql_compare(dialect, "t", column, ">", bound);
    g_autofree char *other = sql_compare(dialect, "t", column, "NOT GLOB", pattern);
    return g_strdup_printf("%s AND (%s OR %s)", near, later, other);
}

/* Fixed members, and any text that is no time and sorts below all that are. */
static void add_early(const Search *search, GPtrArray *terms, const Column *column,
                      const char *model)
{
    g_autofree char *early = stamp_spell(column, model, (Moment){.seconds = YEAR_2000});
    g_ptr_array_add(terms, seldom(search, column, "<", early));
}

/* Of the older rows that are open, only those that bear the usual marker are left out. */
static void add_ends(const Search *search, const Rows *seen, Recent *recent, GPtrArray *terms)
{
    const Column *end = search->table->layout->valid_to;
    const char *marker = NULL;
    for (guint row = 0; marker == NULL && row < seen->count; row++) {
        Moment at;
        if (moment_parse(rows_text(seen, row, LOOK_END), &at) &&
            moment_compare(at, moment_far_future()) >= 0)
            marker = rows_text(seen, row, LOOK_END);
    }
    recent->marker = g_strdup(marker);
    g_autofree char *later = later_than(search, end, recent->ends_since);
    if (!search->warehouse->dialect->has_time_types)
        add_early(search, terms, end, recent->ends_since);
    if (marker == NULL) {
        g_ptr_array_add(terms, g_steal_pointer(&later));
        return;
    }
    g_autofree char *below = seldom(search, end, "<", marker);
    text_list_add(terms, "%s AND %s", later, below);
    g_ptr_array_add(terms, seldom(search, end, ">", marker));
    if (end->nullable)
        g_ptr_array_add(terms, seldom(search, end, "IS", NULL));
}

static Recent *recent_new(Search *search, const Rows *seen, guint row)
{
    const Layout *layout = search->table->layout;
    Recent *recent = g_new0(Recent, 1);
    recent->since = g_strdup(rows_text(seen, row, LOOK_STAMP));
    parse(search, recent->since, &recent->at);
    recent->order = g_strdup(search->order);
    recent->added = sql_compare(search->warehouse->dialect, "t", search->stamp, ">", recent->since);
    recent->id = g_strdup(search->id);

    const GPtrArray *indexes = search->facts->indexes;
    Stamp stamp;
    search->is_scanned =
        stamp_parse(recent->since, &stamp) && !stamp.compact &&
        !(indexes_lead_with(indexes, search->stamp) &&
          (layout->valid_to == NULL || indexes_lead_with(indexes, layout->valid_to)));
    g_autoptr(GPtrArray) terms = text_list_new();
    g_ptr_array_add(terms, later_than(search, search->stamp, recent->since));
    if (!search->numbered)
        add_early(search, terms, search->stamp, recent->since);
    if (search->stamp->nullable)
        g_ptr_array_add(terms, seldom(search, search->stamp, "IS", NULL));
    if (layout->valid_to != NULL) {
        recent->ends_since = stamp_spell(layout->valid_to, recent->since,
                                         moment_add(recent->at, layout->end_offset));
        add_ends(search, seen, recent, terms);
    }
    g_autofree char *any = text_join(terms, " OR ");
    recent->where = g_strdup_printf("(%s)", any);

    gint64 least = G_MAXINT64;
    for (guint newer = 0; newer < row; newer++)
        least = MIN(least, rows_number(seen, newer, LOOK_LEAST_ID));
    if (search->id != NULL && search->order == search->id)
        recent->near = g_strdup_printf("%s >= %" G_GINT64_FORMAT, search->id, least);
    if (search->id != NULL)
        recent->above = g_strdup_printf("%s > %" G_GINT64_FORMAT, search->id,
                                        rows_number(seen, 0, LOOK_TOP_ID));
    return recent;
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
        const gint64 size = saw_all ? counted : table->estimate;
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
    Search search = {warehouse, table,
                     facts,     stamp,
                     id,        .order = indexes_lead_with(facts->indexes, stamp) ? by_stamp : id};
    return (search.order == NULL && depth->looks_once) ||
           search_tail(&search, depth, recent, error);
}

const char *recent_rows(const Timeline *timeline)
{
    return timeline->recent != NULL ? timeline->recent->where : "1 = 1";
}

void recent_trim_tallies(Timeline *timeline, Scan *scan)
{
    Recent *recent = timeline->recent;
    if (recent == NULL)
        return;
    guint kept = 0;
    for (guint i = 0; i < scan->tallies->len; i++) {
        const Tally tally = g_array_index(scan->tallies, Tally, i);
        const gint64 offset = tally.is_end ? timeline->table->layout->end_offset : 0;
        if (moment_compare(moment_add(tally.at, -offset), recent->at) <= 0)
            continue;
        g_array_index(scan->tallies, Tally, kept++) = tally;
        recent->rows += tally.inserted;
    }
    g_array_set_size(scan->tallies, kept);
    Tally *older = scan_add(scan, recent->since, recent->at);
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
        if (load->starts->len > 0 && g_str_equal(load->starts->pdata[0], recent->since)) {
            g_ptr_array_remove_range(timeline->loads, load_at, timeline->loads->len - load_at);
            break;
        }
        if (load->stamped && load->last_end == NULL)
            load->last_end = g_strdup(recent->ends_since);
    }
    if (!g_ptr_array_find(timeline->loads, timeline->last, NULL))
        timeline->last = NULL;
}

/* How many of the first open rows, which are mostly old ones, have another flag than the newest. */
static char *other_flags(const Timeline *timeline)
{
    if (timeline->flag == NULL)
        return g_strdup("0");
    const Dialect *dialect = timeline->catalog->dialect;
    const Marker *marker = timeline->markers->pdata[0];
    g_autofree char *open =
        sql_equals(dialect, "t", timeline->table->layout->valid_to, marker->end);
    g_autofree char *flag = sql_column("t", timeline->flag);
    g_autofree char *first = sql_fill(dialect, "first_rows", "columns", flag, "source",
                                      timeline->table->sql, "where", open, "limit", "300", NULL);
    g_autofree char *same = sql_equals(dialect, "t", timeline->flag, marker->flag);
    g_autofree char *other = sql_unless(same);
    return g_strdup_printf("(SELECT COUNT(*) FROM (%s) AS t WHERE %s)", first, other);
}

static char *highest_kept(const Cut *cut)
{
    const Timeline *timeline = cut->timeline;
    if (timeline->recent->id == NULL)
        return g_strdup("NULL");
    g_autofree char *removes = cut_removes(cut, "t");
    g_autofree char *stays = sql_unless(removes);
    g_autofree char *backwards = g_strconcat(timeline->recent->id, " DESC", NULL);
    g_autofree char *query = sql_fill(timeline->catalog->dialect, "page", "columns",
                                      timeline->recent->id, "source", timeline->table->sql, "where",
                                      stays, "order", backwards, "limit", "1", "offset", "0", NULL);
    return g_strdup_printf("(%s)", query);
}

/*
 * A key's current row is found among its versions, or among the open rows. This counts those up to
 * where the first is the shorter way, as keys may have few versions or hundreds.
 */
static char *count_open(const Cut *cut, const Facts *facts, gint64 *few)
{
    enum { FOR_EACH_ROW = 12 };
    const Timeline *timeline = cut->timeline;
    const Dialect *dialect = timeline->catalog->dialect;
    const Layout *layout = timeline->table->layout;
    if (!timeline->closes || layout->key->len == 0 ||
        !indexes_lead_with(facts->indexes, layout->valid_to))
        return g_strdup("0");
    *few = 1;
    if (!indexes_lead_with(facts->indexes, layout->key->pdata[0]))
        return g_strdup("0");
    FOR_EACH (const Load, load, cut->removed)
        *few += FOR_EACH_ROW * MAX(load->inserted, load->closed);
    g_autofree char *open = sql_equals(dialect, "t", layout->valid_to, timeline->recent->marker);
    g_autofree char *limit = g_strdup_printf("%" G_GINT64_FORMAT, *few);
    g_autofree char *first = sql_fill(dialect, "first_rows", "columns", "1 AS one", "source",
                                      timeline->table->sql, "where", open, "limit", limit, NULL);
    return g_strdup_printf("(SELECT COUNT(*) FROM (%s) AS t)", first);
}

static char *is_open_or_recent(const Timeline *timeline)
{
    const Dialect *dialect = timeline->catalog->dialect;
    const Column *end = timeline->table->layout->valid_to;
    g_autofree char *later = sql_compare(dialect, "t", end, ">", timeline->recent->ends_since);
    g_autofree char *null = sql_equals(dialect, "t", end, NULL);
    g_autofree char *few_later = sql_fill(dialect, "seldom", "value", later, NULL);
    g_autofree char *few_null = sql_fill(dialect, "seldom", "value", null, NULL);
    return end->nullable ? g_strdup_printf("(%s OR %s)", few_later, few_null) : g_strdup(few_later);
}

bool recent_confirm(Warehouse *warehouse, const Cut *cut, bool *holds, GError **error)
{
    const Timeline *timeline = cut->timeline;
    Recent *recent = timeline->recent;
    const Facts *facts = facts_get(warehouse, timeline->table, error);
    if (facts == NULL)
        return false;
    gint64 few = 0;
    g_autofree char *open = count_open(cut, facts, &few);
    g_autofree char *real = timeline->has_ghosts ? cut_is_no_ghost(timeline, "t") : NULL;
    text_take(&recent->added, g_strjoin(" AND ", recent->added, real, NULL));
    g_autofree char *near =
        recent->near != NULL ? recent_narrow(timeline, recent->added) : g_strdup("1 = 0");
    g_autofree char *count = sql_fill(warehouse->dialect, "count_rows", "source",
                                      timeline->table->sql, "where", near, NULL);
    g_autofree char *flags = other_flags(timeline);
    g_autofree char *top = highest_kept(cut);
    g_autoptr(Rows) rows =
        warehouse_query(warehouse, error, "SELECT (%s), %s, %s, %s", count, flags, top, open);
    if (rows == NULL)
        return false;
    if (rows_number(rows, 0, 0) != recent->rows)
        g_clear_pointer(&recent->near, g_free);
    *holds = rows_number(rows, 0, 1) == 0;
    recent->top_kept = g_strdup(rows_text(rows, 0, 2));
    recent->open = rows_number(rows, 0, 3) < few ? is_open_or_recent(timeline) : NULL;
    return true;
}

char *recent_narrow(const Timeline *timeline, const char *where)
{
    return g_strjoin(" AND ", where, timeline->recent != NULL ? timeline->recent->near : NULL,
                     NULL);
}
