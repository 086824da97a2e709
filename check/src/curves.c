/* Makes the plots of a verdict. Each follows the one quantity that shows a fault best. */
#include "observation.h"

#define CURVES_A_KIND 2
#define TICKS_SHOWN 7
#define FEWEST_POINTS 30

typedef struct plot_state {
    const analysis *work;
    uint32_t node;
    uint32_t other; /* plot the distance to this node, or NONE */
    channel channel;
    tsp_vec3 axis; /* of position or scale, along which to plot */
    double angle;  /* rad turned up to `tick` */
    size_t tick;
    double error; /* rad by which the last frame was ahead, whole turns included */
} plot_state;

static bool observe_in_frame(const analysis *work, uint32_t node, size_t frame, observation *obs) {
    const drawn_pose *row = tspi_drawn_pose(work, node, frame);
    return row && tspi_observe(work, row, instant_of(work, row), obs);
}

/* Where the ticks say that the node should be, in its parent's frame. */
static tsp_vec3 implied_position(const observation *obs) {
    bool jumps = obs->segment->kind != SEGMENT_BLEND;
    return jumps ? obs->to->sample.pose.position
                 : tsp_vec3_sub(obs->local.position, tspi_offset_from_curve(obs, POSITION));
}

static bool read_distance(const plot_state *state, const observation *obs, double values[2]) {
    const drawn_pose *other = tspi_drawn_pose(state->work, state->other, obs->row->frame);
    const rigid_pair *pairs = state->work->tracks[state->node].pairs;
    if (!other) {
        return false;
    }
    values[0] = tsp_vec3_distance(obs->row->pose.position, other->pose.position);
    values[1] = obs->metres * pairs[pairs[0].other != state->other].distance;
    return true;
}

/* Gives the drawn and the expected angle in degrees. The expected one is summed segment by segment,
 * and the drawn one is unwrapped so that its error changes least. */
static void read_angle(plot_state *state, const observation *obs, double values[2]) {
    for (; state->tick + 1 < obs->tick; state->tick++) {
        const keyframe *at = tspi_key_at(state->work, state->node, state->tick + 1);
        state->angle +=
            at ? tsp_vec3_length(segment_of(state->work, at)->paths[ROTATION].chord) : 0;
    }
    const residual *res = &obs->residuals[ROTATION];
    const channel_path *path = &obs->segment->paths[ROTATION];
    float s = obs->fraction;
    float curve = s * (1 - s) *
                  tsp_vec3_dot(tsp_vec3_lerp(path->start_slope, path->end_slope, s),
                               tsp_vec3_normalize(path->chord));
    float error = res->across > fabsf(res->along) ? res->across : res->along - curve;
    state->error += remainder(error - state->error, TSP_TAU);
    values[1] = (state->angle + res->speed * s + curve) / TSP_DEGREE;
    values[0] = values[1] + state->error / TSP_DEGREE;
}

static bool read_frame(plot_state *state, size_t frame, double values[2]) {
    observation obs;
    if (!observe_in_frame(state->work, state->node, frame, &obs)) {
        return false;
    }
    if (state->other != NONE) {
        return read_distance(state, &obs, values);
    }
    if (state->channel == ROTATION) {
        read_angle(state, &obs, values);
    } else if (state->channel == POSITION) {
        values[0] = obs.metres * tsp_vec3_dot(obs.local.position, state->axis);
        values[1] = obs.metres * tsp_vec3_dot(implied_position(&obs), state->axis);
    } else {
        tsp_pose straight = tspi_linear_blend(obs.segment, obs.to, obs.fraction);
        values[0] = fabsf(tsp_vec3_dot(obs.local.scale, state->axis));
        values[1] = fabsf(tsp_vec3_dot(straight.scale, state->axis));
    }
    return true;
}

/* The axis, 0 to 2, on which the pose is most wrong or, if it is right, moves most. */
static int axis_to_plot(const observation *obs, channel c) {
    tsp_vec3 v = c == POSITION ? tsp_vec3_sub(obs->local.position, implied_position(obs))
                               : obs->residuals[c].offset;
    if (obs->segment->kind == SEGMENT_BLEND && tspi_channel_fits(obs, c)) {
        v = obs->segment->paths[c].chord;
    }
    return fabsf(v.x) == max_abs(v) ? 0 : fabsf(v.y) == max_abs(v) ? 1 : 2;
}

static const char *axis_label(const plot_state *state, int axis, bool has_parent) {
    static const char *const PLACES[2][3] = {
        {"x (m)", "y (m)", "z (m)"},
        {"x in its parent (m)", "y in its parent (m)", "z in its parent (m)"}};
    static const char *const SIZES[3] = {"scale along X", "scale along Y", "scale along Z"};
    return state->other != NONE         ? "distance between them (m)"
           : state->channel == POSITION ? PLACES[has_parent][axis]
           : state->channel == ROTATION ? "angle turned (degrees)"
                                        : SIZES[axis];
}

/* Plots the frames around the one in the symptom. Returns false if none can be read. */
static bool plot(const analysis *work, const symptom *at, tsp_check_curve *curve) {
    const track *node = &work->tracks[at->node];
    plot_state state = {.work = work, .node = at->node, .other = NONE, .channel = at->channel};
    if (at->other != NONE &&
        (at->other == node->pairs[0].other || at->other == node->pairs[1].other)) {
        state.other = at->other;
    }
    if (at->kind == TSP_FAULT_JITTER && node->travel[POSITION] == 0) {
        state.channel = ROTATION;
    }
    observation obs;
    if (!observe_in_frame(work, at->node, at->frame, &obs)) {
        return false;
    }
    int axis = axis_to_plot(&obs, state.channel);
    state.axis = tsp_v3(axis == 0, axis == 1, axis == 2);
    size_t points = (size_t)dclamp(TICKS_SHOWN * work->tick_seconds / work->frame_seconds,
                                   FEWEST_POINTS, TSP_MAX_CURVE_POINTS);
    size_t first = at->frame > points / 2 ? at->frame - points / 2 : 0;
    state.tick = tspi_tick_at(work, work->frame_states[first].instant - node->own_delay);
    state.tick -= state.tick > 0;
    *curve = (tsp_check_curve){.node = work->checker->names.texts[at->node],
                               .quantity = axis_label(&state, axis, obs.to->parent != NONE)};
    for (size_t frame = first; frame < first + points && frame < work->frame_count; frame++) {
        double values[2];
        if (read_frame(&state, frame, values)) {
            curve->time[curve->count] = work->frames[frame];
            curve->drawn[curve->count] = values[0];
            curve->implied[curve->count++] = values[1];
        }
    }
    return curve->count > 0;
}

/* Picks the middle frame of the node that moves most on a channel, if it moves visibly. */
static bool find_busiest(const analysis *work, channel c, symptom *at) {
    const track *best = work->tracks;
    for (const track *node = work->tracks; node < work->tracks + work->node_count; node++) {
        best = node->judged_moving && node->travel[c] > best->travel[c] ? node : best;
    }
    *at = (symptom){TSP_FAULT_POP, (uint32_t)(best - work->tracks), NONE, c, 0, 0};
    for (size_t passed = 0; at->frame + 1 < work->frame_count && 2 * passed < best->drawn_poses;) {
        passed += tspi_drawn_pose(work, at->node, at->frame++) != NULL;
    }
    return best->travel[c] > (c == POSITION   ? work->def->distance
                              : c == ROTATION ? work->def->angle
                                              : work->def->scale);
}

tsp_result tspi_plot_findings(const analysis *work, findings *found, tsp_error *error) {
    const tsp_verdict *earlier = &work->earlier->verdict;
    size_t faults = found->verdict.fault_count;
    size_t most = CURVES_A_KIND * TSP_FAULT_KINDS;
    most = faults == 0 ? CHANNELS : faults < most ? faults : most;
    tsp_check_curve *curves = tsp_allocate_raw(&work->def->host, most, sizeof *curves);
    if (!curves) {
        return FAIL_NO_MEMORY(error);
    }
    size_t count = 0;
    size_t of_kind[TSP_FAULT_KINDS] = {0};
    for (; count < earlier->curve_count && (earlier->fault_count || !faults); count++) {
        const tsp_fault *fault = earlier->curves[count].fault;
        curves[count] = earlier->curves[count];
        if (fault) {
            curves[count].fault = &found->faults[fault - earlier->faults];
            of_kind[fault->kind]++;
        }
    }
    for (size_t i = 0; i < work->found_count; i++) {
        const symptom *worst = &work->found[i].worst;
        if (of_kind[worst->kind]++ < CURVES_A_KIND && plot(work, worst, &curves[count])) {
            curves[count++].fault = &found->faults[earlier->fault_count + i];
        }
    }
    for (channel c = 0; c < CHANNELS && faults == 0 && earlier->curve_count == 0; c++) {
        symptom at;
        count += find_busiest(work, c, &at) && plot(work, &at, &curves[count]);
    }
    found->verdict.curves = found->curves = curves;
    found->verdict.curve_count = count;
    return TSP_OK;
}
