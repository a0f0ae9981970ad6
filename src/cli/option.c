#include "cli/option.h"

#include "base/i18n.h"

G_STATIC_ASSERT(OPTION_COUNT <= 64);

const Option option_table[OPTION_COUNT] = {
    [OPTION_TO] = {"to", 0, "X", N_("keep load X (an id or an ISO time), remove later ones")},
    [OPTION_BEFORE] = {"before", 0, "X", N_("remove load X and later ones")},
    [OPTION_LAST] = {"last", 0, "N", N_("remove the newest N loads; with --run, N cycles")},
    [OPTION_SINCE] = {"since", 0, "TIME", N_("the loads or actions from this date or time on")},
    [OPTION_RUN] = {"run", 0, "ID", N_("the run to act on")},
    [OPTION_TO_RUN] = {"to-run", 0, "ID", N_("keep this run, remove later ones")},
    [OPTION_CYCLE] = {"cycle", 0, "ID", N_("only the loads of this cycle")},
    [OPTION_LOAD] = {"load", 0, "ID", N_("the load to act on")},
    [OPTION_KEEP_SET] = {"keep-set", 0, NULL, N_("keep the emptied load listed, for repeat")},
    [OPTION_LABEL] = {"label", 0, "TEXT", N_("the checkpoint's name (c1, c2...)")},
    [OPTION_KEEP] = {"keep", 0, "N", N_("drop all but the newest N checkpoints")},
    [OPTION_DROP] = {"drop", 0, NULL, N_("drop all checkpoints, and take none")},
    [OPTION_CHECKPOINT] = {"checkpoint", 0, NULL, N_("take a checkpoint before the loader starts")},
    [OPTION_AT] = {"at", 0, "X", N_("as it was after load or checkpoint X")},
    [OPTION_KEY] = {"key", 0, "VALUE", N_("only this key: give one for each of its columns")},
    [OPTION_OLDER_THAN] = {"older-than", 0, "DAYS", N_("only actions older than this")},
    [OPTION_LIMIT] = {"limit", 0, "N", N_("show at most N rows a table (100; 0 for all)")},
    [OPTION_RELOAD] = {"reload", 0, NULL, N_("act as the loader that repeat runs in the sample")},
    [OPTION_FORMAT] = {"format", 0, "FORMAT", N_("text (the default), nagios or prometheus")},
    [OPTION_ALL_PROFILES] = {"all-profiles", 0, NULL, N_("cover every profile of the config")},
    [OPTION_NOW] = {"now", 0, "TIME", N_("judge as of this time, and ignore later loads")},
    [OPTION_CSV] = {"csv", 0, NULL, N_("print comma-separated values")},
    [OPTION_SHA256] = {"sha256", 0, "HASH", N_("refuse any script but the one with this hash")},

    [OPTION_REVIEW] = {"review", 0, NULL, N_("print the page to sign, not the whole script")},
    [OPTION_SAVE] = {"save", 0, "FILE", N_("write the script to a file, for apply")},
    [OPTION_EXECUTE] = {"execute", 0, NULL, N_("run the script instead of printing it")},
    [OPTION_YES] = {"yes", 0, NULL, N_("with --execute, ask for no confirmation")},
    [OPTION_ACCEPT] = {"accept", 0, "CHECK",
                       N_("let this blocker pass, or with CHECK:TABLE one table's")},
    [OPTION_NO_UNDO] = {"no-undo", 0, NULL, N_("keep no copy of the removed rows")},
    [OPTION_METHOD] = {"method", 0, "METHOD", N_("script (the default) or procedures")},
    [OPTION_REASON] = {"reason", 0, "TEXT", N_("why, for the journal")},
    [OPTION_USER] = {"user", 0, "NAME", N_("who, for the journal (not the database login)")},

    [OPTION_DATABASE] = {"database", 'd', "URL",
                         N_("sqlserver://..., postgresql://... or a SQLite file")},
    [OPTION_PROFILE] = {"profile", 'p', "NAME", N_("connect with a profile of the config")},
    [OPTION_CONFIG] = {"config", 0, "FILE", N_("read this config instead of the usual one")},
    [OPTION_BRANCH] = {"branch", 0, "NAME", N_("act on this branch of the profile")},
    [OPTION_READ_ONLY] = {"read-only", 0, NULL, N_("write nothing, not even an audit record")},
    [OPTION_LOCK_TIMEOUT] = {"lock-timeout", 0, "SECONDS", N_("wait this long for a lock (10)")},

    [OPTION_JSON] = {"json", 0, NULL, N_("print one JSON object")},
    [OPTION_HELP] = {"help", 'h', NULL, N_("show help; after a command, that command's")},
    [OPTION_VERSION] = {"version", 0, NULL, N_("show the version")},
};

bool option_in(OptionSet set, OptionId id)
{
    return (set >> id & 1U) != 0;
}

OptionId option_find(const char *word)
{
    for (OptionId id = 0; id < OPTION_COUNT; id++) {
        const Option *option = &option_table[id];
        const char brief[] = {'-', option->letter, '\0'};
        if ((g_str_has_prefix(word, "--") && g_str_equal(word + 2, option->name)) ||
            (option->letter != 0 && g_str_equal(word, brief)))
            return id;
    }
    return OPTION_COUNT;
}
