/* A table rule from the config. A setting that was left out is NULL. */
#pragma once

#include "config/schedule.h"

/* watermark = { delta = ["Modified"]; table = "etl.marks"; value = "mark"; name = "target"; } */
typedef struct {
    GStrv delta; /* one or two columns of the history table */
    char *table; /* where the loader keeps the watermark; NULL when there is none */
    char *value; /* its column there */
    char *name;  /* the column there that names the history table; NULL for a one-row table */
    char *entry; /* what that column holds, when not the history table's name */
} RuleWatermark;

/* surrogates = { table = "etl.keys"; time = "added_at"; name = "target"; } */
typedef struct {
    char *table; /* NULL when there are none */
    char *time;  /* when a key was added */
    char *key;   /* the column there that holds the history table's key; it or `time` is set */
    char *name;  /* as for a watermark; NULL when every key there is this table's */
    char *entry;
} RuleSurrogates;

/* children = ({ table = "line"; column = "order_id"; parent_column = "id"; children = (...); }) */
typedef struct {
    char *table;
    char *column;
    char *parent_column;
    GPtrArray *children; /* of RuleChild; never NULL */
} RuleChild;

/* A rule with neither valid_from nor load adds settings to a table that a loader recognises. */
typedef struct {
    GStrv patterns;
    char *match;  /* all of them, for a message */
    char *origin; /* "FILE:LINE" */

    char *valid_from;
    char *valid_to;
    char *open; /* "NULL", in any letter case, stands for SQL's NULL */
    char *current;
    char *current_value;
    GStrv key;
    bool has_end_offset;
    gint64 end_offset; /* nanoseconds, zero or negative */
    char *loaded_at;

    char *load;
    char *pending;
    char *promote_to;
    char *run;
    char *cycle;

    GStrv ignore;
    bool has_load_gap;
    gint64 load_gap; /* nanoseconds */
    char *timezone;
    Schedule schedule;
    RuleWatermark watermark;
    RuleSurrogates surrogates;
    GPtrArray *children; /* of RuleChild; never NULL */
    GStrv reload;
    GStrv feeds;
} Rule;

/* Reads "0", "-1 day", "-1 second", "-3 ms", "-100 ns" as nanoseconds. */
bool rule_parse_offset(const char *text, gint64 *nanoseconds);

/* Reads "0", "90 seconds", "5 minutes" as nanoseconds. */
bool rule_parse_gap(const char *text, gint64 *nanoseconds);

/* The other way, for an offset. The caller frees it. */
char *rule_offset_text(gint64 offset);

struct Source;
struct config_setting_t;

/* For this room: an array that owns its rules, and a reader into a field that holds one. */
GPtrArray *rule_list_new(void);

bool setting_rules(const struct Source *source, const struct config_setting_t *setting, void *field,
                   GError **error);
