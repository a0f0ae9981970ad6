#include "faults/injector.h"

#include <sqlite3.h>

#include "base/text.h"
#include "db/open.h"

typedef struct {
    Db db;
    Db *real;            /* NULL once the link is lost */
    GHashTable *answers; /* from SQL to Rows: see injector_remember() */
    guint period;        /* in which they were given */
} Wrapper;

/* WarehouseOptions.open takes no data. */
static struct {
    Fault faults[2];
    int reached;
    GPtrArray *calls; /* the SQL of each; "" for a login */
    atomic_bool cancel;
    bool remembers;
    guint period;
} injector;

static const Fault *next_call(const char *sql)
{
    g_ptr_array_add(injector.calls, g_strdup(sql));
    for (size_t i = 0; i < G_N_ELEMENTS(injector.faults); i++) {
        if (injector.faults[i].call == (int)injector.calls->len)
            return &injector.faults[i];
    }
    return NULL;
}

static Rows *forward(Wrapper *self, const char *sql, GError **error)
{
    self->real->cancel = self->db.cancel;
    self->real->notice = self->db.notice;
    self->real->notice_data = self->db.notice_data;
    Rows *rows = db_query(self->real, sql, error);
    self->db.lost = self->real->lost;
    return rows;
}

static Rows *copy_rows(const Rows *rows)
{
    Rows *copy = rows_new(rows->columns);
    FOR_EACH (const char, cell, rows->cells)
        rows_add(copy, cell, -1);
    FOR_EACH (const char, name, rows->names)
        g_ptr_array_add(copy->names, g_strdup(name));
    return copy;
}

/* A call without a result may have changed something, and so outdates every answer. */
static Rows *recall(Wrapper *self, const char *sql, GError **error)
{
    if (self->period != injector.period)
        g_hash_table_remove_all(self->answers);
    self->period = injector.period;
    const Rows *known = g_hash_table_lookup(self->answers, sql);
    if (known != NULL)
        return copy_rows(known);
    Rows *rows = forward(self, sql, error);
    if (rows != NULL && rows->columns > 0)
        g_hash_table_insert(self->answers, g_strdup(sql), copy_rows(rows));
    else if (rows != NULL)
        injector.period++;
    return rows;
}

static Rows *lose_link(Wrapper *self, GError **error)
{
    g_clear_pointer(&self->real, db_close);
    self->db.lost = true;
    error_set(error, ERROR_CONNECTION, "injected: the link is lost");
    return NULL;
}

/* The batch with a failing statement in place of that one and the rest; NULL if it has fewer. */
static char *cut_short(const char *sql, int statement)
{
    const char *start = sql;
    for (const char *end = strchr(sql, ';'); end != NULL; end = strchr(end + 1, ';')) {
        g_autofree char *text = g_strndup(start, (gsize)(end + 1 - start));
        if (!sqlite3_complete(text))
            continue;
        if (statement-- == 0)
            return g_strdup_printf("%.*s SELECT injected()", (int)(start - sql), sql);
        start = end + 1;
    }
    return NULL;
}

static Rows *fail_statement(Wrapper *self, const char *sql, int statement, GError **error)
{
    g_autofree char *cut = cut_short(sql, statement);
    injector.reached -= cut == NULL;
    return forward(self, cut != NULL ? cut : sql, error);
}

static Rows *wrapper_query(Db *db, const char *sql, GError **error)
{
    Wrapper *self = (Wrapper *)db;
    const Fault *fault = next_call(sql);
    if (fault == NULL)
        return (injector.remembers ? recall : forward)(self, sql, error);
    injector.reached++;
    switch (fault->kind) {
    case FAULT_CANCEL:
        atomic_store(&injector.cancel, true);
        return forward(self, sql, error);
    case FAULT_LOST_BEFORE:
        return lose_link(self, error);
    case FAULT_LOST_AFTER:
        rows_free(forward(self, sql, NULL));
        return lose_link(self, error);
    case FAULT_STATEMENT:
        return fail_statement(self, sql, fault->statement, error);
    default:
        error_set(error, ERROR_FAILED, "injected: the server refuses");
        return NULL;
    }
}

static void wrapper_close(Db *db)
{
    db_close(((Wrapper *)db)->real);
    g_hash_table_unref(((Wrapper *)db)->answers);
    g_free(db);
}

static Db *wrapper_open(const DbOptions *options, GError **error)
{
    static const DbDriver driver = {wrapper_query, wrapper_close};
    if (next_call("") != NULL) {
        injector.reached++;
        error_set(error, ERROR_CONNECTION, "injected: no login");
        return NULL;
    }
    Db *real = db_open(options, error);
    if (real == NULL)
        return NULL;
    /* No fault here outlasts the operating system's cache, and a sweep commits very often. */
    if (options->address->engine == ENGINE_SQLITE)
        expect_rows(real, "PRAGMA synchronous = OFF", "");
    Wrapper *self = g_new0(Wrapper, 1);
    *self =
        (Wrapper){{.driver = &driver, .cancel = options->cancel},
                  real,
                  g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)rows_free),
                  0};
    return &self->db;
}

void injector_install(Fixture *fixture)
{
    fixture_close(fixture);
    fixture->options.open = wrapper_open;
    fixture->options.cancel = &injector.cancel;
    injector_arm((Fault){0}, (Fault){0});
}

void injector_arm(Fault first, Fault second)
{
    g_clear_pointer(&injector.calls, g_ptr_array_unref);
    injector.calls = text_list_new();
    injector.faults[0] = first;
    injector.faults[1] = second;
    injector.reached = 0;
}

void injector_remember(bool on)
{
    injector.remembers = on;
    injector.period++;
}

int injector_disarm(void)
{
    injector.faults[0] = injector.faults[1] = (Fault){0};
    atomic_store(&injector.cancel, false);
    return injector.reached;
}

int injector_calls(void)
{
    return (int)injector.calls->len;
}

int injector_call_of(const char *sql)
{
    guint index = 0;
    const bool sent = g_ptr_array_find_with_equal_func(injector.calls, sql, g_str_equal, &index);
    return sent ? (int)index + 1 : 0;
}

char *fault_describe(Fault fault)
{
    static const char *const names[] = {[FAULT_ERROR] = "an error at",
                                        [FAULT_CANCEL] = "a cancel at",
                                        [FAULT_LOST_BEFORE] = "a link lost before",
                                        [FAULT_LOST_AFTER] = "a link lost after",
                                        [FAULT_STATEMENT] = "a failed statement in"};
    return g_strdup_printf("%s call %d.%d", names[fault.kind], fault.call, fault.statement);
}
