/* The real program, in a tmux server of the running test's own. Patterns are regular expressions.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    int width;                /* 0 for 80 */
    int height;               /* 0 for 24 */
    const char *variable;     /* "NAME=value", or NULL */
    const char *arguments[4]; /* after those that name the test's config */
} TmuxOptions;

/* Starts the console in the test's folder, on the file "config" there. */
void tmux_start(TmuxOptions options);

/* Keys by their tmux names, with blanks between them, in one burst. */
void tmux_keys(const char *keys);

/* Text, and Enter. */
void tmux_enter(const char *text);

/* These wait. ^ and $ match at each line. */
void tmux_expect(const char *pattern);
void tmux_expect_gone(const char *pattern);
void tmux_keys_expect(const char *keys, const char *pattern);

/* Whether the screen, with its escape sequences for colours and attributes, matches now. */
bool tmux_styled_matches(const char *pattern);

void tmux_resize(int width, int height);
void tmux_signal(int number);
void tmux_close_terminal(void);

/* Waits for the program to end, and returns its exit status as a shell gives it. */
int tmux_exit_status(void);

/* Once it has ended: the modes, the cursor, the keypad and the screen are as they were. */
void tmux_expect_restored(void);

/* Waits for a file in the test's folder to end in a newline. The caller frees its text. */
char *tmux_await_file(const char *name);

/* A teardown: stops a program that still runs, and fails on a sanitizer's report. */
void tmux_finish(void);
