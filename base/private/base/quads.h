/* Transposes between SIMD lanes and arrays of structures, four floats (a quad) at a time. */
#ifndef BASE_QUADS_H
#define BASE_QUADS_H

#include "base/lanes3d.h"

typedef float quad __attribute__((vector_size(16)));

#define QUADS (LANES / 4)

/* The same shuffle in every quad. Indices 0 to 3 name floats of a, and LANES more those of b. */
#define QUAD_INDICES(first, i, j, k, l) (first) + (i), (first) + (j), (first) + (k), (first) + (l)
#if LANES == 16
#define EACH_QUAD(a, b, ...)                                                                       \
    __builtin_shufflevector(a, b, QUAD_INDICES(0, __VA_ARGS__), QUAD_INDICES(4, __VA_ARGS__),      \
                            QUAD_INDICES(8, __VA_ARGS__), QUAD_INDICES(12, __VA_ARGS__))
#elif LANES == 8
#define EACH_QUAD(a, b, ...)                                                                       \
    __builtin_shufflevector(a, b, QUAD_INDICES(0, __VA_ARGS__), QUAD_INDICES(4, __VA_ARGS__))
#else
#define EACH_QUAD(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#endif

LANES_INLINE quad quad_load(const float *from) {
    quad value;
    memcpy(&value, from, sizeof value);
    return value;
}

/* One quad, repeated across the vector. */
LANES_INLINE lanes quad_repeat(const float *from) {
#if LANES == 16
    return _mm512_broadcast_f32x4(quad_load(from));
#elif LANES == 8
    return _mm256_broadcast_ps((const __m128 *)from);
#else
    return quad_load(from);
#endif
}

/* One quad at the end of a vector. The other lanes are −0, which changes no bit when added. */
LANES_INLINE lanes quad_at_end(const float *from) {
#if LANES == 16
    return _mm512_insertf32x4(splat(-0.0F), quad_load(from), 3);
#elif LANES == 8
    return _mm256_insertf128_ps(splat(-0.0F), quad_load(from), 1);
#else
    return quad_load(from);
#endif
}

/* Fills each quad with its float number `place`, from 0 to 3. */
LANES_INLINE lanes quads_splat(lanes v, int place) {
    return place == 0   ? EACH_QUAD(v, v, 0, 0, 0, 0)
           : place == 1 ? EACH_QUAD(v, v, 1, 1, 1, 1)
           : place == 2 ? EACH_QUAD(v, v, 2, 2, 2, 2)
                        : EACH_QUAD(v, v, 3, 3, 3, 3);
}

/* Treats QUADS vectors as a square of quads, and transposes it. */
LANES_INLINE void swap_quads(lanes v[QUADS]) {
#if LANES == 16
    lanes even01 = _mm512_shuffle_f32x4(v[0], v[1], 0x88);
    lanes odd01 = _mm512_shuffle_f32x4(v[0], v[1], 0xDD);
    lanes even23 = _mm512_shuffle_f32x4(v[2], v[3], 0x88);
    lanes odd23 = _mm512_shuffle_f32x4(v[2], v[3], 0xDD);
    v[0] = _mm512_shuffle_f32x4(even01, even23, 0x88);
    v[1] = _mm512_shuffle_f32x4(odd01, odd23, 0x88);
    v[2] = _mm512_shuffle_f32x4(even01, even23, 0xDD);
    v[3] = _mm512_shuffle_f32x4(odd01, odd23, 0xDD);
#elif LANES == 8
    lanes low = __builtin_shufflevector(v[0], v[1], 0, 1, 2, 3, 8, 9, 10, 11);
    v[1] = __builtin_shufflevector(v[0], v[1], 4, 5, 6, 7, 12, 13, 14, 15);
    v[0] = low;
#else
    (void)v;
#endif
}

/* Transposes the 4 × 4 floats in each quad of four vectors. */
LANES_INLINE void quads_transpose(lanes v[4]) {
    lanes low01 = EACH_QUAD(v[0], v[1], 0, LANES, 1, LANES + 1);
    lanes high01 = EACH_QUAD(v[0], v[1], 2, LANES + 2, 3, LANES + 3);
    lanes low23 = EACH_QUAD(v[2], v[3], 0, LANES, 1, LANES + 1);
    lanes high23 = EACH_QUAD(v[2], v[3], 2, LANES + 2, 3, LANES + 3);
    v[0] = EACH_QUAD(low01, low23, 0, 1, LANES, LANES + 1);
    v[1] = EACH_QUAD(low01, low23, 2, 3, LANES + 2, LANES + 3);
    v[2] = EACH_QUAD(high01, high23, 0, 1, LANES, LANES + 1);
    v[3] = EACH_QUAD(high01, high23, 2, 3, LANES + 2, LANES + 3);
}

/* Quad q of the result comes from items[4 q] + offset. */
LANES_INLINE lanes quads_load(const float *const *items, int offset) {
#if LANES == 16
    lanes v = _mm512_insertf32x4(quad_repeat(items[0] + offset), quad_load(items[4] + offset), 1);
    v = _mm512_insertf32x4(v, quad_load(items[8] + offset), 2);
    return _mm512_insertf32x4(v, quad_load(items[12] + offset), 3);
#elif LANES == 8
    return _mm256_loadu2_m128(items[4] + offset, items[0] + offset);
#else
    return quad_load(items[0] + offset);
#endif
}

/* Lane i of parts[k] becomes items[i][offset + k], for LANES items. */
LANES_INLINE void lanes_gather4(const float *const *items, int offset, lanes parts[4]) {
    parts[0] = quads_load(items, offset);
    parts[1] = quads_load(items + 1, offset);
    parts[2] = quads_load(items + 2, offset);
    parts[3] = quads_load(items + 3, offset);
    quads_transpose(parts);
}

/* The inverse of the gather: holds a quad (a, b, c, d) for each lane, which quad_of() finds. */
typedef struct quad_table {
    _Alignas(lanes) float floats[4][LANES];
} quad_table;

LANES_INLINE void quad_table_fill(quad_table *table, lanes a, lanes b, lanes c, lanes d) {
    lanes parts[4] = {a, b, c, d};
    quads_transpose(parts);
    lanes_store(table->floats[0], parts[0]);
    lanes_store(table->floats[1], parts[1]);
    lanes_store(table->floats[2], parts[2]);
    lanes_store(table->floats[3], parts[3]);
}

LANES_INLINE const float *quad_of(const quad_table *table, int lane) {
    return &table->floats[lane & 3][lane & ~3];
}

/* An affine matrix for each lane. parts[i][r] is row r of QUADS columns, with one quad for each
 * column; the quads hold four lanes. table_index() gives i. */
typedef struct affine_table {
    lanes parts[4][3];
} affine_table;

/* Where a lane's columns are, from `column` on, which is a multiple of QUADS. */
LANES_INLINE int table_index(int lane, int column) {
    return column + lane / 4;
}

LANES_INLINE void affine_table_fill(affine_table *table, const lanes3 axes[3], lanes3 origin) {
    lanes rows[3][4] = {{axes[0].x, axes[1].x, axes[2].x, origin.x},
                        {axes[0].y, axes[1].y, axes[2].y, origin.y},
                        {axes[0].z, axes[1].z, axes[2].z, origin.z}};
#pragma GCC unroll 3
    for (int line = 0; line < 3; line++) {
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++) {
            if (i % QUADS == 0) {
                swap_quads(rows[line] + i);
            }
            table->parts[i][line] = rows[line][i];
        }
    }
}

/* Writes each lane's matrix, as 16 column-major floats. */
LANES_INLINE void affine_store(float *const *matrices, const affine_table *table) {
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        int column = i - i % QUADS;
        lanes bottom = keep(mask_from_bits(0xF000U >> (4 * column)), splat(1));
        lanes parts[4] = {table->parts[i][0], table->parts[i][1], table->parts[i][2], bottom};
        quads_transpose(parts);
#pragma GCC unroll 4
        for (int place = 0; place < 4; place++) {
            lanes_store(matrices[i % QUADS * 4 + place] + 4 * column, parts[place]);
        }
    }
}

/* product = parent · the matrix of `lane`; both are 16 column-major floats, and must differ. */
LANES_INLINE void affine_concatenate(float *product, const float *parent, const affine_table *table,
                                     int lane) {
    lanes x = quad_repeat(parent);
    lanes y = quad_repeat(parent + 4);
    lanes z = quad_repeat(parent + 8);
    lanes origin = quad_at_end(parent + 12);
#pragma GCC unroll 4
    for (int column = 0; column < 4; column += QUADS) {
        const lanes *rows = table->parts[table_index(lane, column)];
        lanes sum = x * quads_splat(rows[0], lane % 4) + y * quads_splat(rows[1], lane % 4);
        lanes rest = z * quads_splat(rows[2], lane % 4);
        if (column + QUADS == 4) {
            rest += origin;
        }
        lanes_store(product + 4 * column, sum + rest);
    }
}

#endif
