/* Making a track, and finding places on it. */
#include "stations.h"

#include <stdio.h>
#include <string.h>

#define GRID_PITCH 0.4    /* road widths from one box to the next, on the other side */
#define GRID_OFFSET 0.22F /* road widths from the middle of the road to each box */

/* In road widths: how far past a barrier, under the road and over it a point counts as inside. */
#define INSIDE_BEYOND 0.05F
#define INSIDE_BELOW 0.2F
#define INSIDE_ABOVE 2

#define POINT(x, y, z, width, banking)                                                             \
    { {x, y, z}, {(width) / 2.0F, (width) / 2.0F}, banking }

static const tsp_track_point built_in[] = {
    POINT(0, 0, 0, 14, 0),           POINT(0, 0, 110, 14, 0),
    POINT(0, 0, 220, 14, 0),         POINT(14, 0.5, 262, 14, -0.03F),
    POINT(55, 1.5, 278, 13, -0.03F), POINT(100, 3, 262, 12, 0),
    POINT(135, 5, 222, 12, 0),       POINT(180, 8, 205, 12, 0.03F),
    POINT(230, 11, 225, 12, 0),      POINT(290, 13, 270, 12, 0),
    POINT(335, 14, 285, 13, -0.04F), POINT(362, 14, 262, 14, -0.06F),
    POINT(356, 13.5, 222, 13, 0),    POINT(310, 10, 140, 12, 0),
    POINT(240, 6, 80, 12, 0),        POINT(200, 4, 52, 12, 0.03F),
    POINT(192, 3, 15, 13, 0.05F),    POINT(222, 2, -12, 12, 0.03F),
    POINT(290, 1, -40, 12, 0),       POINT(335, 1, -95, 13, -0.06F),
    POINT(330, 2, -175, 14, -0.12F), POINT(270, 3, -250, 14, -0.16F),
    POINT(170, 3, -290, 14, -0.14F), POINT(70, 2, -275, 14, -0.16F),
    POINT(12, 0.5, -205, 14, -0.1F), POINT(0, 0, -110, 14, 0)};

tsp_track_def tsp_default_track_def(void) {
    return (tsp_track_def){.stamp = STAMP(tsp_track_def),
                           .host = tsp_default_host(),
                           .points = built_in,
                           .point_count = COUNT_OF(built_in),
                           .scale = 1,
                           .verge = 0.7F,
                           .surfaces = {{1, 0, 0.6F, 0, TSP_TRACK_ROAD},
                                        {0.55F, 0.06F, 0.6F, 0, TSP_TRACK_VERGE},
                                        {0.95F, 0.005F, 0.6F, 0, TSP_TRACK_KERB},
                                        {0.3F, 0, 0.2F, 0.1F, TSP_TRACK_BARRIER}}};
}

tsp_result tsp_track_point_check(const tsp_track_point *point, double scale, tsp_error *error) {
    TRY(tsp_require_range(error, "the distance from the origin", dv_length(point->centre) * scale,
                          0, 1e9));
    double width = (point->width[TSP_LEFT] + point->width[TSP_RIGHT]) * scale;
    /* Allow for rounding, so that a track's own points pass this check too. */
    if (width < TSP_MIN_TRACK_WIDTH - TSP_TRACK_RESOLUTION ||
        width > TSP_MAX_TRACK_WIDTH + TSP_TRACK_RESOLUTION) {
        char scaled[40] = "";
        snprintf(scaled, scale == 1 ? 0 : sizeof scaled, " at a scale of %g", scale);
        return FAIL(error, width > 0 ? TSP_LIMIT : TSP_INVALID,
                    "the road is %g m wide%s; it must be from %g to %g m, so check the widths' "
                    "unit and the scale",
                    width, scaled, TSP_MIN_TRACK_WIDTH, TSP_MAX_TRACK_WIDTH);
    }
    TRY(tsp_require_range(error, "the width to the left", point->width[TSP_LEFT] * scale, 0,
                          TSP_MAX_TRACK_WIDTH));
    TRY(tsp_require_range(error, "the width to the right", point->width[TSP_RIGHT] * scale, 0,
                          TSP_MAX_TRACK_WIDTH));
    return tsp_require_range(error, "the banking in radians", point->banking, -TSP_MAX_BANKING,
                             TSP_MAX_BANKING);
}

static tsp_result check_def(const tsp_track_def *def, tsp_error *error) {
    TRY(tsp_require_range(error, "scale", def->scale, 1e-6, 1e6));
    if (has_own_ground(def) && def->scale != 1) {
        return FAIL(error, TSP_INVALID,
                    "scale is %g, but a track on your own ground cannot be scaled", def->scale);
    }
    TRY(tsp_require_range(error, "verge", def->verge, 0.1, 5));
    TRY(tsp_require_range(error, "shape", def->shape, TSP_TRACK_GUESS, TSP_TRACK_OPEN));
    size_t fewest = !def->laid ? 2 : def->shape == TSP_TRACK_CLOSED ? 8 : 2 * LEAD_STATIONS + 8;
    TRY(tsp_require_count(error, "the number of points", def->points ? (double)def->point_count : 0,
                          fewest, def->laid ? TSP_MAX_TRACK_STATIONS : TSP_MAX_TRACK_POINTS));
    for (size_t i = 0; def->points && i < def->point_count; i++) {
        tsp_error why;
        if (tsp_track_point_check(&def->points[i], def->scale, &why) != TSP_OK) {
            return FAIL(error, why.result, "points[%zu]: %s", i, why.message);
        }
    }
    return TSP_OK;
}

static tsp_result copy_points(track_store *store, const tsp_track_def *def, tsp_error *error) {
    store->track.station_count = def->point_count;
    store->track.closed = def->shape == TSP_TRACK_CLOSED;
    store->points = tsp_allocate(&def->host, def->point_count, sizeof *store->points);
    if (!store->points) {
        return FAIL_NO_MEMORY(error);
    }
    memcpy(store->points, def->points, def->point_count * sizeof *store->points);
    return TSP_OK;
}

/* Gives the track its own copy of the user's ground, with every array filled in. */
static tsp_result copy_ground(track_store *store, tsp_error *error) {
    tsp_track_ground *ground = &store->track.def.ground;
    tsp_ground_mesh *mesh = &ground->mesh;
    TRY(tsp_require_count(error, "the ground's number of vertices",
                          mesh->vertices ? (double)mesh->vertex_count : 0, 3,
                          3 * TSP_MAX_TRIANGLES));
    TRY(tsp_require_count(error, "the ground's number of triangles", (double)mesh->triangle_count,
                          1, TSP_MAX_TRIANGLES));
    size_t surface_count = ground->surfaces ? ground->surface_count : 1;
    TRY(tsp_require_count(error, "the ground's number of surfaces", (double)surface_count, 1,
                          TSP_MAX_SURFACES));
    const tsp_host *host = &store->track.def.host;
    void **arrays = store->ground_arrays;
    tsp_surface *surfaces = arrays[0] = tsp_allocate(host, surface_count, sizeof *surfaces);
    tsp_vec3 *vertices = arrays[1] = tsp_allocate_raw(host, mesh->vertex_count, sizeof *vertices);
    uint32_t *indices = arrays[2] =
        tsp_allocate_raw(host, 3 * mesh->triangle_count, sizeof *indices);
    uint8_t *surface_of = arrays[3] = tsp_allocate(host, mesh->triangle_count, 1);
    if (!surfaces || !vertices || !indices || !surface_of) {
        return FAIL_NO_MEMORY(error);
    }
    for (size_t i = 0; i < surface_count; i++) {
        surfaces[i] = ground->surfaces ? ground->surfaces[i] : tsp_default_surface();
    }
    memcpy(vertices, mesh->vertices, mesh->vertex_count * sizeof *vertices);
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++) {
        indices[i] = mesh->indices ? mesh->indices[i] : (uint32_t)i;
    }
    if (ground->surface_of) {
        memcpy(surface_of, ground->surface_of, mesh->triangle_count);
    }
    *ground = (tsp_track_ground){{vertices, mesh->vertex_count, indices, mesh->triangle_count},
                                 surfaces,
                                 surface_count,
                                 surface_of};
    return TSP_OK;
}

/* Adding 0 turns −0 into 0, which is what a replay reads back. */
static double round_to_resolution(double value) {
    return rint(value / TSP_TRACK_RESOLUTION) * TSP_TRACK_RESOLUTION + 0.0;
}

/* Rounds the points, so that a replay can hold them exactly in few bytes. Then finds the track's
 * length, spacing and mean width. */
static tsp_result round_and_measure(track_store *store, tsp_error *error) {
    tsp_track *track = &store->track;
    size_t spans = span_count(track) - 2 * track->start;
    double widths = 0;
    for (tsp_track_point *p = store->points; p < store->points + track->station_count; p++) {
        if (!(dv_length(p->centre) <= TSP_MAX_TRACK_REACH)) {
            return FAIL(error, TSP_LIMIT,
                        "the track reaches past the limit of %g km from the origin; are its "
                        "lengths in metres?",
                        TSP_MAX_TRACK_REACH / 1000);
        }
        *p = (tsp_track_point){
            {round_to_resolution(p->centre.x), round_to_resolution(p->centre.y),
             round_to_resolution(p->centre.z)},
            {(float)round_to_resolution(p->width[0]), (float)round_to_resolution(p->width[1])},
            (float)round_to_resolution(p->banking)};
        widths += p->width[0] + p->width[1];
    }
    track->length = 0;
    for (size_t i = track->start; i < track->start + spans; i++) {
        track->length += dv_distance(store->points[i].centre,
                                     store->points[station_index(track, (long)i + 1)].centre);
    }
    track->spacing = track->length / (double)spans;
    track->run_up = track->run_off =
        track->closed ? track->length : (double)track->start * track->spacing;
    track->width = (float)(widths / (double)track->station_count);
    return tsp_require_range(error, "the spacing of the stations, in widths",
                             track->spacing / track->width, 0.02, 50);
}

static tsp_result make_station(track_store *store, long number, tsp_error *error) {
    const tsp_track_point *point = &store->points[number];
    tsp_vec3 before = dv_to_float(store->points[station_index(&store->track, number - 1)].centre);
    tsp_vec3 after = dv_to_float(store->points[station_index(&store->track, number + 1)].centre);
    tsp_vec3 centre = dv_to_float(point->centre);
    tsp_vec3 forward = tsp_v3(after.x - before.x, 0, after.z - before.z);
    if (tsp_vec3_length(forward) < 0.1 * store->track.spacing) {
        return FAIL(error, TSP_INVALID,
                    "the track turns back on itself, or goes straight up, %.0f m from its start; "
                    "are its points in driving order, and is z their height?",
                    ((double)number - (double)store->track.start) * store->track.spacing);
    }
    forward = tsp_vec3_normalize(forward);
    store->stations[number] =
        (tsp_station){.centre = centre,
                      .forward = forward,
                      .left = {forward.z, det_tanf(point->banking), -forward.x},
                      .width = {point->width[0], point->width[1]},
                      .curvature = curvature_through(before, centre, after),
                      .grip = 1};
    return TSP_OK;
}

static tsp_result build(track_store *store, const tsp_track_def *def, tsp_error *error) {
    tsp_track *track = &store->track;
    TRY(def->laid ? copy_points(store, def, error) : tspi_resample_centre_line(store, def, error));
    track->start = track->closed ? 0 : LEAD_STATIONS;
    track->def.ground = has_own_ground(def) ? def->ground : (tsp_track_ground){0};
    TRY(has_own_ground(def) ? copy_ground(store, error) : TSP_OK);
    TRY(def->laid ? TSP_OK : round_and_measure(store, error));
    TRY(has_own_ground(def) ? tspi_begin_survey(store, error) : TSP_OK);
    if (!def->laid && has_own_ground(def)) {
        TRY(tspi_lay_on_ground(store, error));
        TRY(tspi_smooth_points(store, error));
    } else if (!def->laid) {
        tspi_raise_bridges(store);
    }
    TRY(round_and_measure(store, error));
    track->stations = store->stations =
        tsp_allocate(&def->host, track->station_count, sizeof *store->stations);
    if (!store->stations) {
        return FAIL_NO_MEMORY(error);
    }
    for (size_t i = 0; i < track->station_count; i++) {
        TRY(make_station(store, (long)i, error));
    }
    TRY(tspi_fit_barriers(store, error));
    TRY(has_own_ground(def) ? tspi_measure_road(store, error) : TSP_OK);
    track->bounds = tsp_bounds_empty();
    for (const tsp_station *at = store->stations; at < store->stations + track->station_count;
         at++) {
        track->bounds = tsp_bounds_include(track->bounds, barrier_foot(at, TSP_LEFT));
        track->bounds = tsp_bounds_include(track->bounds, barrier_foot(at, TSP_RIGHT));
    }
    /* The definition now describes the finished stations, so that it makes the same track again. */
    track->def.points = store->points;
    track->def.point_count = track->station_count;
    track->def.shape = track->closed ? TSP_TRACK_CLOSED : TSP_TRACK_OPEN;
    track->def.scale = 1;
    track->def.laid = true;
    return TSP_OK;
}

tsp_result tsp_track_create(const tsp_track_def *def, tsp_track **track, tsp_error *error) {
    tsp_track_def chosen = def ? *def : tsp_default_track_def();
    TRY(REQUIRE_STAMP(error, &chosen, track_def));
    TRY(tsp_require_host(error, &chosen.host));
    TRY(check_def(&chosen, error));
    track_store *store = tsp_allocate(&chosen.host, 1, sizeof *store);
    if (!store) {
        return FAIL_NO_MEMORY(error);
    }
    store->track = (tsp_track){.def = chosen, .scale = chosen.scale};
    tsp_result result = build(store, &chosen, error);
    tsp_world_destroy(store->survey_world);
    if (result != TSP_OK) {
        tsp_track_destroy(&store->track);
        return result;
    }
    *track = &store->track;
    return TSP_OK;
}

void tsp_track_destroy(tsp_track *track) {
    if (track) {
        track_store *store = (track_store *)track;
        tsp_host host = track->def.host;
        tsp_release(&host, store->points);
        tsp_release(&host, store->stations);
        tsp_release(&host, store->mesh_memory);
        for (size_t i = 0; i < COUNT_OF(store->ground_arrays); i++) {
            tsp_release(&host, store->ground_arrays[i]);
        }
        tsp_release(&host, store);
    }
}

/* False for NaN, and for a distance whose station's number would not fit a `long` of 32 bits. */
static bool is_usable_distance(const tsp_track *track, double distance) {
    return fabs(distance) < 2e9 * track->spacing;
}

tsp_placement tsp_track_place(const tsp_track *track, double distance, float offset) {
    span at = span_at(track, is_usable_distance(track, distance) ? distance : 0);
    const tsp_station *from = &track->stations[at.from];
    const tsp_station *to = &track->stations[at.to];
    tsp_vec3 forward = tsp_vec3_lerp(from->forward, to->forward, at.share);
    return (tsp_placement){
        dv_from(tsp_vec3_lerp(across(from, offset), across(to, offset), at.share)),
        det_atan2f(forward.x, forward.z), 0};
}

tsp_track_spot tsp_track_grid(const tsp_track *track, int box) {
    double distance = -GRID_PITCH * track->width * (box + 1.0);
    const float *width = track->stations[span_at(track, distance).from].width;
    float offset =
        (width[0] - width[1]) / 2 + sign_of(box & 1) * GRID_OFFSET * (width[0] + width[1]);
    return (tsp_track_spot){distance, offset, 0, true, true};
}

static long nearest_station(const tsp_track *track, tsp_vec3 point) {
    size_t best = 0;
    for (size_t i = 1; i < track->station_count; i++) {
        if (tsp_vec3_distance(point, track->stations[i].centre) <
            tsp_vec3_distance(point, track->stations[best].centre)) {
            best = i;
        }
    }
    return (long)best;
}

/* How many metres a point is ahead of a station. */
static float distance_past(const tsp_station *station, tsp_vec3 point) {
    return level_dot(tsp_vec3_sub(point, station->centre), station->forward);
}

tsp_track_spot tsp_track_locate(const tsp_track *track, tsp_dvec3 point, double near) {
    tsp_vec3 p = dv_to_float(point);
    long last = (long)track->station_count - 2;
    long number = is_usable_distance(track, near)
                      ? (long)(near / track->spacing) + (long)track->start
                      : nearest_station(track, p);
    number = track->closed ? number : number < 0 ? 0 : number > last ? last : number;
    long index = (long)station_index(track, number);
    long laps = number - index;
    const tsp_station *from = station_at(track, index);
    const tsp_station *to = station_at(track, index + 1);
    /* Walk forwards, then backwards, until the point lies between two stations. */
    for (long left = last; left > 0 && distance_past(to, p) >= 0 && (track->closed || index < last);
         left--) {
        from = to;
        to = station_at(track, ++index + 1);
    }
    for (long left = last; left > 0 && distance_past(from, p) < 0 && (track->closed || index > 0);
         left--) {
        to = from;
        from = station_at(track, --index);
    }
    float share = clamp(distance_past(from, p) /
                            at_least(distance_past(from, p) - distance_past(to, p), 1e-6F),
                        0, 1);
    tsp_vec3 gap = tsp_vec3_sub(p, tsp_vec3_lerp(from->centre, to->centre, share));
    tsp_vec3 left = tsp_vec3_lerp(from->left, to->left, share);
    float offset = level_dot(gap, left) / at_least(level_dot(left, left), 0.1F);
    int side = offset < 0;
    float height = gap.y - left.y * offset;
    float reach =
        lerp(from->barrier[side], to->barrier[side], share) + INSIDE_BEYOND * track->width;
    bool inside = level_dot(gap, gap) <= reach * reach && height > -INSIDE_BELOW * track->width &&
                  height < INSIDE_ABOVE * track->width;
    bool on_road = inside && offset <= lerp(from->width[TSP_LEFT], to->width[TSP_LEFT], share) &&
                   -offset <= lerp(from->width[TSP_RIGHT], to->width[TSP_RIGHT], share);
    return (tsp_track_spot){((double)(laps + index - (long)track->start) + share) * track->spacing,
                            offset, height, on_road, inside};
}
