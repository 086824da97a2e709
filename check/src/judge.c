/* Runs the stages of an analysis, which stages.h lists. */
#include "delay.h"

#define MEDIAN_SAMPLE_SIZE 501
/* With fewer frames in common than this, and than that share, some delay would fit by chance. */
#define FEWEST_OVERLAP_FRAMES 16
#define LEAST_OVERLAP 0.05

static int compare_doubles(const void *a, const void *b) {
    double first = *(const double *)a;
    double second = *(const double *)b;
    return (first > second) - (first < second);
}

typedef enum interval {
    TICK_LENGTH,
    FRAME_LENGTH,
    FRAME_DELAY
} interval;

/* The median or, for a length, the mean if that is close to it: the mean is free of rounding. */
static double typical(const analysis *work, interval kind) {
    const double *times = kind == TICK_LENGTH ? work->ticks : work->frames;
    size_t count =
        (kind == TICK_LENGTH ? work->tick_count : work->frame_count) - (kind != FRAME_DELAY);
    double values[MEDIAN_SAMPLE_SIZE];
    size_t read = min_size(count, MEDIAN_SAMPLE_SIZE);
    for (size_t n = 0; n < read; n++) {
        size_t i = read == count ? n : sample_index((int)n, count);
        values[n] = kind == FRAME_DELAY ? times[i] - work->frame_states[i].instant
                                        : times[i + 1] - times[i];
    }
    qsort(values, read, sizeof *values, compare_doubles);
    double median = values[read / 2];
    if (kind == FRAME_DELAY) {
        return rint(1e6 * median) / 1e6 + 0.0;
    }
    double mean = (times[count] - times[0]) / (double)count;
    bool even = median <= 0 || fabs(mean - median) < fmin(COARSEST_TIME, median / 4);
    return fmax(even ? mean : median, TSP_MIN_TICK_SECONDS);
}

/* Runs the stages that need only the ticks, and the rounding of the frames. */
static tsp_result prepare(analysis *work, tsp_error *error) {
    const tsp_host *host = &work->def->host;
    work->tick_seconds = typical(work, TICK_LENGTH);
    work->frame_seconds = typical(work, FRAME_LENGTH);
    work->tracks = tsp_allocate(host, work->node_count, sizeof *work->tracks);
    work->frame_states = tsp_allocate(host, work->frame_count + 1, sizeof *work->frame_states);
    work->drawn_poses =
        tsp_allocate_raw(host, work->checker->drawn_count, sizeof(const drawn_pose *));
    if (!work->tracks || !work->frame_states || !work->drawn_poses) {
        return FAIL_NO_MEMORY(error);
    }
    tspi_find_rounding(work);
    TRY(tspi_build_tracks(work, error));
    TRY(tspi_settle_rates(work, error));
    TRY(tspi_fold_tracks(work, error));
    TRY(tspi_require_seconds(work, error));
    work->segments = tsp_allocate(host, work->key_count, sizeof *work->segments);
    if (!work->segments) {
        return FAIL_NO_MEMORY(error);
    }
    tspi_build_segments(work);
    return tspi_find_rigid_pairs(work, error);
}

/* What one pass over a part has learnt for the next. */
typedef struct pass {
    bool has_delay;
    delay_model delay; /* at the start of the part */
    float *own_delays; /* by node */
} pass;

static tsp_result run_analysis(analysis *work, pass *known, tsp_error *error) {
    TRY(prepare(work, error));
    for (size_t node = 0; node < work->node_count; node++) {
        work->tracks[node].own_delay = known->own_delays[node];
    }
    tspi_set_report_range(work);
    known->delay = known->has_delay ? known->delay : tspi_find_delay(work, NULL);
    if (tspi_find_stepped(work, known->delay) && !known->has_delay) {
        known->delay = tspi_find_delay(work, &known->delay);
    }
    known->has_delay = true;
    TRY(tspi_scan_frames(work, known->delay, error));
    tspi_diagnose(work);
    return work->out_of_memory ? FAIL_NO_MEMORY(error) : tspi_require_parents(work, error);
}

/* Merges the results of this part with those of the earlier parts. */
static tsp_result make_findings(analysis *work, findings *found, tsp_error *error) {
    const tsp_verdict *earlier = &work->earlier->verdict;
    bool known = delay_is_known(&work->earlier->frame_counts);
    *found = (findings){
        .verdict = {.delay = known ? earlier->delay : typical(work, FRAME_DELAY),
                    .tick_seconds = known ? earlier->tick_seconds : work->tick_seconds,
                    .frame_seconds = known ? earlier->frame_seconds : work->frame_seconds,
                    .judged_from = work->frame_counts.from,
                    .judged_seconds = work->frame_counts.until - work->frame_counts.from,
                    .logged_seconds = fmax(timeline_seconds(&work->checker->ticks),
                                           timeline_seconds(&work->checker->frames)),
                    .ticks = timeline_total(&work->checker->ticks),
                    .frames = timeline_total(&work->checker->frames)},
        .jitter_node = work->jitter_node,
        .frame_counts = work->frame_counts,
        .rates = work->rates,
        .part_boundary = tspi_find_part_boundary(work)};
    tsp_result result = tspi_list_findings(work, found, error);
    result = result == TSP_OK ? tspi_plot_findings(work, found, error) : result;
    if (result != TSP_OK) {
        tspi_findings_release(found, &work->def->host);
    }
    return result;
}

static analysis begin_analysis(const tsp_checker *checker, const tsp_check_stream *stream) {
    return (analysis){.checker = checker,
                      .stream = stream,
                      .def = &checker->def,
                      .ticks = checker->ticks.times,
                      .tick_count = checker->ticks.count,
                      .frames = checker->frames.times,
                      .frame_count = checker->frames.count,
                      .node_count = checker->names.count,
                      .earlier = &checker->earlier,
                      .jitter_node = checker->earlier.jitter_node,
                      .frame_counts = checker->earlier.frame_counts,
                      .rates = checker->earlier.rates};
}

static void end_analysis(analysis *work) {
    void *arrays[] = {work->tracks,       work->keys,     work->segments, work->drawn_poses,
                      work->frame_states, work->outliers, work->found};
    for (size_t i = 0; i < COUNT_OF(arrays); i++) {
        tsp_release(&work->def->host, arrays[i]);
    }
}

/* Whether the traces' clocks seem apart only because one has not been read far enough yet. */
static bool traces_may_meet_later(const analysis *work) {
    const frame_counts *before = &work->earlier->frame_counts;
    const frame_counts *now = &work->frame_counts;
    return !(work->stream->ticks_ended && work->stream->frames_ended) && !delay_is_known(before) &&
           2 * (now->on_time - before->on_time) < now->moving - before->moving &&
           tspi_clocks_are_apart(work);
}

static tsp_result run_again(analysis *work, pass *known, tsp_error *error) {
    end_analysis(work);
    *work = begin_analysis(work->checker, work->stream);
    return run_analysis(work, known, error);
}

/* Makes the delay that most moving nodes have the frames', so that the others are the odd ones. A
 * tie goes to the later, as cameras lead. */
static void centre_delays(const analysis *work, pass *known) {
    float common = 0;
    int votes = 0;
    for (size_t node = 0; node < work->node_count; node++) {
        float own = known->own_delays[node];
        common = common == 0 ? own : common;
        votes += work->tracks[node].seen[POSITION] == 0 ? 0
                 : own == 0                             ? -1
                                                        : fabsf(own - common) < work->def->time;
    }
    common = votes + (common > 0) > 0 ? common : 0;
    known->delay.delay += common;
    for (size_t node = 0; node < work->node_count && common != 0; node++) {
        float own = work->tracks[node].judged_moving ? known->own_delays[node] - common : 0;
        known->own_delays[node] = fabsf(own) < work->def->time ? 0 : own;
    }
}

tsp_result tspi_judge(const tsp_checker *checker, const tsp_check_stream *stream, findings *found,
                      tsp_error *error) {
    if (checker->ticks.count < 2 || checker->frames.count < 2) {
        return FAIL(error, TSP_INVALID,
                    "it takes at least two ticks and two frames to judge; there are %zu and %zu%s",
                    timeline_total(&checker->ticks), timeline_total(&checker->frames),
                    checker->frames.start < checker->def.from ? " after the time of --from" : "");
    }
    analysis work = begin_analysis(checker, stream);
    pass known = {delay_is_known(&work.frame_counts), checker->earlier.part_boundary.model,
                  tsp_allocate(&work.def->host, work.node_count, sizeof(float))};
    tsp_result result =
        known.own_delays ? run_analysis(&work, &known, error) : FAIL_NO_MEMORY(error);
    if (result == TSP_OK && traces_may_meet_later(&work)) {
        known.delay = (delay_model){false, 0};
        result = run_again(&work, &known, error);
    }
    if (result == TSP_OK && tspi_find_own_delays(&work, known.own_delays)) {
        centre_delays(&work, &known);
        result = run_again(&work, &known, error);
    }
    result = result == TSP_OK ? make_findings(&work, found, error) : result;
    end_analysis(&work);
    tsp_release(&checker->def.host, known.own_delays);
    return result;
}

static tsp_result fail_for_no_overlap(const tsp_checker *checker, tsp_error *error) {
    const timeline *ticks = &checker->ticks;
    const timeline *frames = &checker->frames;
    for (size_t node = 0; node < checker->names.count; node++) {
        if (checker->nodes[node].ticks && checker->nodes[node].frames) {
            return FAIL(error, TSP_INVALID,
                        "too few frames show a node while it is ticked: the ticks run from %.9g to "
                        "%.9g s, and the frames from %.9g to %.9g s",
                        ticks->start, ticks->times[ticks->count - 1], frames->start,
                        frames->times[frames->count - 1]);
        }
    }
    char *const *names = checker->names.texts;
    return FAIL(error, TSP_INVALID,
                "the ticks and the frames have no node in common: they start with %s and with %s",
                names[checker->keys[0].node], names[checker->drawn_poses[0].node]);
}

/* Refuses traces for which a verdict would mean nothing. */
static tsp_result require_judgeable(const tsp_checker *checker, const findings *found,
                                    tsp_error *error) {
    for (size_t node = 0; node < checker->names.count; node++) {
        if (checker->nodes[node].radius > 0 && !checker->nodes[node].ticks) {
            return FAIL(error, TSP_INVALID, "%s is said to roll, but the ticks have no such node",
                        checker->names.texts[node]);
        }
    }
    /* With times in different units, the traces still meet at 0. */
    size_t inside = found->frame_counts.inside;
    if (found->verdict.nodes == 0 ||
        (inside < FEWEST_OVERLAP_FRAMES && inside < LEAST_OVERLAP * found->verdict.frames)) {
        return fail_for_no_overlap(checker, error);
    }
    TRY(tspi_require_ticks_first(&found->verdict, error));
    if (checker->partial && found->frame_counts.moving == 0 && found->verdict.fault_count == 0) {
        return FAIL(error, TSP_INVALID,
                    "nothing can be judged: a trace has no position or no rotation, and the rest "
                    "does not move; log both, or name their columns with --columns");
    }
    return tspi_require_matching_rates(checker, found, error);
}

tsp_result tsp_checker_judge(tsp_checker *checker, tsp_verdict *verdict, tsp_error *error) {
    findings found;
    TRY(tspi_judge(checker, &(tsp_check_stream){.ticks_ended = true, .frames_ended = true}, &found,
                   error));
    tsp_result result = require_judgeable(checker, &found, error);
    if (result != TSP_OK) {
        tspi_findings_release(&found, &checker->def.host);
        return result;
    }
    tspi_findings_release(&checker->findings, &checker->def.host);
    checker->findings = found;
    *verdict = found.verdict;
    return TSP_OK;
}
