/* A racing line that is accepted stays on the road. */
#include "fuzz.h"

#include <truespin/track_file.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static tsp_track *track;
    const char *square = "x,y,width\n0,0,10\n50,0,10\n50,50,10\n0,50,10\n";
    require(track || tsp_track_load(scratch_file("square", square), NULL, &track, NULL) == TSP_OK);
    tsp_error error;
    tsp_line *line;
    if (accepted(tsp_line_load(input_file(bytes, size), track, NULL, &line, &error), &error)) {
        for (size_t i = 0; i < track->station_count; i++) {
            require(fabsf(line->points[i].offset) < 5);
        }
        tsp_line_destroy(line);
    }
    return 0;
}
