/* truespin selftest. */
#include "frames.h"

#include <truespin/host.h>

TEST(every_check_passes_with_each_instruction_set) {
    const char *json = output_of(run_shell("TRUESPIN_SIMD=baseline truespin selftest --json"));
    assert_near(json_figure(json, "passed"), 12, 0);
    assert_below(json_figure(json, "checks.0.error"), json_figure(json, "checks.0.limit"));

    json = output_of(run_shell("env -u TRUESPIN_SIMD truespin selftest --json"));
    assert_near(json_figure(json, "passed"), 12 * tsp_simd_resolve(TSP_SIMD_BEST), 0);
    assert_near(json_figure(json, "failed"), 0, 0);
    assert_contains(output_of(run_shell("truespin selftest")), "recorder/spinning-wheel");
}

RUN_TESTS(cmocka_unit_test(every_check_passes_with_each_instruction_set))
