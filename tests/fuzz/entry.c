#include <stdint.h>

#include "fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    /* GLib would only warn of a misuse, such as a date out of range. */
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    /* No longer than the text, so that a read past its end is caught. */
    g_autofree char *padded = g_strndup((const char *)bytes, length);
    g_autofree char *text = g_strdup(padded);
    fuzz_text(text);
    return 0;
}

void fuzz_expect_outcome(bool succeeded, const GError *error)
{
    g_assert_true(succeeded == (error == NULL));
    g_assert_true(succeeded || (error_code(error) == ERROR_USAGE && *error->message != '\0'));
}
