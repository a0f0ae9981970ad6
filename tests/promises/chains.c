/*
 * Random schemas, and random chains of rollback, reset, undo and purge. The model is a stack of
 * what the tables held before each action: every undo that was promised must give that back.
 */
#include "actions/actions.h"
#include "promises/suites.h"

enum { LOADS = 4, CODES = 4, STEPS = 9, WIDE = 220, SEEDS = 24, TSQL_SEEDS = 8 };

typedef struct {
    char *action;
    char *before;
    bool promised;
    bool old; /* so that a purge may take its copy */
    bool purged;
} Done;

typedef struct {
    Fixture *fixture;
    GRand *random;
    bool counts, keyed, wide, children, partitioned, orphans, unchecked;
    GArray *done; /* of Done, oldest first */
    GString *story;
} Chain;

static bool chance(const Chain *chain, int in)
{
    return g_rand_int_range(chain->random, 0, in) == 0;
}

static const char *id_column(const Chain *chain)
{
    if (!chain->counts)
        return chain->keyed ? "id int NOT NULL PRIMARY KEY" : "id int";
    if (chain->keyed)
        return "id {identity}";
    return fixture_pick("id {identity}", "id serial", "id int IDENTITY(10, 5)");
}

static void create_tables(Chain *chain)
{
    const Engine engine = chain->fixture->engine;
    chain->counts = !chance(chain, 3);
    chain->keyed = chance(chain, 2);
    chain->wide = chance(chain, 5);
    chain->children = chance(chain, 2);
    chain->partitioned = engine == ENGINE_POSTGRESQL && !chain->keyed && chance(chain, 2);
    chain->orphans = engine != ENGINE_SQLSERVER && !chain->partitioned && chance(chain, 5);
    chain->unchecked = engine != ENGINE_SQLSERVER && chance(chain, 4);
    g_autoptr(GString) more = g_string_new(NULL);
    for (int i = 0; chain->wide && i < WIDE; i++)
        g_string_append_printf(more, ", note%d varchar(9) DEFAULT 'n%d'", i, i);
    if (chain->unchecked && engine == ENGINE_SQLITE)
        g_string_append(more, ", CHECK (region <> 2)");
    fixture_sqlf(
        chain->fixture,
        "CREATE TABLE {dim.region} (id int PRIMARY KEY); INSERT INTO {dim.region} VALUES (1), (2);"
        "CREATE TABLE {dim.customer} (%s, code int, region int REFERENCES {dim.region} (id), "
        "born {time}, died {time}%s) %s;"
        "CREATE TABLE {dim.phone} (customer bigint %s, number {text});"
        "CREATE TABLE {fact.sale} (id {identity}, job int)",
        id_column(chain), more->str, chain->partitioned ? "PARTITION BY LIST ((died IS NULL))" : "",
        chain->keyed ? "REFERENCES {dim.customer} (id)" : "");
    if (chain->partitioned)
        fixture_sql(chain->fixture,
                    "CREATE TABLE open PARTITION OF {dim.customer} FOR VALUES IN (true);"
                    "CREATE TABLE closed PARTITION OF {dim.customer} DEFAULT");
    g_autofree char *rules =
        g_strdup_printf("{ match = \"fact.sale\"; load = \"job\"; }, { match = \"dim.customer\"; "
                        "valid_from = \"born\"; "
                        "valid_to = \"died\"; open = \"NULL\"; %s }",
                        chain->children ? "children = ({ table = \"dim.phone\"; column = "
                                          "\"customer\"; parent_column = \"id\"; });"
                                        : "");
    fixture_rules(chain->fixture, rules);
}

/* Without a key or a counter, a load may write the very same row twice. */
static void load_tables(const Chain *chain)
{
    Fixture *fixture = chain->fixture;
    fixture_sql(fixture,
                fixture_pick("PRAGMA foreign_keys = OFF; PRAGMA ignore_check_constraints = ON",
                             "SET session_replication_role = replica", "SET NOCOUNT ON"));
    for (int load = 1; load <= LOADS; load++) {
        for (int code = 1; code <= CODES; code++) {
            if (code != load && chance(chain, 2))
                continue;
            fixture_sqlf(fixture,
                         "UPDATE {dim.customer} SET died = '2025-03-0%d 02:00:00' WHERE code = %d "
                         "AND died IS NULL",
                         load, code);
            const int region = g_rand_int_range(chain->random, 1, chain->orphans ? 4 : 3);
            g_autofree char *id =
                chain->counts ? g_strdup("") : g_strdup_printf("%d, ", load * CODES + code);
            for (int twins = !chain->keyed && chance(chain, 3) ? 2 : 1; twins > 0; twins--)
                fixture_sqlf(fixture,
                             "INSERT INTO {dim.customer} (%scode, region, born) VALUES (%s%d, %d, "
                             "'2025-03-0%d 02:00:00')",
                             chain->counts ? "" : "id, ", id, code, region, load);
        }
        fixture_sqlf(fixture, "INSERT INTO {fact.sale} (job) VALUES (%d)", load);
    }
    if (chain->children)
        fixture_sql(fixture, "INSERT INTO {dim.phone} SELECT id, 'same' FROM {dim.customer}");
    if (chain->unchecked && fixture->engine == ENGINE_POSTGRESQL)
        fixture_sql(fixture,
                    "ALTER TABLE {dim.customer} ADD CHECK (region <> 2 OR died IS NULL) NOT VALID");
}

/* As the engine would give it to the next row, without using it up. */
static gint64 next_id(Fixture *fixture, const char *schema, const char *name, int step)
{
    g_autoptr(GString) sql = g_string_new(fixture_pick(
        "SELECT coalesce(max(seq), 0) + 1 FROM sqlite_sequence WHERE name = '@.#'",
        "SELECT last_value + is_called::integer FROM @.#_id_seq",
        fixture->babelfish
            ? "SELECT last_value + CAST(is_called AS int) * ? FROM @.#_id_seq"
            : "SELECT CAST(IDENT_CURRENT('@.#') + IIF(last_value IS NULL, 0, ?) AS bigint) "
              "FROM sys.identity_columns WHERE object_id = OBJECT_ID('@.#')"));
    g_string_replace(sql, "@", schema, 0);
    g_string_replace(sql, "#", name, 0);
    g_string_replace(sql, "?", step == 1 ? "1" : "5", 0);
    return fixture_number(fixture, sql->str);
}

static char *look(const Chain *chain)
{
    Fixture *fixture = chain->fixture;
    g_autofree char *customers = fixture_dump(fixture, CUSTOMER);
    g_autofree char *phones = fixture_dump(fixture, "dim.phone");
    g_autofree char *sales = fixture_dump(fixture, "fact.sale");
    const gint64 rowids =
        fixture->engine == ENGINE_SQLITE
            ? fixture_number(
                  fixture,
                  "SELECT total(rowid * rowid * (id + 97 * coalesce(strftime('%d', died), 0))) "
                  "+ (SELECT total(rowid * rowid * customer) FROM {dim.phone}) FROM {dim.customer}")
            : 0;
    return g_strdup_printf(
        "%s%s%snext ids %" G_GINT64_FORMAT " %" G_GINT64_FORMAT ", rowids %" G_GINT64_FORMAT "\n",
        customers, phones, sales,
        chain->counts ? next_id(fixture, "dim", "customer", chain->keyed ? 1 : 5) : 0,
        next_id(fixture, "fact", "sale", 1), rowids);
}

static void done_clear(gpointer data)
{
    FREE_EACH(g_free, ((Done *)data)->action, ((Done *)data)->before);
}

static void apply(Chain *chain, const Plan *plan)
{
    const Done done = {g_strdup(plan->id), look(chain), .promised = plan->undoable};
    fixture_apply(chain->fixture, plan);
    g_array_append_val(chain->done, done);
}

static void remove_rows(Chain *chain)
{
    const GStrv lists[] = {LIST(CUSTOMER), LIST("fact.sale"), LIST(CUSTOMER, "fact.sale")};
    GStrv tables = lists[g_rand_int_range(chain->random, 0, G_N_ELEMENTS(lists))];
    /* A named load may be crossed out, and then comes back from its copy. */
    g_autofree char *load = g_strdup_printf(tables == lists[0] ? "2025-03-0%d 02:00:00" : "%d",
                                            g_rand_int_range(chain->random, 1, LOADS + 1));
    Request request = {chance(chain, 3) ? ACTION_RESET : ACTION_ROLLBACK, .tables = tables};
    if (request.kind == ACTION_ROLLBACK && tables != lists[2] && chance(chain, 2))
        request.to = load;
    else if (request.kind == ACTION_ROLLBACK)
        request.last = 1;
    g_autoptr(GError) error = NULL;
    g_autoptr(Plan) plan = actions_plan(fixture_warehouse(chain->fixture), &request, &error);
    ck_assert_msg(plan != NULL || error->code == ERROR_USAGE, "%s: %.900s", chain->story->str,
                  error->message);
    if (plan == NULL || plan->idle || plan_is_blocked(plan))
        return;
    g_string_append_printf(chain->story, ", %s %s %s", action_kind_name(request.kind),
                           tables == lists[2] ? "both" : tables[0],
                           request.to != NULL ? request.to : "");
    ck_assert_msg(plan->undoable || chain->orphans || chain->unchecked, "%s: no promise",
                  chain->story->str);
    apply(chain, plan);
}

/* Takes back the newest action. The undo is then either the newest itself, or both are forgotten.
 */
static bool undo(Chain *chain, bool forget)
{
    const guint last = chain->done->len - 1;
    const Done *done = &g_array_index(chain->done, Done, last);
    g_string_append(chain->story, forget ? ", undo" : ", undo to undo");
    g_autoptr(Plan) plan =
        fixture_plan(chain->fixture, REQUEST(ACTION_UNDO, .action = done->action));
    const Check *blocker = checks_first_blocker(plan->checks);
    ck_assert_msg(blocker == NULL || !done->promised || done->purged, "%s: %s", chain->story->str,
                  blocker->message);
    if (blocker != NULL)
        return false;
    g_autofree char *expected = g_strdup(done->before);
    apply(chain, plan);
    g_autofree char *actual = look(chain);
    fixture_expect_same(chain->story->str, actual, expected);
    if (forget)
        g_array_set_size(chain->done, last);
    return true;
}

static void age_or_purge(Chain *chain, bool purge)
{
    g_string_append(chain->story, purge ? ", purge" : ", 40 days");
    g_autoptr(Plan) plan =
        purge ? fixture_plan(chain->fixture, REQUEST(ACTION_PURGE, .older_than = 30)) : NULL;
    if (purge)
        fixture_apply(chain->fixture, plan);
    else
        fixture_sql(chain->fixture,
                    "UPDATE {loadrewind.actions} SET started_at = '2025-01-01 00:00:00'");
    for (guint i = 0; i < chain->done->len; i++) {
        Done *done = &g_array_index(chain->done, Done, i);
        done->purged |= purge && done->old;
        done->old |= !purge;
    }
}

START_TEST(every_promised_undo_gives_back_the_rows_and_the_next_id)
{
    const char *first = g_getenv("LOADREWIND_TEST_SEED");
    const guint32 seed =
        (guint32)_i + (first != NULL ? (guint32)g_ascii_strtoull(first, NULL, 10) : 0);
    g_autoptr(Fixture) fixture = fixture_new();
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GArray) done = g_array_new(FALSE, FALSE, sizeof(Done));
    g_array_set_clear_func(done, done_clear);
    g_autoptr(GString) story = g_string_new(NULL);
    g_string_printf(story, "seed %u", seed);
    Chain chain = {fixture, random, .done = done, .story = story};
    create_tables(&chain);
    load_tables(&chain);
    for (int step = 0; step < STEPS; step++) {
        const int choice = done->len > 0 ? g_rand_int_range(random, 0, 10) : 0;
        if (choice < 4)
            remove_rows(&chain);
        else if (choice < 8)
            undo(&chain, false);
        else
            age_or_purge(&chain, choice == 9);
    }
    ck_assert_uint_gt(story->len, strlen("seed 4294967295"));
    /* An undo that was undone leaves its action standing, so the chain unwinds from its end. */
    while (done->len > 0 && undo(&chain, true))
        continue;
}
END_TEST

void chains_add(Suite *suite)
{
    fixture_add(suite, every_promised_undo_gives_back_the_rows_and_the_next_id, SEEDS,
                ON_SQLITE | ON_POSTGRESQL);
    fixture_add(suite, every_promised_undo_gives_back_the_rows_and_the_next_id, TSQL_SEEDS,
                ON_SQLSERVER);
}
