/* A track's stations, the evenly spaced cross-sections that it is made of, and the steps that build
 * them. */
#ifndef RACE_STATIONS_H
#define RACE_STATIONS_H

#include <truespin/track.h>

#include "base/dmaths.h"
#include "base/elementary.h"
#include "base/memory.h"
#include "base/report.h"
#include "vehicle_model/def.h"

#define KERB_WIDTH 0.09F /* road widths */

/* The index of a station whose number may be past either end. On a circuit it wraps round, and on
 * an open track it is clamped. */
static inline size_t station_index(const tsp_track *track, long number) {
    long count = (long)track->station_count;
    if (number >= 0 && number < count) {
        return (size_t)number;
    }
    return (size_t)(track->closed && count > 0 ? (number % count + count) % count
                    : number < 0               ? 0
                                               : count - 1);
}

static inline const tsp_station *station_at(const tsp_track *track, long number) {
    return &track->stations[station_index(track, number)];
}

/* The number of gaps between stations. */
static inline size_t span_count(const tsp_track *track) {
    return track->station_count - !track->closed;
}

/* A distance along the track: the stations before and after it, and the share of the way between
 * them. */
typedef struct span {
    size_t from, to;
    float share;
} span;

static inline span span_at(const tsp_track *track, double distance) {
    double number = distance / track->spacing + (double)track->start;
    long whole = (long)number - (number < 0);
    size_t from = station_index(track, whole);
    return (span){from, station_index(track, (track->closed ? (long)from : whole) + 1),
                  (float)(number - (double)whole)};
}

/* +1 for the left, −1 for the right. */
static inline float sign_of(int side) {
    return side == TSP_LEFT ? 1 : -1;
}

/* The point of a station's surface at an offset from its centre. */
static inline tsp_vec3 across(const tsp_station *station, float offset) {
    return tsp_vec3_add_scaled(station->centre, station->left, offset);
}

static inline tsp_vec3 barrier_foot(const tsp_station *station, int side) {
    return across(station, sign_of(side) * station->barrier[side]);
}

/* The dot product on the map, ignoring heights. */
static inline float level_dot(tsp_vec3 a, tsp_vec3 b) {
    return a.x * b.x + a.z * b.z;
}

/* The cross product on the map: positive if b points to the left of a. */
static inline float level_cross(tsp_vec3 a, tsp_vec3 b) {
    return a.z * b.x - a.x * b.z;
}

/* The curvature in 1/m of the circle through three points on the map, positive to the left. */
static inline float curvature_through(tsp_vec3 a, tsp_vec3 b, tsp_vec3 c) {
    tsp_vec3 in = tsp_vec3_sub(b, a);
    tsp_vec3 out = tsp_vec3_sub(c, b);
    tsp_vec3 chord = tsp_vec3_sub(c, a);
    float sides = level_dot(in, in) * level_dot(out, out) * level_dot(chord, chord);
    return sides > 0 ? 2 * level_cross(in, out) / sqrtf(sides) : 0;
}

/* A track, with writable pointers to its arrays. */
typedef struct track_store {
    tsp_track track;
    tsp_track_point *points;
    tsp_station *stations;
    tsp_mesh mesh;
    void *mesh_memory;
    void *ground_arrays[4];  /* the copies of the user's, which `def.ground` points at */
    tsp_world *survey_world; /* it holds the user's ground while the track is being made */
} track_store;

static inline bool has_own_ground(const tsp_track_def *def) {
    return def->ground.mesh.triangle_count > 0;
}

/* The stations added before the start of an open track, and again after its finish. */
#define LEAD_STATIONS 60

/* Turns the user's points into one point for each station. Sets `points`, `station_count`, `closed`
 * and `origin`. */
tsp_result tspi_resample_centre_line(track_store *store, const tsp_track_def *def,
                                     tsp_error *error);

/* Makes `survey_world`, which the next two need. */
tsp_result tspi_begin_survey(track_store *store, tsp_error *error);

/* Gives `points` the heights and banking of the user's ground, and lays an open track's ends. */
tsp_result tspi_lay_on_ground(track_store *store, tsp_error *error);

/* Sets each station's `width` and `grip` from the user's ground, and the run-up and run-off. */
tsp_result tspi_measure_road(track_store *store, tsp_error *error);

/* Filters the noise out of `points`. */
tsp_result tspi_smooth_points(track_store *store, tsp_error *error);

/* Raises `points` into a bridge wherever the track crosses itself. */
void tspi_raise_bridges(track_store *store);

/* Sets each station's `barrier` and `bridge`. Fails if two roads overlap. */
tsp_result tspi_fit_barriers(track_store *store, tsp_error *error);

/* The width in m of the slope outside a barrier, over which the land falls by `drop`. The slope is
 * steeper where it would bury a lower road. */
float tspi_embankment_width(const tsp_track *track, size_t index, int side, float drop);

#endif
