#include "support/language.h"

#include "support/runner.h"

const char *language_obstacle(void)
{
    return g_file_test("/usr/share/i18n/locales/nl_NL", G_FILE_TEST_EXISTS)
               ? NULL
               : "no locale sources (Debian: locales)";
}

void language_prepare(const char *locale)
{
    static const char script[] =
        "language=${1%_*}; messages=$LOCPATH/$language/LC_MESSAGES;"
        " [ ! -f \"$messages/loadrewind.mo\" ] || exit 0; mkdir -p \"$messages\" &&"
        " localedef -i $1 -f UTF-8 \"$LOCPATH/$1.UTF-8\" &&"
        " msgfmt -o \"$messages/loadrewind.mo\" \"$LOADREWIND_TEST_SOURCE/po/$language.po\"";
    g_autofree char *folder = runner_shared_path("locales");
    g_setenv("LOCPATH", folder, TRUE);
    g_setenv("LOADREWIND_LOCALEDIR", folder, TRUE);
    const char *argv[] = {"/bin/sh", "-c", script, "sh", locale, NULL};
    int status = 0;
    ck_assert(g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_DEFAULT, NULL, NULL, NULL, NULL,
                           &status, NULL));
    ck_assert_msg(status == 0, "Cannot build %s or its catalogue", locale);
}
