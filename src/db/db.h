/*
 * A connection to any engine. One thread at a time uses it.
 *
 * Errors are ERROR_CONNECTION (not reached, or lost), ERROR_LOCK_TIMEOUT, ERROR_INTERRUPTED,
 * ERROR_USAGE (SQL that is not UTF-8, which is never sent), a Refusal, and otherwise ERROR_FAILED,
 * with the server's own words.
 */
#pragma once

#include <stdatomic.h>

#include "config/address.h"
#include "db/rows.h"

typedef struct Db Db;

/*
 * Why one of our scripts stopped itself, as the code of an error in REFUSAL_DOMAIN. Refusal n is
 * error 5770n in T-SQL and SQLSTATE LR00n in PostgreSQL. SQLite has only the message.
 */
typedef enum {
    REFUSAL_STALE = 1,
    REFUSAL_RUNNING,
    REFUSAL_HAS_RUN,
    REFUSAL_DATABASE,
    REFUSAL_BLOCKED,
    REFUSAL_END,
} Refusal;
#define REFUSAL_DOMAIN g_quark_from_static_string("loadrewind-refusal")

/* A refusal's message is this, its name, a colon, and what the guard found. */
#define DB_REFUSAL_START "loadrewind: "
const char *db_refusal_name(Refusal refusal);

/* Is told, in a sentence, each time that a login waits for an unavailable database. */
typedef struct {
    void (*tell)(const char *text, void *data); /* or NULL */
    void *data;
} DbWaiting;

typedef struct {
    const Address *address;
    const char *password; /* or NULL */
    GStrv token_command;  /* or NULL; each login runs it */
    bool read_only;       /* SQLite opens the file read-only */
    bool whole_messages;  /* SQL Server: a connection whose messages are never cut short */
    int lock_timeout_ms;  /* SQLite's busy timeout; the servers are told in SQL */
    /*
     * Any thread or signal handler may set this. While it is set, a login or a request that has
     * to wait is cancelled, and returns once the server has answered. Its owner clears it.
     */
    atomic_bool *cancel;
    bool *wants_password; /* if not NULL, set when a login failed for lack of a password */
    DbWaiting waiting;
} DbOptions;

/*
 * Receives, as they arrive, PRINT and RAISERROR text up to severity 10, PostgreSQL's notices, and
 * on SQLite each value of a result column named "notice". cut: the text may be incomplete.
 */
typedef void (*DbNotice)(const char *text, bool cut, void *data);

/* Receives a result a page at a time. */
typedef void (*DbPage)(const Rows *rows, void *data);

/* What a driver provides. A driver's own struct starts with a Db. */
typedef struct {
    Rows *(*query)(Db *db, const char *sql, GError **error);
    void (*close)(Db *db);
} DbDriver;

struct Db {
    const DbDriver *driver;
    atomic_bool *cancel; /* NULL while nothing may interrupt */
    bool lost;           /* the link is gone: every later request fails */
    DbNotice notice;
    void *notice_data;
    DbPage page; /* while db_stream() runs */
    void *page_data;
    /*
     * What follows each question of a batch (db/batch.h), so that it holds no lock during the next.
     * A driver that calls db_end_result() sets it. With NULL, questions come singly.
     */
    const char *parting;
    GPtrArray *results; /* while a batch runs */
    gssize room;        /* for more of their cells; below 0 the batch is cancelled */
};

/* Stands in for a connection that could not be made again. */
Db *db_new_lost(void);
void db_close(Db *db);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Db, db_close)

/*
 * Sends one batch of any number of statements, and returns its last result set (empty when it
 * has none). It fails if any statement did. The caller frees the rows.
 */
Rows *db_query(Db *db, const char *sql, GError **error) MUST_CHECK;
bool db_execute(Db *db, const char *sql, GError **error) MUST_CHECK;

/* For one query of any size: only a page of its rows is in memory at a time. */
bool db_stream(Db *db, const char *sql, DbPage page, void *data, GError **error) MUST_CHECK;

/* The first cell of a query, as a number. */
bool db_number(Db *db, const char *sql, gint64 *number, GError **error) MUST_CHECK;

/* For the drivers. */

enum {
    DB_LOGIN_TIMEOUT_SECONDS = 30,
    DB_CANCEL_POLL_MS = 50, /* how long a driver waits before it looks at the cancel flag again */
};

bool db_cancel_requested(const Db *db);
/* After each row: while a result is streamed, passes a full page on and empties it. */
void db_turn_page(const Db *db, Rows *rows);
/* After each whole result set, unless the request has failed by then. */
void db_end_result(Db *db, Rows *rows);
void db_notify(const Db *db, const char *text, bool cut);
/* These set *error and return false. detail may be empty, and refusal any other number. */
bool db_fail(int refusal, bool lock_timeout, const char *words, GError **error);
bool db_fail_interrupted(GError **error);
bool db_fail_lost(Db *db, const char *detail, GError **error);
bool db_fail_without_password(const DbOptions *options, GError **error);
