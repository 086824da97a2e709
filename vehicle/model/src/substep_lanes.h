/* One step of the physics engine for a block: its substeps, and the force that sums them up.
 *
 * An engine moves a body by the step times its new velocity. That is exact only if the body is
 * given its mean velocity over the step. So the rest of the change of velocity is owed to the body:
 * the model counts it as there, and applies it in the next step. This matters in flight, where the
 * body would fall g·h/2 too fast; along the road, where a stop would be short by half a step's
 * travel; and for wheels with mass, whose hop needs substeps. */
#ifndef VEHICLE_SUBSTEP_LANES_H
#define VEHICLE_SUBSTEP_LANES_H

#include "block_lanes.h"

/* Wheels with mass are solved this many times a second, but no more than so many times a step. */
#define UNSPRUNG_HZ 240
#define MOST_UNSPRUNG_SUBSTEPS 4

/* A chassis is not in flight if contacts and joints give it more than this share of its weight. */
#define MOST_FORCE_IN_FLIGHT 0.25F

/* What the substeps have added up to, in the world's frame. */
typedef struct substep_sums {
    lanes3 force, torque; /* their means */
    lanes3 owed, owed_spin;
} substep_sums;

LANES_INLINE int count_substeps(const block *cars, float seconds) {
    int count = 1;
    while (has_unsprung(cars) && count < MOST_UNSPRUNG_SUBSTEPS &&
           seconds * UNSPRUNG_HZ > (float)count + 0.01F) {
        count++;
    }
    return count;
}

/* Moves the chassis on through the substep that was solved, by the semi-implicit Euler method. */
LANES_INLINE void advance_chassis(const car_rows *car, int lane, lanes3 gravity, step_work *work,
                                  substep_sums *sums) {
    const block_io *io = work->io;
    lanes h = splat(work->seconds);
    lanes3 force = GET3(io->out.force);
    lanes3 torque = GET3(io->out.torque);
    lanes3 pushed = l3_add(force, GET3(io->in.force));
    lanes3 gain = l3_scale(l3_add_scaled(gravity, pushed, 1 / GET(car->settings.mass)), h);
    lanes3 impulse = l3_scale(to_chassis(work, l3_add(torque, GET3(io->in.torque))), h);
    lanes3 inertia = GET3(car->settings.inertia);
    lanes3 spin_gain = to_world(
        work, (lanes3){impulse.x / inertia.x, impulse.y / inertia.y, impulse.z / inertia.z});

    lanes share = splat(1 / (float)work->substeps);
    sums->force = l3_add_scaled(sums->force, force, share);
    sums->torque = l3_add_scaled(sums->torque, torque, share);
    sums->owed = l3_add_scaled(sums->owed, gain, share * (float)work->substep);
    sums->owed_spin = l3_add_scaled(sums->owed_spin, spin_gain, share * (float)work->substep);

    work->gained = l3_add(work->gained, gain);
    work->gained_spin = l3_add(work->gained_spin, spin_gain);
    work->moved = l3_add_scaled(work->moved, l3_add(GET3(io->in.velocity), work->gained), h);
    lanes3 half = l3_scale(l3_add(GET3(io->in.spin), work->gained_spin), h / 2);
    lanes_quat turn = lq_normalize((lanes_quat){half, splat(1)});
    UNROLLED for (int i = 0; i < 3; i++) {
        work->axes[i] = lq_rotate(turn, work->axes[i]);
    }
}

/* Adds to the step's force and torque what pays the old debt of velocity, and keeps the new one. */
LANES_INLINE void settle_debt(block *cars, int lane, lanes3 gravity, const step_work *work,
                              substep_sums *sums) {
    car_rows *car = cars->car;
    block_io *io = work->io;
    float hz = work->hz / (float)work->substeps;
    lanes mass = GET(car->settings.mass);
    lanes3 held = GET3(io->in.force);
    lanes most = MOST_FORCE_IN_FLIGHT * mass;
    lane_mask flying = (GET(car->state.touching) == 0) &
                       (l3_dot(held, held) < most * most * l3_dot(gravity, gravity));
    lanes3 owed = l3_add_scaled(sums->owed, gravity, keep(flying, splat(work->seconds / 2)));
    /* A vehicle that stands is left out, since its rocking needs the implicit step's damping. */
    float rocking = STANDARD_GRAVITY * work->seconds / 2;
    lane_mask driving = {0};
    EACH_WHEEL(cars, i) {
        driving |= ~flying & any_wheel(work->wheels[i].slip_speed > rocking);
    }
    owed = l3_add_scaled(owed, work->axes[2], keep(driving, work->velocity_change.at[2] / 2));
    PUT3(io->out.force, l3_add_scaled(sums->force, l3_sub(GET3(car->state.owed), owed), mass * hz));
    PUT3(car->state.owed, l3_flushed(owed));
    if (has_unsprung(cars)) {
        row *owed_spin = unsprung_of(cars, 0)->state.owed_spin;
        lanes3 paid = to_chassis(work, l3_sub(GET3(owed_spin), sums->owed_spin));
        lanes3 inertia = GET3(car->settings.inertia);
        lanes3 impulse = {paid.x * inertia.x, paid.y * inertia.y, paid.z * inertia.z};
        PUT3(io->out.torque, l3_add_scaled(sums->torque, to_world(work, impulse), splat(hz)));
        PUT3(owed_spin, l3_flushed(sums->owed_spin));
    }
    PUT(io->out.speed, lanes_sqrt(l3_dot(GET3(io->in.velocity), GET3(io->in.velocity))));
}

LANES_INLINE void step_lanes(block *cars, block_io *io, int lane, float seconds, tsp_vec3 gravity) {
    lanes3 fall = l3_splat(gravity.x, gravity.y, gravity.z);
    substep_sums sums = {0};
    step_work work;
    work.io = io;
    work.substeps = count_substeps(cars, seconds);
    work.seconds = seconds / (float)work.substeps;
    work.hz = 1 / work.seconds;
    work.gained = GET3(cars->car->state.owed);
    work.moved = l3_splat(0, 0, 0);
    work.gained_spin =
        has_unsprung(cars) ? GET3(unsprung_of(cars, 0)->state.owed_spin) : work.moved;
    UNROLLED for (int i = 0; i < 3; i++) {
        work.axes[i] = GET3(io->in.axes[i]);
    }
    for (work.substep = 0; work.substep < work.substeps; work.substep++) {
        prepare(cars, lane, gravity, &work);
        solve(cars, lane, &work);
        finish(cars, lane, &work);
        if (!has_unsprung(cars)) {
            sums.force = GET3(io->out.force);
            break;
        }
        advance_chassis(cars->car, lane, fall, &work, &sums);
    }
    settle_debt(cars, lane, fall, &work, &sums);
}

#endif
