#include "actions/holders.h"

#include "base/i18n.h"
#include "base/text.h"
#include "db/sqlite_holders.h"
#include "journal/copies.h"
#include "plan/change.h"
#include "plan/work.h"

/* Of the template lock_holders, which has a row for each lock. A file's rows end after the fifth.
 */
enum {
    HOLDER_SESSION,
    HOLDER_LOGIN,
    HOLDER_PROGRAM,
    HOLDER_HOST,
    HOLDER_SINCE,
    HOLDER_STATEMENT,
    HOLDER_SCHEMA,
    HOLDER_TABLE,
    HOLDER_STOPS_READERS,
    HOLDER_BLOCKS_SESSION,
    FILE_WRITES = HOLDER_SINCE,
};

enum { MOST_NAMED = 3, STATEMENT_WIDTH = 200 };

typedef bool (*Matters)(const Rows *rows, guint row, const Plan *plan);

static void add_fact(GPtrArray *facts, const char *format, const char *value)
{
    if (value == NULL || *value == '\0')
        return;
    GString *fact = g_string_new(format);
    g_string_replace(fact, "%s", value, 1);
    g_ptr_array_add(facts, g_string_free(fact, FALSE));
}

/* On one line, and not too long. */
static char *abridge(const char *statement)
{
    g_autofree char *valid = g_utf8_make_valid(statement, -1);
    g_auto(GStrv) words = g_regex_split_simple("\\s+", g_strstrip(valid), 0, 0);
    g_autofree char *joined = g_strjoinv(" ", words);
    g_autofree char *line = text_printable(joined);
    const char *end = text_fitting_end(line, STATEMENT_WIDTH);
    return g_strdup_printf("%.*s%s", (int)(end - line), line, *end != '\0' ? "..." : "");
}

static char *describe_holder(const Rows *rows, guint row)
{
    const bool is_file = rows->columns <= HOLDER_STATEMENT;
    g_autoptr(GPtrArray) facts = text_list_new();
    add_fact(facts, is_file ? _("process %s") : _("session %s"),
             rows_text(rows, row, HOLDER_SESSION));
    add_fact(facts, _("login %s"), rows_text(rows, row, HOLDER_LOGIN));
    add_fact(facts, _("program %s"), rows_text(rows, row, HOLDER_PROGRAM));
    add_fact(facts, _("host %s"), rows_text(rows, row, HOLDER_HOST));
    add_fact(facts, _("since %s UTC"), is_file ? NULL : rows_text(rows, row, HOLDER_SINCE));
    const char *statement = rows_text(rows, row, HOLDER_STATEMENT);
    g_autofree char *abridged = statement != NULL ? abridge(statement) : NULL;
    add_fact(facts, _("last statement: %s"), abridged);
    return text_join(facts, ", ");
}

/* NULL when no row matters. */
static char *describe(const Rows *rows, Matters matters, const Plan *plan)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) lines = text_list_new();
    for (guint row = 0; row < rows->count; row++) {
        const char *session = rows_text(rows, row, HOLDER_SESSION);
        if (session == NULL || !matters(rows, row, plan) ||
            !g_hash_table_add(seen, (gpointer)session) || lines->len == MOST_NAMED)
            continue;
        g_autofree char *holder = describe_holder(rows, row);
        text_list_add(lines, _("Lock held by %s"), holder);
    }
    const guint more = g_hash_table_size(seen) - lines->len;
    if (more > 0)
        text_list_add(lines, _("Other holders: %u"), more);
    return lines->len > 0 ? text_join(lines, "\n") : NULL;
}

static bool is_on(const Rows *rows, guint row, const Table *table)
{
    return text_same(rows_text(rows, row, HOLDER_SCHEMA), table->schema) &&
           text_same(rows_text(rows, row, HOLDER_TABLE), table->name);
}

static bool is_in_the_way(const Rows *rows, guint row, const Plan *plan)
{
    bool found = false;
    FOR_EACH (const Target, target, plan->targets)
        found |= is_on(rows, row, target->table);
    FOR_EACH (const Change, change, plan->work->changes)
        found |= is_on(rows, row, change->table);
    return found;
}

static bool is_on_journal(const Rows *rows, guint row, const Plan *plan G_GNUC_UNUSED)
{
    return text_same(rows_text(rows, row, HOLDER_SCHEMA), JOURNAL_SCHEMA);
}

static bool stops_readers(const Rows *rows, guint row, const Plan *plan G_GNUC_UNUSED)
{
    return rows_number(rows, row, HOLDER_STOPS_READERS) != 0;
}

static bool blocks_session(const Rows *rows, guint row, const Plan *plan G_GNUC_UNUSED)
{
    return rows_number(rows, row, HOLDER_BLOCKS_SESSION) != 0;
}

/* A reader of a file can hold up only a commit, so it matters only where nobody writes. */
static bool locks_file(const Rows *rows, guint row, const Plan *plan G_GNUC_UNUSED)
{
    bool anyone_writes = false;
    for (guint other = 0; other < rows->count; other++)
        anyone_writes |= rows_number(rows, other, FILE_WRITES) != 0;
    return !anyone_writes || rows_number(rows, row, FILE_WRITES) != 0;
}

static bool writes_file(const Rows *rows, guint row, const Plan *plan G_GNUC_UNUSED)
{
    return rows_number(rows, row, FILE_WRITES) != 0;
}

static char *ask_server(Warehouse *warehouse, const Plan *plan)
{
    static const Matters of_plan[] = {is_in_the_way, is_on_journal};
    g_autoptr(GError) failure = NULL;
    g_autoptr(Rows) rows = warehouse_ask(warehouse, &failure, "lock_holders", "session", "0", NULL);
    if (rows == NULL)
        return g_strdup_printf(_("The server does not say who holds the lock: %s"),
                               failure->message);
    char *text = NULL;
    for (size_t i = 0; plan != NULL && text == NULL && i < G_N_ELEMENTS(of_plan); i++)
        text = describe(rows, of_plan[i], plan);
    return text != NULL ? text : describe(rows, stops_readers, NULL);
}

void holders_explain(Warehouse *warehouse, const Profile *profile, const Plan *plan, GError **error)
{
    if (error == NULL || *error == NULL || error_code(*error) != ERROR_LOCK_TIMEOUT)
        return;
    g_autoptr(Rows) local = sqlite_holders_read(profile->address);
    g_autofree char *text = local != NULL       ? describe(local, locks_file, NULL)
                            : warehouse != NULL ? ask_server(warehouse, plan)
                                                : NULL;
    if (text != NULL)
        text_take(&(*error)->message, g_strjoin("\n", (*error)->message, text, NULL));
}

gint64 holders_session(Warehouse *warehouse)
{
    g_autoptr(Rows) rows = warehouse_ask(warehouse, NULL, "session_id", NULL);
    return rows != NULL ? rows_number(rows, 0, 0) : 0;
}

char *holders_blocking(Warehouse *other, gint64 session)
{
    g_autoptr(Rows) local = sqlite_holders_read(other->options.profile->address);
    if (local != NULL)
        return describe(local, writes_file, NULL);
    if (session == 0 || (other->db == NULL && !warehouse_reconnect(other, NULL)) ||
        warehouse_is_lost(other))
        return NULL;
    g_autofree char *number = g_strdup_printf("%" G_GINT64_FORMAT, session);
    g_autoptr(Rows) rows = warehouse_ask(other, NULL, "lock_holders", "session", number, NULL);
    return rows != NULL ? describe(rows, blocks_session, NULL) : NULL;
}
