/* `status`: whether the last loads are all right. */
#include "actions/holders.h"
#include "actions/status.h"
#include "base/i18n.h"
#include "base/text.h"
#include "catalog/lookup.h"
#include "cli/board.h"
#include "cli/context.h"
#include "cli/output.h"
#include "cli/signals.h"

typedef enum { FORMAT_TEXT, FORMAT_NAGIOS, FORMAT_PROMETHEUS, FORMAT_COUNT } Format;

typedef struct {
    Context *context;
    Board *board;
    Format format;
    Viewpoint viewpoint;
    GHashTable *found; /* the operands that some warehouse has a table for */
} Round;

static bool refuse_pair(const Arguments *arguments, OptionId one, OptionId other, GError **error)
{
    g_autofree char *first = g_strconcat("--", option_table[one].name, NULL);
    g_autofree char *second = g_strconcat("--", option_table[other].name, NULL);
    return !arguments_has(arguments, one) || !arguments_has(arguments, other) ||
           error_set(error, ERROR_USAGE, _("Give %s or %s, not both."), first, second);
}

static bool read_options(Round *round, GError **error)
{
    static const char *const formats[FORMAT_COUNT] = {"text", "nagios", "prometheus"};
    const Arguments *arguments = round->context->arguments;
    const char *format = arguments_text(arguments, OPTION_FORMAT);
    while (format != NULL && round->format < FORMAT_COUNT &&
           !text_same(format, formats[round->format]))
        round->format++;
    if (round->format == FORMAT_COUNT)
        return error_set(error, ERROR_USAGE,
                         _("--format takes text, nagios or prometheus, not %s."), format);
    round->board->several = arguments_has(arguments, OPTION_ALL_PROFILES);
    round->board->named = arguments->operands[0] != NULL;
    round->viewpoint.looks_back = arguments_has(arguments, OPTION_NOW);
    return refuse_pair(arguments, OPTION_FORMAT, OPTION_JSON, error) &&
           refuse_pair(arguments, OPTION_ALL_PROFILES, OPTION_PROFILE, error) &&
           refuse_pair(arguments, OPTION_ALL_PROFILES, OPTION_DATABASE, error) &&
           refuse_pair(arguments, OPTION_ALL_PROFILES, OPTION_BRANCH, error) &&
           arguments_time(arguments, OPTION_NOW, &round->viewpoint.now, error);
}

static bool judge_table(Round *round, const Table *table, GError **error)
{
    Context *context = round->context;
    Viewpoint viewpoint = round->viewpoint.looks_back ? round->viewpoint : viewpoint_now();
    g_autoptr(GError) problem = NULL;
    g_autoptr(Observation) seen = status_observe(
        context->warehouse, table, viewpoint.looks_back ? &viewpoint.now : NULL, 0, &problem);
    if (seen == NULL && (context_must_stop(problem) || table->layout == NULL)) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return false;
    }
    if (seen == NULL) {
        holders_explain(context->warehouse, context->profile, NULL, &problem);
        board_add(round->board, table->label, NULL, health_unknown(FINDING_UNREADABLE, problem));
        return true;
    }
    viewpoint.server_offset = seen->server_offset;
    board_add(round->board, table->label, status_way_back(table->layout, seen->timeline->checks),
              health_judge(seen->timeline, seen->damage, &viewpoint));
    return signals_check(error);
}

/* Among several warehouses, a name need only be one's. */
static GPtrArray *choose_tables(const Round *round, GError **error)
{
    const Warehouse *warehouse = round->context->warehouse;
    const char *const *names = (const char *const *)round->context->arguments->operands;
    if (names[0] == NULL)
        return g_ptr_array_ref(warehouse->catalog->listed);
    if (!round->board->several)
        return lookup_tables(warehouse, names, error);
    GPtrArray *chosen = g_ptr_array_new();
    for (; *names != NULL; names++) {
        g_autoptr(GPtrArray) tables =
            lookup_tables(warehouse, (const char *[]){*names, NULL}, NULL);
        for (guint i = 0; tables != NULL && i < tables->len; i++) {
            const Table *table = tables->pdata[i];
            if (table->layout != NULL)
                g_hash_table_add(round->found, (gpointer)*names);
            if (table->layout != NULL && !g_ptr_array_find(chosen, table, NULL))
                g_ptr_array_add(chosen, (gpointer)table);
        }
    }
    return chosen;
}

static bool judge_tables(Round *round, GError **error)
{
    if (!context_connect(round->context, error))
        return false;
    g_autoptr(GPtrArray) tables = choose_tables(round, error);
    /* The tables of other warehouses would keep the check green. */
    if (tables != NULL && tables->len == 0 && round->board->several && !round->board->named)
        return error_set(error, ERROR_USAGE, _("No history table was recognised."));
    if (tables == NULL)
        return false;
    g_autoptr(Rehearsal) rehearsal =
        status_rehearse(round->context->warehouse, tables,
                        round->viewpoint.looks_back ? &round->viewpoint.now : NULL);
    FOR_EACH (const Table, table, tables) {
        if (!judge_table(round, table, error))
            return false;
    }
    return true;
}

/* To a monitoring system, and among several, a warehouse that cannot be read is a finding. */
static bool judge_warehouse(Round *round, GError **error)
{
    Context *context = round->context;
    const Profile *profile = context->profile;
    board_add_warehouse(round->board,
                        profile->name != NULL ? profile->name : profile->address->label);
    g_autoptr(GError) problem = NULL;
    if (judge_tables(round, &problem))
        return true;
    const ErrorCode code = error_code(problem);
    if (code == ERROR_INTERRUPTED ||
        (!round->board->several && (round->format == FORMAT_TEXT || code == ERROR_USAGE))) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return false;
    }
    holders_explain(context->warehouse, profile, NULL, &problem);
    board_add(round->board, NULL, NULL, health_unknown(FINDING_UNREACHABLE, problem));
    return true;
}

static bool judge_all_profiles(Round *round, GError **error)
{
    Context *context = round->context;
    int timeout = 0;
    if (!arguments_milliseconds(context->arguments, OPTION_LOCK_TIMEOUT, &timeout, error))
        return false;
    context->config = config_load(arguments_text(context->arguments, OPTION_CONFIG), error);
    if (context->config == NULL)
        return false;
    const GPtrArray *profiles = config_profiles(context->config);
    if (profiles->len == 0)
        return error_set(error, ERROR_USAGE, _("There is no profile in %s."),
                         config_path(context->config));
    FOR_EACH (const Profile, profile, profiles) {
        context_switch(context, profile);
        if (!judge_warehouse(round, error))
            return false;
    }
    const bool all_reached = board_sort(round->board) != FINDING_UNREACHABLE;
    for (GStrv name = context->arguments->operands; all_reached && *name != NULL; name++) {
        if (!g_hash_table_contains(round->found, *name))
            return error_set(error, ERROR_USAGE, _("No profile has a history table %s."), *name);
    }
    return true;
}

static bool print(const Round *round, GError **error)
{
    Context *context = round->context;
    const Board *board = round->board;
    context->exit_status = board_sort(round->board) != FINDING_NONE ? ERROR_FINDINGS : 0;
    /* A check that watches nothing must not stay green. */
    if (board->lines->len == 0 && round->format == FORMAT_NAGIOS)
        return error_set(error, ERROR_USAGE, "No history table was recognised.");
    if (context->report != NULL)
        board_report(board, context->report);
    else if (round->format == FORMAT_NAGIOS)
        context->exit_status = board_print_nagios(board);
    else if (round->format == FORMAT_PROMETHEUS)
        board_print_prometheus(board);
    else
        board_print_text(board);
    if (board->lines->len == 0 && context->report == NULL)
        output_note(_("No history table was recognised here. The command check lists the others, "
                      "and suggests a rule for one that you name."));
    return true;
}

static bool run(Context *context, GError **error)
{
    g_autoptr(Board) board = board_new();
    g_autoptr(GHashTable) found = g_hash_table_new(g_str_hash, g_str_equal);
    Round round = {.context = context, .board = board, .found = found};
    context->only_reads = true;
    context->cache_folder = cache_usual_folder();
    if (!read_options(&round, error))
        return false;
    const bool judged = board->several
                            ? judge_all_profiles(&round, error)
                            : context_choose(context, error) && judge_warehouse(&round, error);
    return judged && print(&round, error);
}

const Command cmd_status = {
    .name = "status",
    .synopsis = "[TABLE...]",
    .summary = N_("say which loads failed, or are late, stuck or odd"),
    .details =
        N_("Judges each table's last load by the table's own history: failed, late, stuck, slow, "
           "empty, far too large or small, or damaged. It writes nothing. It exits with 8 if "
           "there is a finding, and under --format nagios with a plugin's 0 to 3."),
    .example = "--all-profiles --format nagios",
    .max_operands = OPERANDS_ANY,
    .options = OPTIONS_READ | OPTION(FORMAT) | OPTION(ALL_PROFILES) | OPTION(NOW),
    .run = run,
};
