/* What a combustion engine may have besides: fuel, a turbo and a torque converter. All of these
 * functions need a block that has PIECE_POWERTRAIN. */
#ifndef VEHICLE_POWERTRAIN_LANES_H
#define VEHICLE_POWERTRAIN_LANES_H

#include "step_lanes.h"

/* Pressure is lost this many times as fast as it is built. */
#define BLOW_OFF_RATE 2.0F

/* The speed ratio from which a converter multiplies no torque, and is a plain fluid coupling. */
#define COUPLING_POINT 0.85F

/* The lock-up clutch opens again at this share of the revs at which it closes. */
#define UNLOCK_SHARE 0.85F

LANES_INLINE powertrain_rows *powertrain_of(const block *cars) {
    return cars->pieces[PIECE_POWERTRAIN];
}

/* Where a vehicle that burns fuel has none left. */
LANES_INLINE lane_mask is_out_of_fuel(const powertrain_rows *rows, int lane) {
    return IS(rows->settings.consumption) & (GET(rows->state.fuel) <= 0);
}

/* The share of its full torque that the engine can give now. */
LANES_INLINE lanes available_share(const powertrain_rows *rows, int lane) {
    lanes missing = GET(rows->settings.turbo_share) * (1 - GET(rows->state.pressure));
    return keep(~is_out_of_fuel(rows, lane), 1 - missing);
}

/* The pressure follows the exhaust's flow with a first-order lag. A compressor's pressure goes with
 * the square of its speed, until the wastegate holds it. */
LANES_INLINE void spool_turbo(const car_rows *car, powertrain_rows *rows, int lane, float seconds) {
    lanes flow = lanes_min(GET(car->state.revs) * GET(rows->settings.per_full_revs), splat(1));
    flow = choose(IS(rows->settings.per_full_revs), flow, splat(1));
    lanes pressure = GET(rows->state.pressure);
    lanes gap = GET(car->state.eased_throttle) * flow * flow - pressure;
    lanes time = choose(gap < 0, splat(BLOW_OFF_RATE * seconds), splat(seconds));
    pressure += gap * time / (time + GET(rows->settings.turbo_lag));
    PUT(rows->state.pressure, keep(IS(rows->settings.turbo_share), flushed(pressure)));
}

/* Burns fuel for the work done at the crankshaft, and for keeping the engine turning. A step's burn
 * can be smaller than the last digit of what is left, so this is Kahan's compensated sum. */
LANES_INLINE void burn_fuel(powertrain_rows *rows, int lane, lanes power, float seconds) {
    lanes fuel = GET(rows->state.fuel);
    lanes flow = GET(rows->settings.consumption) * positive(power) + GET(rows->settings.idle_flow);
    lanes burnt = flow * seconds + GET(rows->state.fuel_owed);
    lanes left = positive(fuel - burnt);
    PUT(rows->state.fuel_owed, keep(left > 0, burnt - (fuel - left)));
    PUT(rows->state.fuel, left);
}

/* A torque converter in one step. */
typedef struct converter_work {
    lane_mask open; /* there is a converter, and its lock-up clutch is open */
    lanes damping;  /* N·m on the pump for each rad/s by which it outruns the turbine */
    lanes gain;     /* the turbine's torque ÷ the pump's */
} converter_work;

/* With the speed ratio s = turbine ÷ pump, the pump takes capacity · pump² · (1 − s⁴). That is
 * damping · (pump − turbine), and the same form brakes the turbine when it is the faster. The gain
 * falls evenly from the torque ratio at stall to 1 at the coupling point. */
LANES_INLINE converter_work run_converter(powertrain_rows *rows, int lane, lanes pump,
                                          lanes turbine) {
    lanes lock_up = GET(rows->settings.lock_up_revs) *
                    choose(IS(rows->state.locked_up), splat(UNLOCK_SHARE), splat(1));
    lane_mask locked = (lock_up > 0) & (turbine > lock_up);
    lanes faster = floored(lanes_max(pump, lanes_abs(turbine)), 1e-3F);
    lanes ratio = positive(lanes_min(pump, turbine)) / faster;
    lanes stalled = keep(pump > turbine, positive(1 - ratio * (1 / COUPLING_POINT)));
    converter_work made = {.open = IS(rows->settings.capacity) & ~locked,
                           .damping = GET(rows->settings.capacity) * faster * (1 + ratio) *
                                      (1 + ratio * ratio)};
    made.gain = 1 + keep(made.open, (GET(rows->settings.torque_ratio) - 1) * stalled);
    PUT(rows->state.locked_up, flag(locked));
    return made;
}

/* The fuel is a point mass m at the tank, which the model carries, so that the physics engine's
 * body keeps its mass. Along the chassis' axis k, with the Jacobian J of that point, it pushes on
 * the chassis with m · (g − the centripetal acceleration − J·Δv ÷ h), or base − slope · J·Δv. */
typedef struct fuel_force {
    spatial jacobian;
    lanes base, slope;
} fuel_force;

LANES_INLINE fuel_force fuel_force_along(const powertrain_rows *rows, int lane,
                                         const step_work *work, int k) {
    lanes mass = GET(rows->state.fuel);
    lanes3 tank = GET3(rows->settings.tank);
    lanes3 axis = l3_splat((float)(k == 0), (float)(k == 1), (float)(k == 2));
    lanes3 pull = l3_sub(work->gravity, l3_cross(work->spin, l3_cross(work->spin, tank)));
    return (fuel_force){spatial_at(axis, tank), mass * l3_dot(pull, axis), mass * work->hz};
}

/* After the solve: adds the fuel's weight and inertia to the chassis' force and torque. */
LANES_INLINE void add_fuel_force(const powertrain_rows *rows, int lane, const step_work *work,
                                 lanes3 *force, lanes3 *torque) {
    spatial sum = spatial_of(*force, *torque);
    UNROLLED for (int k = 0; k < 3; k++) {
        fuel_force fuel = fuel_force_along(rows, lane, work, k);
        lanes change = spatial_dot(&fuel.jacobian, &work->velocity_change);
        spatial_add_scaled(&sum, &fuel.jacobian, fuel.base - fuel.slope * change);
    }
    *force = (lanes3){sum.at[0], sum.at[1], sum.at[2]};
    *torque = (lanes3){sum.at[3], sum.at[4], sum.at[5]};
}

#endif
