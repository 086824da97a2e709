/* The way of each step through a tick, in blocks for the kernel. */
#ifndef RECORD_STEPS_H
#define RECORD_STEPS_H

#include "tape.h"

#include "base/dispatch.h"

/* Each part is its start plus t times its change. */
typedef struct step_block {
    _Alignas(TSP_ALIGNMENT) float position[3][BLOCK];
    float travel[3][BLOCK];
    float scale[3][BLOCK];
    float growth[3][BLOCK];
    float rotation[4][BLOCK]; /* a quaternion, or Euler angles as in a step */
    float turn[3][BLOCK];     /* half the rotation vector that follows it, or the angles' change */
    unsigned euler;           /* a bit for each step that has Euler angles */
    unsigned own_matrix;      /* and for each whose matrix is written for it before the sweep */
} step_block;

/* Returns the first step that holds a number which is not finite or is past TSP_MAX_VALUE, or
 * NONE. */
KERNEL_DECLARE(uint32_t, tspi_solve_steps,
               (const tape *now, const tape *before, const uint32_t *matches, step_block *blocks));

KERNEL_DECLARE(void, tspi_draw_steps,
               (const tape *now, const step_block *blocks, float t, tsp_mat4 *matrices));

#endif
