#include "actions/show.h"

#include "actions/planner.h"
#include "base/i18n.h"
#include "base/text.h"
#include "catalog/facts.h"
#include "plan/boundary.h"
#include "shapes/checkpointed/past.h"
#include "shapes/checkpointed/restore.h"
#include "shapes/evidence.h"
#include "shapes/past.h"
#include "sql/flatten.h"
#include "sql/quote.h"

enum { MOST_SORTED = 32 };

typedef struct {
    Warehouse *warehouse;
    const ShowRequest *question;
    View *view;
    Plan *plan;
    Target *target;
    const GPtrArray *key;
    Past past;
} Asking;

void view_free(View *view)
{
    if (view == NULL)
        return;
    plan_free(view->plan);
    g_ptr_array_unref(view->columns);
    FREE_EACH(g_free, view->title, view->query, view);
}

static bool find_key(Asking *self, GError **error)
{
    const Table *table = self->target->table;
    const Facts *facts = facts_get(self->warehouse, table, error);
    if (facts == NULL)
        return false;
    self->key = table->layout->key->len > 0 ? table->layout->key : facts->key;
    const guint given = self->question->key != NULL ? g_strv_length((GStrv)self->question->key) : 0;
    if (given == 0 || given == self->key->len)
        return true;
    if (self->key->len == 0)
        return error_set(error, ERROR_USAGE,
                         _("%s has no key. Name its columns with key in the table's rule."),
                         table->label);
    g_autofree char *names = sql_columns(NULL, self->key);
    return error_set(error, ERROR_USAGE, _("The key of %s is %s. Give one value for each column."),
                     table->label, names);
}

/* On alias t, or NULL without a key in the question. */
static char *has_key(const Asking *self)
{
    const char *const *values = self->question->key;
    g_autoptr(GPtrArray) terms = text_list_new();
    for (guint i = 0; values != NULL && values[i] != NULL; i++)
        g_ptr_array_add(terms,
                        sql_equals(self->warehouse->dialect, "t", self->key->pdata[i], values[i]));
    return terms->len > 0 ? text_join(terms, " AND ") : NULL;
}

/* What the stamps say of the past is only as good as the layout. */
static bool test_stamps(const Asking *self, const Cut *cut, GError **error)
{
    const Timeline *timeline = self->target->timeline;
    return checks_first_blocker(timeline->checks) != NULL ||
           evidence_test(self->warehouse, cut, self->plan->checks, error);
}

static bool ask_at(Asking *self, GError **error)
{
    Target *target = self->target;
    const Timeline *timeline = target->timeline;
    const State *state = checkpointed_state_named(timeline, self->question->at);
    const Load *crossed = NULL;
    if (state == NULL && !boundary_resolve(self->plan, target, &crossed, error))
        return false;
    if (state == NULL)
        state = crossed != NULL ? states_find(target->table, crossed->state)
                                : checkpointed_state_before(timeline, target->removes);
    const Load *shown = crossed != NULL ? crossed : target->keeps;
    self->view->title = g_strdup_printf(_("%s after %s"), target->table->label,
                                        state != NULL   ? state->id
                                        : shown != NULL ? shown->id
                                                        : self->question->at);
    if (state != NULL)
        return checkpointed_rows_at(self->warehouse, self->plan, timeline, state, &self->past,
                                    error);
    if (crossed != NULL) {
        checks_add(self->plan->checks, CHECK_FINAL, "history-gone",
                   N_("The load %s of %s was removed, and no checkpoint holds it. `loadrewind diff "
                      "--to` shows what a rollback to it would bring back."),
                   crossed->id, target->table->label);
        return true;
    }
    if (target->removes->len == 0) {
        past_now(target->table, &self->past);
        return true;
    }
    if (timeline->parts != NULL && !checkpointed_go_by_stamps(self->plan, target))
        return true;
    const Cut cut = {timeline, target->keeps, target->removes, .listed = timeline->unsorted};
    past_rows_at(&cut, &self->past);
    return test_stamps(self, &cut, error);
}

static bool ask_load(Asking *self, GError **error)
{
    const Timeline *timeline = self->target->timeline;
    const Load *load = boundary_find_load(timeline, self->question->load, error);
    if (load == NULL)
        return false;
    self->view->title =
        g_strdup_printf(_("%s: what the load %s changed"), timeline->table->label, load->id);
    const bool has_stamps = load->stamped && !load->beyond_stamps;
    if (load->state != 0 && !has_stamps)
        return checkpointed_changes(self->warehouse, self->plan, timeline, load->state, &self->past,
                                    error);
    if (load->undone) {
        checks_add(self->plan->checks, CHECK_FINAL, "history-gone",
                   N_("The load %s of %s was removed, and no checkpoint holds it. `loadrewind diff "
                      "--to` shows what a rollback to it would bring back."),
                   load->id, timeline->table->label);
        return true;
    }
    past_changes(timeline, load, &self->past);
    return true;
}

static bool ask_key(Asking *self, const char *where, GError **error)
{
    const Timeline *timeline = self->target->timeline;
    bool overwrites = timeline->by_checkpoints;
    FOR_EACH (const Load, load, timeline->loads)
        overwrites |= load->stamped && load->beyond_stamps && load->is_difference;
    self->view->title = g_strdup_printf(_("%s: the history of one key"), timeline->table->label);
    if (overwrites)
        return checkpointed_history(self->warehouse, self->plan, timeline, self->key, where,
                                    &self->past, error);
    past_now(timeline->table, &self->past);
    return true;
}

static void add_sorted(GPtrArray *order, const Past *past, const Column *wanted,
                       const Dialect *dialect)
{
    const Column *column =
        wanted != NULL ? table_column(&(Table){.columns = past->columns}, wanted->name) : NULL;
    if (column != NULL && order->len < MOST_SORTED && !g_ptr_array_find(order, column, NULL) &&
        dialect->can_sort(column))
        g_ptr_array_add(order, (gpointer)column);
}

static char *order_of(const Asking *self)
{
    const Dialect *dialect = self->warehouse->dialect;
    const Layout *layout = self->target->table->layout;
    g_autoptr(GPtrArray) order = g_ptr_array_new();
    FOR_EACH (const Column, column, self->key)
        add_sorted(order, &self->past, column, dialect);
    add_sorted(order, &self->past, layout->valid_from, dialect);
    add_sorted(order, &self->past, layout_stamp_column(layout), dialect);
    for (guint i = 0; self->key->len == 0 && i < self->past.columns->len; i++)
        add_sorted(order, &self->past, self->past.columns->pdata[i], dialect);
    g_autoptr(GPtrArray) terms = text_list_new();
    if (self->past.has_load)
        text_list_add(terms, "t.loadrewind_state");
    if (order->len > 0 && !self->past.has_load)
        g_ptr_array_add(terms, sql_columns("t", order));
    if (self->past.has_change)
        text_list_add(terms, "t.loadrewind_sign");
    return terms->len > 0 ? text_join(terms, ", ") : g_strdup("(SELECT 0)");
}

static void write_query(const Asking *self, const char *where)
{
    static const Column load = {.name = "load", .declared = "", .type = TYPE_TEXT};
    static const Column change = {.name = "change", .declared = "", .type = TYPE_TEXT};
    const Dialect *dialect = self->warehouse->dialect;
    const Past *past = &self->past;
    g_autoptr(GPtrArray) values = text_list_new();
    if (past->has_load) {
        g_ptr_array_add(self->view->columns, (gpointer)&load);
        text_list_add(values, "t.loadrewind_load");
    }
    if (past->has_change) {
        g_ptr_array_add(self->view->columns, (gpointer)&change);
        text_list_add(values, "t.loadrewind_change");
    }
    FOR_EACH (Column, column, past->columns) {
        g_ptr_array_add(self->view->columns, column);
        g_ptr_array_add(values,
                        past->has_load ? sql_column("t", column) : sql_shown(dialect, "t", column));
    }
    g_autofree char *columns = sql_list(values);
    g_autofree char *order = order_of(self);
    g_autofree char *source = sql_flatten(dialect, past->source);
    const gint64 limit = self->question->limit;
    g_autofree char *most = g_strdup_printf("%" G_GINT64_FORMAT, limit);
    const char *filter = where != NULL && !past->has_load ? where : "1 = 1";
    self->view->query =
        limit > 0 ? sql_fill(dialect, "page", "columns", columns, "source", source, "where", filter,
                             "order", order, "limit", most, "offset", "0", NULL)
                  : g_strdup_printf("SELECT %s FROM %s AS t WHERE %s ORDER BY %s", columns, source,
                                    filter, order);
}

static bool ask(Asking *self, GError **error)
{
    const ShowRequest *question = self->question;
    const Table *table = self->target->table;
    if (!layout_has_loads(table->layout) || self->target->timeline->unreadable) {
        plan_copy_checks(self->plan, self->target, true);
        return plan_refuse_blocked(self->plan, error) &&
               error_set(error, ERROR_USAGE, _("%s has no loads."), table->label);
    }
    if (!find_key(self, error))
        return false;
    g_autofree char *where = has_key(self);
    bool answered = true;
    if (question->load != NULL || question->at != NULL) {
        plan_copy_checks(self->plan, self->target, true);
        answered = (question->load != NULL ? ask_load : ask_at)(self, error);
    } else if (where != NULL) {
        answered = ask_key(self, where, error);
    } else {
        self->view->title = g_strdup(table->label);
        past_now(table, &self->past);
    }
    if (answered && self->past.source != NULL)
        write_query(self, where);
    past_clear(&self->past);
    return answered;
}

View *show_prepare(Warehouse *warehouse, const char *table, const ShowRequest *question,
                   GError **error)
{
    const Request request = {ACTION_ROLLBACK, (GStrv)(const char *[]){table, NULL},
                             .to = (char *)question->at, .accept = question->accept};
    g_autoptr(View) view = g_new0(View, 1);
    view->columns = g_ptr_array_new();
    Plan *plan = view->plan = planner_begin(warehouse, &request, error);
    if (plan == NULL || !planner_add_named_targets(warehouse, plan, error))
        return NULL;
    if (plan->targets->len > 1)
        return error_null(error, ERROR_USAGE, _("%s matches several tables. Name one."), table);
    Asking self = {warehouse, question, view, plan, plan->targets->pdata[0], NULL, {0}};
    if (!ask(&self, error))
        return NULL;
    FOR_EACH (Check, check, plan->checks)
        check->accepted = request_accepts(plan->request, check, self.target->table->label);
    return g_steal_pointer(&view);
}

bool show_read(Warehouse *warehouse, const View *view, DbPage page, void *data, GError **error)
{
    return view->query == NULL || db_stream(warehouse->db, view->query, page, data, error);
}
