/* The settings that describe a whole warehouse: its run log, and its relations. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* runs = { table = "etl.batch_log"; id = "batch_id"; started = "started_at"; ... } */
typedef struct {
    char *origin; /* "FILE:LINE" */
    char *table;  /* a table or a view; NULL with a query */
    char *query;

    char *id; /* columns: all but the first two may be NULL */
    char *started;
    char *finished;
    char *status;
    char *target;
    char *error;

    GStrv succeeded; /* values of `status`; each may be NULL */
    GStrv running;
    char *rolled_back;
} RunsSetting;

/* { table = "fact.*"; column = "customer_sk"; parent = "dim.customer"; parent_column = "sk"; } */
typedef struct {
    char *origin;
    char *table; /* a name or a pattern */
    GStrv columns;
    char *parent;
    GStrv parent_columns;
} Relation;

void runs_setting_free(RunsSetting *runs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunsSetting, runs_setting_free)

/* Whether a status is this one, apart from letter case and outer blanks. 1 is true, 0 false. */
bool runs_status_is(const char *status, const char *value);

/* The same for any of a list, which may be NULL. */
bool runs_status_in(const char *status, GStrv values);

/* An array that owns its Relations. */
GPtrArray *relation_list_new(void);

struct Source;
struct config_setting_t;

/* For this room: readers into a RunsSetting *, and into a field that holds such an array. */
bool setting_runs(const struct Source *source, const struct config_setting_t *setting, void *field,
                  GError **error);
bool setting_relations(const struct Source *source, const struct config_setting_t *setting,
                       void *field, GError **error);
