#include "tui/reading.h"

#include "actions/status.h"
#include "actions/survey.h"
#include "base/i18n.h"
#include "base/text.h"

/* A slow catalog is read less often, so that an idle console is no burden to its server. */
enum { REST_PER_REFRESH = 50 };

/* A large table that is being loaded changes at every refresh, and must not be scanned at each. */
enum { REST_PER_SCAN = 20 };

/* Each page of older loads makes the list four times as long. */
enum { FIRST_LOADS = 2500, MOST_PAGES = 5 };

/* A scan may have been slow only as it waited for a lock. A longer one rests as long as it took. */
#define LONG_REST (30 * G_TIME_SPAN_SECOND)

/* The same holds for all the tables together, which may save up this much rest. */
#define MOST_SAVED_REST (20 * G_TIME_SPAN_SECOND)

typedef struct {
    Job job;
    const Table *table;
    guint loads;
    Timeline *timeline;
    Health *health;
    gint64 peak;
} Scan;

typedef struct {
    Job job;
    Answer *answer;
    Question question;
    const Table *table;
    char *id;
    char *subject;
    GPtrArray *items;
} Inquiry;

static bool run_scan(Job *job, Warehouse *warehouse, GError **error)
{
    Scan *scan = (Scan *)job;
    g_autoptr(Observation) seen = status_observe(warehouse, scan->table, NULL, scan->loads, error);
    if (seen == NULL)
        return false;
    Viewpoint viewpoint = viewpoint_now();
    viewpoint.server_offset = seen->server_offset;
    scan->health = health_judge(seen->timeline, seen->damage, &viewpoint);
    scan->peak = loads_peak(seen->timeline->loads);
    scan->timeline = g_steal_pointer(&seen->timeline);
    return true;
}

static void finish_scan(Job *job, Console *console)
{
    Scan *scan = (Scan *)job;
    Browser *browser = &console->browser;
    Entry *entry = browser_find(browser, scan->table);
    if (entry == NULL || job->lost)
        return;
    if (job->cancelled && job->error != NULL) {
        browser->paused = true;
        console_say(console, STYLE_WARNING, _("Cancelled. Press r to read the tables again."));
    }
    g_clear_error(&entry->error);
    entry->error = g_steal_pointer(&job->error);
    text_take(&entry->revision, survey_revision(browser->catalog, entry->table));
    if (scan->timeline != NULL) {
        const gint64 now = g_get_monotonic_time();
        const gint64 took = now - job->started;
        const gint64 rest = MIN(took * REST_PER_SCAN, MAX(took, LONG_REST));
        if (entry->rests_until != 0)
            browser->rests_until = MAX(browser->rests_until, now - MOST_SAVED_REST) + rest;
        entry->rests_until = now + rest;
        entry->peak = scan->peak;
        browser_store(browser, entry, g_steal_pointer(&scan->timeline),
                      g_steal_pointer(&scan->health));
    } else if (error_code(entry->error) != ERROR_INTERRUPTED) {
        browser_store(browser, entry, NULL, health_unknown(FINDING_UNREADABLE, entry->error));
    }
}

static void clear_scan(Job *job)
{
    g_clear_pointer(&((Scan *)job)->timeline, timeline_free);
    health_free(((Scan *)job)->health);
}

static Job *scan_new(const Entry *entry, Urgency urgency)
{
    static const JobType type = {.run = run_scan, .finish = finish_scan, .clear = clear_scan};
    Scan *scan = job_new(&type, sizeof *scan, urgency,
                         g_strdup_printf(_("Reading the loads of %s"), entry->table->label));
    scan->table = entry->table;
    scan->loads = FIRST_LOADS << (2 * entry->pages);
    return &scan->job;
}

Job *reading_selected_table(Console *console)
{
    Entry *entry = browser_entry(&console->browser);
    if (entry == NULL)
        return NULL;
    const List *loads = &console->browser.loads;
    if (entry->timeline != NULL && entry->timeline->recent != NULL && entry->revision != NULL &&
        entry->error == NULL && loads->cursor == loads->count - 1 && entry->pages < MOST_PAGES) {
        entry->pages++;
        entry_expire(entry);
    }
    const bool is_read = entry->timeline != NULL || entry->error != NULL;
    return is_read && entry->revision != NULL ? NULL : scan_new(entry, URGENCY_SHOWN);
}

/* The totals need every table, but those out of view wait while a plan is open. */
Job *reading_next_table(Console *console)
{
    const Browser *browser = &console->browser;
    const List *list = &browser->tables;
    Job *selected = reading_selected_table(console);
    if (selected != NULL || browser->paused)
        return selected;
    for (int i = list->top; i < MIN(list->top + list->height, list->count); i++) {
        const Entry *entry = browser->shown->pdata[i];
        if (entry->revision == NULL)
            return scan_new(entry, URGENCY_IDLE);
    }
    const Entry *next = NULL;
    for (guint i = 0; console->draft == NULL && i < browser->catalog->listed->len; i++) {
        const Entry *entry = browser_find(browser, browser->catalog->listed->pdata[i]);
        if (entry->revision == NULL && (next == NULL || entry->rests_until < next->rests_until))
            next = entry;
    }
    if (next == NULL || (next->rests_until != 0 && g_get_monotonic_time() < browser->rests_until))
        return NULL;
    return scan_new(next, URGENCY_IDLE);
}

static bool run_inquiry(Job *job, Warehouse *warehouse, GError **error)
{
    Inquiry *inquiry = (Inquiry *)job;
    inquiry->items = inquiry->question(warehouse, inquiry->table, inquiry->id, error);
    return inquiry->items != NULL;
}

static void finish_inquiry(Job *job, Console *console G_GNUC_UNUSED)
{
    Inquiry *inquiry = (Inquiry *)job;
    if (job->lost)
        return;
    answer_clear(inquiry->answer);
    *inquiry->answer = (Answer){.subject = g_steal_pointer(&inquiry->subject),
                                .items = g_steal_pointer(&inquiry->items),
                                .error = g_steal_pointer(&job->error)};
}

static void clear_inquiry(Job *job)
{
    Inquiry *inquiry = (Inquiry *)job;
    g_clear_pointer(&inquiry->items, g_ptr_array_unref);
    g_free(inquiry->subject);
    g_free(inquiry->id);
}

Job *reading_answer(Answer *answer, Question question, const Table *table, const char *id,
                    const char *doing)
{
    static const JobType type = {
        .run = run_inquiry, .finish = finish_inquiry, .clear = clear_inquiry};
    if (answer_is_about(answer, table, id) && !answer->stale)
        return NULL;
    Inquiry *inquiry = job_new(&type, sizeof *inquiry, URGENCY_SHOWN, g_strdup(doing));
    inquiry->answer = answer;
    inquiry->question = question;
    inquiry->table = table;
    inquiry->id = g_strdup(id);
    inquiry->subject = answer_subject(table, id);
    return &inquiry->job;
}

static bool run_refresh(Job *job G_GNUC_UNUSED, Warehouse *warehouse, GError **error)
{
    if (warehouse_is_lost(warehouse) && !warehouse_reconnect(warehouse, error))
        return false;
    return survey_refresh(warehouse, error);
}

static void finish_refresh(Job *job, Console *console)
{
    const gint64 now = g_get_monotonic_time();
    const gint64 rest = job->error == NULL ? (now - job->started) * REST_PER_REFRESH : 0;
    console->refresh_at = now + CLAMP(rest, REFRESH_INTERVAL, G_TIME_SPAN_MINUTE);
    console->catalog_outdated = false;
    if (job->error != NULL) {
        console_complain(console, job);
        return;
    }
    console_expire_answers(console);
    if (job->urgency != URGENCY_ASKED)
        return;
    browser_expire_all(&console->browser);
    console_say(console, STYLE_GOOD, "%s", console->lost ? _("Connected again.") : _("Refreshed."));
}

static Job *refresh_new(Urgency urgency, bool lost)
{
    static const JobType type = {.run = run_refresh, .finish = finish_refresh};
    return job_new(&type, sizeof(Job), urgency,
                   g_strdup(lost ? _("Reconnecting") : _("Reading the catalog")));
}

Job *reading_periodic_refresh(const Console *console)
{
    if (console->catalog_outdated)
        return refresh_new(URGENCY_SHOWN, false);
    if (draft_is_open(console->draft) || g_get_monotonic_time() < console->refresh_at)
        return NULL;
    return refresh_new(URGENCY_IDLE, false);
}

Job *reading_refresh(const Console *console)
{
    return refresh_new(URGENCY_ASKED, console->lost);
}
