#include "loaders/spelled.h"

#include <stdbool.h>

#include "base/text.h"

enum { DATE_FIELDS = 3, MOST_FIELDS = 7, EPOCH_DIGITS = 10 };

/* By its first letters, in English, Dutch or German. 0 for any other word. */
static int month_named(const char *word)
{
    static const char *const months[] = {
        "jan", "feb", "mar maa mrt mär", "apr", "may mei mai", "jun", "jul",
        "aug", "sep", "oct okt",         "nov", "dec dez"};
    g_autofree char *start = g_utf8_strlen(word, -1) >= 3 ? g_utf8_substring(word, 0, 3) : NULL;
    for (size_t i = 0; start != NULL && i < G_N_ELEMENTS(months); i++) {
        if (g_unichar_isalpha(g_utf8_get_char(start)) && strstr(months[i], start) != NULL)
            return (int)i + 1;
    }
    return 0;
}

/* Its numbers and months, in their order. A date without separators is cut into three. */
static GPtrArray *fields_of(const char *text)
{
    GPtrArray *fields = text_list_new();
    g_auto(GStrv) parts =
        g_regex_split_simple("([0-9]+|\\pL+)", text, G_REGEX_DEFAULT, G_REGEX_MATCH_DEFAULT);
    for (GStrv part = parts; *part != NULL; part++) {
        const size_t length = strlen(*part);
        const bool is_number = g_ascii_isdigit(**part);
        if (is_number && (length == strlen("ddmmyy") || length == strlen("ddmmyyyy")) &&
            fields->len <= DATE_FIELDS) {
            text_list_add(fields, "%.2s", *part);
            text_list_add(fields, "%.2s", *part + 2);
            text_list_add(fields, "%s", *part + 4);
        } else if (is_number) {
            text_list_add(fields, "%s", *part);
        } else if (month_named(*part) > 0) {
            text_list_add(fields, "%d", month_named(*part));
        }
    }
    return fields;
}

static const char *field_at(const GPtrArray *fields, guint place)
{
    return place < fields->len ? fields->pdata[place] : "00";
}

/* A time with colons may stand before the year, so it is moved to the end, without its offset. */
static char *with_time_last(const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new("^(.*?)(?<![0-9])([0-9]{1,2}(?::[0-9]{2}){1,2}(?:[.,:][0-"
                                          "9]+)?)(?:[ a-z]*[+-][0-9:]+)?(.*)$",
                                          G_REGEX_DEFAULT, G_REGEX_MATCH_DEFAULT, NULL);
    return g_regex_replace(regex, text, -1, 0, "\\1 \\3 \\2", G_REGEX_MATCH_DEFAULT, NULL);
}

static char *time_of_day(const GPtrArray *fields, const char *text)
{
    gint64 hour = g_ascii_strtoll(field_at(fields, DATE_FIELDS), NULL, 10);
    if (g_regex_match_simple("[0-9] ?[ap]\\.?m\\b", text, G_REGEX_DEFAULT, G_REGEX_MATCH_DEFAULT))
        hour = hour % 12 +
               (g_regex_match_simple("[0-9] ?p", text, G_REGEX_DEFAULT, G_REGEX_MATCH_DEFAULT) ? 12
                                                                                               : 0);
    return g_strdup_printf("%" G_GINT64_FORMAT ":%s:%s.%s", hour, field_at(fields, DATE_FIELDS + 1),
                           field_at(fields, DATE_FIELDS + 2), field_at(fields, DATE_FIELDS + 3));
}

GPtrArray *spelled_readings(const char *text)
{
    /* The places of the year, the month and the day. */
    static const guint orders[][DATE_FIELDS] = {{2, 1, 0}, {2, 0, 1}, {0, 1, 2}};
    GPtrArray *readings = text_list_new();
    if (text == NULL || strpbrk(text, "0123456789") == NULL || !g_utf8_validate(text, -1, NULL))
        return readings;
    g_autofree char *lower = g_utf8_strdown(text, -1);
    g_autofree char *ordered = with_time_last(lower);
    g_autoptr(GPtrArray) fields = fields_of(ordered);
    if (strlen(field_at(fields, 0)) >= EPOCH_DIGITS)
        text_list_add(readings, "%s", field_at(fields, 0));
    if (fields->len < DATE_FIELDS || fields->len > MOST_FIELDS)
        return readings;
    g_autofree char *time = time_of_day(fields, lower);
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++) {
        const char *year = field_at(fields, orders[i][0]);
        text_list_add(readings, "%s%s-%s-%s %s", strlen(year) == 2 ? "20" : "", year,
                      field_at(fields, orders[i][1]), field_at(fields, orders[i][2]), time);
    }
    return readings;
}
