#include "monitor/turns.h"

#include "monitor/samples.h"

enum { MOST_MODELS = 8, CLEAR_VOTES = 3, DAYS_OF_HABIT = 14, SAME_TIME = 90 * MINUTE };

/* The last days on which the table was written. */
typedef struct {
    const Day *days[MOST_MODELS];
    int count;
} Models;

/* On how many of them the run at the same turn wrote the table, and on how many it did not. */
typedef struct {
    int own;
    int foreign;
} Votes;

static const Beat *nearest(const Series *series, const Day *day, const Beat *beat)
{
    const gint64 time = series_time_of(series, beat->at);
    const int next = series_first_from(series, day, time);
    const Beat *later = &series->beats[MIN(next, day->end - 1)];
    const Beat *earlier = &series->beats[MAX(next - 1, day->first)];
    return series_time_of(series, later->at) - time < time - series_time_of(series, earlier->at)
               ? later
               : earlier;
}

/* Two runs on different days have the same turn if each is the nearest to the other's time. */
static Votes vote(const Series *series, const Models *models, const Day *day, const Beat *beat)
{
    Votes votes = {0};
    for (int i = 0; i < models->count; i++) {
        const Beat *twin = nearest(series, models->days[i], beat);
        if (models->days[i] != day && nearest(series, day, twin) == beat)
            ++*(beat_is_idle(twin) ? &votes.foreign : &votes.own);
    }
    return votes;
}

static bool is_own(Votes votes)
{
    return votes.own > 0 && votes.own * CLEAR_VOTES >= votes.foreign;
}

static Models find_models(const Series *series)
{
    Models models = {0};
    for (int i = series->day_count - 1; i >= 0 && models.count < MOST_MODELS; i--) {
        const Day *day = &series->days[i];
        int first = day->first;
        while (first < day->end && beat_is_idle(&series->beats[first]))
            first++;
        if (first < day->end)
            models.days[models.count++] = day;
    }
    return models;
}

/* Where now this run writes it and now that one, any run may be the table's. */
static bool keeps_turns(const Series *series, const Models *models)
{
    int lead = 0;
    for (int i = 0; i < models->count; i++) {
        const Day *day = models->days[i];
        for (const Beat *beat = &series->beats[day->first]; beat < &series->beats[day->end];
             beat++) {
            if (!beat_is_idle(beat))
                lead += is_own(vote(series, models, day, beat)) ? 1 : -1;
        }
    }
    return lead > 0;
}

/* A run that is nobody's turn counts if it is bad news, or a retry that succeeded. */
static bool counts(Votes votes, Status status, bool after_failure)
{
    if (is_own(votes))
        return true;
    if (status == STATUS_FAILED || status == STATUS_RUNNING)
        return votes.foreign < CLEAR_VOTES && !after_failure;
    return votes.foreign == 0 && after_failure;
}

void turns_drop_foreign(Series *series)
{
    if (!series->shares_log || !series->has_idle)
        return;
    const Models models = find_models(series);
    if (!keeps_turns(series, &models))
        return;
    Beat *kept = g_new(Beat, (gsize)series->count);
    int count = 0;
    const Day *day = series->days;
    for (int i = 0; i < series->count; i++) {
        const Beat *beat = &series->beats[i];
        day += beat->dated && i == day->end;
        if (!beat->dated || !beat_is_idle(beat) || beat->load->run->target != NULL ||
            counts(vote(series, &models, day, beat), beat->status,
                   count > 0 && kept[count - 1].status == STATUS_FAILED))
            kept[count++] = *beat;
    }
    series_replace_beats(series, kept, count);
}

/* On how many of the days before it a load came at about its time. */
static int count_alike(const Series *series, const Beat *beat, Samples *sizes)
{
    int alike = 0;
    for (int i = series->day_count - 1; i >= 0 && sizes->count < DAYS_OF_HABIT; i--) {
        const Day *day = &series->days[i];
        if (day->number >= series_day_of(series, beat->at))
            continue;
        const Beat *twin = nearest(series, day, beat);
        const gint64 apart = (beat->at - twin->at) % DAY;
        alike += MIN(apart, DAY - apart) <= SAME_TIME;
        samples_add(sizes, day->number, (double)beat_rows(twin));
    }
    return alike;
}

bool turns_is_aside(const Series *series, int beat)
{
    const Beat *judged = &series->beats[beat];
    Samples sizes = {0};
    return judged->dated && count_alike(series, judged, &sizes) * CLEAR_VOTES < sizes.count &&
           sizes.count >= CLEAR_VOTES &&
           (double)beat_rows(judged) * SLIGHT_FACTOR <= samples_median(&sizes);
}
