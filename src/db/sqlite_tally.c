#include "db/sqlite_tally.h"

#include <float.h>

enum { SETTINGS = 2 };

/* Numbers are kept as such, since converting each row's is slow, and would round a real. */
typedef struct {
    int type;
    int length; /* of the text */
    union {
        gint64 integer;
        double real;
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
    char *roles;
    Group *probe;
    Group *last; /* rows of one load lie together, so most need no lookup */
} Tally;

static bool has_text(const Value *value)
{
    return value->type != SQLITE_INTEGER && value->type != SQLITE_FLOAT && value->text != NULL;
}

static Value borrow(sqlite3_value *value)
{
    const int type = sqlite3_value_type(value);
    if (type == SQLITE_INTEGER)
        return (Value){type, .integer = sqlite3_value_int64(value)};
    if (type == SQLITE_FLOAT)
        return (Value){type, .real = sqlite3_value_double(value)};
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

static long double number_of(const Value *value)
{
    return value->type == SQLITE_FLOAT ? (long double)value->real : (long double)value->integer;
}

/* As SQLite orders. */
static int compare(const Value *left, const Value *right)
{
    if (left->type == SQLITE_INTEGER && right->type == SQLITE_INTEGER)
        return (left->integer > right->integer) - (left->integer < right->integer);
    if (left->type <= SQLITE_FLOAT && right->type <= SQLITE_FLOAT)
        return (number_of(left) > number_of(right)) - (number_of(left) < number_of(right));
    if (left->type != right->type)
        return left->type - right->type;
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
        const bool is_whole =
            value->type == SQLITE_FLOAT && ABS(value->real) < 0x1p63 &&
            compare(value, &(Value){SQLITE_INTEGER, .integer = (gint64)value->real}) == 0;
        /* 10 and 10.0 are one value. */
        const gint64 bits = is_whole ? (gint64)value->real : value->integer;
        hash = hash * 31 + (has_text(value) ? g_str_hash(value->text) : g_int64_hash(&bits));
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

static int count_roles(const char *roles, const char *wanted)
{
    int count = 0;
    for (; *roles != '\0'; roles++)
        count += strchr(wanted, *roles) != NULL;
    return count;
}

static bool start(Tally *tally, int count, sqlite3_value **arguments)
{
    const char *roles = count > SETTINGS ? (const char *)sqlite3_value_text(arguments[1]) : NULL;
    if (roles == NULL || count_roles(roles, "=<^v") != count - SETTINGS)
        return false;
    const int width = count_roles(roles, "=");
    tally->groups = g_hash_table_new_full(group_hash, group_equal, group_free, NULL);
    tally->most = (guint)sqlite3_value_int(arguments[0]);
    tally->roles = g_strdup(roles);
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

/* With as many digits as it takes to read it back the same, as the template `shown` does. */
static void add_real(Rows *rows, double real)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        sqlite3_snprintf(sizeof text, text, "%!.*g", digits, real);
        const double again = g_ascii_strtod(text, NULL);
        if (again <= real && again >= real)
            break;
    }
    rows_add(rows, text, -1);
}

static void add_cell(Rows *rows, const Value *value)
{
    if (value->type == SQLITE_FLOAT) {
        add_real(rows, value->real);
        return;
    }
    g_autofree char *number =
        value->type == SQLITE_INTEGER ? g_strdup_printf("%" G_GINT64_FORMAT, value->integer) : NULL;
    rows_add(rows, number != NULL ? number : value->text, -1);
}

static void add_row(Rows *rows, const Group *group, const char *roles)
{
    add_cell(rows, &(Value){SQLITE_INTEGER, .integer = group->count});
    for (int next = 0; *roles != '\0'; roles++) {
        next += *roles == '^';
        if (strchr("=<>^v", *roles) != NULL && next < group->size)
            add_cell(rows, &group->values[next++]);
        else
            rows_add(rows, *roles == '1' ? "1" : NULL, -1);
        next += *roles == 'v';
    }
}

static void finish(sqlite3_context *context)
{
    Tally *tally = sqlite3_aggregate_context(context, 0);
    Rows **found = sqlite3_user_data(context);
    const bool started = tally != NULL && tally->groups != NULL;
    if (*found == NULL)
        *found = rows_new(started ? (guint)strlen(tally->roles) + 1 : 0);
    if (!started)
        return;
    GHashTableIter each;
    gpointer group = NULL;
    for (g_hash_table_iter_init(&each, tally->groups); g_hash_table_iter_next(&each, &group, NULL);
         g_hash_table_iter_remove(&each))
        add_row(*found, group, tally->roles);
    g_hash_table_unref(tally->groups);
    g_free(tally->roles);
    g_free(tally->probe);
}

int sqlite_add_tally(sqlite3 *handle, Rows **found)
{
    return sqlite3_create_function(handle, "tally", -1, SQLITE_UTF8 | SQLITE_DIRECTONLY, found,
                                   NULL, step, finish);
}
