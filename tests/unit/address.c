#include "support/expect.h"
#include "unit/suites.h"

static Address *parse(const char *text)
{
    g_autoptr(GError) error = NULL;
    Address *address = address_parse(text, &error);
    ck_assert_msg(address != NULL, "%s: %s", text, error->message);
    return address;
}

static const struct {
    const char *text, *user, *host, *instance;
    int port;
    const char *database, *label;
} servers[] = {
    {"sqlserver://dba@sql01:1500/DWH", "dba", "sql01", NULL, 1500, "DWH", "sql01/DWH"},
    {" MSSQL://sql01/\n", NULL, "sql01", NULL, 0, NULL, "sql01"},
    {"sqlserver://dba@tcp:sql01, 1500/DWH", "dba", "sql01", NULL, 1500, "DWH", "sql01/DWH"},
    {"sqlserver://CORP\\dba@sql01\\BI/DWH", "CORP\\dba", "sql01", "BI", 0, "DWH", "sql01\\BI/DWH"},
    {"sqlserver://CORP%5Cdba@a%5CBI,1500", "CORP\\dba", "a", "BI", 1500, NULL, "a\\BI"},
    {"sqlserver://dba@azure@a.b/My%20DWH", "dba@azure", "a.b", NULL, 0, "My DWH", "a.b/My DWH"},
    {"sqlserver://sa@[::1]:1500/Ü", "sa", "::1", NULL, 1500, "Ü", "::1/Ü"},
    {"sqlserver://.\\EXPRESS", NULL, "localhost", "EXPRESS", 0, NULL, "localhost\\EXPRESS"},
    {"sqlserver://(local)", NULL, "localhost", NULL, 0, NULL, "localhost"},
    {"sqlserver://a:1500/b?ca=/home/me@corp/ca.pem", NULL, "a", NULL, 1500, "b", "a/b"},
    {"sqlserver://u@a:1500/b?ca=/home/me@corp/ca.pem", "u", "a", NULL, 1500, "b", "a/b"},
};

START_TEST(sql_server_addresses_are_read_as_pasted)
{
    g_autoptr(Address) address = parse(servers[_i].text);
    ck_assert_int_eq(address->engine, ENGINE_SQLSERVER);
    ck_assert_pstr_eq(address->user, servers[_i].user);
    ck_assert_pstr_eq(address->host, servers[_i].host);
    ck_assert_pstr_eq(address->instance, servers[_i].instance);
    ck_assert_int_eq(address->port, servers[_i].port);
    ck_assert_pstr_eq(address->database, servers[_i].database);
    ck_assert_str_eq(address->label, servers[_i].label);
    ck_assert(address->encrypt == ENCRYPT_VERIFY && address->check_hostname);
}
END_TEST

START_TEST(options_are_read)
{
    g_autoptr(Address) trust = parse("sqlserver://a?Encrypt=TRUST");
    ck_assert_int_eq(trust->encrypt, ENCRYPT_TRUST);
    g_autoptr(Address) off = parse("sqlserver://a/b?encrypt=off");
    ck_assert_int_eq(off->encrypt, ENCRYPT_OFF);
    g_autoptr(Address) own = parse("sqlserver://a?ca=my%20ca+1.pem&hostname=ignore");
    ck_assert_str_eq(own->ca_file, "my ca+1.pem");
    ck_assert(!own->check_hostname && !own->freetds_entry);
    g_autoptr(Address) entry = parse("sqlserver://a?freetds=yes");
    ck_assert(entry->freetds_entry);
}
END_TEST

static const struct {
    const char *text;
    Engine engine;
    const char *location, *label;
} others[] = {
    {"postgres://u@pg:5433/dwh?sslmode=require", ENGINE_POSTGRESQL,
     "postgresql://u@pg:5433/dwh?sslmode=require", "pg:5433/dwh"},
    {"PostgreSQL:///dwh", ENGINE_POSTGRESQL, "postgresql:///dwh", "PostgreSQL/dwh"},
    {"postgresql://", ENGINE_POSTGRESQL, "postgresql://", "PostgreSQL"},
    {"data/100% a:b.db", ENGINE_SQLITE, "data/100% a:b.db", "100% a:b.db"},
    {"sqlite:my%20dwh.db", ENGINE_SQLITE, "my dwh.db", "my dwh.db"},
    {"sqlite:///srv/dwh.db", ENGINE_SQLITE, "/srv/dwh.db", "dwh.db"},
};

START_TEST(other_engines_get_a_location)
{
    g_autoptr(Address) address = parse(others[_i].text);
    ck_assert_int_eq(address->engine, others[_i].engine);
    ck_assert_str_eq(address->location, others[_i].location);
    ck_assert_str_eq(address->label, others[_i].label);
}
END_TEST

static const char *const refused[][2] = {
    {"sqlserver://sa:secret@a/b", "holds a password"},
    {"sqlserver://sa:1/?#@secret@a/b", "holds a password"},
    {"sqlserver://sa@azure:secret@a/b", "holds a password"},
    {"sqlserver://sa:12?a=secret@a/b", "unknown option"},
    {"sqlserver://a;user=sa;Password=secret", "holds a password"},
    {"postgresql://u:secret@a/b", "holds a password"},
    {"postgresql://a/b?password=secret", "holds a password"},
    {"postgresql://a/b?pass%77ord=secret", "holds a password"},
    {"postgresql://u:1,secret@a/b?sslmode=require", "holds a password"},
    {"postgresql://a/b?sslmode=require&sslpassword=secret", "pg_service.conf"},
    {"postgresql://a/b?scram_client_key=secret", "scram_client_key"},
    {"postgresql://a/b?x=%&SCRAM%5fserver_key=secret", "scram_server_key"},
    {"Server=a;Uid=sa;Pwd=secret", "holds a password"},
    {"mysql://secret", "must start with"},
    {"jdbc:sqlserver://a", "must start with"},
    {"", "empty"},
    {"sqlite:", "empty"},
    {"sqlserver:///b", "host,port"},
    {"sqlserver://sa:secret", "host,port"},
    {"sqlserver://a%0Aencryption=off", "host,port"},
    {"sqlserver://a%0A/b", "host,port"},
    {"sqlserver://a\\b;c", "host,port"},
    {"sqlserver://a:0", "1 to 65535"},
    {"sqlserver://a,65536", "1 to 65535"},
    {"sqlserver://a/100%", "%25"},
    {"sqlserver://a/caf%e9", "UTF-8"},
    {"sqlserver://a?encrypt=true", "verify, trust, off"},
    {"sqlserver://a?encrpyt=off", "unknown option"},
    {"sqlserver://a?encrypt", "name=value"},
    {"sqlserver://a?encrypt=trust&ca=ca.pem", "only go with"},
    {"sqlserver://a:1500?freetds=yes", "freetds.conf"},
    {"sqlserver://a?freetds=yes&ApplicationIntent=ReadOnly", "read-only intent"},
    {"sqlserver://a?ApplicationIntent=Read", "ReadWrite, ReadOnly"},
    {"sqlserver://a?connect_timeout=0", "from 1 to 3600"},
    {"sqlserver://a?retry_for=1m", "from 0 to 3600"},
    {"sqlserver://a?odbc=", "odbc is empty"},
    {"sqlserver://a?encrypt=strict&Encrypt=off", "encrypt has two different values"},
};

START_TEST(a_bad_address_is_refused_and_not_repeated)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Address) address = address_parse(refused[_i][0], &error);
    ck_assert_ptr_null(address);
    expect_error(error, ERROR_USAGE, refused[_i][1]);
    ck_assert_ptr_null(strstr(error->message, "secret"));
}
END_TEST

Suite *address_suite(void)
{
    Suite *suite = suite_create("address");
    TCase *group = runner_case(suite, "address");
    tcase_add_loop_test(group, sql_server_addresses_are_read_as_pasted, 0, G_N_ELEMENTS(servers));
    tcase_add_test(group, options_are_read);
    tcase_add_loop_test(group, other_engines_get_a_location, 0, G_N_ELEMENTS(others));
    tcase_add_loop_test(group, a_bad_address_is_refused_and_not_repeated, 0, G_N_ELEMENTS(refused));
    return suite;
}
