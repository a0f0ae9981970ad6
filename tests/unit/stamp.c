#include "loads/stamp.h"
#include "unit/suites.h"

static Stamp parsed(const char *text)
{
    Stamp stamp;
    ck_assert_msg(stamp_parse(text, &stamp), "%s is not read", text);
    return stamp;
}

static void expect_moment(Moment moment, const char *expected)
{
    static const Stamp model = {.grain = GRAIN_SECOND, .separator = ' '};
    g_autofree char *text = stamp_format(&model, moment, moment_digits(moment));
    ck_assert_str_eq(text, expected);
}

static const struct {
    const char *text, *at, *end;
} times[] = {
    {"2024-02-29", "2024-02-29 00:00:00", "2024-03-01 00:00:00"},
    {"20241231", "2024-12-31 00:00:00", "2025-01-01 00:00:00"},
    {"20240301020304", "2024-03-01 02:03:04", "2024-03-01 02:03:05"},
    {"2024-03-01T02", "2024-03-01 02:00:00", "2024-03-01 03:00:00"},
    {"2024-03-01 02:59Z", "2024-03-01 02:59:00", "2024-03-01 03:00:00"},
    {"2024-03-01 02:00:00.1234567", "2024-03-01 02:00:00.1234567", "2024-03-01 02:00:00.1234568"},
    {"2024-03-01 02:00:00.500 +05:30", "2024-02-29 20:30:00.5", "2024-02-29 20:30:00.501"},
    {"2024-12-31 23:00:00-02", "2025-01-01 01:00:00", "2025-01-01 01:00:01"},
    {"1969-12-31 23:59:59.9", "1969-12-31 23:59:59.9", "1970-01-01 00:00:00"},
};

START_TEST(a_time_keeps_its_moment_its_grain_and_its_spelling)
{
    const Stamp stamp = parsed(times[_i].text);
    expect_moment(stamp.at, times[_i].at);
    expect_moment(stamp_end(&stamp), times[_i].end);
    g_autofree char *again = stamp_format(&stamp, stamp.at, stamp.digits);
    ck_assert_str_eq(again, times[_i].text);
}

START_TEST(what_is_no_time_is_refused)
{
    static const char *const texts[] = {"",
                                        "2024",
                                        "2023-02-29",
                                        "2024-13-01",
                                        "0000-01-01",
                                        "2024-03/01",
                                        "2024030102",
                                        "2024-03-01 24:00",
                                        "2024-03-01 02:60",
                                        "2024-03-01 02:00:60",
                                        "2024-03-01 02:00:00.",
                                        "2024-03-01 02:00:00.1234567891",
                                        "2024-03-01 02:00 +16",
                                        "2024-03-01 02:00 CET",
                                        "2024x301",
                                        "202403x1",
                                        "2024-x",
                                        "2024-03-x",
                                        "2024-03-01x",
                                        "2024-03-01 x",
                                        "2024-03-01 02:x",
                                        "2024-03-01 02:00:x",
                                        "2024-03-01 02:00 +x",
                                        "2024-03-01 02:00 +01:x",
                                        "2024-03-01 02:00 +01:60",
                                        "2024-03-01 02:00 +01:00x",
                                        "2024-03-01 02:00 Central European Standard Time"};
    Stamp stamp;
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        ck_assert_msg(!stamp_parse(texts[i], &stamp), "%s is read", texts[i]);
}

START_TEST(other_spellings_mean_the_same_moment)
{
    static const char *const texts[] = {"2024/3/1 2:00", "2024-03-01t02:00:00,0",
                                        "2024-03-01 02:00 utc", "2024-03-01 03:30+0130"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        expect_moment(parsed(texts[i]).at, "2024-03-01 02:00:00");
}

START_TEST(a_month_ends_with_its_last_day)
{
    const Stamp stamp = parsed("2024-02");
    expect_moment(stamp_end(&stamp), "2024-03-01 00:00:00");
}

START_TEST(a_fraction_is_cut_and_never_rounded)
{
    const Stamp stamp = parsed("2024-12-31 23:59:59.9999999");
    g_autofree char *text = stamp_format(&stamp, stamp.at, 3);
    ck_assert_str_eq(text, "2024-12-31 23:59:59.999");
}

START_TEST(markers_and_placeholders_are_known)
{
    ck_assert_int_gt(moment_compare(parsed("infinity").at, moment_far_future()), 0);
    ck_assert_int_gt(moment_compare(parsed("99999999").at, moment_far_future()), 0);
    ck_assert_int_lt(moment_compare(moment_now(), moment_far_future()), 0);
    ck_assert(moment_is_placeholder(parsed("-infinity").at));
    ck_assert(moment_is_placeholder(parsed("1900-12-31").at));
    ck_assert(moment_is_placeholder(parsed("1970-01-01").at));
    ck_assert(!moment_is_placeholder(parsed("1901-01-01").at));
}

START_TEST(numbers_keep_their_order_beyond_a_double)
{
    static const char *const rising[] = {"-2",
                                         "-1.5",
                                         "-0.25",
                                         "-1.0e-05",
                                         "0",
                                         "0.000000001",
                                         "1e-05",
                                         "1.0000000000000001e-001",
                                         "0.30000000000000004",
                                         "9",
                                         "10.500000000000",
                                         "1.5e+3",
                                         "1501",
                                         "1.7669000001234560e+009",
                                         "9007199254740992",
                                         "9007199254740993"};
    Moment last = {G_MININT64, 0};
    Moment number;
    for (size_t i = 0; i < G_N_ELEMENTS(rising); i++, last = number) {
        ck_assert(moment_parse_number(rising[i], &number));
        ck_assert_msg(moment_compare(last, number) < 0, "%s", rising[i]);
    }
    static const char *const others[] = {
        NULL, "", "1e3", "1.", "1e+", "1e+99", "9223372036854775808"};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        ck_assert(!moment_parse_number(others[i], &number));
}

Suite *stamp_suite(void)
{
    Suite *suite = suite_create("stamp");
    TCase *group = runner_case(suite, "stamp");
    runner_add(group, a_time_keeps_its_moment_its_grain_and_its_spelling, G_N_ELEMENTS(times),
               NULL);
    tcase_add_test(group, what_is_no_time_is_refused);
    tcase_add_test(group, other_spellings_mean_the_same_moment);
    tcase_add_test(group, a_month_ends_with_its_last_day);
    tcase_add_test(group, a_fraction_is_cut_and_never_rounded);
    tcase_add_test(group, markers_and_placeholders_are_known);
    tcase_add_test(group, numbers_keep_their_order_beyond_a_double);
    return suite;
}
