/* What is installed beside the program: manuals, completions and the example config. */
#include "base/checks.h"
#include "cli/command.h"
#include "cli/program.h"
#include "config/config.h"

/* With roff's escapes for -, ' and \ resolved. */
static char *read_manual(const char *name)
{
    g_autofree char *path = program_source(name);
    g_autofree char *roff = NULL;
    ck_assert(g_file_get_contents(path, &roff, NULL, NULL));
    GString *text = g_string_new(roff);
    g_string_replace(text, "\\-", "-", 0);
    g_string_replace(text, "\\(aq", "'", 0);
    g_string_replace(text, "\\e\n", "", 0);
    return g_string_free(text, FALSE);
}

static char *between(const char *text, const char *before, const char *after)
{
    const char *start = strstr(text, before);
    ck_assert_ptr_nonnull(start);
    start += strlen(before);
    return g_strndup(start, (gsize)(strstr(start, after) - start));
}

START_TEST(the_manuals_are_clean)
{
    /* From their own folder, so that each finds the other. */
    const Outcome *outcome = program_run(
        0, "cd \"$LOADREWIND_TEST_SOURCE/man\" && mandoc -Tlint loadrewind.1 loadrewind.conf.5");
    ck_assert_str_eq(outcome->out, "");
}
END_TEST

START_TEST(the_manual_covers_the_command_line)
{
    g_autofree char *manual = read_manual("man/loadrewind.1");
    for (const Command *const *command = command_table; *command != NULL; command++) {
        g_autofree char *entry = g_strconcat(".It Cm ", (*command)->name, NULL);
        expect_has(manual, entry);
    }
    for (OptionId id = 0; id < OPTION_COUNT; id++) {
        g_autofree char *entry = g_strconcat(" -", option_table[id].name, NULL);
        expect_has(manual, entry);
    }
    for (const char *const *name = check_acceptable_names(); *name != NULL; name++)
        expect_has(manual, *name);

    g_autofree char *activity = between(manual, "indent\n{", ".Ed");
    g_autofree char *whole = g_strconcat("{", activity, NULL);
    json_t *parsed = json_loads(whole, 0, NULL);
    ck_assert_ptr_nonnull(json_object_get(parsed, "typeProperties"));
    json_decref(parsed);
}
END_TEST

START_TEST(the_examples_of_the_manual_run)
{
    g_autofree char *manual = read_manual("man/loadrewind.1");
    g_auto(GStrv) lines = g_strsplit(manual, "\n", -1);
    program_demo();
    int examples = 0;
    for (guint i = 0; lines[i] != NULL; i++) {
        if (!g_str_has_prefix(lines[i], "$ lr "))
            continue;
        const Outcome *outcome =
            program_run(0, "loadrewind --config demo.db.conf %s%s", lines[i] + strlen("$ lr "),
                        g_str_has_suffix(lines[i], "--execute") ? " --yes" : "");
        expect_lacks(outcome->err, "nothing to do");
        examples++;
    }
    ck_assert_int_gt(examples, 10);
}
END_TEST

START_TEST(the_runbook_runs)
{
    g_autofree char *page = read_manual("docs/runbook.md");
    g_auto(GStrv) lines = g_strsplit(page, "\n", -1);
    program_demo();
    int checked = 0;
    for (GStrv line = lines; *line != NULL; line++) {
        if (!g_str_has_prefix(*line, "$ lr "))
            continue;
        const Outcome *outcome =
            program_run(0, "loadrewind --config demo.db.conf %s%s", *line + strlen("$ lr "),
                        g_str_has_suffix(*line, "--execute") ? " --yes" : "");
        expect_lacks(outcome->err, "nothing to do");
        if (g_str_has_prefix(*line, "$ lr check "))
            (checked++ == 0 ? expect_has : expect_lacks)(outcome->out, "two-current-rows");
    }
    ck_assert_int_eq(checked, 2);
}
END_TEST

/* Its commands run, and each of its settings is a config. */
START_TEST(the_page_on_runs_holds)
{
    g_autofree char *page = read_manual("docs/runs.md");
    g_auto(GStrv) lines = g_strsplit(page, "\n", -1);
    g_auto(GStrv) parts = g_strsplit(page, "```", -1);
    program_demo();
    for (GStrv line = lines; *line != NULL; line++) {
        if (g_str_has_prefix(*line, "$ lr "))
            expect_lacks(program_run(0, "loadrewind --config demo.db.conf %s%s",
                                     *line + strlen("$ lr "),
                                     g_str_has_suffix(*line, "--execute") ? " --yes" : "")
                             ->err,
                         "nothing to do");
    }
    ck_assert_uint_gt(g_strv_length(parts), 12);
    for (guint i = 1; i < g_strv_length(parts); i += 2) {
        ck_assert(g_file_set_contents("runs.conf", parts[i], -1, NULL));
        g_autoptr(Config) config = config_load("runs.conf", NULL);
        ck_assert_msg(config != NULL || g_str_has_prefix(parts[i], "console"), "%s", parts[i]);
    }
}
END_TEST

START_TEST(the_rules_in_the_docs_load)
{
    g_autofree char *page = read_manual("docs/rules.md");
    g_auto(GStrv) parts = g_strsplit(page, "```", -1);
    program_warehouse();
    ck_assert_uint_gt(g_strv_length(parts), 8);
    for (guint i = 1; i < g_strv_length(parts); i += 2) {
        ck_assert(g_file_set_contents("rules.conf", parts[i], -1, NULL));
        program_run(0, "loadrewind --config rules.conf -d w.db tables");
    }
}
END_TEST

static void expect_config(const char *path, guint rules)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Config) config = config_load(path, &error);
    ck_assert_msg(config != NULL, "%s", error->message);
    const Profile *profile = config_choose(config, "prod", NULL, NULL);
    ck_assert(profile->production);
    ck_assert_uint_eq(profile->rules->len, rules);
    ck_assert_ptr_nonnull(profile_branch(profile, "dev", NULL));
}

START_TEST(the_example_configs_load)
{
    g_autofree char *example = program_source("data/config");
    expect_config(example, 4);

    g_autofree char *manual = read_manual("man/loadrewind.conf.5");
    g_autofree char *text = between(manual, ".Bd -literal -offset indent\n", ".Ed");
    g_autofree char *path = runner_write("config", text, -1);
    expect_config(path, 2);
}
END_TEST

static const char *const completions[][2] = {
    {"res", "reset resnapshot"},
    {"-d w.db ro", "rollback"},
    {"rollback t --to", "--to --to-run"},
    {"tables --to", ""},
    {"reset t --accept run", "running-load"},
    {"--method = p", "procedures"},
    {"-p ''", "w"},
    {"--database w.", "w.db"},
};

START_TEST(bash_completes)
{
    program_warehouse();
    g_free(runner_write("try.bash",
                        "source \"$LOADREWIND_TEST_SOURCE/data/bash/loadrewind\"\n"
                        "COMP_WORDS=(loadrewind \"$@\") COMP_CWORD=$#\n"
                        "_loadrewind loadrewind\n"
                        "printf %s \"${COMPREPLY[*]}\"\n",
                        -1));
    ck_assert_str_eq(program_run(0, "bash try.bash %s", completions[_i][0])->out,
                     completions[_i][1]);
}
END_TEST

START_TEST(zsh_completes)
{
    g_free(runner_write(".zshrc",
                        "fpath=($LOADREWIND_TEST_SOURCE/data/zsh $fpath)\n"
                        "autoload compinit && compinit -u -D\n"
                        "bindkey -e\n"
                        "zle-line-init() { print ready }\n"
                        "zle -N zle-line-init\n",
                        -1));
    /* Ctrl-A goes to the start of the line, to print it instead of running it. */
    program_converse(0, "env TERM=xterm ZDOTDIR=$HOME zsh -d -i", "ready",
                     "loadrewind rollb\t--bef\tx --method=pr\t; exit\001printf '<%s>' >words \n");
    expect_has(program_run(0, "cat words")->out,
               "<loadrewind><rollback><--before><x><--method=procedures>");
}
END_TEST

static const char *unless_installed(const char *program, const char *reason)
{
    g_autofree char *path = g_find_program_in_path(program);
    return path == NULL ? reason : NULL;
}

Suite *installed_suite(void)
{
    Suite *suite = suite_create("installed");
    TCase *group = program_case(suite, "installed");
    runner_add(group, the_manuals_are_clean, 1, unless_installed("mandoc", "mandoc is missing"));
    tcase_add_test(group, the_manual_covers_the_command_line);
    tcase_add_test(group, the_examples_of_the_manual_run);
    tcase_add_test(group, the_runbook_runs);
    tcase_add_test(group, the_page_on_runs_holds);
    tcase_add_test(group, the_rules_in_the_docs_load);
    tcase_add_test(group, the_example_configs_load);
    runner_add(group, bash_completes, G_N_ELEMENTS(completions), NULL);
    runner_add(group, zsh_completes, 1, unless_installed("zsh", "zsh is missing"));
    return suite;
}
