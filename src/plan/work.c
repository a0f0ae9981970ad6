#include "plan/work.h"

#include "base/text.h"
#include "plan/change.h"

static void guard_free(gpointer data)
{
    Guard *guard = data;
    FREE_EACH(g_free, guard->comment, guard->when, guard);
}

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
                       .guards = g_ptr_array_new_with_free_func(guard_free),
                       .proofs = g_ptr_array_new_with_free_func(guard_free),
                       .tasks = g_ptr_array_new_with_free_func(task_free),
                       .reloads = g_ptr_array_new_with_free_func(reload_free),
                       .before = text_list_new(),
                       .noted = text_list_new()};
    return g_memdup2(&work, sizeof work);
}

void work_free(Work *work)
{
    FREE_EACH(g_ptr_array_unref, work->changes, work->guards, work->proofs, work->tasks,
              work->before, work->noted, work->reloads);
    FREE_EACH(g_free, work->transaction, work->commit, work);
}

void target_work_free(TargetWork *work)
{
    FREE_EACH(g_free, work->newest_after, work->old_watermark, work->leaving, work->arriving, work);
}

void work_add_guard(Work *work, Refusal why, const char *comment, const char *when)
{
    const Guard guard = {g_strdup(comment), g_strdup(when), why};
    g_ptr_array_add(work->guards, g_memdup2(&guard, sizeof guard));
}

void work_add_proof(Work *work, const char *comment, const char *when)
{
    const Guard proof = {g_strdup(comment), g_strdup(when), REFUSAL_STALE};
    g_ptr_array_add(work->proofs, g_memdup2(&proof, sizeof proof));
}

void work_add_task(Work *work, const char *title, const char *name, const char *sql)
{
    const Task task = {title, g_strdup(name), g_strdup(sql)};
    g_ptr_array_add(work->tasks, g_memdup2(&task, sizeof task));
}

void work_add_reload(Work *work, GStrv command, GStrv environment)
{
    const Reload reload = {g_strdupv(command), environment};
    g_ptr_array_add(work->reloads, g_memdup2(&reload, sizeof reload));
    work->command = ((const Reload *)work->reloads->pdata[0])->command;
}
