#include "shapes/versioned/by_run.h"

#include "base/i18n.h"
#include "base/text.h"
#include "loads/marker.h"
#include "shapes/groups.h"
#include "shapes/shape.h"
#include "shapes/versioned/clocks.h"
#include "sql/quote.h"

extern const Shape shape_batch;

static void refuse_end(Timeline *timeline, const char *end)
{
    timeline->unreadable = true;
    checks_add(timeline->checks, CHECK_FINAL, "ambiguous-boundary",
               N_("%s holds \"%s\" in %s, which is neither an ISO time nor a yyyymmdd date."),
               timeline->table->label, end, timeline->table->layout->valid_to->name);
}

/* Source times may all differ, so the closed rows are grouped by their flag alone. */
static bool read_markers(Warehouse *warehouse, Timeline *timeline, GError **error)
{
    const Table *table = timeline->table;
    const Layout *layout = table->layout;
    g_autofree char *shown = sql_shown(warehouse->dialect, "t", layout->valid_to);
    g_autofree char *dated = sql_compare(warehouse->dialect, "t", layout->valid_to, "IS NOT", NULL);
    g_autoptr(Rows) model = warehouse_ask(warehouse, error, "first_rows", "columns", shown,
                                          "source", table->sql, "where", dated, "limit", "1", NULL);
    if (model == NULL)
        return false;
    Moment at;
    const char *text = rows_text(model, 0, 0);
    const bool is_time = moment_parse(text, &at);
    if (text != NULL && !is_time && !marker_is_stated(layout, text))
        refuse_end(timeline, text);
    timeline->far_end = stamp_far_bound(layout->valid_to, is_time ? text : NULL);
    if (timeline->unreadable)
        return true;
    g_autofree char *open = cut_is_open(timeline, "t");
    g_autofree char *closed = cut_is_closed(timeline, "t");
    const Grouping by_end = {
        .columns = {[GROUP_STAMP] = layout->valid_to, [GROUP_FLAG] = layout->current}};
    const Grouping by_flag = {
        .columns = {[GROUP_STAMP] = layout->run, [GROUP_FLAG] = layout->current}};
    g_autoptr(Rows) opens = groups_read(warehouse, table, &by_end, open, error);
    g_autoptr(Rows) flags =
        opens != NULL ? groups_read(warehouse, table, &by_flag, closed, error) : NULL;
    if (flags == NULL)
        return false;
    g_autoptr(GPtrArray) closed_flags = markers_new();
    for (guint row = 0; row < opens->count; row++)
        markers_add(timeline->markers, rows_text(opens, row, GROUP_STAMP),
                    rows_text(opens, row, GROUP_FLAG), rows_number(opens, row, GROUP_ROWS),
                    (Moment){0});
    for (guint row = 0; row < flags->count; row++)
        markers_add(closed_flags, NULL, rows_text(flags, row, GROUP_FLAG),
                    rows_number(flags, row, GROUP_ROWS), (Moment){0});
    markers_note_closed(timeline, closed_flags);
    return true;
}

/* With another offset than the rule's, no version would be found to follow another. */
static bool check_offset(Warehouse *warehouse, Timeline *timeline, GError **error)
{
    g_autoptr(Rows) pairs = clocks_read_successions(warehouse, timeline, error);
    g_autoptr(GHashTable) votes = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    const gint64 stated = timeline->table->layout->end_offset;
    gint64 shown = stated;
    guint best = 0;
    for (guint row = 0; pairs != NULL && row < pairs->count; row++) {
        Moment end;
        Moment next;
        if (!clocks_parse(timeline, rows_text(pairs, row, 0), &end) ||
            !clocks_parse(timeline, rows_text(pairs, row, 1), &next) ||
            moment_compare(end, next) > 0 || next.seconds - end.seconds > 86400)
            continue;
        const gint64 offset =
            (end.seconds - next.seconds) * NANOS_PER_SECOND + end.nanos - next.nanos;
        const guint count = GPOINTER_TO_UINT(g_hash_table_lookup(votes, &offset)) + 1;
        g_hash_table_insert(votes, g_memdup2(&offset, sizeof offset), GUINT_TO_POINTER(count));
        if (count > best || (count == best && offset == stated)) {
            best = count;
            shown = offset;
        }
    }
    g_autofree char *text = rule_offset_text(shown);
    if (shown != stated)
        check_suggest(
            checks_add(timeline->checks, CHECK_BLOCKER, "ambiguous-boundary",
                       N_("The data in %s shows an offset of %s between an end and the next start, "
                          "which no rule states."),
                       timeline->table->label, text),
            "end_offset", text);
    return pairs != NULL;
}

/* A loader that stamps the version that it closes has overwritten the run that wrote it. */
static bool check_kept_runs(Warehouse *warehouse, Timeline *timeline, GError **error)
{
    const Layout *layout = timeline->table->layout;
    g_autofree char *source = cut_neighbours(timeline, layout->key, layout->run);
    g_autoptr(Rows) rows =
        warehouse_ask(warehouse, error, "totals", "columns",
                      ", SUM(CASE WHEN t.next_loaded = t.loaded THEN 0 ELSE 1 END)", "source",
                      source, "where", "t.is_open = 0 AND t.next_is_open = 1", NULL);
    if (rows != NULL && rows_number(rows, 0, 0) > 0 && rows_number(rows, 0, 1) == 0)
        check_suggest(
            checks_add(timeline->checks, CHECK_BLOCKER, "not-history",
                       N_("In %s, each version has the same %s as the one that it closed, so that "
                          "column does not show which run wrote a closed version."),
                       timeline->table->label, layout->run->name),
            NULL, NULL);
    return rows != NULL;
}

static bool check_key(Warehouse *warehouse, Timeline *timeline, GError **error)
{
    g_autofree char *closed = cut_is_closed(timeline, "t");
    FOR_EACH (const Column, column, timeline->table->layout->key) {
        g_autofree char *null = sql_equals(warehouse->dialect, "t", column, NULL);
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

static bool count_closed(Warehouse *warehouse, Timeline *timeline, const Scan *scan, GError **error)
{
    const Table *table = timeline->table;
    g_autofree char *follows = cut_succeeds(timeline, "s", "t");
    g_autofree char *others = cut_searched(timeline, NULL);
    g_autofree char *where =
        g_strdup_printf("EXISTS (SELECT 1 FROM %s AS s WHERE %s)", others, follows);
    const Grouping by_run = {.columns = {[GROUP_STAMP] = table->layout->run}};
    g_autoptr(Rows) rows = groups_read(warehouse, table, &by_run, where, error);
    g_autoptr(GHashTable) tallies = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < scan->tallies->len; i++) {
        Tally *tally = &g_array_index(scan->tallies, Tally, i);
        g_hash_table_insert(tallies, (gpointer)tally->text, tally);
    }
    for (guint row = 0; rows != NULL && row < rows->count; row++) {
        const char *value = rows_text(rows, row, GROUP_STAMP);
        Tally *tally = value != NULL ? g_hash_table_lookup(tallies, value) : NULL;
        if (tally != NULL)
            tally->closed = rows_number(rows, row, GROUP_ROWS);
    }
    return rows != NULL;
}

static bool read_lone_ends(Warehouse *warehouse, Timeline *timeline, GError **error)
{
    const Table *table = timeline->table;
    const Layout *layout = table->layout;
    g_autofree char *closed = cut_is_closed(timeline, "t");
    g_autofree char *follows = cut_succeeds(timeline, "t", "s");
    g_autofree char *others = cut_searched(timeline, NULL);
    g_autofree char *lone = g_strdup_printf("%s AND NOT EXISTS (SELECT 1 FROM %s AS s WHERE %s)",
                                            closed, others, follows);
    const Grouping by_end = {.columns = {[GROUP_STAMP] = layout->valid_to}};
    timeline->lone_ends = groups_read(warehouse, table, &by_end, lone, error);
    if (timeline->lone_ends == NULL || timeline->lone_ends->count == 0)
        return timeline->lone_ends != NULL;
    Moment at;
    for (guint row = 0; !timeline->unreadable && row < timeline->lone_ends->count; row++) {
        if (!moment_parse(rows_text(timeline->lone_ends, row, GROUP_STAMP), &at))
            refuse_end(timeline, rows_text(timeline->lone_ends, row, GROUP_STAMP));
    }
    g_autofree char *epoch = stamp_spell(layout->valid_from, NULL, (Moment){.seconds = 86400});
    g_autofree char *real = sql_compare(warehouse->dialect, "t", layout->valid_from, ">", epoch);
    const Grouping starts = {
        .columns = {[GROUP_STAMP] = layout->run, [GROUP_LEAST] = layout->valid_from}};
    timeline->periods = groups_read(warehouse, table, &starts, real, error);
    return timeline->periods != NULL;
}

bool by_run_scan(Warehouse *warehouse, Timeline *timeline, Scan *scan, GError **error)
{
    const Layout *layout = timeline->table->layout;
    timeline->closes = true;
    if (!shape_batch.scan(warehouse, timeline, scan, error) ||
        !read_markers(warehouse, timeline, error))
        return false;
    if (layout->key->len == 0) {
        timeline->unreadable = true;
        checks_add(timeline->checks, CHECK_FINAL, "source-time",
                   N_("The versions of %s go by %s, so only a version's successor shows which run "
                      "closed it. Set key in the table's rule."),
                   timeline->table->label, layout->run->name);
    }
    return timeline->unreadable ||
           (clocks_learn_validity(warehouse, timeline, error) &&
            check_offset(warehouse, timeline, error) && check_key(warehouse, timeline, error) &&
            check_kept_runs(warehouse, timeline, error) &&
            count_closed(warehouse, timeline, scan, error) &&
            read_lone_ends(warehouse, timeline, error));
}

/* The times that one load may have written as ends. */
typedef struct {
    Load *load;
    const Run *run; /* where its times can be compared with the table's */
    Moment least;   /* of its own starts, and those of all later loads */
    Moment limit;   /* no end of its own lies later */
} Reach;

typedef struct {
    Moment at;
    const char *text;
    gint64 rows;
} LoneEnd;

static int by_time(gconstpointer left, gconstpointer right)
{
    return moment_compare(((const LoneEnd *)left)->at, ((const LoneEnd *)right)->at);
}

/* Oldest first. A logged run may have closed versions and added none. */
static GArray *reaches_of(const Timeline *timeline, bool zoned)
{
    g_autoptr(GHashTable) rows = g_hash_table_new(g_str_hash, g_str_equal);
    const Rows *periods = timeline->periods;
    for (guint row = 0; row < periods->count; row++) {
        if (rows_text(periods, row, GROUP_STAMP) != NULL)
            g_hash_table_insert(rows, (gpointer)rows_text(periods, row, GROUP_STAMP),
                                GUINT_TO_POINTER(row + 1));
    }
    GArray *reaches = g_array_new(FALSE, FALSE, sizeof(Reach));
    Moment least = moment_far_future();
    FOR_EACH (Load, load, timeline->loads) {
        const guint row = GPOINTER_TO_UINT(g_hash_table_lookup(rows, load->id)) - 1;
        const Run *run = load->run != NULL && load->run->zoned == zoned && !load->run->unplaced
                             ? load->run
                             : NULL;
        Reach reach = {load, run, .limit = {.seconds = G_MININT32}};
        Moment first;
        if (load->undone || (!load->stamped && reach.run == NULL))
            continue;
        if (moment_parse(rows_text(periods, row, GROUP_LEAST), &first) &&
            moment_compare(first, least) < 0)
            least = first;
        reach.least = least;
        moment_parse(rows_text(periods, row, GROUP_GREATEST), &reach.limit);
        if (run != NULL && run->has_finished && run->finished.seconds >= reach.limit.seconds)
            reach.limit = (Moment){run->finished.seconds, NANOS_PER_SECOND - 1};
        g_array_append_val(reaches, reach);
    }
    for (guint i = 0; i < reaches->len / 2; i++) {
        const Reach newer = g_array_index(reaches, Reach, i);
        g_array_index(reaches, Reach, i) = g_array_index(reaches, Reach, reaches->len - 1 - i);
        g_array_index(reaches, Reach, reaches->len - 1 - i) = newer;
    }
    return reaches;
}

/* An end goes to the first load that reaches its time, unless others may have written it too. */
static void place_end(GArray *reaches, guint nth, const LoneEnd *end)
{
    Reach *reach = &g_array_index(reaches, Reach, nth);
    Load *load = reach->load;
    const bool reached = moment_compare(end->at, reach->limit) <= 0;
    const bool in_run = reach->run != NULL && end->at.seconds >= reach->run->started.seconds;
    g_ptr_array_add(load->ends, g_strdup(end->text));
    load->closed += end->rows;
    load->stamped = true;
    /* Without the log's word, it may lie between two loads' starts. */
    if (nth > 0 && reach[-1].run == NULL && moment_compare(end->at, reach->least) < 0)
        reach[-1].load->unsure_end = end->text;
    /* Later loads have brought changes from before it, or the one before added nothing at all. */
    for (guint i = nth; !(reached && in_run) && i + 1 < reaches->len; i++) {
        const Reach *own = &g_array_index(reaches, Reach, i);
        if (moment_compare(own[1].least, end->at) > 0 && own->load->starts->len > 0 &&
            own->load->status != STATUS_FAILED)
            break;
        own->load->unsure_end = end->text;
    }
    /* After the newest load, it may be that of a run which only closed versions. */
    if (!reached && nth > 0)
        reach[-1].load->unsure_end = end->text;
}

void by_run_place_ends(Timeline *timeline)
{
    const Rows *rows = timeline->lone_ends;
    if (timeline->periods == NULL)
        return;
    g_autoptr(GArray) ends = g_array_new(FALSE, FALSE, sizeof(LoneEnd));
    Stamp stamp = {0};
    for (guint row = 0; row < rows->count; row++) {
        stamp_parse(rows_text(rows, row, GROUP_STAMP), &stamp);
        const LoneEnd end = {moment_add(stamp.at, -timeline->table->layout->end_offset),
                             rows_text(rows, row, GROUP_STAMP), rows_number(rows, row, GROUP_ROWS)};
        g_array_append_val(ends, end);
    }
    g_array_sort(ends, by_time);
    g_autoptr(GArray) reaches = reaches_of(timeline, stamp_is_zoned(&stamp));
    for (guint i = 0, nth = 0; reaches->len > 0 && i < ends->len; i++) {
        const LoneEnd *end = &g_array_index(ends, LoneEnd, i);
        while (nth + 1 < reaches->len &&
               moment_compare(g_array_index(reaches, Reach, nth).limit, end->at) < 0)
            nth++;
        place_end(reaches, nth, end);
    }
    const Load *before = NULL;
    for (guint i = 0; i < reaches->len; i++) {
        Load *load = g_array_index(reaches, Reach, i).load;
        const char *last = before != NULL ? before->last_end : NULL;
        text_take(&load->last_end,
                  g_strdup(load->ends->len > 0 ? load->ends->pdata[load->ends->len - 1] : last));
        if (load->last_start == NULL && before != NULL)
            load->last_start = g_strdup(before->last_start);
        before = load;
    }
}

static void refuse_unsure(Plan *plan, const Target *target, const Load *load)
{
    if (load != NULL && load->unsure_end != NULL)
        checks_add(plan->checks, CHECK_BLOCKER, "source-time",
                   N_("A version in %s ends at %s and has no successor, and nothing shows whether "
                      "the load %s closed it or a later one. Accept this to go by its time."),
                   target->table->label, load->unsure_end, load->id);
}

void by_run_check_cuts(Plan *plan, const Target *target)
{
    const Load *newer = NULL;
    if (target->timeline->periods == NULL)
        return;
    FOR_EACH (const Load, load, target->timeline->loads) {
        if (!load_is_live(load))
            continue;
        if (newer != NULL && g_ptr_array_find(target->removes, newer, NULL) !=
                                 g_ptr_array_find(target->removes, load, NULL))
            refuse_unsure(plan, target, load);
        newer = load;
    }
}
