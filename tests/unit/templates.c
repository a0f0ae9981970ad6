/*
 * Every template that the source names exists in every dialect, with each of its places filled.
 * The calls are read from the source, so this holds too for paths that no other test takes.
 */
#include <stdbool.h>

#include "unit/source.h"
#include "unit/suites.h"

#define TABLE_PLACES "table schema name label object bracketed identity"
#define NAME "\"(\\w+)\""
#define NESTED "(?:\"(?:\\\\.|[^\"\\\\])*\"|'(?:\\\\.|[^'\\\\])*'|(\\((?:[^()\"']++|(?2))*\\)))"
#define PARTS "(?(DEFINE)(" NESTED "))"

/* The functions that take a template's name, and the places that they fill themselves. */
static const struct {
    const char *function;
    guint argument;
    const char *places; /* NULL if it fills none at all */
} takers[] = {
    {"sql_fill", 1, ""},
    {"sql_append", 2, ""},
    {"sql_has", 1, NULL},
    {"sql_by_type", 1, "value type"},
    {"warehouse_ask", 2, ""},
    {"warehouse_ask_about", 2, TABLE_PLACES},
    {"table_fill", 2, TABLE_PLACES},
    {"table_append", 3, TABLE_PLACES},
    {"refuse_if", 3, ""},
    {"wrap", 1, "tag body locks"},
    {"ask_about_action", 1, "action timeout"},
};

static const char *const dialects[] = {"^sql/(sqlite|portable)", "^sql/(postgresql|portable)",
                                       "^sql/(sqlserver|portable)",
                                       "^sql/(babelfish|sqlserver|portable)"};

/* Bodies by name. A dialect's files may each have one, and its variants count as one too. */
static GHashTable *read_templates(const GPtrArray *files, const char *pattern)
{
    GHashTable *templates =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    FOR_EACH (const Source, file, files) {
        if (!g_regex_match_simple(pattern, file->path, 0, 0))
            continue;
        g_auto(GStrv) parts = g_regex_split_simple("^-- (?:name|optional): (\\S+)\n", file->code,
                                                   G_REGEX_MULTILINE, 0);
        for (GStrv part = parts + 1; part[0] != NULL && part[1] != NULL; part += 2) {
            char *name = g_strndup(part[0], strcspn(part[0], "."));
            GPtrArray *bodies = g_hash_table_lookup(templates, name);
            bodies = bodies != NULL ? g_ptr_array_ref(bodies) : g_ptr_array_new_full(1, g_free);
            g_ptr_array_add(bodies, g_strdup(part[1]));
            g_hash_table_insert(templates, name, bodies);
        }
    }
    return templates;
}

/* The first name, of the template or of a place in it, that nothing answers to; else NULL. */
static char *find_gap(GHashTable *templates, const char *template, const char *const *places)
{
    const GPtrArray *bodies = g_hash_table_lookup(templates, template);
    if (bodies == NULL)
        return g_strdup(template);
    FOR_EACH (const char, body, bodies) {
        g_autoptr(GPtrArray) wanted = source_matches(body, "\\{(\\w+)");
        FOR_EACH (const char, place, wanted) {
            char *gap =
                places == NULL || g_strv_contains(places, place) || g_str_equal(place, template)
                    ? NULL
                    : find_gap(templates, place, places);
            if (gap != NULL)
                return gap;
        }
    }
    return NULL;
}

/* Returns how many templates the call names: none where it passes on a variable. */
static guint check_call(GHashTable *templates, const char *path, size_t taker, const char *call)
{
    g_autoptr(GPtrArray) arguments = source_matches(call, "((?:[^,()\"']++|(?2))+)" PARTS);
    g_autoptr(GPtrArray) names = source_matches(arguments->pdata[takers[taker].argument], NAME);
    g_autoptr(GString) given = g_string_new(takers[taker].places);
    for (guint i = takers[taker].argument + 1; i < arguments->len; i++) {
        g_autoptr(GPtrArray) literals = source_matches(arguments->pdata[i], NAME);
        if (literals->len > 0 && (i - takers[taker].argument) % 2 == 1)
            g_string_append_printf(given, " %s", (const char *)literals->pdata[0]);
    }
    g_auto(GStrv) places = takers[taker].places != NULL ? g_strsplit(given->str, " ", -1) : NULL;
    FOR_EACH (const char, name, names) {
        g_autofree char *gap = find_gap(templates, name, (const char *const *)places);
        ck_assert_msg(gap == NULL, "%s: %s(%s) leaves {%s}", path, takers[taker].function, call,
                      gap);
    }
    return names->len;
}

START_TEST(every_call_fills_a_known_template)
{
    g_autoptr(GPtrArray) sql = source_files("\\.sql$");
    g_autoptr(GPtrArray) files = source_files("\\.c$");
    guint checked = 0;
    FOR_EACH (const Source, file, files) {
        /* Templates beside a module add to the dialect's. */
        g_autofree char *folder = g_path_get_dirname(file->path);
        g_autofree char *pattern = g_strdup_printf("%s|^(?!sql/)%s/", dialects[_i], folder);
        g_autoptr(GHashTable) templates = read_templates(sql, pattern);
        for (size_t taker = 0; taker < G_N_ELEMENTS(takers); taker++) {
            g_autofree char *call_pattern = g_strdup_printf("\\b%s\\(((?:[^()\"']++|(?2))*)\\)%s",
                                                            takers[taker].function, PARTS);
            g_autoptr(GPtrArray) calls = source_matches(file->code, call_pattern);
            FOR_EACH (const char, call, calls)
                checked += check_call(templates, file->path, taker, call);
        }
    }
    ck_assert_uint_gt(checked, 100);
}
END_TEST

START_TEST(a_misspelt_name_or_a_forgotten_place_is_found)
{
    g_autoptr(GPtrArray) sql = source_files("\\.sql$");
    g_autoptr(GHashTable) templates = read_templates(sql, dialects[_i]);
    const char *const places[] = {"source", NULL};
    g_autofree char *misspelt = find_gap(templates, "count_row", places);
    g_autofree char *forgotten = find_gap(templates, "count_rows", places);
    ck_assert_pstr_eq(misspelt, "count_row");
    ck_assert_pstr_eq(forgotten, "where");
}
END_TEST

/* A misspelt override would leave the portable template in force. */
START_TEST(every_template_is_used)
{
    g_autoptr(GPtrArray) files = source_files("\\.(c|sql)$");
    g_autoptr(GHashTable) templates = read_templates(files, "^sql/.*\\.sql$");
    FOR_EACH (const Source, file, files) {
        g_autoptr(GPtrArray) names = source_matches(file->code, "[\"{](\\w+)[\"}.]");
        FOR_EACH (const char, name, names)
            g_hash_table_remove(templates, name);
    }
    g_autofree GStrv unused = (GStrv)g_hash_table_get_keys_as_array(templates, NULL);
    ck_assert_pstr_eq(unused[0], NULL);
}
END_TEST

Suite *templates_suite(void)
{
    Suite *suite = suite_create("templates");
    TCase *group = runner_case(suite, "templates");
    tcase_add_loop_test(group, every_call_fills_a_known_template, 0, G_N_ELEMENTS(dialects));
    tcase_add_loop_test(group, a_misspelt_name_or_a_forgotten_place_is_found, 0,
                        G_N_ELEMENTS(dialects));
    tcase_add_test(group, every_template_is_used);
    return suite;
}
