/* A connection, and what is known of the warehouse behind it. One thread at a time uses it. */
#pragma once

#include "catalog/cache.h"
#include "catalog/rehearsal.h"
#include "config/config.h"

/* Everything that these point to outlives the warehouse. */
typedef struct {
    const Profile *profile;
    const char *password;
    const Branch *branch;
    const struct Loader *const *loaders; /* ends in NULL */
    bool read_only;                      /* as well as the profile's own setting */
    const char *cache_folder;            /* for the console and `status`; else NULL */
    bool always_gather; /* for tests: these take their way wherever it is allowed */
    bool always_rebuild;
    bool always_recent;
    int lock_timeout_ms;
    atomic_bool *cancel;  /* as in DbOptions; cleared by its owner after each cancelled call */
    bool *wants_password; /* as in DbOptions */
    DbWaiting waiting;
    Db *(*open)(const DbOptions *options, GError **error); /* NULL for db_open() */
} WarehouseOptions;

/* A time zone that a loader's session may be in. See loads/zone.h. */
typedef struct {
    char *name;      /* NULL where the engine drops a value's offset */
    bool is_default; /* else it is only a hint */
} SessionZone;

typedef struct {
    WarehouseOptions options;
    Db *db;
    Rehearsal *rehearsal; /* or NULL */
    Cache *cache;         /* or NULL */
    guint most_groups;    /* lowers the limit in shapes/groups.h, unless it is 0 */
    const Dialect *dialect;
    Catalog *catalog;
    char *database; /* what a script checks before it runs */
    char *login;
    bool database_read_only;
    GPtrArray *zones;      /* of SessionZone; it never changes, and timelines share it */
    GHashTable *facts;     /* see facts.h */
    GPtrArray *actions;    /* the journal, as of the catalog */
    GError *journal_error; /* why it could not be read, or NULL */
} Warehouse;

void warehouse_close(Warehouse *warehouse);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Warehouse, warehouse_close)

bool warehouse_is_lost(const Warehouse *warehouse);
bool warehouse_reconnect(Warehouse *warehouse, GError **error) MUST_CHECK;

/* A second connection, on which the server's messages are never cut short. */
Db *warehouse_open_for_messages(const Warehouse *warehouse, GError **error) MUST_CHECK;

/* Until it ends, the questions below go through it. See rehearsal.h. */
Rehearsal *warehouse_rehearse(Warehouse *warehouse) MUST_CHECK;

/* After a table's work has failed: true where that only means that a rehearsal needs another try.
 */
bool warehouse_goes_on(const Warehouse *warehouse, GError **error) MUST_CHECK;

/* After such a loop: fails if a table's work was left unfinished. */
bool warehouse_is_answered(const Warehouse *warehouse, GError **error) MUST_CHECK;

Rows *warehouse_query(Warehouse *warehouse, GError **error, const char *format, ...)
    G_GNUC_PRINTF(3, 4) MUST_CHECK;

/*
 * For work that looks at whole rows, which no cache may hold: only the text that it comes to is
 * remembered. `topic` says all that it depends on besides the table's rows. The caller frees it.
 */
typedef char *(*Concluder)(Warehouse *warehouse, const void *data, GError **error);
char *warehouse_conclude(Warehouse *warehouse, const Table *table, const char *topic,
                         Concluder conclude, const void *data, GError **error) MUST_CHECK;

/* Runs a template of the dialect, filled as by sql_fill(). */
Rows *warehouse_ask(Warehouse *warehouse, GError **error, const char *template,
                    ...) G_GNUC_NULL_TERMINATED MUST_CHECK;

/* Counts the rows of source, as alias t, that meet `where`. */
bool warehouse_count(Warehouse *warehouse, const char *source, const char *where, gint64 *count,
                     GError **error) MUST_CHECK;
bool warehouse_count_first(Warehouse *warehouse, const char *source, const char *where, gint64 most,
                           gint64 *count, GError **error) MUST_CHECK;
bool warehouse_any(Warehouse *warehouse, const char *source, const char *where, bool *any,
                   GError **error) MUST_CHECK;

/* Runs a template that is filled by table_fill(). */
Rows *warehouse_ask_about(Warehouse *warehouse, const Table *table, const char *template,
                          GError **error) MUST_CHECK;

/* True when the server merely refused a query. A cancel, a lock or a lost link is passed on. */
bool warehouse_tolerates(const GError *failure, GError **error) MUST_CHECK;
