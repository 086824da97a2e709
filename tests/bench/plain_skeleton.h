/* The baseline of the skeleton/ rows: one chain of bones with one modifier, written with cglm as a
 * C programmer would write it. It has the same solvers as ours, but no scale, limits or checks. */
#ifndef BENCH_PLAIN_SKELETON_H
#define BENCH_PLAIN_SKELETON_H

#include <truespin/ik.h>
#include <truespin/spring.h>

enum {
    JOINTS = 5,
    ITERATIONS = 4,
    SPRING = -1 /* in place of a tsp_ik_solver */
};

/* What the scene gives a skeleton in a frame. */
typedef struct skeleton_inputs {
    tsp_mat4 world;
    tsp_vec3 target; /* in the world */
    tsp_vec3 pole;   /* in the skeleton's frame */
} skeleton_inputs;

typedef struct plain_skeletons plain_skeletons;

/* Release them with free(). */
plain_skeletons *plain_skeletons_create(size_t count, int solver, const tsp_pose rest[JOINTS],
                                        tsp_spring_settings spring);

/* Stores a tick: the bones now go from their last poses to these. */
void plain_skeleton_set_poses(plain_skeletons *all, size_t index, const tsp_pose poses[JOINTS]);

/* Blends each skeleton's poses, runs its solver, and computes its bone and skin matrices. */
void plain_skeletons_update(plain_skeletons *all, const skeleton_inputs *inputs, float fraction,
                            float seconds);

tsp_mat4 plain_skin_matrix(const plain_skeletons *all, size_t index, int joint);

#endif
