#include "golden/files.h"

#include <glib/gstdio.h>

#include "support/runner.h"

bool files_updating(void)
{
    return g_strcmp0(g_getenv("LOADREWIND_TEST_UPDATE"), "1") == 0;
}

static int by_name(gconstpointer left, gconstpointer right, gpointer data G_GNUC_UNUSED)
{
    return strcmp(left, right);
}

GTree *files_new(void)
{
    return g_tree_new_full(by_name, NULL, g_free, g_free);
}

static char *path_in(const char *variable, const char *kind, const char *folder, const char *name)
{
    ck_assert_msg(g_getenv(variable) != NULL, "%s is not set. Run ./dev test golden.", variable);
    return g_build_filename(g_getenv(variable), "tests", "golden", kind, folder, name, NULL);
}

/* With a NULL name, these give the folder. */
static char *expected_path(const char *folder, const char *name)
{
    return path_in("LOADREWIND_TEST_SOURCE", "expected", folder, name);
}

static char *actual_path(const char *folder, const char *name)
{
    return path_in("LOADREWIND_TEST_BUILD", "actual", folder, name);
}

static void save(const char *path, const char *text)
{
    g_autofree char *folder = g_path_get_dirname(path);
    ck_assert_int_eq(g_mkdir_with_parents(folder, 0777), 0);
    /* Written in place, as with G_FILE_SET_CONTENTS_NONE, a file would keep its longer tail. */
    ck_assert_msg(
        g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0666, NULL),
        "cannot write %s", path);
}

char *files_read(const char *folder, const char *name)
{
    g_autofree char *path = expected_path(folder, name);
    char *text = NULL;
    ck_assert_msg(g_file_get_contents(path, &text, NULL, NULL), "cannot read %s", path);
    return text;
}

/* The paths of the folder's files that no case makes. */
static GPtrArray *find_strays(const char *folder, GTree *files)
{
    g_autofree char *path = expected_path(folder, NULL);
    g_autoptr(GDir) listing = g_dir_open(path, 0, NULL);
    GPtrArray *strays = g_ptr_array_new_with_free_func(g_free);
    for (const char *name = NULL; listing != NULL && (name = g_dir_read_name(listing)) != NULL;) {
        if (g_tree_lookup(files, name) == NULL)
            g_ptr_array_add(strays, expected_path(folder, name));
    }
    return strays;
}

void files_write(const char *folder, GTree *files)
{
    g_autoptr(GPtrArray) strays = find_strays(folder, files);
    for (guint i = 0; i < strays->len; i++)
        ck_assert_int_eq(g_remove(strays->pdata[i]), 0);
    for (GTreeNode *file = g_tree_node_first(files); file != NULL; file = g_tree_node_next(file)) {
        g_autofree char *path = expected_path(folder, g_tree_node_key(file));
        save(path, g_tree_node_value(file));
    }
}

static void print_line(const char *label, const char *line)
{
    g_printerr("  %s %.*s\n", label, (int)strcspn(line, "\n"), line);
}

static void print_difference(const char *path, const char *expected, const char *actual)
{
    size_t start = 0;
    int line = 1;
    for (size_t i = 0; expected[i] != '\0' && expected[i] == actual[i]; i++) {
        if (expected[i] == '\n') {
            start = i + 1;
            line++;
        }
    }
    g_printerr("%s:%d: differs\n", path, line);
    print_line("expected:", expected[start] != '\0' ? expected + start : "(the end)");
    print_line("actual:  ", actual[start] != '\0' ? actual + start : "(the end)");
}

static bool is_as_expected(const char *folder, const char *name, const char *actual)
{
    g_autofree char *path = expected_path(folder, name);
    g_autofree char *left = actual_path(folder, name);
    g_autofree char *expected = NULL;
    if (g_file_get_contents(path, &expected, NULL, NULL) && g_str_equal(expected, actual)) {
        (void)g_remove(left);
        return true;
    }
    print_difference(path, expected != NULL ? expected : "", actual);
    save(left, actual);
    return false;
}

void files_expect(const char *folder, GTree *files)
{
    g_autoptr(GPtrArray) strays = find_strays(folder, files);
    guint wrong = strays->len;
    for (guint i = 0; i < strays->len; i++)
        g_printerr("%s: no case makes this file\n", (const char *)strays->pdata[i]);
    for (GTreeNode *file = g_tree_node_first(files); file != NULL; file = g_tree_node_next(file))
        wrong += !is_as_expected(folder, g_tree_node_key(file), g_tree_node_value(file));
    g_autofree char *left = actual_path(folder, NULL);
    ck_assert_msg(wrong == 0,
                  "golden files that differ: %u. The actual texts are in %s. If the change is "
                  "meant, run " UPDATE_COMMAND,
                  wrong, left);
}

void files_settle(const char *folder, GTree *files)
{
    (files_updating() ? files_write : files_expect)(folder, files);
}
