#include "actions/reach.h"

#include "actions/loads.h"
#include "actions/runlog.h"
#include "base/text.h"
#include "catalog/layout.h"
#include "loads/belonging.h"
#include "loads/typed.h"
#include "plan/boundary.h"
#include "plan/work.h"
#include "shapes/cut.h"
#include "shapes/recent.h"
#include "shapes/sample.h"
#include "sql/quote.h"

/* An end may lie a day before its load. */
enum { HOUR_MS = 3600 * 1000, DAY_BACK_MS = 25 * HOUR_MS };

/* A load may lie a day from its run, and the log's clock may be of another zone. */
static const gint64 before_run = 2 * NANOS_PER_DAY;

typedef enum { REACH_ENOUGH, REACH_FURTHER, REACH_WHOLE } Reach;

static Depth depth_of(const Request *request, bool wide)
{
    const char *before = request->before != NULL  ? request->before
                         : request->since != NULL ? request->since
                                                  : request->load;
    return (Depth){.from = request->to != NULL ? request->to : before,
                   .skips_from = before != NULL,
                   .loads = (guint)MAX(request->last, 0) + 1,
                   .more = wide ? RECENT_LOADS_BACK : 0,
                   .nanos = wide ? DAY_BACK_MS * (NANOS_PER_SECOND / 1000) : 0,
                   .looks_once = request->no_undo};
}

/* Loads that each add and close versions at one stamp leave the tests nothing to look back for. */
static bool speak_for_themselves(const Target *target)
{
    if (!target->timeline->closes)
        return !target->timeline->own_log;
    bool all = target->keeps->inserted > 0 && target->keeps->closed > 0;
    FOR_EACH (const Load, load, target->removes)
        all &= load->inserted > 0 && load->closed > 0;
    return all;
}

static gint64 milliseconds_read_before(const Target *target)
{
    return moment_milliseconds_between(target->timeline->recent->at, target->keeps->first);
}

static bool looks_far_back(const Target *target)
{
    guint older = 0;
    FOR_EACH (const Load, load, target->timeline->loads)
        older += load_is_live(load) && moment_compare(load->order, target->keeps->order) < 0;
    return older >= RECENT_LOADS_BACK &&
           (!target->timeline->closes || milliseconds_read_before(target) >= DAY_BACK_MS);
}

/* In the hour that repeats, the ids must vouch for the order of all loads near the cut. */
static bool may_be_out_of_order(const Target *target)
{
    const Timeline *timeline = target->timeline;
    return !timeline->numbered && !timeline->zoned && !timeline->by_day &&
           milliseconds_read_before(target) < HOUR_MS &&
           zone_may_repeat(timeline->table->layout, target->keeps->at);
}

/* Older batch numbers may have later times. */
static bool is_cut_by_time(const Request *request, const Timeline *timeline)
{
    const char *text = request->to != NULL ? request->to : request->before;
    Typed typed;
    return request->since != NULL ||
           (text != NULL && (!typed_resolve(timeline, text, &typed, NULL) || typed.is_time));
}

/* Open rows all look alike: those that were read, and by their ends and flags the rest. */
static bool has_one_marker(const Timeline *timeline)
{
    const Marker *marker = timeline->markers->len == 1 ? timeline->markers->pdata[0] : NULL;
    return marker != NULL && marker->rows > 0 &&
           g_strcmp0(marker->end, timeline->recent->marker) == 0 &&
           (timeline->recent->flag == NULL ||
            g_strcmp0(marker->flag, timeline->recent->flag) == 0) &&
           checks_find(timeline->checks, "flag-disagrees") == NULL;
}

static Reach judge_loads(const Timeline *timeline)
{
    if (timeline == NULL || timeline->unreadable || timeline->validity != NULL ||
        (timeline->closes && timeline->markers->len > 1))
        return REACH_WHOLE;
    return checks_first_blocker(timeline->checks) != NULL ||
                   (timeline->closes && !has_one_marker(timeline))
               ? REACH_FURTHER
               : REACH_ENOUGH;
}

static Reach judge_cut(const Target *target)
{
    if (target->keeps == NULL || !(speak_for_themselves(target) || looks_far_back(target)))
        return REACH_FURTHER;
    return may_be_out_of_order(target) ? REACH_WHOLE : REACH_ENOUGH;
}

/* The backout of the newest load is a rollback to before it. */
static Reach judge_request(const Request *asked, Timeline *timeline)
{
    Request request = *asked;
    request.before = asked->load != NULL ? asked->load : asked->before;
    g_autoptr(GPtrArray) checks = checks_new();
    g_autoptr(GPtrArray) removes = g_ptr_array_new();
    Target target = {timeline->table, timeline, .removes = removes};
    const Load *crossed = NULL;
    if ((timeline->numbered && is_cut_by_time(&request, timeline)) ||
        !boundary_resolve(&(Plan){.request = &request, .checks = checks}, &target, &crossed,
                          NULL) ||
        crossed != NULL || (asked->load != NULL && removes->len != 1))
        return REACH_WHOLE;
    return judge_cut(&target);
}

/* On the table's clock. A run that no log has is taken to lie in the future. */
static Moment start_of(const Warehouse *warehouse, const Timeline *timeline, const char *id)
{
    g_autoptr(Run) logged = runlog_find(timeline->catalog, id);
    g_autoptr(Run) placed = runlog_on_clock(warehouse, timeline, logged);
    Moment start = placed != NULL ? placed->started : moment_far_future();
    FOR_EACH (const Run, run, timeline->runs) {
        if (text_same(run->group, id) && moment_compare(run->started, start) < 0)
            start = run->started;
    }
    return start;
}

static bool is_unread_stamp(const Timeline *timeline, const char *text)
{
    Moment at;
    return (timeline->numbered ? moment_parse_number : moment_parse)(text, &at) &&
           moment_compare(at, timeline->recent->at) <= 0;
}

/*
 * Enough is every load that a run since `start` may have written, by its time or by its name, and
 * the kept load with ten before it.
 */
static Reach judge_runs(const Timeline *timeline, Moment start)
{
    if (!belonging_is_settled(timeline))
        return REACH_WHOLE;
    bool names_unread = false;
    guint older = 0;
    FOR_EACH (const Run, run, timeline->runs) {
        if (moment_compare(run->started, start) >= 0)
            names_unread |= is_unread_stamp(timeline, run->stamp) ||
                            (timeline->by_value && is_unread_stamp(timeline, run->id));
    }
    FOR_EACH (const Load, load, timeline->loads)
        older += load_is_live(load) &&
                 moment_compare(load->run != NULL ? load->run->started : load->at, start) < 0;
    const bool is_early_enough =
        timeline->numbered ||
        moment_compare(moment_add(timeline->recent->at, before_run), start) <= 0;
    return !names_unread && is_early_enough && older > RECENT_LOADS_BACK ? REACH_ENOUGH
                                                                         : REACH_FURTHER;
}

/* How many of the first open rows, which are mostly old ones, have another flag than the newest. */
static char *other_flags(const Timeline *timeline)
{
    if (timeline->flag == NULL || timeline->recent->flag != NULL)
        return g_strdup("0");
    const Dialect *dialect = timeline->catalog->dialect;
    const Marker *marker = timeline->markers->pdata[0];
    g_autofree char *open =
        sql_equals(dialect, "t", timeline->table->layout->valid_to, marker->end);
    g_autofree char *flag = sql_column("t", timeline->flag);
    g_autofree char *first = sql_first_rows(dialect, flag, timeline->table->sql, open, SAMPLE_ROWS);
    g_autofree char *same = sql_equals(dialect, "t", timeline->flag, marker->flag);
    g_autofree char *other = sql_unless(same);
    return g_strdup_printf("(SELECT COUNT(*) FROM %s AS t WHERE %s)", first, other);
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

bool reach_confirm(Warehouse *warehouse, const Target *target, const Cut *cut, GError **error)
{
    const Timeline *timeline = target->timeline;
    Recent *recent = timeline->recent;
    if (recent == NULL)
        return true;
    target->work->wants_all_loads = judge_cut(target) != REACH_ENOUGH;
    if (target->work->wants_all_loads)
        return true;
    g_autofree char *real = timeline->has_ghosts ? cut_is_no_ghost(timeline, "t") : NULL;
    text_take(&recent->added, g_strjoin(" AND ", recent->added, real, NULL));
    g_autofree char *flags = other_flags(timeline);
    g_autofree char *top = highest_kept(cut);
    g_autoptr(Rows) rows = warehouse_query(warehouse, error, "SELECT %s, %s", flags, top);
    if (rows == NULL)
        return false;
    target->work->wants_all_loads = rows_number(rows, 0, 0) > 0;
    recent->top_kept = g_strdup(rows_text(rows, 0, 1));
    return true;
}

/* Most often it is the last run, so the first try is for one load. `seen` is what that gave. */
static bool read_for_run(Warehouse *warehouse, const Table *table, const char *id,
                         const Timeline *seen, Timeline **timeline, GError **error)
{
    Depth depth = {.loads = 2, .more = RECENT_LOADS_BACK + 1, .nanos = before_run};
    const Moment start = seen != NULL ? start_of(warehouse, seen, id) : (Moment){0};
    g_autofree char *time = seen != NULL && !seen->numbered ? moment_format(start) : NULL;
    depth.from = time;
    for (guint i = 0; seen != NULL && seen->numbered && i < seen->runs->len; i++)
        depth.loads += moment_compare(((const Run *)seen->runs->pdata[i])->started, start) >= 0;
    return loads_read_recent(warehouse, table, &depth, timeline, error);
}

Timeline *reach_read(Warehouse *warehouse, const Plan *plan, const Table *table, GError **error)
{
    const Request *request = plan->request;
    const char *run = request->run != NULL ? request->run : request->to_run;
    const Layout *layout = table->layout;
    GHashTable *whole = plan->work->read_whole;
    /* Rows that name their run may have any stamp. */
    const bool names_runs = layout != NULL && (layout->run != NULL || layout->cycle != NULL);
    Reach reach =
        whole == NULL || g_hash_table_contains(whole, table) || (run != NULL && names_runs)
            ? REACH_WHOLE
            : REACH_FURTHER;
    g_autoptr(Timeline) timeline = NULL;
    for (int wide = 0; reach == REACH_FURTHER && wide <= 1; wide++) {
        g_autoptr(Timeline) seen = g_steal_pointer(&timeline);
        const Depth depth = depth_of(request, wide != 0);
        if (!(run != NULL ? read_for_run(warehouse, table, run, seen, &timeline, error)
                          : loads_read_recent(warehouse, table, &depth, &timeline, error)))
            return NULL;
        reach = judge_loads(timeline);
        if (reach == REACH_WHOLE)
            break;
        const Reach asked = run != NULL ? judge_runs(timeline, start_of(warehouse, timeline, run))
                                        : judge_request(request, timeline);
        reach = MAX(reach, asked);
    }
    return reach == REACH_ENOUGH ? g_steal_pointer(&timeline) : loads_read(warehouse, table, error);
}

/* The other blockers do not depend on which loads were read. */
static bool may_depend_on_loads(const Check *check)
{
    static const char *const others[] = {
        "read-only",       "permission",      "running-load", "references",
        "fallback-branch", "snapshot-queued", "failed-load",  NULL};
    return check->level != CHECK_WARNING && !g_strv_contains(others, check->name);
}

bool reach_widen(const Plan *plan, const GError *failure)
{
    if (failure != NULL && error_code(failure) != ERROR_USAGE && error_code(failure) != ERROR_STALE)
        return false;
    bool any = false;
    FOR_EACH (const Target, target, plan->targets) {
        if (target->timeline == NULL || target->timeline->recent == NULL)
            continue;
        bool wants = failure != NULL || target->work->wants_all_loads;
        FOR_EACH (const Check, check, plan->checks)
            wants |= may_depend_on_loads(check) &&
                     (check->table == NULL || g_str_equal(check->table, target->table->label));
        any |= wants && g_hash_table_add(plan->work->read_whole, (gpointer)target->table);
    }
    return any;
}
