/* The catalogues are complete, and change nothing that a script or an auditor reads. */
#include "cli/program.h"
#include "support/language.h"

#define IN_SOURCE "cd \"$LOADREWIND_TEST_SOURCE\" && "
#define DEMO "loadrewind --config demo.db.conf "
#define EXECUTE " --execute --yes >/dev/null" /* what it prints is for people */

static const struct {
    const char *code;
    const char *locale;
    const char *blocked;
    const char *one_row;
    const char *many_rows;
} languages[] = {
    {"de", "de_DE", "Blockiert durch empties-table.", " 1 Zeile\n", " 1.496 Zeilen\n"},
    {"nl", "nl_NL", "Geblokkeerd door empties-table.", " 1 rij\n", " 1.496 rijen\n"},
};

START_TEST(the_lists_of_sources_and_languages_are_current)
{
    const Outcome *outcome =
        program_run(0, IN_SOURCE "grep -rlE --include='*.c' '\\b(N?_|ngettext)\\(' src | "
                                 "LC_ALL=C sort | diff po/POTFILES.in - || echo Run ./dev pot");
    ck_assert_str_eq(outcome->out, "");
    outcome = program_run(0, IN_SOURCE "cd po && ls *.po | sed 's/.po$//' | diff LINGUAS - >&2 && "
                                       "wc -l <LINGUAS");
    ck_assert_uint_eq(g_ascii_strtoull(outcome->out, NULL, 10), G_N_ELEMENTS(languages));
}
END_TEST

/* If this fails, run ./dev pot and translate what is empty or fuzzy. */
START_TEST(a_catalogue_translates_just_what_the_sources_say)
{
    program_run(0,
                IN_SOURCE "cp po/%s.po ~/our.po && xgettext -f po/POTFILES.in -o ~/now.pot "
                          "$(sed -n 's/^XGETTEXT_OPTIONS = //p' po/Makevars)",
                languages[_i].code);
    /* It fails on a missing, empty or fuzzy entry, and warns of one that is no longer used. */
    ck_assert_str_eq(program_run(0, "msgcmp our.po now.pot")->err, "");
    program_run(0, "msgcmp --use-untranslated --use-fuzzy now.pot our.po");
    ck_assert_str_eq(program_run(1, "grep '^#[~:]' our.po")->out, "");
    /* Merged, so that formats are checked by the sources' flags. */
    const Outcome *outcome =
        program_run(0, "msgmerge -q our.po now.pot | msgfmt --check -o our.mo -");
    ck_assert_str_eq(outcome->err, "");
    expect_has(program_run(0, "grep Last-Translator our.po")->out, "Machine-translated");
}
END_TEST

START_TEST(messages_are_translated_with_their_plurals)
{
    language_prepare(languages[_i].locale);
    program_demo();
    g_autofree char *locale = g_strconcat(languages[_i].locale, ".UTF-8", NULL);
    g_setenv("LC_ALL", locale, TRUE);
    expect_has(program_run(4, DEMO "rollback Customer --to 2001-01-01")->err,
               languages[_i].blocked);
    const Outcome *outcome = program_run(0, DEMO "rollback Customer --last 1" EXECUTE);
    expect_has(outcome->err, languages[_i].one_row);
    expect_has(outcome->err, languages[_i].many_rows);
}
END_TEST

START_TEST(advice_is_translated_on_the_screen_alone)
{
    static const char english[] = "Set open in the table's rule";
    language_prepare(languages[_i].locale);
    program_warehouse();
    expect_sql("w.db",
               "UPDATE [dim.Customer] SET until = '2024-03-04 02:00:00' WHERE until IS NULL", "");
    const Outcome *outcome = program_run(4, "LC_ALL=%s.UTF-8 loadrewind rollback Customer --last 1",
                                         languages[_i].locale);
    expect_has(outcome->out, "Set open");
    expect_has(outcome->err, "ambiguous-boundary");
    expect_lacks(outcome->err, english);
}
END_TEST

static const struct {
    int status;
    const char *line;
} day[] = {
    {0, DEMO "tables --json"},
    {0, DEMO "loads fact.Sales --json"},
    {4, DEMO "check Clickstream --json"},
    {0, DEMO "diff Customer --last 1 --limit 3 --json"},
    {0, DEMO "rollback Customer --last 1"},
    {4, DEMO "rollback Customer --to 2001-01-01"},
    {4, DEMO "rollback Customer --to 2001-01-01 --json"},
    {2, DEMO "loads nowhere --json"},
    {0, DEMO "rollback Customer --last 1" EXECUTE},
    {0, DEMO "undo"},
    {0, DEMO "undo" EXECUTE},
    {0, DEMO "rollback Product --to 2001-01-01 --accept empties-table" EXECUTE},
    {0, DEMO "backout fact.Payments --load 8 --keep-set" EXECUTE},
    {1, "loadrewind --config failing.conf repeat fact.Payments" EXECUTE},
    {0, DEMO "history --json"},
    {0, "sqlite3 demo.db 'SELECT * FROM [loadrewind.actions]; SELECT * FROM [loadrewind.log];"
        " SELECT TableName, AppUser, DeletedRecords, Status FROM [LoadManagement.DeletedLoads];"
        " SELECT spName, spStep, returnCode, message1, message2, message3, message4, errorMessage"
        " FROM [Config.ProcessLog]'"},
};

/* All that the day's work prints on stdout in a fresh sample, without folders, ids and times. */
static char *transcript(const char *locale)
{
    g_setenv("LC_ALL", locale, TRUE);
    program_run(0, "cp fresh.db demo.db");
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(day); i++)
        g_string_append(text, program_run(day[i].status, "%s", day[i].line)->out);
    g_autoptr(GRegex) varying =
        g_regex_new("[0-9a-f]{64}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|"
                    "action [0-9a-f]{8}|_[0-9a-f]{12}|\\d\\d:\\d\\d:\\d\\d(\\.\\d+)?|\\d+ ms",
                    G_REGEX_DEFAULT, G_REGEX_MATCH_DEFAULT, NULL);
    g_string_replace(text, g_getenv("HOME"), "~/", 0);
    return g_regex_replace_literal(varying, text->str, -1, 0, "*", G_REGEX_MATCH_DEFAULT, NULL);
}

START_TEST(scripts_json_and_records_are_the_same_in_every_locale)
{
    language_prepare(languages[_i].locale);
    program_demo();
    program_run(0, "cp demo.db fresh.db && "
                   "sed 's/reload = [^]]*]/reload = [\"false\"]/' demo.db.conf >failing.conf");
    g_autofree char *locale = g_strconcat(languages[_i].locale, ".UTF-8", NULL);
    g_autofree char *plain = runner_shared_path("plain");
    if (!g_file_test(plain, G_FILE_TEST_EXISTS)) {
        g_autofree char *text = transcript("C");
        ck_assert(g_file_set_contents(plain, text, -1, NULL));
    }
    g_autofree char *local = transcript(locale);
    expect_has(program_run(4, DEMO "rollback Customer --to 2001-01-01")->err,
               languages[_i].blocked);
    expect_has(local, "Delete 1,496 versions.");
    expect_has(local, "\"name\": \"empties-table\"");
    expect_has(local, "|Deletion script printed");
    expect_has(local, "|The reload command failed with status 1|");
    g_free(runner_write("local", local, -1));
    program_run(0, "diff '%s' local", plain);
}
END_TEST

Suite *translations_suite(void)
{
    Suite *suite = suite_create("translations");
    TCase *group = program_case(suite, "translations");
    const int count = G_N_ELEMENTS(languages);
    tcase_add_test(group, the_lists_of_sources_and_languages_are_current);
    runner_add(group, a_catalogue_translates_just_what_the_sources_say, count, NULL);
    runner_add(group, messages_are_translated_with_their_plurals, count, language_obstacle());
    runner_add(group, advice_is_translated_on_the_screen_alone, count, language_obstacle());
    runner_add(group, scripts_json_and_records_are_the_same_in_every_locale, count,
               language_obstacle());
    return suite;
}
