#include "shapes/past.h"

#include "base/text.h"
#include "loads/marker.h"
#include "sql/quote.h"

void past_clear(Past *past)
{
    g_clear_pointer(&past->source, g_free);
    g_clear_pointer(&past->columns, g_ptr_array_unref);
}

void past_now(const Table *table, Past *past)
{
    *past = (Past){g_strdup(table->sql), g_ptr_array_ref(table->columns), false, false};
}

void past_rows_at(const Cut *cut, Past *past)
{
    const Timeline *timeline = cut->timeline;
    const Table *table = timeline->table;
    const Marker *marker = timeline->closes ? marker_at(timeline, cut->kept) : NULL;
    g_autofree char *reopens = timeline->closes ? cut_reopens(cut, NULL) : NULL;
    GPtrArray *columns = layout_columns(table);
    g_autoptr(GPtrArray) values = text_list_new();
    FOR_EACH (const Column, column, columns) {
        g_autofree char *name = sql_column(NULL, column);
        const bool is_end = column == table->layout->valid_to;
        g_autofree char *open = sql_value(timeline->catalog->dialect, column,
                                          marker == NULL             ? NULL
                                          : is_end                   ? marker->end
                                          : column == timeline->flag ? marker->flag
                                                                     : NULL);
        if (reopens != NULL && (is_end || column == timeline->flag))
            text_list_add(values, "CASE WHEN %s THEN %s ELSE t.%s END AS %s", reopens, open, name,
                          name);
        else
            text_list_add(values, "t.%s", name);
    }
    g_autofree char *list = sql_list(values);
    g_autofree char *keeps = cut_keeps(cut, "t");
    *past = (Past){g_strdup_printf("(SELECT %s FROM %s AS t WHERE %s)", list, table->sql, keeps),
                   columns, false, false};
}

void past_changes(const Timeline *timeline, const Load *load, Past *past)
{
    const Table *table = timeline->table;
    g_autoptr(GPtrArray) removed = g_ptr_array_new();
    g_ptr_array_add(removed, (gpointer)load);
    const Cut cut = {.timeline = timeline, .removed = removed, .listed = true};
    g_autofree char *inserted = cut_removes(&cut, "t");
    g_autofree char *closed = timeline->closes ? cut_reopens(&cut, NULL) : g_strdup("1 = 0");
    past_now(table, past);
    past->has_change = true;
    text_take(&past->source, sql_fill(timeline->catalog->dialect, "stamped_changes", "table",
                                      table->sql, "inserted", inserted, "closed", closed, NULL));
}
