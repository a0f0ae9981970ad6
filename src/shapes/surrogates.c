#include "shapes/surrogates.h"

#include "base/i18n.h"
#include "journal/copies.h"
#include "journal/journal.h"
#include "journal/manifest.h"
#include "plan/work.h"
#include "shapes/changes.h"
#include "sql/quote.h"

#define KEY_SLACK (60 * NANOS_PER_SECOND)

/*
 * A key is stamped when it is added, which is a little before or after its load's own stamp. Keys
 * up to `kept_until` are the kept loads', those from `removed_from` on are not, and those between
 * are told apart by their hash where there is one.
 */
typedef struct {
    const char *kept_until; /* as stored; NULL when no key is that old */
    const char *removed_from;
    GPtrArray *between;
} Split;

static Moment kept_until(const Load *load, Moment removed_from)
{
    const Run *run = load->run;
    const bool later =
        run != NULL && run->has_finished && moment_compare(run->finished, load->at) > 0;
    return later && moment_compare(run->finished, removed_from) < 0 ? run->finished : load->at;
}

static Moment removed_from(const Load *load, const Load *kept)
{
    const Run *run = load->run;
    const bool earlier = run != NULL && moment_compare(run->started, load->first) < 0 &&
                         (kept == NULL || moment_compare(run->started, kept->at) > 0);
    return earlier ? run->started : load->first;
}

/* The log knows of loads that failed after adding their keys, and left no stamp. */
static const Load *first_after(const Cut *cut)
{
    const Load *first = loads_oldest(cut->removed);
    for (guint i = 0; cut->kept != NULL && !cut->unseen && i < cut->timeline->loads->len; i++) {
        const Load *load = cut->timeline->loads->pdata[i];
        if (!load->stamped && !load->undone && moment_compare(load->first, cut->kept->at) > 0 &&
            moment_compare(load->first, first->first) < 0)
            first = load;
    }
    return first;
}

static void keep_extreme(const char **slot, const char *text, int sign)
{
    Moment known;
    Moment at;
    if (!moment_parse(*slot, &known) ||
        (moment_parse(text, &at) && moment_compare(at, known) == sign))
        *slot = text;
}

/* A key that is stamped within a minute of a load shows which clock it was stamped by. */
static Conversion *conversion_for(const Rows *times, const Timeline *timeline)
{
    const Layout *layout = timeline->table->layout;
    Conversion *conversion =
        conversion_new(timeline->zones, layout, conversion_habit(layout), KEY_SLACK);
    Stamp stamp;
    for (guint row = 0; row < times->count; row++) {
        const char *text = rows_text(times, row, 0);
        if (text != NULL && stamp_parse(text, &stamp) && stamp_is_zoned(&stamp) != timeline->zoned)
            conversion_see(conversion, &stamp);
    }
    FOR_EACH (const Load, load, timeline->loads) {
        if (load->time == NULL)
            continue;
        if (!stamp_parse(load->id, &stamp) || stamp_is_zoned(&stamp) != timeline->zoned)
            stamp = timeline->zoned ? (Stamp){.zone = "Z"} : (Stamp){0};
        stamp.at = load->first;
        conversion_see(conversion, &stamp);
    }
    return conversion;
}

static bool is_near_a_load(const Timeline *timeline, Moment at)
{
    FOR_EACH (const Load, load, timeline->loads) {
        if (moment_compare(moment_add(load->first, -KEY_SLACK), at) <= 0 &&
            moment_compare(at, moment_add(load->at, KEY_SLACK)) <= 0)
            return true;
    }
    return false;
}

/* When a key was added, on the table's clock. The two differ in an hour that repeats. */
static void place_key(const Conversion *conversion, const Timeline *timeline, const Stamp *stamp,
                      Moment *early, Moment *late)
{
    *early = *late = stamp->at;
    if (!conversion_is_needed(conversion))
        return;
    *early = conversion_earliest(conversion, stamp, timeline->zoned).at;
    *late = conversion_apply(conversion, stamp, timeline->zoned).at;
    if (moment_compare(*early, *late) == 0)
        return;
    const bool is_late = is_near_a_load(timeline, *late);
    if (is_late != is_near_a_load(timeline, *early))
        *early = *late = is_late ? *late : *early;
}

static bool is_before(const char *one, const char *other)
{
    Moment left;
    Moment right;
    return !moment_parse(one, &left) || !moment_parse(other, &right) ||
           moment_compare(left, right) < 0;
}

/* Leaves a doubt where the keys' times cannot be split. */
static void split_times(const Rows *times, const Cut *cut, const Conversion *conversion,
                        Split *split, Phrase **doubt)
{
    const Moment from = removed_from(first_after(cut), cut->kept);
    for (guint row = 0; row < times->count; row++) {
        const char *text = rows_text(times, row, 0);
        Stamp stamp;
        Moment early;
        Moment late;
        if (text == NULL)
            continue;
        if (!stamp_parse(text, &stamp)) {
            phrase_set(doubt, N_("their times are not in ISO format"));
            return;
        }
        place_key(conversion, cut->timeline, &stamp, &early, &late);
        if (moment_compare(early, from) >= 0)
            keep_extreme(&split->removed_from, text, -1);
        else if (moment_compare(late, from) < 0 &&
                 (cut->kept == NULL || moment_compare(late, kept_until(cut->kept, from)) <= 0))
            keep_extreme(&split->kept_until, text, 1);
        else
            g_ptr_array_add(split->between, (gpointer)text);
    }
    bool in_order = is_before(split->kept_until, split->removed_from);
    FOR_EACH (const char, text, split->between)
        in_order &= is_before(split->kept_until, text) && is_before(text, split->removed_from);
    if (!in_order)
        phrase_set(doubt, N_("the clocks went back while they were added"));
}

static bool changes_keys(const Change *change, const Target *target)
{
    return change->owner == target->table && change->role == ROLE_SURROGATES;
}

/* Leaves out the keys that earlier stages delete, from the plan's change `first` on. */
static void append_survivors(GString *query, const Plan *plan, const Target *target, guint first)
{
    for (guint i = first; i < plan->work->changes->len; i++) {
        const Change *change = plan->work->changes->pdata[i];
        if (!changes_keys(change, target) || change->replay || change->stage >= target->work->stage)
            continue;
        g_autofree char *stays = sql_unless(change->where);
        g_string_append_printf(query, " AND %s", stays);
    }
}

/* Of the keys as this stage finds them. Those that were put back are still in their copy. */
static Rows *read_times(Warehouse *warehouse, const Plan *plan, const Target *target,
                        GError **error)
{
    const Bookkeeping *keys = &target->table->layout->surrogates;
    g_autofree char *shown = sql_shown(warehouse->dialect, "t", keys->column);
    g_autofree char *time = sql_column("t", keys->column);
    g_autoptr(GString) query = g_string_new(NULL);
    g_string_printf(query, "SELECT %s FROM %s AS t WHERE %s", shown, keys->table->sql, keys->where);
    append_survivors(query, plan, target, 0);
    g_string_append_printf(query, " GROUP BY %s", time);
    for (guint i = 0; i < plan->work->changes->len; i++) {
        const Change *change = plan->work->changes->pdata[i];
        if (change->replay && changes_keys(change, target)) {
            g_autofree char *copy = copies_of(change, warehouse->dialect);
            g_string_append_printf(query, " UNION SELECT %s FROM %s AS t WHERE 1 = 1", shown, copy);
            append_survivors(query, plan, target, i);
        }
    }
    return warehouse_query(warehouse, error, "%s", query->str);
}

static char *is_used_by(const Layout *layout, const Table *table, const char *rows)
{
    g_autofree char *hash = sql_column("t", layout->surrogate_hash);
    g_autofree char *key_hash = sql_column("s", layout->key_hash);
    return g_strdup_printf("EXISTS (SELECT 1 FROM %s AS s\n        WHERE %s = %s AND %s)",
                           table->sql, key_hash, hash, rows);
}

/* True when every key between the two loads belongs to some version in the table. */
static bool hashes_tell(Warehouse *warehouse, const Target *target, const char *later,
                        const Split *split, bool *tell, GError **error)
{
    const Layout *layout = target->table->layout;
    const Bookkeeping *keys = &layout->surrogates;
    *tell = false;
    if (layout->key_hash == NULL || target->work->stage > 0)
        return true;
    g_autofree char *earlier =
        split->removed_from != NULL
            ? sql_compare(warehouse->dialect, "t", keys->column, "<", split->removed_from)
            : g_strdup("1 = 1");
    g_autofree char *used = is_used_by(layout, target->table, "1 = 1");
    g_autofree char *where =
        g_strdup_printf("%s AND %s AND %s AND NOT %s", keys->where, later, earlier, used);
    bool strays = false;
    if (!warehouse_any(warehouse, keys->table->sql, where, &strays, error))
        return false;
    *tell = !strays;
    return true;
}

static void refuse(Plan *plan, const Target *target, const Phrase *doubt)
{
    checks_add_caused(
        plan->checks, doubt, CHECK_BLOCKER, "loader-state",
        N_("The surrogate keys of %s cannot be rewound for certain: %s. Accept this to "
           "leave the keys in doubt where they are."),
        target->table->label, doubt->english);
}

bool surrogates_doubt(Warehouse *warehouse, Plan *plan, const Target *target, const Phrase *doubt,
                      GError **error)
{
    const Bookkeeping *keys = &target->table->layout->surrogates;
    bool any = false;
    if (keys->table != NULL &&
        !warehouse_any(warehouse, keys->table->sql, keys->where, &any, error))
        return false;
    for (guint i = 0; !any && i < warehouse->actions->len; i++)
        any = manifest_has_role(((const Action *)warehouse->actions->pdata[i])->parsed,
                                target->table, ROLE_SURROGATES);
    if (any)
        refuse(plan, target, doubt);
    return true;
}

static char *choose_condition(Warehouse *warehouse, Plan *plan, const Target *target,
                              const Cut *cut, const Split *split, GError **error)
{
    const Layout *layout = target->table->layout;
    const Column *time = layout->surrogates.column;
    g_autofree char *later =
        split->kept_until != NULL
            ? sql_compare(warehouse->dialect, "t", time, ">", split->kept_until)
            : sql_compare(warehouse->dialect, "t", time, "IS NOT", NULL);
    bool tell = false;
    if (split->between->len == 0)
        return g_steal_pointer(&later);
    if (!hashes_tell(warehouse, target, later, split, &tell, error))
        return NULL;
    if (tell) {
        g_autofree char *keeps = cut_keeps(cut, "s");
        g_autofree char *used = is_used_by(layout, target->table, keeps);
        return g_strdup_printf("%s\n    AND NOT %s", later, used);
    }
    g_autoptr(Phrase) doubt = NULL;
    phrase_set(&doubt, N_("a key added at %s lies between two loads"),
               (const char *)split->between->pdata[0]);
    refuse(plan, target, doubt);
    return split->removed_from != NULL
               ? sql_compare(warehouse->dialect, "t", time, ">=", split->removed_from)
               : g_strdup("1 = 0");
}

static bool has_time(const Target *target, const Cut *cut)
{
    return target->table->layout->surrogates.column != NULL && target->timeline->timed &&
           !target->timeline->by_day && target->work->rewinds &&
           loads_oldest(cut->removed)->time != NULL;
}

bool surrogates_go_by_rows(const Target *target, const Cut *cut)
{
    const Layout *layout = target->table->layout;
    return cut->removed->len > 0 && !cut->everything && layout->key_hash != NULL &&
           layout->surrogate_hash != NULL && !has_time(target, cut);
}

static bool rewind_by_rows(Warehouse *warehouse, Plan *plan, const Target *target, const Cut *cut,
                           GError **error)
{
    const Layout *layout = target->table->layout;
    const Bookkeeping *keys = &layout->surrogates;
    g_autofree char *removes = cut_removes(cut, "s");
    g_autofree char *keeps = sql_unless(removes);
    g_autofree char *by_removed = is_used_by(layout, target->table, removes);
    g_autofree char *by_kept = is_used_by(layout, target->table, keeps);
    g_autofree char *where =
        g_strdup_printf("%s\n    AND %s\n    AND NOT %s", keys->where, by_removed, by_kept);
    if (!target->timeline->was_reset)
        return changes_add(warehouse, plan, target, keys->table, ROLE_SURROGATES, where, error) !=
               NULL;
    bool any = target->work->stage > 0;
    if (!any && !warehouse_any(warehouse, keys->table->sql, where, &any, error))
        return false;
    g_autoptr(Phrase) doubt = NULL;
    phrase_set(&doubt, N_("keys outlast a reset, and no time shows which are older than it"));
    if (any)
        refuse(plan, target, doubt);
    return true;
}

static bool rewind_by_time(Warehouse *warehouse, Plan *plan, const Target *target, const Cut *cut,
                           GError **error)
{
    const Bookkeeping *keys = &target->table->layout->surrogates;
    g_autoptr(Rows) times = read_times(warehouse, plan, target, error);
    if (times == NULL)
        return false;
    g_autoptr(Conversion) conversion = conversion_for(times, target->timeline);
    target->work->wants_all_loads |= conversion_is_needed(conversion);
    const Phrase *unsure =
        conversion_is_needed(conversion)
            ? conversion_settle(conversion, NULL, plan->checks, target->table->label)
            : NULL;
    g_autoptr(GPtrArray) between = g_ptr_array_new();
    g_autoptr(Phrase) doubt = NULL;
    Split split = {.between = between};
    split_times(times, cut, conversion, &split, &doubt);
    if (unsure != NULL || doubt != NULL) {
        refuse(plan, target, unsure != NULL ? unsure : doubt);
        return true;
    }
    g_autofree char *condition = choose_condition(warehouse, plan, target, cut, &split, error);
    if (condition == NULL)
        return false;
    g_autofree char *where = g_strdup_printf("%s\n    AND %s", keys->where, condition);
    return changes_add(warehouse, plan, target, keys->table, ROLE_SURROGATES, where, error) != NULL;
}

bool surrogates_rewind(Warehouse *warehouse, Plan *plan, const Target *target, const Cut *cut,
                       GError **error)
{
    const Bookkeeping *keys = &target->table->layout->surrogates;
    if (keys->table == NULL || cut->removed->len == 0)
        return true;
    bool any = false;
    g_autoptr(GError) failure = NULL;
    g_autoptr(Phrase) doubt = NULL;
    if (!warehouse_any(warehouse, keys->table->sql, keys->where, &any, &failure)) {
        phrase_set(&doubt, N_("%s cannot be read (%s)"), keys->table->label, failure->message);
        refuse(plan, target, doubt);
        return warehouse_tolerates(failure, error);
    }
    if (!any && (target->work->stage == 0 || keys->doubt != NULL))
        return true;
    if (keys->doubt == NULL && has_time(target, cut))
        return rewind_by_time(warehouse, plan, target, cut, error);
    if (keys->doubt == NULL && surrogates_go_by_rows(target, cut))
        return rewind_by_rows(warehouse, plan, target, cut, error);
    phrase_set(&doubt, N_("no time separates the loads"));
    refuse(plan, target, keys->doubt != NULL ? keys->doubt : doubt);
    return true;
}
