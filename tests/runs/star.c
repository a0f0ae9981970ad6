#include "runs/star.h"

#include "base/text.h"

Fixture *star_new(int runs)
{
    Fixture *fixture = fixture_new();
    fixture_sql(fixture,
                "CREATE TABLE {etl.batch_log} (batch_id int PRIMARY KEY, started_at {time},"
                " finished_at {time} NULL, status varchar(12));"
                "CREATE TABLE {dim.customer} (customer_sk int PRIMARY KEY, customer_id int,"
                " city {text}, valid_from {time}, valid_to {time} NULL);"
                "CREATE TABLE {dim.product} (product_sk int PRIMARY KEY, product_id int,"
                " price int, valid_from {time}, valid_to {time} NULL);"
                "CREATE TABLE {fact.sale} (customer_sk int, amount int, batch_id int);"
                "CREATE TABLE {fact.stock} (product_id int, units int, loaded_at {time})");
    for (int run = 1; run <= runs; run++)
        star_run(fixture, run);
    fixture_config(fixture, STAR_MARKS STAR_TABLES);
    return fixture;
}

void star_run(Fixture *fixture, int run)
{
    g_autoptr(GString) sql =
        g_string_new("INSERT INTO {etl.batch_log} VALUES (#, '@02:00:00', '@02:10:00', 'OK');"
                     "UPDATE {dim.customer} SET valid_to = '@02:01:00' WHERE customer_id = 100"
                     " AND valid_to IS NULL;"
                     "INSERT INTO {dim.customer} VALUES (#0, 100, 'city #', '@02:01:00', NULL),"
                     " (#1, 10#, 'town #', '@02:01:00', NULL);"
                     "INSERT INTO {fact.sale} VALUES (#0, 5, #), (#1, 7, #);"
                     "INSERT INTO {fact.stock} VALUES (1, 3, '@02:05:00'), (1, 4, '@02:08:00')");
    if (run % 2 == 1)
        g_string_append(sql, ";UPDATE {dim.product} SET valid_to = '@02:02:00'"
                             " WHERE valid_to IS NULL;"
                             "INSERT INTO {dim.product} VALUES (#, 1, #9, '@02:02:00', NULL)");
    g_autofree char *number = g_strdup_printf("%d", run);
    g_autofree char *day = g_strdup_printf("2025-03-%02d ", run);
    g_string_replace(sql, "#", number, 0);
    g_string_replace(sql, "@", day, 0);
    fixture_sql(fixture, sql->str);
}

char *dump_tables(Fixture *fixture, GStrv tables)
{
    g_autoptr(GPtrArray) dumps = text_list_new();
    for (; *tables != NULL; tables++)
        g_ptr_array_add(dumps, fixture_dump(fixture, *tables));
    return text_join(dumps, "--\n");
}

char *star_rows(Fixture *fixture)
{
    return dump_tables(fixture, LIST("dim.customer", "dim.product", "fact.sale", "fact.stock"));
}

void star_expect_rows(Fixture *fixture, const char *rows)
{
    g_autofree char *actual = star_rows(fixture);
    fixture_expect_same("the star", actual, rows);
}

void star_expect_statuses(Fixture *fixture, const char *statuses)
{
    fixture_expect_rows(fixture, "SELECT status FROM {etl.batch_log} ORDER BY batch_id", statuses);
}

void expect_targets(const Plan *plan, const char *labels)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    FOR_EACH (const Target, target, plan->targets)
        g_ptr_array_add(names, (gpointer)target->table->label);
    g_autofree char *actual = text_join(names, " ");
    ck_assert_str_eq(actual, labels);
}

void expect_some_warning(const GPtrArray *checks, const char *name, const char *words)
{
    FOR_EACH (const Check, check, checks) {
        if (check->level == CHECK_WARNING && g_str_equal(check->name, name) &&
            strstr(check->message, words) != NULL)
            return;
    }
    const Check *other = checks_find(checks, name);
    ck_abort_msg("no %s says \"%s\"; the first: %s", name, words,
                 other != NULL ? other->message : "none");
}
