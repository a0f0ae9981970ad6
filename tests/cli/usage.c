/* Mistakes on the command line, help, and the first run. */
#include "cli/command.h"
#include "cli/program.h"

static const char *const mistakes[][2] = {
    {"rolback t", "Did you mean rollback?"},
    {"frobnicate", "There is no command frobnicate."},
    {"tables --jsno", "Did you mean --json?"},
    {"tables -x", "There is no option -x."},
    {"reset t --exec", "There is no option --exec."},
    {"reset t --execute=no", "--execute takes no value."},
    {"reset t --dry-run", "every change is a dry run"},
    {"tables --execute", "--execute is not an option of tables."},
    {"--to 3 reset t", "--to is not an option of reset."},
    {"--last 1", "--last needs a command."},
    {"tables -dw.db", "Write -d URL."},
    {"rollback t --to", "Write --to X."},
    {"rollback t --to ''", "The value of --to is empty."},
    {"rollback t --to 1 --to 2", "more than once"},
    {"rollback t", "Say how far back"},
    {"rollback t --to 1 --last 1", "Give only one"},
    {"rollback t --run 1 --since 2024-01-01", "Give only one"},
    {"rollback --last 1", "Name a table."},
    {"rollback t --last 0", "from 1 up"},
    {"rollback t --last 1x", "not 1x"},
    {"rollback t --last 99999999999", "from 1 up"},
    {"rollback t --last 1 --method magic", "script or procedures"},
    {"rollback t --last 1 --accept references,everything", "everything"},
    {"rollback t --last 1 --accept read-only", "read-only"},
    {"rollback t --last 1 --execute", "add --yes"},
    {"diff t --last 1 --limit -1", "from 0 up"},
    {"tables --lock-timeout soon", "takes seconds"},
    {"tables --lock-timeout nan", "takes seconds"},
    {"loads", "Usage: loadrewind loads TABLE"},
    {"loads a b", "Too many arguments."},
    {"undo ''", "An argument is empty."},
    {"purge", "--older-than DAYS"},
    {"guard t true", "after --"},
    {"guard -- true", "Name a table."},
    {"tables --config missing.conf", "missing.conf"},
};

START_TEST(a_mistake_is_explained)
{
    const Outcome *outcome = program_run(2, "loadrewind %s", mistakes[_i][0]);
    ck_assert_str_eq(outcome->out, "");
    expect_has(outcome->err, mistakes[_i][1]);

    outcome = program_run(2, "loadrewind --json %s", mistakes[_i][0]);
    expect_has(json_string_value(outcome_value(outcome, "error")), mistakes[_i][1]);
    expect_json(outcome, "exit_code", "2");
}
END_TEST

START_TEST(a_password_is_never_repeated)
{
    static const char *const lines[] = {
        "tables --password=hunter2", "tables -Phunter2",
        "sqlserver://dba:hunter2@sql01.invalid/DWH",
        "'postgresql:///dwh?oauth_client_secret=hunter2'",
        "tables -d 'postgresql:///dwh?oauth_client_secret=hunter2'"};
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
        expect_lacks(program_run(2, "loadrewind %s", lines[i])->err, "hunter2");
}
END_TEST

static void expect_narrow(const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (guint i = 0; lines[i] != NULL; i++)
        ck_assert_msg(strlen(lines[i]) <= 80, "Too wide: %s", lines[i]);
}

START_TEST(help_covers_every_command_and_option)
{
    g_autofree char *general = g_strdup(program_run(0, "loadrewind --help")->out);
    expect_narrow(general);
    for (const Command *const *command = command_table; *command != NULL; command++) {
        expect_has(general, (*command)->summary);
        const char *help = program_run(0, "loadrewind %s --help", (*command)->name)->out;
        expect_narrow(help);
        for (OptionId id = 0; id < OPTION_COUNT; id++) {
            g_autofree char *entry = g_strdup_printf(" --%s ", option_table[id].name);
            if (option_in((*command)->options, id))
                expect_has(help, entry);
        }
    }
    expect_has(program_run(0, "loadrewind help undo")->out, "Usage: loadrewind undo [ACTION]");
}
END_TEST

START_TEST(the_version_is_shown)
{
    ck_assert_str_eq(program_run(0, "loadrewind --version")->out, PACKAGE_STRING "\n");
    expect_json(program_run(0, "loadrewind --version --json"), "version", "'" PACKAGE_VERSION "'");
}
END_TEST

START_TEST(a_first_run_says_how_to_start)
{
    const Outcome *outcome = program_run(2, "loadrewind");
    expect_has(outcome->err, "loadrewind demo");
    expect_has(outcome->err, "-d sqlserver://");
    expect_has(outcome->err, ".config/loadrewind/config");
}
END_TEST

START_TEST(several_profiles_are_offered)
{
    program_warehouse();
    g_free(runner_write(
        "two.conf", "profiles = { gone = { url = \"gone.db\"; }; here = { url = \"w.db\"; }; };",
        -1));
    const char *line = "loadrewind --config two.conf check";
    expect_has(program_run(2, "%s", line)->err, "gone, here");
    const Outcome *outcome = program_converse(0, line, "Which profile?", "2\n");
    expect_has(outcome->out, "1  gone");
    expect_has(outcome->out, "dim.Customer");
    expect_has(program_converse(0, line, "Which profile?", "HERE\n")->out, "dim.Customer");
    expect_has(program_converse(2, line, "Which profile?", "3\n")->out, "no profile 3");
    program_converse(130, line, "Which profile?", "\003");
}
END_TEST

START_TEST(a_mistyped_file_is_not_created)
{
    expect_json(program_run(3, "loadrewind -d typo.db tables --json"), "exit_code", "3");
    ck_assert(!g_file_test("typo.db", G_FILE_TEST_EXISTS));
}
END_TEST

START_TEST(the_console_needs_a_terminal)
{
    program_warehouse();
    expect_has(program_run(2, "loadrewind")->err, "needs a terminal");
}
END_TEST

START_TEST(lost_output_is_an_error)
{
    program_warehouse();
    expect_has(program_run(1, "loadrewind --help >/dev/full")->err, "Cannot write");
    expect_has(program_run(1, "loadrewind tables --json >&-")->err, "Cannot write");
    expect_has(program_run(1, "loadrewind reset fact.Orders >/dev/full")->err, "Cannot write");
    expect_has(program_run(7, "loadrewind reset fact.Orders --execute --yes >/dev/full")->err,
               "The action itself succeeded");
}
END_TEST

/* Its stdout is a pipe whose reader has left before it starts. */
static const Outcome *run_unread(int status, const char *arguments)
{
    return program_run(status, "rm -f p; mkfifo p; exec 3<>p 4>p 3<&-; loadrewind %s >&4",
                       arguments);
}

START_TEST(a_reader_that_leaves_is_no_error)
{
    static const char *const lines[] = {"--help",
                                        "tables",
                                        "tables --json",
                                        "loads dim.Customer",
                                        "check dim.Customer",
                                        "history",
                                        "diff dim.Customer --last 1 --limit 0",
                                        "diff dim.Customer --last 1 --json"};
    program_warehouse();
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
        expect_lacks(run_unread(0, lines[i])->err, "loadrewind:");
    expect_has(run_unread(0, "reset fact.Orders")->err, "This was a dry run");
    expect_has(run_unread(2, "loads nothing --json")->err, "There is no table");

    expect_sql("w.db",
               "WITH RECURSIVE n(i) AS (SELECT 10 UNION ALL SELECT i + 1 FROM n WHERE i < 9000)"
               "INSERT INTO [fact.Orders] SELECT i, 2 FROM n",
               "");
    const Outcome *cut = program_run(
        0, "{ loadrewind diff fact.Orders --last 1 --limit 0; echo $? >&2; } | head -1");
    ck_assert_str_eq(cut->out, "fact.Orders\n");
    ck_assert_str_eq(cut->err, "0\n");
}
END_TEST

START_TEST(an_action_outlives_its_reader)
{
    program_warehouse();
    run_unread(0, "rollback fact.Orders --last 1 --execute --yes 2>&4");
    expect_sql("w.db", "SELECT COUNT(*) FROM [fact.Orders]", "2");
    expect_lacks(run_unread(0, "undo --execute --yes --json")->err, "loadrewind:");
    expect_sql("w.db", "SELECT COUNT(*) FROM [fact.Orders]", "3");

    /* A blocked plan stays blocked. */
    expect_sql("w.db", "INSERT INTO [dim.Customer] VALUES (2, 'Bonn', '2024-03-02 02:00:00', NULL)",
               "");
    run_unread(4, "rollback dim.Customer --last 1");
    run_unread(4, "diff dim.Customer --last 1");
}
END_TEST

START_TEST(json_is_never_translated)
{
    program_warehouse();
    g_free(runner_write("de.po",
                        "msgid \"\"\nmsgstr \"Content-Type: text/plain; charset=UTF-8\\n\"\n"
                        "msgid \"Too many arguments.\"\nmsgstr \"Zu viele Argumente.\"\n"
                        "msgid \"pending\"\nmsgstr \"ausstehend\"\n",
                        -1));
    /* A German locale that needs no locale-gen. */
    program_run(0, "mkdir -p de/LC_MESSAGES && msgfmt -o de/LC_MESSAGES/loadrewind.mo de.po && "
                   "ln -s /usr/lib/locale/C.utf8 de_DE.UTF-8");
    expect_sql("w.db", "INSERT INTO [fact.Orders] VALUES (40, 0)", "");
    const char *german = "LOCPATH=$HOME LOADREWIND_LOCALEDIR=$HOME LC_ALL=de_DE.UTF-8 loadrewind";

    expect_has(program_run(2, "%s loads a b", german)->err, "Zu viele Argumente.");
    expect_has(program_run(2, "%s loads a b --json", german)->out, "Too many arguments.");
    expect_has(program_run(0, "%s loads fact.Orders", german)->out, "ausstehend");
    expect_json(program_run(0, "%s loads fact.Orders --json", german), "loads.0.status",
                "'pending'");
}
END_TEST

Suite *usage_suite(void)
{
    Suite *suite = suite_create("usage");
    TCase *group = program_case(suite, "usage");
    runner_add(group, a_mistake_is_explained, G_N_ELEMENTS(mistakes), NULL);
    tcase_add_test(group, a_password_is_never_repeated);
    tcase_add_test(group, help_covers_every_command_and_option);
    tcase_add_test(group, the_version_is_shown);
    tcase_add_test(group, a_first_run_says_how_to_start);
    tcase_add_test(group, several_profiles_are_offered);
    tcase_add_test(group, a_mistyped_file_is_not_created);
    tcase_add_test(group, the_console_needs_a_terminal);
    tcase_add_test(group, lost_output_is_an_error);
    tcase_add_test(group, a_reader_that_leaves_is_no_error);
    tcase_add_test(group, an_action_outlives_its_reader);
    const bool has_locale = g_file_test("/usr/lib/locale/C.utf8", G_FILE_TEST_IS_DIR);
    runner_add(group, json_is_never_translated, 1, has_locale ? NULL : "no C.utf8 locale to copy");
    return suite;
}
