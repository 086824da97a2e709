#include "tour.h"

#include "common/sample.h"

#include <truespin/ground.h>

#define PROBE_COUNT 5 /* raycasts along each path that a roaming car considers */

tsp_placement lane_placement(const road *way, tsp_placement near, int *direction) {
    int index = road_nearest(way, AT(near.point.x, 0, near.point.z));
    tsp_vec3 left = road_left(way, index);
    float heading = atan2f(-left.z, left.x);
    *direction = cosf(heading - near.heading) < 0 ? -1 : 1;
    tsp_vec3 point = road_lane_point(way, index, *direction);
    return (tsp_placement){{point.x, point.y + 0.5, point.z},
                           heading + (*direction < 0 ? (float)TSP_PI : 0),
                           near.speed};
}

/* Follows the lane with the library's driver, which stays behind cars and drives through props. */
static tsp_controls follow_road(const auto_driver *self, const tsp_vehicle *vehicle, double time,
                                double seconds) {
    tsp_path_driver driver = tsp_default_path_driver(road_lane(self->way, self->direction));
    driver.speed = self->speed;
    driver.acceleration = 3;
    driver.mask = tsp_default_filter().category;
    return tsp_path_driver_controls(&driver, vehicle, time, seconds);
}

/* Probes the ground along the horizontal direction `way`, and returns a cost that grows with
 * slopes, holes and walls. Nearer ones cost more. */
static float path_cost(const auto_driver *self, tsp_dvec3 from, tsp_vec3 way) {
    const float stride = 1.5F;
    const float probe_height = 1.2F;
    float sum = 0;
    for (int step = PROBE_COUNT; step > 0; step--) {
        tsp_ray ray = tsp_ray_from((tsp_dvec3){from.x, from.y + probe_height, from.z}, way, stride);
        tsp_ray_hit hit;
        ray.static_only = true;
        bool walled = tsp_world_cast_ray(self->world, &ray, &hit) == TSP_OK;
        ray.origin =
            (tsp_dvec3){from.x + stride * way.x, from.y + probe_height, from.z + stride * way.z};
        ray.direction = AT(0, -1, 0);
        ray.length = 2.5F * probe_height;
        if (walled || tsp_world_cast_ray(self->world, &ray, &hit) != TSP_OK) {
            return sum + (float)(step * step);
        }
        float camber = tsp_vec3_dot(hit.normal, AT(way.z, 0, -way.x));
        sum += (float)step * (1 - hit.normal.y + fabsf(camber));
        from = hit.point;
    }
    return sum;
}

/* Drives without a road: it probes a fan of directions ahead, and steers towards the cheapest. */
static tsp_controls roam(const auto_driver *self, const tsp_vehicle *vehicle) {
    tsp_vehicle_state state = tsp_vehicle_get_state(vehicle);
    float heading = atan2f(state.forward.x, state.forward.z);
    float lowest_cost = INFINITY;
    float best_turn = 0;
    for (int candidate = -6; candidate <= 6; candidate++) {
        float turn = 0.17F * (float)candidate;
        tsp_vec3 way = AT(sinf(heading + turn), 0, cosf(heading + turn));
        float cost = 0.6F * fabsf(turn);
        for (int side = -1; side <= 1; side += 2) {
            tsp_dvec3 from = state.position;
            from = (tsp_dvec3){from.x + side * 0.9 * way.z, from.y, from.z - side * 0.9 * way.x};
            cost += path_cost(self, from, way);
        }
        best_turn = cost < lowest_cost ? turn : best_turn;
        lowest_cost = fminf(lowest_cost, cost);
    }
    tsp_controls controls = tsp_vehicle_follow_speed(
        vehicle, self->speed / (1 + fabsf(best_turn) + fminf(lowest_cost / 20, 1)), 0);
    controls.steer = 1.5F * best_turn;
    return controls;
}

/* Drives straight ahead at the stunt's speed, and brakes once it is past `stop_x` and upright. */
static tsp_controls run_stunt(const auto_driver *self, const tsp_vehicle *vehicle) {
    tsp_vehicle_state state = tsp_vehicle_get_state(vehicle);
    if (state.position.x < self->stop_x && state.up.y > 0.9F) {
        return (tsp_controls){.brake = 1};
    }
    tsp_controls controls = tsp_vehicle_follow_speed(vehicle, self->speed, 0);
    controls.boost = state.speed < 0.8F * self->speed;
    return controls;
}

tsp_controls auto_driver_controls(void *driver, const tsp_vehicle *vehicle, double time,
                                  double seconds) {
    const auto_driver *self = driver;
    return self->way ? follow_road(self, vehicle, time, seconds)
                     : (self->roams ? roam : run_stunt)(self, vehicle);
}
