#include "plan/work.h"

#include "base/text.h"
#include "plan/change.h"

static void task_free(gpointer data)
{
    Task *task = data;
    FREE_EACH(g_free, task->name, task->sql, task);
}

static void reload_free(gpointer data)
{
    Reload *reload = data;
    FREE_EACH(g_strfreev, reload->command, reload->environment);
    g_free(reload);
}

Work *work_new(const struct Loader *const *loaders)
{
    const Work work = {.loaders = loaders,
                       .changes = g_ptr_array_new_with_free_func((GDestroyNotify)change_free),
                       .guards = {text_list_new(), text_list_new(), text_list_new()},
                       .stops = g_ptr_array_new(),
                       .tasks = g_ptr_array_new_with_free_func(task_free),
                       .preludes = g_ptr_array_new_with_free_func(task_free),
                       .patched = g_ptr_array_new(),
                       .arrivals = g_ptr_array_new_with_free_func((GDestroyNotify)change_free),
                       .departures = g_ptr_array_new_with_free_func((GDestroyNotify)change_free),
                       .spares = text_list_new(),
                       .recorded = g_ptr_array_new(),
                       .locked = g_ptr_array_new(),
                       .reloads = g_ptr_array_new_with_free_func(reload_free),
                       .before = text_list_new(),
                       .noted = text_list_new()};
    return g_memdup2(&work, sizeof work);
}

void work_free(Work *work)
{
    for (GuardPoint point = 0; point < GUARD_POINTS; point++)
        g_ptr_array_unref(work->guards[point]);
    FREE_EACH(g_ptr_array_unref, work->changes, work->stops, work->tasks, work->preludes,
              work->patched, work->arrivals, work->departures, work->spares, work->recorded,
              work->locked, work->before, work->noted, work->reloads);
    FREE_EACH(g_free, work->transaction, work->commit, work);
}

void target_work_free(TargetWork *work)
{
    g_clear_pointer(&work->key, g_ptr_array_unref);
    g_clear_pointer(&work->backouts, g_array_unref);
    FREE_EACH(g_free, work->newest_after, work->old_watermark, work->leaving, work->arriving, work);
}

Task *task_new(const char *title, const char *name, const char *sql)
{
    const Task task = {title, g_strdup(name), g_strdup(sql)};
    return g_memdup2(&task, sizeof task);
}

void work_add_task(Work *work, const char *title, const char *name, const char *sql)
{
    g_ptr_array_add(work->tasks, task_new(title, name, sql));
}

void work_add_reload(Work *work, GStrv command, GStrv environment)
{
    const Reload reload = {g_strdupv(command), environment};
    g_ptr_array_add(work->reloads, g_memdup2(&reload, sizeof reload));
    work->command = ((const Reload *)work->reloads->pdata[0])->command;
}

void work_watch(Work *work, const Table *table, bool locks)
{
    g_ptr_array_add(work->recorded, (gpointer)table);
    if (locks)
        g_ptr_array_add(work->locked, (gpointer)table);
}

void work_order_changes(Work *work)
{
    while (work->arrivals->len > 0)
        g_ptr_array_add(work->changes, g_ptr_array_steal_index(work->arrivals, 0));
    while (work->departures->len > 0)
        g_ptr_array_add(work->changes, g_ptr_array_steal_index(work->departures, 0));
}

static void add_select(char **selects, const char *source)
{
    if (source != NULL)
        text_take(selects,
                  g_strdup_printf("%s%sSELECT t.* FROM %s AS t", *selects != NULL ? *selects : "",
                                  *selects != NULL ? " UNION ALL " : "", source));
}

void target_work_show(TargetWork *work, GPtrArray *key, const char *leaving, const char *arriving)
{
    if (work->key == NULL)
        work->key = g_ptr_array_ref(key);
    add_select(&work->leaving, leaving);
    add_select(&work->arriving, arriving);
}
