/* The rules of docs/architecture.md, checked against the source. */
#include <stdbool.h>

#include "unit/source.h"
#include "unit/suites.h"

static const char *const rooms[] = {"cli",     "tui",    "loaders", "monitor", "actions",
                                    "shapes",  "script", "journal", "plan",    "loads",
                                    "catalog", "sql",    "db",      "config",  "base"};

/* What matches the first pattern stands only in files whose path matches the second. */
static const char *const confined[][2] = {
    {"#include <(ncursesw?/.*|n?curses|term|panel|menu|form)\\.h>", "^tui/"},
    {"#include <(ctpublic|cspublic|syb.*|sql|sqlext|sqlite3.*|(postgresql/)?libpq.*)\\.h>", "^db/"},
    {"#include .(libconfig|config/source|config/settings)\\.h", "^config/"},
    {"#include \"plan/work\\.h|->work\\b", "^(?!cli/|tui/)"},
    {"layout->shape\\b|[=!]= SHAPE_", "^shapes/|^catalog/(layout|rules)\\."},
    {"(?i)yres", "^loaders/"},
    {"\\bENGINE_|&dialect_", "^(sql|db|config)/|^cli/sample\\.c|^loaders/yres/"},
    {"\\b(g_spawn_[as]+ync\\w*|g_subprocess_\\w+|fork|popen|system|exec[lv]p?)\\(", "^base/child"},
};

static size_t room_of(const char *path)
{
    g_autofree char *folder = g_strndup(path, strcspn(path, "/"));
    size_t room = 0;
    while (room < G_N_ELEMENTS(rooms) && !g_str_equal(rooms[room], folder))
        room++;
    ck_assert_msg(room < G_N_ELEMENTS(rooms), "%s is in no room", path);
    return room;
}

static GPtrArray *includes_of(const Source *file)
{
    return source_matches(file->code, "#include \"([^\"]+/[^\"]+)\\.h\"");
}

START_TEST(includes_point_down)
{
    g_autoptr(GPtrArray) files = source_files("\\.[ch]$");
    guint seen = 0;
    FOR_EACH (const Source, file, files) {
        g_autoptr(GPtrArray) includes = includes_of(file);
        FOR_EACH (const char, module, includes)
            ck_assert_msg(room_of(module) >= room_of(file->path), "%s must not include %s.h",
                          file->path, module);
        seen += includes->len;
    }
    ck_assert_uint_gt(seen, files->len);
}
END_TEST

/* Takes away, again and again, the modules that include none that is left. Cycles remain. */
static char *modules_in_cycles(const GPtrArray *files)
{
    g_autoptr(GHashTable) left = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (const Source, file, files)
        g_hash_table_add(left, file->module);
    for (guint before = 0; before != g_hash_table_size(left);) {
        before = g_hash_table_size(left);
        GHashTable *waiting = g_hash_table_new(g_str_hash, g_str_equal);
        FOR_EACH (const Source, file, files) {
            g_autoptr(GPtrArray) includes = includes_of(file);
            FOR_EACH (const char, module, includes) {
                if (!g_str_equal(module, file->module) && g_hash_table_contains(left, module))
                    g_hash_table_add(waiting, file->module);
            }
        }
        g_hash_table_unref(left);
        left = waiting;
    }
    g_autofree GStrv names = (GStrv)g_hash_table_get_keys_as_array(left, NULL);
    return g_strjoinv(" ", names);
}

START_TEST(no_modules_include_each_other)
{
    g_autoptr(GPtrArray) files = source_files("\\.[ch]$");
    g_autofree char *none = modules_in_cycles(files);
    ck_assert_str_eq(none, "");

    g_ptr_array_add(files, source_new("base/each.c", "#include \"base/error.h\"\n"));
    g_autofree char *some = modules_in_cycles(files);
    ck_assert_ptr_nonnull(strstr(some, "base/each"));
}
END_TEST

START_TEST(no_folder_holds_more_than_a_fifth)
{
    g_autoptr(GPtrArray) files = source_files("\\.([ch]|sql)$");
    g_autoptr(GHashTable) sizes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    size_t whole = 0;
    size_t largest = 0;
    FOR_EACH (const Source, file, files) {
        char *folder = g_path_get_dirname(file->path);
        const size_t size =
            GPOINTER_TO_SIZE(g_hash_table_lookup(sizes, folder)) + strlen(file->text);
        g_hash_table_insert(sizes, folder, GSIZE_TO_POINTER(size));
        largest = size > largest ? size : largest;
        whole += strlen(file->text);
    }
    ck_assert_uint_gt(largest, 0);
    ck_assert_uint_le(largest, whole / 5);
}
END_TEST

START_TEST(each_matter_stays_in_its_room)
{
    g_autoptr(GPtrArray) files = source_files("\\.[ch]$");
    guint found = 0;
    FOR_EACH (const Source, file, files) {
        if (!g_regex_match_simple(confined[_i][0], file->code, 0, 0))
            continue;
        found++;
        ck_assert_msg(g_regex_match_simple(confined[_i][1], file->path, 0, 0), "%s has %s",
                      file->path, confined[_i][0]);
    }
    ck_assert_uint_gt(found, 0);
}
END_TEST

START_TEST(each_module_says_what_it_is_for)
{
    g_autoptr(GPtrArray) files = source_files("\\.[ch]$");
    g_autoptr(GHashTable) described = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (const Source, file, files) {
        if (g_str_has_prefix(file->text, "/*"))
            g_hash_table_add(described, file->module);
    }
    FOR_EACH (const Source, file, files)
        ck_assert_msg(g_hash_table_contains(described, file->module), "%s", file->path);
}
END_TEST

Suite *rooms_suite(void)
{
    Suite *suite = suite_create("rooms");
    TCase *group = runner_case(suite, "rooms");
    tcase_add_test(group, includes_point_down);
    tcase_add_test(group, no_modules_include_each_other);
    tcase_add_test(group, no_folder_holds_more_than_a_fifth);
    tcase_add_loop_test(group, each_matter_stays_in_its_room, 0, G_N_ELEMENTS(confined));
    tcase_add_test(group, each_module_says_what_it_is_for);
    return suite;
}
