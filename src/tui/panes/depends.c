/* What reads the plan's tables, as a tree. */
#include "base/i18n.h"
#include "tui/panes/panes.h"

static char *title(const Console *console)
{
    const GPtrArray *targets = console->draft->plan->targets;
    guint count = 0;
    for (guint i = 0; i < targets->len; i++)
        count += ((const Target *)targets->pdata[i])->dependents->len;
    return count > 0 ? g_strdup_printf("%s(%u)", _("Depends"), count) : g_strdup(_("Depends"));
}

/* Whether the branch at this depth goes on below the given line. */
static bool branch_continues(const GPtrArray *dependents, guint index, int depth)
{
    for (guint i = index + 1; i < dependents->len; i++) {
        const Dependent *later = dependents->pdata[i];
        if (later->depth <= depth)
            return later->depth == depth;
    }
    return false;
}

static void write_dependent(Page *page, const GPtrArray *dependents, guint index)
{
    const Dependent *dependent = dependents->pdata[index];
    page_line(page, STYLE_DIM, "");
    for (int depth = 1; depth < dependent->depth; depth++)
        page_put(page, STYLE_DIM,
                 branch_continues(dependents, index, depth) ? draw_glyph("│  ", "|  ") : "   ");
    page_put(page, STYLE_DIM,
             branch_continues(dependents, index, dependent->depth) ? draw_glyph("├─ ", "+- ")
                                                                   : draw_glyph("└─ ", "`- "));
    page_put(page, STYLE_PLAIN, dependent->name);
    page_printf(page, STYLE_DIM, "  %s", _(dependent->kind));
    if (dependent->rebuild)
        page_printf(page, STYLE_WARNING, "  %s", _("rebuild it afterwards"));
}

static void fill(const Console *console, Page *page)
{
    const GPtrArray *targets = console->draft->plan->targets;
    if (targets->len == 0)
        page_paragraph(page, STYLE_DIM, _("This plan changes no history table."));
    FOR_EACH (const Target, target, targets) {
        page_line(page, STYLE_STRONG, target->table->label);
        if (target->dependents->len == 0)
            page_printf(page, STYLE_DIM, "  %s", _("Nothing is known to depend on it."));
        for (guint j = 0; j < target->dependents->len; j++)
            write_dependent(page, target->dependents, j);
    }
}

const Pane pane_depends = {.title = title, .fill = fill, .filling = FILL_ONCE};
