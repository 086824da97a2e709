/* Wheels whose turns are counted from the way travelled, and rates of the wrong kind. */
#include "scenario.h"

#include "support/check.h"

#define RADIUS 0.3

/* A car that speeds up round a bend, and how its wheel is logged and drawn. */
typedef struct rig {
    double speed;  /* m/s at the start; it reverses if that is negative */
    tsp_vec3 axle; /* in the wheel's own frame */
    bool in_world;
    bool slerped;
    bool locks;       /* for the last second */
    double spin_unit; /* the `spin` that is logged for a rad, or 0 for none */
    bool running;     /* it is the whole angle so far */
    double offset;    /* m from the wheel's origin to the point whose velocity is logged, or 0 */
} rig;

static rig car;

static double way_at(double t) {
    return car.speed * (t + t * t / 4);
}

static double roll_at(double t) {
    return way_at(car.locks ? fmin(t, 2) : t) / RADIUS;
}

static tsp_pose chassis_at(double t) {
    double heading = way_at(t) / 200;
    return tsp_pose_make(tsp_v3(200 * (float)(1 - cos(heading)), 0.5F, 200 * (float)sin(heading)),
                         turned_about(tsp_v3(0, 1, 0), heading));
}

static tsp_pose wheel_at(double t, double roll, bool in_world) {
    tsp_vec3 x = {1, 0, 0};
    tsp_quat mounted = tsp_quat_about(tsp_vec3_add(x, car.axle), (float)TSP_PI);
    tsp_quat steer = turned_about(tsp_v3(0, 1, 0), 0.1 * sin(t));
    tsp_pose base = in_world ? chassis_at(t) : tsp_pose_identity();
    tsp_quat turned = tsp_quat_mul(steer, tsp_quat_mul(turned_about(x, roll), mounted));
    return tsp_pose_make(
        tsp_vec3_add(base.position, tsp_quat_rotate(base.rotation, tsp_v3(0.8F, -0.2F, 1.3F))),
        tsp_quat_mul(base.rotation, turned));
}

static tsp_vec3 offset_point_at(double t) {
    tsp_pose pose = wheel_at(t, roll_at(t), true);
    return tsp_vec3_add(pose.position,
                        tsp_quat_rotate(pose.rotation, tsp_v3(0, 0, (float)car.offset)));
}

static void tick_rig(tsp_checker *checker, double time) {
    tsp_sample wheel = tsp_sample_at(wheel_at(time, roll_at(time), car.in_world));
    wheel.axle = car.axle;
    wheel.turned =
        (float)(car.spin_unit * (roll_at(time) - (car.running ? 0 : roll_at(time - 0.1))));
    wheel.velocity = tsp_vec3_scale(
        tsp_vec3_sub(offset_point_at(time + 0.005), offset_point_at(time - 0.005)), 100);
    wheel.known = (car.spin_unit != 0 ? TSP_KNOWN_AXLE | TSP_KNOWN_TURNED : 0) |
                  (car.offset > 0 ? TSP_KNOWN_VELOCITY : 0);
    add_tick(checker, time, "car", NULL, tsp_sample_at(chassis_at(time)), TSP_TICK_PLAIN);
    add_tick(checker, time, "wheel", car.in_world ? NULL : "car", wheel, TSP_TICK_PLAIN);
}

static void draw_rig(tsp_checker *checker, double time, double shown) {
    double tick = floor(10 * shown) / 10;
    double arc = remainder(roll_at(tick + 0.1) - roll_at(tick), TSP_TAU);
    double roll = car.slerped ? roll_at(tick) + arc * 10 * (shown - tick) : roll_at(shown);
    add_frame(checker, time, "car", chassis_at(shown));
    add_frame(checker, time, "wheel", wheel_at(shown, roll, true));
}

/* The refusal, or else the first fault's kind, or else the first note's, or else "". */
static const char *outcome_of(rig settings, double radius) {
    static tsp_error error;
    scenario script = default_scenario(tick_rig, draw_rig);
    tsp_checker *checker;
    tsp_verdict verdict;
    car = settings;
    assert_ok(tsp_checker_create(NULL, &checker, NULL));
    assert_ok(radius > 0 ? tsp_checker_set_rolling(checker, "wheel", radius, NULL) : TSP_OK);
    add_scenario(&script, checker);
    const char *outcome = tsp_checker_judge(checker, &verdict, &error) != TSP_OK ? error.message
                          : verdict.fault_count ? tsp_fault_kind_name(verdict.faults->kind)
                                                : "";
    for (size_t i = 0; !*outcome && i < verdict.note_count; i++) {
        outcome = verdict.notes[i].kind[0] != 'w' ? verdict.notes[i].kind : "";
    }
    tsp_checker_destroy(checker);
    return outcome;
}

TEST(a_rolling_wheel_aliases_only_if_it_is_slerped_whatever_its_axle_and_direction) {
    uint64_t seed = 1;
    for (int i = 0; i < 80; i++) {
        rig settings = {.speed = (double)random_between(&seed, 6, 25) * (i % 5 ? 1 : -1),
                        .axle = random_direction(&seed),
                        .in_world = i & 1,
                        .slerped = i & 2,
                        .locks = i & 4};
        assert_string_equal(outcome_of(settings, RADIUS), settings.slerped ? "aliased-spin" : "");
    }
}

TEST(a_diameter_is_not_taken_for_the_radius) {
    assert_contains(outcome_of((rig){.speed = 9, .axle = {1, 0, 0}}, 2 * RADIUS), "radius 0.6 m");
}

TEST(a_spin_angle_of_the_wrong_kind_is_refused_whatever_was_drawn) {
    const struct {
        double unit;
        bool running;
        const char *cause;
    } cases[] = {{-1, false, "sign changed"},
                 {1, true, "running angle"},
                 {1 / TSP_DEGREE, false, "give --degrees"},
                 {10, false, "wheel does not fit"}};
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        rig settings = {.speed = 9,
                        .axle = {1, 0, 0},
                        .slerped = i % 2,
                        .spin_unit = cases[i / 2].unit,
                        .running = cases[i / 2].running};
        assert_contains(outcome_of(settings, 0), cases[i / 2].cause);
    }
    assert_string_equal(outcome_of((rig){.speed = 9, .axle = {1, 0, 0}, .spin_unit = 1}, 0), "");
}

TEST(the_velocity_of_an_offset_centre_of_mass_is_noted_and_is_no_streak) {
    rig settings = {.speed = 1, .axle = {1, 0, 0}, .in_world = true, .spin_unit = 1, .offset = 1.5};
    assert_string_equal(outcome_of(settings, 0), "velocity-disagrees");
    settings.offset = 1e-6;
    assert_string_equal(outcome_of(settings, 0), "");
}

RUN_TESTS(
    cmocka_unit_test(a_rolling_wheel_aliases_only_if_it_is_slerped_whatever_its_axle_and_direction),
    cmocka_unit_test(a_diameter_is_not_taken_for_the_radius),
    cmocka_unit_test(a_spin_angle_of_the_wrong_kind_is_refused_whatever_was_drawn),
    cmocka_unit_test(the_velocity_of_an_offset_centre_of_mass_is_noted_and_is_no_streak))
