#include "plan/change.h"

#include "base/i18n.h"

static const char *const role_names[] = {[ROLE_ROWS] = "rows",
                                         [ROLE_CHILDREN] = "children",
                                         [ROLE_SURROGATES] = "surrogates",
                                         [ROLE_WATERMARK] = "watermark",
                                         [ROLE_LOG] = "log"};

static const RowTitles role_titles[] = {
    [ROLE_ROWS] = {{N_("Delete rows"), N_("Put rows back")},
                   {N_("Promote pending rows"), N_("Mark rows pending again")}},
    [ROLE_CHILDREN] = {{N_("Delete child rows"), N_("Put child rows back")}},
    [ROLE_SURROGATES] = {{N_("Delete surrogate keys"), N_("Put surrogate keys back")}},
    [ROLE_WATERMARK] = {.update = {N_("Set the watermark"), N_("Set the watermark")}},
    [ROLE_LOG] = {.update = {N_("Mark the run as rolled back"),
                             N_("Give the run its status back")}},
};

static void assignment_clear(gpointer data)
{
    g_free(((Assignment *)data)->value);
}

static void aggregate_clear(gpointer data)
{
    Aggregate *aggregate = data;
    FREE_EACH(g_free, aggregate->expression, aggregate->value);
}

GArray *aggregates_new(void)
{
    GArray *aggregates = g_array_new(FALSE, FALSE, sizeof(Aggregate));
    g_array_set_clear_func(aggregates, aggregate_clear);
    return aggregates;
}

void aggregates_add(GArray *aggregates, const char *name, const char *expression,
                    const Column *column, const char *value)
{
    const Aggregate aggregate = {name, g_strdup(expression), column, g_strdup(value)};
    g_array_append_val(aggregates, aggregate);
}

Change *change_new(const Table *table, const Table *owner, ChangeRole role)
{
    Change *change = g_new0(Change, 1);
    change->table = table;
    change->owner = owner;
    change->role = role;
    change->titles = &role_titles[role];
    change->rows = -1;
    change->assignments = g_array_new(FALSE, FALSE, sizeof(Assignment));
    g_array_set_clear_func(change->assignments, assignment_clear);
    change->columns = table_stored_columns(table);
    change->key = g_ptr_array_new();
    return change;
}

void change_free(Change *change)
{
    if (change == NULL)
        return;
    g_array_unref(change->assignments);
    g_clear_pointer(&change->aggregates, g_array_unref);
    FREE_EACH(g_ptr_array_unref, change->columns, change->key);
    FREE_EACH(g_free, change->copy, change->where, change->late_where, change->which,
              change->source, change->counter, change->counter_after, change);
}

void change_set(Change *change, const Column *column, const char *value)
{
    const Assignment assignment = {column, g_strdup(value)};
    g_array_append_val(change->assignments, assignment);
}

void change_make_patch(Change *change, bool rewrites)
{
    static const RowTitles titles = {{N_("Delete rows"), N_("Put rows back")},
                                     {N_("Change rows back"), N_("Change rows again")}};
    change->titles = &titles;
    change->patches = change->replay = true;
    change->rewrites = rewrites;
}

bool change_sets(const Change *change, const Column *column)
{
    for (guint i = 0; i < change->assignments->len; i++) {
        if (g_array_index(change->assignments, Assignment, i).column == column)
            return true;
    }
    return false;
}

bool change_is_update(const Change *change)
{
    return change->assignments->len > 0 || change->rewrites;
}

bool change_is_idle(const Change *change)
{
    return change->rows == 0 && !change->restarts && !change->replay;
}

void change_set_titles(Change *change, const RowTitles *titles)
{
    if (titles != NULL && change->role == ROLE_ROWS && !change->patches)
        change->titles = titles;
}

const char *change_title(const Change *change)
{
    const RowTitles *titles = change->titles;
    const bool updates =
        titles->deletion[0] == NULL || (change_is_update(change) && titles->update[0] != NULL);
    return (updates ? titles->update : titles->deletion)[change->backwards];
}

const char *change_role_name(ChangeRole role)
{
    return role_names[role];
}

ChangeRole change_role_named(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(role_names); i++) {
        if (g_strcmp0(name, role_names[i]) == 0)
            return (ChangeRole)i;
    }
    return ROLE_CHILDREN;
}
