#include "loads/typed.h"

#include "base/i18n.h"
#include "base/text.h"

enum { MOST_CANDIDATES = 8 };

static bool lies_within(const char *text, const Stamp *time)
{
    Moment at;
    return moment_parse(text, &at) && moment_compare(time->at, at) <= 0 &&
           moment_compare(at, stamp_end(time)) < 0;
}

static bool has_stamp_within(const Load *load, const Stamp *time)
{
    for (guint i = 0; i < load->starts->len; i++) {
        if (lies_within(load->starts->pdata[i], time))
            return true;
    }
    const Moment end = stamp_end(time);
    return (moment_compare(time->at, load->at) <= 0 && moment_compare(load->at, end) < 0) ||
           (moment_compare(time->at, load->first) <= 0 && moment_compare(load->first, end) < 0);
}

Stamp typed_on_clock(const Timeline *timeline, const Stamp *time, GPtrArray *checks)
{
    const Layout *layout = timeline->table->layout;
    const char *label = timeline->table->label;
    if (stamp_is_zoned(time) == timeline->zoned)
        return *time;
    const bool in_utc = layout->utc || layout->epoch;
    g_autoptr(Conversion) conversion =
        conversion_new(timeline->zones, layout, in_utc ? HABIT_UTC : HABIT_ENGINE, 0);
    Stamp utc = *time;
    utc.zone_seconds = 0;
    const Phrase *doubt = conversion_settle(conversion, &utc, NULL, label);
    const Stamp converted = conversion_apply(conversion, &utc, timeline->zoned);
    const bool moves = moment_compare(converted.at, time->at) != 0;
    if (checks == NULL)
        return timeline->zoned ? *time : converted;
    if (timeline->zoned && moves)
        checks_add(checks, CHECK_WARNING, "assumed-utc",
                   N_("The time given has no zone and the stamps in %s have one. It is taken to "
                      "be in UTC, in which loads are listed."),
                   label);
    else if (!timeline->zoned && doubt != NULL)
        checks_add_caused(checks, doubt, CHECK_BLOCKER, "ambiguous-boundary",
                          N_("Times with and without a zone meet in %s: %s."), label,
                          doubt->english);
    else if (!timeline->zoned && !in_utc && layout->timezone == NULL && !moves)
        checks_add(checks, CHECK_WARNING, "assumed-utc",
                   N_("The time given has a zone and the stamps in %s have none. They are taken "
                      "to be in UTC."),
                   label);
    else if (!timeline->zoned)
        conversion_settle(conversion, &utc, checks, label);
    return timeline->zoned ? *time : converted;
}

static void add_candidates(GPtrArray *candidates, const Timeline *timeline, const Stamp *typed)
{
    const Stamp on_clock = typed_on_clock(timeline, typed, NULL);
    const Stamp *time = &on_clock;
    for (guint i = timeline->loads->len; i-- > 0;) {
        const Load *load = timeline->loads->pdata[i];
        if ((load_is_live(load) || load->undone) && load->time != NULL &&
            has_stamp_within(load, time))
            g_ptr_array_add(candidates, (gpointer)load);
    }
}

static void list_candidates(const GPtrArray *candidates, GError **error)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    for (guint i = 0; i < MIN(candidates->len, MOST_CANDIDATES); i++)
        g_ptr_array_add(ids, ((const Load *)candidates->pdata[i])->id);
    if (candidates->len > MOST_CANDIDATES)
        g_ptr_array_add(ids, (gpointer) "...");
    g_autofree char *list = text_join(ids, ", ");
    if (candidates->len > 0)
        error_append(error, _("Candidates: %s"), list);
}

static bool parse_in_order(GStrv parts, int month, int day, Stamp *time)
{
    g_autofree char *iso =
        g_strdup_printf("%s-%s-%s%s", parts[3], parts[month], parts[day], parts[4]);
    return stamp_parse(iso, time);
}

/* 25/12/2026 can be read in one way only; 03/04/2026 in two. */
static bool parse_year_last(const Timeline *timeline, const char *text, GStrv parts, Stamp *time,
                            GError **error)
{
    Stamp other;
    const bool day_first = parse_in_order(parts, 2, 1, time);
    const bool month_first = parse_in_order(parts, 1, 2, &other);
    if (!day_first && !month_first)
        return error_set(error, ERROR_USAGE,
                         _("\"%s\" is no date. Type it as 2026-12-25 02:10:00."), text);
    if (!day_first)
        *time = other;
    if (!day_first || !month_first || moment_compare(time->at, other.at) == 0)
        return true;
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    add_candidates(candidates, timeline, time);
    add_candidates(candidates, timeline, &other);
    error_set(
        error, ERROR_USAGE,
        _("\"%s\" is ambiguous: day and month could be in either order. Type the year first."),
        text);
    list_candidates(candidates, error);
    return false;
}

bool typed_parse_time(const Timeline *timeline, const char *text, Stamp *time, GError **error)
{
    g_autofree char *trimmed = g_strstrip(g_utf8_make_valid(text, -1));
    if (!timeline->timed)
        return error_set(error, ERROR_USAGE,
                         _("%s has no load %s, and its loads carry no times. `loadrewind loads` "
                           "lists them; loaded_at in the table's rule gives them times."),
                         timeline->table->label, trimmed);
    if (stamp_parse(trimmed, time))
        return true;
    g_auto(GStrv) parts =
        g_regex_split_simple("^(\\d{1,2})[-/.](\\d{1,2})[-/.](\\d{4})(.*)$", trimmed, 0, 0);
    if (g_strv_length(parts) > 4)
        return parse_year_last(timeline, trimmed, parts, time, error);
    return error_set(error, ERROR_USAGE,
                     _("\"%s\" is neither a load of %s nor a time. Type a time as 2026-12-25 "
                       "02:10:00."),
                     trimmed, timeline->table->label);
}

static const Load *find_by_number(const Timeline *timeline, const char *text)
{
    Moment wanted;
    Moment number;
    FOR_EACH (const Load, load, timeline->loads) {
        if (text_same(load->id, text) ||
            (moment_parse_number(text, &wanted) && moment_parse_number(load->id, &number) &&
             moment_compare(wanted, number) == 0))
            return load;
    }
    return NULL;
}

static bool names_its_load(const Timeline *timeline, const Stamp *time)
{
    return time->grain == GRAIN_SECOND || (timeline->by_day && time->grain == GRAIN_DAY);
}

bool typed_resolve(const Timeline *timeline, const char *text, Typed *typed, GError **error)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(text));
    *typed = (Typed){.load = timeline_find(timeline, trimmed)};
    FOR_EACH (const Load, load, timeline->loads) {
        if (typed->load == NULL && text_same(load->label, trimmed))
            typed->load = load;
    }
    if (typed->load == NULL && timeline->by_value)
        typed->load = find_by_number(timeline, trimmed);
    if (typed->load != NULL)
        return true;
    if (!typed_parse_time(timeline, trimmed, &typed->time, error))
        return false;
    typed->is_time = true;
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    add_candidates(candidates, timeline, &typed->time);
    if (candidates->len == 0 || (timeline->by_day && typed->time.grain > GRAIN_DAY))
        return true;
    if (candidates->len == 1 && names_its_load(timeline, &typed->time)) {
        typed->load = candidates->pdata[0];
        return true;
    }
    error_set(error, ERROR_USAGE,
              candidates->len == 1
                  ? _("\"%s\" is ambiguous: a load of %s lies inside that time. Type its id.")
                  : _("\"%s\" is ambiguous: several loads of %s lie inside that time. Type an id."),
              trimmed, timeline->table->label);
    list_candidates(candidates, error);
    return false;
}
