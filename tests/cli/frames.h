/* Frames and summaries that a run of truespin left. */
#ifndef TESTS_CLI_FRAMES_H
#define TESTS_CLI_FRAMES_H

#include "support/check.h"
#include "support/files.h"

#include <truespin/rows.h>

#include <jansson.h>

typedef struct frame_table {
    tsp_frame_row rows[12000];
    size_t count;
} frame_table;

void load_frames(const char *path, frame_table *frames);

/* The node's pose within 1 µs of that time, or NULL if it is not drawn then. */
const tsp_pose *find_pose(const frame_table *frames, const char *node, double time);

/* The same, which must be there. */
tsp_pose pose_at(const frame_table *frames, const char *node, double time);

/* Checks that a run succeeded without a word on standard error, and returns its output. */
const char *output_of(run_output run);

/* Checks that a run ended with exit code 2 and this in its message. */
void assert_refused(run_output run, const char *message);

/* The number at a path such as "wheels.0.radius" in JSON text; NaN if there is none. */
double json_figure(const char *json, const char *path);

/* The hash in a JSON summary, with its key. */
const char *json_hash(const char *json);

#endif
