#include "tui/widgets/terminal.h"

#include <curses.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "base/i18n.h"
#include "tui/widgets/draw.h"

/* Long enough for an arrow key's bytes to arrive together, too short to feel after Esc. */
enum { ESCAPE_DELAY_MS = 15 };

static void on_stop(int number);
static void on_resize(int number);
static void on_crash(int number);

static const struct {
    int number;
    void (*handler)(int number);
} traps[] = {
    {SIGINT, on_stop},   {SIGTERM, on_stop},  {SIGHUP, on_stop},   {SIGWINCH, on_resize},
    {SIGQUIT, on_crash}, {SIGSEGV, on_crash}, {SIGABRT, on_crash}, {SIGBUS, on_crash},
    {SIGFPE, on_crash},  {SIGILL, on_crash},  {SIGTRAP, on_crash},
};

static struct {
    SCREEN *screen;
    int wake[2];
    struct sigaction before[G_N_ELEMENTS(traps)];
    struct termios modes;
    char farewell[256]; /* what endwin() would send, for where it is not safe to call */
    atomic_bool stop;
    atomic_bool resized;
    bool gone;
} terminal;

static void write_quietly(int descriptor, const char *text)
{
    const int saved = errno;
    const ssize_t written = write(descriptor, text, strlen(text));
    (void)written; /* a full pipe wakes its reader anyway, and a dead terminal needs no repair */
    errno = saved;
}

void terminal_wake(void)
{
    write_quietly(terminal.wake[1], "!");
}

static void on_stop(int number G_GNUC_UNUSED)
{
    terminal.stop = true;
    terminal_wake();
}

static void on_resize(int number G_GNUC_UNUSED)
{
    terminal.resized = true;
    terminal_wake();
}

static void restore_at_once(void)
{
    if (terminal.screen == NULL)
        return;
    write_quietly(STDOUT_FILENO, terminal.farewell);
    tcsetattr(STDIN_FILENO, TCSANOW, &terminal.modes);
}

static void release_signals(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(traps); i++)
        sigaction(traps[i].number, &terminal.before[i], NULL);
}

static void on_crash(int number)
{
    restore_at_once();
    release_signals();
    (void)raise(number);
}

static void trap_signals(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(traps); i++) {
        struct sigaction action = {.sa_handler = traps[i].handler, .sa_flags = SA_RESTART};
        sigemptyset(&action.sa_mask);
        sigaction(traps[i].number, &action, &terminal.before[i]);
    }
}

static void prepare_farewell(void)
{
    static const char *const capabilities[] = {"sgr0", "cnorm", "rmkx", "rmcup"};
    terminal.farewell[0] = '\0';
    for (size_t i = 0; i < G_N_ELEMENTS(capabilities); i++) {
        const char *sequence = tigetstr(capabilities[i]);
        if (sequence != NULL)
            g_strlcat(terminal.farewell, sequence, sizeof terminal.farewell);
    }
}

static bool start_curses(GError **error)
{
    terminal.screen = newterm(NULL, stdout, stdin);
    if (terminal.screen == NULL || tigetstr("cup") == NULL) {
        const char *name = g_getenv("TERM");
        return error_set(error, ERROR_USAGE,
                         _("The console cannot draw on a terminal of type \"%s\". Set TERM, for "
                           "example to xterm-256color."),
                         name != NULL ? name : "");
    }
    prepare_farewell();
    raw();
    noecho();
    keypad(stdscr, TRUE);
    nodelay(stdscr, TRUE);
    typeahead(-1);
    if (g_getenv("ESCDELAY") == NULL)
        set_escdelay(ESCAPE_DELAY_MS);
    draw_choose_styles();
    return true;
}

bool terminal_open(GError **error)
{
    if (!isatty(STDOUT_FILENO) || tcgetattr(STDIN_FILENO, &terminal.modes) != 0)
        return error_set(error, ERROR_USAGE,
                         _("The console needs a terminal. For scripts, see loadrewind --help."));
    if (!g_unix_open_pipe(terminal.wake, FD_CLOEXEC, error))
        return false;
    g_unix_set_fd_nonblocking(terminal.wake[0], TRUE, NULL);
    g_unix_set_fd_nonblocking(terminal.wake[1], TRUE, NULL);
    (void)atexit(restore_at_once);

    /* Curses installs its own handlers only where it finds none. */
    trap_signals();
    if (start_curses(error))
        return true;
    terminal_close();
    return false;
}

void terminal_close(void)
{
    if (terminal.screen != NULL) {
        endwin();
        delscreen(g_steal_pointer(&terminal.screen));
    }
    release_signals();
    close(terminal.wake[0]);
    close(terminal.wake[1]);
}

static void follow_size(void)
{
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 0 && size.ws_col > 0)
        resize_term(size.ws_row, size.ws_col);
    terminal_repaint();
}

void terminal_wait(int milliseconds)
{
    struct pollfd sources[] = {
        {.fd = terminal.wake[0], .events = POLLIN},
        {.fd = terminal.gone ? -1 : STDIN_FILENO, .events = POLLIN},
    };
    poll(sources, G_N_ELEMENTS(sources), milliseconds);
    if ((sources[1].revents & (POLLHUP | POLLERR | POLLNVAL)) != 0)
        terminal.gone = true;

    char knocks[256];
    while (read(terminal.wake[0], knocks, sizeof knocks) > 0)
        continue;
    if (atomic_exchange(&terminal.resized, false))
        follow_size();
}

static Press function_key(wint_t code)
{
    static const struct {
        wint_t code;
        Press press;
    } names[] = {
        {KEY_UP, PRESS_UP},         {KEY_DOWN, PRESS_DOWN},     {KEY_LEFT, PRESS_LEFT},
        {KEY_RIGHT, PRESS_RIGHT},   {KEY_PPAGE, PRESS_PAGE_UP}, {KEY_NPAGE, PRESS_PAGE_DOWN},
        {KEY_HOME, PRESS_HOME},     {KEY_END, PRESS_END},       {KEY_DC, PRESS_DELETE},
        {KEY_BTAB, PRESS_BACK_TAB}, {KEY_ENTER, PRESS_ENTER},   {KEY_BACKSPACE, PRESS_BACKSPACE},
        {KEY_F(1), PRESS_F1},       {KEY_F(5), PRESS_F5},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (names[i].code == code)
            return names[i].press;
    }
    return PRESS_OTHER;
}

Press terminal_key(void)
{
    wint_t code = 0;
    const int kind = terminal.gone ? ERR : get_wch(&code);
    if (kind == ERR)
        return PRESS_NONE;
    if (kind == KEY_CODE_YES)
        return function_key(code);
    if (code == '\r')
        return PRESS_ENTER;
    if (code == '\b')
        return PRESS_BACKSPACE;
    return code == 0 ? PRESS_OTHER : (Press)code;
}

void terminal_drop_keys(void)
{
    flushinp();
}

bool terminal_wants_stop(void)
{
    return terminal.stop || terminal.gone;
}

bool terminal_is_gone(void)
{
    return terminal.gone;
}

void terminal_suspend(void)
{
    /* The handler of curses hands the terminal back, and takes it again after `fg`. */
    kill(0, SIGTSTP);
    terminal.resized = true;
}

void terminal_repaint(void)
{
    clearok(curscr, TRUE);
}
