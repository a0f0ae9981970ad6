#include "shapes/versioned/periods.h"

#include "base/i18n.h"
#include "base/text.h"
#include "shapes/recent.h"
#include "sql/quote.h"

enum { MOST_SHARE = 10 };

static bool is_most(gint64 some, gint64 all)
{
    return some > 0 && (all - some) * MOST_SHARE <= all;
}

/* A column of cut_neighbours() that has the type of one of the table's. */
static Column named(const Column *column, const char *name)
{
    Column renamed = *column;
    renamed.name = name;
    return renamed;
}

/* The ids have proved themselves when they rise from every version to its successor. */
static bool ids_rise(const Sample *sample, bool *rise, GError **error)
{
    *rise = false;
    for (guint i = 0; sample->id != NULL && i < sample->keys->len; i++) {
        g_autofree char *source =
            cut_neighbours(sample->timeline, sample->keys->pdata[i], sample->id);
        g_autoptr(Rows) rows =
            warehouse_ask(sample->warehouse, error, "totals", "columns",
                          ", SUM(CASE WHEN t.next_loaded < t.loaded THEN 1 ELSE 0 END)", "source",
                          source, "where", "t.next_start > t.starts", NULL);
        *rise = rows != NULL && rows_number(rows, 0, 0) > 0 && rows_number(rows, 0, 1) == 0;
        if (rows == NULL || rows_number(rows, 0, 0) > 0)
            return rows != NULL;
    }
    return true;
}

/* Only the very next id counts: ids that are cached, random or natural are in no order. */
static bool test_ids(const Sample *sample, GPtrArray *checks, GError **error)
{
    const Table *table = sample->timeline->table;
    bool objects = false;
    if (!sample_has_later_id(sample, &objects, error))
        return false;
    if (!objects)
        return true;
    g_autofree char *id = sql_column("t", sample->id);
    g_autofree char *removes = cut_removes(sample->cut, "t");
    g_autofree char *undated = cut_is_undated(sample->timeline);
    g_autofree char *dated = sql_unless(undated);
    if (!sample_any(sample, &objects, error,
                    "%s > %" G_GINT64_FORMAT
                    " AND %s AND %s AND %s - 1 IN (SELECT %s FROM %s AS t WHERE %s)",
                    id, sample->first_id, sample->stays, dated, id, id, table->sql, removes) ||
        (objects && !ids_rise(sample, &objects, error)))
        return false;
    if (objects)
        check_suggest(checks_add(checks, CHECK_BLOCKER, "source-time",
                                 N_("By %s, rows of %s that would stay came after rows that would "
                                    "go. So %s is a source's or a backdated time, not the load's."),
                                 sample->id->name, table->label,
                                 layout_stamp_column(table->layout)->name),
                      NULL, NULL);
    return true;
}

/* The live loads, newest first, down to some before the kept one. */
static GPtrArray *recent_loads(const Sample *sample, guint *kept)
{
    GPtrArray *loads = g_ptr_array_new();
    *kept = G_MAXUINT - RECENT_LOADS_BACK;
    FOR_EACH (Load, load, sample->timeline->loads) {
        *kept = load == sample->cut->kept ? loads->len : *kept;
        if (load_is_live(load) && loads->len <= *kept + RECENT_LOADS_BACK)
            g_ptr_array_add(loads, load);
    }
    return loads;
}

typedef struct {
    gint64 all;
    gint64 apart;    /* the end and the next start lie in neighbouring loads */
    guint loads;     /* that have such ends */
    const char *end; /* of a pair that the cut parts */
    const char *start;
} Successions;

static void count_successions(const Rows *pairs, const GPtrArray *loads, guint kept,
                              Successions *found)
{
    g_autoptr(GHashTable) of_end = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) of_start = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) with_ends = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < loads->len; i++) {
        FOR_EACH (char, stamp, ((const Load *)loads->pdata[i])->ends)
            g_hash_table_insert(of_end, stamp, &loads->pdata[i]);
        FOR_EACH (char, stamp, ((const Load *)loads->pdata[i])->starts)
            g_hash_table_insert(of_start, stamp, &loads->pdata[i]);
    }
    for (guint row = 0; row < pairs->count; row++) {
        gpointer *end = g_hash_table_lookup(of_end, rows_text(pairs, row, 1));
        gpointer *start = g_hash_table_lookup(of_start, rows_text(pairs, row, 2));
        found->all += end != NULL && start != NULL ? rows_number(pairs, row, 0) : 0;
        if (end == NULL || start == NULL || ABS(end - start) != 1)
            continue;
        found->apart += rows_number(pairs, row, 0);
        found->loads += g_hash_table_add(with_ends, end) ? 1 : 0;
        if (MAX(end, start) == &loads->pdata[kept]) {
            found->end = rows_text(pairs, row, 1);
            found->start = rows_text(pairs, row, 2);
        }
    }
}

static Rows *read_pairs(const Sample *sample, const GPtrArray *key, const Load *oldest,
                        GError **error)
{
    const Dialect *dialect = sample->warehouse->dialect;
    const Layout *layout = sample->timeline->table->layout;
    const Column ends = named(layout->valid_to, "ends");
    const Column next = named(layout->valid_from, "next_start");
    g_autofree char *source = cut_neighbours(sample->timeline, key, layout->valid_from);
    g_autofree char *shown_end = sql_shown(dialect, "t", &ends);
    g_autofree char *shown_next = sql_shown(dialect, "t", &next);
    g_autofree char *columns = g_strconcat(shown_end, ", ", shown_next, NULL);
    g_autofree char *recent = oldest->last_start != NULL
                                  ? sql_compare(dialect, "t", &next, ">=", oldest->last_start)
                                  : g_strdup("t.next_start IS NOT NULL");
    g_autofree char *where = g_strconcat("t.is_open = 0 AND ", recent, NULL);
    return warehouse_ask(sample->warehouse, error, "first_groups", "columns", columns, "source",
                         source, "where", where, "groups", "t.ends, t.next_start", "limit", "50000",
                         NULL);
}

/* A key that leaves and returns once is a loader's ordinary work. One that always does is not. */
static bool test_successions(const Sample *sample, GPtrArray *checks, GError **error)
{
    const Cut *cut = sample->cut;
    const Load *newest = cut->removed->pdata[0];
    const Load *first = loads_oldest(cut->removed);
    if (cut->kept == NULL || (cut->kept->inserted > 0 && first->inserted > 0 &&
                              (newest->closed > 0 || cut->kept->closed == 0)))
        return true;
    guint kept = 0;
    g_autoptr(GPtrArray) loads = recent_loads(sample, &kept);
    Successions found = {0};
    for (guint i = 0; found.all == 0 && i < sample->keys->len; i++) {
        g_autoptr(Rows) pairs =
            read_pairs(sample, sample->keys->pdata[i], loads->pdata[loads->len - 1], error);
        if (pairs == NULL)
            return false;
        count_successions(pairs, loads, kept, &found);
        if (found.end == NULL || !is_most(found.apart, found.all) ||
            (found.loads < 2 && strstr(found.end, "23:59:59") == NULL))
            continue;
        checks_add(
            checks, CHECK_BLOCKER, "ambiguous-boundary",
            N_("In %s a version ends at another time than its successor starts (%s and %s), so "
               "one run shows as two loads, and this cut lies between them. Keep both, or "
               "neither: one more with --last, or --before the earlier."),
            sample->timeline->table->label, found.end, found.start);
    }
    return true;
}

/* With the source's times, a version must still be added after the one that it follows. */
static bool test_source_times(const Sample *sample, GPtrArray *checks, GError **error)
{
    const Timeline *timeline = sample->timeline;
    const Layout *layout = timeline->table->layout;
    const Load *kept = sample->cut->kept;
    bool trails = !timeline->by_value && kept != NULL && kept->inserted == 0;
    FOR_EACH (const Load, load, sample->cut->removed)
        trails &= load->inserted == 0;
    if (trails) {
        check_suggest(
            checks_add(checks, CHECK_BLOCKER, "source-time",
                       N_("In %s the ends %s and %s lie after the newest %s, so nothing shows "
                          "which load wrote them."),
                       timeline->table->label, kept->id,
                       ((const Load *)sample->cut->removed->pdata[0])->id, layout->loaded_at->name),
            NULL, NULL);
        return true;
    }
    if (kept == NULL || kept->last_start == NULL || timeline->unsorted)
        return true;
    const Column *stamp = layout_stamp_column(layout);
    const Column loaded = named(stamp, "loaded");
    const Column next = named(stamp, "next_loaded");
    g_autofree char *source = cut_neighbours(sample->timeline, layout->key, stamp);
    g_autofree char *goes =
        sql_compare(sample->warehouse->dialect, "t", &loaded, ">", kept->last_start);
    g_autofree char *stays =
        sql_compare(sample->warehouse->dialect, "t", &next, "<=", kept->last_start);
    g_autofree char *where = g_strdup_printf("t.next_start > t.starts AND %s AND %s", goes, stays);
    bool late = false;
    if (!warehouse_any(sample->warehouse, source, where, &late, error))
        return false;
    if (late)
        check_suggest(
            checks_add(checks, CHECK_BLOCKER, "source-time",
                       N_("A removed load put a late version of %s before one that stays, and "
                          "may have moved the ends of its neighbours. What they were is gone."),
                       timeline->table->label),
            NULL, NULL);
    return true;
}

static const Column *end_of(const Sample *sample, const Column *start)
{
    g_autoptr(GRegex) word =
        g_regex_new("from|start|begin", G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    for (const char *const *end = (const char *const[]){"to", "end", "until", "thru", NULL};
         *end != NULL; end++) {
        g_autofree char *name = g_regex_replace_literal(word, start->name, -1, 0, *end, 0, NULL);
        const Column *column = table_column(sample->timeline->table, name);
        if (column != start && g_ptr_array_find(sample->columns, column, NULL))
            return column;
    }
    return NULL;
}

/* Where the columns were only guessed, another pair whose ends are starts may be the loads' own. */
static bool test_second_period(const Sample *sample, GPtrArray *checks, GError **error)
{
    const Table *table = sample->timeline->table;
    for (guint nth = 0; layout_is_guessed(table->layout) && nth < sample->columns->len; nth++) {
        const Column *start = sample->columns->pdata[nth];
        const char *model = sample_value(sample, PART_REMOVED, 0, nth);
        Stamp stamp;
        if (model == NULL || !stamp_parse(model, &stamp) ||
            (stamp_is_midnight(&stamp) && !sample->timeline->by_day))
            continue;
        const Column *end = end_of(sample, start);
        if (end == NULL || end->type != start->type)
            continue;
        g_autofree char *far = stamp_far_bound(end, model);
        g_autofree char *closed = sql_compare(sample->warehouse->dialect, "t", end, "<", far);
        g_autofree char *ends = sql_column("t", end);
        g_autofree char *starts = sql_column("t", start);
        g_autofree char *chained =
            g_strdup_printf("%s AND %s > %s AND %s IN (SELECT %s FROM %s AS t)", closed, ends,
                            starts, ends, starts, table->sql);
        gint64 all = 0;
        gint64 some = 0;
        if (!warehouse_count(sample->warehouse, table->sql, closed, &all, error) ||
            !warehouse_count(sample->warehouse, table->sql, chained, &some, error))
            return false;
        if (!is_most(some, all))
            continue;
        Check *check =
            checks_add(checks, CHECK_BLOCKER, "source-time",
                       N_("%s has a second period, %s to %s, and only a rule can say which "
                          "of the two its loads write."),
                       table->label, start->name, end->name);
        check_suggest(check, stamp_is_midnight(&stamp) ? NULL : "valid_from", start->name);
        check_suggest(check, stamp_is_midnight(&stamp) ? NULL : "valid_to", end->name);
        break;
    }
    return true;
}

static bool has_columns_of(const Table *table, const Table *other)
{
    FOR_EACH (const Column, column, other->columns) {
        const Column *own = table_column(table, column->name);
        if (own == NULL || own->type != column->type)
            return false;
    }
    return true;
}

/* A table of current rows that are overwritten, and one of the versions that they were. */
static bool test_pair(const Sample *sample, GPtrArray *checks, GError **error)
{
    const Timeline *timeline = sample->timeline;
    const Table *table = timeline->table;
    const bool only_closed =
        timeline->markers->len == 0 || ((const Marker *)timeline->markers->pdata[0])->made;
    FOR_EACH (const Table, other, timeline->catalog->tables) {
        const Table *current = only_closed ? other : table;
        const Table *history = only_closed ? table : other;
        if (timeline->has_closed != only_closed)
            break;
        if (other->internal || other->columns == table->columns ||
            !has_columns_of(history, current) ||
            table_column(other, table->layout->valid_from->name) == NULL ||
            table_column(other, table->layout->valid_to->name) == NULL)
            continue;
        g_autofree char *start = sql_column("t", table->layout->valid_from);
        g_autofree char *end = sql_column("t", table->layout->valid_to);
        g_autofree char *closed = cut_is_closed(timeline, "t");
        g_autofree char *open = cut_is_open(timeline, "t");
        g_autofree char *where =
            g_strdup_printf("NOT EXISTS (SELECT 1 FROM %s AS t WHERE %s) AND NOT EXISTS (SELECT 1 "
                            "FROM %s AS t WHERE %s) "
                            "AND %s IN (SELECT %s FROM %s AS t)",
                            history->sql, open, current->sql, closed, end, start, current->sql);
        bool paired = false;
        g_autoptr(GError) failure = NULL;
        if (!warehouse_any(sample->warehouse, history->sql, where, &paired, &failure) &&
            !warehouse_tolerates(failure, error))
            return false;
        if (paired) {
            check_suggest(
                checks_add(
                    checks, CHECK_BLOCKER, "not-history",
                    N_("The rows of %s are overwritten, and their earlier versions move to %s."),
                    current->label, history->label),
                NULL, NULL);
            break;
        }
    }
    return true;
}

bool periods_test(const Sample *sample, GPtrArray *checks, GError **error)
{
    bool (*const tests[])(const Sample *, GPtrArray *, GError **) = {
        test_pair, test_second_period,
        cut_follows_keys(sample->timeline->table->layout) ? test_source_times : test_successions,
        test_ids};
    const guint before = checks->len;
    for (size_t i = 0; checks->len == before && i < G_N_ELEMENTS(tests); i++) {
        if (!tests[i](sample, checks, error))
            return false;
    }
    return true;
}

/* Whether an undated row has an id among or just after the dated ones that lie above `bound`. */
static bool has_newer_member(const Sample *sample, const char *bound, bool *newer, GError **error)
{
    const Timeline *timeline = sample->timeline;
    g_autofree char *id = sql_column("t", sample->id);
    g_autofree char *undated = cut_is_undated(timeline);
    g_autofree char *dated = sql_unless(undated);
    return sample_any(sample, newer, error,
                      "%s AND %s > %s AND %s - %" G_GINT64_FORMAT
                      " <= (SELECT MAX(%s) FROM %s AS t WHERE %s)",
                      undated, id, bound, id, timeline->undated, id, timeline->table->sql, dated);
}

bool periods_test_members(const Sample *sample, GPtrArray *checks, GError **error)
{
    const Timeline *timeline = sample->timeline;
    /* So did the first load, unless that is undated. */
    bool dates_new_keys = timeline->recent != NULL && !timeline_began_undated(timeline);
    FOR_EACH (const Load, load, timeline->loads)
        dates_new_keys |= load->stamped && load->inserted > load->closed;
    const Load *kept = sample->cut->kept;
    bool newer = !dates_new_keys;
    bool by_ids = newer;
    if (sample->id != NULL && (dates_new_keys || (kept != NULL && kept->last_start != NULL))) {
        g_autofree char *id = sql_column("t", sample->id);
        g_autofree char *undated = cut_is_undated(timeline);
        g_autofree char *dated = sql_unless(undated);
        g_autofree char *bound =
            dates_new_keys ? g_strdup_printf("%" G_GINT64_FORMAT, sample->first_id)
                           : g_strdup_printf("(SELECT MAX(%s) FROM %s AS t WHERE %s AND %s)", id,
                                             timeline->table->sql, sample->stays, dated);
        if (!has_newer_member(sample, bound, &by_ids, error))
            return false;
    }
    /* Proving the ids sorts the table, so it waits until they would change the answer. */
    bool proved = false;
    if (by_ids != newer && !ids_rise(sample, &proved, error))
        return false;
    newer = proved ? by_ids : newer;
    if (!newer)
        return true;
    Check *check =
        checks_add(checks, CHECK_BLOCKER, "ambiguous-boundary",
                   N_("New keys in %s start in 1900 or have no start, whichever load brought "
                      "them, so those of a removed load would stay."),
                   timeline->table->label);
    check_suggest(check, NULL, NULL);
    const char *start = rows_text(sample->parts[PART_REMOVED], 0, CELL_STAMP);
    for (guint nth = 0; start != NULL && check->settings->len == 0 && nth < sample->columns->len;
         nth++) {
        if (g_strcmp0(sample_value(sample, PART_REMOVED, 0, nth), start) == 0)
            sample_suggest_loaded_at(sample, check, sample->columns->pdata[nth]);
    }
    return true;
}
