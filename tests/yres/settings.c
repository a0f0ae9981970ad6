/* What Yres's settings change: the history schema, archiving, and whether DROP is allowed. */
#include "catalog/layout.h"
#include "plan/loader.h"
#include "yres/sample.h"

static void copy_customer(Fixture *fixture, const char *copy)
{
    fixture_sqlf(fixture,
                 "CREATE TABLE {%1$s} (Modified {time}, ETL_Date {time}, ETL_EndDate {time},"
                 " IsCurrent int, KeyHash {binary});"
                 "INSERT INTO {%1$s} SELECT Modified, ETL_Date, ETL_EndDate, IsCurrent, KeyHash"
                 " FROM {ODS.Customer}",
                 copy);
}

static void expect_books(Fixture *fixture, const char *expected)
{
    g_autofree char *state = sample_state(fixture);
    ck_assert_str_eq(strstr(state, "keys"), expected);
}

static const struct {
    const char *home;
    const char *suffix;
    const char *table;
} homes[] = {
    {"dwh", NULL, "DWH.Customer"},
    {"HIS", NULL, "HIS.Customer"},
    {"DWH", "Finance", "DWH_Finance.Customer"},
    {NULL, "Finance", "ODS_Finance.Customer"},
};

/* ODS.Customer becomes a leftover, and the bookkeeping is about its copy. */
static void move_home(Fixture *fixture, int home)
{
    copy_customer(fixture, homes[home].table);
    if (homes[home].home != NULL)
        sample_set(fixture, "SchemaHIS", homes[home].home);
    if (homes[home].suffix != NULL) {
        fixture_sql(fixture,
                    "ALTER TABLE {LoadManagement.UsedTables} ADD OverwriteSettingSchema {text}");
        fixture_sqlf(fixture,
                     "UPDATE {LoadManagement.UsedTables} SET OverwriteSettingSchema = '%s'",
                     homes[home].suffix);
    }
}

START_TEST(the_settings_name_the_history_schema)
{
    g_autoptr(Fixture) fixture = sample_new();
    move_home(fixture, _i);
    fixture_do(fixture, ROLLBACK(.last = 1));
    expect_books(fixture, "keys 3, watermark 2026-03-02T14:00:00");
    fixture_do(fixture, REQUEST(ACTION_ROLLBACK, .tables = LIST(homes[_i].table), .last = 1));
    expect_books(fixture, "keys 2, watermark 2026-03-01T12:30:00");
}
END_TEST

static void expect_procedures_at_home(Fixture *fixture, const char *table)
{
    fixture_sql(fixture,
                "UPDATE LoadManagement.UsedTables SET LatestRecord = '2026-03-02T14:00:00'");
    fixture_sql(fixture, "EXEC LoadManagement.spRollback 1, 'ODS.Customer', '2026-03-02T02:00:05'");
    expect_books(fixture, "keys 3, watermark 2026-03-02T14:00:00");
    fixture_sql(fixture, "EXEC LoadManagement.spReset 1, 'Customer'");
    fixture_expect_table(fixture, table, "");
    expect_books(fixture, "keys 3, watermark NULL");
    fixture_expect_rows(fixture, "SELECT COUNT(*) FROM ODS.Customer", "3");
}

START_TEST(the_procedures_go_by_the_settings_too)
{
    g_autoptr(Fixture) fixture = sample_new_installed();
    for (int home = 0; home < (int)G_N_ELEMENTS(homes); home++) {
        fixture_sql(fixture, "DROP TABLE IF EXISTS Config.Settings");
        move_home(fixture, home);
        expect_procedures_at_home(fixture, homes[home].table);
        if (homes[home].suffix != NULL)
            fixture_sql(fixture,
                        "ALTER TABLE LoadManagement.UsedTables DROP COLUMN OverwriteSettingSchema");
    }
    /* The documented function reads a table of any form. */
    copy_customer(fixture, "Vault.Customer");
    fixture_sql(fixture, "CREATE TABLE Config.Settings (a nvarchar(50), b nvarchar(50));"
                         "INSERT INTO Config.Settings VALUES ('SchemaHIS', 'Vault')");
    fixture_sql(fixture,
                "CREATE FUNCTION Config.fxGetSetting (@Name nvarchar(max)) RETURNS nvarchar(max)"
                " AS BEGIN RETURN (SELECT b FROM Config.Settings WHERE a = @Name) END");
    ck_assert_ptr_nonnull(fixture_table(fixture, "Vault.Customer")->layout->watermark.column);
    expect_procedures_at_home(fixture, "Vault.Customer");
    sample_install_first_edition(fixture);
    fixture->options.read_only = true;
    fixture_close(fixture);
    g_autoptr(Plan) plan = fixture_plan(fixture, ROLLBACK(.last = 1, .procedures = true));
    expect_blocker(plan->checks, "loader-state", "loadrewind install");
}
END_TEST

START_TEST(the_lake_feeds_tables_are_no_history)
{
    g_autoptr(Fixture) fixture = sample_new();
    copy_customer(fixture, "LAKE.Customer");
    copy_customer(fixture, "LAKE.Clicks");
    fixture_sql(fixture, "INSERT INTO {LoadManagement.UsedTables} (ActualTableName, DataPlatform)"
                         " VALUES ('Clicks', 'DL')");
    fixture_expect_no_plan(fixture, REQUEST(ACTION_RESET, .tables = LIST("LAKE.Customer")),
                           ERROR_USAGE, "");
    fixture_expect_blocked(fixture, REQUEST(ACTION_RESET, .tables = LIST("Clicks")), "not-history",
                           "data lake");
    ck_assert_uint_eq(fixture->warehouse->catalog->listed->len, 2);
    fixture_do(fixture, REQUEST(ACTION_ROLLBACK, .tables = LIST("Customer"), .last = 1));
    sample_expect_state(fixture, sample_after_second);
}
END_TEST

START_TEST(a_skipped_run_does_not_hide_a_failed_one)
{
    g_autoptr(Fixture) fixture = sample_new();
    sample_log(fixture, 4, "DELTA", "FAILED");
    sample_log(fixture, 5, "DELTA", "SKIPPED");
    sample_log(fixture, 6, "DELTA", "Skipped");
    g_autoptr(Timeline) timeline = fixture_timeline(fixture, CUSTOMER);
    ck_assert_int_eq(timeline->status, STATUS_FAILED);
    ck_assert_int_eq(timeline->table->latest->status, STATUS_FAILED);
    sample_log(fixture, 7, "DELTA", "SUCCEEDED");
    g_autoptr(Timeline) mended = fixture_timeline(fixture, CUSTOMER);
    ck_assert_int_eq(mended->status, STATUS_SUCCEEDED);
    ck_assert_int_eq(mended->table->latest->status, STATUS_SUCCEEDED);
}
END_TEST

static void set_archiving(Fixture *fixture, const char *mode, int days)
{
    fixture_sql(fixture,
                "ALTER TABLE {LoadManagement.UsedTables} ADD ArchivingMode {text};"
                "ALTER TABLE {LoadManagement.UsedTables} ADD ArchivingRetention int;"
                "ALTER TABLE {LoadManagement.UsedTables} ADD ArchivingRetentionUnit {text}");
    fixture_sqlf(fixture,
                 "UPDATE {LoadManagement.UsedTables} SET ArchivingMode = %s,"
                 " ArchivingRetention = %d, ArchivingRetentionUnit = 'DAY'",
                 mode, days);
}

/* A NULL target leaves the pipeline out of LS_Pipeline. */
static void log_archiving(Fixture *fixture, const char *target)
{
    if (target != NULL)
        fixture_sqlf(fixture,
                     "INSERT INTO {Monitoring.LS_Pipeline} (PipelineID, Process, Target, DateTime)"
                     " VALUES ('a', 'load', '%s', '2026-03-10 05:00:00')",
                     target);
    fixture_sql(fixture, "INSERT INTO {Monitoring.LS_Trans} (PipelineID, Step, DateTime, Process)"
                         " VALUES ('a', 'Purge', '2026-03-10 05:01:00', 'Archiving')");
}

START_TEST(a_logged_purge_blocks_unless_its_retention_covers_the_kept_load)
{
    static const struct {
        const char *mode;
        const char *target;
        int days;
        bool gone;
    } cases[] = {
        {"NULL", "Customer", 30, true},      {"NULL", NULL, 1, false},
        {"'CLOSED'", "Customer", 5, true},   {"'closed'", "Customer", 9, false},
        {"'BUSINESS'", "Customer", 9, true}, {"'BUSINESS'", NULL, 9, true},
        {"'BUSINESS'", "Other", 9, false},
    };
    g_autoptr(Fixture) fixture = sample_new();
    set_archiving(fixture, cases[_i].mode, cases[_i].days);
    log_archiving(fixture, cases[_i].target);
    g_autoptr(Plan) plan = fixture_plan(fixture, ROLLBACK(.last = 1));
    if (cases[_i].gone)
        expect_blocker(plan->checks, "history-gone", "2026-03-10 05:01:00");
    else
        expect_unblocked(plan->checks);
}
END_TEST

START_TEST(a_purge_that_no_log_shows_is_reckoned_with)
{
    g_autoptr(Fixture) fixture = sample_new();
    set_archiving(fixture, "'CLOSED'", 5);
    g_autoptr(Plan) intact = fixture_plan(fixture, ROLLBACK(.last = 1));
    expect_unblocked(intact->checks);
    fixture_sql(fixture, "DELETE FROM {ODS.Customer} WHERE IsCurrent = 0");
    fixture_expect_blocked(fixture, ROLLBACK(.last = 1), "history-gone", "Archiving is set up");
    sample_set(fixture, "ArchivingPurgeEnabled", "0");
    g_autoptr(Plan) copied = fixture_plan(fixture, ROLLBACK(.last = 1));
    expect_unblocked(copied->checks);
}
END_TEST

START_TEST(keys_without_a_time_go_by_their_hash)
{
    g_autoptr(Fixture) fixture = sample_new();
    fixture_sql(fixture, _i == 0
                             ? "ALTER TABLE {LoadManagement.SurrogateKeys} DROP COLUMN CreatedAt"
                             : "ALTER TABLE {LoadManagement.SurrogateKeys} ADD UsedAt {time}");
    g_autofree char *before = sample_state(fixture);
    fixture_do(fixture, ROLLBACK(.last = 1));
    sample_expect_state(fixture, sample_after_second);
    fixture_do(fixture, REQUEST(ACTION_UNDO));
    sample_expect_state(fixture, before);
}
END_TEST

START_TEST(a_key_that_outlived_an_overwrite_is_not_taken_for_new)
{
    g_autoptr(Fixture) fixture = sample_new();
    fixture_sql(fixture, "ALTER TABLE {LoadManagement.SurrogateKeys} DROP COLUMN CreatedAt");
    fixture_sql(fixture,
                "UPDATE {LoadManagement.LoadLog} SET LoadType = 'OVERWRITE' WHERE Pipeline = 'p1';"
                "UPDATE {LoadManagement.SurrogateKeys} SET hashKey = {x:03} WHERE intKey = 1;"
                "UPDATE {LoadManagement.SurrogateKeys} SET hashKey = {x:01} WHERE intKey = 3");
    fixture_expect_blocked(fixture, ROLLBACK(.last = 1), "loader-state", "outlived");
}
END_TEST

START_TEST(a_setting_may_forbid_drop)
{
    g_autoptr(Fixture) fixture = sample_new();
    const char *ban = "";
    sample_set(fixture, "AllowDeletesFromDB", _i == 0 ? "0" : "1");
    ck_assert(loaders_ban_drop(fixture_warehouse(fixture), &ban, NULL));
    ck_assert_pstr_eq(ban, _i == 0 ? "AllowDeletesFromDB" : NULL);
}
END_TEST

START_TEST(no_plan_drops_a_table_where_that_is_forbidden)
{
    g_autoptr(Fixture) fixture = sample_new();
    sample_set(fixture, "AllowDeletesFromDB", "0");
    fixture->options.always_gather = _i == 0;
    fixture->options.always_rebuild = _i == 1;
    g_autoptr(Plan) plan = fixture_plan(fixture, ROLLBACK(.last = 1, .no_undo = true));
    expect_warning(plan->checks, "drop-forbidden", "AllowDeletesFromDB");
    ck_assert_ptr_null(strstr(plan->script, "DROP TABLE"));
    fixture_apply(fixture, plan);
    sample_expect_state(fixture, sample_after_second);
    fixture_expect_blocked(fixture, REQUEST(ACTION_UNDO), "history-gone", "");
    fixture_expect_blocked(fixture, REQUEST(ACTION_PURGE), "loader-state", "forbids DROP");
    fixture_sql(fixture, "UPDATE {Config.Settings} SET SettingValue = '1'");
    fixture_do(fixture, REQUEST(ACTION_PURGE));
}
END_TEST

void settings_add(Suite *suite)
{
    fixture_add(suite, the_settings_name_the_history_schema, G_N_ELEMENTS(homes), ON_ALL);
    fixture_add(suite, the_procedures_go_by_the_settings_too, 1, ON_SQLSERVER);
    fixture_add(suite, the_lake_feeds_tables_are_no_history, 1, ON_ALL);
    fixture_add(suite, a_skipped_run_does_not_hide_a_failed_one, 1, ON_ALL);
    fixture_add(suite, a_logged_purge_blocks_unless_its_retention_covers_the_kept_load, 7, ON_ALL);
    fixture_add(suite, a_purge_that_no_log_shows_is_reckoned_with, 1, ON_ALL);
    fixture_add(suite, keys_without_a_time_go_by_their_hash, 2, ON_ALL);
    fixture_add(suite, a_key_that_outlived_an_overwrite_is_not_taken_for_new, 1, ON_ALL);
    fixture_add(suite, a_setting_may_forbid_drop, 2, ON_ALL);
    fixture_add(suite, no_plan_drops_a_table_where_that_is_forbidden, 1, ON_SQLITE);
    fixture_add(suite, no_plan_drops_a_table_where_that_is_forbidden, 2, ON_SERVERS);
}
