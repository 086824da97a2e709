/* Records each drawn pose of a frame that is out of bounds, with the clues that tell the causes
 * apart. Streaks and broken rigid pairs have only one cause, so they are reported at once. */
#include "outliers.h"

#define PAIR_SLACK 0.005F    /* of their distance, by which a linear blend may close up a pair */
#define SHORT_ARC_ERROR 0.5F /* rad from which the short arc is clearly not the likely motion */
#define NLERP_ERROR 0.005F   /* times the arc cubed: how far a normalised lerp is from a slerp */
#define WIDEST_MATCH 2       /* rad of tolerance, beyond which a match means nothing */
#define MOST_LOST_TURNS 16
#define MOST_UNLOGGED_TURNS 8
#define SIGNIFICANT 3     /* times its noise, from which an offset is evidence */
#define CLOSE_MATCH 0.25F /* the fraction by which a prediction may miss */
#define NO_MATCH 0.1F     /* the fraction of a predicted offset that counts as none */

static float to_world_units(const observation *obs, channel c, float local) {
    return c == POSITION ? local * obs->metres : local;
}

/* Whether an ancestor jumps or spawns in the tick, in which case this node need not be blended. */
static bool ancestor_jumps(const analysis *work, const observation *obs) {
    for (const keyframe *at = obs->to; at && at->parent != NONE;) {
        at = tspi_key_at(work, at->parent, obs->tick);
        if (at && (segment_of(work, at)->kind == SEGMENT_JUMP ||
                   segment_of(work, at)->kind == SEGMENT_SPAWN)) {
            return true;
        }
    }
    return false;
}

/* Whether the node is blended across a jump that is short beside its normal motion. That stays
 * within the bounds, but shows by following the linear blend exactly. */
static bool blends_its_jump(const analysis *work, const observation *obs) {
    const segment *seg = obs->segment;
    tsp_vec3 chord = seg->paths[POSITION].chord;
    float jump = fminf(fminf(tsp_vec3_distance(chord, seg->start_velocity), tsp_vec3_length(chord)),
                       tsp_vec3_distance(chord, seg->end_velocity));
    float near = obs->residuals[POSITION].tolerance_along;
    return seg->kind == SEGMENT_JUMP && jump * obs->metres > work->def->jump &&
           jump * fraction_to_nearest_tick(obs) > SIGNIFICANT * near &&
           tsp_vec3_length(obs->residuals[POSITION].offset) < near;
}

/* Reports a node that should not be blended in this tick, but is drawn on its way. */
static void judge_unblended(analysis *work, const observation *obs) {
    const segment *seg = obs->segment;
    const tsp_pose *to = &obs->to->sample.pose;
    symptom sign = {TSP_FAULT_STREAK, obs->row->node, NONE, POSITION, obs->row->frame, 0};
    if (tspi_streak_distance(work, obs, POSITION) > 0 || blends_its_jump(work, obs)) {
        tsp_vec3 start = seg->kind == SEGMENT_JUMP ? seg->from.position : obs->local.position;
        sign.size = obs->metres * tsp_vec3_distance(start, to->position);
    } else if (tspi_streak_distance(work, obs, ROTATION) > 0) {
        sign.channel = ROTATION;
        sign.size = tsp_quat_angle_between(seg->from.rotation, to->rotation);
    }
    /* A node that is off may be moved in each frame. It has come off its parent only if its ticks
     * rest there, or if it stays where a tick left it in the world. */
    if (seg->kind == SEGMENT_OFF && sign.size > 0) {
        bool rests = max_abs(seg->start_velocity) + max_abs(seg->paths[POSITION].chord) +
                         max_abs(seg->end_velocity) ==
                     0;
        sign.kind = TSP_FAULT_DETACHED;
        sign.other = rests || tspi_is_held(work, obs, POSITION, true) ? obs->to->parent : NONE;
    }
    if (sign.size > 0 && (seg->kind != SEGMENT_OFF || sign.other != NONE)) {
        tspi_report(work, sign);
    }
}

/* Whether the channel's offset has changed since the last frame by more than the bounds allow.
 * `along` receives the change along the chord. */
static bool offset_changes_too_fast(const analysis *work, const node_state *node, channel c,
                                    float *along) {
    const observation *obs = &node->now;
    if (!node->good || node->last_tick != obs->tick) {
        return false;
    }
    const residual *res = &obs->residuals[c];
    const channel_path *path = &obs->segment->paths[c];
    float passed =
        fabsf(obs->fraction - node->last_fraction) + (float)(work->time_rounding / obs->span);
    float time_noise = res->speed * (float)(work->time_rounding / obs->span);
    *along = res->along - node->last_along[c];
    *along = c == ROTATION ? remainderf(*along, (float)TSP_TAU) : *along;
    if (fabsf(res->across - node->last_across[c]) >
        path->across * passed + res->tolerance_across + res->noise) {
        *along = 0;
        return true;
    }
    return fabsf(*along) > path->along * passed + res->tolerance_along + res->noise + time_noise;
}

/* Whether the drawn rotation matches a slerp or a normalised lerp. */
static bool is_on_short_arc(const analysis *work, const observation *obs) {
    float arc = tsp_quat_angle_between(obs->segment->from.rotation, obs->to->sample.pose.rotation);
    float time_tolerance = (float)(time_slack(work) / obs->span);
    float allowed = (float)work->def->angle + obs->residuals[ROTATION].noise +
                    arc * (time_tolerance + NLERP_ERROR * arc * arc);
    return allowed < WIDEST_MATCH && tspi_angle_to_short_arc(obs) <= allowed;
}

/* Whether another number of whole turns, about any axis if there is no rate, fits the pose. */
static bool fits_other_turn_count(const analysis *work, const observation *obs) {
    const residual *res = &obs->residuals[ROTATION];
    bool has_rate = obs->segment->has_rate;
    float time_tolerance = (float)(work->def->time / obs->span) * res->speed;
    float allowed = tspi_allowed_along(obs, ROTATION) - (1 - CLOSE_MATCH) * time_tolerance +
                    (float)work->def->angle;
    int most = (int)fminf(has_rate ? res->speed / (float)TSP_TAU + 1.5F : MOST_UNLOGGED_TURNS,
                          MOST_LOST_TURNS);
    for (int lost = -1; lost <= most; lost++) {
        double angle = remainder(TSP_TAU * lost * obs->fraction, TSP_TAU);
        double error = has_rate ? remainder(res->along + angle, TSP_TAU)
                                : tsp_vec3_length(res->offset) - fabs(angle);
        if (lost != 0 && fabs(error) < allowed) {
            return true;
        }
    }
    return false;
}

/* Whether the pose continues from the tick before, at its logged rate or along its last chord. */
static bool is_extrapolated(const analysis *work, const observation *obs, channel c) {
    const tsp_sample *start = &obs->to[-1].sample;
    const residual *res = &obs->residuals[c];
    tsp_vec3 rate = c == POSITION ? start->velocity : start->angular_velocity;
    float ratio = obs->span / (float)tick_span(work, obs->to[-1].tick);
    tsp_vec3 motions[] = {tsp_vec3_scale(rate, obs->span),
                          tsp_vec3_scale(obs->segment[-1].paths[c].chord, ratio)};
    for (size_t i = 0; i < COUNT_OF(motions); i++) {
        tsp_vec3 error = tsp_vec3_sub(motions[i], obs->segment->paths[c].chord);
        if (tsp_vec3_length(motions[i]) > res->noise &&
            tsp_vec3_distance(tsp_vec3_scale(error, obs->fraction), res->offset) <
                CLOSE_MATCH * tsp_vec3_length(res->offset)) {
            return true;
        }
    }
    return false;
}

/* Appends an outlier to the list of its node and channel. */
static void add_outlier(analysis *work, node_state *node, channel c, outlier made) {
    if (!RESERVE(&work->def->host, work->outliers, work->outlier_capacity,
                 work->outlier_count + 1)) {
        work->out_of_memory = true;
        return;
    }
    uint32_t *first = &work->tracks[node->row->node].first_outlier[c];
    uint32_t index = (uint32_t)work->outlier_count++;
    *(*first == NONE ? first : &work->outliers[node->last_outlier[c]].next) = index;
    node->last_outlier[c] = index;
    work->outliers[index] = made;
}

/* Gathers the clues for one channel of the node's present pose. */
static outlier describe_outlier(const analysis *work, const node_state *node, channel c) {
    const observation *obs = &node->now;
    const residual *res = &obs->residuals[c];
    const channel_path *path = &obs->segment->paths[c];
    float error = tspi_channel_error(obs, c);
    bool has_parent = obs->to->parent != NONE && !obs->segment->reparented;
    bool held = tspi_is_held(work, obs, c, false);
    float ticks = (float)(time_error_limit(fmax(obs->span, work->frame_seconds)) / obs->span);
    return (outlier){
        .next = NONE,
        .frame = obs->row->frame,
        .tick = (uint32_t)obs->tick,
        .segment = obs->segment,
        .fraction = obs->fraction,
        .size = c == SCALE ? max_abs(res->offset) : to_world_units(obs, c, error),
        .step = to_world_units(obs, c, res->speed),
        .held = held,
        .held_in_world = has_parent && !held && c != SCALE && tspi_is_held(work, obs, c, true),
        .frozen = node->frozen,
        .wrong_turn_count = c == ROTATION && fits_other_turn_count(work, obs),
        .extrapolated =
            c != SCALE && !held && obs->segment->turned == 0 && is_extrapolated(work, obs, c),
        .time_error_possible =
            node->frozen || error <= ticks * (res->speed + path->along + path->across),
        .after_good = node->good,
        .attached = has_parent && (track_moves(&work->tracks[obs->to->parent]) || !node->moving ||
                                   work->keys[work->tracks[obs->to->parent].first].parent != NONE)};
}

/* Records the outliers of a node on a blended segment. Returns whether it has none. */
static bool judge_blended(analysis *work, node_state *node) {
    const observation *obs = &node->now;
    segment *seg = &work->segments[obs->segment - work->segments];
    bool wrong[CHANNELS];
    bool outside = false;
    bool any = false;
    float time_error = 0;
    for (channel c = 0; c < CHANNELS; c++) {
        float along = 0;
        bool fits = tspi_channel_fits(obs, c);
        wrong[c] = !fits || offset_changes_too_fast(work, node, c, &along);
        time_error = fits && wrong[c] && obs->residuals[c].speed > 0
                         ? along / obs->residuals[c].speed * obs->span
                         : time_error;
        outside |= !fits;
        any |= wrong[c];
    }
    if (any && (node->appeared == obs->tick || ancestor_jumps(work, obs))) {
        judge_unblended(work, obs);
        return false;
    }

    bool short_arc = seg->aliases && is_on_short_arc(work, obs);
    seg->frames_judged++;
    seg->frames_on_short_arc += short_arc;
    /* A spin that changes much in a tick has bounds that allow even the short arc. */
    bool short_arc_only = short_arc && !wrong[ROTATION] &&
                          tspi_channel_error(obs, ROTATION) >
                              SHORT_ARC_ERROR + obs->residuals[ROTATION].tolerance_along;
    if (outside) {
        time_error = tspi_find_time_error(work, obs, instant_of(work, obs->row));
    }
    /* A deformed matrix has no true rotation, so only its scale is blamed. */
    wrong[ROTATION] = (wrong[ROTATION] || short_arc_only) && (!wrong[SCALE] || time_error != 0);
    for (channel c = 0; c < CHANNELS; c++) {
        if (work->tracks[obs->row->node].stepped[c] && tspi_step_is_visible(work, obs, c)) {
            outlier made = describe_outlier(work, node, c);
            made.held = true;
            made.frozen = false; /* so that it does not count as a time error */
            add_outlier(work, node, c, made);
        } else if (wrong[c]) {
            outlier made = describe_outlier(work, node, c);
            made.short_arc = c == ROTATION && short_arc;
            made.short_arc_only = c == ROTATION && short_arc_only;
            made.time_error = time_error;
            add_outlier(work, node, c, made);
        }
    }
    return !any;
}

/* The node's outlier on that channel in this frame, or NULL. */
static outlier *current_outlier(const analysis *work, const node_state *node, channel c) {
    if (work->tracks[node->row->node].first_outlier[c] == NONE) {
        return NULL;
    }
    outlier *last = &work->outliers[node->last_outlier[c]];
    return last->frame == node->row->frame ? last : NULL;
}

/* Whether the node has an outlier in this frame that is sure to be reported. */
static bool is_at_fault(const analysis *work, const node_state *node) {
    const outlier *turned = current_outlier(work, node, ROTATION);
    return current_outlier(work, node, POSITION) ||
           (turned && (turned->held || turned->segment->has_rate));
}

/* Whether the node is on a blended segment in this frame, and was drawn since that began. */
static bool is_blending(const node_state *node, size_t frame) {
    return node->judged && node->row->frame == frame && node->now.segment->kind == SEGMENT_BLEND &&
           !node->now.to->resting && node->appeared != node->now.tick;
}

/* Whether the leader is placed in each frame from the other's drawn pose, as a camera may be: it
 * then shows the frame's own time, and is a tick ahead of the other. */
static bool is_placed_in_frames(const analysis *work, const drawn_pose *leader, float lead) {
    double delay = work->frames[leader->frame] - instant_of(work, leader);
    return work->tracks[leader->node].own_delay != 0 && 2 * lead > work->tick_seconds &&
           fabs(delay) < work->frame_seconds + work->tick_seconds / 4;
}

/* Reports a node that is at the wrong distance from a rigid partner, or has another delay. */
static void judge_rigid_pair(analysis *work, const node_state *node, const node_state *other,
                             const rigid_pair *pair) {
    const observation *obs = &node->now;
    float own_delay = work->tracks[node->row->node].own_delay;
    float lag = own_delay - work->tracks[pair->other].own_delay;
    lag = fabsf(lag) > 2 * work->def->time ? lag : 0;
    if (other->now.to->parent != obs->to->parent ||
        (lag == 0 ? other->now.tick != obs->tick
                  : is_placed_in_frames(work, (lag < 0 ? node : other)->row, fabsf(lag)))) {
        return;
    }
    float distance = tsp_vec3_distance(obs->local.position, other->now.local.position);
    float apart = fmaxf(fabsf(distance - pair->distance),
                        fabsf(lag) / obs->span * obs->residuals[POSITION].speed);
    float allowed = fmaxf((float)work->def->distance / obs->metres, PAIR_SLACK * distance) +
                    pair->variation + obs->residuals[POSITION].noise +
                    other->now.residuals[POSITION].noise;
    outlier *own = current_outlier(work, node, POSITION);
    if (apart > allowed) {
        bool left_behind =
            lag != 0 ? own_delay == 0 : !own && current_outlier(work, other, POSITION);
        tspi_report(work, (symptom){TSP_FAULT_DETACHED, (left_behind ? other : node)->row->node,
                                    (left_behind ? node : other)->row->node, POSITION,
                                    node->row->frame, apart * obs->metres});
    } else if (own && is_at_fault(work, other)) {
        own->carried = true;
    }
}

/* A stepped root moves its children by more than its own step when it turns. This raises the step
 * in the root's outlier to what this child shows. */
static void widen_parent_step(const analysis *work, const node_state *nodes,
                              const node_state *node) {
    const observation *obs = &node->now;
    outlier *above = obs->to->parent == NONE || obs->tick == 0
                         ? NULL
                         : current_outlier(work, &nodes[obs->to->parent], POSITION);
    if (above && above->held && !node->moving && nodes[obs->to->parent].now.to->parent == NONE) {
        tsp_mat4 from = tspi_world_at(work, node->row->node, obs->tick - 1);
        tsp_mat4 to = tspi_world_at(work, node->row->node, obs->tick);
        above->step = fmaxf(above->step,
                            tsp_vec3_distance(tsp_mat4_column(&from, 3), tsp_mat4_column(&to, 3)));
    }
}

/* For a channel that is within tolerance: 1 if it has the same time error as the outliers, −1 if it
 * has none, and 0 if it is too noisy to tell. */
static int time_error_hint(const analysis *work, const observation *obs, channel c,
                           float time_error) {
    const residual *res = &obs->residuals[c];
    float shift = res->speed * time_error / obs->span;
    float time_noise = res->noise + obs->segment->paths[c].along * fraction_to_nearest_tick(obs) +
                       res->speed * (float)(work->time_rounding / obs->span);
    if (!(fabsf(shift) > SIGNIFICANT * time_noise) || fabsf(shift) > TSP_PI) {
        return 0;
    }
    float share = res->along / shift;
    return fabsf(share) < NO_MATCH ? -1 : fabsf(share - 1) < 2 * CLOSE_MATCH;
}

/* Decides whether the whole frame is early or late: it is, if more moving nodes agree than
 * disagree. Spins repeat, and a car has four, so rotations alone never outweigh a disagreement. */
static void find_frame_time_error(analysis *work, const node_state *nodes, size_t frame) {
    frame_state *now = &work->frame_states[frame];
    size_t agreeing[CHANNELS] = {0};
    size_t count = 0;
    double sum = 0;
    for (size_t i = now->first; i < now[1].first; i++) {
        for (channel c = 0; c < CHANNELS; c++) {
            const outlier *made = current_outlier(work, &nodes[work->drawn_poses[i]->node], c);
            if (made && (made->frozen ||
                         (made->time_error != 0 && !made->short_arc && !made->wrong_turn_count))) {
                agreeing[c]++;
                count++;
                sum += made->time_error != 0 ? made->time_error : -work->frame_seconds;
            }
        }
    }
    float time_error = count ? (float)(sum / (double)count) : 0;
    size_t disagreeing = 0;
    int hints = 0;
    for (size_t i = now->first; i < now[1].first && count; i++) {
        const node_state *node = &nodes[work->drawn_poses[i]->node];
        bool contradicts = false;
        for (channel c = 0; c < CHANNELS && node->moving && node->good; c++) {
            const residual *res = &node->now.residuals[c];
            float shift = res->speed * time_error / node->now.span;
            contradicts |=
                fabsf(res->along - shift) > RATE_MARGIN * tspi_allowed_along(&node->now, c) &&
                (c != ROTATION || fabsf(shift) < TSP_PI);
        }
        disagreeing += contradicts;
        for (channel c = 0; c < CHANNELS && node->moving && count == 1; c++) {
            hints += current_outlier(work, node, c)
                         ? 0
                         : time_error_hint(work, &node->now, c, time_error);
        }
    }
    if (count && hints >= 0 && (disagreeing == 0 || agreeing[POSITION] > disagreeing)) {
        now->time_error = time_error;
        now->unanimous = disagreeing == 0;
        now->time_error_support = (uint32_t)count + (uint32_t)hints;
    }
}

void tspi_find_outliers(analysis *work, node_state *nodes, size_t frame) {
    size_t first = work->frame_states[frame].first;
    size_t end = work->frame_states[frame + 1].first;
    size_t outliers_before = work->outlier_count;
    for (size_t i = first; i < end; i++) {
        node_state *node = &nodes[work->drawn_poses[i]->node];
        const observation *obs = &node->now;
        work->tracks[node->row->node].judged += node->judged;
        work->tracks[node->row->node].judged_moving += node->moving;
        if (node->judged && obs->segment->kind == SEGMENT_BLEND) {
            node->good = judge_blended(work, node);
            node->last_fraction = obs->fraction;
            for (channel c = 0; c < CHANNELS; c++) {
                node->last_along[c] = obs->residuals[c].along;
                node->last_across[c] = obs->residuals[c].across;
                work->tracks[node->row->node].seen[c] +=
                    to_world_units(obs, c, obs->residuals[c].speed);
            }
        } else {
            node->good = false;
            if (node->judged && obs->tick > 0) {
                judge_unblended(work, obs);
            }
        }
        if (node->judged && obs->segment->kind == SEGMENT_OFF) {
            tspi_judge_judder(work, node);
        }
        node->last_tick = obs->tick;
    }
    for (size_t i = first; i < end; i++) {
        const node_state *node = &nodes[work->drawn_poses[i]->node];
        if (node->judged && node->good) {
            widen_parent_step(work, nodes, node);
        }
        const rigid_pair *pairs = work->tracks[node->row->node].pairs;
        for (const rigid_pair *pair = pairs; pair < pairs + 2 && is_blending(node, frame); pair++) {
            if (pair->other != NONE && is_blending(&nodes[pair->other], frame)) {
                judge_rigid_pair(work, node, &nodes[pair->other], pair);
            }
        }
    }
    if (work->outlier_count > outliers_before) {
        find_frame_time_error(work, nodes, frame);
    }
}
