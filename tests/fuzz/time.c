/* A time that is read can be written in its own spelling, and read back as the same moment. */
#include "fuzz/fuzz.h"
#include "shapes/watermark.h"

static void check_stamp(const Stamp *stamp)
{
    g_autofree char *text = stamp_format(stamp, stamp->at, stamp->digits);
    Stamp again;
    g_assert_true(stamp_parse(text, &again));
    g_assert_cmpint(moment_compare(stamp->at, again.at), ==, 0);
    g_assert_cmpint(moment_compare(stamp->at, stamp_end(stamp)), <, 0);
    g_free(moment_format(stamp->at));
}

/* A watermark's three values are the lines of the input. */
void fuzz_text(const char *text)
{
    Stamp stamp;
    Moment number;
    if (stamp_parse(text, &stamp))
        check_stamp(&stamp);
    if (moment_parse_number(text, &number))
        g_assert_true(number.nanos >= 0 && number.nanos < NANOS_PER_SECOND);
    g_auto(GStrv) lines = g_strsplit(text, "\n", 3);
    for (ColumnType type = TYPE_TEXT; g_strv_length(lines) > 1 && type <= TYPE_INTEGER; type++)
        g_free(watermark_respell(&(Column){.type = type}, lines[0], lines[1], lines[2]));
}
