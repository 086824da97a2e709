#include "support/check.h"

#include "base/quads.h"

TEST(sine_and_cosine_match_the_c_library) {
    for (int i = -20000; i <= 20000; i++) {
        float angle = (float)i * 0.01003F;
        lanes sine;
        lanes cosine;
        lanes_sincos(splat(angle), &sine, &cosine);
        assert_near(sine[0], sin((double)angle), 3e-7);
        assert_near(cosine[0], cos((double)angle), 3e-7);
    }
}

TEST(the_arc_tangent_matches_the_c_library) {
    uint64_t seed = 1;
    for (int i = 0; i < 20000; i++) {
        tsp_vec3 v = random_vec3(&seed, 5);
        assert_near(lanes_atan2(splat(v.y), splat(v.x))[0], atan2((double)v.y, (double)v.x), 4e-7);
    }
    assert_near(lanes_atan2(splat(0), splat(0))[0], 0, 0);
}

RUN_TESTS(cmocka_unit_test(sine_and_cosine_match_the_c_library),
          cmocka_unit_test(the_arc_tangent_matches_the_c_library))
