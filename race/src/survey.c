/* Lays a track on the user's own ground, and measures the road there with rays: its height and
 * banking, where it is clear of obstacles, and its grip. */
#include "stations.h"

enum {
    LANES = 24,         /* strips into which the road is divided across */
    MIDDLE_LANES = 9,   /* those that give its height, its banking and its usual grip */
    SAMPLES = 4,        /* of each lane from one station to the next */
    BLOCKAGE_REACH = 3, /* stations over which something that crosses the road at a slant may lie */
    MOST_LAYERS = 16,   /* surfaces above each other that are looked at */
    LEAD_HEADINGS = 4, /* that are tried to each side, at each station of an end of an open track */
    LEAD_SIGHT = 8,    /* stations for which each is followed */
    LEAST_RUN_OFF = 3  /* stations */
};

/* In road widths. */
#define HEIGHT_REACH 0.25   /* within which the ground is looked for, over and under the road */
#define HEADROOM 0.1        /* with less above it, a surface is covered, as land is by a road */
#define ROUGHNESS 0.02      /* the highest thing that cars drive over */
#define LEAD_CLEARANCE 0.25 /* that an end of an open track keeps from the road's edges */
#define LEAST_ROAD 0.2      /* a narrower gap is no way through */

#define MOST_ROUGHNESS 0.25 /* m, however wide the road is */
#define MOST_CROWN 0.035    /* m of height for each m across, by which a road may leave its plane */
#define ROAD_GRIP 0.8F   /* ground with less than this share of the middle's grip is off the road */
#define LEAST_GRIP 0.02F /* that drivers plan for */
#define LEAD_TURN 0.04   /* rad between two of the headings that an end tries */

/* m sideways for each m along, by which the road narrows to an obstacle. */
#define EDGE_FLARE 0.15F

tsp_result tspi_begin_survey(track_store *store, tsp_error *error) {
    tsp_world_def def = tsp_default_world_def();
    def.host = store->track.def.host;
    TRY(tsp_world_create(&def, &store->survey_world, error));
    return tsp_track_add_ground(&store->track, store->survey_world, NULL, error);
}

static double roughness(const track_store *store) {
    return dmin(ROUGHNESS * store->track.width, MOST_ROUGHNESS);
}

/* Lists the surfaces within `reach` above or below a point that are not covered, highest first. */
static int find_layers(const track_store *store, dvec3 point, double reach,
                       tsp_ray_hit layers[MOST_LAYERS]) {
    double bottom = point.y - reach;
    double ceiling = INFINITY;
    int count = 0;
    point.y += reach;
    for (int i = 0; i < MOST_LAYERS && point.y > bottom; i++) {
        tsp_ray ray = tsp_ray_from(point, tsp_v3(0, -1, 0), (float)(point.y - bottom));
        if (tsp_world_cast_ray(store->survey_world, &ray, &layers[count]) != TSP_OK) {
            break;
        }
        double height = layers[count].point.y;
        count += ceiling - height > HEADROOM * store->track.width;
        ceiling = height;
        point.y = height - 1e-3 * store->track.width;
    }
    return count;
}

/* Finds the open surface that is nearest to a point in height. */
static bool find_ground(const track_store *store, dvec3 point, tsp_ray_hit *ground) {
    tsp_ray_hit layers[MOST_LAYERS];
    int count = find_layers(store, point, HEIGHT_REACH * store->track.width, layers);
    for (int i = 0; i < count; i++) {
        if (i == 0 || fabs(layers[i].point.y - point.y) < fabs(ground->point.y - point.y)) {
            *ground = layers[i];
        }
    }
    return count > 0;
}

/* The median, which a cone or a pothole among the values does not move. It sorts them. */
static double median_of(double *values, int count) {
    for (int i = 1; i < count; i++) {
        for (int k = i; k > 0 && values[k] < values[k - 1]; k--) {
            double moved = values[k];
            values[k] = values[k - 1];
            values[k - 1] = moved;
        }
    }
    return values[count / 2];
}

/* Sets a point's height and banking from the ground near those that it has. `way` is the direction
 * of driving. Returns false, and changes nothing, if there is no ground. */
static bool settle_point(const track_store *store, tsp_track_point *point, dvec3 way) {
    dvec3 left = dv_unit_or(dv3(way.z, 0, -way.x), dv3(1, 0, 0));
    left.y = det_tanf(point->banking);
    double heights[MIDDLE_LANES];
    double offsets[MIDDLE_LANES];
    double slopes[MIDDLE_LANES] = {0};
    int count = 0;
    for (int lane = -MIDDLE_LANES / 2; lane <= MIDDLE_LANES / 2; lane++) {
        offsets[count] = lane * (double)store->track.width / LANES;
        tsp_ray_hit ground;
        if (find_ground(store, dv_add_scaled(point->centre, left, offsets[count]), &ground)) {
            heights[count++] = ground.point.y;
        }
    }
    if (count <= MIDDLE_LANES / 2) {
        return false;
    }
    for (int i = 1; i < count; i++) {
        slopes[i - 1] = (heights[i] - heights[i - 1]) / (offsets[i] - offsets[i - 1]);
    }
    double slope = dclamp(median_of(slopes, count - 1), -1.5, 1.5);
    for (int i = 0; i < count; i++) {
        heights[i] -= slope * offsets[i];
    }
    point->centre.y = median_of(heights, count);
    point->banking = det_atanf((float)slope);
    return true;
}

/* Follows the ground along the centre line from a height at its start. Returns the number of the
 * first station that has none, or else `end`. */
static size_t follow_ground(const track_store *store, double height, size_t end) {
    tsp_track_point *points = store->points;
    float banking = 0;
    size_t i = store->track.start;
    for (; i < end; i++) {
        dvec3 way = dv_sub(points[station_index(&store->track, (long)i + 1)].centre,
                           points[station_index(&store->track, (long)i - 1)].centre);
        points[i].centre.y = height;
        points[i].banking = banking;
        if (!settle_point(store, &points[i], way)) {
            break;
        }
        height = points[i].centre.y;
        banking = points[i].banking;
    }
    return i;
}

/* Whether a lane is blocked on the way from a point of the ground. */
static bool is_blocked(const track_store *store, dvec3 from, dvec3 way) {
    double radius = store->track.width / LANES / 2;
    from.y += radius + roughness(store);
    tsp_ray ray = tsp_ray_from(from, dv_to_float(way), (float)dv_length(way));
    ray.radius = (float)radius;
    tsp_ray_hit hit;
    return tsp_world_cast_ray(store->survey_world, &ray, &hit) == TSP_OK;
}

/* For how many of the steps `way`, up to `most`, the road goes on from a point. It ends at an
 * obstacle, a ledge or a loss of grip. */
static int count_clear_steps(const track_store *store, dvec3 from, dvec3 way, int most) {
    tsp_ray_hit last;
    tsp_ray_hit next;
    int steps = 0;
    for (bool clear = find_ground(store, from, &last); clear && steps < most; steps += clear) {
        clear = find_ground(store, dv_add(last.point, way), &next) &&
                fabs(next.point.y - last.point.y - way.y) < 2 * roughness(store) &&
                next.surface.grip >= ROAD_GRIP * last.surface.grip &&
                !is_blocked(store, last.point, dv_sub(next.point, last.point));
        way.y = clear ? next.point.y - last.point.y : 0;
        last = clear ? next : last;
    }
    return steps;
}

/* The step, near to `way`, in whose direction the road goes on furthest. */
static dvec3 steer_along_road(const track_store *store, const tsp_track_point *from, dvec3 way) {
    const tsp_track *track = &store->track;
    double heading = det_atan2(way.x, way.z);
    int farthest = -1;
    for (int k = 0; k <= 2 * LEAD_HEADINGS && farthest < LEAD_SIGHT; k++) {
        int turns = (k + 1) / 2 * (k % 2 ? 1 : -1);
        double tried = heading + LEAD_TURN * turns;
        dvec3 step = dv3(track->spacing * det_sin(tried), way.y, track->spacing * det_cos(tried));
        dvec3 aside =
            dv_scale(dv3(step.z, 0, -step.x), LEAD_CLEARANCE * track->width / track->spacing);
        int steps = LEAD_SIGHT;
        for (int side = -1; side <= 1; side++) {
            steps = count_clear_steps(store, dv_add_scaled(from->centre, aside, side), step, steps);
        }
        way = steps > farthest ? step : way;
        farthest = steps > farthest ? steps : farthest;
    }
    return way;
}

/* A coordinate as a message gives it. Adding zero keeps a small negative one from showing as −0.0.
 */
static double in_tenths(double metres) {
    return rint(10 * metres) / 10 + 0.0;
}

/* Continues an open track along the road from one end. `outwards` is −1 at the start, and 1 at the
 * finish. */
static void lay_end(const track_store *store, tsp_track_point *end, long outwards) {
    dvec3 way = dv_sub(end->centre, end[-outwards].centre);
    for (long i = 0; i < LEAD_STATIONS; i++, end += outwards) {
        way = steer_along_road(store, end, way);
        end[outwards] = *end;
        end[outwards].centre = dv_add(end->centre, way);
        bool grounded = settle_point(store, &end[outwards], dv_scale(way, (double)outwards));
        way.y = grounded ? end[outwards].centre.y - end->centre.y : 0;
    }
}

/* Takes the highest surface at the start from which the whole line can be followed, so neither a
 * gantry nor the sea. If the line has heights, it is on nothing far above them. */
tsp_result tspi_lay_on_ground(track_store *store, tsp_error *error) {
    const tsp_track *track = &store->track;
    tsp_track_point *points = store->points;
    size_t end = track->station_count - track->start;
    dvec3 first = points[track->start].centre;
    bool has_heights = false;
    for (size_t i = track->start; i < end; i++) {
        has_heights |= points[i].centre.y != 0;
    }
    tsp_ray_hit layers[MOST_LAYERS];
    int count = find_layers(store, dv3(first.x, 0, first.z), TSP_MAX_TRACK_REACH / 10, layers);
    size_t reached = track->start;
    for (int i = 0; i < count && reached < end; i++) {
        bool too_high = has_heights && layers[i].point.y > first.y + HEIGHT_REACH * track->width;
        size_t followed =
            too_high && i + 1 < count ? 0 : follow_ground(store, layers[i].point.y, end);
        reached = followed > reached ? followed : reached;
    }
    if (reached < end) {
        return FAIL(
            error, TSP_INVALID,
            "the centre line leaves the ground %.0f m from its start, at the model's x %.1f "
            "and z %.1f; a track file's y is the model's -z",
            (double)(reached - track->start) * track->spacing, in_tenths(points[reached].centre.x),
            in_tenths(points[reached].centre.z));
    }
    if (!track->closed) {
        lay_end(store, &points[track->start], -1);
        lay_end(store, &points[end - 1], 1);
    }
    return TSP_OK;
}

/* The offset of a lane's middle. Lanes are numbered from the right edge. */
static float lane_offset(const tsp_track_point *point, float lane) {
    return lerp(-point->width[TSP_RIGHT], point->width[TSP_LEFT], (lane + 0.5F) / LANES);
}

/* The least grip of a lane from a station to the next, or −1 if it has a hole or an obstacle. */
static double measure_lane(const track_store *store, size_t index, int lane) {
    const tsp_track *track = &store->track;
    size_t next = station_index(track, (long)index + 1);
    float offset = lane_offset(&store->points[index], (float)lane);
    dvec3 from = dv_from(across(&track->stations[index], offset));
    dvec3 to =
        dv_from(across(&track->stations[next], lane_offset(&store->points[next], (float)lane)));
    double tolerance = roughness(store) + MOST_CROWN * fabsf(offset);
    double grip = INFINITY;
    double lift = 0;
    for (int i = 0; i < SAMPLES; i++) {
        dvec3 expected = dv_lerp(from, to, (double)i / SAMPLES);
        tsp_ray_hit ground;
        if (!find_ground(store, expected, &ground) ||
            fabs(ground.point.y - expected.y) > tolerance) {
            return -1;
        }
        grip = dmin(grip, ground.surface.grip);
        lift = i == 0 ? dmax(ground.point.y - expected.y, 0) : lift;
    }
    return next != index && is_blocked(store, dv_add(from, dv3(0, lift, 0)), dv_sub(to, from))
               ? -1
               : grip;
}

/* Narrows a station to its widest run of good lanes, of those that go on from the road at `before`
 * if any does, and sets its grip. Returns false, and changes nothing, if there is no way through.
 */
static bool measure_station(const track_store *store, size_t index, const tsp_station *before) {
    const tsp_track_point *point = &store->points[index];
    tsp_station *station = &store->stations[index];
    double grips[LANES + 1] = {[LANES] = -1};
    double middle[MIDDLE_LANES];
    int count = 0;
    for (int lane = 0; lane < LANES; lane++) {
        grips[lane] = measure_lane(store, index, lane);
        if (grips[lane] >= 0 && count < MIDDLE_LANES &&
            fabsf(lane_offset(point, (float)lane)) <
                store->track.width / LANES * MIDDLE_LANES / 2) {
            middle[count++] = grips[lane];
        }
    }
    double least_grip = count > 0 ? ROAD_GRIP * median_of(middle, count) : 0;
    float best = 0;
    double grip = 1;
    for (int lane = 0, first = 0; lane <= LANES; lane++) {
        if (grips[lane] >= least_grip) {
            grip = dmin(grip, grips[lane]);
            continue;
        }
        float right = lane_offset(point, (float)first - 0.5F);
        float left = lane_offset(point, (float)lane - 0.5F);
        bool goes_on = left > -before->width[TSP_RIGHT] && right < before->width[TSP_LEFT];
        float worth = left - right + (goes_on ? (float)TSP_MAX_TRACK_WIDTH : 0);
        if (left - right >= LEAST_ROAD * store->track.width && worth > best) {
            best = worth;
            station->width[TSP_LEFT] = left;
            station->width[TSP_RIGHT] = -right;
            station->grip = at_least((float)grip, LEAST_GRIP);
        }
        first = lane + 1;
        grip = 1;
    }
    return best > 0;
}

/* Lets the road narrow only gradually, and gives each slippery place a station's margin. */
static void ease_changes(track_store *store, size_t first, size_t end) {
    const tsp_track *track = &store->track;
    float flare = EDGE_FLARE * (float)track->spacing;
    long count = (long)(end - first);
    for (long way = -1; way <= 1; way += 2) {
        long number = way > 0 ? (long)first : (long)end - 1;
        float grip = store->stations[number].grip;
        for (long i = 1; i < (track->closed ? 2 * count : count); i++, number += way) {
            const tsp_station *from = station_at(track, number);
            tsp_station *to = &store->stations[station_index(track, number + way)];
            for (int side = 0; side < 2; side++) {
                float most = at_least(from->width[side] + flare,
                                      (float)LEAST_ROAD * track->width - to->width[!side]);
                to->width[side] = at_most(to->width[side], most);
            }
            float own = to->grip;
            to->grip = i <= count ? at_most(own, grip) : own;
            grip = own;
        }
    }
}

/* Measures the end of an open track from the station `from` outwards, and returns how many of its
 * stations can be driven. */
static size_t measure_end(const track_store *store, size_t from, long outwards) {
    size_t count = 0;
    for (; count < LEAD_STATIONS; count++, from += (size_t)outwards) {
        if (!measure_station(store, from + (size_t)outwards, &store->track.stations[from])) {
            break;
        }
    }
    return count;
}

/* Measures the stations from the start to the finish. Where there is no way round something, cars
 * take it as it comes, so the road keeps the widths that it had before. */
static void measure_course(const track_store *store, size_t first, size_t end) {
    tsp_station *stations = store->stations;
    size_t before = first; /* the last station ahead of the latest blockage */
    size_t past = 0;       /* the first beyond it */
    for (size_t i = first; i < end; i++) {
        if (!measure_station(store, i, &stations[i - (i > first)])) {
            if (past == 0) {
                tsp_warn(&store->track.def.host, "blocked-road",
                         "a step, a gap or an obstacle crosses the whole road %.0f m from its "
                         "start, at the model's x %.1f and z %.1f",
                         (double)(i - first) * store->track.spacing,
                         in_tenths(stations[i].centre.x), in_tenths(stations[i].centre.z));
            }
            before =
                i < past ? before : i - (i - first > BLOCKAGE_REACH ? BLOCKAGE_REACH : i - first);
            past = i + BLOCKAGE_REACH;
        }
        for (size_t k = i; i < past && k > before && k + BLOCKAGE_REACH >= i; k--) {
            stations[k].width[TSP_LEFT] = stations[before].width[TSP_LEFT];
            stations[k].width[TSP_RIGHT] = stations[before].width[TSP_RIGHT];
        }
    }
}

tsp_result tspi_measure_road(track_store *store, tsp_error *error) {
    tsp_track *track = &store->track;
    size_t first = track->start;
    size_t end = track->station_count - first;
    measure_course(store, first, end);
    if (!track->closed) {
        size_t before = measure_end(store, first, -1);
        size_t after = measure_end(store, end - 1, 1);
        track->run_up = (double)before * track->spacing;
        track->run_off = (double)after * track->spacing;
        first -= before;
        end += after;
        if (after < LEAST_RUN_OFF) {
            return FAIL(
                error, TSP_INVALID,
                "there are only %.0f m of clear ground to stop on after the finish; end the "
                "centre line earlier",
                track->run_off);
        }
    }
    ease_changes(store, first, end);
    return TSP_OK;
}
