#include "shapes/watermark.h"
#include "unit/suites.h"

static const struct {
    ColumnType type;
    const char *greatest, *old, *now, *expected;
} cases[] = {
    {TYPE_TIME, "2024-03-01 02:00:00", NULL, NULL, "2024-03-01 02:00:00"},
    {TYPE_TIME, "2024-03-01 02:00:00", "2024-03-03T05:00:00.000Z", NULL,
     "2024-03-01T02:00:00.000Z"},
    {TYPE_TIME, "2024-03-01 02:00:00", "20240303050000", NULL, "20240301020000"},
    /* Digits are dropped only where the loader drops them. */
    {TYPE_TIME, "2024-03-01 02:00:00.25", "2024-03-03 05:00:00", "2024-03-03 05:00:00",
     "2024-03-01 02:00:00.25"},
    {TYPE_TIME, "2024-03-01 02:00:00.25", "2024-03-03 05:00:00", "2024-03-03 05:00:00.5",
     "2024-03-01 02:00:00"},
    {TYPE_TIME, "2024-03-01 02:30:00", "2024-03-03", "2024-03-03 00:00:00", "2024-03-01 02:30"},
    {TYPE_TIME, "2024-03-01 02:30:00", "2024-03-03", "2024-03-03 05:00:00", "2024-03-01"},
    {TYPE_TIME, "2024-03-01 02:30:15", "20240303", NULL, "20240301023015"},
    {TYPE_TIME, "2024-03-01 02:30:15", "2024-03-03T05:00", NULL, "2024-03-01T02:30:15"},
    {TYPE_TIME, "2024-03-01 00:00:00", "2024-03-03", "2024-03-04 05:00:00", "2024-03-01"},
    /* A suffix shifts only a value that has a zone of its own. */
    {TYPE_TIME, "2024-03-01 02:00:00", "2024-03-03 05:00:00+01:00", NULL,
     "2024-03-01 02:00:00+01:00"},
    {TYPE_ZONED, "2024-03-01 02:00:00+00", "2024-03-03 05:00:00+01:00", NULL,
     "2024-03-01 03:00:00+01:00"},
    {TYPE_INTEGER, "20240301", "20240303", NULL, "20240301"},
    {TYPE_NUMBER, "9.5", "12", NULL, "9.5"},
    {TYPE_TEXT, "A17", "A20", "A20", "A17"},
    /* The spelling cannot be told. */
    {TYPE_NUMBER, "NaN", "12", "20", NULL},
    {TYPE_TEXT, "17", "0020", "20", NULL},
    {TYPE_TIME, "2024-03-01 02:00:00", "1709442000", "2024-03-03 05:00:00", NULL},
    {TYPE_TIME, "2024-03-01 02:00:00", "03/03/2024", "2024-03-03 00:00:00", NULL},
};

START_TEST(a_watermark_keeps_its_loaders_spelling)
{
    g_autofree char *value = watermark_respell(&(Column){.type = cases[_i].type},
                                               cases[_i].greatest, cases[_i].old, cases[_i].now);
    ck_assert_pstr_eq(value, cases[_i].expected);
}

Suite *watermark_suite(void)
{
    Suite *suite = suite_create("watermark");
    runner_add(runner_case(suite, "watermark"), a_watermark_keeps_its_loaders_spelling,
               G_N_ELEMENTS(cases), NULL);
    return suite;
}
