#include "shapes/traces.h"

#include "base/i18n.h"
#include "base/text.h"
#include "sql/quote.h"

#define ETL "(dw|dwh|etl|meta|sys|row|rec|record|audit|sdc|airbyte|fivetran|dlt)?"
#define LOAD                                                                                       \
    "(load|loaded|batch|batched|lineage|run|jobrun|etl|audit|execution|ingest|ingested|ingestion|" \
    "inserted|insert|synced|sync|imported|import|extracted|emitted)"
#define NUMBER "(id|key|no|nr|number|seq|guid|uuid)"
#define TIME "(date|time|datetime|timestamp|ts|dts|dt|dttm|at|on)?(utc)?"
#define UPDATE "(last)?(update|updated|upd|modified|changed|closed|last)"
#define LOAD_NAME                                                                                  \
    "^(" ETL "(insert|ins|create|created|" UPDATE ")?" LOAD "(" NUMBER "|" TIME ")|ldts)$"
#define JOB_NAME "^" ETL "job" NUMBER "$"
#define TOUCH "(upd|modif|chang|clos|expir|^end|delet|last)"
#define TOUCHED_BY_NAME "^(?=.*" TOUCH ").*(batch|run|load|etl|audit|job|lineage)"

enum {
    MINUTE_MS = 60000,
    HOUR_MS = 60 * MINUTE_MS,
    WIDEST_ZONE_MS = 15 * HOUR_MS,
    DAY_MS = 24 * HOUR_MS
};

typedef enum { KIND_TIME, KIND_NUMBER, KIND_TEXT } Kind;

/* One column, and what the removed rows hold in it. */
typedef struct {
    const Sample *sample;
    guint nth;
    const Column *column;
    Kind kind;
    const char *model; /* any of its values */
    const char *least; /* of the removed rows; NULL when they have none */
    Moment from;
    Moment to;
    bool by_day;
} Trace;

static bool parse(Kind kind, const char *text, Moment *at)
{
    *at = (Moment){0};
    return text != NULL &&
           (kind == KIND_TEXT ||
            (kind == KIND_TIME ? moment_parse(text, at) : moment_parse_number(text, at)));
}

static Trace trace_of(const Sample *sample, guint nth)
{
    Trace trace = {sample, nth, .column = sample->columns->pdata[nth]};
    for (Part part = 0; part < PART_COUNT; part++) {
        for (guint row = 0; trace.model == NULL && row < sample->parts[part]->count; row++)
            trace.model = sample_value(sample, part, row, nth);
    }
    Stamp stamp;
    Moment at;
    const bool is_time = trace.model != NULL && stamp_parse(trace.model, &stamp);
    trace.kind = is_time && !stamp.compact              ? KIND_TIME
                 : parse(KIND_NUMBER, trace.model, &at) ? KIND_NUMBER
                                                        : KIND_TEXT;
    for (guint row = 0; row < sample->parts[PART_REMOVED]->count; row++) {
        const char *text = sample_value(sample, PART_REMOVED, row, nth);
        if (!parse(trace.kind, text, &at))
            continue;
        if (trace.least == NULL || moment_compare(at, trace.to) > 0)
            trace.to = at;
        if (trace.least == NULL || moment_compare(at, trace.from) < 0) {
            trace.from = at;
            trace.least = text;
        }
    }
    trace.by_day = is_time && stamp.at.seconds % 86400 == 0 && stamp.at.nanos == 0;
    return trace;
}

/* The column less the row's own stamp, in milliseconds or in load numbers. */
static bool lead_of(const Trace *trace, Part part, guint row, gint64 *lead)
{
    const bool timed = trace->kind == KIND_TIME;
    Moment value;
    Moment own;
    if (!parse(trace->kind, sample_value(trace->sample, part, row, trace->nth), &value) ||
        !parse(trace->kind,
               rows_text(trace->sample->parts[part], row, timed ? CELL_TIME : CELL_STAMP), &own))
        return false;
    own = trace->by_day && timed ? (Moment){own.seconds - own.seconds % 86400, 0} : own;
    *lead = timed ? moment_milliseconds_between(own, value)
                  : (value.seconds > own.seconds) - (value.seconds < own.seconds);
    return true;
}

/* An audit column equals the load on the removed rows, and is never earlier elsewhere. */
static bool is_audit(const Trace *trace)
{
    const Sample *sample = trace->sample;
    const Load *newest = sample->cut->removed->pdata[0];
    const bool timed = trace->kind == KIND_TIME;
    if (trace->kind == KIND_TEXT || (timed ? !sample->timeline->timed : sample->timeline->closes))
        return false;
    gint64 least = G_MAXINT64;
    bool equals_its_own = timed;
    for (Part part = 0; part < PART_COUNT; part++) {
        for (guint row = 0; row < sample->parts[part]->count; row++) {
            gint64 lead = 0;
            Moment value;
            if (!lead_of(trace, part, row, &lead))
                continue;
            const bool is_new =
                part == PART_REMOVED && rows_number(sample->parts[part], row, CELL_IS_CURRENT) != 0;
            const gint64 allowed = !timed                     ? 0
                                   : sample->timeline->by_day ? DAY_MS - 1
                                                              : WIDEST_ZONE_MS;
            least = is_new ? MIN(least, lead) : least;
            equals_its_own |= part != PART_REMOVED && lead == 0;
            parse(trace->kind, sample_value(sample, part, row, trace->nth), &value);
            if (is_new ? ABS(lead) > allowed
                       : lead < MIN(least, 0) - (timed ? HOUR_MS : 0) ||
                             (!timed && moment_compare(value, newest->order) > 0))
                return false;
        }
    }
    return equals_its_own && (timed || trace->least != NULL);
}

static char *compare_time(const Trace *trace, const char *relation, Moment at)
{
    g_autofree char *spelled = stamp_spell(trace->column, trace->model, at);
    return sql_compare(trace->sample->warehouse->dialect, "t", trace->column, relation, spelled);
}

/* With no value on a removed row to go by, it must show the load on every row that is reopened. */
static bool marks_reopened(const Trace *trace, Moment from, Moment to)
{
    const Rows *reopened = trace->sample->parts[PART_REOPENED];
    for (guint row = 0; row < reopened->count; row++) {
        Moment at;
        if (!parse(KIND_TIME, sample_value(trace->sample, PART_REOPENED, row, trace->nth), &at) ||
            moment_compare(at, from) < 0 || moment_compare(at, to) > 0)
            return false;
    }
    return reopened->count > 0 || !trace->by_day;
}

/* On alias t: an audit column holds a removed load. NULL where it cannot tell that from the kept.
 */
static char *holds_removed_load(const Trace *trace)
{
    const Sample *sample = trace->sample;
    const Load *kept = sample->cut->kept;
    if (trace->kind == KIND_NUMBER)
        return sql_compare(sample->warehouse->dialect, "t", trace->column, ">=", trace->least);
    const Load *newest = sample->cut->removed->pdata[0];
    Moment from = trace->least != NULL ? trace->from : loads_oldest(sample->cut->removed)->first;
    const Moment last =
        trace->least != NULL && moment_compare(trace->to, newest->at) > 0 ? trace->to : newest->at;
    /* Its statements may each have read the clock. */
    const gint64 slack =
        CLAMP(moment_milliseconds_between(kept->at, from) / 10, 0, MINUTE_MS) * 1000000;
    from =
        trace->by_day ? (Moment){from.seconds - from.seconds % 86400, 0} : moment_add(from, -slack);
    const Moment to =
        moment_add(last, sample->timeline->by_day && !trace->by_day ? NANOS_PER_DAY : slack);
    if (moment_compare(from, kept->at) <= 0 ||
        (trace->least == NULL && !marks_reopened(trace, from, to)))
        return NULL;
    g_autofree char *after = compare_time(trace, ">=", from);
    g_autofree char *before = compare_time(trace, "<=", to);
    return g_strdup_printf("%s AND %s", after, before);
}

/* Where it does on new rows, in some zone, it is later on others because they were overwritten. */
static bool equals_stamp(const Trace *trace)
{
    enum { ZONE_STEP_MS = 30 * MINUTE_MS, NEAR_MS = 2 * MINUTE_MS };
    for (guint row = 0; row < trace->sample->parts[PART_REMOVED]->count; row++) {
        gint64 lead = 0;
        if (lead_of(trace, PART_REMOVED, row, &lead) &&
            (ABS(lead) + NEAR_MS) % ZONE_STEP_MS > 2 * NEAR_MS)
            return false;
    }
    return true;
}

static void refuse_audit(const Trace *trace, GPtrArray *checks)
{
    g_autofree char *quoted = layout_quote(trace->column->name);
    checks_add(checks, CHECK_BLOCKER, "stale-column",
               N_("In %s, %s shows that a removed load changed rows that stay. What they held "
                  "before is gone: only a checkpoint from before the load has it. If the "
                  "column is ordinary data, set ignore = [%s] in the table's rule."),
               trace->sample->timeline->table->label, trace->column->name, quoted);
}

static void refuse_order(const Trace *trace, GPtrArray *checks, bool may_replace_stamp)
{
    const Sample *sample = trace->sample;
    const Table *table = sample->timeline->table;
    g_autofree char *quoted = layout_quote(trace->column->name);
    Check *check = checks_add(
        checks, CHECK_BLOCKER, "source-time",
        N_("By %s, rows of %s that would stay came with or after rows that would go (%s). So %s "
           "is not the load's own stamp, unless ignore = [%s] in the table's rule says that the "
           "first is ordinary data."),
        trace->column->name, table->label, trace->least, layout_stamp_column(table->layout)->name,
        quoted);
    check_suggest(check, NULL, NULL);
    const bool is_close =
        sample->timeline->timed && !sample->timeline->by_day &&
        moment_milliseconds_between(sample->cut->kept->at,
                                    loads_oldest(sample->cut->removed)->first) < 5L * MINUTE_MS;
    if (is_close && trace->kind != KIND_TIME && sample->timeline->closes)
        check_suggest(check, "load_gap", "5 minutes");
    if (may_replace_stamp && !sample->timeline->closes)
        check_suggest(check, "load", trace->column->name);
    if (may_replace_stamp && sample->timeline->closes && trace->kind == KIND_TIME)
        sample_suggest_loaded_at(sample, check, trace->column);
}

/* As in a column that was added later, and filled with one value. */
static bool kept_rows_all_hold(const Trace *trace, const char *value)
{
    for (Part part = PART_REOPENED; part < PART_COUNT; part++) {
        for (guint row = 0; row < trace->sample->parts[part]->count; row++) {
            if (g_strcmp0(sample_value(trace->sample, part, row, trace->nth), value) != 0)
                return false;
        }
    }
    return true;
}

/* A column that is named after the load is a witness: no row that stays came with one that goes. */
static bool hear_witness(const Trace *trace, GPtrArray *checks, bool audit, GError **error)
{
    const Sample *sample = trace->sample;
    const Dialect *dialect = sample->warehouse->dialect;
    const bool filled_later = kept_rows_all_hold(trace, trace->least) &&
                              !(trace->kind == KIND_TIME && sample->timeline->by_day);
    const bool coarse = filled_later || (trace->by_day && !sample->timeline->by_day);
    g_autofree char *same = sql_equals(dialect, "t", trace->column, trace->least);
    g_autofree char *later = trace->kind == KIND_TEXT
                                 ? g_strdup("1 = 0")
                                 : sql_compare(dialect, "t", trace->column, ">", trace->least);
    g_autofree char *untouched = sql_unless(sample->reopens);
    bool any = false;
    bool stays = false;
    if (!sample_any(sample, &any, error, "(%s OR %s) AND %s", later, coarse ? "1 = 0" : same,
                    sample->stays) ||
        (any && !sample_any(sample, &stays, error, "(%s OR %s) AND %s AND %s", later,
                            coarse ? "1 = 0" : same, sample->stays, untouched)))
        return false;
    /* A number in no order, in a table whose ids agree with its stamps, is the business's own. */
    bool disordered = false;
    bool later_id = true;
    if (stays && trace->kind == KIND_NUMBER && sample->id != NULL &&
        (!sample_any(sample, &disordered, error, "%s AND %s", later, sample->stays) ||
         !sample_has_later_id(sample, &later_id, error)))
        return false;
    if (!any || (disordered && !later_id))
        return true;
    if (!stays || text_is_named(trace->column->name, UPDATE))
        refuse_audit(trace, checks);
    else
        refuse_order(trace, checks, !audit || !equals_stamp(trace));
    return true;
}

/* Whether it ever falls as the stamps rise, or differs within one stamp, on the rows that stay. */
static bool follows_stamps(const Trace *trace)
{
    const Rows *rows = trace->sample->parts[PART_CURRENT];
    for (guint row = 1; row < rows->count; row++) {
        Moment times[2];
        Moment values[2];
        for (guint i = 0; i < 2; i++) {
            parse(KIND_TIME, rows_text(rows, row - i, CELL_TIME), &times[i]);
            parse(trace->kind, sample_value(trace->sample, PART_CURRENT, row - i, trace->nth),
                  &values[i]);
        }
        const int order = moment_compare(values[0], values[1]);
        if (order != 0 && order != moment_compare(times[0], times[1]))
            return false;
    }
    return true;
}

/* A day, or a burst of a few stamps, may hold two runs, of which --last 1 means one. */
static void test_one_run(const Trace *trace, GPtrArray *checks)
{
    enum { FEW = 3 };
    const Sample *sample = trace->sample;
    const Load *load = loads_oldest(sample->cut->removed);
    const bool is_burst = load->starts->len > 1 && load->starts->len <= FEW;
    if (!sample->cut->counted || sample->cut->removed->len > 1 || trace->kind != KIND_NUMBER ||
        moment_compare(trace->from, trace->to) == 0 || !(is_burst || sample->timeline->by_day) ||
        !follows_stamps(trace))
        return;
    Check *check = checks_add(checks, CHECK_BLOCKER, "ambiguous-boundary",
                              N_("By %s, the load %s of %s holds several runs, which would all go. "
                                 "Use --before if that is meant."),
                              trace->column->name, load->id, sample->timeline->table->label);
    if (is_burst || !sample->timeline->closes)
        check_suggest(check, is_burst ? "load_gap" : "load", is_burst ? "0" : trace->column->name);
}

/* The number of the first removed load, by the stamps or by a column that is named after it. */
static const char *removed_number(const Sample *sample)
{
    for (guint nth = 0; !sample->timeline->numbered && nth < sample->columns->len; nth++) {
        const char *name = ((const Column *)sample->columns->pdata[nth])->name;
        const Trace other = trace_of(sample, nth);
        if (other.kind == KIND_NUMBER && other.least != NULL &&
            text_is_named(name, "batch|run|load|etl|audit|job|lineage"))
            return other.least;
    }
    return sample->timeline->numbered ? loads_oldest(sample->cut->removed)->id : NULL;
}

/* A number that is named after the load that last touched a row, and may be NULL until one has. */
static char *touched_by_removed_load(const Trace *trace)
{
    const char *least = trace->least != NULL ? trace->least : removed_number(trace->sample);
    if (least == NULL)
        least = sample_value(trace->sample, PART_REOPENED, 0, trace->nth);
    if (least == NULL || !sql_is_number(least) || kept_rows_all_hold(trace, least))
        return NULL;
    return sql_compare(trace->sample->warehouse->dialect, "t", trace->column, "=", least);
}

/* An old id, and a time of creation from before the cut, on a row that has a removed load's stamp.
 */
static bool test_overwritten(const Trace *trace, GPtrArray *checks, GError **error)
{
    const Sample *sample = trace->sample;
    gint64 lead = -1;
    bool was_its_stamp = false;
    for (guint row = 0; row < sample->parts[PART_CURRENT]->count; row++)
        was_its_stamp |= lead_of(trace, PART_CURRENT, row, &lead) && ABS(lead) < MINUTE_MS;
    bool older = false;
    if (was_its_stamp && moment_compare(trace->from, sample->cut->kept->at) <= 0 &&
        !sample_has_later_id(sample, &older, error))
        return false;
    if (older)
        check_suggest(checks_add(checks, CHECK_BLOCKER, "not-history",
                                 N_("By %s, a removed load overwrote older rows of %s, which a "
                                    "rollback would delete."),
                                 trace->column->name, sample->timeline->table->label),
                      NULL, NULL);
    return true;
}

static bool test_load_column(const Trace *trace, GPtrArray *checks, GError **error)
{
    const Sample *sample = trace->sample;
    const Layout *layout = sample->timeline->table->layout;
    const bool audit = is_audit(trace);
    /* Two times of a load need not rise together, and a load's number needs no witness. */
    const bool stamp_is_load = text_is_named(layout_stamp_column(layout)->name, LOAD_NAME);
    const bool updates = text_is_named(trace->column->name, UPDATE);
    const bool heard =
        !stamp_is_load || updates ||
        (trace->kind != KIND_TIME && sample->timeline->timed && !sample->timeline->numbered);
    const char *name = trace->column->name;
    const bool is_number = trace->kind == KIND_NUMBER;
    const bool named =
        (text_is_named(name, LOAD_NAME) &&
         (trace->kind == KIND_TIME || trace->by_day || text_is_named(name, NUMBER "$"))) ||
        (is_number && text_is_named(name, JOB_NAME) && follows_stamps(trace));
    const guint before = checks->len;
    if (named && heard && trace->least != NULL && !hear_witness(trace, checks, audit, error))
        return false;
    if (named && heard && !updates && checks->len == before)
        test_one_run(trace, checks);
    if (checks->len == before && !sample->timeline->closes && trace->kind == KIND_TIME &&
        trace->least != NULL && text_is_named(name, "creat|insert|first") &&
        !test_overwritten(trace, checks, error))
        return false;
    g_autofree char *holds = checks->len > before ? NULL
                             : audit              ? holds_removed_load(trace)
                             : is_number && text_is_named(name, TOUCHED_BY_NAME)
                                 ? touched_by_removed_load(trace)
                                 : NULL;
    bool any = false;
    if (holds != NULL && !sample_any(sample, &any, error, "%s AND %s", holds, sample->stays))
        return false;
    if (any)
        refuse_audit(trace, checks);
    return true;
}

bool traces_test(const Sample *sample, guint nth, GPtrArray *checks, GError **error)
{
    const Trace trace = trace_of(sample, nth);
    return test_load_column(&trace, checks, error);
}
