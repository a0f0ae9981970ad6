#include "tui/bars.h"

#include "base/i18n.h"
#include "base/text.h"
#include "tui/keys.h"
#include "tui/schedule.h"
#include "tui/words.h"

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

/* Where room is short the address gives way, never a warning. */
void bars_draw_banner(const Console *console, Rect screen)
{
    enum { SHORTEST_ADDRESS = 12 };
    const Style style = console->profile->production ? STYLE_ALARM : STYLE_BANNER;
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *clock = g_date_time_format(now, " %H:%M:%S UTC ");
    g_autofree char *warnings = banner_warnings(console);
    const bool has_login = console->login != NULL && *console->login != '\0';
    g_autofree char *login = has_login ? g_strdup_printf(_("as %s"), console->login) : g_strdup("");

    draw_blank((Rect){0, 0, 1, screen.width}, style);
    Pen pen = {0, 0, screen.width - draw_width(clock)};
    pen_put(&pen, style, warnings);
    const int room = MAX(pen.end - pen.x - draw_width(login) - 2, SHORTEST_ADDRESS);
    g_autofree char *address = draw_shorten(console->profile->address->label, room);
    pen_printf(&pen, style, "%s  %s", address, login);
    pen = (Pen){0, pen.end, screen.width};
    pen_put(&pen, style, clock);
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
    return job->cancelled ? _("Cancelling") : job->doing;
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
    g_autofree char *tail =
        g_strdup_printf("  %s  %s", time, activity == job->doing ? _("Esc cancels") : "");
    const int end = pen.end;
    pen.end -= draw_width(tail);
    pen_printf(&pen, STYLE_WARNING, "%s %s", spinner[tenths % 4], activity);
    pen.end = end;
    pen_put(&pen, STYLE_PLAIN, tail);
}

/* What the status line says when nothing has just happened. */
static char *standing_message(const Console *console, Style *style)
{
    const Draft *draft = console->draft;
    if (draft == NULL || draft->state != DRAFT_READY || console->focus == PANE_HELP)
        return NULL;
    const Check *blocker = checks_first_blocker(draft->plan->checks);
    *style = blocker != NULL ? STYLE_BAD : STYLE_ACCENT;
    if (blocker != NULL)
        return g_strdup_printf(_("Dry run, blocked by %s."), blocker->name);
    g_autofree char *effect = words_effect(draft->plan);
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

int bars_draw_status(const Console *console, Rect screen)
{
    const int row = screen.height - 2;
    const Job *job = schedule_noticeable(console);
    Pen pen = {row, 1, screen.width};
    if (job != NULL)
        draw_activity(console, job, pen);
    else if (console->lost)
        pen_put(&pen, STYLE_BAD, _("The connection is lost. Press r to reconnect."));
    const int taken = job != NULL || console->lost;

    Style style = console->message_style;
    g_autofree char *standing =
        console->message == NULL && taken == 0 ? standing_message(console, &style) : NULL;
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
void bars_draw_keys(const Console *console, Rect screen)
{
    Pen pen = {screen.height - 1, 1, screen.width};
    if (console->prompt != NULL) {
        draw_key(&pen, "Enter", _("confirm"));
        draw_key(&pen, "Esc", _("cancel"));
        draw_key(&pen, "Ctrl-U", _("clear"));
        return;
    }
    g_autoptr(GPtrArray) offered = keys_offered(console);
    int room = screen.width - 1 + KEY_GAP;
    for (guint i = 0; i < offered->len; i++) {
        const Binding *binding = offered->pdata[i];
        room -= binding->pinned ? key_width(binding) : 0;
    }
    for (guint i = 0; i < offered->len; i++) {
        const Binding *binding = offered->pdata[i];
        if (!binding->pinned && key_width(binding) > room)
            continue;
        room -= binding->pinned ? 0 : key_width(binding);
        draw_key(&pen, binding->name, _(binding->label));
    }
}
