/* `check`: what is wrong with a table, and with its layout. */
#include "actions/advice.h"
#include "actions/check.h"
#include "actions/verdict.h"
#include "base/i18n.h"
#include "base/text.h"
#include "catalog/lookup.h"
#include "catalog/rules.h"
#include "cli/context.h"
#include "cli/output.h"
#include "cli/report.h"
#include "shapes/shape.h"

typedef struct {
    Context *context;
    json_t *items; /* NULL for text */
    bool named;    /* the user named the tables, and wants the details */
    guint blocked;
    guint unreadable;
} Survey;

static void report_check(json_t *item, const TableCheck *checked)
{
    g_autofree char *settings = layout_describe(checked->timeline->table->layout);
    const Layout *layout = checked->timeline->table->layout;
    g_autoptr(GPtrArray) assumes = verdict_assumes(checked->timeline);
    report_flag(item, "exact",
                verdict_of_table(layout, checked->timeline->checks).good &&
                    (layout_is_loaders(layout) || layout->has_checkpoints));
    report_assumes(item, assumes);
    report_text(item, "settings", settings);
    report_checks(item, checked->timeline->checks);
    json_t *array = report_array(item, "damage");
    FOR_EACH (const Damage, damage, checked->damage) {
        json_t *entry = report_item(array);
        report_text(entry, "kind", damage->kind);
        report_text(entry, "load", damage->load);
        report_count(entry, "rows", damage->rows);
    }
    json_t *indexes = report_array(item, "indexes");
    for (guint i = 0; i < checked->indexes->len; i++)
        json_array_append_new(indexes, report_string(checked->indexes->pdata[i]));
}

static void print_damage(const Damage *damage)
{
    g_autofree char *rows = text_rows(damage->rows);
    if (damage->load != NULL)
        output_line(_("  damage [%s]: %s, from the load %s"), gettext(damage->kind), rows,
                    damage->load);
    else
        output_line(_("  damage [%s]: %s"), gettext(damage->kind), rows);
}

static void print_check(const TableCheck *checked, bool in_full)
{
    const Table *table = checked->timeline->table;

    output_line("%s (%s, %s): %s%s", table->label, layout_name(table->layout),
                layout_shape_name(table->layout), checked->damage->len > 0 ? _("DAMAGED; ") : "",
                verdict_of_table(table->layout, checked->timeline->checks).sentence);
    output_checks(checked->timeline->checks, output_line, "  ");
    for (guint i = 0; i < checked->damage->len; i++)
        print_damage(checked->damage->pdata[i]);
    if (!in_full || !layout_has_loads(table->layout))
        return;
    g_autoptr(GPtrArray) assumes = verdict_assumes(checked->timeline);
    output_line(_("  Evidence: %s"), gettext(layout_evidence(table->layout)));
    FOR_EACH (const Phrase, assumption, assumes)
        output_line("    - %s", assumption->shown);
    g_autofree char *settings = layout_describe(table->layout);
    output_line("  %s", _("Read as:"));
    output_block(settings, 4);
    if (checked->indexes->len > 0)
        output_line("  %s", _("A rollback would be faster with:"));
    for (guint i = 0; i < checked->indexes->len; i++)
        output_block(checked->indexes->pdata[i], 4);
}

static json_t *add_item(const Survey *survey, const Table *table)
{
    json_t *item = report_item(survey->items);
    report_table(item, table);
    report_flag(item, "exact", false);
    report_array(item, "checks");
    report_array(item, "damage");
    return item;
}

static bool suggest_rule(const Survey *survey, const Table *table, GError **error)
{
    g_autofree char *rule = NULL;
    if (!advice_rule(survey->context->warehouse, table, &rule, error))
        return false;
    if (survey->items != NULL) {
        report_text(add_item(survey, table), "rule", rule);
    } else if (rule == NULL) {
        output_line(
            _("%s is not recognised, and no rule that its column names suggest passes the tests. "
              "If its loads only add and close rows, loadrewind.conf(5) says how to write one."),
            table->label);
    } else {
        output_line(_("%s is not recognised. This rule passes the tests, for %s:"), table->label,
                    config_path(survey->context->config));
        output_block(rule, 4);
    }
    return true;
}

static bool survey_table(Survey *survey, const Table *table, GError **error)
{
    if (table->layout == NULL)
        return suggest_rule(survey, table, error);
    g_autoptr(GError) problem = NULL;
    g_autoptr(TableCheck) checked = check_table(survey->context->warehouse, table, &problem);
    if (checked == NULL && context_must_stop(problem)) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return false;
    }
    if (checked == NULL) {
        survey->unreadable++;
        if (survey->items != NULL)
            report_text(add_item(survey, table), "error", problem->message);
        else
            output_line(_("%s cannot be read: %s"), table->label, problem->message);
        return true;
    }
    survey->blocked += checks_first_blocker(checked->timeline->checks) != NULL;
    if (survey->items != NULL)
        report_check(add_item(survey, table), checked);
    else
        print_check(checked, survey->named);
    return true;
}

static void name_unrecognised(const Context *context)
{
    const GPtrArray *tables = context->warehouse->catalog->tables;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    FOR_EACH (const Table, table, tables) {
        if (table->layout == NULL && !table->internal)
            g_strv_builder_add(builder, table->label);
    }
    g_auto(GStrv) names = g_strv_builder_end(builder);
    if (context->report != NULL) {
        report_words(context->report, "unrecognised", names);
    } else if (names[0] != NULL) {
        output_gap();
        output_line(_("Not recognised (check TABLE suggests a rule):"));
        for (guint i = 0; names[i] != NULL; i++)
            output_line("  %s", names[i]);
    }
}

static bool conclude(const Survey *survey, GError **error)
{
    if (!survey->named) {
        const Warehouse *warehouse = survey->context->warehouse;
        g_autoptr(GPtrArray) unused = rules_unused(warehouse->catalog, warehouse->options.profile);
        if (survey->context->report != NULL)
            report_checks(survey->context->report, unused);
        else
            output_checks(unused, output_line, "");
        name_unrecognised(survey->context);
        return true;
    }
    if (survey->blocked > 0)
        return error_set(
            error, ERROR_BLOCKED,
            ngettext("%u table has a blocker.", "%u tables have a blocker.", survey->blocked),
            survey->blocked);
    return survey->unreadable == 0 ||
           error_set(error, ERROR_FAILED,
                     ngettext("%u table cannot be read.", "%u tables cannot be read.",
                              survey->unreadable),
                     survey->unreadable);
}

static bool run(Context *context, GError **error)
{
    if (!context_connect(context, error))
        return false;
    const char *const *names = (const char *const *)context->arguments->operands;
    Survey survey = {.context = context, .named = names[0] != NULL};
    g_autoptr(GPtrArray) tables = survey.named
                                      ? lookup_tables(context->warehouse, names, error)
                                      : g_ptr_array_ref(context->warehouse->catalog->listed);
    if (tables == NULL)
        return false;
    if (context->report != NULL)
        survey.items = report_array(context->report, "tables");
    for (guint i = 0; i < tables->len; i++) {
        if (i > 0 && survey.named && survey.items == NULL)
            output_gap();
        if (!survey_table(&survey, tables->pdata[i], error))
            return false;
    }
    return conclude(&survey, error);
}

const Command cmd_check = {
    .name = "check",
    .synopsis = "[TABLE...]",
    .summary = N_("say whether tables can be rolled back, and on what evidence"),
    .details =
        N_("Reports how each table was recognised, what would block a rollback, and damage that it "
           "already holds. For a table that you name it adds the settings in force and useful "
           "indexes, or a rule to start from, and exits with 4 if there is a blocker."),
    .example = "ODS.Customer",
    .max_operands = OPERANDS_ANY,
    .options = OPTIONS_READ,
    .run = run,
};
