/* Makes racing lines: the one that bends least, one that follows the user's points, and the passing
 * lines on each side of either. */
#include "line.h"

#define LEEWAY 0.02F /* road widths by which smoothing may move a given line or a passing line */
/* The share of the margin for a given line; more would put kinks in it. */
#define GIVEN_MARGIN 0.6F
#define CAR_TOLERANCE 0.16F  /* car lengths by which a driver may stray from the line */
#define RIDER_TOLERANCE 0.8F /* more on a two-wheeler, which must lean before it turns */
#define MIN_COVERAGE 0.9     /* the share of the track that a given line must cover */

tsp_line_def tsp_default_line_def(void) {
    return (tsp_line_def){.stamp = STAMP(tsp_line_def), .margin = 1.6F};
}

/* Grows a footprint to hold a chassis whose origin is `ahead` metres in front of the centre of
 * mass. */
static void include_chassis(footprint *size, const tsp_chassis_def *chassis,
                            const tsp_axle_def *axles, float wheel_width, float ahead) {
    for (int i = 0; i < chassis->box_count && i < TSP_MAX_CHASSIS_BOXES; i++) {
        const tsp_chassis_box *box = &chassis->boxes[i];
        size->ahead = at_least(size->ahead, ahead + box->centre.z + box->size.z / 2);
        size->behind = at_least(size->behind, box->size.z / 2 - box->centre.z - ahead);
        size->half_width = at_least(size->half_width, fabsf(box->centre.x) + box->size.x / 2);
    }
    for (int i = 0; i < chassis->axle_count && i < TSP_MAX_AXLES; i++) {
        size->half_width = at_least(size->half_width, (axles[i].track + wheel_width) / 2);
    }
}

footprint tspi_footprint(const tsp_vehicle_def *car) {
    footprint size = {car->wheel.radius, car->wheel.radius, 0};
    float origin = -car->chassis.centre_of_mass.z;
    include_chassis(&size, &car->chassis, car->axles, car->wheel.width, origin);
    const tsp_hitch_def *hitch = &car->hitch;
    if (hitch->kind != TSP_HITCH_NONE) {
        float slack = hitch->kind == TSP_HITCH_CHAIN ? hitch->length : 0;
        include_chassis(&size, &car->trailer.chassis, car->trailer.axles, car->trailer.wheel.width,
                        origin + hitch->point.z - slack - hitch->trailer_point.z);
    }
    return size;
}

float tsp_line_margin(const tsp_vehicle_def *car) {
    footprint size = tspi_footprint(car);
    return size.half_width +
           (car->lean.enabled ? RIDER_TOLERANCE : CAR_TOLERANCE) * (size.ahead + size.behind);
}

static tsp_result allocate_line(const tsp_track *track, float margin, tsp_line **line,
                                tsp_error *error) {
    *line = tsp_allocate(&track->def.host, 1,
                         sizeof **line + track->station_count * sizeof(tsp_line_point));
    if (!*line) {
        return FAIL_NO_MEMORY(error);
    }
    **line = (tsp_line){track, (tsp_line_point *)(*line + 1), margin, 0};
    return TSP_OK;
}

void tsp_line_destroy(tsp_line *line) {
    if (line) {
        tsp_release(&line->track->def.host, line);
    }
}

static tsp_vec3 position_at(const tsp_line *line, long number) {
    return line->points[station_index(line->track, number)].position;
}

/* Works out the line's length, and the other fields of its points, from their positions. */
static void measure_line(tsp_line *line) {
    const tsp_track *track = line->track;
    for (long i = 0; i < (long)track->station_count; i++) {
        tsp_line_point *point = &line->points[i];
        tsp_vec3 before = position_at(line, i - 1);
        tsp_vec3 after = position_at(line, i + 1);
        point->forward = tsp_vec3_normalize(tsp_vec3_sub(after, before));
        point->step = at_least(tsp_vec3_distance(point->position, after), 1e-4F);
        /* Average over two spans, as a car does not follow wiggles shorter than itself. */
        point->curvature = (curvature_through(before, point->position, after) +
                            curvature_through(position_at(line, i - 2), point->position,
                                              position_at(line, i + 2))) /
                           2;
        bool counts = (size_t)i >= track->start && (size_t)i + track->start < span_count(track);
        line->length += counts ? point->step : 0;
    }
    for (long i = 0; i < (long)track->station_count; i++) {
        const tsp_line_point *before = &line->points[station_index(track, i - 1)];
        const tsp_line_point *after = &line->points[station_index(track, i + 1)];
        line->points[i].dip =
            (after->forward.y - before->forward.y) / (before->step + line->points[i].step);
    }
}

/* Finds one of the user's points on the track, ignoring its height. `near` is the distance of the
 * point before, or NaN for the first. */
static tsp_track_spot locate_given_point(const tsp_track *track, tsp_dvec3 given, double near) {
    dvec3 point = dv_sub(dv_scale(given, track->scale), track->origin);
    if (isnan(near)) {
        double least = INFINITY;
        for (size_t i = 0; i < track->station_count; i++) {
            tsp_vec3 gap = tsp_vec3_sub(track->stations[i].centre, dv_to_float(point));
            near = level_dot(gap, gap) < least ? ((double)i - (double)track->start) * track->spacing
                                               : near;
            least = dmin(least, level_dot(gap, gap));
        }
    }
    point.y = 0;
    tsp_track_spot spot = tsp_track_locate(track, point, near);
    point.y = -spot.height;
    return tsp_track_locate(track, point, spot.distance);
}

/* Narrows the corridor of each station between two of the user's points to a strip along them. */
static void narrow_between(const tsp_track *track, float margin, tsp_track_spot from,
                           tsp_track_spot to, corridor *room) {
    double length = to.distance - from.distance;
    float leeway = LEEWAY * track->width;
    for (long i = (long)ceil(from.distance / track->spacing);
         (double)i * track->spacing < to.distance; i++) {
        size_t index = station_index(track, i + (long)track->start);
        float share = (float)(((double)i * track->spacing - from.distance) / length);
        /* The line between two points is a curve, so the tolerance is widest half way. */
        float bow =
            length > track->width ? 1 : fabsf(track->stations[index].curvature) * (float)length;
        float tolerance = leeway + bow * share * (1 - share) * (float)length;
        corridor road = corridor_at(&track->stations[index], margin);
        float offset = clamp(lerp(from.offset, to.offset, share), road.right, road.left);
        room[index] = (corridor){at_least(offset - tolerance, road.right),
                                 at_most(offset + tolerance, road.left)};
    }
}

/* Narrows all corridors to the user's line. Fails if that line does not follow the track. */
static tsp_result narrow_to_given_line(const tsp_track *track, const tsp_line_def *def,
                                       corridor *room, tsp_error *error) {
    tsp_track_spot first = locate_given_point(track, def->points[0], NAN);
    tsp_track_spot last = first;
    for (size_t i = 0; i < def->point_count; i++) {
        tsp_track_spot spot = locate_given_point(track, def->points[i], last.distance);
        if (!spot.inside || spot.distance < last.distance - track->width) {
            return FAIL(error, TSP_INVALID, "point %zu of the line is %s", i + 1,
                        spot.inside ? "behind the one before; does the line run the wrong way?"
                                    : "off the track; is the line for another track?");
        }
        if (spot.distance > last.distance) {
            narrow_between(track, GIVEN_MARGIN * def->margin, last, spot, room);
            last = spot;
        }
    }
    double share = (last.distance - first.distance) / track->length;
    if (share < MIN_COVERAGE - 1 / (double)def->point_count) {
        return FAIL(error, TSP_INVALID, "the line covers only %.0f%% of the track", 100 * share);
    }
    if (track->closed) {
        first.distance += track->length;
        narrow_between(track, GIVEN_MARGIN * def->margin, last, first, room);
    }
    return TSP_OK;
}

static tsp_result find_offsets(tsp_line *line, const tsp_line_def *def, corridor *room,
                               tsp_error *error) {
    const tsp_track *track = line->track;
    for (size_t i = 0; i < track->station_count; i++) {
        room[i] = corridor_at(&track->stations[i], def->margin);
    }
    if (def->points) {
        TRY(tsp_require_count(error, "the number of points", (double)def->point_count, 2,
                              TSP_MAX_TRACK_POINTS));
        TRY(narrow_to_given_line(track, def, room, error));
    }
    return tspi_minimise_curvature(line, room) ? TSP_OK : FAIL_NO_MEMORY(error);
}

tsp_result tsp_line_create(const tsp_track *track, const tsp_line_def *def, tsp_line **line,
                           tsp_error *error) {
    tsp_line_def chosen = def ? *def : tsp_default_line_def();
    TRY(REQUIRE_STAMP(error, &chosen, line_def));
    TRY(tsp_require_range(error, "margin", chosen.margin, 0, TSP_MAX_TRACK_WIDTH));
    tsp_line *made;
    TRY(allocate_line(track, chosen.margin, &made, error));
    corridor *room = tsp_allocate(&track->def.host, track->station_count, sizeof *room);
    tsp_result result = room ? find_offsets(made, &chosen, room, error) : FAIL_NO_MEMORY(error);
    tsp_release(&track->def.host, room);
    if (result != TSP_OK) {
        tsp_line_destroy(made);
        return result;
    }
    measure_line(made);
    *line = made;
    return TSP_OK;
}

tsp_result tspi_passing_line(const tsp_line *line, int side, float spacing, tsp_line **made,
                             tsp_error *error) {
    const tsp_track *track = line->track;
    TRY(allocate_line(track, line->margin, made, error));
    corridor *room = tsp_allocate(&track->def.host, track->station_count, sizeof *room);
    for (size_t i = 0; room && i < track->station_count; i++) {
        corridor road = corridor_at(&track->stations[i], line->margin);
        float offset = lerp(line->points[i].offset, side == TSP_LEFT ? road.left : road.right,
                            at_most(spacing / (road.left - road.right), 1));
        room[i] = (corridor){offset - LEEWAY * track->width, offset + LEEWAY * track->width};
    }
    bool solved = room && tspi_minimise_curvature(*made, room);
    tsp_release(&track->def.host, room);
    if (!solved) {
        return FAIL_NO_MEMORY(error);
    }
    measure_line(*made);
    return TSP_OK;
}
