/* Bindings that are accepted are saved as a file that gives the same bindings. */
#include "fuzz.h"

#include <truespin/input.h>

static bool same_source(tsp_source a, tsp_source b) {
    return a.kind == b.kind && a.code == b.code && a.joystick == b.joystick && a.rest == b.rest &&
           a.full == b.full && a.progressive == b.progressive;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    tsp_bindings read[TSP_MAX_PLAYERS] = {0};
    tsp_bindings again[TSP_MAX_PLAYERS] = {0};
    tsp_error error;
    const char *path = input_file(bytes, size);
    if (!accepted(tsp_bindings_load(path, read, &error), &error)) {
        return 0;
    }
    require(tsp_bindings_save(read, path, NULL) == TSP_OK);
    require(tsp_bindings_load(path, again, NULL) == TSP_OK);
    for (int player = 0; player < TSP_MAX_PLAYERS; player++) {
        for (int action = 0; action < TSP_ACTION_COUNT; action++) {
            for (int i = 0; i < TSP_MAX_SOURCES; i++) {
                require(
                    same_source(read[player].sources[action][i], again[player].sources[action][i]));
            }
        }
    }
    return 0;
}
