/* A segment, and what the stages that build it need to know about its neighbours. */
#ifndef CHECK_SEGMENT_H
#define CHECK_SEGMENT_H

#include "stages.h"

/* The factor by which a blend's rate may exceed what the logged rates show. */
#define RATE_MARGIN 1.25F
#define TURN_RATES ((uint32_t)TSP_KNOWN_TURNED | TSP_KNOWN_ANGULAR_VELOCITY)

/* The segment being built, and where it is. */
typedef struct segment_context {
    const analysis *work;
    track *node;
    const keyframe *to;
    segment *seg;
    float span;
} segment_context;

static inline void widen(channel_path *path, float along, float across) {
    path->along += along;
    path->across += across;
}

/* The pose at `fraction` of a segment, blended linearly. */
tsp_pose tspi_linear_blend(const segment *seg, const keyframe *to, float fraction);

/* The difference `scale` − `base`, relative to the segment's own scale on each axis. */
tsp_vec3 tspi_scale_change(const segment *seg, const keyframe *to, tsp_vec3 base, tsp_vec3 scale);

/* Gives the logged rate at one end, as motion per tick. Returns false if there is none. */
bool tspi_logged_rate(const segment_context *ctx, channel c, int end, tsp_vec3 *motion);

/* Gives the chord of the segment `offset` keyframes away, scaled to this tick's length. Returns
 * false if that segment is missing, is a jump, or has another parent. */
bool tspi_neighbour_chord(const segment_context *ctx, channel c, int offset, tsp_vec3 *chord);

/* A node's movement in the world during `tick`, scaled to this segment's length. */
tsp_vec3 tspi_world_chord(const segment_context *ctx, uint32_t node, size_t tick);

/* The metres in one unit of the parent's frame. */
float tspi_parent_scale(const segment_context *ctx);

/* rotation.c: sets a blended segment's rotation. Returns whether the rates disagree with it. */
bool tspi_set_rotation(const segment_context *ctx);

/* jumps.c: whether neither the rates nor the neighbouring ticks explain the segment's chord. */
bool tspi_is_jump(const segment_context *ctx);

/* bounds.c: sets the segment's bounds, and adds its motion to the node's totals. All the node's
 * segments must have their kinds and chords already. */
void tspi_set_bounds(const segment_context *ctx);

#endif
