/* An address is only taken apart here. What goes into FreeTDS's config cannot start a new line. */
#include "config/address.h"
#include "fuzz/fuzz.h"

void fuzz_text(const char *text)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Address) address = address_parse(text, &error);
    fuzz_expect_outcome(address != NULL, error);
    if (address == NULL)
        return;
    g_assert_nonnull(address->label);
    if (address->engine != ENGINE_SQLSERVER)
        return;
    g_assert_true(*address->host != '\0');
    g_assert_null(strpbrk(address->host, "\r\n"));
    g_assert_true(address->instance == NULL || strpbrk(address->instance, "\r\n") == NULL);
}
