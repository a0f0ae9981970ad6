#include "tui/browser.h"

#include "actions/status.h"
#include "actions/survey.h"
#include "base/i18n.h"
#include "base/text.h"

/* A timeline keeps its whole catalog alive, so only those near the cursor are kept. */
enum { TIMELINES_AROUND_CURSOR = 100 };

static void entry_free(void *data)
{
    Entry *entry = data;
    g_clear_pointer(&entry->timeline, timeline_free);
    g_clear_error(&entry->error);
    health_free(entry->health);
    FREE_EACH(g_free, entry->revision, entry);
}

void entry_expire(Entry *entry)
{
    g_clear_pointer(&entry->revision, g_free);
}

FindingKind entry_finding(const Entry *entry)
{
    if (entry->health != NULL)
        return findings_worst(entry->health->findings);
    const Run *latest = entry->table->latest;
    return latest != NULL && latest->status == STATUS_FAILED ? FINDING_FAILED : FINDING_NONE;
}

gint64 entry_rows(const Entry *entry)
{
    return entry->health != NULL ? entry->health->rows : entry->table->estimate;
}

static void judge_way_back(Entry *entry, const GPtrArray *checks)
{
    entry->verdict = verdict_of_table(entry->table->layout, checks);
    entry->way_back = status_way_back(entry->table->layout, checks);
}

/* A table is read again before it is called late, as not every engine shows that it has changed. */
static void follow_table(Entry *entry, const Catalog *catalog, const Table *table)
{
    entry->table = table;
    if (entry->health == NULL)
        judge_way_back(entry, table->layout->checks);
    if (entry->revision == NULL || g_get_monotonic_time() < entry->rests_until)
        return;
    g_autofree char *revision = survey_revision(catalog, table);
    const bool was_locked = entry->error != NULL && error_code(entry->error) == ERROR_LOCK_TIMEOUT;
    const bool has_aged =
        entry->health != NULL && moment_now().seconds >= entry->health->holds_until;
    if (was_locked || has_aged || g_strcmp0(revision, entry->revision) != 0)
        entry_expire(entry);
}

/* The greatest comes first. Among the tables without a finding, those that are not simply ok. */
static gint64 rank(const Entry *entry, Order order)
{
    const Health *health = entry->health;
    if (order == ORDER_ROWS)
        return entry_rows(entry);
    if (order == ORDER_STATE && entry_finding(entry) != FINDING_NONE)
        return 1 + FINDING_NONE - entry_finding(entry);
    if (health == NULL)
        return order == ORDER_STATE ? 0 : -1;
    if (order == ORDER_STATE)
        return !g_str_equal(health_state(health), finding_name(FINDING_NONE));
    if (order == ORDER_LAST_LOAD)
        return health->last_at;
    return order == ORDER_NEW ? health->added : health->closed;
}

static int compare_entries(const void *left, const void *right, void *data)
{
    const Entry *one = *(const Entry *const *)left;
    const Entry *other = *(const Entry *const *)right;
    const Order order = ((const Browser *)data)->order;
    if (order == ORDER_WAY_BACK)
        return one->verdict.good != other->verdict.good ? one->verdict.good - other->verdict.good
                                                        : g_strcmp0(one->way_back, other->way_back);
    return (rank(other, order) > rank(one, order)) - (rank(other, order) < rank(one, order));
}

static bool names_state(const char *word, const char *state)
{
    return text_same(word, state) || text_same(word, gettext(state));
}

/* The untranslated state that a word names; "!" for any finding; else NULL. */
static const char *state_named(const char *word)
{
    static const Status others[] = {STATUS_RUNNING, STATUS_PENDING, STATUS_INCOMPLETE,
                                    STATUS_QUEUED};
    for (FindingKind kind = FINDING_FAILED; kind <= FINDING_NONE; kind++) {
        if (names_state(word, finding_name(kind)))
            return finding_name(kind);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        if (names_state(word, status_name(others[i])))
            return status_name(others[i]);
    }
    return g_str_equal(word, "!") ? "!" : NULL;
}

static bool is_in_state(const Entry *entry, const char *state)
{
    if (entry->health == NULL)
        return false;
    bool found = g_str_equal(health_state(entry->health), state);
    FOR_EACH (const Finding, finding, entry->health->findings)
        found |= *state == '!' || g_str_equal(finding_name(finding->kind), state);
    return found;
}

/* Adds the states among the filter's words, and returns the rest as a pattern. */
static char *split_filter(const char *filter, GPtrArray *states)
{
    g_auto(GStrv) words = g_strsplit(filter != NULL ? filter : "", " ", -1);
    g_autoptr(GPtrArray) rest = g_ptr_array_new();
    for (GStrv word = words; *word != NULL; word++) {
        const char *state = state_named(*word);
        g_ptr_array_add(state != NULL ? states : rest, state != NULL ? (gpointer)state : *word);
    }
    g_autofree char *name = text_join(rest, " ");
    return *g_strstrip(name) != '\0' ? g_strconcat("*", name, "*", NULL) : NULL;
}

static bool passes(const Entry *entry, const char *pattern, const GPtrArray *states)
{
    bool in_state = states->len == 0;
    FOR_EACH (const char, state, states)
        in_state |= is_in_state(entry, state);
    return in_state && (pattern == NULL || text_matches(pattern, entry->table->label));
}

static void count_loads(Browser *browser)
{
    const Entry *entry = browser_entry(browser);
    const bool read = entry != NULL && entry->timeline != NULL;
    list_set_count(&browser->loads, read ? (int)entry->timeline->loads->len : 0);
}

static void follow_selection(Browser *browser, const Entry *before)
{
    if (browser_entry(browser) != before)
        browser->loads = (List){0};
    count_loads(browser);
}

/* `selected` is only compared, and may be gone. */
static void arrange_around(Browser *browser, const Entry *selected)
{
    g_autoptr(GPtrArray) states = g_ptr_array_new();
    g_autofree char *pattern = split_filter(browser->filter, states);
    g_ptr_array_set_size(browser->shown, 0);
    for (guint i = 0; i < browser->catalog->listed->len; i++) {
        Entry *entry = browser_find(browser, browser->catalog->listed->pdata[i]);
        if (passes(entry, pattern, states))
            g_ptr_array_add(browser->shown, entry);
    }
    /* The catalog lists by name, and the sort is stable. */
    if (browser->order != ORDER_NAME)
        g_ptr_array_sort_with_data(browser->shown, compare_entries, browser);
    guint index = 0;
    const bool stays = !browser->at_worst && g_ptr_array_find(browser->shown, selected, &index);
    browser->tables.cursor = stays ? (int)index : 0;
    list_set_count(&browser->tables, (int)browser->shown->len);
    follow_selection(browser, selected);
}

void browser_arrange(Browser *browser)
{
    arrange_around(browser, browser_entry(browser));
}

static void drop_if_far(const Browser *browser, Entry *entry)
{
    guint index = 0;
    if (entry->timeline != NULL &&
        (!g_ptr_array_find(browser->shown, entry, &index) ||
         ABS((int)index - browser->tables.cursor) > TIMELINES_AROUND_CURSOR))
        g_clear_pointer(&entry->timeline, timeline_free);
}

static GHashTable *entries_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, NULL, entry_free);
}

void browser_adopt(Browser *browser, Catalog *catalog)
{
    if (catalog == browser->catalog)
        return;
    const Entry *selected = browser_entry(browser);
    g_autoptr(Catalog) old_catalog = g_steal_pointer(&browser->catalog);
    g_autoptr(GHashTable) old_entries = g_steal_pointer(&browser->entries);
    browser->catalog = catalog_ref(catalog);
    browser->entries = entries_new();
    browser->marks = 0;
    FOR_EACH (const Table, table, catalog->listed) {
        void *found = NULL;
        g_hash_table_steal_extended(old_entries, table->sql, NULL, &found);
        Entry *entry = found != NULL ? found : g_new0(Entry, 1);
        follow_table(entry, catalog, table);
        browser->marks += entry->marked;
        g_hash_table_insert(browser->entries, (void *)table->sql, entry);
    }
    arrange_around(browser, selected);
    FOR_EACH (const Table, table, catalog->listed)
        drop_if_far(browser, browser_find(browser, table));
}

void browser_init(Browser *browser, Catalog *catalog)
{
    *browser = (Browser){.entries = entries_new(),
                         .shown = g_ptr_array_new(),
                         .order = ORDER_STATE,
                         .at_worst = true};
    browser_adopt(browser, catalog);
}

void browser_clear(Browser *browser)
{
    g_ptr_array_unref(browser->shown);
    g_hash_table_unref(browser->entries);
    catalog_unref(browser->catalog);
    g_free(browser->filter);
}

void browser_move(Browser *browser, Move move)
{
    const Entry *before = browser_entry(browser);
    list_move(&browser->tables, move);
    follow_selection(browser, before);
}

Entry *browser_find(const Browser *browser, const Table *table)
{
    return g_hash_table_lookup(browser->entries, table->sql);
}

Entry *browser_entry(const Browser *browser)
{
    return browser->shown->len > 0 ? browser->shown->pdata[browser->tables.cursor] : NULL;
}

const Load *browser_load(const Browser *browser)
{
    if (browser->loads.count == 0)
        return NULL;
    return browser_entry(browser)->timeline->loads->pdata[browser->loads.cursor];
}

void browser_mark(Browser *browser, Entry *entry, bool marked)
{
    browser->marks += (int)marked - (int)entry->marked;
    entry->marked = marked;
}

void browser_unmark_all(Browser *browser)
{
    for (guint i = 0; i < browser->catalog->listed->len; i++)
        browser_mark(browser, browser_find(browser, browser->catalog->listed->pdata[i]), false);
}

void browser_expire_all(Browser *browser)
{
    FOR_EACH (const Table, table, browser->catalog->listed) {
        Entry *entry = browser_find(browser, table);
        entry_expire(entry);
        entry->rests_until = 0;
    }
    browser->paused = false;
}

GPtrArray *browser_chosen(const Browser *browser)
{
    GPtrArray *chosen = g_ptr_array_new();
    FOR_EACH (Table, table, browser->catalog->listed) {
        const Entry *entry = browser_find(browser, table);
        if (browser->marks > 0 ? entry->marked : entry == browser_entry(browser))
            g_ptr_array_add(chosen, table);
    }
    return chosen;
}

static int index_of_load(const Timeline *timeline, const char *id)
{
    for (guint i = 0; i < timeline->loads->len; i++) {
        const Load *load = timeline->loads->pdata[i];
        if (g_str_equal(load->id, id))
            return (int)i;
    }
    return 0;
}

static void store_timeline(Browser *browser, Entry *entry, Timeline *timeline)
{
    const bool in_view = entry->timeline != NULL && entry == browser_entry(browser);
    const Load *selected = in_view ? browser_load(browser) : NULL;
    if (selected != NULL)
        browser->loads.cursor = index_of_load(timeline, selected->id);
    g_clear_pointer(&entry->timeline, timeline_free);
    entry->timeline = timeline;
    judge_way_back(entry, timeline->checks);
}

void browser_store(Browser *browser, Entry *entry, Timeline *timeline, Health *health)
{
    if (timeline != NULL)
        store_timeline(browser, entry, timeline);
    health_free(entry->health);
    entry->health = health;
    browser_arrange(browser);
    drop_if_far(browser, entry);
    browser->at_worst &= browser_totals(browser).unread > 0;
}

Totals browser_totals(const Browser *browser)
{
    Totals totals = {0};
    FOR_EACH (const Table, table, browser->catalog->listed) {
        const Entry *entry = browser_find(browser, table);
        if (entry->health != NULL)
            totals.tables[entry_finding(entry)]++;
        else
            totals.unread++;
    }
    return totals;
}

const Health *browser_newest_run(const Browser *browser)
{
    const Health *newest = NULL;
    FOR_EACH (const Table, table, browser->catalog->listed) {
        const Health *health = browser_find(browser, table)->health;
        if (health != NULL && health->run != NULL && health->seconds >= 0 &&
            (newest == NULL ||
             health->last_at + health->seconds > newest->last_at + newest->seconds))
            newest = health;
    }
    return newest;
}
