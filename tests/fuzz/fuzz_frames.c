/* Frames in any engine's conventions come out finite, with a name. */
#include "fuzz.h"

#include <truespin/trace.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    tsp_trace_def def = tsp_default_trace_def();
    def.z_up = size & 1;
    def.w_first = size & 2;
    def.columns = size & 4 ? "time=t,node=id" : NULL;
    const char *path = input_file(bytes, size);
    tsp_error error;
    tsp_trace_reader *reader;
    if (accepted(tsp_trace_reader_create(path, TSP_TRACE_FRAMES, &def, &reader, &error), &error)) {
        const tsp_frame_row *row;
        while (accepted(tsp_trace_read_frame(reader, &row, &error), &error) && row) {
            require(isfinite(row->time) && *row->node && tsp_pose_is_finite(row->pose));
        }
        tsp_trace_reader_destroy(reader);
    }
    return 0;
}
