#include "actions/diff.h"

#include "base/i18n.h"
#include "base/text.h"
#include "loads/marker.h"
#include "plan/work.h"
#include "sql/quote.h"

enum { PART_LEAVING, PART_ARRIVING, LONGEST_VALUE = 200 };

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

static char *shown_columns(const Dialect *dialect, const GPtrArray *columns, const char *alias)
{
    g_autoptr(GPtrArray) list = text_list_new();
    g_autofree char *length = g_strdup_printf("%d", LONGEST_VALUE + 1);
    for (guint i = 0; i < columns->len; i++) {
        g_autofree char *shown = sql_shown(dialect, alias, columns->pdata[i]);
        g_ptr_array_add(list,
                        sql_fill(dialect, "cut_short", "value", shown, "length", length, NULL));
    }
    return sql_list(list);
}

/* The order must not change between pages, so it takes in every column that can be sorted. */
static char *order_of(const Target *target, const GPtrArray *columns)
{
    g_autoptr(GPtrArray) order = g_ptr_array_copy(target->table->layout->key, NULL, NULL);
    const Column *identity = table_identity(target->table);
    const Dialect *dialect = target->timeline->catalog->dialect;
    FOR_EACH (const Column, column, columns) {
        const bool sortable =
            dialect->can_sort(column) || column == layout_stamp_column(target->table->layout);
        if ((identity != NULL ? column == identity : sortable) &&
            !g_ptr_array_find(order, column, NULL))
            g_ptr_array_add(order, (gpointer)column);
    }
    return sql_columns("t", order);
}

static GPtrArray *values_from(const Rows *rows, guint row, guint first, guint count)
{
    GPtrArray *values = text_list_new();
    for (guint i = 0; i < count; i++) {
        const char *text = rows_text(rows, row, first + i);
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
    if (values == NULL || marker == NULL || !g_ptr_array_find(columns, layout->valid_to, &index) ||
        !moment_parse(values->pdata[index], &end) || moment_compare(end, moment_far_future()) >= 0)
        return;
    text_take((char **)&values->pdata[index], g_strdup(marker->end));
    if (g_ptr_array_find(columns, layout->current, &index))
        text_take((char **)&values->pdata[index], g_strdup(marker->flag));
}

static void add_rows(DiffPage *page, const Target *target, const Rows *rows, int part)
{
    const guint count = page->columns->len;
    for (guint i = 0; i < rows->count; i++) {
        DiffRow *row = g_new0(DiffRow, 1);
        GPtrArray *values = values_from(rows, i, 1, count);
        *(part == PART_LEAVING ? &row->now : &row->after) = values;
        row->kind = part == PART_LEAVING ? DIFF_VANISHES : DIFF_RETURNS;
        row->key = key_text(target->table->layout->key, page->columns, values);
        if (rows_number(rows, i, 0) != 0) {
            row->kind = DIFF_CHANGES;
            row->after = values_from(rows, i, count + 1, count);
        }
        show_as_current(target, page->columns, row->now);
        show_as_current(target, page->columns, row->after);
        g_ptr_array_add(page->rows, row);
    }
}

static Rows *read_part(Warehouse *warehouse, const Target *target, const GPtrArray *columns,
                       const DiffCursor *cursor, guint limit, GError **error)
{
    const Dialect *dialect = warehouse->dialect;
    const GPtrArray *key = target->table->layout->key;
    const char *own = cursor->part == PART_LEAVING ? target->work->leaving : target->work->arriving;
    const char *other =
        cursor->part == PART_LEAVING ? target->work->arriving : target->work->leaving;
    if (own == NULL)
        return rows_new(0);
    const bool pairs = other != NULL && key->len > 0 && !target->timeline->many_current;
    g_autofree char *same = sql_join("s", "t", key);
    g_autofree char *order = order_of(target, columns);
    g_autofree char *shown = shown_columns(dialect, columns, "t");
    g_autofree char *shown_other = shown_columns(dialect, columns, "s");
    g_autofree char *source = g_strdup_printf("(%s)", own);
    g_autofree char *where =
        pairs && cursor->part == PART_ARRIVING
            ? g_strdup_printf("NOT EXISTS (SELECT 1 FROM (%s) AS s WHERE %s)", other, same)
            : g_strdup("1 = 1");
    g_autofree char *offset = g_strdup_printf("%" G_GINT64_FORMAT, cursor->offset);
    g_autofree char *most = g_strdup_printf("%u", limit);
    g_autofree char *page = sql_fill(dialect, "page", "columns", "t.*", "source", source, "where",
                                     where, "order", order, "limit", most, "offset", offset, NULL);
    if (!pairs || cursor->part == PART_ARRIVING)
        return warehouse_query(warehouse, error, "SELECT 0, %s FROM (%s) AS t ORDER BY %s", shown,
                               page, order);
    g_autofree char *first = sql_column("s", key->pdata[0]);
    return warehouse_query(warehouse, error,
                           "SELECT CASE WHEN %s IS NULL THEN 0 ELSE 1 END, %s, %s FROM (%s) AS t\n"
                           "LEFT JOIN (%s) AS s ON %s ORDER BY %s",
                           first, shown, shown_other, page, other, same, order);
}

DiffPage *diff_read(Warehouse *warehouse, const Target *target, DiffCursor *cursor, guint limit,
                    GError **error)
{
    if (target->work->leaving == NULL && target->work->arriving == NULL &&
        target->deleted + target->reopened + target->closed + target->restored > 0)
        return error_null(error, ERROR_USAGE,
                          _("This plan works in stages, so its rows cannot be shown beforehand."));
    g_autoptr(DiffPage) page = g_new0(DiffPage, 1);
    page->columns = layout_columns(target->table);
    page->rows = g_ptr_array_new_with_free_func(row_free);
    while (!cursor->done && page->rows->len < limit) {
        const guint wanted = limit - page->rows->len;
        g_autoptr(Rows) rows = read_part(warehouse, target, page->columns, cursor, wanted, error);
        if (rows == NULL)
            return NULL;
        add_rows(page, target, rows, cursor->part);
        cursor->offset += wanted;
        if (rows->count < wanted)
            *cursor = (DiffCursor){.part = PART_ARRIVING, .done = cursor->part == PART_ARRIVING};
    }
    return g_steal_pointer(&page);
}
