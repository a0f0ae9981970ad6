#include "loaders/yres/procedures.h"

#include "actions/apply.h"
#include "actions/loads.h"
#include "actions/reset.h"
#include "actions/rollback.h"
#include "base/i18n.h"
#include "base/text.h"
#include "catalog/facts.h"
#include "catalog/lookup.h"
#include "loaders/book.h"
#include "loaders/yres/books.h"
#include "loaders/yres/install.h"
#include "plan/change.h"
#include "plan/work.h"
#include "script/script.h"
#include "shapes/fingerprint.h"
#include "sql/quote.h"

/* PRINT sends at most 4,000 characters of nvarchar, or 8,000 of varchar. */
enum { LONGEST_WIDE_PRINT = 4000, LONGEST_PRINT = 8000 };

typedef struct {
    GString *text;
    bool continues; /* the last message was as long as one can be */
    bool cut;
} Printed;

typedef struct {
    ProcedureState state;
    char *boundary; /* @DateTime as SQL; NULL for a reset */
} Call;

static void call_clear(Call *call)
{
    g_free(call->boundary);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Call, call_clear)

static const char *procedure_of(const Plan *plan)
{
    return plan->request->kind == ACTION_RESET ? YRES_SCHEMA ".spReset" : YRES_SCHEMA ".spRollback";
}

static void on_print(const char *text, bool cut, void *data)
{
    Printed *printed = data;
    const glong length = g_utf8_validate(text, -1, NULL) ? g_utf8_strlen(text, -1) : 0;
    if (printed->text->len > 0 && !printed->continues)
        g_string_append_c(printed->text, '\n');
    g_string_append(printed->text, text);
    printed->continues = length == LONGEST_WIDE_PRINT || length == LONGEST_PRINT;
    printed->cut |= cut;
}

/* The vendor's may take nothing but a bare name, and has its own way to the schema. */
static const char *name_for(const Plan *plan, const Call *call, const Table *table)
{
    const YresTable *own = yres_table(table);
    if (call->state == PROCEDURE_FOREIGN && own != NULL && !own->has_twin)
        return table->name;
    g_autoptr(GPtrArray) alike = catalog_candidates(plan->catalog, NULL, table->name);
    return alike->len > 1 ? table->label : table->name;
}

static char *write_call(const Plan *plan, const Call *call, bool execute)
{
    const Dialect *dialect = plan->catalog->dialect;
    const Table *table = ((const Target *)plan->targets->pdata[0])->table;
    const char *boundary = call->boundary;
    g_autofree char *name = sql_text(dialect, name_for(plan, call, table));
    g_autofree char *user = sql_text(dialect, plan->request->user);
    GString *sql = g_string_new(NULL);
    g_string_printf(sql, "DECLARE @table nvarchar(1024) = %s, @user nvarchar(4000) = %s;\n", name,
                    user);
    if (boundary != NULL)
        g_string_append_printf(sql, "DECLARE @boundary datetime2 = %s;\n", boundary);
    g_autofree char *arguments =
        g_strdup_printf("@Execute = %d, @HIS_TABLE = @table,\n    %s@AppUser = @user", execute,
                        boundary != NULL ? "@DateTime = @boundary, " : "");
    sql_append(sql, dialect, "call", "procedure", procedure_of(plan), "arguments", arguments, NULL);
    return g_string_free(sql, FALSE);
}

static bool append_printed(Warehouse *warehouse, Plan *plan, const Call *call, GString *work,
                           GError **error)
{
    if (warehouse->options.read_only || warehouse->database_read_only) {
        sql_comment(work,
                    "The procedure's script is not shown, as printing it writes an audit row.");
        return true;
    }
    g_autoptr(Db) db = warehouse_open_for_messages(warehouse, error);
    if (db == NULL)
        return false;
    g_autoptr(GString) text = g_string_new(NULL);
    Printed printed = {.text = text};
    g_autofree char *sql = write_call(plan, call, false);
    db->notice = on_print;
    db->notice_data = &printed;
    if (!db_execute(db, sql, error)) {
        if (call->state == PROCEDURE_OLDER)
            error_append(error,
                         _("%s is that of an earlier release. `loadrewind install` upgrades it."),
                         procedure_of(plan));
        return false;
    }
    sql_comment(work, "With @Execute = 0, %s prints:", procedure_of(plan));
    sql_comment_lines(work, text->str);
    if (printed.cut || printed.continues)
        checks_add(plan->checks, CHECK_WARNING, "script-cut",
                   N_("The script that %s prints ends just where PRINT cuts text, so it may go on "
                      "beyond what is shown."),
                   procedure_of(plan));
    return true;
}

static Rows *read_audit(Warehouse *warehouse, const Table *table, Phrase **unreadable,
                        GError **error)
{
    const Table *deleted = yres_books(warehouse->catalog).deleted_loads;
    g_autofree char *where = yres_names_table(warehouse->dialect, deleted, "TableName", table);
    if (where == NULL || table_column(deleted, "Status") == NULL)
        phrase_set(unreadable, N_("%s has no column %s"), "DeletedLoads", "Status");
    return book_read(warehouse, deleted, NAMES("Status"), where, unreadable, error);
}

/* The first status that the audit has gained since the plan was made, or NULL. */
static char *new_status(const Plan *plan, const Rows *audit)
{
    g_autoptr(GPtrArray) known = g_ptr_array_copy(plan->work->noted, NULL, NULL);
    g_ptr_array_set_free_func(known, NULL);
    const char *found = NULL;
    for (guint row = 0; row < audit->count; row++) {
        const char *status = rows_text(audit, row, 0);
        guint index = 0;
        if (status != NULL && g_ptr_array_find_with_equal_func(known, status, g_str_equal, &index))
            g_ptr_array_remove_index_fast(known, index);
        else if (status != NULL && !text_matches("*printed*", status))
            found = found == NULL || status_parse(status) == STATUS_SUCCEEDED ? status : found;
    }
    return g_strdup(found);
}

/* For a login that may read nothing, the log that the call returned is the only witness. */
static char *status_in_log(const Rows *log)
{
    guint code = 0;
    guint message = 0;
    if (log == NULL || log->count == 0 || !rows_find_column(log, "returnCode", &code))
        return NULL;
    for (guint row = 0; row < log->count; row++) {
        const char *text =
            rows_find_column(log, "errorMessage", &message) ? rows_text(log, row, message) : NULL;
        if (rows_number(log, row, code) >= 8)
            return g_strconcat("Failed: ", text, NULL);
    }
    return g_strdup("Succeeded");
}

typedef enum { TABLE_UNSEEN, TABLE_AS_BEFORE, TABLE_AS_PLANNED, TABLE_OTHERWISE } TableState;

/* Whether the watermark or any key that was to go is still as it was. */
static bool any_left_over(Warehouse *warehouse, const Plan *plan, bool *still)
{
    *still = false;
    for (guint i = 0; !*still && i < plan->work->changes->len; i++) {
        const Change *change = plan->work->changes->pdata[i];
        if (change->role != ROLE_CHILDREN && change->role != ROLE_ROWS && change->rows > 0 &&
            !warehouse_any(warehouse, change->table->sql, change->where, still, NULL))
            return false;
    }
    return true;
}

static TableState look_at_table(Warehouse *warehouse, const Plan *plan)
{
    const Target *target = plan->targets->pdata[0];
    g_autoptr(Timeline) now =
        target->timeline != NULL ? loads_read(warehouse, target->table, NULL) : NULL;
    bool left_over = false;
    if (now == NULL || !any_left_over(warehouse, plan, &left_over))
        return TABLE_UNSEEN;
    const char *newest = timeline_newest(now) != NULL ? timeline_newest(now)->id : NULL;
    const Load *was = timeline_newest(target->timeline);
    if (now->rows == target->work->rows_after &&
        g_strcmp0(newest, target->work->newest_after) == 0 && !left_over)
        return TABLE_AS_PLANNED;
    const bool same =
        now->rows == target->timeline->rows && g_strcmp0(newest, was != NULL ? was->id : NULL) == 0;
    return same && (was == NULL || was->closed == timeline_newest(now)->closed) ? TABLE_AS_BEFORE
                                                                                : TABLE_OTHERWISE;
}

static bool judge(Warehouse *warehouse, const Plan *plan, const Rows *result, const GError *failure,
                  GError **error)
{
    g_autoptr(Phrase) unreadable = NULL;
    g_autoptr(Rows) audit =
        read_audit(warehouse, ((const Target *)plan->targets->pdata[0])->table, &unreadable, NULL);
    g_autofree char *status =
        audit != NULL && unreadable == NULL ? new_status(plan, audit) : status_in_log(result);
    const TableState state = look_at_table(warehouse, plan);
    const bool reported = status_parse(status) == STATUS_SUCCEEDED;
    const bool unrecorded = status == NULL && failure == NULL && unreadable != NULL;
    if ((reported && state == TABLE_UNSEEN && failure == NULL) ||
        ((reported || unrecorded) && state == TABLE_AS_PLANNED))
        return true;
    const bool interrupted = failure != NULL && error_code(failure) == ERROR_INTERRUPTED;
    const ErrorCode unchanged = interrupted ? ERROR_INTERRUPTED : ERROR_FAILED;
    error_set(error, state == TABLE_AS_BEFORE ? unchanged : ERROR_OUTCOME_UNKNOWN,
              _("%s reports: %s"), procedure_of(plan),
              failure != NULL  ? failure->message
              : status != NULL ? status
                               : _("no outcome"));
    error_append(error, "%s",
                 state == TABLE_AS_BEFORE ? _("The table is as it was before.")
                 : state == TABLE_AS_PLANNED
                     ? _("Yet the table is as planned. Read Config.ProcessLog.")
                 : state == TABLE_UNSEEN
                     ? _("This login cannot see what became of the table.")
                     : _("The table, its keys or its watermark are neither as before nor "
                         "as planned. Look with `loadrewind loads` before the next load."));
    return false;
}

static char *literal_of(const Dialect *dialect, Moment at)
{
    static const Column column = {.declared = "datetime2", .type = TYPE_TIME};
    g_autofree char *text = stamp_format(&(Stamp){.grain = GRAIN_SECOND, .separator = 'T'}, at,
                                         MIN(moment_digits(at), 7));
    return sql_value(dialect, &column, text);
}

/* A login with EXECUTE alone sees no table: the name and the time go to the procedure as typed. */
static bool plan_unseen(Warehouse *warehouse, Plan *plan, Call *call, GError **error)
{
    const Request *request = plan->request;
    g_autofree char *schema = NULL;
    g_autofree char *name = NULL;
    Stamp time = {0};
    lookup_split(request->tables[0], &schema, &name);
    if (*name == '\0' || strpbrk(name, "*?") != NULL)
        return error_set(error, ERROR_USAGE, _("Name a table."));
    if (request->kind == ACTION_ROLLBACK &&
        (request->to == NULL || !stamp_parse(request->to, &time) || time.grain != GRAIN_SECOND))
        return error_set(error, ERROR_USAGE,
                         _("This login cannot read the loads of %s. Give --to with a whole time "
                           "that lies after the load to keep."),
                         request->tables[0]);
    call->boundary =
        request->kind == ACTION_ROLLBACK ? literal_of(warehouse->dialect, time.at) : NULL;
    const Table *known = catalog_table(plan->catalog, schema, name);
    plan_add_target(plan,
                    known != NULL ? known
                                  : catalog_add(plan->catalog, schema != NULL ? schema : "", name),
                    NULL);
    checks_add(plan->checks, CHECK_WARNING, "unchecked",
               N_("This login cannot read %s, so no check has run and the result cannot be "
                  "verified. A time that is a stamp cut short removes that load too."),
               request->tables[0]);
    if (call->boundary != NULL && *time.zone == '\0')
        checks_add(plan->checks, CHECK_WARNING, "assumed-utc",
                   N_("The time given has no zone. If the stamps in %s have one, it is taken to be "
                      "in UTC."),
                   request->tables[0]);
    return true;
}

/* Whether a step of the procedure takes other rows than a change of the plan does. */
static bool takes_other_rows(Warehouse *warehouse, const Change *change, const char *step,
                             bool *other, GError **error)
{
    g_autofree char *spared = sql_unless(step);
    g_autofree char *unplanned = sql_unless(change->where);
    g_autofree char *where =
        g_strdup_printf("((%s) AND %s OR (%s) AND %s)", change->where, spared, step, unplanned);
    return warehouse_any(warehouse, change->table->sql, where, other, error);
}

static char *is_later(const char *alias, const Column *column, const Call *call)
{
    g_autofree char *name = sql_column(alias, column);
    return g_strdup_printf("%s > CAST(%s AS datetime2)", name, call->boundary);
}

/* The documented steps go by Yres's own columns, whatever a rule says. Ours reopen a NULL flag. */
static char *rows_of_step(const Change *change, const Call *call)
{
    const Column *start = table_column(change->table, "ETL_Date");
    g_autofree char *deleted = is_later("t", start, call);
    if (!change_is_update(change))
        return g_steal_pointer(&deleted);
    g_autofree char *kept = sql_unless(deleted);
    g_autofree char *ended = is_later("t", table_column(change->table, "ETL_EndDate"), call);
    const Column *flag = table_column(change->table, "IsCurrent");
    g_autofree char *name = flag != NULL ? sql_column("t", flag) : g_strdup("0");
    return g_strdup_printf("%s AND %s AND COALESCE(%s, %d) <> 1", kept, ended, name,
                           call->state == PROCEDURE_FOREIGN);
}

static bool check_rows(Warehouse *warehouse, Plan *plan, const Change *change, const Call *call,
                       GError **error)
{
    g_autofree char *step = rows_of_step(change, call);
    bool other = false;
    if (!takes_other_rows(warehouse, change, step, &other, error))
        return false;
    if (other)
        checks_add(plan->checks, CHECK_BLOCKER, "ambiguous-boundary",
                   N_("The procedure cuts ETL_Date and ETL_EndDate at one time and goes by "
                      "IsCurrent, so it would change other rows of %s than this plan. Use --method "
                      "script."),
                   change->table->label);
    return true;
}

/* The documented step removes every key that is stamped after the load. Ours spare those in use. */
static bool check_keys(Warehouse *warehouse, Plan *plan, const Change *change, const Call *call,
                       GError **error)
{
    const Layout *layout = change->owner->layout;
    const Bookkeeping *keys = &layout->surrogates;
    const bool naive_keys = keys->column != NULL && keys->column->type != TYPE_ZONED &&
                            layout->valid_from->type == TYPE_ZONED;
    const bool goes_by_hash =
        call->state == PROCEDURE_CURRENT || (call->state == PROCEDURE_OLDER && !naive_keys);
    if (keys->column == NULL || (goes_by_hash && layout->key_hash != NULL))
        return true;
    g_autofree char *later = is_later("t", keys->column, call);
    g_autofree char *step = g_strdup_printf("%s AND %s", keys->where, later);
    bool other = false;
    if (!takes_other_rows(warehouse, change, step, &other, error))
        return false;
    if (other)
        checks_add(plan->checks, CHECK_BLOCKER, "loader-state",
                   N_("The kept load of %s added surrogate keys after its own stamp, or a removed "
                      "one before it, and the procedure goes by that time. Use --method script."),
                   change->owner->label);
    return true;
}

/* A procedure knows no ghost rows, no rule, and but one time. */
static bool check_steps(Warehouse *warehouse, Plan *plan, const Target *target, const Call *call,
                        GError **error)
{
    if (target->timeline->has_ghosts) {
        checks_add(
            plan->checks, CHECK_BLOCKER, "ambiguous-boundary",
            N_("%s has rows that start in the far future, which the procedure would delete."),
            target->table->label);
    }
    FOR_EACH (const Change, change, plan->work->changes) {
        if ((change->role == ROLE_ROWS && !target->timeline->has_ghosts &&
             !check_rows(warehouse, plan, change, call, error)) ||
            (change->role == ROLE_SURROGATES && !check_keys(warehouse, plan, change, call, error)))
            return false;
    }
    return true;
}

/* Whoever the procedure runs as, a filter policy hides rows from it as it has from this plan. */
static bool check_policy(Warehouse *warehouse, Plan *plan, const Table *table, GError **error)
{
    const Facts *facts = table != NULL ? facts_get(warehouse, table, error) : NULL;
    if (facts != NULL && facts_have(facts, "filtered", NULL))
        checks_add(plan->checks, CHECK_FINAL, "permission",
                   N_("A row-level security policy filters %s, so rows could be missed without "
                      "notice. Turn the policy off first."),
                   table->label);
    return table == NULL || facts != NULL;
}

/* Those of the first edition take ODS and HIS for the history schemas, whatever the settings. */
static void check_edition(Plan *plan, const Table *table, const Call *call)
{
    const YresTable *own = yres_table(table);
    if (call->state == PROCEDURE_OLDER && own->has_twin && own->told_by_settings)
        checks_add(plan->checks, CHECK_BLOCKER, "loader-state",
                   N_("Several schemas have a table %s, and the installed procedure may take the "
                      "other's watermark and keys for this one's. Run `loadrewind install` first."),
                   table->name);
}

/*
 * @DateTime has no zone, and T-SQL compares it as UTC with a stamp that has one. Any other stamp is
 * widened on the server, which alone knows what DATETIME's .003 is.
 */
static char *boundary_of(const Dialect *dialect, const Target *target)
{
    const Column *start = table_column(target->table, "ETL_Date");
    if (target->keeps == NULL)
        return literal_of(dialect, (Moment){0});
    Moment at;
    if (start->type == TYPE_ZONED && moment_parse(target->keeps->id, &at))
        return literal_of(dialect, at);
    return sql_value(dialect, start, target->keeps->id);
}

static bool plan_seen(Warehouse *warehouse, Plan *plan, Call *call, GError **error)
{
    const bool resets = plan->request->kind == ACTION_RESET;
    if (!(resets ? reset_build : rollback_build)(warehouse, plan, error))
        return false;
    const Target *target = plan->targets->pdata[0];
    const Layout *layout = target->table->layout;
    if (plan->targets->len > 1)
        return error_set(error, ERROR_USAGE, _("The procedures take one table at a time."));
    if (yres_table(target->table) == NULL || !layout_has_loads(layout))
        return error_set(error, ERROR_USAGE,
                         _("The procedures are for Yres history tables, and %s is none."),
                         target->table->label);
    check_edition(plan, target->table, call);
    if (!check_policy(warehouse, plan, target->table, error) ||
        !check_policy(warehouse, plan, layout->watermark.table, error))
        return false;
    if (resets)
        return true;
    call->boundary = boundary_of(warehouse->dialect, target);
    return check_policy(warehouse, plan, layout->surrogates.table, error) &&
           check_steps(warehouse, plan, target, call, error);
}

static bool can_read_table(Warehouse *warehouse, const char *typed, bool *can, GError **error)
{
    const Table *table = lookup_table(warehouse, typed, NULL);
    /* Where other tables show, an unknown name is a mistake, and is reported as one. */
    *can = warehouse->catalog->listed->len > 0;
    if (table == NULL || table->columns->len == 0)
        return true;
    g_autoptr(Rows) right = warehouse_ask_about(warehouse, table, "can_select", error);
    *can = right != NULL && rows_number(right, 0, 0) != 0;
    return right != NULL;
}

static bool check_procedure(Warehouse *warehouse, Plan *plan, Call *call, GError **error)
{
    if (!sql_has(warehouse->dialect, "call"))
        return error_set(error, ERROR_USAGE,
                         _("The procedures are for SQL Server, and this is %s."),
                         warehouse->dialect->title);
    if (plan->request->tables == NULL || g_strv_length(plan->request->tables) != 1 ||
        plan->request->run != NULL)
        return error_set(error, ERROR_USAGE, _("The procedures take one table at a time."));
    if (!yres_find_procedure(warehouse, procedure_of(plan), &call->state, error))
        return false;
    if (call->state == PROCEDURE_NONE)
        return error_set(error, ERROR_USAGE,
                         _("There is no procedure %s that this login may run. `loadrewind install` "
                           "creates it."),
                         procedure_of(plan));
    if (call->state == PROCEDURE_OLDER)
        checks_add(plan->checks, CHECK_WARNING, "outdated",
                   N_("%s is that of an earlier release. `loadrewind install` upgrades it."),
                   procedure_of(plan));
    return true;
}

static bool build(Warehouse *warehouse, Plan *plan, GError **error)
{
    bool readable = false;
    g_auto(Call) call = {0};
    g_autoptr(Phrase) unreadable = NULL;
    g_autoptr(GString) work = g_string_new(NULL);
    if (!check_procedure(warehouse, plan, &call, error) ||
        !can_read_table(warehouse, plan->request->tables[0], &readable, error) ||
        !(readable ? plan_seen : plan_unseen)(warehouse, plan, &call, error))
        return false;
    const Target *target = plan->targets->pdata[0];
    if (readable && !fingerprint_guard(warehouse, plan, target->timeline, error))
        return false;
    /* A procedure that refuses for the same cause as a check must not hide that check. */
    g_autoptr(GError) refusal = NULL;
    if (!append_printed(warehouse, plan, &call, work, &refusal)) {
        if (error_code(refusal) != ERROR_FAILED || checks_first_blocker(plan->checks) == NULL) {
            g_propagate_error(error, g_steal_pointer(&refusal));
            return false;
        }
        checks_add(plan->checks, CHECK_FINAL, checks_first_blocker(plan->checks)->name,
                   N_("%s reports: %s"), procedure_of(plan), refusal->message);
    }
    g_autoptr(Rows) audit = read_audit(warehouse, target->table, &unreadable, error);
    if (audit == NULL)
        return false;
    for (guint row = 0; row < audit->count; row++)
        text_list_add(plan->work->noted, "%s",
                      rows_text(audit, row, 0) != NULL ? rows_text(audit, row, 0) : "");
    g_autofree char *sql = write_call(plan, &call, true);
    plan_add_step(plan, N_("Call the procedure"), procedure_of(plan), -1);
    plan_add_note(plan, "The procedure %s does the work, on %s.", procedure_of(plan),
                  target->table->label);
    plan->work->transaction = g_strconcat(work->str, sql, NULL);
    return true;
}

static bool run(Apply *apply, GError **error)
{
    return apply_call(apply, judge, error);
}

const Executor yres_procedures = {
    .write = script_write_guards, .run = run, .build = build, .install = yres_install};
