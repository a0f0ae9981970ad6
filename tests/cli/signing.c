/* --review, --save and `apply`, as a planner and an approver use them. */
#include "cli/program.h"

#define ROLLBACK "loadrewind rollback dim.Customer --last 1"
#define APPLY "loadrewind apply ticket.sql"
#define HASH "$(sha256sum <ticket.sql | cut -c1-64)"

static void expect_customers(const char *count)
{
    expect_sql("w.db", "SELECT count(*) FROM [dim.Customer]", count);
}

/* The caller frees it. */
static char *hash_of_ticket(void)
{
    return g_strdup(program_run(0, "printf %%s " HASH)->out);
}

START_TEST(one_person_plans_and_another_applies)
{
    program_run(0, "cp w.db before.db");
    const Outcome *outcome =
        program_run(0, ROLLBACK " --read-only --user ann --review --save ticket.sql >page.txt");
    expect_has(outcome->err, "loadrewind apply ticket.sql --sha256 ");
    g_autofree char *hash = hash_of_ticket();
    outcome = program_run(0, "cat page.txt");
    expect_has(outcome->out, "planned by ann for another login to run.\n");
    expect_has(outcome->out, "\nDELETE FROM \"dim.Customer\"");
    expect_has(outcome->out, hash);
    expect_lacks(outcome->out, "INSERT");
    program_run(0, APPLY " | cmp - page.txt && cmp w.db before.db");

    outcome = program_run(0, APPLY " --sha256 ' '%s --user bob --execute --yes --json", hash);
    expect_json(outcome, "executed", "true");
    expect_json(outcome, "tables", "[{'name':'dim.Customer'}]");
    ck_assert_str_eq(json_string_value(outcome_value(outcome, "sha256")), hash);
    expect_customers("3");
    outcome = program_run(0, "loadrewind history --json");
    expect_json(outcome, "actions.0.planned_by", "'ann'");
    expect_json(outcome, "actions.0.applied_by", "'bob'");
    ck_assert_str_eq(json_string_value(outcome_value(outcome, "actions.0.sha256")), hash);
    program_run(0, "loadrewind undo --execute --yes");
    expect_customers("5");
    expect_has(program_run(5, APPLY " --execute --yes")->err, "has run already");
}
END_TEST

START_TEST(the_json_has_the_script_that_is_saved)
{
    const Outcome *outcome = program_run(0, ROLLBACK " --save ticket.sql --json");
    g_autofree char *script = g_strdup(json_string_value(outcome_value(outcome, "script")));
    g_autofree char *review = g_strdup(json_string_value(outcome_value(outcome, "review")));
    ck_assert_str_eq(program_run(0, "cat ticket.sql")->out, script);
    ck_assert_str_eq(program_run(0, APPLY)->out, review);
}
END_TEST

START_TEST(apply_wants_the_usual_confirmation)
{
    program_run(0, ROLLBACK " >ticket.sql");
    expect_has(program_run(2, APPLY " --execute")->err, "add --yes");
    expect_has(program_run(4, APPLY " --execute --yes --read-only")->err, "is read-only");
    const Outcome *outcome = program_converse(1, APPLY " --execute", "to go ahead:", "yes\n");
    expect_has(outcome->out, "SHA-256 of the script");
    expect_customers("5");
    program_converse(0, APPLY " --execute", "to go ahead:", "dim.Customer\n");
    expect_customers("3");
}
END_TEST

static const struct {
    const char *first;
    const char *arguments;
    const char *words;
} refusals[] = {
    {"rm ticket.sql", "", "Cannot read ticket.sql"},
    {"rm ticket.sql; mkdir ticket.sql", "", "Cannot read ticket.sql"},
    {"cp w.db ticket.sql", "", "is not a script"},
    {"sed -i 's/^DELETE/delete/' ticket.sql", "", "was edited"},
    {"sed -i '$d' ticket.sql", "", "is cut short"},
    {"cp w.db other.db", "-d other.db", "belongs to another database"},
    {"true", "--sha256 $(echo | sha256sum | cut -c1-64)", "not the script that was approved"},
    {"true", "--sha256 $(sha256sum <ticket.sql | cut -c1-12)", "all 64"},
    {"true", "--sha256 ''", "--sha256"},
};

START_TEST(a_refused_file_changes_nothing)
{
    program_run(0, ROLLBACK " --save ticket.sql && cp w.db before.db && %s", refusals[_i].first);
    const Outcome *outcome =
        program_run(2, APPLY " --execute --yes --json %s", refusals[_i].arguments);
    expect_has(json_string_value(outcome_value(outcome, "error")), refusals[_i].words);
    program_run(0, "cmp w.db before.db");
}
END_TEST

START_TEST(the_approved_hash_fits_a_copy_from_windows)
{
    program_run(0, ROLLBACK " --save ticket.sql");
    program_run(0, "{ printf '\\357\\273\\277'; sed 's/$/\\r/' ticket.sql; } >copy.sql");
    program_run(0, "loadrewind apply copy.sql --sha256 $(echo " HASH " | tr a-f A-F) --execute "
                   "--yes");
    expect_customers("3");
}
END_TEST

START_TEST(save_replaces_a_script_and_nothing_else)
{
    program_run(0, "cp w.db before.db; echo notes >notes.txt; mkdir folder; ln -s w.db link");
    static const char *const others[] = {"w.db", "notes.txt", "folder", "link"};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        expect_has(program_run(2, ROLLBACK " --save %s --execute --yes", others[i])->err,
                   "Choose another name");
    expect_has(program_run(1, ROLLBACK " --save no/such --execute --yes")->err, "Cannot save");
    program_run(0, "cmp w.db before.db && grep -x notes notes.txt");

    program_run(0, ROLLBACK " --save ticket.sql");
    g_autofree char *first = hash_of_ticket();
    g_autofree char *said = g_strdup(program_run(0, ROLLBACK " --save ticket.sql")->out);
    g_autofree char *second = hash_of_ticket();
    ck_assert_str_ne(first, second);
    expect_has(said, second);
    expect_has(program_run(0, ROLLBACK " --save 'my ticket.sql'")->err, "apply 'my ticket.sql' ");
}
END_TEST

START_TEST(a_blocked_plan_is_saved_as_blocked)
{
    const Outcome *outcome = program_run(
        4, "loadrewind rollback dim.Customer --last 3 --read-only --review --save ticket.sql");
    expect_has(outcome->out, "BLOCKED (empties-table)");
    expect_lacks(outcome->out, "for another login");
    program_run(4, APPLY);
    expect_has(program_run(4, APPLY " --execute --yes")->err, "empties-table");
    expect_customers("5");
}
END_TEST

START_TEST(a_stale_file_says_what_it_found)
{
    program_run(0, ROLLBACK " --save ticket.sql");
    expect_sql("w.db", "UPDATE [dim.Customer] SET since = '2024-03-04 02:00:00' WHERE id = 4", "");
    expect_has(program_run(5, APPLY " --execute --yes")->err,
               "dim.Customer: rows for \"Delete versions\": expected 2, newest stamp 2024-03-03 "
               "02:00:00, newest end none; found 2, newest stamp 2024-03-04 02:00:00");
    expect_json(program_run(0, "loadrewind history --json"), "actions.0.error", "'Stale plan'");
}
END_TEST

START_TEST(a_file_with_nothing_to_do_does_nothing)
{
    program_run(0, "loadrewind rollback fact.Orders --to 2 --save ticket.sql; cp w.db before.db");
    expect_has(program_run(0, APPLY " --execute --yes")->err, "nothing to do");
    program_run(0, "cmp w.db before.db");
}
END_TEST

Suite *signing_suite(void)
{
    Suite *suite = suite_create("signing");
    TCase *group = program_case(suite, "signing");
    tcase_add_checked_fixture(group, program_warehouse, NULL);
    tcase_add_test(group, one_person_plans_and_another_applies);
    tcase_add_test(group, the_json_has_the_script_that_is_saved);
    tcase_add_test(group, apply_wants_the_usual_confirmation);
    runner_add(group, a_refused_file_changes_nothing, G_N_ELEMENTS(refusals), NULL);
    tcase_add_test(group, the_approved_hash_fits_a_copy_from_windows);
    tcase_add_test(group, save_replaces_a_script_and_nothing_else);
    tcase_add_test(group, a_blocked_plan_is_saved_as_blocked);
    tcase_add_test(group, a_stale_file_says_what_it_found);
    tcase_add_test(group, a_file_with_nothing_to_do_does_nothing);
    return suite;
}
