/* The plan's blockers, one of which is selected, its warnings, and what it assumes. */
#include "actions/widen.h"
#include "base/i18n.h"
#include "tui/panes/panes.h"
#include "tui/words.h"

static char *title(const Console *console)
{
    const guint count = console->draft->plan->checks->len;
    return count > 0 ? g_strdup_printf("%s(%u)", _("Checks"), count) : g_strdup(_("Checks"));
}

static void write_blockers(const Draft *draft, Page *page)
{
    FOR_EACH (const Check, check, draft->plan->checks) {
        if (!check_blocks(check))
            continue;
        const int line = page_length(page);
        words_write_check(page, check);
        if (check != draft_finding(draft))
            continue;
        page_line(page, STYLE_ACCENT, "> ");
        page_flow(page, STYLE_ACCENT,
                  check->level == CHECK_FINAL
                      ? _("This blocker cannot be accepted.")
                      : _("Press A to accept this blocker. That is recorded with the action."));
        if (check->wants != NULL && widen_is_possible(draft->plan)) {
            page_line(page, STYLE_ACCENT, "> ");
            page_flow(page, STYLE_ACCENT, _("Press + to add the tables that the blockers name."));
        }
        page->match = line;
    }
}

static void fill(const Console *console, Page *page)
{
    const Plan *plan = console->draft->plan;
    if (plan->checks->len == 0)
        page_paragraph(page, STYLE_GOOD, _("Every check passed."));
    write_blockers(console->draft, page);
    FOR_EACH (const Check, check, plan->checks) {
        if (!check_blocks(check))
            words_write_check(page, check);
    }
    FOR_EACH (const Target, target, plan->targets) {
        if (target->assumes->len > 0)
            words_write_evidence(page, target->table, target->assumes);
    }
}

/* Up and down go from blocker to blocker, and past the last one they scroll. */
static void move(Console *console, Move how)
{
    Draft *draft = console->draft;
    Page *page = &console->pages[PANE_CHECKS];
    const guint selected = draft->finding;
    if (how == MOVE_DOWN || (how == MOVE_UP && selected > 0 && page->top <= page->match))
        draft->finding = how == MOVE_DOWN ? selected + 1 : selected - 1;
    if (draft->finding == selected || draft_finding(draft) == NULL) {
        draft->finding = selected;
        page_move(page, how);
        return;
    }
    page_clear(page);
    fill(console, page);
    page->top = page->match;
}

const Pane pane_checks = {.title = title, .move = move, .fill = fill, .filling = FILL_ONCE};
