/* Setting up a vehicle's fuel, turbo and torque converter, and refuelling it. */
#include "internal.h"

#define JOULES_IN_KWH 3.6e6F

/* A running engine burns fuel even with no load. That is modelled as extra work, at this share of
 * its peak power. */
#define IDLE_POWER_SHARE 0.02F

bool tspi_has_fuel_turbo_or_converter(const tsp_vehicle_def *def) {
    return def->engine.kind == TSP_ENGINE_COMBUSTION &&
           (def->fuel.mass > 0 || def->turbo.share > 0 || def->converter.stall_rpm > 0);
}

/* The capacity factor, in N·m for each (rad/s)²: with the wheels held, a converter absorbs this
 * times the square of the engine's speed. It is chosen to absorb the engine's full torque at
 * `stall_rpm`, with the turbo pressure that there is at that speed. */
static float converter_capacity(const tsp_vehicle_def *def) {
    float stall = def->converter.stall_rpm;
    if (stall == 0) {
        return 0;
    }
    float flow = stall / at_least(def->turbo.full_rpm, stall);
    float torque =
        tsp_engine_torque(&def->engine, stall) * (1 - def->turbo.share * (1 - flow * flow));
    return at_least(torque, 1e-3F * def->engine.max_torque) / (stall * RPM * stall * RPM);
}

void tspi_set_up_powertrain(vehicle_data *car) {
    const tsp_vehicle_def *def = car->def;
    powertrain_rows *rows = car->block->pieces[PIECE_POWERTRAIN];
    if (!rows) {
        return;
    }
    int lane = car->lane;
    const tsp_engine_def *engine = &def->engine;
    float power = at_most(engine->max_power, engine->max_torque * engine->max_rpm * RPM);
    column_put(rows->settings.tank, lane,
               dv_from(tsp_vec3_sub(def->fuel.tank, def->chassis.centre_of_mass)));
    rows->settings.consumption[lane] =
        def->fuel.mass > 0 ? def->fuel.consumption / JOULES_IN_KWH : 0;
    rows->settings.idle_flow[lane] = rows->settings.consumption[lane] * IDLE_POWER_SHARE * power;
    rows->settings.turbo_share[lane] = def->turbo.share;
    rows->settings.turbo_lag[lane] = def->turbo.lag;
    rows->settings.per_full_revs[lane] =
        def->turbo.full_rpm >= 1 ? 1 / (def->turbo.full_rpm * RPM) : 0;
    rows->settings.capacity[lane] = converter_capacity(def);
    rows->settings.torque_ratio[lane] = at_least(def->converter.torque_ratio, 1);
    if (def->converter.stall_rpm > 0) {
        /* The converter slips when the vehicle moves off. The clutch serves only to lock it up, so
         * it need not let the engine rev above idle. */
        CAR(settings.launch_revs) = CAR(settings.idle);
        rows->settings.lock_up_revs[lane] = def->converter.lock_up_rpm * RPM;
    }
}

void tspi_set_fuel(vehicle_data *car, float mass) {
    powertrain_rows *rows = car->block->pieces[PIECE_POWERTRAIN];
    if (rows && rows->state.fuel[car->lane] != mass) {
        rows->state.fuel[car->lane] = mass;
        rows->state.fuel_owed[car->lane] = 0;
    }
}
