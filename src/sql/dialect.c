#include "sql/dialect.h"

#include "base/text.h"

#define TEMPLATE_MARK "-- name: "

const char sql_portable[] =
#include "sql/portable.inc"
    ;

static GHashTable *parse_file(const char *file)
{
    GHashTable *templates = g_hash_table_new(g_str_hash, g_str_equal);
    g_auto(GStrv) sections = g_strsplit(file, TEMPLATE_MARK, -1);
    for (guint i = 1; sections[i] != NULL; i++) {
        const char *body = strchr(sections[i], '\n');
        g_hash_table_insert(templates, g_strndup(sections[i], (gsize)(body - sections[i])),
                            g_strchomp(g_strdup(body + 1)));
    }
    return templates;
}

static const char *find_in_file(const char *file, const char *template)
{
    static GMutex mutex;
    static GHashTable *parsed;
    g_mutex_lock(&mutex);
    if (parsed == NULL)
        parsed = g_hash_table_new(NULL, NULL);
    GHashTable *templates = g_hash_table_lookup(parsed, file);
    if (templates == NULL) {
        templates = parse_file(file);
        g_hash_table_insert(parsed, (gpointer)file, templates);
    }
    g_mutex_unlock(&mutex);
    return g_hash_table_lookup(templates, template);
}

static const char *find(const Dialect *dialect, const char *template)
{
    const char *body = NULL;
    for (const char *const *file = dialect->files; *file != NULL && body == NULL; file++)
        body = find_in_file(*file, template);
    return body;
}

/* A misspelt name must not pass for a step that the engine has no need of. */
static const char *body_of(const Dialect *dialect, const char *template)
{
    const char *body = find(dialect, template);
    if (body == NULL)
        g_error("%s has no SQL for {%s}", dialect->title, template);
    return body;
}

bool sql_has(const Dialect *dialect, const char *template)
{
    return *body_of(dialect, template) != '\0';
}

static void append_indented(GString *script, const char *text, const char *indent)
{
    for (const char *at = text; *at != '\0'; at++) {
        g_string_append_c(script, *at);
        if (*at == '\n' && at[1] != '\n' && at[1] != '\0')
            g_string_append(script, indent);
    }
}

static char *current_indent(const GString *out)
{
    const char *newline = strrchr(out->str, '\n');
    const char *line = newline != NULL ? newline + 1 : out->str;
    return g_strndup(line, strspn(line, " "));
}

static char *expand(const Dialect *dialect, const char *template, GHashTable *places)
{
    GString *out = g_string_new(NULL);
    for (const char *at = body_of(dialect, template); *at != '\0'; at++) {
        if (*at != '{') {
            g_string_append_c(out, *at);
            continue;
        }
        const char *end = strchr(at, '}');
        g_autofree char *place = g_strndup(at + 1, (gsize)(end - at - 1));
        const char *given = g_hash_table_lookup(places, place);
        g_autofree char *nested = given == NULL ? expand(dialect, place, places) : NULL;
        g_autofree char *indent = current_indent(out);
        append_indented(out, given != NULL ? given : nested, indent);
        at = end;
    }
    return g_string_free(out, FALSE);
}

char *sql_fill_list(const Dialect *dialect, const char *template, va_list pairs)
{
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    for (char *place = va_arg(pairs, char *); place != NULL; place = va_arg(pairs, char *))
        g_hash_table_insert(places, place, va_arg(pairs, char *));
    return expand(dialect, template, places);
}

char *sql_fill(const Dialect *dialect, const char *template, ...)
{
    va_list pairs;
    va_start(pairs, template);
    char *sql = sql_fill_list(dialect, template, pairs);
    va_end(pairs);
    return sql;
}

void sql_append(GString *script, const Dialect *dialect, const char *template, ...)
{
    if (!sql_has(dialect, template))
        return;
    va_list pairs;
    va_start(pairs, template);
    g_autofree char *sql = sql_fill_list(dialect, template, pairs);
    va_end(pairs);
    g_string_append_printf(script, "%s\n", sql);
}

char *sql_by_type(const Dialect *dialect, const char *template, const Column *column,
                  const char *value)
{
    static const char *const kinds[] = {
        [TYPE_TEXT] = "TEXT",       [TYPE_INTEGER] = "INTEGER", [TYPE_NUMBER] = "NUMBER",
        [TYPE_BOOLEAN] = "BOOLEAN", [TYPE_DATE] = "DATE",       [TYPE_TIME] = "TIME",
        [TYPE_ZONED] = "ZONED",     [TYPE_BINARY] = "BINARY",   [TYPE_UUID] = "UUID",
        [TYPE_OTHER] = "OTHER",
    };
    g_autofree char *declared = g_ascii_strdown(column->declared, -1);
    g_autofree char *by_declared = g_strconcat(template, ".", declared, NULL);
    g_autofree char *by_kind = g_strconcat(template, ".", kinds[column->type], NULL);
    if (find(dialect, by_declared) == NULL && g_str_has_suffix(by_declared, ")"))
        by_declared[strcspn(by_declared, "(")] = '\0';
    if (find(dialect, by_declared) != NULL)
        template = by_declared;
    else if (find(dialect, by_kind) != NULL)
        template = by_kind;
    return sql_fill(dialect, template, "value", value, "type", column->declared, NULL);
}

char *sql_right(const Dialect *dialect, const char *need)
{
    return sql_by_type(dialect, "right", &(Column){.declared = need, .type = TYPE_OTHER}, need);
}

bool dialect_set_session(const Dialect *dialect, Db *db, int lock_timeout_ms, GError **error)
{
    g_autofree char *timeout = g_strdup_printf("%d", lock_timeout_ms);
    g_autofree char *session = sql_fill(dialect, "session", "timeout", timeout, NULL);
    return db_execute(db, session, error);
}

const Dialect *dialect_start(Db *db, Engine engine, int lock_timeout_ms, GError **error)
{
    static const Dialect *const dialects[] = {
        [ENGINE_SQLITE] = &dialect_sqlite,
        [ENGINE_SQLSERVER] = &dialect_sqlserver,
        [ENGINE_POSTGRESQL] = &dialect_postgresql,
    };
    g_autofree char *question = sql_fill(dialects[engine], "is_babelfish", NULL);
    gint64 is_babelfish = 0;
    if (*question != '\0' && !db_number(db, question, &is_babelfish, error))
        return NULL;
    const Dialect *dialect = is_babelfish != 0 ? &dialect_babelfish : dialects[engine];
    return dialect_set_session(dialect, db, lock_timeout_ms, error) ? dialect : NULL;
}

ColumnType sql_type_named(const TypeName *names, const char *declared)
{
    g_autofree char *word = g_strndup(declared, strcspn(declared, " ("));
    while (names->name != NULL && !text_same(names->name, word))
        names++;
    return names->type;
}
