/* Turns the user's points into evenly spaced points on a smooth curve, one for each station. */
#include "stations.h"

#include <string.h>

#define STATIONS_A_WIDTH 3
#define MIN_SPANS 12
#define FAR_FROM_ORIGIN 1e4 /* m; floats still hold millimetres there */
#define SMOOTHING_PASSES 6
#define CORNER_REACH 3 /* stations on each side that move to round a corner */
#define MAX_ROUNDING_PASSES 60
#define MAX_SHRINKAGE 0.2 /* the share of its length that rounding may take off a track */
#define SLOPE_REACH 8     /* stations on each side that move to flatten a hairpin */
#define EASY_SLOPE 0.2    /* rise ÷ run, which any car climbs */
/* The road may get this many times as steep as the user's steepest. */
#define SLOPE_ALLOWANCE 1.25
#define MAX_CLOSING_STEP 1.5 /* a circuit's ends are within this many times its longest step */
#define CLIMB_SHARE 0.7 /* of all ups and downs; if the ends differ by more, it is a hill climb */
#define SAME_POINT 1e-3 /* road widths within which a point repeats the one before */
#define LEVELLING 0.9   /* multiplies the slope at each station of an end straight */

typedef struct polyline {
    tsp_track_point *points;
    size_t count;
    bool closed;
} polyline;

static tsp_track_point *point_at(polyline line, long number) {
    tsp_track shape = {.station_count = line.count, .closed = line.closed};
    return &line.points[station_index(&shape, number)];
}

/* The distance from a point to the next. */
static double step_after(polyline line, long number) {
    return dv_distance(point_at(line, number)->centre, point_at(line, number + 1)->centre);
}

static double width_of(const tsp_track_point *point) {
    return point->width[TSP_LEFT] + point->width[TSP_RIGHT];
}

static double length_of(polyline line) {
    double length = 0;
    for (size_t i = 0; i < line.count; i++) {
        length += step_after(line, (long)i);
    }
    return length;
}

static double rise_between(const tsp_track_point *a, const tsp_track_point *b) {
    return fabs(a->centre.y - b->centre.y);
}

/* The steepest slope that the finished road may have. */
static double slope_limit(polyline line) {
    double limit = EASY_SLOPE;
    for (size_t i = 1; i < line.count; i++) {
        double rise = rise_between(&line.points[i - 1], &line.points[i]);
        limit = dmax(limit, SLOPE_ALLOWANCE * rise / step_after(line, (long)i - 1));
    }
    return limit;
}

/* Whether the points make a circuit: the gap between their ends looks like one more step. A hill
 * climb's hairpins can bring its ends as close, so a large drop between them rules it out. */
static bool ends_meet(polyline line, double gap, double longest) {
    double ups_and_downs = 0;
    for (size_t i = 1; i < line.count; i++) {
        ups_and_downs += rise_between(&line.points[i - 1], &line.points[i]);
    }
    double length = length_of(line);
    double width = width_of(line.points);
    double fall = rise_between(line.points, &line.points[line.count - 1]);
    bool climbs = fall > width && fall > CLIMB_SHARE * ups_and_downs;
    return line.count > 3 && gap <= dmax(MAX_CLOSING_STEP * longest, width) && 3 * gap <= length &&
           !climbs;
}

/* Copies the points at their scale, without those that repeat the one before. */
static tsp_result copy_distinct_points(polyline *line, const tsp_track_def *def, tsp_dvec3 *origin,
                                       tsp_error *error) {
    dvec3 first = dv_scale(def->points[0].centre, def->scale);
    *origin = dv_length(first) > FAR_FROM_ORIGIN && !has_own_ground(def) ? first : dv_splat(0);
    double longest = 0;
    for (size_t i = 0; i < def->point_count; i++) {
        tsp_track_point point = def->points[i];
        point.centre = dv_sub(dv_scale(point.centre, def->scale), *origin);
        point.width[TSP_LEFT] *= (float)def->scale;
        point.width[TSP_RIGHT] *= (float)def->scale;
        double step = i ? dv_distance(point.centre, line->points[line->count - 1].centre) : 0;
        if (i == 0 || step > SAME_POINT * width_of(&point)) {
            line->points[line->count++] = point;
            longest = dmax(longest, step);
        }
    }
    double width = width_of(line->points);
    double gap = dv_distance(line->points[0].centre, line->points[line->count - 1].centre);
    bool meets = ends_meet(*line, gap, longest);
    line->closed = def->shape == TSP_TRACK_GUESS ? meets : def->shape == TSP_TRACK_CLOSED;
    line->count -= line->closed && gap <= SAME_POINT * width;
    if (line->count < (line->closed ? 3 : 2) || length_of(*line) < 3 * width) {
        return FAIL(error, TSP_INVALID,
                    "the track is %.4g m long and %.4g m wide; it must be 3 widths long at least, "
                    "with x and y in metres",
                    length_of(*line), width);
    }
    return TSP_OK;
}

/* The direction at a point: that of the chord between its neighbours. The longer step dominates it,
 * which keeps a straight straight. */
static dvec3 tangent_at(polyline line, long number) {
    dvec3 chord = dv_sub(point_at(line, number + 1)->centre, point_at(line, number - 1)->centre);
    return dv_unit_or(chord, dv_splat(0));
}

/* The point at a share of the way from point `number` to the next, on a cubic Hermite spline. */
static tsp_track_point interpolate(polyline line, long number, double share) {
    const tsp_track_point *from = point_at(line, number);
    const tsp_track_point *to = point_at(line, number + 1);
    double bow = step_after(line, number) * share * (1 - share);
    dvec3 centre = dv_lerp(from->centre, to->centre, share * share * (3 - 2 * share));
    centre = dv_add_scaled(centre, tangent_at(line, number), bow * (1 - share));
    centre = dv_add_scaled(centre, tangent_at(line, number + 1), -bow * share);
    return (tsp_track_point){centre,
                             {lerp(from->width[0], to->width[0], (float)share),
                              lerp(from->width[1], to->width[1], (float)share)},
                             lerp(from->banking, to->banking, (float)share)};
}

/* Fills `to` with points at even distances along `from`. */
static void resample(polyline from, polyline to) {
    double spacing = length_of(from) / (double)(to.count - !to.closed);
    long last = (long)from.count - (from.closed ? 1 : 2);
    long number = 0;
    double passed = 0;
    for (size_t i = 0; i < to.count; i++) {
        while (number < last && passed + step_after(from, number) < (double)i * spacing) {
            passed += step_after(from, number++);
        }
        double step = dmax(step_after(from, number), 1e-9);
        to.points[i] = interpolate(from, number, dmin(((double)i * spacing - passed) / step, 1));
    }
}

static dvec3 second_difference(polyline line, long number) {
    return dv_sub(dv_add(point_at(line, number - 1)->centre, point_at(line, number + 1)->centre),
                  dv_scale(point_at(line, number)->centre, 2));
}

/* Filters out the noise of a survey, which would shake a fast car. Heights, widths and banking get
 * a 1-2-1 filter. Positions on the map lose only their fourth difference, which does not shrink
 * bends. */
static void smooth(polyline line, polyline scratch) {
    for (int pass = 0; pass < SMOOTHING_PASSES; pass++) {
        memcpy(scratch.points, line.points, line.count * sizeof *line.points);
        for (size_t i = !line.closed; i < line.count - !line.closed; i++) {
            const tsp_track_point *a = point_at(scratch, (long)i - 1);
            const tsp_track_point *b = point_at(scratch, (long)i + 1);
            tsp_track_point *point = &line.points[i];
            double height = (a->centre.y + 2 * point->centre.y + b->centre.y) / 4;
            if (line.closed || (i > 1 && i + 2 < line.count)) {
                dvec3 fourth = dv_add(second_difference(scratch, (long)i - 1),
                                      second_difference(scratch, (long)i + 1));
                fourth = dv_add_scaled(fourth, second_difference(scratch, (long)i), -2);
                point->centre = dv_add_scaled(point->centre, fourth, -1.0 / 16);
            }
            point->centre.y = height;
            point->banking = (a->banking + 2 * point->banking + b->banking) / 4;
            for (int side = 0; side < 2; side++) {
                point->width[side] = (a->width[side] + 2 * point->width[side] + b->width[side]) / 4;
            }
        }
    }
}

/* Whether the bend is so sharp that the road's inner edge would fold over itself. */
static bool inner_edge_folds(polyline line, long number) {
    const tsp_track_point *point = point_at(line, number);
    dvec3 bend = second_difference(line, number);
    double steps = step_after(line, number - 1) * step_after(line, number);
    double radius = width_of(point) / 2;
    return (bend.x * bend.x + bend.z * bend.z) * (radius * radius) > steps * steps && steps > 0;
}

/* Rounds a little each bend whose inner edge folds. Returns whether there was any. */
static bool round_sharp_corners(polyline line) {
    bool any = false;
    for (long i = 0; i < (long)line.count; i++) {
        if (inner_edge_folds(line, i)) {
            any = true;
            for (long k = i - CORNER_REACH; k <= i + CORNER_REACH; k++) {
                if (line.closed || (k > 0 && k + 1 < (long)line.count)) {
                    tsp_track_point *point = point_at(line, k);
                    point->centre = dv_add_scaled(point->centre, second_difference(line, k), 0.25);
                }
            }
        }
    }
    return any;
}

/* The length of the road's inner edge from a point to the next. */
static double inner_step(polyline line, long number) {
    dvec3 bend = dv_add(second_difference(line, number), second_difference(line, number + 1));
    double step = dmax(step_after(line, number), 1e-9);
    bool at_end = !line.closed && (number == 0 || number + 2 == (long)line.count);
    double turn = at_end ? 0 : sqrt(bend.x * bend.x + bend.z * bend.z) / 2 / step;
    return dmax(step - turn * width_of(point_at(line, number)) / 2, 0.2 * step);
}

/* A hairpin's inner edge climbs as much as its centre does, over a much shorter distance. Where
 * that is steeper than `limit`, this moves some of the climb to the road on each side. Returns
 * whether there was any such place. */
static bool flatten_steep_hairpins(polyline line, double limit) {
    bool any = false;
    for (long i = 0; i < (long)line.count; i++) {
        if (rise_between(point_at(line, i), point_at(line, i + 1)) > limit * inner_step(line, i)) {
            any = true;
            for (long k = i - SLOPE_REACH; k <= i + 1 + SLOPE_REACH; k++) {
                if (line.closed || (k > 0 && k + 1 < (long)line.count)) {
                    double before = inner_step(line, k - 1);
                    double after = inner_step(line, k);
                    point_at(line, k)->centre.y = (after * point_at(line, k - 1)->centre.y +
                                                   before * point_at(line, k + 1)->centre.y) /
                                                  (before + after);
                }
            }
        }
    }
    return any;
}

/* Continues an open track straight on from one end, levelling out. `outwards` is −1 at the start,
 * and 1 at the finish. */
static void add_end_straight(tsp_track_point *end, long outwards) {
    dvec3 step = dv_sub(end->centre, end[-outwards].centre);
    for (long i = 0; i < LEAD_STATIONS; i++, end += outwards) {
        end[outwards] = *end;
        end[outwards].centre = dv_add(end->centre, step);
        step.y *= LEVELLING;
    }
}

/* Fills `even` with a smooth, drivable curve through `given`. `scratch` is as long as `even`. */
static tsp_result fit_curve(polyline given, polyline even, polyline scratch, double width,
                            tsp_error *error) {
    /* The spline is longer than its chords, so it takes a second pass to make the spacing even. */
    resample(given, scratch);
    resample(scratch, even);
    double length = length_of(even);
    for (int i = 0; i < MAX_ROUNDING_PASSES && round_sharp_corners(even); i++) {
        resample(even, scratch);
        memcpy(even.points, scratch.points, even.count * sizeof *even.points);
    }
    if (length_of(even) < (1 - MAX_SHRINKAGE) * length) {
        return FAIL(error, TSP_INVALID,
                    "the road is %.4g m wide, too wide for the bends of a track of %.4g m; make it "
                    "narrower or the track larger, with all lengths in metres",
                    width, length_of(given));
    }
    double limit = slope_limit(given);
    for (int i = 0; i < MAX_ROUNDING_PASSES && flatten_steep_hairpins(even, limit); i++) {
    }
    smooth(even, scratch);
    if (!even.closed) {
        add_end_straight(even.points, -1);
        add_end_straight(even.points + even.count - 1, 1);
    }
    return TSP_OK;
}

/* Chooses the number of stations, and makes their points. */
static tsp_result space_evenly(track_store *store, polyline given, tsp_error *error) {
    double length = length_of(given);
    double area = 0;
    for (size_t i = 0; i < given.count; i++) {
        area += step_after(given, (long)i) * width_of(&given.points[i]);
    }
    double spans = dmax(round(STATIONS_A_WIDTH * length * length / area), MIN_SPANS);
    size_t lead = given.closed ? 0 : LEAD_STATIONS;
    if (spans + 2 * (double)lead >= TSP_MAX_TRACK_STATIONS) {
        return FAIL(error, TSP_LIMIT,
                    "the track is %.6g m long and %.3g m wide, past the limit of %d widths", length,
                    area / length, (TSP_MAX_TRACK_STATIONS - 2 * LEAD_STATIONS) / STATIONS_A_WIDTH);
    }
    const tsp_host *host = &store->track.def.host;
    size_t count = (size_t)spans + !given.closed;
    store->track.station_count = count + 2 * lead;
    store->track.closed = given.closed;
    store->points = tsp_allocate(host, count + 2 * lead, sizeof *store->points);
    polyline scratch = {tsp_allocate(host, count, sizeof *scratch.points), count, given.closed};
    tsp_result result =
        store->points && scratch.points
            ? fit_curve(given, (polyline){store->points + lead, count, given.closed}, scratch,
                        area / length, error)
            : FAIL_NO_MEMORY(error);
    tsp_release(host, scratch.points);
    return result;
}

tsp_result tspi_resample_centre_line(track_store *store, const tsp_track_def *def,
                                     tsp_error *error) {
    polyline given = {tsp_allocate(&def->host, def->point_count, sizeof *given.points), 0, false};
    if (!given.points) {
        return FAIL_NO_MEMORY(error);
    }
    tsp_result result = copy_distinct_points(&given, def, &store->track.origin, error);
    result = result ? result : space_evenly(store, given, error);
    tsp_release(&def->host, given.points);
    return result;
}

tsp_result tspi_smooth_points(track_store *store, tsp_error *error) {
    const tsp_track *track = &store->track;
    polyline line = {store->points, track->station_count, track->closed};
    polyline scratch = line;
    scratch.points = tsp_allocate(&track->def.host, line.count, sizeof *line.points);
    if (!scratch.points) {
        return FAIL_NO_MEMORY(error);
    }
    smooth(line, scratch);
    tsp_release(&track->def.host, scratch.points);
    return TSP_OK;
}
