/* Tests Truck Town's scenes and imported worlds, without a renderer. */
#include "support/check.h"
#include "support/files.h"
#include "truck_town/game.h"

#include <truespin/ground.h>
#include <truespin/traffic.h>

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

static game *start_game(const char *scene, const char *car) {
    game_def def = game_default_def();
    def.scene = scene;
    def.car = car;
    return game_create(&def, NULL);
}

static tsp_vehicle_state state_of(const game *play, size_t car) {
    return tsp_vehicle_get_state(play->cars[car]->vehicle);
}

static tsp_vec3 position_of(const game *play, size_t car) {
    tsp_dvec3 point = state_of(play, car).position;
    return AT(point.x, point.y, point.z);
}

static void run_for(game *play, int tps, double seconds) {
    for (long tick = 0; tick < lround(tps * seconds); tick++) {
        game_tick(play, 1.0 / tps);
    }
}

static void go_to(game *play, const char *name) {
    size_t scene = 0;
    while (strcmp(game_scene_at(scene)->name, name) != 0) {
        scene++;
    }
    game_go_to(play, game_scene_at(scene));
}

/* Returns how many metres a car is to the right of the ring road's centre line, in its direction of
 * travel. */
static float offset_to_right(const game *play, size_t car) {
    const road *ring = town_ring_road(play->place);
    int index = road_nearest(ring, position_of(play, car));
    tsp_vec3 offset = tsp_vec3_sub(position_of(play, car), road_point(ring, index));
    return -tsp_vec3_dot(offset, road_left(ring, index)) * (float)play->drivers[car].direction;
}

TEST(every_vehicle_tours_the_ring_road_in_its_lane_among_the_traffic) {
    game *play = start_game("street", "van");
    double lap = town_ring_road(play->place)->count * ROAD_STEP;
    for (size_t car = 0; tsp_builtin_vehicle_name(car); car++) {
        assert_ok(game_change_car(play, tsp_builtin_vehicle_name(car), false, NULL));
        for (int tick = 0; state_of(play, 0).distance < lap; tick++) {
            assert_below(tick, 5 * lap / 8);
            game_tick(play, 0.2);
            game_update(play, 1, 0.2);
            for (size_t i = 0; i < play->car_count && play->drivers[i].way; i++) {
                assert_between(offset_to_right(play, i), 1, ROAD_HALF_WIDTH - 1);
                assert_false(tick > 0 &&
                             tsp_node_jumped_in_frame(play->scene,
                                                      tsp_vehicle_node(play->cars[i]->vehicle)));
            }
        }
    }
    game_destroy(play);
}

TEST(cars_go_round_the_loop_on_their_wheels) {
    static const char *const cars[] = {"van", "sports", "rally"};
    game *play = start_game("loop", "van");
    for (size_t i = 0; i < COUNT_OF(cars); i++) {
        assert_ok(game_change_car(play, cars[i], false, NULL));
        go_to(play, "loop");
        bool looped = false;
        for (int tick = 0; tick < 140; tick++) {
            game_tick(play, 0.1);
            game_update(play, 0.5F, 0.1);
            tsp_vehicle_state now = state_of(play, 0);
            looped |= now.up.y < -0.97F && now.wheels_on_ground == 4;
            assert_above(tsp_vec3_distance(play->view.position, position_of(play, 0)), 3);
        }
        assert_true(looped);
        assert_above(state_of(play, 0).up.y, 0.95);
        assert_below(position_of(play, 0).x, -180);
    }
    game_destroy(play);
}

/* Returns how many events of a kind the player's car had in the last tick. */
static int count_events(const game *play, tsp_vehicle_event_kind kind) {
    size_t count;
    const tsp_vehicle_event *events = tsp_vehicle_events(play->cars[0]->vehicle, &count);
    int found = 0;
    for (size_t i = 0; i < count; i++) {
        found += events[i].kind == kind;
    }
    return found;
}

TEST(the_jump_lands_and_scatters_the_crates_alike_at_5_and_60_ticks_a_second) {
    tsp_vec3 ends[2];
    for (int i = 0; i < 2; i++) {
        int tps = i ? 60 : 5;
        game *play = start_game("jump", "van");
        int landings = 0;
        int impacts = 0;
        for (int tick = 0; tick < 10 * tps; tick++) {
            game_tick(play, 1.0 / tps);
            landings += count_events(play, TSP_VEHICLE_LANDING);
            impacts += position_of(play, 0).x < -160 ? count_events(play, TSP_VEHICLE_IMPACT) : 0;
        }
        assert_true(landings > 0 && impacts > 0);
        assert_above(state_of(play, 0).up.y, 0.9);
        ends[i] = position_of(play, 0);
        game_destroy(play);
    }
    assert_below(ends[0].x, -166); /* through the wall */
    assert_vec3_near(ends[0], ends[1], 1e-3);
}

TEST(distant_traffic_is_slow_parked_cars_sleep_and_a_queue_forms_behind_the_player) {
    game *play = start_game("street", "van");
    game_set_touring(play, false);
    assert_ok(tsp_vehicle_set_controls(play->cars[0]->vehicle, (tsp_controls){.brake = 1}));
    tsp_vec3 player = position_of(play, 0);
    run_for(play, 5, 45);
    int counts[TSP_ACTIVITY_FROZEN] = {0};
    int queueing = 0;
    for (size_t i = 1; i < play->car_count; i++) {
        counts[tsp_vehicle_activity(play->cars[i]->vehicle)]++;
        queueing += tsp_vec3_distance(position_of(play, i), player) < 9 &&
                    tsp_vec3_length(state_of(play, i).velocity) == 0;
    }
    assert_above(counts[TSP_ACTIVITY_LOW_RATE], 3);
    assert_above(counts[TSP_ACTIVITY_ASLEEP], 5);
    assert_int_equal(queueing, 1);
    assert_vec3_near(position_of(play, 0), player, 0.01);
    game_destroy(play);
}

TEST(cars_cross_the_plank_bridge_and_go_through_the_wall) {
    static const char *const cars[] = {"van", "sports", "tow-truck"};
    game *play = start_game("planks", "van");
    for (size_t i = 0; i < COUNT_OF(cars); i++) {
        assert_ok(game_change_car(play, cars[i], false, NULL));
        go_to(play, "planks");
        float ride_height = position_of(play, 0).y;
        for (int tick = 0; position_of(play, 0).x > -160; tick++) {
            assert_below(tick, 180);
            game_tick(play, 0.1);
            if (fabsf(position_of(play, 0).x + 127) < 4) { /* it sags between piers of 2.2 m */
                assert_between(position_of(play, 0).y - ride_height, 1.3, 2);
            }
        }
        assert_above(state_of(play, 0).up.y, 0.95);
    }
    go_to(play, "wall");
    tsp_ray ray = tsp_ray_from((tsp_dvec3){-137, 1.6, 12}, AT(-1, 0, 0), 4);
    run_for(play, 10, 2);
    assert_ok(tsp_world_cast_ray(play->world, &ray, &(tsp_ray_hit){0}));
    run_for(play, 10, 7);
    assert_below(position_of(play, 0).x, -150);
    assert_result(tsp_world_cast_ray(play->world, &ray, &(tsp_ray_hit){0}), TSP_NOT_FOUND);
    game_destroy(play);
}

/* Returns the angle by which the named node is drawn turning in the first half of a tick. */
static float half_tick_turn(game *play, const char *name) {
    size_t index = 1;
    while (strcmp(tsp_node_name(play->scene, tsp_scene_node_at(play->scene, index)), name) != 0) {
        index++;
    }
    tsp_quat turned[2];
    run_for(play, 10, 0.3);
    for (int half = 0; half < 2; half++) {
        game_update(play, 0.5F * (float)half, 0.05);
        turned[half] =
            tsp_node_drawn_pose(play->scene, tsp_scene_node_at(play->scene, index)).rotation;
    }
    return tsp_quat_to_turn(tsp_quat_mul(tsp_quat_inverse(turned[0]), turned[1])).z;
}

TEST(the_windmill_and_the_fan_outrun_the_tick_so_slerp_runs_them_backwards) {
    static const char *const rotors[] = {"windmill", "fan"};
    game *play = start_game("fan", "van");
    for (size_t i = 0; i < COUNT_OF(rotors); i++) {
        assert_ok(tsp_scene_set_method(play->scene, TSP_METHOD_SPIN));
        float right = half_tick_turn(play, rotors[i]);
        assert_above(right, TSP_PI / 2);
        assert_ok(tsp_scene_set_method(play->scene, TSP_METHOD_SLERP));
        assert_near(half_tick_turn(play, rotors[i]), right - TSP_PI, 1e-3);
    }
    game_destroy(play);
}

TEST(a_car_on_its_roof_or_off_the_world_is_put_back) {
    game *play = start_game("street", "tow-truck");
    game_set_touring(play, false);
    tsp_vehicle *truck = play->cars[0]->vehicle;
    assert_ok(
        tsp_vehicle_teleport(truck, (tsp_dvec3){2, 3, 0}, (tsp_quat){0, 0, 1, 0}, AT(0, 0, 0)));
    run_for(play, 10, 1);
    game_respawn(play);
    assert_vec3_near(position_of(play, 0), AT(-ROAD_HALF_WIDTH / 2, 0.7, 0), 2);
    assert_above(state_of(play, 0).up.y, 0.99);

    assert_ok(
        tsp_vehicle_teleport(truck, (tsp_dvec3){900, 0, 0}, tsp_quat_identity(), AT(0, 0, 0)));
    run_for(play, 10, 3);
    assert_near(offset_to_right(play, 0), ROAD_HALF_WIDTH / 2, 0.1);
    assert_int_equal(state_of(play, 0).wheels_on_ground, 4);
    game_destroy(play);
}

TEST(wild_driving_never_gets_under_the_ground_or_out_of_the_valley) {
    uint64_t seed = 3;
    game *play = start_game("street", "van");
    game_set_touring(play, false);
    for (size_t round = 0; round < GAME_SCENES; round++) {
        assert_ok(game_change_car(play, tsp_builtin_vehicle_name(1 + round % 7), false, NULL));
        game_go_to(play, game_scene_at(round));
        for (int second = 0; second < 20; second++) {
            tsp_controls controls = {.throttle = 1,
                                     .boost = 1,
                                     .steer = second < 3 ? 0 : random_between(&seed, -1, 1),
                                     .gear = second % 10 > 7 ? -1 : 0};
            assert_ok(tsp_vehicle_set_controls(play->cars[0]->vehicle, controls));
            run_for(play, 5, 1);
            game_update(play, 0.5F, 1);
            tsp_ray ray = tsp_ray_from(state_of(play, 0).position, AT(0, -1, 0), 60);
            ray.static_only = true;
            assert_ok(tsp_world_cast_ray(play->world, &ray, &(tsp_ray_hit){0}));
            assert_true(tsp_vec3_is_finite(play->view.position));
        }
    }
    game_destroy(play);
}

/* Writes a car file with that modification time, and returns its path. */
static const char *save_car(const char *text, long second) {
    const char *path = scratch_file("mine.ini", text);
    assert_int_equal(utimensat(AT_FDCWD, path, (struct timespec[]){{second, 0}, {second, 0}}, 0),
                     0);
    return path;
}

TEST(a_saved_car_file_takes_effect_at_speed_and_a_faulty_one_keeps_the_old_car) {
    const char *path = save_car("[chassis]\nmass = 1500\n", 1);
    game *play = start_game("street", path);
    run_for(play, 10, 3);
    tsp_vehicle_state before = state_of(play, 0);
    assert_false(tsp_drawn_car_file_changed(play->cars[0]));

    save_car("[chassis]\nmass = heavy\n", 2);
    tsp_error error;
    assert_true(tsp_drawn_car_file_changed(play->cars[0]));
    assert_int_not_equal(game_change_car(play, path, true, &error), TSP_OK);
    assert_contains(error.message, "mine.ini:2:");
    assert_near(play->cars[0]->file.vehicle.chassis.mass, 1500, 0);

    save_car("[chassis]\nmass = 1900\n", 3);
    assert_true(tsp_drawn_car_file_changed(play->cars[0]));
    const tsp_vehicle *vehicle = play->cars[0]->vehicle;
    assert_ok(game_change_car(play, path, true, NULL));
    assert_true(play->cars[0]->vehicle == vehicle);
    assert_near(state_of(play, 0).rpm, before.rpm, 0.01);
    assert_near(state_of(play, 0).distance, before.distance, 0);
    assert_near(play->cars[0]->file.vehicle.chassis.mass, 1900, 0);
    assert_near(state_of(play, 0).position.z, before.position.z, 0.01);
    assert_near(state_of(play, 0).speed, before.speed, 0.01);

    save_car("[car]\nbase = tank\n", 4);
    assert_ok(game_change_car(play, path, true, NULL));
    assert_int_equal(tsp_vehicle_wheel_count(play->cars[0]->vehicle), 10);
    assert_near(state_of(play, 0).speed, before.speed, 0.01);
    game_destroy(play);
}

static game *start_in_a_model(tsp_vec3 at, double heading_deg) {
    game_def def = {DATA_FILE("cars/vehicle-truck-yellow.glb"), DATA_FILE("town/town_model.gltf"),
                    .at = {at.x, at.y, at.z}, .heading_deg = heading_deg, .world_scale = 1};
    return game_create(&def, NULL);
}

TEST(a_model_car_drives_in_a_model_town_and_on_and_under_its_bridge) {
    game *play = start_in_a_model(AT(NAN, NAN, NAN), NAN);
    assert_vec3_near(position_of(play, 0), AT(35.48, 8.673, 14.335), 0.4);
    run_for(play, 10, 8);
    assert_above(state_of(play, 0).distance, 40);
    assert_above(state_of(play, 0).up.y, 0.9);
    game_destroy(play);

    play = start_in_a_model(AT(-24, 8, -69), -85);
    for (int tick = 0; position_of(play, 0).x > -30; tick++) {
        assert_below(tick, 50);
        game_tick(play, 0.1);
    }
    assert_near(position_of(play, 0).y, 5.884 + 0.3, 0.4);
    game_destroy(play);

    play = start_in_a_model(AT(-30, 2, -72), 0);
    bool covered = false;
    for (int tick = 0; tick < 25; tick++) {
        game_tick(play, 0.1);
        tsp_ray ray = tsp_ray_from(state_of(play, 0).position, AT(0, 1, 0), 6);
        ray.static_only = true;
        covered |= tsp_world_cast_ray(play->world, &ray, &(tsp_ray_hit){0}) == TSP_OK;
    }
    assert_true(covered);
    assert_above(position_of(play, 0).z, -66);
    assert_between(position_of(play, 0).y, 1, 3);
    game_destroy(play);
}

TEST(a_world_in_centimetres_with_z_up_starts_on_its_ground_and_not_on_a_roof) {
    game_def def = game_default_def();
    def.world = scratch_file(
        "yard.obj", "v -9e3 -9e3 200\nv 9e3 -9e3 200\nv 9e3 9e3 200\nv -9e3 9e3 200\nf 1 2 3 4\n"
                    "v -500 -500 900\nv 500 -500 900\nv 500 500 900\nv -500 500 900\nf 5 6 7 8\n");
    def.world_scale = 0.01;
    game *play = game_create(&def, NULL);
    assert_vec3_near(play->bounds.high, AT(90, 9, 90), 1e-3);
    assert_between(position_of(play, 0).y, 2, 3);
    run_for(play, 10, 4);
    assert_above(state_of(play, 0).distance, 15);
    assert_between(position_of(play, 0).y, 2, 3);
    game_destroy(play);
}

TEST(a_world_with_a_river_in_its_middle_starts_on_its_road) {
    game_def def = game_default_def();
    def.world = DATA_FILE("more/track-draco.glb");
    game *play = game_create(&def, NULL);
    for (int second = 0; second < 6; second++) {
        assert_between(position_of(play, 0).y, 0, 1.5); /* the road is at 0, and the water at −8 */
        run_for(play, 10, 1);
    }
    assert_above(state_of(play, 0).distance, 30);
    game_destroy(play);
}

RUN_TESTS(
    cmocka_unit_test(a_world_with_a_river_in_its_middle_starts_on_its_road),
    cmocka_unit_test(a_world_in_centimetres_with_z_up_starts_on_its_ground_and_not_on_a_roof),
    cmocka_unit_test(every_vehicle_tours_the_ring_road_in_its_lane_among_the_traffic),
    cmocka_unit_test(distant_traffic_is_slow_parked_cars_sleep_and_a_queue_forms_behind_the_player),
    cmocka_unit_test(cars_cross_the_plank_bridge_and_go_through_the_wall),
    cmocka_unit_test(cars_go_round_the_loop_on_their_wheels),
    cmocka_unit_test(the_jump_lands_and_scatters_the_crates_alike_at_5_and_60_ticks_a_second),
    cmocka_unit_test(the_windmill_and_the_fan_outrun_the_tick_so_slerp_runs_them_backwards),
    cmocka_unit_test(a_car_on_its_roof_or_off_the_world_is_put_back),
    cmocka_unit_test(wild_driving_never_gets_under_the_ground_or_out_of_the_valley),
    cmocka_unit_test(a_saved_car_file_takes_effect_at_speed_and_a_faulty_one_keeps_the_old_car),
    cmocka_unit_test(a_model_car_drives_in_a_model_town_and_on_and_under_its_bridge))
