/* A profile's token_command, from the shell that runs it to the bytes that the driver gets. */
#include "catalog/warehouse.h"
#include "db/open.h"
#include "odbc/fixture.h"

/* The command lasts until the next call. */
static GStrv shell(const char *script)
{
    static char text[STUB_TEXT_BYTES];
    static char program[] = "sh";
    static char flag[] = "-c";
    static char *command[] = {program, flag, text, NULL};
    g_strlcpy(text, script, sizeof text);
    return command;
}

/* Prints t1, then t2, and so on. */
static GStrv counting_command(void)
{
    g_autofree char *path = runner_path("runs");
    g_autofree char *script = g_strdup_printf("echo >>'%s'; echo t$(wc -l <'%s')", path, path);
    return shell(script);
}

/* Microsoft's ACCESSTOKEN: the size in four bytes, then each byte of the token and a zero. */
static void expect_token(const char *padded, guint32 size)
{
    const Stub *driver = fixture_stub();
    ck_assert_uint_eq(driver->token_bytes, sizeof size + size);
    ck_assert_mem_eq(driver->token, &size, sizeof size);
    ck_assert_mem_eq(driver->token + sizeof size, padded, size);
}

static const char *const printers[] = {
    "echo eyJ.a-_",
    "printf 'eyJ.a-_'",
    "printf '\"eyJ.a-_\"\\r\\n'",
    "echo 'A warning' >&2; printf '{\\n  \"accessToken\": \"eyJ.a-_\",\\n  \"tenant\": \"x\"\\n}'",
    "echo '{\"token_type\":\"Bearer\",\"access_token\":\"eyJ.a-_\"}'",
};

START_TEST(the_token_goes_in_its_attribute_and_nowhere_else)
{
    g_autoptr(Db) db =
        expect_open(fixture_url("", MICROSOFT),
                    (DbOptions){.token_command = shell(printers[_i]), .password = "unused"});
    expect_token("e\0y\0J\0.\0a\0-\0_\0", 14);
    /* With a token, the driver refuses UID, PWD, Authentication and Trusted_Connection. */
    g_autofree char *expected =
        g_strdup_printf("Driver={ODBC Driver 18 for SQL Server};Server={tcp:127.0.0.1,%d};"
                        "Database={DWH};Encrypt=yes;TrustServerCertificate=no;APP=loadrewind;"
                        "ConnectRetryCount=0;",
                        fixture_port());
    ck_assert_str_eq(fixture_stub()->string, expected);
}
END_TEST

START_TEST(a_token_of_a_real_length_arrives_whole)
{
    enum { LENGTH = 3000 };
    g_autoptr(Db) db = expect_open(fixture_url("", MICROSOFT),
                                   (DbOptions){.token_command = shell("printf %03000d 0")});
    char padded[2 * LENGTH] = "";
    for (size_t i = 0; i < sizeof padded; i += 2)
        padded[i] = '0';
    expect_token(padded, sizeof padded);
}
END_TEST

START_TEST(a_reconnect_fetches_a_new_token)
{
    g_autoptr(Address) address = address_parse(fixture_url("", MICROSOFT), NULL);
    const Profile profile = {.address = address, .token_command = counting_command()};
    g_autoptr(Warehouse) warehouse = g_new0(Warehouse, 1);
    warehouse->options.profile = &profile;
    fixture_stub()->value = "16";
    g_autoptr(GError) error = NULL;
    ck_assert_msg(warehouse_reconnect(warehouse, &error), "%s", error->message);
    expect_token("t\0001\0", 4);
    ck_assert_msg(warehouse_reconnect(warehouse, &error), "%s", error->message);
    expect_token("t\0002\0", 4);
}
END_TEST

START_TEST(a_paused_database_is_tried_again_with_a_new_token)
{
    fixture_stub()->refusal =
        (StubRecord){"HY000", 40613, 17, FROM_SERVER "Database 'DWH' is not currently available."};
    g_autoptr(Db) db = expect_open(fixture_url("", MICROSOFT "&retry_for=1"),
                                   (DbOptions){.token_command = counting_command()});
    ck_assert_int_eq(fixture_stub()->logins, 2);
    expect_token("t\0002\0", 4);
}
END_TEST

static const struct {
    const char *script;
    StubRecord refusal;
    const char *words;
} failures[] = {
    {"echo SECRET", {"28000", 18456, 14, FROM_SERVER "Bad token SECRET."}, "this identity"},
    {"echo SECRET", {"FA004", 0, 0, FROM_DRIVER "Cannot use SECRET here"}, "Cannot use ... here"},
    {"echo SECRET; echo SECRET >&2; exit 1", {0}, "The token_command sh gave no token"},
    {"echo 'Token: SECRET'", {0}, "must print the token alone"},
    {"echo 'eyJSECRET has expired' >&2; exit 1", {0}, "It said: ... has expired"},
    {"echo 'Please run az login' >&2; exit 1", {0}, "It said: Please run az login"},
    {"true", {0}, "must print the token alone"},
    {"printf SECRET%070000d 0", {0}, "must print the token alone"},
    {"echo SECRET; exec sleep 60", {0}, "did not end within connect_timeout"},
};

START_TEST(a_failure_is_explained_without_the_token)
{
    const bool stalls = strstr(failures[_i].script, "sleep") != NULL;
    g_autoptr(Address) address =
        address_parse(fixture_url("", stalls ? MICROSOFT "&connect_timeout=1" : MICROSOFT), NULL);
    fixture_stub()->refusal = failures[_i].refusal;
    g_autoptr(GError) error = NULL;
    g_autoptr(Db) db = db_open(
        &(DbOptions){.address = address, .token_command = shell(failures[_i].script)}, &error);
    expect_error(error, ERROR_CONNECTION, failures[_i].words);
    ck_assert_ptr_null(strstr(error->message, "SECRET"));
    ck_assert_int_eq(fixture_stub()->logins, failures[_i].refusal.state != NULL);
}
END_TEST

START_TEST(no_token_is_fetched_where_it_cannot_be_used_safely)
{
    const DbOptions options = {.token_command = counting_command()};
    expect_no_open(fixture_url("", ""), options, ERROR_USAGE, "FreeTDS cannot give token_command");
    expect_no_open(fixture_url("", "odbc=ODBC Driver 19 for SQL Server"), options, ERROR_USAGE,
                   "FreeTDS cannot give token_command");
    expect_no_open(fixture_url("dba@", MICROSOFT), options, ERROR_USAGE, "says who logs in");
    expect_no_open(fixture_url("", MICROSOFT "&authentication=ActiveDirectoryMsi"), options,
                   ERROR_USAGE, "says who logs in");
    expect_no_open(fixture_url("", MICROSOFT "&encrypt=off"), options, ERROR_USAGE,
                   "not go with encrypt=off");
    expect_no_open("warehouse.db", options, ERROR_USAGE, "only goes with a sqlserver://");
    g_autofree char *runs = runner_path("runs");
    ck_assert(!g_file_test(runs, G_FILE_TEST_EXISTS));
}
END_TEST

Suite *tokens_suite(void)
{
    Suite *suite = suite_create("tokens");
    TCase *group = fixture_case(suite, "tokens");
    tcase_add_loop_test(group, the_token_goes_in_its_attribute_and_nowhere_else, 0,
                        G_N_ELEMENTS(printers));
    tcase_add_test(group, a_token_of_a_real_length_arrives_whole);
    tcase_add_test(group, a_reconnect_fetches_a_new_token);
    tcase_add_test(group, a_paused_database_is_tried_again_with_a_new_token);
    tcase_add_loop_test(group, a_failure_is_explained_without_the_token, 0, G_N_ELEMENTS(failures));
    tcase_add_test(group, no_token_is_fetched_where_it_cannot_be_used_safely);
    return suite;
}
