#include "config/password.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <termios.h>
#include <unistd.h>

#include "base/child.h"
#include "base/i18n.h"

enum { PASSWORD_MAX_BYTES = 1024 };

void password_free(char *password)
{
    if (password != NULL)
        explicit_bzero(password, strlen(password));
    g_free(password);
}

/* The password is the first line: pass(1) keeps notes on the others. */
static char *first_line(const char *text)
{
    return g_strndup(text, strcspn(text, "\r\n"));
}

static void take_first_line(const char *text, void *data)
{
    char **password = data;
    if (*password == NULL)
        *password = first_line(text);
}

static bool run_command(GStrv command, char **password, GError **error)
{
    const ChildOptions options = {CHILD_IS_READ, .line = take_first_line, .data = password};
    int status = 0;
    g_autoptr(GError) problem = NULL;
    if (!child_run(command, &options, &status, &problem) ||
        !g_spawn_check_wait_status(status, &problem) || g_strcmp0(*password, "") == 0)
        g_clear_pointer(password, password_free);
    if (*password != NULL)
        return true;
    return error_set(error, ERROR_CONNECTION,
                     _("The password_command %s gave no password: %s. Try it in a shell."),
                     command[0], problem != NULL ? problem->message : _("its first line is empty"));
}

bool password_find(const Profile *profile, char **password, GError **error)
{
    const char *variable = g_getenv("LOADREWIND_PASSWORD");
    *password = variable != NULL && *variable != '\0' ? g_strdup(variable) : NULL;
    if (*password != NULL || profile->password_command == NULL)
        return true;
    return run_command(profile->password_command, password, error);
}

/*
 * Ctrl-C is read as the end of the line, and becomes a signal only once echo is back on: a
 * program that died here would leave the terminal mute.
 */
static char *read_unseen(int terminal, const struct termios *usual, const char *prompt)
{
    struct termios unseen = *usual;
    unseen.c_lflag = (unseen.c_lflag & ~(tcflag_t)(ECHO | ISIG)) | ICANON;
    unseen.c_cc[VEOL] = usual->c_cc[VINTR];
    if (tcsetattr(terminal, TCSAFLUSH, &unseen) != 0)
        return NULL;
    char line[PASSWORD_MAX_BYTES + 1] = "";
    dprintf(terminal, "%s", prompt);
    const ssize_t length = read(terminal, line, PASSWORD_MAX_BYTES);
    tcsetattr(terminal, TCSAFLUSH, usual);
    dprintf(terminal, "\n");

    const bool interrupted = length > 0 && (cc_t)line[length - 1] == usual->c_cc[VINTR];
    char *password = length > 0 && !interrupted ? first_line(line) : NULL;
    explicit_bzero(line, sizeof line);
    if (interrupted)
        (void)raise(SIGINT);
    return password;
}

char *password_prompt(const Profile *profile)
{
    const int terminal = open("/dev/tty", O_RDWR | O_CLOEXEC);
    if (terminal < 0)
        return NULL;
    g_autofree char *prompt = g_strdup_printf(_("Password for %s: "), profile->address->label);
    struct termios usual;
    char *password =
        tcgetattr(terminal, &usual) == 0 ? read_unseen(terminal, &usual, prompt) : NULL;
    close(terminal);
    return password;
}
