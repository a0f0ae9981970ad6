#include "shapes/checkpointed/runs.h"

#include "base/text.h"
#include "catalog/layout.h"

/* Logs round their times to the second. */
enum { ROUNDING_MS = 1500, UNFINISHED_SECONDS = 3600 };

typedef enum { SHARE_NONE, SHARE_SLIGHT, SHARE_SURE } Share;

static bool is_named(const Run *run, const char *name)
{
    return name != NULL && (text_same(run->id, name) || text_same(run->group, name));
}

/* Whether the run did its work after its step at this moment. */
static bool follows_step(const Run *run, Moment at)
{
    return moment_milliseconds_between(at, run->finished) >
           MAX(moment_milliseconds_between(run->started, at), ROUNDING_MS);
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

static Share share_of(const Timeline *timeline, const Run *run, const Span *span)
{
    const bool opens = is_named(run, span->first_step);
    const bool closes = is_named(run, span->last_step);
    const bool is_placed =
        !run->unplaced && (run->zoned == timeline->zoned || timeline->table->layout->utc);
    if (run->undone || run->status == STATUS_PLANNED || run->status == STATUS_SKIPPED)
        return SHARE_NONE;
    if (opens && closes)
        return SHARE_SURE;
    if (!opens && !closes)
        return is_placed && !span->is_open ? share_by_time(run, span) : SHARE_NONE;
    if (!run->has_finished || !is_placed)
        return closes || !run->has_finished ? SHARE_SLIGHT : SHARE_NONE;
    return follows_step(run, opens ? span->from : span->to) == opens ? SHARE_SURE : SHARE_NONE;
}

void checkpointed_give_run(const Timeline *timeline, const Span *span, Load *load)
{
    Share best = SHARE_SLIGHT;
    bool knows_step = false;
    FOR_EACH (const Run, run, timeline->runs) {
        const Share share = share_of(timeline, run, span);
        knows_step |= is_named(run, span->last_step);
        if (share < best)
            continue;
        /* The rival is the oldest of those that share it. */
        if (share > best || load->rival == NULL)
            load->rival = share == best ? load->run : NULL;
        load->run = run;
        best = share;
    }
    /* A run that no log knows is taken to have recorded its work as its last step. */
    if (!knows_step && span->last_step != NULL) {
        load->run_id = g_strdup(span->last_step);
        load->several_runs = best == SHARE_SURE;
    }
    load->several_runs |= load->rival != NULL;
    load->status = load->run != NULL ? load->run->status : STATUS_UNKNOWN;
}
