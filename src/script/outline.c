#include "script/outline.h"

#include "base/text.h"
#include "sql/quote.h"

#define BATCH_RULE "===="
#define SECTION_RULE "----"
#define TABLE_TITLE "Work on "
#define CHANGE_START ">>>"
#define CHANGE_END "<<<"

void outline_append_legend(GString *script)
{
    sql_comment(script, "The statements between " CHANGE_START " and " CHANGE_END
                        " change the warehouse. The rest is guards, copies and records.");
}

void outline_append_batch(GString *script, const char *title)
{
    sql_comment_line(g_string_append_c(script, '\n'), BATCH_RULE " %s " BATCH_RULE, title);
}

void outline_append_section(GString *sql, const char *title)
{
    sql_comment_line(g_string_append_c(sql, '\n'), SECTION_RULE " %s " SECTION_RULE, title);
}

void outline_append_table(GString *sql, const char *label)
{
    g_autofree char *title = g_strconcat(TABLE_TITLE, label, NULL);
    outline_append_section(sql, title);
}

void outline_append_step(GString *sql, guint number, const Step *step)
{
    g_autofree char *count = text_count(step->rows);
    g_autofree char *rows = step->rows >= 0
                                ? g_strdup_printf(", %s row%s", count, step->rows == 1 ? "" : "s")
                                : g_strdup("");
    if (!g_str_has_suffix(sql->str, SECTION_RULE "\n"))
        g_string_append_c(sql, '\n');
    sql_comment_line(sql, "%u. %s%s%s%s.", number, step->title, step->table != NULL ? ": " : "",
                     step->table != NULL ? step->table : "", rows);
}

void outline_append_change(GString *sql, const char *which, const char *statement)
{
    g_autofree char *whole = g_strchomp(g_strdup(statement));
    if (*whole == '\0')
        return;
    if (which != NULL)
        sql_comment(sql, "%s", which);
    g_string_append_printf(sql, "-- " CHANGE_START "\n%s\n-- " CHANGE_END "\n", whole);
}

/* Cuts the rules off a heading. */
static bool take_heading(OutlineLine *line, const char *start, const char *end)
{
    if (!g_str_has_prefix(line->words, start) ||
        !g_str_has_suffix(line->words + strlen(start), end))
        return false;
    text_take(&line->words, g_strndup(line->words + strlen(start),
                                      strlen(line->words) - strlen(start) - strlen(end)));
    return true;
}

static OutlineKind kind_of_comment(OutlineLine *line)
{
    const size_t digits = strspn(line->words, G_CSET_DIGITS);
    if (take_heading(line, BATCH_RULE " ", " " BATCH_RULE))
        return OUTLINE_BATCH;
    if (take_heading(line, SECTION_RULE " " TABLE_TITLE, " " SECTION_RULE))
        return OUTLINE_TABLE;
    return digits > 0 && g_str_has_prefix(line->words + digits, ". ") ? OUTLINE_STEP
                                                                      : OUTLINE_REMARK;
}

static void line_clear(gpointer data)
{
    g_free(((OutlineLine *)data)->words);
}

GArray *outline_lines_new(void)
{
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(OutlineLine));
    g_array_set_clear_func(lines, line_clear);
    return lines;
}

GArray *outline_read(const char *script)
{
    GArray *lines = outline_lines_new();
    OutlineKind within = OUTLINE_SUMMARY;
    for (const char *at = script; *at != '\0';) {
        OutlineLine line = {within, at, strcspn(at, "\n"), NULL};
        const size_t indent = strspn(at, " ");
        if (strncmp(at + indent, "-- ", 3) == 0)
            line.words = g_strndup(at + indent + 3, line.length - indent - 3);
        if (within == OUTLINE_SUMMARY ? line.length == 0 : g_strcmp0(line.words, CHANGE_END) == 0) {
            line.kind = within = OUTLINE_OTHER;
        } else if (within == OUTLINE_OTHER && g_strcmp0(line.words, CHANGE_START) == 0) {
            within = OUTLINE_CHANGE;
        } else if (within == OUTLINE_OTHER && line.words != NULL) {
            line.kind = kind_of_comment(&line);
        }
        g_array_append_val(lines, line);
        at += line.length + (at[line.length] == '\n');
    }
    return lines;
}

void outline_read_step(const OutlineLine *line, Plan *plan)
{
    g_auto(GStrv) parts = g_regex_split_simple(
        "^\\d+\\. ([^:]*?)(?:: (.*?))?(?:, ([\\d,]+) rows?)?\\.?$", line->words, G_REGEX_RAW, 0);
    const guint count = g_strv_length(parts);
    g_autoptr(GString) rows = g_string_new(count > 3 && *parts[3] != '\0' ? parts[3] : "-1");
    g_string_replace(rows, ",", "", 0);
    plan_add_step(plan, g_intern_string(count > 1 ? parts[1] : ""),
                  count > 2 && *parts[2] != '\0' ? parts[2] : NULL,
                  g_ascii_strtoll(rows->str, NULL, 10));
}
