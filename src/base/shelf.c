#include "base/shelf.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/each.h"

enum { KEPT_SECONDS = 24 * 3600, BLOCK_BYTES = 4096, HASH_LENGTH = 64 };

/* A sweep leaves room for what is put there until the next. */
enum { MOST_BYTES = 64 << 20, LARGEST_FILE = 16 << 20, BYTES_PER_SWEEP = LARGEST_FILE };

struct Shelf {
    char *folder;
    gint64 room; /* until the next sweep */
};

Shelf *shelf_new(const char *folder)
{
    Shelf *shelf = g_new0(Shelf, 1);
    shelf->folder = g_strdup(folder);
    return shelf;
}

void shelf_free(Shelf *shelf)
{
    FREE_EACH(g_free, shelf->folder, shelf);
}

static char *path_of(const Shelf *shelf, const char *key)
{
    g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
    return g_build_filename(shelf->folder, name, NULL);
}

/* A file starts with this, so it is of no use under another name, or cut short by a crash. */
static char *seal_of(const char *key, const void *data, gsize size)
{
    return g_compute_hmac_for_data(G_CHECKSUM_SHA256, (const guchar *)key, strlen(key), data, size);
}

static bool is_fresh(const struct stat *status)
{
    return ABS(g_get_real_time() / G_USEC_PER_SEC - status->st_mtime) < KEPT_SECONDS;
}

static bool is_private(const struct stat *status)
{
    return status->st_uid == geteuid() && (status->st_mode & (S_IRWXG | S_IRWXO)) == 0;
}

static bool has_private_folder(const Shelf *shelf)
{
    struct stat status;
    return stat(shelf->folder, &status) == 0 && S_ISDIR(status.st_mode) && is_private(&status);
}

GBytes *shelf_get(const Shelf *shelf, const char *key)
{
    g_autofree char *path = path_of(shelf, key);
    struct stat status;
    char *contents = NULL;
    gsize size = 0;
    if (!has_private_folder(shelf) || lstat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        !is_fresh(&status) || status.st_size > LARGEST_FILE ||
        !g_file_get_contents(path, &contents, &size, NULL))
        return NULL;
    g_autoptr(GBytes) whole = g_bytes_new_take(contents, size);
    if (size < HASH_LENGTH)
        return NULL;
    g_autofree char *seal = seal_of(key, contents + HASH_LENGTH, size - HASH_LENGTH);
    return memcmp(seal, contents, HASH_LENGTH) == 0
               ? g_bytes_new_from_bytes(whole, HASH_LENGTH, size - HASH_LENGTH)
               : NULL;
}

typedef struct {
    struct stat status;
    char path[];
} File;

static int newest_first(gconstpointer left, gconstpointer right)
{
    const time_t one = (*(const File *const *)left)->status.st_mtime;
    const time_t other = (*(const File *const *)right)->status.st_mtime;
    return (one < other) - (one > other);
}

/* Only those with our kind of name, which includes what a killed process left half written. */
static GPtrArray *list_files(const Shelf *shelf)
{
    GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) folder = g_dir_open(shelf->folder, 0, NULL);
    for (const char *name = NULL; folder != NULL && (name = g_dir_read_name(folder)) != NULL;) {
        g_autofree char *path = g_build_filename(shelf->folder, name, NULL);
        g_autofree File *file = g_malloc(sizeof *file + strlen(path) + 1);
        g_strlcpy(file->path, path, strlen(path) + 1);
        if (strspn(name, "0123456789abcdef") == HASH_LENGTH && lstat(path, &file->status) == 0)
            g_ptr_array_add(files, g_steal_pointer(&file));
    }
    g_ptr_array_sort(files, newest_first);
    return files;
}

static gint64 on_disk(gint64 bytes)
{
    return (bytes + BLOCK_BYTES - 1) / BLOCK_BYTES * BLOCK_BYTES;
}

static void sweep(Shelf *shelf)
{
    g_autoptr(GPtrArray) files = list_files(shelf);
    gint64 bytes = BYTES_PER_SWEEP;
    FOR_EACH (const File, file, files) {
        bytes += on_disk(file->status.st_size);
        if (bytes > MOST_BYTES || !is_fresh(&file->status))
            (void)unlink(file->path);
    }
    shelf->room = BYTES_PER_SWEEP;
}

static bool write_all(int file, const char *data, gsize size)
{
    while (size > 0) {
        const ssize_t written = write(file, data, size);
        if (written < 0 && errno != EINTR)
            return false;
        data += MAX(written, 0);
        size -= (gsize)MAX(written, 0);
    }
    return true;
}

/* GLib's own way would wait for the disk, once for each of hundreds of files. */
void shelf_put(Shelf *shelf, const char *key, const void *data, gsize size)
{
    const gint64 bytes = on_disk((gint64)size + HASH_LENGTH);
    if (bytes > LARGEST_FILE || g_mkdir_with_parents(shelf->folder, S_IRWXU) != 0 ||
        !has_private_folder(shelf))
        return;
    if (bytes > shelf->room)
        sweep(shelf);
    shelf->room -= bytes;
    g_autofree char *path = path_of(shelf, key);
    g_autofree char *draft = g_strconcat(path, ".XXXXXX", NULL);
    g_autofree char *seal = seal_of(key, data, size);
    const int file = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0)
        return;
    const bool is_whole = write_all(file, seal, HASH_LENGTH) && write_all(file, data, size);
    if (close(file) != 0 || !is_whole || rename(draft, path) != 0)
        (void)unlink(draft);
}
