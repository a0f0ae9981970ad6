#include "loaders/yres/checks.h"

#include "base/i18n.h"
#include "base/text.h"
#include "catalog/layout.h"
#include "journal/journal.h"
#include "loaders/book.h"
#include "loaders/yres/archive.h"
#include "loaders/yres/books.h"
#include "plan/change.h"
#include "plan/work.h"
#include "script/guard.h"
#include "sql/quote.h"

enum { DELETED_PROCESS, DELETED_FROM, DELETED_USER, DELETED_STATUS, DELETED_TIME };
enum { MOST_SIBLINGS_ASKED = 5, SHARED_ID_LENGTH = 30 };

/* DeletedLoads has no documented column for its own time, though a warehouse may have one. */
static const char *own_time_column(const Table *deleted)
{
    for (guint i = 0; deleted != NULL && i < deleted->columns->len; i++) {
        const Column *column = deleted->columns->pdata[i];
        if ((column->type == TYPE_TIME || column->type == TYPE_ZONED) &&
            !text_matches("DateFrom", column->name) && !text_matches("DateTo", column->name))
            return column->name;
    }
    return "";
}

static bool read_process_time(Warehouse *warehouse, const char *process, char **time,
                              GError **error)
{
    const Table *log = yres_books(warehouse->catalog).process_log;
    g_autofree char *where =
        process != NULL ? book_filter(warehouse->dialect, log, "processID", NAMES(process)) : NULL;
    g_autoptr(Rows) rows = book_read(warehouse, log, NAMES("timestamp"), where, NULL, error);
    *time = rows != NULL ? g_strdup(rows_text(rows, 0, 0)) : NULL;
    return rows != NULL;
}

static bool is_in_our_journal(const Warehouse *warehouse, const char *process)
{
    for (guint i = 0; process != NULL && i < warehouse->actions->len; i++) {
        if (g_ascii_strncasecmp(((const Action *)warehouse->actions->pdata[i])->id, process,
                                SHARED_ID_LENGTH) == 0)
            return true;
    }
    return false;
}

static bool may_have_left_rows(const Load *load)
{
    const Run *run = load->run;
    return run != NULL && (run->status == STATUS_SUCCEEDED || run->status == STATUS_FAILED) &&
           (run->added > 0 || run->changed > 0 || run->closed > 0 ||
            (run->added < 0 && run->changed < 0 && run->closed < 0));
}

/* The logged runs after the boundary that have lost their rows, up to the next load that has some.
 */
static GPtrArray *runs_removed(const Timeline *timeline, const Moment *from)
{
    GPtrArray *loads = g_ptr_array_new();
    for (guint i = timeline->loads->len; i-- > 0;) {
        Load *load = timeline->loads->pdata[i];
        Moment stamp = load->at;
        if (!load->stamped && load->run != NULL)
            moment_parse(load->run->stamp, &stamp);
        if (from != NULL && moment_compare(stamp, *from) <= 0)
            continue;
        if (load->stamped)
            break;
        if (!load->undone && may_have_left_rows(load))
            g_ptr_array_add(loads, load);
    }
    return loads;
}

static bool cross_out(Warehouse *warehouse, Timeline *timeline, const Rows *rows, guint row,
                      GError **error)
{
    Moment from;
    Moment when;
    const bool is_reset = !moment_parse(rows_text(rows, row, DELETED_FROM), &from);
    timeline->was_reset |= is_reset;
    g_autoptr(GPtrArray) loads = runs_removed(timeline, is_reset ? NULL : &from);
    g_autofree char *time = g_strdup(rows_text(rows, row, DELETED_TIME));
    if (loads->len > 0 && time == NULL &&
        !read_process_time(warehouse, rows_text(rows, row, DELETED_PROCESS), &time, error))
        return false;
    const bool timed = moment_parse(time, &when);
    FOR_EACH (Load, load, loads) {
        if (timed && moment_compare(load->at, when) > 0)
            break;
        load->undone = true;
        load->removed_by = g_strdup(rows_text(rows, row, DELETED_USER));
        load->removed_at = timed ? moment_format(when) : NULL;
    }
    return true;
}

static bool read_deleted_loads(Warehouse *warehouse, Timeline *timeline, GError **error)
{
    const Table *deleted = yres_books(timeline->catalog).deleted_loads;
    g_autofree char *where =
        table_column(deleted, "DateFrom") != NULL
            ? yres_names_table(warehouse->dialect, deleted, "TableName", timeline->table)
            : NULL;
    g_autoptr(Rows) rows =
        book_read(warehouse, deleted,
                  NAMES("ProcessID", "DateFrom", "AppUSer", "Status", own_time_column(deleted)),
                  where, NULL, error);
    for (guint row = 0; rows != NULL && row < rows->count; row++) {
        if (status_parse(rows_text(rows, row, DELETED_STATUS)) == STATUS_SUCCEEDED &&
            !is_in_our_journal(warehouse, rows_text(rows, row, DELETED_PROCESS)) &&
            !cross_out(warehouse, timeline, rows, row, error))
            return false;
    }
    return rows != NULL;
}

/* Where times are text, 2999-01-01 has several spellings. The loader's other tables show its own.
 */
static bool borrow_marker(Warehouse *warehouse, Timeline *timeline, GError **error)
{
    const Layout *layout = timeline->table->layout;
    Marker *marker = timeline->markers->len > 0 ? timeline->markers->pdata[0] : NULL;
    if (marker == NULL || !marker->made || layout->open != NULL ||
        warehouse->dialect->has_time_types)
        return true;
    guint asked = 0;
    for (guint i = 0; asked < MOST_SIBLINGS_ASKED && i < timeline->catalog->listed->len; i++) {
        const Table *other = timeline->catalog->listed->pdata[i];
        if (other == timeline->table || yres_table(other) == NULL ||
            !layout_has_loads(other->layout))
            continue;
        asked++;
        g_autofree char *end = sql_shown(warehouse->dialect, "t", other->layout->valid_to);
        g_autofree char *open =
            sql_compare(warehouse->dialect, "t", other->layout->valid_to, ">=", "2999-01-01");
        g_autoptr(Rows) rows =
            warehouse_ask(warehouse, error, "first_rows", "columns", end, "source", other->sql,
                          "where", open, "limit", "1", NULL);
        if (rows == NULL)
            return false;
        if (rows->count > 0) {
            text_take(&marker->end, g_strdup(rows_text(rows, 0, 0)));
            break;
        }
    }
    return true;
}

bool yres_inspect(Warehouse *warehouse, Timeline *timeline, GError **error)
{
    FOR_EACH (Run, run, timeline->runs) {
        const char *usual = yres_table(timeline->table)->load_type;
        if (run->type == NULL && usual != NULL && *usual != '\0')
            run->type = g_strdup(usual);
    }
    FOR_EACH (const Load, load, timeline->loads)
        timeline->many_current |= load->run != NULL && text_same(load->run->type, "ADDITIONAL");
    if (!read_deleted_loads(warehouse, timeline, error))
        return false;
    /* A skipped run leaves the table as the run before it did, a failed one too. */
    FOR_EACH (const Load, load, timeline->loads) {
        if (timeline->last == NULL && !load->undone && load->status != STATUS_SKIPPED)
            timeline->last = load;
    }
    return borrow_marker(warehouse, timeline, error);
}

static void check_overwrite(Plan *plan, const Target *target)
{
    const GPtrArray *loads = target->timeline->loads;
    const char *label = target->table->label;
    for (guint i = 0; i < loads->len && loads->pdata[i] != target->keeps; i++) {
        const Load *load = loads->pdata[i];
        const Run *run = load->run;
        const bool ran = run != NULL && !load->undone && run->status != STATUS_PLANNED &&
                         run->status != STATUS_SKIPPED;
        const bool overwrote =
            run != NULL
                ? ran && text_same(run->type, "OVERWRITE")
                : load->stamped && text_same(yres_table(target->table)->load_type, "OVERWRITE");
        /* Rows from before an overwrite show that it never got as far as its TRUNCATE. */
        if (overwrote && (target->keeps == NULL || load->status != STATUS_FAILED)) {
            checks_add(
                plan->checks, CHECK_BLOCKER, "history-gone",
                N_("The load %s of %s was an OVERWRITE, which truncated all that came before "
                   "it. Reset the table and load it again, or restore a backup."),
                load->id, label);
            return;
        }
    }
}

/* A reset, an overwrite and a purge all take versions away, and leave their keys. */
static bool may_have_lost_versions(const Timeline *timeline)
{
    bool lost = timeline->was_reset || yres_table(timeline->table)->archive.on;
    FOR_EACH (const Run, run, timeline->runs)
        lost |= text_same(run->type, "OVERWRITE") || text_same(run->type, "ARCHIVING");
    return lost;
}

/* By its hash alone, such a key looks new when its row returns. Its number shows that it is not. */
static bool check_returned_keys(Warehouse *warehouse, Plan *plan, const Target *target,
                                GError **error)
{
    const Bookkeeping *keys = &target->table->layout->surrogates;
    const Column *number = table_column(keys->table, "intKey");
    if (keys->column != NULL || number == NULL || !may_have_lost_versions(target->timeline))
        return true;
    g_autofree char *name = sql_column("t", number);
    FOR_EACH (const Change, change, plan->work->changes) {
        if (change->owner != target->table || change->role != ROLE_SURROGATES || change->replay ||
            change->stage > 0)
            continue;
        g_autofree char *stays = sql_unless(change->where);
        g_autofree char *where =
            g_strdup_printf("%s AND %s < (SELECT MAX(%s) FROM %s AS t WHERE %s AND %s)",
                            change->where, name, name, keys->table->sql, keys->where, stays);
        bool older = false;
        if (!warehouse_any(warehouse, keys->table->sql, where, &older, error))
            return false;
        if (older)
            checks_add(
                plan->checks, CHECK_BLOCKER, "loader-state",
                N_("Some surrogate keys that only the removed loads of %s use are older than "
                   "those loads: they outlived a reset, an overwrite or archiving. Accept "
                   "this to delete them too."),
                target->table->label);
    }
    return true;
}

/* A run with one of these statuses that the plan has not reckoned with stops the script. */
static bool guard_runs(Warehouse *warehouse, Plan *plan, const Target *target,
                       const char *const *statuses, Refusal why, GError **error)
{
    const Table *log = yres_books(plan->catalog).load_log;
    g_autofree char *ours = yres_names_table(warehouse->dialect, log, "TargetTable", target->table);
    g_autofree char *such = book_filter(warehouse->dialect, log, "LoadStatus", statuses);
    g_autofree char *where =
        ours != NULL && such != NULL ? g_strconcat(ours, "\n    AND ", such, NULL) : NULL;
    g_autoptr(Phrase) unreadable = NULL;
    g_autoptr(Rows) known =
        book_read(warehouse, log, NAMES("LoadStatus"), where, &unreadable, error);
    if (known == NULL || where == NULL || unreadable != NULL)
        return known != NULL;
    const bool running = why == REFUSAL_RUNNING;
    /* The plan is blocked for each that its timeline has, unless that is accepted. */
    guint allowed = running ? 0 : known->count;
    FOR_EACH (const Run, run, target->timeline->runs)
        allowed += running && (run->status == STATUS_RUNNING || run->status == STATUS_PLANNED);
    g_autofree char *what =
        g_strdup_printf("%s loads in %s", running ? "planned or running" : "failed", log->label);
    guard_add(plan, GUARD_BEFORE,
              &(Guard){.why = why,
                       running ? "a load has been planned or started" : "a load has failed since",
                       target->table->label,
                       what,
                       log->sql,
                       where,
                       allowed,
                       .at_most = true});
    return true;
}

static bool guard_log(Warehouse *warehouse, Plan *plan, const Target *target, GError **error)
{
    return guard_runs(warehouse, plan, target, NAMES("RUNNING", "PLANNED"), REFUSAL_RUNNING,
                      error) &&
           (plan->request->kind != ACTION_ROLLBACK ||
            guard_runs(warehouse, plan, target, NAMES("FAILED"), REFUSAL_STALE, error));
}

bool yres_check(Warehouse *warehouse, Plan *plan, Target *target, GError **error)
{
    const ActionKind kind = plan->request->kind;
    const GPtrArray *own = target->table->layout->checks;
    for (guint i = 0; (kind == ACTION_RESET || kind == ACTION_UNDO) && i < own->len; i++)
        checks_copy(plan->checks, own->pdata[i]);
    if ((kind == ACTION_ROLLBACK || kind == ACTION_BACKOUT) && target->work->backouts == NULL &&
        (target->removes->len > 0 || target->keeps == NULL)) {
        check_overwrite(plan, target);
        if (!yres_check_archive(warehouse, plan, target, error) ||
            !check_returned_keys(warehouse, plan, target, error))
            return false;
    }
    return guard_log(warehouse, plan, target, error);
}
