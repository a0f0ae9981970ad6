#include "shapes/versioned/keys.h"

#include "base/i18n.h"
#include "base/text.h"
#include "catalog/facts.h"
#include "journal/copies.h"
#include "plan/work.h"
#include "script/guard.h"
#include "shapes/cut.h"
#include "shapes/recent.h"
#include "sql/quote.h"

/* How the current rows of the keys that change are found. */
typedef enum { BY_ENGINE, BY_KEY, BY_END } Route;

typedef struct {
    const Dialect *dialect;
    const Timeline *timeline;
    GPtrArray *key;     /* the columns that are compared */
    GPtrArray *changes; /* of the table's own rows */
    gint64 keys;        /* at least this many change */
    bool is_indexed;    /* the key */
    Route route;
} Changed;

static void changed_clear(Changed *self)
{
    FREE_EACH(g_ptr_array_unref, self->key, self->changes);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Changed, changed_clear)

static Changed changed_in(const Plan *plan, const Target *target)
{
    Changed self = {plan->catalog->dialect, target->timeline, g_ptr_array_new(), g_ptr_array_new(),
                    .keys = MAX(MAX(target->deleted, target->reopened), 1)};
    /* No NULL equals another, so columns that may hold one would hide keys. More do no harm. */
    FOR_EACH (Column, column, target->table->layout->key) {
        if (column_at == 0 || !column->nullable)
            g_ptr_array_add(self.key, column);
    }
    FOR_EACH (Change, change, plan->work->changes) {
        if (change->table == target->table && change->role == ROLE_ROWS && change->rows != 0)
            g_ptr_array_add(self.changes, change);
    }
    return self;
}

static char *rows_now(const Changed *self, const Change *change)
{
    return recent_narrow(self->timeline, change->where, change_is_update(change));
}

static bool count_first(Warehouse *warehouse, const Table *table, const char *where, gint64 most,
                        gint64 *rows, GError **error)
{
    g_autofree char *first =
        sql_first_rows(warehouse->dialect, "1 AS one", table->sql, where, most);
    return warehouse_count(warehouse, first, "1 = 1", rows, error);
}

/* Where the ends have an index, it shows below which rows all is closed history. */
static char *listed_in(const Changed *self, const char *source)
{
    const Recent *recent = self->timeline->recent;
    const Table *table = self->timeline->table;
    g_autofree char *listed = sql_in_copy(self->dialect, self->key, source);
    if (self->route != BY_KEY || !recent->ends.is_indexed)
        return g_steal_pointer(&listed);
    g_autofree char *end = sql_column("t", table->layout->valid_to);
    g_autofree char *since = sql_value(self->dialect, table->layout->valid_to, recent->ends.since);
    return sql_fill(self->dialect, "in_copy_above_history", "in_copy", listed, "id",
                    recent->ordinal, "table", table->sql, "end", end, "since", since, NULL);
}

/*
 * For an engine without statistics. Keys may have few versions or hundreds, so a sample of them is
 * weighed against the open rows.
 */
static bool choose_route(Warehouse *warehouse, Changed *self, GError **error)
{
    enum { SAMPLE_KEYS = 100, MOST_VERSIONS = 10000, LOOKUP_COSTS = 3 };
    const Table *table = self->timeline->table;
    const Recent *recent = self->timeline->recent;
    if (self->is_indexed && recent->ordinal != NULL)
        self->route = BY_KEY;
    if (!recent->ends.is_indexed)
        return true;
    g_autofree char *columns = sql_columns("t", self->key);
    g_autofree char *where = rows_now(self, self->changes->pdata[0]);
    g_autofree char *some = sql_first_rows(self->dialect, columns, table->sql, where, SAMPLE_KEYS);
    g_autofree char *theirs = listed_in(self, some);
    g_autofree char *open = sql_equals(self->dialect, "t", table->layout->valid_to, recent->marker);
    gint64 versions = 0;
    gint64 open_rows = 0;
    if (self->is_indexed && !count_first(warehouse, table, theirs, MOST_VERSIONS, &versions, error))
        return false;
    const gint64 few = 1 + LOOKUP_COSTS * versions * self->keys / MIN(self->keys, SAMPLE_KEYS);
    if (self->is_indexed && !count_first(warehouse, table, open, few, &open_rows, error))
        return false;
    self->route = open_rows < few ? BY_END : self->route;
    return true;
}

static char *is_open_or_recent(const Changed *self)
{
    const Column *end = self->timeline->table->layout->valid_to;
    g_autofree char *later =
        sql_compare(self->dialect, "t", end, ">", self->timeline->recent->ends.since);
    g_autofree char *null = sql_equals(self->dialect, "t", end, NULL);
    g_autofree char *few_later = sql_fill(self->dialect, "seldom", "value", later, NULL);
    g_autofree char *few_null = sql_fill(self->dialect, "seldom", "value", null, NULL);
    return end->nullable ? g_strdup_printf("(%s OR %s)", few_later, few_null) : g_strdup(few_later);
}

static char *keys_now(const Changed *self, const char *columns)
{
    const char *table = self->timeline->table->sql;
    g_autoptr(GPtrArray) wheres = text_list_new();
    FOR_EACH (const Change, change, self->changes)
        g_ptr_array_add(wheres, rows_now(self, change));
    g_autofree char *joint =
        sql_fill(self->dialect, "or_rows", "columns", columns, "source", table, NULL);
    text_take(&joint, g_strdup_printf(" %s ", joint));
    g_autofree char *any = text_join(wheres, joint);
    return g_strdup_printf("(SELECT %s FROM %s AS t WHERE %s)", columns, table, any);
}

/* Of a UNION ALL, PostgreSQL expects so few keys that it would look up each one in their index. */
static char *keys_in_copies(const Changed *self, const char *columns)
{
    g_autoptr(GPtrArray) parts = text_list_new();
    FOR_EACH (const Change, change, self->changes) {
        g_autofree char *copy = copies_of(change, self->dialect);
        text_list_add(parts, "SELECT %s FROM %s AS t", columns, copy);
    }
    const bool misleads = self->is_indexed && self->route == BY_ENGINE;
    g_autofree char *all = text_join(parts, misleads ? "\n        UNION " : "\n        UNION ALL ");
    return g_strdup_printf("(%s)", all);
}

/* On alias t: the key is in the source that `keys` gives. */
static char *among(const Changed *self, char *(*keys)(const Changed *, const char *))
{
    g_autofree char *columns = sql_columns("t", self->key);
    g_autofree char *source = keys(self, columns);
    g_autofree char *listed = listed_in(self, source);
    g_autofree char *open = is_open_or_recent(self);
    if (self->route == BY_KEY)
        return sql_fill(self->dialect, "in_copy_by_index", "in_copy", listed, "id",
                        self->timeline->recent->ordinal, "table", self->timeline->table->sql, NULL);
    return self->route == BY_END ? g_strconcat(open, "\n    AND ", listed, NULL)
                                 : g_steal_pointer(&listed);
}

static char *rows_by_key(const Timeline *timeline, const char *source, const char *where)
{
    const GPtrArray *key = timeline->table->layout->key;
    g_autofree char *columns = sql_columns("t", key);
    g_autofree char *first = sql_column("t", key->pdata[0]);
    return sql_fill(timeline->catalog->dialect, "rows_by_key", "source", source, "where", where,
                    "key", columns, "first", first, NULL);
}

/* The rows of `source` that meet `now` will be current. That, and `afterwards`, may be NULL. */
static bool count_twice(Warehouse *warehouse, Plan *plan, const Timeline *timeline,
                        const char *source, const char *now, const char *afterwards, GError **error)
{
    const Table *table = timeline->table;
    g_autofree char *real = cut_is_no_ghost(timeline, "t");
    g_autofree char *counted = g_strjoin(" AND ", real, now, NULL);
    g_autofree char *keys_then = rows_by_key(timeline, source, counted);
    g_autoptr(Rows) rows =
        warehouse_ask(warehouse, error, "totals", "columns", ", SUM(t.n), COUNT(NULLIF(t.n, 1))",
                      "source", keys_then, "where", "1 = 1", NULL);
    if (rows == NULL)
        return false;
    g_autofree char *count = text_count(rows_number(rows, 0, 2));
    if (rows_number(rows, 0, 2) > 0)
        checks_add(plan->checks, CHECK_BLOCKER, "broken-result",
                   N_("%s would be left with more than one current row for a key (keys: %s). "
                      "`loadrewind check` names the load that brought them: go back before it."),
                   table->label, count);
    g_autofree char *open = cut_is_open(timeline, "t");
    if (timeline->has_ghosts)
        text_take(&open, g_strconcat(open, " AND ", real, NULL));
    text_take(&open, g_strjoin("\n    AND ", open, afterwards, NULL));
    g_autofree char *keys_after = rows_by_key(timeline, table->sql, open);
    g_autofree char *all = g_strdup_printf("%" G_GINT64_FORMAT, rows_number(rows, 0, 1));
    g_autoptr(GArray) aggregates = aggregates_new();
    aggregates_add(aggregates, "current rows", "COALESCE(SUM(t.n), 0)", NULL, all);
    guard_add(plan, GUARD_AFTER,
              &(Guard){.stops_if = "a key would lose its current row, or gain a second",
                       table->label,
                       "keys with a current row",
                       keys_after,
                       .rows = rows_number(rows, 0, 0),
                       .aggregates = aggregates});
    return true;
}

bool keys_check(Warehouse *warehouse, Plan *plan, const Target *target, const char *current,
                GError **error)
{
    const Timeline *timeline = target->timeline;
    if (current == NULL || timeline->many_current || target->table->layout->key->len == 0)
        return true;
    g_autofree char *all = g_strdup_printf("(%s)", current);
    if (timeline->recent == NULL)
        return count_twice(warehouse, plan, timeline, all, NULL, NULL, error);
    g_auto(Changed) changed = changed_in(plan, target);
    if (changed.changes->len == 0)
        return true;
    const Facts *facts = facts_get(warehouse, target->table, error);
    if (facts == NULL)
        return false;
    changed.is_indexed = indexes_lead_with(facts->indexes, changed.key->pdata[0]);
    if (sql_has(changed.dialect, "in_copy_by_index") && !choose_route(warehouse, &changed, error))
        return false;
    FOR_EACH (Change, change, changed.changes)
        change->needs_copy = true;
    /* The table itself is asked, as a query's rows have no rowid. */
    const Cut cut = {timeline, target->keeps, target->removes, .listed = timeline->unsorted};
    g_autofree char *stays_open = cut_leaves_open(&cut);
    g_autofree char *changing = among(&changed, keys_now);
    g_autofree char *now = g_strconcat(stays_open, " AND ", changing, NULL);
    g_autofree char *afterwards = among(&changed, keys_in_copies);
    return count_twice(warehouse, plan, timeline, target->table->sql, now, afterwards, error);
}
