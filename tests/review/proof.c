#include "review/proof.h"

#include <check.h>

#include "script/review.h"

enum { LONGEST_LINE = 200 };

/* Each way to write. What follows it is its target. */
#define VERB                                                                                       \
    "\\b(?:(?:INSERT(?! ON)|UPDATE)(?: OR \\w+)?(?: INTO)?|DELETE(?: t)?(?: FROM)?|"               \
    "(?:REPLACE |MERGE )?INTO|MERGE|TRUNCATE(?: TABLE)?|EXEC(?:UTE)?|CALL|DBCC|GRANT|REVOKE|"      \
    "(?:CREATE|ALTER|DROP)(?: UNLOGGED)?(?: TABLE(?: IF NOT EXISTS)?| SCHEMA)?)\\b\\s*"

/* The journal, the session's own objects, the locks, and Yres's audit trail. */
#define OURS "\"?loadrewind[.\"_;]"
#define AUDIT "\"(?:LoadManagement\"?\\.\"?DeletedLoads|Config\"?\\.\"?ProcessLog)\""
#define BOOKKEEPING                                                                                \
    "\\A(?:" OURS "|" AUDIT "|t SET (?:(?! AS t\\b).)*FROM " AUDIT " AS t\\b|TEMP |"               \
    "[A-Z ]*INDEX \\S+\\s+ON " OURS "|\\('CREATE SCHEMA loadrewind\\b|"                            \
    "(?:@locked = )?sp_getapplock |(?:\"[^\"]*\"\\.?)* ?(?:ADD |DROP )?CONSTRAINT "                \
    "loadrewind_lock)"

/* The script with blanks for its comments, and for all within quotes. */
static char *bare_words(const char *script)
{
    char *bare = g_strdup(script);
    char until = '\0';
    for (char *at = bare; *at != '\0'; at++) {
        if (until == '\0' && at[0] == '-' && at[1] == '-')
            until = '\n';
        if (until == '\0' && (*at == '\'' || *at == '"'))
            until = *at;
        else if (*at == until)
            until = '\0';
        else if (until != '\0')
            *at = ' ';
    }
    return bare;
}

char *proof_find_missing(const char *script, const char *review, guint *changes)
{
    g_autofree char *bare = bare_words(script);
    g_autoptr(GRegex) verbs = g_regex_new(VERB, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GRegex) books = g_regex_new(BOOKKEEPING, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    *changes = 0;
    for (g_regex_match(verbs, bare, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        int verb = 0;
        int target = 0;
        g_match_info_fetch_pos(match, 0, &verb, &target);
        g_autofree char *statement = g_strndup(script + verb, strcspn(bare + verb, ";") + 1);
        if (g_regex_match(books, statement + (target - verb), 0, NULL))
            continue;
        review = strstr(review, statement);
        if (review == NULL)
            return g_steal_pointer(&statement);
        review++;
        ++*changes;
    }
    return NULL;
}

guint proof_expect_text(const char *name, const char *script, const char *review)
{
    guint changes = 0;
    g_autofree char *missing = proof_find_missing(script, review, &changes);
    ck_assert_msg(missing == NULL, "the review of %s lacks: %.900s", name, missing);
    for (const char *line = script; *line != '\0'; line += *line == '\n') {
        const size_t length = strcspn(line, "\n");
        if (g_utf8_strlen(line, (gssize)length) > LONGEST_LINE)
            ck_abort_msg("%s has a line of %zu bytes: %.400s", name, length, line);
        line += length;
    }
    return changes;
}

guint proof_expect(const Plan *plan)
{
    g_autofree char *review = review_text(plan);
    return proof_expect_text(action_kind_name(plan->request->kind), plan->script, review);
}

guint proof_count_lines(const char *text)
{
    guint lines = 0;
    for (; *text != '\0'; text++)
        lines += *text == '\n';
    return lines;
}
