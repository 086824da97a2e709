/* A wheel's tyre in a step, whatever its model: its secant for the solve, its relaxation, and then
 * its aligning moment, temperature and wear. */
#ifndef VEHICLE_TYRE_STEP_LANES_H
#define VEHICLE_TYRE_STEP_LANES_H

#include "magic_formula_lanes.h"
#include "step_lanes.h"

/* Under this many m/s the relaxation length shrinks with the square of the speed. A slow vehicle
 * would sway on its carcasses otherwise, since only rolling damps them. */
#define FULL_RELAXATION_SPEED 5.0F

#define COOLING_SPEED 10.0F /* m/s that double a tread's cooling */

#define TREAD_GET(of) load_spread((of) + lane, sizeof(tread_rows))
#define TREAD_PUT(of, value) store_spread((of) + lane, sizeof(tread_rows), value)

/* The terms of the wheels from `i` on, given the rows of the first tyre and of the second. */
LANES_INLINE term_source terms_of(const block *cars, int lane, int i, const void *first,
                                  const void *second) {
    term_source terms = {.single = false};
    for (int q = 0; q < SPREAD; q++) {
        terms.at[4 * q] = (const float *)(has_second(&cars->layout, i + q) ? second : first) + lane;
    }
    return terms;
}

LANES_INLINE term_source tyre_terms_of(const block *cars, int lane, int i) {
    return terms_of(cars, lane, i, cars->car->settings.tyre, cars->pieces[PIECE_SECOND_TYRE]);
}

LANES_INLINE tread_rows *tread_of(const block *cars, int i) {
    return (tread_rows *)cars->pieces[PIECE_TREAD] + i;
}

/* The temperature's distance from the best one, in units of the temperature range. */
LANES_INLINE lanes temperature_excess(const tread_rows *tread, int lane) {
    return (TREAD_GET(tread->state.temperature) - TREAD_GET(tread->settings.best_temperature)) *
           TREAD_GET(tread->settings.per_range);
}

/* The factor on friction from a tread's temperature and wear. */
LANES_INLINE lanes tread_grip(const tread_rows *tread, int lane) {
    lanes excess = temperature_excess(tread, lane);
    return TREAD_GRIP(excess, TREAD_GET(tread->settings.temperature_loss),
                      TREAD_GET(tread->state.wear), TREAD_GET(tread->settings.worn_loss));
}

/* Finds a tyre's grip in this step, and its relaxation, which is a carcass that gives sideways. */
LANES_INLINE void prepare_tyre(const block *cars, int lane, int i, float hz, wheel_work *at) {
    const term_source source = tyre_terms_of(cars, lane, i);
    const term_source *terms = &source;
    at->grip = WHEEL_GET(cars->wheels[i].ground.grip);
    if (cars->pieces[PIECE_TREAD]) {
        at->grip *= tread_grip(tread_of(cars, i), lane);
    }
    at->mu = TYRE_TERM(mu) * at->grip;
    at->left_compliance = at->compliance;
    if (cars->layout.tyres.relaxes) {
        lanes share = lanes_min(lanes_abs(at->speed) * (1 / FULL_RELAXATION_SPEED), splat(1));
        at->left_compliance += flushed(share * share) * TYRE_TERM(carcass) * hz /
                               nominal_load_of(terms, at->rest_load);
    }
}

static inline tyre_motion motion_in_lane(const tyre_lanes *at, int k) {
    return (tyre_motion){.slip = {at->slip[0][k], at->slip[1][k]},
                         .speed = copysignf(at->speed[k], at->rolling[k]),
                         .camber = at->camber[k],
                         .load = at->load[k],
                         .grip = at->grip[k]};
}

/* Calls hooks one lane at a time. Only the kernel with a vehicle in each lane has them. */
static inline secant_lanes hook_tyre(const block *cars, int lane, int i, const tyre_lanes *at) {
    secant_lanes all = {.knee = splat(1)};
    for (int k = 0; k < LANES && lane + k < cars->count; k++) {
        if (at->load[k] > 0) {
            tyre_motion motion = motion_in_lane(at, k);
            hook_secant one = tspi_hook_secant(cars->vehicles[lane + k], i, &motion);
            for (int way = FORWARD; way <= LEFT; way++) {
                all.damping[way][k] = one.damping[way];
                all.shift[way][k] = one.shift[way];
            }
            all.bend[k] = one.bend;
            all.mu[k] = one.mu;
            all.moment[k] = one.moment;
        }
    }
    return all;
}

/* It is not inlined, so that it takes no registers from vehicles on the default tyre. */
static __attribute__((noinline)) void other_tyre(const block *cars, int lane, int i,
                                                 const tyre_lanes *at, secant_lanes *secant) {
    tyre_law law = law_of(&cars->layout, i);
    if (law == LAW_TMEASY) {
        term_source terms = tyre_terms_of(cars, lane, i);
        *secant = tmeasy_tyre(&terms, at);
    } else if (law == LAW_FORMULA) {
        term_source terms = terms_of(cars, lane, i, cars->pieces[PIECE_FORMULA],
                                     cars->pieces[PIECE_SECOND_FORMULA]);
        lanes side = choose(WHEEL_GET(cars->wheels[i].settings.side) < 0, splat(-1), splat(1));
        *secant = formula_tyre(&terms, at, side, cars->layout.tyres.aligns);
    } else if (SPREAD == 1) {
        *secant = hook_tyre(cars, lane, i, at);
    }
}

/* Describes the tyres of the wheels from `i` on at a slip. */
LANES_INLINE secant_lanes tyre_secant(const block *cars, int lane, int i, tyre_lanes at) {
    term_source terms = tyre_terms_of(cars, lane, i);
    secant_lanes secant;
    if (law_of(&cars->layout, i) == LAW_PARABOLA) {
        secant = parabola_tyre(&terms, &at);
    } else {
        /* Copies are passed, so that the originals can stay in registers. */
        tyre_lanes given = at;
        secant_lanes found = {0};
        other_tyre(cars, lane, i, &given, &found);
        secant = found;
    }
    if (cars->layout.tyres.aligns) {
        secant.trail += plain_trail(&terms, &at, secant.bend);
    }
    return secant;
}

/* Adds the last step's aligning moments to the forces that the solve knows of. Without them it
 * would find the tyres' slips for another yaw rate than the chassis gets. */
LANES_INLINE void expect_aligning_moments(const block *cars, int lane, const step_work *work,
                                          spatial *force) {
    EACH_WHEEL(cars, i) {
        lanes moment = WHEEL_GET(cars->wheels[i].state.moment);
        for (int k = 0; k < 3; k++) {
            add_wheels(&force->at[3 + k], work->wheels[i].jacobian[NORMAL].at[k] * moment);
        }
    }
}

/* Sliding and rolling heat a tread, and the air cools it. Sliding wears it, up
 * to twice as fast when it is too hot. */
LANES_INLINE void age_tread(const block *cars, int lane, int i, const wheel_work *at,
                            float seconds) {
    tread_rows *tread = tread_of(cars, i);
    lanes speed = lanes_abs(at->speed);
    lanes sliding =
        lanes_abs(at->force[FORWARD] * at->end[FORWARD] + at->force[LEFT] * at->end[LEFT]);
    lanes rolling =
        WHEEL_GET(cars->wheels[i].settings.rolling_resistance) * at->force[NORMAL] * speed;
    lanes too_hot = positive(temperature_excess(tread, lane));
    lanes worn = sliding * seconds * TREAD_GET(tread->settings.per_life);
    lanes wear = TREAD_GET(tread->state.wear) + flushed(worn * (1 + OFF_TEMPERATURE(too_hot)));
    TREAD_PUT(tread->state.wear, lanes_clamp(wear, 0, 1));

    lanes temperature = TREAD_GET(tread->state.temperature);
    lanes cooling = TREAD_GET(tread->settings.cooling) * (1 + speed * (1 / COOLING_SPEED));
    lanes excess = temperature - TREAD_GET(tread->settings.air_temperature);
    temperature += TREAD_GET(tread->settings.warms) *
                   TREAD_WARMING(sliding + rolling, excess, cooling,
                                 TREAD_GET(tread->settings.heat_capacity), seconds);
    TREAD_PUT(tread->state.temperature,
              lanes_clamp(flushed(temperature), LEAST_TEMPERATURE, MOST_TEMPERATURE));
}

static __attribute__((noinline)) void advance_hooks(const block *cars, int lane, int i,
                                                    const wheel_work *at, float seconds) {
    tyre_lanes tyre = {.slip = {at->end[FORWARD], at->end[LEFT]},
                       .speed = at->slip_speed,
                       .rolling = at->speed,
                       .camber = at->camber,
                       .load = at->force[NORMAL],
                       .grip = at->grip};
    for (int k = 0; k < LANES && lane + k < cars->count; k++) {
        tyre_motion motion = motion_in_lane(&tyre, k);
        tspi_advance_hook(cars->vehicles[lane + k], i, &motion, seconds);
    }
}

/* Brings a tyre's state to the step's end, and adds its aligning moment to `torque`. That comes
 * from rolling, so it turns round in reverse, and fades out under 1 m/s. */
LANES_INLINE void finish_tyre(const block *cars, int lane, int i, const wheel_work *at,
                              float seconds, lanes3 *torque) {
    if (SPREAD == 1 && cars->pieces[PIECE_HOOK_STATE]) {
        advance_hooks(cars, lane, i, at, seconds);
    }
    if (cars->pieces[PIECE_TREAD]) {
        age_tread(cars, lane, i, at, seconds);
    }
    if (!cars->layout.tyres.aligns) {
        return;
    }
    lanes rolled = keep(at->force[NORMAL] > 0, lanes_clamp(at->speed, -1, 1));
    lanes moment = flushed((at->moment - at->trail * at->force[LEFT]) * rolled);
    WHEEL_PUT(cars->wheels[i].state.moment, moment);
    const lanes *normal = at->jacobian[NORMAL].at;
    *torque = l3_add_scaled(*torque, (lanes3){normal[0], normal[1], normal[2]}, moment);
}

#endif
