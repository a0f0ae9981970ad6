/* Reading the past of each shape without a rollback. */
#include "actions/diff.h"
#include "actions/show.h"
#include "base/text.h"
#include "checkpoints/suites.h"

#define KEY(...)                                                                                   \
    .key = (const char *const[])                                                                   \
    {                                                                                              \
        __VA_ARGS__, NULL                                                                          \
    }

typedef struct {
    GString *text;
    guint columns; /* the first so many */
    guint largest_page;
} Answer;

static void take_page(const Rows *rows, void *data)
{
    Answer *answer = data;
    answer->largest_page = MAX(answer->largest_page, rows->count);
    for (guint row = 0; row < rows->count; row++) {
        for (guint i = 0; i < MIN(rows->columns, answer->columns); i++)
            g_string_append_printf(answer->text, "%s%s",
                                   i > 0                   ? "|"
                                   : answer->text->len > 0 ? " "
                                                           : "",
                                   rows_text(rows, row, i) != NULL ? rows_text(rows, row, i)
                                                                   : "NULL");
    }
}

static Answer ask(Fixture *fixture, const ShowRequest *question, guint columns)
{
    g_autoptr(GError) error = NULL;
    Answer answer = {g_string_new(NULL), columns, 0};
    g_autoptr(View) view = show_prepare(fixture_warehouse(fixture), "mart.item", question, &error);
    ck_assert_msg(view != NULL, "%s", error->message);
    expect_unblocked(view->plan->checks);
    ck_assert_msg(show_read(fixture->warehouse, view, take_page, &answer, &error), "%s",
                  error->message);
    return answer;
}

static void expect_answer(Fixture *fixture, const ShowRequest *question, guint columns,
                          const char *expected)
{
    g_autoptr(GString) text = ask(fixture, question, columns).text;
    ck_assert_str_eq(text->str, expected);
}

START_TEST(a_checkpointed_table_shows_its_past)
{
    g_autoptr(Fixture) fixture = items_new();
    load_and_checkpoint(fixture, NULL);
    load_and_checkpoint(
        fixture,
        "UPDATE {mart.item} SET price = 11 WHERE id = 1; DELETE FROM {mart.item} WHERE id = 2;"
        "INSERT INTO {mart.item} VALUES (4, NULL, 40)");
    fixture_sql(fixture, "DELETE FROM {mart.item} WHERE id = 1");
    expect_answer(fixture, &(ShowRequest){.at = "c1"}, 9, "1|a|10 2|b|20 3|c|30");
    expect_answer(fixture, &(ShowRequest){.at = "c2", .limit = 2}, 9, "1|a|11 3|c|30");
    expect_answer(fixture, &(ShowRequest){.at = "c1", KEY("2")}, 9, "2|b|20");
    expect_answer(fixture, &(ShowRequest){.at = "c2+1"}, 9, "3|c|30 4|NULL|40");
    expect_answer(fixture, &(ShowRequest){.load = "c1"}, 2, "inserted|1 inserted|2 inserted|3");
    expect_answer(fixture, &(ShowRequest){.load = "c2"}, 9,
                  "before|1|a|10 after|1|a|11 deleted|2|b|20 inserted|4|NULL|40");
    expect_answer(fixture, &(ShowRequest){.load = "c2+1"}, 9, "deleted|1|a|11");
    expect_answer(fixture, &(ShowRequest){KEY("1")}, 9,
                  "c1|held|1|a|10 c2|changed|1|a|11 c2+1|deleted|1|a|11");

    fixture_sql(fixture, "ALTER TABLE {mart.item} ADD stock int");
    load_and_checkpoint(fixture, "UPDATE {mart.item} SET stock = 5, price = 41 WHERE id = 4");
    expect_answer(fixture, &(ShowRequest){.load = "c3"}, 9,
                  "deleted|1|a|11 before|4|NULL|40 after|4|NULL|41");
    expect_answer(fixture, &(ShowRequest){KEY("4")}, 9,
                  "c2|inserted|4|NULL|40|NULL c3|held|4|NULL|41|5");
    fixture_do(fixture, TO("c1"));
    expect_answer(fixture, &(ShowRequest){.at = "c3"}, 9, "3|c|30|NULL 4|NULL|41|5");
}
END_TEST

START_TEST(stamped_tables_show_their_past)
{
    g_autoptr(Fixture) fixture = fixture_new();
    fixture_sql(
        fixture,
        "CREATE TABLE {mart.item} (id int, price int, live int, since {time}, until {time});"
        "INSERT INTO {mart.item} VALUES (1, 10, 0, '2024-03-01 02:00:00', '2024-03-02 02:00:00'),"
        " (2, 20, 1, '2024-03-01 02:00:00', NULL), (1, 11, 0, '2024-03-02 02:00:00', '2024-03-03 "
        "02:00:00'),"
        " (1, 12, 1, '2024-03-03 02:00:00', NULL)");
    fixture_rules(fixture, "{ match = \"mart.item\"; valid_from = \"since\"; valid_to = \"until\"; "
                           "current = \"live\"; key = [\"id\"]; }");
    expect_answer(fixture, &(ShowRequest){.at = "2024-03-02 02:00:00"}, 3, "1|10|0 1|11|1 2|20|1");
    expect_answer(fixture, &(ShowRequest){.load = "2024-03-02 02:00:00"}, 3,
                  "closed|1|10 inserted|1|11");
    expect_answer(fixture, &(ShowRequest){KEY("1")}, 2, "1|10 1|11 1|12");
    fixture_rules(
        fixture,
        "{ match = \"mart.item\"; load = \"id\"; ignore = [\"since\", \"until\", \"live\"]; }");
    expect_answer(fixture, &(ShowRequest){.at = "1"}, 2, "1|10 1|11 1|12");
    expect_answer(fixture, &(ShowRequest){.load = "2"}, 3, "inserted|2|20");
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(
        show_prepare(fixture_warehouse(fixture), "mart.item", &(ShowRequest){KEY("1")}, &error));
    expect_error(error, ERROR_USAGE, "no key");
}
END_TEST

START_TEST(rows_arrive_a_page_at_a_time)
{
    g_autoptr(Fixture) fixture = items_new();
    for (int size = 3; size < 1500; size *= 2)
        fixture_sqlf(fixture,
                     "INSERT INTO {mart.item} SELECT id + %d, name, price FROM {mart.item}", size);
    load_and_checkpoint(fixture, NULL);
    fixture_sql(fixture, "DELETE FROM {mart.item}");
    const Answer answer = ask(fixture, &(ShowRequest){.at = "c1"}, 1);
    g_autoptr(GString) text = answer.text;
    g_autoptr(GString) expected = g_string_new("1");
    for (int id = 2; id <= 1536; id++)
        g_string_append_printf(expected, " %d", id);
    fixture_expect_same("the ids", text->str, expected->str);
    ck_assert_uint_le(answer.largest_page, 500);
}
END_TEST

static void expect_preview(Fixture *fixture, const Request *request, const char *expected)
{
    g_autoptr(Plan) plan = fixture_plan(fixture, request);
    g_autoptr(DiffPage) page =
        diff_read(fixture->warehouse, plan->targets->pdata[0], &(DiffCursor){0}, 10, NULL);
    g_autoptr(GPtrArray) rows = text_list_new();
    FOR_EACH (const DiffRow, row, page->rows)
        text_list_add(rows, "%s %s", row->key, diff_kind_name(row->kind));
    g_autofree char *listed = text_join(rows, ", ");
    ck_assert_str_eq(listed, expected);
    fixture_apply(fixture, plan);
}

START_TEST(a_plan_shows_its_rows_beforehand)
{
    g_autoptr(Fixture) fixture = items_new();
    load_and_checkpoint(fixture, NULL);
    fixture_sql(fixture, "UPDATE {mart.item} SET price = 11 WHERE id = 1; UPDATE {mart.item} SET "
                         "id = 4 WHERE id = 2");
    expect_preview(fixture, LAST(1), "id=1 changes, id=4 vanishes, id=2 returns");
    expect_preview(fixture, REQUEST(ACTION_UNDO), "id=1 changes, id=2 vanishes, id=4 returns");
}
END_TEST

void past_add(Suite *suite)
{
    fixture_add(suite, a_checkpointed_table_shows_its_past, 1, ON_ALL);
    fixture_add(suite, stamped_tables_show_their_past, 1, ON_ALL);
    fixture_add(suite, rows_arrive_a_page_at_a_time, 1, ON_ALL);
    fixture_add(suite, a_plan_shows_its_rows_beforehand, 1, ON_ALL);
}
