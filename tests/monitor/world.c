#include "monitor/world.h"

#include <math.h>

#include "catalog/layout.h"

#define HOURS(count) ((gint64)((count)*3600))

typedef enum {
    DAYS_ALL,
    DAYS_WORK,
    DAYS_WEEKLY,
    DAYS_FIRST,
    DAYS_LAST,
    DAYS_FIRST_WORK,
    DAYS_TWICE_A_WEEK,
} Days;

typedef enum {
    FLOW_EVEN,
    FLOW_LOW_WEEKENDS,
    FLOW_BIG_MONDAYS,
    FLOW_BIG_MONTH_ENDS,
    FLOW_TRICKLE,  /* a few rows a day, and often none */
    FLOW_SPORADIC, /* many rows, on some days */
} Flow;

static const struct Kind {
    const char *name;
    Days days;
    Flow flow;
    int turns; /* a day */
    int hours_apart;
    int first_hour;  /* or -1 for any in the night */
    int one_in;      /* loads has an incident */
    int learnt_days; /* before which none is planted */
    int look_hours;  /* after its time, a load that is late must have been reported */
} kinds[WORLD_KINDS] = {
    {"nightly", DAYS_ALL, FLOW_EVEN, 1, 0, -1, 30, 35, 6},
    {"nightly, low at weekends", DAYS_ALL, FLOW_LOW_WEEKENDS, 1, 0, -1, 30, 35, 6},
    {"nightly, large on Mondays", DAYS_ALL, FLOW_BIG_MONDAYS, 1, 0, -1, 30, 35, 6},
    {"nightly, large at month end", DAYS_ALL, FLOW_BIG_MONTH_ENDS, 1, 0, -1, 30, 35, 6},
    {"weekdays", DAYS_WORK, FLOW_EVEN, 1, 0, -1, 30, 35, 6},
    {"weekdays, large on Mondays", DAYS_WORK, FLOW_BIG_MONDAYS, 1, 0, -1, 30, 35, 6},
    {"twice a week", DAYS_TWICE_A_WEEK, FLOW_EVEN, 1, 0, -1, 20, 56, 6},
    {"weekly", DAYS_WEEKLY, FLOW_EVEN, 1, 0, -1, 15, 56, 6},
    {"monthly, first day", DAYS_FIRST, FLOW_EVEN, 1, 0, -1, 4, 215, 24},
    {"monthly, last day", DAYS_LAST, FLOW_EVEN, 1, 0, -1, 4, 215, 24},
    {"monthly, first working day", DAYS_FIRST_WORK, FLOW_EVEN, 1, 0, -1, 4, 215, 24},
    {"hourly", DAYS_ALL, FLOW_LOW_WEEKENDS, 24, 1, 0, 600, 35, 3},
    {"hourly in office hours", DAYS_WORK, FLOW_EVEN, 11, 1, 8, 250, 35, 3},
    {"twice a day", DAYS_ALL, FLOW_EVEN, 2, 12, 5, 60, 35, 6},
    {"often quiet, few rows", DAYS_ALL, FLOW_TRICKLE, 1, 0, -1, 60, 35, 6},
    {"often quiet, many rows", DAYS_ALL, FLOW_SPORADIC, 1, 0, -1, 60, 35, 6},
};

/* One run of the loader. */
typedef struct {
    gint64 start, end;
    gint64 added, closed;
    bool fails;
} Job;

struct World {
    const struct Kind *kind;
    GRand *random;
    GTimeZone *zone;
    bool logged, in_utc;
    int weekday;
    gint64 time_of_day;
    double jitter, rows, noise, growth, peak, chance, closes, seconds, pace_noise;

    GArray *jobs;
    GArray *incidents;
    guint begun, ended;
    Table table;
    Timeline timeline;
};

const char *world_kind_name(guint number)
{
    return kinds[number % WORLD_KINDS].name;
}

const char *incident_name(IncidentKind kind)
{
    static const char *const names[] = {"failed", "late", "stuck", "slow", "empty", "volume"};
    return names[kind];
}

static double between(const World *world, double low, double high)
{
    return g_rand_double_range(world->random, low, high);
}

/* Each order of magnitude is as likely. */
static double magnitude(const World *world, double low, double high)
{
    return exp(between(world, log(low), log(high)));
}

static double lognormal(const World *world, double sigma)
{
    const double radius = sqrt(-2 * log(1 - between(world, 0, 1)));
    return exp(sigma * radius * cos(between(world, 0, 2 * G_PI)));
}

static gint64 poisson(const World *world, double mean)
{
    if (mean > 100)
        return llround(mean * lognormal(world, 1 / sqrt(mean)));
    gint64 count = -1;
    for (double product = 1; product > exp(-mean); count++)
        product *= between(world, 0, 1);
    return MAX(count, 0);
}

static void choose_habits(World *world)
{
    static const char *const zones[] = {"UTC", "Europe/Amsterdam", "America/New_York",
                                        "Australia/Sydney"};
    const struct Kind *kind = world->kind;
    world->zone = g_time_zone_new_identifier(zones[g_rand_int_range(world->random, 0, 4)]);
    g_assert(world->zone != NULL);
    world->logged = g_rand_boolean(world->random);
    world->in_utc = g_rand_boolean(world->random);
    /* Half of the warehouses have told their zone. */
    if (g_rand_boolean(world->random))
        world->table.layout->timezone = g_time_zone_get_identifier(world->zone);
    else
        world->in_utc |= g_str_equal(g_time_zone_get_identifier(world->zone), "Australia/Sydney");
    const bool often = kind->hours_apart == 1;
    world->weekday = g_rand_int_range(world->random, 0, 7);
    world->time_of_day =
        kind->first_hour >= 0 ? HOURS(kind->first_hour) : HOURS(between(world, 21, 30)) % HOURS(24);
    world->jitter = magnitude(world, 10, often ? 240 : 1500);
    world->rows = kind->flow == FLOW_TRICKLE ? between(world, 0.3, 4) : magnitude(world, 30, 1e6);
    world->noise = between(world, 0.05, 0.35);
    world->growth = between(world, 0.7, 3);
    world->peak = between(world, 4, 20);
    world->chance = between(world, 0.15, 0.8);
    world->closes = g_rand_boolean(world->random) ? between(world, 0.05, 0.9) : 0;
    world->seconds = magnitude(world, 10, often ? 300 : 2400);
    world->pace_noise = between(world, 0.05, 0.3);
}

static bool is_loaded_on(const World *world, GDateTime *date)
{
    const int weekday = g_date_time_get_day_of_week(date) - 1;
    const int day = g_date_time_get_day_of_month(date);
    g_autoptr(GDateTime) next = g_date_time_add_days(date, 1);
    const bool answers[] = {
        [DAYS_ALL] = true,
        [DAYS_WORK] = weekday < 5,
        [DAYS_WEEKLY] = weekday == world->weekday,
        [DAYS_FIRST] = day == 1,
        [DAYS_LAST] = g_date_time_get_day_of_month(next) == 1,
        [DAYS_FIRST_WORK] = day == 1 ? weekday < 5 : day <= 3 && weekday == 0,
        [DAYS_TWICE_A_WEEK] = weekday == world->weekday || weekday == (world->weekday + 3) % 7,
    };
    return answers[world->kind->days];
}

/* How much the source has gathered for this turn, as a multiple of the usual. */
static double flow_at(const World *world, GDateTime *date, int turn)
{
    const int weekday = g_date_time_get_day_of_week(date);
    g_autoptr(GDateTime) next = g_date_time_add_days(date, 1);
    double flow = pow(world->growth, g_date_time_get_day_of_year(date) / 365.0);
    if (world->kind->turns == 24)
        flow *= 1.1 - cos((turn - 2) * G_PI / 12);
    if (world->kind->turns == 11 && turn == 0)
        flow *= 3;
    switch (world->kind->flow) {
    case FLOW_LOW_WEEKENDS:
        return weekday > 5 ? flow * 2 / world->peak : flow;
    case FLOW_BIG_MONDAYS:
        return weekday == 1 ? flow * world->peak : flow;
    case FLOW_BIG_MONTH_ENDS:
        return g_date_time_get_day_of_month(next) == 1 ? flow * world->peak : flow;
    case FLOW_SPORADIC:
        return between(world, 0, 1) < world->chance ? flow : 0;
    default:
        return flow;
    }
}

/* A turn of the schedule, before anything goes wrong. */
typedef struct {
    gint64 at;
    double flow;
    int left_today;
} Turn;

static GArray *plan_turns(const World *world)
{
    GArray *turns = g_array_new(FALSE, FALSE, sizeof(Turn));
    for (int day = 0; day < WORLD_DAYS; day++) {
        g_autoptr(GDateTime) date = g_date_time_new_from_unix_utc(WORLD_START + HOURS(24) * day);
        for (int i = 0; i < world->kind->turns && is_loaded_on(world, date); i++) {
            gint64 wall = g_date_time_to_unix(date) + world->time_of_day +
                          HOURS(i * world->kind->hours_apart);
            const int interval = g_time_zone_adjust_time(world->zone, G_TIME_TYPE_STANDARD, &wall);
            const Turn turn = {wall - g_time_zone_get_offset(world->zone, interval),
                               flow_at(world, date, i), world->kind->turns - 1 - i};
            if (turns->len == 0 || turn.at > g_array_index(turns, Turn, turns->len - 1).at)
                g_array_append_val(turns, turn);
        }
    }
    return turns;
}

static Job make_job(const World *world, gint64 at, double flow)
{
    const gint64 start = at + (gint64)(world->jitter * lognormal(world, 0.6));
    const gint64 added = poisson(world, world->rows * flow * lognormal(world, world->noise));
    const double seconds = world->seconds * sqrt(0.5 + flow / 2);
    return (Job){start, start + 1 + (gint64)(seconds * lognormal(world, world->pace_noise)), added,
                 poisson(world, (double)added * world->closes), false};
}

/* Only what the warehouse could show at all is planted: see docs/monitor.md. */
static bool can_show(const World *world, IncidentKind kind, const Turn *turn)
{
    const bool quiet = world->kind->flow >= FLOW_TRICKLE;
    const bool plenty = !quiet && world->rows * turn->flow >= 200;
    if (kind == INCIDENT_LATE)
        return (world->logged || plenty) && (world->kind->hours_apart != 1 || turn->left_today > 4);
    if (kind == INCIDENT_VOLUME)
        return plenty;
    return world->logged && (kind != INCIDENT_EMPTY || plenty);
}

static void spoil(const World *world, Incident *incident, Job *job, gint64 turn)
{
    const gint64 usual = job->end - job->start;
    const gint64 patience = HOURS(world->kind->look_hours);
    const double factor = magnitude(world, 10, 100);
    const bool either = g_rand_boolean(world->random);
    const double scale = either ? factor : 1 / factor;
    incident->from = job->start;
    switch (incident->kind) {
    case INCIDENT_FAILED:
        *job = (Job){job->start, job->end, either ? job->added / 3 : 0, 0, true};
        break;
    case INCIDENT_LATE:
        job->start = turn + patience + HOURS(between(world, 0.2, 8));
        job->end = job->start + usual;
        incident->from = turn;
        incident->look = turn + patience;
        return;
    case INCIDENT_STUCK:
        incident->look = job->start + MAX(usual * 8, HOURS(1));
        *job = (Job){job->start, incident->look + HOURS(between(world, 0.2, 8)), 0, 0, true};
        return;
    case INCIDENT_SLOW:
        job->end = job->start + MAX((gint64)((double)usual * between(world, 6, 15)), HOURS(0.4));
        break;
    case INCIDENT_EMPTY:
        job->added = job->closed = 0;
        break;
    default:
        job->added = MAX((gint64)((double)job->added * scale), 1);
        job->closed = (gint64)((double)job->closed * scale);
    }
    incident->look = job->end + HOURS(0.3);
}

static bool plant(World *world, const Turn *turn, Job *job)
{
    const bool learnt = turn->at >= WORLD_START + HOURS(24) * world->kind->learnt_days;
    if (!learnt || g_rand_int_range(world->random, 0, world->kind->one_in) != 0)
        return false;
    Incident incident = {.kind = (IncidentKind)g_rand_int_range(world->random, 0, INCIDENT_COUNT)};
    if (!can_show(world, incident.kind, turn))
        return false;
    spoil(world, &incident, job, turn->at);
    g_array_append_val(world->incidents, incident);
    return true;
}

/* An incident lasts until the next job that the warehouse shows. */
static void add_job(World *world, const Job *job, bool spoilt)
{
    if (!world->logged && job->added + job->closed == 0)
        return;
    g_array_append_val(world->jobs, *job);
    for (guint i = 0; i < world->incidents->len; i++) {
        Incident *incident = &g_array_index(world->incidents, Incident, i);
        if (incident->until == 0 && !(spoilt && i + 1 == world->incidents->len))
            incident->until = job->end;
    }
}

/*
 * A turn is skipped while a job runs. What a missed or failed job left, the next one brings. Half
 * of the late loads never come. Now and then somebody runs the loader once more by hand.
 */
static void live_the_year(World *world)
{
    g_autoptr(GArray) turns = plan_turns(world);
    double backlog = 50;
    gint64 busy_until = 0;
    for (guint i = 0; i < turns->len; i++) {
        const Turn *turn = &g_array_index(turns, Turn, i);
        if (turn->at <= busy_until) {
            backlog += turn->flow;
            continue;
        }
        const double flow = turn->flow + backlog;
        Job job = make_job(world, turn->at, flow);
        const bool spoilt = backlog == 0 && plant(world, turn, &job);
        const Incident *incident =
            spoilt ? &g_array_index(world->incidents, Incident, world->incidents->len - 1) : NULL;
        const bool missed = spoilt && incident->kind == INCIDENT_LATE && world->kind->turns == 1 &&
                            g_rand_boolean(world->random);
        backlog = missed || job.fails || (spoilt && job.added == 0) ? MAX(flow, 1e-9) : 0;
        busy_until = spoilt ? MAX(job.end, incident->look) : job.end;
        if (!missed)
            add_job(world, &job, spoilt);
        if (!spoilt && world->kind->turns == 1 && g_rand_int_range(world->random, 0, 100) == 0) {
            const Job again = make_job(world, job.end + HOURS(between(world, 0.1, 9)), flow / 20);
            add_job(world, &again, false);
            busy_until = again.end;
        }
    }
}

World *world_new(guint32 seed, guint number)
{
    World *world = g_new0(World, 1);
    const guint32 seeds[] = {seed, number};
    world->kind = &kinds[number % WORLD_KINDS];
    world->random = g_rand_new_with_seed_array(seeds, G_N_ELEMENTS(seeds));
    world->jobs = g_array_new(FALSE, FALSE, sizeof(Job));
    world->incidents = g_array_new(FALSE, FALSE, sizeof(Incident));
    world->table.layout = layout_new(SHAPE_VERSIONED, NULL);
    choose_habits(world);
    world->timeline = (Timeline){.table = &world->table,
                                 .loads = g_ptr_array_new_with_free_func((GDestroyNotify)load_free),
                                 .runs = g_ptr_array_new_with_free_func((GDestroyNotify)run_free),
                                 .checks = checks_new(),
                                 .timed = true,
                                 .closes = true,
                                 .zoned = world->in_utc};
    live_the_year(world);
    return world;
}

void world_free(World *world)
{
    FREE_EACH(g_ptr_array_unref, world->timeline.loads, world->timeline.runs,
              world->timeline.checks);
    FREE_EACH(g_array_unref, world->jobs, world->incidents);
    layout_free(world->table.layout);
    g_time_zone_unref(world->zone);
    g_rand_free(world->random);
    g_free(world);
}

const GArray *world_incidents(const World *world)
{
    return world->incidents;
}

int world_offset(const World *world, gint64 now)
{
    return g_time_zone_get_offset(
        world->zone, g_time_zone_find_interval(world->zone, G_TIME_TYPE_UNIVERSAL, now));
}

static Moment stamp_at(const World *world, gint64 utc)
{
    return (Moment){.seconds = utc + (world->in_utc ? 0 : world_offset(world, utc))};
}

static Load *list_load(World *world, const Job *job)
{
    const Moment at = stamp_at(world, job->start);
    g_autofree char *time = moment_format(at);
    Load *load = load_new(time);
    load->time = g_steal_pointer(&time);
    load->order = load->first = load->at = at;
    g_ptr_array_insert(world->timeline.loads, 0, load);
    return load;
}

static void begin_job(World *world, const Job *job)
{
    Run *run = run_new();
    Load *load = list_load(world, job);
    run->started = load->at;
    run->status = load->status = STATUS_RUNNING;
    load->run = run;
    g_ptr_array_add(world->timeline.runs, run);
}

/* Rows are stamped with the job's start, and show once it commits. */
static void end_job(World *world, const Job *job)
{
    Load *load = world->logged ? world->timeline.loads->pdata[0] : list_load(world, job);
    load->inserted = job->added;
    load->closed = job->closed;
    load->stamped = job->added + job->closed > 0;
    if (!world->logged)
        return;
    Run *run = world->timeline.runs->pdata[world->timeline.runs->len - 1];
    run->status = load->status = job->fails ? STATUS_FAILED : STATUS_SUCCEEDED;
    run->finished = stamp_at(world, job->end);
    run->has_finished = true;
}

const Timeline *world_at(World *world, gint64 now)
{
    for (; world->ended < world->jobs->len; world->ended++) {
        const Job *job = &g_array_index(world->jobs, Job, world->ended);
        if (world->begun == world->ended && job->start <= now) {
            world->begun++;
            if (world->logged)
                begin_job(world, job);
        }
        if (job->end > now)
            break;
        end_job(world, job);
    }
    return &world->timeline;
}
