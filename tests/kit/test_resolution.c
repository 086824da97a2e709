#include "loop/resolution.c" /* NOLINT(bugprone-suspicious-include): a shared library hides it */
#include "support/check.h"

#define PIXELS (1280.0 * 720)

/* Simulates ten seconds on a machine that needs `fixed` s a frame, plus `fill` s at full
 * resolution. Every twentieth frame stalls. Returns the final scale. */
static float run_ten_seconds(tsp_resolution_scaler *scaler, double fixed, double fill) {
    double time = 0;
    for (int frame = 0; time < 10; frame++) {
        double seconds = fixed + fill * scaler->scale * scaler->scale + (frame % 20 ? 0 : 0.5);
        tspi_resolution_update(scaler, seconds, PIXELS);
        time += seconds;
    }
    return scaler->scale;
}

TEST(a_slow_machine_gets_30_frames_a_second_and_a_quick_one_every_pixel) {
    tsp_resolution_scaler scaler = {.scale = 1};
    assert_near(run_ten_seconds(&scaler, 0.005, 0.02), 1, 0);
    float scale = run_ten_seconds(&scaler, 0.01, 0.06);
    assert_between(0.01 + 0.06 * scale * scale, 1.0 / 50, 1.0 / 30);
    assert_near(run_ten_seconds(&scaler, 0.01, 0.06), scale, 0);
    assert_near(run_ten_seconds(&scaler, 0.2, 1), 0.4, 1e-6);
    assert_near(run_ten_seconds(&scaler, 0.005, 0.01), 1, 0);
}

TEST(a_small_window_keeps_every_pixel) {
    tsp_resolution_scaler scaler = {.scale = 1};
    for (int frame = 0; frame < 10; frame++) {
        assert_near(tspi_resolution_update(&scaler, 1, 320 * 200), 1, 0);
    }
}

RUN_TESTS(cmocka_unit_test(a_slow_machine_gets_30_frames_a_second_and_a_quick_one_every_pixel),
          cmocka_unit_test(a_small_window_keeps_every_pixel))
