#include "shapes/watermark.h"

#include "base/i18n.h"
#include "base/text.h"
#include "journal/journal.h"
#include "journal/manifest.h"
#include "plan/work.h"
#include "script/guard.h"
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
    const bool has_source = parse_time(delta, now, &source);
    const bool cuts = has_source && moment_compare(source.at, model.at) > 0 &&
                      moment_compare(source.at, stamp_end(&model)) < 0;
    if (!cuts && model.grain < GRAIN_SECOND && value->at.seconds % 86400 != 0) {
        model.grain = value->at.seconds % 60 == 0 ? MAX(model.grain, GRAIN_MINUTE) : GRAIN_SECOND;
        model.separator = (char)(model.separator != '\0' || model.compact ? model.separator : ' ');
    }
    /* A loader that copies the offset wrote another one in summer than in winter. */
    if (has_source && stamp_is_zoned(&source) && stamp_is_zoned(&model) && stamp_is_zoned(value) &&
        source.zone_seconds == model.zone_seconds && value->zone_seconds != model.zone_seconds) {
        model.zone_seconds = value->zone_seconds;
        const size_t blank = *model.zone == ' ';
        g_strlcpy(model.zone + blank, value->zone + (*value->zone == ' '),
                  sizeof model.zone - blank);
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

/* The greatest value of each delta column: in `source`, which a cut may know without asking. */
static GPtrArray *read_peaks(Warehouse *warehouse, const Layout *layout, const char *source,
                             const Cut *cut, bool all, GError **error)
{
    g_autoptr(GPtrArray) peaks = text_list_new();
    const char *value = NULL;
    while (cut != NULL && peaks->len < layout->delta->len &&
           totals_delta(cut, peaks->len, all, &value))
        g_ptr_array_add(peaks, g_strdup(value));
    if (peaks->len == layout->delta->len)
        return g_steal_pointer(&peaks);
    g_autoptr(GPtrArray) shown = text_list_new();
    FOR_EACH (const Column, column, layout->delta)
        g_ptr_array_add(shown, sql_shown_of(warehouse->dialect, "MAX", "t", column));
    g_autofree char *columns = text_join(shown, ", ");
    g_autoptr(Rows) rows =
        warehouse_query(warehouse, error, "SELECT %s FROM %s AS t", columns, source);
    g_ptr_array_set_size(peaks, 0);
    for (guint i = 0; rows != NULL && i < layout->delta->len; i++)
        g_ptr_array_add(peaks, g_strdup(rows_text(rows, 0, i)));
    return rows != NULL ? g_steal_pointer(&peaks) : NULL;
}

static const char *greatest_of(const Layout *layout, const GPtrArray *peaks)
{
    const char *greatest = NULL;
    for (guint i = 0; peaks != NULL && i < peaks->len; i++) {
        if (is_greater(layout->delta->pdata[i], peaks->pdata[i], greatest))
            greatest = peaks->pdata[i];
    }
    return greatest;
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
    g_autofree char *shown = sql_shown(warehouse->dialect, "t", mark->column);
    g_autofree char *told = sql_fill(warehouse->dialect, "told", "value", shown, NULL);
    g_autofree char *moved =
        sql_fill(warehouse->dialect, "other_watermark", "table", mark->table->sql, "where",
                 mark->where, "unchanged", unchanged, "value", told, NULL);
    guard_add(plan, GUARD_BEFORE,
              &(Guard){.stops_if = "a watermark has moved",
                       target->table->label,
                       "watermark",
                       .found = moved,
                       .expected = old != NULL ? old : "none"});
    if (g_strcmp0(old, value) == 0)
        return true;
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
static const char *recall(const Warehouse *warehouse, const Table *table)
{
    const char *recalled = NULL;
    for (guint i = 0; recalled == NULL && i < warehouse->actions->len; i++) {
        const Action *action = warehouse->actions->pdata[i];
        const ManifestTarget *record = manifest_target(action->parsed, table);
        recalled = record != NULL ? record->old_watermark : NULL;
    }
    return recalled;
}

/* The peaks of the delta columns, on their way into the watermark's column. */
typedef struct {
    Warehouse *warehouse;
    const Layout *layout;
    const char *model; /* a value of the watermark, or NULL */
    bool typed;        /* its column is of a time type, and not text */
    bool zoned;
    Conversion *conversion; /* NULL unless a peak is of the other kind */
} Transfer;

static bool is_time_typed(const Dialect *dialect, const Column *column)
{
    return dialect->has_time_types &&
           (column->type == TYPE_DATE || column->type == TYPE_TIME || column->type == TYPE_ZONED);
}

static bool parse_peak(const Transfer *transfer, const GPtrArray *peaks, guint nth, Stamp *stamp)
{
    return parse_time(transfer->layout->delta->pdata[nth], peaks->pdata[nth], stamp);
}

/* Text that shows no format yet takes the kind of the first peak. */
static Transfer transfer_for(Warehouse *warehouse, const Layout *layout, const char *model,
                             const GPtrArray *peaks)
{
    const Column *column = layout->watermark.column;
    Transfer transfer = {warehouse,
                         layout,
                         model,
                         is_time_typed(warehouse->dialect, column),
                         column->type == TYPE_ZONED,
                         NULL};
    Stamp stamp;
    bool known = transfer.typed || (model != NULL && stamp_parse(model, &stamp));
    for (guint i = 0; !known && i < peaks->len; i++)
        known = parse_peak(&transfer, peaks, i, &stamp);
    transfer.zoned |= known && !transfer.typed && stamp_is_zoned(&stamp);
    return transfer;
}

/* The latest peak of the kind that the watermark is not. */
static bool find_foreign(const Transfer *transfer, const GPtrArray *peaks, Stamp *latest)
{
    bool found = false;
    for (guint i = 0; i < peaks->len; i++) {
        Stamp stamp;
        if (parse_peak(transfer, peaks, i, &stamp) && stamp_is_zoned(&stamp) != transfer->zoned &&
            (!found || moment_compare(stamp.at, latest->at) > 0)) {
            *latest = stamp;
            found = true;
        }
    }
    return found;
}

/* On the guess that the watermark was made from these peaks, which shows the loader's zone. */
static Conversion *conversion_from(const Transfer *transfer, const char *old,
                                   const GPtrArray *peaks)
{
    Stamp mark;
    bool tells = old != NULL && stamp_parse(old, &mark) && mark.grain >= GRAIN_MINUTE;
    const bool by_suffix = transfer->zoned && !transfer->typed;
    Conversion *conversion = conversion_new(
        transfer->warehouse->zones, transfer->layout, by_suffix ? HABIT_WRITTEN : HABIT_ENGINE,
        (tells && mark.grain == GRAIN_MINUTE ? 60 : 1) * NANOS_PER_SECOND);
    Stamp peak;
    for (guint i = 0; tells && i < peaks->len; i++)
        tells = !parse_peak(transfer, peaks, i, &peak) ||
                stamp_is_zoned(&peak) != transfer->zoned ||
                ABS(moment_milliseconds_between(peak.at, mark.at)) >= 1000;
    if (transfer->model != NULL && stamp_parse(transfer->model, &mark) &&
        (tells || stamp_is_zoned(&mark)))
        conversion_see(conversion, &mark);
    if (tells && find_foreign(transfer, peaks, &peak))
        conversion_see(conversion, &peak);
    return conversion;
}

/* Loads that failed have left the watermark where an earlier one put it, perhaps the kept one. */
static bool choose_conversion(Transfer *transfer, const char *old, const Cut *cut,
                              const GPtrArray *kept, const GPtrArray *all, GError **error)
{
    enum { MOST_FAILED = 5 };
    transfer->conversion = conversion_from(transfer, old, all);
    g_autoptr(GPtrArray) failed = g_ptr_array_new();
    const guint between = cut != NULL && old != NULL ? MIN(cut->removed->len, MOST_FAILED + 1) : 0;
    for (guint i = 1; !conversion_is_shown(transfer->conversion) && i <= MAX(between, 1); i++) {
        g_autoptr(GPtrArray) peaks = NULL;
        if (i < between) {
            g_ptr_array_add(failed, cut->removed->pdata[i - 1]);
            const Cut then = {cut->timeline, cut->removed->pdata[i], failed, .listed = cut->listed};
            g_autofree char *keeps = cut_keeps(&then, "t");
            g_autofree char *source = g_strdup_printf("(SELECT * FROM %s AS t WHERE %s)",
                                                      cut->timeline->table->sql, keeps);
            peaks = read_peaks(transfer->warehouse, transfer->layout, source, &then, false, error);
            if (peaks == NULL)
                return false;
        }
        g_autoptr(Conversion) other = conversion_from(transfer, old, peaks != NULL ? peaks : kept);
        if (conversion_is_shown(other)) {
            conversion_free(transfer->conversion);
            transfer->conversion = g_steal_pointer(&other);
        }
    }
    return true;
}

/* Makes each peak what the engine would store: on the watermark's clock, and rounded to its type.
 */
static bool transfer_peaks(const Transfer *transfer, GPtrArray *peaks, GError **error)
{
    const Dialect *dialect = transfer->warehouse->dialect;
    const Column *column = transfer->layout->watermark.column;
    for (guint i = 0; peaks != NULL && i < peaks->len; i++) {
        const Column *delta = transfer->layout->delta->pdata[i];
        char **peak = (char **)&peaks->pdata[i];
        Stamp stamp;
        if (!parse_peak(transfer, peaks, i, &stamp) || !g_ascii_isdigit(**peak))
            continue;
        const bool moves =
            transfer->conversion != NULL && stamp_is_zoned(&stamp) != transfer->zoned;
        /* In the repeated hour, only PostgreSQL takes the later moment. The earlier skips no row.
         */
        if (moves)
            stamp = sql_has(dialect, "in_zone")
                        ? conversion_apply(transfer->conversion, &stamp, transfer->zoned)
                        : conversion_earliest(transfer->conversion, &stamp, transfer->zoned);
        if (moves || (transfer->typed && !is_time_typed(dialect, delta)))
            text_take(peak, stamp_format_plain(stamp));
        if (!transfer->typed || (!moves && g_str_equal(delta->declared, column->declared)))
            continue;
        g_autofree char *literal = moves || !is_time_typed(dialect, delta)
                                       ? sql_text(dialect, *peak)
                                       : sql_value(dialect, delta, *peak);
        g_autofree char *assigned = sql_by_type(dialect, "assigned", column, literal);
        g_autofree char *shown = sql_by_type(dialect, "shown", column, assigned);
        g_autoptr(Rows) rows = warehouse_query(transfer->warehouse, error, "SELECT %s", shown);
        if (rows == NULL)
            return false;
        text_take(peak, g_strdup(rows_text(rows, 0, 0)));
    }
    return true;
}

/* The whole table is read only when its greatest value could change the result. */
static bool needs_all_rows(const Transfer *transfer, const char *old, const GPtrArray *kept)
{
    const Column *delta = transfer->layout->delta->pdata[0];
    const char *greatest = greatest_of(transfer->layout, kept);
    g_autofree char *value = watermark_respell(delta, greatest, old, NULL);
    Stamp stamp;
    Stamp model;
    if (old == NULL)
        return false;
    return value == NULL || (!is_numeric(delta) && strlen(value) != strlen(old)) ||
           find_foreign(transfer, kept, &stamp) ||
           (parse_time(delta, greatest, &stamp) && stamp_parse(old, &model) &&
            stamp.zone_seconds != model.zone_seconds);
}

static bool set_to_greatest(Warehouse *warehouse, Plan *plan, const Target *target,
                            const char *remaining, const Cut *cut, const char *old, GError **error)
{
    const Layout *layout = target->table->layout;
    g_autofree char *source = g_strdup_printf("(%s)", remaining);
    g_autoptr(GPtrArray) kept = read_peaks(warehouse, layout, source, cut, false, error);
    if (kept == NULL)
        return false;
    if (greatest_of(layout, kept) == NULL)
        return add_change(warehouse, plan, target, old, NULL, error);
    Transfer transfer =
        transfer_for(warehouse, layout, old != NULL ? old : recall(warehouse, target->table), kept);
    g_autoptr(GPtrArray) all =
        needs_all_rows(&transfer, old, kept)
            ? read_peaks(warehouse, layout, target->table->sql, cut, true, error)
            : text_list_new();
    if (all == NULL)
        return false;
    Stamp stake;
    const bool chosen = !find_foreign(&transfer, kept, &stake) ||
                        choose_conversion(&transfer, old, cut, kept, all, error);
    g_autoptr(Conversion) conversion = transfer.conversion;
    if (!chosen)
        return false;
    const Phrase *unsure = conversion != NULL ? conversion_settle(conversion, &stake, plan->checks,
                                                                  target->table->label)
                                              : NULL;
    if (unsure != NULL)
        return refuse(plan, target, unsure);
    if (!transfer_peaks(&transfer, kept, error) || !transfer_peaks(&transfer, all, error))
        return false;
    const char *greatest = greatest_of(layout, kept);
    g_autofree char *value = watermark_respell(layout->delta->pdata[0], greatest, transfer.model,
                                               greatest_of(layout, all));
    if (value != NULL || old == NULL)
        return add_change(warehouse, plan, target, old, value != NULL ? value : greatest, error);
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
