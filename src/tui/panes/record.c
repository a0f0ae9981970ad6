/* The history: what the journal holds of the selected action. */
#include "base/i18n.h"
#include "base/text.h"
#include "journal/manifest.h"
#include "tui/panes/panes.h"
#include "tui/reading.h"
#include "tui/words.h"

static char *title(const Console *console)
{
    const Action *action = console_action(console);
    return action != NULL ? g_strdup_printf(_("Log of %s"), action->id) : g_strdup(_("Log"));
}

static void write_field(Page *page, const char *label, Style style, const char *value)
{
    if (value == NULL || *value == '\0')
        return;
    page_line(page, STYLE_STRONG, label);
    page_put(page, STYLE_PLAIN, " ");
    page_flow(page, style, value);
}

static void write_removed(Page *page, const Action *action)
{
    for (guint i = 0;
         action_stands(action) && action->parsed != NULL && i < action->parsed->targets->len; i++) {
        const ManifestTarget *target = &g_array_index(action->parsed->targets, ManifestTarget, i);
        g_autoptr(GPtrArray) loads = manifest_loads(target);
        g_autoptr(GPtrArray) names = g_ptr_array_new();
        FOR_EACH (const Load, load, loads)
            g_ptr_array_add(names, (gpointer)load_name(load));
        g_autofree char *label = g_strdup_printf(_("Removed from %s:"), target->name);
        g_autofree char *list = text_join(names, ", ");
        write_field(page, label, STYLE_PLAIN, list);
    }
}

static void fill(const Console *console, Page *page)
{
    const Action *action = console_action(console);
    if (action == NULL)
        return;
    const Verdict verdict = verdict_of_action(action);
    const char *undo = verdict.word != NULL ? verdict.sentence : "";
    g_autofree char *who =
        action->login != NULL && *action->login != '\0'
            ? g_strdup_printf(_("By %s, with login %s. %s"), action->user, action->login, undo)
            : g_strdup_printf(_("By %s. %s"), action->user, undo);
    page_paragraph(page, STYLE_PLAIN, who);
    write_field(page, _("Error:"), STYLE_BAD, action->error);
    write_field(page, _("Reason:"), STYLE_PLAIN, action->reason);
    write_field(page, _("Accepted:"), STYLE_WARNING, action->accepted);
    write_field(page, _("Undoes:"), STYLE_PLAIN, action->undoes);
    if (g_strcmp0(action->applied_by, action->user) != 0)
        write_field(page, _("Applied by:"), STYLE_PLAIN, action->applied_by);
    if (answer_is_about(&console->answers[PANE_RECORD], NULL, action->id))
        words_write_events(page, &console->answers[PANE_RECORD], _("It logged no steps."));
    write_removed(page, action);
    write_field(page, "SHA-256:", STYLE_PLAIN, action->sha256);
}

static GPtrArray *read_log(Warehouse *warehouse, const Table *table G_GNUC_UNUSED, const char *id,
                           GError **error)
{
    return journal_log(warehouse, id, error);
}

static Job *wants(Console *console)
{
    const Action *action = console_action(console);
    if (action == NULL)
        return NULL;
    return reading_answer(&console->answers[PANE_RECORD], read_log, NULL, action->id,
                          _("Reading the action's log"));
}

const Pane pane_record = {.title = title, .fill = fill, .wants = wants};
