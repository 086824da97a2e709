/* Reading a vehicle. */
#include "internal.h"
#include "tyre.h"

/* m/s: slip is reported against at least this speed, since at rest it has no meaning. */
#define LEAST_REPORTED_SPEED 0.1F

/* For the force feedback of a vehicle whose tyres have no aligning moment: how far behind its
 * middle a gripping tyre's force is taken to act, in radii. */
#define PNEUMATIC_TRAIL 0.12F

tsp_vehicle_state tsp_vehicle_get_state(const tsp_vehicle *vehicle) {
    RESOLVE(car, vehicle, NULL, (tsp_vehicle_state){0});
    GET_CHASSIS(car);
    dvec3 velocity = velocity_of(car, chassis);
    dvec3 spin = chassis->spin;
    if (car->block->pieces[PIECE_UNSPRUNG]) {
        spin = dv_add(spin, column_get(unsprung_of(car->block, 0)->state.owed_spin, car->lane));
    }
    tsp_vehicle_state state = {.position = chassis->position,
                               .rotation = dq_to_float(chassis->rotation),
                               .velocity = dv_to_float(velocity),
                               .angular_velocity = dv_to_float(spin),
                               .forward = dv_to_float(chassis->axes.z),
                               .up = dv_to_float(chassis->axes.y),
                               .left = dv_to_float(chassis->axes.x),
                               .speed = (float)dv_dot(velocity, chassis->axes.z),
                               .yaw_rate = (float)dv_dot(spin, chassis->axes.y),
                               .distance = distance_of(car, chassis),
                               .gear = car->state.gear,
                               .rpm = fabsf(CAR(state.revs)) / RPM,
                               .throttle = CAR(state.eased_throttle),
                               .steer_angle = CAR(state.steer_angle),
                               .steer_lock = CAR(state.lock_now),
                               .boost_charge = CAR(state.charge),
                               .controls = tspi_controls_of(car)};
    const powertrain_rows *powertrain = car->block->pieces[PIECE_POWERTRAIN];
    const slipstream_rows *slipstream = car->block->pieces[PIECE_SLIPSTREAM];
    state.ground_speed = speed_over_ground(car, chassis);
    tspi_read_arcade(car, &state);
    state.fuel = fuel_left(car);
    state.turbo_pressure = powertrain ? powertrain->state.pressure[car->lane] : 0;
    state.slipstream = slipstream ? slipstream->state.depth[car->lane] : 0;
    for (int i = 0; i < wheel_count_of(car); i++) {
        state.wheels_on_ground += WHEEL(i, state.load) > 0;
    }
    return state;
}

tsp_result tsp_vehicle_get_def(const tsp_vehicle *vehicle, tsp_vehicle_def *def) {
    RESOLVE(car, vehicle, NULL, TSP_STALE_ID);
    if (!def) {
        return REFUSE(TSP_INVALID, "the definition to fill is NULL");
    }
    *def = *car->def;
    return TSP_OK;
}

int tsp_vehicle_wheel_count(const tsp_vehicle *vehicle) {
    RESOLVE(car, vehicle, NULL, 0);
    return wheel_count_of(car);
}

static bool has_wheel(const vehicle_data *car, int wheel) {
    return wheel >= 0 && wheel < wheel_count_of(car);
}

tsp_wheel_state tsp_vehicle_get_wheel(const tsp_vehicle *vehicle, int wheel) {
    RESOLVE(car, vehicle, NULL, (tsp_wheel_state){0});
    if (!has_wheel(car, wheel)) {
        return (tsp_wheel_state){0};
    }
    tsp_wheel_state state = {
        .radius = WHEEL(wheel, settings.radius),
        .width = 2 * WHEEL(wheel, settings.half_width),
        .pose = tspi_wheel_sample(car, wheel).pose,
        .angle = WHEEL(wheel, state.angle),
        .turned = WHEEL(wheel, turned),
        .omega = WHEEL(wheel, state.omega),
        .steer = det_atan2f(WHEEL(wheel, state.steer_sine), WHEEL(wheel, state.steer_cosine)),
        .travel = WHEEL(wheel, state.travel),
        .load = WHEEL(wheel, state.load)};
    tspi_read_tread(car, wheel, &state);
    if (state.load > 0) {
        state.aligning_moment = WHEEL(wheel, state.moment);
        GET_CHASSIS(car);
        float passing = state.omega * state.radius - WHEEL(wheel, state.slip[0]);
        float speed = at_least(fabsf(passing), LEAST_REPORTED_SPEED);
        state.point =
            dv_add(chassis->position, dm_apply(&chassis->axes, WHEEL3(wheel, state.point)));
        state.normal = dv_to_float(WHEEL3(wheel, ground.normal));
        state.force = dv_to_float(dm_apply(&chassis->axes, WHEEL3(wheel, state.force)));
        state.grip = (tsp_tyre_force){WHEEL(wheel, state.forward), WHEEL(wheel, state.left)};
        state.slip_ratio = WHEEL(wheel, state.slip[0]) / speed;
        state.slip_angle = det_atanf(-WHEEL(wheel, state.slip[1]) / speed);
        state.skid = skid_speed(car, wheel);
        state.ground = car->supports[wheel].body;
        state.tag = car->supports[wheel].tag;
    }
    return state;
}

tsp_sample tsp_vehicle_wheel_sample(const tsp_vehicle *vehicle, int wheel) {
    RESOLVE(car, vehicle, NULL, (tsp_sample){0});
    return has_wheel(car, wheel) ? tspi_wheel_sample(car, wheel) : (tsp_sample){0};
}

/* N·m: a wheel's aligning moment, or an estimate of it if the vehicle's tyres have none. */
static float felt_moment(const vehicle_data *car, int i) {
    if (car->block->layout.tyres.aligns) {
        return WHEEL(i, state.moment);
    }
    float left = WHEEL(i, state.left);
    float peak = CAR(settings.mu) * WHEEL(i, ground.grip) * WHEEL(i, state.load);
    float used = at_most(det_hypotf(WHEEL(i, state.forward), left) / at_least(peak, 1e-9F), 1);
    return -left * PNEUMATIC_TRAIL * WHEEL(i, settings.radius) * (1 - used * used);
}

float tsp_vehicle_steering_torque(const tsp_vehicle *vehicle) {
    RESOLVE(car, vehicle, NULL, 0);
    float torque = 0;
    for (int i = 0; i < wheel_count_of(car); i++) {
        torque += WHEEL(i, settings.steer) *
                  (felt_moment(car, i) - WHEEL(i, state.left) * car->def->steering.trail);
    }
    return torque;
}

const tsp_vehicle_event *tsp_vehicle_events(const tsp_vehicle *vehicle, size_t *count) {
    *count = 0;
    RESOLVE(car, vehicle, NULL, NULL);
    *count = car->event_tick == car->fleet->ticks ? car->event_count : 0;
    return car->events;
}

tsp_body_id tsp_vehicle_body(const tsp_vehicle *vehicle) {
    RESOLVE(car, vehicle, NULL, (tsp_body_id){0});
    return car->body;
}

tsp_node_id tsp_vehicle_node(const tsp_vehicle *vehicle) {
    RESOLVE(car, vehicle, NULL, (tsp_node_id){0});
    return car->node;
}

tsp_wheel_nodes tsp_vehicle_wheel_nodes(const tsp_vehicle *vehicle, int wheel) {
    RESOLVE(car, vehicle, NULL, (tsp_wheel_nodes){0});
    return car->drawn && has_wheel(car, wheel) ? car->drawn[wheel].nodes : (tsp_wheel_nodes){0};
}

tsp_vehicle *tsp_vehicle_trailer(const tsp_vehicle *vehicle) {
    RESOLVE(car, vehicle, NULL, NULL);
    return car->trailer ? car->trailer->handle : NULL;
}
