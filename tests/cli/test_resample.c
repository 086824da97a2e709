#include "frames.h"

static frame_table frames;

static const tsp_vec3 X = {1, 0, 0};

static void resample(const char *rows, const char *options) {
    scratch_file(
        "ticks.csv",
        text_of("time,node,parent,event,px,py,pz,vx,vy,vz,wx,wy,wz,qx,qy,qz,qw\n%s", rows));
    output_of(run_shell("truespin resample ticks.csv --out frames.csv %s", options));
    load_frames(scratch_path("frames.csv"), &frames);
}

static double x_at(const char *node, double time) {
    return pose_at(&frames, node, time).position.x;
}

TEST(frames_run_from_the_first_tick_to_the_last_with_no_delay) {
    resample("5,a,,,0,0,0\n5.1,a,,,1,0,0\n5.5,a,,,5,0,0\n", "--fps 20");
    assert_int_equal(frames.count, 11);
    for (size_t k = 0; k < frames.count; k++) {
        assert_near(x_at("a", 5 + k / 20.0), k / 2.0, 1e-5);
    }
    resample("0,a,,,0,0,0\n0.333333,a,,,1,0,0\n0.666667,a,,,2,0,0\n", "--fps 3 --method step");
    assert_near(x_at("a", 1 / 3.0), 1, 0);
    assert_near(x_at("a", 2 / 3.0), 2, 0);
    resample("0,a,,,0,0,0\n0.3333,a,,,1,0,0\n", "--fps 3");
    assert_int_equal(frames.count, 2);
    assert_near(json_figure(output_of(run_shell("truespin resample ticks.csv --out a.csv --json")),
                            "frames"),
                21, 0);
    resample("2,a,,,7,0,0\n", "");
    assert_int_equal(frames.count, 1);
}

/* From rest, at 2 m/s² and at 3π rad/s²: after 1 s it has gone 1 m and turned 270°. */
TEST(each_method_draws_its_own_way_between_two_ticks) {
    static const struct {
        const char *method;
        double x;
        double degrees;
    } halfway[] = {{"spin", 0.25, 67.5}, {"linear", 0.5, 135}, {"slerp", 0.5, -45}, {"step", 0, 0}};
    for (size_t i = 0; i < COUNT_OF(halfway); i++) {
        resample("0,a,,,0,0,0,0,0,0,0,0,0,0,0,0,1\n"
                 "1,a,,,1,0,0,2,0,0,9.424778,0,0,0.70710678,0,0,-0.70710678\n",
                 text_of("--fps 2 --method %s", halfway[i].method));
        assert_near(x_at("a", 0.5), halfway[i].x, 1e-5);
        assert_quat_near_deg(pose_at(&frames, "a", 0.5).rotation,
                             tsp_quat_about(X, (float)(halfway[i].degrees * TSP_DEGREE)), 0.01);
    }
}

TEST(new_and_off_nodes_have_their_later_pose_and_ride_their_parent) {
    resample("0,turret,tank,,0,0,0\n0,tank,,,0,0,0\n0,gun,turret,,0,0,0\n"
             "1,flag,pole,,200,0,0,9,0,0\n1,pole,tank,,100,0,0\n1,turret,tank,off,10,0,0\n"
             "1,gun,turret,,0.2,0,0\n1,tank,,,2,0,0\n"
             "2,turret,tank,,20,0,0\n",
             "--fps 2");
    assert_null(find_pose(&frames, "flag", 0));
    assert_near(x_at("flag", 0.5), 301, 1e-4);
    assert_near(x_at("turret", 0.5), 11, 1e-5);
    assert_near(x_at("gun", 0.5), 11.1, 1e-5);
    assert_near(x_at("turret", 1.5), 17, 1e-5);
}

TEST(a_node_without_a_row_keeps_its_pose) {
    resample("0,a,,,0,0,0,1,0,0\n1,a,,,1,0,0,1,0,0\n2,b,,,0,0,0\n3,a,,,2,0,0\n4,a\n", "--fps 4");
    assert_near(x_at("a", 3.5), 2, 0);
    assert_near(x_at("a", 1.25), 1, 0);
    assert_near(x_at("a", 2), 1, 0);
    assert_between(x_at("a", 2.5), 1.1, 1.9);
}

TEST(a_teleported_node_arrives_at_its_rates_while_its_children_go_on) {
    static const char rows[] = "0,car,,,0,0,0,30,0,0\n0,wheel,car,,0,0,0\n0,crate,,,0,0,0\n"
                               "1,car,,teleport,500,0,0,30,0,0\n1,wheel,car,,2,0,0\n"
                               "1,crate,,Teleport,100,0,0\n";
    resample(rows, "--fps 2");
    assert_near(x_at("car", 0), 0, 0);
    assert_near(x_at("car", 0.5), 485, 1e-4);
    assert_near(x_at("wheel", 0.5), 486, 1e-4);
    assert_near(x_at("crate", 0.5), 100, 0);
    resample(rows, "--fps 2 --method slerp");
    assert_near(x_at("car", 0.5), 500, 0);
}

TEST(hidden_and_removed_nodes_are_not_drawn_and_come_back_without_a_streak) {
    resample("0,a,,,0,0,0\n0,child,a,,1,0,0\n0,b,,,0,0,0\n0,part,b,,1,0,0\n0,saved,b,,2,0,0\n"
             "1,a,,hidden,50,0,0\n1,b,,remove\n1,saved,,,2,0,0\n"
             "2,saved,,,2,0,0\n3,a,,,100,0,0\n3,b,,,200,0,0\n",
             "--fps 2");
    static const char *const gone[] = {"a", "child", "b", "part"};
    for (size_t i = 0; i < COUNT_OF(gone); i++) {
        assert_non_null(find_pose(&frames, gone[i], 0));
        assert_null(find_pose(&frames, gone[i], 0.5));
        assert_null(find_pose(&frames, gone[i], 2));
    }
    assert_near(x_at("saved", 0.5), 2, 1e-6);
    assert_near(x_at("child", 2.5), 101, 0);
    assert_near(x_at("b", 2.5), 200, 0);
    assert_null(find_pose(&frames, "part", 3));
}

TEST(a_parent_and_its_child_trade_places_without_a_jump_in_either_order_of_rows) {
    static const char *const swaps[] = {"1,a,b,,-5,0,0\n1,b,,,17,0,0\n",
                                        "1,b,,,17,0,0\n1,a,b,,-5,0,0\n"};
    for (size_t i = 0; i < COUNT_OF(swaps); i++) {
        resample(text_of("0,a,,,10,0,0\n0,b,a,,5,0,0\n%s", swaps[i]), "--fps 4");
        assert_near(x_at("a", 0.25), 10.5, 1e-5);
        assert_near(x_at("b", 0.25), 15.5, 1e-5);
    }
}

static void write_long_trace(void) {
    output_of(run_shell("(echo time,node,px,py,pz; seq -f %%g,a,1,2,3 0 200) >long.csv"));
}

TEST(a_failure_leaves_an_earlier_output_as_it_was_and_nothing_else) {
    write_long_trace();
    output_of(run_shell("mkdir kept && echo earlier >kept/frames.csv"));
    const char *command = "truespin resample --out kept/frames.csv";
    assert_refused(run_shell("(cat long.csv; echo 201,a,x,0,0) | %s -", command),
                   "standard input:203: px is \"x\"");
    assert_refused(run_shell("ulimit -f 8; %s long.csv", command),
                   "kept/frames.csv: cannot be written: File too large");
    /* Stopped in mid-write: the rows that it has had fill more than one read. */
    run_output stopped = run_shell("mkfifo slow; %s slow --fps 1 & exec 3>slow;"
                                   "(echo time,node,px,py,pz; seq -f %%g,a,1,2,3 0 40000) >&3;"
                                   "kill $!; wait $!",
                                   command);
    assert_int_equal(stopped.status, 128 + 15);
    assert_string_equal(output_of(run_shell("ls -A kept; cat kept/*")), "frames.csv\nearlier\n");
}

TEST(outputs_go_to_pipes_and_through_links_but_never_over_an_input) {
    write_long_trace();
    assert_string_equal(output_of(run_shell("truespin resample long.csv | head -n 2")),
                        "time,node,px,py,pz,qx,qy,qz,qw,sx,sy,sz\n0,a,1,2,3,0,0,0,1,1,1,1\n");
    assert_refused(run_shell("truespin resample long.csv >/dev/full"), "No space left on device");
    assert_refused(run_shell("truespin resample long.csv --out ./long.csv"), "would overwrite");
    assert_refused(run_shell("truespin resample long.csv --out no/a.csv"), "no/a.csv: cannot be");
    assert_string_equal(output_of(run_shell("touch real; chmod 600 real; ln -s real link;"
                                            "truespin resample long.csv --fps 1 --out link;"
                                            "test -L link && wc -l <real && stat -c %%a real")),
                        "202\n600\n");
}

TEST(a_mistake_on_the_command_line_names_the_cure) {
    assert_refused(run_shell("truespin resampel"), "did you mean resample?");
    assert_refused(run_shell("truespin resample"), "TICKS is missing");
    assert_refused(run_shell("truespin resample a b"), "\"b\" is one argument too many");
    assert_refused(run_shell("truespin resample a --methd spin"), "did you mean --method?");
    assert_refused(run_shell("truespin resample a --method cubic"), "spin, linear, slerp or step");
    assert_refused(run_shell("truespin resample a --fps"), "--fps needs a value");
    assert_refused(run_shell("truespin resample a --fps 0"), "it must be a number from 0.001");
    assert_refused(run_shell("truespin resample a --fps nan"), "--fps is \"nan\"");
    assert_refused(run_shell("truespin resample absent.csv"), "absent.csv: cannot be opened");
    assert_string_equal(output_of(run_shell("truespin resample --version")),
                        text_of("truespin %s\n", tsp_version()));
    output_of(
        run_shell("for command in $(truespin --help | sed -n 's/^  \\([a-z]*\\)  .*/\\1/p'); do"
                  "  truespin $command --help | grep -q \"^  truespin $command\" || exit 1;"
                  "done; test -n \"$command\""));
}

RUN_TESTS(
    cmocka_unit_test(frames_run_from_the_first_tick_to_the_last_with_no_delay),
    cmocka_unit_test(each_method_draws_its_own_way_between_two_ticks),
    cmocka_unit_test(new_and_off_nodes_have_their_later_pose_and_ride_their_parent),
    cmocka_unit_test(a_node_without_a_row_keeps_its_pose),
    cmocka_unit_test(a_teleported_node_arrives_at_its_rates_while_its_children_go_on),
    cmocka_unit_test(hidden_and_removed_nodes_are_not_drawn_and_come_back_without_a_streak),
    cmocka_unit_test(a_parent_and_its_child_trade_places_without_a_jump_in_either_order_of_rows),
    cmocka_unit_test(a_failure_leaves_an_earlier_output_as_it_was_and_nothing_else),
    cmocka_unit_test(outputs_go_to_pipes_and_through_links_but_never_over_an_input),
    cmocka_unit_test(a_mistake_on_the_command_line_names_the_cure))
