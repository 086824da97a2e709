/* The simulation, its copy in each panel's scene, and how far each copy is from the truth. */
#include "lab.h"

#include <truespin/ground.h>

/* The drive swings between these speeds, in m/s. */
#define SLOWEST 6.0
#define FASTEST 28.0
#define SWING_SECONDS 30.0
/* The scene's origin is moved forward each time the car has gone this many metres, to keep floats
 * precise. */
#define ORIGIN_SHIFT (20 * ROAD_PERIOD)

/* The car's tsp_driver. It holds the player's speed, or else varies the speed as a cosine between
 * SLOWEST and FASTEST. */
static tsp_controls drive(void *user, const tsp_vehicle *car, double time, double seconds) {
    (void)seconds;
    const lab *state = user;
    if (state->held_speed >= 0) {
        return tsp_vehicle_follow_speed(car, state->held_speed, 0);
    }
    double rate = TSP_TAU / SWING_SECONDS;
    double amplitude = (FASTEST - SLOWEST) / 2;
    return tsp_vehicle_follow_speed(car, (float)(SLOWEST + amplitude * (1 - cos(rate * time))),
                                    (float)(amplitude * rate * sin(rate * time)));
}

/* Records each wheel's true rotation after the current step. `turned` is the angle since the tick
 * began. */
static void record_true_wheels(lab *state) {
    tsp_quat chassis = tsp_vehicle_get_state(state->car).rotation;
    for (int i = 0; i < state->wheels; i++) {
        tsp_wheel_state wheel = tsp_vehicle_get_wheel(state->car, i);
        state->truth[state->steps][i] = (tsp_sample){
            .pose = tsp_pose_make(tsp_v3(0, 0, 0), tsp_quat_mul(chassis, wheel.pose.rotation)),
            .axle = {1, 0, 0},
            .turned = state->steps ? wheel.turned : 0,
            .known = TSP_KNOWN_AXLE | TSP_KNOWN_TURNED};
    }
}

/* Counts the step, and records the wheels' true rotations. */
static void on_physics_step(void *user, const tsp_vehicle *car, double time) {
    (void)car, (void)time;
    lab *state = user;
    state->steps++;
    record_true_wheels(state);
}

/* Creates a panel's scene, with a copy of each of the car's nodes. */
static void start_panel(const lab *state, panel *pane, tsp_method method) {
    tsp_error error;
    tsp_scene_def def = tsp_default_scene_def();
    def.method = pane->method = method;
    app_require(tsp_scene_create(&def, &pane->scene, &error), &error);
    for (int i = 0; i < NODE_COUNT(state->wheels); i++) {
        bool suspension = i % 3 == SUSPENSION_NODE(0);
        tsp_node_id parent =
            i == BODY_NODE ? TSP_NO_NODE : pane->nodes[suspension ? CHASSIS_NODE : i - 1];
        tsp_sample start = tsp_node_sample(state->scene, state->nodes[i]);
        app_require(tsp_node_create(pane->scene, parent, start.pose, &pane->nodes[i]), NULL);
        app_require(tsp_node_set_sample(pane->scene, pane->nodes[i], &start), NULL);
    }
}

void lab_start(lab *state, const sample_options *options) {
    tsp_error error;
    state->def = app_load_car(options->car, &options->overrides).vehicle;
    state->def.hitch.kind = TSP_HITCH_NONE;
    state->held_speed = -1;

    tsp_world_def world = tsp_default_world_def();
    app_require(tsp_scene_create(NULL, &state->scene, &error), &error);
    world.scene = state->scene;
    app_require(tsp_world_create(&world, &state->world, &error), &error);
    app_require(tsp_ground_create(state->world, NULL, NULL, &error), &error);
    app_require(tsp_vehicle_create(state->world, &state->def, &state->car, &error), &error);
    app_require(tsp_vehicle_place(state->car, (tsp_placement){.speed = SLOWEST}, &error), &error);
    tsp_vehicle_set_driver(state->car, drive, state);
    tsp_vehicle_set_observer(state->car, on_physics_step, state);

    state->wheels = tsp_vehicle_wheel_count(state->car);
    state->nodes[CHASSIS_NODE] = tsp_vehicle_node(state->car);
    state->nodes[BODY_NODE] = tsp_node_parent(state->scene, state->nodes[CHASSIS_NODE]);
    for (int i = 0; i < state->wheels; i++) {
        tsp_wheel_nodes nodes = tsp_vehicle_wheel_nodes(state->car, i);
        state->nodes[SUSPENSION_NODE(i)] = nodes.suspension;
        state->nodes[HUB_NODE(i)] = nodes.hub;
        state->nodes[WHEEL_NODE(i)] = nodes.wheel;
    }
    record_true_wheels(state);
    static const tsp_method order[METHOD_COUNT] = {TSP_METHOD_STEP, TSP_METHOD_SLERP,
                                                   TSP_METHOD_LINEAR, TSP_METHOD_SPIN};
    for (int i = 0; i < METHOD_COUNT; i++) {
        start_panel(state, &state->panels[i], order[i]);
    }
}

/* Returns the angle, in radians, between a drawn rotation and the true one. */
static float rotation_error(const tsp_mat4 *drawn, tsp_quat truth) {
    return tsp_quat_angle_between(tsp_mat4_decompose(drawn, NULL, NULL).rotation, truth);
}

/* Gives a panel only the samples at the end of the tick, as any engine would. It then compares the
 * panel's interpolated wheels with the true ones at each physics step. */
static void tick_panel(const lab *state, panel *pane) {
    app_require(tsp_scene_begin_tick(pane->scene, state->tick_seconds), NULL);
    for (int i = 0; i < NODE_COUNT(state->wheels); i++) {
        tsp_sample latest = tsp_node_sample(state->scene, state->nodes[i]);
        app_require(tsp_node_set_sample(pane->scene, pane->nodes[i], &latest), NULL);
    }
    app_require(tsp_scene_end_tick(pane->scene), NULL);

    for (int step = 1; step <= state->steps; step++) {
        for (int i = 0; i < state->wheels; i++) {
            tsp_mat4 drawn;
            app_require(tsp_node_matrix_at(pane->scene, pane->nodes[WHEEL_NODE(i)],
                                           (float)step / (float)state->steps, &drawn),
                        NULL);
            pane->worst_error = fmaxf(pane->worst_error,
                                      rotation_error(&drawn, state->truth[step][i].pose.rotation));
        }
    }
}

void lab_tick(lab *state, double seconds) {
    if (tsp_node_world_pose(state->scene, state->nodes[CHASSIS_NODE]).position.z > ORIGIN_SHIFT) {
        app_require(tsp_scene_shift_origin(state->scene, tsp_v3(0, 0, ORIGIN_SHIFT)), NULL);
        for (int i = 0; i < METHOD_COUNT; i++) {
            app_require(tsp_scene_shift_origin(state->panels[i].scene, tsp_v3(0, 0, ORIGIN_SHIFT)),
                        NULL);
        }
    }
    state->steps = 0;
    state->tick_seconds = seconds;
    record_true_wheels(state);
    app_require(tsp_scene_begin_tick(state->scene, seconds), NULL);
    app_require(tsp_world_tick(state->world, seconds), NULL);
    app_require(tsp_scene_end_tick(state->scene), NULL);
    state->max_turned =
        fmaxf(state->max_turned, fabsf(state->truth[state->steps][WATCHED_WHEEL].turned));
    for (int i = 0; i < METHOD_COUNT; i++) {
        tick_panel(state, &state->panels[i]);
    }
}

/* Sets the watched wheel's true rotation at the fraction `alpha` of the tick, and returns its
 * angular velocity in rad/s. Within a physics step, a wheel turns at a constant rate. */
static float update_true_rotation(lab *state, float alpha) {
    if (!state->steps) {
        state->true_rotation = state->truth[0][WATCHED_WHEEL].pose.rotation;
        return tsp_vehicle_get_wheel(state->car, WATCHED_WHEEL).omega;
    }
    float place = alpha * (float)state->steps;
    int step = (int)fminf(place, (float)state->steps - 1);
    double seconds = state->tick_seconds / state->steps;
    const tsp_sample *from = &state->truth[step][WATCHED_WHEEL];
    tsp_sample to = state->truth[step + 1][WATCHED_WHEEL];
    to.turned -= from->turned;
    tsp_pose pose;
    app_require(tsp_blend(TSP_METHOD_LINEAR, from, &to, seconds, place - (float)step, &pose), NULL);
    state->true_rotation = pose.rotation;
    return (float)(to.turned / seconds);
}

void lab_frame(lab *state, float alpha) {
    float true_rate = update_true_rotation(state, alpha);
    for (panel *pane = state->panels; pane < state->panels + METHOD_COUNT; pane++) {
        tsp_node_id wheel = pane->nodes[WHEEL_NODE(WATCHED_WHEEL)];
        app_require(tsp_scene_update(pane->scene, alpha), NULL);
        pane->frame = tsp_scene_finish_frame(pane->scene);
        pane->error = rotation_error(&pane->frame.matrices[wheel.index], state->true_rotation);
        tsp_sweep sweep = tsp_node_sweep(pane->scene, wheel);
        pane->turned += sweep.angle * sweep.axle.x;
    }

    double now = tsp_world_time(state->world) - (1 - alpha) * state->tick_seconds;
    double seconds = now - state->plotted_at;
    int points = (int)(seconds / PLOT_SECONDS * PLOT_POINTS + 1e-6);
    float radius = tsp_vehicle_get_wheel(state->car, WATCHED_WHEEL).radius;
    for (int point = 1; point <= points; point++) {
        size_t at = state->plotted++ % PLOT_POINTS;
        state->true_plot[at] = true_rate * radius;
        for (panel *pane = state->panels; pane < state->panels + METHOD_COUNT; pane++) {
            pane->plot[at] = pane->turned / (float)seconds * radius;
            pane->turned = point < points ? pane->turned : 0;
        }
    }
    state->plotted_at = points > 0 ? now : state->plotted_at;
}

int lab_find_panel(const lab *state, tsp_method method) {
    int index = 0;
    while (state->panels[index].method != method) {
        index++;
    }
    return index;
}

/* Clears each panel's worst error, and the largest angle turned in a tick. */
void lab_reset_errors(lab *state) {
    state->max_turned = 0;
    for (int i = 0; i < METHOD_COUNT; i++) {
        state->panels[i].worst_error = 0;
    }
}

void lab_stop(lab *state) {
    for (int i = 0; i < METHOD_COUNT; i++) {
        tsp_scene_destroy(state->panels[i].scene);
    }
    tsp_world_destroy(state->world);
    tsp_scene_destroy(state->scene);
}
