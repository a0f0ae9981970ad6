/* What Azure SQL does to a login: it is paused, has read replicas, and redirects. */
#include "support/expect.h"
#include "tds/library.h"
#include "tds/suites.h"

#define LOGIN "login dba x localhost DWH"

static atomic_bool cancel;
static char told[1024];

static void tell(const char *text, void *data G_GNUC_UNUSED)
{
    g_strlcat(told, text, sizeof told);
}

static DbOptions options(int library)
{
    return (DbOptions){.password = "x",
                       .whole_messages = library == LIBRARY_DBLIB,
                       .cancel = &cancel,
                       .waiting = {tell, NULL}};
}

static void refuse_login(Peer *peer, guint32 number)
{
    GByteArray *answer = peer_answer_login(peer);
    token_message(answer, number, 17, "Not now.");
    token_done(answer, DONE_ERROR);
}

START_TEST(a_paused_database_is_waited_for)
{
    g_autoptr(Peer) peer = peer_start((PeerOptions){0});
    refuse_login(peer, 40613);
    g_autoptr(Db) db =
        expect_open(library_url(peer_url(peer, "encrypt=off&retry_for=1"), _i), options(_i));
    expect_rows(db, "hello", "hello");
    ck_assert_str_eq(peer_log(peer), LOGIN "\n" LOGIN "\nbatch hello\n");
    ck_assert_str_eq(
        told, "Waiting for localhost/DWH, which is not available yet (error 40613): 0 of 1 s");
}
END_TEST

START_TEST(the_wait_has_an_end_and_is_only_for_what_passes)
{
    g_autoptr(Peer) peer = peer_start((PeerOptions){0});
    refuse_login(peer, 40501);
    expect_no_open(library_url(peer_url(peer, "encrypt=off&retry_for=0"), _i), options(_i),
                   ERROR_CONNECTION, "wait longer with ?retry_for=");
    refuse_login(peer, 40615);
    expect_no_open(library_url(peer_url(peer, "encrypt=off"), _i), options(_i), ERROR_CONNECTION,
                   "firewall rules");
    ck_assert_str_eq(peer_log(peer), LOGIN "\n" LOGIN "\n");
    ck_assert_str_eq(told, "");
}
END_TEST

static void cancel_when_told(const char *text, void *data)
{
    tell(text, data);
    cancel = true;
}

START_TEST(the_wait_is_cancelled)
{
    g_autoptr(Peer) peer = peer_start((PeerOptions){0});
    refuse_login(peer, 40613);
    DbOptions impatient = options(_i);
    impatient.waiting.tell = cancel_when_told;
    expect_no_open(library_url(peer_url(peer, "encrypt=off"), _i), impatient, ERROR_INTERRUPTED,
                   "Cancelled");
    ck_assert(g_str_has_suffix(told, "0 of 90 s"));
    ck_assert_str_eq(peer_log(peer), LOGIN "\n");
}
END_TEST

START_TEST(a_read_only_intent_is_in_the_login)
{
    g_autoptr(Peer) peer = peer_start((PeerOptions){0});
    g_autoptr(Db) db = expect_open(
        library_url(peer_url(peer, "encrypt=off&ApplicationIntent=ReadOnly"), _i), options(_i));
    ck_assert_str_eq(peer_log(peer), LOGIN " ReadOnly\n");
}
END_TEST

/* The node never answers, so this holds as well for a FreeTDS that can follow. */
START_TEST(a_redirect_that_leads_nowhere_ends_in_time)
{
    static atomic_bool reached;
    g_autoptr(Peer) gateway = peer_start((PeerOptions){0});
    g_autoptr(Peer) node = peer_start((PeerOptions){.stall_login = &reached});
    GByteArray *answer = peer_answer_login(gateway);
    token_redirect(answer, "localhost", (guint16)peer_port(node));
    token_login_accepted(answer);
    const gint64 start = g_get_monotonic_time();
    expect_no_open(library_url(peer_url(gateway, "encrypt=off&connect_timeout=1"), _i), options(_i),
                   ERROR_CONNECTION,
                   "(?odbc=ODBC Driver 18 for SQL Server), set Azure's connection policy to Proxy");
    ck_assert_int_lt(g_get_monotonic_time() - start, 5 * G_TIME_SPAN_SECOND);
    ck_assert_int_eq(peer_batches(gateway), 0);
}
END_TEST

Suite *azure_suite(void)
{
    Suite *suite = suite_create("azure");
    TCase *group = runner_case(suite, "azure");
    tcase_add_loop_test(group, a_paused_database_is_waited_for, 0, LIBRARIES);
    tcase_add_loop_test(group, the_wait_has_an_end_and_is_only_for_what_passes, 0, LIBRARIES);
    tcase_add_loop_test(group, the_wait_is_cancelled, 0, LIBRARIES);
    tcase_add_loop_test(group, a_read_only_intent_is_in_the_login, 0, LIBRARIES);
    tcase_add_loop_test(group, a_redirect_that_leads_nowhere_ends_in_time, 0, LIBRARIES);
    return suite;
}
