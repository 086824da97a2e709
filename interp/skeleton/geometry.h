/* Poses, affine transforms and rotations, with one in each SIMD lane. Degenerate input gives zero
 * or the identity, and never NaN. */
#ifndef SKELETON_GEOMETRY_H
#define SKELETON_GEOMETRY_H

#include <truespin/maths.h>

#include "base/quads.h"

/* A squared length below this counts as zero. */
#define NO_LENGTH 1e-30F

#define ALL_LANES (splat(0) == 0)
#define L3_ZERO l3_splat(0, 0, 0)

/* A pose in each lane, with the fields in the order of tsp_pose. */
typedef struct lanes_pose {
    lanes3 position;
    lanes_quat rotation;
    lanes3 scale;
} lanes_pose;

typedef struct affine {
    lanes3 axes[3];
    lanes3 origin;
} affine;

/* The inverse of an affine transform. It subtracts the origin first, which keeps precision far from
 * zero. */
typedef struct inverse_affine {
    lanes3 rows[3];
    lanes3 origin;
} inverse_affine;

/* The same vector in every lane. */
LANES_INLINE lanes3 l3_of(tsp_vec3 v) {
    return l3_splat(v.x, v.y, v.z);
}

/* The same quaternion in every lane. */
LANES_INLINE lanes_quat lq_of(tsp_quat q) {
    return (lanes_quat){l3_splat(q.x, q.y, q.z), splat(q.w)};
}

/* Multiplies two vectors component by component. */
LANES_INLINE lanes3 l3_times(lanes3 a, lanes3 b) {
    return (lanes3){a.x * b.x, a.y * b.y, a.z * b.z};
}

/* The squared length of a vector. */
LANES_INLINE lanes l3_square(lanes3 v) {
    return l3_dot(v, v);
}

/* Linear interpolation that is exact at a fraction of 1. */
LANES_INLINE lanes3 l3_mix(lanes3 from, lanes3 to, lanes fraction) {
    return l3_add_scaled(to, l3_sub(from, to), 1 - fraction);
}

/* 1 / value, or 0 for a value near zero. */
LANES_INLINE lanes reciprocal(lanes value) {
    return keep(lanes_abs(value) > NO_LENGTH, 1 / value);
}

/* A slerp along the short arc. It is made in three steps, each a long chain of dependent
 * operations: a loop over one step lets the processor overlap several slerps. */
typedef struct slerp {
    lanes_quat from, to;
    lanes cosine, sine, angle;
} slerp;

LANES_INLINE void slerp_begin(slerp *s, lanes_quat from, lanes_quat to) {
    s->from = from;
    s->to = to;
    s->cosine = l3_dot(from.v, to.v) + from.w * to.w;
    s->sine = lanes_sqrt(lanes_abs(1 - s->cosine * s->cosine));
}

LANES_INLINE void slerp_find_angle(slerp *s) {
    s->angle = lanes_atan2(s->sine, lanes_abs(s->cosine));
}

/* It leaves out the division by the sine, because normalising the result has the same effect. */
LANES_INLINE lanes_quat slerp_end(const slerp *s, lanes fraction) {
    lanes gone = s->angle * fraction;
    lanes left = s->angle - gone;
    lanes a = times_sign((1 - fraction) * sinc_of_square(left * left), s->cosine);
    lanes b = fraction * sinc_of_square(gone * gone);
    return lq_normalize((lanes_quat){l3_add_scaled(l3_scale(s->from.v, a), s->to.v, b),
                                     s->from.w * a + s->to.w * b});
}

LANES_INLINE lanes_quat lq_slerp(lanes_quat from, lanes_quat to, lanes fraction) {
    slerp s;
    slerp_begin(&s, from, to);
    slerp_find_angle(&s);
    return slerp_end(&s, fraction);
}

/* Any unit vector perpendicular to v. */
LANES_INLINE lanes3 any_perpendicular(lanes3 v) {
    lane_mask use_xy = lanes_abs(v.x) > lanes_abs(v.z);
    return l3_normalize(
        l3_choose(use_xy, (lanes3){-v.y, v.x, splat(0)}, (lanes3){splat(0), v.z, -v.y}));
}

/* The part of v that is perpendicular to a unit axis, or zero if that is only rounding error. */
LANES_INLINE lanes3 perpendicular_part(lanes3 v, lanes3 axis) {
    lanes3 part = l3_add_scaled(v, axis, -l3_dot(v, axis));
    return l3_keep(l3_square(part) > 1e-10F * l3_square(v), part);
}

/* The angle about a unit axis that turns `from` as near as it can to the direction of `to`. */
LANES_INLINE lanes angle_about(lanes3 axis, lanes3 from, lanes3 to) {
    from = perpendicular_part(from, axis);
    to = perpendicular_part(to, axis);
    return lanes_atan2(l3_dot(axis, l3_cross(from, to)), l3_dot(from, to));
}

/* The shortest rotation from one direction to another. It uses their half-way vector, which stays
 * accurate up to a half turn, where the usual 1 + cos has lost its digits. */
LANES_INLINE lanes_quat shortest_arc(lanes3 from, lanes3 to) {
    from = l3_normalize(from);
    lanes3 sum = l3_add(from, l3_normalize(to));
    lanes_quat turn = {l3_cross(from, sum), 0.5F * l3_square(sum) + 1e-15F};
    lane_mask opposite = turn.w < 1e-12F;
    if (mask_bits(opposite)) {
        turn.v = l3_choose(opposite, any_perpendicular(from), turn.v);
    }
    return lq_normalize(turn);
}

LANES_INLINE affine affine_identity(void) {
    return (affine){{l3_splat(1, 0, 0), l3_splat(0, 1, 0), l3_splat(0, 0, 1)}, L3_ZERO};
}

/* Scales a transform along its own axes. */
LANES_INLINE affine affine_stretch(affine frame, lanes3 scale) {
    return (affine){{l3_scale(frame.axes[0], scale.x), l3_scale(frame.axes[1], scale.y),
                     l3_scale(frame.axes[2], scale.z)},
                    frame.origin};
}

LANES_INLINE affine affine_of(lanes3 position, lanes_quat rotation, lanes3 scale) {
    affine frame = {.origin = position};
    lq_axes(rotation, frame.axes);
    return affine_stretch(frame, scale);
}

/* Transforms a direction, which the origin does not affect. */
LANES_INLINE lanes3 affine_direction(const affine *frame, lanes3 v) {
    return l3_add_scaled(l3_add_scaled(l3_scale(frame->axes[0], v.x), frame->axes[1], v.y),
                         frame->axes[2], v.z);
}

LANES_INLINE lanes3 affine_point(const affine *frame, lanes3 point) {
    return l3_add(frame->origin, affine_direction(frame, point));
}

/* The product a · b, which applies b first. */
LANES_INLINE affine affine_mul(const affine *a, const affine *b) {
    return (affine){{affine_direction(a, b->axes[0]), affine_direction(a, b->axes[1]),
                     affine_direction(a, b->axes[2])},
                    affine_point(a, b->origin)};
}

/* Takes `yes` in the lanes where the condition holds, and `no` in the others. */
LANES_INLINE affine affine_choose(lane_mask condition, const affine *yes, const affine *no) {
    return (affine){{l3_choose(condition, yes->axes[0], no->axes[0]),
                     l3_choose(condition, yes->axes[1], no->axes[1]),
                     l3_choose(condition, yes->axes[2], no->axes[2])},
                    l3_choose(condition, yes->origin, no->origin)};
}

/* The squared length of the longest axis. */
LANES_INLINE lanes affine_square_size(const affine *frame) {
    return lanes_max(lanes_max(l3_square(frame->axes[0]), l3_square(frame->axes[1])),
                     l3_square(frame->axes[2]));
}

LANES_INLINE inverse_affine affine_invert(const affine *frame) {
    const lanes3 *axes = frame->axes;
    lanes3 first = l3_cross(axes[1], axes[2]);
    lanes factor = reciprocal(l3_dot(axes[0], first));
    return (inverse_affine){{l3_scale(first, factor), l3_scale(l3_cross(axes[2], axes[0]), factor),
                             l3_scale(l3_cross(axes[0], axes[1]), factor)},
                            frame->origin};
}

/* These three transform a direction, a point or a whole frame by an inverse. */
LANES_INLINE lanes3 inverse_direction(const inverse_affine *inverse, lanes3 v) {
    return (lanes3){l3_dot(inverse->rows[0], v), l3_dot(inverse->rows[1], v),
                    l3_dot(inverse->rows[2], v)};
}

LANES_INLINE lanes3 inverse_point(const inverse_affine *inverse, lanes3 point) {
    return inverse_direction(inverse, l3_sub(point, inverse->origin));
}

LANES_INLINE affine inverse_frame(const inverse_affine *inverse, const affine *frame) {
    return (affine){{inverse_direction(inverse, frame->axes[0]),
                     inverse_direction(inverse, frame->axes[1]),
                     inverse_direction(inverse, frame->axes[2])},
                    inverse_point(inverse, frame->origin)};
}

#endif
