/* Any trace that plays gives finite frames. */
#include "fuzz.h"

#include <truespin/player.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    tsp_error error;
    tsp_trace_reader *reader = NULL;
    tsp_player *player = NULL;
    tsp_trace_writer *writer;
    const char *path = input_file(bytes, size);
    require(tsp_trace_writer_create(NULL, TSP_TRACE_FRAMES, "/dev/null", &writer, NULL) == TSP_OK);
    bool playing =
        accepted(tsp_trace_reader_create(path, TSP_TRACE_TICKS, NULL, &reader, &error), &error) &&
        accepted(tsp_player_create(reader, NULL, &player, &error), &error);
    for (int frame = 0; frame < 24 && playing; frame++) {
        double time;
        if (!accepted(tsp_player_next_frame(player, 3, &time, &playing, &error), &error)) {
            break;
        }
        /* Scales multiply down the tree, so a frame may be past the limit; it may not be NaN. */
        tsp_result written = tsp_trace_write_scene(writer, tsp_player_scene(player), time, NULL);
        require(written == TSP_OK || written == TSP_LIMIT);
        playing &= written == TSP_OK;
    }
    tsp_trace_writer_destroy(writer);
    tsp_player_destroy(player);
    tsp_trace_reader_destroy(reader);
    return 0;
}
