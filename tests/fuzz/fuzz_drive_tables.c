/* Controls and cycles that are accepted are within their ranges. */
#include "fuzz.h"

#include <truespin/drive_files.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    const char *path = input_file(bytes, size);
    tsp_error error;
    tsp_script *script;
    if (accepted(tsp_script_load(path, NULL, 6, &script, &error), &error)) {
        tsp_controls controls = tsp_script_driver(script, NULL, 1, 0.1);
        require(fabsf(controls.steer) <= 1 && controls.gear >= -1 && controls.gear <= 6);
        tsp_script_destroy(script);
    }
    tsp_cycle *cycle;
    if (accepted(tsp_cycle_load(path, NULL, &cycle, &error), &error)) {
        require(cycle->points[cycle->count - 1].speed >= 0);
        tsp_cycle_destroy(cycle);
    }
    return 0;
}
