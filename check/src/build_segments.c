/* Builds each node's segments: the paths that a correct blend may take through each tick. */
#include "segment.h"

/* The node's pose at `tick`, relative to the parent that it has at the end of the segment. */
static tsp_pose pose_in_new_parent(const segment_context *ctx, size_t tick) {
    tsp_mat4 parent = tspi_world_at(ctx->work, ctx->to->parent, tick);
    tsp_mat4 world = tspi_world_at(ctx->work, ctx->to->node, tick);
    tsp_mat4 local = tsp_pose_matrix(ctx->to->sample.pose);
    if (tsp_mat4_invert(&parent, &parent)) {
        local = tsp_mat4_mul(&parent, &world);
    }
    return tsp_mat4_decompose(&local, &ctx->to->sample.pose, NULL);
}

/* Whether the node does not exist, or is hidden. */
static bool is_absent(const keyframe *at) {
    return !at || at->event == TSP_TICK_HIDDEN || at->event == TSP_TICK_REMOVE;
}

/* Whether all ancestors are blended, in this tick and the one before. If they are not, the ticks do
 * not say where a change of parent starts. */
static bool ancestors_are_blended(const segment_context *ctx, const keyframe *below) {
    for (size_t tick = ctx->to->tick - 1; tick <= ctx->to->tick; tick++) {
        for (const keyframe *at = below; at->parent != NONE;) {
            at = tspi_key_at(ctx->work, at->parent, tick);
            if (!at || at->event != TSP_TICK_PLAIN) {
                return false;
            }
        }
    }
    return true;
}

static segment_kind classify_segment(const segment_context *ctx) {
    const keyframe *to = ctx->to;
    if (is_absent(to)) {
        return SEGMENT_SKIPPED;
    }
    if (to == &ctx->work->keys[ctx->node->first] || is_absent(to - 1)) {
        return SEGMENT_SPAWN;
    }
    if (to[-1].parent != to->parent && to->event == TSP_TICK_PLAIN &&
        !(ancestors_are_blended(ctx, to) && ancestors_are_blended(ctx, to - 1))) {
        return SEGMENT_SKIPPED;
    }
    return to->event == TSP_TICK_TELEPORT ? SEGMENT_JUMP
           : to->event == TSP_TICK_OFF    ? SEGMENT_OFF
                                          : SEGMENT_BLEND;
}

/* Sets the segment's kind, start pose and chords. Returns whether the rates disagree. */
static bool set_chords(const segment_context *ctx) {
    segment *seg = ctx->seg;
    const keyframe *to = ctx->to;
    *seg = (segment){.kind = classify_segment(ctx), .from = to->sample.pose};
    if (seg->kind == SEGMENT_SKIPPED || seg->kind == SEGMENT_SPAWN) {
        return false;
    }
    seg->reparented = to[-1].parent != to->parent;
    seg->from = seg->reparented ? pose_in_new_parent(ctx, to->tick - 1) : to[-1].sample.pose;
    seg->paths[POSITION].chord = tsp_vec3_sub(to->sample.pose.position, seg->from.position);
    seg->paths[SCALE].chord = tspi_scale_change(seg, to, seg->from.scale, to->sample.pose.scale);
    return seg->kind == SEGMENT_BLEND && tspi_set_rotation(ctx);
}

/* Points the context at the node's segment with that index. */
static const segment_context *select_segment(segment_context *ctx, size_t index) {
    ctx->to = &ctx->work->keys[ctx->node->first + index];
    ctx->seg = &ctx->work->segments[ctx->node->first + index];
    ctx->span = (float)tick_span(ctx->work, ctx->to->tick);
    return ctx;
}

static void build_node_segments(analysis *work, uint32_t index, bool never_fits) {
    track *node = &work->tracks[index];
    segment_context ctx = {.work = work, .node = node};
    size_t disagreeing = 0;
    size_t ambiguous = 0;
    for (size_t i = 0; i < node->count; i++) {
        disagreeing += set_chords(select_segment(&ctx, i));
        ambiguous += ctx.seg->turns_ambiguous;
    }
    /* Rates in the wrong unit or frame would invent turns or hide some, so drop them. */
    bool unfit = never_fits && disagreeing + ambiguous >= FEWEST_TICKS;
    bool dropped = unfit || (disagreeing >= FEWEST_TICKS && 2 * disagreeing > node->count);
    for (size_t i = 0; i < node->count && dropped; i++) {
        work->keys[node->first + i].sample.known &= ~TURN_RATES;
        set_chords(select_segment(&ctx, i));
    }
    node->notes |= (unsigned)dropped << NOTE_RATES_DISAGREE;
    for (size_t i = 0; i < node->count; i++) {
        if (select_segment(&ctx, i)->seg->kind == SEGMENT_BLEND && !ctx.to->resting &&
            ctx.to->detours[POSITION] == 0 && tspi_is_jump(&ctx)) {
            ctx.seg->kind = SEGMENT_JUMP;
        }
    }
    size_t jumps = 0;
    for (size_t i = 0; i < node->count; i++) {
        tspi_set_bounds(select_segment(&ctx, i));
        jumps += ctx.seg->kind == SEGMENT_JUMP;
    }
    if (jumps >= FEWEST_TICKS && 2 * jumps > work->tick_count) {
        node->notes |= 1U << NOTE_ALWAYS_JUMPS;
    }
    rate_evidence *rates = &work->rates;
    rates->spinning += dropped || node->spins_fast ? node->count : 0;
    rates->first_mismatched = rates->mismatched ? rates->first_mismatched : index;
    rates->mismatched += unfit ? node->count : 0;
}

void tspi_build_segments(analysis *work) {
    for (uint32_t node = 0; node < work->node_count; node++) {
        bool never_fits = tspi_test_conventions(work, node);
        if (work->tracks[node].drawn_poses) {
            build_node_segments(work, node, never_fits);
        }
    }
}
