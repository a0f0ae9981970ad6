/* The model's tables: how they are created, written as a loader would, and compared. */
#include "base/text.h"
#include "engine/model.h"

#define YRES_OPEN "2999-01-01 00:00:00"

#define OTHER_KEY_ADDED (1767225600 * G_TIME_SPAN_SECOND) /* 2026-01-01 */

enum { PRUNED_LOG_KEEPS = 2 };

static const char *const type_names[] = {"FULL",   "DELTA",      "DELTAIMAGE", "IMAGE",
                                         "RELOAD", "ADDITIONAL", "OVERWRITE"};

/* A row's cells in two spellings. */
typedef struct {
    GPtrArray *dumped;
    GPtrArray *literals;
} Cells;

static const char *bare_name(const Style *style)
{
    return strchr(style->table, '.') + 1;
}

static const char *marks_table(const Style *style)
{
    return style->kind == TABLE_YRES ? "LoadManagement.UsedTables" : "etl.marks";
}

static const char *keys_table(const Style *style)
{
    return style->kind == TABLE_YRES ? "LoadManagement.SurrogateKeys" : "etl.surrogates";
}

static char *format_time(gint64 time, const char *format)
{
    g_autoptr(GDateTime) whole = g_date_time_new_from_unix_utc(time / G_USEC_PER_SEC);
    g_autoptr(GDateTime) exact = g_date_time_add(whole, time % G_USEC_PER_SEC);
    return g_date_time_format(exact, format);
}

/* As in a dump: without the zeros that end a fraction. */
static char *spell_time(gint64 time)
{
    char *text = format_time(time, "%F %T.%f");
    char *end = text + strlen(text);
    while (end[-1] == '0')
        end--;
    *(end[-1] == '.' ? end - 1 : end) = '\0';
    return text;
}

/* As the engine dumps it, and reads it too. In SQLite this loader writes zoned times in UTC. */
static char *spell_local(const Style *style, gint64 time, Zoned column)
{
    if (style->zone == NULL)
        return spell_time(time);
    /* A zone is slow to read, and GLib knows it again for as long as somebody holds it. */
    static GTimeZone *zone;
    GTimeZone *earlier = zone;
    zone = g_time_zone_new_identifier(style->zone);
    g_clear_pointer(&earlier, g_time_zone_unref);
    g_autoptr(GDateTime) utc = g_date_time_new_from_unix_utc(time / G_USEC_PER_SEC);
    g_autoptr(GDateTime) local = g_date_time_to_timezone(utc, zone);
    const bool zoned = (style->zoned & column) != 0;
    const bool in_utc = zoned && fixture_engine() != ENGINE_SQLSERVER;
    g_autofree char *text = spell_time(time + (in_utc ? 0 : g_date_time_get_utc_offset(local)));
    g_autofree char *offset = g_date_time_format(local, " %:z");
    return g_strconcat(text, zoned ? fixture_pick("+00:00", "+00", offset) : "", NULL);
}

static const char *time_type(const Style *style, Zoned column)
{
    return (style->zoned & column) != 0 ? "{zoned}" : "{time}";
}

static char *spell_stamp(const Style *style, gint64 stamp, Zoned column)
{
    if (style->kind == TABLE_BATCH)
        return g_strdup_printf("%" G_GINT64_FORMAT, stamp);
    if (style->clock == CLOCK_TIME)
        return spell_local(style, stamp, column);
    return format_time(stamp, style->clock == CLOCK_DATE ? "%F" : "%Y%m%d");
}

char *model_spell_stamp(const Style *style, gint64 stamp)
{
    return spell_stamp(style, stamp, ZONED_START);
}

static char *spell_delta(const Style *style, gint64 delta, Zoned column)
{
    if (delta == NONE)
        return NULL;
    return style->format == MARK_NUMBER ? g_strdup_printf("%" G_GINT64_FORMAT, delta)
                                        : spell_local(style, delta, column);
}

static char *spell_watermark(const Style *style, gint64 mark)
{
    static const char *const formats[] = {[MARK_PLAIN] = "%F %T.%f",
                                          [MARK_ISO] = "%FT%T.%f",
                                          [MARK_ZULU] = "%FT%T.%f0Z",
                                          [MARK_COMPACT] = "%Y%m%d%H%M%S"};
    /* T-SQL gives a time without a zone the offset zero. */
    if (mark != NONE && fixture_engine() == ENGINE_SQLSERVER &&
        (style->zoned & (ZONED_DELTA | ZONED_MARK)) == ZONED_MARK) {
        g_autofree char *naive = spell_local(style, mark, ZONED_DELTA);
        return g_strconcat(naive, " +00:00", NULL);
    }
    if (mark == NONE || style->format == MARK_NUMBER || style->format == MARK_TYPED)
        return spell_delta(style, mark, ZONED_MARK);
    char *text = format_time(mark, formats[style->format]);
    if (style->format == MARK_ISO)
        text[strlen("2025-01-01T00:00:00.000")] = '\0';
    return text;
}

static bool has_flag(const Style *style)
{
    return style->kind == TABLE_YRES || style->flags[1] != NULL;
}

static const char *flag_of(const Style *style, bool open)
{
    if (style->kind == TABLE_YRES)
        return open ? "1" : "0";
    return style->flags[open];
}

static char *quoted(const char *text)
{
    return text != NULL ? g_strdup_printf("'%s'", text) : g_strdup("NULL");
}

/* Takes text. */
static void add_cell(Cells *cells, char *text)
{
    g_ptr_array_add(cells->literals, quoted(text));
    g_ptr_array_add(cells->dumped, text != NULL ? text : g_strdup("NULL"));
}

/* In the order of column_names(). */
static void add_cells(Cells *cells, const Style *style, const Version *version)
{
    const char *open = style->kind == TABLE_YRES ? YRES_OPEN : style->open;
    add_cell(cells, g_strdup_printf("%d", version->key));
    add_cell(cells, version->value > 0 ? g_strdup_printf("v%d", version->value) : NULL);
    for (int i = 0; i < style->deltas; i++)
        add_cell(cells, spell_delta(style, version->delta[i], i == 0 ? ZONED_DELTA : 0));
    add_cell(cells, model_spell_stamp(style, version->start));
    if (style->kind != TABLE_BATCH)
        add_cell(cells, version->end != NONE ? spell_stamp(style, version->end, ZONED_END)
                                             : g_strdup(open));
    if (has_flag(style))
        add_cell(cells, g_strdup(flag_of(style, version->end == NONE)));
    if (style->kind == TABLE_YRES) {
        text_list_add(cells->dumped, "ab%02x", version->key);
        text_list_add(cells->literals, "{x:ab%02x}", version->key);
    }
}

static char *row_text(const Style *style, const Version *version, bool for_insert)
{
    g_autoptr(GPtrArray) dumped = text_list_new();
    g_autoptr(GPtrArray) literals = text_list_new();
    if (!style->keyless)
        text_list_add(dumped, "%" G_GINT64_FORMAT, version->id);
    add_cells(&(Cells){dumped, literals}, style, version);
    return for_insert ? text_join(literals, ", ") : text_join(dumped, "|");
}

static void add_column(GPtrArray *columns, const char *name, const char *type, bool typed)
{
    text_list_add(columns, "\"%s\" %s", name, typed ? type : "");
}

static char *column_names(const Style *style, bool typed)
{
    static const char *const clocks[] = {"{time}", "{date}", "int"};
    const bool yres = style->kind == TABLE_YRES;
    g_autoptr(GPtrArray) columns = text_list_new();
    add_column(columns, "Code", "int", typed);
    add_column(columns, "Name", "{text}", typed);
    for (int i = 0; i < style->deltas; i++)
        add_column(columns, i == 0 ? "Created" : "Modified",
                   style->format == MARK_NUMBER ? "bigint"
                                                : time_type(style, i == 0 ? ZONED_DELTA : 0),
                   typed);
    if (style->kind == TABLE_BATCH) {
        add_column(columns, "job", "int", typed);
    } else {
        add_column(columns, yres ? "ETL_Date" : "born",
                   style->zone != NULL ? time_type(style, ZONED_START) : clocks[style->clock],
                   typed);
        add_column(columns, yres ? "ETL_EndDate" : "died",
                   style->zone != NULL ? time_type(style, ZONED_END) : clocks[style->clock], typed);
    }
    if (has_flag(style))
        add_column(columns, yres ? "IsCurrent" : "alive",
                   g_str_equal(flag_of(style, true), "1") ? "{bit}" : "{text}", typed);
    if (yres)
        add_column(columns, "KeyHash", "{binary}", typed);
    return text_join(columns, ", ");
}

static void set_rule(const Model *model)
{
    const Style *style = model->style;
    g_autoptr(GString) rule = g_string_new(NULL);
    g_string_printf(rule, "{ match = \"%s\"; %s %s %s", style->table,
                    style->kind == TABLE_BATCH ? "load = \"job\";"
                                               : "valid_from = \"born\"; valid_to = \"died\";",
                    has_flag(style) ? "current = \"alive\";" : "",
                    style->settings != NULL ? style->settings : "");
    if (style->deltas > 0)
        g_string_append_printf(rule,
                               "watermark = { delta = [\"Created\"%s]; table = \"etl.marks\"; "
                               "value = \"LatestRecord\"; name = \"ActualTableName\"; };",
                               style->deltas == 2 ? ", \"Modified\"" : "");
    if (style->surrogates)
        g_string_append(rule, "surrogates = { table = \"etl.surrogates\"; time = \"AddedAt\"; "
                              "name = \"TableName\"; };");
    /* PostgreSQL tells its zone, and T-SQL's values show theirs. */
    if (style->zone != NULL && model->fixture->engine == ENGINE_SQLITE)
        g_string_append_printf(rule, "timezone = \"%s\";", style->zone);
    if (style->zone != NULL && model->fixture->engine == ENGINE_POSTGRESQL)
        fixture_sqlf(model->fixture, "ALTER DATABASE %s SET timezone = '%s'", model->fixture->name,
                     style->zone);
    fixture_rules(model->fixture, g_string_append(rule, " }")->str);
}

/* Each shared table also gets a row of a neighbour's, which nothing may touch. */
static void create_bookkeeping(const Model *model)
{
    static const char *const deltas[] = {"NULL", "'Created'", "'Created, Modified'"};
    const Style *style = model->style;
    const bool typed = style->format == MARK_TYPED;
    g_autofree char *other = spell_local(style, OTHER_KEY_ADDED, ZONED_KEYS);
    fixture_sqlf(model->fixture,
                 "CREATE TABLE {%s} (\"ActualTableName\" {text}, \"LoadType\" {text}, "
                 "\"DeltaColumn\" {text}, \"LatestRecord\" %s, \"Source\" {text}, "
                 "\"SourceSchema\" {text}, \"SourceTable\" {text});"
                 "INSERT INTO {%s} VALUES ('%s', '%s', %s, NULL, 'erp', 'dbo', 'own'), "
                 "('Other', 'DELTA', 'x', %s, 'erp', 'dbo', 'other');"
                 "CREATE TABLE {%s} (\"intKey\" int, \"hashKey\" {binary}, \"TableName\" {text}, "
                 "\"AddedAt\" %s);"
                 "INSERT INTO {%s} VALUES (1, {x:ab01}, 'Other', '%s')",
                 marks_table(style), typed ? time_type(style, ZONED_MARK) : "{text}",
                 marks_table(style), bare_name(style), type_names[style->type],
                 deltas[style->deltas], typed ? "NULL" : "'2030'", keys_table(style),
                 time_type(style, ZONED_KEYS), keys_table(style), other);
    if (style->log != LOG_NONE)
        fixture_sql(model->fixture,
                    "CREATE TABLE {LoadManagement.LoadLog} (\"RowId\" int, \"TargetTable\" {text}, "
                    "\"LoadType\" {text}, \"StartedAt\" {time}, \"FinishedAt\" {time}, "
                    "\"LoadStatus\" {text})");
}

void model_create_tables(const Model *model)
{
    const Style *style = model->style;
    g_autofree char *columns = column_names(style, true);
    fixture_sqlf(model->fixture, "CREATE TABLE {%s} (%s%s)", style->table,
                 style->keyless ? "" : "\"RowID\" {identity}, ", columns);
    create_bookkeeping(model);
    if (style->kind != TABLE_YRES) {
        set_rule(model);
        return;
    }
    /* Once every row is closed, only a neighbour shows how SQLite's text spells the open marker. */
    fixture_sql(model->fixture,
                "CREATE TABLE {ODS.Other} (\"ETL_Date\" {time}, \"ETL_EndDate\" {time});"
                "INSERT INTO {ODS.Other} VALUES ('2026-01-01 00:00:00', '" YRES_OPEN "')");
}

static void append_closings(GString *sql, const Model *model, const State *before)
{
    const Style *style = model->style;
    const bool yres = style->kind == TABLE_YRES;
    for (guint i = 0; i < before->versions->len; i++) {
        const Version *version = &g_array_index(model->state->versions, Version, i);
        if (version->end == g_array_index(before->versions, Version, i).end)
            continue;
        g_autofree char *start = model_spell_stamp(style, version->start);
        g_autofree char *end = spell_stamp(style, version->end, ZONED_END);
        g_autofree char *flag = quoted(flag_of(style, false));
        g_string_append_printf(sql, "UPDATE {%s} SET \"%s\" = '%s'", style->table,
                               yres ? "ETL_EndDate" : "died", end);
        if (has_flag(style))
            g_string_append_printf(sql, ", \"%s\" = %s", yres ? "IsCurrent" : "alive", flag);
        g_string_append_printf(sql, " WHERE \"Code\" = %d AND \"%s\" = '%s';\n", version->key,
                               yres ? "ETL_Date" : "born", start);
    }
}

static void append_bookkeeping(GString *sql, const Model *model, const State *before)
{
    const Style *style = model->style;
    for (guint i = before->surrogates->len; i < model->state->surrogates->len; i++) {
        const Surrogate *surrogate = &g_array_index(model->state->surrogates, Surrogate, i);
        g_autofree char *added = spell_local(style, surrogate->added, ZONED_KEYS);
        g_string_append_printf(sql, "INSERT INTO {%s} VALUES (%d, {x:ab%02x}, '%s', '%s');\n",
                               keys_table(style), surrogate->key, surrogate->key, bare_name(style),
                               added);
    }
    g_autofree char *mark = spell_watermark(style, model->state->watermark);
    g_autofree char *literal = quoted(mark);
    g_string_append_printf(sql, "UPDATE {%s} SET \"LatestRecord\" = %s", marks_table(style),
                           literal);
    g_string_append_printf(sql, " WHERE \"ActualTableName\" = '%s'", bare_name(style));
}

/* If the counter stood too low, the new rows are not the highest, and the next dump differs. */
static void learn_identities(const Model *model, guint first)
{
    g_autofree char *sql = g_strdup_printf("SELECT MAX(\"RowID\") FROM {%s}", model->style->table);
    gint64 id = fixture_number(model->fixture, sql);
    for (guint i = model->state->versions->len; i-- > first;)
        g_array_index(model->state->versions, Version, i).id = id--;
}

void model_store(Model *model, const State *before, LoadType type)
{
    const Style *style = model->style;
    g_autoptr(GString) sql = g_string_new(NULL);
    g_autofree char *columns = column_names(style, false);
    if (type == LOAD_OVERWRITE)
        g_string_printf(sql, "DELETE FROM {%s};\n", style->table);
    append_closings(sql, model, before);
    for (guint i = before->versions->len; i < model->state->versions->len; i++) {
        g_autofree char *values =
            row_text(style, &g_array_index(model->state->versions, Version, i), true);
        g_string_append_printf(sql, "INSERT INTO {%s} (%s) VALUES (%s);\n", style->table, columns,
                               values);
    }
    append_bookkeeping(sql, model, before);
    fixture_sql(model->fixture, sql->str);
    if (!style->keyless)
        learn_identities(model, before->versions->len);
}

void model_log_run(Model *model, LoadType type)
{
    if (model->style->log == LOG_NONE)
        return;
    g_autofree char *started = format_time(model->now - 5 * G_TIME_SPAN_SECOND, "%F %T");
    g_autofree char *finished = format_time(model->now + 9 * G_TIME_SPAN_SECOND, "%F %T");
    fixture_sqlf(model->fixture,
                 "INSERT INTO {LoadManagement.LoadLog} "
                 "VALUES (%d, '%s', '%s', '%s', '%s', 'SUCCEEDED')",
                 ++model->runs, bare_name(model->style), type_names[type], started, finished);
    if (model->style->log == LOG_PRUNED)
        fixture_sqlf(model->fixture, "DELETE FROM {LoadManagement.LoadLog} WHERE \"RowId\" <= %d",
                     model->runs - PRUNED_LOG_KEEPS);
}

static void expect_lines(const Model *model, const char *table, GPtrArray *lines)
{
    g_autofree char *expected = fixture_sorted(lines);
    g_autofree char *actual = fixture_dump(model->fixture, table);
    g_autofree char *what = g_strdup_printf("%s %s", model->story->str, table);
    fixture_expect_same(what, actual, expected);
}

static void expect_bookkeeping(const Model *model)
{
    static const char *const deltas[] = {"NULL", "Created", "Created, Modified"};
    const Style *style = model->style;
    g_autoptr(GPtrArray) keys = text_list_new();
    g_autofree char *other = spell_local(style, OTHER_KEY_ADDED, ZONED_KEYS);
    text_list_add(keys, "1|ab01|Other|%s", other);
    for (guint i = 0; i < model->state->surrogates->len; i++) {
        const Surrogate *surrogate = &g_array_index(model->state->surrogates, Surrogate, i);
        g_autofree char *added = spell_local(style, surrogate->added, ZONED_KEYS);
        text_list_add(keys, "%d|ab%02x|%s|%s", surrogate->key, surrogate->key, bare_name(style),
                      added);
    }
    expect_lines(model, keys_table(style), keys);

    g_autoptr(GPtrArray) marks = text_list_new();
    g_autofree char *mark = spell_watermark(style, model->state->watermark);
    text_list_add(marks, "Other|DELTA|x|%s|erp|dbo|other",
                  style->format == MARK_TYPED ? "NULL" : "2030");
    text_list_add(marks, "%s|%s|%s|%s|erp|dbo|own", bare_name(style), type_names[style->type],
                  deltas[style->deltas], mark != NULL ? mark : "NULL");
    expect_lines(model, marks_table(style), marks);
}

void model_expect(Model *model, const char *event, ...)
{
    va_list arguments;
    va_start(arguments, event);
    g_string_append_vprintf(g_string_append_c(model->story, ' '), event, arguments);
    va_end(arguments);
    g_string_append_c(model->story, ',');
    g_autoptr(GPtrArray) rows = text_list_new();
    for (guint i = 0; i < model->state->versions->len; i++)
        g_ptr_array_add(rows, row_text(model->style,
                                       &g_array_index(model->state->versions, Version, i), false));
    expect_lines(model, model->style->table, rows);
    if (model->style->deltas > 0 || model->style->surrogates)
        expect_bookkeeping(model);
}
