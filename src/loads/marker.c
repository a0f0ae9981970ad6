#include "loads/marker.h"

#include "base/i18n.h"
#include "base/text.h"

bool marker_is_stated(const Layout *layout, const char *end)
{
    enum { WIDEST_OFFSET_MS = 15 * 3600 * 1000 };
    Stamp stated;
    Stamp stored;
    if (layout->open == NULL)
        return false;
    if (end == NULL || !stamp_parse(layout->open, &stated) || !stamp_parse(end, &stored))
        return g_strcmp0(layout_value(layout->open), end) == 0;
    /* A marker without a zone was stored in the loader's, whichever that is. */
    if (stamp_is_zoned(&stored) && !stamp_is_zoned(&stated))
        return ABS(moment_milliseconds_between(stated.at, stored.at)) <= WIDEST_OFFSET_MS;
    return moment_compare(stated.at, stored.at) == 0;
}

static const Marker *most_common(const GPtrArray *markers)
{
    const Marker *best = markers->len > 0 ? markers->pdata[0] : NULL;
    for (guint i = 1; i < markers->len; i++) {
        const Marker *marker = markers->pdata[i];
        if (marker->rows > best->rows)
            best = marker;
    }
    return best;
}

static gint64 rows_flagged(const GPtrArray *markers, const char *flag, bool equal)
{
    gint64 rows = 0;
    FOR_EACH (const Marker, marker, markers)
        rows += (g_strcmp0(marker->flag, flag) == 0) == equal ? marker->rows : 0;
    return rows;
}

void markers_note_closed(Timeline *timeline, const GPtrArray *closed_flags)
{
    const Layout *layout = timeline->table->layout;
    timeline->has_closed = closed_flags->len > 0;
    timeline->closed_flag = timeline->has_closed ? g_strdup(most_common(closed_flags)->flag) : NULL;
    if (layout->doubts_current && timeline->markers->len == 0)
        timeline->flag = NULL;
    if (layout->current == NULL || timeline->markers->len == 0)
        return;
    const Marker *open = marker_at(timeline, NULL);
    const gint64 rows = rows_flagged(timeline->markers, open->flag, false) +
                        rows_flagged(closed_flags, open->flag, true);
    g_autofree char *count = text_count(rows);
    if (layout->doubts_current && (rows > 0 || rows_flagged(closed_flags, open->flag, false) < 2))
        timeline->flag = NULL;
    else if (rows > 0)
        checks_add(timeline->checks, CHECK_WARNING, "flag-disagrees",
                   N_("In %s, %s and %s disagree on which rows are current (rows: %s). The end "
                      "column decides."),
                   timeline->table->label, layout->current->name, layout->valid_to->name, count);
}

static const char *opposite_flag(const char *closed)
{
    static const char *const pairs[][2] = {
        {"0", "1"},
        {"N", "Y"},
        {"n", "y"},
        {"false", "true"},
        {"False", "True"},
        {"FALSE", "TRUE"},
        {"F", "T"},
        {"f", "t"},
        {"No", "Yes"},
        {"NO", "YES"},
        {"no", "yes"},
        {"'0'", "'1'"},
        {"Expired", "Current"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        if (g_strcmp0(closed, pairs[i][0]) == 0)
            return pairs[i][1];
    }
    return NULL;
}

/* NULL where that zone is UTC, in which our own session reads a time. */
static char *in_loaders_zone(Timeline *timeline, const Stamp *open)
{
    const Layout *layout = timeline->table->layout;
    g_autoptr(Conversion) conversion =
        conversion_new(timeline->zones, layout, conversion_habit(layout), 0);
    const Phrase *doubt =
        conversion_settle(conversion, open, timeline->checks, timeline->table->label);
    if (doubt != NULL && timeline->has_closed)
        timeline_refuse_zone(timeline, doubt);
    const Stamp zoned = conversion_apply(conversion, open, true);
    return zoned.zone_seconds != 0 ? stamp_format_plain(zoned) : NULL;
}

/* Where the engine stores times as text, a marker is spelled like the ends beside it. */
static char *spell_marker(Timeline *timeline, const char *open, bool as_given)
{
    const Column *column = timeline->table->layout->valid_to;
    const Load *newest = timeline_newest(timeline);
    Stamp stamp;
    if (open == NULL || !stamp_parse(open, &stamp) || !g_ascii_isdigit(*open))
        return g_strdup(open);
    char *zoned = column->type == TYPE_ZONED && !stamp_is_zoned(&stamp)
                      ? in_loaders_zone(timeline, &stamp)
                      : NULL;
    if (zoned != NULL || (as_given && column->type != TYPE_INTEGER))
        return zoned != NULL ? zoned : g_strdup(open);
    return stamp_spell(column, newest != NULL ? newest->last_end : NULL, stamp.at);
}

static void make_marker(Timeline *timeline, const char *flag)
{
    const Layout *layout = timeline->table->layout;
    const char *open = layout->open != NULL ? layout->open : layout->usual_open;
    if (flag == NULL)
        flag = layout->current_value != NULL ? layout->current_value
                                             : opposite_flag(timeline->closed_flag);
    if (open != NULL && (flag != NULL || timeline->flag == NULL)) {
        g_autofree char *end = spell_marker(timeline, layout_value(open), layout->open != NULL);
        markers_add(timeline->markers, end, flag, 0, (Moment){0});
        ((Marker *)timeline->markers->pdata[0])->made = true;
    } else if (timeline->has_closed) {
        Check *check = checks_add(timeline->checks, CHECK_FINAL, "ambiguous-boundary",
                                  N_("%s has no open row left to show what marks one."),
                                  timeline->table->label);
        check_suggest(check, open == NULL ? "open" : "current_value", "NULL");
        check->advice =
            open == NULL
                ? N_("Set open in the table's rule, to the end that its loader gives an open row.")
                : N_("Set current_value in the table's rule.");
    }
}

void markers_settle(Timeline *timeline)
{
    const Layout *layout = timeline->table->layout;
    g_autofree char *usual_flag =
        timeline->markers->len > 0 ? g_strdup(marker_at(timeline, NULL)->flag) : NULL;
    for (guint i = timeline->markers->len; i-- > 0;) {
        const Marker *marker = timeline->markers->pdata[i];
        if (layout->open != NULL && !marker_is_stated(layout, marker->end))
            g_ptr_array_remove_index(timeline->markers, i);
    }
    if (timeline->markers->len == 0)
        make_marker(timeline, usual_flag);
    FOR_EACH (Marker, marker, timeline->markers) {
        const Marker *first = timeline->markers->pdata[0];
        if (layout->current_value != NULL)
            text_take(&marker->flag, g_strdup(layout_value(layout->current_value)));
        if (g_strcmp0(marker->end, first->end) != 0)
            checks_add(timeline->checks, CHECK_WARNING, "mixed-markers",
                       N_("Open rows in %s end in both %s and %s. A reopened row gets the marker "
                          "that was in use at the kept load, unless the table's rule sets open."),
                       timeline->table->label, first->end != NULL ? first->end : "NULL",
                       marker->end != NULL ? marker->end : "NULL");
    }
}

static bool is_better(const Timeline *timeline, const Load *load, const Marker *one,
                      const Marker *other)
{
    const bool flagged = timeline->flag != NULL && timeline->has_closed;
    const bool one_is_sound = !flagged || g_strcmp0(one->flag, timeline->closed_flag) != 0;
    const bool other_is_sound = !flagged || g_strcmp0(other->flag, timeline->closed_flag) != 0;
    if (one_is_sound != other_is_sound)
        return one_is_sound;
    const bool one_existed = load == NULL || moment_compare(one->since, load->at) <= 0;
    const bool other_existed = load == NULL || moment_compare(other->since, load->at) <= 0;
    if (one_existed != other_existed)
        return one_existed;
    const int order = moment_compare(one->since, other->since);
    if (g_strcmp0(one->end, other->end) != 0 && order != 0)
        return one_existed ? order > 0 : order < 0;
    return one->rows > other->rows;
}

const Marker *marker_at(const Timeline *timeline, const Load *load)
{
    if (timeline->markers->len == 0)
        return NULL;
    const Marker *best = timeline->markers->pdata[0];
    for (guint i = 1; i < timeline->markers->len; i++) {
        if (is_better(timeline, load, timeline->markers->pdata[i], best))
            best = timeline->markers->pdata[i];
    }
    return best;
}
