#include "config/config.h"
#include "support/expect.h"
#include "unit/suites.h"

static const char sample[] =
    "# Zoë's warehouses\n"
    "Default = \"PROD\";\n"
    "tables = ({ match = \"*\"; load = \"job\"; });\n"
    "profiles = {\n"
    "  prod = { URL = \"sqlserver://dba@sql01/DWH?ca=ca.pem\"; production = true;\n"
    "           password_command = [\"pass\", \"show\", \"dwh\"];\n"
    "           tables = ({ match = \"Café.*\"; load = \"batch\"; });\n"
    "           branches = { dev = { schemas = { ODS = \"ODS_dev\"; }; fallback = \"main\"; };\n"
    "                        main = {}; }; };\n"
    "  local = { url = \"dwh.db\"; read_only = true; };\n"
    "}; # no line feed ends this";

static Config *load(const char *bytes, gssize length)
{
    g_autofree char *path = runner_write("config", bytes, length);
    g_autoptr(GError) error = NULL;
    Config *config = config_load(path, &error);
    ck_assert_msg(config != NULL, "%s", error->message);
    return config;
}

static void expect_refusal(const char *bytes, gssize length, const char *words)
{
    g_autofree char *path = runner_write("config", bytes, length);
    g_autoptr(GError) error = NULL;
    g_autoptr(Config) config = config_load(path, &error);
    ck_assert_ptr_null(config);
    expect_error(error, ERROR_USAGE, words);
}

static const struct {
    const char *mark, *line_end, *encoding;
} savings[] = {
    {"", "\n", "UTF-8"},
    {"", "\r", "UTF-8"},
    {"\xef\xbb\xbf", "\r\n", "UTF-8"},
    {"\xef\xbb\xbf", "\r\n", "UTF-16LE"},
    {"\xef\xbb\xbf", "\n", "UTF-16BE"},
};

START_TEST(a_config_reads_the_same_however_it_was_saved)
{
    g_autoptr(GString) text = g_string_append(g_string_new(savings[_i].mark), sample);
    g_string_replace(text, "\n", savings[_i].line_end, 0);
    gsize length = 0;
    g_autofree char *bytes =
        g_convert(text->str, -1, savings[_i].encoding, "UTF-8", NULL, &length, NULL);
    g_autoptr(Config) config = load(bytes, (gssize)length);
    const Profile *profile = config_choose(config, NULL, NULL, NULL);
    ck_assert_str_eq(profile->name, "prod");
    ck_assert(profile->production && !profile->read_only);
    ck_assert_str_eq(profile->password_command[2], "dwh");
    ck_assert_uint_eq(profile->rules->len, 2);
    const Rule *own = profile->rules->pdata[0];
    ck_assert_str_eq(own->match, "Café.*");
    ck_assert(g_str_has_suffix(own->origin, "/config:7"));
}
END_TEST

START_TEST(relative_paths_start_at_the_config)
{
    g_autoptr(Config) config = load(sample, -1);
    g_autofree char *database = runner_path("dwh.db");
    g_autofree char *certificates = runner_path("ca.pem");
    ck_assert_str_eq(config_choose(config, "local", NULL, NULL)->address->location, database);
    ck_assert_str_eq(config_choose(config, "prod", NULL, NULL)->address->ca_file, certificates);
    ck_assert_str_eq(config_choose(config, NULL, "dwh.db", NULL)->address->location, "dwh.db");
}
END_TEST

START_TEST(a_url_replaces_only_the_address)
{
    g_autoptr(Config) config = load(sample, -1);
    const Profile *both = config_choose(config, "prod", "sqlserver://sql02", NULL);
    ck_assert(both->production);
    ck_assert_str_eq(both->address->host, "sql02");
    ck_assert_str_eq(config_choose(config, "prod", NULL, NULL)->address->host, "sql01");

    const Profile *bare = config_choose(config, NULL, "sqlserver://sql02", NULL);
    ck_assert(bare->name == NULL && bare->password_command == NULL);
    ck_assert_uint_eq(bare->rules->len, 1);
    ck_assert_uint_eq(bare->branches->len, 0);
}
END_TEST

START_TEST(a_choice_is_needed_among_several_profiles)
{
    g_autoptr(Config) one = load("profiles = { a = { url = \"a\"; }; };", -1);
    ck_assert(config_has_default(one));
    ck_assert_str_eq(config_choose(one, NULL, NULL, NULL)->name, "a");

    g_autoptr(Config) two = load("profiles = { a = { url = \"a\"; }; b = { url = \"b\"; }; };", -1);
    g_autoptr(GError) none = NULL;
    g_autoptr(GError) unknown = NULL;
    ck_assert(!config_has_default(two));
    ck_assert_ptr_null(config_choose(two, NULL, NULL, &none));
    expect_error(none, ERROR_USAGE, "Choose from: a, b.");
    ck_assert_ptr_null(config_choose(two, "c", "c.db", &unknown));
    expect_error(unknown, ERROR_USAGE, "no profile c");
}
END_TEST

START_TEST(branches_map_schemas_and_fall_back)
{
    g_autoptr(Config) config = load(sample, -1);
    const Profile *profile = config_choose(config, NULL, NULL, NULL);
    const Branch *branch = profile_branch(profile, "DEV", NULL);
    ck_assert_str_eq(g_hash_table_lookup(branch->schemas, "ods"), "ODS_dev");
    ck_assert_str_eq(branch->fallback->name, "main");
    ck_assert_ptr_null(branch->fallback->fallback);
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(profile_branch(profile, "test", &error));
    expect_error(error, ERROR_USAGE, "Choose from: dev, main.");
}
END_TEST

START_TEST(only_the_default_file_may_be_absent)
{
    g_autofree char *missing = runner_path("missing");
    g_setenv("XDG_CONFIG_HOME", missing, TRUE);
    g_autoptr(Config) absent = config_load(NULL, NULL);
    ck_assert(g_str_has_suffix(config_path(absent), "/missing/loadrewind/config"));
    ck_assert_uint_eq(config_profiles(absent)->len, 0);
    g_autoptr(Config) empty = load("", 0);
    ck_assert(!config_has_default(empty));

    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(config_load(missing, &error));
    expect_error(error, ERROR_USAGE, "No such file");
}
END_TEST

#define PROFILE(settings) "profiles = { a = {\n" settings " }; };"

static const char *const refused[][2] = {
    {"\n\nprofils = {};", "/config:3: Unknown setting profils. Did you mean profiles?"},
    {"colour = 1;", ":1: Unknown setting colour. Known here are: default, profiles, tables, runs, "
                    "relations, exclude, timezone."},
    {"\ntimezone = \"Europe/Atlantis\";", ":2: \"Europe/Atlantis\" is no time zone"},
    {"timezone = \"UTC+1\";", ":1: \"UTC+1\" is no time zone"},
    {"timezone = \"/etc/localtime\";", "is no time zone"},
    {"\ndefault = ;", ":2: syntax error"},
    {"\ndefault = \"a\" = \"b\";", ":2: syntax error"},
    {"\ndefault \"a\";", ":2: syntax error"},
    {"tables = ();\nTables = ();", ":2: Tables is given twice"},
    {"\ndefault = \"b\";", ":2: There is no profile b"},
    {"\n  @include \"other\"", ":2: @include is not supported"},
    {"\n# caf\xe9", ":2: This line is not UTF-8"},
    {"profiles = ();", ":1: profiles needs settings in braces"},
    {"tables = { match = \"*\"; };", ":1: tables must be a list"},
    {PROFILE(""), ":1: In a, the setting url is missing"},
    {PROFILE("url = 1;"), ":2: url must be text"},
    {PROFILE("url = \"\";"), ":2: url is empty"},
    {PROFILE("url = \"sqlserver://a\\test\";"), ":2: url holds a control character"},
    {PROFILE("url = \"sqlserver://sa:x@a\";"), ":2: The URL holds a password"},
    {PROFILE("production = \"yes\";"), ":2: production must be true or false"},
    {PROFILE("password_command = \"pass show\";"), ":2: password_command must list a program"},
    {PROFILE("password_command = (\"pass\", 1);"), ":2: password_command must list a program"},
    {PROFILE("token_command = \"az login\";"), ":2: token_command must list a program"},
    {"profiles = { a = { url = \"a.db\"; password_command = [\"a\"];\ntoken_command = [\"b\"]; }; "
     "};",
     ":2: A profile has a token_command or a password_command"},
    {PROFILE("branches = { b = { fallback = \"c\"; }; };"), ":2: There is no branch c"},
    {PROFILE("branches = { b = { fallback = \"c\"; }; c = { fallback = \"b\"; }; };"),
     ":2: The branch c falls back to itself"},
};

START_TEST(a_mistake_names_its_line)
{
    expect_refusal(refused[_i][0], -1, refused[_i][1]);
}
END_TEST

START_TEST(limits_are_stated)
{
    const gssize mebibyte = 1024 * 1024;
    g_autofree char *blank = g_strnfill((gsize)mebibyte + 1, ' ');
    config_free(load(blank, mebibyte));
    expect_refusal(blank, mebibyte + 1, "1 MiB");
    expect_refusal("a = (((((((((((((((( 1 ))))))))))))))));", -1, "Unknown setting a");
    expect_refusal("a = ((((((((((((((((( 1 )))))))))))))))));", -1, "at most 16 deep");
    expect_refusal("a\0=\0", 4, "not text");
}
END_TEST

Suite *config_suite(void)
{
    Suite *suite = suite_create("config");
    TCase *group = runner_case(suite, "config");
    tcase_add_loop_test(group, a_config_reads_the_same_however_it_was_saved, 0,
                        G_N_ELEMENTS(savings));
    tcase_add_test(group, relative_paths_start_at_the_config);
    tcase_add_test(group, a_url_replaces_only_the_address);
    tcase_add_test(group, a_choice_is_needed_among_several_profiles);
    tcase_add_test(group, branches_map_schemas_and_fall_back);
    tcase_add_test(group, only_the_default_file_may_be_absent);
    tcase_add_loop_test(group, a_mistake_names_its_line, 0, G_N_ELEMENTS(refused));
    tcase_add_test(group, limits_are_stated);
    return suite;
}
