#include "shapes/watermark.h"

#include "base/i18n.h"
#include "base/text.h"
#include "journal/journal.h"
#include "journal/manifest.h"
#include "plan/work.h"
#include "shapes/changes.h"
#include "shapes/rewind.h"
#include "sql/quote.h"

static bool is_numeric(const Column *column)
{
    return column->type == TYPE_INTEGER || column->type == TYPE_NUMBER;
}

static bool parse_time(const Column *delta, const char *text, Stamp *stamp)
{
    return text != NULL && !(is_numeric(delta) && sql_is_number(text)) && stamp_parse(text, stamp);
}

/* Digits are dropped only where the loader is seen to drop them itself. */
static char *respell_time(const Column *delta, const Stamp *value, Stamp model, const char *now)
{
    Stamp source;
    const bool cuts = parse_time(delta, now, &source) && moment_compare(source.at, model.at) > 0 &&
                      moment_compare(source.at, stamp_end(&model)) < 0;
    if (!cuts && model.grain < GRAIN_SECOND && value->at.seconds % 86400 != 0) {
        model.grain = value->at.seconds % 60 == 0 ? MAX(model.grain, GRAIN_MINUTE) : GRAIN_SECOND;
        model.separator = (char)(model.separator != '\0' || model.compact ? model.separator : ' ');
    }
    Moment at = value->at;
    /* A value without a zone is on the source's clock, whatever suffix the loader adds. */
    if (*value->zone == '\0')
        at.seconds -= model.zone_seconds;
    return stamp_format(&model, at, cuts ? model.digits : MAX(model.digits, moment_digits(at)));
}

char *watermark_respell(const Column *delta, const char *greatest, const char *old, const char *now)
{
    Stamp value;
    Stamp model;
    if (old == NULL || *old == '\0')
        return g_strdup(greatest);
    if (parse_time(delta, greatest, &value) && stamp_parse(old, &model))
        return respell_time(delta, &value, model, now);
    const bool numbers = delta->type != TYPE_TEXT && sql_is_number(greatest) && sql_is_number(old);
    return numbers || text_same(old, now) ? g_strdup(greatest) : NULL;
}

static bool is_greater(const Column *delta, const char *one, const char *other)
{
    Stamp left;
    Stamp right;
    if (one == NULL || other == NULL)
        return one != NULL;
    if ((parse_time(delta, one, &left) && parse_time(delta, other, &right)) ||
        (moment_parse_number(one, &left.at) && moment_parse_number(other, &right.at)))
        return moment_compare(left.at, right.at) > 0;
    return strcmp(one, other) > 0;
}

static bool recall_greatest(const Cut *cut, bool all, char **greatest)
{
    const GPtrArray *delta = cut->timeline->table->layout->delta;
    const char *best = NULL;
    for (guint i = 0; i < delta->len; i++) {
        const char *value = NULL;
        if (!totals_delta(cut, i, all, &value))
            return false;
        best = is_greater(delta->pdata[i], value, best) ? value : best;
    }
    *greatest = g_strdup(best);
    return true;
}

static bool read_greatest(Warehouse *warehouse, const Layout *layout, const char *source,
                          char **greatest, GError **error)
{
    g_autoptr(GString) columns = g_string_new(NULL);
    for (guint i = 0; i < layout->delta->len; i++) {
        g_autofree char *shown =
            sql_shown_of(warehouse->dialect, "MAX", "t", layout->delta->pdata[i]);
        g_string_append_printf(columns, "%s%s", i > 0 ? ", " : "", shown);
    }
    g_autoptr(Rows) rows =
        warehouse_query(warehouse, error, "SELECT %s FROM %s AS t", columns->str, source);
    for (guint i = 0; rows != NULL && i < layout->delta->len; i++) {
        if (is_greater(layout->delta->pdata[i], rows_text(rows, 0, i), *greatest))
            text_take(greatest, g_strdup(rows_text(rows, 0, i)));
    }
    return rows != NULL;
}

static Rows *read_watermark(Warehouse *warehouse, const Bookkeeping *mark, GError **error)
{
    g_autofree char *shown = sql_shown(warehouse->dialect, "t", mark->column);
    return warehouse_ask(warehouse, error, "first_rows", "columns", shown, "source",
                         mark->table->sql, "where", mark->where, "limit", "2", NULL);
}

bool watermark_read(Warehouse *warehouse, const Layout *layout, bool *known, char **value,
                    GError **error)
{
    *known = false;
    if (layout->watermark.column == NULL)
        return true;
    g_autoptr(Rows) rows = read_watermark(warehouse, &layout->watermark, error);
    *known = rows != NULL && rows->count == 1;
    *value = *known ? g_strdup(rows_text(rows, 0, 0)) : NULL;
    return rows != NULL;
}

bool watermark_is_cleared(Warehouse *warehouse, const Layout *layout, bool *cleared, GError **error)
{
    g_autofree char *value = NULL;
    const bool read = watermark_read(warehouse, layout, cleared, &value, error);
    *cleared = *cleared && value == NULL;
    return read;
}

static bool refuse(Plan *plan, const Target *target, const Phrase *doubt)
{
    checks_add_caused(
        plan->checks, doubt, CHECK_BLOCKER, "loader-state",
        N_("The watermark of %s cannot be set for certain: %s. Accept this to leave it as it "
           "is, and set it by hand before the next load."),
        target->table->label, doubt->english);
    return true;
}

static bool add_change(Warehouse *warehouse, Plan *plan, const Target *target, const char *old,
                       const char *value, GError **error)
{
    const Bookkeeping *mark = &target->table->layout->watermark;
    g_autofree char *unchanged = sql_equals(warehouse->dialect, "t", mark->column, old);
    g_autofree char *where = g_strdup_printf("%s\n    AND %s", mark->where, unchanged);
    if (g_strcmp0(old, value) == 0) {
        g_autofree char *moved = g_strdup_printf("NOT EXISTS (SELECT 1 FROM %s AS t\n    WHERE %s)",
                                                 mark->table->sql, where);
        work_add_guard(plan->work, REFUSAL_STALE,
                       "Stop if the watermark, which is right, has moved.", moved);
        return true;
    }
    Change *change =
        changes_add(warehouse, plan, target, mark->table, ROLE_WATERMARK, where, error);
    if (change == NULL)
        return false;
    /* Other columns of that row are the loader's to change, and no reason to refuse an undo. */
    g_ptr_array_set_size(change->key, 0);
    g_ptr_array_extend(change->key, mark->key, NULL, NULL);
    g_ptr_array_set_size(change->columns, 0);
    g_ptr_array_extend(change->columns, mark->key, NULL, NULL);
    g_ptr_array_add(change->columns, (gpointer)mark->column);
    change_set(change, mark->column, value);
    change->rows = 1;
    plan_add_note(plan, "%s: the watermark goes from %s to %s.", target->table->label,
                  old != NULL ? old : "NULL", value != NULL ? value : "NULL");
    return true;
}

/* A cleared watermark no longer shows its format. The action that cleared it noted the old one. */
static char *respell_as_recalled(const Warehouse *warehouse, const Table *table,
                                 const char *greatest)
{
    const char *recalled = NULL;
    for (guint i = 0; recalled == NULL && i < warehouse->actions->len; i++) {
        const Action *action = warehouse->actions->pdata[i];
        const ManifestTarget *record = manifest_target(action->parsed, table);
        recalled = record != NULL ? record->old_watermark : NULL;
    }
    char *value = watermark_respell(table->layout->delta->pdata[0], greatest, recalled, NULL);
    return value != NULL ? value : g_strdup(greatest);
}

static bool set_to_greatest(Warehouse *warehouse, Plan *plan, const Target *target,
                            const char *remaining, const Cut *cut, const char *old, GError **error)
{
    const Layout *layout = target->table->layout;
    g_autofree char *source = g_strdup_printf("(%s)", remaining);
    g_autofree char *greatest = NULL;
    g_autofree char *now = NULL;
    if (!(cut != NULL && recall_greatest(cut, false, &greatest)) &&
        !read_greatest(warehouse, layout, source, &greatest, error))
        return false;
    if (greatest == NULL)
        return add_change(warehouse, plan, target, old, NULL, error);
    const Column *delta = layout->delta->pdata[0];
    g_autofree char *value = old != NULL ? watermark_respell(delta, greatest, old, NULL)
                                         : respell_as_recalled(warehouse, target->table, greatest);
    /* The whole table is read only when its greatest value could change the spelling. */
    if (value == NULL || (old != NULL && !is_numeric(delta) && strlen(value) != strlen(old))) {
        if (!(cut != NULL && recall_greatest(cut, true, &now)) &&
            !read_greatest(warehouse, layout, target->table->sql, &now, error))
            return false;
        text_take(&value, watermark_respell(delta, greatest, old, now));
    }
    if (value != NULL)
        return add_change(warehouse, plan, target, old, value, error);
    g_autoptr(Phrase) doubt = NULL;
    phrase_set(&doubt, N_("it is \"%s\", and %s cannot be put in that format"), old, greatest);
    return refuse(plan, target, doubt);
}

static bool set(Warehouse *warehouse, Plan *plan, Target *target, const char *remaining,
                const Cut *cut, GError **error)
{
    const Layout *layout = target->table->layout;
    const Bookkeeping *mark = &layout->watermark;
    if (mark->doubt != NULL && (remaining != NULL || mark->column == NULL))
        return refuse(plan, target, mark->doubt);
    if (mark->column == NULL)
        return true;
    g_autoptr(Rows) rows = read_watermark(warehouse, mark, error);
    if (rows == NULL)
        return false;
    if (rows->count != 1) {
        g_autoptr(Phrase) doubt = NULL;
        phrase_set(&doubt,
                   rows->count == 0 ? N_("%s has no row for it") : N_("%s has several rows for it"),
                   mark->table->label);
        return refuse(plan, target, doubt);
    }
    text_take(&target->work->old_watermark, g_strdup(rows_text(rows, 0, 0)));
    if (remaining == NULL)
        return add_change(warehouse, plan, target, rows_text(rows, 0, 0), NULL, error);
    return set_to_greatest(warehouse, plan, target, remaining, cut, rows_text(rows, 0, 0), error);
}

bool watermark_set(Warehouse *warehouse, Plan *plan, Target *target, const char *remaining,
                   GError **error)
{
    return set(warehouse, plan, target, remaining, NULL, error);
}

bool watermark_rewind(Warehouse *warehouse, Plan *plan, Target *target, const Cut *cut,
                      GError **error)
{
    g_autofree char *keeps = cut_keeps(cut, "t");
    g_autofree char *remaining = rewind_select(target, target->table->sql, keeps);
    return set(warehouse, plan, target, remaining, cut, error);
}

bool watermark_restore(Warehouse *warehouse, Plan *plan, const Target *target, const char *value,
                       GError **error)
{
    bool known = false;
    g_autofree char *now = NULL;
    if (!watermark_read(warehouse, target->table->layout, &known, &now, error))
        return false;
    if (known)
        return add_change(warehouse, plan, target, now, value, error);
    g_autoptr(Phrase) doubt = NULL;
    phrase_set(&doubt, N_("its row is gone"));
    return refuse(plan, target, doubt);
}
