#include "cli/context.h"

#include "actions/holders.h"
#include "actions/survey.h"
#include "base/i18n.h"
#include "base/text.h"
#include "cli/output.h"
#include "cli/signals.h"
#include "config/password.h"
#include "loaders/loaders.h"

enum { DEFAULT_LOCK_TIMEOUT_MS = 10000 };

static bool explain_first_run(const Config *config, GError **error)
{
    return error_set(error, ERROR_USAGE,
                     _("Say which warehouse to open.\n"
                       "\n"
                       "  loadrewind demo                          try a sample warehouse\n"
                       "  loadrewind -d sqlserver://user@host/db   SQL Server\n"
                       "  loadrewind -d postgresql://user@host/db  PostgreSQL\n"
                       "  loadrewind -d warehouse.db               SQLite\n"
                       "\n"
                       "To keep a connection, write a profile in %s: see man loadrewind.conf."),
                     config_path(config));
}

static void list_profiles(const GPtrArray *profiles)
{
    int width = 0;
    for (guint i = 0; i < profiles->len; i++)
        width = MAX(width, text_width(((const Profile *)profiles->pdata[i])->name));
    for (guint i = 0; i < profiles->len; i++) {
        const Profile *profile = profiles->pdata[i];
        output_note("%3u  %-*s  %s  %s", i + 1, width, profile->name, profile->address->label,
                    profile->production ? _("PRODUCTION") : "");
    }
}

static const Profile *ask_for_profile(Config *config, GError **error)
{
    const GPtrArray *profiles = config_profiles(config);
    list_profiles(profiles);
    g_autofree char *answer = output_ask(_("Which profile? Type its number or name:"));
    if (!signals_check(error))
        return NULL;
    guint64 number = 0;
    if (answer != NULL && g_ascii_string_to_unsigned(answer, 10, 1, profiles->len, &number, NULL))
        return profiles->pdata[number - 1];
    return config_choose(config, answer != NULL && *answer != '\0' ? answer : NULL, NULL, error);
}

bool context_choose(Context *context, GError **error)
{
    if (context->profile != NULL)
        return true;
    context->config = config_load(arguments_text(context->arguments, OPTION_CONFIG), error);
    if (context->config == NULL)
        return false;
    const char *name = arguments_text(context->arguments, OPTION_PROFILE);
    const char *url = arguments_text(context->arguments, OPTION_DATABASE);
    const bool undecided = name == NULL && url == NULL && !config_has_default(context->config);
    if (undecided && config_profiles(context->config)->len == 0)
        return explain_first_run(context->config, error);
    context->profile = undecided && context->report == NULL && output_can_ask()
                           ? ask_for_profile(context->config, error)
                           : config_choose(context->config, name, url, error);
    return context->profile != NULL;
}

/* Asks only once a login has failed without one: the engine may have a source of its own. */
static Warehouse *open_with_password(Context *context, WarehouseOptions *options, GError **error)
{
    if (address_takes_password(context->profile->address) &&
        context->profile->token_command == NULL &&
        !password_find(context->profile, &context->password, error))
        return NULL;
    options->password = context->password;
    Warehouse *warehouse = survey_open(options, error);
    if (warehouse != NULL || !context->wants_password || context->password != NULL)
        return warehouse;

    context->password = password_prompt(context->profile);
    if (context->password == NULL && !atomic_load(options->cancel))
        return NULL;
    g_clear_error(error);
    options->password = context->password;
    return signals_check(error) ? survey_open(options, error) : NULL;
}

static void tell_waiting(const char *text, void *data G_GNUC_UNUSED)
{
    output_note("%s", text);
}

bool context_connect(Context *context, GError **error)
{
    const Arguments *arguments = context->arguments;
    WarehouseOptions options = {
        .loaders = loaders_all,
        .read_only = context->only_reads || arguments_has(arguments, OPTION_READ_ONLY),
        .cache_folder = context->cache_folder,
        .lock_timeout_ms = DEFAULT_LOCK_TIMEOUT_MS,
        .cancel = signals_cancel_flag(),
        .wants_password = &context->wants_password,
        .waiting = {tell_waiting, NULL},
    };
    if (!arguments_milliseconds(arguments, OPTION_LOCK_TIMEOUT, &options.lock_timeout_ms, error) ||
        !context_choose(context, error))
        return false;
    options.profile = context->profile;
    const char *branch = arguments_text(arguments, OPTION_BRANCH);
    if (branch != NULL) {
        options.branch = profile_branch(context->profile, branch, error);
        if (options.branch == NULL)
            return false;
    }
    context->warehouse = open_with_password(context, &options, error);
    return context->warehouse != NULL;
}

void context_switch(Context *context, const Profile *profile)
{
    g_clear_pointer(&context->warehouse, warehouse_close);
    g_clear_pointer(&context->password, password_free);
    context->wants_password = false;
    context->profile = profile;
}

void context_name_holders(Context *context, const Plan *plan, GError **error)
{
    if (!context->named_holders && context->profile != NULL)
        holders_explain(context->warehouse, context->profile, plan, error);
    context->named_holders = true;
}

void context_clear(Context *context)
{
    context_switch(context, NULL);
    g_clear_pointer(&context->config, config_free);
    g_clear_pointer(&context->cache_folder, g_free);
    g_clear_pointer(&context->report, json_decref);
}

bool context_must_stop(const GError *error)
{
    return error_code(error) == ERROR_CONNECTION || error_code(error) == ERROR_INTERRUPTED;
}
