#include "loaders/yres/archive.h"

#include "base/i18n.h"
#include "base/text.h"
#include "loaders/book.h"
#include "loaders/yres/books.h"
#include "loaders/yres/log.h"
#include "loaders/yres/settings.h"

/* Whether a run at that time would purge only versions that had ended by the load to keep. */
static bool retention_covers(const YresArchive *archive, const Load *kept, Moment run)
{
    if (kept == NULL || archive->years + archive->months + archive->days == 0)
        return false;
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(run.seconds);
    g_autoptr(GDateTime) cutoff =
        time != NULL
            ? g_date_time_add_full(time, -archive->years, -archive->months, -archive->days, 0, 0, 0)
            : NULL;
    return time != NULL && (cutoff == NULL || g_date_time_to_unix(cutoff) <= kept->at.seconds);
}

/* CLOSED purges every version that ended before its cutoff, so an old one shows that none has. */
static bool has_older_ends(const Target *target)
{
    FOR_EACH (const Load, load, target->timeline->loads) {
        if (load_is_live(load) && load->closed > 0 &&
            moment_compare(load->at, target->keeps->at) <= 0)
            return true;
    }
    return false;
}

/* Logs are pruned, so their silence counts only as far back as they go. */
static bool may_be_purged_unlogged(const YresArchive *archive, const Target *target)
{
    if (!archive->on || target->keeps == NULL)
        return false;
    if (!archive->closed_only)
        return target->keeps->run == NULL;
    return !retention_covers(archive, target->keeps, moment_now()) && !has_older_ends(target);
}

bool yres_check_archive(Warehouse *warehouse, Plan *plan, const Target *target, GError **error)
{
    const YresArchive *archive = &yres_table(target->table)->archive;
    const Load *kept = target->keeps;
    bool logged = false;
    Moment last = {0};
    if (!yres_last_archiving(warehouse, target->timeline, &logged, &last, error))
        return false;
    if (logged && (kept == NULL || moment_compare(last, kept->at) > 0)) {
        g_autofree char *time = moment_format(last);
        if (!retention_covers(archive, kept, last))
            checks_add(plan->checks, CHECK_BLOCKER, "history-gone",
                       N_("Archiving ran on %s at %s, after the load to keep, and may have purged "
                          "versions that this plan would reopen. Accept this if it purges only "
                          "versions that were closed before that load."),
                       target->table->label, time);
        return true;
    }
    bool copies_only = false;
    if (logged || !may_be_purged_unlogged(archive, target))
        return true;
    if (!yres_setting_is_off(warehouse, "ArchivingPurgeEnabled", &copies_only, error))
        return false;
    if (!copies_only)
        checks_add(plan->checks, CHECK_BLOCKER, "history-gone",
                   N_("Archiving is set up for %s, and may have purged versions of the load %s "
                      "since. Accept this only if it has not run since that load, or only copied."),
                   target->table->label, kept->id);
    return true;
}
