#include "shapes/checkpointed/runs.h"

#include "base/text.h"
#include "catalog/layout.h"

/* Logs round their times to the second. */
enum { ROUNDING_MS = 1500, UNFINISHED_SECONDS = 3600, NEGLIGIBLE_PART = 8 };

/* The most by which two clocks on earth differ. */
#define ZONES_APART (NANOS_PER_DAY / 24 * 26)

typedef enum { SHARE_NONE, SHARE_SLIGHT, SHARE_SURE } Share;

static bool is_named(const Run *run, const char *name)
{
    return name != NULL && (text_same(run->id, name) || text_same(run->group, name));
}

/* Whether the run may have worked after its step at this moment, or before it. A step that is
 * neither its run's first nor its last has work on both sides. */
static bool works_beside_step(const Run *run, Moment at, bool after)
{
    const gint64 behind = moment_milliseconds_between(at, run->finished);
    const gint64 ahead = moment_milliseconds_between(run->started, at);
    const bool follows = behind > MAX(ahead / NEGLIGIBLE_PART, ROUNDING_MS);
    return after ? follows : !follows || ahead > MAX(behind / NEGLIGIBLE_PART, ROUNDING_MS);
}

static Share share_by_time(const Run *run, const Span *span)
{
    const Moment end = run->has_finished ? run->finished
                       : run->status == STATUS_RUNNING
                           ? span->to
                           : moment_add(run->started, UNFINISHED_SECONDS * NANOS_PER_SECOND);
    const gint64 begun = moment_milliseconds_between(run->started, span->to);
    const gint64 lasted = moment_milliseconds_between(span->from, end);
    if (begun < 0 || lasted <= -1000)
        return SHARE_NONE;
    const bool ends_later = moment_compare(end, span->to) > 0;
    const bool began_before = moment_compare(run->started, span->from) < 0;
    return (ends_later && begun < ROUNDING_MS) || (began_before && lasted < ROUNDING_MS)
               ? SHARE_SLIGHT
               : SHARE_SURE;
}

bool checkpointed_lacks_zone(const Timeline *timeline)
{
    return timeline->own_log && timeline->table->layout->timezone == NULL &&
           !((const Run *)timeline->catalog->runs->pdata[0])->zoned;
}

/* A table without times has no clock of its own, so its runs have stayed on the log's. */
static Moment on_log_clock(const Timeline *timeline, Moment at)
{
    if (timeline->timed || !timeline->own_log ||
        ((const Run *)timeline->catalog->runs->pdata[0])->zoned)
        return at;
    const Stamp stamp = {.at = at, .grain = GRAIN_SECOND, .separator = ' ', .zone = "+00:00"};
    g_autoptr(Conversion) conversion =
        conversion_new(timeline->zones, timeline->table->layout, HABIT_ENGINE, 0);
    (void)conversion_settle(conversion, &stamp, NULL, timeline->table->label);
    return conversion_apply(conversion, &stamp, false).at;
}

static bool has_worked(const Run *run)
{
    return !run->undone && run->status != STATUS_PLANNED && run->status != STATUS_SKIPPED;
}

static Share share_of(const Timeline *timeline, const Run *run, const Span *span)
{
    const bool opens = is_named(run, span->first_step);
    const bool closes = is_named(run, span->last_step);
    const bool is_placed = !run->unplaced && (run->zoned == timeline->zoned ||
                                              timeline->table->layout->utc || timeline->own_log);
    if (opens && closes)
        return SHARE_SURE;
    if (!opens && !closes)
        return is_placed && !span->is_open ? share_by_time(run, span) : SHARE_NONE;
    if (!run->has_finished || !is_placed)
        return closes || !run->has_finished ? SHARE_SLIGHT : SHARE_NONE;
    return works_beside_step(run, opens ? span->from : span->to, opens) ? SHARE_SURE : SHARE_NONE;
}

/* A step is its run's last, whatever the clocks say. */
static Share share_in_any_zone(const Timeline *timeline G_GNUC_UNUSED, const Run *run,
                               const Span *span)
{
    if (is_named(run, span->last_step))
        return SHARE_SURE;
    if (is_named(run, span->first_step))
        return run->has_finished ? SHARE_NONE : SHARE_SLIGHT;
    return span->is_open ? SHARE_NONE : share_by_time(run, span);
}

static Share choose(const Timeline *timeline, const Span *span,
                    Share (*weigh)(const Timeline *, const Run *, const Span *), Load *load)
{
    Share best = SHARE_SLIGHT;
    load->run = load->rival = NULL;
    FOR_EACH (const Run, run, timeline->runs) {
        const Share share = has_worked(run) ? weigh(timeline, run, span) : SHARE_NONE;
        if (share < best)
            continue;
        /* The rival is the oldest of those that share it. */
        if (share > best || load->rival == NULL)
            load->rival = share == best ? load->run : NULL;
        load->run = run;
        best = share;
    }
    return best;
}

static const Run *run_of_step(const Timeline *timeline, const char *step)
{
    const Run *found = NULL;
    FOR_EACH (const Run, run, timeline->runs)
        found = is_named(run, step) ? run : found;
    return found;
}

static Moment later(Moment one, Moment other)
{
    return moment_compare(one, other) > 0 ? one : other;
}

static Moment end_of(const Run *run)
{
    return run->has_finished ? run->finished : run->started;
}

/* On the server's clock, the step came early in its run, so it may not have been the last. */
static bool looks_first(const Run *run, Moment step)
{
    return run != NULL && run->has_finished && moment_compare(run->started, step) <= 0 &&
           works_beside_step(run, step, true);
}

/* A step pins its end of the span to the log's clock. As it follows its run's start, it also
 * bounds the other end. */
static Share choose_in_any_zone(const Timeline *timeline, const Span *span, Load *load)
{
    const Run *opener = run_of_step(timeline, span->first_step);
    const Run *closer = run_of_step(timeline, span->last_step);
    const gint64 length =
        span->is_open ? 0 : moment_milliseconds_between(span->from, span->to) * 1000000;
    Span widest = *span;
    Span narrowest = *span;
    widest.from = opener != NULL ? end_of(opener) : moment_add(span->from, -ZONES_APART);
    narrowest.from = opener != NULL ? end_of(opener) : moment_add(span->from, ZONES_APART);
    widest.to = closer != NULL ? end_of(closer) : moment_add(span->to, ZONES_APART);
    narrowest.to =
        closer != NULL || span->is_pending ? widest.to : moment_add(span->to, -ZONES_APART);
    if (opener == NULL && closer != NULL)
        widest.from = later(widest.from, moment_add(closer->started, -length));
    if (opener != NULL && closer == NULL)
        narrowest.to = later(narrowest.to, moment_add(opener->started, length));
    const Share best = choose(timeline, &widest, share_in_any_zone, load);
    if (load->run != NULL && load->rival == NULL &&
        (share_in_any_zone(timeline, load->run, &narrowest) == SHARE_NONE ||
         looks_first(closer, span->to)))
        load->rival = load->run;
    if (looks_first(opener, span->from)) {
        load->run = load->run != NULL ? load->run : opener;
        load->rival = opener;
    }
    return best;
}

void checkpointed_give_run(const Timeline *timeline, const Span *span, Load *load)
{
    Span placed = *span;
    placed.from = on_log_clock(timeline, span->from);
    placed.to = on_log_clock(timeline, span->to);
    Share best = choose(timeline, &placed, share_of, load);
    const Run *likeliest = load->run;
    if (checkpointed_lacks_zone(timeline))
        best = choose_in_any_zone(timeline, &placed, load);
    /* A run that no log knows is taken to have recorded its work as its last step. */
    if (span->last_step != NULL && run_of_step(timeline, span->last_step) == NULL) {
        load->run_id = g_strdup(span->last_step);
        load->several_runs = best == SHARE_SURE;
    }
    load->several_runs |= load->rival != NULL;
    likeliest = load->rival != NULL ? likeliest : load->run;
    load->status = likeliest != NULL ? likeliest->status : STATUS_UNKNOWN;
}

const Load *checkpointed_baseline(const Timeline *timeline)
{
    const Load *oldest = NULL;
    FOR_EACH (const Load, load, timeline->loads)
        oldest = load_is_live(load) ? load : oldest;
    return timeline->by_checkpoints && oldest != NULL && !oldest->is_difference ? oldest : NULL;
}

bool checkpointed_baseline_holds(const Timeline *timeline, const Load *baseline, const Run *run)
{
    if (baseline->run != NULL)
        return moment_compare(run->started, baseline->run->started) <= 0;
    if (!checkpointed_lacks_zone(timeline))
        return run->unplaced || baseline->at.seconds > run->started.seconds;
    FOR_EACH (const Load, load, timeline->loads) {
        if (load->is_difference && load->run != NULL && !load->several_runs &&
            moment_compare(load->run->started, run->started) <= 0)
            return false;
    }
    return moment_compare(moment_add(baseline->at, ZONES_APART), run->started) > 0;
}
