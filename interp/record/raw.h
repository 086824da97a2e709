/* Raw matrices, which are split into poses a block at a time. */
#ifndef RECORD_RAW_H
#define RECORD_RAW_H

#include "tape.h"

#include "base/dispatch.h"

/* The matrices that wait to be split, in the game's layout. */
typedef struct raw_batch {
    _Alignas(TSP_ALIGNMENT) tsp_mat4 matrices[BLOCK];
    uint32_t steps[BLOCK];
    int count;
    /* From the kernel, with a bit for each matrix. */
    float shears[3][BLOCK]; /* xy, xz and yz, as tsp_mat4_decompose() gives them */
    unsigned sheared;
    unsigned unsplit; /* with perspective, flat, much sheared, or not usable at all */
} raw_batch;

/* Writes each matrix's pose to its step; for one that is unsplit, only its position. */
KERNEL_DECLARE(void, tspi_split_matrices, (raw_batch * batch, tsp_layout layout, step *steps));

/* A game's own inverses and products leave rounding in the last row of an affine matrix. */
#define MOST_PERSPECTIVE 1e-7F
#define MOST_W_ERROR 1e-5F

#endif
