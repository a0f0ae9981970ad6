#include "actions/runs.h"

#include "actions/loads.h"
#include "actions/runlog.h"
#include "base/i18n.h"
#include "catalog/layout.h"
#include "plan/loader.h"

typedef struct {
    RunList *list;
    GHashTable *by_id;
    GHashTable *logged; /* the reports that the log of the `runs` setting speaks for */
} Gathering;

static void report_free(gpointer data)
{
    RunReport *report = data;
    run_free(report->run);
    g_ptr_array_unref(report->tables);
    g_free(report);
}

void run_list_free(RunList *list)
{
    if (list == NULL)
        return;
    FREE_EACH(g_ptr_array_unref, list->runs, list->checks);
    catalog_unref(list->catalog);
    g_free(list);
}

static RunReport *find_report(const Gathering *gathering, const char *id)
{
    g_autofree char *key = g_strstrip(g_ascii_strdown(id, -1));
    return g_hash_table_lookup(gathering->by_id, key);
}

static RunReport *add_part(Gathering *gathering, const char *id, const Run *part, bool timed)
{
    RunReport *report = find_report(gathering, id);
    if (report == NULL) {
        report = g_new0(RunReport, 1);
        report->tables = g_ptr_array_new_with_free_func(g_free);
        g_ptr_array_add(gathering->list->runs, report);
        g_hash_table_insert(gathering->by_id, g_strstrip(g_ascii_strdown(id, -1)), report);
    }
    if (report->run == NULL || (timed && !report->timed)) {
        run_free(report->run);
        report->run = run_copy(part);
        g_free(report->run->id);
        report->run->id = g_strdup(id);
        report->timed = timed;
    } else if (timed) {
        run_merge(report->run, part);
    }
    return report;
}

static void add_load(Gathering *gathering, const Table *table, const char *id, const Load *load)
{
    RunReport *report = find_report(gathering, id);
    const bool timed = load->run != NULL || load->time != NULL;
    const Run stamps = {
        .status = load->status, .started = timed ? load->first : load->order, .finished = load->at};
    if (!g_hash_table_contains(gathering->logged, report))
        report = add_part(gathering, id, load->run != NULL ? load->run : &stamps, timed);
    /* The mark in the log has taken the place of the status, which the journal still knows. */
    if (load->undone && report->run->status == STATUS_UNKNOWN)
        report->run->status = load->status;
    if (load->inserted + load->closed == 0 && !load->stamped)
        return;
    RunTable *part =
        report->tables->len > 0 ? report->tables->pdata[report->tables->len - 1] : NULL;
    if (part == NULL || part->table != table) {
        part = g_memdup2(&(RunTable){table, .undone = true}, sizeof *part);
        g_ptr_array_add(report->tables, part);
    }
    part->inserted += load->inserted;
    part->closed += load->closed;
    part->undone &= !load->stamped;
    part->shared |= load->several_runs;
    report->inserted += load->inserted;
    report->closed += load->closed;
}

static bool add_table(Warehouse *warehouse, Gathering *gathering, const Table *table,
                      GError **error)
{
    const Layout *layout = table->layout;
    if (!layout_has_loads(layout) ||
        (table->latest == NULL && warehouse->catalog->runs->len == 0 && layout->run == NULL &&
         loader_of(warehouse, table)->log == NULL && layout_stamp_column(layout) != NULL))
        return true;
    g_autoptr(GError) failure = NULL;
    g_autoptr(Timeline) timeline = loads_read(warehouse, table, &failure);
    if (timeline == NULL) {
        checks_add(gathering->list->checks, CHECK_WARNING, "left-out",
                   N_("The loads of %s are not counted. %s"), table->label, failure->message);
        return error_code(failure) == ERROR_USAGE || warehouse_tolerates(failure, error);
    }
    FOR_EACH (const Load, load, timeline->loads) {
        if (load_run_name(load) != NULL)
            add_load(gathering, table, load_run_name(load), load);
        if (load->rival == NULL || load->rival == load->run)
            continue;
        /* The newest of the runs that share a load has its counts. */
        Load uncounted = *load;
        uncounted.inserted = uncounted.closed = 0;
        add_load(gathering, table, load->rival->id, &uncounted);
    }
    return true;
}

static int newest_first(gconstpointer left, gconstpointer right)
{
    const RunReport *one = *(const RunReport *const *)left;
    const RunReport *other = *(const RunReport *const *)right;
    Moment numbers[2];
    if (one->timed != other->timed)
        return one->timed ? -1 : 1;
    const int order = moment_compare(other->run->started, one->run->started);
    if (order == 0 && moment_parse_number(one->run->id, &numbers[0]) &&
        moment_parse_number(other->run->id, &numbers[1]))
        return moment_compare(numbers[1], numbers[0]);
    return order != 0 ? order : strcmp(other->run->id, one->run->id);
}

RunList *runs_read(Warehouse *warehouse, GError **error)
{
    if (!runlog_is_sound(warehouse->catalog, error))
        return NULL;
    g_autoptr(RunList) list = g_new0(RunList, 1);
    *list = (RunList){catalog_ref(warehouse->catalog), g_ptr_array_new_with_free_func(report_free),
                      checks_new(), .read_at = g_get_monotonic_time()};
    g_autoptr(GHashTable) by_id = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) logged = g_hash_table_new(NULL, NULL);
    Gathering gathering = {list, by_id, logged};
    FOR_EACH (const Run, run, list->catalog->runs)
        g_hash_table_add(logged, add_part(&gathering, run->id, run, true));
    FOR_EACH (const Table, table, list->catalog->listed) {
        if (!add_table(warehouse, &gathering, table, error))
            return NULL;
    }
    FOR_EACH (RunReport, report, list->runs) {
        bool undone = report->tables->len > 0 || report->run->undone;
        FOR_EACH (const RunTable, part, report->tables)
            undone &= part->undone;
        report->run->undone = undone;
    }
    g_ptr_array_sort(list->runs, newest_first);
    list->read_in = g_get_monotonic_time() - list->read_at;
    return g_steal_pointer(&list);
}

const char *run_report_status(const RunReport *report)
{
    return report->run->undone ? _("rolled back") : gettext(status_name(report->run->status));
}

char *run_report_time(const RunReport *report, bool finish)
{
    const Run *run = report->run;
    if (!report->timed || (finish && !run->has_finished))
        return NULL;
    return moment_format(finish ? run->finished : run->started);
}

const char *run_table_note(const RunTable *part)
{
    return part->undone ? _("removed") : part->shared ? _("shared with another run") : NULL;
}

const char *runs_none(const RunList *list)
{
    return list->catalog->run_log != NULL
               ? _("The run log holds no runs.")
               : _("No runs are known. Describe the run log with the setting runs: `loadrewind "
                   "init` looks for it.");
}

static bool share_a_table(const RunReport *one, const RunReport *other)
{
    FOR_EACH (const RunTable, part, one->tables) {
        FOR_EACH (const RunTable, own, other->tables) {
            if (part->table == own->table && !own->undone)
                return true;
        }
    }
    return false;
}

/* Runs of other tables, as another loader's are, neither follow this one nor lead up to it. */
const RunReport *runs_kept_before(const RunList *list, const RunReport *report)
{
    bool passed = false;
    bool followed = false;
    FOR_EACH (const RunReport, other, list->runs) {
        const bool related = other != report && share_a_table(report, other);
        if (passed && related)
            return followed ? other : NULL;
        followed |= related;
        passed |= other == report;
    }
    return NULL;
}
