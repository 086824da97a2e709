/* A kernel takes a block through its work in stages: all the block's vectors go through one stage
 * before any starts the next.
 *
 * The formulas of a curve are long chains of dependent operations, and a processor looks only a few
 * dozen operations ahead. Short stages let it work on one vector while another waits. */
#ifndef INTERP_STAGES_H
#define INTERP_STAGES_H

#include "base/lanes.h"

#define BLOCK_VECTORS (BLOCK / LANES)

/* Runs one stage over the first `count` vectors. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): `v` is a name that is declared. */
#define FOR_VECTORS(v, count) _Pragma("GCC unroll 2") for (int v = 0; (v) < (count); (v)++)

#endif
