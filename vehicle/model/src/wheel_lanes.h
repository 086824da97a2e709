/* A wheel in a step: where it touches, its brake, and its forces in linearised form. */
#ifndef VEHICLE_WHEEL_LANES_H
#define VEHICLE_WHEEL_LANES_H

#include "tyre_step_lanes.h"
#include "unsprung_lanes.h"

/* m/s under which slip is not measured against the speed. It bounds the creep when parked. */
#define LEAST_SPEED 2e-5F

/* A tyre's carcass is a spring of this many times its share of the mass ÷ step². Its compliance of
 * the last force is what holds a parked vehicle still with a matrix that floats can solve. */
#define CARCASS 20.0F

/* From step to step a slip is expected to go with the speed, down to this many m/s. */
#define CRAWL 0.1F

#define LEAST_STEER_COSINE 0.05F /* keeps an inner wheel from steering past a right angle */
#define STABILITY_BRAKING 2      /* brake pedal for each rad/s of oversteer */
#define LEAST_ABS_SPEED 1.5F     /* m/s under which ABS lets a wheel lock */
#define MOST_GROUND_LAG 1.5F     /* steps by which a load may lag on ground that gives way */
#define LEAST_KNEE 0.45F     /* a slip that shrinks to under this share is always linearised anew */
#define MOST_WHEEL_SPIN 2e4F /* rad/s */
#define SKID_SLIP 0.15F /* a wheel skids when it slides at 1 m/s plus this share of its speed */
#define SKID_END 0.7F   /* and stops skidding at this share of that */

/* Steers the wheel, and returns its axle. */
LANES_INLINE lanes3 aim_wheel(const block *cars, int lane, int i, const step_work *work,
                              wheel_work *at) {
    const car_rows *car = cars->car;
    wheel_rows *wheel = &cars->wheels[i];
    lanes inward = WHEEL_GET(wheel->settings.hub[0]) * GET(car->settings.ackermann) *
                   GET(car->settings.curvature);
    lanes across = WHEEL_GET(wheel->settings.steer) * work->steer_sine;
    lanes along = floored(work->steer_cosine - inward * work->steer_sine, LEAST_STEER_COSINE);
    lanes toe = WHEEL_GET(wheel->settings.toe_tangent);
    if (LINKED) {
        toe += at->linkage.pose.toe;
    }
    lanes sine = across + along * toe;
    lanes cosine = along - across * toe;
    lanes scale = 1 / lanes_sqrt(sine * sine + cosine * cosine);
    sine *= scale;
    cosine *= scale;
    lanes turn =
        sine * WHEEL_GET(wheel->state.steer_cosine) - cosine * WHEEL_GET(wheel->state.steer_sine);
    if (LINKED) {
        at->linkage.steer_rate = turn * work->hz;
        put_mean(wheel->state.steer_rate, lane, work, at->linkage.steer_rate);
    } else {
        WHEEL_PUT(wheel->state.steer_rate, turn * work->hz);
    }
    WHEEL_PUT(wheel->state.steer_sine, sine);
    WHEEL_PUT(wheel->state.steer_cosine, cosine);
    lanes camber = WHEEL_GET(wheel->settings.camber_sine);
    if (LINKED) {
        lanes linked = linked_camber(cars, lane, i, at->linkage.pose.camber, across * scale);
        PUT(linkage_of(cars, i)->state.camber, linked - camber);
        camber = linked;
    }
    lanes upright =
        LINKED ? lanes_sqrt(1 - camber * camber) : WHEEL_GET(wheel->settings.camber_cosine);
    return (lanes3){cosine * upright, camber, -sine * upright};
}

/* m from the centre of mass to the ground's plane, along its normal, as this substep starts. */
LANES_INLINE lanes ground_offset(const block *cars, int lane, int i, const step_work *work) {
    const wheel_ground *ground = &cars->wheels[i].ground;
    lanes offset = WHEEL_GET(ground->offset);
    if (has_unsprung(cars)) {
        lanes3 moved = l3_add_scaled(work->moved, GET3(ground->velocity),
                                     splat(-work->seconds * (float)work->substep));
        offset -= l3_dot(GET3(ground->normal), moved);
    }
    return offset;
}

/* Meets the ground's plane with the ellipsoid that base/wheel_shape.h describes. */
LANES_INLINE void find_contact(const block *cars, int lane, int i, const step_work *work,
                               wheel_work *at) {
    wheel_rows *wheel = &cars->wheels[i];
    lanes3 axle = aim_wheel(cars, lane, i, work, at);
    lanes3 normal = to_chassis(work, WHEEL_GET3(wheel->ground.normal));
    lanes3 hub = WHEEL_GET3(wheel->settings.hub);
    lanes radius2 = at->radius * at->radius;
    lanes lean = l3_dot(normal, axle);
    lanes crown = WHEEL_CROWN(radius2, WHEEL_GET(wheel->settings.half_width), lean);
    lanes extent = lanes_sqrt(floored(WHEEL_EXTENT_SQUARED(radius2, crown, lean), 1e-12F));
    hub.y += at->last_travel;
    if (LINKED) {
        hub = l3_add(hub, at->linkage.pose.shift);
    }
    lanes depth = ground_offset(cars, lane, i, work) + extent - l3_dot(normal, hub);

    lanes3 point =
        l3_add_scaled(hub, WHEEL_SUPPORT(lanes3, normal, axle, radius2, crown), -1 / extent);
    if (has_unsprung(cars)) {
        const unsprung_rows *rows = unsprung_of(cars, i);
        point = l3_add_scaled(point, normal,
                              lanes_max(GET(rows->state.squash), GET(rows->settings.slack)));
    }
    lanes3 forward =
        l3_scale(l3_cross(axle, normal), 1 / lanes_sqrt(floored(1 - lean * lean, 1e-4F)));
    lanes3 left = l3_cross(normal, forward);
    at->jacobian[FORWARD] = spatial_at(forward, point);
    at->jacobian[LEFT] = spatial_at(left, point);
    at->jacobian[NORMAL] = spatial_at(normal, point);
    at->camber = lean;
    at->point = point;
    WHEEL_PUT3(wheel->state.point, point);

    lanes3 velocity = l3_sub(l3_add(work->velocity, l3_cross(work->spin, point)),
                             to_chassis(work, WHEEL_GET3(wheel->ground.velocity)));
    at->speed = flushed(l3_dot(velocity, forward));
    at->slip[FORWARD] = at->omega * at->radius - at->speed;
    at->slip[LEFT] = flushed(-l3_dot(velocity, left));
    lanes parting = l3_dot(velocity, normal);
    if (LINKED) {
        find_contact_path(cars, lane, i, hub, at);
        at->linkage.axle = axle;
        at->linkage.parting = parting;
        at->linkage.climbing = velocity.y * normal.y - parting;
    }
    lanes cosine = LINKED ? at->linkage.slope[NORMAL] : floored(normal.y, (float)WHEEL_LEAST_SLOPE);
    at->per_cosine = 1 / cosine;
    lanes travel = at->last_travel + (depth - parting * work->seconds) * at->per_cosine;
    /* A step in the ground must not fire the vehicle off its bump stops; its own fall may. So may
     * what the load that it bears will lift it by, or it would sink into a loop. */
    lanes borne = lanes_clamp(at->load / at->rest_load - 1, 0, HARDEST_BUMP);
    lanes allowed = positive(-velocity.y) + borne * (STANDARD_GRAVITY * work->seconds);
    travel = lanes_min(travel, WHEEL_GET(wheel->settings.deepest) + allowed * work->seconds);
    at->travel =
        choose(normal.y >= (float)WHEEL_LEAST_SLOPE, floored(travel, NO_GROUND), splat(NO_GROUND));
}

/* Rolling resistance is a light brake, so it stops a wheel and never turns it back. ABS makes the
 * brake hold a speed just under the ground's, and keeps it from driving the wheel up to that. */
LANES_INLINE void set_brake(const car_rows *car, const wheel_rows *wheel, int lane,
                            const step_work *work, wheel_work *at) {
    lanes radius = at->radius;
    lanes steadying =
        -work->oversteer * WHEEL_GET(wheel->settings.side) * WHEEL_GET(wheel->settings.steer);
    lanes pedal =
        lanes_min(GET(car->state.brake) + positive(STABILITY_BRAKING * steadying), splat(1));
    lanes hand = GET(car->state.handbrake) * WHEEL_GET(wheel->settings.handbrake_torque);
    lanes rolling = WHEEL_GET(wheel->ground.rolling_resistance);
    lanes torque =
        pedal * WHEEL_GET(wheel->settings.brake_torque) + hand + rolling * at->load * radius;

    lanes speed = at->speed + GET(car->state.speed_change);
    lane_mask guarded = (IS(car->settings.abs) | (steadying > 0)) & (pedal > 0) & (hand == 0) &
                        (lanes_abs(speed) > LEAST_ABS_SPEED);
    at->aim = keep(guarded, speed * (1 - GET(car->settings.allowed_slip)) / radius);
    at->low = keep(~(guarded & (speed < 0)), -torque);
    at->high = keep(~(guarded & (speed > 0)), torque);
    lanes omega = at->omega;
    at->held = (WHEEL_IS(wheel->state.braked) | (omega == at->aim)) & (torque > 0);
    at->brake = choose(omega > at->aim, at->low, at->high);
}

LANES_INLINE lanes partner_travel(const block *cars, int lane, int i) {
    const float *items[LANES];
    for (int q = 0; q < SPREAD; q++) {
        items[4 * q] = cars->wheels[cars->layout.partner[i + q]].state.travel + lane;
    }
    return SPREAD == 1 ? lanes_load(items[0]) : quads_load(items, 0);
}

/* Finds a wheel's contact and brake, and the first guess of its slip and travel. */
LANES_INLINE void prepare_wheel(const block *cars, int lane, int i, step_work *work) {
    const car_rows *car = cars->car;
    wheel_rows *wheel = &cars->wheels[i];
    wheel_work *at = &work->wheels[i];
    at->radius = WHEEL_GET(wheel->settings.radius);
    at->inertia = WHEEL_GET(wheel->settings.inertia);
    at->rest_load = WHEEL_GET(wheel->settings.rest_load);
    at->omega = WHEEL_GET(wheel->state.omega);
    at->load = WHEEL_GET(wheel->state.load);
    at->last_travel = WHEEL_GET(wheel->state.travel);
    at->most_travel = WHEEL_GET(wheel->settings.travel);
    at->drive = cars->layout.driven ? WEIGHT(cars, 0, i) : splat(0);
    at->partner_travel = partner_travel(cars, lane, i);
    if (LINKED) {
        pose_linkage(cars, lane, i, work, at);
    }
    find_contact(cars, lane, i, work, at);
    set_brake(car, wheel, lane, work, at);
    at->ground_compliance =
        WHEEL_GET(wheel->ground.inverse_mass) * (work->seconds * (float)work->substeps);
    at->spring_lag = work->spring_lag;
    at->most_load = splat(UNLIMITED);
    if (cars->pushes) {
        at->most_load =
            choose(at->ground_compliance > 0,
                   load_spread(work->io->most_load[i] + lane, sizeof(row)), at->most_load);
        /* Ground that gives way answers a step late, which needs all of the damping. */
        at->spring_lag = keep(at->ground_compliance == 0, at->spring_lag);
    }
    at->compliance =
        work->seconds * (STANDARD_GRAVITY / CARCASS) / at->rest_load + at->ground_compliance;
    prepare_tyre(cars, lane, i, work->hz, at);
    at->slip_speed = floored(lanes_abs(at->speed), LEAST_SPEED);
    at->last_force[FORWARD] = WHEEL_GET(wheel->state.forward);
    at->last_force[LEFT] = WHEEL_GET(wheel->state.left);
    at->guess[FORWARD] = (at->slip_speed + CRAWL) * WHEEL_GET(wheel->state.guess[FORWARD]);
    at->guess[LEFT] = (at->slip_speed + CRAWL) * WHEEL_GET(wheel->state.guess[LEFT]);
    if (LINKED) {
        add_knuckle_torques(cars, lane, i, work, at);
        if (has_unsprung(cars)) {
            prepare_unsprung(cars, lane, i, work, at);
            return;
        }
        fold_in_linkage(at);
    }
    /* Over a step as long as the spring's swing, its last motion says nothing. */
    lanes swing = keep(at->load > 0, WHEEL_GET(wheel->settings.stiffness)) *
                  (STANDARD_GRAVITY * work->seconds * work->seconds);
    lanes moved = at->travel + WHEEL_GET(wheel->state.guess[NORMAL]) - at->last_travel;
    at->guess[NORMAL] = at->last_travel + moved * (at->rest_load / (at->rest_load + swing));
}

/* A bump stop's load is too unsure for a tyre to count on. */
LANES_INLINE lanes sure_load(const wheel_work *at, lanes load) {
    return lanes_min(load, 2 * (at->load + at->rest_load));
}

/* Linearises what presses on the ground: the suspension, or the tyre's spring of a wheel with mass.
 * Returns the load at the guess. */
LANES_INLINE lanes linearise_suspension(const block *cars, int lane, int i, const step_work *work,
                                        wheel_work *at) {
    lanes guess = at->guess[NORMAL];
    force_law law = has_unsprung(cars) ? tyre_spring_at(unsprung_of(cars, i), lane, work, guess, at)
                                       : suspension_at(cars, lane, i, work, guess, at);
    lanes rate = law.rate;
    lanes force = law.force + rate * (at->travel - guess);
    lanes load = law.force * at->per_cosine;
    at->touching = load > 0;
    at->guessed_load = load;
    at->rate = rate;

    /* Light ground gives way to a change of load. It usually rests on something too, so the lag
     * that this brings is kept too short to set the springs swinging. */
    lanes slope = rate * at->per_cosine * at->per_cosine * work->seconds;
    lanes lag = lanes_min(slope * at->ground_compliance, splat(MOST_GROUND_LAG));
    lanes share = keep(at->touching, 1 / (1 + lag));
    at->yielding = load > at->most_load;
    at->base[NORMAL] =
        choose(at->yielding, at->most_load, (force * at->per_cosine + lag * at->load) * share);
    at->slope[NORMAL] = keep(~at->yielding, slope * share);
    if (LINKED) {
        load = whole_load(positive(load), link_load(at, at->last_force));
    }
    at->tyre_load = sure_load(at, lanes_min(positive(load), at->most_load));
    return at->tyre_load;
}

/* Linearises the tyre about the guess: K is its secant damping, less `bend` of that along the
 * force. Behind it is the carcass' spring. Its 2 × 2 slope is split into a force that is forward
 * but skewed to the side, which alone turns the wheel, and one that is purely to the left. */
LANES_INLINE void linearise_tyre(const block *cars, int lane, int i, lanes load, lanes most_bend,
                                 wheel_work *at) {
    tyre_lanes tyre = {.slip = {at->guess[FORWARD], at->guess[LEFT]},
                       .speed = at->slip_speed,
                       .rolling = at->speed,
                       .camber = at->camber,
                       .load = load,
                       .rest_load = at->rest_load,
                       .grip = at->grip};
    secant_lanes secant = tyre_secant(cars, lane, i, tyre);
    const lanes *damping = secant.damping;
    lanes slip_x = at->guess[FORWARD] + secant.shift[FORWARD];
    lanes slip_y = at->guess[LEFT] + secant.shift[LEFT];
    lanes force_x = damping[FORWARD] * slip_x;
    lanes force_y = damping[LEFT] * slip_y;
    lanes bend = lanes_min(positive(secant.bend), most_bend);
    lanes bend_each = bend / floored(force_x * force_x + force_y * force_y, 1e-12F);
    lanes product = damping[FORWARD] * damping[LEFT];
    lanes xx = damping[FORWARD] * (1 - bend_each * (force_x * force_x));
    lanes yy = damping[LEFT] * (1 - bend_each * (force_y * force_y));
    lanes xy = -lanes_sqrt(product) * (bend_each * (force_x * force_y));
    lanes offset_x = force_x - (xx * slip_x + xy * slip_y);
    lanes offset_y = force_y - (xy * slip_x + yy * slip_y);

    lanes determinant = product * (1 - bend);
    lanes pivot = xx + at->left_compliance * determinant;
    lanes inverse = 1 / floored(pivot, 1e-20F);
    at->skew = xy * inverse;
    at->slope[FORWARD] = pivot / (1 + at->compliance * pivot + at->left_compliance * yy);
    at->slope[LEFT] = determinant * inverse;
    lanes stretch_x = at->slip[FORWARD] + secant.shift[FORWARD] +
                      at->compliance * (at->last_force[FORWARD] - offset_x);
    lanes stretch_y = at->slip[LEFT] + secant.shift[LEFT] +
                      at->left_compliance * (at->last_force[LEFT] - offset_y);
    at->base[FORWARD] = offset_x + at->slope[FORWARD] * (stretch_x + at->skew * stretch_y);
    at->base[LEFT] = offset_y - at->skew * offset_x + at->slope[LEFT] * stretch_y;
    at->skewed = at->jacobian[FORWARD];
    spatial_add_scaled(&at->skewed, &at->jacobian[LEFT], at->skew);

    at->peak = secant.mu;
    at->trail = secant.trail;
    at->moment = secant.moment;
    at->bend = bend;
    at->knee = bend * floored(secant.knee, LEAST_KNEE);
    at->along[FORWARD] = bend_each * force_x * damping[FORWARD];
    at->along[LEFT] = bend_each * force_y * damping[LEFT];
}

/* Keeps the result, and turns the wheel. From here on `omega` is the new spin. Returns where it
 * skids. */
LANES_INLINE lane_mask finish_wheel(wheel_rows *wheel, int lane, lane_mask skidded, bool has_mass,
                                    const step_work *work, wheel_work *at) {
    wheel_state *state = &wheel->state;
    lanes before = at->omega;
    lanes omega =
        choose(at->held, at->aim,
               lanes_clamp(flushed(before + at->spin_change), -MOST_WHEEL_SPIN, MOST_WHEEL_SPIN));
    lanes turn = (before + omega) * (0.5F * work->seconds);
    lanes angle = WHEEL_GET(state->angle) + turn;
    WHEEL_PUT(state->angle, angle - lanes_round(angle * (float)(1 / TSP_TAU)) * (float)TSP_TAU);
    WHEEL_PUT(wheel->turned, WHEEL_GET(wheel->turned) + turn);
    WHEEL_PUT(state->omega, omega);
    at->omega = omega;
    WHEEL_PUT(state->braked, flag(at->held));

    lanes travel = lanes_min(positive(at->end[NORMAL]), WHEEL_GET(wheel->settings.deepest));
    if (!has_mass) {
        WHEEL_PUT(state->travel_rate, (travel - at->last_travel) * work->hz);
        WHEEL_PUT(state->travel, travel);
        WHEEL_PUT(state->guess[NORMAL], at->end[NORMAL] - at->travel);
    }
    WHEEL_PUT(state->load, at->force[NORMAL]);
    WHEEL_PUT(state->forward, flushed(at->force[FORWARD]));
    WHEEL_PUT(state->left, flushed(at->force[LEFT]));

    UNROLLED for (int way = FORWARD; way <= LEFT; way++) {
        WHEEL_PUT(state->slip[way], at->end[way]);
        WHEEL_PUT(state->guess[way], flushed(at->tread[way] / (at->slip_speed + CRAWL)));
    }

    /* A skid ends at a lower speed than it begins at, so that it does not flicker. */
    lanes sliding = lanes_sqrt(at->end[FORWARD] * at->end[FORWARD] + at->end[LEFT] * at->end[LEFT]);
    lanes least =
        (1 + SKID_SLIP * lanes_abs(at->speed)) * choose(skidded, splat(SKID_END), splat(1));
    return (sliding > least) & (at->force[NORMAL] > 0);
}

#endif
