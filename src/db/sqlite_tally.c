#include "db/sqlite_tally.h"

#include <glib.h>
#include <stdbool.h>

/* A value that owns its text. Integers are kept as such, since converting each row's is slow. */
typedef struct {
    int type;
    gint64 integer;
    char *text;
} Value;

typedef struct {
    gint64 count;
    Value least;
    Value greatest;
    int width;
    Value values[];
} Group;

typedef struct {
    GHashTable *groups;
    Group *probe;
    Group *last; /* rows of one load lie together, so most need no lookup */
} Tally;

static Value borrow(sqlite3_value *value)
{
    const int type = sqlite3_value_type(value);
    if (type == SQLITE_INTEGER)
        return (Value){type, sqlite3_value_int64(value), NULL};
    return (Value){type, 0, (char *)sqlite3_value_text(value)};
}

static void keep(Value *slot, Value value)
{
    g_free(slot->text);
    *slot = (Value){value.type, value.integer, g_strdup(value.text)};
}

static int compare(const Value *left, const Value *right)
{
    if (left->type != right->type)
        return left->type - right->type;
    if (left->text != NULL && right->text != NULL)
        return strcmp(left->text, right->text);
    return (left->integer > right->integer) - (left->integer < right->integer);
}

static gboolean group_equal(gconstpointer left, gconstpointer right)
{
    const Group *one = left;
    const Group *other = right;
    for (int i = 0; i < one->width; i++) {
        if (compare(&one->values[i], &other->values[i]) != 0)
            return FALSE;
    }
    return TRUE;
}

static guint group_hash(gconstpointer data)
{
    const Group *group = data;
    guint hash = 0;
    for (int i = 0; i < group->width; i++) {
        const Value *value = &group->values[i];
        hash = hash * 31 +
               (value->text != NULL ? g_str_hash(value->text) : g_int64_hash(&value->integer));
    }
    return hash;
}

static Group *group_new(int width)
{
    Group *group = g_malloc0(sizeof(Group) + (size_t)width * sizeof(Value));
    group->width = width;
    group->least.type = group->greatest.type = SQLITE_NULL;
    return group;
}

static void group_free(gpointer data)
{
    Group *group = data;
    for (int i = 0; i < group->width; i++)
        g_free(group->values[i].text);
    g_free(group->least.text);
    g_free(group->greatest.text);
    g_free(group);
}

static Group *find_group(Tally *tally)
{
    if (tally->last != NULL && group_equal(tally->last, tally->probe))
        return tally->last;
    tally->last = g_hash_table_lookup(tally->groups, tally->probe);
    if (tally->last == NULL) {
        tally->last = group_new(tally->probe->width);
        for (int i = 0; i < tally->probe->width; i++)
            keep(&tally->last->values[i], tally->probe->values[i]);
        g_hash_table_add(tally->groups, tally->last);
    }
    return tally->last;
}

static void step(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    Tally *tally = count > 0 ? sqlite3_aggregate_context(context, sizeof *tally) : NULL;
    if (tally == NULL) {
        sqlite3_result_error(context, "tally() cannot start", -1);
        return;
    }
    if (tally->groups == NULL) {
        tally->groups = g_hash_table_new_full(group_hash, group_equal, group_free, NULL);
        tally->probe = group_new(count - 1);
    }
    for (int i = 1; i < count; i++)
        tally->probe->values[i - 1] = borrow(arguments[i]);
    Group *group = find_group(tally);
    group->count++;
    const Value ranged = borrow(arguments[0]);
    if (ranged.type == SQLITE_NULL)
        return;
    const bool first = group->least.type == SQLITE_NULL;
    const int order = first ? 1 : compare(&ranged, &group->greatest);
    if (order > 0)
        keep(&group->greatest, ranged);
    if (first || (order < 0 && compare(&ranged, &group->least) < 0))
        keep(&group->least, ranged);
}

static void append_value(GString *json, const Value *value)
{
    if (value->type == SQLITE_INTEGER) {
        g_string_append_printf(json, ",%" G_GINT64_FORMAT, value->integer);
    } else if (value->text == NULL) {
        g_string_append(json, ",null");
    } else {
        g_string_append(json, ",\"");
        for (const char *at = value->text; *at != '\0'; at++) {
            if (*at == '"' || *at == '\\' || g_ascii_iscntrl(*at))
                g_string_append_printf(json, "\\u%04x", *at);
            else
                g_string_append_c(json, *at);
        }
        g_string_append_c(json, '"');
    }
}

static void finish(sqlite3_context *context)
{
    Tally *tally = sqlite3_aggregate_context(context, 0);
    GString *json = g_string_new("[");
    if (tally != NULL && tally->groups != NULL) {
        GHashTableIter each;
        gpointer found = NULL;
        g_hash_table_iter_init(&each, tally->groups);
        while (g_hash_table_iter_next(&each, &found, NULL)) {
            const Group *group = found;
            g_string_append_printf(json, "%s[%" G_GINT64_FORMAT, json->len > 1 ? "," : "",
                                   group->count);
            for (int i = 0; i < group->width; i++)
                append_value(json, &group->values[i]);
            append_value(json, &group->least);
            append_value(json, &group->greatest);
            g_string_append_c(json, ']');
        }
        g_hash_table_unref(tally->groups);
        g_free(tally->probe);
    }
    sqlite3_result_text(context, g_string_free(g_string_append_c(json, ']'), FALSE), -1, g_free);
}

int sqlite_add_tally(sqlite3 *handle)
{
    return sqlite3_create_function(handle, "tally", -1, SQLITE_UTF8 | SQLITE_DIRECTONLY, NULL, NULL,
                                   step, finish);
}
