#include "actions/advice.h"

#include "actions/loads.h"
#include "base/i18n.h"
#include "base/text.h"
#include "catalog/facts.h"
#include "catalog/rules.h"
#include "shapes/evidence.h"

/* A setting may only bring the next cause to light, which has its own. */
enum { MOST_ROUNDS = 3 };

/* Settings are pairs of name and value, as in a Check. Those that turn out to be needed are added.
 */
static bool try_settings(Warehouse *warehouse, const Table *table, GPtrArray *settings, bool *pass,
                         GError **error)
{
    *pass = false;
    for (int round = 0; settings->len > 0 && round < MOST_ROUNDS; round++) {
        Table trial = *table;
        g_autoptr(Layout) layout = trial.layout = rules_try(table, settings);
        g_autoptr(GError) failure = NULL;
        g_autoptr(Timeline) timeline = loads_read_as(warehouse, &trial, &failure);
        if (timeline == NULL ||
            (checks_first_blocker(timeline->checks) == NULL &&
             !evidence_test_newest(warehouse, timeline, timeline->checks, &failure)))
            return error_code(failure) == ERROR_USAGE || warehouse_tolerates(failure, error);
        const Check *blocker = checks_first_blocker(timeline->checks);
        *pass = blocker == NULL;
        if (*pass || blocker->settings == NULL || blocker->settings->len == 0 ||
            blocker->advice != NULL)
            break;
        if (g_str_equal(blocker->settings->pdata[0], "load"))
            g_ptr_array_set_size(settings, 0);
        FOR_EACH (const char, text, blocker->settings)
            g_ptr_array_add(settings, g_strdup(text));
    }
    return true;
}

static char *describe(const Table *table, const GPtrArray *settings, const char *separator)
{
    g_autoptr(GPtrArray) parts = text_list_new();
    g_autoptr(GPtrArray) key = text_list_new();
    g_autofree char *match = layout_quote(table->label);
    if (table->layout == NULL || table->layout->rule == NULL)
        text_list_add(parts, "match = %s;", match);
    for (guint i = 0; i < settings->len; i += 2) {
        g_autofree char *value = layout_quote(settings->pdata[i + 1]);
        if (g_str_equal(settings->pdata[i], "key"))
            g_ptr_array_add(key, g_steal_pointer(&value));
        else
            text_list_add(parts, "%s = %s;", (const char *)settings->pdata[i], value);
    }
    g_autofree char *columns = text_join(key, ", ");
    if (key->len > 0)
        text_list_add(parts, "key = [%s];", columns);
    return text_join(parts, separator);
}

static void append_advice(Check *check)
{
    text_take(&check->message, g_strconcat(check->message, " ", check->advice, NULL));
    text_take(&check->shown, g_strconcat(check->shown, " ", _(check->advice), NULL));
}

bool advice_settle(Warehouse *warehouse, const Table *table, GPtrArray *checks, guint first,
                   GError **error)
{
    for (guint i = first; i < checks->len; i++) {
        Check *check = checks->pdata[i];
        g_autoptr(GPtrArray) settings = g_steal_pointer(&check->settings);
        bool pass = false;
        if (settings == NULL)
            continue;
        if (!try_settings(warehouse, table, settings, &pass, error))
            return false;
        g_autofree char *text = describe(table, settings, " ");
        if (!pass)
            check_append(check, N_("No rule is known to mend that: only a checkpoint from "
                                   "before the load can bring it back."));
        else if (check->advice != NULL)
            append_advice(check);
        else if (table->layout->rule != NULL)
            check_append(check, N_("With %s in the table's rule, it passes every test."), text);
        else
            check_append(check, N_("With the rule { %s } it passes every test."), text);
    }
    return true;
}

static const char *likely_column(const Table *table, const char *pattern, bool time,
                                 const char *other)
{
    const char *typed_alone = NULL;
    FOR_EACH (const Column, column, table->columns) {
        const bool is_time =
            column->type == TYPE_TIME || column->type == TYPE_ZONED || column->type == TYPE_DATE;
        if (column->name == other || !g_utf8_validate(column->name, -1, NULL))
            continue;
        if (text_is_named(column->name, pattern))
            return column->name;
        if (time && is_time && typed_alone == NULL)
            typed_alone = column->name;
    }
    return typed_alone;
}

/* A time that a loader sets on every write is an upsert's, and a load that it names is no load. */
static bool looks_upserted(Warehouse *warehouse, const Table *table, const char *load,
                           bool *upserted, GError **error)
{
    const Facts *facts = facts_get(warehouse, table, error);
    if (facts == NULL)
        return false;
    *upserted = text_is_named(load, "updat|modif|chang|^last|^sdc|^fivetran");
    FOR_EACH (const Index, index, facts->indexes) {
        const Column *first = index->columns->pdata[0];
        const bool is_surrogate = index->columns->len == 1 && first != NULL && first->identity;
        *upserted |= index->unique && !is_surrogate &&
                     !g_ptr_array_find(index->columns, table_column(table, load), NULL);
    }
    return true;
}

bool advice_rule(Warehouse *warehouse, const Table *table, char **rule, GError **error)
{
    const char *start = likely_column(table, "from|start|begin|since|eff", true, NULL);
    const char *end = likely_column(table, "to$|end|until|thru|exp", true, start);
    const char *load = likely_column(
        table, "batch|load|job|run|ldts|lineage|extracted|ingest|inserted", false, NULL);
    const char *const candidates[][4] = {{"valid_from", start, "valid_to", end}, {"load", load}};
    bool upserted = false;
    if (load != NULL && !looks_upserted(warehouse, table, load, &upserted, error))
        return false;
    for (size_t i = 0; *rule == NULL && i < G_N_ELEMENTS(candidates); i++) {
        if (i == 0 ? start == NULL || end == NULL : load == NULL || upserted)
            continue;
        g_autoptr(GPtrArray) settings = text_list_new();
        for (size_t at = 0; at < G_N_ELEMENTS(candidates[i]) && candidates[i][at] != NULL; at++)
            text_list_add(settings, "%s", candidates[i][at]);
        bool pass = false;
        if (!try_settings(warehouse, table, settings, &pass, error))
            return false;
        g_autofree char *text = describe(table, settings, "\n    ");
        *rule = pass ? g_strdup_printf("tables = (\n  { %s }\n);\n", text) : NULL;
    }
    return true;
}
