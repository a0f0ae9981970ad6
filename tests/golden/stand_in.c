#include "golden/stand_in.h"

#include "golden/files.h"
#include "golden/normal.h"

/* WarehouseOptions.open takes no data. */
static struct {
    const Recording *recording;
    const char *state;
    bool is_sqlserver;
    GQueue twins;     /* the questions asked of Babelfish that SQL Server has yet to match */
    GTree *questions; /* asked of SQL Server */
} stand_in;

static const char *answer_as_babelfish(const char *question)
{
    const char *answer = recording_find(stand_in.recording, stand_in.state, question);
    ck_assert_msg(answer != NULL,
                  "The recording has no answer in the state %s. Set LOADREWIND_TEST_SQLSERVER to "
                  "a Babelfish server, and record again with " UPDATE_COMMAND "\n%.1500s",
                  stand_in.state, question);
    return answer;
}

static const char *answer_as_sqlserver(const char *question)
{
    g_tree_insert(stand_in.questions, g_strdup(question), NULL);
    /* Only SQL Server is asked which rights the journal lacks, and who owns the procedures. */
    if (strstr(question, "'DATABASE', 'CREATE SCHEMA'") != NULL ||
        strstr(question, "SELECT USER_NAME(s.principal_id) AS name") != NULL)
        return "";
    g_autofree char *twin = g_queue_pop_head(&stand_in.twins);
    const bool known = recording_find(stand_in.recording, stand_in.state, question) != NULL;
    ck_assert_msg(twin != NULL && (!known || g_str_equal(twin, question)) &&
                      recording_find(stand_in.recording, stand_in.state, twin) != NULL,
                  "In the state %s the dialects no longer ask in step. Answer any question that "
                  "only one of them asks in " __FILE__ ".\nSQL Server: %.700s\nBabelfish: %.700s",
                  stand_in.state, question, twin != NULL ? twin : "(no more)");
    return strstr(question, "SERVERPROPERTY('Babelfish')") != NULL ? "| 0"
                                                                   : answer_as_babelfish(twin);
}

static Rows *stand_in_query(Db *db, const char *sql, GError **error G_GNUC_UNUSED)
{
    g_autofree char *question = normal_text(sql, NULL);
    if (!stand_in.is_sqlserver)
        g_queue_push_tail(&stand_in.twins, g_strdup(question));
    g_autofree char *answer = normal_revive(stand_in.is_sqlserver ? answer_as_sqlserver(question)
                                                                  : answer_as_babelfish(question));
    return recording_play(answer, db);
}

static void stand_in_close(Db *db)
{
    g_free(db);
}

static Db *stand_in_open(const DbOptions *options G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    static const DbDriver driver = {stand_in_query, stand_in_close};
    Db *db = g_new0(Db, 1);
    db->driver = &driver;
    return db;
}

static void install(Fixture *fixture)
{
    fixture_close(fixture);
    g_free(fixture->url);
    fixture->url = g_strconcat("sqlserver://login@localhost/", fixture->name, NULL);
    fixture->options.open = stand_in_open;
}

void stand_in_as_babelfish(Fixture *fixture, const Recording *recording)
{
    install(fixture);
    stand_in.recording = recording;
    stand_in.is_sqlserver = false;
    g_queue_clear_full(&stand_in.twins, g_free);
}

void stand_in_as_sqlserver(Fixture *fixture)
{
    install(fixture);
    stand_in.is_sqlserver = true;
    g_clear_pointer(&stand_in.questions, g_tree_unref);
    stand_in.questions = files_new();
}

void stand_in_set_state(const char *state)
{
    stand_in.state = state;
}

char *stand_in_questions(void)
{
    ck_assert_msg(g_queue_is_empty(&stand_in.twins), "SQL Server was asked less than Babelfish");
    GString *text = g_string_new(NULL);
    for (GTreeNode *question = g_tree_node_first(stand_in.questions); question != NULL;
         question = g_tree_node_next(question))
        g_string_append_printf(text, "%s\nGO\n", (const char *)g_tree_node_key(question));
    return g_string_free(text, FALSE);
}
