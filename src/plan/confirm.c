/* What a DBA types before a plan is applied. */
#include "base/text.h"
#include "plan/plan.h"

char *plan_confirmation(const Plan *plan, const Profile *profile)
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

bool plan_is_confirmed(const Plan *plan, const Profile *profile, const char *typed)
{
    g_autofree char *confirmation = plan_confirmation(plan, profile);
    g_autofree char *wanted = plain(confirmation);
    g_autofree char *given = plain(typed);
    return *typed != '\0' && text_same(wanted, given);
}
