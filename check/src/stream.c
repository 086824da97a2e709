/* Checks long traces as they are read, by judging a part at a time and dropping its rows. */
#include "stages.h"

#define DEFAULT_PART_ROWS (1 << 20)
/* A part has at least this many ticks and frames, or it would be misjudged. */
#define PART_TICKS 25
#define PART_FRAMES 100
#define FEWEST_TIMES 3 /* two are needed to judge, and the last may still lack rows */

static void drop_times(timeline *line, size_t count) {
    line->count -= count;
    line->dropped += count;
    memmove(line->times, line->times + count, line->count * sizeof *line->times);
}

static void drop_frames(tsp_checker *checker, size_t count) {
    size_t kept = 0;
    for (size_t i = 0; i < checker->drawn_count; i++) {
        if (checker->drawn_poses[i].frame >= count) {
            checker->drawn_poses[kept] = checker->drawn_poses[i];
            checker->drawn_poses[kept++].frame -= (uint32_t)count;
        }
    }
    checker->drawn_count = kept;
    drop_times(&checker->frames, count);
}

/* Drops the first `count` ticks. A node without a row keeps its pose, so each node's latest row
 * moves into the first tick that stays. */
static void drop_ticks(tsp_checker *checker, size_t count) {
    keyframe *keys = checker->keys;
    for (size_t i = 0; i < checker->key_count && keys[i].tick <= count; i++) {
        checker->nodes[keys[i].node].keyframe = (uint32_t)i;
    }
    size_t kept = 0;
    for (size_t i = 0; i < checker->key_count; i++) {
        keyframe row = keys[i];
        if (row.tick > count || checker->nodes[row.node].keyframe == i) {
            keys[kept] = row.tick < count ? tspi_resting_key(&row) : row;
            keys[kept++].tick = row.tick < count ? 0 : row.tick - (uint32_t)count;
        }
    }
    checker->key_count = kept;
    checker->inner_key_count = 0;
    for (keyframe *row = keys; row < keys + kept; row++) {
        size_t first = checker->inner_key_count;
        for (size_t i = 0; i < row->inner_key_count; i++) {
            checker->inner_keys[checker->inner_key_count++] =
                checker->inner_keys[row->first_inner_key + i];
        }
        row->first_inner_key = (uint32_t)first;
    }
    drop_times(&checker->ticks, count);
}

/* How many of the first ticks are too early for any frame that is still to be judged. */
static size_t unneeded_ticks(const tsp_checker *checker) {
    const part_boundary *next = &checker->earlier.part_boundary;
    const timeline *ticks = &checker->ticks;
    double earliest = INFINITY;
    for (size_t frame = next->needed; frame < checker->frames.count; frame++) {
        earliest = fmin(earliest, checker->frames.times[frame] - next->late);
    }
    size_t before = 0;
    while (before + FEWEST_TIMES < ticks->count && ticks->times[before + 1] < earliest) {
        before++;
    }
    return before - min_size(before, tspi_tick_margin(ticks->count));
}

/* A view of the checker without its last tick and frame, which may still lack rows. */
static tsp_checker without_open_times(const tsp_checker *checker, const tsp_check_stream *stream) {
    tsp_checker whole = *checker;
    whole.ticks.count -= !stream->ticks_ended;
    whole.frames.count -= !stream->frames_ended;
    while (whole.key_count && whole.keys[whole.key_count - 1].tick == whole.ticks.count) {
        whole.key_count--;
    }
    while (whole.drawn_count &&
           whole.drawn_poses[whole.drawn_count - 1].frame == whole.frames.count) {
        whole.drawn_count--;
    }
    return whole;
}

/* Judges the rows so far, and drops those that are done with. `progressed` says if any were. */
static tsp_result judge_part(tsp_checker *checker, const tsp_check_stream *stream, bool *progressed,
                             tsp_error *error) {
    tsp_checker whole = without_open_times(checker, stream);
    findings found;
    TRY(tspi_judge(&whole, stream, &found, error));
    size_t judged_before = checker->earlier.part_boundary.judged;
    tspi_findings_release(&checker->earlier, &checker->def.host);
    checker->earlier = found;
    drop_frames(checker, found.part_boundary.first);
    size_t spent = unneeded_ticks(checker);
    drop_ticks(checker, spent);
    *progressed =
        spent > 0 || found.part_boundary.first + found.part_boundary.judged > judged_before;
    return TSP_OK;
}

/* Whether the next row should be a tick. The ticks are kept ahead of the frames by their margin.
 * Until a part has given the delay, the traces are taken to start together. */
static bool wants_tick(const tsp_checker *checker, const tsp_check_stream *stream) {
    const timeline *ticks = &checker->ticks;
    const timeline *frames = &checker->frames;
    if (stream->ticks_ended || stream->frames_ended) {
        return stream->frames_ended;
    }
    if (ticks->count < FEWEST_TIMES || frames->count < FEWEST_TIMES) {
        return ticks->count < FEWEST_TIMES;
    }
    double late = checker->earlier.verdict.ticks ? checker->earlier.part_boundary.late
                                                 : frames->start - ticks->start;
    return ticks->times[ticks->count - 2 - tspi_tick_margin(ticks->count)] + late <
           frames->times[frames->count - 1];
}

/* Whether the checker holds a whole part's worth of ticks, or of frames. */
static bool is_full(const tsp_checker *checker, const tsp_check_stream *stream, bool of_ticks) {
    size_t part_rows = stream->part_rows ? stream->part_rows : DEFAULT_PART_ROWS;
    if (!of_ticks) {
        return checker->drawn_count >= part_rows && checker->frames.count >= PART_FRAMES;
    }
    /* Under a parent that is not drawn, a node has a keyframe in every tick, row or not. */
    size_t drawn = checker->frames.count ? checker->drawn_count / checker->frames.count : 0;
    size_t most = part_rows / 4;
    return (checker->key_count + checker->inner_key_count >= most ||
            drawn * checker->ticks.count >= most) &&
           checker->ticks.count >= PART_TICKS;
}

tsp_result tsp_checker_make_room(tsp_checker *checker, const tsp_check_stream *stream,
                                 bool *for_tick, tsp_error *error) {
    checker->partial |= stream->partial;
    *for_tick = wants_tick(checker, stream);
    while (is_full(checker, stream, *for_tick)) {
        bool progressed;
        bool was_for_tick = *for_tick;
        TRY(judge_part(checker, stream, &progressed, error));
        *for_tick = wants_tick(checker, stream);
        if (!progressed && *for_tick == was_for_tick) {
            return FAIL(error, TSP_LIMIT,
                        "the %zu frames from %.9g s on cannot be matched with the %zu ticks from "
                        "%.9g s on; are both in order, and in seconds?",
                        checker->frames.count, checker->frames.times[0], checker->ticks.count,
                        checker->ticks.times[0]);
        }
    }
    return TSP_OK;
}
