/* A kernel takes a block through its work in stages: all the block's vectors go through one stage
 * before any starts the next.
 *
 * The formulas of a curve are long chains of dependent operations, and a processor looks only a few
 * dozen operations ahead. Short stages let it work on one vector while another waits. */
#ifndef INTERP_STAGES_H
#define INTERP_STAGES_H

#include "base/lanes.h"

#define BLOCK_VECTORS (BLOCK / LANES)

/* A function of many stages is compiled anew for each caller's count of vectors, unless the build
 * is for size, as the browser's is. */
#ifdef __OPTIMIZE_SIZE__
#define STAGES static __attribute__((noinline))
#define UNROLL_STAGE _Pragma("GCC unroll 1")
#else
#define STAGES LANES_INLINE
#define UNROLL_STAGE _Pragma("GCC unroll 2")
#endif

/* Runs one stage over the first `count` vectors. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): `v` is a name that is declared. */
#define FOR_VECTORS(v, count) UNROLL_STAGE for (int v = 0; (v) < (count); (v)++)

#endif
