#include "tui/browser.h"

#include "actions/survey.h"
#include "base/text.h"

/* A timeline keeps its whole catalog alive, so only those near the cursor are kept. */
enum { TIMELINES_AROUND_CURSOR = 100 };

static void entry_free(void *data)
{
    Entry *entry = data;
    g_clear_pointer(&entry->timeline, timeline_free);
    g_clear_error(&entry->error);
    FREE_EACH(g_free, entry->last_load, entry->revision, entry);
}

void entry_expire(Entry *entry)
{
    g_clear_pointer(&entry->revision, g_free);
}

static void guess_from_catalog(Entry *entry)
{
    const Run *latest = entry->table->latest;
    entry->rows = entry->table->estimate;
    entry->status = latest != NULL ? latest->status : STATUS_UNKNOWN;
    entry->verdict = verdict_of_table(entry->table->layout, entry->table->layout->checks);
    text_take(&entry->last_load, latest != NULL ? moment_format(latest->started) : NULL);
}

static void follow_table(Entry *entry, const Catalog *catalog, const Table *table)
{
    entry->table = table;
    if (!entry->exact)
        guess_from_catalog(entry);
    if (entry->revision == NULL || g_get_monotonic_time() < entry->rests_until)
        return;
    g_autofree char *revision = survey_revision(catalog, table);
    const bool was_locked = entry->error != NULL && error_code(entry->error) == ERROR_LOCK_TIMEOUT;
    if (was_locked || g_strcmp0(revision, entry->revision) != 0)
        entry_expire(entry);
}

/* What needs a DBA's eye comes first. */
static int concern(const Entry *entry)
{
    if (entry->status == STATUS_FAILED)
        return 3;
    if (entry->status != STATUS_SUCCEEDED && entry->status != STATUS_UNKNOWN)
        return 2;
    return !entry->verdict.good;
}

/* A batch number says nothing of when it came. */
static const char *last_time(const Entry *entry)
{
    const Load *last = entry->timeline != NULL ? entry->timeline->last : NULL;
    return last != NULL && last->time == NULL ? NULL : entry->last_load;
}

static int compare_entries(const void *left, const void *right, void *data)
{
    const Entry *one = *(const Entry *const *)left;
    const Entry *other = *(const Entry *const *)right;
    const Browser *browser = data;
    if (browser->order == ORDER_LAST_LOAD)
        return g_strcmp0(last_time(other), last_time(one));
    if (browser->order == ORDER_STATUS)
        return concern(other) - concern(one);
    return (other->rows > one->rows) - (other->rows < one->rows);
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
    g_autofree char *pattern =
        browser->filter != NULL ? g_strconcat("*", browser->filter, "*", NULL) : NULL;
    g_ptr_array_set_size(browser->shown, 0);
    for (guint i = 0; i < browser->catalog->listed->len; i++) {
        Entry *entry = browser_find(browser, browser->catalog->listed->pdata[i]);
        if (pattern == NULL || text_matches(pattern, entry->table->label))
            g_ptr_array_add(browser->shown, entry);
    }
    /* The catalog lists by name, and the sort is stable. */
    if (browser->order != ORDER_NAME)
        g_ptr_array_sort_with_data(browser->shown, compare_entries, browser);
    guint index = 0;
    browser->tables.cursor = g_ptr_array_find(browser->shown, selected, &index) ? (int)index : 0;
    list_set_count(&browser->tables, (int)browser->shown->len);
    follow_selection(browser, selected);
}

void browser_arrange(Browser *browser)
{
    arrange_around(browser, browser_entry(browser));
}

static void drop_far_timelines(Browser *browser)
{
    for (int i = 0; i < browser->tables.count; i++) {
        Entry *entry = browser->shown->pdata[i];
        if (ABS(i - browser->tables.cursor) > TIMELINES_AROUND_CURSOR)
            g_clear_pointer(&entry->timeline, timeline_free);
    }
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
    drop_far_timelines(browser);
}

void browser_init(Browser *browser, Catalog *catalog)
{
    *browser = (Browser){.entries = entries_new(), .shown = g_ptr_array_new()};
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
    for (guint i = 0; i < browser->catalog->listed->len; i++)
        entry_expire(browser_find(browser, browser->catalog->listed->pdata[i]));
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

void browser_store(Browser *browser, Entry *entry, Timeline *timeline)
{
    const bool in_view = entry->timeline != NULL && entry == browser_entry(browser);
    const Load *selected = in_view ? browser_load(browser) : NULL;
    if (selected != NULL)
        browser->loads.cursor = index_of_load(timeline, selected->id);
    g_clear_pointer(&entry->timeline, timeline_free);
    entry->timeline = timeline;
    entry->exact = true;
    entry->rows = timeline->rows;
    entry->status = timeline->status;
    entry->verdict = verdict_of_table(entry->table->layout, timeline->checks);
    const Load *last = timeline->last;
    text_take(&entry->last_load,
              last != NULL ? g_strdup(last->time != NULL ? last->time : last->id) : NULL);
    if (browser->order != ORDER_NAME)
        browser_arrange(browser);
    count_loads(browser);
}
