#include "journal/manifest.h"

#include "base/text.h"
#include "journal/copies.h"
#include "loads/marker.h"
#include "plan/work.h"

char *manifest_dump(json_t *value)
{
    char *text = json_dumps(value, JSON_COMPACT);
    char *copy = g_strdup(text);
    free(text);
    json_decref(value);
    return copy;
}

/* Stamps that are in order are cut by a range, for which the first and the last will do. */
static json_t *write_texts(const GPtrArray *texts, bool all)
{
    json_t *list = json_array();
    for (guint i = 0; i < texts->len; i++) {
        if (all || i == 0 || i + 1 == texts->len)
            json_array_append_new(list, json_string(texts->pdata[i]));
    }
    return list;
}

static json_t *write_moment(Moment moment)
{
    return json_pack("[I,i]", (json_int_t)moment.seconds, moment.nanos);
}

static json_t *write_load(const Load *load, bool unsorted)
{
    return json_pack("{s:s,s:s*,s:s,s:I,s:I,s:s*,s:s*,s:o,s:o,s:o,s:o,s:o,s:s*,s:s*}", "id",
                     load->id, "time", load->time, "status", status_name(load->status), "inserted",
                     (json_int_t)load->inserted, "closed", (json_int_t)load->closed, "run",
                     load->run_id, "cycle", load->cycle, "order", write_moment(load->order),
                     "first", write_moment(load->first), "at", write_moment(load->at), "starts",
                     write_texts(load->starts, unsorted), "ends", write_texts(load->ends, unsorted),
                     "last_start", load->last_start, "last_end", load->last_end);
}

static json_t *with_state(json_t *object, const Load *load, bool has_order)
{
    if (load->within != 0)
        json_object_update_new(object, json_pack("{s:s*,s:i,s:i,s:b,s:I,s:I}", "label", load->label,
                                                 "state", load->state, "within", load->within,
                                                 "is_difference", load->is_difference, "changed",
                                                 (json_int_t)load->changed, "deleted",
                                                 (json_int_t)load->deleted));
    /* Without stamps, its times are those of its state, which the script has yet to record. */
    for (const char *const *key =
             (const char *const[]){"time", "first", "at", has_order ? NULL : "order", NULL};
         load_is_stampless(load) && *key != NULL; key++)
        json_object_del(object, *key);
    return object;
}

static json_t *write_loads(const Target *target)
{
    json_t *loads = json_array();
    for (guint i = 0; i < MIN(target->removes->len, MANIFEST_MOST_LOADS); i++) {
        if (load_is_live(target->removes->pdata[i]))
            json_array_append_new(
                loads, with_state(write_load(target->removes->pdata[i], target->timeline->unsorted),
                                  target->removes->pdata[i], !target->timeline->by_checkpoints));
    }
    return loads;
}

static json_t *write_name(const Table *table)
{
    return json_pack("[s,s]", table->schema, table->name);
}

/* What stands in for the totals, where the rows were not counted. */
static json_t *write_recent(const Target *target)
{
    if (target->timeline->recent == NULL)
        return NULL;
    return json_pack("{s:I,s:I,s:s*}", "kept", (json_int_t)target->keeps->inserted, "deleted",
                     (json_int_t)target->deleted, "top", target->timeline->recent->top_kept);
}

static json_t *write_target(const Plan *plan, const Target *target)
{
    const Timeline *timeline = target->timeline;
    const Load *newest = timeline_newest(timeline);
    const Marker *marker = marker_at(timeline, NULL);
    return json_pack("{s:o,s:b,s:b,s:s*,s:I,s:s*,s:s*,s:I,s:I,s:o*,s:b,s:o*,s:s*,s:o}", "table",
                     write_name(target->table), "rewinds", target->work->rewinds, "keeps_set",
                     plan->request->keep_set, "base",
                     target->work->base != NULL ? target->work->base->id : NULL, "base_rows",
                     (json_int_t)target->work->base_rows, "newest_before",
                     newest != NULL ? newest->id : NULL, "newest_after", target->work->newest_after,
                     "rows_before", (json_int_t)timeline->rows, "rows_after",
                     (json_int_t)target->work->rows_after, "recent", write_recent(target),
                     "unsorted", timeline->unsorted, "marker",
                     marker != NULL ? json_pack("[s?,s?]", marker->end, marker->flag) : NULL,
                     "old_watermark", target->work->old_watermark, "loads", write_loads(target));
}

static json_t *write_columns(const GPtrArray *columns, bool with_types)
{
    json_t *list = json_array();
    FOR_EACH (const Column, column, columns)
        json_array_append_new(list, with_types ? json_pack("[s,s]", column->name, column->declared)
                                               : json_string(column->name));
    return list;
}

static json_t *write_change(const Change *change)
{
    json_t *set = json_object();
    for (guint i = 0; i < change->assignments->len; i++) {
        const Assignment *assignment = &g_array_index(change->assignments, Assignment, i);
        json_object_set_new(set, assignment->column->name,
                            assignment->value != NULL ? json_string(assignment->value)
                                                      : json_null());
    }
    /* To a release that knows no patches, this is a column that is gone, and it refuses. */
    if (change->rewrites)
        json_object_set_new(set, "loadrewind_sign", json_null());
    return json_pack("{s:s*,s:o,s:o,s:s,s:i,s:b,s:s*,s:I,s:o,s:o,s:o,s:s*}", "patch",
                     !change->patches   ? NULL
                     : change->rewrites ? "rewrites"
                                        : "moves",
                     "table", write_name(change->table), "owner", write_name(change->owner), "role",
                     change_role_name(change->role), "stage", change->stage, "backwards",
                     change->backwards, "copy", change->copy, "rows", (json_int_t)change->rows,
                     "columns", write_columns(change->columns, true), "key",
                     write_columns(change->key, false), "set", set,
                     change->backwards ? "counter_before" : "counter", change->counter);
}

char *manifest_write(const Plan *plan)
{
    json_t *targets = json_array();
    json_t *changes = json_array();
    for (guint i = 0; plan->request->kind != ACTION_CHECKPOINT && i < plan->targets->len; i++)
        json_array_append_new(targets, write_target(plan, plan->targets->pdata[i]));
    for (guint i = 0; plan->work->keeps_copies && i < plan->work->changes->len; i++) {
        const Change *change = plan->work->changes->pdata[i];
        if (!change_is_idle(change))
            json_array_append_new(changes, write_change(change));
    }
    return manifest_dump(json_pack("{s:o,s:o}", "targets", targets, "changes", changes));
}

char *manifest_write_names(const Plan *plan)
{
    json_t *names = json_array();
    for (guint i = 0; i < plan->targets->len; i++)
        json_array_append_new(names,
                              json_string(((const Target *)plan->targets->pdata[i])->table->label));
    return manifest_dump(names);
}

static const char *text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static const char *text_in(const json_t *array, size_t index)
{
    return json_string_value(json_array_get(array, index));
}

static gint64 number_at(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static bool flag_at(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

static Moment moment_at(const json_t *object, const char *key)
{
    const json_t *pair = json_object_get(object, key);
    return (Moment){json_integer_value(json_array_get(pair, 0)),
                    (gint32)json_integer_value(json_array_get(pair, 1))};
}

static ManifestTarget read_target(const json_t *object)
{
    const json_t *marker = json_object_get(object, "marker");
    const json_t *loads = json_object_get(object, "loads");
    return (ManifestTarget){
        .schema = text_in(json_object_get(object, "table"), 0),
        .name = text_in(json_object_get(object, "table"), 1),
        .rewinds = flag_at(object, "rewinds"),
        .keeps_set = flag_at(object, "keeps_set"),
        .base = text_at(object, "base"),
        .base_rows = number_at(object, "base_rows"),
        .newest_before = text_at(object, "newest_before"),
        .newest_after = text_at(object, "newest_after"),
        .rows_before = number_at(object, "rows_before"),
        .rows_after = number_at(object, "rows_after"),
        .top_id = text_at(json_object_get(object, "recent"), "top"),
        .kept_rows = number_at(json_object_get(object, "recent"), "kept"),
        .deleted_rows = number_at(json_object_get(object, "recent"), "deleted"),
        .unsorted = flag_at(object, "unsorted"),
        .has_marker = marker != NULL,
        .open = text_in(marker, 0),
        .flag = text_in(marker, 1),
        .far_model = text_at(json_array_get(loads, 0), "last_start"),
        .old_watermark = text_at(object, "old_watermark"),
        .loads = loads,
    };
}

Manifest *manifest_parse(const char *text)
{
    json_t *root = text != NULL ? json_loads(text, 0, NULL) : NULL;
    if (root == NULL)
        return NULL;
    Manifest *manifest = g_new0(Manifest, 1);
    manifest->root = root;
    manifest->targets = g_array_new(FALSE, FALSE, sizeof(ManifestTarget));
    const json_t *targets = json_object_get(root, "targets");
    for (size_t i = 0; i < json_array_size(targets); i++) {
        const ManifestTarget target = read_target(json_array_get(targets, i));
        if (target.schema != NULL && target.name != NULL)
            g_array_append_val(manifest->targets, target);
    }
    return manifest;
}

void manifest_free(Manifest *manifest)
{
    if (manifest == NULL)
        return;
    g_array_unref(manifest->targets);
    json_decref(manifest->root);
    g_free(manifest);
}

const ManifestTarget *manifest_target(const Manifest *manifest, const Table *table)
{
    for (guint i = 0; manifest != NULL && i < manifest->targets->len; i++) {
        const ManifestTarget *target = &g_array_index(manifest->targets, ManifestTarget, i);
        if (g_str_equal(target->schema, table->schema) && g_str_equal(target->name, table->name))
            return target;
    }
    return NULL;
}

static void read_texts(GPtrArray *texts, const json_t *array)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        if (text_in(array, i) != NULL)
            g_ptr_array_add(texts, g_strdup(text_in(array, i)));
    }
}

static Load *read_load(const json_t *object)
{
    Load *load = load_new(text_at(object, "id"));
    load->time = g_strdup(text_at(object, "time"));
    load->status = status_parse(text_at(object, "status"));
    load->inserted = number_at(object, "inserted");
    load->closed = number_at(object, "closed");
    load->label = g_strdup(text_at(object, "label"));
    load->state = (int)number_at(object, "state");
    load->within = (int)number_at(object, "within");
    load->is_difference = flag_at(object, "is_difference");
    load->beyond_stamps =
        load->is_difference && json_array_size(json_object_get(object, "starts")) == 0;
    load->changed = number_at(object, "changed");
    load->deleted = number_at(object, "deleted");
    load->run_id = g_strdup(text_at(object, "run"));
    load->cycle = g_strdup(text_at(object, "cycle"));
    load->order = moment_at(object, "order");
    load->first = moment_at(object, "first");
    load->at = moment_at(object, "at");
    load->last_start = g_strdup(text_at(object, "last_start"));
    load->last_end = g_strdup(text_at(object, "last_end"));
    read_texts(load->starts, json_object_get(object, "starts"));
    read_texts(load->ends, json_object_get(object, "ends"));
    return load;
}

GPtrArray *manifest_loads(const ManifestTarget *target)
{
    GPtrArray *loads = g_ptr_array_new_with_free_func((GDestroyNotify)load_free);
    for (size_t i = 0; i < json_array_size(target->loads); i++) {
        if (text_at(json_array_get(target->loads, i), "id") != NULL)
            g_ptr_array_add(loads, read_load(json_array_get(target->loads, i)));
    }
    return loads;
}

bool manifest_lists_load(const ManifestTarget *target, const char *id)
{
    for (size_t i = 0; target != NULL && i < json_array_size(target->loads); i++) {
        if (g_strcmp0(text_at(json_array_get(target->loads, i), "id"), id) == 0)
            return true;
    }
    return false;
}

bool manifest_rows_agree(const ManifestTarget *target, const Timeline *timeline, gint64 recorded,
                         gint64 rows)
{
    if (recorded >= 0)
        return rows == recorded;
    const Load *kept = timeline_find(timeline, target->base);
    return kept != NULL && kept->stamped && kept->inserted == target->kept_rows;
}

bool manifest_has_role(const Manifest *manifest, const Table *owner, ChangeRole role)
{
    const json_t *changes = manifest != NULL ? json_object_get(manifest->root, "changes") : NULL;
    for (size_t i = 0; i < json_array_size(changes); i++) {
        const json_t *change = json_array_get(changes, i);
        const json_t *name = json_object_get(change, "owner");
        if (g_strcmp0(text_in(name, 0), owner->schema) == 0 &&
            g_strcmp0(text_in(name, 1), owner->name) == 0 &&
            change_role_named(text_at(change, "role")) == role && number_at(change, "rows") > 0)
            return true;
    }
    return false;
}

bool manifest_has_copies(const Manifest *manifest, const Catalog *catalog)
{
    const json_t *changes = json_object_get(manifest->root, "changes");
    for (size_t i = 0; i < json_array_size(changes); i++) {
        const char *copy = text_at(json_array_get(changes, i), "copy");
        if (copy == NULL || catalog_table(catalog, JOURNAL_SCHEMA, copy) == NULL)
            return false;
    }
    return json_array_size(changes) > 0;
}

static const Table *bind_table(const Catalog *catalog, const json_t *name)
{
    const bool named = text_in(name, 0) != NULL && text_in(name, 1) != NULL;
    return named ? catalog_table(catalog, text_in(name, 0), text_in(name, 1)) : NULL;
}

/* An entry is a name, or a name and the type that the column must still have. */
static bool bind_columns(GPtrArray *columns, const Table *table, const json_t *entries)
{
    g_ptr_array_set_size(columns, 0);
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        const bool typed = json_is_array(entry);
        const Column *column = table_column(table, typed ? text_in(entry, 0) : text_in(entries, i));
        if (column == NULL || (typed && !text_same(column->declared, text_in(entry, 1))))
            return false;
        g_ptr_array_add(columns, (gpointer)column);
    }
    return true;
}

static bool bind_assignments(Change *change, json_t *set)
{
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach(set, name, value)
    {
        if (table_column(change->table, name) == NULL)
            return false;
        change_set(change, table_column(change->table, name), json_string_value(value));
    }
    return true;
}

static Change *bind_change(const json_t *object, const Catalog *catalog)
{
    const Table *table = bind_table(catalog, json_object_get(object, "table"));
    const Table *owner = bind_table(catalog, json_object_get(object, "owner"));
    if (table == NULL || owner == NULL)
        return NULL;
    g_autoptr(Change) change = change_new(table, owner, change_role_named(text_at(object, "role")));
    const guint stored = change->columns->len;
    change->stage = (int)number_at(object, "stage");
    change->backwards = flag_at(object, "backwards");
    change->replay = true;
    if (text_at(object, "patch") != NULL)
        change_make_patch(change, g_str_equal(text_at(object, "patch"), "rewrites"));
    change->copy = g_strdup(text_at(object, "copy"));
    change->counter_after =
        g_strdup(text_at(object, change->backwards ? "counter_before" : "counter"));
    change->rows = number_at(object, "rows");
    if (!bind_columns(change->columns, table, json_object_get(object, "columns")) ||
        !bind_columns(change->key, table, json_object_get(object, "key")) ||
        (!change->rewrites && !bind_assignments(change, json_object_get(object, "set"))) ||
        (change->role != ROLE_WATERMARK && change->columns->len != stored))
        return NULL;
    return g_steal_pointer(&change);
}

GPtrArray *manifest_changes(const Manifest *manifest, const Catalog *catalog, char **changed)
{
    g_autoptr(GPtrArray) changes = g_ptr_array_new_with_free_func((GDestroyNotify)change_free);
    const json_t *list = json_object_get(manifest->root, "changes");
    for (size_t i = 0; i < json_array_size(list); i++) {
        Change *change = bind_change(json_array_get(list, i), catalog);
        if (change == NULL) {
            const char *name = text_in(json_object_get(json_array_get(list, i), "table"), 1);
            *changed = g_strdup(name != NULL ? name : "?");
            return NULL;
        }
        g_ptr_array_add(changes, change);
    }
    return g_steal_pointer(&changes);
}

GStrv manifest_parse_names(const char *text)
{
    json_t *names = text != NULL ? json_loads(text, 0, NULL) : NULL;
    GPtrArray *texts = g_ptr_array_new();
    read_texts(texts, names);
    json_decref(names);
    g_ptr_array_add(texts, NULL);
    return (GStrv)g_ptr_array_free(texts, FALSE);
}
