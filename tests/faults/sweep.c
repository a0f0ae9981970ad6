/* Every database call of every kind of action fails in turn. */
#include "base/text.h"
#include "faults/reading.h"
#include "faults/trial.h"

static const Fault no_fault;

static void expect_outcome(const Attempt *attempt, int exit_code, const char *status)
{
    ck_assert_msg(attempt->exit_code == exit_code && text_same(attempt->status, status),
                  "%s: exit %d and status %s, not %d and %s", attempt->name, attempt->exit_code,
                  attempt->status, exit_code, status);
}

/* Returns false once the fault lies beyond the last call, or the call's last statement. */
static bool survives(Trial *trial, Fault fault)
{
    g_auto(Attempt) attempt = trial_attempt(trial, fault, no_fault);
    const int last_run = fault.kind == FAULT_LOST_AFTER ? fault.call : fault.call - 1;
    const bool too_late = fault.kind == FAULT_CANCEL && fault.call == trial->commit_call;
    if (attempt.reached == 0 || last_run >= trial->commit_call || too_late)
        expect_outcome(&attempt, 0, "Succeeded");
    else
        expect_outcome(&attempt, fault.kind == FAULT_CANCEL ? ERROR_INTERRUPTED : ERROR_FAILED,
                       last_run >= trial->record_call ? "Failed" : NULL);
    return attempt.reached > 0;
}

START_TEST(an_apply_survives_a_fault_at_any_call)
{
    g_autoptr(Trial) trial = trial_new(_i);
    trial_learn(trial);
    /* A new T-SQL session is slow to start, and the last two kinds leave no state of their own. */
    const bool brief = fixture_engine() == ENGINE_SQLSERVER && _i > 0;
    const FaultKind last_kind = brief ? FAULT_LOST_AFTER : FAULT_CANCEL;
    for (int call = 1; call <= trial->calls; call++) {
        for (FaultKind kind = FAULT_ERROR; kind <= last_kind; kind++)
            ck_assert(survives(trial, (Fault){kind, call, 0}));
    }
}

START_TEST(an_apply_survives_a_failure_of_any_statement)
{
    g_autoptr(Trial) trial = trial_new(_i);
    trial_learn(trial);
    guint failed = 0;
    for (int call = 1; call <= trial->commit_call; call++) {
        for (int statement = 0; survives(trial, (Fault){FAULT_STATEMENT, call, statement});
             statement++)
            failed++;
    }
    ck_assert_uint_gt(failed, 3 * trial->plan->steps->len);
}

/* The second fault hits the rollback, the reconnection, the question or the record of failure. */
static void sweep_recovery(Trial *trial, Fault first, FaultKind kind)
{
    for (int call = first.call + 1;; call++) {
        g_auto(Attempt) attempt = trial_attempt(trial, first, (Fault){kind, call, 0});
        const bool may_be_unknown = first.call == trial->commit_call && attempt.reached == 2;
        ck_assert_msg(attempt.exit_code <= ERROR_FAILED ||
                          (attempt.exit_code == ERROR_OUTCOME_UNKNOWN && may_be_unknown),
                      "%s: exit %d", attempt.name, attempt.exit_code);
        if (attempt.reached < 2)
            return;
    }
}

START_TEST(an_apply_survives_a_second_fault_while_it_recovers)
{
    g_autoptr(Trial) trial = trial_new(0);
    trial_learn(trial);
    const Fault firsts[] = {{FAULT_ERROR, trial->commit_call, 0},
                            {FAULT_LOST_AFTER, trial->commit_call - 1, 0},
                            {FAULT_LOST_BEFORE, trial->commit_call, 0},
                            {FAULT_LOST_AFTER, trial->commit_call, 0}};
    sweep_recovery(trial, firsts[_i], FAULT_ERROR);
    sweep_recovery(trial, firsts[_i], FAULT_LOST_AFTER);
}

START_TEST(a_session_that_cannot_be_set_back_is_replaced)
{
    g_autoptr(Trial) trial = trial_new(0);
    trial_learn(trial);
    ck_assert(survives(trial, (Fault){FAULT_ERROR, trial->calls, 0}));
    ck_assert_int_eq(injector_call_of(""), trial->calls + 1);
}

static void sweep_planning(const Trial *trial, FaultKind kind)
{
    reading_sweep_plan(trial->fixture, trial->plan, kind);
    trial_expect_state(trial, &trial->before, "after planning");
}

START_TEST(planning_survives_an_error_at_any_call)
{
    g_autoptr(Trial) trial = trial_new(_i);
    sweep_planning(trial, FAULT_ERROR);
}

START_TEST(planning_stops_at_a_cancel_or_a_lost_link)
{
    g_autoptr(Trial) trial = trial_new(_i);
    sweep_planning(trial, FAULT_CANCEL);
    sweep_planning(trial, FAULT_LOST_AFTER);
}

int main(void)
{
    Suite *suite = suite_create("sweep");
    fixture_add(suite, an_apply_survives_a_fault_at_any_call, TRIAL_KINDS, ON_ALL);
    fixture_add(suite, an_apply_survives_a_failure_of_any_statement, TRIAL_KINDS, ON_SQLITE);
    fixture_add(suite, an_apply_survives_a_second_fault_while_it_recovers, 4,
                ON_SQLITE | ON_POSTGRESQL);
    fixture_add(suite, a_session_that_cannot_be_set_back_is_replaced, 1, ON_ALL);
    /* Planning is the same code on every engine, and a T-SQL catalog is slow to read. */
    fixture_add(suite, planning_survives_an_error_at_any_call, TRIAL_KINDS,
                ON_SQLITE | ON_POSTGRESQL);
    fixture_add(suite, planning_survives_an_error_at_any_call, 1, ON_SQLSERVER);
    fixture_add(suite, planning_stops_at_a_cancel_or_a_lost_link, TRIAL_KINDS, ON_SQLITE);
    fixture_add(suite, planning_stops_at_a_cancel_or_a_lost_link, 1, ON_POSTGRESQL);
    return fixture_run(suite);
}
