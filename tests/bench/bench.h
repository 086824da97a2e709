/* The harness of truespin_bench. Each row times our code beside a baseline, interleaved.
 *
 * A group of rows is a file rows_<name>.c that defines `void bench_<name>(bench *run)`. */
#ifndef BENCH_H
#define BENCH_H

#include <truespin/maths.h>
#include <truespin/result.h>

#include <stddef.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct bench bench;

/* One side of a comparison. */
typedef struct bench_side {
    const char *label;              /* names a baseline in the output */
    void (*run)(void *context);     /* timed */
    void (*prepare)(void *context); /* not timed, before each run; may be NULL */
    void *context;
    double units; /* the nodes, vehicle steps or rows in one run; times are reported for each */
} bench_side;

/* Returns whether the command line selects this row. Call it before setting the row up. */
bool bench_wants(const bench *run, const char *name);

/* Times our side and the baselines in alternation for many rounds, and reports our median beside
 * that of the fastest baseline. `target` is the lowest ratio of the baseline's time to ours that we
 * aim for. */
void bench_compare(bench *run, const char *name, double target, bench_side ours,
                   const bench_side *baselines, size_t baseline_count);

/* Prints the version and configuration of truespin and of each peer, one a line. */
void bench_print_builds(FILE *file);

/* Reports a use of memory beside its limit. */
void bench_memory(bench *run, const char *name, double bytes, double limit);

/* Ends the program with status 1 if `holds` is false. Use it to check the set-up, and that both
 * sides of a row did the same work. */
void bench_require(bool holds, const char *what);
#define BENCH_OK(call) bench_require((call) == TSP_OK, #call)

/* Returns zeroed, 64-byte-aligned memory, to be released with free(). Ends the program on
 * failure. */
void *bench_allocate(size_t count, size_t size);

/* The baseline interpolator, written with cglm as a C programmer would write it. Its nodes start in
 * trees of 8 (a root, 3 children and 4 grandchildren), and each rotates by 20° in the tick. */
typedef struct yardstick yardstick;
yardstick *yardstick_create(size_t count);
void yardstick_destroy(yardstick *stick);
/* Sets a node's parent, which is an earlier node or −1, and its poses at the two ends of the
 * tick. */
void yardstick_set(yardstick *stick, size_t index, long parent, tsp_pose from, tsp_pose to);

/* Stores a tick: each node now goes from its last pose to the one in `poses`. */
void yardstick_tick(yardstick *stick, const tsp_pose *poses);

/* Computes every node's world matrix at that fraction of the tick. */
void yardstick_draw(yardstick *stick, float fraction);
/* Requires that a matrix is within `tolerance` of the one that the yardstick drew for a node. */
void yardstick_require(const yardstick *stick, size_t index, const float matrix[16],
                       float tolerance);
/* Returns a side that computes one frame, timed for each node. */
bench_side yardstick_side(yardstick *stick);
/* Returns the parent of a node in the initial trees of 8, or −1 for a root. */
long yardstick_parent(size_t index);

#ifdef __cplusplus
}
#endif
#endif
