/* Histories whose right answer is plain, without an engine. */
#include "base/text.h"
#include "catalog/layout.h"
#include "monitor/health.h"
#include "monitor/suites.h"

typedef struct {
    const char *first; /* the first load */
    const char *last;  /* no load comes after this */
    gint64 hours_apart;
    const char *days; /* the dates, as "%u %d", that have loads match this; NULL for all */
    const char *rule; /* its settings */
    bool zoned;
    const char *fine; /* a time with no finding */
    const char *late; /* one at which it is late, or NULL */
    const char *words;
} Lateness;

/* 2 March 2026 is a Monday. */
static const Lateness latenesses[] = {
    {"2026-03-02 02:00", "2026-03-31 02:00", 24, NULL, "", false, "2026-04-01 03:30",
     "2026-04-01 05:00",
     "No load for 27 h; one was due at 2026-04-01 02:00. It usually loads every day, at about "
     "02:00."},
    {"2026-03-02 02:00", "2026-03-08 02:00", 24, NULL, "", false, "2026-03-09 03:00",
     "2026-03-09 06:00", "every day"},
    {"2026-03-02 02:00", "2026-03-05 02:00", 24, NULL, "", false, "2026-12-31", NULL, NULL},
    {"2026-03-02 02:00", "2026-03-27 02:00", 24, "^[1-5]", "", false, "2026-03-30 03:00",
     "2026-03-30 06:00", "on weekdays"},
    {"2026-03-02 02:00", "2026-03-30 02:00", 24, "^1", "", false, "2026-04-06 03:00",
     "2026-04-06 06:00", "every Mon"},
    {"2025-10-01 02:00", "2026-03-01 02:00", 24, " 01", "", false, "2026-04-01 03:00",
     "2026-04-01 06:00", "monthly"},
    {"2025-10-15 02:00", "2026-03-15 02:00", 24, " (01|15)", "", false, "2026-04-01 12:00",
     "2026-04-04", "apart"},
    {"2025-10-06 02:00", "2026-03-02 02:00", 336, NULL, "", false, "2026-03-10", "2026-03-11",
     "14 d apart"},
    {"2026-03-02 00:05", "2026-03-20 10:05", 1, NULL, "", false, "2026-03-20 12:00",
     "2026-03-20 13:00", "about 1 h apart"},
    {"2026-03-02 00:05", "2026-03-05 10:05", 1, NULL, "", false, "2026-03-05 13:00",
     "2026-03-05 15:00", "at most 1 h"},

    {"2026-03-02 02:00", "2026-03-31 02:00", 24, NULL, "every = \"never\";", false, "2027-01-01",
     NULL, NULL},
    {"2026-03-02 02:00", "2026-03-02 02:00", 24, NULL, "every = \"1 day\";", false,
     "2026-03-03 03:59", "2026-03-03 04:01", "due at 2026-03-03 02:00"},
    {"2026-03-02 02:00", "2026-03-02 02:00", 24, NULL, "every = \"2 Hours\";", false,
     "2026-03-02 04:59", "2026-03-02 05:01", "Its rule"},
    {"2026-03-02 02:00", "2026-03-31 02:00", 24, NULL, "every = \"week\";", false,
     "2026-04-07 03:00", "2026-04-07 05:00", "Its rule"},
    {"2026-03-02 02:00", "2026-03-06 02:00", 24, NULL, "every = \"day\"; days = \"Mon-Fri\";",
     false, "2026-03-09 03:00", "2026-03-09 05:00", "Its rule"},
    {"2026-03-02 02:00", "2026-03-03 02:00", 24, NULL, "due = \"02:30\";", false,
     "2026-03-04 02:29", "2026-03-04 02:31", "due at 2026-03-04 02:30"},
    {"2026-03-02 02:00", "2026-03-27 02:00", 24, "^[1-5]", "due = \"09:00\";", false,
     "2026-03-30 08:59", "2026-03-30 09:01", "Its rule"},
    {"2026-03-01 23:00", "2026-03-05 23:00", 24, NULL, "due = \"6:00\"; days = \"weekdays\";",
     false, "2026-03-09 05:59", "2026-03-09 06:01", "Its rule"},
    {"2026-03-02 02:00", "2026-03-03 02:00", 24, NULL, "days = [\"tue\", \"Saturday\"];", false,
     "2026-03-07 23:00", "2026-03-08 00:30", "Its rule"},
    {"2026-03-02 02:00", "2026-03-27 02:00", 24, NULL, "days = \"Mon-Fri\";", false,
     "2026-03-30 03:00", "2026-03-30 05:00", "Its rule"},
    {"2026-07-01 02:00", "2026-07-01 02:00", 24, NULL, "days = \"first workday\"; due = \"08:00\";",
     false, "2026-08-03 07:00", "2026-08-03 09:00", "Its rule"},
    {"2026-01-31 02:00", "2026-01-31 02:00", 24, NULL, "days = [31]; due = \"08:00\";", false,
     "2026-02-28 07:00", "2026-02-28 09:00", "Its rule"},
    {"2026-03-27 02:00", "2026-03-28 02:00", 24, NULL,
     "due = \"06:00\"; timezone = \"Europe/Amsterdam\";", true, "2026-03-29 03:59Z",
     "2026-03-29 04:01Z", "06:00 Europe/Amsterdam"},
    {"2026-03-02 02:00", "2026-03-31 02:00", 24, NULL, "timezone = \"America/New_York\";", false,
     "2026-04-01 07:30Z", "2026-04-01 08:30Z", "every day"},
};

typedef struct {
    Config *config;
    Table table;
    Timeline timeline;
} History;

static void history_free(History *history)
{
    FREE_EACH(g_ptr_array_unref, history->timeline.loads, history->timeline.runs,
              history->timeline.checks);
    layout_free(history->table.layout);
    config_free(history->config);
    g_free(history);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(History, history_free)

static Config *load_rule(const char *settings, GError **error)
{
    g_autofree char *text = g_strdup_printf("tables = ({ match = \"t\"; %s });", settings);
    g_autofree char *path = runner_write("config", text, -1);
    return config_load(path, error);
}

static History *history_new(const char *settings)
{
    History *history = g_new0(History, 1);
    history->config = load_rule(settings, NULL);
    ck_assert_ptr_nonnull(history->config);
    const Rule *rule = config_choose(history->config, NULL, "any.db", NULL)->rules->pdata[0];
    history->table.layout = layout_new(SHAPE_VERSIONED, NULL);
    history->table.layout->rule = rule;
    history->table.layout->timezone = rule->timezone;
    history->timeline =
        (Timeline){.table = &history->table,
                   .loads = g_ptr_array_new_with_free_func((GDestroyNotify)load_free),
                   .runs = runs_new(),
                   .checks = checks_new(),
                   .timed = true,
                   .closes = true};
    return history;
}

static gint64 seconds_at(const char *time)
{
    Moment moment;
    ck_assert(moment_parse(time, &moment));
    return moment.seconds;
}

static Load *add_load(History *history, gint64 at, gint64 rows)
{
    g_autofree char *time = moment_format((Moment){.seconds = at});
    Load *load = load_new(time);
    load->time = g_strdup(time);
    load->order = load->first = load->at = (Moment){.seconds = at};
    load->inserted = rows;
    load->stamped = rows > 0;
    g_ptr_array_insert(history->timeline.loads, 0, load);
    return load;
}

/* A negative duration is that of a run that has not ended. */
static Load *add_run(History *history, gint64 at, gint64 rows, Status status, int seconds)
{
    Load *load = add_load(history, at, rows);
    Run *run = run_new();
    run->id = g_strdup_printf("%u", history->timeline.runs->len + 1);
    run->status = load->status = status;
    run->started = load->at;
    run->finished.seconds = at + seconds;
    run->has_finished = seconds >= 0;
    load->run = run;
    g_ptr_array_add(history->timeline.runs, run);
    return load;
}

static Health *judge(const History *history, const char *now)
{
    Viewpoint viewpoint = {.looks_back = true};
    ck_assert(stamp_parse(now, &viewpoint.now));
    return health_judge(&history->timeline, NULL, &viewpoint);
}

/* `words` stand in the findings, as "late: message"; NULL for no finding. */
static void expect_at(const History *history, const char *now, const char *words)
{
    g_autoptr(Health) health = judge(history, now);
    g_autoptr(GPtrArray) lines = text_list_new();
    FOR_EACH (const Finding, finding, health->findings)
        text_list_add(lines, "%s: %s", finding_name(finding->kind), finding->message);
    g_autofree char *all = text_join(lines, "\n");
    ck_assert_msg(words != NULL ? lines->len == 1 && strstr(all, words) != NULL : lines->len == 0,
                  "at %s, \"%s\" and not %s", now, all, words != NULL ? words : "nothing");
}

START_TEST(a_load_is_late_by_its_rhythm_or_its_rule)
{
    const Lateness *test = &latenesses[_i];
    g_autoptr(History) history = history_new(test->rule);
    history->timeline.zoned = test->zoned;
    for (gint64 at = seconds_at(test->first); at <= seconds_at(test->last);
         at += test->hours_apart * HOUR) {
        g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(at);
        g_autofree char *date = g_date_time_format(time, "%u %d");
        if (test->days == NULL || g_regex_match_simple(test->days, date, 0, 0))
            add_load(history, at, 100);
    }
    expect_at(history, test->fine, NULL);
    if (test->late != NULL) {
        expect_at(history, test->late, "late: ");
        expect_at(history, test->late, test->words);
    }
}
END_TEST

static const char *const bad_settings[][2] = {
    {"every = \"soon\";", "every must be"},
    {"every = 5;", "every must be"},
    {"every = \"0 days\";", "every must be"},
    {"every = \"99999999999999999999 h\";", "every must be"},
    {"due = \"24:00\";", "due must be"},
    {"due = 6;", "due must be"},
    {"days = \"Mon-\";", "days takes"},
    {"days = [32];", "days takes"},
    {"days = [];", "days takes"},
    {"days = \"\";", "days takes"},
    {"days = \"T\";", "days takes"},
};

START_TEST(a_bad_schedule_is_refused)
{
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(load_rule(bad_settings[_i][0], &error));
    expect_error(error, ERROR_USAGE, bad_settings[_i][1]);
}
END_TEST

/* Five weeks of runs up to Sunday 5 April, of 100 rows and 2 minutes, but 2,000 rows on Mondays. */
static History *five_weeks(void)
{
    History *history = history_new("");
    for (int day = 0; day < 5 * WEEK_DAYS; day++)
        add_run(history, seconds_at("2026-03-02 02:00") + (gint64)day * DAY,
                day % WEEK_DAYS == 0 ? 2000 : 100, STATUS_SUCCEEDED, 120);
    return history;
}

static const struct {
    gint64 rows;
    Status status;
    int seconds;
    const char *words;
    const char *good; /* where rows must go */
} mondays[] = {
    {2300, STATUS_SUCCEEDED, 150, NULL, NULL},
    {98311, STATUS_SUCCEEDED, 120,
     "volume: Run 36 added 98,311 rows; a Monday usually adds about 2,000.", "2026-04-05 02:00:00"},
    {100, STATUS_SUCCEEDED, 120, "volume: Run 36 added 100 rows; a Monday", "2026-04-05 02:00:00"},
    {0, STATUS_SUCCEEDED, 120, "empty: Run 36 changed 0 rows; it usually changes about 2,000.",
     NULL},
    {2000, STATUS_SUCCEEDED, 3000, "slow: Run 36 took 50 min 0 s; it usually takes about 2 min.",
     NULL},
    {0, STATUS_RUNNING, -1,
     "stuck: Run 36 has been running for 5 h 0 min; it usually takes about 2 min.", NULL},
    {7, STATUS_FAILED, 30, "failed: Run 36 failed, and left 7 rows changed.",
     "2026-04-05 02:00:00"},
    {0, STATUS_FAILED, 30, "failed: Run 36 failed, and left 0 rows changed.", NULL},
    {0, STATUS_PLANNED, -1, "late: ", NULL},
};

START_TEST(the_last_run_is_judged_by_its_weekday)
{
    g_autoptr(History) history = five_weeks();
    add_run(history, seconds_at("2026-04-06 02:00"), mondays[_i].rows, mondays[_i].status,
            mondays[_i].seconds);
    expect_at(history, "2026-04-06 07:00", mondays[_i].words);
    expect_at(history, "2026-04-06 02:01", mondays[_i].status == STATUS_FAILED ? "failed" : NULL);
    g_autoptr(Health) health = judge(history, "2026-04-06 07:00");
    ck_assert_pstr_eq(health->has_bad ? health->good_id : NULL, mondays[_i].good);
}
END_TEST

START_TEST(the_last_good_load_lies_before_all_the_bad_ones)
{
    g_autoptr(History) history = five_weeks();
    Load *failed = add_run(history, seconds_at("2026-04-06 02:00"), 5, STATUS_FAILED, 30);
    Load *huge = add_run(history, seconds_at("2026-04-07 02:00"), 500000, STATUS_SUCCEEDED, 120);
    g_autoptr(Health) health = judge(history, "2026-04-07 07:00");
    ck_assert_str_eq(health->good_id, "2026-04-05 02:00:00");
    failed->undone = huge->undone = true;
    expect_at(history, "2026-04-07 07:00", NULL);
}
END_TEST

START_TEST(a_catch_up_a_rerun_and_a_new_level_are_no_news)
{
    g_autoptr(History) history = five_weeks();
    add_run(history, seconds_at("2026-04-07 02:00"), 2100, STATUS_SUCCEEDED, 120);
    expect_at(history, "2026-04-07 07:00", NULL);
    add_run(history, seconds_at("2026-04-07 09:00"), 0, STATUS_SUCCEEDED, 120);
    expect_at(history, "2026-04-07 10:00", NULL);
    for (int day = 0; day < 6; day++)
        add_run(history, seconds_at("2026-04-08 02:00") + (gint64)day * DAY,
                day == 5 ? 40000 : 2000, STATUS_SUCCEEDED, 120);
    expect_at(history, "2026-04-08 07:00", "volume");
    expect_at(history, "2026-04-12 07:00", NULL);
    expect_at(history, "2026-04-13 07:00", NULL);
}
END_TEST

START_TEST(loads_without_times_are_judged_by_size_alone)
{
    g_autoptr(History) history = history_new("");
    history->timeline.timed = false;
    for (int i = 0; i <= 4 * WEEK_DAYS; i++)
        g_clear_pointer(&add_load(history, i, i % WEEK_DAYS == 0 ? 2000 : 100)->time, g_free);
    expect_at(history, "2026-01-01", NULL);
    g_clear_pointer(&add_load(history, 99, 50000)->time, g_free);
    expect_at(history, "2026-01-01",
              "volume: The last load added 50,000 rows; a load usually adds about 100.");
}
END_TEST

START_TEST(stamps_without_a_zone_are_late_only_on_every_likely_clock)
{
    g_autoptr(History) history = five_weeks();
    Viewpoint viewpoint = {.server_offset = -8 * HOUR};
    ck_assert(stamp_parse("2026-04-06 11:00Z", &viewpoint.now));
    g_autoptr(Health) early = health_judge(&history->timeline, NULL, &viewpoint);
    ck_assert_str_eq(health_state(early), "ok");
    viewpoint.now.at.seconds = early->holds_until;
    g_autoptr(Health) later = health_judge(&history->timeline, NULL, &viewpoint);
    ck_assert_str_eq(health_state(later), "late");
    ck_assert_int_eq(early->due, seconds_at("2026-04-06 12:00"));
}
END_TEST

static gint64 on_day(int day, int hour)
{
    return seconds_at("2026-03-02") + (gint64)day * DAY + (gint64)hour * HOUR;
}

/* The table's job runs at 02:00 and another at 05:00. These are the former's last nights. */
static const struct {
    int nights;
    gint64 rows;
    Status status; /* STATUS_SKIPPED for no run at all */
    int seconds;
    const char *rule;
    const char *words;
} shared_nights[] = {
    {1, 100, STATUS_SUCCEEDED, 120, "", NULL},
    {1, 60, STATUS_FAILED, 120, "", "failed: Run 69 failed, and left 60 rows"},
    {1, 0, STATUS_FAILED, 120, "", "failed: Run 69 failed"},
    {1, 10000, STATUS_SUCCEEDED, 120, "", "volume: Run 69 added 10,000 rows"},
    {1, 0, STATUS_SUCCEEDED, 120, "", "empty: Run 69"},
    {1, 100, STATUS_SUCCEEDED, 3000, "", "slow: Run 69"},
    {1, 0, STATUS_RUNNING, -1, "", "stuck: Run 69"},
    {1, 0, STATUS_SKIPPED, 0, "", "late: No load for 34 h"},
    {10, 0, STATUS_SKIPPED, 0, "due = \"06:30\";", "late: No load for 10 d"},
};

START_TEST(the_run_of_another_job_hides_nothing)
{
    g_autoptr(History) history = history_new(shared_nights[_i].rule);
    history->timeline.own_log = true;
    for (int day = 0; day < 35; day++) {
        if (day < 35 - shared_nights[_i].nights)
            add_run(history, on_day(day, 2), 100, STATUS_SUCCEEDED, 120);
        else if (shared_nights[_i].status != STATUS_SKIPPED)
            add_run(history, on_day(day, 2), shared_nights[_i].rows, shared_nights[_i].status,
                    shared_nights[_i].seconds);
        add_run(history, on_day(day, 5), 0, day == 20 ? STATUS_FAILED : STATUS_SUCCEEDED, 120);
    }
    expect_at(history, "2026-04-05 12:00", shared_nights[_i].words);
    expect_at(history, "2026-03-22 12:00", NULL);
}
END_TEST

START_TEST(any_run_of_a_job_that_writes_at_odd_hours_is_the_tables)
{
    g_autoptr(History) history = history_new("");
    history->timeline.own_log = true;
    for (int hour = 0; hour < 20 * 24; hour++)
        add_run(history, on_day(0, hour), hour % 29 == 0 ? 100 : 0, STATUS_SUCCEEDED, 120);
    add_run(history, on_day(20, 0), 0, STATUS_FAILED, 120);
    expect_at(history, "2026-03-22 00:30", "failed: ");
}
END_TEST

/* With a log that names the table, and with one that does not. */
START_TEST(runs_without_rows_hide_nothing_that_stamps_show)
{
    g_autoptr(History) history = history_new("");
    history->timeline.own_log = _i == 0;
    for (int day = 0; day < 60; day++) {
        const gint64 rows = day == 42 ? 9000 : day < 42 && day % WEEK_DAYS == 0 ? 100 : 0;
        add_run(history, on_day(day, 2), rows, STATUS_SUCCEEDED, 120);
    }
    expect_at(history, "2026-04-12 12:00", NULL);
    expect_at(history, "2026-04-15 12:00", "volume: Run 43 added 9,000 rows");
    g_autoptr(Health) health = judge(history, "2026-04-30 12:00");
    ck_assert(findings_have(health->findings, FINDING_LATE));
    ck_assert_int_eq(health->age, (gint64)(_i == 0 ? 17 * DAY : 0) + (gint64)10 * HOUR);
}
END_TEST

START_TEST(a_stamp_in_the_future_is_no_load)
{
    g_autoptr(History) history = history_new(_i == 0 ? "" : "timezone = \"UTC\";");
    for (int day = 0; day < 20; day++)
        add_load(history, on_day(day, 2), 100);
    add_load(history, on_day(300, 2), 1);
    history->timeline.rows = 2001;
    Viewpoint viewpoint = {0};
    ck_assert(stamp_parse("2026-03-24 02:00Z", &viewpoint.now));
    g_autoptr(Health) health = health_judge(&history->timeline, NULL, &viewpoint);
    ck_assert_str_eq(health_state(health), "late");
    ck_assert_int_eq(health->age, (gint64)3 * DAY);
    ck_assert_int_eq(health->rows, 2001);
    g_autoptr(Health) past = judge(history, "2026-03-10");
    ck_assert_int_eq(past->rows, -1);
}
END_TEST

START_TEST(a_tiny_load_or_two_leave_the_rhythm_as_it_is)
{
    g_autoptr(History) history = history_new("");
    for (int month = 1; month <= 10; month++) {
        g_autofree char *time = g_strdup_printf("2026-%02d-01 02:00", month);
        add_load(history, seconds_at(time), month == 4 || (_i == 1 && month == 6) ? 2 : 1000);
    }
    expect_at(history, "2026-11-01 03:00", NULL);
    expect_at(history, "2026-11-01 06:00", "monthly");
}
END_TEST

START_TEST(a_fix_by_hand_takes_no_turn_and_hides_no_volume)
{
    g_autoptr(History) history = history_new(_i == 0 ? "" : "due = \"06:30\";");
    for (int day = 0; day < 30; day++)
        add_load(history, on_day(day, 2), 40);
    Load *last = add_load(history, on_day(30, 2), 40);
    add_load(history, on_day(30, 14), 1);
    add_load(history, on_day(30, 20), 1);
    expect_at(history, "2026-04-01 23:00", NULL);
    expect_at(history, "2026-04-02 12:00", "late: No load for 34 h");
    last->inserted = 4000;
    expect_at(history, "2026-04-01 23:00", "added 4,000 rows");
    g_autoptr(Health) health = judge(history, "2026-04-01 23:00");
    ck_assert_str_eq(health->good_id, "2026-03-31 02:00:00");
}
END_TEST

/* On 29 March, 02:00 in Amsterdam is 03:00. The stamps are local for an even _i, and else in UTC.
 */
START_TEST(the_hour_that_the_clocks_skip_is_no_wait)
{
    g_autoptr(History) history =
        history_new(_i < 2 ? "timezone = \"Europe/Amsterdam\";"
                           : "timezone = \"Europe/Amsterdam\"; every = \"15 minutes\";");
    history->timeline.zoned = _i % 2 == 1;
    const gint64 last =
        seconds_at(history->timeline.zoned ? "2026-03-29 00:50" : "2026-03-29 01:50");
    for (gint64 at = last - (gint64)15 * DAY; at <= last; at += (gint64)15 * MINUTE)
        add_load(history, at, 5);
    expect_at(history, "2026-03-29 01:10Z", NULL);
    expect_at(history, "2026-03-29 01:30Z", "No load for 40 min; one was due at 2026-03-29 03:05");
}
END_TEST

START_TEST(the_hour_that_the_clocks_skip_makes_no_run_slow)
{
    g_autoptr(History) history = history_new("timezone = \"Europe/Amsterdam\";");
    for (int day = 0; day <= 27; day++)
        add_run(history, on_day(day, 2) - MINUTE, 100, STATUS_SUCCEEDED,
                day == 27 ? HOUR + 120 : 120);
    expect_at(history, "2026-03-29 01:00:30Z", NULL);
    expect_at(history, "2026-03-29 08:00Z", NULL);
}
END_TEST

START_TEST(a_short_history_excuses_neither_no_load_nor_an_endless_run)
{
    g_autoptr(History) unruled = history_new("");
    expect_at(unruled, "2026-03-02", NULL);
    g_autoptr(History) history = history_new("every = \"1 day\";");
    expect_at(history, "2026-03-02", "late: It has had no load yet.");
    add_run(unruled, on_day(0, 2), 100, STATUS_SUCCEEDED, 120);
    add_run(unruled, on_day(1, 2), 0, STATUS_RUNNING, -1);
    expect_at(unruled, "2026-03-04 01:00", NULL);
    expect_at(unruled, "2026-03-04 03:00", "stuck: Run 2 has been running for 25 h");
}
END_TEST

START_TEST(a_large_first_monday_is_no_news)
{
    g_autoptr(History) history = history_new("");
    for (int day = 0; day <= 98; day++)
        add_load(history, on_day(day, 2), day == 35 || day == 63 || day >= 91 ? 3000 : 100);
    expect_at(history, "2026-06-01 12:00", NULL);
    expect_at(history, "2026-06-02 12:00", "volume");
}
END_TEST

void findings_tests_add(Suite *suite)
{
    TCase *group = runner_case(suite, "findings");
    tcase_add_loop_test(group, a_load_is_late_by_its_rhythm_or_its_rule, 0,
                        G_N_ELEMENTS(latenesses));
    tcase_add_loop_test(group, a_bad_schedule_is_refused, 0, G_N_ELEMENTS(bad_settings));
    tcase_add_loop_test(group, the_last_run_is_judged_by_its_weekday, 0, G_N_ELEMENTS(mondays));
    tcase_add_test(group, the_last_good_load_lies_before_all_the_bad_ones);
    tcase_add_test(group, a_catch_up_a_rerun_and_a_new_level_are_no_news);
    tcase_add_test(group, loads_without_times_are_judged_by_size_alone);
    tcase_add_test(group, stamps_without_a_zone_are_late_only_on_every_likely_clock);
    tcase_add_loop_test(group, the_run_of_another_job_hides_nothing, 0,
                        G_N_ELEMENTS(shared_nights));
    tcase_add_test(group, any_run_of_a_job_that_writes_at_odd_hours_is_the_tables);
    tcase_add_loop_test(group, runs_without_rows_hide_nothing_that_stamps_show, 0, 2);
    tcase_add_loop_test(group, a_stamp_in_the_future_is_no_load, 0, 2);
    tcase_add_loop_test(group, a_tiny_load_or_two_leave_the_rhythm_as_it_is, 0, 2);
    tcase_add_loop_test(group, a_fix_by_hand_takes_no_turn_and_hides_no_volume, 0, 2);
    tcase_add_loop_test(group, the_hour_that_the_clocks_skip_is_no_wait, 0, 4);
    tcase_add_test(group, the_hour_that_the_clocks_skip_makes_no_run_slow);
    tcase_add_test(group, a_short_history_excuses_neither_no_load_nor_an_endless_run);
    tcase_add_test(group, a_large_first_monday_is_no_news);
}
