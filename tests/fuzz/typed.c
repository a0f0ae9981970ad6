/* What is typed after --to names a load or a time, or is refused with a reason. */
#include "loads/typed.h"
#include "catalog/layout.h"
#include "fuzz/fuzz.h"

static void add_load(GPtrArray *loads, const char *id, const char *time)
{
    Load *load = load_new(id);
    g_assert_true(moment_parse(time, &load->at));
    load->first = load->order = load->at;
    load->time = moment_format(load->at);
    load->stamped = true;
    g_ptr_array_add(loads, load);
}

static void resolve(const char *text, ShapeKind shape, bool by_day)
{
    g_autoptr(GPtrArray) loads = g_ptr_array_new_with_free_func((GDestroyNotify)load_free);
    add_load(loads, "2024-04-03 02:00:00.5", "2024-04-03 02:00:00.5");
    add_load(loads, "7", "2024-03-04 02:00:00");
    add_load(loads, "2024-03-04", "2024-03-04");
    const Table table = {.label = "dim.customer", .layout = &(Layout){.shape = shape}};
    const Timeline timeline = {.table = &table, .loads = loads, .timed = true, .by_day = by_day};
    g_autoptr(GError) error = NULL;
    Typed typed;
    const bool resolved = typed_resolve(&timeline, text, &typed, &error);
    fuzz_expect_outcome(resolved, error);
    g_assert_true(!resolved || typed.load != NULL || typed.is_time);
}

void fuzz_text(const char *text)
{
    resolve(text, SHAPE_VERSIONED, true);
    resolve(text, SHAPE_BATCH, false);
}
