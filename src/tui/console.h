/* What the console knows and shows. It all belongs to the console's thread. */
#pragma once

#include "core/journal.h"
#include "tui/draft.h"
#include "tui/pane.h"
#include "tui/reading.h"
#include "tui/widgets/prompt.h"

#define REFRESH_INTERVAL (5 * G_TIME_SPAN_SECOND)

struct Console {
    const Profile *profile;
    const Branch *branch; /* or NULL */
    char *login;
    bool read_only;
    Request *defaults;

    Worker *worker;
    Job *running;          /* or NULL */
    GQueue asked;          /* of Job: what waits for the worker */
    gint64 refresh_at;     /* on the monotonic clock */
    bool catalog_outdated; /* by an apply: nothing is read before the catalog has been */
    bool lost;
    bool quitting;
    bool interrupted;
    GError *outcome; /* of an apply that failed while the console was being stopped */

    Browser browser;
    Draft *draft; /* or NULL */
    Answer steps, actions, record, jobs;
    List action_list;

    PaneId focus;
    PaneId tab;        /* of the plan */
    PaneId under_help; /* where closing the help leads */
    PaneId under_history;
    PaneId under_plan;
    bool maximised;
    Page pages[PANE_COUNT];
    char *search;   /* or NULL */
    Prompt *prompt; /* or NULL */
    char *save_path;
    char *message; /* or NULL; it stays until the next key */
    Style message_style;
};

/* Takes the warehouse; console_clear() closes it. */
void console_init(Console *console, Warehouse *warehouse, const Request *defaults);
void console_clear(Console *console);

void console_say(Console *console, Style style, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Says why a job failed. */
void console_complain(Console *console, const Job *job);

void console_focus(Console *console, PaneId id);

/* Takes the draft, and shows it. NULL closes the plan. */
void console_set_draft(Console *console, Draft *draft);

void console_expire_answers(Console *console);

/* The one selected in the history, or NULL. */
const Action *console_action(const Console *console);
