/*
 * A simulated table: its loader's true schedule, volumes and mishaps, and what of them a timeline
 * shows at each moment. It shares no code and no constant with src/monitor.
 */
#pragma once

#include "loads/timeline.h"

typedef enum {
    INCIDENT_FAILED,
    INCIDENT_LATE,
    INCIDENT_STUCK,
    INCIDENT_SLOW,
    INCIDENT_EMPTY,
    INCIDENT_VOLUME,
    INCIDENT_COUNT,
} IncidentKind;

/* Times are seconds in UTC. */
typedef struct {
    IncidentKind kind;
    gint64 from, until; /* while it is true */
    gint64 look;        /* by when the monitor must have said so */
} Incident;

typedef struct World World;

enum { WORLD_KINDS = 16, WORLD_DAYS = 365 };

/* 1 January 2025. */
#define WORLD_START G_GINT64_CONSTANT(1735689600)

/* `number` picks the kind of table; the seed and the number together pick all else. */
World *world_new(guint32 seed, guint number);
void world_free(World *world);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(World, world_free)

const char *world_kind_name(guint number);

/* The name of the finding that reports it. */
const char *incident_name(IncidentKind kind);

/* Of Incident, oldest first. */
const GArray *world_incidents(const World *world);

/* What the warehouse shows at that time, which must not go back. The world owns it. */
const Timeline *world_at(World *world, gint64 now);

/* The server's clock, in seconds ahead of UTC. */
int world_offset(const World *world, gint64 now);
