/* `truespin resample` on traces recorded from Godot. */
#include "frames.h"

#include <string.h>

static frame_table ours;
static frame_table godot;

static const char *trace_file(const char *name, const char *kind) {
    return data_file(text_of("%s/godot/%s.%s.csv", TEST_DATA, name, kind));
}

static void resample(const char *path, const char *options) {
    output_of(run_shell("truespin resample '%s' --out frames.csv %s", path, options));
    load_frames(scratch_path("frames.csv"), &ours);
}

/* Godot's frames come 60 a second, a tick late, and off the ticks. Our frames are made to start at
 * its first by a tick with no motion, one frame earlier. */
static void resample_at_godots_times(const char *name, const char *method, double tick) {
    load_frames(trace_file(name, "frames"), &godot);
    double first = godot.rows[0].time - tick - 1 / 60.0;
    output_of(run_shell("sed '1a %.9f,start,,0,0,0,0,0,0,1' '%s' >ticks.csv", first,
                        trace_file(name, "ticks")));
    resample("ticks.csv", text_of("--method %s", method));
}

/* A mirrored basis can be split into a rotation and a scale in several ways; its axes are one. */
static double axis_gap_deg(tsp_pose a, tsp_pose b) {
    tsp_mat4 matrices[] = {tsp_pose_matrix(a), tsp_pose_matrix(b)};
    double worst = 0;
    for (int axis = 0; axis < 3; axis++) {
        tsp_vec3 theirs = tsp_mat4_column(&matrices[1], axis);
        worst = fmax(worst, tsp_vec3_distance(tsp_mat4_column(&matrices[0], axis), theirs) /
                                tsp_vec3_length(theirs));
    }
    return worst / TSP_DEGREE;
}

static void assert_same_as_godot(const char *name, const char *method, double tick) {
    resample_at_godots_times(name, method, tick);
    double metres = 0;
    double degrees = 0;
    for (const tsp_frame_row *row = godot.rows; row < godot.rows + godot.count; row++) {
        tsp_pose pose = pose_at(&ours, row->node, row->time - tick);
        metres = fmax(metres, tsp_vec3_distance(pose.position, row->pose.position));
        degrees = fmax(degrees, axis_gap_deg(pose, row->pose));
    }
    print_message("%s: %zu rows, within %.4f mm and %.5f°\n", name, godot.count, 1000 * metres,
                  degrees);
    assert_above(godot.count, 300);
    assert_below(metres, 1e-4);
    assert_below(degrees, 0.01);
}

TEST(where_godot_is_right_we_draw_the_same) {
    assert_same_as_godot("hierarchy", "slerp", 0.1);
    assert_same_as_godot("off-branch", "slerp", 0.1);
    assert_same_as_godot("teleport", "slerp", 0.1);
    assert_same_as_godot("vehicle", "linear", 1 / 11.0);
}

static double worst_wheel_error_deg(const frame_table *frames, double delay) {
    double worst = 0;
    for (const tsp_frame_row *row = frames->rows; row < frames->rows + frames->count; row++) {
        double angle = remainder(22.43995 * pow(row->time - delay, 2), TSP_TAU);
        tsp_quat truth = tsp_quat_about(tsp_v3(1, 0, 0), (float)angle);
        if (strcmp(row->node, "wheel") == 0) {
            worst = fmax(worst, tsp_quat_angle_between(row->pose.rotation, truth) / TSP_DEGREE);
        }
    }
    return worst;
}

TEST(a_fast_wheel_has_its_true_angle_where_godots_runs_backwards) {
    resample(trace_file("fast-wheel", "ticks"), "--fps 144");
    load_frames(trace_file("fast-wheel", "frames"), &godot);
    print_message("fast-wheel: within %.5f°\n", worst_wheel_error_deg(&ours, 0));
    assert_above(ours.count, 500);
    assert_below(worst_wheel_error_deg(&ours, 0), 0.01);
    assert_above(worst_wheel_error_deg(&godot, 0.1), 170);
}

typedef struct strides {
    double least;
    double most;
} strides;

/* How far the node moves from frame to frame. */
static strides strides_of(const frame_table *frames, const char *node) {
    strides found = {INFINITY, 0};
    const tsp_pose *last = NULL;
    for (const tsp_frame_row *row = frames->rows; row < frames->rows + frames->count; row++) {
        if (strcmp(row->node, node) == 0) {
            double stride = last ? tsp_vec3_distance(row->pose.position, last->position) : NAN;
            found = (strides){fmin(found.least, stride), fmax(found.most, stride)};
            last = &row->pose;
        }
    }
    return found;
}

TEST(a_teleport_that_nobody_announced_is_the_same_streak) {
    resample(trace_file("no-reset", "ticks"), "");
    assert_near(pose_at(&ours, "mover", 1.15).position.z, 50, 1e-3);
}

TEST(motion_that_godot_steps_is_smooth) {
    resample(trace_file("no-fti", "ticks"), "");
    strides mover = strides_of(&ours, "mover");
    assert_near(mover.least, 5 / 60.0, 1e-4);
    assert_near(mover.most, 5 / 60.0, 1e-4);
}

TEST(a_mirrored_node_keeps_its_size) {
    resample(trace_file("mirror", "ticks"), "");
    for (int frame = 0; frame <= 120; frame++) {
        tsp_pose mirrored = pose_at(&ours, "mirrored", frame / 60.0);
        assert_vec3_near(mirrored.scale, tsp_v3(-1, 1, 1), 1e-5);
        tsp_vec3 tip = pose_at(&ours, "tip", frame / 60.0).position;
        assert_near(tsp_vec3_distance(tip, mirrored.position), 1, 1e-5);
    }
}

TEST(wheels_given_in_world_space_leave_their_hubs_as_in_godot) {
    resample_at_godots_times("flat-wheels", "spin", 0.1);
    for (const tsp_frame_row *row = godot.rows; row < godot.rows + godot.count; row++) {
        assert_vec3_near(pose_at(&ours, row->node, row->time - 0.1).position, row->pose.position,
                         1e-4);
    }
}

TEST(a_dropped_item_goes_on_without_godots_jump) {
    resample(trace_file("reparent", "ticks"), "");
    strides item = strides_of(&ours, "item");
    assert_near(item.least, 10 / 60.0, 1e-4);
    assert_near(item.most, 10 / 60.0, 1e-4);
    load_frames(trace_file("reparent", "frames"), &godot);
    assert_above(strides_of(&godot, "item").most, 1);
}

RUN_TESTS(cmocka_unit_test(where_godot_is_right_we_draw_the_same),
          cmocka_unit_test(a_fast_wheel_has_its_true_angle_where_godots_runs_backwards),
          cmocka_unit_test(a_teleport_that_nobody_announced_is_the_same_streak),
          cmocka_unit_test(motion_that_godot_steps_is_smooth),
          cmocka_unit_test(a_mirrored_node_keeps_its_size),
          cmocka_unit_test(wheels_given_in_world_space_leave_their_hubs_as_in_godot),
          cmocka_unit_test(a_dropped_item_goes_on_without_godots_jump))
