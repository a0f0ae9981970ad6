/* The plan's blockers and warnings. */
#include "base/i18n.h"
#include "tui/panes/panes.h"
#include "tui/words.h"

static char *title(const Console *console)
{
    const guint count = console->draft->plan->checks->len;
    return count > 0 ? g_strdup_printf("%s(%u)", _("Checks"), count) : g_strdup(_("Checks"));
}

static void write_way_out(Page *page, const Check *blocker)
{
    page_line(page, STYLE_PLAIN, "  ");
    page_flow(page, STYLE_ACCENT,
              blocker->level == CHECK_FINAL
                  ? _("This blocker cannot be accepted.")
                  : _("Press A to accept this blocker. That is recorded with the action."));
}

static void write_checks(Page *page, const GPtrArray *checks, bool blocking)
{
    FOR_EACH (const Check, check, checks) {
        if (check_blocks(check) != blocking)
            continue;
        words_write_check(page, check);
        if (check == checks_first_blocker(checks))
            write_way_out(page, check);
    }
}

static void fill(const Console *console, Page *page)
{
    const GPtrArray *checks = console->draft->plan->checks;
    if (checks->len == 0)
        page_paragraph(page, STYLE_GOOD, _("Every check passed."));
    write_checks(page, checks, true);
    write_checks(page, checks, false);
}

const Pane pane_checks = {.title = title, .fill = fill, .filling = FILL_ONCE};
