/* SIMD vectors of floats for kernels, as wide as the instruction set being built.
 *
 * Everything here is made of correctly rounded operations in a fixed order, so a lane's result
 * is the same at every width. Arithmetic and comparisons are the compiler's own operators, so a
 * processor that is not named here needs no code of its own. */
#ifndef BASE_LANES_H
#define BASE_LANES_H

#include "base/dispatch.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#elif defined(__wasm_simd128__)
#include <wasm_simd128.h>
#endif

#if defined(__AVX512F__)
#define LANES 16
#define X86(operation) _mm512_##operation##_ps
#elif defined(__AVX2__)
#define LANES 8
#define X86(operation) _mm256_##operation##_ps
#else
#define LANES 4
#define X86(operation) _mm_##operation##_ps
#endif

#define LANES_INLINE static inline __attribute__((always_inline))

typedef float lanes __attribute__((vector_size(4 * LANES)));
/* All ones or all zeros in each lane, as comparisons give. */
typedef int32_t lane_mask __attribute__((vector_size(4 * LANES)));

/* The same value in every lane. */
LANES_INLINE lanes splat(float value) {
    return value - (lanes){0};
}

LANES_INLINE lanes lanes_load(const float *from) {
    lanes value;
    memcpy(&value, from, sizeof value);
    return value;
}

LANES_INLINE void lanes_store(float *to, lanes value) {
    memcpy(to, &value, sizeof value);
}

/* `yes` in the lanes where the condition holds, and `no` in the others. */
LANES_INLINE lanes choose(lane_mask condition, lanes yes, lanes no) {
    return (lanes)((condition & (lane_mask)yes) | (~condition & (lane_mask)no));
}

/* `value` where the condition holds, and zero elsewhere. */
LANES_INLINE lanes keep(lane_mask condition, lanes value) {
    return (lanes)(condition & (lane_mask)value);
}

/* Bit i is set if the condition holds in lane i. */
LANES_INLINE unsigned mask_bits(lane_mask condition) {
#if LANES == 16
    return _mm512_movepi32_mask((__m512i)condition);
#elif defined(__x86_64__)
    return (unsigned)X86(movemask)((lanes)condition);
#elif defined(__wasm_simd128__)
    return wasm_i32x4_bitmask((v128_t)condition);
#else
    lane_mask bits = condition & (lane_mask){1, 2, 4, 8};
    return (unsigned)(bits[0] | bits[1] | bits[2] | bits[3]);
#endif
}

LANES_INLINE bool in_all_lanes(lane_mask condition) {
    return mask_bits(condition) == (1U << LANES) - 1;
}

/* The inverse of mask_bits(). */
LANES_INLINE lane_mask mask_from_bits(unsigned bits) {
    static const int32_t each[BLOCK] = {1,   2,   4,    8,    16,   32,   64,    128,
                                        256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
    lane_mask bit;
    memcpy(&bit, each, sizeof bit);
    return (bit & (int32_t)bits) != 0;
}

/* These two give b if either is NaN. */
LANES_INLINE lanes lanes_min(lanes a, lanes b) {
#if defined(__x86_64__)
    return X86(min)(a, b);
#elif defined(__wasm_simd128__)
    return (lanes)wasm_f32x4_pmin((v128_t)b, (v128_t)a);
#else
    return choose(a < b, a, b);
#endif
}

LANES_INLINE lanes lanes_max(lanes a, lanes b) {
#if defined(__x86_64__)
    return X86(max)(a, b);
#elif defined(__wasm_simd128__)
    return (lanes)wasm_f32x4_pmax((v128_t)b, (v128_t)a);
#else
    return choose(a > b, a, b);
#endif
}

/* NaN becomes `low`. */
LANES_INLINE lanes lanes_clamp(lanes value, float low, float high) {
    return lanes_min(lanes_max(value, splat(low)), splat(high));
}

LANES_INLINE lanes lanes_sqrt(lanes value) {
#if defined(__x86_64__)
    return X86(sqrt)(value);
#elif defined(__aarch64__)
    return (lanes)vsqrtq_f32((float32x4_t)value);
#elif defined(__wasm_simd128__)
    return (lanes)wasm_f32x4_sqrt((v128_t)value);
#else
    return (lanes){sqrtf(value[0]), sqrtf(value[1]), sqrtf(value[2]), sqrtf(value[3])};
#endif
}

LANES_INLINE lanes lanes_abs(lanes value) {
    return (lanes)((lane_mask)value & INT32_MAX);
}

/* `value`, negated where `sign` is negative. */
LANES_INLINE lanes times_sign(lanes value, lanes sign) {
    return (lanes)((lane_mask)value ^ ((lane_mask)sign & INT32_MIN));
}

/* Adding this to a number under 2^22 leaves the nearest integer in the low bits. */
#define ROUNDER 0x1.8p23F

/* The nearest integer, for magnitudes under 2^22. */
LANES_INLINE lanes lanes_round(lanes value) {
    return (value + ROUNDER) - ROUNDER;
}

/* sin(x) / x and cos(x) from x², for |x| up to π/2: Taylor series, exact to a float there. */
LANES_INLINE lanes sinc_of_square(lanes x2) {
    lanes high = 1.0F / 362880 - x2 * (1.0F / 39916800);
    return (1 - x2 * (1.0F / 6)) + (x2 * x2) * ((1.0F / 120 - x2 * (1.0F / 5040)) + x2 * x2 * high);
}

LANES_INLINE lanes cos_of_square(lanes x2) {
    lanes x4 = x2 * x2;
    lanes high = (1.0F / 40320 - x2 * (1.0F / 3628800)) + x4 * (1.0F / 479001600);
    return (1 - x2 * 0.5F) + x4 * ((1.0F / 24 - x2 * (1.0F / 720)) + x4 * high);
}

/* An angle less its nearest multiple of π. `sign` is negative where that multiple is odd. */
typedef struct reduced_angle {
    lanes rest, sign;
} reduced_angle;

/* Cody–Waite range reduction: π is split so that multiples of its first part are exact. */
LANES_INLINE reduced_angle reduce_angle(lanes angle) {
    typedef uint32_t bits __attribute__((vector_size(sizeof(lanes))));
    lanes shifted = angle * 0.318309886F + ROUNDER;
    lanes half_turns = shifted - ROUNDER;
    return (reduced_angle){
        lanes_clamp((angle - half_turns * 3.140625F) - half_turns * 9.67653590e-4F, -2, 2),
        (lanes)((bits)shifted << 31)};
}

LANES_INLINE void reduced_sincos(reduced_angle angle, lanes *sine, lanes *cosine) {
    lanes x = angle.rest;
    *sine = (lanes)((lane_mask)(x * sinc_of_square(x * x)) ^ (lane_mask)angle.sign);
    *cosine = (lanes)((lane_mask)cos_of_square(x * x) ^ (lane_mask)angle.sign);
}

/* Finite for any input, and accurate to a float up to about 10^4 rad. */
LANES_INLINE void lanes_sincos(lanes angle, lanes *sine, lanes *cosine) {
    reduced_sincos(reduce_angle(angle), sine, cosine);
}

/* atan2(y, x), and 0 for (0, 0). */
LANES_INLINE lanes lanes_atan2(lanes y, lanes x) {
    lanes small = lanes_min(lanes_abs(x), lanes_abs(y));
    lanes large = lanes_max(lanes_abs(x), lanes_abs(y));
    /* Past 22.5°, measure from 45° instead, so that the series converges quickly. */
    lane_mask far = small > large * 0.414213562F;
    lanes t = (small - keep(far, large)) / lanes_max(large + keep(far, small), splat(1e-37F));
    lanes t2 = t * t;
    lanes t4 = t2 * t2;
    lanes high = (1.0F / 9 - t2 * (1.0F / 11)) + t4 * (1.0F / 13 - t2 * (1.0F / 17.5F));
    lanes series = (1 - t2 * (1.0F / 3)) + t4 * ((1.0F / 5 - t2 * (1.0F / 7)) + t4 * high);
    lanes angle = t * series + keep(far, splat(0.785398163F));
    angle = choose(lanes_abs(y) > lanes_abs(x), 1.570796327F - angle, angle);
    return times_sign(choose(x < 0, 3.141592654F - angle, angle), y);
}

#endif
