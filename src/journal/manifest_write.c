#include "base/text.h"
#include "journal/manifest.h"
#include "loads/marker.h"

static char *dump(json_t *value)
{
    char *text = json_dumps(value, JSON_COMPACT);
    char *copy = g_strdup(text);
    free(text);
    json_decref(value);
    return copy;
}

static json_t *write_texts(const GPtrArray *texts)
{
    json_t *list = json_array();
    for (guint i = 0; i < texts->len; i++)
        json_array_append_new(list, json_string(texts->pdata[i]));
    return list;
}

static json_t *write_moment(Moment moment)
{
    return json_pack("[I,i]", (json_int_t)moment.seconds, moment.nanos);
}

static json_t *write_load(const Load *load)
{
    return json_pack("{s:s,s:s*,s:s,s:I,s:I,s:s*,s:s*,s:o,s:o,s:o,s:o,s:o,s:s*,s:s*}", "id",
                     load->id, "time", load->time, "status", status_name(load->status), "inserted",
                     (json_int_t)load->inserted, "closed", (json_int_t)load->closed, "run",
                     load->run_id, "cycle", load->cycle, "order", write_moment(load->order),
                     "first", write_moment(load->first), "at", write_moment(load->at), "starts",
                     write_texts(load->starts), "ends", write_texts(load->ends), "last_start",
                     load->last_start, "last_end", load->last_end);
}

static json_t *write_loads(const Target *target)
{
    json_t *loads = json_array();
    for (guint i = 0; i < MIN(target->removes->len, MANIFEST_MOST_LOADS); i++) {
        if (load_is_live(target->removes->pdata[i]))
            json_array_append_new(loads, write_load(target->removes->pdata[i]));
    }
    return loads;
}

static json_t *write_name(const Table *table)
{
    return json_pack("[s,s]", table->schema, table->name);
}

static json_t *write_target(const Plan *plan, const Target *target)
{
    const Timeline *timeline = target->timeline;
    const Load *newest = timeline_newest(timeline);
    const Marker *marker = marker_at(timeline, NULL);
    return json_pack(
        "{s:o,s:b,s:b,s:s*,s:I,s:s*,s:s*,s:I,s:I,s:b,s:o*,s:s*,s:o}", "table",
        write_name(target->table), "rewinds", target->rewinds, "keeps_set", plan->request->keep_set,
        "base", target->base != NULL ? target->base->id : NULL, "base_rows",
        (json_int_t)target->base_rows, "newest_before", newest != NULL ? newest->id : NULL,
        "newest_after", target->newest_after, "rows_before", (json_int_t)timeline->rows,
        "rows_after", (json_int_t)target->rows_after, "unsorted", timeline->unsorted, "marker",
        marker != NULL ? json_pack("[s?,s?]", marker->end, marker->flag) : NULL, "old_watermark",
        target->old_watermark, "loads", write_loads(target));
}

static json_t *write_columns(const GPtrArray *columns, bool with_types)
{
    json_t *list = json_array();
    for (guint i = 0; i < columns->len; i++) {
        const Column *column = columns->pdata[i];
        json_array_append_new(list, with_types ? json_pack("[s,s]", column->name, column->declared)
                                               : json_string(column->name));
    }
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
    return json_pack("{s:o,s:o,s:s,s:i,s:b,s:s*,s:I,s:o,s:o,s:o,s:s*}", "table",
                     write_name(change->table), "owner", write_name(change->owner), "role",
                     change_role_name(change->role), "stage", change->stage, "backwards",
                     change->backwards, "copy", change->copy, "rows", (json_int_t)change->rows,
                     "columns", write_columns(change->columns, true), "key",
                     write_columns(change->key, false), "set", set, "counter", change->counter);
}

char *manifest_write(const Plan *plan)
{
    json_t *targets = json_array();
    json_t *changes = json_array();
    for (guint i = 0; i < plan->targets->len; i++)
        json_array_append_new(targets, write_target(plan, plan->targets->pdata[i]));
    for (guint i = 0; plan->undoable && i < plan->changes->len; i++) {
        const Change *change = plan->changes->pdata[i];
        if (change->rows != 0)
            json_array_append_new(changes, write_change(change));
    }
    return dump(json_pack("{s:o,s:o}", "targets", targets, "changes", changes));
}

char *manifest_write_names(const Plan *plan)
{
    json_t *names = json_array();
    for (guint i = 0; i < plan->targets->len; i++)
        json_array_append_new(names,
                              json_string(((const Target *)plan->targets->pdata[i])->table->label));
    return dump(names);
}
