#include "loads/zone.h"

#include "base/i18n.h"
#include "base/text.h"
#include "sql/quote.h"

enum {
    MINUTE = 60,
    HOUR = 3600,
    DAY = 86400,
    MOST_WEIGHED = 5000, /* the newest values tell enough */
    CONVINCING = 3,      /* fewer twins may be chance */
};

typedef enum { TRUST_POSSIBLE, TRUST_DEFAULT, TRUST_STATED } Trust;

typedef struct {
    char *name;
    GTimeZone *rules; /* NULL: each zoned value's own offset */
    Trust trust;
    guint twins;
} Zone;

typedef struct {
    Moment at;
    int offset;
} Sighting;

struct Conversion {
    GPtrArray *zones;
    GArray *seen[2]; /* of Sighting: the naive ones and the zoned ones */
    GArray *offsets; /* of int: those that the zoned ones have */
    gint64 slack;
    bool hidden; /* the loader may have a default zone that we cannot see or do not know */
    const Zone *zone;
    Phrase *doubt;
};

static void zone_free(gpointer data)
{
    Zone *zone = data;
    g_clear_pointer(&zone->rules, g_time_zone_unref);
    FREE_EACH(g_free, zone->name, zone);
}

/* PostgreSQL reads a bare offset as POSIX does, and "localtime" is the server's, not ours. */
static GTimeZone *rules_of(const char *name)
{
    if (g_ascii_strcasecmp(name, "localtime") == 0)
        return NULL;
    g_autofree char *posix = g_strconcat(strchr("+-0123456789", *name) ? "UTC" : "", name, NULL);
    /* Reading a zone takes milliseconds, and a plan asks for it several times for each table. */
    static GMutex mutex;
    static GHashTable *known;
    g_mutex_lock(&mutex);
    if (known == NULL)
        known = g_hash_table_new(g_str_hash, g_str_equal);
    if (!g_hash_table_contains(known, posix))
        g_hash_table_insert(known, g_strdup(posix), g_time_zone_new_identifier(posix));
    GTimeZone *rules = g_hash_table_lookup(known, posix);
    g_mutex_unlock(&mutex);
    return rules != NULL ? g_time_zone_ref(rules) : NULL;
}

static void add_zone(Conversion *conversion, const char *name, Trust trust)
{
    FOR_EACH (Zone, zone, conversion->zones) {
        if (g_strcmp0(zone->name, name) == 0) {
            zone->trust = MAX(zone->trust, trust);
            return;
        }
    }
    const Zone zone = {g_strdup(name), name != NULL ? rules_of(name) : NULL, trust, 0};
    if (name == NULL || zone.rules != NULL) {
        g_ptr_array_add(conversion->zones, g_memdup2(&zone, sizeof zone));
        return;
    }
    conversion->hidden |= trust > TRUST_POSSIBLE;
    g_free(zone.name);
}

Conversion *conversion_new(const GPtrArray *zones, const Layout *layout, Habit habit, gint64 slack)
{
    Conversion *conversion = g_new0(Conversion, 1);
    conversion->zones = g_ptr_array_new_with_free_func(zone_free);
    conversion->seen[false] = g_array_new(FALSE, FALSE, sizeof(Sighting));
    conversion->seen[true] = g_array_new(FALSE, FALSE, sizeof(Sighting));
    conversion->offsets = g_array_new(FALSE, FALSE, sizeof(int));
    conversion->slack = slack;
    /* A habit is this table's own, so only this table's rule outranks it. */
    const bool by_rule = layout->rule != NULL && layout->rule->timezone != NULL;
    if (layout->timezone != NULL)
        add_zone(conversion, layout->timezone,
                 habit == HABIT_ENGINE || by_rule ? TRUST_STATED : TRUST_POSSIBLE);
    if (habit == HABIT_WRITTEN)
        add_zone(conversion, NULL, TRUST_DEFAULT);
    for (guint i = 0; zones != NULL && i < zones->len; i++) {
        const SessionZone *zone = zones->pdata[i];
        add_zone(conversion, zone->name,
                 zone->is_default && habit == HABIT_ENGINE ? TRUST_DEFAULT : TRUST_POSSIBLE);
    }
    add_zone(conversion, "UTC", habit == HABIT_UTC ? TRUST_DEFAULT : TRUST_POSSIBLE);
    return conversion;
}

void conversion_free(Conversion *conversion)
{
    if (conversion == NULL)
        return;
    g_ptr_array_unref(conversion->zones);
    FREE_EACH(g_array_unref, conversion->seen[false], conversion->seen[true], conversion->offsets);
    phrase_free(conversion->doubt);
    g_free(conversion);
}

Habit conversion_habit(const Layout *layout)
{
    return layout->utc ? HABIT_UTC : HABIT_ENGINE;
}

static Sighting sighting_of(const Stamp *stamp)
{
    return (Sighting){stamp->at, stamp->zone_seconds};
}

void conversion_see(Conversion *conversion, const Stamp *stamp)
{
    const Sighting sighting = sighting_of(stamp);
    g_array_append_val(conversion->seen[stamp_is_zoned(stamp)], sighting);
    bool known = !stamp_is_zoned(stamp);
    for (guint i = 0; !known && i < conversion->offsets->len; i++)
        known = g_array_index(conversion->offsets, int, i) == sighting.offset;
    if (!known)
        g_array_append_val(conversion->offsets, sighting.offset);
}

bool conversion_is_needed(const Conversion *conversion)
{
    return conversion->seen[false]->len > 0 && conversion->seen[true]->len > 0;
}

static int compare_sightings(gconstpointer left, gconstpointer right)
{
    return moment_compare(((const Sighting *)left)->at, ((const Sighting *)right)->at);
}

/* The place of the first one that is not before `at`. */
static guint find_from(const GArray *sightings, Moment at)
{
    guint low = 0;
    for (guint high = sightings->len; low < high;) {
        const guint middle = low + (high - low) / 2;
        if (moment_compare(g_array_index(sightings, Sighting, middle).at, at) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static int offset_by_rules(GTimeZone *rules, gint64 seconds)
{
    return g_time_zone_get_offset(rules,
                                  g_time_zone_find_interval(rules, G_TIME_TYPE_UNIVERSAL, seconds));
}

/* Without rules, the clock at any moment is that of the nearest zoned value. */
static int offset_at(const Conversion *conversion, const Zone *zone, gint64 seconds)
{
    const GArray *zoned = conversion->seen[true];
    if (zone->rules != NULL)
        return offset_by_rules(zone->rules, seconds);
    if (zoned->len == 0)
        return 0;
    const guint next = MIN(find_from(zoned, (Moment){.seconds = seconds}), zoned->len - 1);
    const Sighting *after = &g_array_index(zoned, Sighting, next);
    const Sighting *before = next > 0 ? after - 1 : after;
    return (seconds - before->at.seconds < after->at.seconds - seconds ? before : after)->offset;
}

/* The offset at which the clock shows a naive time: first, or last. A skipped time has the old one.
 */
static int offset_showing(const Conversion *conversion, const Zone *zone, gint64 naive, bool first)
{
    const int around[] = {offset_at(conversion, zone, naive - DAY),
                          offset_at(conversion, zone, naive + DAY)};
    const int *offsets = zone->rules != NULL ? around : (gconstpointer)conversion->offsets->data;
    const guint count = zone->rules != NULL ? G_N_ELEMENTS(around) : conversion->offsets->len;
    const int *found = NULL;
    for (guint i = 0; i < count; i++) {
        if (offset_at(conversion, zone, naive - offsets[i]) == offsets[i] &&
            (found == NULL || (offsets[i] > *found) == first))
            found = &offsets[i];
    }
    return found != NULL ? *found : around[0];
}

static int offset_for(const Conversion *conversion, const Zone *zone, Sighting value, bool zoned)
{
    if (!zoned)
        return offset_showing(conversion, zone, value.at.seconds, false);
    return zone->rules != NULL ? offset_by_rules(zone->rules, value.at.seconds) : value.offset;
}

/* The zoned values that have a naive twin: in a zone or, for NULL, at a fixed offset. */
static guint count_twins(const Conversion *conversion, const Zone *zone, int offset)
{
    const GArray *naive = conversion->seen[false];
    const GArray *zoned = conversion->seen[true];
    guint twins = 0;
    for (guint i = zoned->len - MIN(zoned->len, MOST_WEIGHED); i < zoned->len; i++) {
        const Sighting value = g_array_index(zoned, Sighting, i);
        Moment wall = value.at;
        wall.seconds += zone != NULL ? offset_for(conversion, zone, value, true) : offset;
        const guint next = find_from(naive, moment_add(wall, -conversion->slack));
        twins += next < naive->len && moment_compare(g_array_index(naive, Sighting, next).at,
                                                     moment_add(wall, conversion->slack)) <= 0;
    }
    return twins;
}

/* The zone with most twins, and of those the one most trusted. */
static const Zone *weigh(Conversion *conversion)
{
    g_array_sort(conversion->seen[false], compare_sightings);
    g_array_sort(conversion->seen[true], compare_sightings);
    const Zone *best = conversion->zones->pdata[0];
    FOR_EACH (Zone, zone, conversion->zones) {
        zone->twins = count_twins(conversion, zone, 0);
        if (zone->twins > best->twins || (zone->twins == best->twins && zone->trust > best->trust))
            best = zone;
    }
    return best;
}

bool conversion_is_shown(Conversion *conversion)
{
    return weigh(conversion)->twins > 0;
}

static char *spell_offset(int offset)
{
    return g_strdup_printf("%c%02d:%02d", offset < 0 ? '-' : '+', ABS(offset) / HOUR,
                           ABS(offset) % HOUR / MINUTE);
}

/* An offset in use somewhere on earth that makes more twins than this; else NULL. */
static char *find_better_offset(const Conversion *conversion, guint twins)
{
    static const int uneven[] = {-210, -150, 210, 270, 330, 345, 390, 570, 630};
    enum { WEST = -12, HOURS = 27 };
    char *better = NULL;
    for (int i = 0; i < HOURS + (int)G_N_ELEMENTS(uneven); i++) {
        const int offset = i < HOURS ? (WEST + i) * HOUR : uneven[i - HOURS] * MINUTE;
        const guint found = count_twins(conversion, NULL, offset);
        if (found > twins) {
            twins = found;
            text_take(&better, spell_offset(offset));
        }
    }
    return better;
}

static bool agree(const Conversion *conversion, const Zone *one, const Zone *other,
                  const Stamp *stake)
{
    if (stake != NULL) {
        const Sighting value = sighting_of(stake);
        return offset_for(conversion, one, value, stamp_is_zoned(stake)) ==
               offset_for(conversion, other, value, stamp_is_zoned(stake));
    }
    for (int zoned = 0; zoned < 2; zoned++) {
        for (guint i = 0; i < conversion->seen[zoned]->len; i++) {
            const Sighting value = g_array_index(conversion->seen[zoned], Sighting, i);
            if (offset_for(conversion, one, value, zoned) !=
                offset_for(conversion, other, value, zoned))
                return false;
        }
    }
    return true;
}

static bool agrees_with(const Conversion *conversion, const Zone *zone)
{
    const GArray *zoned = conversion->seen[true];
    for (guint i = 0; i < zoned->len; i++) {
        const Sighting value = g_array_index(zoned, Sighting, i);
        if (offset_for(conversion, conversion->zone, value, true) !=
            (zone != NULL ? offset_for(conversion, zone, value, true) : 0))
            return false;
    }
    return true;
}

static char *name_of(const Conversion *conversion, const Zone *zone, const Stamp *stake)
{
    if (zone->name != NULL)
        return g_strdup(zone->name);
    return spell_offset(
        stake != NULL ? offset_for(conversion, zone, sighting_of(stake), stamp_is_zoned(stake))
                      : offset_at(conversion, zone, moment_now().seconds));
}

/* The names of the zones in use on earth; NULL where the system has no list. */
static GPtrArray *zones_on_earth(void)
{
    const char *folder = g_getenv("TZDIR") != NULL ? g_getenv("TZDIR") : "/usr/share/zoneinfo";
    g_autofree char *path = g_build_filename(folder, "zone1970.tab", NULL);
    g_autofree char *list = NULL;
    if (!g_file_get_contents(path, &list, NULL, NULL))
        return NULL;
    GPtrArray *names = text_list_new();
    g_auto(GStrv) lines = g_strsplit(list, "\n", -1);
    for (GStrv line = lines; *line != NULL; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, "\t", -1);
        if (**line != '#' && g_strv_length(fields) > 2)
            g_ptr_array_add(names, g_strdup(fields[2]));
    }
    return names;
}

/*
 * An offset as written holds for its own moment only. Returns a zone that writes the same offsets,
 * but whose clocks have changed between those and the stake; else NULL.
 */
static char *find_changed_clock(const Conversion *conversion, const Stamp *stake)
{
    if (conversion->zone->rules != NULL || stake == NULL || stamp_is_zoned(stake) ||
        conversion->seen[true]->len == 0)
        return NULL;
    g_autoptr(GPtrArray) names = zones_on_earth();
    for (guint i = 0; names != NULL && i < names->len; i++) {
        g_autoptr(GTimeZone) rules = rules_of(names->pdata[i]);
        const Zone zone = {.rules = rules};
        if (rules != NULL && agrees_with(conversion, &zone) &&
            !agree(conversion, &zone, conversion->zone, stake))
            return g_strdup(names->pdata[i]);
    }
    return NULL;
}

/* A zone that gives another result, and that the data does not rule out. The most trusted one. */
static const Zone *find_rival(const Conversion *conversion, const Stamp *stake)
{
    const Zone *best = conversion->zone;
    const Zone *rival = NULL;
    FOR_EACH (const Zone, zone, conversion->zones) {
        const bool in_question =
            zone->twins == best->twins || (zone->trust > best->trust && best->twins < CONVINCING);
        if (zone != best && in_question && (rival == NULL || zone->trust > rival->trust) &&
            !agree(conversion, zone, best, stake))
            rival = zone;
    }
    return rival;
}

const Phrase *conversion_settle(Conversion *conversion, const Stamp *stake, GPtrArray *checks,
                                const char *table)
{
    const Zone *best = conversion->zone = weigh(conversion);
    const Zone *first = conversion->zones->pdata[0];
    const bool stated = first->trust == TRUST_STATED;
    g_autofree char *name = name_of(conversion, best, stake);
    /* A few values may be some hours off others by chance, so they do not outvote a setting. */
    g_autofree char *better =
        find_better_offset(conversion, best->twins + (stated ? CONVINCING - 1 : 0));
    g_autofree char *hint = stated ? find_better_offset(conversion, best->twins) : NULL;
    const Zone *rival = stated ? NULL : find_rival(conversion, stake);
    g_autofree char *changed = find_changed_clock(conversion, stake);
    /* No offset at all is what the engine writes by itself; any other is a loader's own choice. */
    const bool is_chosen = changed != NULL && offset_at(conversion, best, stake->at.seconds) != 0;
    g_autofree char *other =
        rival != NULL && !is_chosen ? name_of(conversion, rival, stake) : g_strdup(changed);
    if (stated && (best != first || better != NULL)) {
        conversion->zone = first;
        phrase_set(&conversion->doubt,
                   N_("timezone is %s, but the times without a zone look like %s"), first->name,
                   better != NULL ? better : name);
    } else if (better != NULL) {
        phrase_set(&conversion->doubt,
                   N_("the times without a zone look like %s, so set timezone to the loader's"),
                   better);
    } else if (!stated && best->twins == 0 &&
               (conversion->hidden || best->trust == TRUST_POSSIBLE)) {
        phrase_set(&conversion->doubt,
                   N_("this connection does not show the loader's time zone, so set timezone"));
    } else if (is_chosen || (rival != NULL && rival->trust == best->trust)) {
        phrase_set(&conversion->doubt,
                   N_("the loader's time zone may be %s or %s, so set timezone"), name, other);
    } else if ((other != NULL || hint != NULL) && checks != NULL) {
        checks_add(checks, CHECK_WARNING, "assumed-zone",
                   N_("Times with and without a zone meet in %s. Those without are taken to be in "
                      "%s, though %s would fit too. The setting timezone decides."),
                   table, name, hint != NULL ? hint : other);
    }
    return conversion->doubt;
}

static Stamp convert(const Conversion *conversion, const Stamp *stamp, bool zoned, bool first)
{
    Stamp result = *stamp;
    if (stamp_is_zoned(stamp) == zoned)
        return result;
    const int offset = zoned
                           ? offset_showing(conversion, conversion->zone, stamp->at.seconds, first)
                           : offset_for(conversion, conversion->zone, sighting_of(stamp), true);
    g_autofree char *suffix = zoned ? spell_offset(offset) : g_strdup("");
    g_strlcpy(result.zone, suffix, sizeof result.zone);
    result.zone_seconds = zoned ? offset : 0;
    result.at.seconds += zoned ? -offset : offset;
    return result;
}

Stamp conversion_apply(const Conversion *conversion, const Stamp *stamp, bool zoned)
{
    return convert(conversion, stamp, zoned, false);
}

Stamp conversion_earliest(const Conversion *conversion, const Stamp *stamp, bool zoned)
{
    return convert(conversion, stamp, zoned, true);
}

char *conversion_sql(const Conversion *conversion, const Dialect *dialect, const Column *column,
                     const char *value)
{
    const char *name = conversion->zone->name;
    /* Our sessions compare a naive time as if it were in UTC. */
    if (g_strcmp0(name, "UTC") == 0 || g_strcmp0(name, "Etc/UTC") == 0)
        return g_strdup(value);
    if (column->type == TYPE_ZONED && name != NULL && sql_has(dialect, "in_zone")) {
        /* Without the colon, CET would be read as the abbreviation, which has no summer time. */
        g_autofree char *whole = g_strconcat(strpbrk(name, "/0123456789") ? "" : ":", name, NULL);
        g_autofree char *zone = sql_text(dialect, whole);
        return sql_fill(dialect, "in_zone", "value", value, "zone", zone, NULL);
    }
    if (sql_has(dialect, "as_written") && agrees_with(conversion, &(Zone){0}))
        return sql_fill(dialect, "as_written", "value", value, NULL);
    return agrees_with(conversion, NULL) ? g_strdup(value) : NULL;
}

static bool repeats_in(const char *name, gint64 naive)
{
    g_autoptr(GTimeZone) rules = rules_of(name);
    if (rules == NULL)
        return false;
    const Zone zone = {.rules = rules};
    const Conversion none = {0};
    return offset_showing(&none, &zone, naive, true) != offset_showing(&none, &zone, naive, false);
}

bool zone_may_repeat(const Layout *layout, Moment naive)
{
    if (layout->utc || layout->timezone != NULL)
        return !layout->utc && repeats_in(layout->timezone, naive.seconds);
    /* A loader may stamp by its own machine's clock, which can be in any zone. */
    g_autoptr(GPtrArray) names = zones_on_earth();
    bool repeats = names == NULL;
    for (guint i = 0; !repeats && i < names->len; i++)
        repeats = repeats_in(names->pdata[i], naive.seconds);
    return repeats;
}
