#include "segment.h"

tsp_pose tspi_linear_blend(const segment *seg, const keyframe *to, float fraction) {
    tsp_pose pose = seg->from;
    pose.position = tsp_vec3_add_scaled(pose.position, seg->paths[POSITION].chord, fraction);
    pose.scale = tsp_vec3_lerp(pose.scale, to->sample.pose.scale, fraction);
    pose.rotation =
        tsp_quat_mul(tsp_quat_from_turn(tsp_vec3_scale(seg->swing, fraction)), pose.rotation);
    if (seg->turned != 0) {
        pose.rotation =
            tsp_quat_mul(pose.rotation, tsp_quat_about(seg->axle, seg->turned * fraction));
    }
    return pose;
}

tsp_vec3 tspi_scale_change(const segment *seg, const keyframe *to, tsp_vec3 base, tsp_vec3 scale) {
    tsp_vec3 a = seg->from.scale;
    tsp_vec3 b = to->sample.pose.scale;
    float least = LEAST_SCALE * fmaxf(LEAST_SCALE, fmaxf(max_abs(a), max_abs(b)));
    return tsp_v3((scale.x - base.x) / fmaxf(least, fmaxf(fabsf(a.x), fabsf(b.x))),
                  (scale.y - base.y) / fmaxf(least, fmaxf(fabsf(a.y), fabsf(b.y))),
                  (scale.z - base.z) / fmaxf(least, fmaxf(fabsf(a.z), fabsf(b.z))));
}

/* The keyframe at one end (0 for the start, 1 for the end), or NULL if its rates do not apply. */
static const keyframe *end_key(const segment_context *ctx, int end) {
    bool lacks_start = ctx->seg->reparented || ctx->seg->kind == SEGMENT_SPAWN;
    return end ? ctx->to : lacks_start ? NULL : ctx->to - 1;
}

bool tspi_logged_rate(const segment_context *ctx, channel c, int end, tsp_vec3 *motion) {
    const keyframe *at = end_key(ctx, end);
    uint32_t needs = known_flag(c);
    if (!at || !(at->sample.known & needs)) {
        return false;
    }
    *motion = tsp_vec3_scale(c == POSITION ? at->sample.velocity : at->sample.angular_velocity,
                             ctx->span);
    return true;
}

bool tspi_neighbour_chord(const segment_context *ctx, channel c, int offset, tsp_vec3 *chord) {
    ptrdiff_t index = ctx->to - &ctx->work->keys[ctx->node->first] + offset;
    if (index < 0 || index >= (ptrdiff_t)ctx->node->count) {
        return false;
    }
    const segment *other = ctx->seg + offset;
    if ((other->kind != SEGMENT_BLEND && other->kind != SEGMENT_OFF) ||
        ctx->to[offset].parent != ctx->to->parent) {
        return false;
    }
    float ratio = ctx->span / (float)tick_span(ctx->work, ctx->to[offset].tick);
    *chord = tsp_vec3_scale(other->paths[c].chord, ratio);
    return true;
}

tsp_vec3 tspi_world_chord(const segment_context *ctx, uint32_t node, size_t tick) {
    tsp_mat4 from = tspi_world_at(ctx->work, node, tick - 1);
    tsp_mat4 to = tspi_world_at(ctx->work, node, tick);
    tsp_vec3 chord = tsp_vec3_sub(tsp_mat4_column(&to, 3), tsp_mat4_column(&from, 3));
    return tsp_vec3_scale(chord, ctx->span / (float)tick_span(ctx->work, tick));
}

float tspi_parent_scale(const segment_context *ctx) {
    tsp_mat4 parent = tspi_world_at(ctx->work, ctx->to->parent, ctx->to->tick);
    return fmaxf(max_abs(tsp_pose_to_log(&parent).scale), 1e-9F);
}
