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

typedef struct {
    const Dialect *dialect;
    const Timeline *timeline;
    GPtrArray *key;     /* the columns that are compared */
    GPtrArray *changes; /* of the table's own rows */
    gint64 keys;        /* at least this many change */
    bool by_key; /* their current rows are sought in the key's index, not among the open rows */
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

/* Where the ends have an index, it shows below which rows all is closed history. */
static char *listed_in(const Changed *self, const char *source)
{
    const Recent *recent = self->timeline->recent;
    const Table *table = self->timeline->table;
    g_autofree char *listed = sql_in_copy(self->dialect, self->key, source);
    if (!self->by_key || !recent->ends.is_indexed || recent->ordinal == NULL)
        return g_steal_pointer(&listed);
    g_autofree char *end = sql_column("t", table->layout->valid_to);
    g_autofree char *since = sql_value(self->dialect, table->layout->valid_to, recent->ends.since);
    return sql_fill(self->dialect, "in_copy_above_history", "in_copy", listed, "id",
                    recent->ordinal, "table", table->sql, "end", end, "since", since, NULL);
}

/* Keys may have few versions or hundreds, so a sample of them is weighed against the open rows. */
static bool choose_index(Warehouse *warehouse, Changed *self, GError **error)
{
    enum { SAMPLE_KEYS = 100, MOST_VERSIONS = 10000 };
    /* Looking a version up takes as long as reading this many rows: by their end, or in a scan. */
    enum { BY_END = 3, IN_SCAN = 30 };
    const Table *table = self->timeline->table;
    const Recent *recent = self->timeline->recent;
    const Facts *facts = facts_get(warehouse, table, error);
    if (facts == NULL)
        return false;
    self->by_key = indexes_lead_with(facts->indexes, self->key->pdata[0]);
    if (!self->by_key || !recent->ends.is_indexed)
        return true;
    g_autofree char *columns = sql_columns("t", self->key);
    g_autofree char *where = rows_now(self, self->changes->pdata[0]);
    g_autofree char *some = sql_first_rows(self->dialect, columns, table->sql, where, SAMPLE_KEYS);
    g_autofree char *theirs = listed_in(self, some);
    gint64 versions = 0;
    if (!warehouse_count_first(warehouse, table->sql, theirs, MOST_VERSIONS, &versions, error))
        return false;
    versions = 1 + versions * self->keys / MIN(self->keys, SAMPLE_KEYS);
    g_autofree char *open = sql_equals(self->dialect, "t", table->layout->valid_to, recent->marker);
    gint64 open_rows = 0;
    if ((table->estimate <= 0 || table->estimate > IN_SCAN * versions) &&
        !warehouse_count_first(warehouse, table->sql, open, BY_END * versions, &open_rows, error))
        return false;
    self->by_key = open_rows == BY_END * versions;
    return true;
}

/* The table, or by an index its rows with a later end or none. With OR, engines would scan. */
static char *source_of(const Changed *self, const char *from)
{
    const Table *table = self->timeline->table;
    const Recent *recent = self->timeline->recent;
    if (self->by_key || !recent->ends.is_indexed)
        return g_strdup(table->sql);
    const Layout *layout = table->layout;
    g_autoptr(GPtrArray) needed = g_ptr_array_new();
    FOR_EACH (Column, column, table->columns) {
        if (column == layout->valid_from || column == layout->valid_to ||
            g_ptr_array_find(layout->key, column, NULL))
            g_ptr_array_add(needed, column);
    }
    g_autofree char *columns = sql_columns("t", needed);
    g_autofree char *end = sql_column("t", table->layout->valid_to);
    g_autofree char *since = sql_value(self->dialect, table->layout->valid_to, from);
    return sql_fill(self->dialect, "ending_since", "columns", columns, "table", table->sql, "end",
                    end, "since", since, NULL);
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

static char *keys_in_copies(const Changed *self, const char *columns)
{
    g_autoptr(GPtrArray) parts = text_list_new();
    FOR_EACH (const Change, change, self->changes) {
        g_autofree char *copy = copies_of(change, self->dialect);
        text_list_add(parts, "SELECT %s FROM %s AS t", columns, copy);
    }
    g_autofree char *all = text_join(parts, "\n        UNION ALL ");
    return g_strdup_printf("(%s)", all);
}

/* On alias t: the key is in the source that `keys` gives. */
static char *among(const Changed *self, char *(*keys)(const Changed *, const char *))
{
    g_autofree char *columns = sql_columns("t", self->key);
    g_autofree char *source = keys(self, columns);
    g_autofree char *listed = listed_in(self, source);
    const bool is_list = self->by_key && self->key->len == 1 && self->keys <= SQL_MOST_SORTED &&
                         ((const Column *)self->key->pdata[0])->type != TYPE_OTHER &&
                         self->timeline->recent->ordinal != NULL;
    return is_list ? sql_fill(self->dialect, "in_copy_by_index", "in_copy", listed, "key", columns,
                              "copy", source, "id", self->timeline->recent->ordinal, "table",
                              self->timeline->table->sql, NULL)
                   : g_steal_pointer(&listed);
}

static char *rows_by_key(const Timeline *timeline, const char *source, const char *where)
{
    const Dialect *dialect = timeline->catalog->dialect;
    const GPtrArray *key = timeline->table->layout->key;
    g_autofree char *columns = sql_columns("t", key);
    g_autofree char *first = sql_column("t", key->pdata[0]);
    g_autofree char *order = table_is_slow_to_scan(timeline->rows) && sql_is_one_integer(key)
                                 ? sql_fill(dialect, "group_by_sorting", "key", columns, NULL)
                                 : g_strdup("");
    return sql_fill(dialect, "rows_by_key", "source", source, "where", where, "key", columns,
                    "first", first, "order", order, NULL);
}

#define STOPS_IF "a key would lose its current row, or gain a second"

/* `keys` is a source of rows_by_key(), as it will be once the changes are made. */
static void prove_alone(Plan *plan, const Target *target, const char *keys)
{
    const Table *table = target->table;
    g_autofree char *reopened = g_strdup_printf("%" G_GINT64_FORMAT, target->reopened);
    g_autofree char *first = sql_column("t", table->layout->key->pdata[0]);
    g_autofree char *faults = sql_fill(plan->catalog->dialect, "key_faults", "keys", keys, "table",
                                       table->sql, "first", first, "reopened", reopened, NULL);
    g_autoptr(GArray) aggregates = aggregates_new();
    aggregates_add(aggregates, "doubled", NULL, NULL, "0");
    aggregates_add(aggregates, "lost", NULL, NULL, "0");
    guard_add(plan, GUARD_AFTER,
              &(Guard){REFUSAL_BLOCKED, STOPS_IF, table->label, "keys with a current row", faults,
                       .rows = -1, .aggregates = aggregates});
    plan->leaves_keys = true;
}

/* `foreseen` is such a source as the table is now. */
static bool count_and_prove(Warehouse *warehouse, Plan *plan, const Table *table,
                            const char *foreseen, const char *keys, GError **error)
{
    g_autoptr(Rows) rows =
        warehouse_ask(warehouse, error, "totals", "columns", ", SUM(t.n), COUNT(NULLIF(t.n, 1))",
                      "source", foreseen, "where", "1 = 1", NULL);
    if (rows == NULL)
        return false;
    g_autofree char *count = text_count(rows_number(rows, 0, 2));
    if (rows_number(rows, 0, 2) > 0)
        checks_add(plan->checks, CHECK_BLOCKER, "broken-result",
                   N_("%s would be left with more than one current row for a key (keys: %s). "
                      "`loadrewind check` names the load that brought them: go back before it."),
                   table->label, count);
    g_autofree char *all = g_strdup_printf("%" G_GINT64_FORMAT, rows_number(rows, 0, 1));
    g_autoptr(GArray) aggregates = aggregates_new();
    aggregates_add(aggregates, "current rows", "COALESCE(SUM(t.n), 0)", NULL, all);
    guard_add(plan, GUARD_AFTER,
              &(Guard){.stops_if = STOPS_IF,
                       table->label,
                       "keys with a current row",
                       keys,
                       .rows = rows_number(rows, 0, 0),
                       .aggregates = aggregates});
    return true;
}

/*
 * Without a count beforehand, the script cannot see that a row which stayed current is gone. Only a
 * trigger or a cascade does that, and those take an --accept.
 */
static bool script_suffices(const Plan *plan, const Target *target)
{
    return plan->request->runs_at_once && plan->request->accept == NULL &&
           table_is_slow_to_scan(target->timeline->rows) && target->removes->len > 0 &&
           target->returns->len == 0 && target->work->stage == 0 &&
           !cut_follows_keys(target->table->layout);
}

/* Where the rows that will be current are sought. */
typedef struct {
    const char *source;
    const char *where; /* or NULL */
} Place;

static bool check_in(Warehouse *warehouse, Plan *plan, const Target *target, Place now,
                     Place afterwards, GError **error)
{
    const Timeline *timeline = target->timeline;
    g_autofree char *real = cut_is_no_ghost(timeline, "t");
    g_autofree char *open = cut_is_open(timeline, "t");
    if (timeline->has_ghosts)
        text_take(&open, g_strconcat(open, " AND ", real, NULL));
    text_take(&open, g_strjoin("\n    AND ", open, afterwards.where, NULL));
    g_autofree char *keys = rows_by_key(timeline, afterwards.source, open);
    if (script_suffices(plan, target)) {
        prove_alone(plan, target, keys);
        return true;
    }
    g_autofree char *counted = g_strjoin(" AND ", real, now.where, NULL);
    g_autofree char *foreseen = rows_by_key(timeline, now.source, counted);
    return count_and_prove(warehouse, plan, target->table, foreseen, keys, error);
}

bool keys_check(Warehouse *warehouse, Plan *plan, const Target *target, const char *current,
                GError **error)
{
    const Timeline *timeline = target->timeline;
    if (current == NULL || timeline->many_current || target->table->layout->key->len == 0)
        return true;
    g_autofree char *all = g_strdup_printf("(%s)", current);
    if (timeline->recent == NULL)
        return check_in(warehouse, plan, target, (Place){all, NULL},
                        (Place){target->table->sql, NULL}, error);
    g_auto(Changed) changed = changed_in(plan, target);
    if (changed.changes->len == 0)
        return true;
    if (!choose_index(warehouse, &changed, error))
        return false;
    FOR_EACH (Change, change, changed.changes)
        change->needs_copy = true;
    g_autofree char *open_or_recent = source_of(&changed, timeline->recent->ends.since);
    g_autofree char *open = source_of(&changed, timeline->far_end);
    const Cut cut = {timeline, target->keeps, target->removes, .listed = timeline->unsorted};
    g_autofree char *stays_open = cut_leaves_open(&cut);
    g_autofree char *changing = among(&changed, keys_now);
    g_autofree char *now = g_strconcat(stays_open, " AND ", changing, NULL);
    g_autofree char *afterwards = among(&changed, keys_in_copies);
    return check_in(warehouse, plan, target, (Place){open_or_recent, now},
                    (Place){open, afterwards}, error);
}
