#include "catalog/relations.h"

#include "base/i18n.h"
#include "catalog/layout.h"
#include "catalog/lookup.h"

static const char *missing_column(const Table *table, GStrv names)
{
    for (; *names != NULL; names++) {
        if (table_column(table, *names) == NULL)
            return *names;
    }
    return NULL;
}

GPtrArray *relations_children(const Catalog *catalog, const Profile *profile,
                              const Relation *relation, const Table *parent)
{
    GPtrArray *children = g_ptr_array_new();
    if (!lookup_matches(profile, relation->parent, parent) ||
        missing_column(parent, relation->parent_columns) != NULL)
        return children;
    const bool is_pattern = strpbrk(relation->table, "*?") != NULL;
    FOR_EACH (Table, table, catalog->tables) {
        /* Each branch's rows point at that branch's parent. */
        if (missing_column(table, relation->columns) == NULL &&
            lookup_matches(profile, relation->table, table) &&
            !(is_pattern && (table == parent || table->internal)) &&
            lookup_beside(catalog, profile, table, parent) == parent)
            g_ptr_array_add(children, table);
    }
    return children;
}

static void check_parent(const Catalog *catalog, const Profile *profile, const Relation *relation,
                         const Table *parent)
{
    const char *column = missing_column(parent, relation->parent_columns);
    const Table *lacking = column != NULL ? parent : NULL;
    const bool fits_parent = lacking == NULL;
    for (guint i = 0; fits_parent && i < catalog->tables->len; i++) {
        const Table *table = catalog->tables->pdata[i];
        if (!lookup_matches(profile, relation->table, table))
            continue;
        if (missing_column(table, relation->columns) == NULL)
            return;
        column = missing_column(table, relation->columns);
        lacking = table;
    }
    if (lacking != NULL)
        checks_add(parent->layout->checks, CHECK_BLOCKER, "references",
                   N_("The relation at %s names the column %s, which %s does not have."),
                   relation->origin, column, lacking->label);
    else
        checks_add(parent->layout->checks, CHECK_BLOCKER, "references",
                   N_("The relation at %s names the table %s, which does not exist."),
                   relation->origin, relation->table);
}

static bool has_parent(const Catalog *catalog, const Profile *profile, const Relation *relation)
{
    FOR_EACH (const Table, table, catalog->tables) {
        if (lookup_matches(profile, relation->parent, table))
            return true;
    }
    return false;
}

static void warn_unused(GPtrArray *checks, const Relation *relation)
{
    checks_add(checks, CHECK_WARNING, "unused-rule",
               N_("The relation at %s names the table %s, which does not exist."), relation->origin,
               relation->parent);
}

void relations_check(const Catalog *catalog, const Profile *profile)
{
    for (guint i = 0; profile->relations != NULL && i < profile->relations->len; i++) {
        const Relation *relation = profile->relations->pdata[i];
        const bool used = has_parent(catalog, profile, relation);
        FOR_EACH (const Table, table, catalog->tables) {
            if (table->layout == NULL)
                continue;
            if (used && lookup_matches(profile, relation->parent, table))
                check_parent(catalog, profile, relation, table);
            /* A misspelt parent is most likely one of those that have its column. */
            if (!used && missing_column(table, relation->parent_columns) == NULL)
                warn_unused(table->layout->checks, relation);
        }
    }
}

void relations_warn_unused(const Catalog *catalog, const Profile *profile, GPtrArray *checks)
{
    for (guint i = 0; profile->relations != NULL && i < profile->relations->len; i++) {
        if (!has_parent(catalog, profile, profile->relations->pdata[i]))
            warn_unused(checks, profile->relations->pdata[i]);
    }
}
