/* One step of a block of vehicles. It ends in a force and a torque for the physics engine. */
#ifndef VEHICLE_BLOCK_LANES_H
#define VEHICLE_BLOCK_LANES_H

#include "chassis_lanes.h"
#include "drive_lanes.h"
#include "solve_lanes.h"

/* Reads the inputs, and works out all that does not change between solves. */
LANES_INLINE void prepare(block *cars, int lane, tsp_vec3 gravity, step_work *work) {
    car_rows *car = cars->car;
    steer(car, cars->pieces[PIECE_ARCADE], lane, work);
    find_spring_lag(cars, lane, work);
    lanes3 spin = GET3(work->io->in.spin);
    work->velocity =
        l3_flushed(to_chassis(work, l3_add(GET3(work->io->in.velocity), work->gained)));
    work->spin = l3_flushed(to_chassis(work, LINKED ? l3_add(spin, work->gained_spin) : spin));
    work->gravity = to_chassis(work, l3_splat(gravity.x, gravity.y, gravity.z));
    lanes speed = lanes_sqrt(l3_dot(work->velocity, work->velocity));

    lanes3 road = road_velocity(cars, lane, work);
    lanes grip = STANDARD_GRAVITY * GET(car->settings.mu) * GET(cars->wheels[0].ground.grip);
    limit_lock(car, lane, work, road, grip);
    measure_oversteer(car, lane, work, road, grip);
    add_aerodynamics(cars, lane, work, speed);
    boost(car, lane, work);
    lean_rider(car, lane, work);
    EACH_WHEEL(cars, i) {
        prepare_wheel(cars, lane, i, work);
    }
    if (LINKED) {
        add_gyroscopics(cars, lane, work);
    }
    if (cars->layout.driven) {
        prepare_drive(cars, lane, work);
    } else {
        /* Nothing reads these, but the compiler cannot tell that `driven` stays the same. */
        work->engine_torque = work->engine_slope = work->torque_gain = splat(0);
        work->fluid_drive = (lane_mask){0};
    }
    if (cars->layout.link_count > 1) {
        prepare_locks(cars, lane, work, road);
    }
}

LANES_INLINE lane_mask as_integers(lanes whole) {
    return __builtin_convertvector(whole, lane_mask);
}

/* Keeps the ground's force on a wheel, as a mean over the substeps. Returns its force and torque on
 * the chassis. */
LANES_INLINE spatial push_of(wheel_rows *wheel, int lane, const step_work *work,
                             const wheel_work *at) {
    lanes3 normal = direction_of(&at->jacobian[NORMAL]);
    lanes3 push = l3_scale(normal, LINKED ? at->linkage.sprung : at->force[NORMAL]);
    push = l3_add_scaled(push, direction_of(&at->jacobian[FORWARD]), at->force[FORWARD]);
    if (!LINKED) {
        push = l3_add_scaled(push, direction_of(&at->jacobian[LEFT]), at->force[LEFT]);
        WHEEL_PUT3(wheel->state.force, push);
        return spatial_at(push, at->point);
    }
    spatial whole = spatial_at(push, at->point);
    spatial_add_scaled(&whole, &at->jacobian[LEFT], at->force[LEFT]);
    push = l3_add_scaled(direction_of(&whole), normal,
                         bounded(at->linkage.beam_load, at->linkage.sprung));
    put_mean(wheel->state.force[0], lane, work, push.x);
    put_mean(wheel->state.force[1], lane, work, push.y);
    put_mean(wheel->state.force[2], lane, work, push.z);
    return whole;
}

/* Stores the new state, and sums the wheels' forces into one force and one torque. */
LANES_INLINE void finish(block *cars, int lane, step_work *work) {
    car_rows *car = cars->car;
    lanes3 force = work->force;
    lanes3 torque = work->torque;
    lanes touching = splat(0);
    lanes skidding = splat(0);
    EACH_WHEEL(cars, i) {
        wheel_rows *wheel = &cars->wheels[i];
        wheel_work *at = &work->wheels[i];
        lane_mask skidded =
            (as_integers(GET(car->state.skidding)) & as_integers(wheel_bits(i))) != 0;
        lane_mask skids = finish_wheel(wheel, lane, skidded, has_unsprung(cars), work, at);
        spatial whole = push_of(wheel, lane, work, at);
        lanes3 push = direction_of(&whole);
        lanes3 moment = moment_of(&whole);
        if (has_unsprung(cars)) {
            finish_unsprung(cars, lane, i, work, at, &push, &moment);
        }
        finish_tyre(cars, lane, i, at, work->seconds, &moment);
        /* What spins a wheel up pitches the chassis back: in the air, or always if gyroscopic. */
        lane_mask carries = at->force[NORMAL] > 0;
        lane_mask pitches =
            LINKED ? ~carries | IS(linkage_of(cars, 0)->settings.gyroscopic) : ~carries;
        moment.x -= keep(pitches, at->inertia * work->hz * at->spin_change);
        add_wheels3(&force, push);
        add_wheels3(&torque, moment);
        add_wheels(&touching, flag(carries));
        add_wheels(&skidding, keep(skids, wheel_bits(i)));
    }
    for (int k = 0; k < cars->layout.link_count; k++) {
        PUT(cars->links[k].state.held, flag(work->links[k].held));
        PUT(cars->links[k].state.torque, flushed(work->links[k].torque));
    }
    if (cars->layout.driven) {
        finish_drive(cars, lane, work);
    }
    if (powertrain_of(cars)) {
        add_fuel_force(powertrain_of(cars), lane, work, &force, &torque);
    }
    damp_rider_torque(car, lane, work, &torque);
    if (LINKED) {
        add_inertia_product(cars, lane, work, &torque);
    }
    PUT(car->state.speed_change, flushed(work->velocity_change.at[2]));
    PUT3(work->io->out.force, to_world(work, force));
    PUT3(work->io->out.torque, to_world(work, torque));
    PUT(car->state.touching, touching);
    PUT(car->state.skidding, skidding);
}

#endif
