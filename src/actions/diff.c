#include "actions/diff.h"

#include "base/i18n.h"
#include "base/text.h"
#include "loads/marker.h"
#include "plan/work.h"
#include "sql/quote.h"

enum { PART_LEAVING, PART_ARRIVING, LONGEST_VALUE = 200 };

/*
 * PostgreSQL allows 1,664 values in a result and its ORDER BY together, and SQLite 2,000. So a row
 * with more values than SLICE_VALUES comes as several rows of one result, in slices.
 */
enum { SLICE_VALUES = 800, NUMBERING_COLUMNS = 32 };

/* For each row: whether it has a counterpart, its values, and then those of the counterpart. */
typedef struct {
    Rows *rows;
    guint slices;
} Answer;

static void row_free(gpointer data)
{
    DiffRow *row = data;
    g_free(row->key);
    g_clear_pointer(&row->now, g_ptr_array_unref);
    g_clear_pointer(&row->after, g_ptr_array_unref);
    g_free(row);
}

void diff_page_free(DiffPage *page)
{
    if (page == NULL)
        return;
    g_ptr_array_unref(page->columns);
    g_ptr_array_unref(page->rows);
    g_free(page);
}

const char *diff_kind_name(DiffKind kind)
{
    static const char *const names[] = {[DIFF_VANISHES] = N_("vanishes"),
                                        [DIFF_RETURNS] = N_("returns"),
                                        [DIFF_CHANGES] = N_("changes")};
    return names[kind];
}

bool diff_column_changes(const DiffRow *row, guint column)
{
    return row->now != NULL && row->after != NULL &&
           g_strcmp0(row->now->pdata[column], row->after->pdata[column]) != 0;
}

static const GPtrArray *key_of(const Target *target)
{
    return target->work->key != NULL ? target->work->key : target->table->layout->key;
}

static void add_shown(GPtrArray *values, const Dialect *dialect, const GPtrArray *columns,
                      const char *alias)
{
    g_autofree char *length = g_strdup_printf("%d", LONGEST_VALUE + 1);
    FOR_EACH (const Column, column, columns) {
        g_autofree char *shown = sql_shown(dialect, alias, column);
        g_ptr_array_add(values,
                        sql_fill(dialect, "cut_short", "value", shown, "length", length, NULL));
    }
}

/* The order must not change between pages, so it takes in every column that can be sorted. */
static GPtrArray *order_of(const Target *target, const GPtrArray *columns)
{
    const GPtrArray *key = key_of(target);
    GPtrArray *order = g_ptr_array_copy((GPtrArray *)key, NULL, NULL);
    const Column *identity = table_identity(target->table);
    const Dialect *dialect = target->timeline->catalog->dialect;
    FOR_EACH (const Column, column, columns) {
        const bool sortable =
            dialect->can_sort(column) || column == layout_stamp_column(target->table->layout);
        if ((identity != NULL ? column == identity : sortable) &&
            !g_ptr_array_find((GPtrArray *)key, column, NULL))
            g_ptr_array_add(order, (gpointer)column);
    }
    return order;
}

static GPtrArray *values_from(const Answer *answer, guint row, guint first, guint count)
{
    GPtrArray *values = text_list_new();
    for (guint i = first; i < first + count; i++) {
        const char *text = rows_text(answer->rows, row + i / SLICE_VALUES, 1 + i % SLICE_VALUES);
        char *value = text != NULL ? g_utf8_make_valid(text, -1) : NULL;
        if (value != NULL && g_utf8_strlen(value, -1) > LONGEST_VALUE) {
            *g_utf8_offset_to_pointer(value, LONGEST_VALUE) = '\0';
            text_take(&value, g_strconcat(value, "...", NULL));
        }
        g_ptr_array_add(values, value);
    }
    return values;
}

static char *key_text(const GPtrArray *key, GPtrArray *columns, const GPtrArray *values)
{
    g_autoptr(GPtrArray) parts = text_list_new();
    for (guint i = 0; i < key->len; i++) {
        guint index = 0;
        if (g_ptr_array_find(columns, key->pdata[i], &index))
            text_list_add(parts, "%s=%s", ((const Column *)key->pdata[i])->name,
                          values->pdata[index] != NULL ? (const char *)values->pdata[index]
                                                       : "NULL");
    }
    return parts->len > 0 ? text_join(parts, ", ") : NULL;
}

/* The row is read while it is still closed, or from a copy in which it is. */
static void show_as_current(const Target *target, GPtrArray *columns, GPtrArray *values)
{
    const Layout *layout = target->table->layout;
    const Marker *marker = marker_at(target->timeline, target->keeps);
    Moment end;
    guint index = 0;
    if (values == NULL || marker == NULL || target->work->key != NULL ||
        !g_ptr_array_find(columns, layout->valid_to, &index) ||
        !moment_parse(values->pdata[index], &end) || moment_compare(end, moment_far_future()) >= 0)
        return;
    text_take((char **)&values->pdata[index], g_strdup(marker->end));
    if (g_ptr_array_find(columns, layout->current, &index))
        text_take((char **)&values->pdata[index], g_strdup(marker->flag));
}

static void add_rows(DiffPage *page, const Target *target, const Answer *answer, int part)
{
    const guint count = page->columns->len;
    for (guint i = 0; i < answer->rows->count; i += answer->slices) {
        DiffRow *row = g_new0(DiffRow, 1);
        GPtrArray *values = values_from(answer, i, 0, count);
        *(part == PART_LEAVING ? &row->now : &row->after) = values;
        row->kind = part == PART_LEAVING ? DIFF_VANISHES : DIFF_RETURNS;
        row->key = key_text(key_of(target), page->columns, values);
        if (rows_number(answer->rows, i, 0) != 0) {
            row->kind = DIFF_CHANGES;
            row->after = values_from(answer, i, count, count);
        }
        show_as_current(target, page->columns, row->now);
        show_as_current(target, page->columns, row->after);
        g_ptr_array_add(page->rows, row);
    }
}

/* The parts of the query for one page. t is a row, and s its counterpart. */
typedef struct {
    const char *page;
    const char *others; /* NULL when no row has a counterpart */
    const char *same;
    const char *paired;
    const GPtrArray *values;
    const GPtrArray *order;
} Query;

static char *whole_rows(const Query *query)
{
    g_autofree char *values = sql_list(query->values);
    g_autofree char *order = sql_columns("t", query->order);
    GString *sql = g_string_new(NULL);
    g_string_printf(sql, "SELECT %s, %s FROM (%s) AS t", query->paired, values, query->page);
    if (query->others != NULL)
        g_string_append_printf(sql, "\nLEFT JOIN (%s) AS s ON %s", query->others, query->same);
    g_string_append_printf(sql, " ORDER BY %s", order);
    return g_string_free(sql, FALSE);
}

/* The numbers keep the slices of a row together, also among rows that sort alike. */
static char *numbered(const char *source, const GPtrArray *order)
{
    g_autoptr(GPtrArray) first = g_ptr_array_new();
    for (guint i = 0; i < order->len && i < NUMBERING_COLUMNS; i++)
        g_ptr_array_add(first, order->pdata[i]);
    g_autofree char *columns = sql_columns("t", first);
    return g_strdup_printf(
        "SELECT t.*, ROW_NUMBER() OVER (ORDER BY %s) AS loadrewind_row FROM (%s) AS t", columns,
        source);
}

static char *sliced_rows(const Query *query, guint slices)
{
    GString *sql = g_string_new(NULL);
    g_string_printf(sql, "SELECT %s", query->paired);
    for (guint place = 0; place < SLICE_VALUES; place++) {
        g_string_append(sql, ",\nCASE p.slice");
        for (guint i = place; i < query->values->len; i += SLICE_VALUES)
            g_string_append_printf(sql, " WHEN %u THEN %s", i / SLICE_VALUES,
                                   (const char *)query->values->pdata[i]);
        g_string_append(sql, " END");
    }
    g_autofree char *page = numbered(query->page, query->order);
    g_string_append_printf(sql, "\nFROM (%s) AS t CROSS JOIN (SELECT 0 AS slice", page);
    for (guint slice = 1; slice < slices; slice++)
        g_string_append_printf(sql, " UNION ALL SELECT %u", slice);
    g_string_append(sql, ") AS p");
    if (query->others != NULL) {
        /* Naming p makes this the last join, so that no step has to store both whole rows. */
        g_autofree char *others = numbered(query->others, query->order);
        g_string_append_printf(sql, "\nLEFT JOIN (%s) AS s ON %s AND p.slice >= 0", others,
                               query->same);
    }
    g_string_append_printf(sql, "\nORDER BY t.loadrewind_row, %sp.slice",
                           query->others != NULL ? "s.loadrewind_row, " : "");
    return g_string_free(sql, FALSE);
}

static char *page_of(const Dialect *dialect, const char *rows, const char *where,
                     const GPtrArray *order, gint64 first, guint limit)
{
    g_autofree char *source = g_strdup_printf("(%s)", rows);
    g_autofree char *columns = sql_columns("t", order);
    g_autofree char *offset = g_strdup_printf("%" G_GINT64_FORMAT, first);
    g_autofree char *most = g_strdup_printf("%u", limit);
    return sql_fill(dialect, "page", "columns", "t.*", "source", source, "where", where, "order",
                    columns, "limit", most, "offset", offset, NULL);
}

static Answer read_part(Warehouse *warehouse, const Target *target, const GPtrArray *columns,
                        const DiffCursor *cursor, guint limit, GError **error)
{
    const Dialect *dialect = warehouse->dialect;
    const GPtrArray *key = key_of(target);
    const bool leaving = cursor->part == PART_LEAVING;
    const char *own = leaving ? target->work->leaving : target->work->arriving;
    const char *other = leaving ? target->work->arriving : target->work->leaving;
    if (own == NULL)
        return (Answer){rows_new(0), 1};
    const bool pairs = other != NULL && key->len > 0 &&
                       (target->work->key != NULL || !target->timeline->many_current);
    g_autofree char *same = sql_join("s", "t", key);
    g_autofree char *where =
        pairs && !leaving
            ? g_strdup_printf("NOT EXISTS (SELECT 1 FROM (%s) AS s WHERE %s)", other, same)
            : g_strdup("1 = 1");
    g_autoptr(GPtrArray) order = order_of(target, columns);
    g_autofree char *page = page_of(dialect, own, where, order, cursor->offset, limit);
    g_autoptr(GPtrArray) values = text_list_new();
    add_shown(values, dialect, columns, "t");
    g_autofree char *paired = NULL;
    if (pairs && leaving) {
        g_autofree char *first = sql_column("s", key->pdata[0]);
        paired = g_strdup_printf("CASE WHEN %s IS NULL THEN 0 ELSE 1 END", first);
        add_shown(values, dialect, columns, "s");
    }
    const Query query = {
        page, paired != NULL ? other : NULL, same, paired != NULL ? paired : "0", values, order};
    const guint slices = 1 + (values->len - 1) / SLICE_VALUES;
    g_autofree char *sql = slices > 1 ? sliced_rows(&query, slices) : whole_rows(&query);
    return (Answer){db_query(warehouse->db, sql, error), slices};
}

DiffPage *diff_read(Warehouse *warehouse, const Target *target, DiffCursor *cursor, guint limit,
                    GError **error)
{
    if (target->work->leaving == NULL && target->work->arriving == NULL &&
        target->deleted + target->reopened + target->closed + target->restored > 0)
        return error_null(error, ERROR_USAGE,
                          _("This plan works in stages, so its rows cannot be shown beforehand."));
    g_autoptr(DiffPage) page = g_new0(DiffPage, 1);
    page->columns =
        (target->work->key != NULL ? table_stored_columns : layout_columns)(target->table);
    page->rows = g_ptr_array_new_with_free_func(row_free);
    page->is_whole = target->work->key != NULL;
    while (!cursor->done && page->rows->len < limit) {
        const guint wanted = limit - page->rows->len;
        const Answer answer = read_part(warehouse, target, page->columns, cursor, wanted, error);
        g_autoptr(Rows) rows = answer.rows;
        if (rows == NULL)
            return NULL;
        add_rows(page, target, &answer, cursor->part);
        cursor->offset += wanted;
        if (rows->count / answer.slices < wanted)
            *cursor = (DiffCursor){.part = PART_ARRIVING, .done = cursor->part == PART_ARRIVING};
    }
    return g_steal_pointer(&page);
}
