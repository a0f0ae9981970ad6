#include "golden/recording.h"

#include "support/runner.h"

#define NULL_CELL "\\N"

enum { MARK_LENGTH = 2 };

struct Recording {
    GTree *questions; /* question -> a tree of state -> answer */
};

static int by_text(gconstpointer left, gconstpointer right, gpointer data G_GNUC_UNUSED)
{
    return strcmp(left, right);
}

Recording *recording_new(void)
{
    Recording *recording = g_new0(Recording, 1);
    recording->questions = g_tree_new_full(by_text, NULL, g_free, (GDestroyNotify)g_tree_unref);
    return recording;
}

void recording_free(Recording *recording)
{
    g_tree_unref(recording->questions);
    g_free(recording);
}

const char *recording_find(const Recording *recording, const char *state, const char *question)
{
    GTree *states = g_tree_lookup(recording->questions, question);
    return states != NULL ? g_tree_lookup(states, state) : NULL;
}

void recording_add(Recording *recording, const char *state, const char *question,
                   const char *answer)
{
    const char *known = recording_find(recording, state, question);
    ck_assert_msg(known == NULL || g_str_equal(known, answer),
                  "two answers in the state %s to: %.900s", state, question);
    GTree *states = g_tree_lookup(recording->questions, question);
    if (states == NULL) {
        states = g_tree_new_full(by_text, NULL, g_free, g_free);
        g_tree_insert(recording->questions, g_strdup(question), states);
    }
    g_tree_insert(states, g_strdup(state), g_strdup(answer));
}

/* Each answer once, under all of its states. */
static void append_answers(GString *text, GTree *states)
{
    g_autoptr(GHashTable) written = g_hash_table_new(g_str_hash, g_str_equal);
    for (GTreeNode *first = g_tree_node_first(states); first != NULL;
         first = g_tree_node_next(first)) {
        char *answer = g_tree_node_value(first);
        if (!g_hash_table_add(written, answer))
            continue;
        g_string_append_c(text, '@');
        for (GTreeNode *state = first; state != NULL; state = g_tree_node_next(state)) {
            if (g_str_equal(g_tree_node_value(state), answer))
                g_string_append_printf(text, " %s", (const char *)g_tree_node_key(state));
        }
        g_string_append_printf(text, "\n%s", answer);
    }
}

char *recording_text(const Recording *recording)
{
    GString *text = g_string_new(NULL);
    for (GTreeNode *entry = g_tree_node_first(recording->questions); entry != NULL;
         entry = g_tree_node_next(entry)) {
        g_autoptr(GString) question = g_string_new(g_tree_node_key(entry));
        g_string_replace(question, "\n", "\n? ", 0);
        g_string_append_printf(text, "%s? %s\n", text->len > 0 ? "\n" : "", question->str);
        append_answers(text, g_tree_node_value(entry));
    }
    return g_string_free(text, FALSE);
}

static void parse_entry(Recording *recording, const char *entry)
{
    g_auto(GStrv) parts = g_strsplit(entry, "\n@ ", -1);
    ck_assert_msg(g_str_has_prefix(entry, "? "), "the recording is damaged at: %.200s", entry);
    g_autoptr(GString) question = g_string_new(parts[0] + MARK_LENGTH);
    g_string_replace(question, "\n? ", "\n", 0);
    for (GStrv part = parts + 1; *part != NULL; part++) {
        g_auto(GStrv) halves = g_strsplit(*part, "\n", 2);
        g_auto(GStrv) states = g_strsplit(halves[0], " ", -1);
        for (GStrv state = states; *state != NULL; state++)
            recording_add(recording, *state, question->str, halves[1] != NULL ? halves[1] : "");
    }
}

Recording *recording_parse(const char *text)
{
    Recording *recording = recording_new();
    g_auto(GStrv) entries = g_strsplit(text, "\n\n", -1);
    for (GStrv entry = entries; *entry != NULL; entry++)
        parse_entry(recording, *entry);
    return recording;
}

char *recording_row(const GPtrArray *cells)
{
    GString *line = g_string_new("| ");
    for (guint i = 0; i < cells->len; i++) {
        g_autofree char *cell =
            cells->pdata[i] != NULL ? g_strescape(cells->pdata[i], "\"") : g_strdup(NULL_CELL);
        g_string_append_printf(line, "%s%s", i > 0 ? "\t" : "", cell);
    }
    return g_string_free(g_string_append_c(line, '\n'), FALSE);
}

char *recording_message(const char *text)
{
    g_autofree char *escaped = g_strescape(text, "\"");
    return g_strdup_printf("! %s\n", escaped);
}

static void play_row(const char *line, Rows **rows)
{
    /* With the tab, a row of one empty cell does not split into none. */
    g_autofree char *ended = g_strconcat(line, "\t", NULL);
    g_auto(GStrv) cells = g_strsplit(ended, "\t", -1);
    const guint columns = g_strv_length(cells) - 1;
    if (*rows == NULL)
        *rows = rows_new(columns);
    for (guint i = 0; i < columns; i++) {
        g_autofree char *cell = g_str_equal(cells[i], NULL_CELL) ? NULL : g_strcompress(cells[i]);
        rows_add(*rows, cell, -1);
    }
}

Rows *recording_play(const char *answer, const Db *db)
{
    Rows *rows = NULL;
    g_auto(GStrv) lines = g_strsplit(answer, "\n", -1);
    for (GStrv line = lines; *line != NULL; line++) {
        if (g_str_has_prefix(*line, "| ")) {
            play_row(*line + MARK_LENGTH, &rows);
        } else if (g_str_has_prefix(*line, "! ") && db->notice != NULL) {
            g_autofree char *message = g_strcompress(*line + MARK_LENGTH);
            db->notice(message, false, db->notice_data);
        }
    }
    return rows != NULL ? rows : rows_new(0);
}
