/* Writes that fail: for want of room on SQLite, and by the server's refusal elsewhere. */
#include <glib/gstdio.h>

#include "faults/suites.h"

enum { PAGE_BYTES = 4096 };

static bool try_with_room(Fixture *fixture, off_t bytes, const char *before)
{
    g_auto(Process) process =
        process_start(fixture, ROLL_BACK_DAY_3, (ProcessOptions){.file_bytes = bytes});
    const int code = process_wait(&process);
    if (code == 0)
        return true;
    ck_assert_int_eq(code, ERROR_FAILED);
    ck_assert(process_has_said(&process, "Nothing was changed."));
    shop_expect_rows(fixture, "after a full disk", before);
    g_autofree char *copies = shop_copies(fixture);
    ck_assert_str_eq(copies, "");
    fixture_expect_rows(fixture, "PRAGMA integrity_check", "ok");
    /* Or a write-ahead log would grow faster than the disk. */
    fixture_sql(fixture, "PRAGMA wal_checkpoint(TRUNCATE)");
    return false;
}

/* The disk gains a page at a time, so that it fills during the record and during the work. */
START_TEST(a_full_disk_changes_nothing)
{
    g_autoptr(Fixture) fixture = shop_new();
    if (_i == 1)
        fixture_expect_rows(fixture, "PRAGMA journal_mode = WAL", "wal");
    g_autofree char *before = shop_rows(fixture);
    GStatBuf file;
    ck_assert_int_eq(g_stat(fixture->url, &file), 0);
    for (off_t bytes = file.st_size; !try_with_room(fixture, bytes, before); bytes += PAGE_BYTES)
        ck_assert_int_lt(bytes, 100 * file.st_size);
    expect_rolled_back(fixture, NULL);
    ck_assert_int_gt(fixture_number(fixture, "SELECT COUNT(*) FROM {loadrewind.actions}"), 1);
    fixture_expect_rows(
        fixture, "SELECT COUNT(*) FROM {loadrewind.actions} WHERE status = 'Succeeded'", "1");
    shop_expect_undo(fixture, before);
}

static void expect_refused_write(Fixture *fixture, const char *command, const char *words)
{
    g_autofree char *before = shop_rows(fixture);
    g_auto(Process) process = process_start(fixture, command, (ProcessOptions){0});
    process_expect_exit(&process, ERROR_FAILED, words);
    ck_assert(process_has_said(&process, "Nothing was changed."));
    expect_untouched(fixture, before, "rollback failed");
    g_autofree char *sql = g_strdup_printf(
        "SELECT COUNT(*) FROM {loadrewind.actions} WHERE error LIKE '%%%s%%'", words);
    ck_assert_int_eq(fixture_number(fixture, sql), 1);
}

START_TEST(a_refused_last_write_takes_the_earlier_ones_back)
{
    g_autoptr(Fixture) fixture = shop_new();
    fixture_sql(fixture, "ALTER TABLE {etl.marks} ADD CONSTRAINT no_room CHECK (mark_value > 30)");
    expect_refused_write(fixture, ROLL_BACK_DAY_3, "no_room");
}

START_TEST(a_commit_that_the_server_refuses_is_a_failure)
{
    g_autoptr(Fixture) fixture = shop_new();
    fixture_sql(fixture, "CREATE FUNCTION fill() RETURNS trigger LANGUAGE plpgsql AS"
                         " $$ BEGIN RAISE disk_full USING MESSAGE = 'No space left'; END $$;"
                         "CREATE CONSTRAINT TRIGGER fills AFTER UPDATE ON {etl.marks}"
                         " INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION fill()");
    expect_refused_write(fixture, ROLL_BACK_DAY_3 " --accept references", "No space left");
}

void disk_add(Suite *suite)
{
    fixture_add(suite, a_full_disk_changes_nothing, 2, ON_SQLITE);
    fixture_add(suite, a_refused_last_write_takes_the_earlier_ones_back, 1, ON_SERVERS);
    fixture_add(suite, a_commit_that_the_server_refuses_is_a_failure, 1, ON_POSTGRESQL);
}
