#include "shapes/patch.h"

#include "base/i18n.h"
#include "base/text.h"
#include "catalog/facts.h"
#include "journal/copies.h"
#include "plan/work.h"
#include "script/replay.h"
#include "sql/flatten.h"
#include "sql/quote.h"

/* What becomes of a key. The template `fates` gives each row of the difference one of these. */
typedef enum {
    FATE_ALONE, /* its row only goes, or only comes */
    FATE_PLAIN, /* it changes in place, in no column that a constraint cares about */
    FATE_MOVES, /* it changes in such a column, so it goes and comes again */
    FATE_BOUND, /* the same, but other rows point at it, so it must change in place */
    FATE_COUNT,
} Fate;

typedef struct {
    Warehouse *warehouse;
    Plan *plan;
    Target *target;
    const Patch *patch;
    const Facts *facts;
    RowType type;
    char *fates; /* the source of the rows with their fates, now */
    char *spare; /* the table that holds them in the script */
    gint64 going[FATE_COUNT];
    gint64 coming[FATE_COUNT];
    GString *sql; /* what the script does before its changes */
} Patching;

static void add_columns(GPtrArray *columns, const GPtrArray *more)
{
    FOR_EACH (Column, column, more) {
        if (!column->generated && !g_ptr_array_find(columns, column, NULL))
            g_ptr_array_add(columns, column);
    }
}

/* Those that no UPDATE may set: it would be refused, or would cascade. */
static GPtrArray *fixed_columns(const Patching *self)
{
    GPtrArray *fixed = g_ptr_array_new();
    FOR_EACH (Column, column, self->type.columns) {
        const bool is_key = g_ptr_array_find(self->facts->key, column, NULL);
        bool is_fixed = is_key || column->identity;
        FOR_EACH (const Reference, reference, self->facts->references)
            is_fixed |= g_ptr_array_find(reference->columns, column, NULL);
        /* Equal keys may still differ in letter case, or in their decimals. */
        if (is_fixed && !(is_key && column->type == TYPE_INTEGER))
            g_ptr_array_add(fixed, column);
    }
    return fixed;
}

static bool is_secondary(const Patching *self, const Index *index)
{
    return index->unique && !index->defers && index->columns != self->facts->key;
}

/* An index over an expression, or with a filter, may depend on any column. */
static bool is_plain(const Index *index)
{
    bool plain = !index->filtered;
    FOR_EACH (const Column, column, index->columns)
        plain &= column != NULL && !column->generated;
    return plain;
}

static GPtrArray *constrained_columns(const Patching *self, GError **error)
{
    g_autoptr(GPtrArray) parents = facts_parents(self->warehouse, self->patch->table, error);
    if (parents == NULL)
        return NULL;
    GPtrArray *columns = fixed_columns(self);
    FOR_EACH (const Index, index, self->facts->indexes) {
        if (is_secondary(self, index))
            add_columns(columns, is_plain(index) ? index->columns : self->type.columns);
    }
    FOR_EACH (const Reference, parent, parents) {
        if (parent->other != NULL)
            add_columns(columns, parent->columns);
    }
    return columns;
}

/* Joins that find the rows of t that others point at, and the condition that one did. */
static void join_referrers(const Patching *self, GString *joins, GString *found)
{
    FOR_EACH (const Reference, reference, self->facts->references) {
        if (reference->defers)
            continue;
        if (reference->other == NULL) {
            g_string_append(found, " OR 1 = 1");
            continue;
        }
        g_autofree char *alias = g_strdup_printf("r%u", reference_at);
        g_autofree char *columns = sql_columns("c", reference->other_columns);
        g_string_append_printf(joins, "\nLEFT JOIN (SELECT DISTINCT %s FROM %s AS c) AS %s",
                               columns, reference->other->sql, alias);
        for (guint i = 0; i < reference->columns->len; i++) {
            g_autofree char *child = sql_column(alias, reference->other_columns->pdata[i]);
            g_autofree char *parent = sql_column("t", reference->columns->pdata[i]);
            g_string_append_printf(joins, " %s %s = %s", i == 0 ? "ON" : "AND", child, parent);
            if (i == 0)
                g_string_append_printf(found, " OR %s IS NOT NULL", child);
        }
    }
}

static char *fates_of(const Patching *self, const char *source, const GPtrArray *constrained)
{
    const Dialect *dialect = self->type.dialect;
    if (self->type.key->len == 0)
        return sql_fill(dialect, "fates_without_key", "source", source, NULL);
    g_autoptr(GString) joins = g_string_new(NULL);
    g_autoptr(GString) found = g_string_new("1 = 0");
    if (constrained->len > 0)
        join_referrers(self, joins, found);
    g_autofree char *values =
        constrained->len > 0 ? difference_signature(dialect, constrained) : g_strdup("0");
    g_autofree char *key = sql_columns("t", self->type.key);
    return sql_fill(dialect, "fates", "source", source, "key", key, "values", values, "joins",
                    joins->str, "is_referenced", found->str, NULL);
}

static bool count_fates(Patching *self, bool are_plain, GError **error)
{
    const Counts *counts = self->patch->counts;
    if (counts != NULL && (are_plain || counts->changed == 0)) {
        self->going[FATE_ALONE] = counts->deleted;
        self->coming[FATE_ALONE] = counts->inserted;
        self->going[FATE_PLAIN] = self->coming[FATE_PLAIN] = counts->changed;
        return true;
    }
    const char *groups = "t.loadrewind_fate, t." DIFFERENCE_SIGN;
    g_autofree char *fates = sql_flatten(self->type.dialect, self->fates);
    g_autoptr(Rows) rows = warehouse_ask(self->warehouse, error, "groups", "columns", groups,
                                         "source", fates, "where", "1 = 1", "groups", groups, NULL);
    for (guint row = 0; rows != NULL && row < rows->count; row++)
        (rows_number(rows, row, 2) > 0 ? self->coming : self->going)[rows_number(rows, row, 1)] =
            rows_number(rows, row, 0);
    return rows != NULL;
}

/* The source of the rows that meet one of two fates. A sign of 0 takes both of their images. */
static char *rows_of(const Patching *self, const char *fates, int sign, Fate one, Fate other)
{
    g_autofree char *columns = sql_columns("t", self->type.columns);
    g_autofree char *rows =
        g_strdup_printf("(SELECT %s%s\n    FROM %s AS t\n    WHERE t." DIFFERENCE_SIGN
                        " %s 0 AND t.loadrewind_fate IN (%d, %d))",
                        sign == 0 ? "t." DIFFERENCE_SIGN ", " : "", columns, fates,
                        sign == 0  ? "<>"
                        : sign > 0 ? ">"
                                   : "<",
                        one, other);
    return sql_flatten(self->type.dialect, rows);
}

static char *copy_name(const Plan *plan, guint number, const char *suffix)
{
    g_autofree char *prefix = copies_prefix(plan->id);
    return g_strdup_printf("%s%s%u", prefix, suffix, number);
}

static char *spare_table(const Plan *plan, guint number)
{
    g_autofree char *name = copy_name(plan, number, "patch");
    return copies_table(plan->catalog->dialect, name);
}

char *patch_place(const Plan *plan, const Table *table, const RowType *type)
{
    guint index = 0;
    if (!g_ptr_array_find(plan->work->patched, table, &index))
        return NULL;
    g_autofree char *spare = spare_table(plan, index + 1);
    g_autofree char *rows = difference_signed(type, "t." DIFFERENCE_SIGN, spare, "1 = 1");
    return g_strdup_printf("(%s)", rows);
}

/* NULL where no row meets these fates. */
static Change *new_change(const Patching *self, const char *name, int sign, Fate one, Fate other)
{
    const gint64 *counts = sign > 0 ? self->coming : self->going;
    const gint64 rows = counts[one] + (other != one ? counts[other] : 0);
    if (rows == 0)
        return NULL;
    const Dialect *dialect = self->type.dialect;
    Change *change = change_new(self->patch->table, self->target->table, self->patch->role);
    change_make_patch(change, sign == 0);
    change->backwards = sign > 0;
    change->rows = rows;
    change->which =
        g_strdup_printf(sign < 0   ? "These rows are not, or not like this, in %s."
                        : sign > 0 ? "These rows of %s are missing, or were just deleted."
                                   : "These rows get the values that they have in %s.",
                        self->patch->goal);
    change->copy = copy_name(self->plan, self->plan->work->patched->len, name);
    change->source = rows_of(self, self->fates, sign, one, other);
    g_ptr_array_extend(change->key, self->facts->key, NULL, NULL);
    replay_bind(dialect, change);
    g_autofree char *copy = copies_of(change, dialect);
    g_autofree char *source = rows_of(self, self->spare, sign, one, other);
    sql_append(self->sql, dialect, "make_copy", "copy", copy, "columns", "t.*", "source", source,
               "where", "1 = 1", NULL);
    if (self->plan->request->no_undo)
        g_ptr_array_add(self->plan->work->spares, g_steal_pointer(&copy));
    return change;
}

/* Rows that are changed in place may point at those that leave, until they have been. */
static bool leaves_late(const Patching *self)
{
    FOR_EACH (const Reference, reference, self->facts->references) {
        bool holds = reference->other == self->patch->table && self->going[FATE_BOUND] > 0;
        FOR_EACH (const Change, change, self->plan->work->arrivals)
            holds |= change->table == reference->other && change->rewrites && change->where != NULL;
        FOR_EACH (const Change, change, self->plan->work->departures)
            holds |= change->table == reference->other;
        if (holds && !reference->defers)
            return true;
    }
    return false;
}

static bool points_at_itself(const Patching *self)
{
    FOR_EACH (const Reference, reference, self->facts->references) {
        if (reference->other == self->patch->table && !reference->defers)
            return self->going[FATE_BOUND] > 0;
    }
    return false;
}

/* Whether a row comes, by one of these fates, with a value that a row of `holders` still has. */
static bool collides(const Patching *self, const Index *index, const char *comers,
                     const char *holders, bool *any, GError **error)
{
    g_autofree char *values = sql_columns("t", index->columns);
    g_autofree char *same = sql_join("s", "t", index->columns);
    g_autofree char *same_key = difference_same_key(&self->type, "s", "t");
    g_autofree char *source =
        g_strdup_printf("(SELECT %s FROM %s AS t JOIN %s AS s ON %s AND NOT (%s))", values, comers,
                        holders, same, same_key);
    return *any || warehouse_any(self->warehouse, source, "1 = 1", any, error);
}

static bool check_unique_values(const Patching *self, bool late, GError **error)
{
    const Fate held = late ? FATE_ALONE : FATE_BOUND;
    g_autofree char *holders = rows_of(self, self->fates, -1, FATE_BOUND, held);
    g_autofree char *updated = rows_of(self, self->fates, 1, FATE_BOUND, FATE_BOUND);
    g_autofree char *inserted = rows_of(self, self->fates, 1, FATE_ALONE, FATE_MOVES);
    g_autofree char *holders_then =
        rows_of(self, self->fates, -1, points_at_itself(self) ? FATE_BOUND : held, held);
    bool any = false;
    FOR_EACH (const Index, index, self->facts->indexes) {
        if (!is_secondary(self, index) || !is_plain(index))
            continue;
        if ((self->going[FATE_BOUND] > 0 &&
             !collides(self, index, updated, holders, &any, error)) ||
            ((late || points_at_itself(self)) &&
             !collides(self, index, inserted, holders_then, &any, error)))
            return false;
    }
    if (any)
        checks_add(self->plan->checks, CHECK_FINAL, "references",
                   N_("Rows of %s must trade values of a unique index, and other rows point at "
                      "them, so they cannot go and come again. Make that index or the foreign key "
                      "deferrable, or drop it for the rollback."),
                   self->patch->table->label);
    return true;
}

static bool check_fixed_columns(const Patching *self, GError **error)
{
    g_autoptr(GPtrArray) fixed = fixed_columns(self);
    if (fixed->len == 0 || self->going[FATE_BOUND] == 0)
        return true;
    g_autofree char *bound = rows_of(self, self->fates, 0, FATE_BOUND, FATE_BOUND);
    g_autofree char *fates = fates_of(self, bound, fixed);
    g_autofree char *where = g_strdup_printf("t.loadrewind_fate <> %d", FATE_PLAIN);
    bool any = false;
    if (!warehouse_any(self->warehouse, fates, where, &any, error))
        return false;
    if (any)
        checks_add(self->plan->checks, CHECK_FINAL, "references",
                   N_("Rows of %s that other rows point at have changed in their key, their "
                      "identity or a referenced column, which cannot be set in place. Drop the "
                      "foreign key for the rollback."),
                   self->patch->table->label);
    return true;
}

/* Only the first identity is moved, and only if its sequence is the table's own. */
static bool has_other_counter(const Patching *self, const Column *identity)
{
    FOR_EACH (const Column, column, self->type.columns) {
        if (column->identity && column != identity)
            return true;
    }
    return facts_have(self->facts, "shared", NULL) || facts_have(self->facts, "lacks", "OWNER") ||
           (identity->has_default && !facts_have(self->facts, "autoincrement", NULL));
}

/* The counter only ever moves on: see actions/returning.c. */
static bool pass_returning_ids(const Patching *self, Change *insertion, GError **error)
{
    const Table *table = self->patch->table;
    const Column *identity = table_identity(table);
    if (insertion == NULL || identity == NULL || self->patch->ids == NULL)
        return true;
    if (has_other_counter(self, identity))
        checks_add(self->plan->checks, CHECK_WARNING, "identity-continues",
                   N_("A counter of %s stays as it is: it is not the table's only one, not its "
                      "own, or not this login's to set. If the load restarted it, move it past the "
                      "ids that return."),
                   table->label);
    if (!facts_have(self->facts, "autoincrement", NULL))
        return true;
    g_autofree char *id = sql_column("t", identity);
    g_autoptr(Rows) rows = warehouse_query(
        self->warehouse, error, "SELECT MAX(%s), MIN(%s) FROM %s AS t", id, id, self->patch->ids);
    if (rows != NULL)
        insertion->counter_after = g_strdup(rows_text(rows, 0, rows_number(rows, 0, 0) < 0));
    return rows != NULL;
}

static void add_to(GPtrArray *changes, int place, Change *change)
{
    if (change != NULL)
        g_ptr_array_insert(changes, place, change);
}

static bool add_changes(const Patching *self, GError **error)
{
    Work *work = self->plan->work;
    const bool late = self->going[FATE_ALONE] > 0 && leaves_late(self);
    add_to(work->changes, -1,
           new_change(self, "out", -1, late ? FATE_MOVES : FATE_ALONE, FATE_MOVES));
    if (late)
        add_to(work->departures, -1, new_change(self, "last", -1, FATE_ALONE, FATE_ALONE));
    Change *insertion = new_change(self, "in", 1, FATE_ALONE, FATE_MOVES);
    Change *update = new_change(self, "both", 0, FATE_PLAIN, FATE_BOUND);
    /* Only the rows that are bound can come to point elsewhere. */
    if (update != NULL) {
        text_take(&update->source, rows_of(self, self->fates, 0, FATE_BOUND, FATE_BOUND));
        replay_bind(self->type.dialect, update);
        if (self->going[FATE_BOUND] == 0)
            g_clear_pointer(&update->where, g_free);
    }
    add_to(work->arrivals, 0, points_at_itself(self) ? update : insertion);
    add_to(work->arrivals, 0, points_at_itself(self) ? insertion : update);
    return check_unique_values(self, late, error) && check_fixed_columns(self, error) &&
           pass_returning_ids(self, insertion, error);
}

static void describe_rows(const Patching *self)
{
    Target *target = self->target;
    const gint64 changed =
        self->going[FATE_PLAIN] + self->going[FATE_MOVES] + self->going[FATE_BOUND];
    if (self->patch->role != ROLE_ROWS) {
        g_autofree char *rows =
            text_count(self->going[FATE_ALONE] + self->coming[FATE_ALONE] + changed);
        plan_add_note(self->plan, "%s goes back with %s (rows: %s).", self->patch->table->label,
                      target->table->label, rows);
        return;
    }
    target->deleted += self->going[FATE_ALONE];
    target->restored += self->coming[FATE_ALONE];
    target->changed += changed;
    target->work->rows_after += self->coming[FATE_ALONE] - self->going[FATE_ALONE];
    g_autofree char *source = sql_flatten(self->type.dialect, self->patch->source);
    g_autofree char *leaving = difference_side(&self->type, source, -1);
    g_autofree char *arriving = difference_side(&self->type, source, 1);
    target_work_show(target->work, self->facts->key, leaving, arriving);
}

static bool store_difference(Patching *self, const GPtrArray *constrained, GError **error)
{
    const Dialect *dialect = self->type.dialect;
    const Patch *patch = self->patch;
    const char *spare = self->spare;
    difference_append_table(self->sql, &self->type, spare, patch->table->sql,
                            "0 AS loadrewind_fate, 0 AS " DIFFERENCE_SIGN);
    g_autofree char *fates = fates_of(self, patch->late_source, constrained);
    g_autofree char *source = sql_flatten(dialect, fates);
    g_autofree char *columns = sql_columns("t", self->type.columns);
    sql_append(self->sql, dialect, "store_patch", "table", spare, "columns", columns, "source",
               source, NULL);
    g_ptr_array_add(self->plan->work->spares, g_strdup(spare));
    Digest digest;
    if (patch->is_guarded)
        return true;
    if (!difference_digest(self->warehouse, &self->type, patch->source, &digest, error))
        return false;
    difference_append_guard(self->sql, self->plan, patch->table->label, &self->type, spare,
                            &digest);
    return true;
}

static bool has_rows(const Patching *self)
{
    gint64 rows = 0;
    for (Fate fate = 0; fate < FATE_COUNT; fate++)
        rows += self->going[fate] + self->coming[fate];
    return rows > 0;
}

bool patch_add(Warehouse *warehouse, Plan *plan, Target *target, const Patch *patch, GError **error)
{
    const Facts *facts = facts_get(warehouse, patch->table, error);
    if (facts == NULL)
        return false;
    g_autoptr(GPtrArray) columns = table_stored_columns(patch->table);
    g_autoptr(GString) sql = g_string_new(NULL);
    Patching self = {warehouse, plan,  target,
                     patch,     facts, {warehouse->dialect, columns, facts->key},
                     .sql = sql};
    g_autoptr(GPtrArray) constrained = constrained_columns(&self, error);
    if (constrained == NULL)
        return false;
    g_autofree char *fates = self.fates = fates_of(&self, patch->source, constrained);
    if (!count_fates(&self, constrained->len == 0, error))
        return false;
    if (!has_rows(&self))
        return true;
    g_ptr_array_add(plan->work->patched, (gpointer)patch->table);
    g_autofree char *spare = self.spare = spare_table(plan, plan->work->patched->len);
    describe_rows(&self);
    if (!store_difference(&self, constrained, error) || !add_changes(&self, error))
        return false;
    g_ptr_array_add(plan->work->preludes, task_new(N_("Keep a copy of the rows that differ"),
                                                   patch->table->label, sql->str));
    return true;
}
