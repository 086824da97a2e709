/* Faults that look like one another, and logs that look like faults. */
#include "scenario.h"

#include "support/check.h"

#include <stdio.h>

static tsp_pose turned(tsp_pose pose, tsp_vec3 axis, double angle) {
    return tsp_pose_make(pose.position, tsp_quat_about(axis, (float)remainder(angle, TSP_TAU)));
}

/* 10 m/s round a circle of 30 m. */
static tsp_pose car_at(double t) {
    return turned(pose_at(30 - 30 * cos(t / 3), 0, 30 * sin(t / 3)), tsp_v3(0, 1, 0), t / 3);
}

/* On the car. */
static tsp_pose wheel_at(double t) {
    return turned(pose_at(0, 0.02 * sin(9 * t), 0), tsp_v3(1, 0, 0), 8 * t);
}

static tsp_pose on_car(tsp_pose car, tsp_pose part) {
    return tsp_pose_make(tsp_vec3_add(car.position, tsp_quat_rotate(car.rotation, part.position)),
                         tsp_quat_mul(car.rotation, part.rotation));
}

static double last_tick(double t) {
    return floor(10 * t) / 10;
}

static void tick_plainly(tsp_checker *checker, double time, const char *node, tsp_pose pose) {
    add_tick(checker, time, node, NULL, tsp_sample_at(pose), TSP_TICK_PLAIN);
}

static void tick_car(tsp_checker *checker, double time) {
    tick_plainly(checker, time, "car", car_at(time));
}

static void tick_with_wheel(tsp_checker *checker, double time) {
    tick_car(checker, time);
    add_tick(checker, time, "wheel", "car", tsp_sample_at(wheel_at(time)), TSP_TICK_PLAIN);
}

static void tick_walker(tsp_checker *checker, double time) {
    tick_plainly(checker, time, "walker", pose_at(0.9 * time, 0, 0));
}

static void draw_walker_stepped(tsp_checker *checker, double time, double shown) {
    add_frame(checker, time, "walker", pose_at(0.9 * floor(50 * shown) / 50, 0, 0));
}

TEST(a_step_of_less_than_two_tolerances_is_found) {
    scenario script = default_scenario(tick_walker, draw_walker_stepped);
    script.tick_seconds = 0.02;
    tsp_verdict verdict = verdict_on(script, NULL);
    assert_near(only_fault(&verdict, TSP_FAULT_STEPPED, "walker")->size, 0.9 / 50, 1e-5);
    tsp_checker_def def = tsp_default_checker_def();
    def.distance = 0.02;
    assert_int_equal(verdict_on(script, &def).fault_count, 0);
}

static void draw_car_stepped(tsp_checker *checker, double time, double shown) {
    tsp_pose car = car_at(last_tick(shown + 0.1));
    add_frame(checker, time, "car", car);
    add_frame(checker, time, "wheel", on_car(car, wheel_at(shown)));
}

TEST(a_stepped_node_does_not_bias_the_delay_of_the_rest) {
    tsp_verdict verdict = verdict_on(default_scenario(tick_with_wheel, draw_car_stepped), NULL);
    assert_near(only_fault(&verdict, TSP_FAULT_STEPPED, "car")->size, 1, 0.001);
    assert_near(verdict.delay, 0.1, 0.002);
}

static void draw_wheel_stepped(tsp_checker *checker, double time, double shown) {
    add_frame(checker, time, "car", car_at(shown));
    add_frame(checker, time, "wheel", on_car(car_at(shown), wheel_at(last_tick(shown))));
}

TEST(a_stepped_wheel_is_measured_by_its_turn_and_not_by_its_bobbing) {
    tsp_verdict verdict = verdict_on(default_scenario(tick_with_wheel, draw_wheel_stepped), NULL);
    const tsp_fault *fault = only_fault(&verdict, TSP_FAULT_STEPPED, "wheel");
    assert_int_equal(fault->unit, TSP_CHECK_RADIANS);
    assert_int_equal(fault->frames, 180);
    assert_near(fault->size, 0.8, 0.001);
}

static tsp_pose wheel_in_world(double t, double spun) {
    return on_car(car_at(t), turned(pose_at(0, 0, 0), tsp_v3(1, 0, 0), 8 * spun));
}

static void tick_wheel_in_world(tsp_checker *checker, double time) {
    tick_plainly(checker, time, "wheel", wheel_in_world(time, time));
}

static void draw_spin_stepped(tsp_checker *checker, double time, double shown) {
    add_frame(checker, time, "wheel", wheel_in_world(shown, last_tick(shown)));
}

TEST(a_wheel_that_steps_on_a_blended_car_is_stepped_in_a_world_space_log_too) {
    tsp_verdict verdict =
        verdict_on(default_scenario(tick_wheel_in_world, draw_spin_stepped), NULL);
    assert_near(only_fault(&verdict, TSP_FAULT_STEPPED, "wheel")->size, 0.8, 0.01);
}

static void tick_car_reset(tsp_checker *checker, double time) {
    add_tick(checker, time, "car", NULL, tsp_sample_at(car_at(time)), TSP_TICK_TELEPORT);
    add_tick(checker, time, "wheel", "car", tsp_sample_at(wheel_at(time)), TSP_TICK_PLAIN);
}

TEST(a_node_that_is_reset_in_every_tick_does_not_pass_in_silence) {
    tsp_verdict verdict = verdict_on(default_scenario(tick_car_reset, draw_car_stepped), NULL);
    assert_true(has_note(&verdict, "always-jumps", "car"));
    assert_false(has_note(&verdict, "always-jumps", "wheel"));
}

static double slip;
static bool turns_too;

/* In one frame, its place is that of another instant. */
static void draw_car_slipped(tsp_checker *checker, double time, double shown) {
    tsp_pose pose = car_at(shown + (fabs(shown - 1.503) < 0.005 ? slip : 0));
    pose.rotation = turns_too ? pose.rotation : car_at(shown).rotation;
    add_frame(checker, time, "car", pose);
}

TEST(a_lone_node_that_jumps_along_its_path_is_told_from_jitter_by_its_rotation) {
    for (int i = 0; i < 4; i++) {
        slip = i < 2 ? 0.04 : -0.04;
        turns_too = i % 2;
        tsp_verdict verdict = verdict_on(default_scenario(tick_car, draw_car_slipped), NULL);
        const tsp_fault *fault =
            only_fault(&verdict, turns_too ? TSP_FAULT_JITTER : TSP_FAULT_POP, "car");
        assert_near(fault->size, turns_too ? 0.04 : 0.4, 0.003);
        assert_near(fault->time, 1.603, 0.001);
    }
}

static tsp_pose speeding_at(double t) {
    return car_at(t + t * t / 20);
}

static void tick_speeding(tsp_checker *checker, double time) {
    tick_plainly(checker, time, "car", speeding_at(time));
}

/* Every sixth frame falls on a tick. */
static void draw_backwards(tsp_checker *checker, double time, double shown) {
    double t = shown - 0.2 / 60;
    add_frame(checker, time, "car", speeding_at(2 * last_tick(t + 1e-6) + 0.1 - t));
}

TEST(a_blend_from_the_new_tick_to_the_old_is_only_jitter) {
    tsp_verdict verdict = verdict_on(default_scenario(tick_speeding, draw_backwards), NULL);
    only_fault(&verdict, TSP_FAULT_JITTER, "car");
}

/* 2.4 m in every third tick. */
static double lurch_at(double t) {
    double ticks = 10 * t + 1e-6;
    return 2.4 * (floor(ticks / 3) + fmax(fmod(ticks, 3) - 2 - 1e-5, 0));
}

static void tick_lurcher(tsp_checker *checker, double time) {
    tick_plainly(checker, time, "far", pose_at(lurch_at(time), 0, 0));
}

static void draw_lurcher(tsp_checker *checker, double time, double shown) {
    add_frame(checker, time, "far", pose_at(lurch_at(shown), 0, 0));
}

TEST(a_node_that_moves_in_every_third_tick_does_not_streak) {
    tsp_verdict verdict = verdict_on(default_scenario(tick_lurcher, draw_lurcher), NULL);
    assert_int_equal(verdict.fault_count + verdict.note_count, 0);
    assert_near(verdict.delay, 0.1, 0.002);
}

/* 6 m/s, and back from a wall at 1.5 s. */
static double puck_at(double t) {
    return -6 * fabs(t - 1.5);
}

static void tick_puck(tsp_checker *checker, double time) {
    tick_plainly(checker, time, "puck", pose_at(puck_at(time), 0, 0));
}

static void draw_puck_ahead(tsp_checker *checker, double time, double shown) {
    double tick = last_tick(shown);
    double speed = 10 * (puck_at(tick) - puck_at(tick - 0.1));
    add_frame(checker, time, "puck", pose_at(puck_at(tick) + speed * (shown - tick), 0, 0));
}

TEST(an_extrapolated_node_pops_by_its_miss_and_is_said_to) {
    tsp_verdict verdict = verdict_on(default_scenario(tick_puck, draw_puck_ahead), NULL);
    /* The last frame of the tick is 5.2 frames past the wall. */
    assert_near(only_fault(&verdict, TSP_FAULT_POP, "puck")->size, 2 * 6 * 5.2 / 60, 0.03);
    assert_true(has_note(&verdict, "extrapolated", "puck"));
}

static tsp_pose fan_at(double t) {
    return turned(pose_at(0, 0, 0), tsp_v3(0, 1, 0), 45 * t);
}

static void tick_fan(tsp_checker *checker, double time) {
    tick_plainly(checker, time, "fan", fan_at(time));
}

/* It waits for its first two ticks. */
static void draw_fan(tsp_checker *checker, double time, double shown) {
    add_frame(checker, time - 0.2 / 60, "fan", fan_at(fmax(shown - 0.04 - 0.2 / 60, 0)));
}

TEST(a_spin_that_repeats_takes_the_usual_delay_between_clocks_that_started_apart) {
    tsp_verdict verdict = verdict_on((scenario){0.02, 1.0 / 60, 1, 100, tick_fan, draw_fan}, NULL);
    assert_int_equal(verdict.fault_count, 0);
    assert_near(verdict.delay, 100.04, 1e-4);
}

static void draw_wheel_on_car(tsp_checker *checker, double time, double shown) {
    add_frame(checker, time, "car", car_at(shown));
    add_frame(checker, time, "wheel", wheel_at(shown));
}

TEST(frames_that_are_not_in_world_space_are_blamed_on_the_logs) {
    tsp_verdict verdict = verdict_on(default_scenario(tick_with_wheel, draw_wheel_on_car), NULL);
    assert_true(verdict.fault_count > 0);
    assert_true(has_note(&verdict, "traces-disagree", "wheel"));
    assert_false(has_note(&verdict, "traces-disagree", "car"));
}

static void draw_in_milliseconds(tsp_checker *checker, double time, double shown) {
    (void)time;
    add_frame(checker, 1000 * (shown - 0.2 / 60), "car", car_at(fmax(shown - 0.1 - 0.2 / 60, 0)));
}

TEST(frames_in_another_unit_of_time_are_no_pass) {
    scenario script = default_scenario(tick_car, draw_in_milliseconds);
    tsp_checker *checker;
    tsp_verdict verdict;
    tsp_error error;
    assert_ok(tsp_checker_create(NULL, &checker, NULL));
    add_scenario(&script, checker);
    assert_int_equal(tsp_checker_judge(checker, &verdict, &error), TSP_INVALID);
    assert_contains(error.message, "the ticks run from 0 to 3 s, and the frames from 0 to 2983");
    tsp_checker_destroy(checker);
}

static tsp_pose camera_at(double t) {
    return turned(pose_at(t, 0, 0), tsp_v3(0, 1, 0), 0.2 * t);
}

static void tick_camera(tsp_checker *checker, double time) {
    tick_plainly(checker, time, "camera", camera_at(time));
}

static void draw_pan_stepped(tsp_checker *checker, double time, double shown) {
    add_frame(checker, time, "camera",
              tsp_pose_make(camera_at(shown).position, camera_at(last_tick(shown)).rotation));
}

TEST(a_pan_that_steps_by_a_degree_is_found) {
    tsp_verdict verdict = verdict_on(default_scenario(tick_camera, draw_pan_stepped), NULL);
    assert_near(only_fault(&verdict, TSP_FAULT_STEPPED, "camera")->size, 0.02, 1e-4);
}

/* A lamp on the roof and a fan at the back, both turning. */
static tsp_pose lamp_at(double t) {
    return turned(pose_at(0, 1.5, 0), tsp_v3(0, 1, 0), t);
}

static tsp_pose rear_fan_at(double t) {
    return turned(pose_at(0, 0, -2), tsp_v3(0, 0, 1), 8 * t);
}

static bool in_world;
static double car_late;
static double lamp_late;
static bool fittings_late;

static void tick_with_fittings(tsp_checker *checker, double time) {
    tsp_pose base = in_world ? car_at(time) : tsp_pose_identity();
    const char *parent = in_world ? NULL : "car";
    tick_car(checker, time);
    add_tick(checker, time, "lamp", parent, tsp_sample_at(on_car(base, lamp_at(time))),
             TSP_TICK_PLAIN);
    add_tick(checker, time, "fan", parent, tsp_sample_at(on_car(base, rear_fan_at(time))),
             TSP_TICK_PLAIN);
    for (int i = 0; i < 4; i++) {
        const char name[] = {(char)('a' + i), 0};
        tick_plainly(checker, time, name, pose_at(100 * i, 50, (7 + i) * time));
    }
}

static void draw_fittings_on(tsp_checker *checker, double time, double shown, tsp_pose car) {
    tsp_pose under_lamp = lamp_late > 0 ? car_at(shown - lamp_late) : car;
    double turned_until = shown - (fittings_late ? car_late : 0);
    add_frame(checker, time, "car", car);
    add_frame(checker, time, "lamp", on_car(under_lamp, lamp_at(turned_until)));
    add_frame(checker, time, "fan", on_car(car, rear_fan_at(turned_until)));
    for (int i = 0; i < 4; i++) {
        const char name[] = {(char)('a' + i), 0};
        add_frame(checker, time, name, pose_at(100 * i, 50, (7 + i) * shown));
    }
}

static void draw_fittings(tsp_checker *checker, double time, double shown) {
    draw_fittings_on(checker, time, shown, car_at(shown - car_late));
}

/* At 10 m/s it trails by 8 cm, which hardly changes its distance from the car below it. */
TEST(a_part_that_is_drawn_a_frame_late_has_come_off_and_takes_the_blame_alone) {
    car_late = 0;
    lamp_late = 0.008;
    for (int world = 0; world < 2; world++) {
        in_world = world;
        tsp_verdict verdict = verdict_on(default_scenario(tick_with_fittings, draw_fittings), NULL);
        const tsp_fault *fault = only_fault(&verdict, TSP_FAULT_DETACHED, "lamp");
        assert_near(fault->size, 0.08, 0.005);
        assert_string_equal(fault->other, "car");
    }
}

TEST(a_car_that_is_late_with_all_its_parts_is_only_noted) {
    lamp_late = 0;
    const double delays[] = {0.008, 0.016, 0.05, 0.1};
    for (size_t i = 0; i < 3 * COUNT_OF(delays); i++) {
        car_late = delays[i / 3];
        in_world = i % 3 == 0;
        /* Its children may be animated on time. */
        fittings_late = i % 3 < 2;
        tsp_verdict verdict = verdict_on(default_scenario(tick_with_fittings, draw_fittings), NULL);
        assert_int_equal(verdict.fault_count, 0);
        assert_true(has_note(&verdict, "own-delay", "car"));
        assert_near(verdict.delay, 0.1, 0.002);
    }
}

/* For one tick it rises 30 cm, and comes down again. */
static void draw_fittings_on_a_hop(tsp_checker *checker, double time, double shown) {
    tsp_pose car = car_at(shown);
    car.position.y +=
        fabs(shown - 1.55) < 0.05 ? (float)(0.3 * cos(10 * TSP_PI * (shown - 1.55))) : 0;
    draw_fittings_on(checker, time, shown, car);
}

TEST(parts_that_stay_on_a_faulty_car_in_a_world_space_log_have_not_come_off) {
    in_world = true;
    lamp_late = 0;
    tsp_verdict verdict =
        verdict_on(default_scenario(tick_with_fittings, draw_fittings_on_a_hop), NULL);
    assert_near(only_fault(&verdict, TSP_FAULT_POP, "car")->size, 0.3, 0.005);
}

/* 30 m/s, and put `hop` metres to the side at 1.5 s. */
static double hop;

static tsp_pose hopper_at(double t, double way) {
    return pose_at(hop * way, 0, 30 * t + t * t);
}

static void tick_hopper(tsp_checker *checker, double time) {
    add_tick(checker, time, "car", NULL, tsp_sample_at(hopper_at(time, time > 1.45)),
             fabs(time - 1.5) < 0.05 ? TSP_TICK_TELEPORT : TSP_TICK_PLAIN);
}

static void draw_hop_blended(tsp_checker *checker, double time, double shown) {
    add_frame(checker, time, "car", hopper_at(shown, fmin(fmax(10 * (shown - 1.4), 0), 1)));
}

TEST(a_teleport_shorter_than_one_ticks_motion_still_streaks) {
    hop = 1;
    tsp_verdict verdict = verdict_on(default_scenario(tick_hopper, draw_hop_blended), NULL);
    assert_near(only_fault(&verdict, TSP_FAULT_STREAK, "car")->time, 1.55, 0.05);
}

/* The fraction is stuck at a half, but the teleport is heeded. */
static void draw_hopper_midway(tsp_checker *checker, double time, double shown) {
    double start = last_tick(shown);
    add_frame(checker, time, "car", hopper_at(start + 0.05, start > 1.35));
}

TEST(a_wrong_fraction_beside_a_teleport_is_no_streak) {
    hop = 50;
    tsp_verdict verdict = verdict_on(default_scenario(tick_hopper, draw_hopper_midway), NULL);
    only_fault(&verdict, TSP_FAULT_JITTER, "car");
}

enum {
    FIELD = 40
};

/* Each has a speed of its own. All the cars are logged before any of their lamps. */
static tsp_pose in_field(int node, double t) {
    int car = node % FIELD;
    return pose_at(10 * car + (node >= FIELD), 0, (10 + car) * t);
}

static const char *name_in_field(int node) {
    static char name[16];
    snprintf(name, sizeof name, "%s%d", node < FIELD ? "car" : "lamp", node % FIELD);
    return name;
}

static void tick_field(tsp_checker *checker, double time) {
    for (int node = 0; node < 2 * FIELD; node++) {
        tick_plainly(checker, time, name_in_field(node), in_field(node, time));
    }
}

static void draw_field_with_a_loose_lamp(tsp_checker *checker, double time, double shown) {
    for (int node = 0; node < 2 * FIELD; node++) {
        tsp_pose pose = in_field(node, shown);
        pose.position.x += node == FIELD + 7 ? 0.3F * (float)fabs(sin(10 * TSP_PI * shown)) : 0;
        add_frame(checker, time, name_in_field(node), pose);
    }
}

TEST(a_loose_part_is_paired_with_its_car_however_far_apart_their_rows_are) {
    tsp_verdict verdict =
        verdict_on(default_scenario(tick_field, draw_field_with_a_loose_lamp), NULL);
    assert_string_equal(only_fault(&verdict, TSP_FAULT_DETACHED, "lamp7")->other, "car7");
}

RUN_TESTS(
    cmocka_unit_test(a_pan_that_steps_by_a_degree_is_found),
    cmocka_unit_test(a_part_that_is_drawn_a_frame_late_has_come_off_and_takes_the_blame_alone),
    cmocka_unit_test(a_car_that_is_late_with_all_its_parts_is_only_noted),
    cmocka_unit_test(parts_that_stay_on_a_faulty_car_in_a_world_space_log_have_not_come_off),
    cmocka_unit_test(a_teleport_shorter_than_one_ticks_motion_still_streaks),
    cmocka_unit_test(a_wrong_fraction_beside_a_teleport_is_no_streak),
    cmocka_unit_test(a_step_of_less_than_two_tolerances_is_found),
    cmocka_unit_test(a_stepped_node_does_not_bias_the_delay_of_the_rest),
    cmocka_unit_test(a_stepped_wheel_is_measured_by_its_turn_and_not_by_its_bobbing),
    cmocka_unit_test(a_wheel_that_steps_on_a_blended_car_is_stepped_in_a_world_space_log_too),
    cmocka_unit_test(a_lone_node_that_jumps_along_its_path_is_told_from_jitter_by_its_rotation),
    cmocka_unit_test(a_blend_from_the_new_tick_to_the_old_is_only_jitter),
    cmocka_unit_test(a_node_that_moves_in_every_third_tick_does_not_streak),
    cmocka_unit_test(an_extrapolated_node_pops_by_its_miss_and_is_said_to),
    cmocka_unit_test(a_spin_that_repeats_takes_the_usual_delay_between_clocks_that_started_apart),
    cmocka_unit_test(a_node_that_is_reset_in_every_tick_does_not_pass_in_silence),
    cmocka_unit_test(frames_that_are_not_in_world_space_are_blamed_on_the_logs),
    cmocka_unit_test(frames_in_another_unit_of_time_are_no_pass),
    cmocka_unit_test(a_loose_part_is_paired_with_its_car_however_far_apart_their_rows_are))
