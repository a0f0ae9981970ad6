#include "config/config.h"

#include "base/i18n.h"
#include "base/text.h"
#include "config/settings.h"

/* What may stand at the top of the file and in a profile alike. */
typedef struct {
    RunsSetting *runs;
    GPtrArray *relations;
    GStrv exclude;
} Shared;

struct Config {
    char *path;
    char *default_name;
    char *timezone;
    GPtrArray *profiles; /* of OwnedProfile */
    GPtrArray *rules;    /* for every connection */
    GPtrArray *chosen;   /* of Profile, made for a URL; each owns only its address */
    GPtrArray *no_branches;
    Shared shared;
    GPtrArray *exclude; /* the patterns of `shared` */
};

typedef struct {
    Profile profile;
    GPtrArray *own_rules;
    Shared shared;
} OwnedProfile;

/* A branch while its fallback is still a name. */
typedef struct {
    Branch branch;
    char *fallback_name;
} NamedBranch;

static void branch_free(void *data)
{
    NamedBranch *named = data;
    g_free(named->branch.name);
    g_hash_table_unref(named->branch.schemas);
    g_free(named->fallback_name);
    g_free(named);
}

static void shared_clear(Shared *shared)
{
    runs_setting_free(shared->runs);
    g_ptr_array_unref(shared->relations);
    g_strfreev(shared->exclude);
}

static void add_patterns(GPtrArray *all, GStrv patterns)
{
    for (; patterns != NULL && *patterns != NULL; patterns++)
        g_ptr_array_add(all, *patterns);
}

static void add_shared(Profile *profile, const Shared *shared)
{
    if (profile->runs == NULL)
        profile->runs = shared->runs;
    g_ptr_array_extend(profile->relations, shared->relations, NULL, NULL);
    add_patterns(profile->exclude, shared->exclude);
}

static void profile_free(void *data)
{
    OwnedProfile *owned = data;
    FREE_EACH(g_free, owned->profile.name, owned->profile.timezone);
    address_free(owned->profile.address);
    g_strfreev(owned->profile.password_command);
    g_strfreev(owned->profile.token_command);
    FREE_EACH(g_ptr_array_unref, owned->profile.rules, owned->profile.branches, owned->own_rules,
              owned->profile.relations, owned->profile.exclude);
    shared_clear(&owned->shared);
    g_free(owned);
}

static void chosen_free(void *data)
{
    Profile *profile = data;
    address_free(profile->address);
    g_free(profile);
}

/* Finds a Profile or a Branch: both start with their name. */
static const void *find_named(const GPtrArray *items, const char *name)
{
    G_STATIC_ASSERT(offsetof(Profile, name) == 0 && offsetof(Branch, name) == 0);
    for (guint i = 0; i < items->len; i++) {
        if (text_same(*(char **)items->pdata[i], name))
            return items->pdata[i];
    }
    return NULL;
}

static void append_choices(const GPtrArray *items, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < items->len; i++)
        g_ptr_array_add(names, *(char **)items->pdata[i]);
    g_autofree char *list = text_join(names, ", ");
    if (names->len > 0)
        error_append(error, _("Choose from: %s."), list);
}

static guint hash_schema(const void *name)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);
    return g_str_hash(lower);
}

static gboolean same_schema(const void *left, const void *right)
{
    return g_ascii_strcasecmp(left, right) == 0;
}

static bool read_schema(const Source *source, const config_setting_t *setting, void *schemas,
                        GError **error)
{
    char *there = NULL;
    if (!setting_text(source, setting, &there, error))
        return false;
    g_hash_table_insert(schemas, g_strdup(config_setting_name(setting)), there);
    return true;
}

static bool read_schemas(const Source *source, const config_setting_t *group, void *field,
                         GError **error)
{
    return settings_each_named(source, group, read_schema, *(GHashTable **)field, error);
}

static bool read_branch(const Source *source, const config_setting_t *group, void *branches,
                        GError **error)
{
    static const Setting table[] = {
        {"schemas", read_schemas, offsetof(NamedBranch, branch.schemas), false},
        {"fallback", setting_text, offsetof(NamedBranch, fallback_name), false},
        {0},
    };
    NamedBranch *named = g_new0(NamedBranch, 1);
    named->branch.name = g_strdup(config_setting_name(group));
    named->branch.schemas = g_hash_table_new_full(hash_schema, same_schema, g_free, g_free);
    g_ptr_array_add(branches, named);
    return settings_read(source, group, table, named, error);
}

static bool link_fallback(const Source *source, const config_setting_t *group, void *branches,
                          GError **error)
{
    NamedBranch *named = (NamedBranch *)find_named(branches, config_setting_name(group));
    if (named->fallback_name == NULL)
        return true;
    const config_setting_t *setting = settings_find(group, "fallback");
    const Branch *fallback = find_named(branches, named->fallback_name);
    if (fallback == NULL)
        return source_fail(source, setting, error, _("There is no branch %s to fall back to."),
                           named->fallback_name);
    for (const Branch *next = fallback; next != NULL; next = next->fallback) {
        if (next == &named->branch)
            return source_fail(source, setting, error, _("The branch %s falls back to itself."),
                               named->branch.name);
    }
    named->branch.fallback = fallback;
    return true;
}

static bool read_branches(const Source *source, const config_setting_t *group, void *field,
                          GError **error)
{
    GPtrArray *branches = *(GPtrArray **)field;
    return settings_each_named(source, group, read_branch, branches, error) &&
           settings_each_named(source, group, link_fallback, branches, error);
}

/* A config means the same files from whichever folder the program runs in. */
static void anchor_path(const Source *source, char **path)
{
    if (*path == NULL || g_path_is_absolute(*path))
        return;
    g_autofree char *folder = g_path_get_dirname(source->path);
    text_take(path, g_str_has_prefix(*path, "~/")
                        ? g_build_filename(g_get_home_dir(), *path + 2, NULL)
                        : g_build_filename(folder, *path, NULL));
}

static bool read_url(const Source *source, const config_setting_t *setting, void *field,
                     GError **error)
{
    g_autofree char *url = NULL;
    if (!setting_text(source, setting, &url, error))
        return false;
    g_autoptr(GError) problem = NULL;
    Address *address = address_parse(url, &problem);
    if (address == NULL)
        return source_fail(source, setting, error, "%s", problem->message);
    anchor_path(source, address->engine == ENGINE_SQLITE ? &address->location : &address->ca_file);
    *(Address **)field = address;
    return true;
}

static bool read_profile(const Source *source, const config_setting_t *group, void *profiles,
                         GError **error)
{
    static const Setting table[] = {
        {"url", read_url, offsetof(OwnedProfile, profile.address), true},
        {"production", setting_flag, offsetof(OwnedProfile, profile.production), false},
        {"read_only", setting_flag, offsetof(OwnedProfile, profile.read_only), false},
        {"password_command", setting_command, offsetof(OwnedProfile, profile.password_command),
         false},
        {"token_command", setting_command, offsetof(OwnedProfile, profile.token_command), false},
        {"timezone", setting_timezone, offsetof(OwnedProfile, profile.timezone), false},
        {"tables", setting_rules, offsetof(OwnedProfile, own_rules), false},
        {"runs", setting_runs, offsetof(OwnedProfile, shared.runs), false},
        {"relations", setting_relations, offsetof(OwnedProfile, shared.relations), false},
        {"exclude", setting_names, offsetof(OwnedProfile, shared.exclude), false},
        {"branches", read_branches, offsetof(OwnedProfile, profile.branches), false},
        {0},
    };
    OwnedProfile *owned = g_new0(OwnedProfile, 1);
    owned->profile.name = g_strdup(config_setting_name(group));
    owned->profile.rules = g_ptr_array_new();
    owned->profile.branches = g_ptr_array_new_with_free_func(branch_free);
    owned->own_rules = rule_list_new();
    owned->profile.relations = g_ptr_array_new();
    owned->profile.exclude = g_ptr_array_new();
    owned->shared.relations = relation_list_new();
    g_ptr_array_add(profiles, owned);
    if (!settings_read(source, group, table, owned, error))
        return false;
    return owned->profile.token_command == NULL || owned->profile.password_command == NULL ||
           source_fail(source, settings_find(group, "token_command"), error,
                       _("A profile has a token_command or a password_command, not both."));
}

static bool read_profiles(const Source *source, const config_setting_t *group, void *field,
                          GError **error)
{
    return settings_each_named(source, group, read_profile, *(GPtrArray **)field, error);
}

static bool read_file(Config *config, GError **error)
{
    static const Setting table[] = {
        {"default", setting_text, offsetof(Config, default_name), false},
        {"profiles", read_profiles, offsetof(Config, profiles), false},
        {"tables", setting_rules, offsetof(Config, rules), false},
        {"runs", setting_runs, offsetof(Config, shared.runs), false},
        {"relations", setting_relations, offsetof(Config, shared.relations), false},
        {"exclude", setting_names, offsetof(Config, shared.exclude), false},
        {"timezone", setting_timezone, offsetof(Config, timezone), false},
        {0},
    };
    g_autoptr(Source) source = source_read(config->path, error);
    if (source == NULL)
        return false;
    const config_setting_t *root = config_root_setting(&source->tree);
    if (!settings_read(source, root, table, config, error))
        return false;
    add_patterns(config->exclude, config->shared.exclude);
    FOR_EACH (OwnedProfile, owned, config->profiles) {
        add_shared(&owned->profile, &owned->shared);
        add_shared(&owned->profile, &config->shared);
        g_ptr_array_extend(owned->profile.rules, owned->own_rules, NULL, NULL);
        g_ptr_array_extend(owned->profile.rules, config->rules, NULL, NULL);
        if (owned->profile.timezone == NULL)
            owned->profile.timezone = g_strdup(config->timezone);
    }
    if (config->default_name == NULL || find_named(config->profiles, config->default_name) != NULL)
        return true;
    source_fail(source, settings_find(root, "default"), error, _("There is no profile %s."),
                config->default_name);
    append_choices(config->profiles, error);
    return false;
}

Config *config_load(const char *path, GError **error)
{
    g_autoptr(Config) config = g_new0(Config, 1);
    config->path = path != NULL
                       ? g_strdup(path)
                       : g_build_filename(g_get_user_config_dir(), PACKAGE_NAME, "config", NULL);
    config->profiles = g_ptr_array_new_with_free_func(profile_free);
    config->rules = rule_list_new();
    config->chosen = g_ptr_array_new_with_free_func(chosen_free);
    config->no_branches = g_ptr_array_new();
    config->shared.relations = relation_list_new();
    config->exclude = g_ptr_array_new();
    const bool absent = path == NULL && !g_file_test(config->path, G_FILE_TEST_EXISTS);
    return absent || read_file(config, error) ? g_steal_pointer(&config) : NULL;
}

void config_free(Config *config)
{
    if (config == NULL)
        return;
    FREE_EACH(g_free, config->path, config->default_name, config->timezone);
    FREE_EACH(g_ptr_array_unref, config->profiles, config->rules, config->chosen,
              config->no_branches, config->exclude);
    shared_clear(&config->shared);
    g_free(config);
}

const char *config_path(const Config *config)
{
    return config->path;
}

const GPtrArray *config_profiles(const Config *config)
{
    return config->profiles;
}

bool config_has_default(const Config *config)
{
    return config->default_name != NULL || config->profiles->len == 1;
}

static const Profile *find_profile(const Config *config, const char *name, GError **error)
{
    if (name == NULL && config->profiles->len == 1)
        return config->profiles->pdata[0];
    const Profile *profile =
        find_named(config->profiles, name != NULL ? name : config->default_name);
    if (profile != NULL)
        return profile;
    if (name != NULL)
        error_set(error, ERROR_USAGE, _("There is no profile %s in %s."), name, config->path);
    else
        error_set(error, ERROR_USAGE,
                  _("Say where to connect: give -d URL, or -p with a profile from %s."),
                  config->path);
    append_choices(config->profiles, error);
    return NULL;
}

const Profile *config_choose(Config *config, const char *name, const char *url, GError **error)
{
    if (url == NULL)
        return find_profile(config, name, error);
    const Profile bare = {.timezone = config->timezone,
                          .rules = config->rules,
                          .branches = config->no_branches,
                          .runs = config->shared.runs,
                          .relations = config->shared.relations,
                          .exclude = config->exclude};
    const Profile *model = name == NULL ? &bare : find_profile(config, name, error);
    Address *address = model == NULL ? NULL : address_parse(url, error);
    if (address == NULL)
        return NULL;
    Profile *profile = g_memdup2(model, sizeof *model);
    profile->address = address;
    g_ptr_array_add(config->chosen, profile);
    return profile;
}

const Branch *profile_branch(const Profile *profile, const char *name, GError **error)
{
    const Branch *branch = find_named(profile->branches, name);
    if (branch == NULL) {
        error_set(error, ERROR_USAGE, _("The profile has no branch %s."), name);
        append_choices(profile->branches, error);
    }
    return branch;
}
