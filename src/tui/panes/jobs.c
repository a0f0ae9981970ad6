/* The history: the job monitor. */
#include "actions/loads.h"
#include "base/i18n.h"
#include "tui/panes/panes.h"
#include "tui/reading.h"
#include "tui/words.h"

static char *title(const Console *console)
{
    const GPtrArray *jobs = console->answers[PANE_JOBS].items;
    return jobs != NULL && jobs->len > 0 ? g_strdup_printf("%s %u", _("Jobs"), jobs->len)
                                         : g_strdup(_("Jobs"));
}

static void fill(const Console *console, Page *page)
{
    if (answer_is_about(&console->answers[PANE_JOBS], NULL, NULL))
        words_write_events(page, &console->answers[PANE_JOBS],
                           _("No load is running or planned, and no maintenance has failed."));
}

static GPtrArray *read_jobs(Warehouse *warehouse, const Table *table G_GNUC_UNUSED,
                            const char *id G_GNUC_UNUSED, GError **error)
{
    return loads_read_jobs(warehouse, error);
}

static Job *wants(Console *console)
{
    return reading_answer(&console->answers[PANE_JOBS], read_jobs, NULL, NULL,
                          _("Reading the jobs"));
}

const Pane pane_jobs = {.title = title, .fill = fill, .wants = wants};
