/* The scene tree: objects of 8 moving nodes with rates, or chains. */
#include <truespin/node.h>

#include "base/hash.h"
#include "bench.h"
#include "groups.h"
#include "pool.h"
#include "support/host.h"

#include <stdlib.h>
#include <string.h>

#define TICK 0.1F

typedef struct crowd {
    tsp_scene *scene;
    host_log log;
    yardstick *stick;
    size_t count; /* of moving nodes, parents first */
    long *parents;
    tsp_node_id *nodes;
    tsp_sample *samples[2]; /* ticks alternate between these */
    int last;
    uint64_t seed;
} crowd;

/* A root drives and turns, a child bounces and steers, and a grandchild spins at 400° a tick. */
static tsp_sample sample_of(size_t index, float time) {
    uint64_t seed = index;
    size_t place = index % 8;
    float angle = random_between(&seed, 0, 6);
    tsp_vec3 position = {random_between(&seed, -1, 1), 0.2F, random_between(&seed, -1, 1)};
    tsp_vec3 velocity = tsp_v3(0, place < 4 ? 0.3F : 0, place == 0 ? 20 : 0);
    tsp_vec3 pull = tsp_v3(place == 0 ? 3 : 0, place < 4 ? -1 : 0, 0);
    tsp_vec3 axis = place < 4 ? tsp_v3(0, 1, 0) : tsp_v3(1, 0, 0);
    float rate = place < 4 ? 3.5F : 70;
    tsp_quat turn = tsp_quat_about(axis, angle + rate * time);
    tsp_vec3 roll = tsp_v3(0, 0, place == 0 ? 0.2F : 0);
    position = tsp_vec3_add_scaled(position, tsp_vec3_add_scaled(velocity, pull, time / 2), time);
    tsp_sample sample = tsp_sample_moving(
        tsp_pose_make(position, tsp_quat_mul(turn, tsp_quat_from_turn(tsp_vec3_scale(roll, time)))),
        tsp_vec3_add_scaled(velocity, pull, time),
        tsp_vec3_add_scaled(tsp_quat_rotate(turn, roll), axis, rate));
    sample.axle = axis;
    sample.turned = rate * TICK;
    sample.known |= place < 4 ? 0 : TSP_KNOWN_AXLE | TSP_KNOWN_TURNED;
    return sample;
}

static void make_node(crowd *c, size_t i) {
    tsp_node_id parent = c->parents[i] < 0 ? TSP_NO_NODE : c->nodes[c->parents[i]];
    BENCH_OK(tsp_node_create(c->scene, parent, c->samples[0][i].pose, &c->nodes[i]));
}

static void tick(void *context) {
    crowd *c = context;
    c->last = !c->last;
    tsp_scene_begin_tick(c->scene, TICK);
    BENCH_OK(tsp_scene_set_samples(c->scene, c->nodes, c->samples[c->last], c->count));
    tsp_scene_end_tick(c->scene);
}

static void tick_singly(void *context) {
    crowd *c = context;
    c->last = !c->last;
    tsp_scene_begin_tick(c->scene, TICK);
    for (size_t i = 0; i < c->count; i++) {
        tsp_node_set_sample(c->scene, c->nodes[i], &c->samples[c->last][i]);
    }
    tsp_scene_end_tick(c->scene);
}

static void tick_nothing(void *context) {
    const crowd *c = context;
    tsp_scene_begin_tick(c->scene, TICK);
    tsp_scene_end_tick(c->scene);
}

static void draw(void *context) {
    const crowd *c = context;
    tsp_scene_update(c->scene, 0.37F);
    tsp_scene_finish_frame(c->scene);
}

static void tick_and_draw(void *context) {
    tick(context);
    draw(context);
}

/* Replaces one object in a hundred, in a tick that writes all, and draws six frames. */
static void churn(void *context) {
    crowd *c = context;
    tsp_scene_begin_tick(c->scene, TICK);
    for (size_t replaced = 0; replaced < c->count / 800; replaced++) {
        size_t root = 8 * (size_t)random_below(&c->seed, (uint32_t)(c->count / 8));
        BENCH_OK(tsp_node_destroy(c->scene, c->nodes[root]));
        for (size_t i = root; i < root + 8; i++) {
            make_node(c, i);
        }
    }
    c->last = !c->last;
    BENCH_OK(tsp_scene_set_samples(c->scene, c->nodes, c->samples[c->last], c->count));
    tsp_scene_end_tick(c->scene);
    for (int frame = 0; frame < 6; frame++) {
        draw(c);
    }
}

static void six_yardstick_frames(void *context) {
    for (int frame = 0; frame < 6; frame++) {
        yardstick_draw(context, 0.37F);
    }
}

/* Arranges the nodes in chains of 64. They grow in a random order, so a node's parent may be
 * anywhere before it. */
static void choose_chains(crowd *c) {
    size_t growing = (c->count + 63) / 64;
    struct {
        long tip;
        int length;
    } *chains = bench_allocate(growing, sizeof *chains);
    for (size_t i = 0; i < c->count; i++) {
        size_t k = random_below(&c->seed, (uint32_t)growing);
        c->parents[i] = chains[k].length ? chains[k].tip : -1;
        chains[k].tip = (long)i;
        if (++chains[k].length == 64) {
            chains[k] = chains[--growing];
        }
    }
    free(chains);
}

/* At the last tick's end, where slerp is right too, both sides must draw the same. */
static void check_agreement(crowd *c) {
    for (size_t i = 0; i < c->count; i++) {
        yardstick_set(c->stick, i, c->parents[i], c->samples[!c->last][i].pose,
                      c->samples[c->last][i].pose);
    }
    yardstick_draw(c->stick, 1);
    BENCH_OK(tsp_scene_update(c->scene, 1));
    tsp_frame frame = tsp_scene_finish_frame(c->scene);
    bench_require(frame.changed_count >= c->count, "the scene draws every moving node");
    for (size_t i = 0; i < c->count; i++) {
        yardstick_require(c->stick, i, frame.matrices[c->nodes[i].index].m, 0.01F);
    }
}

/* Creates a scene of `count` moving nodes and the same yardstick. `idle` still nodes follow each
 * moving object. `host` is NULL for one that counts memory. */
static crowd *crowd_create(size_t count, bool chains, size_t idle, const tsp_host *host) {
    crowd *c = bench_allocate(1, sizeof *c);
    c->count = count;
    c->parents = bench_allocate(count, sizeof *c->parents);
    c->nodes = bench_allocate(count, sizeof *c->nodes);
    for (int t = 0; t < 2; t++) {
        c->samples[t] = bench_allocate(count, sizeof(tsp_sample));
        for (size_t i = 0; i < count; i++) {
            c->samples[t][i] = sample_of(i, (float)t * TICK);
            c->parents[i] = yardstick_parent(i);
        }
    }
    if (chains) {
        choose_chains(c);
    }
    tsp_scene_def def = tsp_default_scene_def();
    def.host = host ? *host : logging_host(&c->log);
    def.capacity = (uint32_t)(count + count / 8 * idle);
    BENCH_OK(tsp_scene_create(&def, &c->scene, NULL));
    for (size_t i = 0; i < count; i++) {
        make_node(c, i);
        for (size_t k = 0; i % 8 == 7 && k < idle; k++) {
            tsp_node_id still;
            BENCH_OK(tsp_node_create(c->scene, TSP_NO_NODE, c->samples[0][i].pose, &still));
        }
    }
    BENCH_OK(tsp_scene_set_samples(c->scene, c->nodes, c->samples[0], count));
    tick(c);
    c->stick = yardstick_create(count);
    check_agreement(c);
    return c;
}

/* It first checks that the timed runs have left the scene right. */
static void crowd_destroy(crowd *c) {
    check_agreement(c);
    tsp_scene_destroy(c->scene);
    yardstick_destroy(c->stick);
    free(c->parents);
    free(c->nodes);
    free(c->samples[0]);
    free(c->samples[1]);
    free(c);
}

static bench_side side_of(crowd *c, const char *label, void (*run)(void *)) {
    return (bench_side){.label = label, .run = run, .context = c, .units = (double)c->count};
}

static void against_yardstick(bench *run, const char *name, double target, size_t count,
                              bool chains, void (*work)(void *)) {
    if (!bench_wants(run, name)) {
        return;
    }
    crowd *c = crowd_create(count, chains, 0, NULL);
    bench_side baseline = yardstick_side(c->stick);
    if (work == churn) {
        baseline.label = "six yardstick frames";
        baseline.run = six_yardstick_frames;
    }
    bench_compare(run, name, target, side_of(c, NULL, work), &baseline, 1);
    crowd_destroy(c);
}

typedef struct copying {
    char *from, *to;
    size_t size;
} copying;

static void copy(void *context) {
    const copying *c = context;
    memcpy(c->to, c->from, c->size);
}

/* Measures how near a large frame is to the memory's bandwidth. For each node it reads 75 bytes of
 * curve on average and 8 of indices, and writes 64. */
static void against_memcpy(bench *run, const char *name, size_t count) {
    if (!bench_wants(run, name)) {
        return;
    }
    crowd *c = crowd_create(count, false, 0, NULL);
    size_t size = count * (75 + 8 + 64) / 2;
    copying bytes = {bench_allocate(size, 1), bench_allocate(size, 1), size};
    memset(bytes.from, 1, size);
    bench_side baseline = {"memcpy of those bytes", copy, NULL, &bytes, (double)count};
    bench_compare(run, name, 0, side_of(c, NULL, draw), &baseline, 1);
    bench_require(memcmp(bytes.to, bytes.from, size) == 0, "the bytes were copied");
    free(bytes.from);
    free(bytes.to);
    crowd_destroy(c);
}

static void on_two_threads(bench *run) {
    if (!bench_wants(run, "scene/threads/100k")) {
        return;
    }
    tsp_host host = tsp_default_host();
    pool *threads = pool_create(&host);
    crowd *shared = crowd_create(100000, false, 0, &host);
    crowd *alone = crowd_create(100000, false, 0, NULL);
    bench_side baseline = side_of(alone, "our one thread", tick_and_draw);
    bench_compare(run, "scene/threads/100k", 1.5, side_of(shared, NULL, tick_and_draw), &baseline,
                  1);
    crowd_destroy(shared);
    crowd_destroy(alone);
    pool_destroy(threads);
}

void bench_scene(bench *run) {
    against_yardstick(run, "scene/frame/1k", 10, 1000, false, draw);
    against_yardstick(run, "scene/frame/100k", 8, 100000, false, draw);
    against_yardstick(run, "scene/frame/1m", 5, 1000000, false, draw);
    against_yardstick(run, "scene/tick/100k", 2, 100000, false, tick);
    against_yardstick(run, "scene/tick-single/100k", 1.5, 100000, false, tick_singly);
    against_yardstick(run, "scene/deep/100k", 5, 100000, true, draw);
    against_yardstick(run, "scene/churn/100k", 3, 100000, false, churn);
    if (bench_wants(run, "scene/idle/1m")) {
        crowd *among_many = crowd_create(1000, false, 7992, NULL);
        crowd *alone = crowd_create(1000, false, 0, NULL);
        bench_side baseline = side_of(alone, "scene/frame/1k", draw);
        bench_compare(run, "scene/idle/1m", 0.5, side_of(among_many, NULL, draw), &baseline, 1);
        crowd_destroy(among_many);
        crowd_destroy(alone);
    }
    if (bench_wants(run, "scene/stop/100k")) {
        crowd *c = crowd_create(100000, false, 0, NULL);
        bench_side stop = side_of(c, NULL, tick_nothing);
        bench_side baseline = side_of(c, "scene/tick/100k", tick);
        tick_nothing(c);
        check_agreement(c);
        stop.prepare = baseline.prepare = tick_and_draw;
        bench_compare(run, "scene/stop/100k", 1, stop, &baseline, 1);
        crowd_destroy(c);
    }
    on_two_threads(run);
    against_memcpy(run, "scene/bandwidth/100k", 100000);
    against_memcpy(run, "scene/bandwidth/1m", 1000000);
    if (bench_wants(run, "scene/memory")) {
        crowd *c = crowd_create(100000, false, 0, NULL);
        bench_memory(run, "scene/memory", (double)c->log.live_bytes / (double)c->count, 320);
        crowd_destroy(c);
    }
}
