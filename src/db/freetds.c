#include "db/freetds.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/i18n.h"

void freetds_close_files(FreetdsFiles *files)
{
    const int descriptors[] = {files->config, files->certificates, files->sources};
    for (size_t i = 0; i < G_N_ELEMENTS(descriptors); i++) {
        if (descriptors[i] >= 0)
            close(descriptors[i]);
    }
    g_free(files->source);
}

static char *config_text(const Address *address, const FreetdsFiles *files)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "[%s]\nhost = %s\ntds version = 7.4\n", address->host, address->host);
    if (address_port(address) != 0)
        g_string_append_printf(text, "port = %d\n", address_port(address));
    else
        g_string_append_printf(text, "instance = %s\n", address->instance);
    g_string_append_printf(text, "encryption = %s\ncheck certificate hostname = %s\n",
                           address->encrypt == ENCRYPT_OFF ? "off" : "require",
                           address->check_hostname ? "yes" : "no");
    if (address->read_intent)
        g_string_append(text, "read-only intent = yes\n");
    /* By descriptor, as a path may be too long for a line here, or hold a ; or a #. */
    if (files->certificates >= 0)
        g_string_append_printf(text, "ca file = /proc/self/fd/%d\n", files->certificates);
    else if (address->encrypt == ENCRYPT_VERIFY)
        g_string_append(text, "ca file = system\n");
    return g_string_free(text, FALSE);
}

static bool open_certificates(const Address *address, FreetdsFiles *files, GError **error)
{
    if (address->ca_file == NULL)
        return true;
    files->certificates = open(address->ca_file, O_RDONLY | O_CLOEXEC);
    if (files->certificates >= 0)
        return true;
    return error_set(error, ERROR_CONNECTION,
                     _("Cannot read the certificate file %s: %s. Check ca= in the URL."),
                     address->ca_file, g_strerror(errno));
}

static bool write_file(const char *text, int *descriptor, GError **error)
{
    *descriptor = memfd_create("settings", MFD_CLOEXEC);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", *descriptor);
    /* Were the file unreadable, FreeTDS would go on without it, and without verified TLS. */
    if (*descriptor >= 0 && write(*descriptor, text, strlen(text)) == (ssize_t)strlen(text) &&
        access(path, R_OK) == 0)
        return true;
    return error_set(error, ERROR_CONNECTION,
                     _("Cannot hand FreeTDS its settings: %s. Check that /proc is mounted."),
                     g_strerror(errno));
}

/* unixODBC remembers what it has read of a source, so no name is used twice. */
static bool write_source(const Address *address, FreetdsFiles *files, GError **error)
{
    static atomic_uint written;
    files->source = g_strdup_printf(PACKAGE_NAME "-%u", atomic_fetch_add(&written, 1));
    g_autofree char *text =
        g_strdup_printf("[%s]\nDriver = %s\nServername = %s\nClientCharset = UTF-8\n",
                        files->source, address->odbc_driver, address->host);
    return write_file(text, &files->sources, error);
}

bool freetds_write_files(FreetdsFiles *files, const Address *address, GError **error)
{
    if (address->odbc_driver != NULL && !write_source(address, files, error))
        return false;
    if (address->freetds_entry)
        return true;
    if (!open_certificates(address, files, error))
        return false;
    g_autofree char *text = config_text(address, files);
    return write_file(text, &files->config, error);
}

static GStrv name_file(GStrv variables, const char *name, int descriptor)
{
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", descriptor);
    return descriptor < 0 ? variables : g_environ_setenv(variables, name, path, TRUE);
}

GStrv freetds_environment(const FreetdsFiles *files)
{
    static const char *const overrides[] = {"TDSHOST", "TDSPORT", "TDSVER"};
    GStrv variables = g_get_environ();
    for (size_t i = 0; i < G_N_ELEMENTS(overrides); i++)
        variables = g_environ_unsetenv(variables, overrides[i]);
    return name_file(name_file(variables, "FREETDSCONF", files->config), "ODBCINI", files->sources);
}
