#include "loaders/yres/install.h"

#include "base/i18n.h"
#include "base/text.h"
#include "loaders/book.h"
#include "loaders/yres/books.h"
#include "plan/work.h"

#define MARK "Installed by loadrewind, edition "
#define WORKER YRES_SCHEMA ".spLoadrewind"
enum { EDITION = 1 };

static const char objects[] =
#include "loaders/yres/objects.inc"
    ;

typedef enum { FOUND_NONE, FOUND_OLDER, FOUND_CURRENT, FOUND_FOREIGN } Found;

typedef struct {
    Warehouse *warehouse;
    Plan *plan;
    Dialect dialect; /* the warehouse's, with our templates in front */
} Installer;

static void add_table(const Installer *installer, const char *object)
{
    g_autofree char *schema = g_strndup(object, strcspn(object, "."));
    if (catalog_table(installer->plan->catalog, schema, object + strlen(schema) + 1) != NULL)
        return;
    g_autoptr(GString) sql = g_string_new(NULL);
    sql_append(sql, &installer->dialect, "create_schema", "schema", schema, NULL);
    sql_append(sql, &installer->dialect, object, NULL);
    work_add_task(installer->plan->work, N_("Create the table"), object, sql->str);
    plan_add_note(installer->plan, "Create the table %s.", object);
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

static bool find_procedure(const Installer *installer, const char *name, Found *found,
                           GError **error)
{
    g_autofree char *query =
        sql_fill(&installer->dialect, "read_definition", "procedure", name, NULL);
    g_autoptr(Rows) rows = warehouse_query(installer->warehouse, error, "%s", query);
    if (rows == NULL)
        return false;
    const char *mark = rows_text(rows, 0, 1) != NULL ? strstr(rows_text(rows, 0, 1), MARK) : NULL;
    if (rows_text(rows, 0, 0) == NULL)
        *found = FOUND_NONE;
    else if (mark == NULL)
        *found = FOUND_FOREIGN;
    else
        *found =
            g_ascii_strtoll(mark + strlen(MARK), NULL, 10) < EDITION ? FOUND_OLDER : FOUND_CURRENT;
    return true;
}

/* ALTER keeps what has been granted on the procedure. */
static void add_procedure(const Installer *installer, const char *object, Found found)
{
    const Dialect *dialect = &installer->dialect;
    if (found == FOUND_FOREIGN)
        checks_add(installer->plan->checks, CHECK_WARNING, "not-ours",
                   N_("%s was not installed by loadrewind, and is left as it is."), object);
    if (found != FOUND_NONE && found != FOUND_OLDER)
        return;
    g_autofree char *mark = g_strdup_printf(MARK "%d. `loadrewind install` upgrades it.", EDITION);
    g_autofree char *text =
        sql_fill(dialect, object, "mark", mark, "name_variable", "@Object", NULL);
    g_autoptr(GString) body = g_string_new(text);
    g_string_replace(body, "'", "''", 0);
    g_autoptr(GString) sql = g_string_new(NULL);
    g_autofree char *replaced =
        sql_fill(dialect, "is_not_ours", "procedure", object, "mark", MARK, NULL);
    if (found == FOUND_OLDER)
        sql_refuse(sql, dialect, REFUSAL_STALE, replaced);
    g_string_append_printf(sql, "EXEC (N'%s %s');\n", found == FOUND_NONE ? "CREATE" : "ALTER",
                           body->str);
    work_add_task(installer->plan->work,
                  found == FOUND_NONE ? N_("Create the procedure") : N_("Upgrade the procedure"),
                  object, sql->str);
    plan_add_note(installer->plan, "%s the procedure %s.",
                  found == FOUND_NONE ? "Create" : "Upgrade", object);
}

static bool add_procedures(const Installer *installer, GError **error)
{
    static const char *const names[] = {WORKER, YRES_SCHEMA ".spRollback", YRES_SCHEMA ".spReset"};
    Found found[G_N_ELEMENTS(names)];
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (!find_procedure(installer, names[i], &found[i], error))
            return false;
    }
    const bool needs_worker = found[1] != FOUND_FOREIGN || found[2] != FOUND_FOREIGN;
    if (needs_worker && found[0] == FOUND_FOREIGN)
        checks_add(installer->plan->checks, CHECK_FINAL, "loader-state",
                   N_("The procedures need the name %s, which another object has."), WORKER);
    g_autofree char *needs = sql_fill(&installer->dialect, "needs", NULL);
    g_auto(GStrv) lines = g_strsplit(needs, "\n", -1);
    for (GStrv line = lines; needs_worker && *line != NULL; line++)
        check_columns(installer, *line);
    for (size_t i = needs_worker ? 0 : 1; i < G_N_ELEMENTS(names); i++)
        add_procedure(installer, names[i], found[i]);
    return true;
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
    for (; *tables != NULL; tables++)
        add_table(&installer, *tables);
    return add_procedures(&installer, error);
}
