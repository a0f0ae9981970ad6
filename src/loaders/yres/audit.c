#include "loaders/yres/audit.h"

#include "base/i18n.h"
#include "base/text.h"
#include "loaders/book.h"
#include "loaders/yres/books.h"
#include "plan/work.h"
#include "sql/quote.h"

/* Values for the columns that a bookkeeping table turns out to have. */
typedef struct {
    const Dialect *dialect;
    const Table *table;
    GPtrArray *columns;
    GPtrArray *values;
} Record;

typedef struct {
    const Plan *plan;
    const Dialect *dialect;
    YresBooks books;
    const Target *target;
    char *process; /* a UUID: the action's own for its first table */
    GString *sql;
} Trail;

static Record record_new(const Trail *trail, const Table *table)
{
    return (Record){trail->dialect, table, g_ptr_array_new(), text_list_new()};
}

static void record_clear(Record *record)
{
    g_ptr_array_unref(record->columns);
    g_ptr_array_unref(record->values);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Record, record_clear)

static void put_sql(Record *record, const char *name, const char *sql)
{
    const Column *column = table_column(record->table, name);
    if (column == NULL || column->identity || column->generated || sql == NULL)
        return;
    g_ptr_array_add(record->columns, (gpointer)column);
    g_ptr_array_add(record->values, g_strdup(sql));
}

static char *fitted(const Dialect *dialect, const Column *column, const char *text)
{
    /* A length may count bytes or UTF-16 units, and UTF-8 is never shorter than either. */
    const size_t most = column->length > 0 ? (size_t)column->length : strlen(text);
    g_autofree char *cut = g_strndup(text, most);
    const char *end = NULL;
    g_utf8_validate(cut, -1, &end);
    cut[end - cut] = '\0';
    return sql_value(dialect, column, cut);
}

static void put(Record *record, const char *name, const char *text)
{
    const Column *column = table_column(record->table, name);
    g_autofree char *sql =
        column != NULL && text != NULL ? fitted(record->dialect, column, text) : NULL;
    put_sql(record, name, sql);
}

/* Text from another table, cut to the column's length. */
static void put_cut(Record *record, const char *name, const char *sql)
{
    const Column *column = table_column(record->table, name);
    g_autofree char *length =
        column != NULL && column->length > 0 ? g_strdup_printf("%d", column->length) : NULL;
    g_autofree char *cut = length != NULL ? sql_fill(record->dialect, "cut_short", "value", sql,
                                                     "length", length, NULL)
                                          : g_strdup(sql);
    put_sql(record, name, cut);
}

static void put_now(Record *record, const char *name)
{
    g_autofree char *now = sql_fill(record->dialect, "now", NULL);
    put_sql(record, name, now);
}

static char *greatest(const Table *table, const char *name, const char *where, const char *plus)
{
    const Column *column = table_column(table, name);
    if (column == NULL || column->type != TYPE_INTEGER)
        return g_strdup("0");
    g_autofree char *quoted = sql_column("t", column);
    return g_strdup_printf("(SELECT COALESCE(MAX(%s), 0) FROM %s AS t%s%s)%s", quoted, table->sql,
                           where != NULL ? " WHERE " : "", where != NULL ? where : "", plus);
}

/* An id column takes the UUID, or `number` where it holds integers. */
static void put_id(Record *record, const char *name, const char *uuid, const char *number)
{
    const Column *column = table_column(record->table, name);
    if (column != NULL && column->type == TYPE_INTEGER)
        put_sql(record, name, number);
    else
        put(record, name, uuid);
}

/* A column that we do not know, and that may not be left out, gets its type's blank. */
static void fill_required(Record *record)
{
    FOR_EACH (const Column, column, record->table->columns) {
        if (column->nullable || column->has_default ||
            g_ptr_array_find(record->columns, column, NULL))
            continue;
        if (column->type == TYPE_TIME || column->type == TYPE_ZONED || column->type == TYPE_DATE)
            put_now(record, column->name);
        else if (column->type == TYPE_UUID)
            put(record, column->name, "00000000-0000-0000-0000-000000000000");
        else
            put(record, column->name,
                column->type == TYPE_TEXT || column->type == TYPE_OTHER ? "" : "0");
    }
}

static void append_insert(const Trail *trail, Record *record, const char *from)
{
    if (record->columns->len == 0)
        return;
    fill_required(record);
    g_autofree char *columns = sql_columns(NULL, record->columns);
    g_autofree char *values = sql_list(record->values);
    g_string_append_printf(trail->sql,
                           from != NULL ? "INSERT INTO %s (%s)\nSELECT %s\n%s;\n"
                                        : "INSERT INTO %s (%s)\nVALUES (%s%s);\n",
                           record->table->sql, columns, values, from != NULL ? from : "");
}

/* Yres means one of its own tables by a bare name, so any other goes with its schema. */
static const char *audited_name(const Table *table)
{
    return yres_table(table) != NULL && !yres_table(table)->namesake ? table->name : table->label;
}

static char *program_name(const Trail *trail)
{
    return g_strconcat("loadrewind ", action_kind_name(trail->plan->request->kind), NULL);
}

static char *process_number(const Trail *trail)
{
    const Table *deleted = trail->books.deleted_loads;
    g_autofree char *ours = book_filter(trail->dialect, deleted, "TableName",
                                        NAMES(audited_name(trail->target->table)));
    return greatest(deleted, "ProcessID", ours, "");
}

static void append_update(const Trail *trail, const Record *record)
{
    const Column *id = table_column(record->table, "ProcessID");
    if (id == NULL || record->columns->len == 0)
        return;
    g_autoptr(GPtrArray) list = text_list_new();
    for (guint i = 0; i < record->columns->len; i++) {
        g_autofree char *name = sql_column(NULL, record->columns->pdata[i]);
        text_list_add(list, "%s = %s", name, (const char *)record->values->pdata[i]);
    }
    g_autofree char *assignments = sql_list(list);
    g_autofree char *name = sql_column("t", id);
    g_autofree char *value = id->type == TYPE_INTEGER ? process_number(trail)
                                                      : fitted(trail->dialect, id, trail->process);
    g_autofree char *where = g_strdup_printf("%s = %s", name, value);
    sql_append(trail->sql, trail->dialect, "update", "table", record->table->sql, "assignments",
               assignments, "where", where, NULL);
}

static char *boundary_of(const Trail *trail)
{
    const Column *column = table_column(trail->books.deleted_loads, "DateFrom");
    const Load *kept = trail->target->keeps;
    Stamp stamp;
    if (column == NULL || kept == NULL || kept->time == NULL)
        return NULL;
    if (!trail->dialect->has_time_types && stamp_parse(kept->id, &stamp))
        return g_strdup(kept->id);
    const int digits = moment_digits(kept->at);
    stamp = (Stamp){.grain = GRAIN_SECOND, .separator = ' '};
    return stamp_format(&stamp, kept->at,
                        text_matches("*datetime", column->declared) ? MIN(digits, 3) : digits);
}

static void put_outcome(const Trail *trail, Record *record, const char *status, gint64 rows,
                        bool timed)
{
    g_autofree char *count = g_strdup_printf("%" G_GINT64_FORMAT, rows);
    g_autofree char *action = sql_text(trail->dialect, trail->plan->id);
    g_autofree char *elapsed =
        sql_fill(trail->dialect, "action_elapsed", "action", action, "since", "a.started_at", NULL);
    put(record, "Status", status);
    put(record, "DeletedRecords", count);
    put_sql(record, "DurationMS", timed ? elapsed : "0");
}

static void add_deleted_load(const Trail *trail, const char *status, gint64 rows, bool timed)
{
    g_auto(Record) record = record_new(trail, trail->books.deleted_loads);
    g_autofree char *number = greatest(record.table, "ProcessID", NULL, " + 1");
    g_autofree char *boundary = boundary_of(trail);
    put_id(&record, "ProcessID", trail->process, number);
    put(&record, "TableName", audited_name(trail->target->table));
    put(&record, "DateFrom", boundary);
    put(&record, "AppUSer", trail->plan->request->user);
    put_outcome(trail, &record, status, rows, timed);
    append_insert(trail, &record, NULL);
}

/* Without ProcessID a row cannot be found again, so only the outcome is written. */
static void finish_deleted_load(const Trail *trail, const char *status, gint64 rows)
{
    g_auto(Record) record = record_new(trail, trail->books.deleted_loads);
    if (table_column(record.table, "ProcessID") == NULL) {
        add_deleted_load(trail, status, rows, true);
        return;
    }
    put_outcome(trail, &record, status, rows, true);
    append_update(trail, &record);
}

static void start_deleted_load(const Trail *trail)
{
    g_auto(Record) record = record_new(trail, trail->books.deleted_loads);
    if (table_column(record.table, "ProcessID") == NULL)
        return;
    add_deleted_load(trail, "Initiating", 0, false);
    put(&record, "Status", "Running");
    append_update(trail, &record);
}

static void put_process(const Trail *trail, Record *record, const char *line)
{
    g_autofree char *number = process_number(trail);
    g_autofree char *plus = g_strconcat(" + ", line, NULL);
    g_autofree char *next = greatest(record->table, "logID", NULL, plus);
    g_autofree char *login = sql_fill(trail->dialect, "login", NULL);
    g_autofree char *name = program_name(trail);
    const Column *id = table_column(record->table, "logID");
    put_id(record, "processID", trail->process, number);
    put_sql(record, "logID",
            id != NULL && id->type == TYPE_INTEGER && !id->has_default ? next : NULL);
    put(record, "appUser", trail->plan->request->user);
    put(record, "spName", name);
    put_sql(record, "dbUser", g_str_equal(login, "NULL") ? NULL : login);
}

/* `reason` is NULL for an action that succeeded. */
static void copy_log(const Trail *trail, const char *reason)
{
    g_auto(Record) record = record_new(trail, trail->books.process_log);
    g_autofree char *action = sql_text(trail->dialect, trail->plan->id);
    g_autofree char *label = sql_text(trail->dialect, trail->target->table->label);
    g_autofree char *log = sql_fill(trail->dialect, "log", NULL);
    const bool first = trail->target == trail->plan->targets->pdata[0];
    g_autofree char *from =
        g_strdup_printf("FROM %s AS g WHERE g.action_id = %s AND g.line > 0%s%s", log, action,
                        first ? "" : " AND g.table_name = ", first ? "" : label);
    const Column *step = table_column(record.table, "spStep");
    put_process(trail, &record, "g.line");
    put_sql(&record, "timestamp", "g.logged_at");
    put_cut(&record, "spStep", step != NULL && step->type == TYPE_INTEGER ? "g.line" : "g.step");
    put_sql(&record, "returnCode",
            reason != NULL ? "CASE WHEN g.step = 'Failed' THEN 8 ELSE 0 END" : "0");
    put_cut(&record, "message1", "g.step");
    put_cut(&record, "message2", "COALESCE(g.table_name, '')");
    put_cut(&record, "message3", "COALESCE(CAST(g.row_count AS varchar(20)), '')");
    g_autofree char *text = sql_text(trail->dialect, reason);
    g_autofree char *message = g_strdup_printf("CASE WHEN g.step = 'Failed' THEN %s END", text);
    if (reason != NULL)
        put_cut(&record, "errorMessage", message);
    append_insert(trail, &record, from);
}

static void log_dry_run(const Trail *trail, const char *status)
{
    g_auto(Record) record = record_new(trail, trail->books.process_log);
    const Column *step = table_column(record.table, "spStep");
    put_process(trail, &record, "1");
    put_now(&record, "timestamp");
    put(&record, "spStep", step != NULL && step->type == TYPE_INTEGER ? "1" : "Dry run");
    put_sql(&record, "returnCode", "0");
    put(&record, "message1", status);
    put(&record, "message2", trail->target->table->label);
    append_insert(trail, &record, NULL);
}

static void report_to_monitor(const Trail *trail, const Table *book, const char *id_plus,
                              const char *reason)
{
    g_auto(Record) record = record_new(trail, book);
    g_autofree char *number = greatest(trail->books.pipelines, "PipelineID", NULL, id_plus);
    g_autofree char *name = program_name(trail);
    g_autofree char *step = g_strjoin(" ", name, trail->target->table->label, NULL);
    put_id(&record, "PipelineID", trail->process, number);
    put(&record, "PipelineName", name);
    put(&record, "Process", "Maintenance");
    put(&record, "Status", "FAILED");
    put(&record, "Target", trail->target->table->name);
    put(&record, "Started_by", trail->plan->request->user);
    put(&record, "Step", step);
    put(&record, "log", reason);
    put_now(&record, "DateTime");
    append_insert(trail, &record, NULL);
}

static void audit_target(const Trail *trail, AuditEvent event, const char *reason)
{
    g_autofree char *failed = g_strconcat("Failed: ", reason, NULL);
    switch (event) {
    case AUDIT_STARTED:
        start_deleted_load(trail);
        break;
    case AUDIT_SUCCEEDED:
        finish_deleted_load(trail, "Succeeded", trail->target->deleted);
        copy_log(trail, NULL);
        break;
    case AUDIT_FAILED:
        finish_deleted_load(trail, failed, 0);
        copy_log(trail, reason);
        report_to_monitor(trail, trail->books.pipelines, " + 1", reason);
        report_to_monitor(trail, trail->books.steps, "", reason);
        break;
    case AUDIT_PRINTED:
        add_deleted_load(trail, "Deletion script printed", trail->target->deleted, false);
        log_dry_run(trail, "Deletion script printed");
        break;
    }
}

/* The trail is of loads that go, and a checkpoint takes none away. */
static bool is_audited(const Plan *plan)
{
    return plan->targets->len > 0 && plan->request->kind != ACTION_CHECKPOINT;
}

static void append(const Plan *plan, AuditEvent event, const char *reason, GString *sql)
{
    Trail trail = {plan, plan->catalog->dialect, yres_books(plan->catalog), NULL, NULL, sql};
    /* A saved script keeps the action's id, so the dry run that printed it needs one of its own. */
    g_autofree char *id = event == AUDIT_PRINTED ? g_uuid_string_random() : g_strdup(plan->id);
    const guint64 tail = g_ascii_strtoull(id + 32, NULL, 16);
    for (guint i = 0; is_audited(plan) && i < plan->targets->len; i++) {
        g_autofree char *process =
            g_strdup_printf("%.32s%04x", id, (unsigned)((tail + i) & 0xffff));
        trail.target = plan->targets->pdata[i];
        trail.process = process;
        audit_target(&trail, event, reason);
    }
}

static bool check_rights(Warehouse *warehouse, Plan *plan, const Table *book, const char *needs,
                         GError **error)
{
    if (book == NULL)
        return true;
    g_autoptr(Rows) traits = warehouse_ask_about(warehouse, book, "traits", error);
    for (guint row = 0; traits != NULL && row < traits->count; row++) {
        if (g_str_equal(rows_text(traits, row, 0), "lacks") &&
            strstr(needs, rows_text(traits, row, 1)) != NULL)
            checks_add(plan->checks, CHECK_FINAL, "permission", N_("On %s, this login lacks: %s."),
                       book->label, rows_text(traits, row, 1));
    }
    return traits != NULL;
}

static bool check(Warehouse *warehouse, Plan *plan, GError **error)
{
    const YresBooks books = yres_books(plan->catalog);
    if (!is_audited(plan) || !plan->work->executor->ours)
        return true;
    const char *const *wanted = NAMES("ProcessID", "TableName", "DateFrom", "AppUSer",
                                      "DeletedRecords", "DurationMS", "Status");
    for (; books.deleted_loads != NULL && *wanted != NULL; wanted++) {
        if (table_column(books.deleted_loads, *wanted) == NULL)
            checks_add(plan->checks, CHECK_WARNING, "audit-incomplete",
                       N_("%s has no column %s, so the audit row goes without it."),
                       books.deleted_loads->label, *wanted);
    }
    return check_rights(warehouse, plan, books.deleted_loads, "INSERT UPDATE", error) &&
           check_rights(warehouse, plan, books.process_log, "INSERT", error) &&
           check_rights(warehouse, plan, books.pipelines, "INSERT", error) &&
           check_rights(warehouse, plan, books.steps, "INSERT", error);
}

static void name_books(const Plan *plan, GPtrArray *labels)
{
    const YresBooks books = yres_books(plan->catalog);
    if (is_audited(plan) && books.deleted_loads != NULL)
        g_ptr_array_add(labels, (gpointer)books.deleted_loads->label);
    if (is_audited(plan) && books.process_log != NULL)
        g_ptr_array_add(labels, (gpointer)books.process_log->label);
}

const Audit yres_audit = {check, append, name_books};
