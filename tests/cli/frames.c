#include "frames.h"

#include <truespin/trace.h>

#include <stdlib.h>
#include <string.h>

void load_frames(const char *path, frame_table *frames) {
    tsp_trace_reader *reader;
    const tsp_frame_row *row;
    assert_ok(tsp_trace_reader_create(path, TSP_TRACE_FRAMES, NULL, &reader, NULL));
    for (frames->count = 0;; frames->count++) {
        assert_ok(tsp_trace_read_frame(reader, &row, NULL));
        if (!row) {
            break;
        }
        assert_true(frames->count < COUNT_OF(frames->rows));
        frames->rows[frames->count] =
            (tsp_frame_row){row->time, text_of("%s", row->node), row->pose};
    }
    tsp_trace_reader_destroy(reader);
}

const tsp_pose *find_pose(const frame_table *frames, const char *node, double time) {
    for (const tsp_frame_row *row = frames->rows; row < frames->rows + frames->count; row++) {
        if (fabs(row->time - time) < 1e-6 && strcmp(row->node, node) == 0) {
            return &row->pose;
        }
    }
    return NULL;
}

tsp_pose pose_at(const frame_table *frames, const char *node, double time) {
    const tsp_pose *pose = find_pose(frames, node, time);
    if (!pose) {
        fail_msg("%s is not drawn at %g s", node, time);
    }
    return pose ? *pose : tsp_pose_identity();
}

const char *output_of(run_output run) {
    assert_string_equal(run.err, "");
    assert_int_equal(run.status, 0);
    return run.out;
}

void assert_refused(run_output run, const char *message) {
    assert_contains(run.err, message);
    assert_int_equal(run.status, 2);
}

double json_figure(const char *json, const char *path) {
    json_t *whole = json_loads(json, 0, NULL);
    assert_non_null(whole);
    json_t *value = whole;
    for (char *step = strtok(text_of("%s", path), "."); step; step = strtok(NULL, ".")) {
        value = json_is_array(value) ? json_array_get(value, strtoul(step, NULL, 10))
                                     : json_object_get(value, step);
    }
    double figure = json_is_number(value) ? json_number_value(value) : NAN;
    json_decref(whole);
    return figure;
}

const char *json_hash(const char *json) {
    assert_contains(json, "\"hash\"");
    return text_of("%.26s", strstr(json, "\"hash\""));
}
