/* The ways in which engines differ: in their clocks, their trees and what they log. */
#include "scenario.h"

#include "support/check.h"

#define SPEED 12.3

static tsp_pose car_at(double t) {
    return pose_at(0, 0.5, SPEED * t);
}

static void tick_car(tsp_checker *checker, double time) {
    add_tick(checker, time, "car", NULL, tsp_sample_at(car_at(time)), TSP_TICK_PLAIN);
}

static void draw_car(tsp_checker *checker, double time, double shown) {
    add_frame(checker, time, "car", car_at(shown));
}

TEST(any_delay_is_found_even_between_clocks_that_started_apart) {
    const double delays[] = {0, 0.037, 0.1, 0.25, 0.9, -0.1, -40, 1.7e9};
    for (size_t i = 0; i < COUNT_OF(delays); i++) {
        scenario script = default_scenario(tick_car, draw_car);
        script.delay = delays[i];
        tsp_verdict verdict = verdict_on(script, NULL);
        assert_int_equal(verdict.fault_count + verdict.note_count, 0);
        assert_near(verdict.delay, delays[i], 1e-4);
    }
}

static void draw_after_hitch(tsp_checker *checker, double time, double shown) {
    draw_car(checker, time + 2 * (shown > 1.5), shown);
}

TEST(time_lost_in_a_hitch_is_one_jitter_and_spoils_nothing_after_it) {
    tsp_verdict verdict = verdict_on(default_scenario(tick_car, draw_after_hitch), NULL);
    const tsp_fault *fault = only_fault(&verdict, TSP_FAULT_JITTER, "car");
    assert_near(fault->size, 2, 0.002);
    assert_near(fault->time, 3.6, 0.02);
    assert_int_equal(fault->frames, 1);
}

static void draw_slow(tsp_checker *checker, double time, double shown) {
    draw_car(checker, time, 0.99 * shown);
}

TEST(a_delay_that_creeps_is_no_fault) {
    assert_int_equal(verdict_on(default_scenario(tick_car, draw_slow), NULL).fault_count, 0);
}

static void draw_with_clock_back(tsp_checker *checker, double time, double shown) {
    double back = fabs(shown - 1.07) < 0.005 ? 0.05 : 0;
    draw_car(checker, time - back, shown - back);
}

TEST(a_frame_clock_that_runs_back_is_jitter) {
    tsp_verdict verdict = verdict_on(default_scenario(tick_car, draw_with_clock_back), NULL);
    assert_near(only_fault(&verdict, TSP_FAULT_JITTER, "car")->size, 0.05 - 1.0 / 60, 1e-4);
}

/* 10 ticks a second, and 40 from 1.5 s on. */
static void tick_faster(tsp_checker *checker, double time) {
    if (time > 1.5 || fabs(remainder(time, 0.1)) < 1e-6) {
        tick_car(checker, time);
    }
}

/* Over each tick it plays the one before, so the last long tick goes by at four times its speed. */
static void draw_one_tick_behind(tsp_checker *checker, double time, double shown) {
    draw_car(checker, time,
             shown < 1.5     ? fmax(shown - 0.1, 0)
             : shown < 1.525 ? 1.4 + 4 * (shown - 1.5)
                             : shown - 0.025);
}

TEST(a_delay_of_one_tick_follows_a_change_of_tick_rate) {
    scenario script = {0.025, 1.0 / 144, 3, 0, tick_faster, draw_one_tick_behind};
    tsp_verdict verdict = verdict_on(script, NULL);
    assert_int_equal(verdict.fault_count, 0);
    assert_true(has_note(&verdict, "uneven-delay", NULL));
}

static void draw_on_ticks(tsp_checker *checker, double time, double shown) {
    draw_car(checker, time, floor(10 * shown) / 10);
}

TEST(frames_that_all_fall_on_ticks_are_said_to_show_nothing) {
    scenario script = default_scenario(tick_car, draw_on_ticks);
    script.frame_seconds = 0.1;
    tsp_verdict verdict = verdict_on(script, NULL);
    assert_int_equal(verdict.fault_count, 0);
    assert_true(has_note(&verdict, "frames-on-ticks", NULL));
}

TEST(steps_are_found_with_fewer_frames_than_ticks) {
    scenario script = default_scenario(tick_car, draw_on_ticks);
    script.frame_seconds = 0.13;
    tsp_verdict verdict = verdict_on(script, NULL);
    assert_near(only_fault(&verdict, TSP_FAULT_STEPPED, "car")->size, SPEED / 10, 1e-3);
}

static const char *const CARS[] = {"a", "b", "remote"};

static void tick_three(tsp_checker *checker, double time) {
    for (int i = 0; i < 3; i++) {
        add_tick(checker, time, CARS[i], NULL, tsp_sample_at(pose_at(40 * i, 0, SPEED * time)),
                 TSP_TICK_PLAIN);
    }
}

static void draw_one_late(tsp_checker *checker, double time, double shown) {
    for (int i = 0; i < 3; i++) {
        add_frame(checker, time, CARS[i],
                  pose_at(40 * i, 0, SPEED * fmax(0, shown - 0.08 * (i == 2))));
    }
}

TEST(a_node_with_a_steady_delay_of_its_own_is_noted) {
    tsp_verdict verdict = verdict_on(default_scenario(tick_three, draw_one_late), NULL);
    assert_int_equal(verdict.fault_count, 0);
    assert_true(has_note(&verdict, "own-delay", "remote"));
}

/* 270° a tick, which a slerp draws as −90°. */
#define SPIN (1.5 * TSP_PI / 0.1)

static tsp_pose wheel_at(double angle, double t) {
    return tsp_pose_make(car_at(t).position,
                         tsp_quat_about(tsp_v3(1, 0, 0), (float)remainder(angle, TSP_TAU)));
}

static void tick_wheel_as(tsp_checker *checker, double time, const char *node, double rate) {
    tsp_sample sample = tsp_sample_at(wheel_at(SPIN * time, time));
    sample.angular_velocity.x = (float)rate;
    sample.known = rate == 0 ? 0 : TSP_KNOWN_ANGULAR_VELOCITY;
    add_tick(checker, time, node, NULL, sample, TSP_TICK_PLAIN);
}

static void tick_wheel(tsp_checker *checker, double time) {
    tick_wheel_as(checker, time, "wheel", SPIN);
}

static void tick_bare_wheel(tsp_checker *checker, double time) {
    tick_wheel_as(checker, time, "wheel", 0);
}

static void draw_true_wheel(tsp_checker *checker, double time, double shown) {
    add_frame(checker, time, "wheel", wheel_at(SPIN * shown, shown));
}

static void draw_slerped_wheel(tsp_checker *checker, double time, double shown) {
    add_frame(checker, time, "wheel", wheel_at(-SPIN / 3 * shown, shown));
}

TEST(whole_turns_are_judged_by_the_rates_and_left_open_without_them) {
    tsp_verdict verdict = verdict_on(default_scenario(tick_wheel, draw_true_wheel), NULL);
    assert_int_equal(verdict.fault_count + verdict.note_count, 0);
    verdict = verdict_on(default_scenario(tick_wheel, draw_slerped_wheel), NULL);
    /* A turn is lost over each tick, and the worst frame is 3.2 sixths of the way through. */
    assert_near(only_fault(&verdict, TSP_FAULT_ALIASED_SPIN, "wheel")->size, TSP_TAU * 2.8 / 6,
                1e-3);
    for (int slerped = 0; slerped < 2; slerped++) {
        verdict = verdict_on(
            default_scenario(tick_bare_wheel, slerped ? draw_slerped_wheel : draw_true_wheel),
            NULL);
        assert_int_equal(verdict.fault_count, 0);
        assert_true(has_note(&verdict, "whole-turns", "wheel"));
    }
}

static void tick_fan_briefly(tsp_checker *checker, double time) {
    tsp_sample sample =
        tsp_sample_moving(wheel_at(SPIN * time, 0), tsp_v3(0, 0, 0), tsp_v3((float)SPIN, 0, 0));
    if (time < 2.85) {
        add_tick(checker, time, "fan", NULL, sample, TSP_TICK_PLAIN);
    }
}

static void draw_fan(tsp_checker *checker, double time, double shown) {
    add_frame(checker, time, "fan", wheel_at(SPIN * shown, 0));
}

TEST(a_steady_spin_that_is_drawn_past_the_last_tick_has_lost_no_time) {
    assert_int_equal(verdict_on(default_scenario(tick_fan_briefly, draw_fan), NULL).fault_count, 0);
}

/* The drawn mesh is logged once, under a node that is never drawn. */
static void tick_axle(tsp_checker *checker, double time) {
    tick_wheel_as(checker, time, "axle", SPIN);
    if (time == 0) {
        add_tick(checker, time, "wheel", "axle", tsp_sample_at(pose_at(0, 0, 0)), TSP_TICK_PLAIN);
    }
}

TEST(a_node_that_is_not_drawn_is_judged_through_its_child) {
    assert_int_equal(verdict_on(default_scenario(tick_axle, draw_true_wheel), NULL).fault_count, 0);
    tsp_verdict verdict = verdict_on(default_scenario(tick_axle, draw_slerped_wheel), NULL);
    only_fault(&verdict, TSP_FAULT_ALIASED_SPIN, "wheel");
    assert_true(has_note(&verdict, "not-drawn", "axle"));
}

static tsp_pose box_at(double t) {
    tsp_pose pose = car_at(t);
    pose.scale = tsp_v3(2, 0.5F, 1.5F);
    return pose;
}

static tsp_pose fan_at(double t) {
    return tsp_pose_make(tsp_v3(0.5F, 1, 0), tsp_quat_about(tsp_v3(1, 1, 0), (float)(7 * t)));
}

static void tick_box(tsp_checker *checker, double time) {
    add_tick(checker, time, "box", NULL, tsp_sample_at(box_at(time)), TSP_TICK_PLAIN);
    add_tick(checker, time, "fan", "box", tsp_sample_at(fan_at(time)), TSP_TICK_PLAIN);
}

static void draw_box(tsp_checker *checker, double time, double shown) {
    tsp_mat4 box = tsp_pose_matrix(box_at(shown));
    tsp_mat4 fan = tsp_pose_matrix(fan_at(shown));
    fan = tsp_mat4_mul(&box, &fan);
    add_frame(checker, time, "box", box_at(shown));
    add_frame(checker, time, "fan", tsp_pose_to_log(&fan));
}

TEST(shear_from_a_stretched_parent_is_no_fault) {
    tsp_verdict verdict = verdict_on(default_scenario(tick_box, draw_box), NULL);
    assert_int_equal(verdict.fault_count, 0);
    assert_true(has_note(&verdict, "stretched-parent", "fan"));
}

static void draw_sheared(tsp_checker *checker, double time, double shown) {
    float shear = fabs(shown - 1.25) < 0.04 ? 0.75F : 0;
    tsp_mat4 matrix = tsp_mat4_compose(car_at(shown), tsp_v3(shear, 0, 0));
    add_frame(checker, time, "car", tsp_pose_to_log(&matrix));
}

TEST(a_sheared_matrix_is_deformed) {
    tsp_verdict verdict = verdict_on(default_scenario(tick_car, draw_sheared), NULL);
    /* Its Y axis is (0.75, 1, 0), of length 1.25. */
    assert_near(only_fault(&verdict, TSP_FAULT_DEFORMED, "car")->size, 0.25, 1e-4);
}

/* A pooled bullet: it flies for half a second, and is fired again a second after the last time. */
static bool is_flying(double t) {
    return fmod(t + 1e-6, 1) < 0.55;
}

static void tick_bullet(tsp_checker *checker, double time) {
    tick_car(checker, time);
    if (is_flying(time)) {
        add_tick(checker, time, "bullet", NULL,
                 tsp_sample_at(pose_at(80 * fmod(time + 1e-6, 1), 9, 0)), TSP_TICK_PLAIN);
    }
}

static void draw_bullet(tsp_checker *checker, double time, double shown) {
    draw_car(checker, time, shown);
    double age = remainder(shown - 0.2, 1) + 0.2;
    if (age > -0.1 && age < 0.5) {
        add_frame(checker, time, "bullet", pose_at(80 * fmax(age, 0), 9, 0));
    }
}

TEST(a_node_may_come_and_go_with_no_event) {
    assert_int_equal(verdict_on(default_scenario(tick_bullet, draw_bullet), NULL).fault_count, 0);
}

/* The box waits at z = 12.3, rides the car from 1 s to 2 s, and is dropped. */
static void tick_parcel(tsp_checker *checker, double time) {
    bool carried = time > 1.05 && time < 2.05;
    tick_car(checker, time);
    add_tick(
        checker, time, "box", carried ? "car" : NULL,
        tsp_sample_at(carried ? pose_at(0, 1, 0) : pose_at(0, 1.5, SPEED * (time < 1.5 ? 1 : 2))),
        TSP_TICK_PLAIN);
}

static void draw_parcel(tsp_checker *checker, double time, double shown) {
    draw_car(checker, time, shown);
    add_frame(checker, time, "box", pose_at(0, 1.5, SPEED * fmin(fmax(shown, 1), 2)));
}

TEST(a_box_may_be_picked_up_and_dropped) {
    assert_int_equal(verdict_on(default_scenario(tick_parcel, draw_parcel), NULL).fault_count, 0);
}

static void tick_turret(tsp_checker *checker, double time) {
    tick_car(checker, time);
    add_tick(checker, time, "turret", "car", tsp_sample_at(pose_at(0, 1, 0)), TSP_TICK_OFF);
}

static void draw_turret_left_behind(tsp_checker *checker, double time, double shown) {
    draw_car(checker, time, shown);
    add_frame(checker, time, "turret", pose_at(0, 1.5, SPEED * ceil(10 * shown) / 10));
}

TEST(a_node_that_is_not_blended_must_still_ride_its_parent) {
    tsp_verdict verdict = verdict_on(default_scenario(tick_turret, draw_turret_left_behind), NULL);
    assert_string_equal(only_fault(&verdict, TSP_FAULT_DETACHED, "turret")->other, "car");
}

static void tick_lamp_in_world(tsp_checker *checker, double time) {
    tick_car(checker, time);
    add_tick(checker, time, "lamp", "car", tsp_sample_at(pose_at(1, 1, SPEED * time)),
             TSP_TICK_PLAIN);
}

static void draw_lamp(tsp_checker *checker, double time, double shown) {
    draw_car(checker, time, shown);
    add_frame(checker, time, "lamp", pose_at(1, 1, SPEED * shown));
}

TEST(world_space_ticks_may_name_parents_if_they_say_so) {
    tsp_checker_def def = tsp_default_checker_def();
    assert_true(verdict_on(default_scenario(tick_lamp_in_world, draw_lamp), &def).fault_count > 0);
    def.world_ticks = true;
    assert_int_equal(verdict_on(default_scenario(tick_lamp_in_world, draw_lamp), &def).fault_count,
                     0);
}

RUN_TESTS(cmocka_unit_test(any_delay_is_found_even_between_clocks_that_started_apart),
          cmocka_unit_test(time_lost_in_a_hitch_is_one_jitter_and_spoils_nothing_after_it),
          cmocka_unit_test(a_steady_spin_that_is_drawn_past_the_last_tick_has_lost_no_time),
          cmocka_unit_test(a_delay_that_creeps_is_no_fault),
          cmocka_unit_test(a_frame_clock_that_runs_back_is_jitter),
          cmocka_unit_test(a_delay_of_one_tick_follows_a_change_of_tick_rate),
          cmocka_unit_test(frames_that_all_fall_on_ticks_are_said_to_show_nothing),
          cmocka_unit_test(steps_are_found_with_fewer_frames_than_ticks),
          cmocka_unit_test(a_node_with_a_steady_delay_of_its_own_is_noted),
          cmocka_unit_test(whole_turns_are_judged_by_the_rates_and_left_open_without_them),
          cmocka_unit_test(a_node_that_is_not_drawn_is_judged_through_its_child),
          cmocka_unit_test(shear_from_a_stretched_parent_is_no_fault),
          cmocka_unit_test(a_sheared_matrix_is_deformed),
          cmocka_unit_test(a_node_may_come_and_go_with_no_event),
          cmocka_unit_test(a_box_may_be_picked_up_and_dropped),
          cmocka_unit_test(a_node_that_is_not_blended_must_still_ride_its_parent),
          cmocka_unit_test(world_space_ticks_may_name_parents_if_they_say_so))
