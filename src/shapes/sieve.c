#include "shapes/sieve.h"

#include "base/text.h"
#include "sql/quote.h"

enum { WIDEST_ZONES_SECONDS = 27 * 3600 };

typedef struct {
    const Dialect *dialect;
    const Table *table;
    const Recent *recent;
    bool scans_times;
    bool is_text; /* the times are, so a later one in another spelling or zone may sort earlier */
} Sieve;

/* An index serves each of these, once the engine knows that few rows meet it. */
static char *seldom(const Sieve *self, const Column *column, const char *relation,
                    const char *value)
{
    g_autofree char *condition = sql_compare(self->dialect, "t", column, relation, value);
    return sql_fill(self->dialect, self->scans_times ? "scanned_time" : "seldom", "value",
                    condition, NULL);
}

static char *earliest(const Column *column, const char *model)
{
    return stamp_spell(column, model, (Moment){.seconds = SIEVE_EARLIEST});
}

/* Fills a template about the stamps that sort just before the bound, and how they are spelled. */
static char *by_spelling(const Sieve *self, const char *template, const Column *column,
                         const char *bound)
{
    Stamp stamp = {0};
    stamp_parse(bound, &stamp);
    g_autofree char *pattern = g_strdup(bound);
    for (size_t i = 0; i + strlen(stamp.zone) < strlen(bound); i++)
        pattern[i] = (char)(g_ascii_isdigit(pattern[i]) ? '?' : pattern[i]);
    /* All that sorts below this day lies before the bound, in any zone. */
    const Moment day = {.seconds = stamp.at.seconds - WIDEST_ZONES_SECONDS};
    g_autofree char *first_text = earliest(column, bound);
    g_autofree char *day_text = stamp_spell(column, NULL, day);
    g_autofree char *name = sql_column("t", column);
    g_autofree char *first = sql_text(self->dialect, first_text);
    g_autofree char *from = sql_text(self->dialect, day_text);
    g_autofree char *to = sql_text(self->dialect, bound);
    g_autofree char *like = sql_text(self->dialect, pattern);
    return sql_fill(self->dialect, template, "value", name, "table", self->table->sql, "first",
                    first, "from", from, "to", to, "pattern", like, NULL);
}

static void add_other_spellings(const Sieve *self, GPtrArray *terms, const Column *column,
                                const char *bound)
{
    if (self->is_text)
        g_ptr_array_add(
            terms,
            by_spelling(self, self->scans_times ? "other_spellings" : "other_spellings_by_index",
                        column, bound));
}

/* Fixed members, and any text that is no time and sorts below all that are. */
static char *early(const Sieve *self, const Column *column, const char *model)
{
    g_autofree char *bound = earliest(column, model);
    return seldom(self, column, "<", bound);
}

static char *has_marker(const Sieve *self)
{
    const char *marker = self->recent->marker;
    return seldom(self, self->table->layout->valid_to, marker != NULL ? "=" : "IS", marker);
}

static char *has_flag(const Sieve *self)
{
    return self->recent->flag != NULL
               ? sql_equals(self->dialect, "t", self->table->layout->current, self->recent->flag)
               : g_strdup("1 = 1");
}

static void add_ends(const Sieve *self, GPtrArray *terms)
{
    const Column *end = self->table->layout->valid_to;
    const Recent *recent = self->recent;
    if (!self->dialect->has_time_types)
        g_ptr_array_add(terms, early(self, end, recent->ends.since));
    add_other_spellings(self, terms, end, recent->ends.since);
    g_autofree char *later = seldom(self, end, ">", recent->ends.since);
    g_autofree char *open = has_marker(self);
    g_autofree char *flagged = has_flag(self);
    g_autofree char *usual = g_strconcat(open, " AND ", flagged, NULL);
    g_autofree char *unusual = sql_unless(usual);
    if (recent->marker == NULL) {
        g_ptr_array_add(terms, g_steal_pointer(&later));
        if (recent->flag != NULL)
            text_list_add(terms, "%s AND %s", open, unusual);
        return;
    }
    if (recent->is_indexed) {
        g_autofree char *below = seldom(self, end, "<", recent->marker);
        text_list_add(terms, "%s AND %s", later, below);
        g_ptr_array_add(terms, seldom(self, end, ">", recent->marker));
    } else {
        text_list_add(terms, "%s AND %s", later, unusual);
    }
    if (end->nullable)
        g_ptr_array_add(terms, seldom(self, end, "IS", NULL));
}

/* Nearly all rows fail this, and after half as many comparisons of text. */
static char *is_not_plainly_old(const Sieve *self)
{
    const Layout *layout = self->table->layout;
    g_autofree char *old =
        by_spelling(self, "plainly_old", layout_stamp_column(layout), self->recent->starts.since);
    if (layout->valid_to != NULL) {
        g_autofree char *closed =
            by_spelling(self, "plainly_old", layout->valid_to, self->recent->ends.since);
        g_autofree char *open = has_marker(self);
        g_autofree char *flagged = has_flag(self);
        text_take(&old, g_strdup_printf("%s AND (%s AND %s OR %s)", old, open, flagged, closed));
    }
    return sql_unless(old);
}

char *sieve_recent(const Dialect *dialect, const Table *table, const Recent *recent, bool numbered)
{
    const Layout *layout = table->layout;
    const Sieve self = {dialect, table, recent,
                        .scans_times = recent->has_times && !recent->is_indexed,
                        .is_text = recent->has_times && !dialect->has_time_types};
    const Column *stamp = layout_stamp_column(layout);
    g_autoptr(GPtrArray) terms = text_list_new();
    g_ptr_array_add(terms, seldom(&self, stamp, ">", recent->starts.since));
    add_other_spellings(&self, terms, stamp, recent->starts.since);
    if (!numbered)
        g_ptr_array_add(terms, early(&self, stamp, recent->starts.since));
    if (stamp->nullable)
        g_ptr_array_add(terms, seldom(&self, stamp, "IS", NULL));
    if (layout->valid_to != NULL)
        add_ends(&self, terms);
    g_autofree char *any = text_join(terms, " OR ");
    g_autofree char *quick = self.scans_times && self.is_text ? is_not_plainly_old(&self) : NULL;
    return quick != NULL ? g_strdup_printf("%s AND (%s)", quick, any)
                         : g_strdup_printf("(%s)", any);
}
