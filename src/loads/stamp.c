#include "loads/stamp.h"

enum { NANO_DIGITS = 9, SECONDS_PER_DAY = 86400, JULIAN_1970 = 719163, LAST_YEAR = 9999 };

static bool take(const char **at, char wanted)
{
    if (g_ascii_toupper(**at) != wanted)
        return false;
    (*at)++;
    return true;
}

static bool take_number(const char **at, int least_digits, int most_digits, int *number)
{
    int digits = 0;
    for (*number = 0; digits < most_digits && g_ascii_isdigit(**at); digits++)
        *number = *number * 10 + *(*at)++ - '0';
    return digits >= least_digits;
}

static bool take_fraction(const char **at, int *digits, gint32 *nanos)
{
    const char *start = *at;
    if (!take_number(at, 1, NANO_DIGITS, nanos))
        return false;
    *digits = (int)(*at - start);
    for (int i = *digits; i < NANO_DIGITS; i++)
        *nanos *= 10;
    return true;
}

static bool day_start(int year, int month, int day, gint64 *seconds)
{
    if (month > G_DATE_DECEMBER ||
        !g_date_valid_dmy((GDateDay)day, (GDateMonth)month, (GDateYear)year))
        return false;
    GDate date;
    g_date_clear(&date, 1);
    g_date_set_dmy(&date, (GDateDay)day, (GDateMonth)month, (GDateYear)year);
    *seconds = ((gint64)g_date_get_julian(&date) - JULIAN_1970) * SECONDS_PER_DAY;
    return true;
}

static bool take_date(const char **at, Stamp *stamp)
{
    int year = 0;
    int month = 0;
    int day = 1;
    if (!take_number(at, 4, 4, &year))
        return false;
    const char mark = **at;
    stamp->compact = mark != '-' && mark != '/';
    stamp->grain = GRAIN_DAY;
    if (stamp->compact) {
        if (!take_number(at, 2, 2, &month) || !take_number(at, 2, 2, &day))
            return false;
    } else {
        if (!take(at, mark) || !take_number(at, 1, 2, &month))
            return false;
        if (**at == '\0')
            stamp->grain = GRAIN_MONTH;
        else if (!take(at, mark) || !take_number(at, 1, 2, &day))
            return false;
    }
    return day_start(year, month, day, &stamp->at.seconds);
}

static bool take_colon(const char **at, const Stamp *stamp)
{
    return stamp->compact ? g_ascii_isdigit(**at) : take(at, ':');
}

static bool take_time(const char **at, Stamp *stamp)
{
    int hour = 0;
    int minute = 0;
    int second = 0;
    bool valid = take_number(at, stamp->compact ? 2 : 1, 2, &hour);
    stamp->grain = GRAIN_HOUR;
    if (valid && take_colon(at, stamp)) {
        stamp->grain = GRAIN_MINUTE;
        valid = take_number(at, 2, 2, &minute);
    }
    if (valid && stamp->grain == GRAIN_MINUTE && take_colon(at, stamp)) {
        stamp->grain = GRAIN_SECOND;
        valid = take_number(at, 2, 2, &second);
        if (valid && (take(at, '.') || take(at, ',')))
            valid = take_fraction(at, &stamp->digits, &stamp->at.nanos);
    }
    stamp->at.seconds += hour * 3600 + minute * 60 + second;
    return valid && hour < 24 && minute < 60 && second < 60;
}

static bool take_zone(const char *at, Stamp *stamp)
{
    if (g_strlcpy(stamp->zone, at, sizeof stamp->zone) >= sizeof stamp->zone)
        return false;
    take(&at, ' ');
    if (*stamp->zone == '\0' || g_ascii_strcasecmp(at, "Z") == 0 ||
        g_ascii_strcasecmp(at, "UTC") == 0)
        return true;
    const int sign = take(&at, '-') ? -1 : take(&at, '+');
    int hours = 0;
    int minutes = 0;
    if (sign == 0 || !take_number(&at, 1, 2, &hours))
        return false;
    if ((take(&at, ':') || *at != '\0') && !take_number(&at, 2, 2, &minutes))
        return false;
    stamp->zone_seconds = sign * (hours * 3600 + minutes * 60);
    stamp->at.seconds -= stamp->zone_seconds;
    return *at == '\0' && hours <= 15 && minutes < 60;
}

bool stamp_parse(const char *text, Stamp *stamp)
{
    *stamp = (Stamp){0};
    if (g_str_equal(text, "infinity") || g_str_equal(text, "99999999"))
        text = *text == '9' ? "99991231" : "9999-12-31";
    else if (g_str_equal(text, "-infinity"))
        text = "0001-01-01";
    /* The ends of time in another zone, as PostgreSQL prints them in UTC. */
    else if (g_str_has_prefix(text, "10000-01-01 ") && g_str_has_suffix(text, "+00"))
        text = "9999-12-31 23:59:59.999999+00";
    else if (g_str_has_prefix(text, "0001-12-31 ") && g_str_has_suffix(text, "+00 BC"))
        text = "0001-01-01 00:00:00+00";
    const char *at = text;
    if (!take_date(&at, stamp))
        return false;
    if (*at == '\0')
        return true;
    if (*at == ' ' || g_ascii_toupper(*at) == 'T')
        stamp->separator = *at++;
    else if (!stamp->compact || strlen(at) != strlen("hhmmss"))
        return false;
    return take_time(&at, stamp) && take_zone(at, stamp);
}

static GDate date_of(gint64 seconds)
{
    const gint64 days = seconds / SECONDS_PER_DAY - (seconds % SECONDS_PER_DAY < 0);
    GDate date;
    g_date_clear(&date, 1);
    g_date_set_julian(&date, (guint32)CLAMP(days + JULIAN_1970, 1, JULIAN_1970 * 10));
    return date;
}

char *stamp_format(const Stamp *model, Moment at, int digits)
{
    const gint64 local = at.seconds + model->zone_seconds;
    const GDate date = date_of(local);
    const int clock = (int)((local % SECONDS_PER_DAY + SECONDS_PER_DAY) % SECONDS_PER_DAY);
    const char *dash = model->compact ? "" : "-";
    const char *colon = model->compact ? "" : ":";
    g_autoptr(GString) out = g_string_new(NULL);
    g_string_printf(out, "%04d%s%02d%s%02d", g_date_get_year(&date), dash, g_date_get_month(&date),
                    dash, g_date_get_day(&date));
    if (model->separator != '\0')
        g_string_append_c(out, model->separator);
    if (model->grain >= GRAIN_HOUR)
        g_string_append_printf(out, "%02d", clock / 3600);
    if (model->grain >= GRAIN_MINUTE)
        g_string_append_printf(out, "%s%02d", colon, clock / 60 % 60);
    if (model->grain == GRAIN_SECOND)
        g_string_append_printf(out, "%s%02d", colon, clock % 60);
    if (model->grain == GRAIN_SECOND && digits > 0) {
        g_string_append_printf(out, ".%09d", at.nanos);
        g_string_truncate(out, out->len - (gsize)(NANO_DIGITS - digits));
    }
    /* A copy is a fifth of a GString's buffer, and a million loads may each keep one. */
    return g_strconcat(out->str, model->zone, NULL);
}

char *stamp_format_plain(Stamp stamp)
{
    stamp.grain = GRAIN_SECOND;
    stamp.separator = ' ';
    stamp.compact = false;
    return stamp_format(&stamp, stamp.at, stamp.digits);
}

bool stamp_is_zoned(const Stamp *stamp)
{
    return *stamp->zone != '\0';
}

bool stamp_is_midnight(const Stamp *stamp)
{
    return stamp->at.nanos == 0 && (stamp->at.seconds + stamp->zone_seconds) % SECONDS_PER_DAY == 0;
}

Moment stamp_end(const Stamp *stamp)
{
    static const gint64 seconds[] = {
        [GRAIN_MONTH] = SECONDS_PER_DAY,
        [GRAIN_DAY] = SECONDS_PER_DAY,
        [GRAIN_HOUR] = 3600,
        [GRAIN_MINUTE] = 60,
        [GRAIN_SECOND] = 1,
    };
    gint64 nanos = seconds[stamp->grain] * NANOS_PER_SECOND;
    for (int i = 0; i < stamp->digits; i++)
        nanos /= 10;
    if (stamp->grain == GRAIN_MONTH) {
        const GDate date = date_of(stamp->at.seconds);
        nanos *= g_date_get_days_in_month(g_date_get_month(&date), g_date_get_year(&date));
    }
    return moment_add(stamp->at, nanos);
}

bool moment_parse(const char *text, Moment *moment)
{
    Stamp stamp;
    if (text == NULL || !stamp_parse(text, &stamp))
        return false;
    *moment = stamp.at;
    return true;
}

/* 1.5e+3 as 1500.00. Any other text stays as it is. */
static GString *without_exponent(const char *text)
{
    enum { MOST_PLACES = 30 };
    const gsize length = strcspn(text, "eE");
    gint64 places = 0;
    GString *plain = g_string_new_len(text, (gssize)length);
    const char *point = strchr(plain->str, '.');
    /* Engines print a sign in an exponent, and an id such as 12e4 has none. */
    if (text[length] == '\0' || !g_ascii_isdigit(text[*text == '-']) ||
        (text[length + 1] != '+' && text[length + 1] != '-') ||
        !g_ascii_string_to_signed(text + length + 1, 10, -MOST_PLACES, MOST_PLACES, &places, NULL))
        return g_string_assign(plain, text);
    const gssize whole = point != NULL ? point - plain->str : (gssize)length;
    g_string_erase(plain, whole, point != NULL);
    for (gint64 i = 0; i <= ABS(places); i++)
        g_string_insert_c(plain, places < 0 ? *text == '-' : -1, '0');
    return g_string_insert_c(plain, places < 0 ? whole + 1 : whole + places, '.');
}

bool moment_parse_number(const char *text, Moment *moment)
{
    *moment = (Moment){0};
    if (text == NULL)
        return false;
    g_autoptr(GString) plain = without_exponent(text);
    const char *at = plain->str + strcspn(plain->str, ".");
    g_autofree char *whole = g_strndup(plain->str, (gsize)(at - plain->str));
    int digits = 0;
    if (!g_ascii_string_to_signed(whole, 10, -G_MAXINT64, G_MAXINT64, &moment->seconds, NULL) ||
        (take(&at, '.') && !take_fraction(&at, &digits, &moment->nanos)))
        return false;
    if (*text == '-' && moment->nanos > 0)
        *moment = moment_add((Moment){.seconds = moment->seconds}, -moment->nanos);
    return at[strspn(at, "0123456789")] == '\0';
}

int moment_compare(Moment left, Moment right)
{
    if (left.seconds != right.seconds)
        return left.seconds < right.seconds ? -1 : 1;
    return (left.nanos > right.nanos) - (left.nanos < right.nanos);
}

Moment moment_add(Moment moment, gint64 nanos)
{
    const gint64 sum = moment.nanos + nanos;
    const gint64 carried = sum / NANOS_PER_SECOND - (sum % NANOS_PER_SECOND < 0);
    return (Moment){moment.seconds + carried, (gint32)(sum - carried * NANOS_PER_SECOND)};
}

gint64 moment_milliseconds_between(Moment from, Moment to)
{
    return (to.seconds - from.seconds) * 1000 + (to.nanos - from.nanos) / 1000000;
}

Moment moment_now(void)
{
    return moment_add((Moment){0}, g_get_real_time() * 1000);
}

char *moment_format(Moment moment)
{
    static const Stamp model = {.grain = GRAIN_SECOND, .separator = ' '};
    return stamp_format(&model, moment, 0);
}

int moment_digits(Moment moment)
{
    int digits = NANO_DIGITS;
    for (gint32 nanos = moment.nanos; digits > 0 && nanos % 10 == 0; nanos /= 10)
        digits--;
    return digits;
}

Moment moment_far_future(void)
{
    const GDate today = date_of(moment_now().seconds);
    Moment far = {0};
    day_start(MIN(g_date_get_year(&today) + 20, LAST_YEAR), 1, 1, &far.seconds);
    return far;
}

bool moment_is_placeholder(Moment moment)
{
    gint64 year_1901 = 0;
    day_start(1901, 1, 1, &year_1901);
    return moment.seconds < year_1901 || ABS(moment.seconds) <= 86400;
}

char *stamp_spell(const Column *column, const char *model, Moment at)
{
    Stamp stamp;
    if (model == NULL || !g_ascii_isdigit(*model) || !stamp_parse(model, &stamp))
        stamp = (Stamp){.grain = GRAIN_DAY, .compact = column->type == TYPE_INTEGER};
    return stamp_format(&stamp, at, MAX(stamp.digits, moment_digits(at)));
}

char *stamp_far_bound(const Column *column, const char *model)
{
    Stamp stamp = {.compact = column->type == TYPE_INTEGER};
    if (model != NULL && g_ascii_isdigit(*model))
        stamp_parse(model, &stamp);
    if (stamp.compact && stamp.grain > GRAIN_DAY)
        return stamp_format(&stamp, moment_far_future(), 0);
    return stamp_format(&(Stamp){.grain = GRAIN_DAY, .compact = stamp.compact}, moment_far_future(),
                        0);
}
