#include "tui/screen.h"

#include "base/i18n.h"
#include "base/text.h"
#include "tui/keys.h"
#include "tui/schedule.h"
#include "tui/words.h"

enum { LEAST_WIDTH = 60, LEAST_HEIGHT = 15, BAR_ROWS = 3 };
enum { NARROW_WIDTH = 100, WIDEST_TABLES = 90 };
enum { KEY_GAP = 2, ROWS_LEFT_TO_PANES = 13 };

static char *banner_warnings(const Console *console)
{
    GString *text = g_string_new(" ");
    if (console->profile->production)
        g_string_append_printf(text, "%s  ", _("PRODUCTION"));
    if (console->read_only)
        g_string_append_printf(text, "%s  ", _("read-only"));
    if (console->defaults->no_undo)
        g_string_append_printf(text, "%s  ", _("no undo"));
    if (console->branch != NULL) {
        g_string_append_printf(text, _("branch %s"), console->branch->name);
        g_string_append(text, "  ");
    }
    if (console->profile->name != NULL)
        g_string_append_printf(text, "%s  ", console->profile->name);
    return g_string_free(text, FALSE);
}

static char *banner_run(const Browser *browser)
{
    const Health *health = browser_newest_run(browser);
    if (health == NULL)
        return g_strdup("");
    if (health->status == STATUS_RUNNING)
        return g_strdup_printf(_("run %s is running"), health->run);
    g_autofree char *age = finding_span(moment_now().seconds - health->last_at - health->seconds);
    return g_strdup_printf(_("run %s ended %s ago"), health->run, age);
}

/*
 * Where room is short the last run gives way, then the totals' detail, then the address, and never
 * a warning. Returns whether the totals are there in full.
 */
static bool draw_banner(const Console *console, Rect screen)
{
    enum { SHORTEST_ADDRESS = 12, GAP = 3 };
    const Style style = console->profile->production ? STYLE_ALARM : STYLE_BANNER;
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *clock = g_date_time_format(now, " %H:%M:%S UTC ");
    g_autofree char *warnings = banner_warnings(console);
    const bool has_login = console->login != NULL && *console->login != '\0';
    g_autofree char *login = has_login ? g_strdup_printf(_("as %s"), console->login) : g_strdup("");
    const Totals totals = browser_totals(&console->browser);
    g_autofree char *counts = totals_describe(&totals, false);
    g_autofree char *run = banner_run(&console->browser);

    draw_blank((Rect){0, 0, 1, screen.width}, style);
    Pen pen = {0, 0, screen.width - draw_width(clock)};
    pen_put(&pen, style, warnings);
    const int room = pen.end - pen.x - (has_login ? draw_width(login) + 2 : 0) - GAP;
    const bool in_full = draw_width(counts) + draw_width(console->profile->address->label) <= room;
    if (!in_full)
        text_take(&counts, totals_describe(&totals, true));
    g_autofree char *address = draw_shorten(console->profile->address->label,
                                            MAX(room - draw_width(counts), SHORTEST_ADDRESS));
    pen_printf(&pen, style, "%s%s%s", address, has_login ? "  " : "", login);
    const char *const extras[] = {counts, run};
    for (size_t i = 0; i < G_N_ELEMENTS(extras) && pen.x + GAP + draw_width(extras[i]) <= pen.end;
         i++)
        pen_printf(&pen, style, "%*s%s", GAP, "", extras[i]);
    pen = (Pen){0, pen.end, screen.width};
    pen_put(&pen, style, clock);
    return in_full;
}

static const char *activity_of(const Console *console, const Job *job)
{
    const DraftState state = console->draft != NULL ? console->draft->state : DRAFT_READY;
    if (state == DRAFT_COMMITTING)
        return _("Committing");
    if (state == DRAFT_RECONNECTING)
        return _("Reconnecting to learn the outcome");
    if (state == DRAFT_ROLLING_BACK || (state == DRAFT_APPLYING && job->cancelled))
        return _("Rolling back");
    if (job->cancelled)
        return _("Cancelling");
    return job->waiting != NULL ? job->waiting : job->doing;
}

static void draw_activity(const Console *console, const Job *job, Pen pen)
{
    static const char *const spinner[] = {"|", "/", "-", "\\"};
    const gint64 elapsed = job->started > 0 ? g_get_monotonic_time() - job->started : 0;
    const gint64 tenths = elapsed / (100 * G_TIME_SPAN_MILLISECOND);
    g_autofree char *time = tenths < 600
                                ? g_strdup_printf("%d.%d s", (int)tenths / 10, (int)tenths % 10)
                                : text_duration(tenths * 100);
    const char *activity = activity_of(console, job);
    const bool may_cancel = activity == job->doing || activity == job->waiting;
    g_autofree char *tail = g_strdup_printf("  %s  %s", time, may_cancel ? _("Esc cancels") : "");
    const int end = pen.end;
    pen.end -= draw_width(tail);
    pen_printf(&pen, STYLE_WARNING, "%s %s", spinner[tenths % 4], activity);
    pen.end = end;
    pen_put(&pen, STYLE_PLAIN, tail);
}

/* What the status line says when nothing has just happened. */
static char *standing_message(const Console *console, bool with_totals, Style *style)
{
    const Draft *draft = console->draft;
    char *offer = console_shows_overview(console) ? console_offer_init(console) : NULL;
    if (offer != NULL) {
        *style = STYLE_ACCENT;
        return offer;
    }
    if (with_totals && console_shows_overview(console)) {
        const Totals totals = browser_totals(&console->browser);
        *style = STYLE_PLAIN;
        return totals_describe(&totals, false);
    }
    if (draft == NULL || draft->state != DRAFT_READY || console->focus == PANE_HELP)
        return NULL;
    const Check *blocker = checks_first_blocker(draft->plan->checks);
    *style = blocker != NULL ? STYLE_BAD : STYLE_ACCENT;
    if (blocker != NULL)
        return g_strdup_printf(_("Dry run, blocked by %s."), blocker->name);
    g_autofree char *effect = verdict_effect(draft->plan);
    return g_strdup_printf(_("Dry run. %s"), effect);
}

static int draw_message(Rect screen, int last_row, Style style, const char *text)
{
    g_autoptr(GPtrArray) lines = text_wrap(text, screen.width - 2, screen.width - 2, WRAP_TO_FIT);
    const int rows = MIN((int)lines->len, screen.height - ROWS_LEFT_TO_PANES);
    for (int i = 0; i < rows; i++) {
        Pen pen = {last_row - rows + 1 + i, 1, screen.width};
        pen_put(&pen, style, lines->pdata[i]);
    }
    return rows;
}

/* Returns the rows that it took: one, or more for a long message. */
static int draw_status(const Console *console, Rect screen, bool with_totals)
{
    const int row = screen.height - 2;
    const Job *job = schedule_noticeable(console);
    Pen pen = {row, 1, screen.width};
    if (job != NULL)
        draw_activity(console, job, pen);
    else if (console->lost)
        pen_put(&pen, STYLE_BAD, _("The connection is lost. Press r to reconnect."));
    const int taken = job != NULL || console->lost;

    Style style = console->message != NULL ? console->message_style : STYLE_WARNING;
    g_autofree char *standing = NULL;
    if (console->message == NULL)
        standing = taken == 0 ? standing_message(console, with_totals, &style)
                              : worker_holders(console->worker);
    const char *text = console->message != NULL ? console->message : standing;
    const int rows = taken + (text != NULL ? draw_message(screen, row - taken, style, text) : 0);
    return MAX(rows, 1);
}

static void draw_key(Pen *pen, const char *name, const char *label)
{
    pen_put(pen, STYLE_FOCUS, name);
    pen_printf(pen, STYLE_PLAIN, " %s", label);
    pen->x += KEY_GAP;
}

static int key_width(const Binding *binding)
{
    return draw_width(binding->name) + 1 + draw_width(_(binding->label)) + KEY_GAP;
}

/* Help and the way out are always there; the others as far as they fit. */
static void draw_keys(const Console *console, Rect screen)
{
    Pen pen = {screen.height - 1, 1, screen.width};
    if (console->prompt != NULL) {
        draw_key(&pen, "Enter", _("confirm"));
        draw_key(&pen, "Esc", _("cancel"));
        draw_key(&pen, "Ctrl-U", _("clear"));
        return;
    }
    int room = screen.width - 1 + KEY_GAP;
    for (const Binding *binding = keys_table; binding->name != NULL; binding++)
        room -= binding->pinned && keys_is_offered(console, binding) ? key_width(binding) : 0;
    for (const Binding *binding = keys_table; binding->name != NULL; binding++) {
        if (!keys_is_offered(console, binding) || (!binding->pinned && key_width(binding) > room))
            continue;
        room -= binding->pinned ? 0 : key_width(binding);
        draw_key(&pen, binding->name, _(binding->label));
    }
}

/* Neighbours share a border, so their frames overlap by one cell. */
static Rect cut_top(Rect *rest, int height)
{
    const Rect top = {rest->y, rest->x, height, rest->width};
    rest->y += height - 1;
    rest->height -= height - 1;
    return top;
}

static void place_history(Rect body, Rect *frames)
{
    const int height = body.height;
    frames[0] = cut_top(&body, MAX(height / 3, 4));
    frames[1] = cut_top(&body, height / 2);
    frames[2] = body;
}

static void place_overview(Rect body, Rect *frames)
{
    frames[0] = cut_top(&body, body.height + 1 - CLAMP(body.height * 2 / 5, 5, 10));
    frames[1] = body;
}

static void place_runs(const Console *console, Rect body, Rect *frames)
{
    const bool reading_below = console->draft != NULL || console->focus == PANE_RUN;
    frames[0] = cut_top(&body, MAX(body.height * (reading_below ? 2 : 3) / 5, 5));
    frames[1] = body;
}

static void place_browser(const Console *console, Rect body, Rect *frames)
{
    const bool reading_below = console->draft != NULL || console->focus == PANE_DETAILS;
    const int lists =
        reading_below ? MAX(body.height * 2 / 5, 5) : body.height - CLAMP(body.height / 4, 4, 9);
    const Rect top = cut_top(&body, lists);
    /* A narrow screen cannot show both lists in full, so the tables get more while they have the
     * focus. */
    const bool favoured = top.width < NARROW_WIDTH && console->focus == PANE_TABLES;
    const int left = MIN(top.width * (favoured ? 58 : 48) / 100, WIDEST_TABLES);
    frames[0] = (Rect){top.y, top.x, top.height, left};
    frames[1] = (Rect){top.y, top.x + left - 1, top.height, top.width - left + 1};
    frames[2] = body;
}

static char *title_of(const Console *console, PaneId id)
{
    const Pane *pane = console->panes[id];
    return pane->title != NULL ? pane->title(console) : g_strdup(_(pane->name));
}

static void draw_tabs(const Console *console, Pen pen, Style style)
{
    pen_printf(&pen, style, " %s", _("Plan:"));
    for (PaneId id = PANE_SCRIPT; id <= PANE_LOG; id++) {
        g_autofree char *title = title_of(console, id);
        pen_put(&pen, STYLE_PLAIN, " ");
        if (id == console->tab)
            pen_printf(&pen, console->focus == id ? STYLE_SELECTED : STYLE_STRONG, "[%s]", title);
        else
            pen_put(&pen, STYLE_PLAIN, title);
    }
    pen_put(&pen, STYLE_PLAIN, " ");
}

static void draw_title(const Console *console, PaneId id, Rect frame)
{
    Pen pen = {frame.y, frame.x + 2, frame.x + frame.width - 1};
    const Style style = console->focus == id ? STYLE_FOCUS : STYLE_STRONG;
    if (pane_is_tab(id)) {
        draw_tabs(console, pen, style);
        return;
    }
    g_autofree char *title = title_of(console, id);
    pen_printf(&pen, style, " %s ", title);
}

/* A thumb on the right border says that there is more, and where the view is. */
static void draw_scrollbar(const Console *console, PaneId id, Rect frame)
{
    const List *const lists[PANE_COUNT] = {[PANE_TABLES] = &console->browser.tables,
                                           [PANE_LOADS] = &console->browser.loads,
                                           [PANE_ACTIONS] = &console->action_list,
                                           [PANE_RUNS] = &console->run_list};
    const Page *page = &console->pages[id];
    const int top = lists[id] != NULL ? lists[id]->top : page->top;
    const int shown = lists[id] != NULL ? lists[id]->height : page->height;
    const int count = lists[id] != NULL ? lists[id]->count : page_length(page);
    const int track = frame.height - 2;
    if (count <= shown || track < 2)
        return;
    const int thumb = CLAMP(track * shown / count, 1, track - 1);
    const int start = (int)((gint64)(track - thumb) * top / (count - shown));
    for (int row = start; row < start + thumb; row++) {
        Pen pen = {frame.y + 1 + row, frame.x + frame.width - 1, frame.x + frame.width};
        pen_put(&pen, STYLE_ACCENT, draw_glyph("┃", "#"));
    }
}

static void draw_content(Console *console, PaneId id, Rect area)
{
    const Pane *pane = console->panes[id];
    const bool focused = console->focus == id;
    if (pane->draw != NULL) {
        pane->draw(console, area, focused);
        return;
    }
    Page *page = &console->pages[id];
    area = rect_with_margins(area);
    if (pane->filling == FILL_AFRESH || page->width != area.width)
        page_clear(page);
    page->width = area.width;
    if (pane->filling != FILL_ONCE || page_length(page) == 0)
        pane->fill(console, page);
    page_draw(page, area, focused ? console->search : NULL);
}

static void draw_panes(Console *console, Rect body)
{
    const Arrangement arrangement = console_in_view(console);
    Rect frames[MOST_PANES] = {body};
    if (arrangement.count > 1 && pane_is_history(console->focus))
        place_history(body, frames);
    else if (arrangement.count > 1 && console->in_runs)
        place_runs(console, body, frames);
    else if (arrangement.count > 1 && console_shows_overview(console))
        place_overview(body, frames);
    else if (arrangement.count > 1)
        place_browser(console, body, frames);

    for (int i = 0; i < arrangement.count; i++)
        draw_frame(frames[i], STYLE_DIM);
    for (int i = 0; i < arrangement.count; i++) {
        if (arrangement.panes[i] == console->focus)
            draw_frame(frames[i], STYLE_ACCENT);
    }
    for (int i = 0; i < arrangement.count; i++) {
        draw_content(console, arrangement.panes[i], rect_inside(frames[i]));
        draw_title(console, arrangement.panes[i], frames[i]);
        draw_scrollbar(console, arrangement.panes[i], frames[i]);
    }
}

void screen_draw(Console *console)
{
    const Rect screen = draw_begin();
    console->too_small = screen.width < LEAST_WIDTH || screen.height < LEAST_HEIGHT;
    if (!console->too_small) {
        const bool has_totals = draw_banner(console, screen);
        const int extra = draw_status(console, screen, !has_totals) - 1;
        draw_panes(console, (Rect){1, 0, screen.height - BAR_ROWS - extra, screen.width});
        draw_keys(console, screen);
        if (console->prompt != NULL)
            prompt_draw(console->prompt, screen);
    } else {
        g_autofree char *text =
            g_strdup_printf(_("The terminal is too small: %dx%d. The console needs %dx%d."),
                            screen.width, screen.height, LEAST_WIDTH, LEAST_HEIGHT);
        pane_draw_note(screen, STYLE_WARNING, text);
    }
    draw_end();
}
