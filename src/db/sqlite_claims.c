#include "db/sqlite_claims.h"

#include <fcntl.h>
#include <glib.h>
#include <stdbool.h>
#include <unistd.h>

static struct flock lock_for(sqlite3_value *name, short type)
{
    const char *text = (const char *)sqlite3_value_text(name);
    const guint byte = text != NULL ? g_str_hash(text) & G_MAXINT32 : 0;
    return (struct flock){.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
}

static int folder_of(sqlite3_context *context)
{
    return GPOINTER_TO_INT(sqlite3_user_data(context));
}

static void claim(sqlite3_context *context, int count G_GNUC_UNUSED, sqlite3_value **arguments)
{
    struct flock lock = lock_for(arguments[0], F_RDLCK);
    sqlite3_result_int(context, fcntl(folder_of(context), F_OFD_SETLK, &lock) == 0);
}

static void is_claimed(sqlite3_context *context, int count G_GNUC_UNUSED, sqlite3_value **arguments)
{
    struct flock lock = lock_for(arguments[0], F_WRLCK);
    const bool answered = fcntl(folder_of(context), F_OFD_GETLK, &lock) == 0;
    sqlite3_result_int(context, answered && lock.l_type != F_UNLCK);
}

static void close_folder(void *folder)
{
    if (GPOINTER_TO_INT(folder) >= 0)
        close(GPOINTER_TO_INT(folder));
}

void sqlite_claims_add(sqlite3 *handle)
{
    const int flags = SQLITE_UTF8 | SQLITE_DIRECTONLY;
    g_autofree char *path = g_path_get_dirname(sqlite3_db_filename(handle, "main"));
    void *folder = GINT_TO_POINTER(open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    sqlite3_create_function(handle, "loadrewind_claim", 1, flags, folder, claim, NULL, NULL);
    sqlite3_create_function_v2(handle, "loadrewind_is_claimed", 1, flags, folder, is_claimed, NULL,
                               NULL, close_folder);
}
