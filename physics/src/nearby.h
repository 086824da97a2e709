/* Visits the BVH leaves of the triangles near a moving body. */
#ifndef PHYSICS_NEARBY_H
#define PHYSICS_NEARBY_H

#include "stages.h"

typedef void leaf_visitor(void *context, uint32_t ground, const leaf *found);

/* Visits the leaves of all static grounds that meet a box, searching the trees from their tops. */
void tspi_search_leaves(const tsp_world *world, const aabb *box, leaf_visitor *visit,
                        void *context);

/* The same for a box inside a body's fat AABB, using the body's cache. Each ground's leaves come in
 * the same order either way. */
static inline void visit_leaves(const tsp_world *world, uint32_t index, const aabb *box,
                                leaf_visitor *visit, void *context) {
    const body *self = &world->bodies[index];
    if (self->block_count > NEAR_BLOCKS) {
        tspi_search_leaves(world, box, visit, context);
        return;
    }
    for (const near_block *near = self->blocks; near < self->blocks + self->block_count; near++) {
        const mesh *triangles = world->bodies[near->ground].mesh;
        for (unsigned bits = world->meets_box(&triangles->tree.blocks[near->block], box); bits;) {
            visit(context, near->ground, &triangles->leaves[near->block * BLOCK + take_bit(&bits)]);
        }
    }
}

/* How far a small rotation vector moves the corners of a body's bounds, along its own axes. */
static inline dvec3 corner_travel(const body *self, dvec3 turn) {
    dvec3 arm = dv_add(dv_abs(self->bounds_centre), self->bounds_half);
    turn = dv_abs(turn);
    return dv3(turn.y * arm.z + turn.z * arm.y, turn.z * arm.x + turn.x * arm.z,
               turn.x * arm.y + turn.y * arm.x);
}

/* A conservative passes_within: it may return true wrongly, but needs no slow division. */
static inline bool may_pass_within(dvec3 from, dvec3 travel, double reach) {
    dvec3 half = dv_abs(dv_scale(travel, 0.5));
    double most = reach + (half.x + half.y + half.z);
    return dv_length2(dv_add_scaled(from, travel, 0.5)) <= most * most;
}

/* A moving oriented box, in the forms that the tree's and the leaves' tests need. */
typedef struct moving_box {
    dvec3 centre;
    aabb bounds;
    leaf_box turned;
} moving_box;

static inline void set_moving_box(moving_box *box, dvec3 centre, const dmat3 *axes, dvec3 half,
                                  dvec3 travel) {
    box->centre = centre;
    box->bounds = aabb_swept(centre, travel, enclosing_half_size(axes, half));
    box->turned.half = dv_to_float(half);
    box->turned.travel = dv_to_float(dm_unapply(axes, travel));
    box->turned.is_ray = false;
    frame_set_axes(&box->turned.frame, axes);
}

/* A bit for each triangle of a leaf that the box may hit. */
static inline unsigned triangles_near(const tsp_world *world, moving_box *box, uint32_t ground,
                                      const leaf *found) {
    frame_set_origin(&box->turned.frame, dv_sub(box->centre, world->rigids[ground].position));
    return world->leaf_meets_box(found, &box->turned);
}

#endif
