#include "catalog/rules.h"

#include "base/i18n.h"
#include "base/text.h"
#include "catalog/facts.h"
#include "catalog/layout.h"
#include "catalog/lookup.h"
#include "catalog/relations.h"
#include "sql/quote.h"

typedef struct {
    const Catalog *catalog;
    const Profile *profile;
    const Rule *rule;
    const Table *table;
    Layout *layout;
    bool broken;
} Binding;

#define UNIQUE_KEY "{unique}"

static const Column *column_for(const Table *table, const char *name, const char *table_name)
{
    g_autoptr(GString) filled = g_string_new(name);
    g_string_replace(filled, "{table}", table_name, 0);
    return table_column(table, filled->str);
}

/* {table} stands for the table's name, with or without a prefix such as dim_. */
static const Column *find_column(const Table *table, const char *name, const Table *owner)
{
    const Column *column = table_column(table, name);
    if (column != NULL || strstr(name, "{table}") == NULL)
        return column;
    column = column_for(table, name, owner->name);
    return column != NULL ? column : column_for(table, name, table_subject(owner));
}

static void set_column(Binding *binding, const Column **slot, const Table *table, const char *name)
{
    if (name == NULL || table == NULL)
        return;
    *slot = find_column(table, name, binding->table);
    if (*slot != NULL)
        return;
    binding->broken = true;
    checks_add(binding->layout->checks, CHECK_FINAL, "not-history",
               N_("The rule at %s names the column %s, which %s does not have."),
               binding->rule->origin, name, table->label);
}

static void set_columns(Binding *binding, GPtrArray *columns, GStrv names)
{
    if (names != NULL)
        g_ptr_array_set_size(columns, 0);
    for (; names != NULL && *names != NULL; names++) {
        const Column *column = NULL;
        set_column(binding, &column, binding->table, *names);
        if (column != NULL)
            g_ptr_array_add(columns, (gpointer)column);
    }
}

static const Table *find_table(Binding *binding, const char *label)
{
    const Table *table = catalog_named(binding->catalog, label, binding->table->schema);
    if (table == NULL) {
        binding->broken = true;
        checks_add(binding->layout->checks, CHECK_FINAL, "not-history",
                   N_("The rule at %s names the table %s, which does not exist."),
                   binding->rule->origin, label);
    }
    return lookup_beside(binding->catalog, binding->profile, binding->table, table);
}

/* A loader may file a table under its bare name or its full one, in any letter case. */
static char *entry_filter(const Binding *binding, const Column *column, const char *entry)
{
    const Dialect *dialect = binding->catalog->dialect;
    g_autoptr(GPtrArray) alike = catalog_candidates(binding->catalog, NULL, binding->table->name);
    const char *names[] = {entry != NULL ? entry : binding->table->label,
                           entry == NULL && alike->len == 1 ? binding->table->name : NULL, NULL};
    return sql_names_one_of(dialect, "t", column, names);
}

static void set_bookkeeping(Binding *binding, Bookkeeping *bookkeeping, const char *label,
                            const char *column, const char *name, const char *entry)
{
    const Column *name_column = NULL;
    bookkeeping_clear(bookkeeping);
    bookkeeping->table = find_table(binding, label);
    bookkeeping->key = g_ptr_array_new();
    set_column(binding, &bookkeeping->column, bookkeeping->table, column);
    set_column(binding, &name_column, bookkeeping->table, name);
    bookkeeping->where =
        name_column != NULL ? entry_filter(binding, name_column, entry) : g_strdup("1 = 1");
    if (name_column != NULL)
        g_ptr_array_add(bookkeeping->key, (gpointer)name_column);
    if (bookkeeping->table != NULL && bookkeeping->table->layout == NULL)
        ((Table *)bookkeeping->table)->internal = true;
}

static void set_surrogates(Binding *binding, const RuleSurrogates *keys)
{
    Layout *layout = binding->layout;
    const Table *loaders = layout->surrogates.table;
    set_bookkeeping(binding, &layout->surrogates, keys->table, keys->time, keys->name, keys->entry);
    if (layout->surrogates.table != loaders)
        layout->key_hash = layout->surrogate_hash = NULL;
    if (keys->key == NULL)
        return;
    set_column(binding, &layout->surrogate_hash, layout->surrogates.table, keys->key);
    layout->key_hash = layout->key->len == 1 ? layout->key->pdata[0] : NULL;
    if (layout->key_hash == NULL)
        phrase_set(&layout->surrogates.doubt,
                   N_("key under surrogates needs a key of one column in the rule"));
}

static void set_children(Binding *binding, GPtrArray *children, const Table *parent,
                         const GPtrArray *rules)
{
    FOR_EACH (const RuleChild, rule, rules) {
        Child *child = layout_add_child(children, find_table(binding, rule->table), NULL, NULL);
        set_column(binding, &child->column, child->table, rule->column);
        set_column(binding, &child->parent_column, parent, rule->parent_column);
        set_children(binding, child->children, child->table, rule->children);
    }
}

static void set_text(char **slot, const char *text)
{
    if (text != NULL)
        text_take(slot, g_strdup(text));
}

/* A known loader's stamps are its own, and need no other column. */
static void go_by_run(Layout *layout)
{
    if (layout->valid_from != NULL && layout->run != NULL && !layout_is_loaders(layout))
        layout->load = layout->run;
}

static void set_all(Binding *binding)
{
    const Rule *rule = binding->rule;
    const Table *table = binding->table;
    Layout *layout = binding->layout;
    layout->rule = rule;
    set_column(binding, &layout->valid_from, table, rule->valid_from);
    set_column(binding, &layout->valid_to, table, rule->valid_to);
    set_column(binding, &layout->current, table, rule->current);
    set_column(binding, &layout->loaded_at, table, rule->loaded_at);
    set_column(binding, &layout->load, table, rule->load);
    set_column(binding, &layout->run, table, rule->run);
    set_column(binding, &layout->cycle, table, rule->cycle);
    go_by_run(layout);
    layout->key_from_index =
        rule->key != NULL && text_same(rule->key[0], UNIQUE_KEY) && rule->key[1] == NULL;
    set_columns(binding, layout->key, layout->key_from_index ? NULL : rule->key);
    set_columns(binding, layout->ignored, rule->ignore);
    layout->doubts_current &= rule->current == NULL;
    if (layout->doubts_current && g_ptr_array_find(layout->ignored, layout->current, NULL))
        layout->current = NULL;
    set_text(&layout->open, rule->open);
    set_text(&layout->current_value, rule->current_value);
    layout->pending = rule->pending;
    layout->has_load_gap = rule->has_load_gap;
    layout->load_gap = rule->load_gap;
    if (rule->has_end_offset) {
        layout->offset_known = true;
        layout->end_offset = rule->end_offset;
    }
    const RuleWatermark *mark = &rule->watermark;
    set_columns(binding, layout->delta, mark->delta);
    if (mark->table != NULL)
        set_bookkeeping(binding, &layout->watermark, mark->table, mark->value, mark->name,
                        mark->entry);
    const RuleSurrogates *keys = &rule->surrogates;
    if (keys->table != NULL)
        set_surrogates(binding, keys);
    if (rule->children->len > 0)
        g_ptr_array_set_size(layout->children, 0);
    set_children(binding, layout->children, table, rule->children);
}

/* A rule that names the loader's own columns keeps the loader's log and checks. */
static bool agrees(const Rule *rule, const Layout *layout)
{
    if (rule->valid_from != NULL)
        return layout->valid_from != NULL && text_same(layout->valid_from->name, rule->valid_from);
    if (rule->load != NULL)
        return layout->load != NULL && text_same(layout->load->name, rule->load);
    return true;
}

static void apply_rule(const Catalog *catalog, const Profile *profile, Table *table,
                       const Rule *rule)
{
    const bool describes = rule->valid_from != NULL || rule->load != NULL;
    if (!describes && table->layout == NULL)
        return;
    if (table->layout == NULL || !agrees(rule, table->layout)) {
        layout_free(table->layout);
        table->layout = layout_new(rule->load != NULL ? SHAPE_BATCH : SHAPE_VERSIONED, NULL);
    } else if (describes && table->layout->guessed) {
        table->layout->loader = NULL;
    }
    Binding binding = {.catalog = catalog,
                       .profile = profile,
                       .rule = rule,
                       .table = table,
                       .layout = table->layout};
    set_all(&binding);
    if (binding.broken)
        table->layout->shape = SHAPE_NONE;
}

static bool matches(const Profile *profile, const Rule *rule, const Table *table)
{
    for (GStrv pattern = rule->patterns; *pattern != NULL; pattern++) {
        if (lookup_matches(profile, *pattern, table))
            return true;
    }
    return false;
}

static bool is_used(const Catalog *catalog, const Profile *profile, const Rule *rule)
{
    FOR_EACH (const Table, table, catalog->tables) {
        if (table->layout != NULL && table->layout->rule == rule)
            return true;
    }
    /* An earlier rule may override it on purpose. */
    FOR_EACH (const Table, table, catalog->tables) {
        if (matches(profile, rule, table))
            return true;
    }
    return false;
}

static void warn_unused(GPtrArray *checks, const Rule *rule)
{
    checks_add(checks, CHECK_WARNING, "unused-rule",
               N_("The rule at %s has no effect: no table matches \"%s\"."), rule->origin,
               rule->match);
}

GPtrArray *rules_unused(const Catalog *catalog, const Profile *profile)
{
    GPtrArray *checks = checks_new();
    FOR_EACH (const Rule, rule, profile->rules) {
        if (!is_used(catalog, profile, rule))
            warn_unused(checks, rule);
    }
    relations_warn_unused(catalog, profile, checks);
    return checks;
}

/* One config serves several warehouses, so a table hears only of a rule that could be its own. */
static bool could_be_for(const Rule *rule, const Table *table)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    const char *const single[] = {rule->valid_from, rule->valid_to, rule->current, rule->loaded_at,
                                  rule->load,       rule->run,      rule->cycle};
    const GStrv lists[] = {rule->key, rule->watermark.delta};
    for (size_t i = 0; i < G_N_ELEMENTS(single); i++) {
        if (single[i] != NULL)
            g_strv_builder_add(builder, single[i]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        if (lists[i] != NULL)
            g_strv_builder_addv(builder, (const char **)lists[i]);
    }
    FOR_EACH (const RuleChild, child, rule->children)
        g_strv_builder_add(builder, child->parent_column);
    g_auto(GStrv) names = g_strv_builder_end(builder);
    for (GStrv name = names; *name != NULL; name++) {
        if (find_column(table, *name, table) == NULL && !text_same(*name, UNIQUE_KEY))
            return false;
    }
    return true;
}

static void note_unused(const Catalog *catalog, const Profile *profile, const Rule *rule)
{
    if (is_used(catalog, profile, rule))
        return;
    FOR_EACH (const Table, table, catalog->tables) {
        /* A rule with wildcards may have caught the table for which this one was written. */
        const Rule *own = table->layout != NULL ? table->layout->rule : NULL;
        if (table->layout != NULL && (own == NULL || strpbrk(own->match, "*?") != NULL) &&
            could_be_for(rule, table))
            warn_unused(table->layout->checks, rule);
    }
}

void rules_exclude(Catalog *catalog, const Profile *profile)
{
    FOR_EACH (Table, table, catalog->tables) {
        for (guint i = 0; profile->exclude != NULL && i < profile->exclude->len; i++)
            table->excluded |= lookup_matches(profile, profile->exclude->pdata[i], table);
        table->internal |= table->excluded;
    }
}

static void apply_to(const Catalog *catalog, const Profile *profile, Table *table)
{
    const Rule *found = NULL;
    FOR_EACH (const Rule, rule, profile->rules) {
        if (found == NULL && !table->internal && matches(profile, rule, table))
            found = rule;
    }
    if (found != NULL)
        apply_rule(catalog, profile, table, found);
    if (table->layout != NULL)
        table->layout->timezone =
            found != NULL && found->timezone != NULL ? found->timezone : profile->timezone;
}

void rules_apply(Catalog *catalog, const Profile *profile)
{
    /* A loader may have added tables that it knows of. */
    rules_exclude(catalog, profile);
    FOR_EACH (Table, table, catalog->tables)
        apply_to(catalog, profile, table);
    FOR_EACH (const Rule, rule, profile->rules)
        note_unused(catalog, profile, rule);
    relations_check(catalog, profile);
}

/* A rule that does not fit may have been meant to give the table a watermark. */
static void doubt_loader_state(Layout *layout)
{
    for (guint i = layout->checks->len; i-- > 0;) {
        Check *check = layout->checks->pdata[i];
        if (check_blocks(check) && layout->rule == NULL) {
            g_ptr_array_remove_index(layout->checks, i);
        } else if (check_blocks(check)) {
            check->name = "loader-state";
            check->level = CHECK_BLOCKER;
        }
    }
}

void rules_cover(const Catalog *catalog, const Profile *profile, Table *table)
{
    if (table->layout == NULL) {
        table->layout = layout_new(SHAPE_CHECKPOINTED, NULL);
        apply_to(catalog, profile, table);
    }
    Layout *layout = table->layout;
    layout->has_checkpoints = table->states != NULL;
    if (table->columns->len == 0) {
        layout->shape = SHAPE_NONE;
        checks_add(layout->checks, CHECK_FINAL, "history-gone",
                   N_("%s was dropped, and only its checkpoints are left. Create it again to roll "
                      "it back, or free them with checkpoint --drop."),
                   table->label);
    } else if (!layout_has_loads(layout)) {
        layout->shape = SHAPE_CHECKPOINTED;
        doubt_loader_state(layout);
    }
}

static bool lacks_key(const Layout *layout)
{
    return layout->key_from_index && layout_has_loads(layout);
}

static void try_indexes(gconstpointer item, gpointer warehouse)
{
    const Table *table = item;
    GPtrArray *indexes = lacks_key(table->layout) ? facts_indexes(warehouse, table, NULL) : NULL;
    FREE_EACH(g_ptr_array_unref, indexes);
}

bool rules_read_keys(Warehouse *warehouse, Catalog *catalog, GError **error)
{
    g_autoptr(Rehearsal) rehearsal = warehouse_rehearse(warehouse);
    rehearsal_each(rehearsal, catalog->listed, try_indexes, warehouse);
    FOR_EACH (const Table, table, catalog->listed) {
        Layout *layout = table->layout;
        if (!lacks_key(layout))
            continue;
        g_autoptr(GPtrArray) indexes = facts_indexes(warehouse, table, error);
        if (indexes == NULL)
            return false;
        g_ptr_array_unref(layout->key);
        layout->key = rules_key_in(layout, indexes);
        if (layout->key->len == 0)
            checks_add(layout->checks, CHECK_FINAL, "not-history",
                       N_("The rule at %s takes the key of %s from a unique index, and its indexes "
                          "show none, or several. Name the key in a rule of its own."),
                       layout->rule->origin, table->label);
    }
    return true;
}

static bool is_stamp(const Layout *layout, const Column *column)
{
    return column == layout->valid_from || column == layout->valid_to ||
           column == layout->current || column == layout->loaded_at || column == layout->load;
}

GPtrArray *rules_key_in(const Layout *layout, const GPtrArray *indexes)
{
    GPtrArray *found = g_ptr_array_new();
    FOR_EACH (const Index, index, indexes) {
        g_autoptr(GPtrArray) key = g_ptr_array_new();
        bool same = true;
        FOR_EACH (Column, column, index->columns) {
            if (column == NULL || !is_stamp(layout, column)) {
                g_ptr_array_add(key, column);
                same &= g_ptr_array_find(found, column, NULL) != FALSE;
            }
        }
        /* What is unique by itself in a versioned table tells versions apart, and not keys. */
        const bool of_keys = key->len < index->columns->len || index->filtered ||
                             (layout->valid_from == NULL && key->len > 0 && key->pdata[0] != NULL &&
                              !((const Column *)key->pdata[0])->identity);
        if (!index->unique || !of_keys || key->len == 0 || g_ptr_array_find(key, NULL, NULL))
            continue;
        if (found->len == 0) {
            g_ptr_array_extend(found, key, NULL, NULL);
        } else if (!same || key->len != found->len) {
            g_ptr_array_set_size(found, 0);
            break;
        }
    }
    return found;
}

static Layout *copy_stamps(const Layout *old)
{
    Layout *layout = layout_new(old->shape, old->loader);
    layout->rule = old->rule;
    layout->guessed = old->guessed;
    layout->valid_from = old->valid_from;
    layout->valid_to = old->valid_to;
    layout->current = old->current;
    layout->doubts_current = old->doubts_current;
    layout->loaded_at = old->loaded_at;
    layout->load = old->load;
    layout->run = old->run;
    layout->offset_known = old->offset_known;
    layout->end_offset = old->end_offset;
    layout->has_load_gap = old->has_load_gap;
    layout->load_gap = old->load_gap;
    layout->timezone = old->timezone;
    set_text(&layout->open, old->open);
    set_text(&layout->usual_open, old->usual_open);
    set_text(&layout->current_value, old->current_value);
    g_ptr_array_extend(layout->key, old->key, NULL, NULL);
    g_ptr_array_extend(layout->ignored, old->ignored, NULL, NULL);
    return layout;
}

Layout *rules_try(const Table *table, const GPtrArray *settings)
{
    static const struct {
        const char *name;
        size_t offset;
    } slots[] = {{"valid_from", offsetof(Layout, valid_from)},
                 {"valid_to", offsetof(Layout, valid_to)},
                 {"current", offsetof(Layout, current)},
                 {"loaded_at", offsetof(Layout, loaded_at)},
                 {"load", offsetof(Layout, load)},
                 {"run", offsetof(Layout, run)}};
    const bool is_batch = g_str_equal(settings->pdata[0], "load");
    Layout *layout = is_batch || g_str_equal(settings->pdata[0], "valid_from")
                         ? layout_new(is_batch ? SHAPE_BATCH : SHAPE_VERSIONED, NULL)
                         : copy_stamps(table->layout);
    for (guint i = 0; i < settings->len; i += 2) {
        const char *name = settings->pdata[i];
        const char *value = settings->pdata[i + 1];
        const Column *column = table_column(table, value);
        for (size_t slot = 0; slot < G_N_ELEMENTS(slots); slot++) {
            if (g_str_equal(name, slots[slot].name))
                G_STRUCT_MEMBER(const Column *, layout, slots[slot].offset) = column;
        }
        if (g_str_equal(name, "key") && !g_ptr_array_find(layout->key, column, NULL))
            g_ptr_array_add(layout->key, (gpointer)column);
        if (g_str_equal(name, "open"))
            set_text(&layout->open, value);
        /* Any flag will do to try the rest with. */
        if (g_str_equal(name, "open") || g_str_equal(name, "current_value"))
            set_text(&layout->current_value, layout->current_value == NULL ? "1" : NULL);
        if (g_str_equal(name, "end_offset"))
            layout->offset_known = rule_parse_offset(value, &layout->end_offset);
        if (g_str_equal(name, "load_gap"))
            layout->has_load_gap = rule_parse_gap(value, &layout->load_gap);
        layout->doubts_current &= !g_str_equal(name, "current");
    }
    go_by_run(layout);
    return layout;
}
