/* An end_offset is never positive, and reads back from the text that a suggested rule gives it. */
#include "config/rule.h"
#include "fuzz/fuzz.h"

void fuzz_text(const char *text)
{
    gint64 offset = 0;
    gint64 again = 0;
    if (!rule_parse_offset(text, &offset))
        return;
    g_assert_cmpint(offset, <=, 0);
    g_autofree char *written = rule_offset_text(offset);
    g_assert_true(rule_parse_offset(written, &again));
    g_assert_cmpint(offset, ==, again);
}
