/* A checkpoint that is killed, or finds the disk full, leaves the earlier ones whole. */
#include <glib/gstdio.h>
#include <signal.h>

#include "faults/suites.h"

enum { PAGE_BYTES = 4096 };

#define CHECKPOINT "checkpoint dim.customer fact.refund --keep 1"

/* *rows are the shop's at its one checkpoint, after which a load has overwritten many. */
static Fixture *overwritten_shop(char **rows)
{
    Fixture *fixture = shop_new();
    fixture_do(fixture, REQUEST(ACTION_CHECKPOINT, .tables = LIST("dim.customer", "fact.refund")));
    *rows = shop_rows(fixture);
    fixture_sql(
        fixture,
        "UPDATE {dim.customer} SET city = 'Nowhere'; DELETE FROM {fact.refund} WHERE job = 1");
    for (int i = 0; i < 8; i++)
        fixture_sql(fixture, "INSERT INTO {fact.refund} SELECT * FROM {fact.refund}");
    return fixture;
}

static void expect_first_checkpoint(Fixture *fixture, const char *rows)
{
    fixture_do(fixture, REQUEST(ACTION_ROLLBACK, .tables = LIST("dim.customer", "fact.refund"),
                                .to = TEXT("c1")));
    shop_expect_rows(fixture, "at the first checkpoint", rows);
}

START_TEST(a_killed_checkpoint_leaves_the_earlier_one)
{
    g_autofree char *rows = NULL;
    g_autoptr(Fixture) fixture = overwritten_shop(&rows);
    g_autofree char *copies = shop_copies(fixture);
    /* The second table is held up once its shadow has advanced, and the first is done. */
    fixture_sql(fixture,
                fixture->engine == ENGINE_SQLITE
                    ? "CREATE TRIGGER stall BEFORE INSERT ON {loadrewind.states} WHEN new.shadow "
                      "LIKE '%_2_1' BEGIN SELECT"
                      " count(*) FROM (WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 "
                      "FROM n) SELECT i FROM n); END"
                    : "BEGIN; INSERT INTO {loadrewind.states} SELECT shadow, 2, parent, kind, "
                      "label, run, action_id, backouts,"
                      " watermarks, watermark, recorded_at, row_count, inserted, changed, deleted"
                      " FROM {loadrewind.states} WHERE shadow LIKE '%_2_1'");
    g_auto(Process) process = process_start(fixture, CHECKPOINT, (ProcessOptions){0});
    process_await_words(&process, "Take the checkpoint (dim.customer)");
    ck_assert_int_eq(kill(process.pid, SIGKILL), 0);
    ck_assert_int_eq(process_wait(&process), -SIGKILL);
    fixture_sql(fixture, fixture->engine == ENGINE_SQLITE ? "DROP TRIGGER stall" : "ROLLBACK");
    expect_settled(fixture, "checkpoint abandoned, checkpoint succeeded");
    g_autofree char *left = shop_copies(fixture);
    fixture_expect_same("the shadows", left, copies);
    expect_first_checkpoint(fixture, rows);
}
END_TEST

START_TEST(a_full_disk_leaves_the_earlier_checkpoint)
{
    g_autofree char *rows = NULL;
    g_autoptr(Fixture) fixture = overwritten_shop(&rows);
    g_autofree char *copies = shop_copies(fixture);
    GStatBuf file;
    ck_assert_int_eq(g_stat(fixture->url, &file), 0);
    for (off_t pages = 0; pages < 4; pages++) {
        g_auto(Process) process = process_start(
            fixture, CHECKPOINT, (ProcessOptions){.file_bytes = file.st_size + pages * PAGE_BYTES});
        process_expect_exit(&process, ERROR_FAILED, "Nothing was changed.");
        g_autofree char *left = shop_copies(fixture);
        fixture_expect_same("the shadows", left, copies);
    }
    expect_first_checkpoint(fixture, rows);
}
END_TEST

void checkpoints_add(Suite *suite)
{
    fixture_add(suite, a_killed_checkpoint_leaves_the_earlier_one, 1, ON_SQLITE | ON_POSTGRESQL);
    fixture_add(suite, a_full_disk_leaves_the_earlier_checkpoint, 1, ON_SQLITE);
}
