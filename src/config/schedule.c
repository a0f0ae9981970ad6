#include "config/schedule.h"

#include "base/i18n.h"
#include "base/text.h"
#include "config/settings.h"

enum { MINUTE = 60, HOUR = 3600, DAY = 86400, MOST_UNITS = 100000, WEEK_DAYS = 7 };

/* The groups of a pattern that the whole text matches, in any letter case; else NULL. */
static GStrv take_apart(const char *pattern, const char *text)
{
    g_autofree char *whole = g_strdup_printf("^\\s*(?:%s)\\s*\\z", pattern);
    g_autoptr(GRegex) regex = g_regex_new(whole, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch_all(match) : NULL;
}

/* A month is the longest one, so that none is late for its length. */
static gint64 parse_every(const char *text)
{
    static const struct {
        const char *pattern;
        int seconds;
    } units[] = {{"(\\d*)\\s*(min|minutes?)", MINUTE},
                 {"(\\d*)\\s*(h|hours?)", HOUR},
                 {"(\\d*)\\s*(d|days?)", DAY},
                 {"(\\d*)\\s*(weeks?)", WEEK_DAYS * DAY},
                 {"(\\d*)\\s*(months?)", 31 * DAY}};
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        g_auto(GStrv) parts = take_apart(units[i].pattern, text);
        gint64 count = 1;
        if (parts != NULL && (*parts[1] == '\0' ||
                              g_ascii_string_to_signed(parts[1], 10, 1, MOST_UNITS, &count, NULL)))
            return count * units[i].seconds;
    }
    return 0;
}

bool setting_every(const Source *source, const config_setting_t *setting, void *field,
                   GError **error)
{
    Schedule *schedule = field;
    g_autofree char *text = NULL;
    if (!setting_value(source, setting, &text, error))
        return false;
    schedule->never = text_same(g_strstrip(text), "never");
    schedule->every = parse_every(text);
    return schedule->never || schedule->every > 0 ||
           source_fail(source, setting, error,
                       _("every must be \"never\" or a time, such as \"15 minutes\", \"2 hours\", "
                         "\"day\", \"week\" or \"3 months\"."));
}

/* From 0 for Monday; -1 for another word. Two letters are enough. */
static int parse_weekday(const char *word)
{
    static const char *const names[WEEK_DAYS] = {"monday", "tuesday",  "wednesday", "thursday",
                                                 "friday", "saturday", "sunday"};
    for (int day = 0; day < WEEK_DAYS; day++) {
        if (strlen(word) >= 2 && g_ascii_strncasecmp(word, names[day], strlen(word)) == 0)
            return day;
    }
    return -1;
}

static bool add_weekdays(Schedule *schedule, const char *word)
{
    g_auto(GStrv) ends = take_apart("([a-z]+)(?:\\s*-\\s*([a-z]+))?", word);
    const int first = ends != NULL ? parse_weekday(ends[1]) : -1;
    const int last = first >= 0 && ends[2] != NULL ? parse_weekday(ends[2]) : first;
    for (int i = 0; last >= 0 && i <= (last - first + WEEK_DAYS) % WEEK_DAYS; i++)
        schedule->weekdays |= 1U << (first + i) % WEEK_DAYS;
    return last >= 0;
}

static bool add_day(Schedule *schedule, const char *word)
{
    static const struct {
        const char *name;
        int bit;
    } named[] = {{"first", 1},
                 {"last", SCHEDULE_LAST_DAY},
                 {"first workday", SCHEDULE_FIRST_WORKDAY},
                 {"last workday", SCHEDULE_LAST_WORKDAY}};
    gint64 bit = -1;
    for (size_t i = 0; i < G_N_ELEMENTS(named); i++)
        bit = text_same(word, named[i].name) ? named[i].bit : bit;
    if (bit < 0 && !g_ascii_string_to_signed(word, 10, 1, 31, &bit, NULL))
        return add_weekdays(schedule, text_same(word, "weekdays") ? "mon-fri" : word);
    schedule->month_days |= G_GUINT64_CONSTANT(1) << bit;
    return true;
}

bool setting_days(const Source *source, const config_setting_t *setting, void *field,
                  GError **error)
{
    const bool is_list = config_setting_is_array(setting) || config_setting_is_list(setting);
    const int count = is_list ? config_setting_length(setting) : 1;
    bool understood = count > 0;
    for (int i = 0; understood && i < count; i++) {
        const config_setting_t *day =
            is_list ? config_setting_get_elem(setting, (guint)i) : setting;
        g_autofree char *text = NULL;
        if (config_setting_type(day) == CONFIG_TYPE_INT)
            text = g_strdup_printf("%d", config_setting_get_int(day));
        else if (!setting_value(source, day, &text, error))
            return false;
        g_auto(GStrv) words = g_strsplit(text, ",", -1);
        understood = words[0] != NULL;
        for (GStrv word = words; understood && *word != NULL; word++)
            understood = add_day(field, g_strstrip(*word));
    }
    return understood ||
           source_fail(source, setting, error,
                       _("days takes days of the week, such as \"Mon-Fri\" or [\"Tue\", \"Sat\"], "
                         "or of the month: 1 to 31, \"last\", \"first workday\" or \"last "
                         "workday\"."));
}

bool setting_due(const Source *source, const config_setting_t *setting, void *field, GError **error)
{
    Schedule *schedule = field;
    g_autofree char *text = NULL;
    if (!setting_value(source, setting, &text, error))
        return false;
    g_auto(GStrv) parts = take_apart("([01]?\\d|2[0-3]):([0-5]\\d)(?::00)?", text);
    if (parts == NULL)
        return source_fail(source, setting, error,
                           _("due must be a time of day, such as \"06:30\" or \"18:00\"."));
    schedule->has_due = true;
    schedule->due = (int)(g_ascii_strtoll(parts[1], NULL, 10) * HOUR +
                          g_ascii_strtoll(parts[2], NULL, 10) * MINUTE);
    return true;
}
