/* Evaluates solved curves into poses and matrices, LANES curves at a time. curve.h has the
 * formulas. */
#include "base/quads.h"
#include "interp/hermite_lanes.h"
#include "interp/key_run.h"
#include "interp/lookahead.h"
#include "interp/stages.h"

LANES_INLINE lanes3 hermite3(hermite_basis basis, lanes3 chord, lanes3 lead, lanes3 trail) {
    return (lanes3){hermite(basis, chord.x, lead.x, trail.x),
                    hermite(basis, chord.y, lead.y, trail.y),
                    hermite(basis, chord.z, lead.z, trail.z)};
}

/* What a kink adds to its cubic, in units of lead + trail. */
LANES_INLINE lanes kink_at(const float rows[2][BLOCK], int lane, hermite_basis basis) {
    return kink_offset(
        (kink){lanes_load(rows[KINK_AT] + lane), lanes_load(rows[KINK_WEIGHT] + lane)}, basis);
}

/* This and the other _at functions evaluate one part of LANES curves, from lane `lane` of a block,
 * at the fraction that `basis` was made for. */
LANES_INLINE lanes3 position_at(const curve_block *block, curve_needs needs, int lane,
                                hermite_basis basis) {
    lanes3 start = l3_load(block->position, lane);
    if (!(needs & NEEDS_PATH)) {
        return start;
    }
    lanes3 chord = l3_load(block->path, lane);
    if (!(needs & NEEDS_PATH_BEND)) {
        return l3_add_scaled(start, chord, basis.chord);
    }
    lanes3 lead = l3_load(block->path_lead, lane);
    lanes3 trail = l3_load(block->path_trail, lane);
    lanes3 path = hermite3(basis, chord, lead, trail);
    if (needs & NEEDS_PATH_KINK) {
        path = l3_add_scaled(path, l3_add(lead, trail), kink_at(block->path_kink, lane, basis));
    }
    return l3_add(start, path);
}

LANES_INLINE lanes angle_at(const curve_block *block, curve_needs needs, int lane,
                            hermite_basis basis) {
    lanes lead = lanes_load(block->angle_lead + lane);
    lanes trail = lanes_load(block->angle_trail + lane);
    lanes angle = hermite(basis, lanes_load(block->angle + lane), lead, trail);
    if (needs & NEEDS_ANGLE_KINK) {
        angle += (lead + trail) * kink_at(block->angle_kink, lane, basis);
    }
    return angle;
}

/* The quaternion of a swing, from half of its rotation vector and the square of that. */
LANES_INLINE lanes_quat swing_of(lanes3 half, lanes square, curve_needs needs) {
    lanes sinc = (1 - square * (1.0F / 6)) + (square * square) * (1.0F / 120);
    lanes cosine = (1 - square * 0.5F) + (square * square) * (1.0F / 24 - square * (1.0F / 720));
    if (needs & NEEDS_WIDE_SWING) {
        lane_mask wide = square > NARROW_SWING * NARROW_SWING / 4;
        sinc = choose(wide, sinc_of_square(square), sinc);
        cosine = choose(wide, cos_of_square(square), cosine);
    }
    return (lanes_quat){l3_scale(half, sinc), cosine};
}

/* This one evaluates `vectors` vectors of curves, in stages. */
STAGES void rotations_at(const curve_block *block, curve_needs needs, int lane, int vectors,
                         hermite_basis basis, const curve_lookahead *ahead, lanes_quat *rotations) {
    hermite_basis half = {basis.chord / 2, basis.lead / 2, basis.trail / 2};
    reduced_angle angles[BLOCK_VECTORS];
    lanes_quat spins[BLOCK_VECTORS];
    FOR_VECTORS (v, vectors) {
        rotations[v] = lq_load(block->rotation, lane + v * LANES);
    }
    PREFETCH_ROWS(ahead, position, 7, 0);
    if (!(needs & (NEEDS_ANGLE | NEEDS_SWING))) {
        return;
    }
    FOR_VECTORS (v, vectors) {
        angles[v] = reduce_angle(0.5F * angle_at(block, needs, lane + v * LANES, basis));
    }
    if (needs & NEEDS_SWING) {
        lanes_quat swings[BLOCK_VECTORS];
        FOR_VECTORS (v, vectors) {
            int at = lane + v * LANES;
            swings[v].v = hermite3(half, l3_load(block->swing, at), l3_load(block->swing_lead, at),
                                   l3_load(block->swing_trail, at));
            swings[v].w = l3_dot(swings[v].v, swings[v].v);
        }
        FOR_VECTORS (v, vectors) {
            swings[v] = swing_of(swings[v].v, swings[v].w, needs);
        }
        FOR_VECTORS (v, vectors) {
            rotations[v] = lq_mul(lq_load(block->rotation, lane + v * LANES), swings[v]);
        }
    }
    FOR_VECTORS (v, vectors) {
        lanes sine;
        reduced_sincos(angles[v], &sine, &spins[v].w);
        spins[v].v = l3_scale(l3_load(block->axle, lane + v * LANES), sine);
    }
    PREFETCH_ROWS(ahead, axle, 6, 0);
    FOR_VECTORS (v, vectors) {
        rotations[v] = lq_mul(rotations[v], spins[v]);
    }
}

LANES_INLINE lanes_quat rotation_at(const curve_block *block, curve_needs needs, int lane,
                                    hermite_basis basis) {
    lanes_quat rotation;
    rotations_at(block, needs, lane, 1, basis, NULL, &rotation);
    return rotation;
}

LANES_INLINE lanes3 scale_at(const scale_block *block, int lane, lanes s) {
    return l3_add_scaled(l3_load(block->start, lane), l3_load(block->change, lane), s);
}

void KERNEL(tspi_curves_poses)(const curve_set *set, size_t first, int count, float s,
                               tsp_pose *poses) {
    const curve_block *block = &set->blocks[first / BLOCK];
    curve_needs needs = set->needs[first / BLOCK];
    hermite_basis basis = hermite_at(splat(s));
    int end = (int)(first % BLOCK) + count;
    for (int at = (int)(first % BLOCK); at < end;) {
        int lane = at - at % LANES;
        lanes3 p = position_at(block, needs, lane, basis);
        lanes_quat q = rotation_at(block, needs, lane, basis);
        lanes3 scale = needs & NEEDS_SCALE
                           ? scale_at(&set->scales[first / BLOCK], lane, basis.chord)
                           : l3_splat(1, 1, 1);
        for (int i = at - lane; i < LANES && at < end; i++, at++) {
            *poses++ = (tsp_pose){{p.x[i], p.y[i], p.z[i]},
                                  {q.v.x[i], q.v.y[i], q.v.z[i], q.w[i]},
                                  {scale.x[i], scale.y[i], scale.z[i]}};
        }
    }
}

float KERNEL(tspi_curves_angle)(const curve_set *set, size_t curve, float s) {
    int lane = (int)(curve % BLOCK);
    return angle_at(&set->blocks[curve / BLOCK], set->needs[curve / BLOCK], lane - lane % LANES,
                    hermite_at(splat(s)))[lane % LANES];
}

LANES_INLINE lanes squared_distance(lanes3 a, lanes3 b) {
    return l3_dot(l3_sub(a, b), l3_sub(a, b));
}

const tsp_tick_key *KERNEL(tspi_curve_furthest)(const curve_set *set, const tsp_tick_key *from,
                                                const tsp_tick_key *to, key_tolerance tolerance) {
    const tsp_tick_key *furthest = NULL;
    float worst = 1;
    for (const tsp_tick_key *first = from + 1; first < to; first += LANES) {
        int count = to - first < LANES ? (int)(to - first) : LANES;
        const float *keys[LANES];
        for (int i = 0; i < LANES; i++) {
            keys[i] = (const float *)&first[i < count ? i : 0];
        }
        lanes f[12]; /* the fraction, and then the pose */
        for (int part = 0; part < 12; part += 4) {
            lanes_gather4(keys, part, f + part);
        }
        lanes s = (f[0] - from->fraction) / (to->fraction - from->fraction);
        hermite_basis basis = hermite_at(s);
        lanes moved = squared_distance(position_at(set->blocks, *set->needs, 0, basis),
                                       (lanes3){f[1], f[2], f[3]});
        lanes_quat turn = lq_mul(lq_inverse(rotation_at(set->blocks, *set->needs, 0, basis)),
                                 (lanes_quat){{f[4], f[5], f[6]}, f[7]});
        lanes sine2 = l3_dot(turn.v, turn.v);
        lanes turned = 4 * sine2 / (sine2 + turn.w * turn.w);
        lanes scaled = squared_distance(scale_at(set->scales, 0, s), (lanes3){f[8], f[9], f[10]});
        lanes error = lanes_max(moved / (tolerance.distance * tolerance.distance),
                                lanes_max(turned, scaled) / (tolerance.angle * tolerance.angle));
        for (int i = 0; i < count; i++) {
            furthest = error[i] > worst ? &first[i] : furthest;
            worst = at_least(error[i], worst);
        }
    }
    return furthest;
}

/* An affine matrix in each lane, as its columns. */
typedef struct affine_lanes {
    lanes3 axes[3], origin;
} affine_lanes;

/* Evaluates the local matrices of a block's first `vectors` vectors. */
STAGES void matrices_at(const curve_set *set, size_t index, int vectors, hermite_basis basis,
                        const curve_lookahead *ahead, affine_lanes *locals) {
    const curve_block *block = &set->blocks[index];
    curve_needs needs = set->needs[index];
    lanes_quat rotations[BLOCK_VECTORS];
    rotations_at(block, needs, 0, vectors, basis, ahead, rotations);
    PREFETCH_ROWS(ahead, path, 9, NEEDS_PATH);
    FOR_VECTORS (v, vectors) {
        lq_axes(rotations[v], locals[v].axes);
    }
    PREFETCH_ROWS(ahead, angle_kink, 2, NEEDS_ANGLE_KINK);
    PREFETCH_ROWS(ahead, path_kink, 2, NEEDS_PATH_KINK);
    FOR_VECTORS (v, vectors) {
        locals[v].origin = position_at(block, needs, v * LANES, basis);
    }
    for (int v = 0; needs & NEEDS_SCALE && v < vectors; v++) {
        lanes3 scale = scale_at(&set->scales[index], v * LANES, basis.chord);
        locals[v].axes[0] = l3_scale(locals[v].axes[0], scale.x);
        locals[v].axes[1] = l3_scale(locals[v].axes[1], scale.y);
        locals[v].axes[2] = l3_scale(locals[v].axes[2], scale.z);
    }
    PREFETCH_ROWS(ahead, swing, 9, NEEDS_SWING);
}

/* The same, up to lane `end`, for a block that is not drawn in a main loop. */
static __attribute__((noinline)) void first_matrices_at(const curve_set *set, size_t index, int end,
                                                        float s, affine_lanes *locals) {
    hermite_basis basis = hermite_at(splat(s));
    if (end <= LANES) {
        matrices_at(set, index, 1, basis, NULL, locals);
    } else {
        matrices_at(set, index, BLOCK_VECTORS, basis, NULL, locals);
    }
}

/* Whether the block from curve `at` is whole, and all its nodes are relative to the world. They
 * then need no product with a parent. */
LANES_INLINE bool holds_only_roots(const curve_tree *tree, size_t at) {
    if (tree->parents[at] || at + BLOCK > tree->count) {
        return false;
    }
    uint32_t any = 0;
    for (int i = 0; i < BLOCK; i++) {
        any |= tree->parents[at + i];
    }
    return !any;
}

/* Writes the world matrices of the LANES curves from `at`: those whose bits are set in `drawn`. */
STAGES void place(const curve_tree *tree, size_t at, const affine_lanes *local, bool roots,
                  unsigned drawn, const curve_lookahead *ahead) {
    tsp_mat4 *matrices = tree->matrices;
    const uint32_t *nodes = tree->nodes + at;
    const uint32_t *parents = tree->parents + at;
    int lane = (int)(at % BLOCK);
    affine_table table;
    affine_table_fill(&table, local->axes, local->origin);
    if (roots) {
        tsp_mat4 unused;
        float *targets[LANES];
#pragma GCC unroll 16
        for (int i = 0; i < LANES; i++) {
            targets[i] = drawn >> i & 1 ? matrices[nodes[i]].m : unused.m;
        }
        affine_store(targets, &table);
        prefetch_nodes(ahead, matrices, sizeof *matrices, lane, LANES);
        return;
    }
#pragma GCC unroll 16
    for (int i = 0; i < LANES; i++) {
        if (drawn >> i & 1) {
            affine_concatenate(matrices[nodes[i]].m, matrices[parents[i]].m, &table, i);
        }
        if (i % 2) {
            prefetch_nodes(ahead, matrices, sizeof *matrices, lane + i - 1, 2);
        }
    }
}

/* Draws those curves of one block that lie from `first` up to `end`. */
static __attribute__((noinline)) void draw_part(const curve_tree *tree, size_t first, size_t end) {
    size_t at = first - first % BLOCK;
    bool roots = holds_only_roots(tree, at);
    affine_lanes locals[BLOCK_VECTORS];
    first_matrices_at(&tree->set, at / BLOCK, (int)(end - at), tree->fraction, locals);
    unsigned drawn = (1U << (end - at)) - (1U << (first - at));
    for (size_t v = 0; v < BLOCK_VECTORS && at + v * LANES < end; v++) {
        place(tree, at + v * LANES, &locals[v], roots, drawn >> (v * LANES), NULL);
    }
}

STAGES void draw_block(const curve_tree *tree, size_t at, hermite_basis basis,
                       const curve_lookahead *ahead) {
    affine_lanes locals[BLOCK_VECTORS];
    matrices_at(&tree->set, at / BLOCK, BLOCK_VECTORS, basis, ahead, locals);
    bool roots = holds_only_roots(tree, at);
    FOR_VECTORS (v, BLOCK_VECTORS) {
        place(tree, at + v * LANES, &locals[v], roots, UINT32_MAX, ahead);
    }
}

void KERNEL(tspi_curves_draw)(const curve_tree *tree, size_t first, size_t end) {
    size_t at = (first + BLOCK - 1) / BLOCK * BLOCK;
    if (first < at) {
        draw_part(tree, first, at < end ? at : end);
    }
    hermite_basis basis = hermite_at(splat(tree->fraction));
    curve_lookahead ahead;
    for (; look_ahead(&ahead, &tree->set, at / BLOCK, end / BLOCK, tree->count); at += BLOCK) {
        look_at_nodes(&ahead, tree->nodes, tree->sweeps, at / BLOCK, end / BLOCK);
        draw_block(tree, at, basis, &ahead);
    }
    for (; at + BLOCK <= end; at += BLOCK) {
        draw_block(tree, at, basis, NULL);
    }
    if (at < end) {
        draw_part(tree, at, end);
    }
}

/* Writes LANES matrices from item `first`, but none from `end` on. */
LANES_INLINE void store_items(matrix_target target, size_t first, size_t end,
                              const affine_lanes *m) {
    tsp_mat4 unused;
    float *pointers[LANES];
#pragma GCC unroll 16
    for (size_t i = 0; i < LANES; i++) {
        pointers[i] =
            first + i < end ? (float *)(target.first + (first + i) * target.stride) : unused.m;
    }
    if (!target.rows) {
        affine_table table;
        affine_table_fill(&table, m->axes, m->origin);
        affine_store(pointers, &table);
        return;
    }
    quad_table rows[3];
    quad_table_fill(&rows[0], m->axes[0].x, m->axes[1].x, m->axes[2].x, m->origin.x);
    quad_table_fill(&rows[1], m->axes[0].y, m->axes[1].y, m->axes[2].y, m->origin.y);
    quad_table_fill(&rows[2], m->axes[0].z, m->axes[1].z, m->axes[2].z, m->origin.z);
#pragma GCC unroll 16
    for (int i = 0; i < LANES; i++) {
        for (int row = 0; row < 3; row++) {
            memcpy(pointers[i] + 4 * row, quad_of(&rows[row], i), sizeof(quad));
        }
    }
}

void KERNEL(tspi_curves_draw_flat)(const curve_set *set, size_t count, float s,
                                   matrix_target target) {
    hermite_basis basis = hermite_at(splat(s));
    for (size_t at = 0; at < count; at += BLOCK) {
        affine_lanes locals[BLOCK_VECTORS];
        curve_lookahead ahead;
        if (at + BLOCK <= count) {
            bool prefetches = look_ahead(&ahead, set, at / BLOCK, count / BLOCK, count);
            matrices_at(set, at / BLOCK, BLOCK_VECTORS, basis, prefetches ? &ahead : NULL, locals);
        } else {
            first_matrices_at(set, at / BLOCK, (int)(count - at), s, locals);
        }
        for (size_t v = 0; v < BLOCK_VECTORS && at + v * LANES < count; v++) {
            store_items(target, at + v * LANES, count, &locals[v]);
        }
    }
}

void KERNEL(tspi_transforms_draw)(const local_transform *items, int count, tsp_mat4 *matrices) {
    for (int first = 0; first < count; first += LANES) {
        const float *rows[LANES];
        for (int i = 0; i < LANES; i++) {
            rows[i] = (const float *)&items[first + i < count ? first + i : first];
        }
        lanes f[16];
        for (int part = 0; part < 16; part += 4) {
            lanes_gather4(rows, part, f + part);
        }
        lanes3 unit[3];
        lq_axes((lanes_quat){{f[3], f[4], f[5]}, f[6]}, unit);
        lanes3 axes[3] = {
            l3_scale(unit[0], f[7]), l3_add_scaled(l3_scale(unit[1], f[8]), unit[0], f[10]),
            l3_add_scaled(l3_add_scaled(l3_scale(unit[2], f[9]), unit[0], f[11]), unit[1], f[12])};
        affine_table local;
        affine_table_fill(&local, axes, (lanes3){f[0], f[1], f[2]});
        for (int i = 0; i < LANES && first + i < count; i++) {
            const local_transform *item = &items[first + i];
            affine_concatenate(matrices[item->node].m, matrices[item->parent].m, &local, i);
        }
    }
}
