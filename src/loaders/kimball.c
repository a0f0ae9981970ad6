/* Dimensions that are known by the customary names of their columns. */
#include "base/i18n.h"
#include "catalog/layout.h"
#include "loaders/dbt.h"

#define PREFIX "^(row|record|rec|scd|dw|dwh|etl|dim|version|meta|sys)?"
#define SUFFIX "(date|datetime|time|timestamp|ts|dt|dts|dttm|at|utc|dateutc|key|datekey)?$"

/* Names are compared without their underscores and spaces, in lower case. */
typedef enum { NAME_START, NAME_END, NAME_FLAG, NAME_PLAIN_START, NAME_COUNT } NameKind;

static bool is_named(NameKind kind, const char *squeezed)
{
    static const char *const patterns[NAME_COUNT] = {
        [NAME_START] = PREFIX
        "((valid|validity|effective|eff)(from|start|begin)|effective|eff|start|begin|from)" SUFFIX,
        [NAME_END] = PREFIX "((valid|validity|effective|eff)(to|until|till|end|thru|through)|"
                            "expiry|expiration|expired?|end|to)" SUFFIX,
        [NAME_FLAG] =
            PREFIX "(is)?(current|curr|latest)(row|record|version)?(flag|flg|ind|indicator|yn)?$",
        [NAME_PLAIN_START] = "^(start|begin|from)",
    };
    static GRegex *compiled[NAME_COUNT];
    if (g_once_init_enter(&compiled[kind]))
        g_once_init_leave(&compiled[kind], g_regex_new(patterns[kind], G_REGEX_RAW, 0, NULL));
    return g_regex_match(compiled[kind], squeezed, 0, NULL);
}

static char *squeeze(const char *name)
{
    GString *squeezed = g_string_new(NULL);
    for (; *name != '\0'; name++) {
        if (strchr("_ -", *name) == NULL)
            g_string_append_c(squeezed, g_ascii_tolower(*name));
    }
    return g_string_free(squeezed, FALSE);
}

typedef struct {
    const Column *column;
    int rank; /* "valid_from" outranks "start_date" */
    bool tied;
} Choice;

static void consider(Choice *choice, const Column *column, int rank)
{
    choice->tied = rank == choice->rank || (rank < choice->rank && choice->tied);
    if (rank > choice->rank)
        *choice = (Choice){column, rank, false};
}

static void recognise(Table *table)
{
    Choice start = {0};
    Choice end = {0};
    Choice flag = {0};
    FOR_EACH (const Column, column, table->columns) {
        g_autofree char *name = squeeze(column->name);
        const bool may_be_time = column->type != TYPE_BOOLEAN && column->type != TYPE_BINARY &&
                                 column->type != TYPE_UUID;
        if (may_be_time && is_named(NAME_START, name))
            consider(&start, column, is_named(NAME_PLAIN_START, name) ? 1 : 2);
        else if (may_be_time && is_named(NAME_END, name))
            consider(&end, column,
                     g_str_has_prefix(name, "end") || g_str_has_prefix(name, "to") ? 1 : 2);
        else if (is_named(NAME_FLAG, name))
            consider(&flag, column, 1);
    }
    /* A bare start_date and end_date, without a flag, are as likely a contract's as a version's. */
    if (start.column == NULL || end.column == NULL || start.tied || end.tied || flag.tied ||
        (start.rank == 1 && flag.column == NULL))
        return;
    Layout *layout = layout_claim(table, "kimball", start.column->name, end.column->name);
    layout->current = flag.column;
    layout->guessed = true;
    layout->offset_known = false;
}

static bool claim_all(Warehouse *warehouse G_GNUC_UNUSED, Catalog *catalog,
                      GError **error G_GNUC_UNUSED)
{
    for (guint i = 0; i < catalog->tables->len; i++) {
        if (layout_is_missing(catalog->tables->pdata[i]))
            recognise(catalog->tables->pdata[i]);
    }
    return true;
}

static bool inspect(Warehouse *warehouse, Timeline *timeline, GError **error)
{
    const Layout *layout = timeline->table->layout;
    if (layout_has_loads(layout) && layout->rule == NULL)
        checks_add(timeline->checks, CHECK_WARNING, "guessed-layout",
                   N_("%s was recognised by its column names alone. The rollback is exact only if "
                      "%s is the time of the load, and no column is overwritten in place. A rule "
                      "with `key` adds the check for two current rows."),
                   timeline->table->label, layout->valid_from->name);
    /* A dbt snapshot's columns are often renamed to the customary ones. */
    return dbt_inspect(warehouse, timeline, error);
}

const Loader loader_kimball = {.name = "kimball",
                               .recogniser = {.claim = claim_all, .inspect = inspect}};
