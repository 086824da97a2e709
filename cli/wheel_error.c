#include "wheel_error.h"

#include <truespin/app/app.h>

#include <truespin/node.h>

#include "base/memory.h"

static void copy_samples(const wheel_gauge *gauge, int method) {
    app_require(tsp_scene_set_samples(gauge->copies[method], gauge->copied[method], gauge->samples,
                                      gauge->node_count),
                NULL);
}

static void copy_keys(const wheel_gauge *gauge, int method) {
    for (size_t i = 0; i < gauge->node_count; i++) {
        app_require(tsp_node_set_keys(gauge->copies[method], gauge->copied[method][i],
                                      tsp_node_keys(gauge->scene, gauge->nodes[i])),
                    NULL);
    }
}

static void read_samples(wheel_gauge *gauge) {
    for (size_t i = 0; i < gauge->node_count; i++) {
        gauge->samples[i] = tsp_node_sample(gauge->scene, gauge->nodes[i]);
    }
}

/* Adds a node and its ancestors to each copy of the scene, if they are not there yet. Returns its
 * index in `nodes`. */
static size_t add_node(wheel_gauge *gauge, tsp_node_id node) {
    for (size_t place = 0; place < gauge->node_count; place++) {
        if (gauge->nodes[place].index == node.index) {
            return place;
        }
    }
    tsp_node_id parent = tsp_node_parent(gauge->scene, node);
    size_t above = parent.index ? add_node(gauge, parent) : 0;
    for (int method = 0; method < GAUGED_METHODS; method++) {
        tsp_node_id *copied = gauge->copied[method];
        app_require(tsp_node_create(gauge->copies[method],
                                    parent.index ? copied[above] : TSP_NO_NODE, tsp_pose_identity(),
                                    &copied[gauge->node_count]),
                    NULL);
    }
    gauge->nodes[gauge->node_count] = node;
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
    for (int method = 0; method < GAUGED_METHODS; method++) {
        tsp_scene_def def = tsp_default_scene_def();
        def.method = (tsp_method)method;
        app_require(tsp_scene_create(&def, &gauge->copies[method], NULL), NULL);
    }
    add_wheels(gauge, vehicle);
    if (tsp_vehicle_trailer(vehicle)) {
        add_wheels(gauge, tsp_vehicle_trailer(vehicle));
    }
    read_samples(gauge);
    for (int method = 0; method < GAUGED_METHODS; method++) {
        copy_samples(gauge, method);
    }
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
        gauge->simulated[first + i] = tsp_pose_matrix(
            tsp_pose_make(tsp_v3(0, 0, 0), tsp_quat_mul(chassis, state.pose.rotation)));
        gauge->most_turned = fmaxf(gauge->most_turned, fabsf(state.turned));
    }
}

/* Keeps the largest angle between a drawn and a simulated rotation. It compares the squared
 * distance between the matrices first, which grows with the angle and is far cheaper. */
static void update_worst_error(wheel_gauge *gauge, int method, const tsp_mat4 *drawn,
                               const tsp_mat4 *simulated) {
    float apart = 0;
    for (int i = 0; i < 12; i++) {
        apart += (drawn->m[i] - simulated->m[i]) * (drawn->m[i] - simulated->m[i]);
    }
    if (apart > gauge->most_apart[method]) {
        gauge->most_apart[method] = apart;
        gauge->worst[method] =
            tsp_quat_angle_between(tsp_mat4_decompose(drawn, NULL, NULL).rotation,
                                   tsp_mat4_decompose(simulated, NULL, NULL).rotation);
    }
}

void wheel_gauge_tick(wheel_gauge *gauge, double tick_seconds) {
    read_samples(gauge);
    for (int method = 0; method < GAUGED_METHODS; method++) {
        tsp_scene *copy = gauge->copies[method];
        app_require(tsp_scene_begin_tick(copy, tick_seconds), NULL);
        copy_samples(gauge, method);
        copy_keys(gauge, method);
        app_require(tsp_scene_end_tick(copy), NULL);
        const tsp_mat4 *simulated = gauge->simulated;
        for (size_t step = 1; step <= gauge->steps; step++) {
            app_require(tsp_scene_update(copy, (float)step / (float)gauge->steps), NULL);
            for (size_t i = 0; i < gauge->wheel_count; i++) {
                tsp_node_id wheel = gauge->copied[method][gauge->wheels[i].node];
                tsp_mat4 drawn = tsp_node_drawn_matrix(copy, wheel);
                update_worst_error(gauge, method, &drawn, simulated++);
            }
        }
    }
    gauge->steps = 0;
}

void wheel_gauge_release(wheel_gauge *gauge) {
    tsp_host host = tsp_default_host();
    tsp_release(&host, gauge->simulated);
    for (int method = 0; method < GAUGED_METHODS; method++) {
        tsp_scene_destroy(gauge->copies[method]);
    }
}
