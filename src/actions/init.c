#include "actions/init.h"

#include "actions/init/find_log.h"
#include "actions/init/find_relations.h"
#include "actions/init/find_rule.h"
#include "actions/survey.h"
#include "base/i18n.h"
#include "base/text.h"
#include "catalog/layout.h"
#include "catalog/lookup.h"
#include "sql/quote.h"

enum { WIDTH = 96 };

typedef struct {
    Warehouse *warehouse;
    Profile profile;
    GString *out;
    GPtrArray *tables;   /* of Table, by name */
    GPtrArray *findings; /* one for each */
} Draft;

static void table_free(gpointer data)
{
    FREE_EACH(g_free, ((InitTable *)data)->name, data);
}

void init_free(Init *init)
{
    if (init == NULL)
        return;
    g_ptr_array_unref(init->tables);
    FREE_EACH(g_free, init->config, init->count, init);
}

/* Later lines start with `more`. */
static void write_wrapped(GString *out, const char *start, const char *more, const char *text)
{
    g_autofree char *printable = text_printable(text);
    g_autoptr(GPtrArray) lines = text_wrap(printable, WIDTH - (int)strlen(start),
                                           WIDTH - (int)strlen(more), WRAP_WHOLE_WORDS);
    for (guint i = 0; i < lines->len; i++)
        g_string_append_printf(out, "%s%s\n", i == 0 ? start : more, (const char *)lines->pdata[i]);
}

G_GNUC_PRINTF(2, 3) static void comment(GString *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    write_wrapped(out, "# ", "# ", text);
}

/* Breaks lines only between the parts, as one may hold a name with a blank. */
static void write_parts(GString *out, const char *start, const char *more, const GPtrArray *parts)
{
    g_string_append(out, start);
    size_t width = strlen(start);
    for (guint i = 0; i < parts->len; i++) {
        const char *part = parts->pdata[i];
        const bool breaks = i > 0 && width + strlen(part) >= WIDTH;
        g_string_append_printf(out, "%s%s%s", breaks ? "\n" : "",
                               breaks  ? more
                               : i > 0 ? " "
                                       : "",
                               part);
        width = (breaks ? strlen(more) : width + 1) + strlen(part);
    }
}

static void add_text(GPtrArray *parts, const char *name, const char *text)
{
    g_autofree char *quoted = text != NULL ? layout_quote(text) : NULL;
    if (quoted != NULL)
        text_list_add(parts, "%s = %s;", name, quoted);
}

static void add_list(GPtrArray *parts, const char *name, char *const *texts, guint count)
{
    for (guint i = 0; i < count; i++) {
        g_autofree char *quoted = layout_quote(texts[i]);
        text_list_add(parts, "%s%s%s%s", i == 0 ? name : "", i == 0 ? " = [" : "", quoted,
                      i + 1 < count ? "," : "];");
    }
}

static void write_head(Draft *draft, const char *url)
{
    const Profile *profile = &draft->profile;
    comment(draft->out, "A config for %s, by `loadrewind init`. Read it before you rely on it.",
            profile->address->label);
    comment(draft->out, "loadrewind.conf(5) explains each setting.");
    g_autofree char *path =
        profile->address->location != NULL && strstr(url != NULL ? url : "", "://") == NULL
            ? g_canonicalize_filename(profile->address->location, NULL)
            : NULL;
    g_autofree char *quoted = url != NULL ? layout_quote(path != NULL ? path : url) : NULL;
    g_autofree char *zone = profile->timezone != NULL ? layout_quote(profile->timezone) : NULL;
    if (quoted != NULL)
        g_string_append_printf(draft->out,
                               "\nprofiles = {\n  warehouse = {\n    url = %s;\n"
                               "    # production = true;\n  };\n};\n",
                               quoted);
    else if (profile->name != NULL)
        comment(draft->out, "These settings belong in the profile %s, or at the top of the config.",
                profile->name);
    if (zone != NULL)
        g_string_append_printf(draft->out, "\ntimezone = %s;\n", zone);
}

static void write_log(GString *out, const RunsSetting *log)
{
    g_autoptr(GPtrArray) parts = text_list_new();
    add_text(parts, "table", log->table);
    add_text(parts, "id", log->id);
    add_text(parts, "target", log->target);
    add_text(parts, "started", log->started);
    add_text(parts, "finished", log->finished);
    add_text(parts, "status", log->status);
    add_list(parts, "succeeded", log->succeeded,
             log->succeeded ? g_strv_length(log->succeeded) : 0);
    add_list(parts, "running", log->running, log->running ? g_strv_length(log->running) : 0);
    add_text(parts, "error", log->error);
    add_text(parts, "rolled_back", log->rolled_back);
    g_string_append(out, "runs = {\n");
    write_parts(out, "  ", "  ", parts);
    if (log->status != NULL && log->rolled_back == NULL)
        g_string_append(out,
                        "\n  # To have a rollback mark its runs, give a status that the column "
                        "takes:\n  # rolled_back = \"ROLLED BACK\";");
    g_string_append(out, "\n};\n");
}

/* Takes the likeliest log that can be read. */
static bool choose_log(Draft *draft, const GPtrArray *logs, GError **error)
{
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    FOR_EACH (const RunsSetting, log, logs) {
        if (draft->profile.runs != NULL) {
            g_ptr_array_add(others, log->table);
            continue;
        }
        draft->profile.runs = log;
        if (!survey_refresh(draft->warehouse, error))
            return false;
        if (draft->warehouse->catalog->runs->len == 0)
            draft->profile.runs = NULL;
    }
    const RunsSetting *log = draft->profile.runs;
    g_autofree char *list = text_join(others, ", ");
    g_string_append_c(draft->out, '\n');
    if (log == NULL) {
        comment(draft->out,
                "No run log was found, other than those of known loaders. If a table, a "
                "view or a query lists your runs, describe it with the setting runs.");
        return true;
    }
    comment(draft->out, "The run log.%s%s%s",
            log->status == NULL   ? " It has no status that could be understood, so a finished run "
                                    "counts as a good one. To change that, set status and succeeded."
            : log->origin != NULL ? " These statuses count as failures: "
                                  : " Any other status counts as a failure.",
            log->origin != NULL ? log->origin : "", log->origin != NULL ? "." : "");
    if (others->len > 0)
        comment(draft->out, "These look like run logs too: %s.", list);
    write_log(draft->out, log);
    return true;
}

static bool looks_like_log(const Table *table, const GPtrArray *logs)
{
    FOR_EACH (const RunsSetting, log, logs) {
        if (g_str_equal(log->table, table->label))
            return true;
    }
    return false;
}

/* A log must outlive the runs that it tells of, though its rows bear their ids. */
static bool is_log(const Table *table)
{
    return text_is_named(table->name, "(etl|err|error|audit|step|task|job|run|batch|load|process|"
                                      "execution)logs?$|^(dim|etl)?audit$");
}

/* For such a log, and for a table that every run fills anew; else NULL. */
static char *pattern_to_exclude(const Table *table)
{
    if (!layout_is_missing(table) || !sql_name_is_safe(table->label) ||
        strpbrk(table->label, "*?") != NULL)
        return NULL;
    if (text_is_named(table->schema, "^(stage|staging|stg|te?mp|landing)$"))
        return g_strconcat(table->schema, ".*", NULL);
    if (text_matches("stg_*", table->name) || text_matches("stage_*", table->name) ||
        text_matches("staging_*", table->name))
        return g_strdup_printf("%.*s_*", (int)strcspn(table->name, "_"), table->name);
    return is_log(table) ? g_strdup(table->label) : NULL;
}

static void write_exclude(Draft *draft)
{
    GPtrArray *patterns = draft->profile.exclude;
    FOR_EACH (const Table, table, draft->warehouse->catalog->tables) {
        g_autofree char *pattern = pattern_to_exclude(table);
        if (pattern == NULL)
            continue;
        bool hides = g_ptr_array_find_with_equal_func(patterns, pattern, g_str_equal, NULL);
        FOR_EACH (const Table, listed, draft->warehouse->catalog->listed)
            hides |= lookup_matches(&draft->profile, pattern, listed);
        if (!hides)
            g_ptr_array_add(patterns, g_steal_pointer(&pattern));
    }
    g_autoptr(GPtrArray) parts = text_list_new();
    add_list(parts, "exclude", (char **)patterns->pdata, patterns->len);
    if (patterns->len == 0)
        return;
    g_string_append(draft->out,
                    "\n# Tables that need no way back, such as logs and those for staging.\n");
    write_parts(draft->out, "", "    ", parts);
    g_string_append_c(draft->out, '\n');
}

static int by_label(gconstpointer left, gconstpointer right)
{
    return g_ascii_strcasecmp((*(const Table *const *)left)->label,
                              (*(const Table *const *)right)->label);
}

/* Its name must match no other table, for which the rule has not been tested. */
static bool can_be_named(const Draft *draft, const Table *table)
{
    g_autoptr(GPtrArray) namesakes =
        catalog_candidates(draft->warehouse->catalog, NULL, table->name);
    FOR_EACH (const Table, other, namesakes) {
        if (other != table && !other->internal &&
            lookup_matches(&draft->profile, table->label, other))
            return false;
    }
    return sql_name_is_safe(table->label) && strpbrk(table->label, "*?") == NULL;
}

static bool find_rules(Draft *draft, const GPtrArray *logs, GError **error)
{
    FOR_EACH (Table, table, draft->warehouse->catalog->tables) {
        if (!table->internal && table->columns->len > 0)
            g_ptr_array_add(draft->tables, table);
    }
    g_ptr_array_sort(draft->tables, by_label);
    FOR_EACH (Table, table, draft->tables) {
        Finding *finding = find_rule(draft->warehouse, table, error);
        if (finding == NULL)
            return false;
        g_ptr_array_add(draft->findings, finding);
        if (finding->settings->len > 0 && !can_be_named(draft, table)) {
            g_ptr_array_set_size(finding->settings, 0);
            finding->evidence = NULL;
            text_take(&finding->why, g_strdup("No pattern matches its name alone."));
        } else if (looks_like_log(table, logs) &&
                   (finding->settings->len > 0 || finding->evidence == NULL)) {
            finding->evidence = NULL;
            text_take(&finding->why,
                      g_strconcat("It looks like a log. If it is one, add it to exclude.",
                                  finding->settings->len > 0
                                      ? " If the runs load it, this rule may fit:"
                                      : "",
                                  NULL));
        }
    }
    return true;
}

/* "{table}_id" for customer_id in dim_customer; else the column's own name. */
static char *as_pattern(const Table *table, const char *column)
{
    const char *const names[] = {table->name, table_subject(table)};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const size_t length = strlen(names[i]);
        if (g_ascii_strncasecmp(column, names[i], length) != 0)
            continue;
        g_autofree char *rival = g_strconcat(table->name, column + length, NULL);
        if (i == 0 || table_column(table, rival) == NULL)
            return g_strconcat("{table}", column + length, NULL);
    }
    return g_strdup(column);
}

/* With a table, its key is written so that it may fit others too. */
static void add_settings(GPtrArray *parts, const GPtrArray *settings, const Table *table)
{
    g_autoptr(GPtrArray) key = text_list_new();
    for (guint i = 0; i < settings->len; i += 2) {
        const char *value = settings->pdata[i + 1];
        if (g_str_equal(settings->pdata[i], "key"))
            g_ptr_array_add(key, table != NULL ? as_pattern(table, value) : g_strdup(value));
        else
            add_text(parts, settings->pdata[i], value);
    }
    add_list(parts, "key", (char **)key->pdata, key->len);
}

static GPtrArray *rule_parts(const GPtrArray *labels, const Finding *finding, const Table *table)
{
    GPtrArray *parts = text_list_new();
    if (labels->len == 1)
        add_text(parts, "match", labels->pdata[0]);
    else
        add_list(parts, "match", (char **)labels->pdata, labels->len);
    add_settings(parts, finding->settings, labels->len > 1 ? table : NULL);
    text_list_add(parts, "}");
    return parts;
}

static void write_rules(const Draft *draft)
{
    g_autoptr(GPtrArray) kinds = text_list_new();
    for (guint i = 0; i < draft->tables->len; i++) {
        const Finding *finding = draft->findings->pdata[i];
        g_autoptr(GPtrArray) parts = text_list_new();
        if (finding->evidence != NULL)
            add_settings(parts, finding->settings, draft->tables->pdata[i]);
        g_ptr_array_add(kinds, text_join(parts, " "));
    }
    bool any = false;
    for (guint first = 0; first < kinds->len; first++) {
        g_autofree char *kind = g_strdup(kinds->pdata[first]);
        g_autoptr(GPtrArray) labels = g_ptr_array_new();
        for (guint i = first; *kind != '\0' && i < kinds->len; i++) {
            if (!g_str_equal(kinds->pdata[i], kind))
                continue;
            g_ptr_array_add(labels, (gpointer)((const Table *)draft->tables->pdata[i])->label);
            *(char *)kinds->pdata[i] = '\0';
        }
        if (labels->len == 0)
            continue;
        if (!any) {
            g_string_append_c(draft->out, '\n');
            comment(draft->out,
                    "Each rule has passed the tests of a layout on each of its tables. It still "
                    "assumes that loads only add rows, or add and close versions: what a load "
                    "overwrote or deleted does not come back. `loadrewind check` lists all that "
                    "is assumed.");
        }
        g_string_append(draft->out, any ? ",\n" : "tables = (\n");
        g_autoptr(GPtrArray) parts =
            rule_parts(labels, draft->findings->pdata[first], draft->tables->pdata[first]);
        write_parts(draft->out, "  { ", "    ", parts);
        any = true;
    }
    g_string_append(draft->out, any ? "\n);\n" : "");
}

static bool write_relations(const Draft *draft, GError **error)
{
    g_autoptr(GPtrArray) tables = g_ptr_array_new();
    FOR_EACH (Table, table, draft->tables) {
        if (can_be_named(draft, table))
            g_ptr_array_add(tables, table);
    }
    g_autoptr(GArray) links = g_array_new(FALSE, FALSE, sizeof(Link));
    if (!find_relations(draft->warehouse, tables, links, error))
        return false;
    for (guint i = 0; i < links->len; i++) {
        const Link *link = &g_array_index(links, Link, i);
        g_autoptr(GPtrArray) parts = text_list_new();
        add_text(parts, "table", link->table->label);
        add_text(parts, "column", link->column->name);
        add_text(parts, "parent", link->parent->label);
        add_text(parts, "parent_column", link->parent_column->name);
        text_list_add(parts, "}");
        g_string_append(draft->out, i > 0 ? ",\n"
                                          : "\n# Likely relations, which no foreign key declares. "
                                            "They can only block a rollback.\nrelations = (\n");
        write_parts(draft->out, "  { ", "    ", parts);
    }
    g_string_append(draft->out, links->len > 0 ? "\n);\n" : "");
    return true;
}

static void write_reason(GString *out, const Table *table, const Finding *finding)
{
    g_autofree char *text = g_strdup_printf("%s: %s", table->label, finding->why);
    g_string_append(out, "#\n");
    write_wrapped(out, "# ", "#   ", text);
    if (finding->settings->len == 0)
        return;
    g_autoptr(GPtrArray) labels = g_ptr_array_new();
    g_ptr_array_add(labels, (gpointer)table->label);
    g_autoptr(GPtrArray) parts = rule_parts(labels, finding, table);
    write_parts(out, "#   { ", "#     ", parts);
    g_string_append_c(out, '\n');
}

static void write_checkpoints(const Draft *draft)
{
    g_autoptr(GPtrArray) words = text_list_new();
    g_autoptr(GString) reasons = g_string_new(NULL);
    for (guint i = 0; i < draft->tables->len; i++) {
        const Table *table = draft->tables->pdata[i];
        const Finding *finding = draft->findings->pdata[i];
        g_autofree char *name = text_printable(table->label);
        if (finding->evidence != NULL)
            continue;
        g_ptr_array_add(words, g_regex_match_simple("^\\w[\\w.]*$", name, 0, 0)
                                   ? g_strdup(name)
                                   : g_shell_quote(name));
        if (finding->why != NULL)
            write_reason(reasons, table, finding);
    }
    if (words->len == 0)
        return;
    g_autofree char *names = text_join(words, " ");
    g_string_append_c(draft->out, '\n');
    comment(draft->out,
            "No stamp can bring these tables back, and a checkpoint can. Run this now, "
            "and then as the last step of each run%s:",
            draft->profile.runs != NULL ? ", there with --run and the run's id" : "");
    g_string_append_printf(draft->out, "#\n#   loadrewind checkpoint %s --execute --yes\n%s", names,
                           reasons->str);
}

static void count(const Draft *draft, Init *init)
{
    guint loader = 0;
    guint checkpoint = 0;
    guint back = 0;
    for (guint i = 0; i < draft->tables->len; i++) {
        const InitTable table = {g_strdup(((const Table *)draft->tables->pdata[i])->label),
                                 ((const Finding *)draft->findings->pdata[i])->evidence};
        g_ptr_array_add(init->tables, g_memdup2(&table, sizeof table));
        back += table.evidence != NULL;
        loader += g_strcmp0(table.evidence, "loader") == 0;
        checkpoint += g_strcmp0(table.evidence, "checkpoint") == 0;
    }
    g_autoptr(Phrase) words = NULL;
    phrase_set(&words,
               N_("Tables with a way back: %u of %u (checkpoint: %u, loader: %u, assumed: %u). In "
                  "need of a checkpoint: %u."),
               back, draft->tables->len, checkpoint, loader, back - loader - checkpoint,
               draft->tables->len - back);
    g_string_append_printf(draft->out, "\n# %s\n", words->english);
    init->count = g_strdup(words->shown);
}

Init *init_read(const Warehouse *warehouse, const char *url, GError **error)
{
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    g_autoptr(GPtrArray) exclude = text_list_new();
    g_autoptr(GPtrArray) logs = g_ptr_array_new_with_free_func((GDestroyNotify)runs_setting_free);
    g_autoptr(GPtrArray) tables = g_ptr_array_new();
    g_autoptr(GPtrArray) findings = g_ptr_array_new_with_free_func((GDestroyNotify)finding_free);
    g_autoptr(GString) out = g_string_new(NULL);
    Draft draft = {NULL, *warehouse->options.profile, out, tables, findings};
    for (guint i = 0; draft.profile.exclude != NULL && i < draft.profile.exclude->len; i++)
        text_list_add(exclude, "%s", (const char *)draft.profile.exclude->pdata[i]);
    draft.profile.rules = draft.profile.relations = none;
    draft.profile.exclude = exclude;
    draft.profile.runs = NULL;
    WarehouseOptions options = warehouse->options;
    options.profile = &draft.profile;
    options.branch = NULL;
    options.read_only = true;
    g_autoptr(Warehouse) own = draft.warehouse = survey_open(&options, error);
    write_head(&draft, url);
    if (own == NULL || !find_logs(own, logs, error) || !choose_log(&draft, logs, error))
        return NULL;
    write_exclude(&draft);
    if (!survey_refresh(own, error) || !find_rules(&draft, logs, error))
        return NULL;
    write_rules(&draft);
    if (!write_relations(&draft, error))
        return NULL;
    write_checkpoints(&draft);
    Init *init = g_new0(Init, 1);
    init->tables = g_ptr_array_new_with_free_func(table_free);
    count(&draft, init);
    init->config = g_strdup(out->str);
    return init;
}
