#include "config/runs.h"

#include "base/i18n.h"
#include "base/text.h"
#include "config/settings.h"

void runs_setting_free(RunsSetting *runs)
{
    if (runs == NULL)
        return;
    FREE_EACH(g_strfreev, runs->succeeded, runs->running);
    FREE_EACH(g_free, runs->origin, runs->table, runs->query, runs->id, runs->started,
              runs->finished, runs->status, runs->target, runs->error, runs->rolled_back, runs);
}

static char *plain_status(const char *status)
{
    char *plain = g_strstrip(g_strdup(status));
    if (text_same(plain, "true") || text_same(plain, "false"))
        text_take(&plain, g_strdup(text_same(plain, "true") ? "1" : "0"));
    return plain;
}

bool runs_status_is(const char *status, const char *value)
{
    if (status == NULL || value == NULL)
        return false;
    g_autofree char *one = plain_status(status);
    g_autofree char *other = plain_status(value);
    return text_same(one, other);
}

bool runs_status_in(const char *status, GStrv values)
{
    for (; values != NULL && *values != NULL; values++) {
        if (runs_status_is(status, *values))
            return true;
    }
    return false;
}

static bool read_status(const Source *source, const config_setting_t *setting, void *field,
                        GError **error)
{
    const int type = config_setting_type(setting);
    if (type == CONFIG_TYPE_BOOL)
        *(char **)field = g_strdup(config_setting_get_bool(setting) != 0 ? "true" : "false");
    else if (type == CONFIG_TYPE_INT || type == CONFIG_TYPE_INT64)
        *(char **)field = g_strdup_printf("%lld", config_setting_get_int64(setting));
    else
        return setting_text(source, setting, field, error);
    return true;
}

static bool read_statuses(const Source *source, const config_setting_t *setting, void *field,
                          GError **error)
{
    return settings_read_list(source, setting, read_status, field, error);
}

static bool check_apart(const Source *source, const config_setting_t *group, const char *name,
                        const char *status, const char *other, GStrv values, GError **error)
{
    return !runs_status_in(status, values) ||
           source_fail(source, settings_find(group, name), error, _("%s must differ from %s."),
                       name, other);
}

static bool check_statuses(const Source *source, const config_setting_t *group,
                           const RunsSetting *runs, GError **error)
{
    for (GStrv status = runs->running; status != NULL && *status != NULL; status++) {
        if (!check_apart(source, group, "running", *status, "succeeded", runs->succeeded, error))
            return false;
    }
    return settings_need(source, group, "status", "succeeded", error) &&
           settings_need(source, group, "succeeded", "status", error) &&
           settings_need(source, group, "running", "status", error) &&
           settings_need(source, group, "rolled_back", "status", error) &&
           settings_need(source, group, "rolled_back", "table", error) &&
           check_apart(source, group, "rolled_back", runs->rolled_back, "succeeded",
                       runs->succeeded, error) &&
           check_apart(source, group, "rolled_back", runs->rolled_back, "running", runs->running,
                       error);
}

bool setting_runs(const Source *source, const config_setting_t *setting, void *field,
                  GError **error)
{
    static const Setting table[] = {
        {"table", setting_text, offsetof(RunsSetting, table), false},
        {"query", setting_text, offsetof(RunsSetting, query), false},
        {"id", setting_text, offsetof(RunsSetting, id), true},
        {"started", setting_text, offsetof(RunsSetting, started), true},
        {"finished", setting_text, offsetof(RunsSetting, finished), false},
        {"status", setting_text, offsetof(RunsSetting, status), false},
        {"succeeded", read_statuses, offsetof(RunsSetting, succeeded), false},
        {"running", read_statuses, offsetof(RunsSetting, running), false},
        {"target", setting_text, offsetof(RunsSetting, target), false},
        {"error", setting_text, offsetof(RunsSetting, error), false},
        {"rolled_back", read_status, offsetof(RunsSetting, rolled_back), false},
        {0},
    };
    RunsSetting *runs = *(RunsSetting **)field = g_new0(RunsSetting, 1);
    runs->origin = source_origin(source, setting);
    if (!settings_read(source, setting, table, runs, error))
        return false;
    if ((runs->table == NULL) == (runs->query == NULL))
        return source_fail(source, setting, error, _("runs needs either table or query."));
    /* A query becomes part of a script, in which sqlcmd would take this for a variable. */
    if (strstr(runs->query != NULL ? runs->query : runs->table, "$(") != NULL)
        return source_fail(source, setting, error,
                           _("runs holds $(, which cannot be made safe in a script."));
    if (runs->query != NULL && g_str_has_suffix(g_strstrip(runs->query), ";"))
        runs->query[strlen(runs->query) - 1] = '\0';
    return check_statuses(source, setting, runs, error);
}

static void relation_free(void *data)
{
    Relation *relation = data;
    FREE_EACH(g_strfreev, relation->columns, relation->parent_columns);
    FREE_EACH(g_free, relation->origin, relation->table, relation->parent, relation);
}

GPtrArray *relation_list_new(void)
{
    return g_ptr_array_new_with_free_func(relation_free);
}

static bool read_relation(const Source *source, const config_setting_t *group, void *relations,
                          GError **error)
{
    static const Setting table[] = {
        {"table", setting_text, offsetof(Relation, table), true},
        {"column", setting_names, offsetof(Relation, columns), true},
        {"parent", setting_text, offsetof(Relation, parent), true},
        {"parent_column", setting_names, offsetof(Relation, parent_columns), true},
        {0},
    };
    Relation *relation = g_new0(Relation, 1);
    relation->origin = source_origin(source, group);
    g_ptr_array_add(relations, relation);
    if (!settings_read(source, group, table, relation, error))
        return false;
    return g_strv_length(relation->columns) == g_strv_length(relation->parent_columns) ||
           source_fail(source, group, error,
                       _("column and parent_column must name as many columns."));
}

bool setting_relations(const Source *source, const config_setting_t *setting, void *field,
                       GError **error)
{
    return settings_each_listed(source, setting, read_relation, *(GPtrArray **)field, error);
}
