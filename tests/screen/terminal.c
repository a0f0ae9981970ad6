/* Sizes, characters, colours, and the state that the terminal is left in. */
#include <signal.h>

#include "screen/suites.h"

#define ANY_COLOUR "\\e\\[(\\d+;)*[34][0-8]"

START_TEST(resize_redraws)
{
    tmux_start((TmuxOptions){0});
    fixture_plan_rollback();
    tmux_resize(140, 40);
    tmux_expect("^┌.{138}┐$");
    tmux_expect("Type +Took");
    tmux_resize(40, 8);
    tmux_expect("too small: 40x8");
    tmux_resize(2, 2);
    tmux_expect_gone("too small");
    tmux_resize(60, 15);
    tmux_expect("^└─{58}┘\n Dry run");
}
END_TEST

START_TEST(wide_and_control_characters_keep_the_layout)
{
    fixture_execute(
        "CREATE TABLE \"fact.顧客注文\" AS SELECT * FROM \"fact.Sales\";"
        "UPDATE \"LoadManagement.LoadLog\" SET Error = 'a' || char(27) || '[2Jb' ||"
        "  char(7, 0x202e) || CAST(x'ff' AS TEXT) WHERE Error IS NOT NULL;"
        "UPDATE \"ODS.Customer\" SET City = '東京' || char(13, 10) WHERE City = 'Nowhere'");
    tmux_start((TmuxOptions){0});
    /* Four wide characters take eight cells. */
    tmux_expect(
        "^│  fact.Sales {3}( +)ok .* assumed( *)│\n│  fact.顧客注文\\g{1}ok .* assumed\\g{2}│");
    tmux_expect("a\\\\x1b\\[2Jb\\\\x07\\\\u202e\\x{fffd}");
    fixture_plan_rollback();
    tmux_keys_expect("2", "City +東京\\\\r\\\\n +Gouda");
    tmux_keys_expect("q q / C-u 顧 客", "Tables 1/4 /顧客");
}
END_TEST

START_TEST(colour_unless_refused)
{
    tmux_start((TmuxOptions){.variable = _i == 0 ? "NO_COLOR=1" : NULL});
    fixture_plan_rollback();
    ck_assert_int_eq(tmux_styled_matches(ANY_COLOUR), _i);
    ck_assert(tmux_styled_matches(_i == 0 ? "\\e\\[(\\d+;)*7m.{0,20}\\[Script"
                                          : "\\e\\[36mloadrewind rollback"));
}
END_TEST

START_TEST(a_plain_locale_gets_plain_signs)
{
    tmux_start((TmuxOptions){.variable = "LC_ALL=C"});
    fixture_plan_rollback();
    fixture_apply("ODS.Customer");
    tmux_expect("x2024-03-03 02:00-+removed");
    tmux_expect("\\+ .* 2 rows");
}
END_TEST

START_TEST(any_signal_restores_the_terminal)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGABRT, SIGSEGV};
    tmux_start((TmuxOptions){.variable = "ASAN_OPTIONS=handle_segv=0"});
    tmux_signal(signals[_i]);
    ck_assert_int_eq(tmux_exit_status(), _i < 3 ? 130 : 128 + signals[_i]);
    tmux_expect_restored();
}
END_TEST

START_TEST(control_c_quits_an_idle_console)
{
    tmux_start((TmuxOptions){0});
    fixture_plan_rollback();
    tmux_keys("C-c");
    ck_assert_int_eq(tmux_exit_status(), 0);
    tmux_expect_restored();
    fixture_expect_customers(3);
}
END_TEST

Suite *terminal_suite(void)
{
    Suite *suite = suite_create("terminal");
    TCase *group = fixture_case(suite, "terminal");
    tcase_add_test(group, resize_redraws);
    tcase_add_test(group, wide_and_control_characters_keep_the_layout);
    tcase_add_loop_test(group, colour_unless_refused, 0, 2);
    tcase_add_test(group, a_plain_locale_gets_plain_signs);
    tcase_add_loop_test(group, any_signal_restores_the_terminal, 0, 6);
    tcase_add_test(group, control_c_quits_an_idle_console);
    return suite;
}
