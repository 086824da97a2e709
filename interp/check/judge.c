/* Runs the steps of a study, which study.h lists. */
#include "study.h"

#include "base/memory.h"
#include "base/report.h"

#include <stdlib.h>

/* Enough for a median. */
#define VALUES_READ 501
/* Some delay or other fits fewer. */
#define FEW_FRAMES 16

static int by_value(const void *a, const void *b) {
    double first = *(const double *)a;
    double second = *(const double *)b;
    return (first > second) - (first < second);
}

static double median_of(const study *work, size_t count, double (*value)(const study *, size_t)) {
    double values[VALUES_READ];
    size_t read = count < VALUES_READ ? count : VALUES_READ;
    for (size_t i = 0; i < read; i++) {
        values[i] = value(work, read == count ? i : any_below((int)i, count));
    }
    qsort(values, read, sizeof *values, by_value);
    return read ? values[read / 2] : 0;
}

static double tick_length(const study *work, size_t index) {
    return span_of(work, index + 1);
}

static double frame_length(const study *work, size_t index) {
    return work->frames[index + 1] - work->frames[index];
}

static double frame_delay(const study *work, size_t frame) {
    return work->frames[frame] - work->moments[frame].instant;
}

/* The median step, or the mean where it is as good: that is free of rounding. */
static double usual_step(const double *times, size_t count, double median) {
    double mean = count > 1 ? (times[count - 1] - times[0]) / (double)(count - 1) : 0;
    bool even = median <= 0 || fabs(mean - median) < fmin(0.001, 0.25 * median);
    return fmax(even ? mean : median, TSP_MIN_TICK_SECONDS);
}

static tsp_result prepare(study *work, tsp_error *error) {
    const tsp_host *host = &work->def->host;
    work->tick_seconds = usual_step(work->ticks, work->tick_count,
                                    median_of(work, work->tick_count - 1, tick_length));
    work->frame_seconds = usual_step(work->frames, work->frame_count,
                                     median_of(work, work->frame_count - 1, frame_length));
    work->tracks = tsp_allocate(host, work->node_count, sizeof *work->tracks);
    work->moments = tsp_allocate(host, work->frame_count + 1, sizeof *work->moments);
    work->draws = tsp_allocate_raw(host, work->checker->draw_count, sizeof(const draw *));
    if (!work->tracks || !work->moments || !work->draws) {
        return FAIL_NO_MEMORY(error);
    }
    tspi_find_rounding(work);
    TRY(tspi_build_tracks(work, error));
    work->legs = tsp_allocate(host, work->key_count, sizeof *work->legs);
    if (!work->legs) {
        return FAIL_NO_MEMORY(error);
    }
    tspi_build_legs(work);
    return tspi_find_ties(work, error);
}

static tsp_result fail_for_no_overlap(const study *work, tsp_error *error) {
    for (size_t node = 0; node < work->node_count; node++) {
        if (work->tracks[node].count && work->tracks[node].draws) {
            return FAIL(error, TSP_INVALID,
                        "too few frames show a node while it is ticked: the ticks run from %.9g to "
                        "%.9g s, and the frames from %.9g to %.9g s",
                        work->ticks[0], work->ticks[work->tick_count - 1], work->frames[0],
                        work->frames[work->frame_count - 1]);
        }
    }
    char *const *names = work->checker->names.texts;
    return FAIL(error, TSP_INVALID,
                "the ticks and the frames have no node in common: they start with %s and with %s",
                names[work->checker->keys[0].node], names[work->checker->draws[0].node]);
}

static tsp_result run_study(study *work, findings *found, tsp_verdict *verdict, tsp_error *error) {
    TRY(prepare(work, error));
    lag by = tspi_find_lag(work);
    if (tspi_find_steps(work, by)) {
        by = tspi_find_lag_again(work, by);
    }
    TRY(tspi_watch(work, by, error));
    tspi_diagnose(work);
    if (work->out_of_memory) {
        return FAIL_NO_MEMORY(error);
    }
    *verdict = (tsp_verdict){
        .delay = rint(1e6 * median_of(work, work->frame_count, frame_delay)) / 1e6 + 0.0,
        .tick_seconds = work->tick_seconds,
        .frame_seconds = work->frame_seconds,
        .ticks = work->tick_count,
        .frames = work->frame_count};
    for (size_t node = 0; node < work->node_count; node++) {
        verdict->nodes += work->tracks[node].judged > 0;
    }
    /* With times in different units, the traces still meet at 0. */
    size_t inside = work->frame_count - work->frames_outside;
    if (verdict->nodes == 0 || (inside < FEW_FRAMES && 20 * inside < work->frame_count)) {
        return fail_for_no_overlap(work, error);
    }
    TRY(tspi_list_findings(work, found, verdict, error));
    return tspi_plot_findings(work, found, verdict, error);
}

tsp_result tsp_checker_judge(tsp_checker *checker, tsp_verdict *verdict, tsp_error *error) {
    if (checker->ticks.count < 2 || checker->frames.count < 2) {
        return FAIL(error, TSP_INVALID,
                    "it takes at least two ticks and two frames to judge; there are %zu and %zu",
                    checker->ticks.count, checker->frames.count);
    }
    study work = {.checker = checker,
                  .def = &checker->def,
                  .ticks = checker->ticks.times,
                  .tick_count = checker->ticks.count,
                  .frames = checker->frames.times,
                  .frame_count = checker->frames.count,
                  .node_count = checker->names.count,
                  .jitter_node = NONE};
    findings found = {0};
    tsp_verdict made;
    tsp_result result = run_study(&work, &found, &made, error);

    const tsp_host *host = &checker->def.host;
    void *parts[] = {work.tracks,  work.keys,  work.legs, work.draws,
                     work.moments, work.marks, work.found};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        tsp_release(host, parts[i]);
    }
    tspi_findings_release(result == TSP_OK ? &checker->findings : &found, host);
    if (result == TSP_OK) {
        checker->findings = found;
        *verdict = made;
    }
    return result;
}
