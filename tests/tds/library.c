#include "tds/library.h"

const char *library_url(const char *url, int library)
{
    static char chosen[4096];
    if (library <= LIBRARY_DBLIB)
        return url;
    const char *joint = strchr(url, '?') == NULL ? "?" : "&";
    g_snprintf(chosen, sizeof chosen, "%s%sodbc=FreeTDS", url,
               g_str_has_suffix(url, "?") ? "" : joint);
    return chosen;
}
