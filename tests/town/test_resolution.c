#include "common/resolution.h"
#include "support/check.h"

#define PIXELS (1280.0 * 720)

/* Ten seconds on a machine that takes `fixed` s a picture, and `fill` s more for a whole window.
 * Every twentieth picture stalls. */
static float settle(resolution_governor *governor, double fixed, double fill) {
    double time = 0;
    for (int frame = 0; time < 10; frame++) {
        double seconds = fixed + fill * governor->share * governor->share + (frame % 20 ? 0 : 0.5);
        resolution_follow(governor, seconds, PIXELS);
        time += seconds;
    }
    return governor->share;
}

TEST(a_slow_machine_gets_30_frames_a_second_and_a_quick_one_every_pixel) {
    resolution_governor governor = {.share = 1};
    assert_near(settle(&governor, 0.005, 0.02), 1, 0);
    float share = settle(&governor, 0.01, 0.06);
    assert_between(0.01 + 0.06 * share * share, 1.0 / 50, 1.0 / 30);
    assert_near(settle(&governor, 0.01, 0.06), share, 0);
    assert_near(settle(&governor, 0.2, 1), 0.4, 1e-6);
    assert_near(settle(&governor, 0.005, 0.01), 1, 0);
}

TEST(a_small_window_keeps_every_pixel) {
    resolution_governor governor = {.share = 1};
    for (int frame = 0; frame < 10; frame++) {
        assert_near(resolution_follow(&governor, 1, 320 * 200), 1, 0);
    }
}

RUN_TESTS(cmocka_unit_test(a_slow_machine_gets_30_frames_a_second_and_a_quick_one_every_pixel),
          cmocka_unit_test(a_small_window_keeps_every_pixel))
