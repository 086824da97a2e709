/* The boundary between a vehicle and the ground in one substep, the same in every engine:
 *
 *     aim_casts()      says where to cast each wheel
 *     take_contacts()  turns what the engine found into the block's ground rows
 *     ground_push()    says, after the solve, what each wheel does to the body under it */
#ifndef VEHICLE_MODEL_GROUND_H
#define VEHICLE_MODEL_GROUND_H

#include "vehicle_model/fleet.h"

/* The furthest ahead that a wheel is cast, in radii. More could start it under a rising road. */
#define LOOK_AHEAD 2.0

/* The direction of a wheel's axle, in the chassis' frame. */
static inline dvec3 axle_of_wheel(const vehicle_data *car, int i) {
    double upright = WHEEL(i, settings.camber_cosine);
    return dv3(WHEEL(i, state.steer_cosine) * upright, WHEEL(i, settings.camber_sine),
               -WHEEL(i, state.steer_sine) * upright);
}

/* Aims each wheel from where it will be at the substep's end. Cast from where it is, a wheel would
 * take the slope at a kerb's edge for a ramp as long as the step, and be thrown by it. Returns how
 * far ahead the wheels are cast, as a share of the substep. */
static inline double aim_casts(const vehicle_data *car, const tsp_rigid *chassis,
                               tsp_wheel_cast *casts) {
    double seconds = car->fleet->step.seconds;
    dvec3 move = dv_scale(dv_sub(chassis->velocity, WHEEL3(0, ground.velocity)), seconds);
    double rise = dv_dot(move, chassis->axes.y);
    double pitch = dv_dot(chassis->spin, chassis->axes.x) * seconds;
    double roll = dv_dot(chassis->spin, chassis->axes.z) * seconds;
    dvec3 ahead = dv_add_scaled(move, chassis->axes.y, -rise);
    double most = LOOK_AHEAD * WHEEL(0, settings.radius);
    double share = dv_length2(ahead) > most * most ? most / dv_length(ahead) : 1;
    dvec3 centre = dv_add_scaled(chassis->position, ahead, share);
    for (int i = 0; i < wheel_count_of(car); i++) {
        double travel = WHEEL(i, settings.travel);
        dvec3 axle = axle_of_wheel(car, i);
        dvec3 top = dv_add(WHEEL3(i, settings.hub), dv3(0, travel, 0));
        double fall = pitch * top.z - roll * top.x - rise;
        casts[i] = (tsp_wheel_cast){.origin = dv_add(centre, dm_apply(&chassis->axes, top)),
                                    .direction = dv_neg(chassis->axes.y),
                                    .axle = dm_apply(&chassis->axes, axle),
                                    .length = travel + dclamp(fall, 0, travel),
                                    .radius = WHEEL(i, settings.radius),
                                    .half_width = WHEEL(i, settings.half_width)};
    }
    /* A tyre without a load reaches further than its radius. */
    for (int i = 0; car->block->pieces[PIECE_UNSPRUNG] && i < wheel_count_of(car); i++) {
        casts[i].length -= unsprung_of(car->block, i)->settings.slack[car->lane];
    }
    return share;
}

/* Ground whose normal turns less than this (a cosine) between steps is a curve, not an edge. */
#define CURVE_COSINE 0.98

/* A wheel with this many times its load at rest counts as pressed into a curve. */
#define PRESSED_LOAD 1.5F

/* In a loop, the ground ahead leans against the wheel's direction of travel, and its push would act
 * as a brake. So a wheel that is pressed hard keeps the height of the ground ahead, but takes the
 * normal of where it is now, estimated as a running mean that lags by `ahead` steps. */
__attribute__((noinline, cold, unused)) static void
follow_curve(const vehicle_data *car, int i, double ahead, tsp_wheel_contact *contact) {
    dvec3 last = WHEEL3(i, ground.normal);
    if (dv_dot(last, contact->normal) > CURVE_COSINE) {
        dvec3 normal = dv_unit_or(dv_add_scaled(contact->normal, last, ahead), last);
        contact->point = dv_add_scaled(contact->point, dv_sub(contact->normal, normal),
                                       WHEEL(i, settings.radius));
        contact->normal = normal;
    }
}

/* Puts the wheels from `first` up to `end` on the plane of a contact, taken to be at rest. */
static inline void set_plane(vehicle_data *car, int first, int end,
                             const tsp_wheel_contact *contact, const tsp_rigid *chassis) {
    int lane = car->lane;
    tsp_vec3 normal = dv_to_float(contact->normal);
    float offset = (float)dv_dot(contact->normal, dv_sub(contact->point, chassis->position));
    float grip = contact->grip;
    float rolling = contact->rolling_resistance;
    wheel_support support = {.body = contact->body, .tag = contact->tag};
    for (int i = first; i < end; i++) {
        wheel_ground *ground = &car->block->wheels[i].ground;
        column_put(ground->normal, lane, dv_from(normal));
        ground->offset[lane] = offset;
        ground->grip[lane] = grip * WHEEL(i, settings.grip);
        ground->rolling_resistance[lane] = rolling + WHEEL(i, settings.rolling_resistance);
        column_put(ground->velocity, lane, dv3(0, 0, 0));
        ground->inverse_mass[lane] = 0;
        car->supports[i] = support;
    }
}

/* Where the wheel touched in the last solve. */
static inline dvec3 contact_point(const vehicle_data *car, int i, const tsp_rigid *chassis) {
    return dv_add(chassis->position, dm_apply(&chassis->axes, WHEEL3(i, state.point)));
}

/* m/s by which a wheel may push a loose body away faster than it approaches it. */
#define PUSH_SPEED 1.0

/* A body is expected to find this many times the support that it had in the last step. */
#define SUPPORT_GROWTH 1.2

/* The load (N) that a body can take while joints hold it: any. */
#define JOINTED_LOAD 1e30F

/* The load that a dynamic body can take at a point: what supported it there, and what moves it out
 * of the way. Without this limit, a spring made for tonnes would launch a traffic cone. */
static inline double most_load(const tsp_rigid *under, const tsp_rigid *chassis, dvec3 point,
                               dvec3 normal, double seconds) {
    dvec3 held = dv_add(
        dv_scale(under->held_force, under->inverse_mass),
        dv_cross(rigid_spin_from(under, under->held_torque), dv_sub(point, under->position)));
    double closing =
        dv_dot(dv_sub(rigid_velocity_at(under, point), rigid_velocity_at(chassis, point)), normal);
    return (SUPPORT_GROWTH * dmax(dv_dot(held, normal), 0) +
            (dmax(closing, 0) + PUSH_SPEED) / seconds) /
           rigid_mobility(under, point, normal);
}

/* Sets the velocity that moving ground will have over the substep. A point of a turning platform
 * goes along a chord, and a dynamic body is taken to accelerate as it did in the last step.
 * `sharing` wheels stand on the body, and it does not respond until the engine's step is over, so
 * each wheel in each substep sees only its share of the body's mass. */
static inline void set_ground_motion(vehicle_data *car, int i, const tsp_rigid *chassis,
                                     const tsp_rigid *under, dvec3 normal,
                                     const wheel_support *before, int sharing, block_io *io) {
    const substep *step = &car->fleet->step;
    dvec3 point = contact_point(car, i, chassis);
    dvec3 now = rigid_velocity_at(under, point);
    dvec3 orbit = dv_cross(under->spin, dv_sub(chassis->position, under->position));
    dvec3 velocity = dv_add_scaled(now, dv_cross(under->spin, orbit), step->seconds / 2);
    if (under->inverse_mass > 0) {
        if (tsp_body_same(before->body, car->supports[i].body)) {
            velocity = dv_add(velocity, dv_reject(dv_sub(now, dv_from(before->velocity)), normal));
        }
        car->supports[i].velocity = dv_to_float(now);
        io->most_load[i][car->lane] =
            under->jointed
                ? JOINTED_LOAD
                : (float)most_load(under, chassis, point, normal, step->seconds * step->count);
        double along = dmax(rigid_mobility(under, point, chassis->axes.x),
                            rigid_mobility(under, point, chassis->axes.z));
        WHEEL(i, ground.inverse_mass) =
            (float)(sharing * step->count * dmax(along, rigid_mobility(under, point, normal)));
        car->block->pushes = true;
    }
    column_put(car->block->wheels[i].ground.velocity, car->lane, velocity);
}

/* m/s under which a vehicle in a heap counts as standing. */
#define WRECK_SPEED 0.5

/* `ahead` is from aim_casts(). `under[i]` is the body of each contact that moves. */
static inline void take_contacts(vehicle_data *car, const tsp_rigid *chassis, double ahead,
                                 tsp_wheel_contact *contacts, const tsp_rigid *const *under,
                                 int count, block_io *io) {
    for (int i = 0; i < count; i++) {
        tsp_wheel_contact *contact = &contacts[i];
        wheel_support before = car->supports[i];
        if (!contact->found) {
            WHEEL(i, ground.offset) = NO_GROUND;
            WHEEL(i, ground.inverse_mass) = 0;
            car->supports[i] = (wheel_support){0};
            /* A jump keeps the velocity of the ground that it left, but a wreck must forget it. */
            if (dv_length2(chassis->velocity) < WRECK_SPEED * WRECK_SPEED) {
                column_put(car->block->wheels[i].ground.velocity, car->lane, dv3(0, 0, 0));
            }
            continue;
        }
        if (WHEEL(i, state.load) > PRESSED_LOAD * WHEEL(i, settings.rest_load)) {
            follow_curve(car, i, ahead, contact);
        }
        set_plane(car, i, i + 1, contact, chassis);
        if (contact->moves) {
            int sharing = 0;
            for (int j = 0; j < count; j++) {
                sharing += contacts[j].found && tsp_body_same(contacts[j].body, contact->body);
            }
            set_ground_motion(car, i, chassis, under[i], contact->normal, &before, sharing, io);
        }
    }
}

/* Whether a wheel stands on a dynamic body. If so, gives its force on that body, which acts at
 * contact_point(). */
static inline bool ground_push(const vehicle_data *car, int i, const tsp_rigid *chassis,
                               dvec3 *force) {
    if (!(WHEEL(i, state.load) > 0 && WHEEL(i, ground.inverse_mass) > 0)) {
        return false;
    }
    *force = dv_neg(dm_apply(&chassis->axes, WHEEL3(i, state.force)));
    return true;
}

#endif
