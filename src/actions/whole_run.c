#include "actions/whole_run.h"

#include "actions/backout.h"
#include "actions/planner.h"
#include "actions/reach.h"
#include "actions/rollback.h"
#include "actions/run_marks.h"
#include "actions/runlog.h"
#include "base/i18n.h"
#include "base/text.h"
#include "catalog/layout.h"
#include "loads/belonging.h"
#include "plan/boundary.h"
#include "plan/loader.h"
#include "shapes/checkpointed/runs.h"

/* One run, while each table is asked about it. */
typedef struct {
    Warehouse *warehouse;
    Plan *plan;
    const char *id;
    bool keeps;          /* --to-run */
    bool named;          /* the request has tables of its own */
    bool known;          /* some table has a load of it */
    Run *logged;         /* in the log of the `runs` setting, or NULL */
    GPtrArray *going;    /* the rows of that log which the plan is to take back */
    GPtrArray *untied;   /* the labels of tables that cannot tell */
    GPtrArray *counters; /* of those that only seem to have had no load since */
    GHashTable *staying; /* the ids of the runs of which a load stays */
    bool strays;         /* a load stays that any of them may have written */
    GHashTable *settled; /* the tables that will hold nothing of the runs that go */
} Sweep;

static void sweep_clear(Sweep *sweep)
{
    run_free(sweep->logged);
    FREE_EACH(g_ptr_array_unref, sweep->going, sweep->untied, sweep->counters);
    FREE_EACH(g_hash_table_unref, sweep->staying, sweep->settled);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sweep, sweep_clear)

static Sweep sweep_begin(Warehouse *warehouse, Plan *plan)
{
    const Request *request = plan->request;
    const char *id = request->run != NULL ? request->run : request->to_run;
    const Sweep sweep = {warehouse,
                         plan,
                         id,
                         .keeps = request->run == NULL,
                         .named = request->tables != NULL && request->tables[0] != NULL,
                         .logged = runlog_find(plan->catalog, id),
                         .going = g_ptr_array_new(),
                         .untied = g_ptr_array_new(),
                         .counters = g_ptr_array_new(),
                         .staying = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                         .settled = g_hash_table_new(NULL, NULL)};
    for (guint i = 0; sweep.logged != NULL && i < plan->catalog->runs->len; i++) {
        Run *run = plan->catalog->runs->pdata[i];
        if (!run->undone &&
            moment_compare(run->started, sweep.logged->started) >= (int)sweep.keeps &&
            text_same(run->id, id) != sweep.keeps)
            g_ptr_array_add(sweep.going, run);
    }
    return sweep;
}

/* False only where a log with a row for each table has none for this one. */
static bool may_have_changed(const Sweep *sweep, const Table *table)
{
    FOR_EACH (const Run, run, sweep->going) {
        if (run->target == NULL || run->table == table)
            return true;
    }
    return sweep->logged == NULL;
}

/* Logs round their times to the second. */
static bool is_during(const Run *run, Moment from, Moment to)
{
    return !run->unplaced && run->started.seconds <= to.seconds &&
           (!run->has_finished || run->finished.seconds >= from.seconds);
}

static Moment end_of(const Timeline *timeline, const Load *load)
{
    return moment_add(load->at, timeline->by_day ? NANOS_PER_DAY - 1 : 0);
}

/* Whether a load that several runs share may be this one's in part. `run` is on the table's clock.
 */
static bool is_shared(const Sweep *sweep, const Timeline *timeline, const Run *run,
                      const Load *load)
{
    if (!load->several_runs || !load_is_live(load))
        return false;
    if (load_is_of_run(load, sweep->id) ||
        (load->rival != NULL && text_same(load->rival->id, sweep->id)))
        return true;
    if (load->rival != NULL && load->run != NULL)
        return run != NULL && moment_compare(load->rival->started, run->started) <= 0 &&
               moment_compare(run->started, load->run->started) <= 0;
    return run == NULL || timeline->table->layout->run != NULL ||
           (load->time != NULL && is_during(run, load->first, end_of(timeline, load)));
}

static void refuse_shared(Plan *plan, const Timeline *timeline, const Load *load)
{
    const char *label = timeline->table->label;
    const bool is_difference = load->starts->len + load->ends->len == 0;
    Check *check = NULL;
    if (load->rival == NULL || load->run == NULL)
        check =
            checks_add(plan->checks, CHECK_FINAL, "ambiguous-boundary",
                       N_("The rows of the load %s in %s belong to more than one run or cycle."),
                       load->id, label);
    else if (!is_difference)
        check = checks_add(
            plan->checks, CHECK_FINAL, "ambiguous-boundary",
            N_("The load %s of %s may be of the run %s or of the run %s: by the log, they "
               "overlap there. Name a load with --to or --before instead."),
            load->id, label, load->rival->id, load->run->id);
    else if (checkpointed_lacks_zone(timeline))
        check = checks_add(
            plan->checks, CHECK_FINAL, "ambiguous-boundary",
            N_("The load %s of %s may hold what the runs %s to %s changed. The log's times "
               "have no zone, so set timezone to place the checkpoints among them."),
            load->id, label, load->rival->id, load->run->id);
    else
        check = checks_add(
            plan->checks, CHECK_FINAL, "ambiguous-boundary",
            N_("The load %s of %s holds what the runs %s to %s changed, as no checkpoint "
               "lies between them. Take them back together, with --to-run."),
            load->id, label, load->rival->id, load->run->id);
    check->table = label;
}

/* From the end of the run before this one to the start of the next, in the table's own runs. */
static Run surroundings(const Timeline *timeline, const Run *run)
{
    Run around = *run;
    around.started = moment_add(run->started, -NANOS_PER_DAY);
    around.finished = moment_add(run->finished, NANOS_PER_DAY);
    FOR_EACH (const Run, other, timeline->runs) {
        if (other->has_finished && moment_compare(other->finished, run->started) < 0 &&
            moment_compare(other->finished, around.started) > 0)
            around.started = other->finished;
        if (run->has_finished && moment_compare(other->started, run->finished) > 0 &&
            moment_compare(other->started, around.finished) < 0)
            around.finished = other->started;
    }
    return around;
}

/* In seconds, and 0 where they meet. */
static gint64 distance(const Timeline *timeline, const Run *run, const Load *load)
{
    const gint64 after = run->has_finished ? load->first.seconds - run->finished.seconds : 0;
    return MAX(MAX(run->started.seconds - end_of(timeline, load).seconds, after), 0);
}

static bool is_nearer_another(const Timeline *timeline, const Run *run, const Load *load)
{
    FOR_EACH (const Run, other, timeline->runs) {
        if (other->has_finished && distance(timeline, other, load) < distance(timeline, run, load))
            return true;
    }
    return false;
}

/* Names a table with a load that the run may have written, though nothing says so. */
static bool note_strays(Sweep *sweep, const Timeline *timeline, const Run *run, bool holds)
{
    const Table *table = timeline->table;
    const bool expected = may_have_changed(sweep, table);
    const Run around = run == NULL                     ? (Run){.unplaced = true}
                       : expected && timeline->own_log ? surroundings(timeline, run)
                                                       : *run;
    const Load *baseline = run != NULL ? checkpointed_baseline(timeline) : NULL;
    const Load *nearest = NULL;
    const Load *namesake = NULL;
    bool tied = false;
    bool loose = false;
    for (guint i = timeline->loads->len; i-- > 0;) {
        const Load *load = timeline->loads->pdata[i];
        if (!load_is_live(load) || load_is_of_run(load, sweep->id) || load == baseline) {
            tied |= load->stamped;
            continue;
        }
        const bool has_run = load_run_name(load) != NULL || load->several_runs;
        const bool comparable = load->time != NULL && run != NULL && !around.unplaced;
        if (!has_run && run != NULL && text_same(load->id, sweep->id))
            namesake = load;
        if (comparable && (!has_run || (!timeline->own_log && load->run_id == NULL)) &&
            is_during(&around, load->first, end_of(timeline, load)) &&
            !(holds && is_nearer_another(timeline, run, load)) &&
            (nearest == NULL || distance(timeline, run, load) < distance(timeline, run, nearest)))
            nearest = load;
        /* What came before the first known run is older than the log. */
        loose = has_run ? loose && tied : loose || !comparable;
        tied |= has_run;
    }
    if (namesake != NULL || nearest != NULL) {
        checks_add(sweep->plan->checks, CHECK_WARNING, "left-out",
                   N_("The load %s of %s stays. It lies close to the run %s, and the log does "
                      "not give it to that run."),
                   (namesake != NULL ? namesake : nearest)->id, table->label, sweep->id);
        sweep->strays = true;
        return true;
    }
    if (loose && expected)
        g_ptr_array_add(sweep->untied, (gpointer)table->label);
    return loose;
}

static bool holds_run(Sweep *sweep, const Timeline *timeline, const Run *run)
{
    bool holds = false;
    FOR_EACH (const Load, load, timeline->loads) {
        holds |= load_is_live(load) && load_is_of_run(load, sweep->id);
        if (is_shared(sweep, timeline, run, load)) {
            refuse_shared(sweep->plan, timeline, load);
            holds = true;
        }
    }
    if (!note_strays(sweep, timeline, run, holds))
        g_hash_table_add(sweep->settled, (gpointer)timeline->table);
    return holds;
}

typedef enum { SIDE_KEPT, SIDE_REMOVED, SIDE_BOTH, SIDE_UNKNOWN } Side;

static Side side_of(const Timeline *timeline, const Run *run, const Load *load)
{
    if (run == NULL || run->unplaced)
        return SIDE_UNKNOWN;
    const Run *own =
        timeline->own_log && (!load->several_runs || load->rival != NULL) ? load->run : NULL;
    if (own == NULL && load->time == NULL)
        return SIDE_UNKNOWN;
    Moment from = load->first;
    Moment to = end_of(timeline, load);
    if (own != NULL) {
        g_autoptr(Run) all = run_copy(own);
        if (load->rival != NULL)
            run_merge(all, load->rival);
        from = all->started;
        to = all->has_finished ? all->finished : own->started;
    }
    const Moment end = run->has_finished ? run->finished : run->started;
    if (own != NULL ? moment_compare(from, end) >= 0 : from.seconds > end.seconds)
        return SIDE_REMOVED;
    const bool ends_later = own != NULL && !load_is_of_run(load, run->id)
                                ? moment_compare(to, end) > 0
                                : to.seconds > end.seconds;
    return ends_later ? SIDE_BOTH : SIDE_KEPT;
}

static void refuse_order(Sweep *sweep, const Timeline *timeline, const Load *load)
{
    checks_add(sweep->plan->checks, CHECK_BLOCKER, "ambiguous-boundary",
               N_("The load %s of %s lies neither before nor after the run %s: their runs "
                  "overlap, or are out of order. Name a load with --to instead."),
               load->id, timeline->table->label, sweep->id)
        ->table = timeline->table->label;
}

/* A run may stamp rows after it has logged its finish, or by another clock. */
static void check_first_removed(Sweep *sweep, const Timeline *timeline, const Run *run,
                                const Load *load)
{
    if (load != NULL && run != NULL && load->by_time && load->run == NULL &&
        distance(timeline, run, load) < NANOS_PER_DAY / NANOS_PER_SECOND)
        checks_add(sweep->plan->checks, CHECK_BLOCKER, "ambiguous-boundary",
                   N_("The load %s of %s would go, but the log gives it to no run, and it may be "
                      "of the run %s. Name a load with --to instead, or accept this."),
                   load->id, timeline->table->label, sweep->id)
            ->table = timeline->table->label;
}

/* Finds the newest load that the run, or an earlier one, wrote. False where nothing shows that. */
static bool find_kept(Sweep *sweep, const Timeline *timeline, const Run *run, const Load **kept)
{
    const Load *baseline = run != NULL && !sweep->named ? checkpointed_baseline(timeline) : NULL;
    const Load *first_removed = NULL;
    bool passed = false;
    bool own = false;
    FOR_EACH (const Load, load, timeline->loads)
        own |= !load->undone && load_is_of_run(load, sweep->id);
    sweep->known |= own;
    g_hash_table_add(sweep->settled, (gpointer)timeline->table);
    *kept = NULL;
    FOR_EACH (const Load, load, timeline->loads) {
        passed |= !load->undone && load_is_of_run(load, sweep->id);
        if (!load_is_live(load))
            continue;
        const Side side = load == baseline ? SIDE_KEPT : side_of(timeline, run, load);
        const bool is_other = !load_is_of_run(load, sweep->id);
        /* A later run's value may sort below the kept one. */
        if (*kept != NULL) {
            if (timeline->own_log && load->run != NULL && is_other && side == SIDE_REMOVED) {
                refuse_order(sweep, timeline, load);
                g_hash_table_remove(sweep->settled, timeline->table);
                break;
            }
            continue;
        }
        if (side == SIDE_UNKNOWN && !own)
            return false;
        if (load->several_runs && run != NULL &&
            (side == SIDE_BOTH || (load->rival != NULL && load->rival == load->run && !is_other)))
            refuse_shared(sweep->plan, timeline, load);
        else if (is_other && load != baseline &&
                 (side == SIDE_BOTH || (own && side == (passed ? SIDE_REMOVED : SIDE_KEPT))))
            refuse_order(sweep, timeline, load);
        if (load == baseline || (own ? passed : side == SIDE_KEPT))
            *kept = load;
        else
            first_removed = load;
    }
    check_first_removed(sweep, timeline, run, first_removed);
    return true;
}

/* No checkpoint leads to before the oldest, so a run that it holds cannot be taken back there. */
static bool note_late_baseline(Sweep *sweep, const Timeline *timeline, const Run *asked)
{
    const Table *table = timeline->table;
    const Load *baseline = checkpointed_baseline(timeline);
    const Run *first = NULL;
    FOR_EACH (const Run, run, sweep->going) {
        if (first == NULL && (run->target == NULL || run->table == table))
            first = run;
    }
    if (baseline == NULL)
        return false;
    /* A later difference that the run may have a share in blocks instead. */
    FOR_EACH (const Load, load, timeline->loads) {
        if (load != baseline && is_shared(sweep, timeline, asked, load) &&
            (!sweep->keeps || side_of(timeline, asked, load) == SIDE_BOTH))
            return false;
    }
    g_autoptr(Run) run = runlog_on_clock(sweep->warehouse, timeline, first);
    if (run != NULL ? !checkpointed_baseline_holds(timeline, baseline, run)
                    : sweep->keeps || !load_is_of_run(baseline, sweep->id))
        return false;
    checks_add(sweep->plan->checks, CHECK_WARNING, "left-out",
               N_("%s stays as it is. Its oldest checkpoint, %s, is not known to be older than the "
                  "run %s."),
               table->label, baseline->id, run != NULL ? run->id : sweep->id);
    return true;
}

/* Where the loads contradict the log, neither those that go nor those that stay are certain. */
static void check_shift(Sweep *sweep, const Timeline *timeline, bool joins)
{
    const char *label = timeline->table->label;
    const int hours = timeline->own_log && may_have_changed(sweep, timeline->table)
                          ? belonging_better_shift(timeline)
                          : 0;
    if (hours == 0)
        return;
    g_autoptr(Phrase) cause = NULL;
    phrase_set(&cause,
               N_("The loads of %s fit the run log better with their times moved by %+d h, so they "
                  "may be of other runs than they seem. Name a load with --to instead."),
               label, hours);
    if (joins) {
        const guint first = sweep->plan->checks->len;
        checks_add_caused(sweep->plan->checks, cause, CHECK_BLOCKER, "ambiguous-boundary", "%s",
                          cause->english);
        plan_tag_checks(sweep->plan, first, timeline->table);
        return;
    }
    checks_add_caused(sweep->plan->checks, cause, CHECK_WARNING, "left-out",
                      N_("%s stays as it is. %s"), label, cause->english);
    sweep->strays = true;
    g_hash_table_remove(sweep->settled, timeline->table);
}

/* A table that counts its own loads falls behind the log's ids, and then seems to be quiet. */
static void note_counter(Sweep *sweep, const Timeline *timeline)
{
    const Load *newest = timeline_newest(timeline);
    if (newest == NULL || newest->run == NULL || !belonging_may_be_counter(timeline))
        return;
    FOR_EACH (const Run, run, sweep->going) {
        if (run->target == NULL && run->status == STATUS_SUCCEEDED &&
            moment_compare(run->started, newest->run->started) > 0) {
            g_ptr_array_add(sweep->counters, (gpointer)timeline->table->label);
            return;
        }
    }
}

/* `removes` is NULL for a table that is no target. */
static void note_staying(const Sweep *sweep, const Timeline *timeline, const GPtrArray *removes)
{
    g_autoptr(GHashTable) removed = g_hash_table_new(NULL, NULL);
    for (guint i = 0; removes != NULL && i < removes->len; i++)
        g_hash_table_add(removed, removes->pdata[i]);
    FOR_EACH (const Load, load, timeline->loads) {
        if (timeline->own_log && load_is_live(load) && load->run != NULL &&
            !g_hash_table_contains(removed, load))
            g_hash_table_add(sweep->staying, g_strdup(load->run->id));
    }
}

/* Takes the timeline unless it is a target's already. */
static bool consider(Sweep *sweep, Timeline *timeline, Target *target, GError **error)
{
    g_autoptr(Timeline) spare = target == NULL ? timeline : NULL;
    const Table *table = timeline->table;
    const Check *blocker = checks_first_blocker(timeline->checks);
    g_autoptr(Run) run = runlog_on_clock(sweep->warehouse, timeline, sweep->logged);
    const bool usable = layout_has_loads(table->layout) && !timeline->unreadable &&
                        (target != NULL || !note_late_baseline(sweep, timeline, run));
    const Load *kept = NULL;
    bool joins = usable && !sweep->keeps && holds_run(sweep, timeline, run);
    if (usable && sweep->keeps) {
        const bool found = find_kept(sweep, timeline, run, &kept);
        if (!found && sweep->named)
            return error_set(error, ERROR_USAGE, _("%s has no load of the run %s."), table->label,
                             sweep->id);
        if (!found) {
            g_hash_table_remove(sweep->settled, table);
            g_ptr_array_add(sweep->untied, (gpointer)table->label);
        }
        joins = found && (kept != timeline_newest(timeline) || timeline_pending(timeline) != NULL);
    }
    if (usable)
        check_shift(sweep, timeline, joins);
    if (usable && !joins)
        note_counter(sweep, timeline);
    if (target == NULL && !joins)
        note_staying(sweep, timeline, NULL);
    if (target == NULL && joins)
        target = plan_add_target(sweep->plan, table, g_steal_pointer(&spare));
    if (target != NULL && usable && sweep->keeps)
        boundary_keep(target, kept);
    /* Where the layout is in doubt, so is that the run left no load. */
    if (target == NULL && blocker != NULL && may_have_changed(sweep, table)) {
        checks_add_caused(sweep->plan->checks, &(Phrase){blocker->message, blocker->shown},
                          CHECK_WARNING, "left-out", N_("%s stays as it is. %s"), table->label,
                          blocker->message);
        g_hash_table_remove(sweep->settled, table);
    }
    return true;
}

static bool consider_listed(Sweep *sweep, const Table *table, GError **error)
{
    Warehouse *warehouse = sweep->warehouse;
    const bool has_runs = table->layout->run != NULL || loader_of(warehouse, table)->log != NULL;
    if (!has_runs && sweep->logged == NULL && layout_stamp_column(table->layout) != NULL) {
        g_ptr_array_add(sweep->untied, (gpointer)table->label);
        return true;
    }
    g_autoptr(GError) failure = NULL;
    Timeline *timeline = reach_read(warehouse, sweep->plan, table, &failure);
    if (timeline != NULL)
        return consider(sweep, timeline, NULL, error);
    if (has_runs || (error_code(failure) != ERROR_USAGE && error_code(failure) != ERROR_FAILED)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    checks_add(sweep->plan->checks, CHECK_WARNING, "left-out", N_("%s stays as it is. %s"),
               table->label, failure->message);
    return true;
}

static void name_tables_left(const Sweep *sweep)
{
    const Catalog *catalog = sweep->plan->catalog;
    g_autoptr(GPtrArray) bare = g_ptr_array_new();
    g_autoptr(GHashTable) covered = g_hash_table_new(NULL, NULL);
    FOR_EACH (const Table, table, catalog->listed) {
        g_autoptr(GPtrArray) children = g_ptr_array_copy(table->layout->children, NULL, NULL);
        g_ptr_array_set_free_func(children, NULL);
        FOR_EACH (const Child, child, children) {
            g_hash_table_add(covered, (gpointer)child->table);
            g_ptr_array_extend(children, child->children, NULL, NULL);
        }
    }
    FOR_EACH (const Table, table, catalog->tables) {
        if (!sweep->named && layout_is_missing(table) && !g_hash_table_contains(covered, table) &&
            may_have_changed(sweep, table))
            g_ptr_array_add(bare, (gpointer)table->label);
    }
    g_autofree char *without = text_join(bare, ", ");
    g_autofree char *untied = text_join(sweep->untied, ", ");
    if (bare->len > 0)
        checks_add(sweep->plan->checks, CHECK_WARNING, "left-out",
                   N_("These tables may have changed too, and stay as they are, as they have "
                      "neither a layout nor a checkpoint: %s."),
                   without);
    if (sweep->untied->len > 0)
        checks_add(sweep->plan->checks, CHECK_WARNING, "left-out",
                   N_("In these tables, nothing shows which run wrote some of the loads, so those "
                      "stay: %s. Describe the run log with runs, or set run in their rules."),
                   untied);
    g_autofree char *counters = text_join(sweep->counters, ", ");
    if (sweep->counters->len > 0)
        checks_add(sweep->plan->checks, CHECK_WARNING, "left-out",
                   N_("These tables stay as they are, on the assumption that their load numbers "
                      "are the run log's ids and no count of their own: %s."),
                   counters);
    FOR_EACH (const Run, run, sweep->going) {
        if (!sweep->named && run->target != NULL && run->table == NULL)
            checks_add(sweep->plan->checks, CHECK_WARNING, "left-out",
                       N_("By the log, the run %s loaded %s, and there is no such table."), run->id,
                       run->target);
    }
}

static bool sweep_tables(Sweep *sweep, GError **error)
{
    Plan *plan = sweep->plan;
    if (!runlog_is_sound(plan->catalog, error) ||
        (sweep->named && !planner_add_named_targets(sweep->warehouse, plan, error)))
        return false;
    for (guint i = 0; sweep->named && i < plan->targets->len; i++) {
        Target *target = plan->targets->pdata[i];
        if (!consider(sweep, target->timeline, target, error))
            return false;
    }
    for (guint i = 0; !sweep->named && i < plan->catalog->listed->len; i++) {
        if (!consider_listed(sweep, plan->catalog->listed->pdata[i], error) &&
            !warehouse_goes_on(sweep->warehouse, error))
            return false;
    }
    name_tables_left(sweep);
    return warehouse_is_answered(sweep->warehouse, error) &&
           planner_check_size(plan->targets->len, error);
}

/* Says what ties a table's loads to their runs, where that is no column of its rule. */
static void check_ties(Plan *plan, Target *target)
{
    const Load *oldest = loads_oldest(target->removes);
    if (oldest == NULL || !target->timeline->own_log || oldest->run_id != NULL ||
        (oldest->run == NULL && !oldest->by_time) || oldest->starts->len + oldest->ends->len == 0)
        return;
    if (oldest->by_time)
        phrases_add(target->assumes, N_("The run log and the stamps go by one clock, and only a "
                                        "run writes while it is at work."));
    else
        phrases_add(target->assumes, N_("The values of %s are the run log's ids."),
                    layout_stamp_column(target->table->layout)->name);
    if (oldest->by_time && oldest->run != NULL && !oldest->run->has_finished &&
        plan->request->run != NULL && plan->catalog->run_log != NULL)
        checks_add(plan->checks, CHECK_BLOCKER, "ambiguous-boundary",
                   N_("The log gives no finish for the run %s, so nothing shows where its loads of "
                      "%s end. Accept this to remove all up to the next run."),
                   oldest->run->id, target->table->label)
            ->table = target->table->label;
}

/* Only a plan for every table takes a whole run back, and only if no load of it stays. */
static bool mark_log(const Sweep *sweep, GError **error)
{
    if (sweep->named || sweep->plan->request->last > 0)
        return run_marks_of_targets(sweep->warehouse, sweep->plan, error);
    g_autoptr(GPtrArray) runs = g_ptr_array_new();
    FOR_EACH (const Target, target, sweep->plan->targets)
        note_staying(sweep, target->timeline, target->removes);
    FOR_EACH (Run, run, sweep->going) {
        const bool stays = g_hash_table_contains(sweep->staying, run->id);
        if (run->target != NULL ? g_hash_table_contains(sweep->settled, run->table)
                                : !stays && !sweep->strays)
            g_ptr_array_add(runs, run);
        else if (run->target == NULL &&
                 sweep->warehouse->options.profile->runs->rolled_back != NULL)
            plan_add_note(sweep->plan, "The run %s keeps its status, as a load of it %s.", run->id,
                          stays ? "stays" : "may stay");
    }
    return run_marks_add(sweep->warehouse, sweep->plan, runs, error);
}

static int later_cycle_first(gconstpointer left, gconstpointer right)
{
    const char *one = *(const char *const *)left;
    const char *other = *(const char *const *)right;
    Moment first;
    Moment second;
    if (moment_parse_number(one, &first) && moment_parse_number(other, &second))
        return moment_compare(second, first);
    return 0;
}

/* A run's last cycles are the same for all of its tables. */
static GPtrArray *last_cycles(const Plan *plan)
{
    GPtrArray *cycles = g_ptr_array_new();
    FOR_EACH (const Target, target, plan->targets) {
        FOR_EACH (const Load, load, target->timeline->loads) {
            if (load_is_live(load) && load->cycle != NULL &&
                load_is_of_run(load, plan->request->run) &&
                !g_ptr_array_find_with_equal_func(cycles, load->cycle, g_str_equal, NULL))
                g_ptr_array_add(cycles, load->cycle);
        }
    }
    g_ptr_array_sort(cycles, later_cycle_first);
    g_ptr_array_set_size(cycles, MIN((int)cycles->len, plan->request->last));
    return cycles;
}

/* A log may hold a workflow's name where its id belongs, and then every night is "the run". */
static void check_one_run(Plan *plan, const Target *target)
{
    const GPtrArray *loads = target->removes;
    const Load *newest = loads->len > 1 ? loads->pdata[0] : NULL;
    const Load *oldest = loads_oldest(loads);
    if (newest != NULL && newest->run_id == NULL && newest->run != oldest->run &&
        moment_compare(newest->at, moment_add(oldest->at, NANOS_PER_DAY / 2)) > 0)
        checks_add(plan->checks, CHECK_BLOCKER, "ambiguous-boundary",
                   N_("The log gives the name %s to loads of %s from %s to %s, so it may stand for "
                      "more than one run."),
                   plan->request->run, target->table->label, oldest->id, newest->id);
}

static void choose_loads(Plan *plan, Target *target, GPtrArray *cycles)
{
    FOR_EACH (const Load, load, target->timeline->loads) {
        if (load_is_live(load) && load_is_of_run(load, plan->request->run) &&
            (cycles == NULL ||
             (load->cycle != NULL &&
              g_ptr_array_find_with_equal_func(cycles, load->cycle, g_str_equal, NULL))))
            g_ptr_array_add(target->removes, (gpointer)load);
    }
    check_one_run(plan, target);
    check_ties(plan, target);
}

static bool fail_without_loads(const Sweep *sweep, GError **error)
{
    error_set(error, ERROR_USAGE,
              sweep->plan->request->last > 0 ? _("No table has a cycle of the run %s.")
                                             : _("No table has a load of the run %s."),
              sweep->id);
    if (sweep->logged == NULL && sweep->plan->catalog->run_log != NULL)
        error_append(error, _("Nor is it in %s. `loadrewind runs` lists the runs."),
                     sweep->plan->catalog->run_log->label);
    if (sweep->logged != NULL && sweep->logged->undone)
        error_append(error, _("By the log, it has been rolled back already."));
    FOR_EACH (const Check, check, sweep->plan->checks) {
        if (sweep->logged != NULL ? !sweep->logged->undone : sweep->plan->catalog->run_log == NULL)
            error_append(error, "%s", check->shown);
    }
    return false;
}

bool whole_run_remove(Warehouse *warehouse, Plan *plan, GError **error)
{
    g_auto(Sweep) sweep = sweep_begin(warehouse, plan);
    if (!sweep_tables(&sweep, error))
        return false;
    g_autoptr(GPtrArray) cycles = plan->request->last > 0 ? last_cycles(plan) : NULL;
    guint chosen = 0;
    FOR_EACH (Target, target, plan->targets) {
        choose_loads(plan, target, cycles);
        chosen += target->removes->len;
    }
    if (chosen == 0 && !plan_is_blocked(plan))
        return fail_without_loads(&sweep, error);
    return planner_for_each(warehouse, plan, backout_target, error) && mark_log(&sweep, error);
}

bool whole_run_keep(Warehouse *warehouse, Plan *plan, GError **error)
{
    g_auto(Sweep) sweep = sweep_begin(warehouse, plan);
    if (!sweep_tables(&sweep, error))
        return false;
    if (sweep.logged != NULL ? sweep.logged->undone : !sweep.known && !sweep.named)
        return fail_without_loads(&sweep, error);
    if (sweep.logged != NULL && sweep.logged->status == STATUS_FAILED && !sweep.named)
        checks_add(plan->checks, CHECK_BLOCKER, "failed-load",
                   N_("The run %s did not succeed, and may have left only part of its rows. Keep "
                      "an earlier one."),
                   sweep.id);
    FOR_EACH (Target, target, plan->targets)
        check_ties(plan, target);
    return planner_for_each(warehouse, plan, rollback_target, error) && mark_log(&sweep, error);
}
