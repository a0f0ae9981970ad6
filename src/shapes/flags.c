#include "shapes/flags.h"

#include "base/i18n.h"
#include "base/text.h"
#include "sql/quote.h"

#define FLAG_NAME                                                                                  \
    "^(dw|dwh|etl|meta|sys|row|rec|record)?"                                                       \
    "(is)?(current|curr|latest|mostrecent)(row|record|version)?(flag|flg|ind|indicator|yn)?$"
#define FLAG_VALUE                                                                                 \
    "^([01ynft]|true|false|yes|no|current|active|latest|[2-9]\\d99\\d+.*|3000\\d+.*)$"

enum { NOISE_SHARE = 20 };

typedef struct {
    const Sample *sample;
    guint nth;
    const Column *column;
} Suspect;

typedef struct {
    guint rows;
    guint holding;
} Share;

static void count_holding(const Suspect *suspect, Part part, bool current, const char *mark,
                          Share *share)
{
    const Rows *rows = suspect->sample->parts[part];
    for (guint row = 0; row < rows->count; row++) {
        if ((rows_number(rows, row, CELL_IS_CURRENT) != 0) == current) {
            share->rows++;
            share->holding +=
                g_strcmp0(sample_value(suspect->sample, part, row, suspect->nth), mark) == 0;
        }
    }
}

/* The open versions, whether they stay or go. */
static Share count_open(const Suspect *suspect, const char *mark)
{
    Share open = {0};
    count_holding(suspect, PART_CURRENT, true, mark, &open);
    count_holding(suspect, PART_REMOVED, true, mark, &open);
    return open;
}

static bool nearly_all(guint some, guint all)
{
    return all > 0 && (all - some) * NOISE_SHARE <= all;
}

/* For a sample that holds only some of the open rows. */
static bool first_load_has_open_rows(const Timeline *timeline)
{
    const Load *first = NULL;
    FOR_EACH (const Load, load, timeline->loads)
        first = load_is_live(load) ? load : first;
    FOR_EACH (const Marker, marker, timeline->markers) {
        if (first != NULL && moment_compare(first->first, marker->since) <= 0 &&
            moment_compare(marker->since, first->at) <= 0)
            return true;
    }
    return false;
}

/* If none is, a value on all open versions may be a stage in each key's life. */
static bool first_versions_are_open(const Sample *sample)
{
    if (sample->timeline->recent != NULL)
        return true; /* they may be, among the older rows */
    if (sample->parts[PART_CURRENT]->count == SAMPLE_ROWS &&
        first_load_has_open_rows(sample->timeline))
        return true;
    g_autoptr(GHashTable) loads = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) open = g_hash_table_new(NULL, NULL);
    FOR_EACH (Load, load, sample->timeline->loads) {
        FOR_EACH (char, stamp, load->starts)
            g_hash_table_insert(loads, stamp, load);
    }
    for (Part part = 0; part < PART_COUNT; part++) {
        const Rows *rows = sample->parts[part];
        for (guint row = 0; row < rows->count; row++) {
            const char *stamp = rows_text(rows, row, CELL_STAMP);
            Load *load = stamp != NULL ? g_hash_table_lookup(loads, stamp) : NULL;
            const int count = GPOINTER_TO_INT(g_hash_table_lookup(open, load)) +
                              (int)rows_number(rows, row, CELL_IS_CURRENT);
            g_hash_table_insert(open, load, GINT_TO_POINTER(count));
            /* More of a load's rows are open than it gave a predecessor. */
            if (count > (load != NULL ? load->closed : 0))
                return true;
        }
    }
    return false;
}

/* One value on every closed version, and on no open one. */
static bool marks_closed_versions(const Suspect *suspect)
{
    enum { ENOUGH = 4 };
    const char *mark = sample_value(suspect->sample, PART_REOPENED, 0, suspect->nth);
    const Share open = count_open(suspect, mark);
    Share closed = {0};
    count_holding(suspect, PART_REOPENED, false, mark, &closed);
    count_holding(suspect, PART_CLOSED, false, mark, &closed);
    return mark != NULL && MIN(open.rows, closed.rows) >= ENOUGH && open.holding == 0 &&
           closed.holding == closed.rows && suspect->sample->parts[PART_CLOSED]->count > 0 &&
           first_versions_are_open(suspect->sample);
}

/* One value on the open versions, old and new alike, and never on a closed one. */
static bool marks_open_versions(const Suspect *suspect)
{
    const Sample *sample = suspect->sample;
    const bool any_stays = sample->parts[PART_CURRENT]->count > 0;
    const char *mark =
        sample_value(sample, any_stays ? PART_CURRENT : PART_REMOVED, 0, suspect->nth);
    const Share open = count_open(suspect, mark);
    Share reopened = {0};
    Share closed = {0};
    count_holding(suspect, PART_REOPENED, false, mark, &reopened);
    count_holding(suspect, PART_CLOSED, false, mark, &closed);
    /* A few rows may share a value by chance, and a load may have given all rows the same. */
    const bool looks_it = mark != NULL && text_is_named(mark, FLAG_VALUE);
    const bool enough =
        any_stays
            ? looks_it ||
                  (first_versions_are_open(sample) &&
                   (sample->parts[PART_CURRENT]->count > 2 || closed.rows + reopened.rows > 2))
            : looks_it &&
                  text_is_named(suspect->column->name, "curr|activ|latest|valid|expire|status");
    return mark != NULL && enough && (open.rows > 1 || looks_it) &&
           nearly_all(open.holding, open.rows) &&
           nearly_all(reopened.rows - reopened.holding, reopened.rows) &&
           (closed.rows == 0 || nearly_all(closed.rows - closed.holding, closed.rows));
}

/* In a table without ends: each key has one marked row, and the removed loads took a mark away. */
static bool marks_newest_rows(const Suspect *suspect, bool *marks, GError **error)
{
    const Sample *sample = suspect->sample;
    const Dialect *dialect = sample->warehouse->dialect;
    Share removed = {0};
    Share kept = {0};
    const char *mark =
        sample_value(sample, PART_REMOVED, sample->parts[PART_REMOVED]->count - 1, suspect->nth);
    count_holding(suspect, PART_REMOVED, true, mark, &removed);
    count_holding(suspect, PART_CURRENT, true, mark, &kept);
    const bool named = text_is_named(suspect->column->name, FLAG_NAME);
    if (mark == NULL || !text_is_named(mark, FLAG_VALUE) ||
        (!named && (kept.holding == kept.rows ||
                    (sample->cut->removed->len == 1 && removed.holding < removed.rows))))
        return true;
    g_autofree char *marked = sql_equals(dialect, "t", suspect->column, mark);
    g_autofree char *unmarked = sql_compare(dialect, "t", suspect->column, "<>", mark);
    g_autofree char *removes = cut_removes(sample->cut, "t");
    if (named && sample->keys->len == 0)
        return sample_any(sample, marks, error, "%s AND %s", unmarked, sample->stays);
    for (guint i = 0; !*marks && i < sample->keys->len; i++) {
        g_autofree char *key = sql_columns("t", sample->keys->pdata[i]);
        g_autoptr(Rows) rows = warehouse_ask(
            sample->warehouse, error, "count_marks", "table", sample->timeline->table->sql, "key",
            key, "marked", marked, "unmarked", unmarked, "removes", removes, NULL);
        if (rows == NULL)
            return false;
        *marks = rows_number(rows, 0, 0) > 0 && rows_number(rows, 0, 1) == 0 &&
                 (named || rows_number(rows, 0, 2) == 0);
    }
    return true;
}

/* An index may hand a sample the rows of one load, which share values that most others lack. */
static bool most_differ(const Suspect *suspect, bool among_open, bool *differ, GError **error)
{
    const Sample *sample = suspect->sample;
    const Timeline *timeline = sample->timeline;
    const char *mark =
        sample_value(sample, among_open ? PART_CURRENT : PART_REOPENED, 0, suspect->nth);
    if (mark == NULL || sample->parts[among_open ? PART_CURRENT : PART_CLOSED]->count < SAMPLE_ROWS)
        return true;
    g_autofree char *open = cut_is_open(timeline, "t");
    g_autofree char *where =
        g_strdup_printf("%s AND %s%s", sample->stays, among_open ? "" : "NOT ", open);
    g_autofree char *shown = sample_cell(sample, suspect->column);
    g_autofree char *text = sql_text(sample->warehouse->dialect, mark);
    g_autofree char *counts =
        g_strdup_printf(", COUNT(%s), COUNT(CASE WHEN CAST(%s AS varchar(200)) = %s THEN 1 END)",
                        shown, shown, text);
    g_autoptr(Rows) rows = warehouse_ask(sample->warehouse, error, "totals", "columns", counts,
                                         "source", timeline->table->sql, "where", where, NULL);
    /* Where none holds it, the engine spells the value in another way, and nothing is shown. */
    const gint64 holding = rows != NULL ? rows_number(rows, 0, 2) : 0;
    *differ = holding > 0 && (rows_number(rows, 0, 1) - holding) * 2 > rows_number(rows, 0, 0);
    return rows != NULL;
}

static bool test_flag(const Suspect *suspect, GPtrArray *checks, GError **error)
{
    const Timeline *timeline = suspect->sample->timeline;
    const bool is_flag = timeline->closes && marks_open_versions(suspect);
    bool marks = is_flag || (timeline->closes && marks_closed_versions(suspect));
    if (!timeline->closes && !marks_newest_rows(suspect, &marks, error))
        return false;
    bool by_chance = false;
    if (marks && timeline->closes && !most_differ(suspect, is_flag, &by_chance, error))
        return false;
    if (!marks || by_chance)
        return true;
    g_autofree char *quoted = layout_quote(suspect->column->name);
    Check *check =
        checks_add(checks, CHECK_BLOCKER, "stale-column",
                   N_("In %s, %s marks each key's newest row and would not be set back, "
                      "unless ignore = [%s] in the table's rule says that it is ordinary data."),
                   timeline->table->label, suspect->column->name, quoted);
    check_suggest(check, is_flag && timeline->flag == NULL ? "current" : NULL,
                  suspect->column->name);
    return true;
}

bool flags_test(const Sample *sample, guint nth, GPtrArray *checks, GError **error)
{
    return test_flag(&(Suspect){sample, nth, sample->columns->pdata[nth]}, checks, error);
}
