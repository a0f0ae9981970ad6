#include "monitor/finding.h"

#include "base/i18n.h"
#include "base/text.h"
#include "monitor/calendar.h"

static void finding_free(gpointer data)
{
    FREE_EACH(g_free, ((Finding *)data)->message, data);
}

GPtrArray *findings_new(void)
{
    return g_ptr_array_new_with_free_func(finding_free);
}

void findings_add(GPtrArray *findings, FindingKind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const Finding finding = {kind, g_strdup_vprintf(format, arguments)};
    va_end(arguments);
    int place = 0;
    FOR_EACH (const Finding, other, findings)
        place += other->kind <= kind;
    g_ptr_array_insert(findings, place, g_memdup2(&finding, sizeof finding));
}

FindingKind findings_worst(const GPtrArray *findings)
{
    return findings->len > 0 ? ((const Finding *)findings->pdata[0])->kind : FINDING_NONE;
}

bool findings_have(const GPtrArray *findings, FindingKind kind)
{
    FOR_EACH (const Finding, finding, findings) {
        if (finding->kind == kind)
            return true;
    }
    return false;
}

const char *finding_name(FindingKind kind)
{
    static const char *const names[] = {
        [FINDING_UNREACHABLE] = N_("unreachable"),
        [FINDING_FAILED] = N_("failed"),
        [FINDING_DAMAGED] = N_("damaged"),
        [FINDING_STUCK] = N_("stuck"),
        [FINDING_UNREADABLE] = N_("unreadable"),
        [FINDING_VOLUME] = N_("volume"),
        [FINDING_EMPTY] = N_("empty"),
        [FINDING_LATE] = N_("late"),
        [FINDING_SLOW] = N_("slow"),
        [FINDING_NONE] = N_("ok"),
    };
    return names[kind];
}

bool finding_is_critical(FindingKind kind)
{
    return kind <= FINDING_STUCK;
}

const char *finding_level(FindingKind kind)
{
    if (kind == FINDING_NONE)
        return "ok";
    return finding_is_critical(kind) ? "critical" : "warning";
}

char *finding_span(gint64 seconds)
{
    static const struct {
        gint64 below;
        int length;
        const char *unit;
    } units[] = {{90, 1, "s"},
                 {(gint64)55 * MINUTE, MINUTE, "min"},
                 {(gint64)47 * HOUR, HOUR, "h"},
                 {G_MAXINT64, DAY, "d"}};
    size_t i = 0;
    while (seconds >= units[i].below)
        i++;
    return g_strdup_printf("%" G_GINT64_FORMAT " %s",
                           (MAX(seconds, 0) + units[i].length / 2) / units[i].length,
                           units[i].unit);
}

char *totals_describe(const Totals *totals, bool brief)
{
    g_autoptr(GPtrArray) parts = text_list_new();
    const int fine = totals->tables[FINDING_NONE];
    int troubled = 0;
    if (fine > 0)
        text_list_add(parts, "%d %s", fine, _(finding_name(FINDING_NONE)));
    for (FindingKind kind = 0; kind < FINDING_NONE; kind++) {
        troubled += totals->tables[kind];
        if (totals->tables[kind] > 0)
            text_list_add(parts, "%d %s", totals->tables[kind], _(finding_name(kind)));
    }
    if (totals->unread > 0)
        text_list_add(parts, _("%d to read"), totals->unread);
    const int count = fine + troubled + totals->unread;
    if (brief && totals->unread > 0)
        return g_strdup_printf(_("%d not ok, %d to read"), troubled, totals->unread);
    if (brief && troubled > 0)
        return g_strdup_printf(_("%d of %d not ok"), troubled, count);
    g_autofree char *list = text_join(parts, ", ");
    g_autofree char *whole =
        g_strdup_printf(ngettext("%d table", "%d tables", (gulong)count), count);
    return g_strjoin(": ", whole, count > 0 ? list : NULL, NULL);
}
