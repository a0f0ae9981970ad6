/* A config file's bytes, parsed by libconfig within our limits. Private to this room. */
#pragma once

#include <libconfig.h>

#include "base/error.h"

enum { SOURCE_MAX_BYTES = 1024 * 1024, SOURCE_MAX_DEPTH = 16 };

typedef struct Source {
    char *path;
    GStrv lines;
    config_t tree;
} Source;

Source *source_read(const char *path, GError **error) MUST_CHECK;
void source_free(Source *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_free)

/* "FILE:LINE". The caller frees it. */
char *source_origin(const Source *source, const config_setting_t *setting);

/* Sets an ERROR_USAGE that starts with the setting's origin, and returns false. */
bool source_fail(const Source *source, const config_setting_t *setting, GError **error,
                 const char *format, ...) G_GNUC_PRINTF(4, 5);
