#include "yard.h"

#include "support/host.h"

static tsp_pose drawn(tsp_world *world, tsp_body_id body, float alpha) {
    assert_ok(tsp_scene_update(scene_of(world), alpha));
    return tsp_node_drawn_pose(scene_of(world), tsp_body_node(world, body));
}

TEST(a_body_that_spins_past_half_a_turn_a_tick_is_drawn_right) {
    for (int trial = 0; trial < 6; trial++) {
        tsp_world *world = make_drawn_world(tsp_default_host(), 0);
        tsp_shape box = tsp_box_shape(CAR_SIZE);
        box.position = tsp_v3(0, 0, trial % 2 ? 1 : 0);
        tsp_body_def def = body_of(&box, dv3(0, 0, 0));
        float rate = (float)((200 + 160 * trial) * TSP_DEGREE * 10);
        def.angular_velocity = tsp_v3(0, rate, 0);
        def.velocity = tsp_v3(3, 0, 0);
        tsp_body_id body = add(world, &def);
        for (int frame = 0; frame < 35; frame++) {
            if (frame % 7 == 0) {
                tick(world, 0.1);
            }
            float time = (float)frame / 70;
            tsp_quat rotation = tsp_quat_about(UP, rate * time);
            tsp_vec3 centre = tsp_vec3_add_scaled(box.position, def.velocity, time);
            tsp_pose pose = drawn(world, body, (float)(frame % 7) / 7);
            assert_quat_near_deg(pose.rotation, rotation, 0.02);
            assert_vec3_near(pose.position,
                             tsp_vec3_sub(centre, tsp_quat_rotate(rotation, box.position)), 1e-3);
        }
        free_world(world);
    }
}

TEST(a_spawn_or_a_teleport_never_shows_the_way_there) {
    for (int in_tick = 0; in_tick < 2; in_tick++) {
        host_log log = {0};
        tsp_world *world = make_drawn_world(logging_host(&log), 0);
        tsp_body_id car = add_shape(world, shape_of_kind(0, 1), dv3(100, 0, 0), tsp_v3(0, 0, 30));
        assert_near(drawn(world, car, 0.5F).position.x, 100, 1e-4);
        run(world, 0.2);
        assert_ok(in_tick ? tsp_scene_begin_tick(scene_of(world), 0.1) : TSP_OK);
        assert_ok(tsp_body_teleport(world, car, dv3(500, 0, 0), tsp_quat_identity()));
        assert_ok(tsp_body_set_velocity(world, car, tsp_v3(0, 0, -10), ZERO));
        if (!in_tick) {
            assert_near(drawn(world, car, 0.5F).position.x, 500, 1e-4);
            assert_ok(tsp_scene_begin_tick(scene_of(world), 0.1));
        }
        assert_ok(tsp_world_tick(world, 0.1));
        assert_ok(tsp_scene_end_tick(scene_of(world)));
        assert_vec3_near(drawn(world, car, 0.25F).position, tsp_v3(500, 0, -0.25F), 1e-3);
        assert_int_equal(log.warnings, 0);
        free_world(world);
    }
}

TEST(a_far_body_is_drawn_exactly_around_a_shifted_origin) {
    tsp_world *world = make_drawn_world(tsp_default_host(), 0);
    assert_ok(tsp_scene_shift_origin(scene_of(world), tsp_v3(4e6F, 0, 0)));
    tsp_body_id car = add_shape(world, shape_of_kind(0, 1), dv3(4e6 + 0.01, 0, 0), tsp_v3(1, 0, 0));
    tick(world, 0.1);
    assert_ok(tsp_scene_shift_origin(scene_of(world), tsp_v3(2, 0, 0)));
    tick(world, 0.1);
    assert_near(drawn(world, car, 0.5F).position.x, 0.16 - 2, 1e-5);
    free_world(world);
}

TEST(a_body_that_sleeps_is_drawn_at_rest_and_costs_frames_nothing) {
    tsp_world *world = make_drawn_world(tsp_default_host(), G);
    add_ground(world, NULL);
    tsp_body_id box = add_shape(world, shape_of_kind(0, 1), dv3(0, 2, 0), ZERO);
    for (int i = 0; i < 30; i++) {
        tick(world, 0.1);
        assert_above(drawn(world, box, 0.5F).position.y, 0.49);
        size_t changed = tsp_scene_finish_frame(scene_of(world)).changed_count;
        assert_true(i < 20 || changed == 0);
    }
    assert_near(drawn(world, box, 0).position.y, 0.5, 0.002);
    assert_result(tsp_world_tick(world, 0.1), TSP_WRONG_STATE);
    free_world(world);
}

/* A slack chain hangs between two fixed points, and is thrown sideways. No node is the child of the
 * last joint, so only keys keep that one closed. */
TEST(a_joint_that_closes_a_loop_is_drawn_closed_at_every_instant) {
    enum {
        LINKS = 10
    };
    for (int trial = 0; trial < 4; trial++) {
        tsp_world *world = make_drawn_world(tsp_default_host(), G);
        tsp_shape bar = tsp_box_shape(tsp_v3(0.05F, 0.05F, 0.45F));
        tsp_joint_def joint = tsp_default_joint_def();
        dvec3 end = dv3(0, 0, 0);
        joint.kind = TSP_JOINT_BALL;
        joint.anchor_b = tsp_v3(0, 0, -0.25F);
        for (int i = 0; i < LINKS; i++) {
            double slope = 1 - 2 * (i + 0.5) / LINKS;
            dvec3 along = dv3(0, -sin(slope), cos(slope));
            tsp_body_def def = body_of(&bar, dv_add_scaled(end, along, 0.25));
            def.rotation = tsp_quat_about(tsp_v3(1, 0, 0), (float)slope);
            def.velocity = tsp_v3(i == 3 + trial ? 20 : 3, 0, 0);
            joint.b = add(world, &def);
            assert_ok(tsp_joint_create(world, &joint, NULL, NULL));
            joint.a = joint.b;
            joint.anchor_a = tsp_v3(0, 0, 0.25F);
            end = dv_add_scaled(end, along, 0.5);
        }
        joint.a = TSP_NO_BODY;
        joint.anchor_b = joint.anchor_a;
        joint.anchor_a = dv_to_float(end);
        assert_ok(tsp_joint_create(world, &joint, NULL, NULL));
        int frames = trial % 2 ? 120 : 60;
        for (int frame = 0; frame < 2400; frame++) {
            if (frame % frames == 0) {
                tick(world, frames / 600.0);
            }
            tsp_pose last = drawn(world, joint.b, (float)(frame % frames) / (float)frames);
            tsp_vec3 tip =
                tsp_vec3_add(last.position, tsp_quat_rotate(last.rotation, joint.anchor_b));
            /* Between two steps, the gap may be 1% of the chain's length. */
            assert_vec3_near(tip, joint.anchor_a, frame % 10 ? 0.05 : 0.02);
        }
        free_world(world);
    }
}

RUN_TESTS(cmocka_unit_test(a_body_that_spins_past_half_a_turn_a_tick_is_drawn_right),
          cmocka_unit_test(a_spawn_or_a_teleport_never_shows_the_way_there),
          cmocka_unit_test(a_far_body_is_drawn_exactly_around_a_shifted_origin),
          cmocka_unit_test(a_body_that_sleeps_is_drawn_at_rest_and_costs_frames_nothing),
          cmocka_unit_test(a_joint_that_closes_a_loop_is_drawn_closed_at_every_instant))
