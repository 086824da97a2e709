/* Bounds how far a correct blend may depart from the linear one.
 *
 * A linear blend, a Hermite curve, a Catmull–Rom spline and the true motion all differ, and all are
 * right. In each, the rate stays as near to the chord as the logged rates and the neighbouring
 * chords do. */
#include "segment.h"

#define UNKNOWN_RATE 0.25F /* of the chord, by which a rate that nothing shows may differ */
#define LEAST_TURN 0.1F    /* of the angle tolerance, in a tick */

/* The linear blend's rate at one end. `axis` receives the direction that counts as "along". */
static tsp_vec3 linear_rate(const segment_context *ctx, channel c, int end, tsp_vec3 *axis) {
    const segment *seg = ctx->seg;
    if (c != ROTATION || seg->turned == 0) {
        *axis = tsp_vec3_normalize(seg->paths[c].chord);
        return seg->paths[c].chord;
    }
    *axis = tsp_quat_rotate(end ? ctx->to->sample.pose.rotation : seg->from.rotation, seg->axle);
    return tsp_vec3_add_scaled(seg->swing, *axis, seg->turned);
}

/* Grows the bounds until they allow this change of rate. */
static void cover_change(channel_path *bounds, tsp_vec3 axis, tsp_vec3 change) {
    bounds->along = fmaxf(bounds->along, fabsf(tsp_vec3_dot(change, axis)));
    bounds->across = fmaxf(bounds->across, tsp_vec3_length(perpendicular_part(change, axis)));
}

/* Sets one channel's bounds and Hermite slopes, from the rates and chords at both ends. */
static void bound_channel(const segment_context *ctx, channel c) {
    channel_path *path = &ctx->seg->paths[c];
    channel_path bounds = {0};
    tsp_vec3 slopes[2] = {{0, 0, 0}, {0, 0, 0}};
    bool known[2] = {false, false};
    for (int end = 0; end < 2; end++) {
        tsp_vec3 axis;
        tsp_vec3 straight = linear_rate(ctx, c, end, &axis);
        tsp_vec3 rate = straight;
        tsp_vec3 neighbour;
        bool has_rate = tspi_logged_rate(ctx, c, end, &rate);
        known[end] = has_rate;
        if (tspi_neighbour_chord(ctx, c, 2 * end - 1, &neighbour)) {
            /* A smooth curve's rate at a tick is halfway between the chords on its two sides. */
            tsp_vec3 change = tsp_vec3_sub(neighbour, path->chord);
            slopes[end] = tsp_vec3_scale(change, 0.5F);
            cover_change(&bounds, axis, has_rate ? slopes[end] : change);
            known[end] = true;
        }
        if (has_rate) {
            slopes[end] = tsp_vec3_sub(rate, straight);
            cover_change(&bounds, axis, slopes[end]);
        }
    }
    path->start_slope = known[0] ? slopes[0] : tsp_vec3_scale(slopes[1], -1);
    path->end_slope = known[1] ? tsp_vec3_scale(slopes[1], -1) : path->start_slope;
    float length = tsp_vec3_length(path->chord);
    float unknown =
        (float)(2 - known[0] - known[1]) * (UNKNOWN_RATE * length + bounds.along + bounds.across);
    widen(path, RATE_MARGIN * bounds.along + unknown, RATE_MARGIN * bounds.across + unknown);
    widen(path, RATE_MARGIN * ctx->to->detours[c], RATE_MARGIN * ctx->to->detours[c]);
    if (c == ROTATION) {
        /* Rotations do not commute, so an offset across the spin couples into it. */
        float coupling = path->across * fminf(length, 1) / 2;
        widen(path, coupling, coupling);
    } else if (c == SCALE) {
        /* A geometric blend of scale is as right as a linear one. */
        widen(path, length * length, length * length);
    }
}

/* A change of parent may be blended in either parent's frame, or in the world's. */
static void widen_for_reparenting(const segment_context *ctx) {
    channel_path *paths = ctx->seg->paths;
    size_t tick = ctx->to->tick;
    float turn = 0;
    float arm = 0;
    for (int i = 0; i < 2; i++) {
        tsp_mat4 before = tspi_world_at(ctx->work, ctx->to[-i].parent, tick - 1);
        tsp_mat4 after = tspi_world_at(ctx->work, ctx->to[-i].parent, tick);
        turn += tsp_quat_angle_between(tsp_pose_to_log(&before).rotation,
                                       tsp_pose_to_log(&after).rotation);
        arm = fmaxf(arm, tsp_vec3_length(ctx->to[-i].sample.pose.position));
    }
    tsp_vec3 chord = tspi_world_chord(ctx, ctx->to->node, tick);
    float change = ctx->seg[-1].kind == SEGMENT_BLEND
                       ? tsp_vec3_distance(chord, tspi_world_chord(ctx, ctx->to->node, tick - 1))
                       : tsp_vec3_length(chord);
    float shift =
        (RATE_MARGIN * change + UNKNOWN_RATE * tsp_vec3_length(chord)) / tspi_parent_scale(ctx) +
        turn * (tsp_vec3_length(paths[POSITION].chord) + turn * arm);
    widen(&paths[POSITION], shift, shift);
    float before = tsp_vec3_length(ctx->seg[-1].paths[ROTATION].chord) +
                   tsp_vec3_length(ctx->to[-1].sample.angular_velocity) * ctx->span;
    widen(&paths[ROTATION], RATE_MARGIN * (turn + before), RATE_MARGIN * (turn + before));
    ctx->seg->aliases = false;
}

/* Sets the rates at the segment's ends, from the log or else from the neighbouring chords. */
static void set_end_rates(const segment_context *ctx) {
    segment *seg = ctx->seg;
    if (!tspi_logged_rate(ctx, POSITION, 0, &seg->start_velocity)) {
        tspi_neighbour_chord(ctx, POSITION, -1, &seg->start_velocity);
    }
    if (!tspi_logged_rate(ctx, POSITION, 1, &seg->end_velocity)) {
        tspi_neighbour_chord(ctx, POSITION, 1, &seg->end_velocity);
    }
    /* A segment that is not blended may turn as fast as its rates or its neighbours do. */
    for (int end = 0; end < 2 && seg->kind != SEGMENT_BLEND; end++) {
        tsp_vec3 rate = {0, 0, 0};
        tsp_vec3 neighbour = {0, 0, 0};
        tspi_logged_rate(ctx, ROTATION, end, &rate);
        tspi_neighbour_chord(ctx, ROTATION, 2 * end - 1, &neighbour);
        widen(&seg->paths[ROTATION], fmaxf(tsp_vec3_length(rate), tsp_vec3_length(neighbour)), 0);
    }
}

void tspi_set_bounds(const segment_context *ctx) {
    segment *seg = ctx->seg;
    if (seg->kind == SEGMENT_SKIPPED || ctx->to->resting) {
        return;
    }
    set_end_rates(ctx);
    if (seg->kind != SEGMENT_BLEND) {
        return;
    }
    for (channel c = 0; c < CHANNELS; c++) {
        bound_channel(ctx, c);
        ctx->node->travel[c] += tsp_vec3_length(seg->paths[c].chord);
    }
    if (seg->reparented) {
        widen_for_reparenting(ctx);
    }
    ctx->node->spins_fast |= seg->turned != 0;
    bool turns = tsp_vec3_length(seg->paths[ROTATION].chord) > ctx->work->def->angle * LEAST_TURN;
    if ((turns && !seg->has_rate && !(ctx->node->notes & 1U << NOTE_RATES_DISAGREE)) ||
        seg->turns_ambiguous) {
        ctx->node->notes |= 1U << NOTE_WHOLE_TURNS;
    }
}
