#include "shapes/versioned/damage.h"

#include "base/i18n.h"
#include "base/text.h"
#include "shapes/shape.h"
#include "sql/quote.h"

static const char *load_with(const Timeline *timeline, const char *stamp)
{
    for (guint i = 0; stamp != NULL && i < timeline->loads->len; i++) {
        const Load *load = timeline->loads->pdata[i];
        if (load->stamped &&
            g_ptr_array_find_with_equal_func(load->starts, stamp, g_str_equal, NULL))
            return load->id;
    }
    return NULL;
}

static void add_damage(GPtrArray *found, const char *kind, const char *load, gint64 rows)
{
    FOR_EACH (Damage, known, found) {
        if (g_str_equal(known->kind, kind) && g_strcmp0(known->load, load) == 0) {
            known->rows += rows;
            return;
        }
    }
    const Damage damage = {kind, g_strdup(load), rows};
    g_ptr_array_add(found, g_memdup2(&damage, sizeof damage));
}

typedef struct {
    const char *kind;
    const char *where;
} Symptom;

/* Counts each kind, in one pass, by the stamp in `blamed`: SQL of the type of the table's. */
static bool read_damage(Warehouse *warehouse, const Timeline *timeline, GPtrArray *found,
                        const char *source, const Symptom *symptoms, guint count,
                        const char *blamed, GError **error)
{
    const Column *stamp = layout_stamp_column(timeline->table->layout);
    g_autoptr(GPtrArray) cells = text_list_new();
    g_autoptr(GPtrArray) wheres = text_list_new();
    g_ptr_array_add(cells, sql_by_type(warehouse->dialect, "shown", stamp, blamed));
    for (guint i = 0; i < count; i++) {
        text_list_add(cells, "COUNT(CASE WHEN %s THEN 1 END)", symptoms[i].where);
        text_list_add(wheres, "(%s)", symptoms[i].where);
    }
    g_autofree char *columns = text_join(cells, ", ");
    g_autofree char *where = text_join(wheres, " OR ");
    g_autoptr(Rows) rows = warehouse_ask(warehouse, error, "groups", "columns", columns, "source",
                                         source, "where", where, "groups", blamed, NULL);
    for (guint i = 0; rows != NULL && i < count; i++) {
        for (guint row = 0; row < rows->count; row++) {
            if (rows_number(rows, row, 2 + i) > 0)
                add_damage(found, symptoms[i].kind, load_with(timeline, rows_text(rows, row, 1)),
                           rows_number(rows, row, 2 + i));
        }
    }
    return rows != NULL;
}

/* The load that added such a version gets the blame, as its end is the time of no later one. */
static bool read_inversions(Warehouse *warehouse, const Timeline *timeline, GPtrArray *found,
                            GError **error)
{
    const Layout *layout = timeline->table->layout;
    g_autofree char *start = sql_column("t", layout->valid_from);
    g_autofree char *end = sql_column("t", layout->valid_to);
    g_autofree char *closed = cut_is_closed(timeline, "t");
    g_autofree char *adjacent = cut_adjoins(timeline, end, start);
    g_autofree char *apart = sql_unless(adjacent);
    g_autofree char *ends = cut_comparable(timeline, layout->valid_to, end);
    g_autofree char *starts = cut_comparable(timeline, layout->valid_from, start);
    g_autofree char *where = g_strdup_printf("%s < %s AND %s AND %s", ends, starts, closed, apart);
    g_autofree char *loaded = sql_column("t", layout_stamp_column(layout));
    return read_damage(warehouse, timeline, found, timeline->table->sql,
                       &(Symptom){N_("ends-before-start"), where}, 1, loaded, error);
}

/* Each version is compared with the next of its key, which gets the blame. */
static bool read_overlaps(Warehouse *warehouse, const Timeline *timeline, GPtrArray *found,
                          GError **error)
{
    const Layout *layout = timeline->table->layout;
    const Column *stamp = layout_stamp_column(layout);
    g_autofree char *source = cut_neighbours(timeline, layout->key, stamp);
    g_autofree char *ends = cut_comparable(timeline, layout->valid_to, "t.ends");
    g_autofree char *next = cut_comparable(timeline, layout->valid_from, "t.next_start");
    g_autofree char *overlaps =
        g_strdup_printf("t.next_start IS NOT NULL AND (t.is_open = 0 AND %s > %s\n"
                        "    AND t.next_start >= t.starts OR t.is_open = 1 AND t.next_is_open = 0)",
                        ends, next);
    const Symptom symptoms[] = {
        {N_("two-current-rows"), "t.next_is_open = 1 AND t.open_so_far > 0"},
        {N_("overlap"), overlaps}};
    return read_damage(warehouse, timeline, found, source, symptoms,
                       cut_can_compare(timeline) ? 2 : 1, "t.next_loaded", error);
}

bool damage_find(Warehouse *warehouse, const Timeline *timeline, GPtrArray *found, GError **error)
{
    return (!cut_can_compare(timeline) || read_inversions(warehouse, timeline, found, error)) &&
           (timeline->table->layout->key->len == 0 || timeline->many_current ||
            read_overlaps(warehouse, timeline, found, error));
}
