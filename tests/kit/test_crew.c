#include "support/check.h"

#include <truespin/drawn_car.h>
#include <truespin/loop.h>

#include "car/crew.h"

#include <truespin/ground.h>

static void assert_hands_on_the_rim(const tsp_drawn_car *car) {
    float radius = tsp_car_look_fittings(car->look)->steering_radius;
    tsp_mat4 wheel = tsp_node_drawn_matrix(car->scene, car->nodes.steering);
    for (int right = 0; car->crew->driver && right < 2; right++) {
        tsp_mat4 hand = tsp_skeleton_drawn_matrix(car->crew->driver,
                                                  TSP_DOLL_HAND + right * TSP_DOLL_RIGHT_SIDE);
        assert_vec3_near(tsp_mat4_point(&hand, tsp_v3(0, CREW_PALM, 0)),
                         tsp_mat4_point(&wheel, tsp_v3(right ? -radius : radius, 0, 0)), 1e-4);
    }
}

/* Returns how far back a skeleton's last bone has swung, as a fraction of its chain's length. */
static float backward_swing(const tsp_skeleton *skeleton) {
    size_t bones = tsp_rig_contents(tsp_skeleton_rig(skeleton))->bone_count;
    return -tsp_skeleton_bone_matrices(skeleton)[bones - 1].m[14];
}

/* Steers from lock to lock at a standstill, and then accelerates at full throttle, at 5 ticks a
 * second. Checks the hands in every frame, and at the end how far the antenna and a flap swung. */
static void drive_and_check(tsp_drawn_car *car) {
    float most[2] = {0, 0};
    for (int tick = 0; tick < 25; tick++) {
        tsp_controls controls = {.steer = tick < 5 ? 1 : tick < 12 ? -1 : 0, .throttle = tick > 15};
        assert_ok(tsp_scene_begin_tick(car->scene, 0.2));
        assert_ok(tsp_vehicle_set_controls(car->vehicle, controls));
        assert_ok(tsp_world_tick(car->world, 0.2));
        tsp_drawn_car_tick(car);
        assert_ok(tsp_scene_end_tick(car->scene));
        for (int frame = 0; frame < 6; frame++) {
            assert_ok(tsp_scene_update(car->scene, (float)frame / 6));
            assert_ok(tsp_drawn_car_update(car, false));
            assert_hands_on_the_rim(car);
            for (size_t i = 0; i < 2 && i < car->crew->count; i++) {
                most[i] = fmaxf(most[i], backward_swing(car->crew->skeletons[i]));
            }
        }
    }
    assert_between(most[0], 0.01, 0.6); /* the antenna */
    if (car->crew->count > 2) {
        assert_between(most[1], 0.01, 0.8); /* a flap */
    }
}

TEST(every_driver_holds_the_wheel_while_antennas_and_flaps_trail) {
    tsp_loop app;
    tsp_loop_def options = tsp_default_loop_def();
    options.headless = true;
    options.size[0] = options.size[1] = 16;
    assert_ok(tsp_loop_open(&app, &options, NULL));
    int drivers = 0;
    for (size_t i = 0; tsp_builtin_vehicle_name(i); i++) {
        tsp_world_def def = tsp_default_world_def();
        tsp_world *world;
        tsp_drawn_car *car;
        assert_ok(tsp_scene_create(NULL, &def.scene, NULL));
        assert_ok(tsp_world_create(&def, &world, NULL));
        assert_ok(tsp_ground_create(world, NULL, NULL, NULL));
        assert_ok(tsp_drawn_car_load(world, app.renderer, tsp_builtin_vehicle_name(i), NULL, 0,
                                     (tsp_placement){0}, &car, NULL));
        drivers += car->crew->driver != NULL;
        drive_and_check(car);
        tsp_drawn_car_destroy(car);
        tsp_world_destroy(world);
        tsp_scene_destroy(def.scene);
    }
    assert_above(drivers, 5);
    tsp_loop_close(&app);
}

RUN_TESTS(cmocka_unit_test(every_driver_holds_the_wheel_while_antennas_and_flaps_trail))
