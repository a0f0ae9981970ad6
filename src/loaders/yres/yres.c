/* Yres warehouses: their history tables, and what UsedTables says of them. */
#include "base/i18n.h"
#include "base/text.h"
#include "catalog/layout.h"
#include "loaders/book.h"
#include "loaders/yres/audit.h"
#include "loaders/yres/books.h"
#include "loaders/yres/checks.h"
#include "loaders/yres/log.h"
#include "loaders/yres/procedures.h"
#include "loaders/yres/settings.h"
#include "sql/quote.h"

enum {
    SOURCE,
    SOURCE_SCHEMA,
    SOURCE_TABLE,
    ACTUAL_NAME,
    ACTIVE,
    LOAD_TYPE,
    DELTA_COLUMN,
    LATEST_RECORD,
    PLATFORM,
    HISTORY_SCHEMA,
    SCHEMA_SUFFIX,
    ARCHIVING_MODE,
    ARCHIVING_CLAUSE,
    RETENTION,
    RETENTION_UNIT,
    FIRST_ARCHIVING
};

typedef struct {
    const Catalog *catalog;
    YresBooks books;
    const char *home; /* the setting SchemaHIS, or NULL */
    const Rows *rows;
    guint row;
} Entry;

typedef enum { FIT_NONE, FIT_CUSTOMARY, FIT_SUFFIXED, FIT_HOME, FIT_OWN } Fit;

static bool is_suffixed(const char *schema, const char *start, const char *suffix)
{
    g_autofree char *pattern = g_strconcat(start, "_", suffix, NULL);
    return text_matches(pattern, schema);
}

/* How surely a schema is the one for history: by the setting, and a table's own suffix to it. */
static Fit fit_of(const char *schema, const char *home, const char *suffix)
{
    const bool customary = text_matches("ODS*", schema) || text_matches("HIS*", schema);
    if (suffix != NULL && (text_same(schema, suffix) ||
                           (home != NULL ? is_suffixed(schema, home, suffix)
                                         : customary && is_suffixed(schema, "*", suffix))))
        return FIT_OWN;
    if (home != NULL && (text_same(schema, home) || is_suffixed(schema, home, "*")))
        return text_same(schema, home) ? FIT_HOME : FIT_SUFFIXED;
    return customary ? FIT_CUSTOMARY : FIT_NONE;
}

static GPtrArray *tables_named(const Catalog *catalog, const char *schema, const char *name)
{
    GPtrArray *tables = catalog_candidates(catalog, schema, name);
    for (guint i = tables->len; i-- > 0;) {
        if (yres_table(tables->pdata[i]) == NULL)
            g_ptr_array_remove_index(tables, i);
    }
    return tables;
}

static Fit fit_of_table(const Table *table, const char *home, const char *suffix, bool by_entries)
{
    return by_entries && yres_table(table)->entered ? FIT_OWN : fit_of(table->schema, home, suffix);
}

/* Leaves the tables that Yres may mean by their name: a copy in another schema does not count. */
static void keep_best(GPtrArray *tables, const char *home, const char *suffix, bool by_entries)
{
    Fit best = FIT_NONE;
    FOR_EACH (const Table, table, tables)
        best = MAX(best, fit_of_table(table, home, suffix, by_entries));
    for (guint i = tables->len; i-- > 0;) {
        if (fit_of_table(tables->pdata[i], home, suffix, by_entries) < best)
            g_ptr_array_remove_index(tables, i);
    }
}

/* No column is documented to say when a key was added, so one counts only where it is alone. */
static const Column *find_key_time(const Dialect *dialect, const Table *keys, guint *count)
{
    const Column *found = table_column(keys, "ETL_Date");
    *count = found != NULL;
    for (guint i = 0; table_column(keys, "ETL_Date") == NULL && i < keys->columns->len; i++) {
        const Column *column = keys->columns->pdata[i];
        const bool by_name = !dialect->has_time_types &&
                             g_regex_match_simple("date|time|created|added|inserted|_at$",
                                                  column->name, G_REGEX_CASELESS | G_REGEX_RAW, 0);
        if (column->type == TYPE_TIME || column->type == TYPE_ZONED || by_name) {
            found = column;
            (*count)++;
        }
    }
    return *count == 1 ? found : NULL;
}

static void describe_surrogates(const Catalog *catalog, const Table *keys, const Column *time,
                                guint times, Table *table)
{
    Layout *layout = table->layout;
    Bookkeeping *surrogates = &layout->surrogates;
    surrogates->table = keys;
    surrogates->column = time;
    const Column *hash = table_column(keys, "hashKey");
    if (hash != NULL && layout->key->len > 0 &&
        hash->type == ((const Column *)layout->key->pdata[0])->type) {
        layout->key_hash = layout->key->pdata[0];
        layout->surrogate_hash = hash;
    }
    surrogates->where = yres_names_table(catalog->dialect, keys, "TableName", table);
    if (surrogates->where == NULL) {
        surrogates->where = g_strdup("1 = 1");
        phrase_set(&surrogates->doubt, N_("%s has no column %s"), keys->label, "TableName");
    } else if (time == NULL && layout->key_hash == NULL) {
        phrase_set(&surrogates->doubt,
                   times == 0
                       ? N_("%s has no time column; name it under surrogates in a rule")
                       : N_("%s has more than one time column; name it under surrogates in a rule"),
                   keys->label);
    }
}

static void claim(Table *table)
{
    Layout *layout = layout_claim(table, "yres", "ETL_Date", "ETL_EndDate");
    if (layout == NULL)
        return;
    layout->current = table_column(table, "IsCurrent");
    if (table_column(table, "KeyHash") != NULL)
        g_ptr_array_add(layout->key, (gpointer)table_column(table, "KeyHash"));
    layout->usual_open = g_strdup("2999-01-01");
    layout->utc = true;
    layout->own = g_new0(YresTable, 1);
}

static void link_books(const Catalog *catalog, const YresBooks *books, const char *home)
{
    guint times = 0;
    const Table *keys = books->surrogate_keys;
    const Column *time = keys != NULL ? find_key_time(catalog->dialect, keys, &times) : NULL;
    FOR_EACH (Table, table, catalog->tables) {
        if (yres_table(table) == NULL || !layout_has_loads(table->layout))
            continue;
        g_autoptr(GPtrArray) owners = tables_named(catalog, NULL, table->name);
        YresTable *own = yres_table(table);
        own->told_by_settings |= home != NULL;
        own->has_twin = owners->len > 1;
        keep_best(owners, home, NULL, true);
        own->namesake = !g_ptr_array_find(owners, table, NULL);
        own->shares_name = owners->len > 1 && !own->namesake;
        if (keys != NULL)
            describe_surrogates(catalog, keys, time, times, table);
        if (keys != NULL && own->shares_name)
            phrase_set(&table->layout->surrogates.doubt, N_("several schemas have a table %s"),
                       table->name);
    }
}

static const char *field(const Entry *entry, guint column)
{
    const char *text = rows_text(entry->rows, entry->row, column);
    return text != NULL && text[strspn(text, " ")] != '\0' ? text : NULL;
}

static void find_delta_columns(const Entry *entry, const Table *table)
{
    g_auto(GStrv) names = g_strsplit(field(entry, DELTA_COLUMN), ",", -1);
    for (GStrv name = names; *name != NULL; name++) {
        const Column *column = table_column(table, g_strstrip(g_strdelimit(*name, "[]", ' ')));
        if (column != NULL)
            g_ptr_array_add(table->layout->delta, (gpointer)column);
        else
            phrase_set(&table->layout->watermark.doubt, N_("it has no delta column %s"), *name);
    }
}

static void describe_watermark(const Entry *entry, const Table *table)
{
    static const char *const key_names[] = {"Source", "SourceSchema", "SourceTable",
                                            "ActualTableName"};
    const Table *book = entry->books.used_tables;
    Bookkeeping *mark = &table->layout->watermark;
    const char *type = field(entry, LOAD_TYPE);
    const bool by_type =
        type == NULL || text_matches("DELTA*", type) || text_same(type, "ADDITIONAL");
    /* A run may override the table's type, so a watermark that is set counts under any. */
    const bool has_value = field(entry, LATEST_RECORD) != NULL;
    if (field(entry, DELTA_COLUMN) != NULL ? !by_type && !has_value : !by_type || !has_value)
        return;
    if (mark->table != NULL) {
        mark->column = NULL;
        phrase_set(&mark->doubt, N_("%s has several rows for it"), book->label);
        return;
    }
    g_autoptr(GPtrArray) terms = text_list_new();
    mark->table = book;
    mark->column = table_column(book, "LatestRecord");
    mark->key = g_ptr_array_new();
    for (guint i = 0; i < G_N_ELEMENTS(key_names); i++) {
        const Column *column = table_column(book, key_names[i]);
        if (field(entry, i) != NULL) {
            g_ptr_array_add(mark->key, (gpointer)column);
            g_ptr_array_add(terms,
                            sql_equals(entry->catalog->dialect, "t", column, field(entry, i)));
        }
    }
    mark->where = text_join(terms, "\n    AND ");
    if (field(entry, DELTA_COLUMN) != NULL)
        find_delta_columns(entry, table);
    else
        phrase_set(&mark->doubt, N_("%s gives no DeltaColumn for it"), book->label);
    if (mark->column == NULL)
        phrase_set(&mark->doubt, N_("%s has no column %s"), book->label, "LatestRecord");
}

static YresArchive archive_of(const Entry *entry)
{
    enum { LONGEST_RETENTION = 10000 };
    /* A clause overrides the mode, and may purge anything. */
    const bool has_clause = field(entry, ARCHIVING_CLAUSE) != NULL;
    YresArchive archive = {.on = has_clause || !yres_is_off(field(entry, ARCHIVING_MODE)),
                           .closed_only =
                               !has_clause && text_same(field(entry, ARCHIVING_MODE), "CLOSED")};
    const bool has_modes = table_column(entry->books.used_tables, "ArchivingMode") != NULL;
    for (guint i = FIRST_ARCHIVING; !has_modes && i < entry->rows->columns; i++)
        archive.on |= !yres_is_off(field(entry, i));
    const char *unit = field(entry, RETENTION_UNIT);
    if (!archive.closed_only || unit == NULL)
        return archive;
    const int count =
        (int)CLAMP(rows_number(entry->rows, entry->row, RETENTION), 0, LONGEST_RETENTION);
    archive.years = text_matches("YEAR*", unit) ? count : 0;
    archive.months = text_matches("MONTH*", unit) ? count : 0;
    archive.days = text_matches("DAY*", unit) ? count : 0;
    return archive;
}

static void warn_of_side_effects(const Entry *entry, const Table *table)
{
    if (yres_table(table)->archive.on)
        checks_add(table->layout->checks, CHECK_WARNING, "archive",
                   N_("%s is archived. Its Parquet files are left as they are."), table->label);
    g_autofree char *name = sql_text(&dialect_sqlserver, table->name);
    if (field(entry, PLATFORM) != NULL && text_matches("*DL*", field(entry, PLATFORM)))
        checks_add(table->layout->checks, CHECK_WARNING, "lake-feed",
                   N_("The lake feed of %s keeps its own state, which is left as it is. Rebuild it "
                      "afterwards: EXEC LoadManagement.spResetLakeIndex @Target = %s;"),
                   table->label, name);
}

static void add_lake_table(Catalog *catalog, const char *name)
{
    if (catalog_table(catalog, "", name) != NULL)
        return;
    Table *table = catalog_add(catalog, "", name);
    table->estimate = 0;
    table->layout = layout_new(SHAPE_NONE, "yres");
    table->layout->own = g_new0(YresTable, 1);
    checks_add(table->layout->checks, CHECK_FINAL, "not-history",
               N_("%s goes to the data lake only. It has no history table, so there is nothing to "
                  "roll back."),
               name);
}

static char *entry_name(const Entry *entry)
{
    if (field(entry, ACTUAL_NAME) != NULL || field(entry, SOURCE_TABLE) == NULL)
        return g_strdup(field(entry, ACTUAL_NAME));
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    for (guint column = SOURCE; column <= SOURCE_TABLE; column++) {
        if (field(entry, column) != NULL)
            g_ptr_array_add(parts, (gpointer)field(entry, column));
    }
    return text_join(parts, "_");
}

static void apply_entry(Catalog *catalog, const Entry *entry)
{
    g_autofree char *name = entry_name(entry);
    if (name == NULL)
        return;
    g_autoptr(GPtrArray) tables = tables_named(catalog, field(entry, HISTORY_SCHEMA), name);
    FOR_EACH (const Table, table, tables)
        yres_table(table)->told_by_settings |= field(entry, SCHEMA_SUFFIX) != NULL;
    keep_best(tables, entry->home, field(entry, SCHEMA_SUFFIX), false);
    if (tables->len == 0 && text_same(field(entry, PLATFORM), "DL"))
        add_lake_table(catalog, name);
    FOR_EACH (Table, table, tables) {
        const bool retired = field(entry, ACTIVE) != NULL && yres_is_off(field(entry, ACTIVE));
        if (!layout_has_loads(table->layout) || (retired && yres_table(table)->load_type != NULL))
            continue;
        const char *type = field(entry, LOAD_TYPE) != NULL ? field(entry, LOAD_TYPE) : "";
        yres_table(table)->load_type = g_string_chunk_insert_const(catalog->text, type);
        yres_table(table)->entered = !retired;
        yres_table(table)->archive = archive_of(entry);
        table->layout->many_current = text_same(type, "ADDITIONAL");
        describe_watermark(entry, table);
        warn_of_side_effects(entry, table);
        if (tables->len > 1 && table->layout->watermark.table != NULL) {
            table->layout->watermark.column = NULL;
            phrase_set(&table->layout->watermark.doubt, N_("several schemas have a table %s"),
                       name);
        }
    }
}

static GPtrArray *entry_columns(const Table *book)
{
    static const char *const names[] = {"Source",
                                        "SourceSchema",
                                        "SourceTable",
                                        "ActualTableName",
                                        "Active",
                                        "LoadType",
                                        "DeltaColumn",
                                        "LatestRecord",
                                        "DataPlatform",
                                        "",
                                        "OverwriteSettingSchema",
                                        "ArchivingMode",
                                        "ArchivingClause",
                                        "ArchivingRetention",
                                        "ArchivingRetentionUnit"};
    GPtrArray *columns = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        g_ptr_array_add(columns, (gpointer)names[i]);
    for (guint i = 0; i < book->columns->len; i++) {
        const char *name = ((const Column *)book->columns->pdata[i])->name;
        if (text_matches("Archiv*", name))
            g_ptr_array_add(columns, (gpointer)name);
        else if (g_regex_match_simple("^(his|history|ods|target)_?schema", name,
                                      G_REGEX_CASELESS | G_REGEX_RAW, 0))
            columns->pdata[HISTORY_SCHEMA] = (gpointer)name;
    }
    g_ptr_array_add(columns, NULL);
    return columns;
}

static bool read_entries(Warehouse *warehouse, Catalog *catalog, const YresBooks *books,
                         const char *home, GError **error)
{
    const Table *book = books->used_tables;
    g_autoptr(GPtrArray) columns = entry_columns(book);
    g_autoptr(Phrase) lack = NULL;
    g_autoptr(Rows) rows =
        book_read(warehouse, book, (const char *const *)columns->pdata, "1 = 1", &lack, error);
    if (rows == NULL)
        return false;
    if (table_column(book, "ActualTableName") == NULL && table_column(book, "SourceTable") == NULL)
        phrase_set(&lack, N_("%s has neither ActualTableName nor SourceTable"), book->label);
    /* Active rows first: a retired row of the same name then gives way. */
    for (int retired = 0; retired <= 1; retired++) {
        for (Entry entry = {catalog, *books, home, rows, 0}; entry.row < rows->count; entry.row++) {
            if ((field(&entry, ACTIVE) != NULL && yres_is_off(field(&entry, ACTIVE))) == retired)
                apply_entry(catalog, &entry);
        }
    }
    for (guint i = 0; lack != NULL && i < catalog->tables->len; i++) {
        const Table *table = catalog->tables->pdata[i];
        if (yres_table(table) != NULL) {
            phrase_free(table->layout->watermark.doubt);
            table->layout->watermark.doubt = phrase_copy(lack);
        }
    }
    return true;
}

static bool claim_all(Warehouse *warehouse, Catalog *catalog, GError **error)
{
    const YresBooks books = yres_books(catalog);
    const Table *own[] = {books.used_tables,   books.surrogate_keys, books.load_log,
                          books.deleted_loads, books.pipelines,      books.steps,
                          books.process_log};
    for (size_t i = 0; i < G_N_ELEMENTS(own); i++) {
        if (own[i] != NULL)
            ((Table *)own[i])->internal = true;
    }
    g_autofree char *home = NULL;
    if (!yres_setting(warehouse, catalog, "SchemaHIS", &home, error))
        return false;
    FOR_EACH (Table, table, catalog->tables) {
        /* The lake feed keeps its state in tables that look like history tables. */
        table->internal |= books.used_tables != NULL && text_same(table->schema, "LAKE") &&
                           !text_same(home, "LAKE") && table_column(table, "ETL_Date") != NULL;
        claim(table);
    }
    if (books.used_tables != NULL && !read_entries(warehouse, catalog, &books, home, error))
        return false;
    link_books(catalog, &books, home);
    return true;
}

static bool bans_drop(Warehouse *warehouse, const char **ban, GError **error)
{
    static const char setting[] = "AllowDeletesFromDB";
    bool off = false;
    const bool read = yres_setting_is_off(warehouse, setting, &off, error);
    *ban = off ? setting : NULL;
    return read;
}

const Loader loader_yres = {
    .name = "yres",
    .recogniser = {.claim = claim_all, .inspect = yres_inspect, .check = yres_check},
    .bans_drop = bans_drop,
    .log = &yres_log,
    .audit = &yres_audit,
    .executor = &yres_procedures,
};
