/* Prefetching for large sets of curves. Kernels prefetch a few cache lines at a time, between their
 * stages, because a processor has room for only about twenty loads from memory and stalls on more.
 */
#ifndef INTERP_LOOKAHEAD_H
#define INTERP_LOOKAHEAD_H

#include "interp/curve.h"

/* More curves than this do not stay in the L1 and L2 caches. They are then prefetched, because the
 * processor's own prefetcher does not follow blocks that are read only in part. */
#define PREFETCH_FROM_COUNT 4096

/* How many blocks ahead curves are prefetched, and how many ahead a sweep is; see curve_tree. */
#define PREFETCH_BLOCKS ((size_t)2)
#define SWEEP_BLOCKS ((size_t)32)

/* What to prefetch while one block is worked on. */
struct curve_lookahead {
    const curve_block *block;
    curve_needs needs;     /* what that block needed when it was last solved */
    const uint32_t *nodes; /* of that block */
    size_t sweep;          /* if not 0, the first of BLOCK nodes to prefetch in their place */
    /* For the solver, these are indexed by node. */
    const keyframe *keyframes;
    const spin_hint *hints;
};

/* Says which curves to prefetch at block `index`, in work that ends at block `end` of a set of
 * `count` curves. Returns false if there are none. */
static inline bool look_ahead(curve_lookahead *ahead, const curve_set *set, size_t index,
                              size_t end, size_t count) {
    size_t later = index + PREFETCH_BLOCKS;
    if (count <= PREFETCH_FROM_COUNT || later + 1 >= end) {
        return false;
    }
    *ahead = (curve_lookahead){
        .block = &set->blocks[later], .needs = set->needs[later], .nodes = IN_ORDER};
    return true;
}

/* Says which nodes to prefetch too. `nodes` and `sweeps` are as in a curve_tree. */
static inline void look_at_nodes(curve_lookahead *ahead, const uint32_t *nodes,
                                 const uint32_t *sweeps, size_t index, size_t end) {
    bool packed = sweeps[index + PREFETCH_BLOCKS] && index + SWEEP_BLOCKS < end;
    ahead->nodes = nodes + (index + PREFETCH_BLOCKS) * BLOCK;
    ahead->sweep = packed ? sweeps[index + SWEEP_BLOCKS] : 0;
}

/* Prefetches `count` rows of the block ahead, from `field` on, if it has the parts `needed`. This
 * and the next do nothing if `ahead` is NULL. */
#define PREFETCH_ROWS(ahead, field, count, needed)                                                 \
    prefetch_rows(ahead, offsetof(curve_block, field), count, needed)

static inline __attribute__((always_inline)) void
prefetch_rows(const curve_lookahead *ahead, size_t offset, int count, curve_needs needed) {
    if (ahead && (ahead->needs & needed) == needed) {
#pragma GCC unroll 8
        for (int row = 0; row < count; row++) {
            __builtin_prefetch((const char *)ahead->block + offset + row * sizeof(float[BLOCK]));
        }
    }
}

/* Prefetches an item of `size` bytes for `count` of the nodes ahead, from number `first` on. */
static inline __attribute__((always_inline)) void
prefetch_nodes(const curve_lookahead *ahead, const void *items, size_t size, int first, int count) {
    if (ahead && USUALLY(ahead->sweep)) {
        const char *swept = (const char *)items + ahead->sweep * size;
#pragma GCC unroll 8
        for (size_t at = first * size; at < (first + count) * size; at += TSP_ALIGNMENT) {
            __builtin_prefetch(swept + at);
        }
    } else if (ahead) {
#pragma GCC unroll 8
        for (int i = first; i < first + count; i++) {
            __builtin_prefetch((const char *)items + ahead->nodes[i] * size);
        }
    }
}

#endif
