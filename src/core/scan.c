#include "core/scan.h"

#include "base/i18n.h"
#include "base/text.h"
#include "core/check.h"
#include "sql/quote.h"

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

/* For an engine that has an aggregate of ours, which is quicker than its GROUP BY. */
static Rows *tally_groups(Warehouse *warehouse, const Table *table, const GPtrArray *shown,
                          const Column *ranged, const char *where, GError **error)
{
    g_autoptr(GPtrArray) parts = text_list_new();
    for (guint i = 0; i < shown->len + 3; i++) {
        g_autofree char *index = g_strdup_printf("%u", i);
        g_ptr_array_add(parts, sql_fill(warehouse->dialect, "tally_part", "index", index, NULL));
    }
    g_autofree char *columns = sql_list(parts);
    g_autofree char *groups = sql_list(shown);
    g_autofree char *range =
        ranged != NULL ? sql_shown(warehouse->dialect, "t", ranged) : g_strdup("NULL");
    return warehouse_ask(warehouse, error, "tally", "columns", columns, "ranged", range, "groups",
                         groups, "source", table->sql, "where", where, NULL);
}

Rows *scan_groups(Warehouse *warehouse, const Table *table, const Column *const *groups,
                  size_t group_count, const Column *ranged, const char *where, GError **error)
{
    g_autoptr(GPtrArray) shown = text_list_new();
    g_autoptr(GPtrArray) grouped = g_ptr_array_new();
    for (size_t i = 0; i < group_count; i++) {
        g_ptr_array_add(shown, groups[i] != NULL ? sql_shown(warehouse->dialect, "t", groups[i])
                                                 : g_strdup("NULL"));
        if (groups[i] != NULL)
            g_ptr_array_add(grouped, (gpointer)groups[i]);
    }
    if (sql_has(warehouse->dialect, "tally"))
        return tally_groups(warehouse, table, shown, ranged, where, error);
    if (ranged != NULL) {
        g_ptr_array_add(shown, sql_shown_of(warehouse->dialect, "MIN", "t", ranged));
        g_ptr_array_add(shown, sql_shown_of(warehouse->dialect, "MAX", "t", ranged));
    }
    g_autofree char *columns = sql_list(shown);
    g_autofree char *group_list = sql_columns("t", grouped);
    return warehouse_ask(warehouse, error, "groups", "columns", columns, "source", table->sql,
                         "where", where, "groups", group_list, NULL);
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

void scan_check_spelling(History *history, const Scan *scan, const Column *column, bool ends)
{
    if (history->catalog->dialect->has_time_types && column->type != TYPE_TEXT)
        return;
    const Tally *previous = NULL;
    for (guint i = 0; i < scan->tallies->len; i++) {
        const Tally *tally = &g_array_index(scan->tallies, Tally, i);
        if (tally->text == NULL || tally->is_end != ends)
            continue;
        if (previous != NULL && !spelled_alike(previous->text, tally->text)) {
            history->unsorted = true;
            checks_add(history->checks, CHECK_BLOCKER, "ambiguous-boundary",
                       N_("%s holds times in mixed formats in %s, such as %s and %s. Rewrite "
                          "them in one format, or accept this to name each stamp in the script."),
                       history->table->label, column->name, previous->text, tally->text);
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

Scan *scan_table(Warehouse *warehouse, History *history, GError **error)
{
    g_autoptr(Scan) scan = g_new0(Scan, 1);
    scan->tallies = g_array_new(FALSE, FALSE, sizeof(Tally));
    g_array_set_clear_func(scan->tallies, tally_clear);
    const Shape shape = history->table->layout->shape;
    if (shape == SHAPE_VERSIONED && !scan_versioned(warehouse, history, scan, error))
        return NULL;
    if (shape == SHAPE_BATCH && !scan_batch(warehouse, history, scan, error))
        return NULL;
    return g_steal_pointer(&scan);
}
