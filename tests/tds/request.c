#include "db/batch.h"
#include "support/expect.h"
#include "tds/library.h"
#include "tds/suites.h"

static atomic_bool cancel;

static Peer *start(void)
{
    return peer_start((PeerOptions){.certificate_name = "localhost"});
}

static Db *open_peer(Peer *peer, int library)
{
    return expect_open(library_url(peer_url(peer, "encrypt=trust"), library),
                       (DbOptions){.password = "x",
                                   .whole_messages = library == LIBRARY_DBLIB,
                                   .cancel = &cancel});
}

static char *repeat(const char *text, int times)
{
    GString *out = g_string_new(NULL);
    for (int i = 0; i < times; i++)
        g_string_append(out, text);
    return g_string_free(out, FALSE);
}

START_TEST(the_last_result_is_returned)
{
    g_autoptr(Peer) peer = start();
    g_autoptr(Db) db = open_peer(peer, _i);
    GByteArray *answer = peer_answer(peer, THEN_END);
    token_column(answer);
    token_row(answer, "earlier");
    token_done(answer, DONE_MORE);
    token_column(answer);
    token_row(answer, "");
    token_message(answer, 8153, 0, "A warning between two rows");
    token_row(answer, NULL);
    token_row(answer, "last");
    token_done(answer, DONE_MORE);
    token_procedure_end(answer);
    token_done(answer, DONE_FINAL);
    expect_rows(db, "query", "\nNULL\nlast");
}
END_TEST

START_TEST(a_batch_gives_each_answer_until_its_room_is_full)
{
    g_autoptr(Peer) peer = start();
    g_autoptr(Db) db = open_peer(peer, _i);
    g_random_set_seed(1);
    const guint32 token = g_random_int();
    char cells[][40] = {"", "a", "", "b", ""};
    for (guint i = 0; i < G_N_ELEMENTS(cells); i += 2)
        g_snprintf(cells[i], sizeof cells[i], "loadrewind question %u %u", i / 2, token);
    static const char *const questions[] = {"first", "second"};
    ck_assert_ptr_nonnull(db->parting);
    for (guint answers = 2; answers > 0; answers--) {
        GByteArray *answer = peer_answer(peer, THEN_END);
        for (size_t i = 0; i < G_N_ELEMENTS(cells); i++) {
            token_column(answer);
            for (int row = 0; row < (i == 3 ? 50 : 1); row++)
                token_row(answer, cells[i]);
            token_done(answer, i + 1 < G_N_ELEMENTS(cells) ? DONE_MORE : DONE_FINAL);
        }
        g_random_set_seed(1);
        g_auto(Batch) batch = batch_ask(db, questions, 2, answers == 2 ? 100 : 10);
        ck_assert_ptr_null(batch.failure);
        ck_assert_uint_eq(batch.answers->len, answers);
        ck_assert_str_eq(rows_text(batch.answers->pdata[0], 0, 0), "a");
        expect_rows(db, "next", "next");
    }
}
END_TEST

START_TEST(long_text_travels_whole_both_ways)
{
    g_autoptr(Peer) peer = start();
    g_autoptr(Db) db = open_peer(peer, _i);
    g_autofree char *text = repeat("aé顧😀", 30000);
    expect_rows(db, text, text);
}
END_TEST

START_TEST(bad_utf8_is_never_sent)
{
    g_autoptr(Peer) peer = start();
    g_autoptr(Db) db = open_peer(peer, _i);
    expect_failure(db, "DELETE t /* caf\xe9 */ WHERE a = 1", ERROR_USAGE, "UTF-8");
    expect_failure(db, "DELETE t /* \xed\xa0\x80 */ WHERE a = 1", ERROR_USAGE, "UTF-8");
    expect_rows(db, "next", "next");
    ck_assert_ptr_null(strstr(peer_log(peer), "DELETE"));
}
END_TEST

static void expect_server_error(Peer *peer, Db *db, guint32 number, const char *text,
                                ErrorCode code)
{
    GByteArray *answer = peer_answer(peer, THEN_END);
    token_message(answer, number, 16, text);
    token_done(answer, DONE_ERROR);
    expect_failure(db, "query", code, text);
    expect_rows(db, "next", "next");
}

START_TEST(errors_are_told_apart)
{
    g_autoptr(Peer) peer = start();
    g_autoptr(Db) db = open_peer(peer, _i);
    expect_server_error(peer, db, 208, "Invalid object name 'lock timeout'.", ERROR_FAILED);
    expect_server_error(peer, db, 1222, "Timeout für Sperranforderung.", ERROR_LOCK_TIMEOUT);
    expect_server_error(peer, db, 33557097, "canceling statement due to lock timeout",
                        ERROR_LOCK_TIMEOUT);
}
END_TEST

START_TEST(an_error_inside_a_procedure_is_a_failure)
{
    g_autoptr(Peer) peer = start();
    g_autoptr(Db) db = open_peer(peer, _i);
    GByteArray *answer = peer_answer(peer, THEN_END);
    token_message(answer, 50000, 11, "First.");
    token_message(answer, 50000, 11, "Second.");
    token_procedure_end(answer);
    token_column(answer);
    token_row(answer, "all is well");
    token_done(answer, DONE_FINAL);
    expect_failure(db, "EXEC p", ERROR_FAILED, "First. Second.");
    expect_rows(db, "next", "next");
}
END_TEST

START_TEST(a_long_message_is_whole_or_marked)
{
    g_autoptr(Peer) peer = start();
    g_autoptr(Db) db = open_peer(peer, _i);
    g_autoptr(GString) notices = expect_notices(db);
    g_autofree char *fits = repeat("é", 511);
    g_autofree char *text = repeat("é", 4000);
    GByteArray *answer = peer_answer(peer, THEN_END);
    token_message(answer, 0, 10, fits);
    token_message(answer, 0, 0, text);
    token_done(answer, DONE_FINAL);
    expect_rows(db, "PRINT", "");
    g_autofree char *expected = _i == LIBRARY_CTLIB ? g_strdup_printf("%s\n%s (cut)\n", fits, fits)
                                                    : g_strdup_printf("%s\n%s\n", fits, text);
    ck_assert(g_str_equal(notices->str, expected));
}
END_TEST

START_TEST(a_notice_arrives_while_the_batch_runs_and_a_cancel_stops_it)
{
    g_autoptr(Peer) peer = start();
    g_autoptr(Db) db = open_peer(peer, _i);
    expect_cancel_on_notice(db);
    GByteArray *answer = peer_answer(peer, THEN_WAIT);
    token_message(answer, 50000, 0, "begun");
    /* ODBC hands a message over when its statement has ended. */
    if (_i > LIBRARY_DBLIB)
        token_done(answer, DONE_MORE);
    expect_failure(db, "slow", ERROR_INTERRUPTED, "Cancelled");
    expect_failure(db, "unsent", ERROR_INTERRUPTED, "Cancelled");
    cancel = false;
    expect_rows(db, "next", "next");
    ck_assert(g_str_has_suffix(peer_log(peer), "batch slow\ncancel\nbatch next\n"));
}
END_TEST

START_TEST(a_cancel_stops_rows_that_are_arriving)
{
    g_autoptr(Peer) peer = start();
    g_autoptr(Db) db = open_peer(peer, _i);
    expect_cancel_on_notice(db);
    GByteArray *answer = peer_answer(peer, THEN_WAIT);
    token_column(answer);
    for (int i = 0; i < 2000; i++) {
        token_row(answer, "row");
        if (i == 1000)
            token_message(answer, 0, 0, "halfway");
    }
    expect_failure(db, "many", ERROR_INTERRUPTED, "Cancelled");
    cancel = false;
    expect_rows(db, "next", "next");
}
END_TEST

static void *cancel_once_received(void *peer)
{
    peer_await_batch(peer);
    cancel = true;
    return NULL;
}

START_TEST(another_thread_cancels_a_silent_batch)
{
    g_autoptr(Peer) peer = start();
    g_autoptr(Db) db = open_peer(peer, _i);
    peer_answer(peer, THEN_WAIT);
    GThread *thread = g_thread_new("cancel", cancel_once_received, peer);
    expect_failure(db, "silent", ERROR_INTERRUPTED, "Cancelled");
    g_thread_join(thread);
    cancel = false;
    expect_rows(db, "next", "next");
}
END_TEST

START_TEST(a_link_dropped_anywhere_is_never_a_result)
{
    g_autoptr(GByteArray) whole = g_byte_array_new();
    token_column(whole);
    token_row(whole, "a");
    token_row(whole, "b");
    token_done(whole, DONE_MORE);
    g_autoptr(Peer) peer = peer_start((PeerOptions){0});
    for (guint size = 0; size <= whole->len; size++) {
        g_autoptr(Db) db =
            expect_open(library_url(peer_url(peer, "encrypt=off"), _i),
                        (DbOptions){.password = "x", .whole_messages = _i == LIBRARY_DBLIB});
        g_byte_array_append(peer_answer(peer, THEN_HANG_UP), whole->data, size);
        expect_failure(db, "query", ERROR_CONNECTION, "lost");
        ck_assert(db->lost);
    }
}
END_TEST

START_TEST(a_fatal_error_ends_the_link)
{
    g_autoptr(Peer) peer = start();
    g_autoptr(Db) db = open_peer(peer, _i);
    /* A server hangs up after such an error. The other two libraries need not wait for that. */
    GByteArray *answer = peer_answer(peer, _i > LIBRARY_DBLIB ? THEN_CLOSE : THEN_END);
    token_message(answer, 596, 21, "The session is in the kill state.");
    token_done(answer, DONE_ERROR);
    expect_failure(db, "query", ERROR_CONNECTION, "kill state");
    expect_failure(db, "next", ERROR_CONNECTION, "lost");
}
END_TEST

Suite *request_suite(void)
{
    Suite *suite = suite_create("request");
    TCase *group = runner_case(suite, "request");
    tcase_add_loop_test(group, the_last_result_is_returned, 0, LIBRARIES);
    /* db-lib serves no batches. */
    for (int i = 0; i < LIBRARIES; i += 2)
        tcase_add_loop_test(group, a_batch_gives_each_answer_until_its_room_is_full, i, i + 1);
    tcase_add_loop_test(group, long_text_travels_whole_both_ways, 0, LIBRARIES);
    tcase_add_loop_test(group, bad_utf8_is_never_sent, 0, LIBRARIES);
    tcase_add_loop_test(group, errors_are_told_apart, 0, LIBRARIES);
    tcase_add_loop_test(group, an_error_inside_a_procedure_is_a_failure, 0, LIBRARIES);
    tcase_add_loop_test(group, a_long_message_is_whole_or_marked, 0, LIBRARIES);
    tcase_add_loop_test(group, a_notice_arrives_while_the_batch_runs_and_a_cancel_stops_it, 0,
                        LIBRARIES);
    tcase_add_loop_test(group, a_cancel_stops_rows_that_are_arriving, 0, LIBRARIES);
    tcase_add_loop_test(group, another_thread_cancels_a_silent_batch, 0, LIBRARIES);
    tcase_add_loop_test(group, a_link_dropped_anywhere_is_never_a_result, 0, LIBRARIES);
    tcase_add_loop_test(group, a_fatal_error_ends_the_link, 0, LIBRARIES);
    return suite;
}
