#include "tour.h"

#include "common/sketch.h"

#include <truespin/ground.h>

#define LANE (ROAD_HALF_WIDTH / 2)
#define CORNERING 3.0F /* m/s² */
#define BRAKING 2.5F   /* m/s² */
#define SIGHT 45.0F    /* m */

static tsp_vec3 lane_point(const road *way, int index, int direction) {
    return tsp_vec3_add_scaled(road_point(way, index), road_left(way, index),
                               -LANE * (float)direction);
}

tsp_placement lane_placement(const road *way, tsp_placement near, int *direction) {
    int index = road_nearest(way, AT(near.point.x, 0, near.point.z));
    tsp_vec3 left = road_left(way, index);
    float heading = atan2f(-left.z, left.x);
    *direction = cosf(heading - near.heading) < 0 ? -1 : 1;
    tsp_vec3 point = lane_point(way, index, *direction);
    return (tsp_placement){{point.x, point.y + 0.5, point.z},
                           heading + (*direction < 0 ? (float)TSP_PI : 0),
                           near.speed};
}

/* How far it could go that way; another car counts, and so does ground if `mask` says so. */
static float room(const tourist *self, const tsp_vehicle *vehicle, tsp_vec3 way, uint32_t mask) {
    tsp_ray ray = tsp_ray_from(tsp_vehicle_get_state(vehicle).position, way, SIGHT);
    ray.origin.y += 0.3;
    ray.radius = self->way ? 0.6F : 0;
    ray.mask = mask;
    ray.ignore = tsp_vehicle_body(vehicle);
    tsp_ray_hit hit;
    return tsp_world_cast_ray(self->world, &ray, &hit) == TSP_OK && hit.normal.y < 0.7F
               ? (float)hit.distance
               : SIGHT;
}

/* The fastest from which it can brake for each bend in sight. */
static float safe_speed(const tourist *self, int index) {
    float speed = self->speed;
    for (int step = 0; (float)step * ROAD_STEP < SIGHT; step += 2) {
        int at = index + self->direction * step;
        float curvature =
            tsp_vec3_distance(road_left(self->way, at - 1), road_left(self->way, at + 1)) /
            (2 * ROAD_STEP);
        speed = fminf(
            speed, sqrtf(CORNERING / (curvature + 1e-6F) + 2 * BRAKING * ROAD_STEP * (float)step));
    }
    return speed;
}

/* Pure pursuit: it steers along the arc that meets its lane a little way ahead. */
static tsp_controls follow_road(const tourist *self, const tsp_vehicle *vehicle) {
    tsp_vehicle_state state = tsp_vehicle_get_state(vehicle);
    tsp_vec3 here = AT(state.position.x, state.position.y, state.position.z);
    int index = road_nearest(self->way, here);
    tsp_vec3 forward = tsp_vec3_cross(road_left(self->way, index), AT(0, 1, 0));
    float passed = tsp_vec3_dot(tsp_vec3_sub(here, road_point(self->way, index)), forward);
    float ahead = (passed + (float)self->direction * (5 + 0.55F * fabsf(state.speed))) / ROAD_STEP;
    int goal = index + (int)floorf(ahead);
    tsp_vec3 aim = tsp_vec3_sub(tsp_vec3_lerp(lane_point(self->way, goal, self->direction),
                                              lane_point(self->way, goal + 1, self->direction),
                                              ahead - floorf(ahead)),
                                here);
    float curvature =
        2 * tsp_vec3_dot(aim, AT(state.forward.z, 0, -state.forward.x)) / tsp_vec3_dot(aim, aim);
    float wheelbase =
        tsp_vehicle_get_wheel(vehicle, 0).pose.position.z -
        tsp_vehicle_get_wheel(vehicle, tsp_vehicle_wheel_count(vehicle) - 1).pose.position.z;

    float gap = room(self, vehicle, AT(aim.x, aim.y + 0.5, aim.z), ~TOWN_CATEGORY);
    float speed = fminf(safe_speed(self, index),
                        gap < SIGHT ? sqrtf(4 * BRAKING * fmaxf(gap - 6, 0)) : INFINITY);
    tsp_controls controls = tsp_vehicle_follow_speed(vehicle, speed, 0);
    controls.throttle = fminf(controls.throttle, 0.7F);
controls.steer = state.steer_lock > 0 ? atanf(curvature * wheelbase) / state.steer_lock : 25 * curvature;
    return controls;
}

/* It turns towards the side with more room, and slows for what is ahead. */
static tsp_controls roam(const tourist *self, const tsp_vehicle *vehicle) {
    tsp_vehicle_state state = tsp_vehicle_get_state(vehicle);
    float left =
        room(self, vehicle, tsp_vec3_add_scaled(state.forward, state.left, 0.5F), UINT32_MAX);
    float right =
        room(self, vehicle, tsp_vec3_add_scaled(state.forward, state.left, -0.5F), UINT32_MAX);
    float ahead = room(self, vehicle, state.forward, UINT32_MAX);
    tsp_controls controls = tsp_vehicle_follow_speed(vehicle, fminf(self->speed, 2 + ahead / 3), 0);
    controls.steer = 4 / right - 4 / left + (ahead < 12 ? copysignf(1, left - right) : 0);
    return controls;
}

tsp_controls tourist_drive(void *driver, const tsp_vehicle *vehicle, double time, double seconds) {
    const tourist *self = driver;
    if (time + seconds / 2 > self->stop_at) {
        return (tsp_controls){.brake = 1};
    }
    if (self->way || self->roams) {
        return self->way ? follow_road(self, vehicle) : roam(self, vehicle);
    }
    tsp_controls controls = tsp_vehicle_follow_speed(vehicle, self->speed, 0);
    controls.boost = tsp_vehicle_get_state(vehicle).speed < 0.85F * self->speed;
    return controls;
}
