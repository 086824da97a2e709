/* Particles in blocks, and the kernels that move them. */
#ifndef INTERP_PARTICLES_H
#define INTERP_PARTICLES_H

#include <truespin/particles.h>

#include "base/dispatch.h"

/* As at the start of the tick. One that is born later in it has a negative age. */
typedef struct particle_block {
    _Alignas(64) float position[3][BLOCK];
    float velocity[3][BLOCK];
    float age[BLOCK];
    float ageing[BLOCK]; /* 1 / lifetime */
} particle_block;

/* What `seconds` do to any particle. Drag is linear, so this is exact:
 * position += coast · velocity + fall, and velocity = kept · velocity + gain. */
typedef struct flight {
    float seconds, coast, kept;
    tsp_vec3 fall, gain;
} flight;

KERNEL_DECLARE(void, tspi_particles_move, (particle_block * blocks, size_t count, const flight *f));

/* Returns how many are alive. `drawn` needs room for whole blocks. */
KERNEL_DECLARE(size_t, tspi_particles_place,
               (const particle_block *blocks, size_t count, const flight *f, tsp_particle *drawn));

#endif
