#include "cli/board.h"

#include <stdio.h>

#include "base/i18n.h"
#include "base/text.h"
#include "cli/listing.h"
#include "cli/output.h"
#include "cli/report.h"

typedef struct {
    const char *warehouse;
    char *table; /* or NULL */
    const char *way_back;
    Health *health;
} Line;

static void line_free(gpointer data)
{
    Line *line = data;
    health_free(line->health);
    FREE_EACH(g_free, line->table, line);
}

Board *board_new(void)
{
    Board *board = g_new0(Board, 1);
    board->lines = g_ptr_array_new_with_free_func(line_free);
    board->warehouses = text_list_new();
    return board;
}

void board_free(Board *board)
{
    FREE_EACH(g_ptr_array_unref, board->lines, board->warehouses);
    g_free(board);
}

void board_add_warehouse(Board *board, const char *name)
{
    g_ptr_array_add(board->warehouses, g_strdup(name));
}

void board_add(Board *board, const char *table, const char *way_back, Health *health)
{
    const Line line = {board->warehouses->pdata[board->warehouses->len - 1], g_strdup(table),
                       way_back, health};
    g_ptr_array_add(board->lines, g_memdup2(&line, sizeof line));
}

static FindingKind worst_of(const Line *line)
{
    return findings_worst(line->health->findings);
}

static int worst_first(gconstpointer left, gconstpointer right)
{
    return (int)worst_of(*(const Line *const *)left) - (int)worst_of(*(const Line *const *)right);
}

FindingKind board_sort(Board *board)
{
    g_ptr_array_sort(board->lines, worst_first);
    return board->lines->len > 0 ? worst_of(board->lines->pdata[0]) : FINDING_NONE;
}

/* Of the tables of one warehouse, or for NULL of all. */
static Totals count(const Board *board, const char *warehouse)
{
    Totals totals = {0};
    FOR_EACH (const Line, line, board->lines)
        totals.tables[worst_of(line)] +=
            line->table != NULL && (warehouse == NULL || line->warehouse == warehouse);
    return totals;
}

static bool was_reached(const Board *board, const char *warehouse)
{
    FOR_EACH (const Line, line, board->lines) {
        if (line->warehouse == warehouse && line->table == NULL)
            return false;
    }
    return true;
}

static char *name_of(const Board *board, const Line *line)
{
    if (line->table == NULL)
        return g_strdup(line->warehouse);
    return board->several ? g_strconcat(line->warehouse, "/", line->table, NULL)
                          : g_strdup(line->table);
}

static char *one_line(const char *text)
{
    return g_strdelimit(g_strdup(text), "\n", ' ');
}

static void print_tables(const Board *board)
{
    static const ListingColumn columns[] = {
        {N_("Profile"), LISTING_LEFT},
        {N_("Table"), LISTING_LEFT},
        {N_("State"), LISTING_LEFT},
        {N_("Last load"), LISTING_LEFT},
        {N_("New"), LISTING_RIGHT},
        {N_("Closed"), LISTING_RIGHT},
        {N_("Rows"), LISTING_RIGHT},
        {N_("Way back"), LISTING_LEFT},
        {0},
    };
    g_autoptr(Listing) listing = listing_new(columns);
    FOR_EACH (const Line, line, board->lines) {
        const Health *health = line->health;
        listing_add(listing, board->several || line->table == NULL ? line->warehouse : NULL);
        listing_add(listing, line->table);
        listing_add(listing, gettext(health_state(health)));
        listing_take(listing, health_last_load(health, health->age));
        listing_add_count(listing, health->added);
        listing_add_count(listing, health->closed);
        listing_add_count(listing, health->rows);
        listing_add(listing, line->way_back != NULL ? gettext(line->way_back) : NULL);
    }
    if (board->lines->len > 0)
        output_gap();
    listing_print(listing, 0);
}

void board_print_text(const Board *board)
{
    FOR_EACH (const char, warehouse, board->warehouses) {
        const Totals totals = count(board, warehouse);
        g_autofree char *words = totals_describe(&totals, false);
        output_line("%s  %s", warehouse,
                    was_reached(board, warehouse) ? words : _(finding_name(FINDING_UNREACHABLE)));
    }
    print_tables(board);
    FOR_EACH (const Line, line, board->lines) {
        if (worst_of(line) == FINDING_NONE)
            break;
        g_autofree char *name = name_of(board, line);
        g_autofree char *way_back = health_way_back(line->health);
        output_gap();
        output_line("%s", name);
        FOR_EACH (const Finding, finding, line->health->findings) {
            g_autofree char *message = one_line(finding->message);
            output_line("  %s: %s", _(finding_name(finding->kind)), message);
        }
        if (way_back != NULL)
            output_line("  %s", way_back);
    }
}

static void report_time(json_t *item, const char *key, gint64 seconds)
{
    g_autofree char *plain = moment_format((Moment){.seconds = seconds});
    g_autofree char *time = g_strconcat(g_strdelimit(plain, " ", 'T'), "Z", NULL);
    report_text(item, key, seconds != 0 ? time : NULL);
}

void board_report(const Board *board, json_t *report)
{
    json_t *tables = report_array(report, "tables");
    FOR_EACH (const Line, line, board->lines) {
        const Health *health = line->health;
        json_t *item = report_item(tables);
        report_text(item, "name", line->table != NULL ? line->table : line->warehouse);
        report_text(item, "profile", line->warehouse);
        report_text(item, "state", health_state(health));
        json_t *findings = report_array(item, "findings");
        FOR_EACH (const Finding, finding, health->findings) {
            json_t *entry = report_item(findings);
            report_text(entry, "name", finding_name(finding->kind));
            report_text(entry, "level", finding_level(finding->kind));
            report_text(entry, "message", finding->message);
        }
        report_text(item, "last_load", health->last_id);
        report_count(item, "age_seconds", health->age);
        report_count(item, "inserted", health->added);
        report_count(item, "closed", health->closed);
        report_count(item, "duration_seconds", health->seconds);
        report_count(item, "rows", health->rows);
        report_time(item, "late_after", health->due);
        report_text(item, "last_good_load", health->good_id);
        report_text(item, "way_back", line->way_back);
    }
}

/* Printable, with these characters spelled out too, as text_printable() does. */
static char *spell_out(const char *text, const char *special)
{
    g_autofree char *printable = text_printable(text);
    GString *out = g_string_new(NULL);
    for (const char *at = printable; *at != '\0'; at++) {
        if (strchr(special, *at) != NULL)
            g_string_append_printf(out, "\\x%02x", (guint)*at);
        else
            g_string_append_c(out, *at);
    }
    return g_string_free(out, FALSE);
}

/* A bar would start the performance data. */
static void print_plugin_text(const char *text)
{
    g_autofree char *line = one_line(text);
    g_autofree char *safe = spell_out(line, "|");
    (void)fputs(safe, stdout);
}

static void print_performance(const char *name, const char *measure, gint64 value, const char *unit)
{
    g_autofree char *label = spell_out(name, "|='");
    if (value >= 0)
        printf(" '%s %s'=%" G_GINT64_FORMAT "%s;;;0", label, measure, value, unit);
}

/* Those of each table only where the user chose them, as some systems cut a long line. */
static void print_all_performance(const Board *board)
{
    const Totals totals = count(board, NULL);
    int findings[FINDING_NONE] = {0};
    int tables = 0;
    FOR_EACH (const Line, line, board->lines) {
        tables += line->table != NULL;
        FOR_EACH (const Finding, finding, line->health->findings)
            findings[finding->kind]++;
    }
    printf(" | tables=%d;;;0 ok=%d;;;0;%d", tables, totals.tables[FINDING_NONE], tables);
    for (FindingKind kind = 0; kind < FINDING_NONE; kind++)
        printf(" %s=%d;%s;0", finding_name(kind), findings[kind],
               finding_is_critical(kind) ? ";0" : "0;");
    for (guint i = 0; board->named && i < board->lines->len; i++) {
        const Line *line = board->lines->pdata[i];
        g_autofree char *name = name_of(board, line);
        print_performance(name, "age", line->health->age, "s");
        print_performance(name, "duration", line->health->seconds, "s");
        print_performance(name, "new", line->health->added, "");
        print_performance(name, "rows", line->health->rows, "");
    }
}

int board_print_nagios(const Board *board)
{
    enum { MOST_IN_HEADLINE = 3 };
    static const char *const words[] = {"OK", "WARNING", "CRITICAL"};
    const FindingKind worst =
        board->lines->len > 0 ? worst_of(board->lines->pdata[0]) : FINDING_NONE;
    const int status = worst == FINDING_NONE        ? PLUGIN_OK
                       : finding_is_critical(worst) ? PLUGIN_CRITICAL
                                                    : PLUGIN_WARNING;
    const Totals totals = count(board, NULL);
    g_autofree char *summary = totals_describe(&totals, true);
    g_autoptr(GPtrArray) headline = text_list_new();
    g_autoptr(GPtrArray) details = text_list_new();
    FOR_EACH (const Line, line, board->lines) {
        g_autofree char *name = name_of(board, line);
        if (worst_of(line) != FINDING_NONE && headline->len < MOST_IN_HEADLINE)
            text_list_add(headline, "%s %s", name, finding_name(worst_of(line)));
        FOR_EACH (const Finding, finding, line->health->findings)
            text_list_add(details, "%s %s: %s", name, finding_name(finding->kind),
                          finding->message);
    }
    g_autofree char *names = text_join(headline, ", ");
    printf("LOADS %s - ", words[status]);
    print_plugin_text(names);
    printf(headline->len > 0 ? " (%s)" : "%s", summary);
    print_all_performance(board);
    FOR_EACH (const char, detail, details) {
        putchar('\n');
        print_plugin_text(detail);
    }
    putchar('\n');
    return status;
}

void board_print_unknown(const GError *error)
{
    printf("LOADS UNKNOWN - ");
    print_plugin_text(error->message);
    putchar('\n');
}

/* The format has an escape of its own for a line break, and none for other control characters. */
static void append_label(GString *labels, const char *name, const char *value)
{
    g_auto(GStrv) parts = g_strsplit(value, "\n", -1);
    g_string_append_printf(labels, "%s%s=\"", labels->len > 0 ? "," : "", name);
    for (GStrv part = parts; *part != NULL; part++) {
        g_autofree char *printable = text_printable(*part);
        g_string_append(labels, part != parts ? "\\n" : "");
        for (const char *at = printable; *at != '\0'; at++)
            g_string_append_printf(labels, "%s%c", *at == '\\' || *at == '"' ? "\\" : "", *at);
    }
    g_string_append_c(labels, '"');
}

static void print_family(const char *name, const char *help)
{
    printf("# HELP loadrewind_%s %s\n# TYPE loadrewind_%s gauge\n", name, help, name);
}

/* For each line, or NULL. Two tables may be spelled alike, and a repeated series spoils a scrape.
 */
static GPtrArray *label_lines(const Board *board)
{
    GPtrArray *all = text_list_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (const Line, line, board->lines) {
        g_autoptr(GString) labels = g_string_new(NULL);
        append_label(labels, "profile", line->warehouse);
        append_label(labels, "table", line->table != NULL ? line->table : "");
        char *kept = line->table != NULL && !g_hash_table_contains(seen, labels->str)
                         ? g_strdup(labels->str)
                         : NULL;
        if (kept != NULL)
            g_hash_table_add(seen, kept);
        g_ptr_array_add(all, kept);
    }
    return all;
}

static void print_gauges(const Board *board, const GPtrArray *labels)
{
    static const struct {
        const char *name;
        const char *help;
        size_t offset;
        gint64 least; /* a lesser value means that there is none */
    } gauges[] = {
        {"table_rows", "Rows in the table.", offsetof(Health, rows), 0},
        {"last_load_timestamp_seconds", "When the last load began.", offsetof(Health, last_at), 1},
        {"last_load_duration_seconds", "How long its run took.", offsetof(Health, seconds), 0},
        {"last_load_inserted_rows", "Rows that it added.", offsetof(Health, added), 0},
        {"last_load_closed_rows", "Rows that it closed.", offsetof(Health, closed), 0},
        {"late_after_timestamp_seconds", "When the table will be late.", offsetof(Health, due), 1},
    };
    for (size_t gauge = 0; gauge < G_N_ELEMENTS(gauges); gauge++) {
        print_family(gauges[gauge].name, gauges[gauge].help);
        for (guint i = 0; i < labels->len; i++) {
            const Line *line = board->lines->pdata[i];
            const gint64 value = G_STRUCT_MEMBER(gint64, line->health, gauges[gauge].offset);
            if (labels->pdata[i] != NULL && value >= gauges[gauge].least)
                printf("loadrewind_%s{%s} %" G_GINT64_FORMAT "\n", gauges[gauge].name,
                       (const char *)labels->pdata[i], value);
        }
    }
}

void board_print_prometheus(const Board *board)
{
    print_family("up", "Whether the warehouse could be read.");
    FOR_EACH (const char, warehouse, board->warehouses) {
        g_autoptr(GString) label = g_string_new(NULL);
        append_label(label, "profile", warehouse);
        printf("loadrewind_up{%s} %d\n", label->str, was_reached(board, warehouse));
    }
    g_autoptr(GPtrArray) labels = label_lines(board);
    print_family("finding", "Whether the table has this finding.");
    for (guint i = 0; i < labels->len; i++) {
        const Line *line = board->lines->pdata[i];
        for (FindingKind kind = FINDING_FAILED; labels->pdata[i] != NULL && kind < FINDING_NONE;
             kind++)
            printf("loadrewind_finding{%s,finding=\"%s\",level=\"%s\"} %d\n",
                   (const char *)labels->pdata[i], finding_name(kind), finding_level(kind),
                   findings_have(line->health->findings, kind));
    }
    print_gauges(board, labels);
}
