#include "support/expect.h"

#include "db/open.h"

#include <check.h>

void expect_error(const GError *error, ErrorCode code, const char *words)
{
    ck_assert_msg(error != NULL, "no error, where \"%s\" was expected", words);
    ck_assert_msg(error_code(error) == code && strstr(error->message, words) != NULL,
                  "expected %d \"%s\", got %d \"%.900s\"", code, words, error->code,
                  error->message);
}

static Db *open_url(const char *url, DbOptions options, GError **error)
{
    g_autoptr(Address) address = address_parse(url, error);
    ck_assert_msg(address != NULL, "%s", (*error)->message);
    options.address = address;
    return db_open(&options, error);
}

Db *expect_open(const char *url, DbOptions options)
{
    g_autoptr(GError) error = NULL;
    Db *db = open_url(url, options, &error);
    ck_assert_msg(db != NULL, "%s", error->message);
    return db;
}

void expect_no_open(const char *url, DbOptions options, ErrorCode code, const char *words)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Db) db = open_url(url, options, &error);
    ck_assert_msg(db == NULL, "%s was opened", url);
    expect_error(error, code, words);
}

void expect_rows(Db *db, const char *sql, const char *expected)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Rows) rows = db_query(db, sql, &error);
    ck_assert_msg(rows != NULL, "%.200s: %.900s", sql, error->message);
    g_autoptr(GString) actual = g_string_new(NULL);
    for (guint i = 0; i < rows->cells->len; i++) {
        const char *cell = rows->cells->pdata[i];
        if (i > 0)
            g_string_append_c(actual, i % rows->columns == 0 ? '\n' : '|');
        g_string_append(actual, cell == NULL ? "NULL" : cell);
    }
    ck_assert_msg(g_str_equal(actual->str, expected), "%.200s: expected \"%.400s\", got \"%.400s\"",
                  sql, expected, actual->str);
}

void expect_failure(Db *db, const char *sql, ErrorCode code, const char *words)
{
    g_autoptr(GError) error = NULL;
    ck_assert_msg(!db_execute(db, sql, &error), "%.200s succeeded", sql);
    expect_error(error, code, words);
}

static void collect_notice(const char *text, bool cut, void *notices)
{
    g_string_append_printf(notices, "%s%s\n", text, cut ? " (cut)" : "");
}

GString *expect_notices(Db *db)
{
    db->notice = collect_notice;
    db->notice_data = g_string_new(NULL);
    return db->notice_data;
}

static void set_flag(const char *text G_GNUC_UNUSED, bool cut G_GNUC_UNUSED, void *flag)
{
    atomic_store((atomic_bool *)flag, true);
}

void expect_cancel_on_notice(Db *db)
{
    db->notice = set_flag;
    db->notice_data = db->cancel;
}
