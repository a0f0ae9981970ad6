#include "actions/init/find_rule.h"

#include "actions/apply.h"
#include "actions/loads.h"
#include "actions/rollback.h"
#include "actions/runlog.h"
#include "base/text.h"
#include "catalog/facts.h"
#include "catalog/layout.h"
#include "catalog/rules.h"
#include "plan/boundary.h"
#include "plan/work.h"
#include "shapes/cut.h"
#include "shapes/groups.h"
#include "sql/quote.h"

#define ETL "(dw|dwh|etl|meta|sys|row|rec|record|audit|airbyte)?(insert|ins|create|created)?"
#define RUN_ID                                                                                     \
    "^" ETL "(load|batch|lineage|run|jobrun|job|etl|audit|execution)(id|key|no|nr|number)$"
#define LOAD_TIME                                                                                  \
    "^(ldts|" ETL "(load|loaded|ingested|ingestion|inserted|imported|extracted|etl)"               \
    "(date|time|datetime|timestamp|ts|dts|dt|dttm|at|on)(utc)?)$"

enum { MOST_ROUNDS = 4, MOST_KEYS = 5 };

/* One table, while layouts are tried on it. */
typedef struct {
    Warehouse *warehouse;
    Table *table;
    Layout *own; /* what it was recognised as, or NULL */
    const Facts *facts;
    Finding *finding;
} Search;

/* What came of one layout. */
typedef struct {
    Table *table;
    Layout *own;
    Plan *plan;
    const Timeline *timeline;
    const Check *blocker; /* NULL where it has passed */
    guint loads;
} Trial;

void finding_free(Finding *finding)
{
    g_ptr_array_unref(finding->settings);
    FREE_EACH(g_free, finding->why, finding);
}

static void trial_free(Trial *trial)
{
    plan_free(trial->plan);
    if (trial->table->layout != trial->own)
        layout_free(trial->table->layout);
    trial->table->layout = trial->own;
    g_free(trial);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trial, trial_free)

/* These are about tonight's state of the table, and not about its layout. */
static const Check *objection(const GPtrArray *checks)
{
    static const char *const passing[] = {"empties-table",   "failed-load", "running-load",
                                          "snapshot-queued", "references",  NULL};
    FOR_EACH (const Check, check, checks) {
        if (check_blocks(check) && !g_strv_contains(passing, check->name))
            return check;
    }
    return NULL;
}

/* Until the trial is freed, the table has that layout; its own for no settings. One at a time. */
static Trial *try_settings(const Search *search, const GPtrArray *settings, GError **error)
{
    Table *table = search->table;
    g_autoptr(Trial) trial = g_memdup2(&(Trial){table, .own = search->own}, sizeof *trial);
    if (settings != NULL) {
        table->layout = rules_try(table, settings);
        /* Columns that only their names suggest are tested for more than a rule's. */
        if (search->own != NULL && search->own->valid_from == table->layout->valid_from) {
            table->layout->loader = search->own->loader;
            table->layout->guessed = search->own->guessed;
        }
        table->layout->timezone = search->warehouse->options.profile->timezone;
    }
    Timeline *timeline = loads_read_as(search->warehouse, table, error);
    if (timeline == NULL)
        return NULL;
    trial->timeline = timeline;
    trial->plan = plan_new(search->warehouse, &(Request){ACTION_ROLLBACK, .last = 1});
    trial->plan->work->executor = &executor_script;
    Target *target = plan_add_target(trial->plan, table, timeline);
    FOR_EACH (const Load, load, timeline->loads)
        trial->loads += load_is_live(load);
    const Load *crossed = NULL;
    trial->blocker = objection(timeline->checks);
    if (trial->blocker == NULL && settings != NULL &&
        (!boundary_resolve(trial->plan, target, &crossed, error) ||
         !rollback_target(search->warehouse, trial->plan, target, error)))
        return NULL;
    if (trial->blocker == NULL)
        trial->blocker = objection(trial->plan->checks);
    return g_steal_pointer(&trial);
}

static void add_setting(GPtrArray *settings, const char *name, const char *value)
{
    text_list_add(settings, "%s", name);
    text_list_add(settings, "%s", value);
}

static const char *setting_of(const GPtrArray *settings, const char *name)
{
    for (guint i = 0; i < settings->len; i += 2) {
        if (g_str_equal(settings->pdata[i], name))
            return settings->pdata[i + 1];
    }
    return NULL;
}

static GPtrArray *copy_of(const GPtrArray *settings)
{
    GPtrArray *copy = text_list_new();
    FOR_EACH (const char, text, settings)
        text_list_add(copy, "%s", text);
    return copy;
}

static const Column *column_named(const Table *table, const char *pattern)
{
    FOR_EACH (const Column, column, table->columns) {
        if (sql_name_is_safe(column->name) && text_is_named(column->name, pattern))
            return column;
    }
    return NULL;
}

/* No key has two current rows, and most closed versions are followed by another of their key. */
static bool is_key(const Search *search, const Timeline *timeline, const GPtrArray *key, bool *is,
                   GError **error)
{
    g_autofree char *source = cut_neighbours(timeline, key, timeline->table->layout->valid_from);
    g_autoptr(Rows) rows = warehouse_ask(
        search->warehouse, error, "totals", "columns",
        ", SUM(CASE WHEN t.open_so_far > 1 THEN 1 ELSE 0 END), SUM(1 - t.is_open),"
        " SUM(CASE WHEN t.is_open = 0 AND t.next_start IS NOT NULL THEN 1 ELSE 0 END)",
        "source", source, "where", "1 = 1", NULL);
    *is = rows != NULL && rows_number(rows, 0, 1) == 0 &&
          rows_number(rows, 0, 3) * 2 >= rows_number(rows, 0, 2);
    return rows != NULL;
}

static bool is_unique_alone(const Facts *facts, const Column *column)
{
    FOR_EACH (const Index, index, facts->indexes) {
        if (index->unique && !index->filtered && index->columns->len == 1 &&
            index->columns->pdata[0] == column)
            return true;
    }
    return column->identity;
}

/* A unique index comes first, then a column that is named after the table, then any id. */
static bool add_key(const Search *search, const Timeline *timeline, GPtrArray *settings,
                    GError **error)
{
    const Table *table = search->table;
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_ptr_array_add(keys, rules_key_in(table->layout, search->facts->indexes));
    g_autofree char *subject = g_strdup_printf("*%s*", table_subject(table));
    for (int named = 1; named >= 0; named--) {
        FOR_EACH (Column, column, table->columns) {
            if (text_matches(subject, column->name) != named || keys->len > MOST_KEYS ||
                is_unique_alone(search->facts, column) || text_is_named(column->name, RUN_ID) ||
                !search->warehouse->dialect->can_sort(column) ||
                !text_is_named(column->name,
                               "(id|code|no|nr|number|bk|nk|sku|(alternate|business|natural)key)$"))
                continue;
            g_ptr_array_add(keys, g_ptr_array_new());
            g_ptr_array_add(keys->pdata[keys->len - 1], column);
        }
    }
    FOR_EACH (const GPtrArray, key, keys) {
        bool is = false;
        if (key->len > 0 && !is_key(search, timeline, key, &is, error))
            return false;
        for (guint i = 0; is && i < key->len; i++)
            add_setting(settings, "key", ((const Column *)key->pdata[i])->name);
        if (is)
            break;
    }
    return true;
}

/* Takes the settings that a blocker suggests, if they are new. */
static bool follow(GPtrArray *settings, const Check *blocker)
{
    const GPtrArray *more = blocker->settings;
    if (more == NULL || more->len == 0 || blocker->advice != NULL)
        return false;
    const bool replaces =
        g_str_equal(more->pdata[0], "load") || g_str_equal(more->pdata[0], "valid_from");
    if (replaces)
        g_ptr_array_set_size(settings, 0);
    const bool has_key = setting_of(settings, "key") != NULL;
    const guint before = settings->len;
    for (guint i = 0; i < more->len; i += 2) {
        if (g_str_equal(more->pdata[i], "key") ? !has_key
                                               : setting_of(settings, more->pdata[i]) == NULL)
            add_setting(settings, more->pdata[i], more->pdata[i + 1]);
    }
    return settings->len > before;
}

/* Tries the settings, with the key that the rows show and all that their blockers suggest. */
static Trial *try_and_mend(const Search *search, GPtrArray *settings, GError **error)
{
    for (int round = 0;; round++) {
        g_autoptr(Trial) trial = try_settings(search, settings, error);
        if (trial == NULL)
            return NULL;
        const guint before = settings->len;
        const Timeline *timeline = trial->timeline;
        if (round < MOST_ROUNDS && timeline->closes && !timeline->unreadable &&
            setting_of(settings, "key") == NULL && !add_key(search, timeline, settings, error))
            return NULL;
        if (settings->len == before &&
            (trial->blocker == NULL || round >= MOST_ROUNDS || !follow(settings, trial->blocker)))
            return g_steal_pointer(&trial);
    }
}

static void conclude(Finding *finding, const GPtrArray *settings, const Trial *trial)
{
    const bool proved = trial->blocker == NULL && trial->loads > 1;
    if (!proved && finding->evidence != NULL)
        return;
    g_ptr_array_unref(finding->settings);
    finding->settings = trial->blocker == NULL ? copy_of(settings) : text_list_new();
    finding->evidence = proved ? layout_evidence(trial->table->layout) : NULL;
    if (trial->blocker == NULL || finding->why == NULL)
        text_take(&finding->why, proved ? NULL
                                 : trial->blocker != NULL
                                     ? g_strdup(trial->blocker->message)
                                     : g_strdup("It has too few loads to test a rule on."));
}

static void doubt(Finding *finding, const char *why)
{
    if (finding->evidence != NULL)
        text_take(&finding->why, g_strdup(why));
    finding->evidence = NULL;
}

static bool parse_value(const char *text, Moment *value)
{
    return moment_parse_number(text, value) || moment_parse(text, value);
}

/* Whether each load's values of the column lie above those of all earlier loads. */
static bool rises(const Search *search, const Timeline *timeline, const Column *column, bool *does,
                  GError **error)
{
    const Grouping ranges = {
        .columns = {[GROUP_STAMP] = search->table->layout->load, [GROUP_LEAST] = column}};
    g_autoptr(Rows) rows = groups_read(search->warehouse, search->table, &ranges, "1 = 1", error);
    g_autoptr(GHashTable) by_stamp = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint row = 0; rows != NULL && row < rows->count; row++) {
        if (rows_text(rows, row, GROUP_STAMP) != NULL)
            g_hash_table_insert(by_stamp, (gpointer)rows_text(rows, row, GROUP_STAMP),
                                GUINT_TO_POINTER(row));
    }
    *does = rows != NULL;
    Moment bound = {G_MAXINT64, 0};
    for (guint i = 0; *does && i < timeline->loads->len; i++) {
        const Load *load = timeline->loads->pdata[i];
        Moment lowest = bound;
        for (guint nth = 0; *does && load->stamped && nth < load->starts->len; nth++) {
            const guint row =
                GPOINTER_TO_UINT(g_hash_table_lookup(by_stamp, load->starts->pdata[nth]));
            Moment least = {0};
            Moment greatest = {0};
            *does = parse_value(rows_text(rows, row, GROUP_LEAST), &least) &&
                    parse_value(rows_text(rows, row, GROUP_GREATEST), &greatest) &&
                    moment_compare(greatest, bound) < 0;
            lowest = moment_compare(least, lowest) < 0 ? least : lowest;
        }
        bound = lowest;
    }
    return rows != NULL;
}

/* A unique key lets a loader overwrite a row, and stamp it anew. One that only rises shows none. */
static bool may_be_upserted(const Search *search, const Timeline *timeline, const Column *start,
                            bool *may, GError **error)
{
    *may = false;
    FOR_EACH (const Index, index, search->facts->indexes) {
        bool safe = !index->unique;
        FOR_EACH (const Column, column, index->columns)
            safe |= column != NULL && (column == search->table->layout->load || column == start);
        for (guint i = 0; !safe && i < index->columns->len; i++) {
            const Column *column = index->columns->pdata[i];
            if (column != NULL && column->type >= TYPE_INTEGER && column->type <= TYPE_ZONED &&
                column->type != TYPE_BOOLEAN && !rises(search, timeline, column, &safe, error))
                return false;
        }
        *may |= !safe;
    }
    return true;
}

/* A log with a row for each table may lack the newest one's, and still know its run. */
static bool is_in_log(const Timeline *timeline)
{
    const Load *newest = timeline_newest(timeline);
    if (newest == NULL || newest->run != NULL)
        return newest != NULL && !newest->several_runs;
    g_autoptr(Run) run = runlog_find(timeline->catalog, newest->id);
    FOR_EACH (const Load, load, timeline->loads) {
        if (run != NULL && load_is_live(load) && load->run != NULL)
            return true;
    }
    return false;
}

/* `start` is that of a period which is the business's own, or NULL. */
static bool try_batches(const Search *search, const Column *start, GError **error)
{
    const Table *table = search->table;
    const Column *time = column_named(table, LOAD_TIME);
    const Column *run = column_named(table, "^(etl)?run(id|key|no|nr|number)$");
    const Column *const stamps[] = {column_named(table, RUN_ID), time};
    for (size_t i = 0; search->finding->evidence == NULL && i < G_N_ELEMENTS(stamps); i++) {
        if (stamps[i] == NULL)
            continue;
        g_autoptr(GPtrArray) settings = text_list_new();
        add_setting(settings, "load", stamps[i]->name);
        if (stamps[i] != time && run != NULL && run != stamps[i])
            add_setting(settings, "run", run->name);
        if (stamps[i] != time && time != NULL)
            add_setting(settings, "loaded_at", time->name);
        g_autoptr(Trial) trial = try_and_mend(search, settings, error);
        bool upserted = false;
        if (trial == NULL || (trial->blocker == NULL &&
                              !may_be_upserted(search, trial->timeline, start, &upserted, error)))
            return false;
        conclude(search->finding, settings, trial);
        const bool needs_log =
            table->layout->load != time &&
            (trial->timeline->runs->len > 0 || text_is_named(table->layout->load->name, "^job"));
        if (upserted)
            doubt(search->finding, "It has a unique key, by which a load may overwrite rows. If "
                                   "loads only ever add rows, this rule fits:");
        else if (needs_log && !is_in_log(trial->timeline))
            doubt(search->finding, "No run log holds these numbers. If they do number its loads, "
                                   "this rule fits:");
    }
    return true;
}

/* Ends that all lay ahead when their successors were loaded came with the rows. */
static bool ends_are_agreed(const Search *search, const Timeline *timeline, bool *agreed,
                            GError **error)
{
    const Layout *layout = search->table->layout;
    g_autofree char *source = cut_neighbours(timeline, layout->key, layout->loaded_at);
    bool passed = false;
    if (!warehouse_any(search->warehouse, source,
                       "t.is_open = 0 AND (t.next_loaded IS NULL OR t.ends <= t.next_loaded)",
                       &passed, error))
        return false;
    *agreed = timeline->has_closed && !passed && layout->valid_to->type == TYPE_DATE;
    return true;
}

/* A run column is better than the stamps where they fail, or split a run. */
static bool try_run(const Search *search, const GPtrArray *plain, guint loads, GError **error)
{
    const Column *run = column_named(search->table, RUN_ID);
    if (run == NULL || setting_of(plain, "key") == NULL)
        return true;
    g_autoptr(GPtrArray) settings = copy_of(plain);
    add_setting(settings, "run", run->name);
    g_autoptr(Trial) trial = try_and_mend(search, settings, error);
    if (trial != NULL && (search->finding->evidence == NULL || trial->loads < loads) &&
        (trial->timeline->runs->len > 0 ? is_in_log(trial->timeline)
                                        : !text_is_named(run->name, "^job")))
        conclude(search->finding, settings, trial);
    return trial != NULL;
}

static const Column *end_of(const Table *table, const Column *start)
{
    g_autoptr(GRegex) word =
        g_regex_new("from|start|begin|since", G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    for (const char *const *end = (const char *const[]){"to", "end", "until", "thru", NULL};
         *end != NULL; end++) {
        g_autofree char *name = g_regex_replace_literal(word, start->name, -1, 0, *end, 0, NULL);
        const Column *column = table_column(table, name);
        if (column != NULL && column != start && column->type == start->type &&
            sql_name_is_safe(name))
            return column;
    }
    return NULL;
}

static bool find_period(const Search *search, GPtrArray *settings, GError **error)
{
    const Layout *own = search->own;
    if (own != NULL && own->valid_from != NULL) {
        g_autoptr(Trial) trial = try_settings(search, NULL, error);
        add_setting(settings, "valid_from", own->valid_from->name);
        add_setting(settings, "valid_to", own->valid_to->name);
        if (trial != NULL && trial->timeline->flag != NULL)
            add_setting(settings, "current", trial->timeline->flag->name);
        return trial != NULL;
    }
    FOR_EACH (const Column, column, search->table->columns) {
        const Column *end = end_of(search->table, column);
        if (end != NULL && settings->len == 0 && column->type >= TYPE_DATE &&
            column->type <= TYPE_ZONED) {
            add_setting(settings, "valid_from", column->name);
            add_setting(settings, "valid_to", end->name);
        }
    }
    return true;
}

static bool search_rule(const Search *search, GError **error)
{
    g_autoptr(GPtrArray) settings = text_list_new();
    if (!find_period(search, settings, error))
        return false;
    if (settings->len == 0)
        return try_batches(search, NULL, error);
    g_autoptr(Trial) trial = try_and_mend(search, settings, error);
    if (trial == NULL)
        return false;
    const Timeline *timeline = trial->timeline;
    const Column *start = search->table->layout->valid_from;
    const guint loads = trial->loads;
    /* A period in which no row is open is an event's, such as a call's. */
    const bool is_event =
        search->own == NULL && timeline->closes && !timeline->unreadable &&
        (timeline->markers->len == 0 || ((const Marker *)timeline->markers->pdata[0])->made);
    const bool is_chained = timeline->has_closed && setting_of(settings, "key") != NULL;
    bool agreed = false;
    if (is_chained && cut_follows_keys(search->table->layout) &&
        !ends_are_agreed(search, timeline, &agreed, error))
        return false;
    if (!is_event && !agreed)
        conclude(search->finding, settings, trial);
    g_clear_pointer(&trial, trial_free);
    if (is_event || agreed)
        return try_batches(search, agreed ? start : NULL, error);
    if (!try_run(search, settings, loads, error))
        return false;
    if (search->own == NULL && !is_chained)
        doubt(search->finding, "Nothing shows that its period is one of versions. If it is, this "
                               "rule fits:");
    return true;
}

/* What a loader describes needs no rule, and none would mend it. */
static bool judge_own(const Search *search, GError **error)
{
    g_autoptr(Trial) trial = try_settings(search, NULL, error);
    if (trial != NULL && trial->blocker != NULL)
        search->finding->why = g_strdup(trial->blocker->message);
    else if (trial != NULL)
        search->finding->evidence = layout_evidence(search->own);
    return trial != NULL;
}

Finding *find_rule(Warehouse *warehouse, Table *table, GError **error)
{
    g_autoptr(Finding) finding = g_new0(Finding, 1);
    finding->settings = text_list_new();
    g_autoptr(GError) failure = NULL;
    Search search = {warehouse, table, table->layout, .finding = finding};
    const bool is_known = table->layout != NULL && !table->layout->guessed;
    search.facts = is_known ? NULL : facts_get(warehouse, table, &failure);
    if (is_known ? judge_own(&search, &failure)
                 : search.facts != NULL && search_rule(&search, &failure))
        return g_steal_pointer(&finding);
    g_ptr_array_set_size(finding->settings, 0);
    finding->evidence = NULL;
    text_take(&finding->why, g_strdup(failure->message));
    const bool goes_on = error_code(failure) == ERROR_USAGE || error_code(failure) == ERROR_STALE ||
                         warehouse_tolerates(failure, error);
    return goes_on ? g_steal_pointer(&finding) : NULL;
}
