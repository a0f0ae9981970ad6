#include <pty.h>
#include <sys/wait.h>
#include <unistd.h>

#include "config/password.h"
#include "support/expect.h"
#include "unit/suites.h"

static char *find(const char *variable, const char *command, GError **error)
{
    g_setenv("LOADREWIND_PASSWORD", variable, TRUE);
    g_auto(GStrv) words = command == NULL ? NULL : g_strsplit(command, "|", -1);
    const Profile profile = {.password_command = words};
    char *password = NULL;
    const bool found = password_find(&profile, &password, error);
    ck_assert(found == (error == NULL));
    return password;
}

START_TEST(the_variable_comes_before_the_command)
{
    g_autofree char *password = find("from variable", "false", NULL);
    ck_assert_str_eq(password, "from variable");
    ck_assert_ptr_null(find("", NULL, NULL));
}
END_TEST

START_TEST(the_commands_first_line_is_taken_without_a_shell)
{
    g_autofree char *password = find("", "printf|%s\\r\\nnotes\\n| $HOME; ", NULL);
    ck_assert_str_eq(password, " $HOME; ");
}
END_TEST

static const char *const failing[] = {"sh|-c|echo secret; exit 1", "true", "/no/such/program"};

START_TEST(a_failed_command_is_reported_without_its_output)
{
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(find("", failing[_i], &error));
    expect_error(error, ERROR_CONNECTION, "gave no password");
    ck_assert_ptr_null(strstr(error->message, "secret"));
}
END_TEST

static char *prompt(void)
{
    char label[] = "sql01";
    Address address = {.label = label};
    return password_prompt(&(Profile){.address = &address});
}

static void read_until(int terminal, GString *screen, const char *end)
{
    char byte = 0;
    while (!g_str_has_suffix(screen->str, end) && read(terminal, &byte, 1) == 1)
        g_string_append_c(screen, byte);
}

/* Types keys at a prompt, checks the terminal, and returns the wait status of whoever asked. */
static int answer_prompt(const char *keys)
{
    int terminal = -1;
    const pid_t child = forkpty(&terminal, NULL, NULL, NULL);
    if (child == 0) {
        signal(SIGINT, SIG_DFL);
        _exit(g_strcmp0(prompt(), "sécret") == 0 ? 0 : 1);
    }
    g_autoptr(GString) screen = g_string_new(NULL);
    read_until(terminal, screen, ": ");
    ck_assert_int_gt(write(terminal, keys, strlen(keys)), 0);
    read_until(terminal, screen, "\n");
    ck_assert_str_eq(screen->str, "Password for sql01: \r\n");
    int status = 0;
    waitpid(child, &status, 0);
    struct termios after;
    ck_assert(tcgetattr(terminal, &after) == 0 && (after.c_lflag & ECHO) != 0);
    return status;
}

START_TEST(the_prompt_does_not_echo)
{
    ck_assert_int_eq(answer_prompt("sécret\n"), 0);
}
END_TEST

START_TEST(an_interrupted_prompt_restores_the_terminal)
{
    const int status = answer_prompt("séc\003");
    ck_assert(WIFSIGNALED(status) && WTERMSIG(status) == SIGINT);
}
END_TEST

START_TEST(there_is_no_prompt_without_a_terminal)
{
    const pid_t child = fork();
    if (child == 0)
        _exit(setsid() > 0 && prompt() == NULL ? 0 : 1);
    int status = -1;
    waitpid(child, &status, 0);
    ck_assert_int_eq(status, 0);
}
END_TEST

Suite *password_suite(void)
{
    Suite *suite = suite_create("password");
    TCase *group = runner_case(suite, "password");
    tcase_add_test(group, the_variable_comes_before_the_command);
    tcase_add_test(group, the_commands_first_line_is_taken_without_a_shell);
    tcase_add_loop_test(group, a_failed_command_is_reported_without_its_output, 0,
                        G_N_ELEMENTS(failing));
    tcase_add_test(group, the_prompt_does_not_echo);
    tcase_add_test(group, an_interrupted_prompt_restores_the_terminal);
    tcase_add_test(group, there_is_no_prompt_without_a_terminal);
    return suite;
}
