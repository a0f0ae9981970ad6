/* A column, as the catalog describes it. */
#pragma once

#include <stdbool.h>

typedef enum {
    TYPE_TEXT,
    TYPE_INTEGER,
    TYPE_NUMBER,
    TYPE_BOOLEAN,
    TYPE_DATE,
    TYPE_TIME,
    TYPE_ZONED,
    TYPE_BINARY,
    TYPE_UUID,
    TYPE_OTHER,
} ColumnType;

typedef struct {
    const char *name;
    const char *declared; /* the engine's own spelling: "datetime2(7)" */
    ColumnType type;
    int length; /* in characters; 0 for no limit */
    bool nullable;
    bool has_default;
    bool identity;
    bool ignores_case; /* by its collation */
    bool generated;    /* computed, generated or rowversion: never copied or written */
} Column;
