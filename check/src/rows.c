/* Takes in the rows of both traces. */
#include "rows.h"

#include "base/memory.h"
#include "base/report.h"

#include <string.h>

#define MAX_TIME 1e11 /* it allows seconds since 1970, which some logs use */
#define LEAST_SIZE 1e-9

tsp_checker_def tsp_default_checker_def(void) {
    return (tsp_checker_def){.stamp = STAMP(tsp_checker_def),
                             .host = tsp_default_host(),
                             .distance = 0.01,
                             .angle = 3 * TSP_DEGREE,
                             .scale = 0.02,
                             .time = 0.002,
                             .jump = 0.5,
                             .from = -INFINITY};
}

tsp_result tsp_checker_create(const tsp_checker_def *def, tsp_checker **checker, tsp_error *error) {
    tsp_checker_def settings = def ? *def : tsp_default_checker_def();
    TRY(REQUIRE_STAMP(error, &settings, checker_def));
    TRY(tsp_require_host(error, &settings.host));
    TRY(tsp_require_range(error, "distance", settings.distance, LEAST_SIZE, TSP_MAX_VALUE));
    TRY(tsp_require_range(error, "angle", settings.angle, LEAST_SIZE, TSP_MAX_VALUE));
    TRY(tsp_require_range(error, "scale", settings.scale, LEAST_SIZE, TSP_MAX_VALUE));
    TRY(tsp_require_range(error, "time", settings.time, LEAST_SIZE, TSP_MAX_VALUE));
    TRY(tsp_require_range(error, "jump", settings.jump, LEAST_SIZE, TSP_MAX_VALUE));
    TRY(settings.from < 0 ? TSP_OK : tsp_require_range(error, "from", settings.from, 0, MAX_TIME));
    tsp_checker *made = tsp_allocate(&settings.host, 1, sizeof *made);
    if (!made) {
        return FAIL_NO_MEMORY(error);
    }
    made->def = settings;
    made->earlier.jitter_node = NONE;
    made->ticks.start = made->frames.start = NAN;
    *checker = made;
    return TSP_OK;
}

void tspi_findings_release(findings *found, const tsp_host *host) {
    tsp_release(host, found->faults);
    tsp_release(host, found->notes);
    tsp_release(host, found->curves);
    tsp_release(host, found->node_flags);
}

void tsp_checker_destroy(tsp_checker *checker) {
    if (!checker) {
        return;
    }
    tsp_host host = checker->def.host;
    tspi_findings_release(&checker->earlier, &host);
    tspi_findings_release(&checker->findings, &host);
    tsp_names_release(&checker->names, &host);
    tsp_release(&host, checker->nodes);
    tsp_release(&host, checker->ticks.times);
    tsp_release(&host, checker->keys);
    tsp_release(&host, checker->inner_keys);
    tsp_release(&host, checker->frames.times);
    tsp_release(&host, checker->drawn_poses);
    tsp_release(&host, checker);
}

tsp_checker_def tsp_checker_get_def(const tsp_checker *checker) {
    return checker->def;
}

static bool is_new_time(const timeline *line, double time) {
    return line->count == 0 || time != line->times[line->count - 1];
}

/* Counts a row, and appends its time if the row `starts` a new tick or frame. */
static tsp_result count_row_at_time(timeline *line, const tsp_host *host, double time, bool starts,
                                    tsp_error *error) {
    if (!starts && line->width == TSP_MAX_CHECK_WIDTH) {
        return FAIL(error, TSP_LIMIT, "more than the limit of %d nodes at one time; log fewer",
                    TSP_MAX_CHECK_WIDTH);
    }
    if (starts) {
        if (!RESERVE(host, line->times, line->capacity, line->count + 1)) {
            return FAIL_NO_MEMORY(error);
        }
        line->start = isnan(line->start) ? time : line->start;
        line->times[line->count++] = time;
        line->width = 0;
    }
    line->width++;
    return TSP_OK;
}

static tsp_result require_time_order(const timeline *line, double time, tsp_error *error) {
    if (line->count && time < line->times[line->count - 1]) {
        return FAIL(error, TSP_INVALID, "time goes back from %.9g to %.9g; sort the rows by time",
                    line->times[line->count - 1], time);
    }
    return TSP_OK;
}

static tsp_result require_name(const char *node, tsp_error *error) {
    return node && node[0] ? TSP_OK : FAIL(error, TSP_INVALID, "the node has no name");
}

static tsp_result require_valid_row(size_t rows, double time, const char *node,
                                    const tsp_sample *sample, tsp_error *error) {
    TRY(require_name(node, error));
    if (rows == TSP_MAX_CHECK_ROWS) {
        return FAIL(error, TSP_LIMIT, "more than %d rows; a run this long is checked from files",
                    TSP_MAX_CHECK_ROWS);
    }
    TRY(tsp_require_range(error, "time", time, -MAX_TIME, MAX_TIME));
    tsp_result result = tsp_sample_check(sample);
    if (result != TSP_OK) {
        return FAIL(error, result, "%s has %s", node,
                    result == TSP_INVALID ? "a rotation of zero length"
                                          : "a number that is not finite, or is past 1e9");
    }
    return TSP_OK;
}

/* Finds the node with that name, or adds it. */
static tsp_result index_of_node(tsp_checker *checker, const char *name, uint32_t *node,
                                tsp_error *error) {
    const tsp_host *host = &checker->def.host;
    tsp_names *names = &checker->names;
    if (names->count == TSP_MAX_CHECK_NODES && tsp_names_find(names, name) == NO_NAME) {
        return FAIL(error, TSP_LIMIT, "more than the limit of %d names of nodes; log fewer",
                    TSP_MAX_CHECK_NODES);
    }
    if (!RESERVE(host, checker->nodes, checker->node_capacity, names->count + 1)) {
        return FAIL_NO_MEMORY(error);
    }
    *node = tsp_names_add(names, host, name);
    return *node == NO_NAME ? FAIL_NO_MEMORY(error) : TSP_OK;
}

tsp_result tsp_checker_set_rolling(tsp_checker *checker, const char *node, double radius,
                                   tsp_error *error) {
    uint32_t index;
    TRY(require_name(node, error));
    TRY(tsp_require_range(error, "the radius", radius, LEAST_SIZE, TSP_MAX_VALUE));
    TRY(index_of_node(checker, node, &index, error));
    checker->nodes[index].radius = (float)radius;
    return TSP_OK;
}

/* Checks a row's keys inside the tick, and copies them to the unused end of the checker's. */
static tsp_result stage_inner_keys(tsp_checker *checker, const tsp_tick_row *row, keyframe *made,
                                   tsp_error *error) {
    tsp_result result = tsp_tick_keys_check(row->keys);
    if (result != TSP_OK) {
        return FAIL(error, result, "%s: %s", row->node, tsp_last_error()->message);
    }
    size_t total = checker->inner_key_count + row->keys.count;
    TRY(tsp_require_count(error, "the number of keys", (double)total, 0, TSP_MAX_CHECK_ROWS));
    if (!RESERVE(&checker->def.host, checker->inner_keys, checker->inner_key_capacity, total)) {
        return FAIL_NO_MEMORY(error);
    }
    made->first_inner_key = (uint32_t)checker->inner_key_count;
    made->inner_key_count = (uint32_t)row->keys.count;
    memcpy(&checker->inner_keys[made->first_inner_key], row->keys.items,
           row->keys.count * sizeof(tsp_tick_key));
    return TSP_OK;
}

tsp_result tsp_checker_add_tick(tsp_checker *checker, const tsp_tick_row *row, tsp_error *error) {
    const tsp_host *host = &checker->def.host;
    timeline *ticks = &checker->ticks;
    bool removed = row->event == TSP_TICK_REMOVE;
    keyframe made = {.parent = NONE,
                     .event = row->event,
                     .sample = removed ? tsp_sample_at(tsp_pose_identity()) : row->sample};
    TRY(require_valid_row(checker->key_count, row->time, row->node, &made.sample, error));
    TRY(require_time_order(ticks, row->time, error));
    TRY(tsp_require_range(error, "event", row->event, TSP_TICK_PLAIN, TSP_TICK_REMOVE));
    TRY(removed || !row->keys.count ? TSP_OK : stage_inner_keys(checker, row, &made, error));
    TRY(index_of_node(checker, row->node, &made.node, error));
    if (!removed && row->parent && row->parent[0]) {
        TRY(index_of_node(checker, row->parent, &made.parent, error));
    }
    bool starts = is_new_time(ticks, row->time);
    if (!starts && checker->nodes[made.node].ticks == timeline_total(ticks)) {
        return FAIL(error, TSP_INVALID, "%s has two rows at time %.9g; give each node its own name",
                    row->node, row->time);
    }
    if (starts && ticks->count) {
        TRY(tsp_require_range(error, "the time since the last tick",
                              row->time - ticks->times[ticks->count - 1], TSP_MIN_TICK_SECONDS,
                              TSP_MAX_TICK_SECONDS));
    }
    if (!RESERVE(host, checker->keys, checker->key_capacity, checker->key_count + 1)) {
        return FAIL_NO_MEMORY(error);
    }
    TRY(count_row_at_time(ticks, host, row->time, starts, error));
    made.tick = (uint32_t)ticks->count - 1;
    checker->nodes[made.node].ticks = timeline_total(ticks);
    checker->keys[checker->key_count++] = made;
    checker->inner_key_count += made.inner_key_count;
    return TSP_OK;
}

tsp_result tsp_checker_add_frame(tsp_checker *checker, const tsp_frame_row *row, tsp_error *error) {
    const tsp_host *host = &checker->def.host;
    timeline *frames = &checker->frames;
    tsp_sample sample = tsp_sample_at(row->pose);
    drawn_pose made = {.pose = row->pose};
    TRY(require_valid_row(checker->drawn_count, row->time, row->node, &sample, error));
    if (row->time < checker->def.from) {
        frames->start = isnan(frames->start) ? row->time : frames->start;
        return TSP_OK;
    }
    TRY(index_of_node(checker, row->node, &made.node, error));
    /* A clock that runs back is a fault to report. Rows grouped by node are a mistake to refuse. */
    if (checker->nodes[made.node].frames == 0) {
        TRY(require_time_order(frames, row->time, error));
    }
    if (!RESERVE(host, checker->drawn_poses, checker->drawn_capacity, checker->drawn_count + 1)) {
        return FAIL_NO_MEMORY(error);
    }
    bool starts = is_new_time(frames, row->time) ||
                  checker->nodes[made.node].frames == timeline_total(frames);
    TRY(count_row_at_time(frames, host, row->time, starts, error));
    made.frame = (uint32_t)frames->count - 1;
    checker->nodes[made.node].frames = timeline_total(frames);
    checker->drawn_poses[checker->drawn_count++] = made;
    return TSP_OK;
}

bool tsp_checker_tick_row(const tsp_checker *checker, size_t index, tsp_tick_row *row) {
    if (index >= checker->key_count) {
        return false;
    }
    const keyframe *at = &checker->keys[index];
    char *const *names = checker->names.texts;
    *row = (tsp_tick_row){checker->ticks.times[at->tick],
                          names[at->node],
                          at->parent == NONE ? "" : names[at->parent],
                          at->sample,
                          at->event,
                          {at->inner_key_count ? &checker->inner_keys[at->first_inner_key] : NULL,
                           at->inner_key_count}};
    return true;
}

bool tsp_checker_frame_row(const tsp_checker *checker, size_t index, tsp_frame_row *row) {
    if (index >= checker->drawn_count) {
        return false;
    }
    const drawn_pose *at = &checker->drawn_poses[index];
    *row =
        (tsp_frame_row){checker->frames.times[at->frame], checker->names.texts[at->node], at->pose};
    return true;
}

tsp_pose tsp_pose_to_log(const tsp_mat4 *matrix) {
    tsp_pose pose = tsp_mat4_decompose(matrix, NULL, NULL);
    pose.scale = tsp_v3(copysignf(tsp_vec3_length(tsp_mat4_column(matrix, 0)), pose.scale.x),
                        tsp_vec3_length(tsp_mat4_column(matrix, 1)),
                        tsp_vec3_length(tsp_mat4_column(matrix, 2)));
    return pose;
}
