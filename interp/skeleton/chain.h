/* A chain of bones being turned, by IK or by springs.
 *
 * "The chain's frame" has the axes of the root's parent, and its origin at the root. Each joint
 * has such a frame of its own. Scale, even or not, is carried exactly from one to the next. */
#ifndef SKELETON_CHAIN_H
#define SKELETON_CHAIN_H

#include "work.h"

typedef struct link {
    lanes_quat turn;
    lanes3 scale;
    lanes3 next; /* the next joint, or the tip, in the bone's own frame */
} link;

typedef struct chain {
    const chain_shape *shape;
    const tsp_bone *bones;
    affine frame; /* in the skeleton's */
    link links[TSP_MAX_CHAIN];
} chain;

#define chain_load KERNEL(tspi_chain_load)
#define chain_store KERNEL(tspi_chain_store)
#define chain_limit KERNEL(tspi_chain_limit)
#define chain_points KERNEL(tspi_chain_points)
#define chain_follow KERNEL(tspi_chain_follow)

void chain_load(chain *c, work *w, const chain_shape *shape);

/* Blends the chain's rotations into the pose. */
void chain_store(const chain *c, work *w, lanes weight);

/* The rotation nearest to `turn` that a limited joint allows. */
lanes_quat chain_limit(const chain *c, int joint, lanes_quat turn);

/* The root, and the far end of each turning link, in the chain's frame. */
void chain_points(const chain *c, lanes3 *points);

/* Aims each turning link at its far point, root first, and moves the points to where they get. */
void chain_follow(chain *c, lanes3 *points, lane_mask active);

LANES_INLINE bool is_hinge(const chain *c, int joint) {
    return c->shape->joints[joint].kind == TSP_LIMIT_HINGE;
}

/* Gives a joint a rotation, as far as its limit allows. */
LANES_INLINE void chain_set(chain *c, int joint, lanes_quat turn, lane_mask active) {
    if (c->shape->joints[joint].kind != TSP_LIMIT_FREE) {
        turn = chain_limit(c, joint, turn);
    }
    c->links[joint].turn = lq_choose(active, turn, c->links[joint].turn);
}

/* Turns a joint further, by a rotation in its frame. */
LANES_INLINE void chain_turn(chain *c, int joint, lanes_quat by, lane_mask active) {
    chain_set(c, joint, lq_mul(by, c->links[joint].turn), active);
}

/* Turns a joint so that one direction of its frame comes to another. */
LANES_INLINE void chain_aim(chain *c, int joint, lanes3 from, lanes3 to, lane_mask active) {
    if (is_hinge(c, joint)) {
        lanes3 axis = l3_of(c->shape->joints[joint].axis);
        chain_turn(c, joint, lq_about(axis, angle_about(axis, from, to)), active);
    } else {
        chain_turn(c, joint, arc(from, to), active);
    }
}

/* A point of the next joint's frame in this joint's, and the other way. */
LANES_INLINE lanes3 link_out(const link *l, lanes3 point) {
    return lq_rotate(l->turn, l3_times(l->scale, l3_add(l->next, point)));
}

LANES_INLINE lanes3 link_in(const link *l, lanes3 point) {
    lanes3 inverse = {reciprocal(l->scale.x), reciprocal(l->scale.y), reciprocal(l->scale.z)};
    return l3_sub(l3_times(inverse, lq_rotate(lq_inverse(l->turn), point)), l->next);
}

/* Moves `frame` from a joint to the next. */
LANES_INLINE void link_step(const link *l, int joint, affine *frame) {
    affine local = affine_of(L3_ZERO, l->turn, l->scale);
    local.origin = affine_direction(&local, l->next);
    *frame = joint == 0 ? local : affine_mul(frame, &local);
}

#endif
