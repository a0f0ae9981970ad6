/* Reads groups of settings into structs, as a table describes them. Private to this room. */
#pragma once

#include "config/source.h"

typedef bool (*SettingReader)(const Source *source, const config_setting_t *setting, void *field,
                              GError **error);

/* A table of these ends with a NULL name. */
typedef struct {
    const char *name;
    SettingReader read;
    size_t offset; /* of the field in the struct */
    bool required;
} Setting;

/* Refuses a key that is unknown, repeated or missing. Keys match in any letter case. */
bool settings_read(const Source *source, const config_setting_t *group, const Setting *table,
                   void *target, GError **error) MUST_CHECK;

/* The member of that name, or NULL. */
const config_setting_t *settings_find(const config_setting_t *group, const char *name);

/* Calls read, with target, for each member of { name = ...; } or of ( { ... }, { ... } ). */
bool settings_each_named(const Source *source, const config_setting_t *group, SettingReader read,
                         void *target, GError **error) MUST_CHECK;
bool settings_each_listed(const Source *source, const config_setting_t *list, SettingReader read,
                          void *target, GError **error) MUST_CHECK;

/* Fails where the group has the setting `name` without `needed`. */
bool settings_need(const Source *source, const config_setting_t *group, const char *name,
                   const char *needed, GError **error) MUST_CHECK;

/* One value or a list of them, each of which `read` puts into a char *. */
bool settings_read_list(const Source *source, const config_setting_t *setting, SettingReader read,
                        GStrv *field, GError **error) MUST_CHECK;

/* Into a char *: text that is not empty. */
bool setting_text(const Source *source, const config_setting_t *setting, void *field,
                  GError **error);
/* Into a char *: a column's value, as any text or as a whole number. */
bool setting_value(const Source *source, const config_setting_t *setting, void *field,
                   GError **error);
/* Into a char *: the IANA name of a time zone that this machine knows. */
bool setting_timezone(const Source *source, const config_setting_t *setting, void *field,
                      GError **error);
/* Into a bool. */
bool setting_flag(const Source *source, const config_setting_t *setting, void *field,
                  GError **error);
/* Into a GStrv: one name or a list of them. */
bool setting_names(const Source *source, const config_setting_t *setting, void *field,
                   GError **error);
/* Into a GStrv: a program and its arguments. */
bool setting_command(const Source *source, const config_setting_t *setting, void *field,
                     GError **error);
