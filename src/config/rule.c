#include "config/rule.h"

#include "base/i18n.h"
#include "base/text.h"
#include "config/settings.h"

#define SECOND G_GINT64_CONSTANT(1000000000)

static const struct {
    const char *name;
    const char *symbol;
    gint64 nanoseconds;
} units[] = {
    {"day", "d", 86400 * SECOND}, {"hour", "h", 3600 * SECOND},   {"minute", "min", 60 * SECOND},
    {"second", "s", SECOND},      {"millisecond", "ms", 1000000}, {"microsecond", "us", 1000},
    {"nanosecond", "ns", 1},
};

/* 0 for an unknown unit. */
static gint64 unit_length(const char *word)
{
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        g_autofree char *plural = g_strconcat(units[i].name, "s", NULL);
        if (text_same(word, units[i].name) || text_same(word, plural) ||
            text_same(word, units[i].symbol))
            return units[i].nanoseconds;
    }
    return 0;
}

bool rule_parse_offset(const char *text, gint64 *nanoseconds)
{
    char *rest = NULL;
    const gint64 count = g_ascii_strtoll(text, &rest, 10);
    g_autofree char *word = g_strstrip(g_strdup(rest));
    const gint64 unit = count == 0 && *word == '\0' ? 1 : unit_length(word);
    if (rest == text || unit == 0 || count > 0 || count < -G_MAXINT64 / unit)
        return false;
    *nanoseconds = count * unit;
    return true;
}

bool rule_parse_gap(const char *text, gint64 *nanoseconds)
{
    g_autofree char *back = g_strconcat("-", text + strspn(text, " "), NULL);
    const bool read = rule_parse_offset(back, nanoseconds);
    *nanoseconds *= read ? -1 : 1;
    return read;
}

char *rule_offset_text(gint64 offset)
{
    static const char *const words[] = {"day", "second", "ms", "us", "ns"};
    const char *const *word = words;
    while (offset % unit_length(*word) != 0)
        word++;
    return offset == 0
               ? g_strdup("0")
               : g_strdup_printf("%" G_GINT64_FORMAT " %s", offset / unit_length(*word), *word);
}

static bool read_offset(const Source *source, const config_setting_t *setting, void *field,
                        GError **error)
{
    g_autofree char *text = NULL;
    if (!setting_value(source, setting, &text, error))
        return false;
    return rule_parse_offset(text, field) ||
           source_fail(source, setting, error,
                       _("end_offset must be 0 or a time back, such as \"-1 day\", \"-1 second\", "
                         "\"-3 ms\" or \"-100 ns\"."));
}

static bool read_gap(const Source *source, const config_setting_t *setting, void *field,
                     GError **error)
{
    g_autofree char *text = NULL;
    if (!setting_value(source, setting, &text, error))
        return false;
    return rule_parse_gap(text, field) ||
           source_fail(
               source, setting, error,
               _("load_gap must be 0 or a time, such as \"90 seconds\" or \"10 minutes\"."));
}

static bool read_watermark(const Source *source, const config_setting_t *group, void *field,
                           GError **error)
{
    static const Setting table[] = {
        {"delta", setting_names, offsetof(RuleWatermark, delta), true},
        {"table", setting_text, offsetof(RuleWatermark, table), false},
        {"value", setting_text, offsetof(RuleWatermark, value), false},
        {"name", setting_text, offsetof(RuleWatermark, name), false},
        {"entry", setting_value, offsetof(RuleWatermark, entry), false},
        {0},
    };
    const RuleWatermark *watermark = field;
    if (!settings_read(source, group, table, field, error))
        return false;
    if (g_strv_length(watermark->delta) > 2)
        return source_fail(source, settings_find(group, "delta"), error,
                           _("delta takes one or two columns."));
    return settings_need(source, group, "table", "value", error) &&
           settings_need(source, group, "value", "table", error) &&
           settings_need(source, group, "name", "table", error) &&
           settings_need(source, group, "entry", "name", error);
}

static bool read_surrogates(const Source *source, const config_setting_t *group, void *field,
                            GError **error)
{
    static const Setting table[] = {
        {"table", setting_text, offsetof(RuleSurrogates, table), true},
        {"time", setting_text, offsetof(RuleSurrogates, time), false},
        {"key", setting_text, offsetof(RuleSurrogates, key), false},
        {"name", setting_text, offsetof(RuleSurrogates, name), false},
        {"entry", setting_value, offsetof(RuleSurrogates, entry), false},
        {0},
    };
    const RuleSurrogates *keys = field;
    if (!settings_read(source, group, table, field, error))
        return false;
    if (keys->time == NULL && keys->key == NULL)
        return source_fail(source, group, error, _("In %s, the setting %s is missing."),
                           "surrogates", "time");
    return settings_need(source, group, "entry", "name", error);
}

static void child_free(void *data)
{
    RuleChild *child = data;
    FREE_EACH(g_free, child->table, child->column, child->parent_column);
    g_ptr_array_unref(child->children);
    g_free(child);
}

static bool read_children(const Source *source, const config_setting_t *list, void *field,
                          GError **error);

static bool read_child(const Source *source, const config_setting_t *group, void *children,
                       GError **error)
{
    static const Setting table[] = {
        {"table", setting_text, offsetof(RuleChild, table), true},
        {"column", setting_text, offsetof(RuleChild, column), true},
        {"parent_column", setting_text, offsetof(RuleChild, parent_column), true},
        {"children", read_children, offsetof(RuleChild, children), false},
        {0},
    };
    RuleChild *child = g_new0(RuleChild, 1);
    child->children = g_ptr_array_new_with_free_func(child_free);
    g_ptr_array_add(children, child);
    return settings_read(source, group, table, child, error);
}

static bool read_children(const Source *source, const config_setting_t *list, void *field,
                          GError **error)
{
    return settings_each_listed(source, list, read_child, *(GPtrArray **)field, error);
}

static const Setting rule_settings[] = {
    {"match", setting_names, offsetof(Rule, patterns), true},
    {"valid_from", setting_text, offsetof(Rule, valid_from), false},
    {"valid_to", setting_text, offsetof(Rule, valid_to), false},
    {"open", setting_value, offsetof(Rule, open), false},
    {"current", setting_text, offsetof(Rule, current), false},
    {"current_value", setting_value, offsetof(Rule, current_value), false},
    {"key", setting_names, offsetof(Rule, key), false},
    {"end_offset", read_offset, offsetof(Rule, end_offset), false},
    {"loaded_at", setting_text, offsetof(Rule, loaded_at), false},
    {"load", setting_text, offsetof(Rule, load), false},
    {"pending", setting_value, offsetof(Rule, pending), false},
    {"promote_to", setting_value, offsetof(Rule, promote_to), false},
    {"run", setting_text, offsetof(Rule, run), false},
    {"cycle", setting_text, offsetof(Rule, cycle), false},
    {"ignore", setting_names, offsetof(Rule, ignore), false},
    {"load_gap", read_gap, offsetof(Rule, load_gap), false},
    {"timezone", setting_timezone, offsetof(Rule, timezone), false},
    {"every", setting_every, offsetof(Rule, schedule), false},
    {"days", setting_days, offsetof(Rule, schedule), false},
    {"due", setting_due, offsetof(Rule, schedule), false},
    {"watermark", read_watermark, offsetof(Rule, watermark), false},
    {"surrogates", read_surrogates, offsetof(Rule, surrogates), false},
    {"children", read_children, offsetof(Rule, children), false},
    {"reload", setting_command, offsetof(Rule, reload), false},
    {"feeds", setting_names, offsetof(Rule, feeds), false},
    {0},
};

static const config_setting_t *find_any(const config_setting_t *group, const char *const *names)
{
    const config_setting_t *found = NULL;
    for (; found == NULL && *names != NULL; names++)
        found = settings_find(group, *names);
    return found;
}

static bool check_one_shape(const Source *source, const config_setting_t *group, GError **error)
{
    static const char *const of_versions[] = {"valid_from",    "valid_to",   "open", "current",
                                              "current_value", "end_offset", NULL};
    static const char *const of_batches[] = {"load", "pending", "promote_to", "cycle", NULL};
    const config_setting_t *versioned = find_any(group, of_versions);
    const config_setting_t *batch = find_any(group, of_batches);
    if (versioned == NULL || batch == NULL)
        return true;
    return source_fail(source, batch, error,
                       _("%s is for batch tables and %s for versioned ones. A rule describes one "
                         "or the other."),
                       config_setting_name(batch), config_setting_name(versioned));
}

static bool check_differ(const Source *source, const config_setting_t *group, const char *name,
                         const char *other, bool same, GError **error)
{
    const config_setting_t *setting = settings_find(group, name);
    if (setting == NULL || !same)
        return true;
    return source_fail(source, setting, error, _("%s must differ from %s."), name, other);
}

static bool check_rule(const Source *source, const config_setting_t *group, const Rule *rule,
                       GError **error)
{
    /* In a rule that only adds settings, a loader may supply the other of a pair. */
    return check_one_shape(source, group, error) &&
           settings_need(source, group, "valid_from", "valid_to", error) &&
           settings_need(source, group, "valid_to", "valid_from", error) &&
           (rule->valid_from == NULL ||
            settings_need(source, group, "current_value", "current", error)) &&
           settings_need(source, group, "promote_to", "pending", error) &&
           check_differ(source, group, "valid_to", "valid_from",
                        text_same(rule->valid_to, rule->valid_from), error) &&
           check_differ(source, group, "promote_to", "pending",
                        text_same(rule->promote_to, rule->pending), error);
}

static bool read_rule(const Source *source, const config_setting_t *group, void *rules,
                      GError **error)
{
    Rule *rule = g_new0(Rule, 1);
    rule->origin = source_origin(source, group);
    rule->children = g_ptr_array_new_with_free_func(child_free);
    g_ptr_array_add(rules, rule);
    if (!settings_read(source, group, rule_settings, rule, error))
        return false;
    rule->match = g_strjoinv(", ", rule->patterns);
    rule->has_end_offset = settings_find(group, "end_offset") != NULL;
    rule->has_load_gap = settings_find(group, "load_gap") != NULL;
    return check_rule(source, group, rule, error);
}

bool setting_rules(const Source *source, const config_setting_t *setting, void *field,
                   GError **error)
{
    return settings_each_listed(source, setting, read_rule, *(GPtrArray **)field, error);
}

static void rule_free(void *data)
{
    Rule *rule = data;
    FREE_EACH(g_free, rule->match, rule->origin, rule->valid_from, rule->valid_to, rule->open,
              rule->current, rule->current_value, rule->loaded_at, rule->load, rule->pending,
              rule->promote_to, rule->run, rule->cycle, rule->watermark.table,
              rule->watermark.value, rule->watermark.name, rule->watermark.entry,
              rule->surrogates.table, rule->surrogates.time, rule->surrogates.name,
              rule->surrogates.entry, rule->surrogates.key, rule->timezone);
    FREE_EACH(g_strfreev, rule->patterns, rule->key, rule->ignore, rule->watermark.delta,
              rule->reload, rule->feeds);
    g_ptr_array_unref(rule->children);
    g_free(rule);
}

GPtrArray *rule_list_new(void)
{
    return g_ptr_array_new_with_free_func(rule_free);
}
