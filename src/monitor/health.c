#include "monitor/health.h"

#include "base/i18n.h"
#include "base/text.h"
#include "catalog/layout.h"
#include "monitor/norm.h"
#include "monitor/rhythm.h"
#include "monitor/turns.h"
#include "shapes/shape.h"

/* Without a log, a load whose rows are this fresh may still be writing. */
enum { SETTLING = 15 * MINUTE };

enum { LOOK_AGAIN_RUNNING = MINUTE, LOOK_AGAIN_LATE = 5 * MINUTE };
enum { TO_THE_MINUTE = 16, TO_THE_DAY = 10 };

/* With too few runs to say what is usual, one is stuck after a day, and three times the longest. */
enum { LONGEST_RUN = DAY, RUNS_IN_LONGEST = 3 };

/* A slight load this soon after another is that one's tail. */
enum { LONGEST_TAIL = 12 * HOUR };

static Health *health_new(void)
{
    Health *health = g_new0(Health, 1);
    health->findings = findings_new();
    health->rows = health->added = health->closed = health->seconds = health->age = -1;
    health->holds_until = G_MAXINT64;
    return health;
}

void health_free(Health *health)
{
    if (health == NULL)
        return;
    g_ptr_array_unref(health->findings);
    FREE_EACH(g_free, health->last_id, health->last_name, health->run, health->good_id,
              health->good_name, health->habit, health);
}

static void look_again(Health *health, const Series *series, gint64 at)
{
    health->holds_until = MIN(health->holds_until, at - series->offset);
}

static const char *run_name(const Load *load)
{
    const char *name = load_run_name(load);
    return name == NULL && load->run != NULL ? load->run->id : name;
}

/* To start a sentence with. */
static char *subject_of(const Load *load)
{
    if (run_name(load) != NULL)
        return g_strdup_printf(_("Run %s"), run_name(load));
    return g_strdup(load->run != NULL ? _("The last run") : _("The last load"));
}

static const char *usual_for(const Beat *beat, const Norm *norm)
{
    static const char *const days[WEEK_DAYS] = {
        N_("a Monday"), N_("a Tuesday"),  N_("a Wednesday"), N_("a Thursday"),
        N_("a Friday"), N_("a Saturday"), N_("a Sunday")};
    return norm->by_weekday ? gettext(days[calendar_weekday(calendar_day(beat->at))]) : _("a load");
}

static char *roughly(gint64 count)
{
    gint64 unit = 1;
    while (count / unit >= 100)
        unit *= 10;
    return text_count_shown((count + unit / 2) / unit * unit);
}

static void judge_failure(GPtrArray *findings, const Beat *beat, const char *subject)
{
    const Run *run = beat->load->run;
    g_autofree char *rows = text_rows(beat->load->stamped ? beat_rows(beat) : 0);
    g_autofree char *cause = g_strdup(run != NULL && run->error != NULL ? run->error : "");
    g_strstrip(g_strdelimit(cause, "\r\n\t", ' '));
    findings_add(findings, FINDING_FAILED, _("%s failed, and left %s changed.%s%s"), subject, rows,
                 *cause != '\0' ? " " : "", cause);
}

static bool outlasts_all(const Series *series, int index)
{
    gint64 limit = LONGEST_RUN;
    for (int i = 0; i < index; i++) {
        if (series->beats[i].status == STATUS_SUCCEEDED)
            limit = MAX(limit, series->beats[i].figures[MEASURE_SECONDS] * RUNS_IN_LONGEST);
    }
    return series->beats[index].figures[MEASURE_SECONDS] > limit;
}

static void judge_duration(GPtrArray *findings, const Series *series, int index,
                           const char *subject)
{
    const Beat *beat = &series->beats[index];
    if (beat->figures[MEASURE_SECONDS] < 0)
        return;
    const Norm norm = norm_of(series, index, MEASURE_SECONDS);
    g_autofree char *took = text_duration(beat->figures[MEASURE_SECONDS] * 1000);
    if (norm.standing == NORM_UNKNOWN && beat->status == STATUS_RUNNING &&
        outlasts_all(series, index))
        findings_add(findings, FINDING_STUCK, _("%s has been running for %s."), subject, took);
    if (norm.standing != NORM_ABOVE)
        return;
    g_autofree char *usual = finding_span(norm.usual);
    if (beat->status == STATUS_RUNNING)
        findings_add(findings, FINDING_STUCK,
                     _("%s has been running for %s; it usually takes about %s."), subject, took,
                     usual);
    else
        findings_add(findings, FINDING_SLOW, _("%s took %s; it usually takes about %s."), subject,
                     took, usual);
}

/* Its rows may be only the first of many: it is fresh, or has not been given a time yet. */
static bool may_grow(const Series *series, const Beat *beat)
{
    if (!beat->dated)
        return series->day_count > 0;
    return beat->load->run == NULL && !series->by_day && series->now - beat->at < SETTLING;
}

/* The measure that is far off, or MEASURE_COUNT. Few closed rows are no news. */
static Measure find_odd_volume(const Series *series, int index, Norm *norm)
{
    const Beat *beat = &series->beats[index];
    *norm = norm_of(series, index, MEASURE_ADDED);
    if (norm->standing == NORM_ABOVE)
        return MEASURE_ADDED;
    const Norm closed =
        beat->figures[MEASURE_CLOSED] > 0 ? norm_of(series, index, MEASURE_CLOSED) : (Norm){0};
    if (closed.standing == NORM_ABOVE) {
        *norm = closed;
        return MEASURE_CLOSED;
    }
    return norm->standing == NORM_BELOW && !may_grow(series, beat) ? MEASURE_ADDED : MEASURE_COUNT;
}

static void judge_volume(GPtrArray *findings, const Series *series, int index, const char *subject)
{
    const Beat *beat = &series->beats[index];
    Norm norm = {0};
    if (beat_rows(beat) == 0) {
        if (may_grow(series, beat) || !norm_expects_rows(series, index, &norm.usual))
            return;
        g_autofree char *usual = roughly(norm.usual);
        findings_add(findings, FINDING_EMPTY, _("%s changed 0 rows; it usually changes about %s."),
                     subject, usual);
        return;
    }
    const Measure odd = find_odd_volume(series, index, &norm);
    if (odd == MEASURE_COUNT)
        return;
    g_autofree char *rows = text_rows(beat->figures[odd]);
    g_autofree char *usual = roughly(norm.usual);
    findings_add(findings, FINDING_VOLUME,
                 odd == MEASURE_ADDED ? _("%s added %s; %s usually adds about %s.")
                 : beat->load->closed < beat->load->changed + beat->load->deleted
                     ? _("%s changed or deleted %s; %s usually does so to about %s.")
                     : _("%s closed %s; %s usually closes about %s."),
                 subject, rows, usual_for(beat, &norm), usual);
}

/* Its kinds and their rows, or NULL. */
static char *damage_of(const Load *load, const GPtrArray *damage)
{
    g_autoptr(GPtrArray) kinds = text_list_new();
    for (guint i = 0; damage != NULL && i < damage->len; i++) {
        const Damage *found = damage->pdata[i];
        if (g_strcmp0(found->load, load->id) != 0)
            continue;
        g_autofree char *rows = text_rows(found->rows);
        text_list_add(kinds, "%s (%s)", gettext(found->kind), rows);
    }
    return kinds->len > 0 ? text_join(kinds, ", ") : NULL;
}

/*
 * Returns the load to blame, or NULL. A later run that added nothing, or a tail of a few rows, has
 * mended nothing.
 */
static const Load *judge_damage(GPtrArray *findings, const Series *series, const GPtrArray *damage)
{
    gint64 added_since = 0;
    gint64 last_added = 0;
    for (int i = series->count - 1; damage != NULL && i >= 0; i--) {
        const Beat *beat = &series->beats[i];
        const gint64 added = beat->figures[MEASURE_ADDED];
        if (!load_is_live(beat->load))
            continue;
        if (beat->status == STATUS_RUNNING ||
            (added_since > 0 &&
             (added_since * SLIGHT_FACTOR > added || last_added - beat->at > LONGEST_TAIL)))
            return NULL;
        g_autofree char *list = damage_of(beat->load, damage);
        if (list != NULL) {
            g_autofree char *subject = subject_of(beat->load);
            findings_add(findings, FINDING_DAMAGED, _("%s left damage: %s; there should be none."),
                         subject, list);
            return beat->load;
        }
        last_added = added_since == 0 ? beat->at : last_added;
        added_since += added;
    }
    return NULL;
}

/* The newest beat that has not been removed, or -1. */
static int newest_of(const Series *series)
{
    int newest = series->count - 1;
    while (newest >= 0 && series->beats[newest].load->undone)
        newest--;
    return newest;
}

/* Neither a run without rows nor a fix by hand hides a load's size. Returns the odd one, or NULL.
 */
static const Load *judge_hidden_volume(GPtrArray *findings, const Series *stamps,
                                       const Load *judged)
{
    int index = newest_of(stamps);
    while (index > 0 && turns_is_aside(stamps, index))
        index--;
    const Beat *beat = index >= 0 ? &stamps->beats[index] : NULL;
    if (beat == NULL || beat->load == judged || !beat->sound || beat_rows(beat) == 0 ||
        findings_have(findings, FINDING_VOLUME))
        return NULL;
    g_autofree char *subject = subject_of(beat->load);
    judge_volume(findings, stamps, index, subject);
    return findings_have(findings, FINDING_VOLUME) ? beat->load : NULL;
}

/* What cannot be read may hide any other finding. */
static void judge_reading(GPtrArray *findings, const Timeline *timeline)
{
    FOR_EACH (const Check, check, timeline->checks) {
        if (g_str_equal(check->name, "log-incomplete") ||
            (timeline->unreadable && check->level == CHECK_FINAL)) {
            findings_add(findings, FINDING_UNREADABLE, "%s", check->shown);
            return;
        }
    }
}

static void judge_beat(Health *health, const Series *series, int index)
{
    const Beat *beat = &series->beats[index];
    g_autofree char *subject = subject_of(beat->load);
    if (beat->status == STATUS_FAILED)
        judge_failure(health->findings, beat, subject);
    else
        judge_duration(health->findings, series, index, subject);
    if (beat->sound)
        judge_volume(health->findings, series, index, subject);
    if (beat->status == STATUS_RUNNING)
        look_again(health, series, series->now + LOOK_AGAIN_RUNNING);
    else if (beat->dated && may_grow(series, beat))
        look_again(health, series, MAX(beat->at, series->now) + SETTLING);
}

static void add_recent(Health *health, gint64 rows)
{
    if (health->recent_count == HEALTH_RECENT)
        memmove(health->recent, health->recent + 1,
                (size_t)--health->recent_count * sizeof *health->recent);
    health->recent[health->recent_count++] = rows;
}

static void report_late(Health *health, const Series *series, const Rhythm *rhythm)
{
    g_autofree char *silence = finding_span(series_age_of(series, rhythm->last));
    g_autofree char *time = moment_format((Moment){.seconds = rhythm->expected});
    g_autofree char *expected =
        g_strdup_printf("%.*s%s%s", series->by_day ? TO_THE_DAY : TO_THE_MINUTE, time,
                        series->zone != NULL ? " " : "", series->zone != NULL ? series->zone : "");
    findings_add(health->findings, FINDING_LATE, _("No load for %s; one was due at %s. %s"),
                 silence, expected, rhythm->habit);
    const gint64 missed = 1 + (series->now - rhythm->due) / MAX(rhythm->period, 1);
    for (gint64 i = 0; i < MIN(missed, HEALTH_RECENT / 2); i++)
        add_recent(health, HEALTH_MISSED);
}

/* A run that is stuck is why the next one has not come. */
static void judge_rhythm(Health *health, const Series *series, const Schedule *schedule)
{
    Rhythm rhythm = {0};
    if (!rhythm_find(series, schedule, &rhythm))
        return;
    const bool overdue = series->now > rhythm.due;
    if (overdue && !findings_have(health->findings, FINDING_STUCK))
        report_late(health, series, &rhythm);
    if (health->due == 0 || rhythm.due - series->offset < health->due) {
        health->due = rhythm.due - series->offset;
        text_take(&health->habit, g_steal_pointer(&rhythm.habit));
    }
    g_free(rhythm.habit);
    look_again(health, series, overdue ? series->now + LOOK_AGAIN_LATE : rhythm.due + 1);
}

/*
 * Runs that come on time do not excuse rows that stay away, unless the newest says why, or the log
 * names this table and its rule asks no more than that it runs.
 */
static void judge_lateness(Health *health, const Timeline *timeline, const Series *series,
                           const Series *stamps)
{
    const Layout *layout = timeline->table->layout;
    const Schedule none = {0};
    const Schedule *schedule = layout->rule != NULL ? &layout->rule->schedule : &none;
    const bool is_stated = rhythm_is_stated(schedule);
    if (series->count == 0 && is_stated && layout_has_loads(layout) && !timeline->unreadable)
        findings_add(health->findings, FINDING_LATE, "%s %s", _("It has had no load yet."),
                     _("Its rule says when it is due."));
    const bool is_explained = health->status == STATUS_RUNNING ||
                              findings_have(health->findings, FINDING_FAILED) ||
                              findings_have(health->findings, FINDING_EMPTY);
    if (stamps != series && !is_explained && (series->shares_log || !is_stated))
        judge_rhythm(health, stamps, schedule);
    if (!findings_have(health->findings, FINDING_LATE))
        judge_rhythm(health, series, schedule);
}

static bool is_bad(const Series *series, int index, const GPtrArray *damage)
{
    const Beat *beat = &series->beats[index];
    Norm norm;
    g_autofree char *left = damage_of(beat->load, damage);
    return left != NULL || beat->status == STATUS_FAILED || beat->status == STATUS_RUNNING ||
           (beat->sound && find_odd_volume(series, index, &norm) != MEASURE_COUNT);
}

static bool is_since(const Load *load, const Load *blamed)
{
    return blamed != NULL && moment_compare(load->order, blamed->order) >= 0;
}

/* What came after a bad load goes with it. A fix or a tail between two bad ones is no way back. */
static void find_good(Health *health, const Series *series, const GPtrArray *damage,
                      const Load *blamed)
{
    for (int i = series->count - 1; i >= 0; i--) {
        const Beat *beat = &series->beats[i];
        const Load *load = beat->load;
        if (!load_is_live(load) || beat_rows(beat) == 0)
            continue;
        const bool is_minor = beat->figures[MEASURE_ADDED] == 0 || turns_is_aside(series, i);
        if (is_since(load, blamed) || is_bad(series, i, damage) ||
            (health->has_bad && is_minor && i > 0 && is_bad(series, i - 1, damage))) {
            health->has_bad = true;
            continue;
        }
        health->good_id = g_strdup(load->id);
        health->good_name = run_name(load) != NULL
                                ? g_strdup_printf(_("%s (run %s)"), load_name(load), run_name(load))
                                : g_strdup(load_name(load));
        return;
    }
}

static void describe_last(Health *health, const Timeline *timeline, const Series *series,
                          const Beat *beat)
{
    health->last_id = g_strdup(beat->load->id);
    health->last_name = g_strdup(load_name(beat->load));
    health->run = beat->load->run != NULL ? g_strdup(run_name(beat->load)) : NULL;
    health->last_at = beat->dated ? beat->utc : 0;
    health->age = beat->dated ? series_age_of(series, beat) : -1;
    health->added = beat->figures[MEASURE_ADDED];
    health->closed =
        timeline->closes || timeline->by_checkpoints ? beat->figures[MEASURE_CLOSED] : -1;
    health->seconds = beat->figures[MEASURE_SECONDS];
}

static void list_recent(Health *health, const Series *series)
{
    const int newest = newest_of(series);
    for (int i = MAX(newest - 2 * HEALTH_RECENT, 0); i <= newest; i++) {
        const gint64 *figures = series->beats[i].figures;
        if (!series->beats[i].load->undone && (i > 0 || newest == 0))
            add_recent(health, MAX(figures[MEASURE_ADDED], figures[MEASURE_CLOSED]));
    }
}

/* Returns the load that was judged, or NULL. A shared log's run without rows may not be a load. */
static const Load *judge_newest(Health *health, const Timeline *timeline, const Series *series,
                                const Series *stamps)
{
    const int newest = newest_of(series);
    if (newest < 0)
        return NULL;
    const Beat *beat = &series->beats[newest];
    health->status = health->status == STATUS_UNKNOWN ? beat->status : health->status;
    judge_beat(health, series, newest);
    const bool by_stamps = series->shares_log && health->findings->len == 0 &&
                           beat->status != STATUS_RUNNING && newest_of(stamps) >= 0;
    describe_last(health, timeline, series, by_stamps ? &stamps->beats[newest_of(stamps)] : beat);
    return beat->load;
}

Health *health_judge(const Timeline *timeline, const GPtrArray *damage, const Viewpoint *viewpoint)
{
    Health *health = health_new();
    g_autoptr(Series) series = series_new(timeline, viewpoint, false);
    turns_drop_foreign(series);
    g_autoptr(Series) written = series->has_idle ? series_new(timeline, viewpoint, true) : NULL;
    const Series *stamps = written != NULL ? written : series;
    if (layout_has_loads(timeline->table->layout) && !(viewpoint->looks_back && series->has_later))
        health->rows = timeline->rows;
    if (!viewpoint->looks_back &&
        (timeline->status == STATUS_QUEUED || timeline->status == STATUS_PENDING))
        health->status = timeline->status;
    list_recent(health, series);
    const Load *judged = judge_newest(health, timeline, series, stamps);
    const Load *odd = judge_hidden_volume(health->findings, stamps, judged);
    const Load *damaged = judge_damage(health->findings, series, damage);
    judge_lateness(health, timeline, series, stamps);
    if (health->findings->len > 0)
        find_good(health, series, damage, odd == NULL || is_since(odd, damaged) ? damaged : odd);
    judge_reading(health->findings, timeline);
    return health;
}

Health *health_unknown(FindingKind kind, const GError *problem)
{
    Health *health = health_new();
    findings_add(health->findings, kind, "%s", problem->message);
    return health;
}

const char *health_state(const Health *health)
{
    const Status status = health->status;
    const bool under_way = status == STATUS_RUNNING || status == STATUS_PENDING ||
                           status == STATUS_INCOMPLETE || status == STATUS_QUEUED;
    if (health->findings->len == 0 && under_way)
        return status_name(status);
    return finding_name(findings_worst(health->findings));
}

char *health_way_back(const Health *health)
{
    if (health->good_name != NULL)
        return g_strdup_printf(_("The last good load is %s."), health->good_name);
    return health->has_bad ? g_strdup(_("No good load is left to go back to.")) : NULL;
}

char *health_last_load(const Health *health, gint64 age)
{
    if (health->last_at == 0)
        return health->last_name != NULL ? g_strdup_printf(_("load %s"), health->last_name) : NULL;
    g_autofree char *span = finding_span(age);
    return g_strdup_printf(_("%s ago"), span);
}
