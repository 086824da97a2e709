/* The player's own view of a drive, with its traffic, shadows and spin blur, is the same at a low
 * tick rate as at 60. */
#include "survey.h"

/* Farther things are a few pixels each, and cost as much as near ones. */
static void stage_as_played(take *drive, shot *seen, tsp_pass *pass) {
    (void)drive, (void)seen;
    pass->view.lens.far_plane = 80;
    pass->shadow_distance = 20;
}

#define AS_PLAYED                                                                                  \
    .traffic = true, .size = {128, 72}, .blurs = true, .stage = stage_as_played,                   \
    .gauges = {{"pixels that differ (%)", read_difference, .limit = 0.5,                           \
                .hidden_acceleration = 100, .faults = {&stepped}}}

static const study the_street_looks_the_same = {.route = {"van", "street", 17},
                                                .daytime = TSP_DAYTIME_NOON,
                                                .times = {2.057, 0.277, 2},
                                                AS_PLAYED};

static const study the_hills_look_the_same_from_the_cab = {.route = {"trailer-truck", "hills", 15},
                                                           .daytime = TSP_DAYTIME_SUNSET,
                                                           .camera = TSP_CAMERA_COCKPIT,
                                                           .times = {2.057, 0.277, 2},
                                                           AS_PLAYED};

static const study the_bridge_looks_the_same_from_above = {.route = {"tow-truck", "bridge", 15},
                                                           .daytime = TSP_DAYTIME_MORNING,
                                                           .camera = TSP_CAMERA_OVERHEAD,
                                                           .times = {2.057, 0.277, 2},
                                                           AS_PLAYED};

static const study the_jump_looks_the_same = {.route = {"rally", "jump", 19},
                                              .daytime = TSP_DAYTIME_NOON,
                                              .cue = is_airborne,
                                              .times = {0.407, 0.277, 2},
                                              AS_PLAYED};

static const study the_loop_looks_the_same = {.route = {"van", "loop", 27},
                                              .daytime = TSP_DAYTIME_NOON,
                                              .cue = is_climbing_the_loop,
                                              .times = {0.057, 0.277, 2},
                                              AS_PLAYED};

RUN_TESTS(STUDY_TESTS(the_street_looks_the_same), STUDY_TESTS(the_hills_look_the_same_from_the_cab),
          STUDY_TESTS(the_bridge_looks_the_same_from_above), STUDY_TESTS(the_jump_looks_the_same),
          STUDY_TESTS(the_loop_looks_the_same))
