/*
 * Random loads, each written with one habit of real loaders. The model is the table as it was
 * before the last load. A healthy habit must give that back; any other must, or be refused, and
 * then a rule that the refusal advises must give it back.
 */
#include "evidence/suites.h"

typedef enum {
    CLOCK_PER_ROW,
    RANDOM_IDS,
    NATURAL_IDS,
    CACHED_IDS,
    RERUN,
    MICRO_BATCHES,
    JUMPING_NUMBERS,
    BACKFILL,
    ONLY_CLOSES,
    DUE_DATES,
    LATE_COLUMN,
    UNKNOWN_MEMBER,
    FIRST_IN_1970,
    ACTIVE_IS_DATA,
    EPOCH_BURSTS,
    HEALTHY,
    ODD_FLAG = HEALTHY,
    AUDIT_TIME,
    AUDIT_NUMBER,
    SOURCE_TIME,
    SOURCE_TIME_AND_NUMBER,
    BACKDATED,
    ENDS_YESTERDAY,
    NEW_KEYS_IN_1900,
    FLAG_WITHOUT_END,
    HABITS,
} Manner;

enum { LOADS = 5, FIRST_KEYS = 6, SEEDS = 3, DAY = 86400 };

typedef struct {
    Fixture *fixture;
    GRand *random;
    Manner habit;
    GString *sql;
    int load;
    int rows; /* so far */
    int keys;
    int versions[64];
    int ticks; /* of a clock that is read for each statement */
} Writer;

static bool is_batch(Manner habit)
{
    return habit == JUMPING_NUMBERS || habit == EPOCH_BURSTS || habit == FLAG_WITHOUT_END;
}

static gint64 run_time(const Writer *writer)
{
    const gint64 first = 1740967200; /* 2025-03-03 02:00 */
    if (writer->habit == MICRO_BATCHES)
        return first + (writer->load < 3 ? 0 : DAY) + writer->load * 300L;
    if (writer->habit == RERUN && writer->load == LOADS)
        return first + (LOADS - 1L) * DAY + 240;
    return first + writer->load * (DAY + 3L);
}

static const char *spell(gint64 seconds, int milliseconds)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(seconds);
    g_autofree char *text = g_date_time_format(time, "%F %T");
    g_autofree char *literal = g_strdup_printf("'%s.%03d'", text, milliseconds);
    return g_intern_string(literal);
}

static const char *stamp(Writer *writer)
{
    const gint64 now = run_time(writer);
    const int tick = ++writer->ticks;
    switch (writer->habit) {
    case CLOCK_PER_ROW:
        return spell(now, tick * 17);
    case SOURCE_TIME:
    case SOURCE_TIME_AND_NUMBER:
        return spell(now - 50000 + tick * 1000L, 0);
    case BACKDATED:
        return spell(writer->load == LOADS ? now - DAY - 7200 : now, 0);
    case FIRST_IN_1970:
        return spell(writer->load == 1 ? 0 : now, 0);
    default:
        return spell(now, 0);
    }
}

static int next_id(Writer *writer, int key)
{
    const int row = ++writer->rows;
    if (writer->habit == RANDOM_IDS)
        return g_rand_int_range(writer->random, 1, 100000) * 100 + row;
    if (writer->habit == CACHED_IDS)
        return (writer->load % 2 == 0 ? 1000 : 0) + row;
    return writer->habit == NATURAL_IDS ? key * 100 + writer->versions[key] : row;
}

/* What the column `extra` holds: its name and type, its value on a new row, and on closing one. */
static const char *extra_column(Manner habit)
{
    static const char *const columns[HABITS] = {[RERUN] = "load_date {date}",
                                                [DUE_DATES] = "due_date {date}",
                                                [LATE_COLUMN] = "loaded_at {time}",
                                                [ACTIVE_IS_DATA] = "is_active int",
                                                [ODD_FLAG] = "live int",
                                                [AUDIT_TIME] = "touched {time}",
                                                [AUDIT_NUMBER] = "upd_batch_id int",
                                                [SOURCE_TIME] = "dw_inserted {time}",
                                                [SOURCE_TIME_AND_NUMBER] = "etl_run_id int",
                                                [FLAG_WITHOUT_END] = "newest int"};
    return columns[habit] != NULL ? columns[habit] : "amount int";
}

static char *extra_value(const Writer *writer, int key, bool closing)
{
    const gint64 now = run_time(writer);
    switch (writer->habit) {
    case RERUN:
    case DUE_DATES:
        return closing ? NULL
                       : g_strdup_printf(
                             "%.11s'",
                             spell(now + (writer->habit == RERUN ? 0 : (key % 3 + 1) * DAY), 0));
    case LATE_COLUMN:
        return closing ? NULL : g_strdup(writer->load < LOADS - 1 ? "NULL" : spell(now, 0));
    case SOURCE_TIME:
        return closing ? NULL : g_strdup(spell(now, 0));
    case AUDIT_TIME:
        return g_strdup(spell(now + (closing ? 2 : 3), 0));
    case ODD_FLAG:
    case FLAG_WITHOUT_END:
        return g_strdup(closing ? "0" : "1");
    case AUDIT_NUMBER:
        return g_strdup_printf("%d", writer->load);
    case SOURCE_TIME_AND_NUMBER:
        return closing ? NULL : g_strdup_printf("%d", writer->load);
    default:
        return closing ? NULL
                       : g_strdup_printf("%d", writer->habit == ACTIVE_IS_DATA
                                                   ? key % 2
                                                   : g_rand_int_range(writer->random, 1, 9));
    }
}

static void close_key(Writer *writer, int key, const char *at)
{
    g_autofree char *extra = extra_value(writer, key, true);
    g_autofree char *name =
        g_strndup(extra_column(writer->habit), strcspn(extra_column(writer->habit), " "));
    const char *end =
        writer->habit == ENDS_YESTERDAY ? spell(run_time(writer) / DAY * DAY - 1, 0) : at;
    if (extra != NULL)
        g_string_append_printf(writer->sql, "UPDATE {dim.item} SET %s = %s WHERE code = %d AND %s;",
                               name, extra, key,
                               is_batch(writer->habit) ? "1 = 1" : "valid_to IS NULL");
    if (!is_batch(writer->habit))
        g_string_append_printf(
            writer->sql,
            "UPDATE {dim.item} SET valid_to = %s WHERE code = %d AND valid_to IS NULL;", end, key);
}

static void write_key(Writer *writer, int key)
{
    const Manner habit = writer->habit;
    const char *at = stamp(writer);
    const bool is_new = writer->versions[key]++ == 0;
    if (!is_new)
        close_key(writer, key, at);
    if (habit == ONLY_CLOSES && writer->load == LOADS)
        return;
    at = habit == CLOCK_PER_ROW ? stamp(writer) : at;
    if (is_new && (habit == NEW_KEYS_IN_1900 || (habit == BACKFILL && writer->load == 3)))
        at = habit == BACKFILL ? "'2024-06-01 02:00:00.000'" : "'1900-01-01 00:00:00.000'";
    const gint64 number = habit == EPOCH_BURSTS
                              ? run_time(writer) * 1000 + writer->ticks * 20L
                              : 2025030000 + writer->load + (writer->load > 3 ? 500 : 0);
    g_autofree char *stamps = is_batch(habit) ? g_strdup_printf("%" G_GINT64_FORMAT, number)
                                              : g_strconcat(at, ", NULL", NULL);
    g_autofree char *extra = extra_value(writer, key, false);
    g_string_append_printf(writer->sql, "INSERT INTO {dim.item} VALUES (%d, %d, 'r%d', %s, %s);",
                           next_id(writer, key), key, g_rand_int_range(writer->random, 0, 4), extra,
                           stamps);
}

/* It changes two keys at least, none that the load before it wrote, and adds one. */
static void write_load(Writer *writer)
{
    writer->load++;
    writer->ticks = 0;
    const int known = writer->keys;
    for (int key = 1; key <= MIN(known, FIRST_KEYS); key++) {
        if (key % 2 == writer->load % 2 && (key <= 4 || g_rand_boolean(writer->random)))
            write_key(writer, key);
    }
    while (writer->keys < (known == 0 ? FIRST_KEYS : known + 1))
        write_key(writer, ++writer->keys);
    fixture_sql(writer->fixture, writer->sql->str);
    g_string_truncate(writer->sql, 0);
}

START_TEST(a_loaders_habit_gives_the_right_rows_or_a_refusal)
{
    g_autoptr(Fixture) fixture = fixture_new();
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    g_autoptr(GString) sql = g_string_new(NULL);
    Writer writer = {fixture, random, (Manner)(_i % HABITS), .sql = sql};
    const bool batch = is_batch(writer.habit);
    fixture_sqlf(fixture,
                 "CREATE TABLE {dim.item} (item_key int NOT NULL PRIMARY KEY, code int, region "
                 "{text}, %s, %s)",
                 extra_column(writer.habit),
                 batch ? "sequence bigint" : "valid_from {time}, valid_to {time}");
    if (batch)
        fixture_rules(fixture, "{ match = \"dim.item\"; load = \"sequence\"; }");
    if (writer.habit == UNKNOWN_MEMBER)
        fixture_sql(
            fixture,
            "INSERT INTO {dim.item} VALUES (-1, -1, '?', 0, '1900-01-01 00:00:00.000', NULL), "
            "(999999, 0, '?', 0, NULL, NULL)");
    while (writer.load < LOADS - 1)
        write_load(&writer);
    g_autofree char *right = fixture_dump(fixture, "dim.item");
    write_load(&writer);

    const Request *request = ROLLBACK_OF("dim.item", .last = 1);
    g_autoptr(Plan) plan = fixture_plan(fixture, request);
    if (plan_is_blocked(plan)) {
        ck_assert_msg(writer.habit >= HEALTHY, "%s", checks_first_blocker(plan->checks)->message);
        g_autofree char *rule = advised_rule(plan);
        ck_assert_msg((rule != NULL) == (writer.habit == ODD_FLAG || writer.habit == SOURCE_TIME),
                      "%s", checks_first_blocker(plan->checks)->message);
        if (rule == NULL)
            return;
        fixture_rules(fixture, rule);
    }
    expect_round_trip(fixture, request, "dim.item", right);
}
END_TEST

void loaders_add(Suite *suite)
{
    fixture_add(suite, a_loaders_habit_gives_the_right_rows_or_a_refusal, HABITS * SEEDS,
                ON_SQLITE);
    fixture_add(suite, a_loaders_habit_gives_the_right_rows_or_a_refusal, HABITS, ON_SERVERS);
}
