/* Choosing gears, and looking up the engine's torque. */
#include "fleet.h"

/* s that an automatic stays in any gear, and for which it refuses to kick down after shifting up.
 */
#define LEAST_HOLD 0.4F
#define KICK_DOWN_HOLD 2.0F

/* s in which it forgets a burst of throttle. */
#define DEMAND_TIME 4.0F

static float ratio_of(const tsp_gearbox_def *gearbox, int gear) {
    if (gear == 0) {
        return 0;
    }
    return gearbox->final_drive *
           (gear < 0 ? -gearbox->reverse_ratio : gearbox->ratios.values[gear - 1]);
}

/* The shift point that is the share `least` of the way up the range with no demand, and `most`
 * with all. */
static float shift_rpm(const tsp_gearbox_def *gearbox, float demand, float least, float most) {
    float share = least + (most - least) * at_most(demand * demand, 1);
    return gearbox->shift_down_rpm + (gearbox->shift_up_rpm - gearbox->shift_down_rpm) * share;
}

/* It goes by the throttle that the next gear will need, or it would shift straight back. */
static bool shifts_up(const tsp_gearbox_def *gearbox, int gear, float rpm, float demand) {
    if (gear == gearbox->ratios.count) {
        return false;
    }
    float now = gearbox->ratios.values[gear - 1];
    float next = gearbox->ratios.values[gear];
    return rpm * now > gearbox->shift_up_rpm ||
           (rpm * next > 1.1F * gearbox->shift_down_rpm &&
            rpm * now > shift_rpm(gearbox, demand * now / next, 0.2F, 1));
}

static bool shifts_down(const tsp_gearbox_def *gearbox, int gear, float rpm, float demand) {
    const float *ratios = gearbox->ratios.values;
    return gear > 1 && rpm * ratios[gear - 1] < shift_rpm(gearbox, demand, 0, 0.6F) &&
           rpm * ratios[gear - 2] < 0.85F * gearbox->shift_up_rpm;
}

static int wanted_gear(const tsp_vehicle *vehicle) {
    const vehicle_state *state = &vehicle->state;
    const tsp_gearbox_def *gearbox = &vehicle->gearbox;
    if (state->manual || state->asked_gear < 0) {
        return state->asked_gear;
    }
    if (state->gear > 0 && (state->hold_left > 0 || state->air_time > 0)) {
        return state->gear;
    }
    int gear = state->gear > 0 ? state->gear : 1;
    float rpm = CAR(state.shaft_speed) * gearbox->final_drive * (1 / RPM);
    while (shifts_up(gearbox, gear, rpm, state->demand)) {
        gear++;
    }
    while (shifts_down(gearbox, gear, rpm, state->calm_left > 0 ? 0 : state->demand)) {
        gear--;
    }
    return gear;
}

static float full_torque(const tsp_vehicle *vehicle) {
    const tsp_list *curve = &vehicle->torque_curve;
    int last = curve->count - 1;
    float place = at_most(fabsf(CAR(state.revs)) * vehicle->curve_scale, (float)last);
    int below = (int)place;
    float low = curve->values[below];
    return low + (curve->values[below < last ? below + 1 : last] - low) * (place - (float)below);
}

void tspi_run_gearbox(tsp_vehicle *vehicle, const tsp_step *step) {
    vehicle_state *state = &vehicle->state;
    float seconds = (float)step->seconds;
    state->demand = at_least(CAR(state.throttle), state->demand - seconds * (1 / DEMAND_TIME));
    int gear = wanted_gear(vehicle);
    if (gear != state->gear) {
        /* The clutch is open anyway when moving off, so that takes no time. */
        state->shift_left = gear > 0 && state->gear > 0 ? vehicle->gearbox.shift_time : 0;
        state->hold_left = state->shift_left + LEAST_HOLD;
        state->calm_left = state->gear > 0 && gear > state->gear ? KICK_DOWN_HOLD : 0;
        state->gear = gear;
        CAR(state.ratio) = ratio_of(&vehicle->gearbox, gear);
        vehicle->block->links[0].held[vehicle->lane] = 0;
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
    CAR(state.ratio) = ratio_of(&vehicle->gearbox, vehicle->state.gear);
    float revs = CAR(state.ratio) * speed;
    CAR(state.revs) = CAR(is.combustion) != 0 ? within(revs, CAR(is.idle), CAR(is.max_revs)) : revs;
    CAR(state.full_torque) = full_torque(vehicle);
}
