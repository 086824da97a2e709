/* The simulation, its copy in each panel's scene, and how far each copy is from the truth. */
#include "lab.h"

#include "app/cars.h"

#include <truespin/ground.h>

/* The drive swings between these speeds, in m/s. */
#define SLOWEST 6.0
#define FASTEST 28.0
#define SWING_SECONDS 30.0
/* m after which the origin follows the car, to keep floats precise. */
#define SHIFT (20 * ROAD_PERIOD)

static tsp_controls drive(void *user, const tsp_vehicle *car, double time, double seconds) {
    (void)seconds;
    const lab *test = user;
    if (test->held_speed >= 0) {
        return tsp_vehicle_follow_speed(car, test->held_speed, 0);
    }
    double rate = TSP_TAU / SWING_SECONDS;
    double reach = (FASTEST - SLOWEST) / 2;
    return tsp_vehicle_follow_speed(car, (float)(SLOWEST + reach * (1 - cos(rate * time))),
                                    (float)(reach * rate * sin(rate * time)));
}

/* `turned` is left as the angle since the tick began. */
static void note_wheels(lab *test) {
    tsp_quat chassis = tsp_vehicle_get_state(test->car).rotation;
    for (int i = 0; i < test->wheels; i++) {
        tsp_wheel_state wheel = tsp_vehicle_get_wheel(test->car, i);
        test->truth[test->steps][i] = (tsp_sample){
            .pose = tsp_pose_make(tsp_v3(0, 0, 0), tsp_quat_mul(chassis, wheel.pose.rotation)),
            .axle = {1, 0, 0},
            .turned = test->steps ? wheel.turned : 0,
            .known = TSP_KNOWN_AXLE | TSP_KNOWN_TURNED};
    }
}

static void note_step(void *user, const tsp_vehicle *car, double time) {
    (void)car, (void)time;
    lab *test = user;
    test->steps++;
    note_wheels(test);
}

static void start_panel(const lab *test, panel *copy, tsp_method method) {
    tsp_error error;
    tsp_scene_def def = tsp_default_scene_def();
    def.method = copy->method = method;
    app_require(tsp_scene_create(&def, &copy->scene, &error), &error);
    for (int i = 0; i < NODE_COUNT(test->wheels); i++) {
        bool suspension = i % 3 == SUSPENSION_NODE(0);
        tsp_node_id parent =
            i == BODY_NODE ? TSP_NO_NODE : copy->nodes[suspension ? CHASSIS_NODE : i - 1];
        tsp_sample start = tsp_node_sample(test->scene, test->nodes[i]);
        app_require(tsp_node_create(copy->scene, parent, start.pose, &copy->nodes[i]), NULL);
        app_require(tsp_node_set_sample(copy->scene, copy->nodes[i], &start), NULL);
    }
}

void lab_start(lab *test, const sample_options *options) {
    tsp_error error;
    test->def = app_load_car(options->car, &options->overrides).vehicle;
    test->def.hitch.kind = TSP_HITCH_NONE;
    test->held_speed = -1;

    tsp_world_def world = tsp_default_world_def();
    app_require(tsp_scene_create(NULL, &test->scene, &error), &error);
    world.scene = test->scene;
    app_require(tsp_world_create(&world, &test->world, &error), &error);
    app_require(tsp_ground_create(test->world, NULL, NULL, &error), &error);
    app_require(tsp_vehicle_create(test->world, &test->def, &test->car, &error), &error);
    app_require(tsp_vehicle_place(test->car, (tsp_placement){.speed = SLOWEST}, &error), &error);
    tsp_vehicle_set_driver(test->car, drive, test);
    tsp_vehicle_set_observer(test->car, note_step, test);

    test->wheels = tsp_vehicle_wheel_count(test->car);
    test->nodes[CHASSIS_NODE] = tsp_vehicle_node(test->car);
    test->nodes[BODY_NODE] = tsp_node_parent(test->scene, test->nodes[CHASSIS_NODE]);
    for (int i = 0; i < test->wheels; i++) {
        tsp_wheel_nodes nodes = tsp_vehicle_wheel_nodes(test->car, i);
        test->nodes[SUSPENSION_NODE(i)] = nodes.suspension;
        test->nodes[HUB_NODE(i)] = nodes.hub;
        test->nodes[WHEEL_NODE(i)] = nodes.wheel;
    }
    note_wheels(test);
    static const tsp_method order[METHODS] = {TSP_METHOD_STEP, TSP_METHOD_SLERP, TSP_METHOD_LINEAR,
                                              TSP_METHOD_SPIN};
    for (int i = 0; i < METHODS; i++) {
        start_panel(test, &test->panels[i], order[i]);
    }
}

static float error_of(const tsp_mat4 *drawn, tsp_quat truth) {
    return tsp_quat_angle_between(tsp_mat4_decompose(drawn, NULL, NULL).rotation, truth);
}

/* A panel gets what any engine would: the samples at the tick's end, and nothing of its steps. */
static void tick_panel(const lab *test, panel *copy) {
    app_require(tsp_scene_begin_tick(copy->scene, test->tick_seconds), NULL);
    for (int i = 0; i < NODE_COUNT(test->wheels); i++) {
        tsp_sample latest = tsp_node_sample(test->scene, test->nodes[i]);
        app_require(tsp_node_set_sample(copy->scene, copy->nodes[i], &latest), NULL);
    }
    app_require(tsp_scene_end_tick(copy->scene), NULL);

    for (int step = 1; step <= test->steps; step++) {
        for (int i = 0; i < test->wheels; i++) {
            tsp_mat4 drawn;
            app_require(tsp_node_matrix_at(copy->scene, copy->nodes[WHEEL_NODE(i)],
                                           (float)step / (float)test->steps, &drawn),
                        NULL);
            copy->worst_error =
                fmaxf(copy->worst_error, error_of(&drawn, test->truth[step][i].pose.rotation));
        }
    }
}

void lab_tick(lab *test, double seconds) {
    if (tsp_node_world_pose(test->scene, test->nodes[CHASSIS_NODE]).position.z > SHIFT) {
        app_require(tsp_scene_shift_origin(test->scene, tsp_v3(0, 0, SHIFT)), NULL);
        for (int i = 0; i < METHODS; i++) {
            app_require(tsp_scene_shift_origin(test->panels[i].scene, tsp_v3(0, 0, SHIFT)), NULL);
        }
    }
    test->steps = 0;
    test->tick_seconds = seconds;
    note_wheels(test);
    app_require(tsp_scene_begin_tick(test->scene, seconds), NULL);
    app_require(tsp_world_tick(test->world, seconds), NULL);
    app_require(tsp_scene_end_tick(test->scene), NULL);
    test->most_turned = fmaxf(test->most_turned, fabsf(test->truth[test->steps][WATCHED].turned));
    for (int i = 0; i < METHODS; i++) {
        tick_panel(test, &test->panels[i]);
    }
}

/* The simulation turns a wheel evenly within a step. Returns that rate, in rad/s. */
static float find_truth(lab *test, float alpha) {
    if (!test->steps) {
        test->true_rotation = test->truth[0][WATCHED].pose.rotation;
        return tsp_vehicle_get_wheel(test->car, WATCHED).omega;
    }
    float place = alpha * (float)test->steps;
    int step = (int)fminf(place, (float)test->steps - 1);
    double seconds = test->tick_seconds / test->steps;
    const tsp_sample *from = &test->truth[step][WATCHED];
    tsp_sample to = test->truth[step + 1][WATCHED];
    to.turned -= from->turned;
    tsp_pose pose;
    app_require(tsp_blend(TSP_METHOD_LINEAR, from, &to, seconds, place - (float)step, &pose), NULL);
    test->true_rotation = pose.rotation;
    return (float)(to.turned / seconds);
}

void lab_frame(lab *test, float alpha) {
    float true_rate = find_truth(test, alpha);
    for (panel *copy = test->panels; copy < test->panels + METHODS; copy++) {
        tsp_node_id wheel = copy->nodes[WHEEL_NODE(WATCHED)];
        app_require(tsp_scene_update(copy->scene, alpha), NULL);
        copy->frame = tsp_scene_finish_frame(copy->scene);
        copy->error = error_of(&copy->frame.matrices[wheel.index], test->true_rotation);
        tsp_sweep sweep = tsp_node_sweep(copy->scene, wheel);
        copy->turned += sweep.angle * sweep.axle.x;
    }

    double now = tsp_world_time(test->world) - (1 - alpha) * test->tick_seconds;
    double seconds = now - test->plotted_at;
    int points = (int)(seconds / PLOT_SECONDS * PLOT_POINTS + 1e-6);
    float radius = tsp_vehicle_get_wheel(test->car, WATCHED).radius;
    for (int point = 1; point <= points; point++) {
        size_t at = test->plotted++ % PLOT_POINTS;
        test->true_plot[at] = true_rate * radius;
        for (panel *copy = test->panels; copy < test->panels + METHODS; copy++) {
            copy->plot[at] = copy->turned / (float)seconds * radius;
            copy->turned = point < points ? copy->turned : 0;
        }
    }
    test->plotted_at = points > 0 ? now : test->plotted_at;
}

void lab_forget_errors(lab *test) {
    test->most_turned = 0;
    for (int i = 0; i < METHODS; i++) {
        test->panels[i].worst_error = 0;
    }
}

void lab_stop(lab *test) {
    for (int i = 0; i < METHODS; i++) {
        tsp_scene_destroy(test->panels[i].scene);
    }
    tsp_world_destroy(test->world);
    tsp_scene_destroy(test->scene);
}
