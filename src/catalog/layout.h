/* What a table's columns mean. Columns and tables belong to the catalog; NULL is "none". */
#pragma once

#include "base/checks.h"
#include "catalog/table.h"
#include "config/rule.h"

typedef enum {
    SHAPE_NONE, /* listed, but with nothing to roll back: `checks` says why */
    SHAPE_VERSIONED,
    SHAPE_BATCH,
    SHAPE_CHECKPOINTED, /* only its checkpoints show its loads */
} ShapeKind;

/* The rows of a shared bookkeeping table that belong to one history table. */
typedef struct {
    const Table *table;
    const Column *column; /* the watermark, or the time that a key was added, if known */
    char *where;          /* on alias t */
    GPtrArray *key;       /* of Column: what singles a watermark's row out */
    Phrase *doubt;        /* what is missing or unclear, if anything */
} Bookkeeping;

typedef struct {
    const Table *table;
    const Column *column;
    const Column *parent_column;
    GPtrArray *children;
} Child;

typedef struct Layout {
    ShapeKind shape;
    const char *loader; /* its name; NULL when only a rule describes the table */
    const Rule *rule;
    void *own;    /* what else the loader knows of the table, in one block of memory; or NULL */
    bool guessed; /* from the names of its columns alone */
    bool has_checkpoints;
    GPtrArray *checks; /* what blocks or warns whatever the target */

    const Column *valid_from;
    const Column *valid_to;
    const Column *current;
    const Column *loaded_at;
    GPtrArray *ignored; /* of Column: ordinary data, whatever it looks like */
    GPtrArray *key;
    char *open;       /* as a rule's */
    char *usual_open; /* the loader's marker, for a table with no open row to learn it from */
    char *current_value;
    gint64 load_gap; /* nanoseconds */
    gint64 end_offset;
    bool has_load_gap;
    bool offset_known;
    bool doubts_current;  /* the flag's name may be the business's, so the rows must agree */
    bool many_current;    /* a key may have several current rows */
    bool utc;             /* unzoned stamps are known to be in UTC */
    const char *timezone; /* the loader's, by the config; or NULL */

    bool key_from_index; /* the rule leaves the key to a unique index */

    const Column *load; /* also of a versioned table that goes by its run column */
    const Column *run;
    const Column *cycle;
    const char *pending;
    bool epoch; /* batch values are seconds since 1970 */

    GPtrArray *delta; /* of Column; empty without a watermark */
    Bookkeeping watermark;
    Bookkeeping surrogates;
    const Column *key_hash;       /* with surrogate_hash, ties a version to its surrogate key */
    const Column *surrogate_hash; /* in the surrogates' table */
    GPtrArray *children;          /* of Child */
} Layout;

Layout *layout_new(ShapeKind shape, const char *loader);
void layout_free(Layout *layout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Layout, layout_free)

/* A known loader wrote the table, and only ever adds and closes rows. */
bool layout_is_loaders(const Layout *layout);

/* Only the names of its columns say which of them hold the stamps. */
bool layout_is_guessed(const Layout *layout);

/* "checkpoint", "loader" or "assumed"; NULL without loads. gettext() knows them. */
const char *layout_evidence(const Layout *layout);

/* The same for what goes by the stamps. */
const char *layout_stamps_evidence(const Layout *layout);

/* No loader has claimed it, as a history table or as its own bookkeeping. */
bool layout_is_missing(const Table *table);

/* Gives an unclaimed table that has these two columns a layout, and returns it; else NULL. */
Layout *layout_claim(Table *table, const char *loader, const char *start, const char *end);

void bookkeeping_clear(Bookkeeping *bookkeeping);

/* Appends a Child, whose own children start empty. */
Child *layout_add_child(GPtrArray *children, const Table *table, const Column *column,
                        const Column *parent_column);

/* False for a table that is listed, and has nothing to roll back. */
bool layout_has_loads(const Layout *layout);

/* The column that says which load wrote a row, or NULL. */
const Column *layout_stamp_column(const Layout *layout);

/* "yres", "dbt", "dlt", "kimball", "rule" or "checkpoint". */
const char *layout_name(const Layout *layout);

/* "versioned", "batch", "checkpointed" or "none". */
const char *layout_shape_name(const Layout *layout);

/* The settings in force, as they would stand in a rule. The caller frees it. */
char *layout_describe(const Layout *layout);

/* Text as it stands in a rule. The caller frees it. */
char *layout_quote(const char *text);

/* A rule's value, in which the word NULL stands for NULL. */
const char *layout_value(const char *setting);

/* The stored columns, and the generated ones that the layout names. The caller unrefs the array. */
GPtrArray *layout_columns(const Table *table);
