/* Definitions, their fields, tyre models, and what is refused. */
#include "rig.h"

#include <stdio.h>
#include <string.h>

static float *number_in(tsp_vehicle_def *def, const tsp_field *field) {
    size_t skip = field->type == TSP_FIELD_LIST ? offsetof(tsp_list, values) : 0;
    bool holds = field->type == TSP_FIELD_FLOAT || field->type == TSP_FIELD_VEC3 ||
                 (skip > 0 && ((tsp_list *)((char *)def + field->offset))->count > 0);
    return holds && field->used ? (float *)((char *)def + field->offset + skip) : NULL;
}

TEST(a_number_that_makes_no_sense_is_refused_by_its_name) {
    tsp_vehicle_def def = builtin("trailer-truck");
    tsp_field field;
    size_t index = 0;
    for (; tsp_vehicle_field(&def, index, &field); index++) {
        float *number = number_in(&def, &field);
        const float bad[] = {NAN, INFINITY, nextafterf(field.low, -INFINITY),
                             nextafterf(field.high, INFINITY)};
        for (size_t i = 0; number && i < COUNT_OF(bad); i++) {
            float good = *number;
            *number = bad[i];
            tsp_error error;
            assert_result(tsp_vehicle_def_check(&def, &error),
                          i < 2 ? TSP_NOT_FINITE : TSP_INVALID);
            char name[80];
            snprintf(name, sizeof name, "%s.%s is", field.section, field.key);
            assert_memory_equal(error.message, name, strlen(name));
            *number = good;
        }
    }
    assert_above(index, 400);
}

static void assert_refused(const tsp_vehicle_def *def, const char *name) {
    rig test = rig_empty(USUAL);
    tsp_error error;
    assert_result(tsp_vehicle_create(test.world, def, &test.car, &error), TSP_INVALID);
    assert_contains(error.message, name);
    assert_null(test.car);
    rig_free(&test);
}

#define REFUSE(change, name)                                                                       \
    def = builtin("van");                                                                          \
    change;                                                                                        \
    assert_refused(&def, name)

TEST(fields_that_contradict_each_other_are_refused) {
    tsp_vehicle_def def;
    REFUSE(def.chassis.axle_count = TSP_MAX_AXLES + 1, "chassis.axle_count");
    REFUSE(def.gearbox.ratios.count = 0, "gearbox.ratios");
    REFUSE(def.gearbox.ratios.values[2] = 9, "gearbox.ratios");
    REFUSE(def.axles[1].position = 2, "axle1.position");
    REFUSE(def.axles[1].drive = 0, "drive");
    REFUSE(def.engine.idle_rpm = 7000, "engine.idle_rpm");
    REFUSE(def.engine.inertia = 0, "engine.inertia");
    REFUSE(def.tyre.model = TSP_TYRE_HOOK, "tyre.model");
    REFUSE(def.tyre.model = TSP_TYRE_MAGIC_FORMULA, "magic_formula.pcx1");
    REFUSE((def.tracks.enabled = true, def.axles[1].track = 0), "axle1.track");
    assert_result(tsp_builtin_vehicle("bus", &def, NULL), TSP_NOT_FOUND);
    assert_ok(tsp_builtin_vehicle("Tow-Truck", &def, NULL));
}

TEST(legal_definitions_however_odd_keep_a_finite_state) {
    uint64_t seed = 5;
    int driven = 0;
    int unplaced = 0;
    for (size_t trial = 0; trial < 240; trial++) {
        tsp_vehicle_def def = builtin(tsp_builtin_vehicle_name(trial % 8));
        tsp_field field;
        for (size_t i = 0; tsp_vehicle_field(&def, i, &field); i++) {
            float *number = number_in(&def, &field);
            if (number && random_below(&seed, 25) == 0) {
                *number = random_below(&seed, 2) ? field.low : field.high;
            }
        }
        if (tsp_vehicle_def_check(&def, NULL) != TSP_OK) {
            continue;
        }
        driven++;
        rig test = rig_empty(USUAL);
        add_plane(&test, 0, 1);
        assert_ok(tsp_vehicle_create(test.world, &def, &test.car, NULL));
        /* One that cannot rest, as with an axle 100 m up, is driven from where it was made. */
        unplaced += tsp_vehicle_place(test.car, (tsp_placement){.speed = 5}, NULL) != TSP_OK;
        for (int i = 0; i < 4; i++) {
            tsp_vehicle_state car = rig_drive(
                &test, 0.3,
                (tsp_controls){
                    .throttle = i != 2, .brake = i == 2, .steer = i % 2, .boost = i == 3});
            assert_true(tsp_vec3_is_finite(car.velocity) && isfinite(car.rpm));
            assert_true(tsp_pose_is_finite(wheel_of(&test, 1).pose) &&
                        tsp_vec3_is_finite(wheel_of(&test, 1).force));
        }
        rig_free(&test);
    }
    assert_above(driven, 100);
    assert_below(unplaced, 0.05 * driven);
}

static tsp_controls meddle(void *user, const tsp_vehicle *vehicle, double time, double seconds) {
    (void)vehicle;
    (void)time;
    (void)seconds;
    rig *test = user;
    assert_result(tsp_vehicle_place(test->car, (tsp_placement){0}, NULL), TSP_WRONG_STATE);
    return (tsp_controls){.throttle = NAN};
}

TEST(bad_controls_and_places_change_nothing) {
    tsp_vehicle_def def = builtin("van");
    rig test = rig_empty(USUAL);
    assert_ok(tsp_vehicle_create(test.world, &def, &test.car, NULL));
    assert_result(tsp_vehicle_place(test.car, (tsp_placement){0}, NULL), TSP_NOT_FOUND);
    add_plane(&test, 0, 1);
    assert_ok(tsp_vehicle_place(test.car, (tsp_placement){.point = {0, -50, 0}}, NULL));
    assert_ok(
        tsp_vehicle_set_controls(test.car, (tsp_controls){.brake = 7, .gear = 99, .manual = true}));
    uint64_t hash = tsp_world_hash(test.world);
    assert_result(tsp_vehicle_set_controls(test.car, (tsp_controls){.steer = NAN}), TSP_NOT_FINITE);
    assert_result(tsp_vehicle_set_controls_at(test.car, NAN, (tsp_controls){0}), TSP_NOT_FINITE);
    assert_result(tsp_vehicle_place(test.car, (tsp_placement){.heading = NAN}, NULL),
                  TSP_NOT_FINITE);
    assert_result(tsp_vehicle_teleport(test.car, (tsp_dvec3){0}, (tsp_quat){0}, tsp_v3(0, 0, 0)),
                  TSP_INVALID);
    assert_result(tsp_body_destroy(test.world, tsp_vehicle_body(test.car)), TSP_INVALID);
    assert_true(tsp_world_hash(test.world) == hash);
    for (int i = 0; i <= TSP_MAX_TIMED_CONTROLS; i++) {
        assert_result(tsp_vehicle_set_controls_at(test.car, 9 + i, (tsp_controls){0}),
                      i < TSP_MAX_TIMED_CONTROLS ? TSP_OK : TSP_LIMIT);
    }
    tsp_vehicle_set_driver(test.car, meddle, &test);
    rig_tick(&test);
    assert_near(car_state(&test).controls.brake, 1, 0);
    assert_int_equal(car_state(&test).gear, def.gearbox.ratios.count);
    assert_near(wheel_of(&test, 4).radius, 0, 0);
    rig_free(&test);
}

TEST(fitted_springs_rest_where_asked_and_bounce_at_their_frequency) {
    tsp_vehicle_def def = builtin("reference");
    def.chassis.centre_of_mass.z = 0.4F;
    def.axles[0].height = def.axles[1].height = 0.3F;
    tsp_vehicle_def_fit_springs(&def, 1.25F, 0);
    rig test = rig_flat((rates){240, 240}, &def, 0);
    assert_near(car_state(&test).position.y, 0.5, 1e-4);
    assert_near(car_state(&test).forward.y, 0, 1e-4);
    assert_ok(tsp_body_set_velocity(test.world, tsp_vehicle_body(test.car), tsp_v3(0, 0.1F, 0),
                                    tsp_v3(0, 0, 0)));
    assert_near(rig_drive(&test, 0.2, (tsp_controls){0}).velocity.y, 0, 0.005);
    assert_near(rig_drive(&test, 0.2, (tsp_controls){0}).velocity.y, -0.1, 0.006);
    rig_free(&test);
}

TEST(the_simple_tyre_has_the_slope_peak_slide_and_load_sensitivity_that_it_is_given) {
    tsp_tyre_def tyre = builtin("van").tyre;
    tsp_tyre_slip slip = {.ratio = 0.001F, .angle = 0.001F, .load = 4000, .grip = 1};
    assert_within_percent(tsp_tyre_steady_force(&tyre, 4000, slip).forward, 4 * tyre.slip_stiffness,
                          0.1);
    assert_within_percent(tsp_tyre_steady_force(&tyre, 4000, slip).left,
                          -4 * tyre.cornering_stiffness, 0.1);
    uint64_t seed = 9;
    double peak = 0;
    for (int i = 0; i < 2000; i++) {
        slip = (tsp_tyre_slip){random_between(&seed, -0.3F, 0.3F),
                               random_between(&seed, -0.3F, 0.3F), 0, 8000, 0.5F};
        tsp_tyre_force force = tsp_tyre_steady_force(&tyre, 4000, slip);
        assert_true(force.forward * slip.ratio >= 0 && force.left * slip.angle <= 0);
        peak = fmax(peak, hypotf(force.forward, force.left));
    }
    assert_within_percent(peak, 8000 * 0.5 * tyre.mu * (1 - tyre.load_sensitivity), 0.1);
    slip = (tsp_tyre_slip){.ratio = -20, .load = 4000, .grip = 1};
    assert_within_percent(tsp_tyre_steady_force(&tyre, 4000, slip).forward,
                          -4000 * tyre.mu * tyre.sliding_grip, 0.1);
}

static tsp_tyre_force brush_tyre(void *user, tsp_tyre_slip slip) {
    float whole = hypotf(slip.ratio, tanf(slip.angle)) + 1e-12F;
    float force = *(float *)user * slip.load * tanhf(30 * whole);
    return (tsp_tyre_force){force * slip.ratio / whole, -force * tanf(slip.angle) / whole};
}

TEST(a_tyre_of_the_users_own_decides_how_the_car_stops_and_may_even_give_nan) {
    float mu = 0.5F;
    tsp_vehicle_def def = builtin("reference");
    def.tyre.model = TSP_TYRE_HOOK;
    def.tyre.hook = brush_tyre;
    def.tyre.user = &mu;
    rig test = rig_flat(USUAL, &def, 20);
    assert_within_percent(stopping_distance(&test, (tsp_controls){.brake = 1}), 400 / (2 * mu * G),
                          3);
    mu = NAN;
    assert_near(rig_drive(&test, 1, (tsp_controls){.throttle = 1}).speed, 0, 0.01);
    rig_free(&test);
}

TEST(a_vehicle_that_is_fitted_to_placed_wheels_rests_on_them) {
    tsp_placed_wheel wheels[] = {{.centre = {0.4F, -0.5F, 1}, .radius = 0.5F},
                                 {.centre = {1.5F, -0.7F, 3}, .radius = 0.3F},
                                 {.centre = {1.6F, -0.5F, 1}, .radius = 0.5F},
                                 {.centre = {0.5F, -0.7F, 3}, .radius = 0.3F}};
    tsp_vehicle_def def = builtin("reference");
    tsp_vec3 origin;
    assert_result(tsp_vehicle_def_fit_wheels(&def, wheels, 3, &origin, NULL), TSP_INVALID);
    assert_ok(tsp_vehicle_def_fit_wheels(&def, wheels, 4, &origin, NULL));
    assert_vec3_near(origin, tsp_v3(1, -1, 2), 1e-5);
    assert_near(def.chassis.centre_of_mass.y, 0.5 * 1.2 / 1.6, 1e-5);
    rig test = rig_flat(USUAL, &def, 0);
    rig_drive(&test, 1, (tsp_controls){0});
    for (int i = 0; i < 4; i++) {
        tsp_wheel_state wheel = tsp_vehicle_get_wheel(test.car, wheels[i].index);
        assert_vec3_near(tsp_vec3_add(wheel.pose.position, origin), wheels[i].centre, 0.002);
        assert_near(wheel.radius, wheels[i].radius, 1e-5);
    }
    rig_free(&test);
    wheels[1].centre.x = 0.5F;
    assert_result(tsp_vehicle_def_fit_wheels(&def, wheels, 4, &origin, NULL), TSP_INVALID);
    assert_contains(tsp_last_error()->message, "side by side");
}

RUN_TESTS(cmocka_unit_test(a_vehicle_that_is_fitted_to_placed_wheels_rests_on_them),
          cmocka_unit_test(a_number_that_makes_no_sense_is_refused_by_its_name),
          cmocka_unit_test(fields_that_contradict_each_other_are_refused),
          cmocka_unit_test(legal_definitions_however_odd_keep_a_finite_state),
          cmocka_unit_test(bad_controls_and_places_change_nothing),
          cmocka_unit_test(fitted_springs_rest_where_asked_and_bounce_at_their_frequency),
          cmocka_unit_test(
              the_simple_tyre_has_the_slope_peak_slide_and_load_sensitivity_that_it_is_given),
          cmocka_unit_test(a_tyre_of_the_users_own_decides_how_the_car_stops_and_may_even_give_nan))
