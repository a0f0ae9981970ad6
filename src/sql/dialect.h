/*
 * How an engine spells SQL. Statements are named templates in the .sql files beside this one: a
 * dialect's own, else the portable one. The caller frees every string returned.
 */
#pragma once

#include "db/db.h"
#include "sql/column.h"

typedef struct {
    const char *title;        /* "SQL Server" */
    const char *const *files; /* template files, searched in order */
    bool cancels_surely;      /* a request that was cancelled cannot have run on to its commit */
    bool has_schemas;
    bool names_have_case; /* item and ITEM are always two tables */
    bool nests_little;    /* see flatten.h */

    bool has_time_types; /* else times are text, and sort as text */
    ColumnType (*classify)(const char *declared);
    bool (*can_sort)(const Column *column);
    char *(*text)(const char *text);
    /* A value as the engine printed it, spelled so that it reads back the same; else NULL. */
    char *(*value)(const Column *column, const char *text);
    /* For an engine that cannot be asked in SQL; may be NULL. */
    bool (*is_read_only)(const char *database);
} Dialect;

extern const Dialect dialect_sqlite;
extern const Dialect dialect_postgresql;
extern const Dialect dialect_sqlserver;
extern const Dialect dialect_babelfish;

/* Finds the dialect of a new connection, and sets its session up for reading. */
const Dialect *dialect_start(Db *db, Engine engine, int lock_timeout_ms, GError **error) MUST_CHECK;

bool dialect_set_session(const Dialect *dialect, Db *db, int lock_timeout_ms,
                         GError **error) MUST_CHECK;

/* Whether the dialect fills an optional template: that is, whether the engine can or must do this.
 */
bool sql_has(const Dialect *dialect, const char *template);

/*
 * Fills a template's {places} from pairs of name and SQL, whose text is never read as a place. A
 * place without a pair is filled with the template of that name.
 */
char *sql_fill(const Dialect *dialect, const char *template, ...) G_GNUC_NULL_TERMINATED;
char *sql_fill_list(const Dialect *dialect, const char *template, va_list pairs);

/* The same, as a line of a script. An optional one that is empty adds nothing. */
void sql_append(GString *script, const Dialect *dialect, const char *template,
                ...) G_GNUC_NULL_TERMINATED;

/*
 * Fills TEMPLATE.declared-type, with its size or else without, else TEMPLATE.kind-of-type, else
 * TEMPLATE. The places are {value} and {type}.
 */
char *sql_by_type(const Dialect *dialect, const char *template, const Column *column,
                  const char *value);

/* What to grant for a statement: an engine may know the right under another name. */
char *sql_right(const Dialect *dialect, const char *need);

/* The portable templates, which end every dialect's list of files. */
extern const char sql_portable[];

/* For dialects: the type whose name is the first word of `declared`. The list ends in NULL. */
typedef struct {
    const char *name;
    ColumnType type;
} TypeName;
ColumnType sql_type_named(const TypeName *names, const char *declared);
