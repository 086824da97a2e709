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
#include "interp/keyframe.h"
#include "interp/validate.h"

/* The two rows that describe a kink; see hermite_lanes.h. */
enum {
    KINK_AT,    /* the fraction around which the rate changes */
    KINK_WEIGHT /* 0 for the cubic, 1 for the kinked curve */
};

/* BLOCK curves, as a structure of arrays. The rows that are needed most come first, so that a
 * simple block touches few cache lines. */
typedef struct curve_block {
    _Alignas(64) float position[3][BLOCK];
    float rotation[4][BLOCK];
    float axle[3][BLOCK];
    float angle[BLOCK], angle_lead[BLOCK], angle_trail[BLOCK];
    float path[3][BLOCK], path_lead[3][BLOCK], path_trail[3][BLOCK];
    float swing[3][BLOCK], swing_lead[3][BLOCK], swing_trail[3][BLOCK];
    float angle_kink[2][BLOCK], path_kink[2][BLOCK];
} curve_block;

/* The scales of a block. They are kept apart because most scenes scale nothing. */
typedef struct scale_block {
    _Alignas(64) float start[3][BLOCK];
    float change[3][BLOCK];
} scale_block;

/* Flags for the parts that at least one curve of a block needs. The other parts are not read. */
typedef uint8_t curve_needs;
enum {
    NEEDS_PATH = 1,
    NEEDS_PATH_BEND = 2,
    NEEDS_PATH_KINK = 4,
    NEEDS_SWING = 8,
    NEEDS_ANGLE = 16,
    NEEDS_ANGLE_KINK = 32,
    NEEDS_SCALE = 64,
    NEEDS_WIDE_SWING = 128 /* a swing may reach NARROW_SWING */
};

/* rad. Under this, short series solve and draw a swing to a float's accuracy. */
#define NARROW_SWING 0.4F

/* An array of solved blocks. `scales` is NULL if every scale is 1. */
typedef struct curve_set {
    curve_block *blocks;
    scale_block *scales;
    curve_needs *needs;
} curve_set;

typedef struct curve_lookahead curve_lookahead;

static const uint32_t IN_ORDER[BLOCK] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

/* The keyframes of up to BLOCK curves. Curve i goes from from[i] to to[places[i]], and has the hint
 * hints[places[i]]. They may lie in the memory of the block that is being solved. */
typedef struct curve_ends {
    const keyframe *from, *to;
    const spin_hint *hints;
    const uint32_t *places;
    int count;
    const curve_lookahead *ahead; /* NULL to prefetch nothing */
} curve_ends;

/* Room for the keyframes of curves that wait to be solved together. */
typedef struct curve_batch {
    keyframe from[BLOCK], to[BLOCK];
    spin_hint hints[BLOCK];
    int count;
} curve_batch;

static inline curve_ends ends_in(const curve_batch *batch) {
    return (curve_ends){batch->from, batch->to, batch->hints, IN_ORDER, batch->count, NULL};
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

/* A node's local transform, for drawing it under its parent without a curve. It is 16 floats long,
 * for the kernel to gather. */
typedef struct local_transform {
    tsp_pose pose;
    tsp_vec3 shear;
    uint32_t node, parent, unused;
} local_transform;

/* Solves block `index` of the set from its keyframes. Unused lanes repeat the first curve. */
KERNEL_DECLARE(void, tspi_curves_solve,
               (const curve_set *set, size_t index, const curve_ends *ends, tsp_method method,
                float tick_seconds));

/* Evaluates `count` curves of one block at the fraction `s`, starting at curve `first` of the
 * set. */
KERNEL_DECLARE(void, tspi_curves_poses,
               (const curve_set *set, size_t first, int count, float s, tsp_pose *poses));

/* The angle about its axle that one curve has turned at s. */
KERNEL_DECLARE(float, tspi_curves_angle, (const curve_set *set, size_t curve, float s));

/* The angle that one curve turns about its axle between two fractions, and that axle. Before the
 * fraction 0 it is taken to turn at the rate with which it starts. */
static inline float curve_spin(const curve_set *set, size_t curve, float from, float to,
                               tsp_vec3 *axle) {
    const curve_block *block = &set->blocks[curve / BLOCK];
    size_t lane = curve % BLOCK;
    *axle = tsp_v3(block->axle[0][lane], block->axle[1][lane], block->axle[2][lane]);
    return tspi_curves_angle_baseline(set, curve, to) -
           (from < 0 ? from * (block->angle[lane] + block->angle_lead[lane])
                     : tspi_curves_angle_baseline(set, curve, fminf(from, 1)));
}

/* Curves that move the nodes of a tree, parents first. */
typedef struct curve_tree {
    curve_set set;
    size_t count;
    const uint32_t *nodes, *parents; /* for each curve, indices into `matrices` */
    /* Memory is read fastest in order. Where neighbouring blocks hold a packed range of nodes in
     * another order, each has the first of BLOCK nodes to prefetch, so that together they sweep the
     * range from end to end. Other blocks have 0. */
    const uint32_t *sweeps;
    tsp_mat4 *matrices; /* the first is the identity */
    float fraction;
} curve_tree;

/* For each curve from `first` up to `end`, sets its node's matrix to its parent's times the
 * curve's.
 */
KERNEL_DECLARE(void, tspi_curves_draw, (const curve_tree *tree, size_t first, size_t end));

/* Writes each curve's matrix at the fraction `s` to the target, with no parents. */
KERNEL_DECLARE(void, tspi_curves_draw_flat,
               (const curve_set *set, size_t count, float s, matrix_target target));

/* For up to BLOCK items in order, sets the node's matrix to its parent's times its local
 * transform. */
KERNEL_DECLARE(void, tspi_transforms_draw,
               (const local_transform *items, int count, tsp_mat4 *matrices));

/* One block of curves, with all that belongs to it. */
typedef struct scratch_curves {
    curve_block block;
    scale_block scales;
    curve_needs needs;
} scratch_curves;

static inline curve_set curves_in(scratch_curves *room) {
    return (curve_set){&room->block, &room->scales, &room->needs};
}

/* Solves a single curve and evaluates it at `fraction`. */
tsp_pose tspi_blend_keyframes(tsp_method method, const keyframe *from, const keyframe *to,
                              const spin_hint *hint, float tick_seconds, float fraction);

#endif
