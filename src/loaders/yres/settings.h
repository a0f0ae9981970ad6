/* Yres's settings, in Config.Settings. */
#pragma once

#include "catalog/warehouse.h"

/* *value, which the caller frees, is NULL for a setting that is absent or cannot be read. */
bool yres_setting(Warehouse *warehouse, const Catalog *catalog, const char *name, char **value,
                  GError **error) MUST_CHECK;

/* True only for a switch that is there, and off. */
bool yres_setting_is_off(Warehouse *warehouse, const char *name, bool *off,
                         GError **error) MUST_CHECK;

/* 0, false, no and the like. NULL is off too. */
bool yres_is_off(const char *text);
