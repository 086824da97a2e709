#include "wheel_error.h"

#include "app/app.h"

#include <truespin/node.h>

#include "base/memory.h"

#include <string.h>

static void read_samples(wheel_gauge *gauge) {
    for (size_t i = 0; i < gauge->node_count; i++) {
        gauge->samples[i] = tsp_node_sample(gauge->scene, gauge->nodes[i]);
    }
}

/* Returns the node's place. */
static size_t add_node(wheel_gauge *gauge, tsp_node_id node) {
    for (size_t place = 0; place < gauge->node_count; place++) {
        if (gauge->nodes[place].index == node.index) {
            return place;
        }
    }
    tsp_node_id parent = tsp_node_parent(gauge->scene, node);
    size_t above = parent.index ? add_node(gauge, parent) : gauge->node_count;
    gauge->nodes[gauge->node_count] = node;
    gauge->parents[gauge->node_count] = above;
    return gauge->node_count++;
}

static void add_wheels(wheel_gauge *gauge, const tsp_vehicle *vehicle) {
    for (int i = 0; i < tsp_vehicle_wheel_count(vehicle); i++) {
        size_t node = add_node(gauge, tsp_vehicle_wheel_nodes(vehicle, i).wheel);
        gauge->wheels[gauge->wheel_count++] = (gauged_wheel){vehicle, i, node};
    }
}

void wheel_gauge_start(wheel_gauge *gauge, const tsp_scene *scene, const tsp_vehicle *vehicle) {
    *gauge = (wheel_gauge){.scene = scene};
    add_wheels(gauge, vehicle);
    if (tsp_vehicle_trailer(vehicle)) {
        add_wheels(gauge, tsp_vehicle_trailer(vehicle));
    }
    read_samples(gauge);
}

void wheel_gauge_step(wheel_gauge *gauge) {
    tsp_host host = tsp_default_host();
    size_t first = gauge->steps++ * gauge->wheel_count;
    if (!RESERVE(&host, gauge->simulated, gauge->capacity, first + gauge->wheel_count)) {
        app_require(TSP_NO_MEMORY, NULL);
    }
    tsp_quat chassis = tsp_quat_identity();
    for (size_t i = 0; i < gauge->wheel_count; i++) {
        const gauged_wheel *wheel = &gauge->wheels[i];
        if (wheel->number == 0) {
            chassis = tsp_vehicle_get_state(wheel->vehicle).rotation;
        }
        tsp_wheel_state state = tsp_vehicle_get_wheel(wheel->vehicle, wheel->number);
        gauge->simulated[first + i] = tsp_quat_mul(chassis, state.pose.rotation);
        gauge->most_turned = fmaxf(gauge->most_turned, fabsf(state.turned));
    }
}

static float worst_gap(const wheel_gauge *gauge, const tsp_pose *drawn, const tsp_quat *simulated) {
    tsp_quat world[MOST_GAUGED_NODES];
    for (size_t i = 0; i < gauge->node_count; i++) {
        size_t parent = gauge->parents[i];
        world[i] = parent == i ? drawn[i].rotation : tsp_quat_mul(world[parent], drawn[i].rotation);
    }
    float worst = 0;
    for (size_t i = 0; i < gauge->wheel_count; i++) {
        worst = fmaxf(worst, tsp_quat_angle_between(world[gauge->wheels[i].node], simulated[i]));
    }
    return worst;
}

void wheel_gauge_tick(wheel_gauge *gauge, double tick_seconds) {
    tsp_sample before[MOST_GAUGED_NODES];
    memcpy(before, gauge->samples, gauge->node_count * sizeof *before);
    read_samples(gauge);
    for (size_t step = 0; step < gauge->steps; step++) {
        float fraction = (float)(step + 1) / (float)gauge->steps;
        for (int method = 0; method < GAUGED_METHODS; method++) {
            tsp_pose drawn[MOST_GAUGED_NODES];
            app_require(tsp_blend_many((tsp_method)method, before, gauge->samples,
                                       gauge->node_count, tick_seconds, fraction, drawn),
                        NULL);
            float gap = worst_gap(gauge, drawn, gauge->simulated + step * gauge->wheel_count);
            gauge->worst[method] = fmaxf(gauge->worst[method], gap);
        }
    }
    gauge->steps = 0;
}

void wheel_gauge_release(wheel_gauge *gauge) {
    tsp_host host = tsp_default_host();
    tsp_release(&host, gauge->simulated);
}
