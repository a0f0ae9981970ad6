#include "shapes/scan.h"

#include "base/checks.h"
#include "base/i18n.h"
#include "base/text.h"

static void tally_clear(gpointer data)
{
    Tally *tally = data;
    g_free(tally->text);
    g_free(tally->run);
    g_free(tally->cycle);
}

void scan_free(Scan *scan)
{
    g_array_unref(scan->tallies);
    g_free(scan);
}

Tally *scan_add(Scan *scan, const char *text, Moment at)
{
    const Tally tally = {.text = g_strdup(text), .at = at};
    g_array_append_val(scan->tallies, tally);
    return &g_array_index(scan->tallies, Tally, scan->tallies->len - 1);
}

static bool spelled_alike(const char *earlier, const char *later)
{
    Stamp one;
    Stamp other;
    if (!stamp_parse(earlier, &one) || !stamp_parse(later, &other))
        return true;
    const int order = moment_compare(one.at, other.at);
    const int text_order = strcmp(earlier, later);
    return one.separator == other.separator && one.compact == other.compact &&
           g_str_equal(one.zone, other.zone) && (order == 0 ? text_order == 0 : text_order < 0);
}

void scan_check_spelling(Timeline *timeline, const Scan *scan, const Column *column, bool ends)
{
    if (timeline->catalog->dialect->has_time_types && column->type != TYPE_TEXT)
        return;
    const Tally *previous = NULL;
    for (guint i = 0; i < scan->tallies->len; i++) {
        const Tally *tally = &g_array_index(scan->tallies, Tally, i);
        if (tally->text == NULL || tally->is_end != ends)
            continue;
        if (previous != NULL && !spelled_alike(previous->text, tally->text)) {
            timeline->unsorted = true;
            checks_add(timeline->checks, CHECK_BLOCKER, "ambiguous-boundary",
                       N_("%s holds times in mixed formats in %s, such as %s and %s. Rewrite "
                          "them in one format, or accept this to name each stamp in the script."),
                       timeline->table->label, column->name, previous->text, tally->text);
            return;
        }
        previous = tally;
    }
}

int scan_compare(gconstpointer left, gconstpointer right)
{
    const Tally *one = left;
    const Tally *other = right;
    const int order = moment_compare(one->at, other->at);
    return order != 0 ? order : g_strcmp0(one->text, other->text);
}

Scan *scan_table(Warehouse *warehouse, Timeline *timeline, GError **error)
{
    g_autoptr(Scan) scan = g_new0(Scan, 1);
    scan->tallies = g_array_new(FALSE, FALSE, sizeof(Tally));
    g_array_set_clear_func(scan->tallies, tally_clear);
    const Shape shape = timeline->table->layout->shape;
    if (shape == SHAPE_VERSIONED && !scan_versioned(warehouse, timeline, scan, error))
        return NULL;
    if (shape == SHAPE_BATCH && !scan_batch(warehouse, timeline, scan, error))
        return NULL;
    return g_steal_pointer(&scan);
}
