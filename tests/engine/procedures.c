/* The procedures that `install` creates, held to the same model as our own script. */
#include "engine/client.h"
#include "engine/model.h"

enum { LOADS = 4 };

static const Style styles[] = {
    {"ODS.Delta", TABLE_YRES, LOAD_DELTA, .deltas = 1, .format = MARK_ISO, .surrogates = true},
    {"ODS.DeltaImage", TABLE_YRES, LOAD_DELTAIMAGE, .deltas = 2, .format = MARK_ZULU,
     .surrogates = true},
    {"ODS.Additional", TABLE_YRES, LOAD_ADDITIONAL, .keyless = true, .deltas = 2,
     .format = MARK_COMPACT},
    {"ODS.Image", TABLE_YRES, LOAD_IMAGE, .keyless = true},
};

enum { STYLES = G_N_ELEMENTS(styles) };

typedef void (*Caller)(const Model *model, const Snapshot *kept);

/* A NULL load asks for a reset. */
static void call_from_the_program(const Model *model, const Snapshot *kept)
{
    fixture_do(model->fixture, REQUEST(kept != NULL ? ACTION_ROLLBACK : ACTION_RESET,
                                       .tables = LIST(model->style->table),
                                       .to = kept != NULL ? kept->id : NULL, .procedures = true));
}

static void call_from_bsqldb(const Model *model, const Snapshot *kept)
{
    g_autoptr(GString) call = g_string_new(NULL);
    g_string_printf(call, "EXEC LoadManagement.%s @Execute = 1, @HIS_TABLE = '%s'",
                    kept != NULL ? "spRollback" : "spReset", strchr(model->style->table, '.') + 1);
    if (kept != NULL)
        g_string_append_printf(call, ", @DateTime = '%s'", kept->id);
    client_run(model->fixture, g_string_append(call, "\nGO\n")->str);
}

static void walk_back(const Style *style, guint32 seed, Caller call)
{
    g_autoptr(Fixture) fixture = fixture_new();
    g_autoptr(Model) model = model_new(fixture, style, seed);
    fixture_do(fixture, REQUEST(ACTION_INSTALL));
    for (int i = 0; i < LOADS; i++)
        model_load(model, style->type);
    while (model->head->parent != NULL) {
        const Snapshot *kept = model->head->parent;
        call(model, kept);
        model_set(model, kept, kept->state);
        model_expect(model, "back to %s", kept->id);
    }
    model_load(model, style->type);
    call(model, NULL);
    model_reset(model);
    model_expect(model, "reset");
}

START_TEST(the_program_drives_them_to_each_snapshot)
{
    walk_back(&styles[_i], (guint32)_i, call_from_the_program);
}
END_TEST

START_TEST(bsqldb_drives_them_to_each_snapshot)
{
    walk_back(&styles[_i], (guint32)(_i + STYLES), call_from_bsqldb);
}
END_TEST

int main(void)
{
    Suite *suite = suite_create("procedures");
    fixture_add(suite, the_program_drives_them_to_each_snapshot, STYLES, ON_SQLSERVER);
    fixture_add(suite, bsqldb_drives_them_to_each_snapshot, STYLES,
                client_engines(ON_SQLSERVER, STYLES));
    return fixture_run(suite);
}
