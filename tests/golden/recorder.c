#include "golden/recorder.h"

#include "db/open.h"
#include "golden/normal.h"

/* Babelfish's object ids are PostgreSQL's, which start here. */
enum { FIRST_OBJECT_ID = 16384 };

typedef struct {
    Db db;
    Db *real;
    GString *answer; /* to the question under way */
} Wrapper;

/* WarehouseOptions.open takes no data. */
static struct {
    Recording *recording;
    const char *state;
    const char *login;
    GPtrArray *uuids; /* that the server made up, in the order in which they appeared */
} recorder;

/* Such ids only tell things apart, so each can give way to its place in line. */
static guint place_of(const char *id, GPtrArray *ids)
{
    guint place = ids->len;
    if (!g_ptr_array_find_with_equal_func(ids, id, g_str_equal, &place))
        g_ptr_array_add(ids, (gpointer)g_intern_string(id));
    return place + 1;
}

static char *steady_cell(const char *question, const char *cell, guint column, GPtrArray *ids)
{
    if (cell == NULL)
        return NULL;
    if (g_str_equal(cell, recorder.login))
        return g_strdup("login");
    if (column == 0 &&
        (strstr(question, "sys.") != NULL || strstr(question, "OBJECT_ID") != NULL) &&
        g_ascii_string_to_signed(cell, 10, FIRST_OBJECT_ID, G_MAXINT64, NULL, NULL))
        return g_strdup_printf("%u", place_of(cell, ids));
    /* Estimates of rows depend on when the server last took statistics. */
    if (column >= 2 && strstr(question, "sys.partitions") != NULL)
        return g_strdup("0");
    g_autofree char *normal = normal_text(cell, NULL);
    if (g_uuid_string_is_valid(cell) && g_str_equal(normal, cell))
        return g_strdup_printf("%08u-5555-4555-8555-555555555555", place_of(cell, recorder.uuids));
    return g_steal_pointer(&normal);
}

static int by_line(gconstpointer left, gconstpointer right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* The undo copy that a row of the catalog describes, or "". The caller frees the name. */
static char *copy_in(const char *line)
{
    if (!g_str_has_prefix(line, "| loadrewind\tundo_"))
        return g_strdup("");
    const char *name = strchr(line, '\t') + 1;
    return g_strndup(name, strcspn(name, "\t"));
}

/* The server orders the copies by their random names. Other rows keep their order. */
static int by_copy(gconstpointer left, gconstpointer right)
{
    g_autofree char *first = copy_in(*(const char *const *)left);
    g_autofree char *second = copy_in(*(const char *const *)right);
    return strcmp(first, second);
}

static void append_rows(GString *answer, const char *question, const Rows *rows)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    for (guint row = 0; row < rows->count; row++) {
        g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
        for (guint column = 0; column < rows->columns; column++)
            g_ptr_array_add(cells,
                            steady_cell(question, rows_text(rows, row, column), column, ids));
        g_ptr_array_add(lines, recording_row(cells));
    }
    g_ptr_array_sort(lines, strstr(question, "ORDER BY") != NULL ? by_copy : by_line);
    for (guint i = 0; i < lines->len; i++)
        g_string_append(answer, lines->pdata[i]);
}

static void on_notice(const char *text, bool cut, void *data)
{
    Wrapper *self = data;
    if (self->db.notice == NULL)
        return;
    g_autofree char *normal = normal_text(text, NULL);
    g_autofree char *line = recording_message(normal);
    g_string_append(self->answer, line);
    self->db.notice(text, cut, self->db.notice_data);
}

static Rows *wrapper_query(Db *db, const char *sql, GError **error)
{
    Wrapper *self = (Wrapper *)db;
    g_string_truncate(self->answer, 0);
    Rows *rows = db_query(self->real, sql, error);
    db->lost = self->real->lost;
    if (recorder.state == NULL)
        return rows;
    ck_assert_msg(rows != NULL, "a recording holds no failures, and this failed: %.900s", sql);
    g_autofree char *question = normal_text(sql, NULL);
    append_rows(self->answer, question, rows);
    recording_add(recorder.recording, recorder.state, question, self->answer->str);
    return rows;
}

static void wrapper_close(Db *db)
{
    Wrapper *self = (Wrapper *)db;
    db_close(self->real);
    g_string_free(self->answer, TRUE);
    g_free(self);
}

static Db *wrapper_open(const DbOptions *options, GError **error)
{
    static const DbDriver driver = {wrapper_query, wrapper_close};
    Db *real = db_open(options, error);
    if (real == NULL)
        return NULL;
    Wrapper *self = g_new0(Wrapper, 1);
    *self = (Wrapper){{.driver = &driver}, real, g_string_new(NULL)};
    real->notice = on_notice;
    real->notice_data = self;
    return &self->db;
}

void recorder_install(Fixture *fixture, Recording *recording)
{
    g_autoptr(Rows) login = db_query(fixture->db, "SELECT SUSER_SNAME()", NULL);
    ck_assert_ptr_nonnull(login);
    recorder.login = g_intern_string(rows_text(login, 0, 0));
    recorder.recording = recording;
    g_clear_pointer(&recorder.uuids, g_ptr_array_unref);
    recorder.uuids = g_ptr_array_new();
    fixture->options.open = wrapper_open;
}

void recorder_set_state(const char *state)
{
    recorder.state = state;
}
