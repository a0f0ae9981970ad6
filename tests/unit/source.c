#include "unit/source.h"

#include "support/runner.h"

Source *source_new(const char *path, const char *text)
{
    g_autoptr(GRegex) comment =
        g_regex_new("(\"(?:\\\\.|[^\"\\\\\\n])*\")|/\\*(?s:.*?)\\*/|^--#.*\\n",
                    G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    const Source source = {g_strdup(path), g_strndup(path, strcspn(path, ".")), g_strdup(text),
                           g_regex_replace(comment, text, -1, 0, "\\1", 0, NULL)};
    return g_memdup2(&source, sizeof source);
}

static void source_free(gpointer data)
{
    Source *source = data;
    FREE_EACH(g_free, source->path, source->module, source->text, source->code, source);
}

static void read_tree(const char *relative, const char *pattern, GPtrArray *files)
{
    const char *top = g_getenv("LOADREWIND_TEST_SOURCE");
    g_autofree char *path = g_build_filename(top != NULL ? top : ".", "src", relative, NULL);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    g_autofree char *text = NULL;
    if (folder == NULL && g_regex_match_simple(pattern, relative, 0, 0)) {
        ck_assert(g_file_get_contents(path, &text, NULL, NULL));
        g_ptr_array_add(files, source_new(relative, text));
    }
    for (const char *name = NULL; folder != NULL && (name = g_dir_read_name(folder)) != NULL;) {
        g_autofree char *entry = g_build_filename(relative, name, NULL);
        read_tree(entry, pattern, files);
    }
}

GPtrArray *source_files(const char *pattern)
{
    GPtrArray *files = g_ptr_array_new_with_free_func(source_free);
    read_tree("", pattern, files);
    ck_assert_uint_gt(files->len, 0);
    return files;
}

GPtrArray *source_matches(const char *text, const char *pattern)
{
    GPtrArray *found = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        g_ptr_array_add(found, g_match_info_fetch(match, 1));
    return found;
}
