/*
 * The monitor watches simulated tables for a year: see docs/monitor.md. LOADREWIND_TEST_SEED picks
 * other tables, and LOADREWIND_TEST_POLLS how often a day it looks.
 */
#include <stdio.h>

#include "monitor/health.h"
#include "monitor/world.h"
#include "support/runner.h"

enum { TABLES = 15 * WORLD_KINDS, USUAL_SEED = 1, USUAL_POLLS = 1, PATIENCE_SECONDS = 3600 };

typedef struct {
    int planted[INCIDENT_COUNT];
    int found[INCIDENT_COUNT];
    int missed[WORLD_KINDS];
    int false_days[WORLD_KINDS][FINDING_NONE];
} Score;

static guint32 number_from(const char *variable, guint32 usual)
{
    const char *text = g_getenv(variable);
    return text != NULL ? (guint32)g_ascii_strtoull(text, NULL, 10) : usual;
}

static Health *look(World *world, gint64 now)
{
    const Viewpoint viewpoint = {{.at.seconds = now, .zone = "Z"}, false, world_offset(world, now)};
    return health_judge(world_at(world, now), NULL, &viewpoint);
}

/* A slow run is rightly called stuck while it lasts, and a stuck one ends as a failure. */
static bool explains(const Incident *incident, FindingKind kind, gint64 now)
{
    const bool holds_up = incident->kind == INCIDENT_SLOW || incident->kind == INCIDENT_STUCK;
    return now >= incident->from && (incident->until == 0 || now <= incident->until) &&
           (g_str_equal(finding_name(kind), incident_name(incident->kind)) ||
            (holds_up && (kind == FINDING_STUCK || kind == FINDING_LATE)) ||
            (incident->kind == INCIDENT_STUCK && kind == FINDING_FAILED));
}

/* A false finding counts anew on each day that it is shown. */
static void ask(World *world, guint number, gint64 now, gint64 *counted, Score *score)
{
    const GArray *incidents = world_incidents(world);
    g_autoptr(Health) health = look(world, now);
    FOR_EACH (const Finding, finding, health->findings) {
        bool explained = counted[finding->kind] == now / DAY;
        for (guint i = 0; i < incidents->len; i++)
            explained |= explains(&g_array_index(incidents, Incident, i), finding->kind, now);
        if (explained)
            continue;
        counted[finding->kind] = now / DAY;
        score->false_days[number % WORLD_KINDS][finding->kind]++;
        g_debug("table %u, day %d, %s: %s", number, (int)((now - WORLD_START) / DAY),
                world_kind_name(number), finding->message);
    }
}

static void probe(World *world, guint number, const Incident *incident, Score *score)
{
    g_autoptr(Health) health = look(world, incident->look);
    bool found = false;
    FOR_EACH (const Finding, finding, health->findings)
        found |= g_str_equal(finding_name(finding->kind), incident_name(incident->kind));
    score->planted[incident->kind]++;
    score->found[incident->kind] += found;
    score->missed[number % WORLD_KINDS] += !found;
    if (!found)
        g_debug("table %u, day %d, %s: missed %s, due in %d min. %s", number,
                (int)((incident->look - WORLD_START) / DAY), world_kind_name(number),
                incident_name(incident->kind), (int)((health->due - incident->look) / MINUTE),
                health->habit);
}

static void watch(guint32 seed, guint number, guint32 polls, Score *score)
{
    g_autoptr(World) world = world_new(seed, number);
    g_autoptr(GRand) random = g_rand_new_with_seed(seed + number);
    const GArray *incidents = world_incidents(world);
    const int step = DAY / (int)polls;
    gint64 counted[FINDING_NONE] = {0};
    guint next = 0;
    /* The last day is left out, as some zones have begun a year that is not simulated. */
    for (gint64 at = WORLD_START; at < WORLD_START + (gint64)(WORLD_DAYS - 1) * DAY; at += step) {
        const gint64 now = at + g_rand_int_range(random, 0, step);
        for (; next < incidents->len && g_array_index(incidents, Incident, next).look <= now;
             next++)
            probe(world, number, &g_array_index(incidents, Incident, next), score);
        ask(world, number, now, counted, score);
    }
}

static int print_score(const Score *score)
{
    int total = 0;
    for (IncidentKind kind = 0; kind < INCIDENT_COUNT; kind++)
        printf("%-8s found %d of %d\n", incident_name(kind), score->found[kind],
               score->planted[kind]);
    for (guint kind = 0; kind < WORLD_KINDS; kind++) {
        printf("%-30s missed %d; false:", world_kind_name(kind), score->missed[kind]);
        for (FindingKind finding = 0; finding < FINDING_NONE; finding++) {
            total += score->false_days[kind][finding];
            if (score->false_days[kind][finding] > 0)
                printf(" %d %s", score->false_days[kind][finding], finding_name(finding));
        }
        putchar('\n');
    }
    printf("false findings: %d in %d table-days\n", total, TABLES * (WORLD_DAYS - 1));
    (void)fflush(stdout);
    return total;
}

START_TEST(it_finds_the_incidents_and_little_else)
{
    const guint32 seed = number_from("LOADREWIND_TEST_SEED", USUAL_SEED);
    const guint32 polls = number_from("LOADREWIND_TEST_POLLS", USUAL_POLLS);
    Score score = {0};
    for (guint number = 0; number < TABLES; number++)
        watch(seed, number, CLAMP(polls, 1, DAY), &score);
    ck_assert_int_le((gint64)print_score(&score) * 1000, (gint64)TABLES * (WORLD_DAYS - 1));
    for (IncidentKind kind = 0; kind < INCIDENT_COUNT; kind++) {
        ck_assert_int_ge(score.planted[kind], 50);
        ck_assert_msg(score.found[kind] * 100 >= score.planted[kind] * 95, "%s",
                      incident_name(kind));
    }
}
END_TEST

int main(void)
{
    Suite *suite = suite_create("simulation");
    TCase *group = runner_case(suite, "year");
    tcase_set_timeout(group, PATIENCE_SECONDS);
    tcase_add_test(group, it_finds_the_incidents_and_little_else);
    return runner_run(suite, NULL);
}
