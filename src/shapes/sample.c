#include "shapes/sample.h"

#include "base/text.h"
#include "catalog/facts.h"
#include "shapes/recent.h"
#include "shapes/shape.h"
#include "sql/quote.h"

#define KEY_NAME "(id|key|code|no|nr|num|number|bk|nk|hk|sku)$|^(id|hk|code)"

enum { MOST_COLUMNS = 900, MOST_KEYS = 3 };

void sample_free(Sample *sample)
{
    for (Part part = 0; part < PART_COUNT; part++)
        rows_free(sample->parts[part]);
    FREE_EACH(g_ptr_array_unref, sample->columns, sample->keys);
    FREE_EACH(g_free, sample->stays, sample->reopens, sample);
}

const char *sample_value(const Sample *sample, Part part, guint row, guint nth)
{
    return rows_text(sample->parts[part], row, CELL_FIRST + nth);
}

bool sample_any(const Sample *sample, bool *any, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *where = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return warehouse_any(sample->warehouse, sample->timeline->table->sql, where, any, error);
}

void sample_suggest_loaded_at(const Sample *sample, Check *check, const Column *column)
{
    if (sample->keys->len == 0)
        return;
    check_suggest(check, "loaded_at", column->name);
    FOR_EACH (const Column, part, (const GPtrArray *)sample->keys->pdata[0])
        check_suggest(check, "key", part->name);
}

bool sample_has_later_id(const Sample *sample, bool *later, GError **error)
{
    *later = false;
    if (sample->id == NULL || sample->parts[PART_REMOVED]->count == 0)
        return true;
    gint64 staying = sample->timeline->rows;
    FOR_EACH (const Load, load, sample->cut->removed)
        staying -= load->inserted;
    /* Where most rows go, it is quicker to find all that stay among the lower ids. */
    const bool below = staying >= 0 && staying * 2 < sample->timeline->rows;
    g_autofree char *id = sql_column("t", sample->id);
    g_autofree char *side =
        g_strdup_printf("%s %s %" G_GINT64_FORMAT, id, below ? "<=" : ">", sample->first_id);
    g_autofree char *few = sql_fill(sample->warehouse->dialect, "seldom", "value", side, NULL);
    g_autofree char *where = g_strconcat(few, " AND ", sample->stays, NULL);
    /* An engine that hopes to stop at the first row scans alone, and without the index. */
    gint64 rows = 0;
    const bool counted =
        warehouse_count(sample->warehouse, sample->timeline->table->sql, where, &rows, error);
    *later = below ? rows < staying : rows > 0;
    return counted;
}

static bool is_described(const Timeline *timeline, const Column *column)
{
    const Layout *layout = timeline->table->layout;
    return column == layout->valid_from || column == layout->valid_to || column == timeline->flag ||
           column == layout->loaded_at || column == layout->load || column == layout->run ||
           column == layout->cycle;
}

char *sample_cell(const Sample *sample, const Column *column)
{
    const Dialect *dialect = sample->warehouse->dialect;
    g_autofree char *shown = sql_shown(dialect, "t", column);
    return column->type == TYPE_TEXT || column->type == TYPE_BINARY
               ? sql_fill(dialect, "cut_short", "value", shown, "length", "80", NULL)
               : g_steal_pointer(&shown);
}

static char *list_cells(Sample *sample, const char *current)
{
    const Dialect *dialect = sample->warehouse->dialect;
    const Layout *layout = sample->timeline->table->layout;
    const Column *stamp = layout_stamp_column(layout);
    g_autoptr(GPtrArray) cells = text_list_new();
    g_ptr_array_add(cells, sql_shown(dialect, "t", stamp));
    g_ptr_array_add(cells,
                    sql_shown(dialect, "t", layout->loaded_at != NULL ? layout->loaded_at : stamp));
    text_list_add(cells, "CASE WHEN %s THEN 1 ELSE 0 END", current);
    FOR_EACH (const Column, column, sample->timeline->table->columns) {
        if (is_described(sample->timeline, column) || column->generated ||
            !sql_name_is_safe(column->name) || !dialect->can_sort(column) ||
            g_ptr_array_find(layout->ignored, column, NULL) || cells->len >= MOST_COLUMNS)
            continue;
        g_ptr_array_add(cells, sample_cell(sample, column));
        g_ptr_array_add(sample->columns, (gpointer)column);
    }
    return sql_list(cells);
}

/* Without an order, an engine may go through every old row on its way to the newest. */
static Rows *read_part(const Sample *sample, Part part, const char *cells, const char *where,
                       GError **error)
{
    const Timeline *timeline = sample->timeline;
    const char *order = timeline->recent != NULL ? timeline->recent->order : NULL;
    g_autofree char *limit = g_strdup_printf("%d", SAMPLE_ROWS);
    const bool is_newest = part == PART_CURRENT && timeline->closes;
    g_autofree char *narrowed = part == PART_REMOVED || part == PART_REOPENED
                                    ? recent_narrow(timeline, where, part == PART_REOPENED)
                                    : g_strdup(where);
    if (order == NULL || (part != PART_REMOVED && !is_newest))
        return warehouse_ask(sample->warehouse, error, "first_rows", "columns", cells, "source",
                             timeline->table->sql, "where", narrowed, "limit", limit, NULL);
    g_autofree char *direction = g_strconcat(order, is_newest ? " DESC" : "", NULL);
    return warehouse_ask(sample->warehouse, error, "page", "columns", cells, "source",
                         timeline->table->sql, "where", narrowed, "order", direction, "limit",
                         limit, "offset", "0", NULL);
}

/* Looking for rows that are not there would take a whole scan. */
static bool any_stays_current(const Sample *sample)
{
    const Timeline *timeline = sample->timeline;
    const Load *kept = sample->cut->kept;
    if (kept == NULL || timeline->markers->len != 1 || timeline->recent != NULL ||
        timeline->by_value || timeline->table->layout->open != NULL)
        return true;
    return moment_compare(((const Marker *)timeline->markers->pdata[0])->since, kept->at) <= 0;
}

static bool read_parts(Sample *sample, GError **error)
{
    const Timeline *timeline = sample->timeline;
    const Shape *shape = timeline->shape;
    g_autofree char *removes = cut_removes(sample->cut, "t");
    g_autofree char *current = shape->current(timeline);
    g_autofree char *closed = sql_unless(current);
    sample->stays = cut_keeps(sample->cut, "t");
    sample->reopens = shape->revived != NULL ? shape->revived(sample->cut) : g_strdup("1 = 0");
    g_autofree char *not_reopened = sql_unless(sample->reopens);
    /* An unknown member follows no convention. */
    g_autofree char *undated = cut_is_undated(timeline);
    g_autofree char *dated = timeline->undated > 0 && !timeline_began_undated(timeline)
                                 ? sql_unless(undated)
                                 : g_strdup("1 = 1");
    g_autofree char *stays_current =
        g_strdup_printf("%s AND %s AND %s", sample->stays, current, dated);
    g_autofree char *stays_closed =
        g_strdup_printf("%s AND %s AND %s", sample->stays, closed, not_reopened);
    gint64 reopened = 0;
    gint64 all_closed = 0;
    FOR_EACH (const Load, load, sample->cut->removed)
        reopened += load->closed;
    FOR_EACH (const Load, load, timeline->loads)
        all_closed += load->stamped ? load->closed : 0;
    const char *const wheres[PART_COUNT] = {removes, reopened > 0 ? sample->reopens : NULL,
                                            any_stays_current(sample) ? stays_current : NULL,
                                            all_closed > reopened ? stays_closed : NULL};
    g_autofree char *cells = list_cells(sample, current);
    for (Part part = 0; part < PART_COUNT; part++) {
        sample->parts[part] = wheres[part] == NULL
                                  ? rows_new(1)
                                  : read_part(sample, part, cells, wheres[part], error);
        if (sample->parts[part] == NULL)
            return false;
    }
    return true;
}

static void find_id(Sample *sample, const Facts *facts)
{
    const Column *id = table_identity(sample->timeline->table);
    guint nth = 0;
    id = id == NULL && facts->key->len == 1 ? facts->key->pdata[0] : id;
    if (id == NULL || id->type != TYPE_INTEGER || !g_ptr_array_find(sample->columns, id, &nth))
        return;
    sample->id = id;
    sample->first_id = G_MAXINT64;
    const Rows *removed = sample->parts[PART_REMOVED];
    for (guint row = 0; row < removed->count; row++)
        sample->first_id = MIN(sample->first_id, rows_number(removed, row, CELL_FIRST + nth));
}

/* No two of the part's current rows share a value of it, and none lacks one. */
static bool tells_apart(const Sample *sample, Part part, guint nth)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    guint nulls = 0;
    for (guint row = 0; row < sample->parts[part]->count; row++) {
        const char *value = sample_value(sample, part, row, nth);
        nulls += value == NULL;
        if (value != NULL && rows_number(sample->parts[part], row, CELL_IS_CURRENT) != 0 &&
            !g_hash_table_add(seen, (gpointer)value))
            return false;
    }
    return nulls <= 1; /* an unknown member may */
}

static bool is_unique_alone(const Facts *facts, const Column *column)
{
    FOR_EACH (const Index, index, facts->indexes) {
        if (index->unique && !index->filtered && index->columns->len == 1 &&
            index->columns->pdata[0] == column)
            return true;
    }
    return false;
}

/* What is unique together with a stamp is a key; else a column that is named and filled like one.
 */
static void find_keys(Sample *sample, const Facts *facts)
{
    const Layout *layout = sample->timeline->table->layout;
    if (layout->key->len > 0) {
        g_ptr_array_add(sample->keys, g_ptr_array_ref(layout->key));
        return;
    }
    FOR_EACH (const Index, index, facts->indexes) {
        g_autoptr(GPtrArray) key = g_ptr_array_new();
        FOR_EACH (Column, column, index->columns) {
            if (column != NULL && !is_described(sample->timeline, column))
                g_ptr_array_add(key, column);
        }
        if (index->unique && key->len > 0 && (key->len < index->columns->len || index->filtered))
            g_ptr_array_add(sample->keys, g_steal_pointer(&key));
    }
    for (guint nth = 0; nth < sample->columns->len && sample->keys->len < MOST_KEYS; nth++) {
        Column *column = sample->columns->pdata[nth];
        if (column == sample->id || is_unique_alone(facts, column) ||
            !text_is_named(column->name, KEY_NAME) || !tells_apart(sample, PART_REMOVED, nth) ||
            (sample->timeline->closes && !tells_apart(sample, PART_CURRENT, nth)))
            continue;
        GPtrArray *key = g_ptr_array_new();
        g_ptr_array_add(key, column);
        g_ptr_array_add(sample->keys, key);
    }
}

Sample *sample_read(Warehouse *warehouse, const Cut *cut, GError **error)
{
    const Table *table = cut->timeline->table;
    g_autoptr(Sample) sample = g_new0(Sample, 1);
    *sample = (Sample){warehouse, cut, cut->timeline, g_ptr_array_new(),
                       .keys = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref)};
    /* A layout that is only being tried has a copy of the table. */
    const Facts *facts = facts_get(
        warehouse, catalog_table(cut->timeline->catalog, table->schema, table->name), error);
    if (facts == NULL || !read_parts(sample, error))
        return NULL;
    find_id(sample, facts);
    find_keys(sample, facts);
    return g_steal_pointer(&sample);
}
