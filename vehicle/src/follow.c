/* Working the pedals: for two keys, for a speed, and for a drive cycle. */
#include "fleet.h"

/* s in which a driver means to close a gap in speed. */
#define PATIENCE 0.5F

/* m/s under which a vehicle counts as standing. */
#define CRAWL 0.3F

static float road_speed(const tsp_vehicle *vehicle, const tsp_rigid *rigid) {
    return (float)dv_dot(dv_sub(rigid->velocity, WHEEL3(0, ground.velocity)), rigid->axes.z);
}

tsp_controls tsp_vehicle_pedals(const tsp_vehicle *vehicle, float forward, float backward) {
    float speed = road_speed(vehicle, tsp_world_rigid(vehicle->fleet->world, vehicle->body));
    bool reversing = vehicle->state.asked_gear < 0;
    if (fabsf(speed) > 3 * CRAWL) {
        reversing = speed < 0;
    } else if ((forward > 0) != (backward > 0)) {
        reversing = backward > 0;
    }
    return (tsp_controls){.throttle = reversing ? backward : forward,
                          .brake = reversing ? forward : backward,
                          .gear = reversing ? -1 : 0};
}

typedef struct demand {
    float force;   /* N that the whole train needs */
    float braking; /* N that its brakes give at full pedal */
} demand;

static void add_demand(demand *sum, const tsp_vehicle *vehicle, float speed, float acceleration) {
    const tsp_world *world = vehicle->fleet->world;
    const tsp_rigid *rigid = tsp_world_rigid(world, vehicle->body);
    float downhill = (float)dv_dot(dv_from(tsp_world_settings(world)->gravity), rigid->axes.z);
    sum->force += CAR(is.mass) * (acceleration - downhill) + CAR(is.drag) * speed * fabsf(speed);
    for (int i = 0; i < wheel_count_of(vehicle); i++) {
        float radius = WHEEL(i, is.radius);
        float rolling = WHEEL(i, ground.rolling_resistance);
        sum->force += CAR(is.wheel_inertia) * acceleration / (radius * radius) +
                      rolling * WHEEL(i, state.load);
        sum->braking += WHEEL(i, is.brake_torque) / radius;
    }
}

/* m: the radius of the wheel that the gearbox seems to drive. */
static float driven_radius(const tsp_vehicle *vehicle) {
    float curvature = 0;
    for (int i = 0; i < wheel_count_of(vehicle); i++) {
        curvature += vehicle->block->weights[i][vehicle->lane] / WHEEL(i, is.radius);
    }
    return 1 / curvature;
}

tsp_controls tsp_vehicle_follow_speed(const tsp_vehicle *vehicle, float speed, float acceleration) {
    float now = road_speed(vehicle, tsp_world_rigid(vehicle->fleet->world, vehicle->body));
    if (speed <= 0 && acceleration <= 0 && now < CRAWL / 3) {
        return (tsp_controls){.brake = 1};
    }
    acceleration += (speed - now) / PATIENCE;
    demand need = {0, 0};
    for (const tsp_vehicle *part = vehicle; part; part = part->trailer) {
        add_demand(&need, part, now, acceleration);
    }
    /* The engine's pull goes evenly from its braking to its full torque. */
    float range = 0;
    if (vehicle->block->build.driven) {
        float leverage = fabsf(CAR(state.ratio)) / driven_radius(vehicle);
        float revs = fabsf(CAR(state.revs));
        float drag = CAR(is.engine_braking) * at_least(revs - CAR(is.idle), 0);
        float full = at_most(CAR(state.full_torque), CAR(is.max_power) / at_least(revs, 1e-3F));
        bool coupled = vehicle->block->links[0].state.held[vehicle->lane] != 0;
        need.force +=
            coupled ? leverage * (drag + CAR(is.engine_inertia) * leverage * acceleration) : 0;
        range = leverage * (full + drag);
    }
    return (tsp_controls){.throttle = clamp(need.force / at_least(range, 1e-6F), 0, 1),
                          .brake = clamp(-need.force / at_least(need.braking, 1e-6F), 0, 1)};
}

float tsp_cycle_speed(const tsp_cycle *cycle, double time) {
    if (cycle->count == 0) {
        return 0;
    }
    const tsp_cycle_point *points = cycle->points;
    size_t low = 0;
    size_t high = cycle->count - 1;
    if (time <= points[low].time || time >= points[high].time) {
        return points[time >= points[high].time ? high : low].speed;
    }
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(points[middle].time <= time ? &low : &high) = middle;
    }
    double share = (time - points[low].time) / (points[high].time - points[low].time);
    return lerp(points[low].speed, points[high].speed, (float)share);
}

tsp_controls tsp_cycle_driver(void *cycle, const tsp_vehicle *vehicle, double time,
                              double seconds) {
    /* Looking both ways rounds the cycle's corners, as a foot would. */
    double reach = dmax(seconds, 0.2);
    float gain = tsp_cycle_speed(cycle, time + reach) - tsp_cycle_speed(cycle, time - reach);
    return tsp_vehicle_follow_speed(vehicle, tsp_cycle_speed(cycle, time),
                                    gain / (float)(2 * reach));
}
