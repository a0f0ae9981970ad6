#include "script/seal.h"

#include <errno.h>

#include "base/file.h"
#include "base/i18n.h"
#include "base/text.h"
#include "sql/quote.h"

#define HEADING                                                                                    \
    "\n-- For `loadrewind apply`, which refuses this script once anything in it has changed:\n"
#define SEAL "-- Seal: "

enum { SEAL_FORMAT = 1, HASH_LENGTH = 64, MOST_MIB = 256 };

/* Takes the value. In ASCII, and without what sqlcmd would take for a variable. */
static char *dump(json_t *value, size_t flags)
{
    char *text = json_dumps(value, JSON_COMPACT | JSON_ENSURE_ASCII | flags);
    GString *safe = g_string_new(text);
    g_string_replace(safe, "$(", "\\u0024(", 0);
    free(text);
    json_decref(value);
    return g_string_free(safe, FALSE);
}

static json_t *valid(const char *text)
{
    g_autofree char *utf8 = text != NULL ? g_utf8_make_valid(text, -1) : NULL;
    return utf8 != NULL ? json_string(utf8) : NULL;
}

static char *write_facts(const Warehouse *warehouse, const Plan *plan)
{
    const Check *blocker = plan_script_blocker(plan);
    g_autoptr(GPtrArray) names = text_list_new();
    FOR_EACH (const Target, target, plan->targets)
        g_ptr_array_add(
            names,
            dump(json_pack("[o,o]", valid(target->table->schema), valid(target->table->name)), 0));
    g_autofree char *tables = sql_list(names);
    g_autofree char *action = dump(
        json_pack("{s:i,s:s,s:s,s:b,s:o*,s:o*,s:s*}", "format", SEAL_FORMAT, "action", plan->id,
                  "kind", action_kind_name(plan->request->kind), "undoable", plan->undoable, "idle",
                  plan->idle ? json_true() : NULL, "whole", plan->is_whole ? NULL : json_false(),
                  "blocker", blocker != NULL ? blocker->name : NULL),
        JSON_EMBED);
    g_autofree char *place = dump(json_pack("{s:s,s:o}", "engine", warehouse->dialect->title,
                                            "database", valid(warehouse->database)),
                                  JSON_EMBED);
    g_autofree char *people =
        dump(json_pack("{s:o,s:o*,s:s*}", "user", valid(plan->request->user), "login",
                       valid(warehouse->login), "undoes", plan->undoes),
             JSON_EMBED);
    return g_strdup_printf("{%s,\n%s,\n%s,\n\"tables\":[%s]}", action, place, people, tables);
}

void seal_append(GString *script, const Warehouse *warehouse, const Plan *plan)
{
    g_autofree char *facts = write_facts(warehouse, plan);
    g_auto(GStrv) lines = g_strsplit(facts, "\n", -1);
    g_string_append(script, HEADING);
    for (GStrv line = lines; *line != NULL; line++)
        g_string_append_printf(script, "-- %s\n", *line);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, script->str, -1);
    g_string_append_printf(script, SEAL "%s\n", hash);
}

void seal_free(Seal *seal)
{
    if (seal == NULL)
        return;
    json_decref(seal->root);
    FREE_EACH(g_free, seal->script, seal->sha256, seal);
}

static bool starts_as_script(const char *text)
{
    return g_str_has_prefix(text, "-- " SEAL_FIRST_WORD);
}

bool seal_is_script(const char *path)
{
    g_autofree char *text = NULL;
    return file_read_text(path, (gsize)MOST_MIB << 20, &text) == 0 &&
           (*text == '\0' || starts_as_script(text));
}

static char *read_script(const char *path, GError **error)
{
    g_autofree char *text = NULL;
    const int cause = file_read_text(path, (gsize)MOST_MIB << 20, &text);
    if (cause == EFBIG)
        return error_null(error, ERROR_USAGE, _("%s is larger than the limit of %d MiB."), path,
                          MOST_MIB);
    if (cause != 0 && cause != EILSEQ)
        return error_null(error, ERROR_USAGE, _("Cannot read %s: %s."), path, g_strerror(cause));
    g_auto(GStrv) lines = g_strsplit(cause == 0 ? text : "", "\r\n", -1);
    return g_strjoinv("\n", lines);
}

/* Returns the seal's line. */
static const char *check_seal(const char *path, const char *script, GError **error)
{
    const char *line = g_strrstr(script, "\n" SEAL);
    if (line == NULL && (!starts_as_script(script) || strstr(script, SEAL_PLANNED_BY) == NULL))
        return error_null(error, ERROR_USAGE,
                          _("%s is not a script that loadrewind has sealed. Make one with --save. "
                            "One from an earlier release runs in the engine's own client."),
                          path);
    if (line == NULL || strlen(++line) <= strlen(SEAL) + HASH_LENGTH)
        return error_null(error, ERROR_USAGE,
                          _("%s is cut short: its last line, the seal, is not all there. Get the "
                            "whole file, or make a new plan."),
                          path);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, script, line - script);
    g_autofree char *whole = g_strconcat(SEAL, hash, "\n", NULL);
    if (!g_str_has_prefix(line, whole))
        return error_null(error, ERROR_USAGE,
                          _("%s was edited after it was saved: it no longer matches its seal. Get "
                            "the original, or make a new plan."),
                          path);
    if (line[strlen(whole)] != '\0')
        return error_null(error, ERROR_USAGE,
                          _("%s was edited after it was saved: there are lines after its seal."),
                          path);
    return line;
}

static json_t *read_facts(const char *start, const char *end)
{
    g_autoptr(GString) text = g_string_new_len(start, end - start);
    g_string_replace(g_string_prepend_c(text, '\n'), "\n-- ", "\n", 0);
    return json_loads(text->str, 0, NULL);
}

static bool unpack(Seal *seal)
{
    int format = 0;
    int undoable = 0;
    int idle = 0;
    int whole = 1;
    const char *kind = NULL;
    if (json_unpack(seal->root, "{s:i,s:s,s:s,s:b,s?b,s?b,s?s,s:s,s:s,s:s,s?s,s?s,s:o}", "format",
                    &format, "action", &seal->action, "kind", &kind, "undoable", &undoable, "idle",
                    &idle, "whole", &whole, "blocker", &seal->blocker, "engine", &seal->engine,
                    "database", &seal->database, "user", &seal->user, "login", &seal->login,
                    "undoes", &seal->undoes, "tables", &seal->tables) != 0)
        return false;
    seal->undoable = undoable;
    seal->idle = idle;
    seal->is_whole = whole;
    return format == SEAL_FORMAT && action_kind_named(kind, &seal->kind) &&
           g_uuid_string_is_valid(seal->action);
}

Seal *seal_read(const char *path, GError **error)
{
    g_autoptr(Seal) seal = g_new0(Seal, 1);
    seal->script = read_script(path, error);
    const char *line = seal->script != NULL ? check_seal(path, seal->script, error) : NULL;
    if (line == NULL)
        return NULL;
    const char *heading = g_strrstr(seal->script, HEADING);
    seal->root = heading != NULL ? read_facts(heading + strlen(HEADING), line) : NULL;
    if (seal->root == NULL || !unpack(seal))
        return error_null(error, ERROR_USAGE,
                          _("This loadrewind cannot read the seal of %s. Use the release that "
                            "saved it."),
                          path);
    seal->body_length = (gsize)(heading - seal->script);
    seal->sha256 = g_compute_checksum_for_string(G_CHECKSUM_SHA256, seal->script, -1);
    return g_steal_pointer(&seal);
}
