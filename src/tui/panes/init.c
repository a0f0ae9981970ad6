/* The config that `init` would print. */
#include "actions/init.h"
#include "base/i18n.h"
#include "base/text.h"
#include "tui/panes/panes.h"
#include "tui/reading.h"

static void fill(const Console *console, Page *page)
{
    const Answer *answer = &console->answers[PANE_INIT];
    if (answer->items == NULL) {
        page_paragraph(page, answer->error != NULL ? STYLE_BAD : STYLE_DIM,
                       answer->error != NULL ? answer->error->message : _("Reading..."));
        return;
    }
    const Init *init = answer->items->pdata[0];
    page_paragraph(page, STYLE_ACCENT, init->count);
    g_auto(GStrv) lines = g_strsplit(init->config, "\n", -1);
    for (GStrv line = lines; *line != NULL; line++)
        page_line(page, (*line)[strspn(*line, " ")] == '#' ? STYLE_DIM : STYLE_PLAIN, *line);
}

static GPtrArray *read_init(Warehouse *warehouse, const Table *table G_GNUC_UNUSED,
                            const char *id G_GNUC_UNUSED, GError **error)
{
    Init *init = init_read(warehouse, NULL, error);
    if (init == NULL)
        return NULL;
    GPtrArray *one = g_ptr_array_new_with_free_func((GDestroyNotify)init_free);
    g_ptr_array_add(one, init);
    return one;
}

/* It reads every table, so no refresh has it done again. */
static Job *wants(Console *console)
{
    Answer *answer = &console->answers[PANE_INIT];
    answer->stale = false;
    return reading_answer(answer, read_init, NULL, NULL, _("Testing rules on every table"));
}

const Pane pane_init = {.name = N_("A config for this warehouse"), .fill = fill, .wants = wants};
