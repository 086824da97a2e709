#include "yard.h"

#include <truespin/rope.h>

static tsp_vec3 point_of(tsp_pose link, tsp_vec3 point) {
    tsp_mat4 matrix = tsp_pose_matrix(link);
    return tsp_mat4_point(&matrix, point);
}

TEST(a_rope_is_straight_when_taut_and_a_catenary_when_slack) {
    for (int slack = 0; slack < 2; slack++) {
        tsp_rope rope = tsp_rope_between(ZERO, tsp_v3(0, 0, 4), slack ? 4.4F : 4);
        tsp_pose links[21];
        assert_ok(tsp_rope_lay(&rope, links, COUNT_OF(links)));
        /* A catenary of that length and span sags by 0.80 m. */
        assert_vec3_near(point_of(links[10], UP), tsp_v3(0, slack ? 0.2F : 1, 2), 0.02);
    }
}

TEST(links_meet_and_stay_above_the_ground_however_a_rope_is_folded_or_stretched) {
    uint64_t seed = 1;
    for (int trial = 0; trial < 600; trial++) {
        size_t count = trial % 10 ? 1 + random_below(&seed, 8) : TSP_MAX_ROPE_LINKS;
        tsp_vec3 from = random_vec3(&seed, 9);
        tsp_vec3 way = trial % 7 ? tsp_quat_rotate(random_rotation(&seed), UP) : UP;
        way.y *= trial % 2 ? 0.0F : 1.0F;
        float span = trial % 11 ? random_between(&seed, 0, 3.3F) : 0;
        tsp_rope rope = tsp_rope_between(from, tsp_vec3_add_scaled(from, way, span), 3);
        rope.clearance = random_between(&seed, 0, 1);
        tsp_pose links[TSP_MAX_ROPE_LINKS];
        assert_ok(tsp_rope_lay(&rope, links, count));
        tsp_vec3 half = tsp_v3(0, 0, rope.length / (float)count / 2);
        tsp_vec3 end = from;
        for (size_t i = 0; i < count; i++) {
            assert_vec3_near(point_of(links[i], tsp_vec3_scale(half, -1)), end, 1e-4);
            end = point_of(links[i], half);
            assert_true(way.y != 0 || end.y > from.y - rope.clearance - 1e-4);
            assert_true(count == 1 || span > rope.length || links[i].scale.z == 1);
        }
        assert_vec3_near(end, rope.to, 1e-4);
    }
}

TEST(a_rope_that_makes_no_sense_is_refused) {
    tsp_pose link;
    tsp_rope rope = tsp_rope_between(ZERO, UP, 1);
    assert_result(tsp_rope_lay(&rope, &link, 0), TSP_INVALID);
    assert_result(tsp_rope_lay(&rope, &link, TSP_MAX_ROPE_LINKS + 1), TSP_LIMIT);
    rope.down = ZERO;
    assert_result(tsp_rope_lay(&rope, &link, 1), TSP_INVALID);
    rope = tsp_rope_between(ZERO, UP, NAN);
    assert_result(tsp_rope_lay(&rope, &link, 1), TSP_NOT_FINITE);
}

RUN_TESTS(
    cmocka_unit_test(a_rope_is_straight_when_taut_and_a_catenary_when_slack),
    cmocka_unit_test(links_meet_and_stay_above_the_ground_however_a_rope_is_folded_or_stretched),
    cmocka_unit_test(a_rope_that_makes_no_sense_is_refused))
