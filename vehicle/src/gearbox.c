/* Choosing gears, and looking up the engine's torque. */
#include "fleet.h"

/* s that an automatic stays in any gear, and that it will not kick down after shifting up. */
#define LEAST_HOLD 0.4F
#define KICK_DOWN_HOLD 2.0F

/* s in which it forgets a burst of throttle. */
#define DEMAND_TIME 4.0F

static float ratio_of(const gearing *gears, int gear) {
    return gears->ratios[gear + 1];
}

/* N·m, evenly from no revs to the most. */
static float *curve_of(const gearing *gears) {
    return gears->ratios + 2 + gears->gear_count;
}

size_t tspi_gearing_floats(const tsp_vehicle_def *def) {
    return 2 + (size_t)def->gearbox.ratios.count + (size_t)def->engine.torque_curve.count;
}

void tspi_set_up_gearing(gearing *gears, const tsp_vehicle_def *def) {
    const tsp_gearbox_def *gearbox = &def->gearbox;
    const tsp_list *curve = &def->engine.torque_curve;
    *gears = (gearing){.ratios = gears->ratios,
                       .gear_count = gearbox->ratios.count,
                       .curve_count = curve->count,
                       .curve_scale = (float)(curve->count - 1) / (def->engine.max_rpm * RPM),
                       .shift_time = gearbox->shift_time,
                       .shift_up = gearbox->shift_up_rpm * RPM,
                       .shift_down = gearbox->shift_down_rpm * RPM};
    gears->ratios[0] = -gearbox->reverse_ratio * gearbox->final_drive;
    gears->ratios[1] = 0;
    for (int i = 0; i < gears->gear_count; i++) {
        gears->ratios[2 + i] = gearbox->ratios.values[i] * gearbox->final_drive;
    }
    for (int i = 0; i < curve->count; i++) {
        curve_of(gears)[i] = curve->values[i] * def->engine.max_torque;
    }
}

/* The shift point that is the share `least` of the way up the range with no demand, and `most`
 * with all. */
static float shift_point(const gearing *gears, float demand, float least, float most) {
    float share = least + (most - least) * at_most(demand * demand, 1);
    return gears->shift_down + (gears->shift_up - gears->shift_down) * share;
}

/* It goes by the throttle that the next gear will need, or it would shift straight back. */
static bool shifts_up(const gearing *gears, int gear, float speed, float demand) {
    if (gear == gears->gear_count) {
        return false;
    }
    float now = ratio_of(gears, gear);
    float next = ratio_of(gears, gear + 1);
    return speed * now > gears->shift_up ||
           (speed * next > 1.1F * gears->shift_down &&
            speed * now > shift_point(gears, demand * now / next, 0.2F, 1));
}

static bool shifts_down(const gearing *gears, int gear, float speed, float demand) {
    return gear > 1 && speed * ratio_of(gears, gear) < shift_point(gears, demand, 0, 0.6F) &&
           speed * ratio_of(gears, gear - 1) < 0.85F * gears->shift_up;
}

/* Braking into a bend, it keeps its demand and a gear that is fit for the way out. */
static bool is_braking(const tsp_vehicle *vehicle) {
    return CAR(state.brake) > 0.1F;
}

static int wanted_gear(const tsp_vehicle *vehicle) {
    const vehicle_state *state = &vehicle->state;
    if (state->manual || state->asked_gear < 0) {
        return state->asked_gear;
    }
    if (state->gear > 0 && (state->hold_left > 0 || state->air_time > 0)) {
        return state->gear;
    }
    int gear = state->gear > 0 ? state->gear : 1;
    float speed = CAR(state.shaft_speed);
    while (shifts_up(&vehicle->gearing, gear, speed, is_braking(vehicle) ? 1 : state->demand)) {
        gear++;
    }
    while (shifts_down(&vehicle->gearing, gear, speed, state->calm_left > 0 ? 0 : state->demand)) {
        gear--;
    }
    return gear;
}

static float full_torque(const tsp_vehicle *vehicle) {
    const float *curve = curve_of(&vehicle->gearing);
    int last = vehicle->gearing.curve_count - 1;
    float place = at_most(fabsf(CAR(state.revs)) * vehicle->gearing.curve_scale, (float)last);
    int below = (int)place;
    return lerp(curve[below], curve[below < last ? below + 1 : last], place - (float)below);
}

void tspi_run_gearbox(tsp_vehicle *vehicle, const tsp_step *step) {
    vehicle_state *state = &vehicle->state;
    float seconds = (float)step->seconds;
    float forgotten = is_braking(vehicle) ? 0 : seconds * (1 / DEMAND_TIME);
    state->demand = at_least(CAR(state.throttle), state->demand - forgotten);
    int gear = wanted_gear(vehicle);
    if (gear != state->gear) {
        /* The clutch is open anyway when moving off, so that takes no time. */
        state->shift_left = gear > 0 && state->gear > 0 ? vehicle->gearing.shift_time : 0;
        state->hold_left = state->shift_left + LEAST_HOLD;
        state->calm_left = state->gear > 0 && gear > state->gear ? KICK_DOWN_HOLD : 0;
        state->gear = gear;
        CAR(state.ratio) = ratio_of(&vehicle->gearing, gear);
        vehicle->block->links[0].state.held[vehicle->lane] = 0;
        tspi_vehicle_event(vehicle, step->time, TSP_VEHICLE_SHIFT, gear, 0);
    }
    CAR(state.shifting) = state->shift_left > seconds / 2 ? 1.0F : 0.0F;
    state->shift_left = at_least(state->shift_left - seconds, 0);
    state->hold_left = at_least(state->hold_left - seconds, 0);
    state->calm_left = at_least(state->calm_left - seconds, 0);
    CAR(state.full_torque) = full_torque(vehicle);
}

void tspi_settle_gearbox(tsp_vehicle *vehicle, float speed) {
    vehicle->state.demand = speed == 0 ? 0 : 0.6F;
    CAR(state.shaft_speed) = fabsf(speed);
    vehicle->state.gear = wanted_gear(vehicle);
    CAR(state.ratio) = ratio_of(&vehicle->gearing, vehicle->state.gear);
    float revs = CAR(state.ratio) * speed;
    CAR(state.revs) = CAR(is.combustion) != 0 ? clamp(revs, CAR(is.idle), CAR(is.max_revs)) : revs;
    CAR(state.full_torque) = full_torque(vehicle);
}
