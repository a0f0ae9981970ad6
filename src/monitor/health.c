#include "monitor/health.h"

#include "base/i18n.h"
#include "base/text.h"
#include "catalog/layout.h"
#include "monitor/norm.h"
#include "monitor/rhythm.h"
#include "shapes/shape.h"

/* Without a log, a load whose rows are this fresh may still be writing. */
enum { SETTLING = 15 * MINUTE };

enum { LOOK_AGAIN_RUNNING = MINUTE, LOOK_AGAIN_LATE = 5 * MINUTE, MOST_BAD_LOADS = 10 };
enum { TO_THE_MINUTE = 16, TO_THE_DAY = 10 };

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

static void judge_duration(GPtrArray *findings, const Series *series, int index,
                           const char *subject)
{
    const Beat *beat = &series->beats[index];
    if (beat->figures[MEASURE_SECONDS] < 0)
        return;
    const Norm norm = norm_of(series, index, MEASURE_SECONDS);
    if (norm.standing != NORM_ABOVE)
        return;
    g_autofree char *took = text_duration(beat->figures[MEASURE_SECONDS] * 1000);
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

static void judge_damage(GPtrArray *findings, const Load *load, const GPtrArray *damage,
                         const char *subject)
{
    g_autoptr(GPtrArray) kinds = text_list_new();
    for (guint i = 0; damage != NULL && i < damage->len; i++) {
        const Damage *found = damage->pdata[i];
        g_autofree char *rows = text_rows(found->rows);
        if (g_strcmp0(found->load, load->id) == 0)
            text_list_add(kinds, "%s (%s)", gettext(found->kind), rows);
    }
    g_autofree char *list = text_join(kinds, ", ");
    if (kinds->len > 0)
        findings_add(findings, FINDING_DAMAGED, _("%s left damage: %s; there should be none."),
                     subject, list);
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
    const gint64 last = series->beats[series->days[series->day_count - 1].end - 1].at;
    g_autofree char *silence = finding_span(series->now - last);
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
static void judge_rhythm(Health *health, const Series *series, const Layout *layout)
{
    const Schedule none = {0};
    Rhythm rhythm = {0};
    if (!rhythm_find(series, layout->rule != NULL ? &layout->rule->schedule : &none, &rhythm))
        return;
    const bool overdue = series->now > rhythm.due;
    if (overdue && !findings_have(health->findings, FINDING_STUCK))
        report_late(health, series, &rhythm);
    health->habit = rhythm.habit;
    health->due = rhythm.due - series->offset;
    look_again(health, series, overdue ? series->now + LOOK_AGAIN_LATE : rhythm.due + 1);
}

static bool is_bad(const Series *series, int index, bool is_newest, const Health *health)
{
    const Beat *beat = &series->beats[index];
    Norm norm;
    if (is_newest)
        return findings_worst(health->findings) <= FINDING_VOLUME;
    return beat->status == STATUS_FAILED || beat->status == STATUS_RUNNING ||
           (beat->sound && find_odd_volume(series, index, &norm) != MEASURE_COUNT);
}

static void find_good(Health *health, const Series *series, int newest)
{
    for (int i = newest, tried = 0; i >= 0 && tried < MOST_BAD_LOADS; i--) {
        const Load *load = series->beats[i].load;
        if (!load_is_live(load) || beat_rows(&series->beats[i]) == 0)
            continue;
        if (is_bad(series, i, i == newest, health)) {
            health->has_bad = true;
            tried++;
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
    health->last_at = beat->dated ? beat->at - series->offset : 0;
    health->age = beat->dated ? MAX(series->now - beat->at, 0) : -1;
    health->added = beat->figures[MEASURE_ADDED];
    health->closed =
        timeline->closes || timeline->by_checkpoints ? beat->figures[MEASURE_CLOSED] : -1;
    health->seconds = beat->figures[MEASURE_SECONDS];
}

Health *health_judge(const Timeline *timeline, const GPtrArray *damage, const Viewpoint *viewpoint)
{
    Health *health = health_new();
    g_autoptr(Series) series = series_new(timeline, viewpoint);
    health->rows = layout_has_loads(timeline->table->layout) ? timeline->rows : -1;
    health->status = viewpoint->looks_back ? STATUS_UNKNOWN : timeline->status;
    int newest = series->count - 1;
    while (newest >= 0 && series->beats[newest].load->undone)
        newest--;
    for (int i = MAX(newest - 2 * HEALTH_RECENT, 0); i <= newest; i++) {
        const gint64 *figures = series->beats[i].figures;
        if (!series->beats[i].load->undone && (i > 0 || newest == 0))
            add_recent(health, MAX(figures[MEASURE_ADDED], figures[MEASURE_CLOSED]));
    }
    if (newest >= 0) {
        const Beat *beat = &series->beats[newest];
        describe_last(health, timeline, series, beat);
        health->status = viewpoint->looks_back ? beat->status : health->status;
        judge_beat(health, series, newest);
    }
    /* A later run that wrote nothing has mended nothing. */
    int written = newest;
    while (written >= 0 && !load_is_live(series->beats[written].load))
        written--;
    if (written >= 0 && series->beats[written].status != STATUS_RUNNING && damage != NULL) {
        g_autofree char *subject = subject_of(series->beats[written].load);
        judge_damage(health->findings, series->beats[written].load, damage, subject);
    }
    judge_rhythm(health, series, timeline->table->layout);
    if (health->findings->len > 0)
        find_good(health, series,
                  findings_have(health->findings, FINDING_DAMAGED) ? written : newest);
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
