#include "cli/intent.h"

#include "base/checks.h"
#include "base/i18n.h"

static bool read_accepted(const Arguments *arguments, Request *request, GError **error)
{
    if (!arguments_has(arguments, OPTION_ACCEPT))
        return true;
    g_autofree char *joined = g_strjoinv(",", arguments->values[OPTION_ACCEPT]);
    g_auto(GStrv) names = g_strsplit(joined, ",", -1);
    for (guint i = 0; names[i] != NULL; i++)
        request_add_accept(request, g_strstrip(names[i]));
    return check_names_valid((const char *const *)names, error);
}

static bool read_method(const Arguments *arguments, Request *request, GError **error)
{
    const char *method = arguments_text(arguments, OPTION_METHOD);
    request->procedures = g_strcmp0(method, "procedures") == 0;
    return method == NULL || request->procedures || g_str_equal(method, "script") ||
           error_set(error, ERROR_USAGE, _("--method takes script or procedures, not %s."), method);
}

static Request *read_options(const Arguments *arguments, ActionKind kind, GError **error)
{
    g_autoptr(Request) request = request_new(kind);
    request->to = g_strdup(arguments_text(arguments, OPTION_TO));
    request->before = g_strdup(arguments_text(arguments, OPTION_BEFORE));
    request->since = g_strdup(arguments_text(arguments, OPTION_SINCE));
    request->run = g_strdup(arguments_text(arguments, OPTION_RUN));
    request->to_run = g_strdup(arguments_text(arguments, OPTION_TO_RUN));
    request->cycle = g_strdup(arguments_text(arguments, OPTION_CYCLE));
    request->load = g_strdup(arguments_text(arguments, OPTION_LOAD));
    request->reason = g_strdup(arguments_text(arguments, OPTION_REASON));
    request->user = g_strdup(arguments_text(arguments, OPTION_USER));
    request->keep_set = arguments_has(arguments, OPTION_KEEP_SET);
    request->no_undo = arguments_has(arguments, OPTION_NO_UNDO);
    request->runs_at_once =
        arguments_has(arguments, OPTION_EXECUTE) && arguments_has(arguments, OPTION_YES) &&
        !arguments_has(arguments, OPTION_SAVE) && !arguments_has(arguments, OPTION_REVIEW);
    const bool valid =
        arguments_number(arguments, OPTION_LAST, 1, &request->last, error) &&
        arguments_number(arguments, OPTION_KEEP, 1, &request->keep, error) &&
        arguments_number(arguments, OPTION_OLDER_THAN, 0, &request->older_than, error) &&
        read_accepted(arguments, request, error) && read_method(arguments, request, error);
    return valid ? g_steal_pointer(&request) : NULL;
}

Request *intent_read(const Arguments *arguments, ActionKind kind, GError **error)
{
    Request *request = read_options(arguments, kind, error);
    if (request != NULL && kind == ACTION_UNDO)
        request->action = g_strdup(arguments->operands[0]);
    else if (request != NULL)
        for (guint i = 0; arguments->operands[i] != NULL; i++)
            request_add_table(request, arguments->operands[i]);
    return request;
}

static int count_targets(const Arguments *arguments)
{
    int count = 0;
    for (OptionId id = 0; id < OPTION_COUNT; id++)
        count += option_in(OPTIONS_TARGET, id) && arguments_has(arguments, id);
    const bool cycles_of_run =
        arguments_has(arguments, OPTION_RUN) && arguments_has(arguments, OPTION_LAST);
    return count - cycles_of_run;
}

Request *intent_read_rollback(const Arguments *arguments, GError **error)
{
    const int targets = count_targets(arguments);
    if (arguments->operands[0] == NULL && !arguments_has(arguments, OPTION_RUN) &&
        !arguments_has(arguments, OPTION_TO_RUN)) {
        error_set(error, ERROR_USAGE, _("Name a table."));
        arguments_append_usage(arguments, error);
    } else if (targets == 0) {
        error_set(error, ERROR_USAGE,
                  _("Say how far back: --to, --before, --last, --since, --run or --to-run. "
                    "The command loads lists a table's loads."));
    } else if (targets > 1) {
        error_set(error, ERROR_USAGE,
                  _("Give only one of --to, --before, --last, --since, --run and --to-run."));
    } else if (arguments_has(arguments, OPTION_KEEP_SET) && !arguments_has(arguments, OPTION_RUN)) {
        error_set(error, ERROR_USAGE, _("With rollback, --keep-set needs --run."));
    } else {
        return intent_read(arguments, ACTION_ROLLBACK, error);
    }
    return NULL;
}

Request *intent_read_defaults(const Arguments *arguments, GError **error)
{
    return read_options(arguments, ACTION_ROLLBACK, error);
}
