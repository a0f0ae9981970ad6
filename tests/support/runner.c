#include "support/runner.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { EXIT_SKIPPED = 77, TIMEOUT_SECONDS = 60, OPEN_FOLDERS = 16 };

static int skipped;
static char *scratch;

void runner_skip(int tests, const char *reason)
{
    skipped += tests;
    printf("skipped %d: %s\n", tests, reason);
    (void)fflush(stdout); /* or each forked test would print it again */
}

void runner_add(TCase *group, const TTest *test, int repeats, const char *skip_reason)
{
    if (skip_reason != NULL)
        runner_skip(repeats, skip_reason);
    else
        tcase_add_loop_test(group, test, 0, repeats);
}

TCase *runner_case(Suite *suite, const char *name)
{
    TCase *group = tcase_create(name);
    tcase_set_timeout(group, TIMEOUT_SECONDS);
    suite_add_tcase(suite, group);
    return group;
}

char *runner_path(const char *name)
{
    g_autofree char *folder = g_strdup_printf("%s/%ld", scratch, (long)getpid());
    ck_assert_int_eq(g_mkdir_with_parents(folder, 0700), 0);
    return g_build_filename(folder, name, NULL);
}

char *runner_shared_path(const char *name)
{
    return g_build_filename(scratch, name, NULL);
}

char *runner_write(const char *name, const char *bytes, gssize length)
{
    char *path = runner_path(name);
    ck_assert(g_file_set_contents(path, bytes, length, NULL));
    return path;
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int kind G_GNUC_UNUSED, struct FTW *position G_GNUC_UNUSED)
{
    return remove(path);
}

int runner_run(Suite *suite, ...)
{
    SRunner *runner = srunner_create(suite);
    va_list more;
    va_start(more, suite);
    for (Suite *next = va_arg(more, Suite *); next != NULL; next = va_arg(more, Suite *))
        srunner_add_suite(runner, next);
    va_end(more);

    scratch = g_dir_make_tmp("loadrewind-test-XXXXXX", NULL);
    g_assert_nonnull(scratch);
    /* GLib would only warn of a misuse, such as an error set twice. */
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    srunner_run_all(runner, CK_ENV);
    const int failed = srunner_ntests_failed(runner);
    const int passed = srunner_ntests_run(runner) - failed;
    srunner_free(runner);
    nftw(scratch, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    g_clear_pointer(&scratch, g_free);

    printf("%d passed, %d failed, %d skipped\n", passed, failed, skipped);
    if (failed > 0)
        return EXIT_FAILURE;
    return passed > 0 ? EXIT_SUCCESS : EXIT_SKIPPED;
}
