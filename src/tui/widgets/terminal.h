/* The terminal: keys, signals, and leaving it as it was found. A process has one. */
#pragma once

#include "base/error.h"

/* A Unicode character, or one of these. */
typedef enum {
    PRESS_NONE = 0,
    PRESS_CTRL_A = 1,
    PRESS_CTRL_B = 2,
    PRESS_CTRL_C = 3,
    PRESS_CTRL_E = 5,
    PRESS_CTRL_F = 6,
    PRESS_TAB = 9,
    PRESS_ENTER = 10,
    PRESS_CTRL_L = 12,
    PRESS_CTRL_U = 21,
    PRESS_CTRL_Z = 26,
    PRESS_ESCAPE = 27,
    PRESS_BACKSPACE = 127,
    PRESS_UP = 0x110000,
    PRESS_DOWN,
    PRESS_LEFT,
    PRESS_RIGHT,
    PRESS_PAGE_UP,
    PRESS_PAGE_DOWN,
    PRESS_HOME,
    PRESS_END,
    PRESS_DELETE,
    PRESS_BACK_TAB,
    PRESS_F1,
    PRESS_F5,
    PRESS_OTHER,
} Press;

bool terminal_open(GError **error) MUST_CHECK;
void terminal_close(void);

/* Sleeps until a key, a signal or terminal_wake(), but no longer than this. */
void terminal_wait(int milliseconds);

/* Any thread or signal handler may call this. */
void terminal_wake(void);

/* The next key that was typed, or PRESS_NONE. It never waits. */
Press terminal_key(void);
void terminal_drop_keys(void);

/* After SIGINT, SIGTERM or SIGHUP, and when the terminal is gone. */
bool terminal_wants_stop(void);
bool terminal_is_gone(void);

void terminal_suspend(void);
void terminal_repaint(void);
