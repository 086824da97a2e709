/* The recorder: objects of 8 nested matrices, each in a scope of its own and between a push and a
 * pop. Ticks take turns with two pools of destinations, as double-buffered games do. */
#include "bench.h"
#include "groups.h"

#include <truespin/record.h>

#include "base/hash.h"

#include <stdlib.h>

#define COUNT 10000
#define FRACTION 0.37F

/* The order in which a game walks an object, and how many scopes close after each node. */
static const int WALK[8] = {0, 1, 4, 5, 2, 6, 3, 7};
static const int CLOSES[8] = {0, 0, 1, 2, 0, 2, 0, 3};

typedef struct game {
    tsp_recorder *recorder;
    tsp_pose poses[2][COUNT];
    tsp_mat4 matrices[2][COUNT]; /* of those poses */
    tsp_mat4 pools[2][COUNT];
    bool raw; /* the game has only its matrices */
    int tick;
} game;

static void record_tick(void *context) {
    game *g = context;
    tsp_recorder *recorder = g->recorder;
    const tsp_pose *poses = g->poses[g->tick % 2];
    const tsp_mat4 *matrices = g->raw ? g->matrices[g->tick % 2] : NULL;
    const tsp_mat4 *pool = g->pools[g->tick++ % 2];
    BENCH_OK(tsp_recorder_begin_tick(recorder, 0.05));
    for (size_t object = 0; object < COUNT; object += 8) {
        for (int i = 0; i < 8; i++) {
            size_t node = object + WALK[i];
            tsp_record_open(recorder, &g->poses[0][object], (uint32_t)i);
            tsp_record_push(recorder);
            if (matrices) {
                tsp_record_multiply(recorder, matrices[node].m);
            } else {
                tsp_record_pose(recorder, &poses[node]);
            }
            tsp_record_output(recorder, &pool[node]);
            for (int open = CLOSES[i]; open > 0; open--) {
                tsp_record_pop(recorder);
                tsp_record_close(recorder);
            }
        }
    }
    BENCH_OK(tsp_recorder_end_tick(recorder, NULL));
}

static void draw_frame(void *context) {
    game *g = context;
    bench_require(tsp_recorder_interpolate(g->recorder, FRACTION).count == COUNT,
                  "the map has every matrix");
}

static void require_agreement(game *g, yardstick *stick) {
    g->tick = 0;
    record_tick(g);
    record_tick(g);
    draw_frame(g);
    yardstick_draw(stick, FRACTION);
    for (size_t i = 0; i < COUNT; i++) {
        yardstick_require(stick, i, tsp_recorder_find(g->recorder, &g->pools[1][i]), 1e-3F);
    }
}

void bench_record(bench *run) {
    if (!bench_wants(run, "record/tick/10k") && !bench_wants(run, "record/frame/10k") &&
        !bench_wants(run, "record/tick-raw/10k")) {
        return;
    }
    game *g = bench_allocate(1, sizeof *g);
    BENCH_OK(tsp_recorder_create(NULL, &g->recorder, NULL));
    yardstick *stick = yardstick_create(COUNT);
    uint64_t seed = 2;
    for (size_t i = 0; i < COUNT; i++) {
        tsp_vec3 axis = {random_between(&seed, -1, 1), 1, random_between(&seed, -1, 1)};
        float angle = random_between(&seed, 0, 6);
        for (int tick = 0; tick < 2; tick++) {
            g->poses[tick][i] =
                tsp_pose_make(tsp_vec3_scale(axis, (float)(1 + tick)),
                              tsp_quat_about(axis, angle + (float)(tick * 20 * TSP_DEGREE)));
            g->matrices[tick][i] = tsp_pose_matrix(g->poses[tick][i]);
        }
        yardstick_set(stick, i, yardstick_parent(i), g->poses[0][i], g->poses[1][i]);
    }
    require_agreement(g, stick);

    bench_side baseline = yardstick_side(stick);
    if (bench_wants(run, "record/tick/10k")) {
        bench_side ours = {.run = record_tick, .context = g, .units = COUNT};
        bench_compare(run, "record/tick/10k", 2, ours, &baseline, 1);
    }
    if (bench_wants(run, "record/frame/10k")) {
        bench_side ours = {.run = draw_frame, .context = g, .units = COUNT};
        bench_compare(run, "record/frame/10k", 4, ours, &baseline, 1);
    }
    if (bench_wants(run, "record/tick-raw/10k")) {
        g->raw = true;
        require_agreement(g, stick);
        bench_side ours = {.run = record_tick, .context = g, .units = COUNT};
        bench_compare(run, "record/tick-raw/10k", 0, ours, &baseline, 1);
    }
    yardstick_destroy(stick);
    tsp_recorder_destroy(g->recorder);
    free(g);
}
