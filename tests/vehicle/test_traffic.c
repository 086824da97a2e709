/* Vehicles that sleep, are frozen, or step at a low rate. */
#include "rig.h"

#include <truespin/check.h>
#include <truespin/traffic.h>
#include <truespin/vehicle_change.h>

#include "base/dmaths.h"

#include <stdlib.h>

static const rates FRAMES = {60, 60};
static const tsp_controls BRAKED = {.brake = 1, .handbrake = 1};

#define assert_activity(vehicle, which)                                                            \
    assert_int_equal(tsp_vehicle_activity(vehicle), TSP_ACTIVITY_##which)

static tsp_vehicle_state state_of(const tsp_vehicle *car) {
    return tsp_vehicle_get_state(car);
}

static tsp_vehicle *add_builtin(rig *test, const char *name, double x, double z, float heading,
                                float speed) {
    tsp_vehicle_def def = builtin(name);
    return add_car(test, &def, (tsp_placement){{x, 0, z}, heading, speed});
}

static rig on_plane(rates rate) {
    rig test = rig_empty(rate);
    add_plane(&test, 0, 1);
    return test;
}

TEST(every_parked_vehicle_sleeps_until_its_controls_change) {
    for (size_t i = 0; tsp_builtin_vehicle_name(i); i++) {
        rig test = rig_empty(USUAL);
        add_plane(&test, 0.1, 1);
        tsp_vehicle_def def = builtin(tsp_builtin_vehicle_name(i));
        add_car(&test, &def, (tsp_placement){0});
        rig_drive(&test, 6, BRAKED);
        tsp_dvec3 parked = car_state(&test).position;
        for (tsp_vehicle *part = test.car; part; part = tsp_vehicle_trailer(part)) {
            assert_activity(part, ASLEEP);
        }
        assert_near(distance_between(rig_drive(&test, 1, BRAKED).position, parked), 0, 0);
        assert_activity(test.car, ASLEEP);
        double later = tsp_world_time(test.world) + 0.5;
        assert_ok(tsp_vehicle_set_controls_at(test.car, later, (tsp_controls){0}));
        rig_wait(&test, 3.5);
        assert_below(car_state(&test).position.z, parked.z - 0.3);
        rig_free(&test);
    }
}

TEST(a_braked_train_sleeps_at_any_angle_to_a_slope) {
    for (int i = 0; i < 12; i++) {
        rig test = rig_empty(USUAL);
        add_plane(&test, 0.15, 1);
        add_builtin(&test, "tow-truck", 0, 0, 0.5F * (float)i, 0);
        rig_drive(&test, 6, BRAKED);
        for (int tick = 0; tick < 10; tick++) {
            rig_tick(&test);
            assert_activity(test.car, ASLEEP);
        }
        rig_free(&test);
    }
}

/* By Newton's law of cooling, the excess temperature falls as exp(−cooling · t ÷ capacity). */
TEST(a_sleeping_car_burns_fuel_and_cools_as_one_that_may_not_sleep) {
    rig test = on_plane(USUAL);
    tsp_vehicle_def def = builtin("gt");
    tsp_vehicle *sleeper = add_car(&test, &def, (tsp_placement){0});
    tsp_vehicle *awake = add_car(&test, &def, (tsp_placement){.point.x = 10});
    assert_ok(tsp_vehicle_allow_sleep(awake, false));
    rig_wait(&test, 100);
    assert_activity(awake, FULL_RATE);
    assert_activity(sleeper, ASLEEP);
    assert_within_percent(def.fuel.mass - state_of(sleeper).fuel,
                          def.fuel.mass - state_of(awake).fuel, 2);
    const tsp_tyre_def *tyre = &def.tyre;
    assert_within_percent(wheel_of(&test, 0).temperature - tyre->air_temperature,
                          (tyre->start_temperature - tyre->air_temperature) *
                              expf(-tyre->cooling * 100 / tyre->heat_capacity),
                          1);
    rig_free(&test);
}

/* The slope is far under the tyres' friction angle, so neither may move. */
TEST(a_car_on_a_parked_lorry_does_not_make_it_creep_and_the_two_sleep_and_wake_as_one) {
    rig test = rig_empty(USUAL);
    add_plane(&test, 0.1, 1);
    tsp_vehicle_def def = builtin("van");
    def.chassis.box_count = 1;
    def.chassis.boxes[0] = (tsp_chassis_box){.size = {2.4F, 0.5F, 5}, .centre = {0, 0.6F, 0}};
    tsp_vehicle *lorry = add_car(&test, &def, (tsp_placement){0});
    tsp_vehicle *load = add_builtin(&test, "sports", 10, 0, 0, 0);
    assert_ok(
        tsp_vehicle_teleport(load, dv3(0, 0.85, 0), state_of(lorry).rotation, tsp_v3(0, 0, 0)));
    assert_ok(tsp_vehicle_set_controls(load, BRAKED));
    assert_ok(tsp_vehicle_allow_sleep(load, false));
    tsp_dvec3 parked = rig_drive(&test, 8, BRAKED).position;
    assert_near(distance_between(rig_drive(&test, 5, BRAKED).position, parked), 0, 0.002);
    assert_true(tsp_body_same(tsp_vehicle_get_wheel(load, 0).ground, tsp_vehicle_body(lorry)));
    assert_activity(lorry, FULL_RATE);
    assert_ok(tsp_vehicle_allow_sleep(load, true));
    rig_wait(&test, 1);
    assert_activity(lorry, ASLEEP);
    assert_activity(load, ASLEEP);
    rig_drive(&test, 3, (tsp_controls){.throttle = 0.7F});
    assert_above(state_of(lorry).speed, 1);
    assert_near(state_of(load).speed, state_of(lorry).speed, 0.2);
    rig_free(&test);
}

TEST(a_pile_up_of_braked_cars_comes_to_rest_and_sleeps) {
    int asleep = 0;
    for (uint64_t trial = 1; trial <= 6; trial++) {
        uint64_t seed = trial;
        rig test = on_plane(USUAL);
        add_box(&test, TSP_BODY_STATIC, tsp_v3(40, 5, 1), dv3(0, 2.5, 10), 0);
        tsp_vehicle *cars[15];
        for (int i = 0; i < 15; i++) {
            int row = i / 3;
            double x = 2.6 * (i % 3) + random_between(&seed, -0.3F, 0.3F);
            cars[i] = add_builtin(&test, i % 2 ? "sports" : "van", x, -9 * row,
                                  random_between(&seed, -0.05F, 0.05F), 30);
            assert_ok(tsp_vehicle_set_controls_at(cars[i], 4, BRAKED));
        }
        rig_wait(&test, 16);
        bool all = true;
        for (int i = 0; i < 15; i++) {
            all &= tsp_vehicle_activity(cars[i]) == TSP_ACTIVITY_ASLEEP;
        }
        asleep += all;
        rig_free(&test);
    }
    /* A few heaps in a hundred have a car that keeps rocking. */
    assert_above(asleep, 4);
}

/* Two equal cars with free wheels share the momentum of the one that strikes the other. */
TEST(a_blow_moves_a_sleeping_or_slow_car_as_it_moves_an_awake_one) {
    uint64_t seed = 1;
    for (int trial = 0; trial < 24; trial++) {
        rig test = on_plane(FRAMES);
        float speed = random_between(&seed, 8, 40);
        float rolling = trial % 4 ? 3 : 0;
        tsp_vehicle *cars[] = {
            add_builtin(&test, "reference", 0, -2 * speed - random_between(&seed, 0, 3), 0, speed),
            add_builtin(&test, "reference", 0, 0, 0, rolling)};
        for (int i = 0; i < 2; i++) {
            assert_ok(tsp_vehicle_set_low_rate(cars[i], trial >> i & 1));
            assert_ok(tsp_vehicle_set_controls(cars[i], (tsp_controls){.manual = true}));
        }
        rig_wait(&test, 1.4);
        assert_int_equal(tsp_vehicle_activity(cars[1]), trial & 2     ? TSP_ACTIVITY_LOW_RATE
                                                        : rolling > 0 ? TSP_ACTIVITY_FULL_RATE
                                                                      : TSP_ACTIVITY_ASLEEP);
        double height = state_of(cars[1]).position.y;
        float before = 0;
        int impacts = 0;
        for (int tick = 0; tick < 300 && state_of(cars[1]).speed < rolling + 1; tick++) {
            before = state_of(cars[0]).speed + state_of(cars[1]).speed;
            rig_tick(&test);
            impacts += count_events(cars[1], TSP_VEHICLE_IMPACT);
        }
        rig_tick(&test);
        assert_above(impacts, 1);
        assert_within_percent(state_of(cars[0]).speed + state_of(cars[1]).speed, before, 3);
        assert_above(state_of(cars[1]).position.z - state_of(cars[0]).position.z,
                     builtin("reference").chassis.boxes[0].size.z - 0.15);
        assert_near(state_of(cars[1]).position.y, height, 0.03);
        rig_free(&test);
    }
}

TEST(a_slow_car_strikes_props_and_walls_and_reports_triggers) {
    uint64_t seed = 2;
    for (int trial = 0; trial < 12; trial++) {
        rig test = on_plane(USUAL);
        float speed = random_between(&seed, 10, 50);
        double z = speed + random_between(&seed, 0, 5);
        tsp_shape gate = tsp_box_shape(tsp_v3(9, 4, 0.1F));
        tsp_body_def trigger = tsp_default_body_def();
        trigger.kind = TSP_BODY_STATIC;
        trigger.trigger = true;
        trigger.shapes = &gate;
        trigger.shape_count = 1;
        trigger.position.z = z / 2;
        assert_ok(tsp_body_create(test.world, &trigger, NULL, NULL));
        tsp_body_id thing = add_box(&test, trial % 2 ? TSP_BODY_STATIC : TSP_BODY_DYNAMIC,
                                    tsp_v3(3, 1.6F, trial % 2 ? 0.05F : 2), dv3(0, 0.8, z + 9), 40);
        assert_ok(tsp_vehicle_set_low_rate(add_builtin(&test, "reference", 0, 0, 0, speed), true));
        int crossings = 0;
        for (int tick = 0; tick < 30; tick++) {
            rig_tick(&test);
            assert_true(tick != 1 || tsp_vehicle_activity(test.car) == TSP_ACTIVITY_LOW_RATE);
            assert_below(car_state(&test).position.z,
                         tsp_body_get_state(test.world, thing).position.z - 1);
            size_t count;
            const tsp_contact_event *events = tsp_world_events(test.world, &count);
            for (size_t i = 0; i < count; i++) {
                crossings +=
                    events[i].kind == TSP_CONTACT_ENTER || events[i].kind == TSP_CONTACT_LEAVE;
            }
        }
        assert_int_equal(crossings, 2);
        rig_free(&test);
    }
}

static tsp_body_id add_deck(rig *test, bool is_mesh) {
    if (!is_mesh) {
        return add_box(test, TSP_BODY_KINEMATIC, tsp_v3(9, 1, 9), dv3(0, -0.5, 0), 1);
    }
    tsp_vec3 corners[6];
    put_quad(corners, tsp_v3(-5, 0, -5), tsp_v3(-5, 0, 5), tsp_v3(5, 0, 5), tsp_v3(5, 0, -5));
    tsp_ground_def def = tsp_default_ground_def();
    def.kind = TSP_GROUND_MESH;
    def.mesh = (tsp_ground_mesh){corners, COUNT_OF(corners), NULL, 2};
    def.kinematic = true;
    tsp_body_id deck;
    assert_ok(tsp_ground_create(test->world, &def, &deck, NULL));
    return deck;
}

TEST(a_parked_car_wakes_when_its_ground_moves_or_goes) {
    for (int is_mesh = 0; is_mesh < 2; is_mesh++) {
        rig test = rig_empty(USUAL);
        tsp_body_id deck = add_deck(&test, is_mesh);
        add_builtin(&test, "van", 0, 0, 0, 0);
        double height = rig_drive(&test, 4, BRAKED).position.y;
        assert_activity(test.car, ASLEEP);
        assert_ok(tsp_body_set_velocity(test.world, deck, tsp_v3(0.5F, -0.5F, 0), tsp_v3(0, 0, 0)));
        rig_wait(&test, 4);
        assert_near(car_state(&test).position.x, 2, 0.1);
        assert_near(car_state(&test).position.y, height - 2, 0.02);
        assert_ok(tsp_body_set_velocity(test.world, deck, tsp_v3(0, 0, 0), tsp_v3(0, 0, 0)));
        rig_wait(&test, 6);
        assert_activity(test.car, ASLEEP);
        assert_ok(tsp_body_destroy(test.world, deck));
        rig_wait(&test, 1);
        assert_within_percent(car_state(&test).velocity.y, -G, 3);
        rig_free(&test);
    }
}

TEST(a_live_change_wakes_a_parked_car_which_settles_lower_and_sleeps_again) {
    rig test = on_plane(USUAL);
    tsp_vehicle_def def = builtin("reference");
    add_car(&test, &def, (tsp_placement){0});
    double height = rig_drive(&test, 3, BRAKED).position.y;
    assert_activity(test.car, ASLEEP);
    float added = def.chassis.mass / 4;
    def.chassis.mass += added;
    assert_ok(tsp_vehicle_set_def(test.car, &def, NULL));
    rig_wait(&test, 8);
    assert_activity(test.car, ASLEEP);
    assert_within_percent(height - car_state(&test).position.y,
                          added * G / (4 * def.suspension.stiffness), 5);
    rig_free(&test);
}

TEST(a_frozen_train_waits_for_its_ground_and_goes_on_as_before) {
    tsp_vehicle_state ends[2];
    for (int freezes = 0; freezes < 2; freezes++) {
        rig test = rig_empty(USUAL);
        tsp_body_id ground;
        assert_ok(tsp_ground_create(test.world, NULL, &ground, NULL));
        add_builtin(&test, "trailer-truck", 0, 0, 0, 10);
        tsp_dvec3 there =
            rig_drive(&test, 1, (tsp_controls){.throttle = 0.3F, .steer = 0.2F}).position;
        if (freezes) {
            assert_ok(tsp_vehicle_set_frozen(tsp_vehicle_trailer(test.car), true));
            assert_ok(tsp_body_destroy(test.world, ground));
            tsp_body_id crate =
                add_box(&test, TSP_BODY_DYNAMIC, tsp_v3(1, 1, 1), dv_add(there, dv3(0, 5, 0)), 100);
            assert_ok(tsp_body_add_force(test.world, tsp_vehicle_body(test.car), tsp_v3(1e6F, 0, 0),
                                         tsp_v3(0, 0, 0)));
            rig_wait(&test, 2);
            assert_activity(test.car, FROZEN);
            assert_near(distance_between(car_state(&test).position, there), 0, 0);
            assert_ok(tsp_body_destroy(test.world, crate));
            assert_ok(tsp_ground_create(test.world, NULL, NULL, NULL));
            assert_ok(tsp_vehicle_set_frozen(test.car, false));
        }
        rig_wait(&test, 2);
        ends[freezes] = car_state(&test);
        assert_ok(tsp_vehicle_set_frozen(test.car, true));
        tsp_vehicle_destroy(test.car);
        rig_tick(&test);
        rig_free(&test);
    }
    assert_below(distance_between(ends[0].position, ends[1].position), 0.01);
}

TEST(a_car_that_is_joined_to_a_prop_cannot_be_frozen_nor_a_frozen_one_joined) {
    rig test = on_plane(USUAL);
    tsp_joint_def joint = tsp_default_joint_def();
    joint.a = tsp_vehicle_body(add_builtin(&test, "van", 0, 0, 0, 0));
    joint.b = add_box(&test, TSP_BODY_DYNAMIC, tsp_v3(1, 1, 1), dv3(0, 1, -5), 10);
    assert_ok(tsp_vehicle_set_frozen(test.car, true));
    assert_result(tsp_joint_create(test.world, &joint, NULL, NULL), TSP_WRONG_STATE);
    assert_contains(tsp_last_error()->message, "thaw");
    assert_ok(tsp_vehicle_set_frozen(test.car, false));
    assert_ok(tsp_joint_create(test.world, &joint, NULL, NULL));
    assert_result(tsp_vehicle_set_frozen(test.car, true), TSP_INVALID);
    rig_free(&test);
}

static tsp_controls count_calls(void *user, const tsp_vehicle *vehicle, double time,
                                double seconds) {
    (void)time;
    *(int *)user += seconds > 0.09;
    return tsp_vehicle_follow_speed(vehicle, 10, 0);
}

TEST(slow_cars_step_ten_times_a_second_and_evenly_over_the_frames) {
    rig test = on_plane(FRAMES);
    int calls = 0;
    for (int i = 0; i < 240; i++) {
        tsp_vehicle *car = add_builtin(&test, "van", 8 * i, 0, 0, 10);
        assert_ok(tsp_vehicle_set_low_rate(car, i % 2));
        tsp_vehicle_set_driver(car, count_calls, &calls);
    }
    for (int tick = 1; tick <= 12; tick++) {
        int before = calls;
        rig_tick(&test);
        assert_between(calls - before, 17, 23);
        assert_true(tick % 6 != 0 || calls == 120 * tick / 6);
    }
    rig_free(&test);
}

static tsp_controls weave(void *user, const tsp_vehicle *vehicle, double time, double seconds) {
    (void)user;
    tsp_controls controls = tsp_vehicle_follow_speed(vehicle, (float)(14 + 3 * sin(0.5 * time)), 0);
    controls.steer = (float)(0.2 * sin(time + seconds / 2));
    return controls;
}

static void log_nodes(tsp_checker *checker, tsp_scene *scene, double time, bool is_tick) {
    for (size_t i = 1; tsp_node_exists(scene, tsp_scene_node_at(scene, i)); i++) {
        tsp_node_id node = tsp_scene_node_at(scene, i);
        const char *name = tsp_node_name(scene, node);
        if (is_tick) {
            tsp_tick_row row = {time, name, tsp_node_name(scene, tsp_node_parent(scene, node)),
                                .sample = tsp_node_sample(scene, node)};
            assert_ok(tsp_checker_add_tick(checker, &row, NULL));
        } else {
            tsp_frame_row row = {time, name, tsp_node_drawn_pose(scene, node)};
            assert_ok(tsp_checker_add_frame(checker, &row, NULL));
        }
    }
}

/* The checker judges the frames against the ticks. That the ticks themselves have no jump is seen
 * from how far the chassis and a wheel go in each, beside their speeds. */
TEST(changing_rate_makes_no_jump_and_passes_the_checker) {
    for (int tps = 10; tps <= 60; tps += 50) {
        rig test = rig_drawn((rates){tps, 60}, tsp_default_host());
        add_plane(&test, 0, 1);
        tsp_vehicle_set_driver(add_builtin(&test, "van", 0, 0, 0, 14), weave, NULL);
        tsp_checker *checker;
        assert_ok(tsp_checker_create(NULL, &checker, NULL));
        int slow_ticks = 0;
        for (int tick = 1; tick <= 6 * tps; tick++) {
            assert_ok(tsp_vehicle_set_low_rate(test.car, fmod(tick * test.tick, 1.93) < 1.5));
            tsp_vehicle_state before = car_state(&test);
            tsp_wheel_state wheel = wheel_of(&test, 0);
            rig_tick(&test);
            slow_ticks += tsp_vehicle_activity(test.car) == TSP_ACTIVITY_LOW_RATE;
            tsp_vehicle_state now = car_state(&test);
            double gone = distance_between(before.position, now.position);
            assert_within_percent(gone, before.speed * test.tick, 3);
            assert_within_percent(now.distance - before.distance, gone, 3);
            assert_within_percent(wheel_of(&test, 0).turned * wheel.radius, gone, 5);
            assert_near(wheel_of(&test, 0).steer, wheel.steer, 0.5 * test.tick);
            assert_near(wheel_of(&test, 0).travel, wheel.travel, 0.3 * test.tick);
            assert_near(now.position.y, before.position.y, 0.1 * test.tick);
            log_nodes(checker, test.scene, tick * test.tick, true);
            for (int frame = 0; frame < 180 / tps; frame++) {
                assert_ok(tsp_scene_update(test.scene, (float)(frame * tps) / 180));
                log_nodes(checker, test.scene, tick * test.tick + frame / 180.0, false);
            }
        }
        assert_between(slow_ticks, 3.5 * tps, 5 * tps);
        tsp_verdict verdict;
        assert_ok(tsp_checker_judge(checker, &verdict, NULL));
        assert_int_equal(verdict.nodes, 14);
        assert_int_equal(verdict.fault_count, 0);
        tsp_checker_destroy(checker);
        rig_free(&test);
    }
}

enum {
    CROWD = 24
};

static tsp_controls circle(void *user, const tsp_vehicle *vehicle, double time, double seconds) {
    (void)user;
    (void)seconds;
    tsp_controls controls = tsp_vehicle_follow_speed(vehicle, time < 6 ? 9 : 0, 0);
    controls.steer = 0.25F;
    return controls;
}

/* Cars that are slow, fast, parked and frozen, and that run into each other. */
static rig start_crowd(rates rate, tsp_vehicle **cars) {
    rig test = on_plane(rate);
    uint64_t seed = 5;
    for (int i = 0; i < CROWD; i++) {
        int row = i / 5;
        cars[i] = add_builtin(&test, i % 2 ? "van" : "sports", 14 * (i % 5), 14 * row,
                              random_between(&seed, -3, 3), 0);
        tsp_vehicle_set_driver(cars[i], i % 3 ? circle : NULL, NULL);
    }
    return test;
}

static void set_rates(tsp_vehicle **cars) {
    for (int i = 0; i < CROWD; i++) {
        assert_ok(tsp_vehicle_set_low_rate(cars[i], i % 4 != 1));
        assert_ok(tsp_vehicle_set_frozen(cars[i], i == 7));
    }
}

TEST(snapshots_and_tick_rates_give_the_same_traffic) {
    tsp_vehicle *cars[3][CROWD];
    rig first = start_crowd(FRAMES, cars[0]);
    rig copy = start_crowd(FRAMES, cars[1]);
    rig coarse = start_crowd((rates){5, 60}, cars[2]);
    set_rates(cars[0]);
    assert_int_not_equal(tsp_world_hash(first.world), tsp_world_hash(copy.world));
    set_rates(cars[2]);
    unsigned seen = 0;
    int impacts = 0;
    for (int tick = 0; tick < 600; tick++) {
        if (tick % 67 == 0) {
            size_t size = tsp_world_snapshot_size(first.world);
            void *snapshot = malloc(size);
            assert_ok(tsp_world_save(first.world, snapshot, size));
            rig_wait(&copy, 0.25);
            assert_ok(tsp_world_restore(copy.world, snapshot, size, NULL));
            free(snapshot);
        }
        rig_tick(&first);
        rig_tick(&copy);
        assert_int_equal(tsp_world_hash(first.world), tsp_world_hash(copy.world));
        for (int i = 0; i < CROWD; i++) {
            assert_int_equal(tsp_vehicle_activity(cars[0][i]), tsp_vehicle_activity(cars[1][i]));
            seen |= 1U << tsp_vehicle_activity(cars[0][i]);
            impacts += count_events(cars[0][i], TSP_VEHICLE_IMPACT);
        }
    }
    rig_wait(&coarse, 10);
    assert_int_equal(tsp_world_hash(first.world), tsp_world_hash(coarse.world));
    assert_int_equal(seen, 15);
    assert_above(impacts, 4);
    rig_free(&first);
    rig_free(&copy);
    rig_free(&coarse);
}

RUN_TESTS(cmocka_unit_test(every_parked_vehicle_sleeps_until_its_controls_change),
          cmocka_unit_test(a_braked_train_sleeps_at_any_angle_to_a_slope),
          cmocka_unit_test(a_sleeping_car_burns_fuel_and_cools_as_one_that_may_not_sleep),
          cmocka_unit_test(
              a_car_on_a_parked_lorry_does_not_make_it_creep_and_the_two_sleep_and_wake_as_one),
          cmocka_unit_test(a_pile_up_of_braked_cars_comes_to_rest_and_sleeps),
          cmocka_unit_test(a_blow_moves_a_sleeping_or_slow_car_as_it_moves_an_awake_one),
          cmocka_unit_test(a_slow_car_strikes_props_and_walls_and_reports_triggers),
          cmocka_unit_test(a_parked_car_wakes_when_its_ground_moves_or_goes),
          cmocka_unit_test(a_live_change_wakes_a_parked_car_which_settles_lower_and_sleeps_again),
          cmocka_unit_test(a_frozen_train_waits_for_its_ground_and_goes_on_as_before),
          cmocka_unit_test(a_car_that_is_joined_to_a_prop_cannot_be_frozen_nor_a_frozen_one_joined),
          cmocka_unit_test(slow_cars_step_ten_times_a_second_and_evenly_over_the_frames),
          cmocka_unit_test(changing_rate_makes_no_jump_and_passes_the_checker),
          cmocka_unit_test(snapshots_and_tick_rates_give_the_same_traffic))
