/* A chain on its way to a goal. Points are in the chain's frame unless noted. */
#ifndef SKELETON_REACH_H
#define SKELETON_REACH_H

#include "chain.h"

typedef struct reach {
    const ik_shape *shape;
    lanes3 goal;
    lanes3 pole;       /* zero without one */
    lanes3 elbow_side; /* in the middle joint's frame: a hair to the outside of its bend */
    lanes tolerance;   /* squared, as is the miss */
    lanes miss;
    lane_mask active; /* the lanes that are not there yet */
    chain c;
} reach;

LANES_INLINE void measure(reach *r, lanes3 reached) {
    r->miss = choose(r->active, l3_square(l3_sub(reached, r->goal)), r->miss);
    r->active &= r->miss > r->tolerance;
}

/* A pose to go back to. */
typedef struct attempt {
    lanes_quat turns[TSP_MAX_CHAIN];
    lanes3 elbow_side;
    lanes miss;
} attempt;

static inline void remember(const reach *r, attempt *kept) {
    for (int joint = 0; joint < r->c.shape->turning; joint++) {
        kept->turns[joint] = r->c.links[joint].turn;
    }
    kept->elbow_side = r->elbow_side;
    kept->miss = r->miss;
}

static inline void go_back(reach *r, const attempt *kept, lane_mask where) {
    for (int joint = 0; joint < r->c.shape->turning; joint++) {
        r->c.links[joint].turn = lq_choose(where, kept->turns[joint], r->c.links[joint].turn);
    }
    r->elbow_side = l3_choose(where, kept->elbow_side, r->elbow_side);
    r->miss = choose(where, kept->miss, r->miss);
}

#define polish KERNEL(tspi_polish)

/* Rounds of damped least squares, for as long as they help. When `hurried` they grow bolder, and
 * stop once they crawl; the pose then trembles from frame to frame unless it reaches the goal. */
void polish(reach *r, bool hurried);

#endif
