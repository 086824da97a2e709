/* Random numbers and Perlin noise, which are the same on every platform. */
#include "kit.h"

/* stb_perlin has no switch to make its functions static, so they take our prefix. */
#define stb_perlin_noise3 tspi_perlin_noise3
#define stb_perlin_noise3_internal tspi_perlin_noise3_internal
#define stb_perlin_noise3_seed tspi_perlin_noise3_seed
#define stb_perlin_noise3_wrap_nonpow2 tspi_perlin_noise3_wrap_nonpow2
#define stb_perlin_ridge_noise3 tspi_perlin_ridge_noise3
#define stb_perlin_fbm_noise3 tspi_perlin_fbm_noise3
#define stb_perlin_turbulence_noise3 tspi_perlin_turbulence_noise3
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#define STB_PERLIN_IMPLEMENTATION
#include <stb_perlin.h>

float tsp_noise(tsp_vec3 point, int period, int seed) {
    return stb_perlin_noise3_seed(point.x, point.y, point.z, period, period, period, seed);
}

/* This is the linear congruential generator of POSIX's drand48(), which Windows lacks. */
double tsp_random(uint64_t *seed) {
    const uint64_t modulus = UINT64_C(1) << 48;
    *seed = (*seed * UINT64_C(0x5deece66d) + 11) % modulus;
    return (double)*seed / (double)modulus;
}
