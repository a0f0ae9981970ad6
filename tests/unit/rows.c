#include "db/rows.h"
#include "unit/suites.h"

START_TEST(cells_fill_row_after_row)
{
    g_autoptr(Rows) rows = rows_new(2);
    rows_add(rows, "cut here", 3);
    rows_add(rows, NULL, 0);
    rows_add(rows, "", -1);
    ck_assert_uint_eq(rows->count, 1);
    rows_add_binary(rows, (const guint8[]){0x00, 0xaf}, 2);
    ck_assert_uint_eq(rows->count, 2);
    ck_assert_str_eq(rows_text(rows, 0, 0), "cut");
    ck_assert_ptr_null(rows_text(rows, 0, 1));
    ck_assert_str_eq(rows_text(rows, 1, 0), "");
    ck_assert_str_eq(rows_text(rows, 1, 1), "00af");
}
END_TEST

START_TEST(outside_the_result_is_null)
{
    g_autoptr(Rows) rows = rows_new(1);
    rows_add(rows, "1", -1);
    rows_add(rows, "2", -1);
    ck_assert_ptr_null(rows_text(rows, 0, 1));
    ck_assert_ptr_null(rows_text(rows, 2, 0));
    ck_assert_int_eq(rows_number(rows, 2, 0), 0);
}
END_TEST

START_TEST(numbers_keep_all_64_bits)
{
    g_autoptr(Rows) rows = rows_new(1);
    rows_add(rows, "-9223372036854775807", -1);
    ck_assert_int_eq(rows_number(rows, 0, 0), -G_MAXINT64);
}
END_TEST

Suite *rows_suite(void)
{
    Suite *suite = suite_create("rows");
    TCase *group = runner_case(suite, "rows");
    tcase_add_test(group, cells_fill_row_after_row);
    tcase_add_test(group, outside_the_result_is_null);
    tcase_add_test(group, numbers_keep_all_64_bits);
    return suite;
}
