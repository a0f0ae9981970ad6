#include "shapes/evidence.h"

#include "base/i18n.h"
#include "base/text.h"
#include "shapes/flags.h"
#include "shapes/recent.h"
#include "shapes/shape.h"
#include "shapes/traces.h"

enum { CLUSTER_MS = 3600 * 1000, CLUSTER_SHARE = 1000 };

static bool test_columns(const Sample *sample, GPtrArray *checks, GError **error)
{
    bool (*const tests[])(const Sample *, guint, GPtrArray *, GError **) = {traces_test,
                                                                            flags_test};
    GPtrArray *key = sample->timeline->table->layout->key;
    const guint before = checks->len;
    for (size_t i = 0; sample->cut->kept != NULL && i < G_N_ELEMENTS(tests); i++) {
        for (guint nth = 0; checks->len == before && nth < sample->columns->len; nth++) {
            const Column *column = sample->columns->pdata[nth];
            if (column != sample->id && !g_ptr_array_find(key, column, NULL) &&
                !tests[i](sample, nth, checks, error))
                return false;
        }
    }
    return true;
}

bool evidence_test(Warehouse *warehouse, const Cut *cut, GPtrArray *checks, GError **error)
{
    const Timeline *timeline = cut->timeline;
    const Shape *shape = timeline->shape;
    const bool known = layout_is_loaders(timeline->table->layout);
    const bool has_members = shape->test_members != NULL && timeline->undated > 0;
    /* Pending rows have no stamp to test, and a load from the middle has no place to keep. */
    if (cut->removed->len == 0 || cut->removed->pdata[0] != timeline_newest(timeline) ||
        timeline->unordered || (known && !has_members))
        return true;
    g_autoptr(Sample) sample = sample_read(warehouse, cut, error);
    const guint before = checks->len;
    /* One cause is enough: a wrong stamp column would fail every later test too. */
    return sample != NULL && (known || test_columns(sample, checks, error)) &&
           (known || checks->len > before || shape->test == NULL ||
            shape->test(sample, checks, error)) &&
           (!has_members || checks->len > before || shape->test_members(sample, checks, error));
}

static const Load *live_after(const Timeline *timeline, const Load *newer)
{
    bool passed = false;
    FOR_EACH (const Load, load, timeline->loads) {
        if (passed && load_is_live(load))
            return load;
        passed |= load == newer;
    }
    return NULL;
}

bool evidence_test_newest(Warehouse *warehouse, const Timeline *timeline, GPtrArray *checks,
                          GError **error)
{
    const Load *newest = timeline_newest(timeline);
    if (newest == NULL || timeline->unreadable)
        return true;
    g_autoptr(GPtrArray) removed = g_ptr_array_new();
    g_ptr_array_add(removed, (gpointer)newest);
    const Cut cut = {timeline, live_after(timeline, newest), removed, .listed = timeline->unsorted,
                     .counted = true};
    return evidence_test(warehouse, &cut, checks, error);
}

/* Names the two loads at the cut when they are much closer than others are. */
static void assume_apart(GPtrArray *assumes, const Timeline *timeline, const Load *kept)
{
    const Load *next = NULL;
    const Load *newer = NULL;
    gint64 widest = 0;
    guint behind = 0;
    FOR_EACH (const Load, load, timeline->loads) {
        if (!load_is_live(load) || behind > RECENT_LOADS_BACK)
            continue;
        next = load == kept ? newer : next;
        behind += next != NULL;
        const gint64 gap = newer != NULL ? moment_milliseconds_between(load->at, newer->first) : 0;
        widest = MAX(widest, gap);
        newer = load;
    }
    if (timeline->recent != NULL && newer != NULL)
        widest = MAX(widest, moment_milliseconds_between(timeline->recent->at, newer->first));
    const gint64 gap =
        next != NULL ? moment_milliseconds_between(kept->at, next->first) : CLUSTER_MS;
    if (gap < CLUSTER_MS && gap * CLUSTER_SHARE < widest)
        phrases_add(assumes,
                    N_("%s and %s are two loads, although they lie close together. If one run "
                       "wrote both, set load_gap in the table's rule."),
                    kept->id, next->id);
}

GPtrArray *evidence_assumes(const Timeline *timeline, const Load *kept)
{
    const Layout *layout = timeline->table->layout;
    GPtrArray *assumes = phrases_new();
    if (!layout_has_loads(layout) || timeline->by_checkpoints)
        return assumes;
    if (timeline->undated > 0 || timeline->has_ghosts)
        phrases_add(assumes, N_("Rows dated at the beginning or the end of time came with no "
                                "removed load, and stay."));
    if (timeline->markers->len > 0 && ((const Marker *)timeline->markers->pdata[0])->made &&
        timeline->has_closed && layout->open == NULL)
        phrases_add(assumes, N_("No open row is left to learn from, so the loader's usual end "
                                "marks one. If it uses another, set open in the table's rule."));
    if (layout_is_loaders(layout))
        return assumes;
    const char *stamp = layout_stamp_column(layout)->name;
    phrases_add(assumes, N_("%s shows which load wrote a row, and is no date from the source."),
                stamp);
    phrases_add(assumes, timeline->closes ? N_("Loads only add and close versions. What one "
                                               "overwrote or deleted does not come back.")
                                          : N_("Loads only add rows. What one overwrote, or "
                                               "deleted and wrote again, does not come back."));
    if (timeline->by_day)
        phrases_add(assumes, N_("No day had two loads: %s cannot tell them apart."), stamp);
    if (timeline->periods != NULL)
        phrases_add(assumes,
                    N_("An end without a successor was written by the first run after it."));
    else if (cut_follows_keys(layout) && !timeline->by_value)
        phrases_add(
            assumes,
            N_("An end without a successor was written by a load of its own, at that time."));
    if (timeline->has_bursts)
        phrases_add(assumes, N_("Stamps that follow each other closely are one load."));
    if (timeline->timed && !timeline->numbered && !timeline->by_day)
        assume_apart(assumes, timeline,
                     kept != NULL ? kept : live_after(timeline, timeline_newest(timeline)));
    return assumes;
}
