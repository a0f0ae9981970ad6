/* The days on which a table is loaded. A day is a number, counted from 1 January 1970. */
#pragma once

#include "config/schedule.h"

enum { MINUTE = 60, HOUR = 3600, DAY = 86400, WEEK_DAYS = 7, EVERY_WEEKDAY = 0x7f };

/* All zero for no calendar. */
typedef struct {
    guint weekdays; /* these two as in a Schedule */
    guint64 month_days;
    int shift;           /* the loader's date is this much ahead, as its zone is not ours */
    bool skips_weekends; /* a day of the month may be put off until Monday */
} Calendar;

/* The day that holds this second. */
gint64 calendar_day(gint64 seconds);

/* From 0 for Monday. */
int calendar_weekday(gint64 day);

/* The bits of `month_days` that a day has. */
guint64 calendar_places(gint64 day);

/* The day with that one bit, some months before this day's month. */
gint64 calendar_months_before(gint64 day, int months, guint64 place);

/* For a month's first Monday that of the month before, and so on. */
gint64 calendar_weekday_before(gint64 day);

/* The calendar that these days, oldest first, have kept to; or none. */
Calendar calendar_learn(const gint64 *days, int count);

bool calendar_is_known(const Calendar *calendar);
bool calendar_has(const Calendar *calendar, gint64 day);

/* Of a known calendar: its first day after this one. */
gint64 calendar_next(const Calendar *calendar, gint64 day);

/* "every day", "on Mon, Thu", "monthly", in the user's language. The caller frees it. */
char *calendar_describe(const Calendar *calendar);
