/* Dimensions that are known by the customary names of their columns. */
#include "base/i18n.h"
#include "base/text.h"
#include "catalog/layout.h"
#include "loaders/dbt.h"

#define PREFIX "^(row|record|rec|scd|dw|dwh|etl|dim|version|meta|sys)?"
#define SUFFIX "(date|datetime|time|timestamp|ts|dt|dts|dttm|at|utc|dateutc|key|datekey)?$"

#define START                                                                                      \
    PREFIX                                                                                         \
    "((valid|validity|effective|eff)(from|start|begin)|effective|eff|start|begin|from)" SUFFIX
#define END                                                                                        \
    PREFIX "((valid|validity|effective|eff)(to|until|till|end|thru|through)|expiry|expiration|"    \
           "expired?|end|to)" SUFFIX
#define FLAG(words) PREFIX "(is)?(" words ")(row|record|version)?(flag|flg|ind|indicator|yn)?$"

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
        const char *name = column->name;
        const bool may_be_time = column->type != TYPE_BOOLEAN && column->type != TYPE_BINARY &&
                                 column->type != TYPE_UUID;
        if (may_be_time && text_is_named(name, START))
            consider(&start, column, text_is_named(name, "^(start|begin|from)") ? 1 : 2);
        else if (may_be_time && text_is_named(name, END))
            consider(&end, column, text_is_named(name, "^(end|to)") ? 1 : 2);
        else if (text_is_named(name, FLAG("current|curr|latest")))
            consider(&flag, column, 2);
        else if (text_is_named(name, FLAG("active|valid|cur|mostrecent|actual")))
            consider(&flag, column, 1);
    }
    /* A bare start_date and end_date, without a flag, are as likely a contract's as a version's. */
    if (start.column == NULL || end.column == NULL || start.tied || end.tied ||
        (flag.tied && flag.rank == 2) || (start.rank == 1 && flag.rank < 2))
        return;
    Layout *layout = layout_claim(table, "kimball", start.column->name, end.column->name);
    layout->current = flag.tied ? NULL : flag.column;
    layout->doubts_current = flag.rank == 1;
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
    if (layout_has_loads(layout))
        checks_add(timeline->checks, CHECK_WARNING, "guessed-layout",
                   N_("%s was recognised by its column names alone. If %s is the time of the load, "
                      "say so with valid_from and valid_to in a rule."),
                   timeline->table->label, layout->valid_from->name);
    /* A dbt snapshot's columns are often renamed to the customary ones. */
    return dbt_inspect(warehouse, timeline, error);
}

const Loader loader_kimball = {.name = "kimball",
                               .recogniser = {.claim = claim_all, .inspect = inspect}};
