#include "base/text.h"
#include "support/expect.h"
#include "unit/suites.h"

static void expect_text(char *actual, const char *expected)
{
    ck_assert_str_eq(actual, expected);
    g_free(actual);
}

START_TEST(control_characters_are_spelled_out)
{
    expect_text(text_printable("a\n\r\t\x1b[2J\x7f"), "a\\n\\r\\t\\x1b[2J\\x7f");
    expect_text(text_printable("\xc2\x9b \xe2\x80\xa8"), "\\x9b \\u2028");
    g_autoptr(GString) reversed = g_string_append_unichar(g_string_new("a"), 0x202e);
    expect_text(text_printable(reversed->str), "a\\u202e");
    expect_text(text_printable("Zoë 顧客"), "Zoë 顧客");
    expect_text(text_printable("caf\xe9"), "caf\xef\xbf\xbd");
}
END_TEST

START_TEST(width_counts_cells)
{
    ck_assert_int_eq(text_width(""), 0);
    ck_assert_int_eq(text_width("顧客s"), 5);
    ck_assert_int_eq(text_width("e\xcc\x81"), 1);
}
END_TEST

/* Each line in brackets, so that blanks and empty lines show. */
static char *wrapped(const char *text, int first_width, int later_width, Wrap wrap)
{
    g_autoptr(GPtrArray) lines = text_wrap(text, first_width, later_width, wrap);
    GString *out = g_string_new(NULL);
    for (guint i = 0; i < lines->len; i++)
        g_string_append_printf(out, "[%s]", (const char *)lines->pdata[i]);
    return g_string_free(out, FALSE);
}

START_TEST(lines_break_at_the_last_blank_that_fits)
{
    for (Wrap wrap = WRAP_WHOLE_WORDS; wrap <= WRAP_TO_FIT; wrap++) {
        expect_text(wrapped("", 7, 7, wrap), "");
        expect_text(wrapped("one two six", 7, 7, wrap), "[one two][six]");
        expect_text(wrapped("one two six", 6, 6, wrap), "[one][two][six]");
        expect_text(wrapped("one two six ten", 7, 5, wrap), "[one two][six][ten]");
        expect_text(wrapped("顧客 顧客 ab", 8, 8, wrap), "[顧客][顧客 ab]");
    }
}
END_TEST

START_TEST(whole_words_lose_nothing)
{
    expect_text(wrapped("a watermark b", 4, 4, WRAP_WHOLE_WORDS), "[a][watermark][b]");
    expect_text(wrapped("one  two ", 3, 4, WRAP_WHOLE_WORDS), "[one][ two][]");
    expect_text(wrapped(" watermark", 4, 4, WRAP_WHOLE_WORDS), "[][watermark]");
    expect_text(wrapped("a\nb", 4, 4, WRAP_WHOLE_WORDS), "[a\nb]");
}
END_TEST

START_TEST(text_for_a_screen_always_fits)
{
    expect_text(wrapped("a watermark b", 4, 4, WRAP_TO_FIT), "[a][wate][rmar][k b]");
    expect_text(wrapped("one  two ", 3, 3, WRAP_TO_FIT), "[one][two]");
    expect_text(wrapped("a\n\n b\t", 4, 4, WRAP_TO_FIT), "[a][][ b\\t]");
    expect_text(wrapped("顧客", 0, 0, WRAP_TO_FIT), "[顧][客]");
}
END_TEST

START_TEST(counts_are_grouped)
{
    expect_text(text_count(0), "0");
    expect_text(text_count(999), "999");
    expect_text(text_count(1000), "1,000");
    expect_text(text_count(-123456), "-123,456");
    expect_text(text_count(G_MININT64), "-9,223,372,036,854,775,808");
}
END_TEST

START_TEST(durations_change_unit)
{
    expect_text(text_duration(999), "999 ms");
    expect_text(text_duration(59999), "59 s");
    expect_text(text_duration(184000), "3 min 4 s");
    expect_text(text_duration(7500000), "2 h 5 min");
}
END_TEST

START_TEST(letter_case_is_ignored)
{
    ck_assert(text_same("ÉTÉ", "été"));
    ck_assert(text_same(NULL, NULL));
    ck_assert(!text_same(NULL, ""));
    ck_assert(!text_same("ete", "été"));
    ck_assert(text_matches("DIM.*", "dim.Customer"));
    ck_assert(text_matches("caf?", "CAFÉ"));
    ck_assert(!text_matches("dim.*", "fact.dim"));
}
END_TEST

START_TEST(only_a_near_name_is_suggested)
{
    const char *const names[] = {"valid_from", "valid_to", "load", NULL};
    ck_assert_str_eq(text_nearest("VALID_FORM", names), "valid_from");
    ck_assert_str_eq(text_nearest("validto", names), "valid_to");
    ck_assert_ptr_null(text_nearest("watermark", names));
}
END_TEST

START_TEST(lists_are_joined)
{
    g_autoptr(GPtrArray) list = text_list_new();
    expect_text(text_join(list, ", "), "");
    text_list_add(list, "%d", 1);
    text_list_add(list, "two");
    expect_text(text_join(list, ", "), "1, two");
}
END_TEST

START_TEST(an_error_gains_sentences)
{
    g_autoptr(GError) error = NULL;
    ck_assert(!error_set(&error, ERROR_STALE, "It changed\n"));
    error_append(&error, "Nothing was done.");
    error_append(&error, "Plan again.");
    expect_error(error, ERROR_STALE, "It changed. Nothing was done. Plan again.");
}
END_TEST

Suite *text_suite(void)
{
    Suite *suite = suite_create("text");
    TCase *group = runner_case(suite, "text");
    tcase_add_test(group, control_characters_are_spelled_out);
    tcase_add_test(group, width_counts_cells);
    tcase_add_test(group, lines_break_at_the_last_blank_that_fits);
    tcase_add_test(group, whole_words_lose_nothing);
    tcase_add_test(group, text_for_a_screen_always_fits);
    tcase_add_test(group, counts_are_grouped);
    tcase_add_test(group, durations_change_unit);
    tcase_add_test(group, letter_case_is_ignored);
    tcase_add_test(group, only_a_near_name_is_suggested);
    tcase_add_test(group, lists_are_joined);
    tcase_add_test(group, an_error_gains_sentences);
    return suite;
}
