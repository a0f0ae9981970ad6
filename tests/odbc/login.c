#include "odbc/fixture.h"

static const DbOptions with_password = {.password = "sécret"};

START_TEST(the_connection_string_verifies_by_default)
{
    g_autoptr(Db) db = expect_open(fixture_url("dba@", MICROSOFT), with_password);
    g_autofree char *expected =
        g_strdup_printf("Driver={ODBC Driver 18 for SQL Server};Server={tcp:127.0.0.1,%d};"
                        "Database={DWH};Encrypt=yes;TrustServerCertificate=no;APP=loadrewind;"
                        "ConnectRetryCount=0;UID={dba};PWD={sécret};",
                        fixture_port());
    ck_assert_str_eq(fixture_stub()->string, expected);
    ck_assert_uint_eq(fixture_stub()->token_bytes, 0);
    ck_assert_uint_eq(fixture_stub()->login_seconds, 31);
}
END_TEST

static const struct {
    const char *user, *query, *settings;
} wishes[] = {
    {"dba@", MICROSOFT "&encrypt=strict", "Encrypt: strict\nTrustServerCertificate: no\n"},
    {"dba@", MICROSOFT "&encrypt=trust", "Encrypt: yes\nTrustServerCertificate: yes\n"},
    {"dba@", MICROSOFT "&encrypt=off", "Encrypt: no\n"},
    {"dba@", MICROSOFT "&applicationintent=readonly", "ApplicationIntent: ReadOnly\n"},
    {"dba@", "odbc={odbc+driver+17+for+sql+server}", "Driver: ODBC Driver 17 for SQL Server\n"},
    {"dba@", "odbc=Other&encrypt=off", "Driver: Other\n"},
    {"", MICROSOFT, "ConnectRetryCount: 0\nTrusted_Connection: yes\n"},
    {"app@", MICROSOFT "&authentication=ActiveDirectoryServicePrincipal",
     "Authentication: ActiveDirectoryServicePrincipal\nUID: app\nPWD: sécret\n"},
};

START_TEST(each_option_reaches_the_driver)
{
    g_autoptr(Db) db = expect_open(fixture_url(wishes[_i].user, wishes[_i].query), with_password);
    fixture_expect_settings(wishes[_i].settings);
}
END_TEST

START_TEST(a_managed_identity_needs_no_password_and_gets_none)
{
    const char *query = MICROSOFT "&authentication=ActiveDirectoryMsi";
    g_autoptr(Db) system = expect_open(fixture_url("", query), (DbOptions){0});
    ck_assert(g_str_has_suffix(fixture_stub()->settings, "Authentication: ActiveDirectoryMsi\n"));
    g_autoptr(Db) assigned = expect_open(fixture_url("client-id@", query), with_password);
    ck_assert(g_str_has_suffix(fixture_stub()->settings, "Msi\nUID: client-id\n"));
}
END_TEST

static const char *const hostile[] = {
    "a;Encrypt=no", "a};Encrypt=no;x={", "}", "{a}", "}};", " a=b ", "'\"\\é顧😀",
};

START_TEST(a_name_or_password_stays_one_value)
{
    const char *text = hostile[_i];
    g_autofree char *escaped = g_uri_escape_string(text, NULL, FALSE);
    g_autofree char *url =
        g_strdup_printf("sqlserver://%s@127.0.0.1:%d/%s?" MICROSOFT "&authentication=%sPassword",
                        escaped, fixture_port(), escaped, escaped);
    g_autoptr(Db) db = expect_open(url, (DbOptions){.password = text});
    g_autofree char *expected =
        g_strdup_printf("Driver: ODBC Driver 18 for SQL Server\nServer: tcp:127.0.0.1,%d\n"
                        "Database: %s\nEncrypt: yes\nTrustServerCertificate: no\nAPP: loadrewind\n"
                        "ConnectRetryCount: 0\nAuthentication: %sPassword\nUID: %s\nPWD: %s\n",
                        fixture_port(), text, text, text, text);
    ck_assert_str_eq(fixture_stub()->settings, expected);
}
END_TEST

START_TEST(such_a_host_or_instance_is_no_address)
{
    g_autofree char *escaped = g_uri_escape_string(hostile[_i], NULL, FALSE);
    static const char *const fronts[] = {"", "localhost%5C"};
    for (size_t i = 0; i < G_N_ELEMENTS(fronts); i++) {
        g_autofree char *url =
            g_strconcat("sqlserver://dba@", fronts[i], escaped, "/DWH?" MICROSOFT, NULL);
        g_autoptr(GError) error = NULL;
        g_autoptr(Address) address = address_parse(url, &error);
        expect_error(error, ERROR_USAGE, "host,port");
    }
}
END_TEST

START_TEST(a_named_instance_is_left_to_the_driver)
{
    g_autoptr(Db) db = expect_open("sqlserver://dba@127.0.0.1\\BI?" MICROSOFT, with_password);
    fixture_expect_settings("Server: tcp:127.0.0.1\\BI\nEncrypt");
}
END_TEST

START_TEST(a_missing_driver_lists_the_installed_ones)
{
    expect_no_open(fixture_url("dba@", "odbc=Nope"), with_password, ERROR_CONNECTION,
                   "\"Nope\" is not installed. Installed are: ODBC Driver 18 for SQL Server, "
                   "ODBC Driver 17 for SQL Server, Other");
}
END_TEST

START_TEST(having_no_driver_at_all_is_said)
{
    g_free(runner_write("odbcinst.ini", "", -1));
    expect_no_open(fixture_url("dba@", MICROSOFT), with_password, ERROR_CONNECTION,
                   "lists no driver at all");
}
END_TEST

static const char *const refused[][3] = {
    {"dba@", "odbc=Other", "Cannot tell whether \"Other\" would encrypt"},
    {"dba@", "odbc=Other&encrypt=trust", "Cannot tell whether \"Other\" would encrypt"},
    {"dba@", "odbc=ODBC Driver 17 for SQL Server&encrypt=strict", "came with version 18"},
    {"dba@", "odbc=ODBC Driver 19 for SQL Server&encrypt=strict", "FreeTDS cannot give encrypt="},
    {"dba@", "encrypt=strict", "FreeTDS cannot give encrypt=strict"},
    {"", "authentication=ActiveDirectoryMsi", "FreeTDS cannot give authentication="},
    {"dba@", MICROSOFT "&ca=ca.pem", "Only FreeTDS takes"},
    {"dba@", MICROSOFT "&hostname=ignore", "Only FreeTDS takes"},
    {"", MICROSOFT "&authentication=ActiveDirectoryMsi&encrypt=off", "not go with encrypt=off"},
    {"", MICROSOFT "&authentication=ActiveDirectoryPassword", "write user@"},
};

START_TEST(what_a_driver_cannot_give_is_refused_before_a_login)
{
    expect_no_open(fixture_url(refused[_i][0], refused[_i][1]), with_password, ERROR_USAGE,
                   refused[_i][2]);
    ck_assert_int_eq(fixture_stub()->logins, 0);
}
END_TEST

START_TEST(a_failed_login_says_what_to_do)
{
    Stub *driver = fixture_stub();
    driver->refusal = (StubRecord){"28000", 18456, 14, FROM_SERVER "Login failed for user 'dba'."};
    expect_no_open(fixture_url("dba@", MICROSOFT), with_password, ERROR_CONNECTION,
                   "refused the login: Login failed for user 'dba'. Check the user");
    driver->refusal = (StubRecord){"08001", -1, 0, FROM_DRIVER "SSL Provider: bad certificate"};
    expect_no_open(fixture_url("dba@", MICROSOFT), with_password, ERROR_CONNECTION,
                   "?encrypt=trust encrypts");
    ck_assert_int_eq(driver->logins, 2);
}
END_TEST

START_TEST(microsofts_messages_are_told_apart)
{
    Stub *driver = fixture_stub();
    g_autoptr(Db) db = expect_open(fixture_url("dba@", MICROSOFT), with_password);
    g_autoptr(GString) notices = expect_notices(db);
    driver->message = (StubRecord){"01000", 0, 0, FROM_SERVER "[ODS].[Customer] is done"};
    expect_rows(db, "PRINT", "");
    ck_assert_str_eq(notices->str, "[ODS].[Customer] is done\n");
    driver->message = (StubRecord){"42000", 1222, 16, FROM_SERVER "Lock request time out."};
    expect_failure(db, "query", ERROR_LOCK_TIMEOUT, "Lock request time out.");
    ck_assert(!db->lost);
    driver->message = _i == 0 ? (StubRecord){"08S01", 104, 0, FROM_DRIVER "Link failure"}
                              : (StubRecord){"HY000", 596, 21, FROM_SERVER "In the kill state."};
    expect_failure(db, "COMMIT", ERROR_CONNECTION, "lost");
    ck_assert(db->lost);
}
END_TEST

START_TEST(a_decimal_gets_its_leading_zero)
{
    g_autoptr(Db) db = expect_open(fixture_url("dba@", MICROSOFT), with_password);
    fixture_stub()->value = "-.50";
    g_autoptr(Rows) rows = db_query(db, "query", NULL);
    ck_assert_ptr_nonnull(rows);
    ck_assert_str_eq(rows_text(rows, 0, 0), "-0.50");
}
END_TEST

Suite *login_suite(void)
{
    Suite *suite = suite_create("login");
    TCase *group = fixture_case(suite, "login");
    tcase_add_test(group, the_connection_string_verifies_by_default);
    tcase_add_loop_test(group, each_option_reaches_the_driver, 0, G_N_ELEMENTS(wishes));
    tcase_add_test(group, a_managed_identity_needs_no_password_and_gets_none);
    tcase_add_loop_test(group, a_name_or_password_stays_one_value, 0, G_N_ELEMENTS(hostile));
    tcase_add_loop_test(group, such_a_host_or_instance_is_no_address, 0, G_N_ELEMENTS(hostile));
    tcase_add_test(group, a_named_instance_is_left_to_the_driver);
    tcase_add_test(group, a_missing_driver_lists_the_installed_ones);
    tcase_add_test(group, having_no_driver_at_all_is_said);
    tcase_add_loop_test(group, what_a_driver_cannot_give_is_refused_before_a_login, 0,
                        G_N_ELEMENTS(refused));
    tcase_add_test(group, a_failed_login_says_what_to_do);
    tcase_add_loop_test(group, microsofts_messages_are_told_apart, 0, 2);
    tcase_add_test(group, a_decimal_gets_its_leading_zero);
    return suite;
}
