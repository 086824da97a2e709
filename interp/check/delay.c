/* Finds which instant the frames show, from a sample of the draws that move.
 *
 * A draw costs the logarithm of its distance from its leg. That has a wide basin and a sharp
 * bottom, and a faulty draw, which costs much the same at every delay, does not pull on it. */
#include "sight.h"

#include "base/memory.h"

#define WITNESSES 40
#define MOST_TRIES 2000
/* A mean cost below this is rounding, and ends the search. */
#define EXACT 0.02
/* The cost of a draw that has no leg at that delay. */
#define MISSING 8.0
#define MOST_STEPS 48

typedef struct panel {
    const study *work;
    const draw *rows[WITNESSES];
    int count;
    bool only_spin; /* nothing moves but by fast spin, which looks the same every turn */
    lag best;
    double cost; /* of the best, summed over the rows */
} panel;

double tspi_instant(const study *work, lag by, size_t frame) {
    double time = work->frames[frame];
    if (by.one_tick) {
        const double *ticks = work->ticks;
        size_t tick = tspi_tick_at(work, time);
        size_t earlier = time > ticks[tick] || tick == 0 ? tick : tick - 1;
        double past = (time - ticks[earlier]) / span_of(work, tick);
        time = ticks[earlier] - (1 - past) * span_of(work, earlier);
    }
    return time - by.delay;
}

static bool moved_since_last_frame(const study *work, const draw *row) {
    const draw *before = row->frame ? tspi_draw_of(work, row->node, row->frame - 1) : NULL;
    return before && !same_pose(&before->pose, &row->pose);
}

/* Takes draws from the frames `first` up to `end`. */
static panel call_witnesses(const study *work, size_t first, size_t end) {
    panel jury = {.work = work, .only_spin = true, .cost = INFINITY};
    size_t start = work->moments[first].first;
    size_t count = work->moments[end].first - start;
    for (int turn = 0; turn < MOST_TRIES && jury.count < WITNESSES; turn++) {
        const draw *row = work->draws[start + spread_over(turn, count)];
        const track *node = &work->tracks[row->node];
        if (track_moves(node) && moved_since_last_frame(work, row)) {
            jury.rows[jury.count++] = row;
            bool shifts = node->travel[POSITION] > 10 * work->def->distance;
            jury.only_spin &= !shifts && (node->spins_fast || node->travel[ROTATION] == 0);
        }
    }
    return jury;
}

static double cost_of(const panel *jury, const draw *row, lag by) {
    const study *work = jury->work;
    sight seen;
    if (!tspi_look(work, row, tspi_instant(work, by, row->frame), &seen)) {
        return MISSING;
    }
    if (seen.leg->kind != LEG_BLEND && tspi_fits(work, &seen)) {
        return EXACT;
    }
    float product = 1;
    for (channel c = 0; c < CHANNELS; c++) {
        float miss = tspi_miss(&seen, c);
        if (c == ROTATION && work->tracks[row->node].spins_fast) {
            miss = jury->only_spin ? fminf(miss, tspi_angle_to_short_arc(&seen)) : 0;
        }
        product *= 1 + miss / (seen.gaps[c].noise + 1e-3F);
    }
    return logf(product);
}

static void try_lag(panel *jury, lag by) {
    double cost = 0;
    for (int i = 0; i < jury->count && cost < jury->cost; i++) {
        cost += cost_of(jury, jury->rows[i], by);
    }
    if (cost < jury->cost) {
        jury->best = by;
        jury->cost = cost;
    }
}

static bool is_settled(const panel *jury) {
    return jury->cost <= EXACT * jury->count;
}

/* Tries delays over a range, and closes in on the best so far. */
static void search(panel *jury, double low, double high) {
    double wanted = jury->work->tick_seconds / (jury->only_spin ? 32 : 4);
    int steps = (int)fmin(ceil((high - low) / wanted), MOST_STEPS * (jury->only_spin ? 8 : 1));
    double step = (high - low) / steps;
    for (int i = 0; i <= steps && !is_settled(jury); i++) {
        try_lag(jury, (lag){false, low + i * step});
    }
    while (step > jury->work->def->time / 200 && !is_settled(jury)) {
        lag centre = jury->best;
        step /= 3;
        for (int i = -2; i <= 2; i++) {
            if (i != 0) {
                try_lag(jury, (lag){centre.one_tick, centre.delay + i * step});
            }
        }
    }
}

static bool has_uneven_ticks(const study *work) {
    for (size_t tick = 1; tick < work->tick_count; tick++) {
        if (fabs(span_of(work, tick) - work->tick_seconds) >
            2 * work->time_rounding + work->def->time / 2) {
            return true;
        }
    }
    return false;
}

lag tspi_find_lag(const study *work) {
    panel jury = call_witnesses(work, 0, work->frame_count);
    double tick = work->tick_seconds;
    /* The usual delays come first, and win a tie. So do the delays that line the traces up. */
    double starts = work->frames[0] - work->ticks[0];
    double ends = work->frames[work->frame_count - 1] - work->ticks[work->tick_count - 1];
    bool late_start = starts > tick / 2;
    double usual[] = {late_start ? tick : 0, late_start ? 0 : tick, 2 * tick, starts, ends};
    for (size_t i = 0; i < COUNT_OF(usual) && !is_settled(&jury); i++) {
        try_lag(&jury, (lag){false, usual[i]});
    }
    if (has_uneven_ticks(work) && !is_settled(&jury)) {
        try_lag(&jury, (lag){true, 0});
    }
    panel first = jury;
    double reach = fmax(4 * tick, 0.5);
    search(&jury, -2 * tick, reach);
    /* The two traces may have clocks that started apart. */
    for (size_t i = 3; i < COUNT_OF(usual); i++) {
        if (usual[i] < -2 * tick || usual[i] > reach / 2) {
            search(&jury, usual[i] - reach, usual[i] + reach);
        }
    }
    bool no_better = first.cost - jury.cost <= EXACT * jury.count &&
                     fabs(first.best.delay - jury.best.delay) > work->def->time;
    return no_better ? first.best : jury.best;
}

size_t tspi_lag_window(const study *work) {
    return (size_t)fmin(fmax(16, 3 * work->tick_seconds / work->frame_seconds), 1000);
}

static int count_fitting(const panel *jury, lag by) {
    const study *work = jury->work;
    int count = 0;
    for (int i = 0; i < jury->count; i++) {
        const draw *row = jury->rows[i];
        double instant = tspi_instant(work, by, row->frame);
        sight seen;
        if (tspi_look(work, row, instant, &seen)) {
            count += tspi_fits(work, &seen) ||
                     (seen.leg->aliases && !jury->only_spin && tspi_channel_fits(&seen, POSITION));
        }
    }
    return count;
}

bool tspi_find_new_lag(const study *work, size_t first, double stood, lag *by) {
    size_t end = first + tspi_lag_window(work);
    panel jury = call_witnesses(work, first, end < work->frame_count ? end : work->frame_count);
    if (first + 4 > work->frame_count || 3 * count_fitting(&jury, *by) >= 2 * jury.count) {
        return false;
    }
    /* A hitch loses up to all of the frame that it took. */
    double hitch = first ? fmax(0, work->frames[first] - work->frames[first - 1]) : 0;
    double reach = fmax(3 * work->tick_seconds, 0.3);
    try_lag(&jury, *by);
    search(&jury, by->delay - reach, by->delay + reach + hitch);
    /* After a pause, the picture goes on from the instant at which it stood. */
    if (first) {
        double resumed = work->frames[first] - stood;
        search(&jury, resumed - reach, resumed + reach);
    }
    if (10 * count_fitting(&jury, jury.best) < 9 * jury.count) {
        return false;
    }
    *by = jury.best;
    return true;
}
