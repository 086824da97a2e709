#include "delay.h"

#define SAMPLE_SIZE 40
#define MOST_TRIES 1000
#define LEAST_TRAVEL 50  /* distance tolerances, for a position to show the delay */
#define COST_FLOOR 1e-3F /* the error, in any channel's unit, below which the cost levels off */
#define EXACT_COST 0.02  /* the mean cost of a pose that rounding explains */
#define SMALL_GAIN 0.1   /* the gain in it that is worth a change of delay */
#define LARGE_GAIN 2.0   /* the gain that tells whole turns apart */
#define MISSING_COST 8.0 /* of a pose that has no segment at that delay */
/* A search's grid, in steps a tick and at most in all: coarse, and fine for fast spins. */
static const int GRIDS[2][2] = {{3, 24}, {32, 192}};
#define FINEST_STEP 0.005 /* of the time tolerance */
#define WIDEST_SEARCH 0.3 /* s */
/* Shares of a sample: the delay is kept while the first fits it, and a new one needs the second. */
#define STILL_FITS 0.7
#define FITS_WELL 0.9
#define FEWEST_FRAMES 4  /* to seek a new delay in */
#define WINDOW_FRAMES 16 /* the least; the most is MOST_TRIES */

typedef enum channel_set {
    POSITIONS_ONLY, /* the positions of nodes that travel */
    ALL_BUT_FAST_SPINS,
    ALL_CHANNELS
} channel_set;

/* A sample of drawn poses, and the delay that fits it best so far. */
typedef struct delay_fit {
    const analysis *work;
    channel_set uses;
    const drawn_pose *rows[SAMPLE_SIZE];
    int count;
    delay_model best;
    double cost; /* of the best, summed over the rows */
} delay_fit;

double tspi_instant(const analysis *work, delay_model model, size_t frame) {
    double time = work->frames[frame];
    if (model.one_tick) {
        const double *ticks = work->ticks;
        size_t tick = tspi_tick_at(work, time);
        size_t earlier = time > ticks[tick] || tick == 0 ? tick : tick - 1;
        double past = (time - ticks[earlier]) / tick_span(work, tick);
        time = ticks[earlier] - (1 - past) * tick_span(work, earlier);
    }
    return time - model.delay;
}

static bool moved_since_last_frame(const analysis *work, const drawn_pose *row) {
    const drawn_pose *before = row->frame ? tspi_drawn_pose(work, row->node, row->frame - 1) : NULL;
    return before && !same_pose(&before->pose, &row->pose);
}

/* Whether the node has blended motion in one of those channels. */
static bool shows_delay(const analysis *work, const track *node, channel_set uses) {
    bool translates =
        node->travel[POSITION] > LEAST_TRAVEL * work->def->distance && !node->stepped[POSITION];
    bool moves = false;
    for (channel c = 0; c < CHANNELS; c++) {
        moves |= node->travel[c] > 0 && !node->stepped[c];
    }
    return translates ||
           (uses != POSITIONS_ONLY && moves && (uses == ALL_CHANNELS || !node->spins_fast));
}

/* Samples poses of the frames from `first` up to `end`, from as few channels as give enough. Only
 * for a `window` does it take those that stand still too. */
static delay_fit sample_poses(const analysis *work, size_t first, size_t end, bool window) {
    delay_fit fit = {.work = work, .cost = INFINITY};
    size_t start = work->frame_states[first].first;
    size_t count = work->frame_states[end].first - start;
    for (channel_set uses = POSITIONS_ONLY; uses <= ALL_CHANNELS && fit.count < SAMPLE_SIZE / 4;
         uses++) {
        fit.uses = uses;
        fit.count = 0;
        for (int n = 0; n < MOST_TRIES && fit.count < SAMPLE_SIZE; n++) {
            const drawn_pose *row = work->drawn_poses[start + sample_index(n, count)];
            if (shows_delay(work, &work->tracks[row->node], uses) &&
                (window || moved_since_last_frame(work, row))) {
                fit.rows[fit.count++] = row;
            }
        }
    }
    return fit;
}

static double pose_cost(const delay_fit *fit, const drawn_pose *row, delay_model model) {
    const analysis *work = fit->work;
    observation obs;
    if (!observe_at_delay(work, row, model, &obs)) {
        return MISSING_COST;
    }
    if (obs.segment->kind != SEGMENT_BLEND && obs.tick > 0 && tspi_fits(work, &obs)) {
        return EXACT_COST;
    }
    float product = 1;
    for (channel c = 0; c < (fit->uses == POSITIONS_ONLY ? ROTATION : CHANNELS); c++) {
        float error = tspi_channel_error(&obs, c);
        if (c == ROTATION && work->tracks[row->node].spins_fast) {
            error = fit->uses == ALL_CHANNELS ? fminf(error, tspi_angle_to_short_arc(&obs)) : 0;
        }
        product *= 1 + error / (obs.residuals[c].noise + COST_FLOOR);
    }
    return logf(product);
}

static void try_delay(delay_fit *fit, delay_model model) {
    double cost = 0;
    for (int i = 0; i < fit->count && cost < fit->cost; i++) {
        cost += pose_cost(fit, fit->rows[i], model);
    }
    if (cost < fit->cost) {
        fit->best = model;
        fit->cost = cost;
    }
}

static bool fits_exactly(const delay_fit *fit) {
    return fit->cost <= EXACT_COST * fit->count;
}

/* Tries a grid of delays within `radius` of `centre`, and refines the best by halving the step. The
 * result replaces the fit's own if it lowers the mean cost by `gain`. */
static void search_delay(delay_fit *fit, delay_model centre, double radius, double gain) {
    if (fits_exactly(fit)) {
        return;
    }
    const analysis *work = fit->work;
    delay_fit fresh = *fit;
    fresh.cost = INFINITY;
    const int *grid = GRIDS[fit->uses == ALL_CHANNELS];
    int steps = (int)fmin(ceil(radius / work->tick_seconds * grid[0]), grid[1]);
    double step = radius / steps;
    for (int i = 0; i <= 2 * steps; i++) {
        int outwards = i % 2 ? (i + 1) / 2 : -i / 2;
        try_delay(&fresh, (delay_model){centre.one_tick, centre.delay + outwards * step});
    }
    while (step > work->def->time * FINEST_STEP && !fits_exactly(&fresh)) {
        double delay = fresh.best.delay;
        step /= 2;
        try_delay(&fresh, (delay_model){centre.one_tick, delay - step});
        try_delay(&fresh, (delay_model){centre.one_tick, delay + step});
    }
    if (fresh.cost + gain * fit->count < fit->cost) {
        *fit = fresh;
    }
}

static bool has_uneven_ticks(const analysis *work) {
    for (size_t tick = 1; tick < work->tick_count; tick++) {
        if (fabs(tick_span(work, tick) - work->tick_seconds) >
            2 * work->time_rounding + work->def->time / 2) {
            return true;
        }
    }
    return false;
}

bool tspi_clocks_are_apart(const analysis *work) {
    return work->frames[0] > work->ticks[work->tick_count - 1] ||
           work->ticks[0] > work->frames[work->checker->frames.count - 1];
}

delay_model tspi_find_delay(const analysis *work, const delay_model *first) {
    delay_fit fit = sample_poses(work, 0, work->frame_count, false);
    double tick = work->tick_seconds;
    /* The usual delays come first, and win a tie. Then come those that line the traces up. */
    double starts = work->checker->frames.start - work->checker->ticks.start;
    double ends = work->frames[work->frame_count - 1] - work->ticks[work->tick_count - 1];
    if (fit.count == 0 && (first || tspi_clocks_are_apart(work))) {
        return first ? *first : (delay_model){false, starts};
    }
    bool late_start = starts > tick / 2;
    double usual[] = {late_start ? tick : 0, late_start ? 0 : tick, 2 * tick};
    for (size_t i = 0; i < COUNT_OF(usual) && !fits_exactly(&fit); i++) {
        try_delay(&fit, (delay_model){false, usual[i]});
    }
    search_delay(&fit, (delay_model){false, tick}, 2 * tick, SMALL_GAIN);
    if (has_uneven_ticks(work)) {
        search_delay(&fit, (delay_model){true, 0}, tick / 4, SMALL_GAIN);
    }
    double radius = fmax(4 * tick, WIDEST_SEARCH);
    double gain = fit.uses == POSITIONS_ONLY ? SMALL_GAIN : LARGE_GAIN;
    const double others[][2] = {
        {radius, radius}, {starts + tick, tick}, {starts, radius}, {ends, radius}};
    for (size_t i = 0; i < COUNT_OF(others) && fit.cost > LARGE_GAIN * fit.count; i++) {
        search_delay(&fit, (delay_model){false, others[i][0]}, others[i][1], gain);
    }
    return fit.best;
}

size_t tspi_delay_window(const analysis *work) {
    return (size_t)dclamp(FEWEST_TICKS * work->tick_seconds / work->frame_seconds, WINDOW_FRAMES,
                          MOST_TRIES);
}

/* Whether at least that share of the sample fit the delay. */
static bool delay_holds(const delay_fit *fit, delay_model model, double share) {
    int count = 0;
    for (int i = 0; i < fit->count; i++) {
        observation obs;
        if (observe_at_delay(fit->work, fit->rows[i], model, &obs)) {
            count += tspi_fits(fit->work, &obs) ||
                     (fit->uses == POSITIONS_ONLY && tspi_channel_fits(&obs, POSITION));
        }
    }
    return count >= share * fit->count;
}

bool tspi_find_new_delay(const analysis *work, size_t first, double last_instant,
                         delay_model *model) {
    size_t end = min_size(first + tspi_delay_window(work), work->frame_count);
    delay_fit fit = sample_poses(work, first, end, true);
    /* A spin repeats, so frames past the last tick would always fit some other delay. */
    bool past_end = first && tspi_instant(work, *model, first) > work->ticks[work->tick_count - 1];
    if (first + FEWEST_FRAMES > work->frame_count || (past_end && fit.uses != POSITIONS_ONLY) ||
        delay_holds(&fit, *model, first ? STILL_FITS : FITS_WELL)) {
        return false;
    }
    double radius = time_error_limit(work->tick_seconds);
    double gain = fit.uses == POSITIONS_ONLY ? SMALL_GAIN : LARGE_GAIN;
    search_delay(&fit, *model, work->tick_seconds, 0);
    search_delay(&fit, *model, radius, gain);
    /* After a hitch or a pause, the frames resume from about the last instant shown. */
    double resumed = work->frames[first] - last_instant;
    if (first > 0 && fabs(resumed - model->delay) > radius / 2) {
        search_delay(&fit, (delay_model){false, resumed}, fmax(radius, WIDEST_SEARCH), gain);
    }
    if (!delay_holds(&fit, fit.best, FITS_WELL)) {
        return false;
    }
    *model = fit.best;
    return true;
}

/* The node's mean time error, if it has one of the same sign for most of the way that it is seen to
 * go; or else 0. What varies about that mean is left to be found as jitter. */
static float steady_time_error(const analysis *work, const track *node) {
    for (channel c = 0; c < CHANNELS; c++) {
        double way = 0;
        double signed_way = 0;
        double weighted = 0;
        uint32_t ticks = 0;
        for (uint32_t i = node->first_outlier[c]; i != NONE; i = work->outliers[i].next) {
            const outlier *at = &work->outliers[i];
            bool may_wind = at->short_arc || at->wrong_turn_count ||
                            (c == ROTATION && !at->segment->has_rate && at->size > WRONG_TURNS);
            if (at->time_error != 0 && !may_wind && !work->frame_states[at->frame].unanimous) {
                way += at->step;
                signed_way += copysignf(at->step, at->time_error);
                weighted += at->step * at->time_error;
                ticks = at->tick - work->outliers[node->first_outlier[c]].tick + 1;
            }
        }
        if (ticks >= FEWEST_TICKS && 2 * fabs(signed_way) > node->seen[c]) {
            return (float)(weighted / way);
        }
    }
    return 0;
}

bool tspi_find_own_delays(const analysis *work, float *delays) {
    bool any = false;
    for (uint32_t node = 0; node < work->node_count; node++) {
        delays[node] = -steady_time_error(work, &work->tracks[node]);
        any |= delays[node] != 0;
    }
    /* A part that is wrong under such a node has that node's delay: its own motion, such as a fast
     * spin, may not tell the time. */
    for (uint32_t node = 0; node < work->node_count && any; node++) {
        const uint32_t *first = work->tracks[node].first_outlier;
        uint32_t index = first[POSITION] < first[ROTATION] ? first[POSITION] : first[ROTATION];
        size_t tick = index == NONE ? 0 : work->outliers[index].tick;
        for (const keyframe *at = index == NONE ? NULL : tspi_key_at(work, node, tick);
             at && at->parent != NONE; at = tspi_key_at(work, at->parent, tick)) {
            delays[node] = delays[at->parent] != 0 ? delays[at->parent] : delays[node];
        }
    }
    return any;
}
