#include "plan/boundary.h"

#include "base/i18n.h"
#include "catalog/layout.h"
#include "loads/typed.h"

void boundary_keep(Target *target, const Load *kept)
{
    const GPtrArray *loads = target->timeline->loads;
    target->keeps = kept;
    g_ptr_array_set_size(target->removes, 0);
    for (guint i = 0; i < loads->len && loads->pdata[i] != kept; i++) {
        const Load *load = loads->pdata[i];
        if (load->stamped)
            g_ptr_array_add(target->removes, (gpointer)load);
    }
}

static const Load *live_from(const Timeline *timeline, guint index)
{
    for (; index < timeline->loads->len; index++) {
        if (load_is_live(timeline->loads->pdata[index]))
            return timeline->loads->pdata[index];
    }
    return NULL;
}

static guint index_of(const Timeline *timeline, const Load *load)
{
    guint index = 0;
    g_ptr_array_find(timeline->loads, load, &index);
    return index;
}

static void keep_all_but(Target *target, int last)
{
    FOR_EACH (const Load, load, target->timeline->loads) {
        if (load_is_live(load) && last-- == 0) {
            boundary_keep(target, load);
            return;
        }
    }
    boundary_keep(target, NULL);
}

/* Keeps the loads up to a moment; with `exclusive`, not one that lies right on it. */
static void cut_at(Plan *plan, Target *target, Moment at, bool exclusive)
{
    const Timeline *timeline = target->timeline;
    const int limit = exclusive ? -1 : 0;
    const Load *kept = NULL;
    const Load *split = NULL;
    FOR_EACH (const Load, load, timeline->loads) {
        if (!load_is_live(load))
            continue;
        const bool ends_before = moment_compare(load->at, at) <= limit;
        if (kept == NULL && ends_before)
            kept = load;
        if (!ends_before && (kept != NULL || moment_compare(load->first, at) <= limit))
            split = load;
    }
    boundary_keep(target, kept);
    if (split != NULL)
        checks_add(plan->checks, CHECK_BLOCKER, "ambiguous-boundary",
                   N_("The time given does not separate the loads of %s: the load %s lies on both "
                      "sides of it. Name a load instead."),
                   timeline->table->label, split->id);
}

/* Returns the time on the table's clock. */
static Moment check_time(Plan *plan, const Timeline *timeline, const Stamp *typed)
{
    const Stamp on_clock = typed_on_clock(timeline, typed, plan->checks);
    const Stamp *time = &on_clock;
    for (guint i = 0; timeline->by_day && time->grain > GRAIN_DAY && i < timeline->loads->len;
         i++) {
        const Load *load = timeline->loads->pdata[i];
        if (load_is_live(load) && moment_compare(load->at, time->at) <= 0 &&
            moment_compare(time->at, moment_add(load->at, NANOS_PER_DAY)) < 0)
            checks_add(plan->checks, CHECK_BLOCKER, "ambiguous-boundary",
                       N_("%s holds dates only, so it cannot be cut inside the day %s. Name the "
                          "day alone."),
                       timeline->table->label, load->id);
    }
    return time->at;
}

static bool resolve_typed(Plan *plan, Target *target, const Load **crossed, GError **error)
{
    const bool keeps_it = plan->request->to != NULL;
    const Timeline *timeline = target->timeline;
    Typed typed;
    if (!typed_resolve(timeline, keeps_it ? plan->request->to : plan->request->before, &typed,
                       error))
        return false;
    const Moment at = typed.is_time ? check_time(plan, timeline, &typed.time) : (Moment){0};
    if (typed.load == NULL) {
        cut_at(plan, target, at, !keeps_it);
        return true;
    }
    if (keeps_it && typed.load->status == STATUS_PENDING)
        return error_set(error, ERROR_USAGE, _("Pending rows are no load to keep."));
    if (keeps_it && typed.load->undone)
        *crossed = typed.load;
    boundary_keep(target, live_from(timeline, index_of(timeline, typed.load) + (keeps_it ? 0 : 1)));
    return true;
}

static bool resolve_since(Plan *plan, Target *target, GError **error)
{
    Stamp time;
    if (!typed_parse_time(target->timeline, plan->request->since, &time, error))
        return false;
    cut_at(plan, target, check_time(plan, target->timeline, &time), true);
    return true;
}

static bool resolve_run(Target *target, const char *run, GError **error)
{
    for (guint i = 0; i < target->timeline->loads->len; i++) {
        const Load *load = target->timeline->loads->pdata[i];
        if (!load->undone && load_is_of_run(load, run)) {
            boundary_keep(target, live_from(target->timeline, i));
            return true;
        }
    }
    return error_set(error, ERROR_USAGE, _("%s has no load of the run %s."), target->table->label,
                     run);
}

bool boundary_resolve(Plan *plan, Target *target, const Load **crossed, GError **error)
{
    const Request *request = plan->request;
    *crossed = NULL;
    if (request->to != NULL || request->before != NULL)
        return resolve_typed(plan, target, crossed, error);
    if (request->since != NULL)
        return resolve_since(plan, target, error);
    if (request->to_run != NULL)
        return resolve_run(target, request->to_run, error);
    if (request->last < 1)
        return error_set(error, ERROR_USAGE,
                         _("Say how far to roll back: --to, --before or --last."));
    keep_all_but(target, request->last);
    return true;
}

const Load *boundary_find_load(const Timeline *timeline, const char *typed, GError **error)
{
    Typed found;
    if (!typed_resolve(timeline, typed, &found, error))
        return NULL;
    if (found.load == NULL)
        error_set(error, ERROR_USAGE, _("%s has no load %s. `loadrewind loads` lists them."),
                  timeline->table->label, typed);
    return found.load;
}
