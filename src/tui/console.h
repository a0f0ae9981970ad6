/*
 * What the console knows and shows. It all belongs to the console's thread. Keys, panes and jobs
 * work on it; it knows none of them by name.
 */
#pragma once

#include "actions/runs.h"
#include "tui/browser.h"
#include "tui/draft.h"
#include "tui/pane.h"
#include "tui/widgets/prompt.h"

#define REFRESH_INTERVAL (5 * G_TIME_SPAN_SECOND)

/* A list that a pane shows, read when it is first needed. Start with all zero. */
typedef struct {
    char *subject;    /* what the items are about; NULL until something was read */
    GPtrArray *items; /* NULL after an error */
    GError *error;
    bool stale;
} Answer;

enum { MOST_PANES = 3 };

/* In the order that Tab visits them. */
typedef struct {
    int count;
    PaneId panes[MOST_PANES];
} Arrangement;

typedef enum { PAST_AT = 'a', PAST_LOAD = 'l', PAST_KEY = 'k' } PastKind;

typedef void (*TextFunc)(Console *console, const char *text);

struct Console {
    const Pane *const *panes; /* by PaneId */
    const Profile *profile;
    const GPtrArray *profiles;   /* of the config */
    const Profile *next_profile; /* the one to open once the console has quit, or NULL */
    const Branch *branch;        /* or NULL */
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
    Answer answers[PANE_COUNT];
    List action_list;
    List run_list;
    bool in_runs; /* the runs are listed in place of the tables */

    PaneId focus;
    PaneId tab;        /* of the plan */
    PaneId under_help; /* where closing the help leads */
    PaneId under_history;
    PaneId under_plan;
    bool maximised;
    bool too_small; /* the screen says only that, and takes no keys but those that leave */
    Page pages[PANE_COUNT];
    char *search;            /* or NULL */
    Prompt *prompt;          /* or NULL */
    TextFunc accept, change; /* of the prompt */
    char *past; /* what that pane shows: a PastKind, and on a second line its load or key */
    char *save_path;
    char *message; /* or NULL; it stays until the next key */
    Style message_style;
};

/* Takes the warehouse; console_clear() closes it. */
void console_init(Console *console, const Pane *const *panes, Warehouse *warehouse,
                  const Request *defaults);
void console_clear(Console *console);

void console_say(Console *console, Style style, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Says why a job failed. */
void console_complain(Console *console, const Job *job);

/*
 * Opens a prompt. `accept` is called on Enter, once the prompt is closed. `change`, if not NULL, is
 * called after each edit, and with "" on Esc.
 */
void console_ask(Console *console, const PromptSpec *spec, TextFunc accept, TextFunc change);

void console_focus(Console *console, PaneId id);

/* The panes that go with the focused one, even while that is maximised. */
Arrangement console_neighbours(const Console *console);
Arrangement console_in_view(const Console *console);

/* The tables have the whole width, and the loads wait until one is opened. */
bool console_shows_overview(const Console *console);

/* Takes the draft, and shows it. NULL closes the plan. */
void console_set_draft(Console *console, Draft *draft);
const char *console_why_no_plan(const Console *console);

void console_expire_answers(Console *console);

/* The one selected in the history, or NULL. */
const Action *console_action(const Console *console);

/* The runs once they have been read, and the selected one. Either may be NULL. */
const RunList *console_runs(const Console *console);
const RunReport *console_run(const Console *console);

/* Whether a pane of the runs has the focus, or a plan that was built there. */
bool console_shows_runs(const Console *console);

/* What to say where the config has no rules, and most tables are not listed; else NULL. */
char *console_offer_init(const Console *console);

void answer_clear(Answer *answer);

/* `table` and `id` may be NULL. The caller frees the subject. */
char *answer_subject(const Table *table, const char *id);
bool answer_is_about(const Answer *answer, const Table *table, const char *id);
