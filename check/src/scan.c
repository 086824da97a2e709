/* Goes through the frames in order, and follows the delay when it drifts or jumps. */
#include "delay.h"
#include "outliers.h"

#define DRIFT 0.02     /* by which the drawn time may run fast or slow, as when a buffer adapts */
#define DRIFT_PRIOR 10 /* time tolerances */

typedef struct frame_scan {
    analysis *work;
    node_state *nodes;
    delay_model model;
    double last_instant; /* the instant of the last frame in which something moved */
    double drift_budget; /* s by which the delay may drift now */
    size_t next_search;  /* the first frame in which a new delay may be sought */
    size_t backoff;      /* frames to wait after a search that fails */
} frame_scan;

/* How well the poses of one frame fit its instant. */
typedef struct frame_fit {
    size_t fitting;
    size_t misfitting;
    size_t moved;
    uint32_t first_mover;
    bool outside;
    bool between_ticks;
} frame_fit;

/* Whether the instant is outside the ticks, less `margin` of them at each end. */
static bool is_outside_ticks(const analysis *work, double instant, size_t margin) {
    return instant < work->ticks[margin] - time_slack(work) ||
           instant > work->ticks[work->tick_count - 1 - margin] + time_slack(work);
}

/* Observes a pose. Within the time tolerance of a tick, it takes whichever segment fits. */
static bool observe_near_tick(const analysis *work, const drawn_pose *row, observation *obs) {
    double instant = instant_of(work, row);
    /* A camera's ticks are often uneven samples of its frames, so its bounds need both sides. */
    size_t margin = work->tracks[row->node].own_delay != 0;
    if (is_outside_ticks(work, instant, margin) || !tspi_observe(work, row, instant, obs)) {
        return false;
    }
    size_t tick = obs->fraction < 0.5F ? obs->tick - 1 : obs->tick;
    if (fabs(instant - work->ticks[tick]) > time_slack(work) || tspi_fits(work, obs)) {
        return true;
    }
    double across = tick < obs->tick ? work->ticks[tick] : nextafter(work->ticks[tick], INFINITY);
    observation other;
    if (!tspi_observe(work, row, across, &other)) {
        return false;
    }
    if (tspi_fits(work, &other)) {
        *obs = other;
    }
    return true;
}

/* Whether the segment is blended, and moves by more than the noise. */
static bool segment_moves(const analysis *work, const observation *obs) {
    for (channel c = 0; c < CHANNELS; c++) {
        float least = work->tracks[obs->row->node].stepped[c] ? 0 : obs->residuals[c].noise;
        if (obs->segment->kind == SEGMENT_BLEND && obs->residuals[c].speed > least) {
            return true;
        }
    }
    return false;
}

/* Gives each node its row of this frame, and notes whether it is frozen or has just appeared. */
static void update_node_states(frame_scan *scan, size_t frame) {
    const analysis *work = scan->work;
    double instant = tspi_instant(work, scan->model, frame);
    for (size_t i = work->frame_states[frame].first; i < work->frame_states[frame + 1].first; i++) {
        const drawn_pose *row = work->drawn_poses[i];
        node_state *node = &scan->nodes[row->node];
        bool was_drawn = node->row && node->row->frame + 1 == frame;
        node->frozen = was_drawn && same_pose(&node->row->pose, &row->pose);
        node->good &= was_drawn;
        if (!was_drawn && frame > 0) {
            node->appeared = tspi_tick_at(work, instant - work->tracks[row->node].own_delay);
        }
        node->row = row;
    }
}

/* Observes every pose of the frame at the present delay, and counts those that fit. */
static frame_fit observe_frame(frame_scan *scan, size_t frame) {
    analysis *work = scan->work;
    double instant = work->frame_states[frame].instant = tspi_instant(work, scan->model, frame);
    frame_fit fit = {.first_mover = NONE, .outside = is_outside_ticks(work, instant, 0)};
    for (size_t i = work->frame_states[frame].first; i < work->frame_states[frame + 1].first; i++) {
        node_state *node = &scan->nodes[work->drawn_poses[i]->node];
        const observation *obs = &node->now;
        node->judged = !fit.outside && observe_near_tick(work, node->row, &node->now);
        node->moving = node->judged && node->appeared != obs->tick && segment_moves(work, obs);
        fit.moved += !node->frozen;
        if (node->moving) {
            /* A fast spin that is wrong says little about the time. */
            bool fits = tspi_fits(work, obs);
            bool only_spin_is_wrong = obs->segment->turned != 0 && tspi_channel_fits(obs, POSITION);
            fit.fitting += fits;
            fit.misfitting += !fits && !only_spin_is_wrong;
            fit.first_mover = fit.first_mover == NONE ? node->row->node : fit.first_mover;
            fit.between_ticks |= fraction_to_nearest_tick(obs) * obs->span > time_slack(work);
        }
    }
    return fit;
}

static bool delay_is_lost(const frame_scan *scan, const frame_fit *fit) {
    return fit->moved &&
           (fit->misfitting > fit->fitting || (fit->outside && scan->work->frame_counts.on_time));
}

/* Looks for a new delay when the frames no longer fit this one, and reports the jump as jitter. */
static void follow_delay_jump(frame_scan *scan, size_t frame, frame_fit *fit) {
    analysis *work = scan->work;
    size_t window = tspi_delay_window(work);
    if (!delay_is_lost(scan, fit) || frame < scan->next_search) {
        return;
    }
    double before = tspi_instant(work, scan->model, frame);
    bool again = scan->backoff && frame < scan->next_search + window;
    if (!tspi_find_new_delay(work, frame, scan->last_instant, &scan->model)) {
        scan->backoff = again ? 2 * scan->backoff : window / 4;
        scan->next_search = frame + scan->backoff;
        return;
    }
    *fit = observe_frame(scan, frame);
    double jump = work->frame_states[frame].instant - before;
    if (delay_is_known(&work->frame_counts) && fit->first_mover != NONE &&
        fabs(jump) > 2 * work->def->time) {
        tspi_report_jitter(work, fit->first_mover, frame, jump);
    }
}

/* The seconds by which the good poses are ahead, beyond what their paths' curving explains. */
static double estimate_drift(const frame_scan *scan, size_t frame) {
    const analysis *work = scan->work;
    double weighted = 0;
    /* A prior that damps the effect of motion too slow to fix the time within DRIFT_PRIOR. */
    double weights = pow(work->tick_seconds / (DRIFT_PRIOR * work->def->time), 2);
    for (size_t i = work->frame_states[frame].first; i < work->frame_states[frame + 1].first; i++) {
        const node_state *node = &scan->nodes[work->drawn_poses[i]->node];
        for (channel c = 0; c < CHANNELS && node->moving && node->good && !node->frozen; c++) {
            /* An aliased spin passes the right angle now and then, and would bias the delay. */
            if (c == ROTATION && node->now.segment->aliases &&
                work->tracks[node->row->node].first_outlier[ROTATION] != NONE) {
                continue;
            }
            const residual *res = &node->now.residuals[c];
            float allowed = tspi_allowed_along(&node->now, c);
            float excess = fabsf(res->along) - (allowed - res->tolerance_along) - res->noise;
            double weight = res->speed / (allowed * allowed);
            weighted += weight * copysignf(fmaxf(excess, 0), res->along) * node->now.span;
            weights += weight * res->speed;
        }
    }
    return weighted / weights;
}

/* Stops reporting at the first frame that needs the next part's ticks, if its time is in order. */
static void end_part_at_last_tick(analysis *work, size_t frame, double instant) {
    if (instant > work->last_report_instant && frame < work->report_end &&
        work->frames[frame] <= work->frames[work->frame_count - 1]) {
        work->report_end = frame > work->report_first ? frame : work->report_first;
    }
}

static void count_frame(frame_counts *frames, double time, bool outside) {
    frames->outside += outside;
    if (!outside) {
        frames->from = frames->inside ? fmin(frames->from, time) : time;
        frames->until = frames->inside++ ? fmax(frames->until, time) : time;
    }
}

/* Judges one frame, lets the delay drift, and updates the counts. */
static void scan_frame(frame_scan *scan, size_t frame) {
    analysis *work = scan->work;
    end_part_at_last_tick(work, frame, tspi_instant(work, scan->model, frame));
    update_node_states(scan, frame);
    frame_fit fit = observe_frame(scan, frame);
    follow_delay_jump(scan, frame, &fit);
    tspi_find_outliers(work, scan->nodes, frame);

    double length = frame ? work->frames[frame] - work->frames[frame - 1] : 0;
    if (length < -work->def->time && fit.first_mover != NONE) {
        tspi_report_jitter(work, fit.first_mover, frame, length);
    }
    double most = fmin(scan->drift_budget + DRIFT * fabs(length), work->def->time);
    double drift = fmax(-most, fmin(estimate_drift(scan, frame) / 2, most));
    scan->model.delay -= drift;
    scan->drift_budget = most - fabs(drift);
    scan->last_instant = fit.moved ? work->frame_states[frame].instant : scan->last_instant;
    if (is_reported_frame(work, frame)) {
        count_frame(&work->frame_counts, work->frames[frame], fit.outside);
        work->frame_counts.moving += fit.first_mover != NONE;
        work->frame_counts.on_time += fit.fitting > fit.misfitting;
        work->frame_counts.between_ticks += fit.between_ticks;
    }
    /* What the ticks do not reach yet is left for the next part. */
    work->frame_count = fit.outside && frame >= work->report_end ? frame + 1 : work->frame_count;
}

tsp_result tspi_scan_frames(analysis *work, delay_model model, tsp_error *error) {
    frame_scan scan = {.work = work,
                       .nodes =
                           tsp_allocate(&work->def->host, work->node_count, sizeof(node_state)),
                       .model = model};
    if (!scan.nodes) {
        return FAIL_NO_MEMORY(error);
    }
    /* A delay that has just been found is the whole trace's, and need not hold at its start. */
    if (!delay_is_known(&work->frame_counts)) {
        tspi_find_new_delay(work, 0, 0, &scan.model);
    }
    for (size_t frame = 0; frame < work->frame_count; frame++) {
        scan_frame(&scan, frame);
    }
    tsp_release(&work->def->host, scan.nodes);
    work->one_tick = scan.model.one_tick;
    return TSP_OK;
}
