#include <arpa/inet.h>

#include "support/expect.h"
#include "tds/library.h"
#include "tds/suites.h"

static atomic_bool cancel;

static DbOptions options(int library)
{
    return (DbOptions){
        .password = "sécret", .whole_messages = library == LIBRARY_DBLIB, .cancel = &cancel};
}

static void expect_login(Peer *peer, const char *query, int library, bool encrypted)
{
    g_autoptr(Db) db = expect_open(library_url(peer_url(peer, query), library), options(library));
    expect_rows(db, "hello", "hello");
    ck_assert(peer_was_encrypted(peer) == encrypted);
}

static void expect_no_password_sent(Peer *peer, const char *query, int library, const char *words)
{
    expect_no_open(library_url(peer_url(peer, query), library), options(library), ERROR_CONNECTION,
                   words);
    ck_assert_str_eq(peer_log(peer), "");
}

/* The file's name holds what freetds.conf could not. */
static char *trusting(const Peer *peer, const char *more)
{
    g_autofree char *path = runner_write("our  ca;#1.pem", peer_certificate(peer), -1);
    g_autofree char *escaped = g_uri_escape_string(path, "/", FALSE);
    return g_strconcat("ca=", escaped, more, NULL);
}

START_TEST(the_login_names_server_and_database)
{
    g_autoptr(Peer) peer = peer_start((PeerOptions){0});
    expect_login(peer, "encrypt=off", _i, false);
    ck_assert_str_eq(peer_log(peer), "login dba sécret localhost DWH\nbatch hello\n");
}
END_TEST

START_TEST(a_name_or_password_stays_one_value)
{
    g_autoptr(Peer) peer = peer_start((PeerOptions){0});
    g_autofree char *url = g_strdup_printf(
        "sqlserver://u%%7D;UID=%%7Bv@localhost:%d/d%%7D;Port=1%%5D?encrypt=off", peer_port(peer));
    DbOptions odd = options(_i);
    odd.password = "{p};Encryption=off}};é";
    g_autoptr(Db) db = expect_open(library_url(url, _i), odd);
    ck_assert_str_eq(peer_log(peer),
                     "login u};UID={v {p};Encryption=off}};é localhost d};Port=1]\n");
}
END_TEST

START_TEST(a_refused_login_says_what_to_check)
{
    g_autoptr(Peer) peer = peer_start((PeerOptions){0});
    GByteArray *answer = peer_answer_login(peer);
    token_message(answer, 18456, 14, "Login failed for user 'dba'.");
    token_done(answer, DONE_ERROR);
    expect_no_open(library_url(peer_url(peer, "encrypt=off"), _i), options(_i), ERROR_CONNECTION,
                   "Login failed for user 'dba'. Check the user, the password");

    answer = peer_answer_login(peer);
    token_message(answer, 4060, 11, "Cannot open database \"DWH\".");
    token_message(answer, 18456, 14, "Login failed for user 'dba'.");
    token_done(answer, DONE_ERROR);
    expect_no_open(library_url(peer_url(peer, "encrypt=off"), _i), options(_i), ERROR_CONNECTION,
                   "Check the database name");
}
END_TEST

START_TEST(no_login_is_tried_without_a_password)
{
    g_autoptr(Peer) peer = peer_start((PeerOptions){0});
    bool wanted = false;
    expect_no_open(library_url(peer_url(peer, "encrypt=off"), _i),
                   (DbOptions){.whole_messages = _i == LIBRARY_DBLIB, .wants_password = &wanted},
                   ERROR_CONNECTION, "needs a password");
    ck_assert(wanted);
    ck_assert_str_eq(peer_log(peer), "");
}
END_TEST

START_TEST(an_unreachable_server_is_explained)
{
    /* A port that is ours, and on which nobody listens. */
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    const int closed = socket(AF_INET, SOCK_STREAM, 0);
    ck_assert_int_eq(bind(closed, (struct sockaddr *)&address, size), 0);
    ck_assert_int_eq(getsockname(closed, (struct sockaddr *)&address, &size), 0);
    g_autofree char *url = g_strdup_printf("sqlserver://dba@127.0.0.1,%d", ntohs(address.sin_port));
    expect_no_open(library_url(url, _i), options(_i), ERROR_CONNECTION,
                   "refused the connection on port");

    /* The resolver turns this name down without asking the network. */
    expect_no_open(library_url("sqlserver://dba@no..name", _i), options(_i), ERROR_CONNECTION,
                   "Cannot find the server no..name");
}
END_TEST

START_TEST(a_stalled_login_is_cancelled)
{
    g_autoptr(Peer) peer = peer_start((PeerOptions){.stall_login = &cancel});
    expect_no_open(library_url(peer_url(peer, "encrypt=off"), _i), options(_i), ERROR_INTERRUPTED,
                   "Cancelled");
}
END_TEST

START_TEST(the_users_freetds_settings_are_shut_out_and_left_alone)
{
    g_autoptr(Peer) peer = peer_start((PeerOptions){.certificate_name = "localhost"});
    g_autoptr(Peer) decoy = peer_start((PeerOptions){0});
    g_autofree char *port = g_strdup_printf("%d", peer_port(decoy));
    g_autofree char *config = runner_write("freetds.conf", "[localhost]\nencryption = off\n", -1);
    g_setenv("FREETDSCONF", config, TRUE);
    g_setenv("TDSHOST", "no..name", TRUE);
    g_setenv("TDSPORT", port, TRUE);
    g_setenv("TDSVER", "5.0", TRUE);
    expect_login(peer, "encrypt=trust", _i, true);
    ck_assert_str_eq(g_getenv("FREETDSCONF"), config);
    ck_assert_str_eq(g_getenv("TDSVER"), "5.0");
}
END_TEST

START_TEST(an_entry_of_freetds_conf_can_be_named)
{
    g_autoptr(Peer) peer = peer_start((PeerOptions){0});
    g_autofree char *text =
        g_strdup_printf("[dwh]\nhost = 127.0.0.1\nport = %d\ntds version = 7.4\n", peer_port(peer));
    g_autofree char *config = runner_write("freetds.conf", text, -1);
    g_setenv("FREETDSCONF", config, TRUE);
    g_autoptr(Db) db = expect_open(library_url("sqlserver://dba@dwh?freetds=yes", _i), options(_i));
    expect_rows(db, "hello", "hello");
}
END_TEST

START_TEST(an_unknown_authority_is_refused)
{
    g_autoptr(Peer) peer = peer_start((PeerOptions){.certificate_name = "localhost"});
    g_autoptr(Peer) other = peer_start((PeerOptions){.certificate_name = "localhost"});
    g_autofree char *query = trusting(other, "");
    expect_no_password_sent(peer, "", _i, "?ca=FILE");
    expect_no_password_sent(peer, query, _i, "TLS failed");
    expect_no_password_sent(peer, "hostname=ignore", _i, "TLS failed");
    expect_no_password_sent(peer, "ca=/dev/null", _i, "TLS failed");
    expect_no_password_sent(peer, "ca=/no/such.pem", _i, "Cannot read the certificate file");
}
END_TEST

START_TEST(a_named_authority_is_accepted)
{
    g_autoptr(Peer) peer = peer_start((PeerOptions){.certificate_name = "localhost"});
    g_autofree char *query = trusting(peer, "");
    expect_login(peer, query, _i, true);
}
END_TEST

START_TEST(a_wrong_name_is_refused_unless_ignored)
{
    g_autoptr(Peer) peer = peer_start((PeerOptions){.certificate_name = "other.example"});
    g_autofree char *strict = trusting(peer, "");
    g_autofree char *lax = trusting(peer, "&hostname=ignore");
    expect_no_password_sent(peer, strict, _i, "?hostname=ignore");
    expect_login(peer, lax, _i, true);
}
END_TEST

START_TEST(trust_encrypts_and_off_does_not)
{
    g_autoptr(Peer) peer = peer_start((PeerOptions){.certificate_name = "other.example"});
    expect_login(peer, "encrypt=trust", _i, true);
    expect_login(peer, "encrypt=off", _i, false);
}
END_TEST

START_TEST(a_server_without_tls_is_refused)
{
    g_autoptr(Peer) peer = peer_start((PeerOptions){0});
    expect_no_password_sent(peer, "", _i, "offers no TLS");
    expect_no_password_sent(peer, "encrypt=trust", _i, "?encrypt=off");
}
END_TEST

START_TEST(a_server_that_encrypts_only_the_login_is_refused)
{
    g_autoptr(Peer) peer =
        peer_start((PeerOptions){.certificate_name = "localhost", .encrypts_login_only = true});
    g_autofree char *verify = trusting(peer, "");
    expect_no_open(library_url(peer_url(peer, verify), _i), options(_i), ERROR_CONNECTION,
                   "only the login");
    expect_no_open(library_url(peer_url(peer, "encrypt=trust"), _i), options(_i), ERROR_CONNECTION,
                   "only the login");
    /* The peer serves one client at a time, so it has read all that those two sent. */
    g_autoptr(Db) db = expect_open(library_url(peer_url(peer, "encrypt=off"), _i), options(_i));
    ck_assert_int_eq(peer_batches(peer), 1);
}
END_TEST

Suite *login_suite(void)
{
    Suite *suite = suite_create("login");
    TCase *group = runner_case(suite, "login");
    tcase_add_loop_test(group, the_login_names_server_and_database, 0, LIBRARIES);
    tcase_add_loop_test(group, a_name_or_password_stays_one_value, 0, LIBRARIES);
    tcase_add_loop_test(group, a_refused_login_says_what_to_check, 0, LIBRARIES);
    tcase_add_loop_test(group, no_login_is_tried_without_a_password, 0, LIBRARIES);
    tcase_add_loop_test(group, an_unreachable_server_is_explained, 0, LIBRARIES);
    tcase_add_loop_test(group, a_stalled_login_is_cancelled, 0, LIBRARIES);
    tcase_add_loop_test(group, the_users_freetds_settings_are_shut_out_and_left_alone, 0,
                        LIBRARIES);
    tcase_add_loop_test(group, an_entry_of_freetds_conf_can_be_named, 0, LIBRARIES);
    tcase_add_loop_test(group, an_unknown_authority_is_refused, 0, LIBRARIES);
    tcase_add_loop_test(group, a_named_authority_is_accepted, 0, LIBRARIES);
    tcase_add_loop_test(group, a_wrong_name_is_refused_unless_ignored, 0, LIBRARIES);
    tcase_add_loop_test(group, trust_encrypts_and_off_does_not, 0, LIBRARIES);
    tcase_add_loop_test(group, a_server_without_tls_is_refused, 0, LIBRARIES);
    tcase_add_loop_test(group, a_server_that_encrypts_only_the_login_is_refused, 0, LIBRARIES);
    return suite;
}
