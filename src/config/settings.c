#include "config/settings.h"

#include "base/i18n.h"
#include "base/text.h"

/* An element of a list goes by the list's name. */
static const char *name_of(const config_setting_t *setting)
{
    while (config_setting_name(setting) == NULL && !config_setting_is_root(setting))
        setting = config_setting_parent(setting);
    return config_setting_is_root(setting) ? "config" : config_setting_name(setting);
}

static guint length_of(const config_setting_t *setting)
{
    return (guint)config_setting_length(setting);
}

static bool is_sequence(const config_setting_t *setting)
{
    return config_setting_is_list(setting) || config_setting_is_array(setting);
}

const config_setting_t *settings_find(const config_setting_t *group, const char *name)
{
    for (guint i = 0; i < length_of(group); i++) {
        const config_setting_t *member = config_setting_get_elem(group, i);
        if (g_ascii_strcasecmp(config_setting_name(member), name) == 0)
            return member;
    }
    return NULL;
}

bool settings_each_named(const Source *source, const config_setting_t *group, SettingReader read,
                         void *target, GError **error)
{
    if (!config_setting_is_group(group))
        return source_fail(source, group, error, _("%s needs settings in braces: { name = ...; }."),
                           name_of(group));
    for (guint i = 0; i < length_of(group); i++) {
        const config_setting_t *member = config_setting_get_elem(group, i);
        if (settings_find(group, name_of(member)) != member)
            return source_fail(source, member, error, _("%s is given twice."), name_of(member));
        if (!read(source, member, target, error))
            return false;
    }
    return true;
}

bool settings_each_listed(const Source *source, const config_setting_t *list, SettingReader read,
                          void *target, GError **error)
{
    if (!is_sequence(list))
        return source_fail(source, list, error, _("%s must be a list: ( { ... }, { ... } )."),
                           name_of(list));
    for (guint i = 0; i < length_of(list); i++) {
        if (!read(source, config_setting_get_elem(list, i), target, error))
            return false;
    }
    return true;
}

static bool fail_unknown(const Source *source, const config_setting_t *member, const Setting *table,
                         GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(0, NULL, TRUE);
    for (const Setting *known = table; known->name != NULL; known++)
        g_ptr_array_add(names, (char *)known->name);
    const char *nearest = text_nearest(name_of(member), (const char *const *)names->pdata);
    if (nearest != NULL)
        return source_fail(source, member, error, _("Unknown setting %s. Did you mean %s?"),
                           name_of(member), nearest);
    g_autofree char *list = text_join(names, ", ");
    return source_fail(source, member, error, _("Unknown setting %s. Known here are: %s."),
                       name_of(member), list);
}

typedef struct {
    const Setting *table;
    char *target;
} Reading;

static bool read_member(const Source *source, const config_setting_t *member, void *data,
                        GError **error)
{
    const Reading *reading = data;
    for (const Setting *known = reading->table; known->name != NULL; known++) {
        if (text_same(known->name, name_of(member)))
            return known->read(source, member, reading->target + known->offset, error);
    }
    return fail_unknown(source, member, reading->table, error);
}

bool settings_read(const Source *source, const config_setting_t *group, const Setting *table,
                   void *target, GError **error)
{
    Reading reading = {table, target};
    if (!settings_each_named(source, group, read_member, &reading, error))
        return false;
    for (const Setting *known = table; known->name != NULL; known++) {
        if (known->required && settings_find(group, known->name) == NULL)
            return source_fail(source, group, error, _("In %s, the setting %s is missing."),
                               name_of(group), known->name);
    }
    return true;
}

bool settings_need(const Source *source, const config_setting_t *group, const char *name,
                   const char *needed, GError **error)
{
    const config_setting_t *setting = settings_find(group, name);
    if (setting == NULL || settings_find(group, needed) != NULL)
        return true;
    return source_fail(source, setting, error, _("%s needs %s beside it."), name, needed);
}

static bool read_string(const Source *source, const config_setting_t *setting, char **field,
                        GError **error)
{
    const char *text = config_setting_get_string(setting);
    if (text == NULL)
        return source_fail(source, setting, error, _("%s must be text in double quotes."),
                           name_of(setting));
    /* libconfig reads the \t of "sql01\test" as a tab. */
    if (strpbrk(text, "\t\n\r\f\a\b\v") != NULL || !g_utf8_validate(text, -1, NULL))
        return source_fail(source, setting, error,
                           _("%s holds a control character. Write a backslash as \\\\, and close "
                             "the quotes on the same line."),
                           name_of(setting));
    *field = g_strdup(text);
    return true;
}

bool setting_text(const Source *source, const config_setting_t *setting, void *field,
                  GError **error)
{
    if (g_strcmp0(config_setting_get_string(setting), "") == 0)
        return source_fail(source, setting, error, _("%s is empty."), name_of(setting));
    return read_string(source, setting, field, error);
}

/* libconfig 1.5 wraps a number beyond 32 bits without a word, and drops leading zeros. */
static bool is_as_written(const Source *source, const config_setting_t *setting, const char *number)
{
    g_autofree char *pattern =
        g_strdup_printf("\\b%s\\s*[=:]\\s*%sL*(?![\\w.])", name_of(setting), number);
    const char *line = source->lines[config_setting_source_line(setting) - 1];
    return g_regex_match_simple(pattern, line, G_REGEX_DEFAULT, G_REGEX_MATCH_DEFAULT);
}

bool setting_value(const Source *source, const config_setting_t *setting, void *field,
                   GError **error)
{
    const int type = config_setting_type(setting);
    if (type != CONFIG_TYPE_INT && type != CONFIG_TYPE_INT64)
        return read_string(source, setting, field, error);
    char **number = field;
    *number = g_strdup_printf("%lld", config_setting_get_int64(setting));
    return is_as_written(source, setting, *number) ||
           source_fail(source, setting, error,
                       _("Put the value of %s in double quotes, to keep every digit."),
                       name_of(setting));
}

bool setting_timezone(const Source *source, const config_setting_t *setting, void *field,
                      GError **error)
{
    if (!setting_text(source, setting, field, error))
        return false;
    /* GLib also takes paths and offsets, and reads UTC+1 as an hour west, as POSIX does. */
    const char *name = *(char **)field;
    const bool is_name = g_regex_match_simple("^[A-Z][A-Za-z_-]+(/[\\w+-]+)*\\z", name, 0, 0);
    g_autoptr(GTimeZone) zone = is_name ? g_time_zone_new_identifier(name) : NULL;
    return zone != NULL ||
           source_fail(source, setting, error,
                       _("\"%s\" is no time zone that this machine knows. Give an IANA name with "
                         "its capitals, such as \"Europe/Amsterdam\" or \"UTC\"."),
                       name);
}

bool setting_flag(const Source *source, const config_setting_t *setting, void *field,
                  GError **error)
{
    if (config_setting_type(setting) != CONFIG_TYPE_BOOL)
        return source_fail(source, setting, error, _("%s must be true or false, without quotes."),
                           name_of(setting));
    *(bool *)field = config_setting_get_bool(setting) != 0;
    return true;
}

bool settings_read_list(const Source *source, const config_setting_t *setting, SettingReader read,
                        GStrv *field, GError **error)
{
    const guint count = is_sequence(setting) ? length_of(setting) : 1;
    if (count == 0)
        return source_fail(source, setting, error, _("%s is empty."), name_of(setting));
    GStrv texts = *field = g_new0(char *, count + 1);
    for (guint i = 0; i < count; i++) {
        const config_setting_t *text =
            is_sequence(setting) ? config_setting_get_elem(setting, i) : setting;
        if (!read(source, text, &texts[i], error))
            return false;
    }
    return true;
}

bool setting_names(const Source *source, const config_setting_t *setting, void *field,
                   GError **error)
{
    return settings_read_list(source, setting, setting_text, field, error);
}

bool setting_command(const Source *source, const config_setting_t *setting, void *field,
                     GError **error)
{
    const guint count = is_sequence(setting) ? length_of(setting) : 0;
    GStrv words = g_new0(char *, count + 1);
    *(GStrv *)field = words;
    /* Unlike a name, an argument may be empty or span lines. */
    for (guint i = 0; i < count; i++) {
        words[i] = g_strdup(config_setting_get_string_elem(setting, (int)i));
        if (words[i] == NULL)
            break;
    }
    if (count > 0 && g_strv_length(words) == count)
        return true;
    return source_fail(source, setting, error,
                       _("%s must list a program and its arguments, as no shell is used: "
                         "[\"program\", \"argument\"]."),
                       name_of(setting));
}
