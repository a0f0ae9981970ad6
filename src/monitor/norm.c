#include "monitor/norm.h"

enum { LEAST_PEERS = 5, LEAST_UNDATED_PEERS = 10, RECENT_PEERS = 28, LEVEL_PEERS = 5 };
enum { LEAST_FACTOR = 3, FEW_ROWS = 5, SOME_ROWS = 100, RUNS_PER_EMPTY_ONE = 20 };

/* Added to both sides of a comparison, so that a few rows or seconds are never "far more". */
static const double cushions[MEASURE_COUNT] = {
    [MEASURE_ADDED] = 10, [MEASURE_CLOSED] = 10, [MEASURE_SECONDS] = 2 * MINUTE};

typedef struct {
    const Series *series;
    const Beat *beat;
    bool dated;
    gint64 day;
    int count;
    const Beat *beats[SAMPLES_MOST]; /* newest first */
    gint64 days[SAMPLES_MOST];
} Peers;

static const Beat *nearest_on(const Series *series, const Day *day, gint64 time)
{
    const int next = series_first_from(series, day, time);
    int later = next;
    int earlier = next - 1;
    while (later < day->end && !series->beats[later].sound)
        later++;
    while (earlier >= day->first && !series->beats[earlier].sound)
        earlier--;
    if (earlier < day->first)
        return later < day->end ? &series->beats[later] : NULL;
    const gint64 at = day->number * DAY + series->day_start + time;
    const bool later_wins =
        later < day->end && series->beats[later].at - at < at - series->beats[earlier].at;
    return &series->beats[later_wins ? later : earlier];
}

static void add_peer(Peers *peers, const Beat *beat, gint64 day, bool with_empty)
{
    if (beat == NULL || !beat->sound || (beat_rows(beat) == 0 && !with_empty))
        return;
    peers->beats[peers->count] = beat;
    peers->days[peers->count++] = day;
}

static void find_peers(const Series *series, int index, bool with_empty, Peers *peers)
{
    const Beat *beat = &series->beats[index];
    *peers = (Peers){.series = series, .beat = beat, .dated = beat->dated};
    if (!beat->dated) {
        for (int i = index - 1; i >= 0 && peers->count < SAMPLES_MOST; i--)
            add_peer(peers, &series->beats[i], i, with_empty);
        return;
    }
    peers->day = series_day_of(series, beat->at);
    const gint64 time = series_time_of(series, beat->at);
    for (int i = series->day_count - 1; i >= 0 && peers->count < SAMPLES_MOST; i--) {
        const Day *day = &series->days[i];
        if (day->number < peers->day)
            add_peer(peers, nearest_on(series, day, time), day->number, with_empty);
    }
}

/* A whole week must have been seen, or the first Monday would be odd. */
static bool are_enough(const Peers *peers, const Samples *figures)
{
    if (!peers->dated)
        return figures->count >= LEAST_UNDATED_PEERS;
    return figures->count >= LEAST_PEERS &&
           figures->days[figures->count - 1] <= peers->day - WEEK_DAYS;
}

static double wait_of(const Beat *beat, Measure measure)
{
    return (double)(measure == MEASURE_SECONDS ? beat->rest : beat->gap);
}

/* How much longer than usual the load had to gather its rows: after a missed one, twice. */
static double stretch_of(const Peers *peers, Measure measure)
{
    Samples waits = {0};
    Samples alike;
    for (int i = 0; i < peers->count; i++)
        samples_add(&waits, peers->days[i], wait_of(peers->beats[i], measure));
    samples_on_weekday(&waits, peers->day, &alike);
    const double usual = samples_median(alike.count > 0 ? &alike : &waits);
    const double wait = wait_of(peers->beat, measure);
    return wait > 0 && usual > 0 ? wait / usual : 1;
}

/* The most that catching up explains. What was missed may have been the largest of the loads. */
static double catch_up(const Peers *peers, Measure measure, double high)
{
    const Series *series = peers->series;
    double stretch = stretch_of(peers, measure);
    if (peers->beat->previous != NULL && measure != MEASURE_SECONDS) {
        /* A backlog may take a second load to clear. */
        Peers before;
        find_peers(series, (int)(peers->beat->previous - series->beats), false, &before);
        const double earlier = stretch_of(&before, measure);
        stretch = earlier > 2.5 ? MAX(stretch, earlier) : stretch;
    }
    if (stretch < 1.3)
        return high;
    Samples recent = {0};
    for (int i = (int)(peers->beat - series->beats) - 1; i >= 0 && recent.count < SAMPLES_MOST;
         i--) {
        if (series->beats[i].sound)
            samples_add(&recent, 0, (double)series->beats[i].figures[measure] + cushions[measure]);
    }
    return MAX(high, samples_quantile(&recent, SAMPLES_MOST, 0.9)) * stretch;
}

/* A noisy table gets more room, and so does one of which little is known. */
static double factor_of(const Samples *figures, Measure measure)
{
    Samples steps;
    samples_steps(figures, true, &steps);
    const double step = samples_quantile(&steps, SAMPLES_MOST, 0.75);
    const double cube = step * step * step;
    if (measure == MEASURE_SECONDS)
        return MAX(1.5 * step * step, LEAST_FACTOR);
    const double factor = steps.count >= 24 ? cube : cube * step;
    return MAX(factor, LEAST_FACTOR);
}

/* By how much the last few days have stood above their own weekdays: a lasting change of level. */
static double level_of(const Samples *figures)
{
    Samples ratios = {0};
    for (int i = 0; i < MIN(figures->count, LEVEL_PEERS); i++) {
        Samples alike;
        samples_on_weekday(figures, figures->days[i], &alike);
        samples_add(&ratios, 0,
                    figures->values[i] / samples_median(alike.count > 0 ? &alike : figures));
    }
    return samples_median(&ratios);
}

/* -1 without one. */
static double figure_on(const Peers *peers, gint64 number, Measure measure)
{
    const Series *series = peers->series;
    for (int i = series->day_count - 1; i >= 0 && series->days[i].number >= number; i--) {
        const Beat *beat =
            series->days[i].number == number
                ? nearest_on(series, &series->days[i], series_time_of(series, peers->beat->at))
                : NULL;
        if (beat != NULL && beat->figures[measure] >= 0)
            return (double)beat->figures[measure] + cushions[measure];
    }
    return -1;
}

/* Whether these two days were as large, as far as is known. */
static bool were_as_large(const Peers *peers, Measure measure, double least, gint64 day,
                          gint64 earlier)
{
    const double last = figure_on(peers, day, measure);
    const double before = figure_on(peers, earlier, measure);
    return last < 0 ? before >= least : last >= least && (before < 0 || before >= least);
}

/* The same of the days with this place one and two periods ago. */
static bool was_as_large(const Peers *peers, Measure measure, double least, int shift,
                         guint64 place, int months)
{
    const gint64 day = peers->day + shift;
    return were_as_large(peers, measure, least, calendar_months_before(day, months, place) - shift,
                         calendar_months_before(day, months * 2, place) - shift);
}

/* A day that is large each month, quarter or year. The loader's date may be a day off ours. */
static bool recurs(const Peers *peers, Measure measure, double least)
{
    const guint64 inner_days = G_GUINT64_CONSTANT(0xfffffffc);
    for (int shift = -1; shift <= 1; shift++) {
        const gint64 weekday = calendar_weekday_before(peers->day + shift);
        if (were_as_large(peers, measure, least, weekday - shift,
                          calendar_weekday_before(weekday) - shift))
            return true;
        const guint64 places = calendar_places(peers->day + shift);
        for (guint64 place = 1; place != 0; place <<= 1) {
            const bool at_edge = (place & inner_days) == 0;
            if ((places & place) != 0 &&
                (was_as_large(peers, measure, least, shift, place, 1) ||
                 (at_edge && (was_as_large(peers, measure, least, shift, place, 3) ||
                              was_as_large(peers, measure, least, shift, place, 12)))))
                return true;
        }
    }
    return false;
}

Norm norm_of(const Series *series, int beat, Measure measure)
{
    Peers peers;
    Samples figures = {0};
    Samples alike = {0};
    find_peers(series, beat, false, &peers);
    if (measure == MEASURE_SECONDS && peers.count < LEAST_PEERS)
        find_peers(series, beat, true, &peers);
    for (int i = 0; i < peers.count; i++) {
        const gint64 figure = peers.beats[i]->figures[measure];
        if (figure >= 0)
            samples_add(&figures, peers.days[i], (double)figure + cushions[measure]);
    }
    if (peers.beat->figures[measure] < 0 || !are_enough(&peers, &figures))
        return (Norm){NORM_UNKNOWN, 0, false};
    if (peers.dated)
        samples_on_weekday(&figures, peers.day, &alike);

    const bool by_weekday = alike.count >= 3;
    const double usual =
        by_weekday ? samples_median(&alike) : samples_quantile(&figures, RECENT_PEERS, 0.5);
    double high = by_weekday ? usual : samples_quantile(&figures, RECENT_PEERS, 0.93);
    double low = by_weekday ? usual : samples_quantile(&figures, RECENT_PEERS, 0.07);
    for (int i = 0; !by_weekday && i < alike.count; i++) {
        high = MAX(high, alike.values[i]);
        low = MIN(low, alike.values[i]);
    }
    Norm norm = {NORM_USUAL, (gint64)(usual - cushions[measure]), by_weekday};
    const double figure = (double)peers.beat->figures[measure] + cushions[measure];
    if (figure <= high * LEAST_FACTOR && figure >= low / LEAST_FACTOR)
        return norm;

    /* Many loads a day are many chances for a freak. */
    const double factor = factor_of(&figures, measure) *
                          (series->count > 4 * series->day_count && peers.dated ? 1.3 : 1);
    const double level = level_of(&figures);
    if (figure > catch_up(&peers, measure, high) * factor * (level > 2 ? level : 1) &&
        !(peers.dated && recurs(&peers, measure, figure / factor)))
        norm.standing = NORM_ABOVE;
    /* A load soon after another has little left to bring. */
    if (figure < low / factor * (level < 0.5 ? level : 1) && stretch_of(&peers, measure) > 0.6)
        norm.standing = NORM_BELOW;
    return norm;
}

/* One tiny count is an accident, and so are a few among many that are large. */
bool norm_nears_nothing(const Samples *counts)
{
    const double few =
        samples_quantile(counts, SAMPLES_MOST, MAX(0.1, 1.5 / MAX(counts->count, 2)));
    return few <= FEW_ROWS && samples_quantile(counts, SAMPLES_MOST, 0.9) >= 2 * few &&
           samples_quantile(counts, SAMPLES_MOST, 0.25) <= SOME_ROWS;
}

/* Nearly all of them did, or all those on the days of a calendar that has this day. */
static bool peers_bring_rows(const Peers *peers, const Samples *counts)
{
    if (peers->count - counts->count <= peers->count / RUNS_PER_EMPTY_ONE)
        return true;
    gint64 days[SAMPLES_MOST];
    for (int i = 0; i < counts->count; i++)
        days[i] = counts->days[counts->count - 1 - i];
    const Calendar calendar = calendar_learn(days, counts->count);
    return peers->dated && calendar_has(&calendar, peers->day);
}

bool norm_expects_rows(const Series *series, int beat, gint64 *usual)
{
    Peers peers;
    Samples counts = {0};
    Samples alike;
    find_peers(series, beat, true, &peers);
    for (int i = 0; i < peers.count; i++) {
        if (beat_rows(peers.beats[i]) > 0)
            samples_add(&counts, peers.days[i], (double)beat_rows(peers.beats[i]));
    }
    samples_on_weekday(&counts, peers.day, &alike);
    *usual = (gint64)samples_median(alike.count >= 3 ? &alike : &counts);
    /* A table that is often quiet may well have had rows all through its first week. */
    const bool is_young = counts.count < LEAST_UNDATED_PEERS && counts.count > 0 &&
                          counts.days[counts.count - 1] > peers.day - (gint64)2 * WEEK_DAYS;
    return are_enough(&peers, &counts) && !is_young && !norm_nears_nothing(&counts) &&
           peers_bring_rows(&peers, &counts) && stretch_of(&peers, MEASURE_ADDED) > 0.6;
}
