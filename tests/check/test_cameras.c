/* Nodes that are moved in frames, or drawn with a delay of their own. */
#include "scenario.h"

#include "support/check.h"

#define SPEED 10.0

typedef enum following {
    DRAWN_POSE,  /* it keeps 6 m behind the car as drawn */
    EASED_DRAWN, /* it eases towards that place */
    EASED_TICK,  /* it eases towards 6 m behind the car's last tick, and so judders */
    SHAKEN,      /* as DRAWN_POSE, with a shake that is meant */
    FOLLOWINGS
} following;

static following follows;
static tsp_tick_event camera_event;
static scenario script;

/* Eases at 8 /s towards a car at a steady speed, long after the start. */
static double camera_at(double t) {
    double tick = script.tick_seconds;
    double since = t - tick * floor(t / tick + 1e-9);
    double eased = SPEED * (t - since - tick * exp(-8 * since) / (1 - exp(-8 * tick)));
    double drawn = SPEED * (t - tick);
    return -6 + (follows == EASED_TICK    ? eased
                 : follows == EASED_DRAWN ? drawn - SPEED / 8
                 : follows == SHAKEN      ? drawn + 0.2 * sin(35 * t) + 0.1 * sin(17 * t)
                                          : drawn);
}

static void tick_chase(tsp_checker *checker, double time) {
    add_tick(checker, time, "car", NULL, tsp_sample_at(pose_at(0, 0, SPEED * time)),
             TSP_TICK_PLAIN);
    add_tick(checker, time, "camera", NULL, tsp_sample_at(pose_at(0, 2, camera_at(time))),
             camera_event);
}

static void draw_chase(tsp_checker *checker, double time, double shown) {
    add_frame(checker, time, "car", pose_at(0, 0, SPEED * shown));
    add_frame(checker, time, "camera", pose_at(0, 2, camera_at(time)));
}

TEST(only_a_camera_that_follows_the_ticks_judders_however_it_is_logged) {
    const double rates[][2] = {{10, 60}, {10, 144}, {7, 50}, {11, 75}, {8, 240}};
    for (size_t i = 0; i < 2 * COUNT_OF(rates); i++) {
        double tick = 1 / rates[i / 2][0];
        camera_event = i % 2 ? TSP_TICK_OFF : TSP_TICK_PLAIN;
        script = (scenario){tick, 1 / rates[i / 2][1], 3, tick, tick_chase, draw_chase};
        /* The ticks cannot show a shake, so only a node that is off may have one. */
        for (follows = 0; follows < (i % 2 ? FOLLOWINGS : SHAKEN); follows++) {
            tsp_verdict verdict = verdict_on(script, NULL);
            if (follows != EASED_TICK) {
                assert_int_equal(verdict.fault_count, 0);
                continue;
            }
            /* It is up to 8·tick²/8 off an even motion, from crest to trough. */
            assert_near(only_fault(&verdict, TSP_FAULT_JITTER, "camera")->size, 0.6 * tick * tick,
                        0.45 * tick * tick);
        }
    }
}

static void tick_aerial(tsp_checker *checker, double time) {
    add_tick(checker, time, "car", NULL, tsp_sample_at(pose_at(0, 0, SPEED * time)),
             TSP_TICK_PLAIN);
    add_tick(checker, time, "aerial", "car", tsp_sample_at(pose_at(sin(25 * time), 1, 0)),
             TSP_TICK_OFF);
}

static void draw_aerial(tsp_checker *checker, double time, double shown) {
    add_frame(checker, time, "car", pose_at(0, 0, SPEED * shown));
    add_frame(checker, time, "aerial", pose_at(sin(25 * time), 1, SPEED * shown));
}

TEST(a_part_that_is_off_may_be_waved_about_in_frames) {
    assert_int_equal(verdict_on(default_scenario(tick_aerial, draw_aerial), NULL).fault_count, 0);
}

static void tick_rivals(tsp_checker *checker, double time) {
    const char *const names[] = {"a", "b", "remote"};
    for (int i = 0; i < 3; i++) {
        add_tick(checker, time, names[i], NULL,
                 tsp_sample_at(pose_at(40 * i, 0, SPEED * time + time * time)), TSP_TICK_PLAIN);
    }
}

/* The remote car is 80 ms late, and 30 cm to the side in one frame. All stand in the first second.
 */
static void draw_rivals(tsp_checker *checker, double time, double shown) {
    const char *const names[] = {"a", "b", "remote"};
    for (int i = 0; i < 3; i++) {
        double t = shown < 1 ? 0 : shown - 0.08 * (i == 2);
        double aside = i == 2 && fabs(shown - 2.07) < 0.005 ? 0.3 : 0;
        add_frame(checker, time, names[i], pose_at(40 * i + aside, 0, SPEED * t + t * t));
    }
}

TEST(a_late_node_shows_its_faults_and_a_warm_up_can_be_skipped) {
    tsp_checker_def def = tsp_default_checker_def();
    assert_above(verdict_on(default_scenario(tick_rivals, draw_rivals), &def).fault_count, 1.5);
    def.from = 1.1;
    tsp_verdict verdict = verdict_on(default_scenario(tick_rivals, draw_rivals), &def);
    assert_near(only_fault(&verdict, TSP_FAULT_POP, "remote")->size, 0.3, 0.005);
    assert_near(verdict.judged_from, 1.1, 1.0 / 60);
    assert_int_equal(verdict.note_count, 1);
    assert_true(has_note(&verdict, "own-delay", "remote"));
}

RUN_TESTS(cmocka_unit_test(only_a_camera_that_follows_the_ticks_judders_however_it_is_logged),
          cmocka_unit_test(a_part_that_is_off_may_be_waved_about_in_frames),
          cmocka_unit_test(a_late_node_shows_its_faults_and_a_warm_up_can_be_skipped))
