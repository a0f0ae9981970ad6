#include "monitor/rhythm.h"

#include "base/i18n.h"
#include "base/text.h"
#include "monitor/finding.h"
#include "monitor/norm.h"
#include "monitor/turns.h"

/* An hour for a change of the clocks, and one for the load itself. */
enum { CLOCK_CHANGE = HOUR, LEAST_GRACE = HOUR, SHORTEST_GRACE = 15 * MINUTE, GRACE_IN_STEPS = 4 };

/* A date may be that of the data, whose load comes in the course of the next day. */
enum { GRACE_OF_DATES = 2 * DAY };

enum { LEAST_STEADY_GAPS = 6, LEAST_GAPS = 12, SILENCE_IN_GAPS = 3 };

/* A slight load that comes this long before one is expected is not that one. */
enum { TOO_EARLY = 3 * HOUR, MOST_ASIDES = 10 };

static const Day *last_day(const Series *series)
{
    return &series->days[series->day_count - 1];
}

static gint64 last_arrival(const Series *series)
{
    return series->beats[last_day(series)->end - 1].at;
}

/* What the clocks have skipped since the last load, which is no part of a wait. */
static gint64 skipped_time(const Series *series)
{
    const Beat *last = &series->beats[last_day(series)->end - 1];
    return MAX(series->offset - (last->at - last->utc), 0);
}

static void put_off(Rhythm *rhythm, gint64 seconds)
{
    rhythm->expected += seconds;
    rhythm->due += seconds;
}

static char *spell_time_of_day(gint64 at)
{
    const int time = (int)(at - calendar_day(at) * DAY);
    return g_strdup_printf("%02d:%02d", time / HOUR, time / MINUTE % 60);
}

/* For each day before `before`, its first load from `time` on, if it has one from `lasting` on. */
static void sample_times(const Series *series, gint64 before, gint64 time, gint64 lasting,
                         Samples *times)
{
    times->count = 0;
    for (int i = series->day_count - 1; i >= 0 && times->count < SAMPLES_MOST; i--) {
        const Day *day = &series->days[i];
        if (day->number < before && series_first_from(series, day, lasting) < day->end) {
            const Beat *beat = &series->beats[series_first_from(series, day, time)];
            samples_add(times, day->number, (double)series_time_of(series, beat->at));
        }
    }
}

/* Two days in a row at a later time are a new schedule. */
static void expect_on(const Series *series, gint64 day, const Samples *times, gint64 least_grace,
                      Rhythm *rhythm)
{
    Samples alike;
    Samples steps;
    samples_on_weekday(times, day, &alike);
    samples_steps(times, false, &steps);
    const double usual = samples_median(alike.count > 0 ? &alike : times);
    const double latest = MAX(samples_median(times), samples_quantile(times, 3, 0));
    const double step = samples_quantile(&steps, SAMPLES_MOST, 0.75);
    const gint64 start = day * DAY + series->day_start;
    rhythm->expected = start + (gint64)usual;
    rhythm->due =
        start + (gint64)MAX(usual, latest) + MAX(least_grace, (gint64)(step * GRACE_IN_STEPS));
}

static void sample_gaps(const Series *series, Samples *gaps)
{
    gaps->count = 0;
    for (int i = last_day(series)->end - 1; i > 0 && gaps->count < SAMPLES_MOST; i--)
        samples_add(gaps, 0, (double)(series->beats[i].at - series->beats[i - 1].at));
}

/* Whether the days like the last one went on well beyond its last load. */
static bool expect_same_day(const Series *series, gint64 gap, Rhythm *rhythm)
{
    const gint64 today = last_day(series)->number;
    const gint64 after = series_time_of(series, last_arrival(series)) + gap / 2;
    Samples all;
    Samples longer;
    Samples all_alike;
    Samples longer_alike;
    sample_times(series, today, after, after + CLOCK_CHANGE, &longer);
    if (longer.count == 0)
        return false;
    sample_times(series, today, 0, 0, &all);
    samples_on_weekday(&all, today, &all_alike);
    samples_on_weekday(&longer, today, &longer_alike);
    const bool by_weekday = all_alike.count > 0;
    const int days = by_weekday ? all_alike.count : all.count;
    const int shorter = days - (by_weekday ? longer_alike.count : longer.count);
    if (shorter > days / 6 || longer.count < 3)
        return false;
    expect_on(series, today, &longer,
              CLAMP(gap + gap / 2, SHORTEST_GRACE, CLOCK_CHANGE + LEAST_GRACE), rhythm);
    put_off(rhythm, skipped_time(series));
    return true;
}

static void expect_next_day(const Series *series, const Calendar *calendar, Rhythm *rhythm)
{
    /* A monthly load that came a few days early is still this month's. */
    const gint64 early = calendar->weekdays == 0 ? WEEK_DAYS : 0;
    const gint64 day = calendar_next(calendar, last_day(series)->number + early);
    Samples times;
    sample_times(series, day, 0, 0, &times);
    expect_on(series, day, &times, LEAST_GRACE, rhythm);
    rhythm->due += CLOCK_CHANGE;
}

static void follow_calendar(const Series *series, const Calendar *calendar, Rhythm *rhythm)
{
    Samples gaps;
    sample_gaps(series, &gaps);
    rhythm->period = (gint64)samples_median(&gaps);
    if (!expect_same_day(series, (gint64)samples_quantile(&gaps, SAMPLES_MOST, 0.25), rhythm))
        expect_next_day(series, calendar, rhythm);
    g_autofree char *days = calendar_describe(calendar);
    g_autofree char *time = spell_time_of_day(rhythm->expected);
    g_autofree char *period = finding_span(rhythm->period);
    if (series->by_day)
        rhythm->habit = g_strdup_printf(_("It usually loads %s."), days);
    else if (rhythm->period < DAY * 3 / 4)
        rhythm->habit = g_strdup_printf(_("It usually loads %s, about %s apart."), days, period);
    else
        rhythm->habit = g_strdup_printf(_("It usually loads %s, at about %s."), days, time);
}

/* Every so many days, which no calendar shows: fortnightly, quarterly, each first Monday. */
static bool follow_steady_gaps(const Series *series, Rhythm *rhythm)
{
    Samples gaps;
    sample_gaps(series, &gaps);
    const double usual = samples_median(&gaps);
    double longest = 0;
    int odd = 0;
    for (int i = 0; i < gaps.count; i++) {
        if (gaps.values[i] < usual * 0.75 || gaps.values[i] > usual * 1.3)
            odd++;
        else
            longest = MAX(longest, gaps.values[i]);
    }
    if (usual < DAY * 1.5 || gaps.count < LEAST_STEADY_GAPS || odd * 4 >= gaps.count)
        return false;
    rhythm->period = (gint64)usual;
    rhythm->expected = last_arrival(series) + rhythm->period;
    rhythm->due = last_arrival(series) + (gint64)(longest + usual / 10);
    g_autofree char *period = finding_span(rhythm->period);
    rhythm->habit = g_strdup_printf(_("Its loads are usually %s apart."), period);
    return true;
}

/* A table without a rhythm is late only after a silence far beyond any that it has had. */
static bool follow_longest_gap(const Series *series, Rhythm *rhythm)
{
    const int count = last_day(series)->end;
    gint64 longest = 0;
    for (int i = 1; i < count; i++)
        longest = MAX(longest, series->beats[i].at - series->beats[i - 1].at);
    const gint64 span = last_arrival(series) - series->beats[0].at;
    const bool round_the_clock = longest <= (gint64)3 * HOUR;
    if (count <= LEAST_GAPS || span < (gint64)(round_the_clock ? 2 : WEEK_DAYS) * DAY)
        return false;
    rhythm->period = longest;
    rhythm->expected = last_arrival(series) + longest;
    rhythm->due = last_arrival(series) + longest * SILENCE_IN_GAPS + LEAST_GRACE;
    put_off(rhythm, skipped_time(series));
    g_autofree char *period = finding_span(longest);
    rhythm->habit = g_strdup_printf(_("Its loads have been at most %s apart."), period);
    return true;
}

/* Without a log, a load that finds no rows leaves no trace. */
static bool may_pass_unseen(const Series *series)
{
    Samples sizes = {0};
    for (int i = last_day(series)->end - 1; i > 0 && sizes.count < SAMPLES_MOST; i--) {
        const Beat *beat = &series->beats[i];
        if ((beat->load->run != NULL && !series->by_stamps) || beat_rows(beat) == 0)
            return false;
        samples_add(&sizes, 0, (double)beat_rows(beat));
    }
    return norm_nears_nothing(&sizes);
}

static Calendar learn_calendar(const Series *series)
{
    g_autofree gint64 *days = g_new(gint64, (gsize)series->day_count);
    for (int i = 0; i < series->day_count; i++)
        days[i] = series->days[i].number;
    return calendar_learn(days, series->day_count);
}

static bool learn(const Series *series, Rhythm *rhythm)
{
    const Calendar calendar = learn_calendar(series);
    const bool always_shows = !may_pass_unseen(series);
    if (calendar_is_known(&calendar) && always_shows)
        follow_calendar(series, &calendar, rhythm);
    else if (!(always_shows && follow_steady_gaps(series, rhythm)) &&
             !follow_longest_gap(series, rhythm))
        return false;
    if (series->by_day)
        rhythm->due = MAX(rhythm->due, rhythm->expected + GRACE_OF_DATES);
    return true;
}

/* A load is in time for a day if it comes on that date, or in the twelve hours before `due`. */
static gint64 due_on_days(const Calendar *days, int due, gint64 last)
{
    return calendar_next(days, calendar_day(last + MAX(DAY / 2 - due, 0))) * DAY + due;
}

/* The `due` that a load at this time would be for. */
static gint64 due_near(gint64 at, int due)
{
    return calendar_day(at + MAX(DAY / 2 - due, 0)) * DAY + due;
}

/* A time on another day starts the wait afresh on the next of `days`. */
static Rhythm expect_after(const Series *series, const Calendar *days, gint64 every)
{
    gint64 next = last_arrival(series) + every;
    const gint64 day = calendar_day(next);
    if (calendar_is_known(days) && !calendar_has(days, day))
        next = calendar_next(days, day) * DAY + (every < DAY ? every : next - day * DAY);
    else
        next += skipped_time(series);
    const gint64 grace = MIN(every / 2, CLOCK_CHANGE + LEAST_GRACE);
    return (Rhythm){.expected = next, .due = next + grace};
}

static Rhythm expect_by(gint64 due)
{
    return (Rhythm){.expected = due, .due = due};
}

/* What the rule leaves out is learnt: the days for a bare `due`, and the time for bare `days`. */
static Rhythm expect_by_rule(const Series *series, const Schedule *schedule)
{
    const Calendar days = {schedule->weekdays, schedule->month_days, 0, false};
    const Calendar daily = {.weekdays = EVERY_WEEKDAY};
    const gint64 last = last_arrival(series);
    const bool has_days = calendar_is_known(&days);
    if (schedule->every > 0 && (!schedule->has_due || schedule->every < DAY)) {
        Rhythm next = expect_after(series, &days, schedule->every);
        if (schedule->has_due) {
            const gint64 due = due_on_days(has_days ? &days : &daily, schedule->due, last);
            return due < next.due ? expect_by(due) : next;
        }
        next.due += series->by_day ? DAY : 0;
        return next;
    }
    if (schedule->has_due && has_days)
        return expect_by(
            due_on_days(&days, schedule->due, last + MAX(schedule->every - 4 * (gint64)DAY, 0)));
    if (schedule->every > 0)
        return expect_by(due_near(last + schedule->every, schedule->due));

    Rhythm learnt = {0};
    const Calendar kept = learn_calendar(series);
    if (calendar_is_known(&kept))
        expect_next_day(series, &kept, &learnt);
    if (schedule->has_due)
        return expect_by(calendar_is_known(&kept) ? due_near(learnt.expected, schedule->due)
                                                  : due_on_days(&daily, schedule->due, last));
    if (!calendar_is_known(&kept) || series->by_day)
        return expect_by(due_on_days(&days, DAY, last));
    put_off(&learnt, due_on_days(&days, DAY, last) - DAY - calendar_day(learnt.expected) * DAY);
    return learnt;
}

bool rhythm_is_stated(const Schedule *schedule)
{
    return !schedule->never && (schedule->every > 0 || schedule->has_due ||
                                schedule->weekdays != 0 || schedule->month_days != 0);
}

static bool expect_next(const Series *series, const Schedule *schedule, Rhythm *rhythm)
{
    if (rhythm_is_stated(schedule)) {
        *rhythm = expect_by_rule(series, schedule);
        rhythm->period = rhythm->due - last_arrival(series);
        rhythm->habit = g_strdup(_("Its rule says when it is due."));
    } else if (!learn(series, rhythm)) {
        return false;
    }
    rhythm->last = &series->beats[last_day(series)->end - 1];
    return true;
}

/* A fix by hand does not take the next load's turn. */
static bool expect_despite_asides(const Series *series, const Schedule *schedule, Rhythm *rhythm)
{
    const int all = last_day(series)->end;
    int end = all;
    while (end > MAX(all - MOST_ASIDES, 1) && turns_is_aside(series, end - 1))
        end--;
    if (end == all)
        return false;
    g_autofree Day *days = g_memdup2(series->days, (gsize)series->day_count * sizeof *days);
    Series before = *series;
    before.days = days;
    while (last_day(&before)->first >= end)
        before.day_count--;
    before.count = days[before.day_count - 1].end = end;
    if (!expect_next(&before, schedule, rhythm))
        return false;
    if (last_arrival(series) + TOO_EARLY < rhythm->expected)
        return true;
    g_clear_pointer(&rhythm->habit, g_free);
    return false;
}

bool rhythm_find(const Series *series, const Schedule *schedule, Rhythm *rhythm)
{
    return series->day_count > 0 && !schedule->never &&
           (expect_despite_asides(series, schedule, rhythm) ||
            expect_next(series, schedule, rhythm));
}
