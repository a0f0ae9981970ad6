/* Includes point down the list of rooms, and each library stays in the room that wraps it. */
#include <stdbool.h>

#include "unit/suites.h"

static const char *const rooms[] = {"cli", "tui", "loaders", "actions",
                                    "sql", "db",  "config",  "base"};

static const char *const libraries[][2] = {
    {"^(ncursesw?/.*|n?curses|term|panel|menu|form)\\.h$", "tui"},
    {"^(ctpublic|cspublic|cstypes|bkpublic|syb.*|sqlite3.*|(postgresql/)?libpq.*)\\.h$", "db"},
    {"^libconfig\\.h$", "config"},
};

static bool may_include(size_t room, const char *header)
{
    if (strstr(header, "..") != NULL)
        return false;
    for (size_t above = 0; above < room; above++) {
        g_autofree char *folder = g_strconcat(rooms[above], "/", NULL);
        if (g_str_has_prefix(header, folder))
            return false;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(libraries); i++) {
        if (g_regex_match_simple(libraries[i][0], header, G_REGEX_DEFAULT, G_REGEX_MATCH_DEFAULT))
            return g_str_equal(rooms[room], libraries[i][1]);
    }
    /* These would hand libconfig to other rooms. */
    const bool private =
        g_str_equal(header, "config/source.h") || g_str_equal(header, "config/settings.h");
    return !private || g_str_equal(rooms[room], "config");
}

static int check_file(size_t room, const char *path)
{
    g_autofree char *text = NULL;
    ck_assert(g_file_get_contents(path, &text, NULL, NULL));
    g_autoptr(GRegex) include = g_regex_new("^\\s*#\\s*include\\s*[<\"]([^>\"]+)",
                                            G_REGEX_MULTILINE, G_REGEX_MATCH_DEFAULT, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int includes = 0;
    for (g_regex_match(include, text, G_REGEX_MATCH_DEFAULT, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *header = g_match_info_fetch(match, 1);
        ck_assert_msg(may_include(room, header), "%s must not include %s", path, header);
        includes++;
    }
    return includes;
}

/* Returns how many includes it saw. */
static int check_tree(size_t room, const char *path)
{
    if (g_str_has_suffix(path, ".c") || g_str_has_suffix(path, ".h"))
        return check_file(room, path);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    int includes = 0;
    for (const char *name = NULL; folder != NULL && (name = g_dir_read_name(folder)) != NULL;) {
        g_autofree char *entry = g_build_filename(path, name, NULL);
        includes += check_tree(room, entry);
    }
    return includes;
}

START_TEST(includes_point_down)
{
    const char *top = g_getenv("LOADREWIND_TEST_SOURCE");
    int includes = 0;
    for (size_t room = 0; room < G_N_ELEMENTS(rooms); room++) {
        g_autofree char *path = g_build_filename(top != NULL ? top : ".", "src", rooms[room], NULL);
        ck_assert_msg(g_file_test(path, G_FILE_TEST_IS_DIR), "%s is missing", path);
        includes += check_tree(room, path);
    }
    ck_assert_int_gt(includes, 0);
}
END_TEST

START_TEST(a_wrong_include_would_be_noticed)
{
    const size_t core = 3;
    ck_assert(may_include(core, "db/db.h"));
    ck_assert(!may_include(core, "loaders/yres.h"));
    ck_assert(!may_include(core, "../tui/pane.h"));
    ck_assert(!may_include(core, "sqlite3.h"));
    ck_assert(!may_include(core, "ncursesw/curses.h"));
    ck_assert(!may_include(core, "config/source.h"));
}
END_TEST

Suite *rooms_suite(void)
{
    Suite *suite = suite_create("rooms");
    TCase *group = runner_case(suite, "rooms");
    tcase_add_test(group, includes_point_down);
    tcase_add_test(group, a_wrong_include_would_be_noticed);
    return suite;
}
