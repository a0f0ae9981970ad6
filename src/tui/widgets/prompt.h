/* A line that the user types: on the status line, or in a dialog when it has a title. */
#pragma once

#include "tui/widgets/draw.h"
#include "tui/widgets/terminal.h"

typedef struct {
    const char *title; /* this, `explanation` and `initial` may be NULL */
    const char *explanation;
    const char *label;
    const char *initial;
    bool grave;
} PromptSpec;

typedef struct Prompt Prompt;

/* Copies the texts. */
Prompt *prompt_new(const PromptSpec *spec);
void prompt_free(Prompt *prompt);

void prompt_edit(Prompt *prompt, Press press);
const char *prompt_text(const Prompt *prompt);
void prompt_draw(const Prompt *prompt, Rect screen);
