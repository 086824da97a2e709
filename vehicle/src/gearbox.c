/* Choosing gears, and looking up the engine's torque. */
#include "fleet.h"

/* s that an automatic stays in a gear, and in which it forgets a burst of throttle. */
#define LEAST_HOLD 0.5F
#define DEMAND_TIME 4.0F

static float ratio_of(const tsp_gearbox_def *gearbox, int gear) {
    if (gear == 0) {
        return 0;
    }
    return gearbox->final_drive *
           (gear < 0 ? -gearbox->reverse_ratio : gearbox->ratios.values[gear - 1]);
}

/* Both shift points rise with the demand. A shift is made only if it would not be undone at once.
 */
static int automatic_gear(const tsp_gearbox_def *gearbox, int gear, float shaft_speed,
                          float demand) {
    const float *ratios = gearbox->ratios.values;
    float rpm = shaft_speed * gearbox->final_drive * (1 / RPM);
    float span = gearbox->shift_up_rpm - gearbox->shift_down_rpm;
    float urge = demand * demand;
    float up = gearbox->shift_down_rpm + span * (0.3F + 0.7F * urge);
    float down = gearbox->shift_down_rpm + span * 0.6F * urge;
    while (gear < gearbox->ratios.count && rpm * ratios[gear - 1] > up &&
           (rpm * ratios[gear] > gearbox->shift_down_rpm ||
            rpm * ratios[gear - 1] > gearbox->shift_up_rpm)) {
        gear++;
    }
    while (gear > 1 && rpm * ratios[gear - 1] < down && rpm * ratios[gear - 2] < 0.88F * up) {
        gear--;
    }
    return gear;
}

static int wanted_gear(const tsp_vehicle *vehicle) {
    const vehicle_state *state = &vehicle->state;
    if (state->manual || state->asked_gear < 0) {
        return state->asked_gear;
    }
    if (state->gear > 0 && (state->hold_left > 0 || state->air_time > 0)) {
        return state->gear;
    }
    return automatic_gear(&vehicle->gearbox, state->gear > 0 ? state->gear : 1,
                          CAR(state.shaft_speed), state->demand);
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
        state->gear = gear;
        CAR(state.ratio) = ratio_of(&vehicle->gearbox, gear);
        vehicle->block->links[0].held[vehicle->lane] = 0;
        tspi_vehicle_event(vehicle, step->time, TSP_VEHICLE_SHIFT, gear, 0);
    }
    CAR(state.shifting) = state->shift_left > seconds / 2 ? 1.0F : 0.0F;
    state->shift_left = at_least(state->shift_left - seconds, 0);
    state->hold_left = at_least(state->hold_left - seconds, 0);
    CAR(in.full_torque) = full_torque(vehicle);
}

void tspi_settle_gearbox(tsp_vehicle *vehicle, float speed) {
    vehicle->state.demand = speed == 0 ? 0 : 0.6F;
    CAR(state.shaft_speed) = fabsf(speed);
    vehicle->state.gear = wanted_gear(vehicle);
    CAR(state.ratio) = ratio_of(&vehicle->gearbox, vehicle->state.gear);
    float revs = CAR(state.ratio) * speed;
    CAR(state.revs) = CAR(is.combustion) != 0 ? within(revs, CAR(is.idle), CAR(is.max_revs)) : revs;
    CAR(in.full_torque) = full_torque(vehicle);
}
