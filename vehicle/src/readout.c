/* Reading a vehicle. */
#include "fleet.h"

/* m/s: slip is reported against at least this speed, since at rest it has no meaning. */
#define LEAST_REPORTED_SPEED 0.1F

/* How far behind its middle a gripping tyre's force acts, in radii. */
#define PNEUMATIC_TRAIL 0.12F

tsp_vehicle_state tsp_vehicle_get_state(const tsp_vehicle *vehicle) {
    const tsp_rigid *rigid = tsp_world_rigid(vehicle->fleet->world, vehicle->body);
    tsp_vehicle_state state = {.position = rigid->position,
                               .rotation = dq_to_float(rigid->rotation),
                               .velocity = dv_to_float(rigid->velocity),
                               .angular_velocity = dv_to_float(rigid->spin),
                               .forward = dv_to_float(rigid->axes.z),
                               .up = dv_to_float(rigid->axes.y),
                               .left = dv_to_float(rigid->axes.x),
                               .speed = (float)dv_dot(rigid->velocity, rigid->axes.z),
                               .yaw_rate = (float)dv_dot(rigid->spin, rigid->axes.y),
                               .distance = distance_of(vehicle, rigid),
                               .gear = vehicle->state.gear,
                               .rpm = fabsf(CAR(state.revs)) / RPM,
                               .throttle = CAR(state.eased_throttle),
                               .steer_angle = CAR(state.steer_angle),
                               .steer_lock = CAR(state.lock_now),
                               .boost_charge = CAR(state.charge),
                               .controls = tspi_controls_of(vehicle)};
    for (int i = 0; i < wheel_count_of(vehicle); i++) {
        state.wheels_on_ground += WHEEL(i, state.load) > 0;
    }
    return state;
}

int tsp_vehicle_wheel_count(const tsp_vehicle *vehicle) {
    return wheel_count_of(vehicle);
}

static bool has_wheel(const tsp_vehicle *vehicle, int wheel) {
    return wheel >= 0 && wheel < wheel_count_of(vehicle);
}

tsp_wheel_state tsp_vehicle_get_wheel(const tsp_vehicle *vehicle, int wheel) {
    if (!has_wheel(vehicle, wheel)) {
        return (tsp_wheel_state){0};
    }
    tsp_wheel_state state = {
        .radius = WHEEL(wheel, is.radius),
        .width = 2 * CAR(is.half_width),
        .pose = tspi_wheel_pose(vehicle, wheel),
        .angle = WHEEL(wheel, state.angle),
        .turned = WHEEL(wheel, turned),
        .omega = WHEEL(wheel, state.omega),
        .steer = atan2f(WHEEL(wheel, state.steer_sine), WHEEL(wheel, state.steer_cosine)),
        .travel = WHEEL(wheel, state.travel),
        .load = WHEEL(wheel, state.load)};
    if (state.load > 0) {
        const tsp_rigid *rigid = tsp_world_rigid(vehicle->fleet->world, vehicle->body);
        float passing = state.omega * state.radius - WHEEL(wheel, state.slip[0]);
        float speed = at_least(fabsf(passing), LEAST_REPORTED_SPEED);
        state.point = dv_add(rigid->position, dm_apply(&rigid->axes, WHEEL3(wheel, state.point)));
        state.normal = dv_to_float(WHEEL3(wheel, ground.normal));
        state.force = dv_to_float(dm_apply(&rigid->axes, WHEEL3(wheel, state.force)));
        state.grip = (tsp_tyre_force){WHEEL(wheel, state.forward), WHEEL(wheel, state.left)};
        state.slip_ratio = WHEEL(wheel, state.slip[0]) / speed;
        state.slip_angle = atanf(-WHEEL(wheel, state.slip[1]) / speed);
        state.skid = skid_speed(vehicle, wheel);
        state.ground = vehicle->footings[wheel].body;
        state.tag = vehicle->footings[wheel].tag;
    }
    return state;
}

float tsp_vehicle_steering_torque(const tsp_vehicle *vehicle) {
    float torque = 0;
    for (int i = 0; i < wheel_count_of(vehicle); i++) {
        float left = WHEEL(i, state.left);
        float peak = CAR(is.mu) * WHEEL(i, ground.grip) * WHEEL(i, state.load);
        float used = at_most(hypotf(WHEEL(i, state.forward), left) / at_least(peak, 1e-9F), 1);
        float trail = vehicle->trail + PNEUMATIC_TRAIL * WHEEL(i, is.radius) * (1 - used * used);
        torque -= WHEEL(i, is.steer) * left * trail;
    }
    return torque;
}

const tsp_vehicle_event *tsp_vehicle_events(const tsp_vehicle *vehicle, size_t *count) {
    *count = vehicle->event_tick == vehicle->fleet->ticks ? vehicle->event_count : 0;
    return vehicle->events;
}

tsp_body_id tsp_vehicle_body(const tsp_vehicle *vehicle) {
    return vehicle->body;
}

tsp_node_id tsp_vehicle_node(const tsp_vehicle *vehicle) {
    return tsp_body_node(vehicle->fleet->world, vehicle->body);
}

tsp_wheel_nodes tsp_vehicle_wheel_nodes(const tsp_vehicle *vehicle, int wheel) {
    return vehicle->drawn && has_wheel(vehicle, wheel) ? vehicle->drawn[wheel].nodes
                                                       : (tsp_wheel_nodes){0};
}

tsp_vehicle *tsp_vehicle_trailer(const tsp_vehicle *vehicle) {
    return vehicle->trailer;
}

tsp_joint_id tsp_vehicle_hitch_joint(const tsp_vehicle *vehicle) {
    return vehicle->coupling ? vehicle->coupling->joint : (tsp_joint_id){0, 0};
}
