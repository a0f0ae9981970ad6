#include "db/sqlite_tally.h"

#include <glib.h>
#include <stdbool.h>

enum { SETTINGS = 2, MOST_WIDTH = 3 };

/* Integers are kept as such, since converting each row's is slow. */
typedef struct {
    int type;
    int length; /* of the text */
    union {
        gint64 integer;
        char *text;
    };
} Value;

/* `width` values, then a least and a greatest for each of the others. It owns their texts. */
typedef struct {
    gint64 count;
    int width;
    int size;
    Value values[];
} Group;

typedef struct {
    GHashTable *groups;
    guint most;
    Group *probe;
    Group *last; /* rows of one load lie together, so most need no lookup */
} Tally;

static bool has_text(const Value *value)
{
    return value->type != SQLITE_INTEGER && value->text != NULL;
}

static Value borrow(sqlite3_value *value)
{
    const int type = sqlite3_value_type(value);
    if (type == SQLITE_INTEGER)
        return (Value){type, .integer = sqlite3_value_int64(value)};
    char *text = (char *)sqlite3_value_text(value);
    return (Value){type, sqlite3_value_bytes(value), .text = text};
}

static void keep(Value *slot, const Value *value)
{
    char *room = has_text(slot) ? slot->text : NULL;
    const bool fits = room != NULL && has_text(value) && slot->length == value->length;
    if (!fits && room != NULL)
        g_clear_pointer(&room, g_free);
    *slot = *value;
    if (has_text(value))
        slot->text = memcpy(fits ? room : g_malloc((gsize)value->length + 1), value->text,
                            (size_t)value->length + 1);
}

/* As SQLite orders, but for real numbers, which go by their text. */
static int compare(const Value *left, const Value *right)
{
    if (left->type != right->type)
        return left->type - right->type;
    if (left->type == SQLITE_INTEGER)
        return (left->integer > right->integer) - (left->integer < right->integer);
    const int shared = MIN(left->length, right->length);
    const int order = shared > 0 ? memcmp(left->text, right->text, (size_t)shared) : 0;
    return order != 0 ? order : left->length - right->length;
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
        hash = hash * 31 + (has_text(value) ? g_str_hash(value->text) : (guint)value->integer);
    }
    return hash;
}

static Group *group_new(int width, int size)
{
    Group *group = g_malloc0(sizeof(Group) + (size_t)size * sizeof(Value));
    group->width = width;
    group->size = size;
    for (int i = 0; i < size; i++)
        group->values[i].type = SQLITE_NULL;
    return group;
}

static void group_free(gpointer data)
{
    Group *group = data;
    for (int i = 0; i < group->size; i++) {
        if (has_text(&group->values[i]))
            g_free(group->values[i].text);
    }
    g_free(group);
}

/* NULL for a group past the limit. */
static Group *find_group(Tally *tally)
{
    const Group *probe = tally->probe;
    if (tally->last != NULL && group_equal(tally->last, probe))
        return tally->last;
    tally->last = g_hash_table_lookup(tally->groups, probe);
    if (tally->last == NULL && g_hash_table_size(tally->groups) < tally->most) {
        tally->last = group_new(probe->width, probe->size);
        for (int i = 0; i < probe->width; i++)
            keep(&tally->last->values[i], &probe->values[i]);
        g_hash_table_add(tally->groups, tally->last);
    }
    return tally->last;
}

static void widen(Value *range, const Value *value)
{
    if (value->type == SQLITE_NULL)
        return;
    const bool first = range[0].type == SQLITE_NULL;
    const int order = first ? 1 : compare(value, &range[1]);
    if (order > 0)
        keep(&range[1], value);
    if (first || (order < 0 && compare(value, &range[0]) < 0))
        keep(&range[0], value);
}

static bool start(Tally *tally, int count, sqlite3_value **arguments)
{
    const int width = count > SETTINGS ? sqlite3_value_int(arguments[1]) : 0;
    if (width < 1 || width > MIN(count - SETTINGS, MOST_WIDTH))
        return false;
    tally->groups = g_hash_table_new_full(group_hash, group_equal, group_free, NULL);
    tally->most = (guint)sqlite3_value_int(arguments[0]);
    tally->probe = group_new(width, 2 * (count - SETTINGS) - width);
    return true;
}

static void step(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    Tally *tally = sqlite3_aggregate_context(context, sizeof *tally);
    if (tally == NULL || (tally->groups == NULL && !start(tally, count, arguments))) {
        sqlite3_result_error(context, "tally() cannot start", -1);
        return;
    }
    const int width = tally->probe->width;
    sqlite3_value **next = arguments + SETTINGS;
    for (int i = 0; i < width; i++)
        tally->probe->values[i] = borrow(*next++);
    Group *group = find_group(tally);
    if (group == NULL)
        return;
    group->count++;
    for (int i = width; i < group->size; i += 2) {
        const Value value = borrow(*next++);
        widen(&group->values[i], &value);
    }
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
            for (int i = 0; i < group->size; i++)
                append_value(json, &group->values[i]);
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
