/*
 * The one table of keys, from which the key bar and the help are made, and what the keys that only
 * look around do: move, search, filter, sort and mark. A key that cannot act says why.
 */
#pragma once

#include "tui/console.h"

typedef struct {
    Press presses[2];
    const char *name;
    void (*act)(Console *console, int argument);
    int argument;

    /* Why it cannot be used now, or NULL. NULL for a key that always can. */
    const char *(*why_off)(const Console *console);

    /* Where a key has several bindings, the first that applies wins. NULL: always. */
    bool (*applies)(const Console *console);

    const char *help;  /* untranslated; NULL when another binding's covers it */
    const char *label; /* untranslated, for the key bar */
    unsigned offered;  /* a bit for each PaneId in which the key bar offers it */
    bool pinned;       /* it stays in a key bar that is short of room */
} Binding;

/*
 * An entry without `act` is a heading of the help, and its name is untranslated. The table ends
 * with an entry that has no name.
 */
extern const Binding keys_table[];

/* Acts, or says why not. */
void keys_press(Console *console, Press press);

/* Whether the key bar should show it now. */
bool keys_is_offered(const Console *console, const Binding *binding);
