/* The way of each step through a tick, in blocks for the kernel. */
#ifndef RECORD_STEPS_H
#define RECORD_STEPS_H

#include "tape.h"

#include "base/dispatch.h"

/* What is off the diagonal of a stretch whose diagonal is the scale: xy, xz and yz above it, and
 * their mirror images below. */
typedef struct shear_block {
    _Alignas(TSP_ALIGNMENT) float upper[3][BLOCK];
    float upper_change[3][BLOCK];
    float lower[3][BLOCK];
    float lower_change[3][BLOCK];
} shear_block;

/* Each part is its start plus t times its change. */
typedef struct step_block {
    _Alignas(TSP_ALIGNMENT) float position[3][BLOCK];
    float travel[3][BLOCK];
    float scale[3][BLOCK];
    float growth[3][BLOCK];
    float rotation[4][BLOCK];  /* a quaternion, or Euler angles as in a step */
    float turn[3][BLOCK];      /* half the rotation vector that follows it, or the angles' change */
    unsigned euler;            /* a bit for each step that has Euler angles */
    unsigned own_matrix;       /* and for each whose matrix is written for it before the sweep */
    unsigned raw;              /* and for each raw matrix whose poses do not give its way */
    const shear_block *shears; /* NULL if none has any */
} step_block;

static inline tsp_vec3 block_get(const float rows[3][BLOCK], uint32_t lane) {
    return tsp_v3(rows[0][lane], rows[1][lane], rows[2][lane]);
}

static inline void block_set(float rows[3][BLOCK], uint32_t lane, tsp_vec3 v) {
    rows[0][lane] = v.x;
    rows[1][lane] = v.y;
    rows[2][lane] = v.z;
}

static inline void block_set_rotation(step_block *block, uint32_t lane, tsp_quat q) {
    block_set(block->rotation, lane, tsp_v3(q.x, q.y, q.z));
    block->rotation[3][lane] = q.w;
}

/* Returns the first step that holds a number which is not finite or is past TSP_MAX_VALUE, or
 * NONE. */
KERNEL_DECLARE(uint32_t, tspi_solve_steps,
               (const tape *now, const tape *before, const uint32_t *matches, step_block *blocks));

KERNEL_DECLARE(void, tspi_draw_steps,
               (const tape *now, const step_block *blocks, float t, tsp_mat4 *matrices));

#endif
