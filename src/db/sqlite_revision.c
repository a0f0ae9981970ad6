#include "db/sqlite_revision.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

/* Places in the file's header and in that of the WAL's index, as SQLite documents them. */
enum { HEADER_BYTES = 100, WRITE_VERSION = 18, WAL_VERSION = 2 };
enum { INDEX_REGION_BYTES = 32768, INDEX_FRAMES = 16, INDEX_SALT_END = 40 };

/* How long a file system's clock may stand still: one that keeps fractions, and one that does not.
 */
#define FINE_TICK (20 * G_TIME_SPAN_MILLISECOND)
#define COARSE_TICK (2 * G_TIME_SPAN_SECOND)

/*
 * A commit is in the WAL file before readers see it, so only the index tells what they see. Both
 * are read through SQLite's own handle, as closing another would drop this process's locks.
 */
static bool describe_contents(sqlite3_file *file, GString *text)
{
    guint8 header[HEADER_BYTES];
    if (file->pMethods->xRead(file, header, sizeof header, 0) != SQLITE_OK)
        return false;
    for (size_t i = 0; i < sizeof header; i++)
        g_string_append_printf(text, "%02x", header[i]);
    if (header[WRITE_VERSION] != WAL_VERSION)
        return true;
    volatile void *region = NULL;
    if (file->pMethods->iVersion < 2 || file->pMethods->xShmMap == NULL)
        return false;
    const int status = file->pMethods->xShmMap(file, 0, INDEX_REGION_BYTES, 0, &region);
    if ((status != SQLITE_OK && status != SQLITE_READONLY) || region == NULL)
        return false;
    const volatile guint32 *words = region;
    const bool has_frames = words[INDEX_FRAMES / sizeof *words] != 0;
    for (size_t at = INDEX_FRAMES; has_frames && at < INDEX_SALT_END; at += sizeof *words)
        g_string_append_printf(text, " %x", words[at / sizeof *words]);
    return true;
}

/* A second write in the same tick would leave the file's time as it is. */
static bool outlast_tick(const struct timespec *changed)
{
    const gint64 age =
        g_get_real_time() - (changed->tv_sec * G_TIME_SPAN_SECOND + changed->tv_nsec / 1000);
    if (changed->tv_nsec == 0 || age < 0)
        return age > COARSE_TICK;
    if (age < FINE_TICK)
        g_usleep((gulong)(FINE_TICK - age));
    return true;
}

/* No tool can put the time of a file's last change back, as `cp -p` does with that of its data. */
static bool describe_file(sqlite3 *handle, GString *text)
{
    struct stat status;
    int has_moved = 1;
    if (stat(sqlite3_db_filename(handle, "main"), &status) != 0 ||
        sqlite3_file_control(handle, "main", SQLITE_FCNTL_HAS_MOVED, &has_moved) != SQLITE_OK ||
        has_moved != 0)
        return false;
    g_string_append_printf(text, " %jx %jx %jd %jd.%ld", (uintmax_t)status.st_dev,
                           (uintmax_t)status.st_ino, (intmax_t)status.st_size,
                           (intmax_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
    return outlast_tick(&status.st_ctim);
}

static void file_revision(sqlite3_context *context, int count G_GNUC_UNUSED,
                          sqlite3_value **arguments G_GNUC_UNUSED)
{
    sqlite3 *handle = sqlite3_context_db_handle(context);
    sqlite3_file *file = NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    if (sqlite3_file_control(handle, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file) ==
            SQLITE_OK &&
        describe_contents(file, text) && describe_file(handle, text))
        sqlite3_result_text(context, g_compute_checksum_for_string(G_CHECKSUM_SHA1, text->str, -1),
                            -1, g_free);
}

void sqlite_add_revision(sqlite3 *handle)
{
    sqlite3_create_function(handle, "file_revision", 0, SQLITE_UTF8 | SQLITE_DIRECTONLY, NULL,
                            file_revision, NULL, NULL);
}
