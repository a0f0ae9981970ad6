#include "monitor/series.h"

#include "catalog/layout.h"

/* A year shows a monthly rhythm. Of a table that is loaded more often, a quarter is enough. */
enum { DAYS_WEIGHED = 400, DAYS_OF_BUSY_TABLE = 92, BUSY_BEATS = 450, LEAST_BEATS = 30 };

enum { HOURS = 24, WEEK = WEEK_DAYS * DAY };

/* Schedules favour the full hour, so a day starts a little before one. */
enum { DAY_LEAD = 10 * MINUTE };

typedef struct {
    GTimeZone *zone; /* the schedule's, or NULL */
    bool converts;   /* the stamps are in UTC */
    gint64 week;     /* the last one asked about */
    bool steady;     /* the clocks did not change in it */
    int offset;
    gint64 now;    /* in UTC */
    gint64 leeway; /* by which a stamp may lie ahead of it, as the loader's clock may */
} Clock;

Viewpoint viewpoint_now(void)
{
    return (Viewpoint){.now = {.at = moment_now(), .grain = GRAIN_SECOND, .zone = "Z"}};
}

static int offset_in(GTimeZone *zone, gint64 utc)
{
    return g_time_zone_get_offset(zone,
                                  g_time_zone_find_interval(zone, G_TIME_TYPE_UNIVERSAL, utc));
}

/* Of the two moments that a time may be when the clocks go back, the later one that has come. */
static int offset_of_local(const Clock *clock, gint64 local)
{
    const int before = offset_in(clock->zone, local - DAY);
    const int after = offset_in(clock->zone, local + DAY);
    const bool is_after = offset_in(clock->zone, local - after) == after;
    const bool is_before = offset_in(clock->zone, local - before) == before;
    return is_after && (!is_before || local - after <= clock->now) ? after : before;
}

/* Of the schedule's clock from UTC, at a stamp. */
static int offset_at(Clock *clock, gint64 stamp)
{
    if (clock->zone != NULL && stamp / WEEK != clock->week) {
        clock->week = stamp / WEEK;
        clock->offset = offset_in(clock->zone, clock->week * WEEK - DAY);
        clock->steady = clock->offset == offset_in(clock->zone, (clock->week + 1) * WEEK + DAY);
    }
    if (clock->zone == NULL || clock->steady)
        return clock->offset;
    return clock->converts ? offset_in(clock->zone, stamp) : offset_of_local(clock, stamp);
}

static gint64 in_utc(Clock *clock, gint64 stamp)
{
    return clock->converts ? stamp : stamp - offset_at(clock, stamp);
}

static bool start_of(const Load *load, gint64 *start)
{
    *start = load->run != NULL ? load->run->started.seconds : load->first.seconds;
    return load->run != NULL || load->time != NULL;
}

static gint64 newest_start(const Timeline *timeline, gint64 now)
{
    gint64 start = 0;
    FOR_EACH (const Load, load, timeline->loads) {
        if (load->status != STATUS_PLANNED && start_of(load, &start) && start <= now + DAY)
            break;
    }
    return start;
}

static void weigh_offset(int offset, gint64 lead, int *least)
{
    if (offset >= lead && offset < *least)
        *least = offset;
}

/*
 * Stamps without a zone may be in UTC or on the server's clock. Whichever is behind calls nothing
 * late too soon, unless the newest load lies in its future.
 */
static int guess_offset(const Timeline *timeline, const Viewpoint *viewpoint)
{
    const gint64 now = viewpoint->now.at.seconds;
    const gint64 lead =
        viewpoint->looks_back ? G_MININT : newest_start(timeline, now) - now - MINUTE;
    int least = G_MAXINT;
    weigh_offset(0, lead, &least);
    weigh_offset(viewpoint->server_offset, lead, &least);
    for (guint i = 0; timeline->zones != NULL && i < timeline->zones->len; i++) {
        const SessionZone *session = timeline->zones->pdata[i];
        g_autoptr(GTimeZone) zone = session->name != NULL && g_ascii_isalpha(*session->name)
                                        ? g_time_zone_new_identifier(session->name)
                                        : NULL;
        if (zone != NULL)
            weigh_offset(offset_in(zone, now), lead, &least);
    }
    return least != G_MAXINT ? least : 0;
}

static Clock set_clock(Series *series, const Timeline *timeline, const Viewpoint *viewpoint)
{
    const Layout *layout = timeline->table->layout;
    const bool by_rule = layout->rule != NULL && layout->rule->timezone != NULL;
    const Run *run = timeline->runs->len > 0 ? timeline->runs->pdata[0] : NULL;
    const bool by_log = !timeline->timed && run != NULL;
    Clock clock = {.zone = layout->timezone != NULL ? g_time_zone_new_identifier(layout->timezone)
                                                    : NULL,
                   .converts = (by_log ? run->zoned : timeline->zoned) || (layout->utc && !by_rule),
                   .week = G_MININT64,
                   .now = G_MAXINT64};
    const gint64 now = viewpoint->now.at.seconds;
    const bool now_is_utc = clock.converts || stamp_is_zoned(&viewpoint->now);
    if (clock.zone != NULL)
        clock.offset = now_is_utc ? offset_in(clock.zone, now) : offset_of_local(&clock, now);
    else if (!clock.converts)
        clock.offset = guess_offset(timeline, viewpoint);
    series->offset = clock.offset;
    series->now = now + (now_is_utc ? series->offset : 0);
    clock.now = series->now - series->offset;
    if (!viewpoint->looks_back)
        clock.leeway = (clock.zone != NULL || clock.converts) && !timeline->by_day ? HOUR : DAY;
    series->zone = clock.converts ? layout->timezone : NULL;
    return clock;
}

/* Where a later load has replaced its rows, only the log knows them. */
static void count_rows(Beat *beat)
{
    const Load *load = beat->load;
    const Run *run = load->run;
    const bool by_log = !load->stamped && !load->undone && run != NULL;
    beat->figures[MEASURE_ADDED] =
        by_log ? MAX(run->added, 0) + MAX(run->changed, 0) : MAX(load->inserted, 0);
    beat->figures[MEASURE_CLOSED] =
        MAX(by_log ? run->closed : MAX(load->closed, load->changed + load->deleted), 0);
}

/* Local times leave a doubt when the clocks go back, and the shorter reading raises no alarm. */
static void time_run(Beat *beat, Clock *clock, bool looks_back)
{
    const Run *run = beat->load->run;
    beat->figures[MEASURE_SECONDS] = -1;
    if (run == NULL)
        return;
    const gint64 end = run->has_finished ? in_utc(clock, run->finished.seconds) : 0;
    if (looks_back && run->has_finished && end > clock->now)
        beat->status = STATUS_RUNNING;
    const gint64 logged = run->finished.seconds - run->started.seconds;
    if (beat->status == STATUS_RUNNING)
        beat->figures[MEASURE_SECONDS] = MAX(clock->now - beat->utc, 0);
    else if (run->has_finished)
        beat->figures[MEASURE_SECONDS] = MAX(MIN(logged, end - beat->utc), 0);
}

static bool is_enough(const GArray *beats, gint64 age)
{
    return (beats->len > LEAST_BEATS && age > (gint64)DAYS_WEIGHED * DAY) ||
           (beats->len > BUSY_BEATS && age > (gint64)DAYS_OF_BUSY_TABLE * DAY);
}

static bool has_come(const Load *load)
{
    return load->status != STATUS_PLANNED && load->status != STATUS_SKIPPED &&
           load->status != STATUS_PENDING;
}

/* A run may write a table in several loads, of which the newest stands for all. */
static void add_beat(GArray *beats, const Beat *beat)
{
    Beat *newer = beats->len > 0 ? &g_array_index(beats, Beat, beats->len - 1) : NULL;
    if (newer == NULL || beat->load->run == NULL || newer->load->run != beat->load->run ||
        newer->load->undone != beat->load->undone) {
        g_array_append_vals(beats, beat, 1);
        return;
    }
    newer->figures[MEASURE_ADDED] += beat->figures[MEASURE_ADDED];
    newer->figures[MEASURE_CLOSED] += beat->figures[MEASURE_CLOSED];
}

/*
 * A difference came at some time between two checkpoints. A job that takes them last leaves nothing
 * pending, and then the later one is close to the load.
 */
static bool checkpoints_come_last(const Timeline *timeline)
{
    const Load *newest = timeline_newest(timeline);
    return timeline->by_checkpoints && (newest == NULL || newest->label != NULL);
}

/* A stamp in the future is no load's time. A log that is hours ahead has the wrong zone. */
static bool is_ahead(const Beat *beat, const Clock *clock, bool looks_back)
{
    const bool logged = beat->load->run != NULL && !looks_back;
    return beat->dated && beat->utc > clock->now + (logged ? DAY : clock->leeway);
}

/* Newest first. Among loads with a time, only those after them all may lack one. */
static GArray *gather(Series *series, const Timeline *timeline, Clock *clock, bool looks_back)
{
    GArray *beats =
        g_array_sized_new(FALSE, FALSE, sizeof(Beat), MIN(timeline->loads->len, BUSY_BEATS));
    gint64 newest = G_MININT64;
    const bool comes_last = checkpoints_come_last(timeline);
    FOR_EACH (const Load, load, timeline->loads) {
        Beat beat = {.load = load, .status = load->status};
        beat.dated = start_of(load, &beat.at);
        if (load->run == NULL && comes_last)
            beat.at = load->at.seconds;
        beat.utc = beat.dated ? in_utc(clock, beat.at) : G_MAXINT64;
        beat.at = beat.dated ? beat.utc + offset_at(clock, beat.at) : G_MAXINT64;
        if (is_ahead(&beat, clock, looks_back)) {
            series->has_later |= load->stamped || load->undone;
            g_array_set_size(beats, newest == G_MININT64 && looks_back ? 0 : beats->len);
            continue;
        }
        if (!has_come(load) || (!beat.dated && newest != G_MININT64))
            continue;
        count_rows(&beat);
        const bool is_idle = beat_is_idle(&beat);
        series->has_idle |= is_idle;
        series->shares_log |= timeline->own_log && load->run != NULL && load->run->target == NULL;
        if (is_idle && series->by_stamps)
            continue;
        newest = beat.dated ? MAX(newest, beat.at) : newest;
        if (beat.dated && is_enough(beats, newest - beat.at))
            break;
        time_run(&beat, clock, looks_back);
        add_beat(beats, &beat);
    }
    return beats;
}

static int by_time(gconstpointer left, gconstpointer right)
{
    const gint64 one = ((const Beat *)left)->at;
    const gint64 other = ((const Beat *)right)->at;
    return (one > other) - (one < other);
}

static void put_oldest_first(GArray *array)
{
    Beat *beats = (void *)array->data;
    bool sorted = true;
    for (guint i = 0; i < array->len / 2; i++) {
        const Beat newer = beats[i];
        beats[i] = beats[array->len - 1 - i];
        beats[array->len - 1 - i] = newer;
    }
    for (guint i = 1; i < array->len; i++)
        sorted &= beats[i - 1].at <= beats[i].at;
    if (!sorted)
        g_array_sort(array, by_time);
}

/* The first load brings everything, and is no example. */
static void link_beats(Series *series)
{
    const Beat *previous = NULL;
    const Beat *last_good = NULL;
    for (int i = 0; i < series->count; i++) {
        Beat *beat = &series->beats[i];
        const bool went_well = !beat->load->undone &&
                               (beat->status == STATUS_SUCCEEDED || beat->status == STATUS_UNKNOWN);
        beat->sound = went_well && i > 0;
        beat->gap = previous != NULL && beat->dated ? beat->at - previous->at : 0;
        beat->rest = last_good != NULL && beat->dated ? beat->at - last_good->at : 0;
        beat->previous = previous;
        last_good = went_well ? beat : last_good;
        previous = went_well && beat_rows(beat) > 0 ? beat : previous;
    }
}

/* The hour furthest from the loads, so that a night's load near midnight stays one day's. */
static gint64 find_day_start(const Series *series)
{
    int loads[HOURS] = {0};
    int total = 0;
    for (int i = MAX(series->count - BUSY_BEATS, 0); i < series->count; i++) {
        const gint64 at = series->beats[i].at;
        if (series->beats[i].dated) {
            loads[(at - calendar_day(at) * DAY) / HOUR]++;
            total++;
        }
    }
    int best = 0;
    int least = G_MAXINT;
    int at_midnight = 0;
    for (int start = 0; start < HOURS; start++) {
        int nearness = 0;
        for (int i = 0; i < HOURS; i++)
            nearness += loads[(start + i) % HOURS] * (2 * i + 1 - HOURS) * (2 * i + 1 - HOURS);
        at_midnight = start == 0 ? nearness : at_midnight;
        best = nearness < least ? start : best;
        least = MIN(nearness, least);
    }
    if (at_midnight <= least + least / 4)
        return -DAY_LEAD;
    /* A day has the date that most of its loads have. */
    int before = 0;
    for (int hour = 0; hour < best; hour++)
        before += loads[hour];
    return (gint64)best * HOUR - (before * 2 > total ? DAY : 0) - DAY_LEAD;
}

static void divide_in_days(Series *series)
{
    series->day_start = find_day_start(series);
    series->days = g_renew(Day, series->days, (gsize)series->count);
    series->day_count = 0;
    for (int i = 0; i < series->count && series->beats[i].dated; i++) {
        const gint64 number = series_day_of(series, series->beats[i].at);
        if (series->day_count == 0 || series->days[series->day_count - 1].number != number)
            series->days[series->day_count++] = (Day){number, i, i};
        series->days[series->day_count - 1].end++;
    }
}

Series *series_new(const Timeline *timeline, const Viewpoint *viewpoint, bool by_stamps)
{
    Series *series = g_new0(Series, 1);
    series->by_stamps = by_stamps;
    Clock clock = set_clock(series, timeline, viewpoint);
    GArray *beats = gather(series, timeline, &clock, viewpoint->looks_back);
    g_clear_pointer(&clock.zone, g_time_zone_unref);
    put_oldest_first(beats);
    series->count = (int)beats->len;
    series->beats = (void *)g_array_free(beats, FALSE);
    series->by_day = timeline->by_day && (timeline->runs->len == 0 || by_stamps);
    divide_in_days(series);
    link_beats(series);
    return series;
}

void series_replace_beats(Series *series, Beat *beats, int count)
{
    g_free(series->beats);
    series->beats = beats;
    series->count = count;
    divide_in_days(series);
    link_beats(series);
}

void series_free(Series *series)
{
    FREE_EACH(g_free, series->beats, series->days, series);
}

gint64 series_day_of(const Series *series, gint64 at)
{
    return calendar_day(at - series->day_start);
}

gint64 series_time_of(const Series *series, gint64 at)
{
    return at - series->day_start - series_day_of(series, at) * DAY;
}

int series_first_from(const Series *series, const Day *day, gint64 time)
{
    const gint64 at = day->number * DAY + series->day_start + time;
    int low = day->first;
    for (int high = day->end; low < high;) {
        const int middle = low + (high - low) / 2;
        if (series->beats[middle].at < at)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

gint64 series_age_of(const Series *series, const Beat *beat)
{
    return beat->at > series->now ? 0 : MAX(series->now - series->offset - beat->utc, 0);
}

bool beat_is_idle(const Beat *beat)
{
    const Load *load = beat->load;
    return load->run != NULL && !load->stamped && !load->undone && beat_rows(beat) == 0;
}

gint64 beat_rows(const Beat *beat)
{
    return beat->figures[MEASURE_ADDED] + beat->figures[MEASURE_CLOSED];
}
