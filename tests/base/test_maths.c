#include "support/check.h"

TEST(a_positive_turn_about_up_turns_forward_to_the_left) {
    tsp_quat left = tsp_quat_about(tsp_v3(0, 2, 0), (float)(TSP_PI / 2));
    assert_vec3_near(tsp_quat_rotate(left, tsp_v3(0, 0, 1)), tsp_v3(1, 0, 0), 1e-6);
    assert_vec3_near(tsp_quat_to_turn(left), tsp_v3(0, (float)(TSP_PI / 2), 0), 1e-6);
}

TEST(looking_points_z_at_the_target_even_straight_up) {
    uint64_t seed = 1;
    for (int i = 0; i < 200; i++) {
        tsp_vec3 forward = i < 2 ? tsp_v3(0, i ? 1 : -1, 0) : random_direction(&seed);
        tsp_quat look = tsp_quat_look(forward, tsp_v3(0, 1, 0));
        assert_vec3_near(tsp_quat_rotate(look, tsp_v3(0, 0, 1)), forward, 1e-5);
        assert_near(tsp_quat_rotate(look, tsp_v3(1, 0, 0)).y, 0, 1e-5);
    }
}

TEST(any_affine_matrix_survives_decomposing) {
    uint64_t seed = 2;
    for (int i = 0; i < 2000; i++) {
        tsp_pose pose = {random_vec3(&seed, 9), random_rotation(&seed), random_vec3(&seed, 3)};
        pose.scale =
            tsp_v3(i & 1 ? pose.scale.x : 0, i & 2 ? pose.scale.y : 0, i & 4 ? pose.scale.z : 0);
        tsp_mat4 matrix = tsp_mat4_compose(pose, random_vec3(&seed, i & 8 ? 1 : 0));
        tsp_vec3 shear;
        tsp_pose found = tsp_mat4_decompose(&matrix, NULL, &shear);
        assert_mat4_near(tsp_mat4_compose(found, shear), matrix, 2e-4);
    }
}

TEST(a_hint_settles_which_axis_is_mirrored) {
    uint64_t seed = 3;
    tsp_pose pose = {{1, 2, 3}, random_rotation(&seed), {2, -1, 3}};
    tsp_mat4 matrix = tsp_pose_matrix(pose);
    tsp_pose hint = {{0, 0, 0}, tsp_quat_identity(), {1, -1, 1}};
    assert_vec3_near(tsp_mat4_decompose(&matrix, &hint, NULL).scale, pose.scale, 1e-5);
    assert_vec3_near(tsp_mat4_decompose(&matrix, NULL, NULL).scale, tsp_v3(-2, 1, 3), 1e-5);
}

TEST(a_rotation_has_a_scale_of_exactly_1_unless_the_hint_is_mirrored_twice) {
    uint64_t seed = 4;
    tsp_pose pose = tsp_pose_make(tsp_v3(1, 2, 3), random_rotation(&seed));
    tsp_mat4 matrix = tsp_pose_matrix(pose);
    tsp_pose found = tsp_mat4_decompose(&matrix, NULL, NULL);
    assert_vec3_near(found.scale, pose.scale, 0);
    assert_mat4_near(tsp_pose_matrix(found), matrix, 1e-6);
    tsp_pose hint = {{0, 0, 0}, tsp_quat_identity(), {-1, -1, 1}};
    assert_vec3_near(tsp_mat4_decompose(&matrix, &hint, NULL).scale, hint.scale, 1e-6);
}

TEST(a_flat_matrix_has_no_inverse) {
    tsp_mat4 flat = tsp_pose_matrix((tsp_pose){{1, 2, 3}, tsp_quat_identity(), {1, 0, 1}});
    tsp_mat4 inverse;
    assert_false(tsp_mat4_invert(&flat, &inverse));
}

RUN_TESTS(cmocka_unit_test(a_positive_turn_about_up_turns_forward_to_the_left),
          cmocka_unit_test(looking_points_z_at_the_target_even_straight_up),
          cmocka_unit_test(any_affine_matrix_survives_decomposing),
          cmocka_unit_test(a_hint_settles_which_axis_is_mirrored),
          cmocka_unit_test(a_rotation_has_a_scale_of_exactly_1_unless_the_hint_is_mirrored_twice),
          cmocka_unit_test(a_flat_matrix_has_no_inverse))
