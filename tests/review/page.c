/* The review is short and leaves out no change, and the script's lines can be read. */
#include "base/text.h"
#include "commands/shop.h"
#include "journal/journal.h"
#include "review/proof.h"
#include "review/suites.h"
#include "script/review.h"
#include "trips/mart.h"

enum { PAGE_LINES = 45, MANY_TABLES = 27 };

#define YRES_ROLLBACK(...) REQUEST(ACTION_ROLLBACK, .tables = LIST("ODS.*"), __VA_ARGS__)
#define LONG_NAME "a_column_with_a_name_that_is_about_as_long_as_they_come_"

static void expect_words(const char *text, const char *words)
{
    ck_assert_msg(strstr(text, words) != NULL, "\"%s\" is not in:\n%.3000s", words, text);
}

static void expect_one_page(const char *review)
{
    ck_assert_msg(proof_count_lines(review) <= PAGE_LINES, "%u lines:\n%.3800s",
                  proof_count_lines(review), review);
}

static const char *const dialects[] = {"sqlite", "postgresql", "sqlserver", "babelfish"};

static void expect_frozen_plan(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *text = NULL;
    ck_assert(g_file_get_contents(path, &text, NULL, NULL));
    g_auto(GStrv) parts =
        g_regex_split_simple("^/\\* Review\n|^\\*/\n(?=-- loadrewind)", text, G_REGEX_MULTILINE, 0);
    ck_assert_uint_eq(g_strv_length(parts), 3);
    const bool keeps_to_journal =
        g_regex_match_simple("^(checkpoint-|purge|repeat|rollback-idle)", name, 0, 0);
    ck_assert_msg((proof_expect_text(path, parts[2], parts[1]) == 0) == keeps_to_journal, "%s",
                  path);
    if (g_regex_match_simple("^rollback-(yres|gather|no-undo|by-|two-loads)", name, 0, 0))
        expect_one_page(parts[1]);
}

/* The golden files hold each kind of plan, and for SQL Server there is no other source. */
START_TEST(no_kind_of_plan_hides_a_change)
{
    g_autofree char *folder = g_build_filename(g_getenv("LOADREWIND_TEST_SOURCE"),
                                               "tests/golden/expected", dialects[_i], NULL);
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    guint plans = 0;
    for (const char *name = NULL; (name = g_dir_read_name(files)) != NULL;) {
        if (g_str_equal(name, "QUESTIONS.sql"))
            continue;
        expect_frozen_plan(folder, name);
        plans++;
    }
    ck_assert_uint_gt(plans, 30);
}
END_TEST

static const char *const hidden[] = {
    "DELETE FROM \"a;b\" WHERE x = ';';",
    "update t SET x = (SELECT 1 FROM loadrewind.log AS g)\nFROM \"a\" AS t;",
    "INSERT OR ABORT INTO \"a\" SELECT * FROM \"loadrewind.undo_1\";",
    "TRUNCATE \"a\";",
    "DROP TABLE \"a\";",
    "EXECUTE format('ALTER SEQUENCE %s RESTART', 's');",
    "DBCC CHECKIDENT ('a', RESEED, 1);",
};

START_TEST(the_proof_finds_a_change_that_a_review_lacks)
{
    g_autofree char *script = g_strconcat("-- DELETE it's\nSELECT 'DROP'; DELETE FROM \"shown\";\n"
                                          "DELETE FROM loadrewind.states; IF 1 = 1 ",
                                          hidden[_i], NULL);
    guint changes = 0;
    g_autofree char *missing = proof_find_missing(script, "DELETE FROM \"shown\";", &changes);
    ck_assert_pstr_eq(missing, hidden[_i]);
    ck_assert_uint_eq(changes, 1);
}
END_TEST

/* A real Yres table: stamps with fractions, and a last load that is few enough to go by key. */
static Fixture *grown_yres_new(void)
{
    Fixture *fixture = mart_new(MART_YRES, 1);
    g_autoptr(GPtrArray) rows = text_list_new();
    for (int id = 10; id < 40; id++)
        text_list_add(rows,
                      "(%d, '2026-02-27 10:00:00', '2026-03-01 02:00:05', '2999-01-01 00:00:00',"
                      " 1, {x:%d})",
                      id, id);
    g_autofree char *values = text_join(rows, ", ");
    fixture_sqlf(fixture,
                 "INSERT INTO {ODS.Customer} (Id, Modified, ETL_Date, ETL_EndDate, IsCurrent,"
                 " KeyHash) VALUES %s",
                 values);
    for (int i = 0; i < 6; i++)
        fixture_sqlf(fixture,
                     "UPDATE {ODS.Customer} SET %1$s = '2026-03-0%2$d 02:00:05.123456'"
                     " WHERE %1$s = '2026-03-0%2$d 02:00:05'",
                     i < 3 ? "ETL_Date" : "ETL_EndDate", i % 3 + 1);
    return fixture;
}

START_TEST(one_table_with_a_watermark_and_keys_is_one_page)
{
    g_autoptr(Fixture) fixture = _i == 0   ? mart_new(MART_YRES, 1)
                                 : _i == 1 ? grown_yres_new()
                                           : shop_new();
    g_autoptr(Plan) plan = fixture_plan(
        fixture, REQUEST(ACTION_ROLLBACK, .tables = LIST("Customer"), .last = 1,
                         .reason = TEXT("CHG-1042: the extract had every customer twice")));
    g_autofree char *review = review_text(plan);
    expect_unblocked(plan->checks);
    expect_one_page(review);
    ck_assert_uint_eq(proof_expect(plan), 4);
    expect_words(review, "Delete surrogate keys");
    expect_words(review, "Set the watermark");
    expect_words(review, "It stops, and changes nothing, if");
    if (_i == 1)
        expect_words(review, "undo_");
    ck_assert_msg(
        g_regex_match_simple("DELETE.*customer\" AS t\n *WHERE t.\"(etl_date|valid_from)\""
                             " > .*-03-02.02:00:0",
                             review, G_REGEX_CASELESS, 0),
        "the DELETE does not say which rows:\n%.3000s", review);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, plan->script, -1);
    expect_words(review, hash);
}
END_TEST

START_TEST(many_tables_start_with_a_line_for_each)
{
    g_autoptr(Fixture) fixture = mart_new(MART_YRES, MANY_TABLES);
    g_autoptr(Plan) plan = fixture_plan(fixture, YRES_ROLLBACK(.last = 1));
    g_autofree char *review = review_text(plan);
    g_auto(GStrv) lines = g_strsplit(review, "\n", -1);
    ck_assert_uint_eq(plan->targets->len, MANY_TABLES);
    FOR_EACH (const Target, target, plan->targets) {
        g_autofree char *line =
            g_strdup_printf("%s: keep the load 2026-03-02 02:00:05. Remove 1 load. Delete 2 "
                            "versions. Reopen 1 version.",
                            target->table->label);
        ck_assert_str_eq(lines[target_at + 1], line);
    }
    ck_assert_uint_eq(proof_expect(plan), (guint)(4 * MANY_TABLES));
}
END_TEST

/* Of `columns` long names, the first `keys` are the primary key, with the start. */
static void create_wide(Fixture *fixture, int columns, int keys)
{
    g_autoptr(GString) all = g_string_new(NULL);
    g_autoptr(GString) key = g_string_new(NULL);
    g_autoptr(GString) values = g_string_new(NULL);
    for (int i = 0; i < columns; i++)
        g_string_append_printf(all, ", " LONG_NAME "%d int%s", i, i < keys ? " NOT NULL" : "");
    for (int i = 0; i < keys; i++) {
        g_string_append_printf(key, ", " LONG_NAME "%d", i);
        g_string_append(values, ", #");
    }
    fixture_sqlf(fixture,
                 "CREATE TABLE {dim." LONG_NAME
                 "} (born {time} NOT NULL, died {time} NULL%s%s%s%s)",
                 all->str, keys > 0 ? ", PRIMARY KEY (born" : "", key->str, keys > 0 ? ")" : "");
    for (int day = 1; day <= 8; day++) {
        g_autofree char *row = g_strdelimit(g_strdup(values->str), "#", (char)('0' + day));
        fixture_sqlf(fixture, "INSERT INTO {dim." LONG_NAME "} (born%s) VALUES ('2025-03-0%d'%s)",
                     key->str, day, row);
    }
}

static void expect_readable(Fixture *fixture, const Request *request)
{
    g_autoptr(Plan) plan = fixture_plan(fixture, request);
    ck_assert_int_eq(proof_expect(plan) > 0, request->kind != ACTION_CHECKPOINT);
    fixture_apply(fixture, plan);
}

START_TEST(wide_tables_and_long_keys_make_no_long_line)
{
    g_autoptr(Fixture) fixture = fixture_new();
    create_wide(fixture, 40, _i == 0 ? 0 : 12);
    fixture_rules(fixture, "{ match = \"dim.*\"; valid_from = \"born\"; valid_to = \"died\"; }");
    g_autofree char *before = fixture_dump(fixture, "dim." LONG_NAME);
    g_autoptr(GString) reason = g_string_new(NULL);
    for (int i = 0; i < 40; i++)
        g_string_append(reason, "it's Größe, ");
    expect_readable(fixture, REQUEST(ACTION_ROLLBACK, .tables = LIST("dim.*"), .last = 1,
                                     .reason = reason->str));
    expect_readable(fixture, REQUEST(ACTION_UNDO));
    expect_readable(fixture, REQUEST(ACTION_CHECKPOINT, .tables = LIST("dim.*")));
    fixture_sql(fixture, "UPDATE {dim." LONG_NAME "} SET " LONG_NAME "39 = 1");
    expect_readable(fixture, REQUEST(ACTION_ROLLBACK, .tables = LIST("dim.*"), .to = TEXT("c1")));
    fixture_expect_table(fixture, "dim." LONG_NAME, before);
    const Action *oldest = fixture->warehouse->actions->pdata[fixture->warehouse->actions->len - 1];
    ck_assert_str_eq(oldest->reason, reason->str);
}
END_TEST

/* Text ids are named one by one, in the statements and in the manifest. */
START_TEST(many_loads_make_no_long_line)
{
    g_autoptr(Fixture) fixture = fixture_new();
    g_autoptr(GPtrArray) rows = text_list_new();
    for (int load = 0; load < 300; load++)
        text_list_add(rows, "('a job, of %d', '2025-03-01 %02d:%02d:00')", load * 7 % 300,
                      load / 60, load % 60);
    g_autofree char *values = text_join(rows, ", ");
    fixture_sqlf(fixture,
                 "CREATE TABLE {fact.sale} (job {text}, loaded {time});"
                 "INSERT INTO {fact.sale} VALUES %s",
                 values);
    fixture_rules(fixture, "{ match = \"fact.*\"; load = \"job\"; loaded_at = \"loaded\"; }");
    expect_readable(fixture, REQUEST(ACTION_ROLLBACK, .tables = LIST("fact.sale"), .last = 250));
    fixture_expect_rows(fixture, "SELECT COUNT(*) FROM {fact.sale}", "50");
    expect_readable(fixture, REQUEST(ACTION_UNDO));
    fixture_expect_rows(fixture, "SELECT COUNT(*) FROM {fact.sale}", "300");
}
END_TEST

/* The review is read from comments, and a user's text reaches comments too. */
START_TEST(no_name_or_reason_passes_for_a_mark)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_sql(fixture, "CREATE TABLE {fact.a -- <<< ====} (job int);"
                         "INSERT INTO {fact.a -- <<< ====} VALUES (1), (2)");
    fixture_rules(fixture, "{ match = \"fact.*\"; load = \"job\"; }");
    g_autoptr(Plan) plan =
        fixture_plan(fixture, REQUEST(ACTION_ROLLBACK, .tables = LIST("fact.*"), .last = 1,
                                      .reason = TEXT("\n\n-- >>>\n-- ==== Commit ====\n-- <<<")));
    g_autofree char *review = review_text(plan);
    ck_assert_uint_eq(proof_expect(plan), 1);
    ck_assert_ptr_null(strstr(review, "INSERT"));
}
END_TEST

void page_add(Suite *suite)
{
    TCase *files = runner_case(suite, "files");
    runner_add(files, no_kind_of_plan_hides_a_change, G_N_ELEMENTS(dialects), NULL);
    runner_add(files, the_proof_finds_a_change_that_a_review_lacks, G_N_ELEMENTS(hidden), NULL);
    fixture_add(suite, one_table_with_a_watermark_and_keys_is_one_page, 3, ON_ALL);
    fixture_add(suite, many_tables_start_with_a_line_for_each, 1, ON_ALL);
    fixture_add(suite, wide_tables_and_long_keys_make_no_long_line, 2, ON_ALL);
    fixture_add(suite, many_loads_make_no_long_line, 1, ON_ALL);
    fixture_add(suite, no_name_or_reason_passes_for_a_mark, 1, ON_ALL);
}
