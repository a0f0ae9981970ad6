#include "base/file.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>

/* Not g_file_get_contents(), which would read a file of any size. */
static int read_bytes(const char *path, gsize limit, GString *bytes)
{
    FILE *file = fopen(path, "rbe");
    if (file == NULL)
        return errno;
    char block[BUFSIZ];
    while (bytes->len <= limit && !feof(file) && !ferror(file))
        g_string_append_len(bytes, block, (gssize)fread(block, 1, sizeof block, file));
    const int cause = ferror(file) ? errno : bytes->len > limit ? EFBIG : 0;
    (void)fclose(file);
    return cause;
}

/* Windows editors and PowerShell write UTF-16, and mark it as such. */
int file_read_text(const char *path, gsize limit, char **text)
{
    static const char mark[] = "\xef\xbb\xbf";
    g_autoptr(GString) bytes = g_string_new(NULL);
    const int cause = read_bytes(path, limit, bytes);
    if (cause != 0)
        return cause;
    gsize length = bytes->len;
    const bool wide =
        g_str_has_prefix(bytes->str, "\xff\xfe") || g_str_has_prefix(bytes->str, "\xfe\xff");
    g_autofree char *narrow =
        wide ? g_convert(bytes->str, (gssize)length, "UTF-8", "UTF-16", NULL, &length, NULL) : NULL;
    const char *all = wide ? narrow : bytes->str;
    if (all == NULL || strlen(all) != length)
        return EILSEQ;
    *text = g_strdup(g_str_has_prefix(all, mark) ? all + strlen(mark) : all);
    return 0;
}
