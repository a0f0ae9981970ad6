/* The key table, spelled out. */
#include "base/i18n.h"
#include "tui/keys.h"
#include "tui/panes/panes.h"

enum { TEXT_START = 18 };

static void write_entry(Page *page, const char *name, const char *text)
{
    page_line(page, STYLE_PLAIN, "  ");
    page_put(page, STYLE_FOCUS, name);
    page_pad(page, TEXT_START);
    page_flow(page, STYLE_PLAIN, text);
}

static void write_heading(Page *page, const char *heading)
{
    page_line(page, STYLE_PLAIN, "");
    page_line(page, STYLE_STRONG, heading);
}

static void write_signs(Page *page)
{
    write_heading(page, _("Signs"));
    write_entry(page, "!", _("a load whose counts are far off the table's usual"));
    write_entry(page, "- = +",
                _("the open plan removes this load, keeps it as the last, or brings it back"));
    write_entry(page, "x", _("a load that was removed; b on it brings it back"));
    write_entry(page, "*", _("a marked table; in Rows, a column that changes"));
    write_entry(page, draw_glyph("_ ·", "_ ?"),
                _("among the last loads: one without rows, and one that is missing"));
    write_entry(page, "~", _("an estimate, until the table has been counted"));
}

static void fill(const Console *console G_GNUC_UNUSED, Page *page)
{
    page_paragraph(page, STYLE_PLAIN,
                   _("Open a table, select the last good load and press b. Read the plan, then "
                     "press a. Nothing changes until you have typed the confirmation."));
    for (const Binding *binding = keys_table; binding->name != NULL; binding++) {
        if (binding->act == NULL)
            write_heading(page, _(binding->name));
        else if (binding->help != NULL)
            write_entry(page, binding->name, _(binding->help));
    }
    write_signs(page);
}

const Pane pane_help = {.name = N_("Help"), .fill = fill, .filling = FILL_ONCE};
