/* When a table's loads are due, as far as its rule says so: `every`, `days` and `due`. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* In `month_days`, beside the bits 1 to 31. */
enum { SCHEDULE_LAST_DAY = 0, SCHEDULE_FIRST_WORKDAY = 32, SCHEDULE_LAST_WORKDAY = 33 };

/* All zero where the rule says nothing. */
typedef struct {
    bool never;         /* every = "never": the table is never late */
    gint64 every;       /* seconds */
    guint weekdays;     /* bit 0 for Monday */
    guint64 month_days; /* a bit for each day of the month */
    bool has_due;
    int due; /* seconds since midnight */
} Schedule;

struct Source;
struct config_setting_t;

/* For this room: each reads its setting into a Schedule. */
bool setting_every(const struct Source *source, const struct config_setting_t *setting, void *field,
                   GError **error);
bool setting_days(const struct Source *source, const struct config_setting_t *setting, void *field,
                  GError **error);
bool setting_due(const struct Source *source, const struct config_setting_t *setting, void *field,
                 GError **error);
