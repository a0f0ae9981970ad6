#include "loaders/yres/install.h"

#include "base/i18n.h"
#include "base/text.h"
#include "loaders/book.h"
#include "loaders/yres/books.h"
#include "script/guard.h"
#include "script/outline.h"

#define MARK "Installed by loadrewind, edition "
#define WORKER YRES_SCHEMA ".spLoadrewind"
enum { EDITION = 2 };

static const char objects[] =
#include "loaders/yres/objects.inc"
    ;

typedef struct {
    Warehouse *warehouse;
    Plan *plan;
    Dialect dialect; /* the warehouse's, with our templates in front */
} Installer;

/* The template gives a row for each right that the login lacks. */
static bool check_right(const Installer *installer, const char *template, const char *place,
                        const char *value, GError **error)
{
    g_autofree char *query = sql_fill(&installer->dialect, template, place, value, NULL);
    g_autoptr(Rows) lacks = warehouse_query(installer->warehouse, error, "%s", query);
    for (guint row = 0; lacks != NULL && row < lacks->count; row++)
        checks_add(installer->plan->checks, CHECK_FINAL, "permission",
                   N_("To install, this login lacks: %s."), rows_text(lacks, row, 0));
    return lacks != NULL;
}

static bool add_table(const Installer *installer, const char *object, GError **error)
{
    g_autofree char *schema = g_strndup(object, strcspn(object, "."));
    if (catalog_table(installer->plan->catalog, schema, object + strlen(schema) + 1) != NULL)
        return true;
    g_autoptr(GString) sql = g_string_new(NULL);
    sql_append(sql, &installer->dialect, "create_schema", "schema", schema, NULL);
    sql_append(sql, &installer->dialect, object, NULL);
    g_autoptr(GString) task = g_string_new(NULL);
    outline_append_change(task, NULL, sql->str);
    work_add_task(installer->plan->work, N_("Create the table"), object, task->str);
    plan_add_note(installer->plan, "Create the table %s.", object);
    return check_right(installer, "lacks_in_database", "permission", "CREATE TABLE", error) &&
           check_right(installer, "lacks_in_schema", "schema", schema, error);
}

static void check_columns(const Installer *installer, const char *line)
{
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    const Table *table = catalog_named(installer->plan->catalog, words[0], YRES_SCHEMA);
    for (GStrv name = words + 1; table != NULL && *name != NULL; name++) {
        const Column *column = table_column(table, *name);
        const bool is_id = text_same(*name, "ProcessID") || text_same(*name, "PipelineID");
        if (column == NULL || (is_id && column->type == TYPE_INTEGER))
            checks_add(installer->plan->checks, CHECK_FINAL, "loader-state",
                       N_("The procedures need the column %s in %s (an id must hold a UUID), and "
                          "install never alters a table."),
                       *name, table->label);
    }
}

static bool find_procedure(Warehouse *warehouse, const char *name, ProcedureState *found,
                           GError **error)
{
    g_autofree char *text = sql_fill(warehouse->dialect, "definition", "procedure", name, NULL);
    g_autoptr(Rows) rows =
        warehouse_query(warehouse, error, "SELECT OBJECT_ID('%s'), %s", name, text);
    if (rows == NULL)
        return false;
    const char *mark = rows_text(rows, 0, 1) != NULL ? strstr(rows_text(rows, 0, 1), MARK) : NULL;
    if (rows_text(rows, 0, 0) == NULL)
        *found = PROCEDURE_NONE;
    else if (mark == NULL)
        *found = PROCEDURE_FOREIGN;
    else
        *found = g_ascii_strtoll(mark + strlen(MARK), NULL, 10) < EDITION ? PROCEDURE_OLDER
                                                                          : PROCEDURE_CURRENT;
    return true;
}

bool yres_find_procedure(Warehouse *warehouse, const char *name, ProcedureState *state,
                         GError **error)
{
    ProcedureState worker = PROCEDURE_CURRENT;
    if (!find_procedure(warehouse, name, state, error) ||
        (*state == PROCEDURE_CURRENT && !find_procedure(warehouse, WORKER, &worker, error)))
        return false;
    *state = worker == PROCEDURE_OLDER ? worker : *state;
    return true;
}

/* ALTER keeps what has been granted on the procedure. */
static void add_procedure(const Installer *installer, const char *object, ProcedureState found)
{
    const Dialect *dialect = &installer->dialect;
    if (found == PROCEDURE_FOREIGN)
        checks_add(installer->plan->checks, CHECK_WARNING, "not-ours",
                   N_("%s was not installed by loadrewind, and is left as it is."), object);
    if (found != PROCEDURE_NONE && found != PROCEDURE_OLDER)
        return;
    g_autofree char *mark = g_strdup_printf(MARK "%d. `loadrewind install` upgrades it.", EDITION);
    g_autofree char *text =
        sql_fill(dialect, object, "mark", mark, "name_variable", "@Object", NULL);
    g_autoptr(GString) body = g_string_new(text);
    g_string_replace(body, "'", "''", 0);
    g_autoptr(GString) sql = g_string_new(NULL);
    g_autofree char *replaced =
        sql_fill(dialect, "other_procedure", "procedure", object, "mark", MARK, NULL);
    if (found == PROCEDURE_OLDER)
        guard_append(sql, installer->plan,
                     &(Guard){.stops_if = "a procedure has been replaced",
                              object,
                              "procedure",
                              .found = replaced,
                              .expected = "one of loadrewind"});
    g_autofree char *statement = g_strdup_printf(
        "EXEC (N'%s %s');", found == PROCEDURE_NONE ? "CREATE" : "ALTER", body->str);
    outline_append_change(sql, NULL, statement);
    work_add_task(installer->plan->work,
                  found == PROCEDURE_NONE ? N_("Create the procedure")
                                          : N_("Upgrade the procedure"),
                  object, sql->str);
    plan_add_note(installer->plan, "%s the procedure %s.",
                  found == PROCEDURE_NONE ? "Create" : "Upgrade", object);
}

/* The procedure that does the work runs as the owner of its schema. */
static bool check_owner(const Installer *installer, GError **error)
{
    if (!sql_has(&installer->dialect, "as_owner"))
        return true;
    g_autofree char *query =
        sql_fill(&installer->dialect, "schema_owner", "schema", YRES_SCHEMA, NULL);
    g_autoptr(Rows) rows = warehouse_query(installer->warehouse, error, "%s", query);
    const char *owner = rows != NULL && rows->count > 0 ? rows_text(rows, 0, 0) : NULL;
    if (owner != NULL && !text_same(owner, "dbo"))
        checks_add(
            installer->plan->checks, CHECK_WARNING, "schema-owner",
            N_("The procedures run as %s, who owns the schema %s. Give that user VIEW "
               "DEFINITION on the database and rights on the tables, or give the schema to dbo."),
            owner, YRES_SCHEMA);
    return rows != NULL && check_right(installer, "lacks_for_owner", "schema", YRES_SCHEMA, error);
}

static bool add_procedures(const Installer *installer, GError **error)
{
    static const char *const names[] = {WORKER, YRES_SCHEMA ".spRollback", YRES_SCHEMA ".spReset"};
    ProcedureState found[G_N_ELEMENTS(names)];
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (!find_procedure(installer->warehouse, names[i], &found[i], error))
            return false;
    }
    const bool needs_worker = found[1] != PROCEDURE_FOREIGN || found[2] != PROCEDURE_FOREIGN;
    if (needs_worker && found[0] == PROCEDURE_FOREIGN)
        checks_add(installer->plan->checks, CHECK_FINAL, "loader-state",
                   N_("The procedures need the name %s, which another object has."), WORKER);
    g_autofree char *needs = sql_fill(&installer->dialect, "needs", NULL);
    g_auto(GStrv) lines = g_strsplit(needs, "\n", -1);
    for (GStrv line = lines; needs_worker && *line != NULL; line++)
        check_columns(installer, *line);
    const guint before = installer->plan->work->tasks->len;
    bool creates = false;
    for (size_t i = needs_worker ? 0 : 1; i < G_N_ELEMENTS(names); i++) {
        add_procedure(installer, names[i], found[i]);
        creates |= found[i] == PROCEDURE_NONE;
    }
    if (installer->plan->work->tasks->len == before)
        return true;
    return (!creates ||
            check_right(installer, "lacks_in_database", "permission", "CREATE PROCEDURE", error)) &&
           check_right(installer, "lacks_in_schema", "schema", YRES_SCHEMA, error) &&
           check_owner(installer, error);
}

bool yres_install(Warehouse *warehouse, Plan *plan, GError **error)
{
    if (!sql_has(warehouse->dialect, "call"))
        return error_set(error, ERROR_USAGE,
                         _("The procedures are for SQL Server, and this is %s."),
                         warehouse->dialect->title);
    g_autoptr(GPtrArray) files = g_ptr_array_new_null_terminated(0, NULL, TRUE);
    g_ptr_array_add(files, (gpointer)objects);
    for (const char *const *file = warehouse->dialect->files; *file != NULL; file++)
        g_ptr_array_add(files, (gpointer)*file);
    Installer installer = {warehouse, plan, *warehouse->dialect};
    installer.dialect.files = (const char *const *)files->pdata;
    const char *const *tables =
        NAMES(YRES_SCHEMA ".UsedTables", YRES_SCHEMA ".SurrogateKeys", YRES_SCHEMA ".LoadLog",
              YRES_SCHEMA ".DeletedLoads", "Config.ProcessLog", "Monitoring.LS_Pipeline",
              "Monitoring.LS_Trans");
    for (; *tables != NULL; tables++) {
        if (!add_table(&installer, *tables, error))
            return false;
    }
    return add_procedures(&installer, error);
}
