/* A config is read whole, rules and all, or refused with a reason. */
#include <sys/mman.h>
#include <unistd.h>

#include "config/config.h"
#include "fuzz/fuzz.h"

void fuzz_text(const char *text)
{
    const int file = memfd_create("config", MFD_CLOEXEC);
    g_assert_cmpint(write(file, text, strlen(text)), ==, (gssize)strlen(text));
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", file);
    g_autoptr(GError) error = NULL;
    g_autoptr(Config) config = config_load(path, &error);
    close(file);
    fuzz_expect_outcome(config != NULL, error);
    if (config == NULL)
        return;
    const Profile *profile = config_choose(config, NULL, NULL, &error);
    fuzz_expect_outcome(profile != NULL, error);
    /* A chain of fallbacks ends. */
    for (guint i = 0; profile != NULL && i < profile->branches->len; i++) {
        guint length = 0;
        for (const Branch *at = profile->branches->pdata[i]; at != NULL; at = at->fallback)
            g_assert_cmpuint(++length, <=, profile->branches->len);
    }
}
