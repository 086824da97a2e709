/* The state of a kernel call: a working copy of the pose, for one skeleton in each SIMD lane. */
#ifndef SKELETON_POSE_BATCH_H
#define SKELETON_POSE_BATCH_H

#include "geometry.h"
#include "skeleton_data.h"

typedef struct bone_lanes {
    lanes_pose local;
    lanes3 stretch; /* the product of the scales of its expanders so far */
    union {
        affine model; /* in the skeleton's frame; read it through bone_frame() */
        slerp blend;  /* before that, while the pose is blended */
    };
} bone_lanes;

_Static_assert(sizeof(bone_lanes) == BONE_FLOATS * sizeof(lanes), "BONE_FLOATS is right");

/* Unused lanes repeat the last skeleton. No lane's result may depend on another lane, so that a
 * batch gives the same results as single calls. */
typedef struct pose_batch {
    const tsp_rig *rig;
    const drawn_scene *drawn;
    void *const *scratch;
    int count;
    int32_t valid_frames; /* this many bones, parents first, have an up-to-date `model` */
    tsp_skeleton *skeletons[LANES];
    tsp_modifier *modifiers[LANES]; /* the modifier that is running in each lane */
    affine world;
    inverse_affine from_world;
} pose_batch;

/* NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name being declared. */
#define FOR_LANES(lane) for (int lane = 0; (lane) < LANES; (lane)++)

#define bone_frame KERNEL(tspi_bone_frame)
#define resolve_anchors KERNEL(tspi_resolve_anchors)
#define run_ik KERNEL(tspi_run_ik)
#define run_look_at KERNEL(tspi_run_look_at)
#define run_spring KERNEL(tspi_run_spring)

/* A bone's transform in the skeleton's frame, after the modifiers that have run so far. */
const affine *bone_frame(pose_batch *batch, int32_t bone);

/* Finds each lane's anchor in the skeleton's frame: the axes of its node or bone, with the origin
 * at its offset. Returns the lanes whose node still exists. */
lane_mask resolve_anchors(pose_batch *batch, const tsp_anchor *const anchors[LANES], affine *frame);

/* These run one modifier in each lane. `weight` is its influence, or 0 where it is switched off. */
void run_ik(pose_batch *batch, lanes weight);
void run_look_at(pose_batch *batch, lanes weight);
void run_spring(pose_batch *batch, lanes weight);

/* A bone of the working pose. The bones are dealt out in turn over the scratch parts. */
LANES_INLINE bone_lanes *batch_bone(const pose_batch *batch, int32_t bone) {
    return (bone_lanes *)batch->scratch[(uint32_t)bone % SCRATCH_PARTS] +
           (uint32_t)bone / SCRATCH_PARTS;
}

/* Call this after changing a bone's local pose, so that the frames that depend on it are
 * recomputed. */
LANES_INLINE void invalidate_bone(pose_batch *batch, int32_t bone) {
    batch->valid_frames = batch->valid_frames < batch->rig->ranks[bone] ? batch->valid_frames
                                                                        : batch->rig->ranks[bone];
}

/* resolve_anchors() for the targets of the running modifiers. */
LANES_INLINE lane_mask resolve_targets(pose_batch *batch, affine *frame) {
    const tsp_anchor *targets[LANES];
    FOR_LANES(lane) {
        targets[lane] = &batch->modifiers[lane]->target;
    }
    return resolve_anchors(batch, targets, frame);
}

/* Transposes floats, from `offset` in each lane's row, into `size` bytes of vectors at `to`. The
 * number of vectors must be a multiple of four. */
LANES_INLINE void gather(const float *const rows[LANES], int offset, void *to, size_t size) {
#pragma GCC unroll 5
    for (size_t first = 0; first < size / sizeof(lanes); first += 4) {
        lanes_gather4(rows, offset + (int)first, (lanes *)to + first);
    }
}

/* The reverse of gather(), for at most 16 vectors. */
LANES_INLINE void scatter(float *const rows[LANES], int offset, const void *from, size_t size) {
    quad_table tables[4];
    size_t quads = size / sizeof(quad_table);
#pragma GCC unroll 4
    for (size_t i = 0; i < quads; i++) {
        const lanes *parts = (const lanes *)from + 4 * i;
        quad_table_fill(&tables[i], parts[0], parts[1], parts[2], parts[3]);
    }
#pragma GCC unroll 16
    FOR_LANES(lane) {
        float *row = rows[lane] + offset;
#pragma GCC unroll 4
        for (size_t i = 0; i < quads; i++) {
            memcpy(row + 4 * i, quad_of(&tables[i], lane), sizeof(quad));
        }
    }
}

/* Loads one tsp_mat4 into each lane. */
LANES_INLINE affine gather_matrices(const float *const rows[LANES]) {
    lanes_quat columns[4];
    gather(rows, 0, columns, sizeof columns);
    return (affine){{columns[0].v, columns[1].v, columns[2].v}, columns[3].v};
}

/* Stores each lane's transform as a tsp_mat4, `offset` floats into that lane's row. */
LANES_INLINE void scatter_matrices(const pose_batch *batch, float *const rows[LANES], int offset,
                                   const affine *frame) {
    if (batch->count == 1) {
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++) {
            lanes3 v = i < 3 ? frame->axes[i] : frame->origin;
            memcpy(rows[0] + offset + 4 * i, &(quad){v.x[0], v.y[0], v.z[0], i == 3}, sizeof(quad));
        }
        return;
    }
    float *matrices[LANES];
    FOR_LANES(lane) {
        matrices[lane] = rows[lane] + offset;
    }
    affine_table table;
    affine_table_fill(&table, frame->axes, frame->origin);
    affine_store(matrices, &table);
}

#endif
