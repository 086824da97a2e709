/* The curves between two ticks, solved a block at a time.
 *
 * At the fraction s of the tick,
 *
 *     position = start + path(s)
 *     rotation = start · exp(swing(s)) · about(axle, angle(s))
 *
 * Each of path, swing and angle is a Hermite curve, kept as its chord and as how far its slopes
 * differ from the chord (lead = first slope − chord, trail = chord − last slope):
 *
 *     s · chord + s (1 − s)² · lead + s² (1 − s) · trail
 *
 * Path and angle also have a kink, which stands in for the cubic where the rate changed abruptly.
 */
#ifndef INTERP_CURVE_H
#define INTERP_CURVE_H

#include "base/dispatch.h"
#include "base/scalar.h"
#include "interp/knot.h"

/* The rows of a kink. */
enum {
    KINK_AT,    /* the fraction around which the rate changes */
    KINK_WEIGHT /* 0 for the cubic, 1 for the kinked curve */
};

/* In the order of use, so that simple blocks read few lines. */
typedef struct curve_block {
    _Alignas(64) float position[3][BLOCK];
    float rotation[4][BLOCK];
    float axle[3][BLOCK];
    float angle[BLOCK], angle_lead[BLOCK], angle_trail[BLOCK];
    float path[3][BLOCK], path_lead[3][BLOCK], path_trail[3][BLOCK];
    float swing[3][BLOCK], swing_lead[3][BLOCK], swing_trail[3][BLOCK];
    float angle_kink[2][BLOCK], path_kink[2][BLOCK];
} curve_block;

/* Apart, because most scenes scale nothing. */
typedef struct scale_block {
    _Alignas(64) float start[3][BLOCK];
    float change[3][BLOCK];
} scale_block;

/* The parts that some lane of a block needs. The others are not read. */
typedef uint8_t curve_needs;
enum {
    NEEDS_PATH = 1,
    NEEDS_PATH_BEND = 2,
    NEEDS_PATH_KINK = 4,
    NEEDS_SWING = 8,
    NEEDS_ANGLE = 16,
    NEEDS_ANGLE_KINK = 32,
    NEEDS_SCALE = 64
};

/* Solved blocks, side by side. `scales` is NULL if no scale is other than 1. */
typedef struct curve_set {
    curve_block *blocks;
    scale_block *scales;
    curve_needs *needs;
} curve_set;

/* The ends of up to BLOCK curves. None may lie in the block being solved. */
typedef struct curve_ends {
    const float *from[BLOCK], *to[BLOCK]; /* knots */
    const float *hint[BLOCK];             /* spin hints */
    int count;
} curve_ends;

static inline void curve_ends_add(curve_ends *ends, const knot *from, const knot *to,
                                  const spin_hint *hint) {
    ends->from[ends->count] = (const float *)from;
    ends->to[ends->count] = (const float *)to;
    ends->hint[ends->count++] = (const float *)hint;
}

/* The fraction at which a method evaluates its curves. */
static inline float curve_fraction(tsp_method method, float fraction) {
    float clamped = clamp(fraction, 0, 1);
    return method == TSP_METHOD_STEP && clamped < 1 ? 0 : clamped;
}

/* Where drawn matrices go. */
typedef struct matrix_target {
    char *first;
    size_t stride;
    bool rows; /* three rows of four floats, instead of four columns */
} matrix_target;

/* Local poses that are not on a curve, to be drawn under their parents. */
typedef struct placement {
    tsp_pose pose;
    tsp_vec3 shear;
    uint32_t node, parent, unused;
} placement;

/* Solves block `index` of the set. Lanes past the count repeat the first. */
KERNEL_DECLARE(void, tspi_curves_solve,
               (const curve_set *set, size_t index, curve_ends *ends, tsp_method method,
                float tick_seconds));

/* The poses of `count` curves of one block, from curve `first` of the set. */
KERNEL_DECLARE(void, tspi_curves_poses,
               (const curve_set *set, size_t first, int count, float s, tsp_pose *poses));

/* The angle about its axle that one curve has turned at s. */
KERNEL_DECLARE(float, tspi_curves_angle, (const curve_set *set, size_t curve, float s));

/* matrices[nodes[i]] = matrices[parents[i]] · curve i, in order. */
KERNEL_DECLARE(void, tspi_curves_draw,
               (const curve_set *set, size_t count, float s, const uint32_t *nodes,
                const uint32_t *parents, tsp_mat4 *matrices));

KERNEL_DECLARE(void, tspi_curves_draw_flat,
               (const curve_set *set, size_t count, float s, matrix_target target));

/* Draws up to BLOCK placements, in order. */
KERNEL_DECLARE(void, tspi_placements_draw, (const placement *items, int count, tsp_mat4 *matrices));

/* One curve, solved and evaluated at once. */
tsp_pose tspi_blend_knots(tsp_method method, const knot *from, const knot *to,
                          const spin_hint *hint, float tick_seconds, float fraction);

#endif
