/* truespin check, on traces that were recorded from other engines. */
#include "frames.h"

#include <string.h>

static run_output check_engine(const char *trace, const char *options) {
    const char *folder = DATA_FILE("engines");
    return run_shell("truespin check '%s/%s.ticks.csv' '%s/%s.frames.csv' %s", folder, trace,
                     folder, trace, options);
}

TEST(right_pictures_pass) {
    const char *const traces[] = {"cannon-slow", "jolt-spin", "rapier-crash-suspension"};
    for (size_t i = 0; i < COUNT_OF(traces); i++) {
        assert_contains(output_of(check_engine(traces[i], "--strict")), "No faults");
    }
}

TEST(a_camera_is_judged_by_its_own_delay) {
    assert_contains(output_of(check_engine("godot-camera-smooth", "")),
                    "[own-delay] /root/S/camera");
    run_output run = check_engine("godot-camera-judder-on", "--json");
    assert_int_equal(run.status, 1);
    assert_contains(run.out, "\"kind\": \"jitter\",\n      \"node\": \"/root/S/camera\"");
    assert_null(strstr(run.out, "mover"));
}

TEST(misread_rates_are_named_and_not_blamed_on_the_engine) {
    assert_refused(check_engine("jolt-spin-wrong-sign", ""), "with its sign changed");
    assert_refused(check_engine("cannon-spin-total", ""), "as a running angle");
    assert_contains(output_of(check_engine("jolt-com-velocity", "")), "centre of mass");
}

TEST(a_wheel_with_no_rate_is_judged_once_it_is_said_to_roll) {
    assert_contains(output_of(check_engine("cannon-fast-norates", "")), "give --rolls");
    run_output run = check_engine("cannon-fast-norates", "--rolls wheel0=0.35 --from 1.5 --json");
    assert_int_equal(run.status, 1);
    assert_contains(run.out, "aliased-spin");
    assert_near(json_figure(run.out, "faults.0.time"), 1.5, 1.0 / 60);
    output_of(check_engine("cannon-slow", "--rolls wheel0=0.35 --strict"));
}

TEST(a_wrong_wheel_or_start_is_refused) {
    const char *const cases[][2] = {
        {"--rolls wheel0=0.7", "radius 0.7 m"}, {"--rolls wheel9=0.35", "wheel9 is said to roll"},
        {"--rolls wheel0", "NODE=RADIUS"},      {"--rolls =1", "no name"},
        {"--rolls wheel0=0", "radius"},         {"--from 9", "--from"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_refused(check_engine("cannon-fast-norates", cases[i][0]), cases[i][1]);
    }
}

RUN_TESTS(cmocka_unit_test(right_pictures_pass),
          cmocka_unit_test(a_camera_is_judged_by_its_own_delay),
          cmocka_unit_test(misread_rates_are_named_and_not_blamed_on_the_engine),
          cmocka_unit_test(a_wheel_with_no_rate_is_judged_once_it_is_said_to_roll),
          cmocka_unit_test(a_wrong_wheel_or_start_is_refused))
