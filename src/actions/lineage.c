#include "actions/lineage.h"

#include "base/i18n.h"
#include "catalog/facts.h"
#include "catalog/layout.h"
#include "sql/quote.h"

enum { MOST_DEPENDENTS = 200 };

typedef struct {
    Warehouse *warehouse;
    GPtrArray *dependents;
    GHashTable *seen;
    Phrase *gap; /* why the list may be short, or NULL */
} Walk;

/* False when it is listed already, as in a cycle. */
static bool add(Walk *walk, const char *name, const char *kind, int depth, bool rebuild)
{
    if (!g_hash_table_add(walk->seen, g_strdup(name)))
        return false;
    if (walk->dependents->len >= MOST_DEPENDENTS) {
        phrase_set(&walk->gap, N_("the list ends at %d"), MOST_DEPENDENTS);
        return false;
    }
    const Dependent dependent = {g_strdup(name), kind, depth, rebuild};
    g_ptr_array_add(walk->dependents, g_memdup2(&dependent, sizeof dependent));
    return true;
}

static bool visit(Walk *walk, const Table *table, int depth, GError **error);

static bool visit_view(Walk *walk, const Rows *views, guint row, int depth, GError **error)
{
    const char *schema = rows_text(views, row, 0);
    const char *name = rows_text(views, row, 1);
    const bool materialized = rows_number(views, row, 2) != 0;
    g_autofree char *label = g_strconcat(schema, *schema != '\0' ? "." : "", name, NULL);
    g_autofree char *sql = sql_table(walk->warehouse->dialect, schema, name);
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    const Table view = {
        .schema = schema, .name = name, .label = label, .sql = sql, .columns = columns};
    return !add(walk, label, materialized ? N_("materialized view") : N_("view"), depth,
                materialized) ||
           visit(walk, &view, depth + 1, error);
}

static bool visit(Walk *walk, const Table *table, int depth, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(Rows) views = warehouse_ask_about(walk->warehouse, table, "views", &failure);
    if (views == NULL && !warehouse_tolerates(failure, error))
        return false;
    if (views == NULL)
        phrase_set(&walk->gap, N_("the views on %s cannot be listed (%s)"), table->label,
                   failure->message);
    for (guint row = 0; views != NULL && row < views->count; row++) {
        if (!visit_view(walk, views, row, depth, error) &&
            !warehouse_goes_on(walk->warehouse, error))
            return false;
    }
    const Rule *rule = table->layout != NULL ? table->layout->rule : NULL;
    for (GStrv feed = rule != NULL ? rule->feeds : NULL; feed != NULL && *feed != NULL; feed++) {
        const Table *fed = catalog_named(walk->warehouse->catalog, *feed, table->schema);
        if (add(walk, fed != NULL ? fed->label : *feed, N_("feed"), depth, true) && fed != NULL &&
            !visit(walk, fed, depth + 1, error))
            return false;
    }
    return true;
}

static bool walk_from(Walk *walk, const Target *target, GError **error)
{
    GHashTable *known = walk->warehouse->facts;
    const Facts *facts = known != NULL ? g_hash_table_lookup(known, target->table) : NULL;
    g_hash_table_add(walk->seen, g_strdup(target->table->label));
    if (target->timeline != NULL && !visit(walk, target->table, 1, error))
        return false;
    for (guint i = 0; facts != NULL && i < facts->references->len; i++) {
        const Reference *reference = facts->references->pdata[i];
        if (reference->other != NULL)
            add(walk, reference->other->label, N_("foreign key"), 1, false);
    }
    return true;
}

bool lineage_read(Warehouse *warehouse, Plan *plan, GError **error)
{
    FOR_EACH (const Target, target, plan->targets) {
        g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        Walk walk = {warehouse, target->dependents, seen, NULL};
        const bool walked = walk_from(&walk, target, error);
        g_autoptr(Phrase) gap = walk.gap;
        if (!walked && !warehouse_goes_on(warehouse, error))
            return false;
        if (gap != NULL)
            checks_add_caused(plan->checks, gap, CHECK_WARNING, "lineage-incomplete",
                              N_("More may depend on %s than is listed: %s."), target->table->label,
                              gap->english);
    }
    return true;
}
