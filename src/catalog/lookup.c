#include "catalog/lookup.h"

#include "base/i18n.h"
#include "base/text.h"
#include "catalog/layout.h"

static char *take_part(const char **at)
{
    GString *part = g_string_new(NULL);
    const char *closers = **at == '[' ? "]" : (**at == '"' ? "\"" : "");
    if (*closers == '\0') {
        const size_t length = strcspn(*at, ".");
        g_string_append_len(part, *at, (gssize)length);
        *at += length;
        return g_string_free(part, FALSE);
    }
    for ((*at)++; **at != '\0'; (*at)++) {
        if (**at == *closers && *++(*at) != *closers)
            break;
        g_string_append_c(part, **at);
    }
    return g_string_free(part, FALSE);
}

void lookup_split(const char *typed, char **schema, char **name)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(typed));
    const char *at = trimmed;
    *schema = NULL;
    *name = take_part(&at);
    if (*at == '.') {
        at++;
        *schema = *name;
        *name = take_part(&at);
    }
    if (*at != '\0')
        text_take(name, g_strconcat(*name, at, NULL));
}

static const char *mapped(const Branch *branch, const char *schema, bool backwards)
{
    GHashTableIter each;
    gpointer home = NULL;
    gpointer actual = NULL;
    g_hash_table_iter_init(&each, branch->schemas);
    while (g_hash_table_iter_next(&each, &home, &actual)) {
        if (text_same(backwards ? actual : home, schema))
            return backwards ? home : actual;
    }
    return NULL;
}

const char *lookup_home_schema(const Profile *profile, const char *schema)
{
    for (guint i = 0; i < profile->branches->len; i++) {
        const char *home = mapped(profile->branches->pdata[i], schema, true);
        if (home != NULL)
            return home;
    }
    return schema;
}

Table *lookup_written(const Catalog *catalog, const char *written)
{
    g_autofree char *schema = NULL;
    g_autofree char *name = NULL;
    lookup_split(written, &schema, &name);
    Table *table = catalog_table(catalog, schema, name);
    return table != NULL ? table : catalog_named(catalog, written, NULL);
}

bool lookup_matches(const Profile *profile, const char *pattern, const Table *table)
{
    const char *home = lookup_home_schema(profile, table->schema);
    g_autofree char *home_label = g_str_equal(home, table->schema) && *home != '\0'
                                      ? NULL
                                      : g_strconcat(home, ".", table->name, NULL);
    if (text_matches(pattern, table->label) ||
        (home_label != NULL && text_matches(pattern, home_label)))
        return true;
    g_autofree char *schema = NULL;
    g_autofree char *name = NULL;
    if (strchr(pattern, '.') != NULL && strpbrk(pattern, "[\"") == NULL)
        return false;
    lookup_split(pattern, &schema, &name);
    return (schema == NULL || text_matches(schema, table->schema)) &&
           text_matches(name, table->name);
}

/* The table that a name stands for on a branch, or on the nearest fallback that has it. */
static Table *on_branch(const Catalog *catalog, const Branch *branch, const char *home,
                        const char *name)
{
    for (; branch != NULL; branch = branch->fallback) {
        const char *schema = mapped(branch, home, false);
        Table *table = schema != NULL ? catalog_table(catalog, schema, name) : NULL;
        if (table != NULL)
            return table;
    }
    return catalog_table(catalog, home, name);
}

const Table *lookup_beside(const Catalog *catalog, const Profile *profile, const Table *table,
                           const Table *other)
{
    for (guint i = 0; other != NULL && i < profile->branches->len; i++) {
        const Branch *branch = profile->branches->pdata[i];
        if (mapped(branch, table->schema, true) != NULL)
            return on_branch(catalog, branch, other->schema, other->name);
    }
    return other;
}

static bool is_visible(const Catalog *catalog, const Profile *profile, const Branch *branch,
                       const Table *table)
{
    return branch == NULL || on_branch(catalog, branch, lookup_home_schema(profile, table->schema),
                                       table->name) == table;
}

static int compare_labels(gconstpointer left, gconstpointer right)
{
    const Table *one = *(const Table *const *)left;
    const Table *other = *(const Table *const *)right;
    /* Names that a loader knows, and the database does not hold, come last. */
    int order = (one->columns->len == 0) - (other->columns->len == 0);
    if (order == 0)
        order = g_ascii_strcasecmp(one->label, other->label);
    return order != 0 ? order : strcmp(one->label, other->label);
}

void lookup_list(Catalog *catalog, const Profile *profile, const Branch *branch)
{
    const bool is_trunk =
        branch == NULL || (branch->fallback == NULL && g_hash_table_size(branch->schemas) == 0);
    FOR_EACH (Table, table, catalog->tables) {
        table->on_fallback = !is_trunk && mapped(branch, table->schema, true) == NULL;
        if (table->layout != NULL && !table->internal &&
            is_visible(catalog, profile, branch, table))
            g_ptr_array_add(catalog->listed, table);
    }
    g_ptr_array_sort(catalog->listed, compare_labels);
}

static void set_unknown_error(const Catalog *catalog, const char *typed, const char *name,
                              GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    const bool bare = strchr(typed, '.') == NULL;
    FOR_EACH (const Table, table, catalog->listed)
        g_ptr_array_add(names, (gpointer)(bare ? table->name : table->label));
    g_ptr_array_add(names, NULL);
    const Table *elsewhere = catalog_table(catalog, NULL, name);
    const char *nearest =
        elsewhere != NULL ? elsewhere->label : text_nearest(typed, (const char **)names->pdata);
    error_set(error, ERROR_USAGE, _("There is no table %s."), typed);
    if (nearest != NULL)
        error_append(error, _("Did you mean %s?"), nearest);
    else
        error_append(error, "%s", _("`loadrewind tables` lists them."));
}

static GPtrArray *candidates(const Warehouse *warehouse, const char *schema, const char *name)
{
    const Catalog *catalog = warehouse->catalog;
    const WarehouseOptions *options = &warehouse->options;
    GPtrArray *found = catalog_candidates(catalog, schema, name);
    Table *table = schema != NULL ? on_branch(catalog, options->branch, schema, name) : NULL;
    if (table != NULL) {
        g_ptr_array_set_size(found, 0);
        g_ptr_array_add(found, table);
    }
    /* A staging table or a shadowed one of the same name does not make a bare name ambiguous. */
    g_autoptr(GPtrArray) listed = g_ptr_array_new();
    for (guint i = 0; schema == NULL && i < found->len; i++) {
        if (g_ptr_array_find(catalog->listed, found->pdata[i], NULL))
            g_ptr_array_add(listed, found->pdata[i]);
    }
    if (listed->len == 0)
        return found;
    g_ptr_array_unref(found);
    return g_steal_pointer(&listed);
}

static const Table *spelled_exactly(const Catalog *catalog, const char *typed)
{
    FOR_EACH (const Table, table, catalog->tables) {
        if (g_str_equal(table->label, typed))
            return table;
    }
    return NULL;
}

const Table *lookup_table(const Warehouse *warehouse, const char *typed, GError **error)
{
    const Table *exact = spelled_exactly(warehouse->catalog, typed);
    if (exact != NULL && warehouse->options.branch == NULL)
        return exact;
    g_autofree char *schema = NULL;
    g_autofree char *name = NULL;
    lookup_split(typed, &schema, &name);
    const char *bare = name;
    if (schema == NULL && strchr(name, '.') != NULL)
        schema = catalog_split(warehouse->dialect, NULL, &bare);
    g_autoptr(GPtrArray) found = candidates(warehouse, schema, bare);
    if (found->len == 1)
        return found->pdata[0];
    if (exact != NULL)
        return exact;
    if (found->len == 0) {
        set_unknown_error(warehouse->catalog, typed, bare, error);
        return NULL;
    }
    g_autoptr(GPtrArray) labels = g_ptr_array_new();
    for (guint i = 0; i < found->len; i++)
        g_ptr_array_add(labels, (gpointer)((const Table *)found->pdata[i])->label);
    g_autofree char *list = text_join(labels, ", ");
    return error_null(error, ERROR_USAGE, _("The name %s is ambiguous. Type one of: %s."), typed,
                      list);
}

static void add_once(GPtrArray *tables, const Table *table)
{
    if (!g_ptr_array_find(tables, table, NULL))
        g_ptr_array_add(tables, (gpointer)table);
}

static bool add_matches(const Warehouse *warehouse, const char *pattern, bool takes_any,
                        GPtrArray *tables, GError **error)
{
    g_autofree char *schema = NULL;
    g_autofree char *name = NULL;
    lookup_split(pattern, &schema, &name);
    bool any = false;
    FOR_EACH (const Table, table,
              takes_any ? warehouse->catalog->tables : warehouse->catalog->listed) {
        const bool is_taken =
            takes_any ? !table->internal && !table->excluded && table->columns->len > 0 &&
                            is_visible(warehouse->catalog, warehouse->options.profile,
                                       warehouse->options.branch, table)
                      : layout_has_loads(table->layout);
        const char *home = warehouse->options.branch != NULL
                               ? lookup_home_schema(warehouse->options.profile, table->schema)
                               : table->schema;
        if (is_taken && text_matches(name, table->name) &&
            (schema == NULL || text_matches(schema, table->schema) || text_matches(schema, home))) {
            add_once(tables, table);
            any = true;
        }
    }
    return any || error_set(error, ERROR_USAGE, _("No table matches %s."), pattern);
}

static GPtrArray *look_up(const Warehouse *warehouse, const char *const *typed, bool takes_any,
                          GError **error)
{
    g_autoptr(GPtrArray) tables = g_ptr_array_new();
    for (; typed != NULL && *typed != NULL; typed++) {
        if (strpbrk(*typed, "*?") != NULL && spelled_exactly(warehouse->catalog, *typed) == NULL) {
            if (!add_matches(warehouse, *typed, takes_any, tables, error))
                return NULL;
            continue;
        }
        const Table *table = lookup_table(warehouse, *typed, error);
        if (table == NULL)
            return NULL;
        add_once(tables, table);
    }
    return g_steal_pointer(&tables);
}

GPtrArray *lookup_tables(const Warehouse *warehouse, const char *const *typed, GError **error)
{
    return look_up(warehouse, typed, false, error);
}

GPtrArray *lookup_any_tables(const Warehouse *warehouse, const char *const *typed, GError **error)
{
    return look_up(warehouse, typed, true, error);
}
