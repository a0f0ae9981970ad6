#include "plan/work.h"

#include "base/text.h"
#include "plan/change.h"

static void guard_free(gpointer data)
{
    Guard *guard = data;
    g_free(guard->comment);
    g_free(guard->when);
    g_free(guard);
}

static void task_free(gpointer data)
{
    Task *task = data;
    g_free(task->name);
    g_free(task->sql);
    g_free(task);
}

Work *work_new(const struct Loader *const *loaders)
{
    const Work work = {.loaders = loaders,
                       .changes = g_ptr_array_new_with_free_func((GDestroyNotify)change_free),
                       .guards = g_ptr_array_new_with_free_func(guard_free),
                       .tasks = g_ptr_array_new_with_free_func(task_free),
                       .before = text_list_new(),
                       .noted = text_list_new()};
    return g_memdup2(&work, sizeof work);
}

void work_free(Work *work)
{
    GPtrArray *arrays[] = {work->changes, work->guards, work->tasks, work->before, work->noted};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_ptr_array_unref(arrays[i]);
    g_strfreev(work->command);
    g_strfreev(work->environment);
    g_free(work->transaction);
    g_free(work->commit);
    g_free(work);
}

void target_work_free(TargetWork *work)
{
    g_free(work->newest_after);
    g_free(work->old_watermark);
    g_free(work->leaving);
    g_free(work->arriving);
    g_free(work);
}

void work_add_guard(Work *work, const char *why, const char *comment, const char *when)
{
    const Guard guard = {g_strdup(comment), g_strdup(when), why};
    g_ptr_array_add(work->guards, g_memdup2(&guard, sizeof guard));
}

void work_add_task(Work *work, const char *title, const char *name, const char *sql)
{
    const Task task = {title, g_strdup(name), g_strdup(sql)};
    g_ptr_array_add(work->tasks, g_memdup2(&task, sizeof task));
}
