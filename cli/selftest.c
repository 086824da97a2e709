/* truespin selftest: the built-in checks, with each instruction set that this processor has. */
#include "commands.h"
#include <truespin/app/app.h>

#include <truespin/selftest.h>

static void list_checks(json_t *checks, const tsp_self_report *report, tsp_simd simd) {
    for (size_t i = 0; i < report->count; i++) {
        const tsp_self_check *check = &report->checks[i];
        json_array_append_new(
            checks, json_pack("{s:s, s:s, s:o, s:o, s:b}", "name", check->name, "simd",
                              tsp_simd_name(simd), "error", app_json_number(check->error), "limit",
                              app_json_number(check->limit), "passed", check->passed));
    }
}

int command_selftest(int argc, char **argv) {
    bool as_json = false;
    const app_option options[] = {APP_JSON_OPTION(&as_json), {0}};
    const app_usage usage = {
        "truespin selftest",
        "Runs the interpolator's and the recorder's built-in checks, with each instruction set\n"
        "that this processor has. Exits 1 if one fails.",
        "  truespin selftest\n"
        "  truespin selftest --json\n",
        options};
    app_parse(&usage, argc, argv);

    tsp_host host = app_host();
    tsp_simd widest = tsp_simd_resolve(host.simd);
    json_t *checks = json_array();
    size_t failed = 0;
    for (host.simd = TSP_SIMD_BASELINE; host.simd <= widest; host.simd++) {
        tsp_self_report report;
        tsp_error error;
        tsp_result result = tsp_self_test(&host, &report, &error);
        app_require(result == TSP_WRONG_STATE ? TSP_OK : result, &error);
        list_checks(checks, &report, host.simd);
        failed += report.failed;
    }
    json_int_t passed = (json_int_t)(json_array_size(checks) - failed);
    app_print_summary(json_pack("{s:o, s:I, s:I}", "checks", checks, "passed", passed, "failed",
                                (json_int_t)failed),
                      as_json);
    return failed ? APP_NEGATIVE : APP_SUCCESS;
}
