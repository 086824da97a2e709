#include <truespin/clock.h>

#include "base/report.h"
#include "base/scalar.h"

#include <limits.h>
#include <math.h>

/* Sums of frame times miss a tick's end by a rounding error; this much of a tick is forgiven. */
static const double FORGIVEN = 1e-9;

tsp_result tsp_clock_set_rate(tsp_clock *clock, double ticks_per_second) {
    if (!isfinite(ticks_per_second)) {
        return TSP_NOT_FINITE;
    }
    if (ticks_per_second < TSP_MIN_TICK_RATE || ticks_per_second > TSP_MAX_TICK_RATE) {
        return TSP_LIMIT;
    }
    clock->tick_seconds = 1 / ticks_per_second;
    return TSP_OK;
}

tsp_result tsp_clock_init(tsp_clock *clock, double ticks_per_second) {
    tsp_clock fresh = {.time_scale = 1};
    TRY(tsp_clock_set_rate(&fresh, ticks_per_second));
    fresh.drawn_span = fresh.tick_seconds;
    *clock = fresh;
    return TSP_OK;
}

/* The usual frame time, plus a little of what earlier frames were short-changed. What is owed
 * never passes one usual frame, so nothing drifts and a real hitch shows at once. */
static double smooth(tsp_clock *clock, double measured) {
    if (clock->usual_frame <= 0) {
        clock->usual_frame = measured;
    }
    double usual = clock->usual_frame;
    clock->usual_frame += 0.05 * (fmin(measured, 2 * usual) - usual);
    double available = measured + clock->owed;
    double given = usual + 0.05 * (available - usual);
    given = fmax(dclamp(given, available - usual, available + usual), 0);
    clock->owed = available - given;
    return given;
}

static double usable(double value) {
    return isfinite(value) && value > 0 ? value : 0;
}

static double game_seconds(tsp_clock *clock, double frame_seconds) {
    bool step = clock->step_wanted;
    clock->step_wanted = false;
    if (clock->paused) {
        /* To the same fraction of the next tick, which may have another length. */
        double fraction = clock->drawn_offset / clock->drawn_span;
        return step ? (1 - fraction) * clock->drawn_span + fraction * clock->tick_seconds : 0;
    }
    double real = usable(frame_seconds);
    return usable((clock->smoothing ? smooth(clock, real) : real) * usable(clock->time_scale));
}

int tsp_clock_advance(tsp_clock *clock, double frame_seconds) {
    double tick = clock->tick_seconds;
    if (!(tick > 0)) {
        return 0;
    }
    clock->frame_seconds = game_seconds(clock, frame_seconds);
    clock->drawn_offset += clock->frame_seconds;
    double past_end = clock->drawn_offset - clock->drawn_span;
    double due = floor(past_end / tick + FORGIVEN) + 1;
    if (due < 1) {
        return 0;
    }
    clock->drawn_span = tick;
    clock->drawn_offset = dclamp(past_end - (due - 1) * tick, 0, tick);

    /* Whole ticks are dropped, so the picture keeps its fraction and still moves on. */
    double allowed = fmax(2, ceil(0.25 * fmax(usable(clock->time_scale), 1) / tick));
    double run = fmin(due, clock->max_ticks > 0 ? clock->max_ticks : fmin(allowed, INT_MAX));
    clock->lost_seconds += (due - run) * tick;
    clock->frame_seconds = fmax(clock->frame_seconds - (due - run) * tick, 0);
    clock->time += run * tick;
    clock->ticks += (uint64_t)run;
    return (int)run;
}

void tsp_clock_step(tsp_clock *clock) {
    clock->step_wanted = true;
}

float tsp_clock_alpha(const tsp_clock *clock) {
    return clock->drawn_span > 0 ? (float)(clock->drawn_offset / clock->drawn_span) : 0;
}

double tsp_clock_drawn_time(const tsp_clock *clock) {
    return clock->time - clock->drawn_span + clock->drawn_offset;
}
