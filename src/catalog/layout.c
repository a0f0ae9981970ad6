#include "catalog/layout.h"

#include "base/i18n.h"
#include "base/text.h"

static void child_free(gpointer data)
{
    Child *child = data;
    g_ptr_array_unref(child->children);
    g_free(child);
}

Layout *layout_new(ShapeKind shape, const char *loader)
{
    Layout *layout = g_new0(Layout, 1);
    layout->shape = shape;
    layout->loader = loader;
    layout->checks = checks_new();
    layout->key = g_ptr_array_new();
    layout->ignored = g_ptr_array_new();
    layout->delta = g_ptr_array_new();
    layout->children = g_ptr_array_new_with_free_func(child_free);
    return layout;
}

bool layout_is_missing(const Table *table)
{
    return table->layout == NULL && !table->internal;
}

Layout *layout_claim(Table *table, const char *loader, const char *start, const char *end)
{
    const Column *valid_from = table_column(table, start);
    const Column *valid_to = valid_from != NULL ? table_column(table, end) : NULL;
    if (valid_to == NULL || !layout_is_missing(table))
        return NULL;
    table->layout = layout_new(SHAPE_VERSIONED, loader);
    table->layout->valid_from = valid_from;
    table->layout->valid_to = valid_to;
    table->layout->offset_known = true;
    return table->layout;
}

void bookkeeping_clear(Bookkeeping *bookkeeping)
{
    g_free(bookkeeping->where);
    phrase_free(bookkeeping->doubt);
    g_clear_pointer(&bookkeeping->key, g_ptr_array_unref);
    *bookkeeping = (Bookkeeping){0};
}

void layout_free(Layout *layout)
{
    if (layout == NULL)
        return;
    FREE_EACH(g_ptr_array_unref, layout->checks, layout->key, layout->ignored, layout->delta,
              layout->children);
    bookkeeping_clear(&layout->watermark);
    bookkeeping_clear(&layout->surrogates);
    FREE_EACH(g_free, layout->own, layout->open, layout->usual_open, layout->current_value, layout);
}

Child *layout_add_child(GPtrArray *children, const Table *table, const Column *column,
                        const Column *parent_column)
{
    Child *child = g_new0(Child, 1);
    *child = (Child){table, column, parent_column, g_ptr_array_new_with_free_func(child_free)};
    g_ptr_array_add(children, child);
    return child;
}

bool layout_is_loaders(const Layout *layout)
{
    return layout->loader != NULL && !layout->guessed;
}

bool layout_is_guessed(const Layout *layout)
{
    return layout->loader != NULL && layout->guessed;
}

const char *layout_evidence(const Layout *layout)
{
    return layout != NULL && layout->has_checkpoints && layout_has_loads(layout)
               ? N_("checkpoint")
               : layout_stamps_evidence(layout);
}

const char *layout_stamps_evidence(const Layout *layout)
{
    if (layout == NULL || !layout_has_loads(layout))
        return NULL;
    if (layout->shape == SHAPE_CHECKPOINTED)
        return N_("checkpoint");
    return layout_is_loaders(layout) ? N_("loader") : N_("assumed");
}

bool layout_has_loads(const Layout *layout)
{
    return layout->shape != SHAPE_NONE;
}

const Column *layout_stamp_column(const Layout *layout)
{
    if (layout->shape == SHAPE_CHECKPOINTED)
        return NULL;
    if (layout->load != NULL)
        return layout->load;
    return layout->loaded_at != NULL ? layout->loaded_at : layout->valid_from;
}

const char *layout_name(const Layout *layout)
{
    if (layout->loader != NULL)
        return layout->loader;
    return layout->shape == SHAPE_CHECKPOINTED ? "checkpoint" : "rule";
}

const char *layout_shape_name(const Layout *layout)
{
    static const char *const names[] = {[SHAPE_NONE] = N_("none"),
                                        [SHAPE_VERSIONED] = N_("versioned"),
                                        [SHAPE_BATCH] = N_("batch"),
                                        [SHAPE_CHECKPOINTED] = N_("checkpointed")};
    return names[layout->shape];
}

char *layout_quote(const char *text)
{
    g_autoptr(GString) escaped = g_string_new(text);
    g_string_replace(escaped, "\\", "\\\\", 0);
    g_string_replace(escaped, "\"", "\\\"", 0);
    return g_strdup_printf("\"%s\"", escaped->str);
}

static void describe_text(GPtrArray *settings, const char *name, const char *text)
{
    g_autofree char *quoted = text != NULL ? layout_quote(text) : NULL;
    if (quoted != NULL)
        text_list_add(settings, "%s = %s;", name, quoted);
}

static void describe_column(GPtrArray *settings, const char *name, const Column *column)
{
    describe_text(settings, name, column != NULL ? column->name : NULL);
}

static void describe_columns(GPtrArray *settings, const char *name, const GPtrArray *columns)
{
    g_autoptr(GPtrArray) names = text_list_new();
    for (guint i = 0; i < columns->len; i++)
        g_ptr_array_add(names, layout_quote(((const Column *)columns->pdata[i])->name));
    g_autofree char *list = text_join(names, ", ");
    if (columns->len > 0)
        text_list_add(settings, "%s = [%s];", name, list);
}

char *layout_describe(const Layout *layout)
{
    g_autoptr(GPtrArray) settings = text_list_new();
    g_autofree char *offset = layout->end_offset != 0 ? rule_offset_text(layout->end_offset) : NULL;
    describe_column(settings, "valid_from", layout->valid_from);
    describe_column(settings, "valid_to", layout->valid_to);
    describe_text(settings, "open", layout->open);
    describe_column(settings, "current", layout->current);
    describe_columns(settings, "key", layout->key);
    describe_text(settings, "end_offset", offset);
    describe_column(settings, "load", layout->valid_from == NULL ? layout->load : NULL);
    describe_column(settings, "loaded_at", layout->loaded_at);
    describe_text(settings, "pending", layout->pending);
    describe_column(settings, "run", layout->run);
    describe_column(settings, "cycle", layout->cycle);
    describe_columns(settings, "ignore", layout->ignored);
    describe_text(settings, "timezone", layout->timezone);
    return text_join(settings, " ");
}

const char *layout_value(const char *setting)
{
    return text_same(setting, "NULL") ? NULL : setting;
}

GPtrArray *layout_columns(const Table *table)
{
    const Layout *layout = table->layout;
    GPtrArray *columns = table_stored_columns(table);
    FOR_EACH (const Column, column, table->columns) {
        if (column->generated &&
            (column == layout->valid_from || column == layout->loaded_at ||
             column == layout->load || g_ptr_array_find(layout->key, column, NULL) ||
             g_ptr_array_find(layout->delta, column, NULL)))
            g_ptr_array_add(columns, (gpointer)column);
    }
    return columns;
}
