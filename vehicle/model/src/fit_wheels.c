/* Fits a definition to wheels that were placed by hand. */
#include "def.h"

#include "base/report.h"

#include <stdlib.h>

typedef struct ordered_wheel {
    tsp_vec3 centre;
    tsp_placed_wheel *given;
} ordered_wheel;

static int compare_front_first(const void *a, const void *b) {
    float ahead = ((const ordered_wheel *)b)->centre.z - ((const ordered_wheel *)a)->centre.z;
    return (ahead > 0) - (ahead < 0);
}

static tsp_vec3 stretched(tsp_vec3 v, tsp_vec3 by) {
    return tsp_v3(v.x * by.x, v.y * by.y, v.z * by.z);
}

/* The width of the widest axle as X, and the wheelbase as Z. */
static tsp_vec3 footprint(const tsp_vehicle_def *def) {
    tsp_vec3 size = {0, 0,
                     def->axles[0].position - def->axles[def->chassis.axle_count - 1].position};
    for (int i = 0; i < def->chassis.axle_count; i++) {
        size.x = at_least(size.x, def->axles[i].track);
    }
    return size;
}

static float middle_of_axles(const tsp_vehicle_def *def) {
    return (def->axles[0].position + def->axles[def->chassis.axle_count - 1].position) / 2;
}

/* Heights go with the track, so that the vehicle tips no sooner than it did. A vehicle that does
 * not stand on its own wheels alone, such as a semi-trailer, keeps its length. Returns the factor
 * on lengths. */
static float stretch_body(tsp_vehicle_def *def, tsp_vec3 from, tsp_vec3 to) {
    bool stands = fabsf(def->chassis.centre_of_mass.z - middle_of_axles(def)) < from.z / 2;
    float length = stands ? to.z / from.z : 1;
    float width = from.x > 0 ? to.x / from.x : length;
    tsp_vec3 by = {width, width, length};
    float across = (width * width + length * length) / 2;
    def->chassis.inertia = stretched(def->chassis.inertia, tsp_v3(across, across, width * width));
    def->chassis.inertia_product *= width * length;
    def->chassis.centre_of_mass = stretched(def->chassis.centre_of_mass, by);
    for (int i = 0; i < def->chassis.box_count; i++) {
        def->chassis.boxes[i].size = stretched(def->chassis.boxes[i].size, by);
        def->chassis.boxes[i].centre = stretched(def->chassis.boxes[i].centre, by);
    }
    def->hitch.point = stretched(def->hitch.point, by);
    def->hitch.trailer_point = stretched(def->hitch.trailer_point, by);
    def->fuel.tank = stretched(def->fuel.tank, by);
    def->aero.centre *= length;
    return length;
}

/* Puts the axles at the wheels, in the wheels' frame, and numbers the wheels from left to right.
 * Gives the middle of the track and the height of the ground as `origin`. */
static tsp_result move_axles(tsp_vehicle_def *def, ordered_wheel *wheels, int count,
                             tsp_vec3 *origin, tsp_error *error) {
    *origin = tsp_v3(0, INFINITY, 0);
    for (int a = 0, first = 0; first < count; first += wheels_on(&def->axles[a++])) {
        tsp_axle_def *axle = &def->axles[a];
        ordered_wheel *left = &wheels[first];
        ordered_wheel *right = &wheels[first + wheels_on(axle) - 1];
        tsp_vec3 gap = tsp_vec3_sub(left->centre, right->centre);
        if (left != right && fabsf(gap.x) <= fabsf(gap.z)) {
            return FAIL(error, TSP_INVALID,
                        "the two wheels of axle%d are not side by side; +Z is forward", a);
        }
        if (gap.x < 0) {
            ordered_wheel other = *left;
            *left = *right;
            *right = other;
        }
        tsp_vec3 middle = tsp_vec3_lerp(left->centre, right->centre, 0.5F);
        float before = def_wheel(def, a).radius;
        float radius =
            (own_or(left->given->radius, before) + own_or(right->given->radius, before)) / 2;
        axle->position = middle.z;
        axle->track = fabsf(gap.x);
        axle->height += middle.y - before;
        axle->radius_scale = radius / def->wheel.radius;
        origin->x += middle.x / (float)def->chassis.axle_count;
        origin->y = at_most(origin->y, middle.y - radius);
    }
    return TSP_OK;
}

tsp_result tsp_vehicle_def_fit_wheels(tsp_vehicle_def *def, tsp_placed_wheel *wheels, int count,
                                      tsp_vec3 *origin, tsp_error *error) {
    TRY(tsp_vehicle_def_check(def, error));
    if (count != def_wheel_count(def)) {
        return FAIL(error, TSP_INVALID,
                    "%d wheels are placed, but the definition has %d; change chassis.axle_count, "
                    "or give an axle with one wheel a track of 0",
                    count, def_wheel_count(def));
    }
    ordered_wheel ordered[TSP_MAX_WHEELS];
    for (int i = 0; i < count; i++) {
        TRY(tsp_require_range(error, "a wheel's distance", tsp_vec3_length(wheels[i].centre), 0,
                              1e4));
        TRY(tsp_require_range(error, "a wheel's radius", wheels[i].radius, 0, 100));
        ordered[i] = (ordered_wheel){wheels[i].centre, &wheels[i]};
    }
    qsort(ordered, (size_t)count, sizeof *ordered, compare_front_first);
    tsp_vehicle_def moved = *def;
    tsp_vec3 at;
    TRY(move_axles(&moved, ordered, count, &at, error));
    tsp_vehicle_def made = *def;
    float length = stretch_body(&made, footprint(def), footprint(&moved));
    at.z = middle_of_axles(&moved) - length * middle_of_axles(def);
    for (int a = 0; a < def->chassis.axle_count; a++) {
        made.axles[a] = moved.axles[a];
        made.axles[a].position -= at.z;
        made.axles[a].height -= at.y;
    }
    TRY(tsp_vehicle_def_check(&made, error));
    *def = made;
    *origin = at;
    for (int i = 0; i < count; i++) {
        ordered[i].given->index = i;
    }
    return TSP_OK;
}
