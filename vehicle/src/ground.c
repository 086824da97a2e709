/* Finding the ground under the wheels, and pushing back on it.
 *
 * A wheel is cast from where it will be at the step's end. Cast from where it is, it would take
 * the slope at a kerb's edge for a ramp as long as the step, and be thrown by it. */
#include "fleet.h"

/* The furthest ahead that a wheel is cast, in radii. More could start it under a rising road. */
#define LOOK_AHEAD 2.0

void tspi_set_wheel_reach(const tsp_vehicle *vehicle) {
    double reach = 0;
    dvec3 hubs = dv_splat(-INFINITY);
    for (int i = 0; i < wheel_count_of(vehicle); i++) {
        dvec3 hub = WHEEL3(i, is.hub);
        double size = dmax(WHEEL(i, is.radius), CAR(is.half_width));
        double level = hypot(hub.x, hub.z);
        reach = dmax(reach, hypot(level, fabs(hub.y) + WHEEL(i, is.travel)) + size);
        hubs = dv_max(hubs, dv3(fabs(hub.x), hub.y + WHEEL(i, is.travel), fabs(hub.z)));
    }
    tsp_world_set_wheel_reach(vehicle->fleet->world, vehicle->body, reach, hubs);
}

/* Returns how far ahead they are cast, in steps. */
static double aim_casts(const tsp_vehicle *vehicle, const tsp_rigid *rigid, double seconds,
                        tsp_wheel_cast *casts) {
    dvec3 move = dv_scale(dv_sub(rigid->velocity, WHEEL3(0, ground.velocity)), seconds);
    double rise = dv_dot(move, rigid->axes.y);
    double pitch = dv_dot(rigid->spin, rigid->axes.x) * seconds;
    double roll = dv_dot(rigid->spin, rigid->axes.z) * seconds;
    dvec3 ahead = dv_add_scaled(move, rigid->axes.y, -rise);
    double most = LOOK_AHEAD * WHEEL(0, is.radius);
    double share = dv_length2(ahead) > most * most ? most / dv_length(ahead) : 1;
    dvec3 centre = dv_add_scaled(rigid->position, ahead, share);
    for (int i = 0; i < wheel_count_of(vehicle); i++) {
        double travel = WHEEL(i, is.travel);
        double upright = WHEEL(i, is.camber_cosine);
        dvec3 axle = dv3(WHEEL(i, state.steer_cosine) * upright, WHEEL(i, is.camber_sine),
                         -WHEEL(i, state.steer_sine) * upright);
        dvec3 top = dv_add(WHEEL3(i, is.hub), dv3(0, travel, 0));
        double fall = pitch * top.z - roll * top.x - rise;
        casts[i] = (tsp_wheel_cast){.origin = dv_add(centre, dm_apply(&rigid->axes, top)),
                                    .direction = dv_neg(rigid->axes.y),
                                    .axle = dm_apply(&rigid->axes, axle),
                                    .length = travel + dclamp(fall, 0, travel),
                                    .radius = WHEEL(i, is.radius),
                                    .half_width = CAR(is.half_width)};
    }
    return share;
}

/* The cosine of the most that ground may turn from step to step and be a curve, not an edge. */
#define CURVED 0.98

/* In a loop the ground ahead leans against the way that the wheel goes, and its push would be a
 * brake. So a wheel that is pressed hard takes the height from there, and the slope from where it
 * is: a running mean, weighted so as to lag by `ahead` steps. */
__attribute__((noinline, cold)) static void follow_curve(const tsp_vehicle *vehicle, int i,
                                                         double ahead, tsp_wheel_hit *hit) {
    dvec3 last = WHEEL3(i, ground.normal);
    if (dv_dot(last, hit->normal) > CURVED) {
        dvec3 normal = dv_unit_or(dv_add_scaled(hit->normal, last, ahead), last);
        hit->point = dv_add_scaled(hit->point, dv_sub(hit->normal, normal), WHEEL(i, is.radius));
        hit->normal = normal;
    }
}

/* Puts the wheels from `first` up to `end` on one plane. */
static inline void set_plane(tsp_vehicle *vehicle, int first, int end, const tsp_wheel_hit *hit,
                             const tsp_rigid *rigid) {
    int lane = vehicle->lane;
    tsp_vec3 normal = dv_to_float(hit->normal);
    float offset = (float)dv_dot(hit->normal, dv_sub(hit->point, rigid->position));
    float grip = hit->surface->grip;
    float rolling = hit->surface->rolling_resistance + vehicle->rolling_resistance;
    tsp_body_id body = tsp_world_body_at(vehicle->fleet->world, hit->body);
    for (int i = first; i < end; i++) {
        wheel_ground *ground = &vehicle->block->wheels[i].ground;
        column_put(ground->normal, lane, dv_from(normal));
        ground->offset[lane] = offset;
        ground->grip[lane] = grip * WHEEL(i, is.grip);
        ground->rolling_resistance[lane] = rolling;
        column_put(ground->velocity, lane, dv3(0, 0, 0));
        ground->mobility[lane] = 0;
        vehicle->footings[i].body = body;
        vehicle->footings[i].tag = hit->surface->tag;
        vehicle->footings[i].velocity = tsp_v3(0, 0, 0);
    }
}

/* Where the wheel touched in the last solve. */
static dvec3 contact_point(const tsp_vehicle *vehicle, int i, const tsp_rigid *rigid) {
    return dv_add(rigid->position, dm_apply(&rigid->axes, WHEEL3(i, state.point)));
}

/* m/s by which a wheel may push a loose body off faster than it meets it, and how much more than
 * last step's support a body is trusted to find. */
#define SHOVE 1.0
#define TRUST 1.2

/* What a dynamic body can take at a point: what held it there, and what moves it out of the way.
 * Without this limit a spring made for tonnes would fire a traffic cone across the map. */
static double most_load(const tsp_rigid *under, const tsp_rigid *rigid, dvec3 point, dvec3 normal,
                        double seconds) {
    dvec3 held = dv_add(
        dv_scale(under->held_force, under->inverse_mass),
        dv_cross(rigid_spin_from(under, under->held_torque), dv_sub(point, under->position)));
    double closing =
        dv_dot(dv_sub(rigid_velocity_at(under, point), rigid_velocity_at(rigid, point)), normal);
    return (TRUST * dmax(dv_dot(held, normal), 0) + (dmax(closing, 0) + SHOVE) / seconds) /
           rigid_mobility(under, point, normal);
}

/* The velocity that the ground will have over the step. A point of a turning platform goes along a
 * chord, and a dynamic body is taken to go on gaining speed as it did in the last step. */
static void set_motion(tsp_vehicle *vehicle, int i, const tsp_wheel_hit *hit, const footing *before,
                       int sharing, const tsp_step *step, exchange *io) {
    const tsp_rigid *rigid = &step->rigids[vehicle->body.index];
    const tsp_rigid *under = &step->rigids[hit->body];
    dvec3 point = contact_point(vehicle, i, rigid);
    dvec3 now = rigid_velocity_at(under, point);
    dvec3 swing = dv_cross(under->spin, dv_sub(rigid->position, under->position));
    dvec3 velocity = dv_add_scaled(now, dv_cross(under->spin, swing), step->seconds / 2);
    if (under->inverse_mass > 0) {
        if (tsp_body_same(before->body, vehicle->footings[i].body)) {
            velocity =
                dv_add(velocity, dv_reject(dv_sub(now, dv_from(before->velocity)), hit->normal));
        }
        vehicle->footings[i].velocity = dv_to_float(now);
        io->most_load[i][vehicle->lane] =
            (float)most_load(under, rigid, point, hit->normal, step->seconds);
        double mobility = dmax(rigid_mobility(under, point, rigid->axes.x),
                               rigid_mobility(under, point, rigid->axes.z));
        WHEEL(i, ground.mobility) =
            (float)(sharing * dmax(mobility, rigid_mobility(under, point, hit->normal)));
    }
    column_put(vehicle->block->wheels[i].ground.velocity, vehicle->lane, velocity);
}

static bool cast_wheels(tsp_vehicle *vehicle, const tsp_step *step, exchange *io) {
    const tsp_rigid *rigid = &step->rigids[vehicle->body.index];
    int count = wheel_count_of(vehicle);
    tsp_wheel_cast casts[TSP_MAX_WHEELS];
    tsp_wheel_hit hits[TSP_MAX_WHEELS];
    double ahead = aim_casts(vehicle, rigid, step->seconds, casts);
    tsp_world_cast_wheels(vehicle->fleet->world, vehicle->body.index, casts, (size_t)count, hits);
    bool pushes = false;
    for (int i = 0; i < count; i++) {
        footing before = vehicle->footings[i];
        if (!hits[i].surface) {
            WHEEL(i, ground.offset) = NO_GROUND;
            WHEEL(i, ground.mobility) = 0;
            vehicle->footings[i] = (footing){0};
            continue;
        }
        if (WHEEL(i, state.load) > 1.5F * WHEEL(i, is.rest_load)) {
            follow_curve(vehicle, i, ahead, &hits[i]);
        }
        set_plane(vehicle, i, i + 1, &hits[i], rigid);
        if (hits[i].moves) {
            int sharing = 0;
            for (int j = 0; j < count; j++) {
                sharing += hits[j].surface && hits[j].body == hits[i].body;
            }
            set_motion(vehicle, i, &hits[i], &before, sharing, step, io);
            pushes |= WHEEL(i, ground.mobility) > 0;
        }
    }
    return pushes;
}

bool tspi_find_ground(tsp_vehicle *vehicle, const tsp_step *step, exchange *io) {
    tsp_wheel_hit plane;
    if (!tsp_world_lone_plane(vehicle->fleet->world, vehicle->body.index, &plane)) {
        return cast_wheels(vehicle, step, io);
    }
    set_plane(vehicle, 0, wheel_count_of(vehicle), &plane, &step->rigids[vehicle->body.index]);
    return false;
}

void tspi_push_ground(const tsp_vehicle *vehicle, const tsp_step *step) {
    const tsp_rigid *rigid = &step->rigids[vehicle->body.index];
    for (int i = 0; i < wheel_count_of(vehicle); i++) {
        if (WHEEL(i, state.load) > 0 && WHEEL(i, ground.mobility) > 0) {
            dvec3 force = dv_neg(dm_apply(&rigid->axes, WHEEL3(i, state.force)));
            uint32_t under = vehicle->footings[i].body.index;
            dvec3 point = contact_point(vehicle, i, rigid);
            dvec3 way = dv_unit_or(force, force);
            double speed = dmax(dv_dot(rigid_velocity_at(&step->rigids[under], point), way),
                                dv_dot(rigid_velocity_at(rigid, point), way));
            double fall = dmax(dv_dot(step->gravity, way), 0) * step->seconds;
            tsp_world_push(vehicle->fleet->world, under, force, point, speed + fall + SHOVE);
        }
    }
}
