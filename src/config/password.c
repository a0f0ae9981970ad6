#include "config/password.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <termios.h>
#include <unistd.h>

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

static bool run_command(GStrv command, char **password, GError **error)
{
    /* It keeps our stdin and stderr, as it may have to ask for a passphrase. */
    const GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_CHILD_INHERITS_STDIN;
    char *output = NULL;
    int status = 0;
    g_autoptr(GError) problem = NULL;
    if (g_spawn_sync(NULL, command, NULL, flags, NULL, NULL, &output, NULL, &status, &problem) &&
        g_spawn_check_wait_status(status, &problem) && strcspn(output, "\r\n") > 0)
        *password = first_line(output);
    password_free(output);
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
