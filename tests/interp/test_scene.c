/* The scene tree: spawning, teleports, reparenting, modes, scale and bad input. */
#include <truespin/clock.h>

#include "stage.h"

static const float ALPHAS[] = {0, 0.13F, 0.5F, 0.77F, 0.999F};
#define FOR_ALPHAS(alpha)                                                                          \
    for (const float *(alpha) = ALPHAS; (alpha) < ALPHAS + COUNT_OF(ALPHAS); (alpha)++)

static tsp_sample yawed(double degrees) {
    return tsp_sample_at(tsp_pose_make(ZERO, turned_about(UP, degrees * TSP_DEGREE)));
}

static bool is_listed(tsp_frame frame, tsp_node_id node) {
    bool found = false;
    for (size_t i = 0; i < frame.changed_count; i++) {
        found |= frame.changed[i] == node.index;
    }
    return found;
}

TEST(a_child_keeps_its_distance_on_a_turning_parent) {
    tsp_scene *scene = new_scene(NULL);
    tsp_node_id parent = add_node(scene, TSP_NO_NODE, ZERO);
    tsp_node_id child = add_node(scene, parent, tsp_v3(0, 0, 5));
    tick_with(scene, parent, yawed(30));
    FOR_ALPHAS (alpha) {
        double angle = *alpha * 30 * TSP_DEGREE;
        assert_vec3_near(drawn_at(scene, child, *alpha).position,
                         tsp_v3((float)(5 * sin(angle)), 0, (float)(5 * cos(angle))), 1e-5);
    }
    tsp_scene_destroy(scene);
}

TEST(a_new_node_is_never_drawn_on_its_way) {
    host_log log = {0};
    tsp_scene *scene = new_scene(&log);
    tsp_node_id in_tick;
    IN_TICK (scene) {
        in_tick = add_node(scene, TSP_NO_NODE, ZERO);
        set_sample(scene, in_tick, rolling(100, 5, 1));
    }
    assert_ok(tsp_scene_update(scene, 0));
    tsp_node_id in_frame = add_node(scene, TSP_NO_NODE, ZERO);
    assert_ok(tsp_node_set_position(scene, in_frame, tsp_v3(0, 0, 100)));
    tsp_frame frame = tsp_scene_finish_frame(scene);
    assert_near(frame.previous[in_frame.index].m[14], 100, 0);
    assert_near(frame.previous[in_tick.index].m[14], 100, 0);
    FOR_ALPHAS (alpha) {
        assert_near(drawn_at(scene, in_tick, *alpha).position.z, 100, 0);
        assert_near(drawn_at(scene, in_frame, *alpha).position.z, 100, 0);
    }
    assert_int_equal(log.warnings, 0);
    tsp_scene_destroy(scene);
}

TEST(a_teleported_car_arrives_moving_with_its_wheels_turning) {
    for (int way = 0; way < 4; way++) {
        bool in_tick = way & 1;
        bool shifted = way & 2;
        tsp_scene *scene = new_scene(NULL);
        tsp_node_id car = add_node(scene, TSP_NO_NODE, ZERO);
        tsp_node_id wheel = add_node(scene, car, ZERO);
        for (int tick = 0; tick <= 3; tick++) {
            drawn_at(scene, car, 0.9F);
            assert_ok(tsp_scene_begin_tick(scene, TICK));
            set_sample(scene, car, rolling(30, 0, tick * TICK));
            set_sample(scene, wheel, rolling(0, 100, tick * TICK));
            if (tick < 3 || !in_tick) {
                assert_ok(tsp_scene_end_tick(scene));
            }
        }
        assert_ok(shifted ? tsp_scene_shift_origin(scene, tsp_v3(0, 0, -4000))
                          : tsp_node_teleport(scene, car, pose_at(0, 0, 509)));
        if (in_tick) {
            assert_ok(tsp_scene_end_tick(scene));
        }
        /* Motion vectors are zero across a teleport, and the true 0.3 m across a shift of the
         * origin. */
        assert_ok(tsp_scene_update(scene, 0));
        assert_true(tsp_node_jumped_in_frame(scene, wheel) != shifted);
        tsp_frame frame = tsp_scene_finish_frame(scene);
        assert_near(frame.matrices[wheel.index].m[14] - frame.previous[wheel.index].m[14],
                    shifted ? 0.3 : 0, 1e-3);
        FOR_ALPHAS (alpha) {
            tsp_pose pose = drawn_at(scene, wheel, *alpha);
            assert_near(pose.position.z, (shifted ? 4006 : 506) + 3 * *alpha, 1e-3);
            assert_quat_near_deg(pose.rotation, turned_about(LEFT, 20 + 10 * *alpha), 0.01);
        }
        assert_near(tsp_scene_origin(scene).z, shifted ? -4000 : 0, 0);
        tsp_scene_destroy(scene);
    }
}

TEST(a_teleport_belongs_to_one_tick_however_frames_fall) {
    for (int way = 0; way < 8; way++) {
        bool in_tick = way & 1;
        bool moving = way & 2;
        bool drawn = way & 4;
        tsp_scene *scene = new_scene(NULL);
        tsp_node_id node = add_node(scene, TSP_NO_NODE, ZERO);
        for (int tick = 1; tick <= 5; tick++) {
            assert_ok(tick == 3 && !in_tick ? tsp_node_cut(scene, node, TSP_CUT_MOVING) : TSP_OK);
            if (drawn) {
                drawn_at(scene, node, 0.5F);
            }
            IN_TICK (scene) {
                assert_ok(tick == 3 && in_tick ? tsp_node_cut(scene, node, TSP_CUT_MOVING)
                                               : TSP_OK);
                assert_ok(moving ? tsp_node_set_position(scene, node, tsp_v3(tick, 0, 0)) : TSP_OK);
            }
            assert_true(tsp_node_jumped_in_tick(scene, node) == (tick == 3));
        }
        tsp_scene_destroy(scene);
    }
}

TEST(a_subtree_can_arrive_at_rest) {
    tsp_scene *scene = new_scene(NULL);
    tsp_node_id car = add_node(scene, TSP_NO_NODE, ZERO);
    tsp_node_id wheel = add_node(scene, car, ZERO);
    IN_TICK (scene) {
        assert_ok(tsp_node_cut(scene, car, TSP_CUT_SUBTREE | TSP_CUT_AT_REST));
        set_sample(scene, car, rolling(30, 0, 9));
        set_sample(scene, wheel, rolling(0, 100, 9));
    }
    tsp_pose pose = drawn_at(scene, wheel, 0.2F);
    assert_near(pose.position.z, 270, 0);
    assert_quat_near_deg(pose.rotation, turned_about(LEFT, 900), 0.001);
    assert_int_equal(tsp_node_sample(scene, car).known, 0);
    tsp_scene_destroy(scene);
}

TEST(a_node_that_moved_while_hidden_leaves_no_streak) {
    for (int in_tick = 0; in_tick <= 1; in_tick++) {
        tsp_scene *scene = new_scene(NULL);
        tsp_node_id group = add_node(scene, TSP_NO_NODE, ZERO);
        tsp_node_id node = add_node(scene, group, ZERO);
        assert_ok(tsp_node_set_visible(scene, group, false));
        assert_false(tsp_node_visible(scene, node));
        IN_TICK (scene) {
            assert_ok(tsp_node_set_position(scene, node, tsp_v3(50, 0, 0)));
            assert_ok(tsp_node_set_visible(scene, group, in_tick));
        }
        assert_ok(tsp_node_set_visible(scene, group, true));
        assert_true(tsp_node_visible(scene, node));
        assert_near(drawn_at(scene, node, 0.1F).position.x, 50, 0);
        tsp_scene_destroy(scene);
    }
}

TEST(a_box_is_picked_up_and_dropped_without_a_jump) {
    for (int in_tick = 0; in_tick <= 1; in_tick++) {
        tsp_scene *scene = new_scene(NULL);
        tsp_node_id truck = add_node(scene, TSP_NO_NODE, ZERO);
        tsp_node_id box = add_node(scene, TSP_NO_NODE, tsp_v3(1, 0, 6));
        tsp_vec3 last = tsp_v3(1, 0, 6);
        for (int frame = 0; frame < 200; frame++) {
            int tick = frame / 20;
            tsp_node_id parent = tick >= 3 && tick < 7 ? truck : TSP_NO_NODE;
            if (frame % 20 == 0) {
                IN_TICK (scene) {
                    if (in_tick) {
                        assert_ok(tsp_node_set_parent(scene, box, parent, TSP_KEEP_WORLD));
                    }
                    tsp_sample sample = yawed(3 * (tick + 1));
                    sample.pose.position.z = 2 * (tick + 1);
                    set_sample(scene, truck, sample);
                }
            }
            tsp_vec3 now = drawn_at(scene, box, (float)(frame % 20) / 20).position;
            if (frame % 20 == 8) {
                assert_ok(tsp_node_set_parent(scene, box, parent, TSP_KEEP_WORLD));
                assert_vec3_near(tsp_node_drawn_pose(scene, box).position, now, 1e-5);
            }
            /* The box moves no faster than the truck, which goes 0.1 m a frame. */
            assert_vec3_near(now, last, 0.11);
            last = now;
        }
        assert_near(last.z, 14, 0.5);
        tsp_scene_destroy(scene);
    }
}

static void assert_axis_lengths(tsp_scene *scene, tsp_node_id node, float alpha, tsp_vec3 lengths) {
    drawn_at(scene, node, alpha);
    tsp_mat4 m = tsp_node_drawn_matrix(scene, node);
    assert_near(tsp_vec3_length(tsp_mat4_column(&m, 0)), lengths.x, 1e-5);
    assert_near(tsp_vec3_length(tsp_mat4_column(&m, 1)), lengths.y, 1e-5);
    assert_near(tsp_vec3_length(tsp_mat4_column(&m, 2)), lengths.z, 1e-5);
}

TEST(mirrored_shrinking_flat_and_sheared_nodes_keep_their_sizes) {
    const tsp_vec3 scales[][2] = {{{-1, 1, 1}, {-1, 1, 1}},
                                  {{1, -1, 1}, {1, -1, 1}},
                                  {{2, 2, 2}, {1, 1, 1}},
                                  {{1, 2, 3}, {0, 0, 0}},
                                  {{1, 1, 1}, {-1, 1, 1}}};
    for (size_t i = 0; i < 3 * COUNT_OF(scales); i++) {
        const tsp_vec3 *scale = scales[i / 3];
        float lean = i % 3 == 2 ? 0.75F : 0;
        tsp_scene *scene = new_scene(NULL);
        tsp_node_id node;
        assert_ok(
            tsp_node_create(scene, TSP_NO_NODE, (tsp_pose){ZERO, {0, 0, 0, 1}, scale[0]}, &node));
        for (int tick = 0; tick < 2; tick++) {
            tsp_pose pose = {ZERO, turned_about(UP, tick * TSP_PI / 2), scale[tick]};
            tsp_mat4 matrix = tsp_mat4_compose(pose, tsp_v3(0, lean * pose.scale.z, 0));
            IN_TICK (scene) {
                assert_ok(i % 3 ? tsp_node_set_matrix(scene, node, &matrix)
                                : tsp_node_set_pose(scene, node, pose));
            }
            drawn_at(scene, node, 1);
            assert_mat4_near(tsp_node_drawn_matrix(scene, node), matrix, 1e-5);
        }
        FOR_ALPHAS (alpha) {
            tsp_vec3 size = tsp_vec3_lerp(scale[0], scale[1], *alpha);
            assert_axis_lengths(scene, node, *alpha,
                                tsp_v3(fabsf(size.x), fabsf(size.y), size.z * hypotf(1, lean)));
        }
        tsp_scene_destroy(scene);
    }
}

TEST(an_off_turret_aims_exactly_from_a_moving_tank) {
    host_log log = {0};
    tsp_scene *scene = new_scene(&log);
    tsp_node_id tank = add_node(scene, TSP_NO_NODE, ZERO);
    tsp_node_id turret = add_node(scene, tank, UP);
    tsp_node_id muzzle = add_node(scene, turret, FORWARD);
    assert_ok(tsp_node_set_mode(scene, turret, TSP_MODE_OFF));
    assert_int_equal(tsp_node_mode(scene, muzzle), TSP_MODE_OFF);
    uint64_t seed = 1;
    for (int tick = 1; tick < 4; tick++) {
        tsp_sample sample = yawed(20 * tick);
        sample.pose.position.z = 3 * tick;
        tick_with(scene, tank, sample);
        FOR_ALPHAS (alpha) {
            assert_ok(tsp_scene_update(scene, *alpha));
            tsp_vec3 pivot = tsp_v3(0, 1, 3 * (tick - 1 + *alpha));
            tsp_vec3 aim = random_direction(&seed);
            assert_ok(tsp_node_look_at(scene, turret, tsp_vec3_add_scaled(pivot, aim, 50), UP));
            assert_vec3_near(tsp_node_drawn_pose(scene, muzzle).position, tsp_vec3_add(pivot, aim),
                             1e-5);
            tsp_frame frame = tsp_scene_finish_frame(scene);
            assert_vec3_near(tsp_mat4_column(&frame.matrices[turret.index], 3), pivot, 1e-5);
        }
    }
    assert_int_equal(log.warnings, 0);
    tsp_scene_destroy(scene);
}

TEST(a_blended_node_written_in_frames_warns_once_and_does_not_jitter) {
    host_log log = {0};
    tsp_scene *scene = new_scene(&log);
    tsp_node_id node = add_node(scene, TSP_NO_NODE, ZERO);
    assert_ok(tsp_node_set_name(scene, node, "mirror"));
    for (int frame = 0; frame < 40; frame++) {
        if (frame % 10 == 0) {
            tick_with(scene, node, tsp_node_sample(scene, node));
        }
        assert_ok(tsp_scene_update(scene, (float)(frame % 10) / 10));
        assert_ok(tsp_node_set_position(scene, node, tsp_v3(frame, 0, 0)));
        assert_near(tsp_scene_finish_frame(scene).matrices[node.index].m[12], frame, 0);
    }
    assert_int_equal(log.warnings, 1);
    assert_string_equal(log.warning_name, "written-outside-tick");
    assert_contains(log.warning, "\"mirror\"");
    tsp_scene_destroy(scene);
}

TEST(only_what_moves_is_reported_and_what_stops_ends_at_its_last_pose) {
    tsp_scene *scene = new_scene(NULL);
    tsp_node_id idle = add_node(scene, TSP_NO_NODE, LEFT);
    tsp_node_id mover = add_node(scene, idle, ZERO);
    tsp_node_id rider = add_node(scene, mover, UP);
    drawn_at(scene, idle, 0);
    tick_with(scene, mover, rolling(10, 0, TICK));
    assert_ok(tsp_scene_update(scene, 0.5F));
    tsp_frame frame = tsp_scene_finish_frame(scene);
    assert_true(frame.changed_count == 2 && is_listed(frame, mover) && is_listed(frame, rider));
    IN_TICK (scene) {
    }
    assert_vec3_near(drawn_at(scene, rider, 0.1F).position, tsp_v3(1, 1, 1), 0);
    assert_ok(tsp_scene_update(scene, 0.2F));
    assert_int_equal(tsp_scene_finish_frame(scene).changed_count, 0);
    assert_near(tsp_node_sample(scene, mover).velocity.z, 0, 0);
    tsp_scene_destroy(scene);
}

TEST(the_sweep_of_a_frame_counts_whole_turns_across_ticks) {
    for (int tps = 5; tps <= 320; tps *= 4) {
        tsp_scene *scene = new_scene(NULL);
        tsp_node_id wheel = add_node(scene, TSP_NO_NODE, ZERO);
        set_sample(scene, wheel, rolling(0, -500, 0));
        tsp_clock clock;
        assert_ok(tsp_clock_init(&clock, tps));
        for (int frame = 0, tick = 0; frame < 60; frame++) {
            for (int due = tsp_clock_advance(&clock, 1.0 / 60); due > 0; due--) {
                assert_ok(tsp_scene_begin_tick(scene, clock.tick_seconds));
                set_sample(scene, wheel, rolling(0, -500, ++tick * clock.tick_seconds));
                assert_ok(tsp_scene_end_tick(scene));
            }
            assert_ok(tsp_scene_update(scene, tsp_clock_alpha(&clock)));
            tsp_sweep sweep = tsp_node_sweep(scene, wheel);
            if (frame > 12) {
                assert_near(tsp_scene_frame_seconds(scene), 1.0 / 60, 1e-7);
                assert_vec3_near(tsp_vec3_scale(sweep.axle, sweep.angle),
                                 tsp_v3(-500.0F / 60, 0, 0), 1e-3);
            }
        }
        tsp_scene_destroy(scene);
    }
}

TEST(a_wheel_that_a_frame_teleports_still_sweeps) {
    tsp_scene *scene = new_scene(NULL);
    tsp_node_id wheel = add_node(scene, TSP_NO_NODE, ZERO);
    tick_with(scene, wheel, rolling(0, 100, TICK));
    drawn_at(scene, wheel, 0.2F);
    assert_ok(tsp_node_teleport(scene, wheel, pose_at(9, 0, 0)));
    drawn_at(scene, wheel, 0.5F);
    assert_near(tsp_node_sweep(scene, wheel).angle, 100 * 0.3 * TICK, 1e-4);
    tsp_scene_destroy(scene);
}

TEST(extrapolation_has_no_delay_and_blends_its_errors_out) {
    tsp_scene *scene = new_scene(NULL);
    tsp_node_id car = add_node(scene, TSP_NO_NODE, ZERO);
    tsp_node_id wheel = add_node(scene, car, ZERO);
    assert_ok(tsp_node_set_mode(scene, car, TSP_MODE_EXTRAPOLATE));
    float last = 0;
    for (int tick = 1; tick <= 9; tick++) {
        /* It stops dead at 5 m, and is no longer written. */
        IN_TICK (scene) {
            if (tick <= 5) {
                set_sample(scene, car, tsp_sample_at(pose_at(0, 0, tick)));
                set_sample(scene, wheel, rolling(0, 100, tick * TICK));
            }
        }
        assert_near(drawn_at(scene, wheel, 0).position.z, last, 1e-5);
        if (tick > 1 && tick <= 5) {
            tsp_pose pose = drawn_at(scene, wheel, 0.5F);
            assert_near(pose.position.z, tick + 0.5, 1e-5);
            assert_quat_near_deg(pose.rotation, turned_about(LEFT, 10 * tick + 5), 0.01);
        }
        last = drawn_at(scene, wheel, 1).position.z;
    }
    assert_near(last, 5, 1e-6);
    tsp_scene_destroy(scene);
}

TEST(an_extrapolated_node_that_stops_is_soon_reported_no_more) {
    uint64_t seed = 3;
    for (int trial = 0; trial < 200; trial++) {
        tsp_scene *scene = new_scene(NULL);
        tsp_node_id node = add_node(scene, TSP_NO_NODE, ZERO);
        assert_ok(tsp_node_set_mode(scene, node, TSP_MODE_EXTRAPOLATE));
        tsp_sample last = random_sample(&seed, 10);
        tick_with(scene, node, last);
        /* One tick takes it back from where it was predicted, and the next draws it at rest. */
        for (int tick = 0; tick < 3; tick++) {
            IN_TICK (scene) {
            }
            assert_vec3_near(drawn_at(scene, node, 1).position, last.pose.position, 1e-5);
        }
        assert_int_equal(tsp_scene_finish_frame(scene).changed_count, 0);
        tsp_scene_destroy(scene);
    }
}

TEST(a_chain_100000_deep_is_drawn_hidden_and_destroyed) {
    tsp_scene *scene = new_scene(NULL);
    tsp_node_id root = add_node(scene, TSP_NO_NODE, ZERO);
    tsp_node_id tip = root;
    for (int i = 0; i < 100000; i++) {
        tip = add_node(scene, tip, UP);
    }
    tick_with(scene, root, tsp_sample_at(pose_at(2, 0, 0)));
    assert_vec3_near(drawn_at(scene, tip, 0.5F).position, tsp_v3(1, 100000, 0), 0);
    assert_vec3_near(tsp_node_world_pose(scene, tip).position, tsp_v3(2, 100000, 0), 0);
    assert_result(tsp_node_set_parent(scene, root, tip, TSP_KEEP_LOCAL), TSP_INVALID);
    assert_ok(tsp_node_set_visible(scene, root, false));
    assert_false(tsp_node_visible(scene, tip));
    assert_ok(tsp_node_destroy(scene, root));
    assert_int_equal(tsp_scene_node_count(scene), 0);
    tsp_scene_destroy(scene);
}

TEST(what_is_refused_changes_nothing) {
    tsp_scene *scene = new_scene(NULL);
    tsp_node_id gone = add_node(scene, TSP_NO_NODE, ZERO);
    assert_ok(tsp_node_destroy(scene, gone));
    tsp_node_id node = add_node(scene, TSP_NO_NODE, LEFT);
    tsp_node_id flat;
    assert_ok(tsp_node_create(scene, TSP_NO_NODE, (tsp_pose){ZERO, {0, 0, 0, 1}, ZERO}, &flat));
    assert_int_equal(node.index, gone.index);
    tsp_vec3 bad = {0, NAN, 0};
    tsp_mat4 matrix = {{INFINITY}};
    assert_result(tsp_scene_end_tick(scene), TSP_WRONG_STATE);
    IN_TICK (scene) {
        assert_result(tsp_scene_begin_tick(scene, TICK), TSP_WRONG_STATE);
        assert_result(tsp_scene_update(scene, 0), TSP_WRONG_STATE);
        assert_result(tsp_node_set_position(scene, gone, UP), TSP_STALE_ID);
        assert_result(tsp_node_set_position(scene, (tsp_node_id){999, 1}, UP), TSP_STALE_ID);
        assert_result(tsp_node_teleport(scene, TSP_NO_NODE, pose_at(0, 0, 0)), TSP_STALE_ID);
        assert_result(tsp_node_set_scale(scene, node, bad), TSP_NOT_FINITE);
        assert_result(tsp_node_set_world_position(scene, node, bad), TSP_NOT_FINITE);
        assert_result(tsp_node_look_at(scene, node, bad, UP), TSP_NOT_FINITE);
        assert_result(tsp_node_set_matrix(scene, node, &matrix), TSP_NOT_FINITE);
        matrix = (tsp_mat4){{1, 0, 0, 5, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}};
        assert_result(tsp_node_set_matrix(scene, node, &matrix), TSP_INVALID);
        assert_result(tsp_scene_shift_origin(scene, bad), TSP_NOT_FINITE);
        assert_result(tsp_node_set_parent(scene, node, flat, TSP_KEEP_WORLD), TSP_INVALID);
        tsp_sample samples[] = {rolling(1, 1, 1), tsp_sample_at(pose_at(NAN, 0, 0))};
        assert_result(tsp_scene_set_samples(scene, (tsp_node_id[]){node, flat}, samples, 2),
                      TSP_NOT_FINITE);
    }
    drawn_at(scene, node, 0.5F);
    assert_mat4_near(tsp_node_drawn_matrix(scene, node), tsp_pose_matrix(pose_at(1, 0, 0)), 0);
    tsp_scene_destroy(scene);
}

TEST(an_extrapolated_car_that_a_frame_teleports_drives_on) {
    tsp_scene *scene = new_scene(NULL);
    tsp_node_id car = add_node(scene, TSP_NO_NODE, ZERO);
    assert_ok(tsp_node_set_mode(scene, car, TSP_MODE_EXTRAPOLATE));
    tick_with(scene, car, rolling(30, 0, TICK));
    assert_ok(tsp_node_teleport(scene, car, pose_at(0, 0, 300)));
    assert_near(drawn_at(scene, car, 0.5F).position.z, 301.5, 1e-4);
    tick_with(scene, car, rolling(30, 0, 10 + TICK));
    assert_near(drawn_at(scene, car, 0).position.z, 303, 1e-4);
    tsp_scene_destroy(scene);
}

TEST(switching_interpolation_off_and_on_never_steps_the_picture_back) {
    tsp_scene *scene = new_scene(NULL);
    tsp_node_id car = add_node(scene, TSP_NO_NODE, ZERO);
    tick_with(scene, car, tsp_sample_at(tsp_pose_make(FORWARD, tsp_quat_identity())));
    assert_near(drawn_at(scene, car, 0.2F).position.z, 0.2, 1e-6);
    tsp_scene_set_interpolation(scene, false);
    assert_near(drawn_at(scene, car, 0.4F).position.z, 1, 1e-6);
    tsp_scene_set_interpolation(scene, true);
    assert_near(drawn_at(scene, car, 0.6F).position.z, 1, 1e-6);
    tick_with(scene, car, tsp_sample_at(tsp_pose_make(tsp_v3(0, 0, 2), tsp_quat_identity())));
    assert_near(drawn_at(scene, car, 0.25F).position.z, 1.25, 1e-6);
    tsp_scene_destroy(scene);
}

TEST(an_extrapolated_car_does_not_step_back_at_a_shift_of_the_origin_or_a_change_of_mode) {
    tsp_scene *scene = new_scene(NULL);
    tsp_node_id car = add_node(scene, TSP_NO_NODE, ZERO);
    assert_ok(tsp_node_set_mode(scene, car, TSP_MODE_EXTRAPOLATE));
    tick_with(scene, car, rolling(30, 0, TICK));
    assert_ok(tsp_scene_shift_origin(scene, tsp_v3(0, 0, 30)));
    tick_with(scene, car, rolling(30, 0, 2 * TICK - 1));
    assert_near(drawn_at(scene, car, 0).position.z, 6 - 30, 1e-4);
    assert_near(drawn_at(scene, car, 1).position.z, 9 - 30, 1e-4);
    assert_ok(tsp_node_set_mode(scene, car, TSP_MODE_ON));
    tick_with(scene, car, rolling(30, 0, 3 * TICK - 1));
    assert_near(drawn_at(scene, car, 0.5F).position.z, 9 - 30, 1e-4);
    tick_with(scene, car, rolling(30, 0, 4 * TICK - 1));
    assert_near(drawn_at(scene, car, 0.5F).position.z, 10.5 - 30, 1e-4);
    tsp_scene_destroy(scene);
}

TEST(the_end_of_a_long_chain_follows_a_root_that_a_frame_moves_in_the_world) {
    tsp_scene *scene = new_scene(NULL);
    tsp_node_id root = add_node(scene, add_node(scene, TSP_NO_NODE, LEFT), ZERO);
    assert_ok(tsp_node_set_mode(scene, root, TSP_MODE_OFF));
    tsp_node_id end = root;
    for (int i = 0; i < 100; i++) {
        end = add_node(scene, end, UP);
    }
    assert_vec3_near(drawn_at(scene, end, 1).position, tsp_v3(1, 100, 0), 0);
    assert_ok(tsp_node_set_world_position(scene, root, FORWARD));
    assert_vec3_near(tsp_node_drawn_pose(scene, end).position, tsp_v3(0, 100, 1), 0);
    tsp_scene_destroy(scene);
}

TEST(a_shear_that_is_cut_to_is_not_blended) {
    tsp_scene *scene = new_scene(NULL);
    tsp_node_id node = add_node(scene, TSP_NO_NODE, ZERO);
    tsp_mat4 leaning = tsp_mat4_compose(pose_at(1, 0, 0), tsp_v3(0, 0.75F, 0));
    IN_TICK (scene) {
        assert_ok(tsp_node_set_matrix(scene, node, &leaning));
        assert_ok(tsp_node_cut(scene, node, TSP_CUT_SUBTREE));
    }
    drawn_at(scene, node, 0.25F);
    assert_mat4_near(tsp_node_drawn_matrix(scene, node), leaning, 1e-6);
    tsp_scene_destroy(scene);
}

TEST(asking_in_a_tick_where_a_node_is_drawn_does_not_spoil_the_next_frame) {
    tsp_scene *scene = new_scene(NULL);
    tsp_node_id car = add_node(scene, TSP_NO_NODE, ZERO);
    tsp_node_id lamp = TSP_NO_NODE;
    drawn_at(scene, car, 1);
    IN_TICK (scene) {
        lamp = add_node(scene, car, UP);
        assert_vec3_near(tsp_node_drawn_pose(scene, lamp).position, UP, 0);
        assert_ok(tsp_node_set_position(scene, car, FORWARD));
    }
    assert_vec3_near(drawn_at(scene, lamp, 0.5F).position, tsp_v3(0, 1, 0.5F), 1e-6);
    tsp_scene_destroy(scene);
}

RUN_TESTS(cmocka_unit_test(a_child_keeps_its_distance_on_a_turning_parent),
          cmocka_unit_test(a_new_node_is_never_drawn_on_its_way),
          cmocka_unit_test(a_teleported_car_arrives_moving_with_its_wheels_turning),
          cmocka_unit_test(a_teleport_belongs_to_one_tick_however_frames_fall),
          cmocka_unit_test(a_subtree_can_arrive_at_rest),
          cmocka_unit_test(a_node_that_moved_while_hidden_leaves_no_streak),
          cmocka_unit_test(a_box_is_picked_up_and_dropped_without_a_jump),
          cmocka_unit_test(mirrored_shrinking_flat_and_sheared_nodes_keep_their_sizes),
          cmocka_unit_test(an_off_turret_aims_exactly_from_a_moving_tank),
          cmocka_unit_test(a_blended_node_written_in_frames_warns_once_and_does_not_jitter),
          cmocka_unit_test(only_what_moves_is_reported_and_what_stops_ends_at_its_last_pose),
          cmocka_unit_test(the_sweep_of_a_frame_counts_whole_turns_across_ticks),
          cmocka_unit_test(a_wheel_that_a_frame_teleports_still_sweeps),
          cmocka_unit_test(extrapolation_has_no_delay_and_blends_its_errors_out),
          cmocka_unit_test(an_extrapolated_node_that_stops_is_soon_reported_no_more),
          cmocka_unit_test(a_chain_100000_deep_is_drawn_hidden_and_destroyed),
          cmocka_unit_test(what_is_refused_changes_nothing),
          cmocka_unit_test(an_extrapolated_car_that_a_frame_teleports_drives_on),
          cmocka_unit_test(switching_interpolation_off_and_on_never_steps_the_picture_back),
          cmocka_unit_test(
              an_extrapolated_car_does_not_step_back_at_a_shift_of_the_origin_or_a_change_of_mode),
          cmocka_unit_test(the_end_of_a_long_chain_follows_a_root_that_a_frame_moves_in_the_world),
          cmocka_unit_test(a_shear_that_is_cut_to_is_not_blended),
          cmocka_unit_test(asking_in_a_tick_where_a_node_is_drawn_does_not_spoil_the_next_frame))
