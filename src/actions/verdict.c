#include "actions/verdict.h"

#include "base/i18n.h"
#include "base/text.h"
#include "shapes/evidence.h"

Verdict verdict_of_table(const Layout *layout, const GPtrArray *checks)
{
    const Check *blocker = checks_first_blocker(checks);
    if (blocker == NULL && layout->has_checkpoints)
        return (Verdict){true, _("exact"), _("can be rolled back exactly to a checkpoint")};
    if (blocker == NULL && layout_is_loaders(layout))
        return (Verdict){true, _("exact"), _("can be rolled back exactly")};
    if (blocker == NULL)
        return (Verdict){true, _("assumed"),
                         _("can be rolled back, if what is assumed of it holds")};
    return (Verdict){false, blocker->name,
                     layout_has_loads(layout) ? _("cannot be rolled back as it is")
                                              : _("nothing to roll back")};
}

GPtrArray *verdict_assumes(const Timeline *timeline)
{
    return evidence_assumes(timeline, NULL);
}

Verdict verdict_of_action(const Action *action)
{
    if (action->purged)
        return (Verdict){false, _("purged"),
                         _("This action cannot be undone: its undo copy was purged.")};
    if (action->undo_blocker != NULL)
        return (Verdict){false, _("blocked"),
                         _("Its undo is blocked. To see why, plan it: u, or `loadrewind undo`.")};
    if (action->undoable)
        return (Verdict){true, _("possible"), _("Its undo copy is kept.")};
    if (g_str_equal(action->status, "undone"))
        return (Verdict){false, NULL, _("This action has been undone already.")};
    return (Verdict){false, NULL,
                     action_stands(action)
                         ? _("This action cannot be undone: it has no undo copy.")
                         : _("This action cannot be undone: it did not succeed.")};
}

char *verdict_space(const Plan *plan)
{
    if (plan->freed_bytes <= 0)
        return NULL;
    g_autofree char *size = g_format_size((guint64)plan->freed_bytes);
    /* GLib puts a no-break space before the unit, which a plain terminal lacks. */
    g_auto(GStrv) parts = g_strsplit(size, "\u00a0", -1);
    g_autofree char *plain = g_strjoinv(" ", parts);
    return g_strdup_printf(_("The purge frees %s in the database."), plain);
}

char *verdict_effect(const Plan *plan)
{
    if (plan->idle)
        return g_strdup(_("There is nothing to do."));
    if (plan->request->kind == ACTION_CHECKPOINT && !plan->request->drops)
        return g_strdup_printf(_("Takes the checkpoint %s, and changes no table."),
                               plan->request->label);
    if (plan->freed_bytes > 0) {
        g_autofree char *space = verdict_space(plan);
        return g_strjoin(" ", space, _("Cannot be undone."), NULL);
    }
    gint64 deleted = 0;
    gint64 reopened = 0;
    gint64 closed = 0;
    gint64 restored = 0;
    gint64 changed = 0;
    FOR_EACH (const Target, target, plan->targets) {
        deleted += target->deleted;
        reopened += target->reopened;
        closed += target->closed;
        restored += target->restored;
        changed += target->changed;
    }
    g_autoptr(GPtrArray) parts = text_list_new();
    g_autofree char *to_delete = text_count_shown(deleted);
    g_autofree char *to_reopen = text_count_shown(reopened);
    g_autofree char *to_close = text_count_shown(closed);
    g_autofree char *to_restore = text_count_shown(restored);
    if (deleted > 0)
        text_list_add(parts, _("delete %s"), to_delete);
    if (reopened > 0)
        text_list_add(parts, _("reopen %s"), to_reopen);
    if (closed > 0)
        text_list_add(parts, _("close %s"), to_close);
    g_autofree char *to_change = text_count_shown(changed);
    if (changed > 0)
        text_list_add(parts, _("change %s"), to_change);
    if (restored > 0)
        text_list_add(parts, _("restore %s"), to_restore);
    g_autofree char *counts = text_join(parts, ", ");
    const bool is_undo = plan->request->kind == ACTION_UNDO;
    const char *undo = plan->undoable ? _("Can be undone.") : _("Cannot be undone.");
    if (parts->len == 0)
        return g_strdup(undo);
    return g_strdup_printf(_("Rows: %s. %s"), counts, is_undo && !plan->undoable ? "" : undo);
}

static void describe_target(GPtrArray *lines, const Target *target)
{
    g_autofree char *label = text_printable(target->table->label);
    const guint removed = target->removes->len;
    GString *line = g_string_new(label);
    g_string_append(line, ": ");
    if (removed > 0) {
        g_string_append_printf(line, ngettext("remove %u load", "remove %u loads", removed),
                               removed);
        g_string_append(line, target->keeps != NULL ? ", " : "");
    }
    if (target->keeps != NULL)
        g_string_append_printf(line, _("the last load will be %s"), load_name(target->keeps));
    if (removed == 0 && target->keeps == NULL)
        g_string_assign(line, label);
    g_ptr_array_add(lines, g_string_free(line, FALSE));
}

/* Among several tables, a blocker is accepted for its own. */
static char *name_to_accept(const Plan *plan, const Check *check)
{
    const bool own = plan->targets->len > 1 && check->table != NULL &&
                     check->level == CHECK_BLOCKER &&
                     g_regex_match_simple("^[\\w.]+$", check->table, 0, 0);
    return g_strjoin(":", check->name, own ? check->table : NULL, NULL);
}

/* The totals come first, since a long list of tables is cut. */
char *verdict_summary(const Plan *plan)
{
    g_autoptr(GPtrArray) lines = text_list_new();
    g_ptr_array_add(lines, verdict_effect(plan));
    FOR_EACH (const Check, check, plan->checks) {
        g_autofree char *name = name_to_accept(plan, check);
        if (check->accepted)
            text_list_add(lines, _("Accepted blocker: %s"), name);
    }
    for (guint i = 0; i < plan->targets->len; i++)
        describe_target(lines, plan->targets->pdata[i]);
    return text_join(lines, "\n");
}

bool verdict_refusal(const Plan *plan, GError **error)
{
    g_autoptr(GPtrArray) names = text_list_new();
    bool acceptable = true;
    FOR_EACH (const Check, check, plan->checks) {
        if (!check_blocks(check))
            continue;
        acceptable = acceptable && check->level == CHECK_BLOCKER;
        g_autofree char *name = name_to_accept(plan, check);
        if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
            g_ptr_array_add(names, g_steal_pointer(&name));
    }
    if (names->len == 0)
        return true;
    g_autofree char *list = text_join(names, ",");
    error_set(error, ERROR_BLOCKED, _("Blocked by %s. Nothing was changed."), list);
    if (acceptable)
        error_append(error, _("To go ahead all the same, add --accept %s."), list);
    return false;
}

char *verdict_confirmation(const Plan *plan, const Profile *profile)
{
    g_autofree char *subject = NULL;
    if (plan->targets->len == 1)
        subject = text_printable(((const Target *)plan->targets->pdata[0])->table->label);
    else if (plan->targets->len > 1)
        subject = g_strdup_printf("%u tables", plan->targets->len);
    else
        subject = g_strdup(action_kind_name(plan->request->kind));
    if (!profile->production || profile->name == NULL)
        return g_steal_pointer(&subject);
    return g_strconcat(profile->name, " ", subject, NULL);
}

static char *plain(const char *text)
{
    GString *kept = g_string_new(NULL);
    for (; *text != '\0'; text++) {
        if (strchr("[]\"", *text) == NULL)
            g_string_append_c(kept, *text);
    }
    return g_strstrip(g_string_free(kept, FALSE));
}

bool verdict_is_confirmed(const Plan *plan, const Profile *profile, const char *typed)
{
    g_autofree char *confirmation = verdict_confirmation(plan, profile);
    g_autofree char *wanted = plain(confirmation);
    g_autofree char *given = plain(typed);
    return *typed != '\0' && text_same(wanted, given);
}
