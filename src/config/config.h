/* The config file, and the profile that a run connects with. */
#pragma once

#include "config/address.h"
#include "config/rule.h"
#include "config/runs.h"

/* branches = { dev = { schemas = { ODS = "ODS_dev"; }; fallback = "main"; }; main = {}; } */
typedef struct Branch {
    char *name;
    GHashTable *schemas;           /* the schema as users name it -> the schema on this branch */
    const struct Branch *fallback; /* NULL: the schemas as users name them */
} Branch;

typedef struct {
    char *name; /* NULL for a bare URL */
    Address *address;
    bool production;
    bool read_only;
    GStrv password_command;  /* or NULL */
    GStrv token_command;     /* or NULL; it takes the place of any password */
    char *timezone;          /* of its loaders: the profile's own, else the file's, else NULL */
    GPtrArray *rules;        /* of const Rule: the profile's own, then the file's */
    GPtrArray *branches;     /* of Branch */
    const RunsSetting *runs; /* the profile's own, else the file's, else NULL */
    GPtrArray *relations;    /* of const Relation: the profile's own, then the file's */
    GPtrArray *exclude;      /* of patterns, likewise */
} Profile;

typedef struct Config Config;

/* With a NULL path, reads the default file, which may be absent. */
Config *config_load(const char *path, GError **error) MUST_CHECK;
void config_free(Config *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Config, config_free)

/* The file that was read, or would have been. */
const char *config_path(const Config *config);

/* Of Profile, in the file's order. */
const GPtrArray *config_profiles(const Config *config);

/* False when neither `default` nor a sole profile says where to connect. */
bool config_has_default(const Config *config);

/*
 * The profile for -p NAME and -d URL, either of which may be NULL. With both, the URL replaces
 * the profile's. The config owns the result.
 */
const Profile *config_choose(Config *config, const char *name, const char *url,
                             GError **error) MUST_CHECK;

const Branch *profile_branch(const Profile *profile, const char *name, GError **error) MUST_CHECK;
