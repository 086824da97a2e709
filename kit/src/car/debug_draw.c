/* Draws what tsp_tick_settings switches on: tick ghosts, forces and collision lines. */
#include <truespin/body.h>
#include <truespin/debug_lines.h>
#include <truespin/tick_settings.h>

#include "kit.h"

#define DEBUG_LINE_REACH 25 /* m around the car */

/* Draws transparent copies of the car at the two ticks that the frame lies between. */
static void draw_ticks(const tsp_drawn_car *car, const tsp_frame *frame) {
    for (int tick = 0; tick < 2; tick++) {
        tsp_car_draw_options options = {.ghost = tsp_rgba(tick ? 0xffb238 : 0x58c4ff, 0.3F),
                                        .frozen = true,
                                        .fraction = (float)tick};
        tsp_car_look_draw(car->look, car->scene, frame, &car->nodes, options);
    }
}

/* Draws arrows for each tyre's load and friction force, and one for the car's velocity. */
static void draw_forces(const tsp_drawn_car *car) {
    tsp_renderer *renderer = car->renderer;
    float metres_a_newton = car->bounds.high.y * 2.5F / (9.81F * car->file.vehicle.chassis.mass);
    for (const tsp_vehicle *unit = car->vehicle; unit; unit = tsp_vehicle_trailer(unit)) {
        for (int i = 0; i < tsp_vehicle_wheel_count(unit); i++) {
            tsp_wheel_state wheel = tsp_vehicle_get_wheel(unit, i);
            if (wheel.load > 0) {
                tsp_vec3 hub =
                    tsp_node_drawn_pose(car->scene, tsp_vehicle_wheel_nodes(unit, i).hub).position;
                tsp_vec3 foot = tsp_vec3_add_scaled(hub, wheel.normal, -0.95F * wheel.radius);
                tsp_vec3 load = tsp_vec3_scale(wheel.normal, wheel.load);
                tsp_draw_arrow(renderer, foot, tsp_vec3_add_scaled(foot, load, metres_a_newton),
                               tsp_rgb(0x58e070));
                tsp_draw_arrow(
                    renderer, foot,
                    tsp_vec3_add_scaled(foot, tsp_vec3_sub(wheel.force, load), 2 * metres_a_newton),
                    tsp_rgb(wheel.skid > 0 ? 0xff4030 : 0xffd040));
            }
        }
    }
    tsp_mat4 chassis = tsp_node_drawn_matrix(car->scene, tsp_vehicle_node(car->vehicle));
    tsp_vec3 roof = tsp_mat4_point(&chassis, AT(0, 1.1 * car->bounds.high.y, 0));
    tsp_draw_arrow(renderer, roof,
                   tsp_vec3_add_scaled(roof, tsp_vehicle_get_state(car->vehicle).velocity, 0.2F),
                   tsp_rgb(0x58c4ff));
}

/* Takes a point of a body from where the last tick left it to where this frame draws it. */
static tsp_vec3 drawn_point(const tsp_drawn_car *car, tsp_body_id body, tsp_dvec3 point) {
    tsp_node_id node = tsp_body_node(car->world, body);
    if (!node.generation) {
        return AT(point.x, point.y, point.z);
    }
    tsp_body_state state = tsp_body_get_state(car->world, body);
    tsp_vec3 arm =
        AT(point.x - state.position.x, point.y - state.position.y, point.z - state.position.z);
    tsp_mat4 drawn = tsp_node_drawn_matrix(car->scene, node);
    return tsp_mat4_point(&drawn, tsp_quat_rotate(tsp_quat_inverse(state.rotation), arm));
}

static void draw_debug_line(void *user, const tsp_debug_line *line) {
    /* For each tsp_debug_kind, in the order of their bits. */
    static const uint32_t colours[] = {0x58e070, 0x5890ff, 0xd0d0d0, 0xc070ff,
                                       0x707880, 0xffd040, 0xff3020, 0x30ffff};
    const tsp_drawn_car *car = user;
    tsp_draw_line(car->renderer, drawn_point(car, line->body, line->from),
                  drawn_point(car, line->body, line->to),
                  tsp_rgb(colours[__builtin_ctz(line->kind)]));
}

void tsp_tick_settings_draw(const tsp_tick_settings *settings, const tsp_drawn_car *car,
                            const tsp_frame *frame) {
    if (settings->tick_ghosts) {
        draw_ticks(car, frame);
    }
    if (settings->forces) {
        draw_forces(car);
    }
    if (settings->debug_lines) {
        tsp_world_debug_lines(car->world, TSP_DEBUG_ALL,
                              tsp_vehicle_get_state(car->vehicle).position, DEBUG_LINE_REACH,
                              draw_debug_line, (void *)car);
    }
}
