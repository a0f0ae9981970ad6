#include "catalog/cache.h"

#include "base/shelf.h"
#include "base/text.h"

/* An answer is stored with one proof of each kind. Any one that counts, and still holds, will do.
 */
typedef enum {
    PROOF_MOMENT,    /* nothing was committed on the whole server */
    PROOF_REVISIONS, /* the tables' revisions are the same, and none can be lagging */
    PROOF_JOURNAL,   /* only loadrewind's own writes could be, and the journal has no new ones */
    PROOF_KINDS,
} ProofKind;

enum { PROOF_BYTES = 32 };

typedef struct {
    guint8 proofs[PROOF_KINDS][PROOF_BYTES];
    guint32 columns;
} Head;

/* The cells follow the head. Each is one of these bytes and then, for text, its own and a NUL. */
enum { CELL_NULL = 'n', CELL_TEXT = 't' };

struct Cache {
    Shelf *shelf;
    char *whose;
    bool is_open;
};

char *cache_usual_folder(void)
{
    return g_build_filename(g_get_user_cache_dir(), PACKAGE_NAME, "answers", NULL);
}

Cache *cache_new(const char *folder, const char *whose)
{
    const Cache cache = {shelf_new(folder), g_strconcat(PACKAGE_STRING "\n", whose, NULL), false};
    return g_memdup2(&cache, sizeof cache);
}

void cache_free(Cache *cache)
{
    shelf_free(cache->shelf);
    FREE_EACH(g_free, cache->whose, cache);
}

bool cache_set_open(Cache *cache, bool open)
{
    const bool was_open = cache != NULL && cache->is_open;
    if (cache != NULL)
        cache->is_open = open;
    return was_open;
}

/* Reads "name" into *name, and returns what follows it; NULL where it does not end. */
static const char *read_name(const char *at, GString *name)
{
    g_string_truncate(name, 0);
    for (at++; *at != '\0' && (*at != '"' || at[1] == '"'); at += 1 + (*at == '"'))
        g_string_append_c(name, *at);
    return *at != '\0' ? at + 1 : NULL;
}

/* The table whose quoted name starts here, or NULL. */
static const Table *table_at(const Catalog *catalog, const char *at)
{
    g_autoptr(GString) first = g_string_new(NULL);
    g_autoptr(GString) second = g_string_new(NULL);
    const char *next = read_name(at, first);
    if (next != NULL && g_str_has_prefix(next, ".\""))
        return read_name(next + 1, second) != NULL ? catalog_table(catalog, first->str, second->str)
                                                   : NULL;
    const char *name = first->str;
    g_autofree char *schema = catalog_split(catalog->dialect, "", &name);
    return next != NULL && !catalog->dialect->has_schemas ? catalog_table(catalog, schema, name)
                                                          : NULL;
}

static bool follows_from(const char *question, const char *at)
{
    enum { WORD = 4 };
    while (at > question && g_ascii_isspace(at[-1]))
        at--;
    return at - question >= WORD &&
           (g_str_has_prefix(at - WORD, "FROM") || g_str_has_prefix(at - WORD, "JOIN"));
}

static void describe_table(GString *text, const Table *table)
{
    g_string_append_printf(text, "\n%s %s", table->sql, table->revision);
    FOR_EACH (const Column, column, table->columns)
        g_string_append_printf(text, "\n%s %s", column->name, column->declared);
}

/*
 * The revisions of what a question reads; NULL where its answer is not to be kept. Every quote is
 * tried as a name's start, as no odd literal can then hide a table.
 */
static char *revisions_in(const Catalog *catalog, const char *question)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    bool counts = false;
    for (const char *at = strchr(question, '"'); at != NULL; at = strchr(at + 1, '"')) {
        const Table *table = at == question || at[-1] != '.' ? table_at(catalog, at) : NULL;
        const bool is_read = follows_from(question, at);
        if (table != NULL ? !table->has_sure_revision : is_read)
            return NULL;
        counts |= is_read && (table->layout != NULL || g_str_equal(table->schema, JOURNAL_SCHEMA));
        if (table != NULL && g_hash_table_add(seen, (gpointer)table))
            describe_table(text, table);
    }
    return counts ? g_string_free(g_steal_pointer(&text), FALSE) : NULL;
}

static void make_proof(guint8 *proof, const char *one, const char *other)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree char *text = g_strjoin("\n", one != NULL ? one : "", other, NULL);
    gsize size = PROOF_BYTES;
    g_checksum_update(checksum, (const guchar *)text, -1);
    g_checksum_get_digest(checksum, proof, &size);
}

static bool make_head(const Cache *cache, const Catalog *catalog, const char *question, Head *head)
{
    g_autofree char *revisions =
        cache != NULL && cache->is_open ? revisions_in(catalog, question) : NULL;
    if (revisions == NULL)
        return false;
    make_proof(head->proofs[PROOF_MOMENT], catalog->moment, NULL);
    make_proof(head->proofs[PROOF_REVISIONS], revisions, NULL);
    make_proof(head->proofs[PROOF_JOURNAL], catalog->revision, revisions);
    return true;
}

static bool still_holds(const Catalog *catalog, const Head *then, const Head *now)
{
    const bool counts[PROOF_KINDS] = {[PROOF_MOMENT] = catalog->moment != NULL,
                                      [PROOF_REVISIONS] = catalog->writers == WRITERS_NONE,
                                      [PROOF_JOURNAL] = catalog->writers == WRITERS_OURS};
    for (ProofKind kind = 0; kind < PROOF_KINDS; kind++) {
        if (counts[kind] && memcmp(then->proofs[kind], now->proofs[kind], PROOF_BYTES) == 0)
            return true;
    }
    return false;
}

static Rows *read_cells(guint columns, const char *at, const char *end)
{
    g_autoptr(Rows) rows = rows_new(columns);
    while (at < end && columns > 0) {
        const char *text = *at++ == CELL_TEXT ? at : NULL;
        const char *text_end = text != NULL ? memchr(text, '\0', (size_t)(end - text)) : NULL;
        if (text != NULL && text_end == NULL)
            return NULL;
        rows_add(rows, text, -1);
        at = text != NULL ? text_end + 1 : at;
    }
    return g_steal_pointer(&rows);
}

Rows *cache_recall(Cache *cache, const Catalog *catalog, const char *question)
{
    Head now = {0};
    Head then;
    if (!make_head(cache, catalog, question, &now))
        return NULL;
    g_autofree char *key = g_strjoin("\n", cache->whose, question, NULL);
    g_autoptr(GBytes) stored = shelf_get(cache->shelf, key);
    gsize size = 0;
    const char *data = stored != NULL ? g_bytes_get_data(stored, &size) : NULL;
    if (size < sizeof then)
        return NULL;
    memcpy(&then, data, sizeof then);
    return still_holds(catalog, &then, &now)
               ? read_cells(then.columns, data + sizeof then, data + size)
               : NULL;
}

void cache_keep(Cache *cache, const Catalog *catalog, const char *question, const Rows *rows)
{
    Head head = {.columns = rows->columns};
    if (!make_head(cache, catalog, question, &head))
        return;
    g_autoptr(GString) data = g_string_new_len((const char *)&head, sizeof head);
    FOR_EACH (const char, cell, rows->cells) {
        g_string_append_c(data, cell != NULL ? CELL_TEXT : CELL_NULL);
        if (cell != NULL)
            g_string_append_len(data, cell, (gssize)strlen(cell) + 1);
    }
    g_autofree char *key = g_strjoin("\n", cache->whose, question, NULL);
    shelf_put(cache->shelf, key, data->str, data->len);
}
