/* A line that the user types: on the status line, or in a dialog when it has a title. */
#pragma once

#include "tui/widgets/draw.h"
#include "tui/widgets/terminal.h"

typedef struct Console Console;
typedef void (*PromptFunc)(Console *console, const char *text);

typedef struct {
    const char *title; /* this, `explanation` and `initial` may be NULL */
    const char *explanation;
    const char *label;
    const char *initial;
    bool grave;
    PromptFunc accept; /* on Enter, once the prompt is closed */
    PromptFunc change; /* if not NULL: after each edit, and with "" on Esc */
} PromptSpec;

typedef struct Prompt Prompt;

/* Copies the texts. */
void prompt_open(Console *console, const PromptSpec *spec);
void prompt_free(Prompt *prompt);

void prompt_press(Console *console, Press press);
void prompt_draw(const Prompt *prompt, Rect screen);
