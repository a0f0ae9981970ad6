#include "cli/sample_stock.h"

#include "actions/actions.h"
#include "actions/apply.h"
#include "actions/survey.h"
#include "plan/loader.h"

enum { NIGHTS = 14, ARTICLES = 400 };

/* The last night's source sent its amounts in boxes, and left a hundred articles out. */
static bool load_night(Warehouse *warehouse, int night, GError **error)
{
    g_autofree char *sql = g_strdup_printf(
        "WITH RECURSIVE article(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM article WHERE id < "
        "%d)\n"
        "INSERT INTO \"mart.Inventory\" SELECT id, 'Depot ' || (id %% 5 + 1), (id * 37 + %d * 11) "
        "%% 200 + 12\n"
        "FROM article WHERE %d = 1 OR id > %d OR (id + %d) %% 13 = 0\n"
        "ON CONFLICT (ArticleID) DO UPDATE SET OnHand = excluded.OnHand;%s",
        ARTICLES + 3 * night, night, night, ARTICLES + 3 * (night - 1), night,
        night < NIGHTS ? ""
                       : "UPDATE \"mart.Inventory\" SET OnHand = OnHand / 12;"
                         "DELETE FROM \"mart.Inventory\" WHERE ArticleID BETWEEN 201 AND 300");
    return db_execute(warehouse->db, sql, error);
}

static bool take_checkpoint(Warehouse *warehouse, GError **error)
{
    const Request request = {ACTION_CHECKPOINT, (GStrv)(const char *[]){"mart.Inventory", NULL},
                             .runs_at_once = true};
    g_autoptr(Plan) plan = actions_plan(warehouse, &request, error);
    return plan != NULL && apply_plan(warehouse, plan, NULL, NULL, error);
}

bool sample_stock_add(const char *path, GError **error)
{
    g_autoptr(Config) config = config_load("/dev/null", error);
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    const Profile *profile = config != NULL ? config_choose(config, NULL, absolute, error) : NULL;
    /* No loader has a part in this, so none writes it into its own log. */
    const WarehouseOptions options = {profile, .loaders = (const Loader *const[]){NULL}};
    g_autoptr(Warehouse) warehouse = profile != NULL ? survey_open(&options, error) : NULL;
    bool sound =
        warehouse != NULL && db_execute(warehouse->db,
                                        "PRAGMA synchronous = OFF; CREATE TABLE \"mart.Inventory\" "
                                        "(ArticleID integer PRIMARY KEY,"
                                        " Depot text NOT NULL, OnHand integer NOT NULL)",
                                        error);
    for (int night = 1; sound && night <= NIGHTS; night++)
        sound = load_night(warehouse, night, error) && take_checkpoint(warehouse, error);
    /* The checkpoints move to their nights, and the history is left for the user's own actions. */
    g_autofree char *backdate =
        g_strdup_printf("UPDATE \"loadrewind.states\" SET recorded_at = datetime((SELECT "
                        "max(started_at) FROM \"star.run_log\"),"
                        " (number - %d) || ' days', '15 minutes');"
                        "DELETE FROM \"loadrewind.log\"; DELETE FROM \"loadrewind.actions\"",
                        NIGHTS);
    return sound && db_execute(warehouse->db, backdate, error);
}
