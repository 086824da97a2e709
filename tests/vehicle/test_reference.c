/* The reference car on a plane, against what mechanics predicts, at every tick rate. */
#include "rig.h"

static const tsp_controls BRAKE = {.brake = 1};

TEST(a_drive_is_the_same_at_every_tick_rate) {
    tsp_vehicle_def def = builtin("reference");
    tsp_vehicle_state first = {0};
    uint64_t first_hash = 0;
    EACH_RATE(rate) {
        rig test = rig_flat(*rate, &def, 0);
        uint64_t seed = 7;
        for (int second = 0; second < 20; second++) {
            bool braking = second % 5 == 4;
            rig_drive(&test, 1,
                      (tsp_controls){.throttle = braking ? 0 : 0.15F,
                                     .brake = braking ? 0.04F : 0,
                                     .steer = random_between(&seed, -0.06F, 0.06F)});
        }
        tsp_vehicle_state end = car_state(&test);
        if (rate == RATES) {
            first = end;
            first_hash = tsp_world_hash(test.world);
            assert_above(end.distance, 150);
        } else if (rate->ticks <= 60) {
            assert_memory_equal(&end.position, &first.position, sizeof end.position);
            assert_true(tsp_world_hash(test.world) == first_hash);
        }
        assert_below(distance_between(end.position, first.position), 0.005 * first.distance);
        rig_free(&test);
    }
}

TEST(at_rest_each_spring_carries_a_quarter_of_the_weight_and_nothing_shakes) {
    tsp_vehicle_def def = builtin("reference");
    EACH_RATE_AND_LONG_STEPS(rate) {
        rig test = rig_flat(*rate, &def, 0);
        tsp_dvec3 start = car_state(&test).position;
        assert_near(start.y, 0.5, 1e-5);
        for (int i = 0; i < 3 * rate->ticks; i++) {
            for (int wheel = 0; wheel < 4; wheel++) {
                assert_near(wheel_of(&test, wheel).load, 1200 * G / 4, 1);
                assert_near(wheel_of(&test, wheel).travel, 1200 * G / 4 / 35e3, 1e-5);
            }
            rig_tick(&test);
            assert_below(distance_between(car_state(&test).position, start), 1e-5);
        }
        rig_free(&test);
    }
}

static rig parked_on_slope(rates rate, const tsp_vehicle_def *def, double heading) {
    rig test = rig_empty(rate);
    add_plane(&test, 15 * TSP_DEGREE, 1);
    add_car(&test, def, (tsp_placement){.heading = (float)heading});
    return test;
}

TEST(a_braked_car_does_not_creep_down_a_slope_even_with_a_trailer) {
    tsp_vehicle_def def = builtin("reference");
    EACH_RATE_AND_LONG_STEPS(rate) {
        for (int i = 0; i < 6; i++) {
            def.hitch.kind = i < 3 ? TSP_HITCH_NONE : TSP_HITCH_BALL;
            rig test = parked_on_slope(*rate, &def, i % 3 * TSP_PI / 2);
            keep_awake(&test);
            tsp_dvec3 placed = car_state(&test).position;
            tsp_dvec3 settled = rig_drive(&test, 5, BRAKE).position;
            assert_below(distance_between(placed, settled), 0.02);
            assert_below(distance_between(rig_drive(&test, 55, BRAKE).position, settled) / 55,
                         1e-5);
            rig_free(&test);
        }
    }
}

TEST(on_a_slope_too_slippery_it_slides_at_g_sin_less_mu_g_cos) {
    tsp_vehicle_def def = builtin("reference");
    def.tyre.mu = 0.2F;
    EACH_RATE(rate) {
        for (int i = 0; i < 3; i++) {
            rig test = parked_on_slope(*rate, &def, i * TSP_PI / 2);
            double speed = tsp_vec3_length(rig_drive(&test, 4, BRAKE).velocity);
            assert_within_percent(speed / 4,
                                  G * (sin(15 * TSP_DEGREE) - 0.2 * cos(15 * TSP_DEGREE)), 3);
            rig_free(&test);
        }
    }
}

TEST(locked_wheels_stop_in_v_squared_over_2_mu_g_at_any_heading) {
    tsp_vehicle_def def = builtin("reference");
    EACH_RATE_AND_LONG_STEPS(rate) {
        double straight = 0;
        for (int i = 0; i < 6; i++) {
            def.tyre.mu = i < 3 ? 0.8F : 0.3F;
            rig test = rig_empty(*rate);
            add_plane(&test, 0, 1);
            add_car(&test, &def, (tsp_placement){.heading = 1.9F * (float)(i % 3), .speed = 20});
            tsp_dvec3 start = car_state(&test).position;
            rig_drive(&test, 0.4, BRAKE);
            for (int wheel = 0; wheel < 4; wheel++) {
                assert_near(wheel_of(&test, wheel).omega, 0, 0);
            }
            stopping_distance(&test, BRAKE);
            double distance = distance_between(start, car_state(&test).position);
            straight = i % 3 == 0 ? distance : straight;
            assert_within_percent(distance, 400 / (2 * def.tyre.mu * G), 1);
            assert_within_percent(distance, straight, 0.1);
            assert_within_percent(car_state(&test).distance, distance, 0.3);
            rig_free(&test);
        }
    }
}

TEST(a_stop_from_any_speed_takes_v_squared_over_2_mu_g_at_any_step) {
    tsp_vehicle_def def = builtin("reference");
    uint64_t seed = 19;
    EACH_RATE_AND_LONG_STEPS(rate) {
        for (int i = 0; i < 8; i++) {
            def.chassis.mass = random_between(&seed, 700, 2000);
            def.tyre.mu = random_between(&seed, 0.3F, 1.1F);
            float speed = random_between(&seed, 5, 30) * (i % 4 ? 1.0F : -1.0F);
            rig test = rig_empty(*rate);
            add_plane(&test, 0, 1);
            add_car(&test, &def,
                    (tsp_placement){.heading = random_between(&seed, -3, 3), .speed = speed});
            double step_travel = fabsf(speed) / fmax(rate->steps, rate->ticks);
            /* The body rocks back on its springs. */
            assert_near(stopping_distance(&test, BRAKE), speed * speed / (2 * def.tyre.mu * G),
                        0.04 + 0.05 * step_travel);
            rig_free(&test);
        }
    }
}

TEST(even_five_steps_a_second_stop_a_car_that_was_dropped_in_at_speed) {
    tsp_vehicle_def def = builtin("reference");
    for (int i = 0; i < 10; i++) {
        rig test = rig_flat((rates){5, 5}, &def, 0);
        assert_ok(tsp_vehicle_teleport(test.car, (tsp_dvec3){0, 0.01 * i, 0}, tsp_quat_identity(),
                                       tsp_v3(0, 0, 20)));
        assert_within_percent(stopping_distance(&test, BRAKE), 25.5, 5);
        rig_free(&test);
    }
}

TEST(on_ice_the_driven_wheels_spin_and_the_others_roll_true) {
    tsp_vehicle_def def = builtin("reference");
    def.tyre.mu = 0.3F;
    EACH_RATE(rate) {
        rig test = rig_flat(*rate, &def, 0);
        double speed = rig_drive(&test, 3, (tsp_controls){.throttle = 1}).speed;
        /* The rear axle's load grows by m·a·h/wheelbase. */
        assert_within_percent(speed / 3, 0.3 * G / 2 / (1 - 0.3 * 0.5 / 2.6), 4);
        for (int wheel = 0; wheel < 2; wheel++) {
            assert_within_percent(wheel_of(&test, wheel).omega * 0.3, speed, 1);
            assert_above(wheel_of(&test, wheel + 2).omega * 0.3, 5 * speed);
        }
        rig_free(&test);
    }
}

TEST(the_brakes_hold_against_full_throttle) {
    tsp_vehicle_def def = builtin("reference");
    EACH_RATE(rate) {
        rig test = rig_flat(*rate, &def, 0);
        tsp_dvec3 start = car_state(&test).position;
        tsp_dvec3 end = rig_drive(&test, 5, (tsp_controls){.throttle = 1, .brake = 1}).position;
        assert_below(distance_between(start, end), 1e-5);
        assert_near(wheel_of(&test, 2).omega, 0, 0);
        rig_free(&test);
    }
}

TEST(coasting_wheels_turn_at_v_over_r_with_its_sign_and_do_not_skid) {
    tsp_vehicle_def def = builtin("reference");
    const float speeds[] = {30, -30, 0.5F, -4};
    EACH_RATE(rate) {
        for (size_t i = 0; i < COUNT_OF(speeds); i++) {
            rig test = rig_flat(*rate, &def, speeds[i]);
            for (int tick = 0; tick < 3 * rate->ticks; tick++) {
                rig_tick(&test);
                assert_int_equal(count_events(test.car, TSP_VEHICLE_SKID), 0);
                assert_within_percent(wheel_of(&test, tick % 4).omega, speeds[i] / 0.3, 1);
            }
            assert_within_percent(car_state(&test).speed, speeds[i], 0.01);
            rig_free(&test);
        }
    }
}

TEST(at_walking_pace_all_wheels_roll_round_one_centre) {
    tsp_vehicle_def def = builtin("reference");
    EACH_RATE(rate) {
        for (int left = 0; left < 2; left++) {
            double side = left ? 1 : -1;
            rig test = rig_flat(*rate, &def, 1);
            tsp_vehicle_state car =
                rig_cruise(&test, 4, 1, (float)(side * atan(2.6 / 10) / (35 * TSP_DEGREE)));
            assert_near(wheel_of(&test, !left).steer / TSP_DEGREE, side * 15.78, 0.01);
            assert_near(wheel_of(&test, left).steer / TSP_DEGREE, side * 13.54, 0.01);
            assert_within_percent(car.speed / car.yaw_rate, side * 10, 0.5);
            rig_free(&test);
        }
    }
}

TEST(top_speed_is_where_drag_takes_all_the_power) {
    tsp_vehicle_def def = builtin("reference");
    def.aero.drag_area = 0.7F;
    EACH_RATE(rate) {
        rig test = rig_flat(*rate, &def, 40);
        assert_within_percent(rig_drive(&test, 80, (tsp_controls){.throttle = 1}).speed,
                              cbrt(150e3 / (0.5 * 1.2 * 0.7)), 3);
        rig_free(&test);
    }
}

/* The ground's force on the car towards its left, level, over its mass. */
static double lateral_acceleration(const rig *test) {
    tsp_vec3 left = car_state(test).left;
    left = tsp_vec3_normalize(tsp_v3(left.x, 0, left.z));
    double force = 0;
    for (int wheel = 0; wheel < 4; wheel++) {
        force += tsp_vec3_dot(wheel_of(test, wheel).force, left);
    }
    return force / 1200;
}

TEST(on_a_circle_load_shifts_outwards_and_grip_peaks_at_mu_g) {
    tsp_vehicle_def def = builtin("reference");
    EACH_RATE(rate) {
        rig test = rig_flat(*rate, &def, 15);
        tsp_vehicle_state car = rig_cruise(&test, 8, 15, 0.1F);
        double acceleration = tsp_vec3_length(car.velocity) * car.angular_velocity.y;
        assert_within_percent(lateral_acceleration(&test), acceleration, 1);
        double shifted = wheel_of(&test, 1).load + wheel_of(&test, 3).load - 1200 * G / 2;
        assert_within_percent(
            shifted, 1200 * acceleration * 0.5 / 1.6 / (1 - 1200 * G * 0.5 / (35e3 * 1.6 * 1.6)),
            5);
        double peak = 0;
        for (int i = 0; i < 40; i++) {
            rig_cruise(&test, 0.4, 15, 0.1F + 0.003F * (float)i);
            peak = fmax(peak, lateral_acceleration(&test));
        }
        assert_within_percent(peak, 0.8 * G, 10);
        rig_free(&test);
    }
}

/* CommonRoad's parameters, and the yaw rate of its multibody model. */
TEST(a_bmw_320i_yaws_as_published) {
    tsp_vehicle_def def = builtin("reference");
    def.chassis.mass = 1093.3F;
    def.chassis.inertia.y = 1791.6F;
    def.axles[0].position = 1.156F;
    def.axles[1].position = -1.423F;
    def.tyre.mu = 1.049F;
    def.tyre.cornering_stiffness = 21.92F;
    EACH_RATE(rate) {
        rig test = rig_flat(*rate, &def, 20);
        tsp_vehicle_state car = rig_cruise(&test, 5, 20, (float)(0.035 / (35 * TSP_DEGREE)));
        assert_within_percent(car.yaw_rate, 0.268, 5);
        rig_free(&test);
    }
}

RUN_TESTS(cmocka_unit_test(a_drive_is_the_same_at_every_tick_rate),
          cmocka_unit_test(at_rest_each_spring_carries_a_quarter_of_the_weight_and_nothing_shakes),
          cmocka_unit_test(a_braked_car_does_not_creep_down_a_slope_even_with_a_trailer),
          cmocka_unit_test(on_a_slope_too_slippery_it_slides_at_g_sin_less_mu_g_cos),
          cmocka_unit_test(locked_wheels_stop_in_v_squared_over_2_mu_g_at_any_heading),
          cmocka_unit_test(a_stop_from_any_speed_takes_v_squared_over_2_mu_g_at_any_step),
          cmocka_unit_test(even_five_steps_a_second_stop_a_car_that_was_dropped_in_at_speed),
          cmocka_unit_test(on_ice_the_driven_wheels_spin_and_the_others_roll_true),
          cmocka_unit_test(the_brakes_hold_against_full_throttle),
          cmocka_unit_test(coasting_wheels_turn_at_v_over_r_with_its_sign_and_do_not_skid),
          cmocka_unit_test(at_walking_pace_all_wheels_roll_round_one_centre),
          cmocka_unit_test(top_speed_is_where_drag_takes_all_the_power),
          cmocka_unit_test(on_a_circle_load_shifts_outwards_and_grip_peaks_at_mu_g),
          cmocka_unit_test(a_bmw_320i_yaws_as_published))
