/* Vehicles in another physics engine, against the built-in world and against physics. */
#include "engine.h"
#include "linked_cars.h"
#include "truth.h"

static const double STEP_RATES[] = {60, 20, 10};

#define EACH_STEP_RATE(hz) for (const double *(hz) = STEP_RATES; (hz) < STEP_RATES + 3; (hz)++)

typedef struct yard {
    engine *world;
    tsp_vehicle *car;
    double step;
} yard;

/* Ground whose top passes through the origin, and rises towards +Z. */
static yard make_yard(double hz, double slope) {
    yard test = {.world = engine_create(tsp_default_fleet_def()), .step = 1 / hz};
    tsp_quat tilt = tsp_quat_about(tsp_v3(1, 0, 0), (float)-slope);
    engine_add_box(test.world, tsp_v3(400, 2, 400),
                   tsp_pose_make(tsp_quat_rotate(tilt, tsp_v3(0, -1, 0)), tilt), 0, 0.5F);
    return test;
}

static void add_vehicle(yard *test, const tsp_vehicle_def *def, tsp_placement start) {
    tsp_body_id chassis = engine_add_chassis(test->world, &def->chassis);
    tsp_body_id trailer = TSP_NO_BODY;
    if (def->hitch.kind != TSP_HITCH_NONE) {
        trailer = engine_add_chassis(test->world, &def->trailer.chassis);
        engine_join(test->world, chassis,
                    tsp_vec3_sub(def->hitch.point, def->chassis.centre_of_mass), trailer,
                    tsp_vec3_sub(def->hitch.trailer_point, def->trailer.chassis.centre_of_mass));
    }
    assert_ok(tsp_fleet_add(engine_fleet(test->world), def, chassis, trailer, &test->car, NULL));
    assert_ok(tsp_vehicle_place(test->car, start, NULL));
}

static tsp_vehicle_state drive(yard *test, double seconds, tsp_controls controls) {
    assert_ok(tsp_vehicle_set_controls(test->car, controls));
    for (long steps = lround(seconds / test->step); steps > 0; steps--) {
        assert_ok(engine_step(test->world, test->step));
    }
    return tsp_vehicle_get_state(test->car);
}

/* The same manoeuvre in the built-in world, then in the engine. */
static void drive_in_both(const char *name, double hz, float speed, double seconds,
                          tsp_controls controls, tsp_vehicle_state ends[2]) {
    tsp_vehicle_def def = builtin(name);
    rig ours = rig_flat(USUAL, &def, speed);
    ends[0] = rig_drive(&ours, seconds, controls);
    rig_free(&ours);
    yard test = make_yard(hz, 0);
    add_vehicle(&test, &def, (tsp_placement){.speed = speed});
    ends[1] = drive(&test, seconds, controls);
    engine_destroy(test.world);
}

TEST(a_car_stops_accelerates_and_turns_as_in_the_built_in_world) {
    static const char *const names[] = {"reference", "van", "sports", "motorcycle", "tank"};
    EACH_STEP_RATE(hz) {
        for (size_t i = 0; i < COUNT_OF(names); i++) {
            tsp_vehicle_state ends[2];
            drive_in_both(names[i], *hz, 20, 6, (tsp_controls){.brake = 1}, ends);
            assert_within_percent(ends[1].position.z, ends[0].position.z, 3);
            drive_in_both(names[i], *hz, 0, 5, (tsp_controls){.throttle = 0.6F}, ends);
            assert_within_percent(ends[1].speed, ends[0].speed, 3);
            drive_in_both(names[i], *hz, 15, 6, (tsp_controls){.steer = 0.1F, .throttle = 0.05F},
                          ends);
            assert_within_percent(ends[1].yaw_rate, ends[0].yaw_rate, 3);
            assert_near(ends[1].up.y, ends[0].up.y, 0.002);
        }
    }
}

TEST(a_parked_car_stands_still_on_a_slope_with_damping_or_a_trailer) {
    EACH_STEP_RATE(hz) {
        for (int i = 0; i < 9; i++) {
            tsp_vehicle_def def = builtin("reference");
            def.hitch.kind = i / 3 == 2 ? TSP_HITCH_BALL : TSP_HITCH_NONE;
            yard test = make_yard(*hz, 15 * TSP_DEGREE);
            add_vehicle(&test, &def, (tsp_placement){.heading = (float)(i % 3 * TSP_PI / 2)});
            engine_set_damping(test.world, tsp_vehicle_body(test.car), i / 3 == 1 ? 0.2F : 0);
            tsp_dvec3 from = drive(&test, 5, (tsp_controls){.brake = 1}).position;
            tsp_dvec3 to = drive(&test, 20, (tsp_controls){.brake = 1}).position;
            assert_below(distance_between(from, to) / 20, 1e-4);
            engine_destroy(test.world);
        }
    }
}

TEST(a_car_rides_a_platform_that_moves_rises_and_turns) {
    const tsp_vec3 velocity = {3, 1, 2};
    const float turn_rate = 0.2F;
    EACH_STEP_RATE(hz) {
        tsp_vehicle_def def = builtin("reference");
        yard test = make_yard(*hz, 0);
        tsp_body_id deck =
            engine_add_box(test.world, tsp_v3(20, 1, 20), tsp_pose_identity(), 1000, 0.5F);
        tsp_body_motion motion = {.position = {0, 5, 0},
                                  .rotation = tsp_quat_identity(),
                                  .velocity = velocity,
                                  .angular_velocity = {0, turn_rate, 0}};
        engine_carry(test.world, deck, motion);
        add_vehicle(&test, &def, (tsp_placement){.point = {4, 5.5, 0}});
        tsp_vehicle_state car = {0};
        for (long step = 1; step <= lround(10 * *hz); step++) {
            car = drive(&test, test.step, (tsp_controls){.brake = 1});
            double time = (double)step * test.step;
            motion.position =
                (tsp_dvec3){velocity.x * time, 5 + velocity.y * time, velocity.z * time};
            motion.rotation = tsp_quat_about(tsp_v3(0, 1, 0), turn_rate * (float)time);
            engine_carry(test.world, deck, motion);
        }
        tsp_vec3 arm = tsp_quat_rotate(motion.rotation, tsp_v3(4, 1, 0));
        tsp_dvec3 spot = {motion.position.x + arm.x, motion.position.y + arm.y,
                          motion.position.z + arm.z};
        assert_below(distance_between(car.position, spot), 0.05);
        assert_quat_near_deg(car.rotation, motion.rotation, 0.5);
        engine_destroy(test.world);
    }
}

/* kg·m/s along Z. What rolling wheels hold in their spin returns to the car through the tyres. */
static double momentum_of(const yard *test, const tsp_vehicle_def *def) {
    double momentum = def->chassis.mass * tsp_vehicle_get_state(test->car).velocity.z;
    for (int i = 0; i < 4; i++) {
        momentum +=
            def->wheel.inertia * tsp_vehicle_get_wheel(test->car, i).omega / def->wheel.radius;
    }
    return momentum;
}

TEST(hitting_a_light_or_a_heavy_block_conserves_momentum) {
    static const float masses[] = {20, 20000};
    EACH_STEP_RATE(hz) {
        for (size_t i = 0; i < COUNT_OF(masses); i++) {
            tsp_vehicle_def def = builtin("reference");
            yard test = make_yard(*hz, 0);
            tsp_body_id block = engine_add_box(
                test.world, tsp_v3(2, 1.14F, 2),
                tsp_pose_make(tsp_v3(0, 0.57F, 6), tsp_quat_identity()), masses[i], 0);
            add_vehicle(&test, &def, (tsp_placement){.speed = 5});
            double before = momentum_of(&test, &def);
            drive(&test, 2, (tsp_controls){0});
            double speed = engine_get_body(test.world, block).velocity.z;
            assert_within_percent(momentum_of(&test, &def) + masses[i] * speed, before, 5);
            assert_above(speed, 0.95 * def.chassis.mass * 5 / (def.chassis.mass + masses[i]));
            engine_destroy(test.world);
        }
    }
}

TEST(driving_on_a_loose_raft_pushes_it_back) {
    static const float masses[] = {500, 20000};
    EACH_STEP_RATE(hz) {
        /* At 10 steps a second, Bullet drops the contact under a light raft that slides fast. */
        for (size_t i = *hz > 10 ? 0 : 1; i < COUNT_OF(masses); i++) {
            tsp_vehicle_def def = builtin("reference");
            yard test = make_yard(*hz, 0);
            tsp_body_id raft = engine_add_box(
                test.world, tsp_v3(8, 0.4F, 30),
                tsp_pose_make(tsp_v3(0, 0.2F, 0), tsp_quat_identity()), masses[i], 0);
            add_vehicle(&test, &def, (tsp_placement){.point = {0, 0.4, 0}});
            drive(&test, 1, (tsp_controls){0});
            drive(&test, 1, (tsp_controls){.throttle = 0.2F});
            tsp_vehicle_state car = drive(&test, 0.5, (tsp_controls){0});
            assert_above(car.velocity.z, 1);
            assert_within_percent(-masses[i] * engine_get_body(test.world, raft).velocity.z,
                                  def.chassis.mass * car.velocity.z, 5);
            assert_near(car.position.y, 0.9, 0.03);
            engine_destroy(test.world);
        }
    }
}

/* A wheel's whole load would give the slab 60 m/s in a step of 0.1 s. One that is pinched at its
 * edge is still squeezed out at several times the car's speed. */
TEST(a_wheel_does_not_give_a_light_slab_its_whole_load) {
    EACH_STEP_RATE(hz) {
        tsp_vehicle_def def = builtin("reference");
        yard test = make_yard(*hz, 0);
        tsp_body_id slab =
            engine_add_box(test.world, tsp_v3(0.8F, 0.12F, 0.8F),
                           tsp_pose_make(tsp_v3(0.8F, 0.06F, 4), tsp_quat_identity()), 5, 0.5F);
        add_vehicle(&test, &def, (tsp_placement){.speed = 4});
        float fastest = 0;
        for (long step = lround(3 * *hz); step > 0; step--) {
            assert_above(drive(&test, test.step, (tsp_controls){0}).up.y, 0.98);
            fastest = fmaxf(fastest, tsp_vec3_length(engine_get_body(test.world, slab).velocity));
        }
        assert_below(fastest, 15);
        engine_destroy(test.world);
    }
}

TEST(a_kart_hops_drifts_and_charges_its_boost_as_in_the_built_in_world) {
    EACH_STEP_RATE(hz) {
        tsp_vehicle_state ends[2];
        drive_in_both("kart", *hz, 16, 1.2, (tsp_controls){.throttle = 1, .steer = 1, .hop = true},
                      ends);
        assert_above(ends[0].drift_charge, 0.2);
        assert_near(ends[1].drift_charge, ends[0].drift_charge, 0.05);
        assert_below(distance_between(ends[0].position, ends[1].position), 0.3);
    }
}

TEST(a_rollback_repeats_what_happened) {
    EACH_STEP_RATE(hz) {
        tsp_vehicle_def def = builtin("rally");
        yard test = make_yard(*hz, 0);
        add_vehicle(&test, &def, (tsp_placement){.speed = 10});
        drive(&test, 1, (tsp_controls){.throttle = 1, .steer = 0.1F});
        char saved[2048];
        tsp_body_motion body = engine_get_body(test.world, tsp_vehicle_body(test.car));
        /* The engines round a pose that is set, so both runs start from one. */
        engine_move_body(test.world, tsp_vehicle_body(test.car), body);
        assert_ok(tsp_vehicle_save(test.car, saved, sizeof saved));
        tsp_vehicle_state first = drive(&test, 2, (tsp_controls){.throttle = 1, .steer = -0.1F});
        engine_move_body(test.world, tsp_vehicle_body(test.car), body);
        assert_ok(tsp_vehicle_restore(test.car, saved, sizeof saved));
        tsp_vehicle_state again = drive(&test, 2, (tsp_controls){.throttle = 1, .steer = -0.1F});
        assert_below(distance_between(first.position, again.position), 1e-5);
        assert_near(again.rpm, first.rpm, 1);
        engine_destroy(test.world);
    }
}

TEST(linkages_and_wheels_with_mass_work_as_in_the_built_in_world) {
    const tsp_controls turn = {.steer = 0.08F, .throttle = 0.05F};
    EACH_STEP_RATE(hz) {
        for (int kind = 1; kind < CAR_KINDS; kind += 2) {
            tsp_vehicle_def def = linked_car(kind);
            rig ours = rig_flat(USUAL, &def, 15);
            tsp_vehicle_state expected = rig_drive(&ours, 3, turn);
            rig_free(&ours);
            yard test = make_yard(*hz, 0);
            add_vehicle(&test, &def, (tsp_placement){.speed = 15});
            tsp_vehicle_state car = drive(&test, 3, turn);
            assert_within_percent(car.yaw_rate, expected.yaw_rate, 2);
            assert_within_percent(car.left.y, expected.left.y, 3);

            char saved[4096];
            tsp_body_motion body = engine_get_body(test.world, tsp_vehicle_body(test.car));
            assert_ok(tsp_vehicle_save(test.car, saved, sizeof saved));
            car = drive(&test, 0.5, (tsp_controls){.brake = 0.1F});
            engine_move_body(test.world, tsp_vehicle_body(test.car), body);
            assert_ok(tsp_vehicle_restore(test.car, saved, sizeof saved));
            assert_below(distance_between(drive(&test, 0.5, (tsp_controls){.brake = 0.1F}).position,
                                          car.position),
                         1e-3);
            engine_destroy(test.world);

            test = make_yard(*hz, 15 * TSP_DEGREE);
            add_vehicle(&test, &def, (tsp_placement){.heading = (float)kind});
            tsp_dvec3 from = drive(&test, 4, (tsp_controls){.brake = 1}).position;
            assert_below(
                distance_between(drive(&test, 4, (tsp_controls){.brake = 1}).position, from) / 4,
                1e-4);
            engine_destroy(test.world);
        }
    }
}

/* Ticks are the engine's steps. The model's substeps are the truth until the engine's own
 * contacts stop the car, and from then on it must not be drawn inside the wall. */
TEST(a_landing_inside_a_long_step_is_drawn_as_simulated_and_a_crash_stays_out_of_the_wall) {
    static truth log;
    tsp_fleet_def settings = tsp_default_fleet_def();
    assert_ok(tsp_scene_create(NULL, &settings.scene, NULL));
    yard test = {.world = engine_create(settings), .step = 0.1};
    tsp_quat level = tsp_quat_identity();
    engine_add_box(test.world, tsp_v3(400, 2, 400), tsp_pose_make(tsp_v3(0, -1, 0), level), 0,
                   0.5F);
    engine_add_box(test.world, tsp_v3(40, 20, 20), tsp_pose_make(tsp_v3(0, 0, 35), level), 0, 0.5F);
    tsp_vehicle_def def = builtin("reference");
    add_vehicle(&test, &def, (tsp_placement){0});
    assert_ok(tsp_vehicle_teleport(test.car, (tsp_dvec3){0, 0.4, 0}, level, tsp_v3(0, 0, 10)));
    tsp_vehicle_set_observer(test.car, note_vehicle, &log);
    for (int tick = 1; tick <= 30; tick++) {
        float from = (float)tsp_vehicle_get_state(test.car).position.z;
        assert_ok(tsp_scene_begin_tick(settings.scene, test.step));
        assert_ok(engine_step(test.world, test.step));
        assert_ok(tsp_scene_end_tick(settings.scene));
        compare_with_drawn(&log, settings.scene, tick * test.step);
        if (tick <= 15) {
            assert_below(log.metres, 0.01);
            assert_below(log.degrees, 1);
        }
        for (int frame = 0; frame < 12; frame++) {
            tsp_mat4 drawn;
            assert_ok(tsp_node_matrix_at(settings.scene, tsp_vehicle_node(test.car),
                                         (float)frame / 12, &drawn));
            assert_below(drawn.m[14],
                         fmax(from, tsp_vehicle_get_state(test.car).position.z) + 0.05);
        }
    }
    assert_between(tsp_vehicle_get_state(test.car).position.z, 18, 24);
    engine_destroy(test.world);
    tsp_scene_destroy(settings.scene);
}

RUN_TESTS(cmocka_unit_test(a_car_stops_accelerates_and_turns_as_in_the_built_in_world),
          cmocka_unit_test(a_parked_car_stands_still_on_a_slope_with_damping_or_a_trailer),
          cmocka_unit_test(a_car_rides_a_platform_that_moves_rises_and_turns),
          cmocka_unit_test(hitting_a_light_or_a_heavy_block_conserves_momentum),
          cmocka_unit_test(driving_on_a_loose_raft_pushes_it_back),
          cmocka_unit_test(a_wheel_does_not_give_a_light_slab_its_whole_load),
          cmocka_unit_test(a_kart_hops_drifts_and_charges_its_boost_as_in_the_built_in_world),
          cmocka_unit_test(a_rollback_repeats_what_happened),
          cmocka_unit_test(linkages_and_wheels_with_mass_work_as_in_the_built_in_world),
          cmocka_unit_test(
              a_landing_inside_a_long_step_is_drawn_as_simulated_and_a_crash_stays_out_of_the_wall))
