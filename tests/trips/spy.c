#include "trips/spy.h"

#include "base/text.h"
#include "db/open.h"

static struct {
    bool batches;
    const DbDriver *real;
    DbDriver driver;
    GPtrArray *requests;
    const char *cancel_at;
    atomic_bool *cancel;
} spy;

static Rows *spy_query(Db *db, const char *sql, GError **error)
{
    g_ptr_array_add(spy.requests, g_strdup(sql));
    if (spy.cancel_at != NULL && strstr(sql, spy.cancel_at) != NULL) {
        atomic_store(spy.cancel, true);
        spy.cancel_at = NULL;
    }
    return spy.real->query(db, sql, error);
}

static Db *spy_open(const DbOptions *options, GError **error)
{
    Db *db = db_open(options, error);
    ck_assert_ptr_nonnull(db);
    spy.real = db->driver;
    spy.driver = *db->driver;
    spy.driver.query = spy_query;
    db->driver = &spy.driver;
    db->parting = spy.batches ? db->parting : NULL;
    return db;
}

Warehouse *spy_on(Fixture *fixture, bool batches)
{
    spy.batches = batches;
    spy.requests = spy.requests != NULL ? spy.requests : text_list_new();
    fixture_close(fixture);
    fixture->options.open = spy_open;
    Warehouse *warehouse = fixture_warehouse(fixture);
    spy_take("");
    return warehouse;
}

int spy_take(const char *words)
{
    int count = 0;
    FOR_EACH (const char, request, spy.requests)
        count += strstr(request, words) != NULL;
    g_ptr_array_set_size(spy.requests, 0);
    return count;
}

void spy_cancel_at(const char *words, atomic_bool *cancel)
{
    spy.cancel_at = words;
    spy.cancel = cancel;
}
