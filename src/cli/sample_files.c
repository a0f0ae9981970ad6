#include "cli/sample_files.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "base/i18n.h"
#include "cli/sample.h"
#include "cli/signals.h"
#include "db/open.h"

#define CONFIG_HEADING "# Written by loadrewind demo.\n"

enum { LOCK_TIMEOUT_MS = 10000 };

/* A dangling link counts: writing through it would create a file elsewhere. */
static bool is_taken(const char *path)
{
    GStatBuf status;
    return g_lstat(path, &status) == 0;
}

static bool refuse_taken(const char *path, GError **error)
{
    return error_set(error, ERROR_USAGE,
                     _("%s exists, and the demo did not make it. It was left alone: name another "
                       "file."),
                     path);
}

static bool fail_to_create(const char *path, GError **error)
{
    return error_set(error, ERROR_FAILED, _("Cannot create %s: %s."), path, g_strerror(errno));
}

static Db *open_file(const char *path, bool read_only, GError **error)
{
    const Address address = {.engine = ENGINE_SQLITE, .location = (char *)path};
    const DbOptions options = {.address = &address,
                               .read_only = read_only,
                               .lock_timeout_ms = LOCK_TIMEOUT_MS,
                               .cancel = signals_cancel_flag()};
    return db_open(&options, error);
}

Db *sample_files_open(const char *path, bool read_only, GError **error)
{
    g_autoptr(GError) problem = NULL;
    g_autoptr(Db) db = open_file(path, read_only, &problem);
    if (db != NULL && sample_is_ours(db))
        return g_steal_pointer(&db);
    if (db != NULL || (error_code(problem) == ERROR_CONNECTION && is_taken(path)))
        refuse_taken(path, error);
    else
        g_propagate_error(error, g_steal_pointer(&problem));
    return NULL;
}

static bool fill(const char *path, GError **error)
{
    g_autoptr(Db) db = open_file(path, false, error);
    return db != NULL && sample_build(db, error);
}

/* link() refuses a name that was taken meanwhile. Some file systems have only rename(). */
static bool publish(const char *draft, const char *path, GError **error)
{
    return link(draft, path) == 0 || (!is_taken(path) && g_rename(draft, path) == 0) ||
           fail_to_create(path, error);
}

/* Under another name until it is whole, so that an interrupted demo leaves nothing to trip on. */
static bool create_database(const char *path, GError **error)
{
    g_autofree char *draft = g_strconcat(path, ".XXXXXX", NULL);
    const int descriptor = g_mkstemp_full(draft, O_RDWR, 0666);
    if (descriptor < 0)
        return fail_to_create(path, error);
    close(descriptor);
    const bool created = fill(draft, error) && publish(draft, path, error);
    g_unlink(draft);
    return created;
}

/* The bare name where it finds this very program: that survives an upgrade. */
static char *own_program(void)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *found = g_find_program_in_path(PACKAGE_NAME);
    return g_strdup(self == NULL || g_strcmp0(self, found) == 0 ? PACKAGE_NAME : self);
}

/* libconfig reads \" and \\, and any other byte as it stands. */
static char *escape(const char *text)
{
    GString *out = g_string_new(text);
    g_string_replace(out, "\\", "\\\\", 0);
    g_string_replace(out, "\"", "\\\"", 0);
    return g_string_free(out, FALSE);
}

static char *config_text(const char *path)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *program = own_program();
    g_autofree char *quoted_path = escape(absolute);
    g_autofree char *quoted_program = escape(program);
    return g_strdup_printf(
        CONFIG_HEADING
        "profiles = { demo = { url = \"%s\"; }; };\n"
        "\n"
        "# The ODS tables are recognised by their columns. Batch tables need a rule.\n"
        "tables = (\n"
        "  { match = \"fact.Sales\"; load = \"id_job\"; pending = \"0\"; },\n"
        "  { match = \"fact.Payment*\"; load = \"LoadID\"; run = \"RunID\"; "
        "cycle = \"Cycle\";\n"
        "    reload = [\"%s\", \"demo\", \"--reload\", \"%s\"]; }\n"
        ");\n",
        quoted_path, quoted_program, quoted_path);
}

static bool check_config(const char *config, GError **error)
{
    g_autofree char *text = NULL;
    return !is_taken(config) ||
           (g_file_get_contents(config, &text, NULL, NULL) &&
            g_str_has_prefix(text, CONFIG_HEADING)) ||
           refuse_taken(config, error);
}

bool sample_files_ensure(const char *path, const char *config, bool *created, GError **error)
{
    *created = !is_taken(path);
    if (!check_config(config, error) || (*created && !create_database(path, error)))
        return false;
    g_autoptr(Db) db = sample_files_open(path, true, error);
    g_autofree char *text = config_text(path);
    return db != NULL && (is_taken(config) || g_file_set_contents(config, text, -1, error));
}
