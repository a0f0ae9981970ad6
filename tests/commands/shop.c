#include "commands/shop.h"

#include "base/text.h"

static const char *const tables[] = {"dim.customer", "etl.marks", "etl.surrogates", "fact.sale",
                                     "fact.refund"};

static const char create_tables[] =
    "CREATE TABLE {dim.customer} (sk {identity}, id int, city {text}, changed int,"
    " valid_from {time}, valid_to {time} NULL);"
    "CREATE TABLE {etl.marks} (table_name {text} PRIMARY KEY, mark_value int NULL);"
    "CREATE TABLE {etl.surrogates} (id int PRIMARY KEY, added_at {time});"
    "CREATE TABLE {fact.sale} (id {identity}, amount int, job int, run_id {text} NULL,"
    " cycle_no int NULL, loaded_at {time});"
    "CREATE TABLE {fact.refund} (amount int, job int, run_id {text} NULL, cycle_no int NULL)";

static const char fill_tables[] =
    "INSERT INTO {dim.customer} (id, city, changed, valid_from, valid_to) VALUES"
    " (1, 'Gent', 10, '" DAY_1 "', '" DAY_2 "'), (2, 'Oslo', 11, '" DAY_1 "', NULL),"
    " (1, 'Bern', 20, '" DAY_2 "', '" DAY_3 "'), (3, 'Riga', 21, '" DAY_2 "', NULL),"
    " (1, 'Graz', 30, '" DAY_3 "', NULL), (4, 'Pisa', 31, '" DAY_3 "', NULL);"
    "INSERT INTO {etl.marks} VALUES ('dim.customer', 31), ('other', 99);"
    "INSERT INTO {etl.surrogates} VALUES"
    " (1, '" DAY_1 "'), (2, '" DAY_1 "'), (3, '" DAY_2 "'), (4, '" DAY_3 "');"
    "INSERT INTO {fact.sale} (amount, job, run_id, cycle_no, loaded_at) VALUES"
    " (10, 1, 'a', 1, '" DAY_1 "'), (20, 2, 'b', 1, '" DAY_2 "'), (21, 2, 'b', 1, '" DAY_2 "'),"
    " (30, 3, 'b', 2, '" DAY_3 "'), (40, 4, 'c', 1, '" DAY_4 "');"
    "INSERT INTO {fact.refund} VALUES"
    " (1, 1, 'a', 1), (1, 1, 'a', 1), (2, 2, 'b', 1), (2, 2, 'b', 1)";

void shop_set_reload(Fixture *fixture, const char *script)
{
    g_autofree char *escaped = g_strescape(script, NULL);
    g_autofree char *rules = g_strdup_printf(
        "{ match = \"dim.customer\"; valid_from = \"valid_from\"; valid_to = \"valid_to\";"
        "  key = \"id\"; surrogates = { table = \"etl.surrogates\"; time = \"added_at\"; };"
        "  watermark = { delta = [\"changed\"]; table = \"etl.marks\"; value = \"mark_value\";"
        "                name = \"table_name\"; }; },"
        "{ match = \"fact.sale\"; load = \"job\"; pending = \"0\"; run = \"run_id\";"
        "  cycle = \"cycle_no\"; loaded_at = \"loaded_at\";"
        "  reload = [\"/bin/sh\", \"-c\", \"%s\"]; },"
        "{ match = \"fact.refund\"; load = \"job\"; pending = \"0\"; run = \"run_id\";"
        "  cycle = \"cycle_no\"; }",
        escaped);
    fixture_rules(fixture, rules);
}

Fixture *shop_new(void)
{
    Fixture *fixture = fixture_new();
    fixture_sql(fixture, create_tables);
    fixture_sql(fixture, fill_tables);
    shop_set_reload(fixture, "true");
    return fixture;
}

static Rows *query(Fixture *fixture, const char *sql)
{
    g_autofree char *expanded = fixture_expand(fixture, sql);
    g_autoptr(GError) error = NULL;
    Rows *rows = db_query(fixture->db, expanded, &error);
    ck_assert_msg(rows != NULL, "%.600s: %.900s", expanded, error->message);
    return rows;
}

static Rows *journal_tables(Fixture *fixture)
{
    return query(
        fixture,
        fixture_pick("SELECT substr(name, 12) FROM sqlite_schema WHERE name GLOB 'loadrewind.*'",
                     "SELECT tablename FROM pg_tables WHERE schemaname = 'loadrewind'",
                     "SELECT name FROM sys.tables WHERE schema_id = SCHEMA_ID('loadrewind')"));
}

void shop_rebuild(Fixture *fixture)
{
    g_autoptr(Rows) journal = journal_tables(fixture);
    for (guint row = 0; row < journal->count; row++)
        fixture_sqlf(fixture, "DROP TABLE {loadrewind.%s}", rows_text(journal, row, 0));
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        fixture_sqlf(fixture, "DROP TABLE {%s}", tables[i]);
    fixture_sql(fixture, create_tables);
    fixture_sql(fixture, fill_tables);
}

void shop_load_day_4(Fixture *fixture, Db *db)
{
    g_autofree char *sql = fixture_expand(
        fixture, "UPDATE {dim.customer} SET valid_to = '" DAY_4 "'"
                 " WHERE id = 2 AND valid_to IS NULL;"
                 "INSERT INTO {dim.customer} (id, city, changed, valid_from) VALUES"
                 " (2, 'Lund', 40, '" DAY_4 "'), (5, 'Brno', 41, '" DAY_4 "');"
                 "INSERT INTO {etl.surrogates} VALUES (5, '" DAY_4 "');"
                 "UPDATE {etl.marks} SET mark_value = 41 WHERE table_name = 'dim.customer'");
    expect_rows(db, sql, "");
}

static void add_lines(Fixture *fixture, const char *table, GPtrArray *lines)
{
    g_autofree char *sql = g_strdup_printf("SELECT * FROM {%s}", table);
    g_autoptr(Rows) rows = query(fixture, sql);
    for (guint row = 0; row < rows->count; row++) {
        GString *line = g_string_new(table);
        for (guint column = 0; column < rows->columns; column++) {
            const char *cell = rows_text(rows, row, column);
            g_string_append_printf(line, "|%s", cell != NULL ? cell : "NULL");
        }
        g_ptr_array_add(lines, g_string_free(line, FALSE));
    }
}

/* Unlike fixture_dump(), it asks no catalog for the columns: a sweep calls it hundreds of times. */
char *shop_rows(Fixture *fixture)
{
    g_autoptr(GPtrArray) lines = text_list_new();
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        add_lines(fixture, tables[i], lines);
    return fixture_sorted(lines);
}

char *shop_copies(Fixture *fixture)
{
    g_autoptr(Rows) journal = journal_tables(fixture);
    g_autoptr(GPtrArray) names = text_list_new();
    for (guint row = 0; row < journal->count; row++) {
        const char *name = rows_text(journal, row, 0);
        g_autofree char *label = g_strconcat("loadrewind.", name, NULL);
        g_autofree char *rows =
            g_str_has_prefix(name, "shadow_") || g_str_has_prefix(name, "changes_")
                ? fixture_dump(fixture, label)
                : NULL;
        const gint64 states =
            g_str_equal(name, "states")
                ? fixture_number(fixture, "SELECT COUNT(*) FROM {loadrewind.states}")
                : 0;
        if (g_str_has_prefix(name, "undo_") || rows != NULL)
            g_ptr_array_add(names, g_strjoin(": ", name, rows, NULL));
        if (states > 0)
            text_list_add(names, "%d states", (int)states);
    }
    return fixture_sorted(names);
}

void shop_expect_rows(Fixture *fixture, const char *what, const char *rows)
{
    g_autofree char *actual = shop_rows(fixture);
    fixture_expect_same(what, actual, rows);
}

void shop_expect_undo(Fixture *fixture, const char *rows)
{
    fixture_do(fixture, REQUEST(ACTION_UNDO));
    shop_expect_rows(fixture, "after the undo", rows);
}

void shop_expect_loads(Fixture *fixture, const char *table, const char *expected)
{
    g_autoptr(Timeline) timeline = fixture_timeline(fixture, table);
    g_autoptr(GPtrArray) entries = text_list_new();
    for (guint i = 0; i < timeline->loads->len; i++) {
        const Load *load = timeline->loads->pdata[i];
        const bool named = load->status == STATUS_INCOMPLETE || load->status == STATUS_PENDING;
        text_list_add(entries, "%.10s%s%s%s", load->id, named ? " " : "",
                      named ? status_name(load->status) : "", load->undone ? " undone" : "");
    }
    g_autofree char *actual = text_join(entries, ", ");
    ck_assert_str_eq(actual, expected);
}
