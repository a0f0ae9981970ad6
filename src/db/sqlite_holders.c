#include "db/sqlite_holders.h"

#include <glib/gstdio.h>
#include <pwd.h>
#include <sys/sysmacros.h>
#include <unistd.h>

enum { COLUMNS = 5, PASSWD_BYTES = 4096 };

static void add_process(Rows *rows, const char *id, bool writes)
{
    g_autofree char *path = g_build_filename("/proc", id, "comm", NULL);
    g_autofree char *program = NULL;
    GStatBuf status;
    struct passwd entry;
    struct passwd *user = NULL;
    char buffer[PASSWD_BYTES];
    if (g_stat(path, &status) == 0)
        (void)getpwuid_r(status.st_uid, &entry, buffer, sizeof buffer, &user);
    rows_add(rows, id, -1);
    rows_add(rows, user != NULL ? user->pw_name : NULL, -1);
    rows_add(rows, g_file_get_contents(path, &program, NULL, NULL) ? g_strchomp(program) : NULL,
             -1);
    rows_add(rows, g_get_host_name(), -1);
    rows_add(rows, writes ? "1" : "0", -1);
}

static void add_holders(Rows *rows, const char *locks, const char *path)
{
    GStatBuf status;
    if (g_stat(path, &status) != 0)
        return;
    g_autofree char *pattern = g_strdup_printf(
        "^\\d+: POSIX +\\w+ +(READ|WRITE) +(?!%d )(\\d+) +%02x:%02x:%" G_GUINT64_FORMAT " ",
        (int)getpid(), major(status.st_dev), minor(status.st_dev), (guint64)status.st_ino);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, locks, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        add_process(rows, parts[2], g_str_equal(parts[1], "WRITE"));
    }
}

/* The kernel's list is read, as closing a second descriptor of the file would drop our own locks.
 */
Rows *sqlite_holders_read(const Address *address)
{
    if (address->engine != ENGINE_SQLITE)
        return NULL;
    Rows *rows = rows_new(COLUMNS);
    g_autofree char *locks = NULL;
    g_autofree char *index = g_strconcat(address->location, "-shm", NULL);
    if (g_file_get_contents("/proc/locks", &locks, NULL, NULL)) {
        add_holders(rows, locks, address->location);
        add_holders(rows, locks, index);
    }
    return rows;
}
