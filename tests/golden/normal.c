#include "golden/normal.h"

/* The product takes for open whatever lies this many years ahead. */
enum { FAR_YEARS = 20 };
enum { ID_HEAD = 32, MOST_TABLES = 4 };

#define FAR_YEAR "<far year>"
#define PLAN_ID "aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa"
#define DATABASE "loadrewind_test_[0-9a-f]{8}_\\d+_\\d+"
/* Later than every load in cases.c, as the real clock is. */
#define CLOCK_DAY "2025-01-01"
#define CLOCK CLOCK_DAY " 12:00:00"

static GPtrArray *actions;

void normal_reset(void)
{
    g_clear_pointer(&actions, g_ptr_array_unref);
    actions = g_ptr_array_new_with_free_func(g_free);
}

void normal_add_action(const char *id)
{
    g_ptr_array_add(actions, g_strdup(id));
}

static void replace_pattern(GString *text, const char *pattern, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, G_REGEX_MATCH_DEFAULT, NULL);
    g_autofree char *replaced =
        g_regex_replace_literal(regex, text->str, -1, 0, replacement, G_REGEX_MATCH_DEFAULT, NULL);
    g_string_assign(text, replaced);
}

static char *copy_prefix(const char *id)
{
    return g_strdup_printf("%.8s%.4s_", id, id + sizeof "01234567");
}

/* In the audit tables, a plan's further tables count on from its id. */
static char *id_of_table(const char *id, guint table)
{
    const guint64 tail = g_ascii_strtoull(id + ID_HEAD, NULL, 16);
    return g_strdup_printf("%.*s%04x", ID_HEAD, id, (guint)((tail + table) & 0xffff));
}

static void replace_id(GString *text, const char *id, const char *fixed)
{
    g_autofree char *prefix = copy_prefix(id);
    g_autofree char *fixed_prefix = copy_prefix(fixed);
    g_string_replace(text, prefix, fixed_prefix, 0);
    g_autofree char *brief = g_strdup_printf("action %.8s ", id);
    g_autofree char *fixed_brief = g_strdup_printf("action %.8s ", fixed);
    g_string_replace(text, brief, fixed_brief, 0);
    for (guint table = 0; table < MOST_TABLES; table++) {
        g_autofree char *own = id_of_table(id, table);
        g_autofree char *fixed_own = id_of_table(fixed, table);
        g_string_replace(text, own, fixed_own, 0);
        /* As a uniqueidentifier column shows it. */
        g_autofree char *capitals = g_ascii_strup(own, -1);
        g_string_replace(text, capitals, fixed_own, 0);
    }
}

static void replace_database(GString *text)
{
    /* With its server, folder or oid. Only between quotes can a blank be part of these. */
    replace_pattern(text, "(?<=['\"])[^'\"\\n]*" DATABASE "(/\\d+)?(?=['\"])|[^\\s'\"]*" DATABASE,
                    "warehouse");
}

static char *date_from_today(int days)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autoptr(GDateTime) then = g_date_time_add_days(now, days);
    return g_date_time_format(then, "%F");
}

/* A server's clock may be in any zone, and a run may cross midnight. */
static void replace_clock(GString *text)
{
    g_autofree char *yesterday = date_from_today(-1);
    g_autofree char *today = date_from_today(0);
    g_autofree char *tomorrow = date_from_today(1);
    g_autofree char *pattern = g_strdup_printf(
        "(%s|%s|%s|" CLOCK_DAY ")[ T]\\d\\d:\\d\\d:\\d\\d(\\.\\d+)?", yesterday, today, tomorrow);
    replace_pattern(text, pattern, CLOCK);
}

static char *far_year(void)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    return g_strdup_printf("%d", g_date_time_get_year(now) + FAR_YEARS);
}

char *normal_text(const char *text, const char *plan_id)
{
    GString *normal = g_string_new(text);
    if (plan_id != NULL)
        replace_id(normal, plan_id, PLAN_ID);
    for (guint i = 0; i < actions->len; i++) {
        g_autofree char *fixed = g_strdup_printf("%08u-0000-4000-8000-000000000000", i + 1);
        replace_id(normal, actions->pdata[i], fixed);
    }
    if (strstr(normal->str, "loadrewind_test_") != NULL)
        replace_database(normal);
    replace_clock(normal);
    replace_pattern(normal, "(?<=Seal: |of the script: |\"sha256\": \")[0-9a-f]{64}", "<hash>");
    replace_pattern(normal, "(?<=\"login\":\")[^\"]*", "<login>");
    g_autofree char *year = far_year();
    g_autofree char *far = g_strdup_printf("\\b%s(?=-01-01|0101\\b)", year);
    replace_pattern(normal, far, FAR_YEAR);
    return g_string_free(normal, FALSE);
}

char *normal_revive(const char *text)
{
    GString *revived = g_string_new(text);
    g_autofree char *year = far_year();
    g_string_replace(revived, FAR_YEAR, year, 0);
    return g_string_free(revived, FALSE);
}
