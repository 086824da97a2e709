/* A track that is accepted has a finite line and ground. */
#include "fuzz.h"

#include <truespin/track_file.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    tsp_error error;
    tsp_track *track;
    if (!accepted(tsp_track_load(input_file(bytes, size), NULL, &track, &error), &error)) {
        return 0;
    }
    require(track->length > 0 && tsp_vec3_is_finite(tsp_bounds_size(track->bounds)));
    if (track->station_count < 1000) {
        tsp_line *line;
        tsp_mesh mesh;
        require(tsp_line_create(track, NULL, &line, NULL) == TSP_OK && isfinite(line->length));
        require(tsp_track_mesh(track, &mesh, NULL) == TSP_OK);
        require(tsp_vec3_is_finite(tsp_bounds_size(tsp_mesh_bounds(&mesh, NULL))));
        tsp_line_destroy(line);
    }
    tsp_track_destroy(track);
    return 0;
}
