/* What the kernels work on: the copy of the pose, for one skeleton in each lane. */
#ifndef SKELETON_WORK_H
#define SKELETON_WORK_H

#include "geometry.h"
#include "store.h"

typedef struct bone_lanes {
    lanes_pose local;
    lanes3 stretch; /* the product of its expanders so far */
    affine placed;  /* in the skeleton's frame; read it through work_frame() */
} bone_lanes;

_Static_assert(sizeof(bone_lanes) == BONE_FLOATS * sizeof(lanes), "a room must hold its bones");

/* Spare lanes repeat the last skeleton. No lane's result may depend on another lane. */
typedef struct work {
    const tsp_rig *rig;
    const drawn_scene *drawn;
    void *const *rooms;
    int count;
    int32_t placed; /* the bones of lower rank have their frames up to date */
    tsp_skeleton *skeletons[LANES];
    tsp_modifier *modifiers[LANES]; /* those being run */
    affine world;
    inverse_affine from_world;
} work;

/* NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name being declared. */
#define FOR_LANES(lane) for (int lane = 0; (lane) < LANES; (lane)++)

#define work_frame KERNEL(tspi_work_frame)
#define work_anchor KERNEL(tspi_work_anchor)
#define run_ik KERNEL(tspi_run_ik)
#define run_look_at KERNEL(tspi_run_look_at)
#define run_spring KERNEL(tspi_run_spring)

/* A bone in the skeleton's frame, as the stack has it so far. */
const affine *work_frame(work *w, int32_t bone);

/* The frames of anchors, moved to their points, in the skeleton's frame. Returns the lanes whose
 * node is still there. */
lane_mask work_anchor(work *w, const tsp_anchor *const anchors[LANES], affine *frame);

/* `weight` is the influence, and 0 where the modifier is off. */
void run_ik(work *w, lanes weight);
void run_look_at(work *w, lanes weight);
void run_spring(work *w, lanes weight);

LANES_INLINE bone_lanes *work_bone(const work *w, int32_t bone) {
    return (bone_lanes *)w->rooms[(uint32_t)bone % ROOMS] + (uint32_t)bone / ROOMS;
}

/* Call after changing a bone's local pose. */
LANES_INLINE void work_touch(work *w, int32_t bone) {
    w->placed = w->placed < w->rig->ranks[bone] ? w->placed : w->rig->ranks[bone];
}

LANES_INLINE lane_mask work_target(work *w, affine *frame) {
    const tsp_anchor *targets[LANES];
    FOR_LANES(lane) {
        targets[lane] = &w->modifiers[lane]->target;
    }
    return work_anchor(w, targets, frame);
}

/* Between `size` bytes of lanes, a multiple of four, and the floats at `offset` in each row. */
LANES_INLINE void gather(const float *const rows[LANES], int offset, void *to, size_t size) {
#pragma GCC unroll 5
    for (size_t first = 0; first < size / sizeof(lanes); first += 4) {
        lanes_gather4(rows, offset + (int)first, (lanes *)to + first);
    }
}

LANES_INLINE void scatter(float *const rows[LANES], int offset, const void *from, size_t size) {
    quad_table tables[4];
    size_t quads = size / sizeof(quad_table);
#pragma GCC unroll 4
    for (size_t i = 0; i < quads; i++) {
        const lanes *parts = (const lanes *)from + 4 * i;
        quad_table_fill(&tables[i], parts[0], parts[1], parts[2], parts[3]);
    }
#pragma GCC unroll 16
    for (int lane = LANES - 1; lane >= 0; lane--) { /* so that no spare lane has the last word */
        float *row = rows[lane] + offset;
#pragma GCC unroll 4
        for (size_t i = 0; i < quads; i++) {
            memcpy(row + 4 * i, quad_of(&tables[i], lane), sizeof(quad));
        }
    }
}

/* One tsp_mat4 in each lane. */
typedef struct matrix_lanes {
    lanes_quat columns[4];
} matrix_lanes;

LANES_INLINE affine gather_matrices(const float *const rows[LANES]) {
    matrix_lanes m;
    gather(rows, 0, &m, sizeof m);
    return (affine){{m.columns[0].v, m.columns[1].v, m.columns[2].v}, m.columns[3].v};
}

LANES_INLINE void scatter_matrices(float *const rows[LANES], int offset, const affine *frame) {
    matrix_lanes m = {{{frame->axes[0], splat(0)},
                       {frame->axes[1], splat(0)},
                       {frame->axes[2], splat(0)},
                       {frame->origin, splat(1)}}};
    scatter(rows, offset, &m, sizeof m);
}

#endif
