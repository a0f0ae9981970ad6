#include "base/error.h"

GQuark error_domain(void)
{
    return g_quark_from_static_string("loadrewind-error");
}

bool error_set(GError **error, ErrorCode code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(ERROR_DOMAIN, (int)code, format, arguments));
    va_end(arguments);
    return false;
}

void *error_null(GError **error, ErrorCode code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(ERROR_DOMAIN, (int)code, format, arguments));
    va_end(arguments);
    return NULL;
}

ErrorCode error_code(const GError *error)
{
    return error->domain == ERROR_DOMAIN ? (ErrorCode)error->code : ERROR_FAILED;
}

void error_append(GError **error, const char *format, ...)
{
    if (error == NULL || *error == NULL)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *sentence = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *before = g_strchomp((*error)->message);
    const bool ended = *before == '\0' || strchr(".?!", before[strlen(before) - 1]) != NULL;
    (*error)->message = g_strconcat(before, ended ? " " : ". ", sentence, NULL);
}
