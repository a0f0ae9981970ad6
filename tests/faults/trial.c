#include "faults/trial.h"

#include "actions/apply.h"
#include "base/text.h"
#include "plan/work.h"

typedef struct TrialKind {
    const char *name;
    const Request *request;
    const Request *earlier;
    const char *sql; /* what a loader did after that */
    const char *way; /* words of the script that large tables get */
} TrialKind;

#define CHECKPOINT REQUEST(ACTION_CHECKPOINT, .tables = CUSTOMER)
#define OVERWRITE                                                                                  \
    "UPDATE {dim.customer} SET city = 'Nowhere' WHERE id = 1; DELETE FROM {dim.customer} WHERE "   \
    "id = 2"

static const TrialKind kinds[TRIAL_KINDS] = {
    {"rollback", REQUEST(ACTION_ROLLBACK, .tables = CUSTOMER, .last = 1), NULL, NULL, NULL},
    {"rollback to a crossed-out load",
     REQUEST(ACTION_ROLLBACK, .tables = CUSTOMER, .to = TEXT(DAY_2)),
     REQUEST(ACTION_ROLLBACK, .tables = CUSTOMER, .last = 2), NULL, NULL},
    {"rollback of several tables",
     REQUEST(ACTION_ROLLBACK, .tables = LIST("dim.customer", "fact.*"), .last = 1), NULL, NULL,
     NULL},
    {"reset", REQUEST(ACTION_RESET, .tables = CUSTOMER), NULL, NULL, NULL},
    {"undo", REQUEST(ACTION_UNDO),
     REQUEST(ACTION_RESET, .tables = LIST("dim.customer", "fact.refund")), NULL, NULL},
    {"purge", REQUEST(ACTION_PURGE), REQUEST(ACTION_ROLLBACK, .tables = CUSTOMER, .last = 1), NULL,
     NULL},
    {"backout", REQUEST(ACTION_BACKOUT, .tables = SALE, .load = TEXT("2")), NULL, NULL, NULL},
    {"promote", REQUEST(ACTION_PROMOTE, .tables = LIST("fact.*")), NULL,
     "INSERT INTO {fact.sale} (amount, job, loaded_at) VALUES (50, 0, '2024-03-05 02:00:00');"
     "INSERT INTO {fact.refund} (amount, job) VALUES (5, 0), (5, 0)",
     NULL},
    {"resnapshot", REQUEST(ACTION_RESNAPSHOT, .tables = CUSTOMER), NULL, NULL, NULL},
    {"repeat", REQUEST(ACTION_REPEAT, .tables = SALE),
     REQUEST(ACTION_BACKOUT, .tables = SALE, .load = TEXT("2"), .keep_set = true), NULL, NULL},
    {"gathering rollback", REQUEST(ACTION_ROLLBACK, .tables = CUSTOMER, .last = 1),
     .way = "gathers"},
    {"rebuilding rollback",
     REQUEST(ACTION_ROLLBACK, .tables = CUSTOMER, .last = 1, .no_undo = true),
     .way = "come back open"},
    {"first checkpoint", .request = CHECKPOINT},
    {"later checkpoint", REQUEST(ACTION_CHECKPOINT, .tables = CUSTOMER, .keep = 1), CHECKPOINT,
     OVERWRITE, NULL},
    {"drop of checkpoints", REQUEST(ACTION_CHECKPOINT, .tables = CUSTOMER, .drops = true),
     CHECKPOINT, NULL, NULL},
    {"rollback to a checkpoint", REQUEST(ACTION_ROLLBACK, .tables = CUSTOMER, .to = TEXT("c1")),
     CHECKPOINT, OVERWRITE, NULL},
    {"backout of a middle version",
     .request = REQUEST(ACTION_BACKOUT, .tables = CUSTOMER, .load = TEXT(DAY_2),
                        .accept = LIST("loader-state"))},
};

static State read_state(Fixture *fixture)
{
    return (State){shop_rows(fixture), shop_copies(fixture)};
}

static void state_clear(State *state)
{
    g_free(state->rows);
    g_free(state->copies);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(State, state_clear)

static void prepare(const Trial *trial)
{
    if (trial->earlier != NULL)
        fixture_apply(trial->fixture, trial->earlier);
    if (trial->kind->sql != NULL)
        fixture_sql(trial->fixture, trial->kind->sql);
}

Trial *trial_new(int kind)
{
    Trial *trial = g_new0(Trial, 1);
    trial->kind = &kinds[kind];
    trial->fixture = shop_new();
    const bool rebuilds = trial->kind->request->no_undo;
    trial->fixture->options.always_rebuild = rebuilds;
    trial->fixture->options.always_gather = trial->kind->way != NULL && !rebuilds;
    injector_install(trial->fixture);
    if (trial->kind->earlier != NULL)
        trial->earlier = fixture_plan(trial->fixture, trial->kind->earlier);
    prepare(trial);
    trial->plan = fixture_plan(trial->fixture, trial->kind->request);
    expect_unblocked(trial->plan->checks);
    ck_assert(!trial->plan->idle);
    if (trial->kind->way != NULL && !(rebuilds && fixture_engine() == ENGINE_SQLITE))
        ck_assert_ptr_nonnull(strstr(trial->plan->script, trial->kind->way));
    trial->before = read_state(trial->fixture);
    return trial;
}

void trial_free(Trial *trial)
{
    state_clear(&trial->before);
    state_clear(&trial->after);
    plan_free(trial->plan);
    plan_free(trial->earlier);
    fixture_free(trial->fixture);
    g_free(trial);
}

void trial_learn(Trial *trial)
{
    const Plan *plan = trial->plan;
    injector_arm((Fault){0}, (Fault){0});
    fixture_apply(trial->fixture, plan);
    trial->calls = injector_calls();
    trial->record_call = injector_call_of(plan->work->before->pdata[plan->work->before->len - 1]);
    trial->commit_call = injector_call_of(plan->work->commit);
    ck_assert(0 < trial->record_call && trial->record_call < trial->commit_call);
    trial->after = read_state(trial->fixture);
    ck_assert(plan->work->command != NULL || !g_str_equal(trial->after.rows, trial->before.rows) ||
              !g_str_equal(trial->after.copies, trial->before.copies));
    shop_rebuild(trial->fixture);
    prepare(trial);
}

void trial_expect_state(const Trial *trial, const State *state, const char *what)
{
    g_auto(State) actual = read_state(trial->fixture);
    fixture_expect_same(what, actual.rows, state->rows);
    fixture_expect_same(what, actual.copies, state->copies);
}

/* The first action of a warehouse may fail before there is a journal. */
static const char *read_status(const Trial *trial)
{
    g_autofree char *sql =
        g_strdup_printf("SELECT status FROM {loadrewind.actions} WHERE id = '%s'", trial->plan->id);
    g_autofree char *expanded = fixture_expand(trial->fixture, sql);
    g_autoptr(Rows) rows = db_query(trial->fixture->db, expanded, NULL);
    ck_assert(rows != NULL || !fixture_has_table(trial->fixture, "loadrewind.actions"));
    return rows != NULL ? g_intern_string(rows_text(rows, 0, 0)) : NULL;
}

/* Only the log of an action that succeeded may list a step as done. */
static void expect_true_log(const Trial *trial, const Attempt *attempt, bool succeeded)
{
    g_autofree char *sql = g_strdup_printf(
        "SELECT COUNT(*) FROM {loadrewind.log} WHERE action_id = '%s' AND detail IS NULL",
        trial->plan->id);
    const gint64 done = fixture_number(trial->fixture, sql);
    ck_assert_msg(done == (succeeded ? trial->plan->steps->len : 0), "%s: %d steps are logged",
                  attempt->name, (int)done);
}

static void put_back(const Trial *trial, const Attempt *attempt, bool succeeded)
{
    Warehouse *warehouse = fixture_warehouse(trial->fixture);
    ck_assert(!warehouse_is_lost(warehouse) || warehouse_reconnect(warehouse, NULL));
    if (succeeded) {
        shop_rebuild(trial->fixture);
        prepare(trial);
    } else if (attempt->status != NULL) {
        fixture_sqlf(trial->fixture,
                     "DELETE FROM {loadrewind.log} WHERE action_id = '%s';"
                     "DELETE FROM {loadrewind.actions} WHERE id = '%s'",
                     trial->plan->id, trial->plan->id);
    }
}

Attempt trial_attempt(Trial *trial, Fault first, Fault second)
{
    Warehouse *warehouse = fixture_warehouse(trial->fixture);
    g_autoptr(GError) error = NULL;
    injector_arm(first, second);
    const bool done = apply_plan(warehouse, trial->plan, NULL, NULL, &error);
    ck_assert(done == (error == NULL));
    Attempt attempt = {.reached = injector_disarm(), .exit_code = done ? 0 : error->code};
    g_autofree char *one = fault_describe(first);
    g_autofree char *other = second.call > 0 ? fault_describe(second) : g_strdup("no other");
    attempt.name = g_strdup_printf("%s with %s and %s (%.300s)", trial->kind->name, one, other,
                                   done ? "done" : error->message);
    attempt.status = read_status(trial);
    const bool succeeded = text_same(attempt.status, "Succeeded");
    ck_assert_msg(done == succeeded || attempt.exit_code == ERROR_OUTCOME_UNKNOWN,
                  "%s: the journal says %s", attempt.name, attempt.status);
    trial_expect_state(trial, succeeded ? &trial->after : &trial->before, attempt.name);
    if (attempt.status != NULL)
        expect_true_log(trial, &attempt, succeeded);
    put_back(trial, &attempt, succeeded);
    return attempt;
}

void attempt_clear(Attempt *attempt)
{
    g_free(attempt->name);
}
