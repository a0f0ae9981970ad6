#include "monitor/calendar.h"

#include "base/i18n.h"
#include "base/text.h"

enum { JULIAN_1970 = 719163, FRIDAY = 4, WORKDAYS = 0x1f, PLACES = SCHEDULE_LAST_WORKDAY + 1 };
enum { WEEKS_WEIGHED = 13, MONTHS_WEIGHED = 12, LEAST_WEEKLY = 4, LEAST_MONTHLY = 3 };

/* A table that misses more than one turn in this many is quiet by nature, not late. */
enum { TURNS_PER_LAPSE = 16 };

#define PLACE(bit) (G_GUINT64_CONSTANT(1) << (bit))

gint64 calendar_day(gint64 seconds)
{
    return seconds / DAY - (seconds % DAY < 0);
}

int calendar_weekday(gint64 day)
{
    return (int)((day % WEEK_DAYS + WEEK_DAYS + 3) % WEEK_DAYS);
}

static GDate date_of(gint64 day)
{
    GDate date;
    g_date_clear(&date, 1);
    g_date_set_julian(&date, (guint32)CLAMP(day + JULIAN_1970, 1000, 4000000));
    return date;
}

guint64 calendar_places(gint64 day)
{
    const GDate date = date_of(day);
    const int number = g_date_get_day(&date);
    const int left =
        g_date_get_days_in_month(g_date_get_month(&date), g_date_get_year(&date)) - number;
    const int weekday = calendar_weekday(day);
    guint64 places = PLACE(number);
    /* The last day of a short month stands in for those that it lacks. */
    if (left == 0)
        places |= PLACE(SCHEDULE_LAST_DAY) | (PLACE(32) - PLACE(number));
    if (weekday <= FRIDAY && (number == 1 || (weekday == 0 && number <= 3)))
        places |= PLACE(SCHEDULE_FIRST_WORKDAY);
    if (weekday <= FRIDAY && (left == 0 || (weekday == FRIDAY && left <= 2)))
        places |= PLACE(SCHEDULE_LAST_WORKDAY);
    return places;
}

gint64 calendar_months_before(gint64 day, int months, guint64 place)
{
    GDate date = date_of(day);
    g_date_set_day(&date, 1);
    g_date_subtract_months(&date, (guint)months);
    const gint64 first = (gint64)g_date_get_julian(&date) - JULIAN_1970;
    return calendar_next(&(Calendar){.month_days = place}, first - 1);
}

gint64 calendar_weekday_before(gint64 day)
{
    const gint64 earlier = day - (gint64)4 * WEEK_DAYS;
    const GDate date = date_of(day);
    const GDate then = date_of(earlier);
    const bool fits =
        (g_date_get_day(&date) - 1) / WEEK_DAYS == (g_date_get_day(&then) - 1) / WEEK_DAYS;
    return fits ? earlier : earlier - WEEK_DAYS;
}

bool calendar_is_known(const Calendar *calendar)
{
    return calendar->weekdays != 0 || calendar->month_days != 0;
}

bool calendar_has(const Calendar *calendar, gint64 day)
{
    return (calendar->weekdays >> calendar_weekday(day) & 1U) != 0 ||
           (calendar->month_days != 0 &&
            (calendar->month_days & calendar_places(day + calendar->shift)) != 0);
}

gint64 calendar_next(const Calendar *calendar, gint64 day)
{
    do
        day++;
    while (!calendar_has(calendar, day));
    while (calendar->skips_weekends && calendar_weekday(day + calendar->shift) > FRIDAY)
        day++;
    return day;
}

/* How often days of the calendar were missed. An outage of several days is one lapse. */
static int count_lapses(const Calendar *calendar, const gint64 *days, int count)
{
    int lapses = 0;
    for (int i = 1; i < count; i++)
        lapses += calendar_next(calendar, days[i - 1]) < days[i];
    return lapses;
}

static Calendar learn_weekdays(const gint64 *days, int count)
{
    const gint64 last = days[count - 1];
    for (; days[0] <= last - (gint64)WEEKS_WEIGHED * WEEK_DAYS; count--)
        days++;
    int hits[WEEK_DAYS] = {0};
    for (int i = 0; i < count; i++)
        hits[calendar_weekday(days[i])]++;
    Calendar calendar = {0};
    int kept = 0;
    int fewest = G_MAXINT;
    for (gint64 day = days[0]; day <= last && day < days[0] + WEEK_DAYS; day++) {
        const int weekday = calendar_weekday(day);
        const int turns = (int)((last - day) / WEEK_DAYS) + 1;
        if (turns - hits[weekday] > (turns + 2) / WEEK_DAYS)
            continue;
        calendar.weekdays |= 1U << weekday;
        kept += hits[weekday];
        fewest = MIN(fewest, hits[weekday]);
    }
    if (kept < LEAST_WEEKLY || (count - kept) * 4 > count)
        return (Calendar){0};
    /* A short history must be flawless, as some weekdays of any table look regular by chance. */
    const int lapses = count_lapses(&calendar, days, count);
    const bool flawless = lapses == 0 && kept == count;
    const int needed = !flawless ? 4 : calendar.weekdays == EVERY_WEEKDAY ? 1 : 2;
    return fewest >= needed && lapses <= MAX(kept / TURNS_PER_LAPSE, 1) ? calendar : (Calendar){0};
}

/* Of the places in the month that fit equally well, the one that comes last raises no false alarm.
 */
static Calendar learn_month_day(const gint64 *days, int count)
{
    const gint64 last = days[count - 1];
    for (; days[0] < last - (gint64)MONTHS_WEIGHED * 31; count--)
        days++;
    const int months = (int)((last - days[0] + 15) * 12 / 365) + 1;
    Calendar best = {0};
    int most = MAX(LEAST_MONTHLY, (MAX(count, months) * 2 + 2) / 3);
    for (int shift = -1; count <= months * 2 && shift <= 1; shift++) {
        int hits[PLACES] = {0};
        bool on_weekends = false;
        for (int i = 0; i < count; i++) {
            const guint64 places = calendar_places(days[i] + shift);
            on_weekends |= calendar_weekday(days[i] + shift) > FRIDAY;
            for (int bit = 0; bit < PLACES; bit++)
                hits[bit] += (places & PLACE(bit)) != 0;
        }
        for (int bit = 0; bit < PLACES; bit++) {
            const Calendar fit = {0, PLACE(bit), shift, !on_weekends};
            if (hits[bit] < most ||
                (hits[bit] == most && calendar_is_known(&best) &&
                 calendar_next(&fit, last + WEEK_DAYS) <= calendar_next(&best, last + WEEK_DAYS)))
                continue;
            best = fit;
            most = hits[bit];
        }
    }
    return best;
}

Calendar calendar_learn(const gint64 *days, int count)
{
    if (count == 0)
        return (Calendar){0};
    const Calendar weekly = learn_weekdays(days, count);
    return calendar_is_known(&weekly) ? weekly : learn_month_day(days, count);
}

char *calendar_describe(const Calendar *calendar)
{
    static const char *const names[WEEK_DAYS] = {N_("Mon"), N_("Tue"), N_("Wed"), N_("Thu"),
                                                 N_("Fri"), N_("Sat"), N_("Sun")};
    if (calendar->month_days != 0)
        return g_strdup(_("monthly"));
    if (calendar->weekdays == EVERY_WEEKDAY)
        return g_strdup(_("every day"));
    if (calendar->weekdays == WORKDAYS)
        return g_strdup(_("on weekdays"));
    g_autoptr(GPtrArray) days = g_ptr_array_new();
    for (int day = 0; day < WEEK_DAYS; day++) {
        if ((calendar->weekdays >> day & 1U) != 0)
            g_ptr_array_add(days, gettext(names[day]));
    }
    g_autofree char *list = text_join(days, ", ");
    return g_strdup_printf(_("every %s"), list);
}
